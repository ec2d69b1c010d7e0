"""The feed of changes, in order of commit. It holds ids and no text, and is never cut.

On PostgreSQL a transaction may take a position and commit after one that took a higher one, and
a reader would step over it. So a transaction collects its changes and adds them as its last act,
under a lock that it holds until it has committed. Workers wait for each other only that long.
"""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, func, select

from sayso import clock
from sayso.errors import InvalidInput
from sayso.inbox import bulk
from sayso.inbox.model import Change, ChangeKind, ChangePage
from sayso.inbox.paging import check_limit
from sayso.inbox.schema import changes, sessions
from sayso.storage.database import Database

START, LATEST = "0", "latest"
_TURN = 0x5A752  # PostgreSQL's advisory locks are numbers
_NOTED = "changes"  # a key of `Connection.info`
_COLUMNS = ("kind", "session", "feedback_id", "context_only", "lifecycle_id", "time", "stamp")
# One round trip. No row leaves the join, and so none gets a position, before the lock is held.
_ADD_IN_TURN = f"""
    WITH turn AS MATERIALIZED (SELECT pg_advisory_xact_lock({_TURN}))
    INSERT INTO changes ({", ".join(_COLUMNS)})
    SELECT kind, session, feedback_id, context_only, lifecycle_id, %s, %s
    FROM turn, unnest(%s::text[], %s::bigint[], %s::text[], %s::boolean[], %s::text[])
        WITH ORDINALITY AS noted (kind, session, feedback_id, context_only, lifecycle_id, place)
    ORDER BY place
"""
_CURSOR = re.compile(r"([0-9]{1,18})-([0-9a-f]{1,15})")


def _of_session(column: Any) -> Any:
    return select(column).where(sessions.c.position == changes.c.session).scalar_subquery()


_ROWS = select(
    *changes.c["position", "stamp", "kind", "feedback_id", "time", "context_only"],
    _of_session(sessions.c.session_id).label("session_id"),
    func.coalesce(changes.c.lifecycle_id, _of_session(sessions.c.lifecycle_id)).label("lifecycle"),
).order_by(changes.c.position)
_NEWEST = select(*changes.c["position", "stamp"]).order_by(changes.c.position.desc()).limit(1)


@contextmanager
def writing(database: Database) -> Iterator[Connection]:
    """A transaction in which `note` can be called."""
    with database.write() as connection:
        info = connection.info
        noted = info[_NOTED] = []
        try:
            yield connection
        finally:
            del info[_NOTED]
        if noted:
            _add(connection, noted)


def note(
    connection: Connection,
    kind: ChangeKind,
    session: int,
    feedback_id: str | None = None,
    *,
    context_only: bool = False,
) -> None:
    connection.info[_NOTED].append((kind, session, feedback_id, context_only, None))


def note_lost(
    connection: Connection, kind: ChangeKind, lifecycle_id: str, feedback_id: str | None
) -> None:
    """For a session that a restore has taken, and of which a follower may still hold a copy."""
    connection.info[_NOTED].append((kind, None, feedback_id, False, lifecycle_id))


def page(connection: Connection, after: str | None, limit: int) -> ChangePage:
    check_limit(limit)
    if after == LATEST:
        newest = connection.execute(_NEWEST).first()
        return ChangePage((), _cursor(newest) if newest else START)
    position = _position(connection, after)
    rows = connection.execute(_ROWS.where(changes.c.position > (position or 0)).limit(limit))
    items = tuple(
        Change(_cursor(r), r.kind, r.feedback_id, r.session_id, r.lifecycle, r.time, r.context_only)
        for r in rows
    )
    unmoved = after if after and position else START
    return ChangePage(items, items[-1].cursor if items else unmoved, restarted=position is None)


def _add(connection: Connection, noted: list[tuple[Any, ...]]) -> None:
    commit = clock.now(), secrets.randbits(47)
    if connection.dialect.name == "sqlite":
        bulk.insert(connection, changes, _COLUMNS, [change + commit for change in noted])
    else:
        arrays = (list(column) for column in zip(*noted, strict=True))
        connection.exec_driver_sql(_ADD_IN_TURN, (*commit, *arrays)).close()


def _cursor(row: Any) -> str:
    return f"{row.position}-{row.stamp:x}"


def _position(connection: Connection, cursor: str | None) -> int | None:
    """None if the cursor's change is not here, as when a backup has given its position anew."""
    if cursor in (None, "", START):
        return 0
    if not (isinstance(cursor, str) and (match := _CURSOR.fullmatch(cursor))):
        raise InvalidInput("That is not a place in the feed. Give an earlier page's next.")
    its = select(changes.c.position).filter_by(position=int(match[1]), stamp=int(match[2], 16))
    position: int | None = connection.scalar(its)
    return position
