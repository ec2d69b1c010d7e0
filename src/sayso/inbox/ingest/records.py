"""Turn decoded log records into session events, and count those that are none."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sayso import clock
from sayso.errors import InvalidInput
from sayso.feedback.items import RATINGS
from sayso.formats import dsh
from sayso.inbox import messages, span_keys
from sayso.inbox.ingest import limits
from sayso.inbox.ingest.facts import NO_FACTS, Facts, read_facts
from sayso.inbox.metadata import label
from sayso.log.model import DELETE, ERASE_RATER, PUT, REMARK, REVOKE, is_empty
from sayso.log.spans import SPAN
from sayso.log.values import MAX_SEQ, check_id, check_seq
from sayso.otlp import wire
from sayso.ranges import Ranges

_DERIVED = "derived-"
_FEEDBACK_TYPES = (PUT, DELETE, REMARK, REVOKE)
_ONE_DAY = 86_400_000

# What the gaps in a rating's share are. `whole`: no part of its prompt. `unsure`: perhaps a part.
# `mixed`: gaps or not, the share holds seqs under which the inbox has another timeline's events.
Prompt = Literal["whole", "unsure", "mixed"]


class DecodedLog(NamedTuple):
    """An OTLP log record, which may be anything."""

    resource: dict[str, Any]
    attributes: dict[str, Any]
    body: Any
    nanoseconds: int


class Identity(NamedTuple):
    lifecycle_id: str
    session_id: str
    format_version: int


class Header(NamedTuple):
    identity: Identity
    parent_id: str | None
    seed_length: int | None
    app: str | None
    app_version: str | None


class EventRow(NamedTuple):
    """The columns of `events`, but for the session."""

    seq: int
    type: str
    time: int
    size: int
    answer_id: str | None
    model: str | None
    replaces_first: int | None
    replaces_last: int | None
    replaces_places: bool | None
    only_hides: bool | None
    before_seq: int | None
    withheld: str | None
    data: str
    stated_time: int | None
    id_hash: int | None


@dataclass(slots=True)
class Change:
    """What one of a session's own feedback events says about one rating or remark."""

    key: tuple[Any, ...]
    shares: Ranges = field(default_factory=Ranges)
    values: dict[str, str | None] = field(default_factory=dict)  # no kind: it is not current
    prompt: Prompt | None = None
    facts: Facts = NO_FACTS


@dataclass(slots=True)
class IncomingEvent:
    """A session's event, read from a log record and ready to be stored."""

    header: Header
    row: EventRow
    is_stub: bool
    cwd: str | None
    text: str  # what search should find in a message
    change: Change | None
    revokes: bool
    span_keys: Collection[int]

    @property
    def feedback_id(self) -> str | None:
        return digest(*self.header.identity, *self.change.key) if self.change else None

    def is_same_as(self, stored: Any) -> bool:
        """Whether a row of `events` is this event, which can have other bytes each time it is sent.

        No rule can change an event's type, time or message id. A sender that dates each attempt
        anew is known by its data, except for feedback, whose stored data lacks the note.
        """
        if stored.type != self.row.type:
            return False
        if self._matches(stored.stated_time or stored.time, stored.id_hash):
            return True
        is_comparable = not (self.is_stub or is_stub(stored) or stored.type in _FEEDBACK_TYPES)
        return is_comparable and stored.type != ERASE_RATER and stored.data == self.row.data

    def was(self, mark: Any) -> bool:
        """Whether a row of `erased_events` is of this event. A stub's does not bar the real one."""
        return (self.is_stub or not mark.was_stub) and self._matches(mark.time, mark.id_hash)

    def _matches(self, time: int, id_hash: int | None) -> bool:
        ids = (id_hash, self.row.id_hash)
        return time == (self.row.stated_time or self.row.time) and (None in ids or ids[0] == ids[1])


def is_stub(stored: Any) -> bool:
    return stored.withheld not in (None, messages.UNREADABLE)


@dataclass
class Batch:
    sessions: dict[Identity, list[IncomingEvent]] = field(default_factory=dict)
    rejected: Counter[str] = field(default_factory=Counter)  # by reason, in our words alone


