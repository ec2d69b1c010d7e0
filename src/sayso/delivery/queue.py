"""The grants of one destination as a work queue. The database is the only record of what waits."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import BigInteger, Connection, bindparam, exists, or_, select

from sayso import clock
from sayso.consent.grants import missing_rules
from sayso.delivery.leases import grants_delivery, is_free, release_dead
from sayso.delivery.ledger import MAX_RETRY_AFTER_MS
from sayso.storage.schema.delivery import deliveries, grants

MAX_GRANTS = 400  # at one look, and so the most sessions in a request

_now = bindparam("now", type_=BigInteger)
_ours = grants.c.destination == bindparam("to")
_unexpired = or_(grants.c.expires_at.is_(None), grants.c.expires_at > _now)
_have_rules = grants.c.rules.not_in(bindparam("lacking", expanding=True))
# Times that lie too far ahead were set before the clock jumped back.
_is_due = or_(grants.c.due_at <= _now, grants.c.scheduled_at > _now)
_is_allowed = or_(
    deliveries.c.not_before <= bindparam("by"), deliveries.c.not_before > _now + MAX_RETRY_AFTER_MS
)
_is_ready = (_ours, _is_due, _is_allowed, is_free, or_(_have_rules, ~_unexpired))
_NEXT = (
    select(deliveries.c.lifecycle_id, grants.c.rules)
    .select_from(grants.join(deliveries, grants_delivery))
    .where(*_is_ready)
    .order_by(grants.c.due_at)
    .limit(MAX_GRANTS)
    .with_for_update(of=deliveries, skip_locked=True)
)
_ANY_READY = select(exists().where(grants_delivery, *_is_ready))
_ANY_WAITING = select(exists().where(_ours, _unexpired))
_ANY_SENDABLE = select(
    exists().where(_ours, _unexpired, grants_delivery, _have_rules, _is_allowed, ~grants.c.parked)
)
_has_failed = or_(grants.c.attempts > 0, grants.c.parked)
_HURRY = (
    grants.update()
    .where(
        grants.c.id.in_(
            select(grants.c.id)
            .where(_ours, _has_failed, or_(~grants.c.parked, bindparam("unpark")))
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

    def lock_next(self, connection: Connection) -> list[str]:
        """The lifecycle of each free grant that has been due the longest, its delivery locked."""
        rows = connection.execute(_NEXT, self._parameters()).all()
        rule_lists = {rules for _, rules in rows}
        self._lacking |= {rules for rules in rule_lists if missing_rules(rules, self.rule_names)}
        return [lifecycle_id for lifecycle_id, _ in rows]

    def has_ready(self, connection: Connection) -> bool:
        """Whether `lock_next` would find anything. This needs no lock."""
        return bool(connection.scalar(_ANY_READY, self._parameters()))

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
