"""Read and write the ledgers of many sessions at once, inside the caller's transaction."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from sqlalchemy import BigInteger, Connection, Text, exists, select

from sayso import clock
from sayso.consent.grants import missing_rules
from sayso.delivery.leases import this_delivery
from sayso.delivery.ledger import NOTHING, Grant, Ledger, Schedule
from sayso.delivery.settling import settle
from sayso.destinations.outcomes import Cause, Failure
from sayso.errors import StorageError
from sayso.otlp import wire
from sayso.ranges import Ranges
from sayso.storage.batched import Batched
from sayso.storage.schema.delivery import deliveries, grants
from sayso.storage.schema.log import events, sessions
from sayso.storage.scrubbing import ask_for_scrub

_CORRUPT_PAUSE_MS = 60_000
_RANGES = ("attempted", "accepted", "stubbed", "doubted", "lapsed")
_NUMBERS = ("withheld", "rejected", "not_before")
_COLUMNS = (*_RANGES, *_NUMBERS, "lease_owner", "lease_until")
_GRANT_COLUMNS = ("id", "event_seq", "ranges", "lost", "loss", "attempts", "reason")
_GRANT_TERMS = ("rules", "expires_at", "parked", "scheduled_at", "due_at")


def _update(table: Any, where: Any, keys: dict[str, Any], names: Iterable[str]) -> Batched:
    """Takes the keys, and then a value for each named column."""
    types = {name: type(table.c[name].type) for name in names}
    return Batched(
        lambda given: (
            table.update().where(where(given)).values({n: getattr(given, n) for n in types})
        ),
        **keys,
        **types,
    )


def _its_grants(given: Any) -> Any:
    return (grants.c.lifecycle_id == given.lifecycle) & (grants.c.destination == given.to)


def _this_grant(given: Any) -> Any:
    return grants.c.id == given.id


_DELIVERY: dict[str, Any] = {"lifecycle": Text, "to": Text}
_LOCK = Batched(
    lambda given: (
        select(*deliveries.c[*wire.Origin._fields, *_COLUMNS])
        .where(this_delivery(given))
        .with_for_update()
    ),
    **_DELIVERY,
)
_GRANTS = Batched(
    lambda given: select(*grants.c["lifecycle_id", *_GRANT_COLUMNS, *_GRANT_TERMS]).where(
        _its_grants(given)
    ),
    **_DELIVERY,
)
_SAVE = _update(deliveries, this_delivery, _DELIVERY, (*_COLUMNS, "sent"))
_SAVE_ATTEMPTED = _update(deliveries, this_delivery, _DELIVERY, ["attempted"])
_SCHEDULE_COLUMNS = ("scheduled_at", "due_at", "attempts", "parked", "cause", "reason")
_SCHEDULE = _update(grants, _this_grant, {"id": BigInteger}, _SCHEDULE_COLUMNS)
_SCHEDULE_ALL = _update(grants, _its_grants, _DELIVERY, _SCHEDULE_COLUMNS)
_SAVE_LOSS = _update(grants, _this_grant, {"id": BigInteger}, ["lost", "loss"])
_DELETE_GRANT = Batched(lambda given: grants.delete().where(_this_grant(given)), id=BigInteger)
_CWD = Batched(
    lambda given: select(*sessions.c["lifecycle_id", "cwd"]).where(
        sessions.c.lifecycle_id == given.lifecycle
    ),
    lifecycle=Text,
)


class Books:
    """The ledgers of one destination, as a courier with these rules sees them."""

    def __init__(self, destination: str, rule_names: frozenset[str]) -> None:
        self._destination = destination
        self._rule_names = rule_names

    def lock(self, connection: Connection, lifecycle_ids: Iterable[str]) -> dict[str, Ledger]:
        """Leaves out a session that was deleted and is owed nothing, and puts off a corrupt one."""
        now = clock.now()
        keys = [(lifecycle_id, self._destination) for lifecycle_id in sorted(lifecycle_ids)]
        ledgers: dict[str, Ledger] = {}
        corrupt: dict[str, str] = {}
        for row in _LOCK.rows(connection, keys):
            try:
                account: list[Any] = [*map(_ranges, row[5:10]), *row[10:]]
                ledgers[row[0]] = Ledger(wire.Origin._make(row[:5]), now, *account)
            except StorageError as error:
                corrupt[row[0]] = str(error)
        for row in _GRANTS.rows(connection, keys):
            try:
                if ledger := ledgers.get(row[0]):
                    ledger.grants.append(self._grant(row, now))
            except StorageError as error:
                corrupt[row[0]] = str(error)
                del ledgers[row[0]]
        for lifecycle_id, reason in corrupt.items():
            later = Schedule(now + _CORRUPT_PAUSE_MS, 0, True, Failure(Cause.DATABASE, reason))
            values = (lifecycle_id, self._destination, *_schedule_values(later, now))
            _SCHEDULE_ALL.run(connection, [values])
        return ledgers

    def save_attempted(self, connection: Connection, ledgers: Iterable[Ledger]) -> None:
        to = self._destination
        values = [(one.origin.lifecycle_id, to, one.attempted.dumps()) for one in ledgers]
        _SAVE_ATTEMPTED.run(connection, values)

    def save(self, connection: Connection, ledgers: Collection[Ledger]) -> None:
        """Write the ledgers, close their finished grants, and settle the receipts of those."""
        for ledger in ledgers:
            ledger.close_finished()
        _SAVE.run(connection, [self._values(ledger) for ledger in ledgers])
        _DELETE_GRANT.run(connection, [(g.id,) for ledger in ledgers for g in ledger.closed])
        still_open = [(grant, ledger.now) for ledger in ledgers for grant in ledger.grants]
        _SCHEDULE.run(
            connection,
            [(g.id, *_schedule_values(g.schedule, now)) for g, now in still_open if g.schedule],
        )
        _SAVE_LOSS.run(
            connection, [(g.id, g.lost.dumps(), g.loss) for g, _ in still_open if g.has_new_loss]
        )
        settle(connection, self._destination, ledgers)
        for ledger in ledgers:
            if not ledger.grants and any(grant.is_retraction for grant in ledger.closed):
                self._forget_if_deleted(connection, ledger.origin.lifecycle_id)

    def _grant(self, row: Any, now: int) -> Grant:
        _, grant_id, seq, ranges, lost, loss, attempts, reason, *terms = row
        rules, expires_at, parked, scheduled_at, due_at = terms
        is_expired = expires_at is not None and expires_at <= now
        is_set_aside = parked and scheduled_at <= now < due_at
        return Grant(
            grant_id,
            seq,
            _ranges(ranges),
            _ranges(lost),
            loss,
            attempts,
            reason,
            is_retraction=expires_at is None,
            is_expired=is_expired,
            is_live=not (is_expired or is_set_aside or missing_rules(rules, self._rule_names)),
        )

    def _values(self, ledger: Ledger) -> tuple[Any, ...]:
        ranges = (ledger.attempted, ledger.accepted, ledger.stubbed, ledger.doubted, ledger.lapsed)
        return (
            ledger.origin.lifecycle_id,
            self._destination,
            *["[]" if one is NOTHING else one.dumps() for one in ranges],
            ledger.withheld,
            ledger.rejected,
            ledger.not_before,
            ledger.lease_owner,
            ledger.lease_until,
            ledger.answered.count,
        )

    def _forget_if_deleted(self, connection: Connection, lifecycle_id: str) -> None:
        """Once a deleted session's last retraction is out, only its receipts are kept."""
        if stored_cwds(connection, [lifecycle_id]):
            return
        its_delivery = deliveries.c.lifecycle_id == lifecycle_id
        connection.execute(
            deliveries.delete().where(its_delivery, deliveries.c.destination == self._destination)
        )
        its_events = events.c.lifecycle_id == lifecycle_id
        # Two destinations that finish together must not each leave this to the other.
        lock = select(events.c.seq).where(its_events).order_by(events.c.seq).with_for_update()
        connection.execute(lock).all()
        still_owed = exists().where(grants.c.lifecycle_id == lifecycle_id)
        connection.execute(events.delete().where(its_events, ~still_owed))
        ask_for_scrub(connection)


def stored_cwds(connection: Connection, lifecycle_ids: Iterable[str]) -> dict[str, str | None]:
    """The `cwd`, as JSON, of those sessions that still exist."""
    return {row[0]: row[1] for row in _CWD.rows(connection, [(one,) for one in lifecycle_ids])}


def _schedule_values(schedule: Schedule, now: int) -> tuple[Any, ...]:
    due_at, attempts, parked, failure = schedule
    why = (failure.cause.value, failure.reason) if failure else (None, None)
    return now, due_at, attempts, parked, *why


def _ranges(text: str) -> Ranges:
    if text == "[]":
        return NOTHING
    return _short_ranges(text) if len(text) < 64 else Ranges.loads(text)


_short_ranges = lru_cache(maxsize=4096)(Ranges.loads)  # each is read three times in a shipment