def read_batch(records: Iterable[DecodedLog | None], sender: str) -> Batch:
    """`sender` stands for the ingest key, and separates senders that have no lifecycle ids."""
    batch = Batch()
    latest = clock.now() + _ONE_DAY
    header = given = resource = None
    metadata_keys = 0
    for count, raw in enumerate(records):
        if count == limits.MAX_RECORDS:
            raise limits.too_large(f"{limits.MAX_RECORDS} records")
        try:
            if raw is None:
                raise InvalidInput("the record cannot be decoded")
            fields = _header_fields(raw.attributes)
            if header is None or fields != given or raw.resource is not resource:
                header = _header(raw.resource, sender, *fields[:-1])
                given, resource = fields, raw.resource
            record = _record(header, raw, latest)
        except InvalidInput as error:
            batch.rejected[str(error).rstrip(".")] += 1
        else:
            batch.sessions.setdefault(header.identity, []).append(record)
            metadata_keys += record.change.facts.keys if record.change else 0
    if metadata_keys > limits.MAX_VALUES:
        raise limits.too_large(f"{limits.MAX_VALUES} metadata keys")
    if len(batch.sessions) > limits.MAX_SESSIONS:
        raise limits.too_large(f"{limits.MAX_SESSIONS} sessions")
    return batch


def _header_fields(attributes: dict[str, Any]) -> tuple[Any, ...]:
    get = attributes.get
    version, seed_length = get(wire.FORMAT_VERSION, 0), get(wire.SEED_LENGTH)
    ids = get(wire.SESSION_ID), get(wire.LIFECYCLE_ID), get(wire.PARENT_ID)
    return *ids, version, seed_length, (type(version), type(seed_length))  # since True == 1


def _header(resource: dict[str, Any], sender: str, *fields: Any) -> Header:
    session_id, lifecycle_id, parent_id, version, seed_length = fields
    if session_id is None:
        raise InvalidInput("not a session event")
    check_id(session_id, wire.SESSION_ID)
    if check_seq(version, wire.FORMAT_VERSION) >= 2**31:
        raise InvalidInput(f"{wire.FORMAT_VERSION} is too large")
    if seed_length is not None:
        check_seq(seed_length, wire.SEED_LENGTH)
    if lifecycle_id is None:
        lifecycle_id = _DERIVED + digest(sender, label(resource.get(wire.USER_ID)), session_id)
    elif check_id(lifecycle_id, wire.LIFECYCLE_ID).startswith(_DERIVED):
        # Anyone can work out a derived id, so nobody may claim one.
        raise InvalidInput(f"{wire.LIFECYCLE_ID} must not start with {_DERIVED}")
    app = label(resource.get(wire.SERVICE_NAME)), label(resource.get(wire.SERVICE_VERSION))
    identity = Identity(lifecycle_id, session_id, version)
    return Header(identity, label(parent_id), seed_length, *app)


def digest(*values: Any) -> str:
    return hashlib.sha256(limits.dump_event(values).encode()).hexdigest()[:32]


