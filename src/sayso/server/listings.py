"""What the pages read. The work depends on the size of a page, not on the text behind it."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from sayso.log import catalog
from sayso.log.model import MESSAGE_TYPES, Event, Message, is_empty, message_of
from sayso.log.store import Log, replaced_span
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.storage.schema.log import events, feedback_items

SESSIONS_A_PAGE = 50
MESSAGES_A_PAGE = 100
_PAGE_BYTES = 8 * 1024 * 1024
_TITLE_CHARACTERS = 90
_TITLE_SOURCE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Summary:
    header: catalog.Header
    title: str
    events: int
    ratings: int


@dataclass(frozen=True)
class MessagePage:
    messages: list[Message]
    rateable: set[int]  # seqs
    replaced: Ranges
    next: int | None


def newest_sessions(connection: Connection, after: int | None) -> tuple[list[Summary], int | None]:
    headers = catalog.page(connection, SESSIONS_A_PAGE + 1, after=after, newest_first=True)
    shown = headers[:SESSIONS_A_PAGE]
    more = shown[-1].position if len(headers) > len(shown) else None
    return [summarise(connection, header) for header in shown], more


def summarise(connection: Connection, header: catalog.Header) -> Summary:
    ratings = select(func.count()).where(feedback_items.c.lifecycle_id == header.lifecycle_id)
    last_seq = select(func.coalesce(func.max(events.c.seq), -1)).where(
        events.c.lifecycle_id == header.lifecycle_id
    )
    title = " ".join((header.title or _first_question(connection, header)).split()) or header.id
    if len(title) > _TITLE_CHARACTERS:
        title = title[:_TITLE_CHARACTERS] + "…"
    return Summary(
        header,
        title,
        events=connection.execute(last_seq).scalar_one() + 1,
        ratings=connection.execute(ratings).scalar_one(),
    )


def read_messages(log: Log, after: int) -> MessagePage:
    """The next messages in the log's order, replaced ones too, since a share includes those."""
    its_messages = (events.c.lifecycle_id == log.lifecycle_id) & events.c.message_id.is_not(None)
    following = select(events).where(its_messages, events.c.seq > after).order_by(events.c.seq)
    sizes = following.with_only_columns(events.c.size).limit(MESSAGES_A_PAGE + 1)
    found = log.connection.scalars(sizes).all()
    fitting = min(len(found), MESSAGES_A_PAGE)
    while fitting > 1 and sum(found[:fitting]) > _PAGE_BYTES:
        fitting -= 1
    rows = log.connection.execute(following.limit(fitting)).all()
    messages = (
        message_of(Event(row.seq, row.type, row.time, from_json(row.data), replaced_span(row)))
        for row in rows
    )
    spans = select(events.c.replaces_first, events.c.replaces_last).where(
        its_messages, events.c.seq > after, events.c.replaces_first.is_not(None)
    )
    return MessagePage(
        [message for message in messages if not is_empty(message.parts)],
        rateable={row.seq for row in rows if row.rateable},
        replaced=Ranges((first, last) for first, last in log.connection.execute(spans)),
        next=rows[-1].seq if len(found) > fitting else None,
    )


def _first_question(connection: Connection, header: catalog.Header) -> str:
    question = MESSAGE_TYPES["user"]
    first = select(events.c.data).where(
        events.c.lifecycle_id == header.lifecycle_id,
        events.c.seq < MESSAGES_A_PAGE,
        events.c.type == question,
        events.c.size <= _TITLE_SOURCE_BYTES,
    )
    data = connection.scalar(first.order_by(events.c.seq).limit(1))
    return "" if data is None else message_of(Event(0, question, 0, from_json(data))).text
