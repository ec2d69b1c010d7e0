"""Creating, finding, forking and removing sessions, inside the caller's transaction."""

import uuid
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, literal, select
from sqlalchemy.exc import IntegrityError

from sayso import clock
from sayso.errors import InvalidInput, SessionExists, SessionNotFound
from sayso.log import own_ids
from sayso.log.model import FORMAT_VERSION
from sayso.log.store import Log
from sayso.log.values import MAX_SEQ, check_id, check_seq, from_json, to_json, utf8_size
from sayso.storage.schema import log as tables
from sayso.storage.schema.log import events, held_texts, imports, retired_lifecycles, sessions
from sayso.storage.scrubbing import ask_for_scrub
from sayso.storage.upsert import upsert

MAX_LABEL_BYTES = 4096
_IMPORTS_LOCK = 0x5A751  # PostgreSQL's advisory locks are numbers

_BY_ID = select(sessions).where(sessions.c.id == bindparam("session"))
_BY_LIFECYCLE = select(sessions).where(sessions.c.lifecycle_id == bindparam("lifecycle"))
_FORKS = select(sessions).where(sessions.c.ancestor == bindparam("lifecycle"))
_SOURCE = select(imports.c.source).where(imports.c.lifecycle_id == bindparam("lifecycle"))
_INSERT = sessions.insert().returning(sessions)
_IS_RETIRED = select(retired_lifecycles).where(
    retired_lifecycles.c.lifecycle_id == bindparam("lifecycle")
)
_RETIRE = upsert(retired_lifecycles, "lifecycle_id")


@dataclass(frozen=True)
class Header:
    """What is fixed when a session is created."""

    position: int
    lifecycle_id: str
    id: str
    format_version: int
    created_at: int
    cwd: str | None
    title: str | None
    parent_id: str | None
    seed_length: int | None
    is_stored: bool = True  # if not, the session is stored when something is first written to it


def create(
    connection: Connection,
    session_id: str | None,
    *,
    cwd: str | None = None,
    title: str | None = None,
    created_at: int | None = None,
    parent_id: str | None = None,
    seed_length: int | None = None,
    lifecycle_id: str | None = None,
) -> Header:
    """Start a lifecycle with an empty log. The transaction is unusable after `SessionExists`."""
    now = clock.now()
    values = {
        "lifecycle_id": lifecycle_id or uuid.uuid4().hex,
        "id": str(uuid.uuid4()) if session_id is None else check_id(session_id, "The session id"),
        "format_version": FORMAT_VERSION,
        "created_at": now if created_at is None else created_at,
        "active_at": now,
        "cwd": _label(cwd, "cwd"),
        "title": _label(title, "The title"),
        "parent_id": None if parent_id is None else check_id(parent_id, "The parent's id"),
        "seed_length": seed_length,
        "next_seq": 0,
    }
    try:
        return _header(connection.execute(_INSERT, values).one())
    except IntegrityError:
        raise SessionExists(f"The session {session_id!r} already exists.") from None


def find(connection: Connection, session_id: str) -> Header:
    row = connection.execute(_BY_ID, {"session": check_id(session_id, "The session id")}).first()
    if row is None:
        raise SessionNotFound(f"There is no session {session_id!r}.")
    return _header(row)


def headers(connection: Connection, lifecycle_ids: Collection[str]) -> list[Header]:
    """Of those that still exist, oldest first."""
    rows = (connection.execute(_BY_LIFECYCLE, {"lifecycle": one}).first() for one in lifecycle_ids)
    return sorted((_header(row) for row in rows if row), key=lambda header: header.position)


def unstored(connection: Connection, session_id: str, lifecycle_id: str) -> Header | None:
    """A session that costs no write until it is used. None if that lifecycle was deleted."""
    if is_retired(connection, lifecycle_id):
        return None
    now = clock.now()
    return Header(0, lifecycle_id, session_id, FORMAT_VERSION, now, None, None, None, None, False)


def is_retired(connection: Connection, lifecycle_id: str) -> bool:
    return connection.scalar(_IS_RETIRED, {"lifecycle": lifecycle_id}) is not None


def retire(connection: Connection, lifecycle_id: str) -> None:
    _RETIRE.run(connection, {"lifecycle_id": lifecycle_id})


def read_log(connection: Connection, header: Header) -> Log:
    """Raises `SessionNotFound` once the session is deleted."""
    try:
        return Log.read(connection, header.lifecycle_id)
    except SessionNotFound:
        if header.is_stored or not unstored(connection, header.id, header.lifecycle_id):
            raise
        return Log(connection, header.lifecycle_id, next_seq=0)


def lock_log(connection: Connection, header: Header) -> Log:
    """As `read_log`, to write. This stores a session that was not yet."""
    try:
        return Log.lock(connection, header.lifecycle_id)
    except SessionNotFound:
        if header.is_stored or not unstored(connection, header.id, header.lifecycle_id):
            raise
    with suppress(SessionExists), _savepoint(connection):  # another process may be as quick
        create(connection, header.id, lifecycle_id=header.lifecycle_id)
    return Log.lock(connection, header.lifecycle_id)


