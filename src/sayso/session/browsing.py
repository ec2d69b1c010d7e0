"""Sessions and their messages, a page at a time. The work does not grow with the text behind."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from sayso.consent import outline
from sayso.consent.entries import Fate
from sayso.log import borrowed, catalog
from sayso.log.model import MESSAGE_TYPES, Event, Message, is_empty, message_of
from sayso.log.values import from_json
from sayso.session.collection import Sessions
from sayso.session.handle import Session
from sayso.storage.schema.log import events, feedback_items

MESSAGES_A_PAGE = 100
_PAGE_BYTES = 8 * 1024 * 1024
_TITLE_CHARACTERS = 90
_TITLE_SOURCE_BYTES = 256 * 1024


@dataclass(frozen=True)
class SessionPage:
    sessions: list[Session]
    next: int | None  # pass it as `after`


@dataclass(frozen=True)
class Overview:
    session: Session
    title: str
    events: int
    ratings: int


@dataclass(frozen=True)
class LoggedMessage:
    """`hidden` says why it is no longer shown, and `summary` that it retells others."""

    message: Message
    hidden: Fate | None
    summary: bool
    rateable: bool


@dataclass(frozen=True)
class MessagePage:
    messages: list[LoggedMessage]
    next: int | None  # pass it as `after`


def session_page(
    sessions: Sessions, limit: int, *, after: int | None = None, newest_first: bool = False
) -> SessionPage:
    host = sessions._host
    with host.gate.read() as connection:
        headers = catalog.page(connection, limit + 1, after=after, newest_first=newest_first)
    following = headers[limit - 1].position if len(headers) > limit else None
    return SessionPage([Session(host, header) for header in headers[:limit]], following)


def overview(session: Session) -> Overview:
    ratings = select(func.count()).where(feedback_items.c.lifecycle_id == session.lifecycle_id)
    last_seq = select(func.coalesce(func.max(events.c.seq), -1)).where(
        events.c.lifecycle_id == session.lifecycle_id
    )
    with session._host.gate.read() as connection:
        title = " ".join((session.title or _first_question(connection, session)).split())
        if len(title) > _TITLE_CHARACTERS:
            title = title[:_TITLE_CHARACTERS] + "…"
        return Overview(
            session,
            title or session.id,
            events=connection.execute(last_seq).scalar_one() + 1,
            ratings=connection.execute(ratings).scalar_one(),
        )


def message_page(session: Session, after: int) -> MessagePage:
    """The next messages in the log's order, hidden ones too."""
    following = select(*events.c["seq", "size", "rateable"]).where(
        events.c.lifecycle_id == session.lifecycle_id,
        events.c.message_id.is_not(None),
        events.c.seq > after,
    )
    with session._host.looking(session._header) as log:
        found = log.connection.execute(following.order_by("seq").limit(MESSAGES_A_PAGE + 1)).all()
        rows = list(found[:MESSAGES_A_PAGE])
        while len(rows) > 1 and sum(row.size for row in rows) > _PAGE_BYTES:
            rows.pop()
        seqs = [row.seq for row in rows]
        messages = [borrowed.with_text(log, message) for message in log.messages_at(seqs)]
        entries = outline.at(log, seqs)
    logged = [
        LoggedMessage(message, entry.fate, entry.kind == "summary", bool(row.rateable))
        for message, row in zip(messages, rows, strict=True)
        if not is_empty(message.parts) and (entry := entries.get(row.seq))
    ]
    return MessagePage(logged, next=seqs[-1] if len(found) > len(rows) else None)


def _first_question(connection: Connection, session: Session) -> str:
    question = MESSAGE_TYPES["user"]
    first = select(events.c.data).where(
        events.c.lifecycle_id == session.lifecycle_id,
        events.c.seq < MESSAGES_A_PAGE,
        events.c.type == question,
        events.c.size <= _TITLE_SOURCE_BYTES,
    )
    data = connection.scalar(first.order_by(events.c.seq).limit(1))
    return "" if data is None else message_of(Event(0, question, 0, from_json(data))).text