def _record(header: Header, raw: DecodedLog, latest: int) -> IncomingEvent:
    get = raw.attributes.get
    seq = check_seq(get(wire.SEQ), wire.SEQ)
    event_type = check_id(get(wire.TYPE), wire.TYPE)
    # A sender's wrong clock must not pin its feedback to the top of the queue.
    stated_time = min(max(raw.nanoseconds // 1_000_000, 0), MAX_SEQ)
    time = min(stated_time, latest)
    is_stub = get(wire.WITHHELD) is not None
    withheld = (label(get(wire.WITHHELD)) or "withheld") if is_stub else None
    data, stored, places = ({}, "{}", None) if is_stub else _payload(raw)
    message_id = answer_id = model = first = last = by_places = only_hides = before = change = None
    text, revokes = "", False
    if event_type in dsh.EVENT_ROLES:
        if (bounds := get(wire.REPLACES)) is not None:
            span = next(iter(_ranges(bounds, wire.REPLACES, seq)), None)
            if span and span[0] < seq:
                first, last = span[0], min(span[1], seq - 1)
        elif places and max(places) < seq:
            (first, last), by_places = places, True
        if not is_stub:
            content = messages.read_content(event_type, data)
            withheld = None if content else messages.UNREADABLE
            message_id, role, parts, model = content or messages.content_or_raw(event_type, data)
            answer_id = label(message_id) if role == "assistant" else None
            model = label(model)
            only_hides = None if first is None else is_empty(parts)
            before = messages.read_before(seq, data)
            text = messages.searchable_text(parts, messages.read_sources(data))
    elif event_type in _FEEDBACK_TYPES:
        if seq >= (header.seed_length or 0):
            revokes = event_type == REVOKE
            change = None if revokes else _change(event_type, seq, data, raw.attributes, is_stub)
            message_id = change.key[1] if change and change.key[0] == "item" else None
            if change and (app := change.facts.app):
                header = header._replace(app=app[0], app_version=app[1])
        if event_type == PUT and isinstance(data, dict) and isinstance(data.get("item"), dict):
            # They are kept with the current rating alone, so an edit or a withdrawal removes them.
            kept = {k: v for k, v in data["item"].items() if k not in ("note", "correction")}
            stored = limits.dump_event(data | {"item": kept})
    row = EventRow(
        seq,
        event_type,
        time,
        len(stored),
        answer_id,
        model,
        first,
        last,
        by_places,
        only_hides,
        before,
        withheld,
        stored,
        None if time == stated_time else stated_time,
        zlib.crc32(message_id.encode()) if type(message_id) is str else None,
    )
    cwd = get(wire.CWD)
    keys = span_keys.of_span(data) if event_type == SPAN else ()
    return IncomingEvent(
        header, row, is_stub, cwd if type(cwd) is str else None, text, change, revokes, keys
    )


def _payload(raw: DecodedLog) -> tuple[Any, str, tuple[int, int] | None]:
    """The event's data, that as JSON text, and the ends of what a dsh event replaces."""
    if isinstance(content := raw.attributes.get("content"), str):
        event, _ = limits.parse_event(content)
        if not isinstance(event, dict):
            raise InvalidInput("the content attribute is not an event")
        return event.get("data"), limits.dump_event(event.get("data")), dsh.replaced_ends(event)
    text = raw.body if isinstance(raw.body, str) else limits.dump_event(raw.body)
    return *limits.parse_event(text), None


def _change(
    event_type: str, seq: int, data: Any, attributes: dict[str, Any], is_stub: bool
) -> Change:
    shares = _shares(attributes, seq)
    is_current = event_type != DELETE and attributes.get(wire.SUPERSEDED) is not True
    if is_stub:
        # The session is not complete without it, and the rating that it names is out of date.
        awaited = shares | Ranges.of([seq]) if is_current else Ranges()
        if event_type != PUT or wire.MESSAGE_ID not in attributes:
            return Change(("seq", seq), awaited)
        message_id = check_id(attributes[wire.MESSAGE_ID], wire.MESSAGE_ID)
        key = ("item", message_id, _text(attributes, wire.RATER))
        return Change(key, awaited, {"message_id": message_id})
    item = data.get("item") if event_type == PUT and isinstance(data, dict) else data
    if event_type == REMARK and item is None:
        item = {}
    if not isinstance(item, dict):
        raise InvalidInput("a feedback event's data is malformed")
    values = {name: label(_text(item, name)) for name in ("category", "rater", "share")}
    if event_type == REMARK:
        values |= {"kind": "remark", "note": _text(item, "text")}
        return Change(("seq", seq), shares, values, facts=read_facts(attributes.get(wire.FACTS)))
    message_id = check_id(item.get("messageId"), "messageId")
    key = ("item", message_id, _text(item, "rater"))
    if event_type == PUT and item.get("rating") not in RATINGS:
        raise InvalidInput("a rating must be positive or negative")
    if not is_current:
        return Change(key)
    values |= {name: _text(item, name) for name in ("rating", "note", "correction")}
    prompt: Prompt | None = None
    if (is_whole := attributes.get(wire.WHOLE_PROMPT)) is not None:
        prompt = "whole" if is_whole is True else "unsure"
    values |= {"kind": "rating", "message_id": message_id, "own_id": label(item.get("ownId"))}
    return Change(key, shares, values, prompt, read_facts(attributes.get(wire.FACTS)))


def _shares(attributes: dict[str, Any], seq: int) -> Ranges:
    if (text := attributes.get(wire.ALL_SHARES)) is not None:
        bounds = limits.parse_event(text)[0] if isinstance(text, str) else None
        return _ranges(bounds, wire.ALL_SHARES, seq, most=limits.MAX_PIECES)
    # DeepSeek Harness names no ranges: its feedback always shares the session so far.
    return _ranges(attributes.get(wire.SHARES, [0, seq]), wire.SHARES, seq)


def _ranges(bounds: Any, what: str, seq: int, most: int = limits.MAX_RANGES) -> Ranges:
    """Ranges that end no later than their event, which cannot know what follows it."""
    if not isinstance(bounds, list) or len(bounds) % 2 or len(bounds) > 2 * most:
        raise InvalidInput(f"{what} must be at most {most} pairs of seqs")
    for first, last in zip(bounds[::2], bounds[1::2], strict=True):
        if check_seq(last, what) < check_seq(first, what) or last > seq:
            raise InvalidInput(f"{what} must hold ranges that end by their own event")
    return Ranges.from_flat(bounds)


def _text(item: dict[str, Any], name: str) -> str | None:
    value = item.get(name)
    if value is not None and not isinstance(value, str):
        raise InvalidInput(f"a feedback event's {name} must be text")
    return value or None