def page(
    connection: Connection,
    limit: int,
    *,
    after: int | None = None,
    newest_first: bool = False,
    idle_since: int | None = None,
) -> list[Header]:
    """Sessions in order of creation, continuing from the position `after`."""
    position = sessions.c.position
    query = select(sessions).limit(limit)
    if newest_first:
        query = query.where(position < (MAX_SEQ if after is None else after))
        query = query.order_by(position.desc())
    else:
        query = query.where(position > (after or 0)).order_by(position)
    if idle_since is not None:
        query = query.where(sessions.c.active_at <= idle_since)
    return [_header(row) for row in connection.execute(query)]


def is_imported(connection: Connection, lifecycle_id: str) -> bool:
    return connection.scalar(_SOURCE, {"lifecycle": lifecycle_id}) is not None


def take_turn_with_imports(connection: Connection) -> None:
    """Wait for whoever else locks several imported sessions, as SQLite does by itself."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_IMPORTS_LOCK})")


def is_idle(log: Log, since: int) -> bool:
    active_at = select(sessions.c.active_at).where(sessions.c.lifecycle_id == log.lifecycle_id)
    return bool(log.connection.execute(active_at).scalar_one() <= since)


def fork(log: Log, parent: Header, session_id: str | None, through_seq: int | None) -> Header:
    """Copy a prefix of the locked `log` into a new lifecycle."""
    length = log.next_seq
    if through_seq is not None:
        length = check_seq(through_seq, "through_seq", lowest=-1) + 1
    if length > log.next_seq:
        raise InvalidInput(f"through_seq is past the session's last seq, {log.next_seq - 1}.")
    child = create(
        log.connection,
        session_id,
        cwd=parent.cwd,
        title=parent.title,
        parent_id=parent.id,
        seed_length=length,
    )
    # Without its item key, an inherited put can never pass for the fork's own.
    copied = [column for column in events.c if column.name not in ("lifecycle_id", "item_key")]
    prefix = select(literal(child.lifecycle_id), *copied).where(
        events.c.lifecycle_id == log.lifecycle_id, events.c.seq < length
    )
    log.connection.execute(events.insert().from_select([events.c.lifecycle_id, *copied], prefix))
    log.connection.execute(
        sessions.update()
        .where(sessions.c.lifecycle_id == child.lifecycle_id)
        .values(
            ancestor=log.lifecycle_id,
            next_seq=length,
            metadata=log.stored_metadata,
            borrows=bool(log.borrows),
        )
    )
    own_ids.copy(log, child.lifecycle_id, length)
    return child


def forks(log: Log) -> list[Header]:
    """The sessions of which this is the nearest ancestor that still exists."""
    return list(map(_header, log.connection.execute(_FORKS, {"lifecycle": log.lifecycle_id})))


def ancestors(log: Log) -> list[str]:
    """The lifecycles that the session was forked from and that still exist, nearest first."""
    line, key = [], log.lifecycle_id
    while row := log.connection.execute(_BY_LIFECYCLE, {"lifecycle": key}).first():
        line.append(key)
        key = row.ancestor
    return line[1:]


def descendants(log: Log) -> list[tuple[Header, int]]:
    """The session's forks and theirs, oldest first, each with how many events it has from `log`."""
    found: list[tuple[Header, int]] = []
    elders = [(log.lifecycle_id, MAX_SEQ)]
    while elders:
        elder, inherited = elders.pop()
        for row in log.connection.execute(_FORKS, {"lifecycle": elder}).all():
            found.append((_header(row), min(inherited, row.seed_length)))
            elders.append((row.lifecycle_id, found[-1][1]))
    return sorted(found, key=lambda fork: fork[0].position)


def remove(log: Log, keep_seqs: Collection[int]) -> None:
    """Delete the locked session, and its events but for `keep_seqs`."""
    execute = log.connection.execute
    this = sessions.c.lifecycle_id == log.lifecycle_id
    ancestor = execute(sessions.delete().where(this).returning(sessions.c.ancestor)).scalar()
    execute(
        sessions.update().where(sessions.c.ancestor == log.lifecycle_id).values(ancestor=ancestor)
    )
    for table in (imports, held_texts, tables.own_ids):
        execute(table.delete().where(table.c.lifecycle_id == log.lifecycle_id))
    execute(
        events.delete().where(
            events.c.lifecycle_id == log.lifecycle_id, events.c.seq.not_in(keep_seqs)
        )
    )
    ask_for_scrub(log.connection)


def _savepoint(connection: Connection) -> AbstractContextManager[object]:
    """A statement that fails ends the whole transaction only on PostgreSQL."""
    return nullcontext() if connection.dialect.name == "sqlite" else connection.begin_nested()


def _label(text: str | None, what: str) -> str | None:
    if text is None:
        return None
    if utf8_size(text, what) > MAX_LABEL_BYTES:
        raise InvalidInput(f"{what} must take at most {MAX_LABEL_BYTES} bytes.")
    return to_json(text)[0]


def _header(row: Row[Any]) -> Header:
    return Header(
        row.position,
        row.lifecycle_id,
        row.id,
        row.format_version,
        row.created_at,
        row.cwd and from_json(row.cwd),
        row.title and from_json(row.title),
        row.parent_id,
        row.seed_length,
    )
