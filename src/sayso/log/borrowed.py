"""The text of messages that live in an app's own tables.

The log keeps a stand-in for each, with a keyed digest in place of its words. The words are held
in a table of their own, and only while a grant needs them.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from sqlalchemy import Connection, bindparam, exists, select

from sayso.log.model import Message, Part
from sayso.log.store import Log
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.storage.prepared import Prepared
from sayso.storage.schema.log import events, held_texts
from sayso.storage.scrubbing import ask_for_scrub

STAND_IN = "borrowed"  # the type of a stand-in's one part

_ours = held_texts.c.lifecycle_id == bindparam("lifecycle")
_in_span = held_texts.c.seq.between(bindparam("first"), bindparam("last"))
_HELD = select(held_texts.c.seq).where(_ours)
_TEXTS = select(held_texts.c.seq, held_texts.c.data).where(_ours, _in_span)
_HOLD = Prepared(held_texts.insert())
_RELEASE = Prepared(held_texts.delete().where(_ours, _in_span))
_ANY = Prepared(select(exists().select_from(held_texts)))
_HOLDERS = select(held_texts.c.lifecycle_id).distinct()
_BORROWED = select(events.c.seq).where(
    events.c.lifecycle_id == bindparam("lifecycle"),
    events.c.seq.between(bindparam("first"), bindparam("last")),
    events.c.is_borrowed,
)


def stand_in(digest: str) -> list[Part]:
    return [{"type": STAND_IN, "digest": digest}]


def with_text(log: Log, message: Message) -> Message:
    """A stand-in for which the app has lent no text comes back empty."""
    if not message.parts or message.parts[0]["type"] != STAND_IN:
        return message
    data = from_json(log.lent[message.seq]()) if message.seq in log.lent else {"parts": []}
    return replace(message, parts=data["parts"], sources=data.get("sources"))


def among(log: Log, seqs: Ranges) -> Ranges:
    """Those of `seqs` that are stand-ins."""
    if seqs.hull is None:
        return seqs
    first, last = seqs.hull
    span = {"lifecycle": log.lifecycle_id, "first": first, "last": last}
    return Ranges.of(log.connection.scalars(_BORROWED, span)) & seqs


def held(log: Log) -> Ranges:
    return Ranges.of(log.connection.scalars(_HELD, {"lifecycle": log.lifecycle_id}))


def holders(connection: Connection, among: Collection[str] | None) -> list[str]:
    """The lifecycles of which any text is held. Most apps never have one."""
    if not (_ANY.first(connection, {}) or [False])[0]:
        return []
    query = _HOLDERS if among is None else _HOLDERS.where(held_texts.c.lifecycle_id.in_(among))
    return list(connection.scalars(query))


def read(connection: Connection, lifecycle_id: str, first: int, last: int) -> dict[int, str]:
    span = {"lifecycle": lifecycle_id, "first": first, "last": last}
    return {row.seq: row.data for row in connection.execute(_TEXTS, span)}


def hold(log: Log, texts: Mapping[int, str]) -> None:
    rows = [{"lifecycle_id": log.lifecycle_id, "seq": s, "data": data} for s, data in texts.items()]
    if rows:
        _HOLD.run(log.connection, *rows)


def release(log: Log, seqs: Iterable[tuple[int, int]]) -> None:
    spans = [{"lifecycle": log.lifecycle_id, "first": first, "last": last} for first, last in seqs]
    if spans:
        _RELEASE.run(log.connection, *spans)
        ask_for_scrub(log.connection)
