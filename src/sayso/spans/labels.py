"""What of a span is stored: times, numbers and labels. Pure.

Prose could quote or retell any turn, in a form that nothing would recognise, so none is stored. A
label is short, has no spaces, and has no word of the conversation. The span names what it lost.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from math import isfinite
from typing import Any

from sayso.log.spans import Span, SpanEvent
from sayso.spans.quoting import letters_in, quotes, strings_in, words_in
from sayso.spans.steps import SESSION_KEYS, Step, decoded
from sayso.spans.vocabulary import COMMON_WORDS, word_set

GAP = "…"  # in place of a word of a name
MAX_EVENTS = 32
MAX_ATTRIBUTES = 128
_MAX_ITEMS = 16  # in a list
_MAX_NAMED = 24  # of what was kept home
_KEY_DEPTH = 3  # further in, a convention's key can be the app's data
_MAX_NAME_WORDS = 3

# The conventions define these as the names of things in the app, whatever the conversation says.
_NAMING_KEYS = word_set("""
    gen_ai.operation.name gen_ai.provider.name gen_ai.system gen_ai.output.type gen_ai.request.model
    gen_ai.response.model gen_ai.response.id gen_ai.response.finish_reasons gen_ai.data_source.id
    gen_ai.tool.name gen_ai.tool.type gen_ai.tool.call.id openinference.span.kind tool.name tool.id
    llm.model_name llm.provider llm.system llm.finish_reason embedding.model_name
    reranker.model_name traceloop.span.kind error.type exception.type server.address url.scheme
    http.method http.request.method http.route db.system db.system.name db.operation.name
    db.collection.name rpc.system rpc.service rpc.method messaging.system code.function.name
""")
_NAME_KEYS = ("gen_ai.agent.name", "agent.name", "traceloop.entity.name")
# Any other text under these is content, however short. Their numbers are counts and settings.
_CONVENTIONS = (
    *("gen_ai", "llm", "input", "output", "retrieval", "reranker", "embedding", "tool", "tag"),
    *("http", "url", "db", "rpc", "server", "exception", "code", "logfire", "pydantic_ai"),
    *("traceloop", "openai", "messaging", "network", "net"),
)
_CONTENT_WORDS = word_set("""
    answer args argument arguments body completion content context doc document history input
    instructions keyword keywords memory message messages msg note output prompt query question
    reply response result stacktrace subject summary text title topic transcript value variables
""")
# Sayso sends a person's name, and some sessions' ids, only as keyed hashes.
_IDENTITY_WORDS = word_set("""
    account author client conversation cookie customer email enduser ip login member owner peer
    person phone rater session sessionid thread uid user userid username visitor
