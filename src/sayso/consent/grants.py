"""Making and cancelling grants. Each function runs in the transaction that logs the feedback.

Locks are always taken in one order: the session, its deliveries, its grants, its receipts.
"""

import json
from collections.abc import Callable
from functools import cache
from itertools import takewhile
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.dialects import postgresql, sqlite

from sayso import clock
from sayso.consent import receipts
from sayso.consent.levels import is_narrower
from sayso.consent.policy import Policy
from sayso.log.catalog import Header
from sayso.log.model import PUT
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.settings import Share
from sayso.storage.prepared import Prepared
from sayso.storage.schema.delivery import deliveries, grants
from sayso.storage.schema.log import events

_ADD_DELIVERY = Prepared(
    postgresql.insert(deliveries).on_conflict_do_nothing(),
    on_sqlite=sqlite.insert(deliveries).on_conflict_do_nothing(),
)
_NOTHING_YET = {
    **dict.fromkeys(("attempted", "accepted", "lapsed"), "[]"),
    **dict.fromkeys(("sent", "withheld", "rejected", "not_before", "lease_until"), 0),
}
_ADD_GRANT = Prepared(grants.insert())
_LOCK_DELIVERIES = (
    select(*deliveries.c["destination", "attempted", "accepted"])
    .where(deliveries.c.lifecycle_id == bindparam("lifecycle"))
    .order_by(deliveries.c.destination)
    .with_for_update()
)
_ATTEMPTED = select(deliveries.c.attempted).where(
    deliveries.c.lifecycle_id == bindparam("lifecycle")
)
_its_grants = grants.c.lifecycle_id == bindparam("lifecycle")
_is_retraction = grants.c.expires_at.is_(None)
_OPEN = select(grants).where(_its_grants)
_UNSENT = (
    select(*grants.c["id", "event_seq", "ranges"], events.c.share)
    .join(
        events,
        (events.c.lifecycle_id == grants.c.lifecycle_id) & (events.c.seq == grants.c.event_seq),
    )
    .where(_its_grants, ~_is_retraction)
)
_this_grant = grants.c.id == bindparam("grant")
_CANCEL = grants.delete().where(_this_grant)
_NARROW = grants.update().where(_this_grant)
_UNNAME = (
    grants.update().where(_its_grants, grants.c.event_seq == bindparam("at")).values(item_key=None)
)
_RESTATE = events.update().where(
    events.c.lifecycle_id == bindparam("lifecycle"), events.c.seq == bindparam("at")
)
_ITEM_HISTORY = (
    select(events.c.seq, events.c.type)
    .where(
        events.c.lifecycle_id == bindparam("lifecycle"),
        events.c.item_key == bindparam("item"),
        events.c.seq < bindparam("before"),
    )
    .order_by(events.c.seq.desc())
)


def grant(
    log: Log,
    header: Header,
    policy: Policy,
    destination: str,
    event_seq: int,
    ranges: Ranges,
    item_key: str | None,
) -> None:
    """Authorise `ranges`, under this process's rules and for its `grant_ttl`."""
    add_delivery(
        log, destination, header.id, header.format_version, header.parent_id, header.seed_length
    )
    expires_at = clock.now() + policy.grant_ttl_ms
    _add(log, destination, event_seq, ranges, item_key, policy.rule_names, expires_at)


def owe(log: Log, destination: str, event_seq: int, item_key: str | None = None) -> None:
    """Make a retraction: a grant for one content-free event, which never expires."""
    _add(log, destination, event_seq, Ranges.of([event_seq]), item_key)


def add_delivery(
    log: Log,
    destination: str,
    session_id: str,
    format_version: int,
    parent_id: str | None = None,
    seed_length: int | None = None,
) -> None:
    """Open the session's account at a destination, unless it has one."""
    delivery = {
        "lifecycle_id": log.lifecycle_id,
        "destination": destination,
        "session_id": session_id,
        "format_version": format_version,
        "parent_id": parent_id,
        "seed_length": seed_length,
    }
    _ADD_DELIVERY.run(log.connection, delivery | _NOTHING_YET)


def cancel_for_item(log: Log, item_key: str, why: str) -> None:
    _cancel(log, lambda row: row.item_key == item_key and row.expires_at is not None, why)


def cancel_for_events(log: Log, seqs: Ranges, why: str) -> None:
    """These feedback events go with no grant, their own or another's. Retractions stand."""
    _cancel(log, lambda row: row.event_seq in seqs and row.expires_at is not None, why)
    exclude(log, seqs)


def unname(log: Log, seqs: list[int]) -> None:
    """The key of a rating holds its rater's name, and a retraction can do without it."""
    if seqs:
        log.connection.execute(_UNNAME, [{"lifecycle": log.lifecycle_id, "at": s} for s in seqs])


def cancel_wider(log: Log, max_share: Share) -> None:
    """Retractions stand, whatever the level."""
    rows = log.connection.execute(_UNSENT, {"lifecycle": log.lifecycle_id})
    wider = {row.id for row in rows if is_narrower(max_share, row.share)}
    why = "the session may no longer share that much"
    _cancel(log, lambda row: row.id in wider, why, may_follow=True)


def close_expired(log: Log, event_seq: int) -> None:
    """Do now for one event what the next courier would."""
    now = clock.now()

    def is_expired(row: Any) -> bool:
        return bool(row.event_seq == event_seq and row.expires_at and row.expires_at <= now)

    _cancel(log, is_expired, "it expired")


