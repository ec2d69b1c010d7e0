"""Whether a session has anything left to take back. The status's counts cannot tell: they never
go down, and leave out what may have arrived without an answer."""

from sqlalchemy import func, select

from sayso import clock
from sayso.log.model import REVOKE
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.storage.schema.delivery import deliveries, grants
from sayso.storage.schema.log import events


def is_revocable(log: Log, revoked_seq: int | None) -> bool:
    open_grants = select(func.count()).where(
        grants.c.lifecycle_id == log.lifecycle_id, grants.c.expires_at > clock.now()
    )
    if log.connection.scalar(open_grants):
        return True
    attempts = select(deliveries.c.attempted).where(deliveries.c.lifecycle_id == log.lifecycle_id)
    attempted = Ranges.union(map(Ranges.loads, log.connection.scalars(attempts)))
    return any(revoked_seq is None or last > revoked_seq for _, last in attempted)


def latest_revocation(log: Log) -> int | None:
    # Revoking raises `share_from` to its own seq, so only a cleared session is searched further.
    latest = select(events.c.seq).where(
        events.c.lifecycle_id == log.lifecycle_id,
        events.c.seq <= log.share_from,
        events.c.type == REVOKE,
    )
    seq: int | None = log.connection.scalar(latest.order_by(events.c.seq.desc()).limit(1))
    return seq
