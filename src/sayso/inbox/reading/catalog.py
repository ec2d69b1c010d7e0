"""Find sessions, and say how much of each has arrived."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from sayso.errors import InvalidInput, SessionNotFound
from sayso.inbox.holdings import Holdings, erased_seqs
from sayso.inbox.model import Feedback, ReceivedSession
from sayso.inbox.schema import feedback, sessions
from sayso.log.values import check_id, from_json
from sayso.ranges import Ranges
from sayso.storage.database import Database

SessionRef = str | ReceivedSession | Feedback
_PAGE = 500
_CANDIDATES_NAMED = 20
_GENERATIONS = 100
_PARENT = select(sessions.c.parent_id).order_by(sessions.c.position).limit(1)


def _count(kind: str) -> Any:
    counted = (feedback.c.session == sessions.c.position) & (feedback.c.kind == kind)
    return select(func.count()).where(counted).scalar_subquery().label(f"{kind}s")


_SESSIONS = select(sessions, _count("rating"), _count("remark"))


def find(connection: Connection, reference: SessionRef) -> Any:
    """The row of a session, given by its lifecycle id or, where that is enough, its id."""
    if isinstance(reference, str):
        check_id(reference, "A session's id")
        rows = _rows(connection, sessions.c.lifecycle_id == reference)
        rows = rows or _rows(connection, sessions.c.session_id == reference)
    else:
        names = ("lifecycle_id", "session_id", "format_version")
        rows = _rows(connection, *(sessions.c[name] == getattr(reference, name) for name in names))
    if not rows:
        raise SessionNotFound("The inbox has no session with that id or lifecycle id.")
    rows = [row for row in rows if not is_erased(row)] or rows[:1]
    candidates = sorted({row.lifecycle_id for row in rows})
    if len(candidates) > 1:
        more = " and more" if len(candidates) > _CANDIDATES_NAMED else ""
        raise InvalidInput(
            f"That id is ambiguous: {len(candidates)} sessions have it. Use one of their lifecycle "
            f"ids: {', '.join(candidates[:_CANDIDATES_NAMED])}{more}."
        )
    return rows[0]


def walk(database: Database, *conditions: ColumnElement[bool]) -> Iterator[Any]:
    """Rows in order of first arrival, read a page at a time."""
    position = 0
    query = _SESSIONS.where(*conditions).order_by(sessions.c.position).limit(_PAGE)
    while True:
        with database.read() as connection:
            rows = connection.execute(query.where(sessions.c.position > position)).all()
        yield from rows
        if len(rows) < _PAGE:
            return
        position = rows[-1].position


def walk_back(database: Database, below: int) -> Iterator[Any]:
    """The rows before a position that are not erased, the latest to arrive first."""
    query = _SESSIONS.order_by(sessions.c.position.desc()).limit(_PAGE)
    while below:
        with database.read() as connection:
            rows = connection.execute(query.where(sessions.c.position < below)).all()
        yield from (row for row in rows if not is_erased(row))
        below = rows[-1].position if len(rows) == _PAGE else 0


def root_id(connection: Connection, item: Feedback) -> str:
    """The id of the earliest known ancestor of a feedback's session."""
    line = [item.session_id]
    parent_id = connection.scalar(_PARENT.filter_by(lifecycle_id=item.lifecycle_id))
    while parent_id and parent_id not in line and len(line) < _GENERATIONS:
        line.append(parent_id)
        parent_id = connection.scalar(_PARENT.filter_by(session_id=parent_id))
    return line[-1]


def is_erased(row: Any) -> bool:
    """Whether nothing is left, or nothing but the revocation itself."""
    revocation = Ranges() if row.revoked_at is None else Ranges.of([row.revoked_at])
    return not Ranges.loads(row.received) - revocation


def session_of(row: Any) -> ReceivedSession:
    holdings = Holdings.of(row)
    return ReceivedSession(
        session_id=row.session_id,
        lifecycle_id=row.lifecycle_id,
        format_version=row.format_version,
        events=holdings.received.count,
        complete=holdings.complete,
        missing=tuple(holdings.missing),
        withheld=tuple(holdings.stubs),
        ratings=row.ratings,
        remarks=row.remarks,
        parent_id=row.parent_id,
        seed_length=row.seed_length,
        app=row.app,
        app_version=row.app_version,
        cwd=row.cwd and from_json(row.cwd),
        received_at=row.received_at,
        erased_below=next((last + 1 for first, last in erased_seqs(row) if first == 0), 0),
        erased=is_erased(row),
    )


def _rows(connection: Connection, *conditions: ColumnElement[bool]) -> list[Any]:
    """A sender that migrated a session numbers it anew, and the newest format is the live one."""
    newest_first = (sessions.c.format_version.desc(), sessions.c.position)
    return list(connection.execute(_SESSIONS.where(*conditions).order_by(*newest_first)))