def exclude(log: Log, seqs: Ranges, *, only: int | None = None) -> None:
    """Take `seqs` out of the unsent grants, or of one event's, and out of their `shares`."""
    lock_deliveries(log)
    key = {"lifecycle": log.lifecycle_id}
    for row in log.connection.execute(_UNSENT, key).all():
        ranges = Ranges.loads(row.ranges)
        rest = ranges - (seqs - Ranges.of([row.event_seq]))
        if rest != ranges and only in (None, row.event_seq):
            log.connection.execute(_NARROW, {"grant": row.id, "ranges": rest.dumps()})
            log.connection.execute(_RESTATE, {**key, "at": row.event_seq, "shares": rest.dumps()})


def unsent_events(log: Log) -> set[int]:
    """The seqs of the feedback whose grants are open, retractions aside."""
    rows = log.connection.execute(_UNSENT, {"lifecycle": log.lifecycle_id})
    return {row.event_seq for row in rows}


def retract_item(log: Log, item_key: str, deletion_seq: int) -> set[str]:
    """Owe the deletion event to each destination that has the item, or may yet get it."""
    key = {"lifecycle": log.lifecycle_id, "item": item_key, "before": deletion_seq}
    with log.connection.execute(_ITEM_HISTORY, key) as history:
        puts = Ranges.of(row.seq for row in takewhile(lambda row: row.type == PUT, history))
    owed = {name for name, account in lock_deliveries(log).items() if account.attempted & puts}
    for other in log.connection.execute(_OPEN, key):
        if Ranges.loads(other.ranges) & puts:
            owed.add(other.destination)
    for destination in owed:
        owe(log, destination, deletion_seq, item_key)
    return owed


def retract_session(log: Log, revoke_seq: int) -> list[str]:
    """Cancel every grant, and owe the revocation to each destination that ever had one."""
    destinations = list(lock_deliveries(log))
    _cancel(log, lambda _row: True, "the session was revoked")
    for destination in destinations:
        owe(log, destination, revoke_seq)
    return destinations


def has_unsent(log: Log) -> bool:
    """Whether an unexpired grant still needs the session's log."""
    now = clock.now()
    open_grants = log.connection.execute(_OPEN, {"lifecycle": log.lifecycle_id}).all()
    return any(row.expires_at is not None and row.expires_at > now for row in open_grants)


def any_attempted(log: Log) -> bool:
    """Whether anything may have left."""
    return any(account.attempted for account in lock_deliveries(log).values())


def attempted(log: Log) -> Ranges:
    """What may have left, for any destination. Takes no lock."""
    stored = log.connection.scalars(_ATTEMPTED, {"lifecycle": log.lifecycle_id})
    return Ranges.union(map(Ranges.loads, stored))


def left_or_owed(log: Log) -> dict[str, Ranges]:
    """By destination, what may have left and the retractions that will."""
    found = {name: account.attempted for name, account in lock_deliveries(log).items()}
    for row in log.connection.execute(_OPEN.where(_is_retraction), {"lifecycle": log.lifecycle_id}):
        found[row.destination] |= Ranges.of([row.event_seq])
    return found


def keep_only_retractions(log: Log) -> set[int]:
    """Prepare for the session's deletion. Returns the seqs that retractions still need."""
    owed = _cancel(log, lambda row: row.expires_at is not None, "the session was deleted")
    is_idle = deliveries.c.destination.not_in({row.destination for row in owed})
    log.connection.execute(
        deliveries.delete().where(deliveries.c.lifecycle_id == log.lifecycle_id, is_idle)
    )
    return {row.event_seq for row in owed}


def lock_deliveries(log: Log) -> dict[str, receipts.Account]:
    """By destination."""
    rows = log.connection.execute(_LOCK_DELIVERIES, {"lifecycle": log.lifecycle_id})
    return {name: receipts.Account(*map(Ranges.loads, seqs)) for name, *seqs in rows}


def _cancel(
    log: Log, is_cancelled: Callable[[Any], bool], why: str, *, may_follow: bool = False
) -> list[Any]:
    """Returns the rows of the grants that stand."""
    accounts = lock_deliveries(log)
    cancelled: list[Any] = []
    standing: list[Any] = []
    for row in log.connection.execute(_OPEN, {"lifecycle": log.lifecycle_id}):
        (cancelled if is_cancelled(row) else standing).append(row)
    if cancelled:
        log.connection.execute(_CANCEL, [{"grant": row.id} for row in cancelled])
        receipts.end(log, cancelled, standing, accounts, why, may_follow)
    return standing


def _add(
    log: Log,
    destination: str,
    event_seq: int,
    ranges: Ranges,
    item_key: str | None,
    rule_names: frozenset[str] = frozenset(),
    expires_at: int | None = None,
) -> None:
    now = clock.now()
    _ADD_GRANT.run(
        log.connection,
        {
            "lifecycle_id": log.lifecycle_id,
            "destination": destination,
            "event_seq": event_seq,
            "item_key": item_key,
            "ranges": ranges.dumps(),
            "rules": receipts.rules_text(rule_names),
            "expires_at": expires_at,
            "scheduled_at": now,
            "due_at": now,
            "attempts": 0,
            "parked": False,
        },
    )


@cache
def missing_rules(rules_text: str, available: frozenset[str]) -> tuple[str, ...]:
    """The rules that a grant was made under and that this process lacks."""
    try:
        return tuple(name for name in json.loads(rules_text) if name not in available)
    except (ValueError, TypeError):  # raising would stop the whole queue at this grant
        return ("(unknown: the grant's row is corrupt)",)