""")
_UNMISSED = (*SESSION_KEYS, "input.mime_type", "output.mime_type", "logfire.json_schema")
_SETTINGS = (
    *("temperature", "top_p", "top_k", "max_tokens", "max_completion_tokens", "max_output_tokens"),
    *("frequency_penalty", "presence_penalty", "seed", "n", "stream"),
)

_KEY = re.compile(r"[A-Za-z_][\w.-]{0,79}", re.ASCII)
_NAMING = re.compile(r"[\w.:/@{}<>\[\]*+-]{1,128}", re.ASCII)
_LABEL = re.compile(r"[\w.:/+-]{0,40}", re.ASCII)
_ENCODED = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z\d+/]{12,}|[\da-fA-F]{17,}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_TOKEN = re.compile(r"[A-Za-z\d]+")
_MAY_NAME = re.compile("|".join(sorted(_IDENTITY_WORDS)), re.IGNORECASE)
_COUNT = re.compile("token|count|cost|usage")
_INDEXED = re.compile(r"\.\d+(\..*)?$")


class Sieve:
    """No label may repeat what was `said`, or `names`. The app vouches for `allowed` keys."""

    def __init__(self, said: Iterable[str], names: Iterable[str], allowed: Collection[str]) -> None:
        self._names = {name for name in names if name}
        spelled = (words_in(name) for name in self._names)
        self._name_words = [name for name in spelled if len(name) > 3 and name not in COMMON_WORDS]
        self._said = [*said, *self._names]
        self._allowed = allowed
        self._judged: dict[str, bool] = {}

    def sift(self, step: Step, *, stored_elsewhere: Collection[str] = ()) -> Span:
        span = step.span
        lost: list[str] = []
        attributes = self._attributes(span.attributes, lost)
        known = (value for key, value in attributes.items() if key in _NAMING_KEYS)
        name = self._name(span.name, set(strings_in(list(known))))
        events = tuple(self._events(span.events, lost))
        parts = {"name": name != span.name, "links": step.has_links}
        parts["status.message"] = bool(span.status_message)
        named = [part for part, is_lost in parts.items() if is_lost]
        missed = (key for key in lost if key not in (*_UNMISSED, *stored_elsewhere))
        named += (".".join(key.split(".")[:_KEY_DEPTH]) for key in missed)
        return replace(
            span,
            name=name,
            status_message=None,
            attributes=attributes,
            events=events,
            scope=span.scope if _NAMING.fullmatch(span.scope or "") else None,
            kept_home=tuple(dict.fromkeys(named))[:_MAX_NAMED],
        )

    def _events(self, events: Iterable[SpanEvent], lost: list[str]) -> Iterator[SpanEvent]:
        """A stream can have one for each chunk. The first says when it began."""
        seen: list[tuple[str, Any]] = []
        for event in events:
            name, attributes = self._name(event.name), self._attributes(event.attributes, lost)
            if name != event.name or len(seen) == MAX_EVENTS:
                lost.append("events")
            if (name, attributes) not in seen and len(seen) < MAX_EVENTS:
                seen.append((name, attributes))
                yield SpanEvent(name, event.time_nanos, attributes)

    def _attributes(self, given: Mapping[str, Any], lost: list[str]) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        for key, value in given.items():
            listed = _INDEXED.sub("", key)
            if not self._is_key(listed):
                lost.append("attributes")
            elif listed != key and key not in self._allowed:
                lost.append(listed)
            elif (value := self._value(key, value, lost)) is None or len(kept) == MAX_ATTRIBUTES:
                lost.append(key)
            else:
                kept[key] = value
        return kept

    def _value(self, key: str, value: Any, lost: list[str]) -> Any:
        """None if it stays home."""
        if isinstance(value, list | tuple):
            is_flat = len(value) <= _MAX_ITEMS and not any(
                isinstance(v, list | tuple) for v in value
            )
            items = [self._value(key, item, lost) for item in value] if is_flat else [None]
            return None if None in items else items
        if key in ("metadata", "llm.invocation_parameters"):
            return self._members(key, decoded(value), lost)
        if not _is_scalar(value):
            return None
        if key in self._allowed:
            return None if quotes(letters_in(str(value)), self._letters) else value
        if key in _NAMING_KEYS:
            return (
                value
                if _NAMING.fullmatch(str(value)) and not self._holds_name(str(value))
                else None
            )
        if key in _NAME_KEYS:
            return value if self._name(str(value)) == value else None
        if isinstance(value, bool):
            return value
        if names_someone(key):
            return None
        is_conventional = key.partition(".")[0] in _CONVENTIONS
        if _last_word(key) in _CONTENT_WORDS and (isinstance(value, str) or not _COUNT.search(key)):
            return None
        if not isinstance(value, str):
            is_harmless = is_conventional or not self._is_said_number(value)
            return value if is_harmless else None
        return value if not is_conventional and self._is_label(value) else None

    def _members(self, key: str, members: Any, lost: list[str]) -> str | None:
        """Of an attribute that is a JSON object."""
        if not isinstance(members, dict):
            return None
        if key == "metadata":
            kept = self._attributes(members, [])
        else:
            settings = ((name, members.get(name)) for name in _SETTINGS)
            kept = {name: v for name, v in settings if _is_scalar(v) and not isinstance(v, str)}
        if members.keys() - kept.keys() - {"model", "model_name"}:
            lost.append(key)
        return json.dumps(kept, separators=(",", ":")) if kept else None

    def _name(self, name: str, known: Collection[str] = ()) -> str:
        """A longer one is prose, of which only the common words are kept."""
        pieces = name.split()
        is_prose = len(pieces) > _MAX_NAME_WORDS
        kept: list[str] = []
        for piece in pieces[:8]:
            is_common = piece.rstrip(":").lower() in COMMON_WORDS
            if not (is_common or piece in known or (not is_prose and self._is_name(piece))):
                piece = GAP
            if not (kept and kept[-1] == piece == GAP):
                kept.append(piece)
        is_cut = len(pieces) > 8 and kept[-1] != GAP
        return name if kept == pieces and len(name) < 256 else " ".join(kept + [GAP] * is_cut)

    def _is_name(self, text: str) -> bool:
        return len(text) <= 64 and bool(_NAMING.fullmatch(text)) and not self._repeats(text)

    def _is_label(self, text: str) -> bool:
        return bool(_LABEL.fullmatch(text)) and not self._repeats(text)

    def _is_key(self, key: str) -> bool:
        """Keys are nearly always the code's own, so a short word counts only if said whole."""
        if key in _NAMING_KEYS or key in self._allowed:
            return True
        if not _KEY.fullmatch(key) or self._holds_name(key):
            return False
        pieces = key.split(".")
        if pieces[0] in _CONVENTIONS:
            return True
        words = map(words_in, (*pieces, *_WORD.findall(key)))
        return not any(map(_ENCODED.fullmatch, pieces)) and not any(
            word not in _CONTENT_WORDS
            and self._is_said(word)
            and (len(word) > 6 or f" {word} " in self._words)
            for word in words
        )

    def _repeats(self, label: str) -> bool:
        if label in self._names or self._holds_name(label) or _ENCODED.fullmatch(label):
            return True
        words = [word.lower() for word in _WORD.findall(label)]
        if all(word in COMMON_WORDS for word in words):
            return False
        return any(map(self._is_said, [*words, *_TOKEN.findall(label.lower())]))

    def _holds_name(self, text: str) -> bool:
        """As a whole word or words, and not one as common as a session called "default"."""
        words = f" {words_in(text)} "
        return any(f" {name} " in words for name in self._name_words)

    def _is_said(self, word: str) -> bool:
        """A longer word may have been cut from either end of one that was said."""
        if len(word) < 3 or word in COMMON_WORDS:
            return False
        if word not in self._judged:
            self._judged[word] = (word if len(word) > 4 else f" {word}") in self._words
        return self._judged[word]

    def _is_said_number(self, number: float) -> bool:
        digits = str(number).removesuffix(".0")
        return digits in self._names or (len(digits) > 3 and f" {words_in(digits)} " in self._words)

    @cached_property
    def _words(self) -> str:
        return f" {words_in(' '.join(self._said))} "

    @cached_property
    def _letters(self) -> list[str]:
        return list(map(letters_in, self._said))


def names_in(attributes: Mapping[str, Any]) -> Iterator[str]:
    """The ids of people and sessions, which must not turn up under another key either."""
    members = decoded(attributes.get("metadata"))
    for holder in (attributes, members if isinstance(members, dict) else {}):
        for key, value in holder.items():
            if type(value) in (str, int) and names_someone(key) and len(str(value)) <= 512:
                yield str(value)


def names_someone(key: str) -> bool:
    """True of `user.id`, `gen_ai.user` and `customerEmail`, and not of `user.plan`."""
    if not _MAY_NAME.search(key):
        return False
    words = [word.lower() for word in _WORD.findall(key)]
    is_naming = words[-1] in ("id", "name", "key", "uuid", "hash", "address", "number")
    return words[-1] in _IDENTITY_WORDS or (is_naming and not _IDENTITY_WORDS.isdisjoint(words))


def _last_word(key: str) -> str:
    return str((_WORD.findall(key) or [""])[-1]).lower()


def _is_scalar(value: Any) -> bool:
    """And one that the log can hold."""
    if isinstance(value, str):
        return len(value) <= 4096 and not re.search("[\ud800-\udfff]", value)
    return isinstance(value, int | float) and abs(value) < 1e19 and isfinite(value)
