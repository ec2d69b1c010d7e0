"""The filters as people write them, in an address or on the command line.

Pages, downloads, the API and the commands all read them here. `reading.filtering` makes the SQL.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from sayso.errors import InvalidInput
from sayso.inbox.model import STATES, Filters

METADATA = "meta."  # before a key, in an address
_DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_RATINGS = {"up": "positive", "down": "negative"}
_FLAGS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)


@dataclass(frozen=True)
class Filter:
    name: str  # of its field in `Filters`, and with hyphens of its option
    help: str
    kind: Literal["text", "day", "flag"] = "text"
    choices: tuple[str, ...] = ()
    in_links: str = ""  # where the pages spell it otherwise

    @property
    def in_json(self) -> str:
        first, *rest = self.name.split("_")
        return first + "".join(word.title() for word in rest)

    @property
    def spellings(self) -> set[str]:
        return {self.name, self.name.replace("_", "-"), self.in_json, self.in_links or self.name}


FILTERS = (
    Filter("rating", "positive, negative or remark.", choices=("positive", "negative", "remark")),
    Filter("category", "Such as task-result."),
    Filter("model", "The model that gave the rated answer."),
    Filter("app", "The app's service name."),
    Filter("app_version", "The app's version.", in_links="version"),
    Filter("state", "open, resolved or ignored.", choices=STATES),
    Filter("since", "First day, UTC.", "day"),
    Filter("until", "Last day, UTC.", "day"),
    Filter("search", "Words in the note or the conversation.", in_links="q"),
    Filter("session", "A session id or a lifecycle id."),
    Filter("own_id", "The app's own id for the rated message."),
    Filter("rater", "A rater's hash, as the inbox shows it."),
    Filter("label", "A label that the team gave it."),
    Filter("assignee", "The reviewer that it is assigned to."),
    Filter("unassigned", "Assigned to nobody.", "flag"),
    Filter("mine", "Assigned to you.", "flag"),
    Filter("reviewed", "Resolved or ignored as it is now, or given a better answer.", "flag"),
    Filter(
        "changed_since_state", "Changed by its sender since it was resolved or ignored.", "flag"
    ),
)
_BY_SPELLING = {spelling: one for one in FILTERS for spelling in one.spellings}


@dataclass(frozen=True)
class Selection:
    """`query` holds the filters as the pages spell them, so that links can carry them on."""

    query: dict[str, str]
    filters: Filters
    unknown: tuple[str, ...] = ()  # names that were passed over


def read(
    given: Iterable[tuple[str, str]],
    *,
    me: str | None = None,
    others: Collection[str] = (),
    strict: bool = True,
) -> Selection:
    """Read names and values. A blank value filters nothing, and `me` says who `mine` means.

    A name that is no filter and not in `others` is refused, or if not `strict` passed over.
    """
    values: dict[str, Any] = {}
    query: dict[str, str] = {}
    metadata: dict[str, str] = {}
    unknown = []
    for name, text in given:
        if one := _BY_SPELLING.get(name):
            if text.strip():
                value = _value(one, text)
                if values.setdefault(one.name, value) != value:
                    raise InvalidInput(f"Give the filter {name} one value.")
                query[one.in_links or one.name] = _spelled(value)
        elif name in ("meta", "metadata") or name.startswith((METADATA, "metadata.")):
            if (pair := _pair(name, text)) and metadata.setdefault(*pair) != pair[1]:
                raise InvalidInput("Give each metadata key one value.")
        elif name not in others:
            if strict:
                raise _unknown(name, others)
            unknown.append(name)
    if "mine" in values:
        _resolve_mine(values, me)
    query |= {METADATA + key: value for key, value in metadata.items()}
    return Selection(query, Filters(**values, metadata=metadata), tuple(unknown))


def refuse_blanks(given: Iterable[tuple[str, str]]) -> None:
    """For a change of all that matches, which a script's unset variable must not widen."""
    for name, text in given:
        if not text.strip():
            raise InvalidInput(
                f"The filter {name[:40]} is blank. Give it a value, or leave it out."
            )


def _value(one: Filter, text: str) -> Any:
    word = text.strip().lower()
    if one.choices:
        return _RATINGS.get(word, word)
    if one.kind == "flag":
        if word not in _FLAGS:
            raise InvalidInput(f"Write {one.name} as true or false.")
        return _FLAGS[word]
    if one.kind == "day":
        try:
            match = _DAY.fullmatch(word)
            return date(*map(int, match.groups())) if match else date.fromisoformat(text.strip())
        except ValueError:
            advice = f"Write {one.name} as year-month-day, with the year first, such as 2025-01-31."
            raise InvalidInput(advice) from None
    return text.strip() if one.name in ("own_id", "rater") else text


def _spelled(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _pair(name: str, text: str) -> tuple[str, str] | None:
    """From `meta.arm=B`, and from `meta=arm=B`, which a form sends for a key that it lacks."""
    if "." in name:
        return (name.partition(".")[2], text) if text else None
    if not text.strip():
        return None
    key, _, value = (part.strip() for part in text.partition("="))
    if not (key and value):
        raise InvalidInput("Write a metadata filter as KEY=VALUE, such as arm=B.")
    return key, value


def _resolve_mine(values: dict[str, Any], me: str | None) -> None:
    if not values.pop("mine"):
        return
    if me is None:
        raise InvalidInput("The filter mine needs to know who you are. Give an assignee instead.")
    if values.setdefault("assignee", me) != me:
        raise InvalidInput("Give either mine or an assignee.")


def _unknown(name: str, others: Collection[str]) -> InvalidInput:
    known = ", ".join([*(one.in_json for one in FILTERS), f"{METADATA}KEY"])
    also = f" This also takes: {', '.join(sorted(others))}." if others else ""
    return InvalidInput(f"There is no filter {name[:40]!r}. The filters are: {known}.{also}")
