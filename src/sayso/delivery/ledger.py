"""The account of one session at one destination: what is granted, tried and accepted."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, exists, select

from sayso import clock
from sayso.consent.grants import missing_rules
from sayso.delivery.leases import Lease, this_delivery
from sayso.delivery.queue import MAX_RETRY_AFTER_MS
from sayso.log.values import from_json
from sayso.otlp import wire
from sayso.ranges import Ranges
from sayso.storage.schema.delivery import deliveries, grants
from sayso.storage.schema.log import events, sessions

PARKED_MS = 3600 * 1000
_FIRST_BACKOFF_MS = 200
_LONGEST_BACKOFF_MS = 5 * 60 * 1000

_LOCK = select(deliveries).where(this_delivery).with_for_update()
_UPDATE = deliveries.update().where(this_delivery)
_SESSION = select(sessions.c.cwd).where(sessions.c.lifecycle_id == bindparam("lifecycle"))
_GRANTS = select(grants).where(
    grants.c.lifecycle_id == bindparam("lifecycle"), grants.c.destination == bindparam("to")
)
_UPDATE_GRANT = grants.update().where(grants.c.id == bindparam("grant"))
_DELETE_GRANT = grants.delete().where(grants.c.id == bindparam("grant"))


@dataclass(frozen=True)
class _Grant:
    id: int
    ranges: Ranges
    attempts: int
    is_retraction: bool
    is_expired: bool
    is_servable: bool


class Ledger:
    """Lives for one transaction, with the delivery's row locked."""

    def __init__(
        self, connection: Connection, lease: Lease, row: Any, rule_names: frozenset[str]
    ) -> None:
        self._connection = connection
        self._lease = lease
        self._row = row
        self._now = now = clock.now()
        self.is_ours = row.lease_owner == lease.owner
        self.origin = wire.Origin(
            row.lifecycle_id, row.session_id, row.format_version, row.parent_id, row.seed_length
        )
        self.accepted = Ranges.loads(row.accepted)
        self._grants = [
            _Grant(
                grant.id,
                Ranges.loads(grant.ranges),
                grant.attempts,
                is_retraction=grant.expires_at is None,
                is_expired=grant.expires_at is not None and grant.expires_at <= now,
                is_servable=not missing_rules(grant.rules, rule_names)
                and not (grant.parked and grant.scheduled_at <= now < grant.due_at),
            )
            for grant in connection.execute(_GRANTS, lease.key)
        ]

    @classmethod
    def lock(
        cls, connection: Connection, lease: Lease, rule_names: frozenset[str]
    ) -> "Ledger | None":
        """None if the session was deleted and is owed nothing."""
        row = connection.execute(_LOCK, lease.key).first()
        return None if row is None else cls(connection, lease, row, rule_names)

    @property
    def unsent(self) -> Ranges:
        """What this courier is authorised to send now."""
        return Ranges.union(grant.ranges for grant in self._live) - self.accepted

    @property
    def going(self) -> Ranges:
        """What the destination has, or has a grant for."""
        return Ranges.union(g.ranges for g in self._grants if not g.is_expired) | self.accepted

    @property
    def with_context(self) -> Ranges:
        """The part that grants wider than a lone feedback event cover."""
        return Ranges.union(grant.ranges for grant in self._live if grant.ranges.count > 1)

    def cwd(self) -> str | None:
        stored = self._connection.scalar(_SESSION, self._lease.key)
        return None if stored is None else str(from_json(stored))

    def mark_attempted(self, seqs: Ranges) -> None:
        """Written before the request, so that a withdrawal knows what may have left."""
        attempted = Ranges.loads(self._row.attempted)
        if seqs - attempted:
            self._update(attempted=(attempted | seqs).dumps())

    def mark_accepted(self, records: Sequence[wire.WireRecord], rejected: int) -> None:
        stubs = Ranges.of(record.seq for record in records if wire.WITHHELD in record.extra)
        withheld = (stubs - self.accepted).count
        self.accepted |= Ranges.of(record.seq for record in records)
        self._update(
            accepted=self.accepted.dumps(),
            sent=self.accepted.count,
            withheld=self._row.withheld + withheld,
            rejected=self._row.rejected + rejected,
        )
        # What remains goes to the back of the queue, so that a long session takes turns.
        self._schedule([grant for grant in self._live if grant.ranges - self.accepted], 0)

    def back_off(self, reason: str, retry_after: float | None = None) -> None:
        attempts = min((grant.attempts for grant in self._live), default=0)
        ceiling = min(_FIRST_BACKOFF_MS * 2 ** min(attempts, 20), _LONGEST_BACKOFF_MS)
        self._schedule(self._live, int(random.uniform(ceiling / 2, ceiling)), reason, attempts + 1)
        if retry_after:
            self._update(not_before=self._now + int(min(retry_after * 1000, MAX_RETRY_AFTER_MS)))

    def park(self, seqs: Ranges, reason: str) -> None:
        """Set aside the grants that need `seqs`. The session's other grants carry on.

        A retraction that shared its request with content first gets a request of its own.
        """
        content = seqs - Ranges.union(grant.ranges for grant in self._live if grant.is_retraction)
        blocked = [grant for grant in self._live if grant.ranges & (content or seqs)]
        self._schedule(blocked, PARKED_MS, reason, parked=True)

    def close_finished(self) -> None:
        """Remove the grants that are delivered or expired."""
        finished = [g for g in self._grants if g.is_expired or not g.ranges - self.accepted]
        if not finished:
            return
        self._connection.execute(_DELETE_GRANT, [{"grant": grant.id} for grant in finished])
        if lapsed := Ranges.union(grant.ranges for grant in finished) - self.accepted:
            self._update(lapsed=(Ranges.loads(self._row.lapsed) | lapsed).dumps())
        if len(finished) == len(self._grants):
            self._forget_if_deleted()

    @property
    def _live(self) -> list[_Grant]:
        return [grant for grant in self._grants if grant.is_servable and not grant.is_expired]

    def _update(self, **values: object) -> None:
        self._connection.execute(_UPDATE, {**self._lease.key, **values})

    def _schedule(
        self,
        which: Sequence[_Grant],
        delay_ms: int,
        reason: str | None = None,
        attempts: int = 0,
        *,
        parked: bool = False,
    ) -> None:
        values = {
            "scheduled_at": self._now,
            "due_at": self._now + delay_ms,
            "attempts": attempts,
            "parked": parked,
            "reason": reason,
        }
        if which:
            self._connection.execute(_UPDATE_GRANT, [{"grant": g.id, **values} for g in which])

    def _forget_if_deleted(self) -> None:
        """Once a deleted session's last retraction is out, nothing of it is kept."""
        key = self._lease.key
        if self._connection.execute(_SESSION, key).first() is None:
            self._connection.execute(deliveries.delete().where(this_delivery), key)
            its_events = events.c.lifecycle_id == self._lease.lifecycle_id
            # Two destinations that finish together must not each leave this to the other.
            lock = select(events.c.seq).where(its_events).order_by(events.c.seq).with_for_update()
            self._connection.execute(lock).all()
            still_owed = exists().where(grants.c.lifecycle_id == self._lease.lifecycle_id)
            self._connection.execute(events.delete().where(its_events, ~still_owed))
