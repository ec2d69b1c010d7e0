"""The grants of one destination as a work queue. The database is the only record of what waits."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import BigInteger, Connection, bindparam, exists, or_, select

from sayso import clock
from sayso.consent.grants import missing_rules
from sayso.delivery.leases import Lease, grants_delivery, is_free, release_dead
from sayso.storage.schema.delivery import deliveries, grants

MAX_RETRY_AFTER_MS = 24 * 3600 * 1000

_now = bindparam("now", type_=BigInteger)
_ours = grants.c.destination == bindparam("to")
_unexpired = or_(grants.c.expires_at.is_(None), grants.c.expires_at > _now)
_have_rules = grants.c.rules.not_in(bindparam("lacking", expanding=True))
# Times that lie too far ahead were set before the clock jumped back.
_is_due = or_(grants.c.due_at <= _now, grants.c.scheduled_at > _now)
_is_allowed = or_(
    deliveries.c.not_before <= bindparam("by"), deliveries.c.not_before > _now + MAX_RETRY_AFTER_MS
)
_NEXT = (
    select(deliveries.c.lifecycle_id, grants.c.rules)
    .select_from(grants.join(deliveries, grants_delivery))
    .where(_ours, _is_due, _is_allowed, is_free, or_(_have_rules, ~_unexpired))
    .order_by(grants.c.due_at)
    .limit(1)
    .with_for_update(of=deliveries, skip_locked=True)
)
_ANY_WAITING = select(exists().where(_ours, _unexpired))
_ANY_SENDABLE = select(
    exists().where(_ours, _unexpired, grants_delivery, _have_rules, _is_allowed, ~grants.c.parked)
)
_HURRY = (
    grants.update()
    .where(
        grants.c.id.in_(
            select(grants.c.id)
            .where(_ours, or_(~grants.c.parked, bindparam("unpark")))
            .with_for_update(skip_locked=True)
        )
    )
    .values(due_at=0, attempts=0, parked=False)
)


@dataclass
class Queue:
    destination: str
    rule_names: frozenset[str]
    _lacking: frozenset[str] = frozenset()  # rule lists seen so far that we cannot serve

    def claim(self, connection: Connection) -> Lease | None:
        """Lease the session whose grant has been due the longest."""
        row = connection.execute(_NEXT, self._parameters()).first()
        if row is None:
            return None
        if missing_rules(row.rules, self.rule_names):
            self._lacking |= {row.rules}
        return Lease.take(connection, row.lifecycle_id, self.destination)

    def has_waiting(self, connection: Connection) -> bool:
        return bool(connection.scalar(_ANY_WAITING, self._parameters()))

    def outlook(self, connection: Connection, seconds: float) -> Literal["done", "open", "stuck"]:
        """Whether anything waits, and whether some of it could leave within `seconds`."""
        can_send = connection.scalar(_ANY_SENDABLE, self._parameters(seconds))
        return "open" if can_send else "stuck" if self.has_waiting(connection) else "done"

    def hurry(self, connection: Connection, *, unpark: bool) -> None:
        """End every backoff. A collector's Retry-After still stands."""
        release_dead(connection, self.destination)
        connection.execute(_HURRY, {"to": self.destination, "unpark": unpark})

    def _parameters(self, seconds_ahead: float = 0) -> dict[str, object]:
        now = clock.now()
        return {
            "to": self.destination,
            "now": now,
            "by": now + int(min(seconds_ahead * 1000, MAX_RETRY_AFTER_MS)),
            "lacking": list(self._lacking),
        }
