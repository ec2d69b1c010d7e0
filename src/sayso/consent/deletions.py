"""When a session was deleted, so that spans which any process still holds cannot bring it back."""

from sqlalchemy import Connection, bindparam, select

from sayso import clock
from sayso.consent.traces import KeyedHash
from sayso.storage.schema.consent import recent_deletions as table
from sayso.storage.upsert import upsert

REMEMBERED_MS = 24 * 60 * 60 * 1000

_SAVE = upsert(table)
_FORGET = table.delete().where(table.c.deleted_at < bindparam("before"))
_TIME = select(table.c.deleted_at).where(table.c.session == bindparam("hashed"))


def note(connection: Connection, session_id: str, keyed_hash: KeyedHash) -> None:
    now = clock.now()
    connection.execute(_FORGET, {"before": now - REMEMBERED_MS})
    _SAVE.run(connection, {"session": keyed_hash("session", session_id), "deleted_at": now})


def is_deleted_since(
    connection: Connection, session_id: str, time: int, keyed_hash: KeyedHash
) -> bool:
    deleted_at = connection.scalar(_TIME, {"hashed": keyed_hash("session", session_id)})
    return deleted_at is not None and deleted_at >= time
