"""Read a session's events in pages of bounded size."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, or_, select

from sayso.formats import dsh
from sayso.inbox import messages
from sayso.inbox.model import ReceivedMessage
from sayso.inbox.reading.placement import span_of
from sayso.inbox.schema import events, feedback
from sayso.log.model import Event, tools_seq_of
from sayso.log.values import from_json
from sayso.storage.database import Database

PAGE_ROWS = 500
PAGE_BYTES = 1024 * 1024
_DECODER = json.JSONDecoder(parse_float=lambda n: float(n) if math.isfinite(float(n)) else n)

_in_span = (events.c.session == bindparam("session")) & events.c.seq.between(
    bindparam("first"), bindparam("last")
)
_is_message = or_(*(events.c.type == name for name in dsh.EVENT_ROLES))
_SIZES = select(events.c.seq, events.c.size).where(_in_span).limit(bindparam("rows"))
_EVENT_SIZES = _SIZES.order_by(events.c.seq)
_MESSAGE_SIZES = {
    False: _EVENT_SIZES.where(_is_message),
    True: _SIZES.where(_is_message).order_by(events.c.seq.desc()),
}
_EVENTS = (
    select(*events.c["seq", "type", "time", "replaces_first", "replaces_last", "withheld", "data"])
    .where(_in_span)
    .order_by(events.c.seq)
)
_MESSAGES = _EVENTS.where(_is_message)
_SHORT_ANSWERS = select(feedback.c.id, *_EVENTS.selected_columns).where(
    events.c.session == feedback.c.session,
    events.c.seq == feedback.c.message_seq,
    events.c.size <= 16 * 1024,
)


def message_page(
    connection: Connection,
    session: int,
    first: int,
    last: int,
    *,
    rows: int = PAGE_ROWS,
    from_end: bool = False,
) -> list[ReceivedMessage]:
    """The first messages between two seqs, or the last ones. Empty only if there are none."""
    span = {"session": session, "first": first, "last": last, "rows": rows}
    page = _page(connection, _MESSAGE_SIZES[from_end], _MESSAGES, span)
    return [_message(*row) for row in page]


def messages_between(
    connection: Connection, session: int, first: int, last: int
) -> list[ReceivedMessage]:
    """All of them, whatever their size."""
    span = {"session": session, "first": first, "last": last}
    return [_message(*row) for row in connection.execute(_MESSAGES, span)]


def message_at(connection: Connection, session: int, seq: int | None) -> ReceivedMessage | None:
    span = {"session": session, "first": seq, "last": seq}
    row = None if seq is None else connection.execute(_MESSAGES, span).first()
    return None if row is None else _message(*row)


def answer_text(connection: Connection, session: int, seq: int | None) -> str | None:
    message = message_at(connection, session, seq)
    return message.text if message else None


def answer_texts(connection: Connection, rows: Sequence[Any]) -> Iterator[tuple[str, str | None]]:
    """The id of each row of feedback, with its message's text. Short ones take one query in all."""
    rated = [row for row in rows if row.message_seq is not None]
    query = _SHORT_ANSWERS.where(feedback.c.id.in_([row.id for row in rated]))
    short = {key: event for key, *event in connection.execute(query)} if rated else {}
    for row in rated:
        if event := short.get(row.id):
            yield row.id, _message(*event).text
        else:
            yield row.id, answer_text(connection, row.session, row.message_seq)


def first_message_seq(connection: Connection, session: int, first: int, last: int) -> int | None:
    span = {"session": session, "first": first, "last": last, "rows": 1}
    seq: int | None = connection.scalar(_MESSAGE_SIZES[False], span)
    return seq


def walk_events(database: Database, session: int, first: int, last: int) -> Iterator[Event]:
    while first <= last:
        span = {"session": session, "first": first, "last": last, "rows": PAGE_ROWS}
        with database.read() as connection:
            rows = _page(connection, _EVENT_SIZES, _EVENTS, span)
        for seq, kind, time, start, end, _, data in rows:
            yield Event(seq, kind, time, data_of(data), span_of(start, end))
        first = (rows[-1].seq if rows else last) + 1


def walk_messages(
    database: Database, session: int, first: int, last: int
) -> Iterator[ReceivedMessage]:
    while first <= last:
        with database.read() as connection:
            page = message_page(connection, session, first, last)
        yield from page
        first = (page[-1].seq if page else last) + 1


def data_of(text: str) -> Any:
    """A number that no float can hold stays text, since JSON has no infinity to write it as."""
    try:
        return _DECODER.decode(text)
    except (ValueError, TypeError):
        return from_json(text)  # which reports the corrupt row


def _page(connection: Connection, sizes: Any, rows: Any, span: dict[str, int]) -> Sequence[Any]:
    seqs: list[int] = []
    room = PAGE_BYTES
    for seq, size in connection.execute(sizes, span).all():
        room -= size
        if room < 0 and seqs:
            break
        seqs.append(seq)
    if not seqs:
        return []
    return connection.execute(rows, span | {"first": min(seqs), "last": max(seqs)}).all()


def _message(
    seq: int, event_type: str, time: int, first: Any, last: Any, withheld: str | None, data: str
) -> ReceivedMessage:
    span = span_of(first, last)
    if withheld and withheld != messages.UNREADABLE:
        return ReceivedMessage(
            "", seq, dsh.EVENT_ROLES[event_type], [], None, time, span, withheld=withheld
        )
    content = data_of(data)
    message_id, role, parts, model = messages.content_or_raw(event_type, content)
    return ReceivedMessage(
        message_id if isinstance(message_id, str) else "",
        seq,
        role,
        parts,
        model if isinstance(model, str) else None,
        time,
        span,
        messages.read_before(seq, content),
        own_id=messages.read_own_id(content),
        sources=messages.read_sources(content),
        tools_seq=tools_seq_of(content),
        withheld=withheld,
    )
