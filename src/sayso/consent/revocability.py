"""Whether a session has anything left to take back. The status's counts cannot tell: they never
go down, and leave out what may have arrived without an answer."""

from contextlib import suppress

from sqlalchemy import select

from sayso import clock
from sayso.consent import state
from sayso.errors import SessionNotFound
from sayso.log import catalog
from sayso.log.store import Log
from sayso.log.values import MAX_SEQ
from sayso.ranges import Ranges
from sayso.storage.schema.delivery import deliveries, grants


def latest_revocation(log: Log) -> int | None:
    return state.memory(log).home.revoked_at


def is_revocable(log: Log, revoked_seq: int | None) -> bool:
    return bool(_outstanding(log, revoked_seq))


def shared_forks(log: Log) -> list[str]:
    """Ids of the descendants that shared some of this session's history, and have not revoked."""
    ids = []
    for header, inherited in catalog.descendants(log):
        with suppress(SessionNotFound):  # another process has just deleted it
            fork = Log.read(log.connection, header.lifecycle_id)
            if _outstanding(fork, latest_revocation(fork)).between(0, inherited - 1):
                ids.append(header.id)
    return ids


def _outstanding(log: Log, revoked_seq: int | None) -> Ranges:
    """The seqs since the latest revocation that may have left, or wait to."""
    granted = select(grants.c.ranges).where(
        grants.c.lifecycle_id == log.lifecycle_id, grants.c.expires_at > clock.now()
    )
    attempted = select(deliveries.c.attempted).where(deliveries.c.lifecycle_id == log.lifecycle_id)
    found = (text for query in (granted, attempted) for text in log.connection.scalars(query))
    first = 0 if revoked_seq is None else revoked_seq + 1
    return Ranges.union(map(Ranges.loads, found)).between(first, MAX_SEQ)
