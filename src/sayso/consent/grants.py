"""Making and cancelling grants. Each function runs in the transaction that logs the feedback.

Locks are always taken in one order: the session, then its deliveries, then its grants.
"""

import json
from functools import cache
from itertools import takewhile

from sqlalchemy import Connection, bindparam, select
from sqlalchemy.dialects import postgresql, sqlite

from sayso import clock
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
_ADD_GRANT = Prepared(grants.insert())
_LOCK_DELIVERIES = (
    select(deliveries.c.destination, deliveries.c.attempted)
    .where(deliveries.c.lifecycle_id == bindparam("lifecycle"))
    .order_by(deliveries.c.destination)
    .with_for_update()
)
_its_grants = grants.c.lifecycle_id == bindparam("lifecycle")
_is_retraction = grants.c.expires_at.is_(None)
_CANCEL_ALL = grants.delete().where(_its_grants)
_CANCEL_FOR_ITEM = _CANCEL_ALL.where(grants.c.item_key == bindparam("item"), ~_is_retraction)
_OPEN = select(*grants.c["destination", "ranges", "event_seq", "expires_at"]).where(_its_grants)
_UNSENT = (
    select(*grants.c["id", "event_seq", "ranges"], events.c.share)
    .join(
        events,
        (events.c.lifecycle_id == grants.c.lifecycle_id) & (events.c.seq == grants.c.event_seq),
    )
    .where(_its_grants, ~_is_retraction)
)
_this_grant = grants.c.id == bindparam("grant")
_NARROW = grants.update().where(_this_grant)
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
    delivery = {
        "lifecycle_id": header.lifecycle_id,
        "destination": destination,
        "session_id": header.id,
        "format_version": header.format_version,
        "parent_id": header.parent_id,
        "seed_length": header.seed_length,
        **dict.fromkeys(("attempted", "accepted", "lapsed"), "[]"),
        **dict.fromkeys(("sent", "withheld", "rejected", "not_before", "lease_until"), 0),
    }
    _ADD_DELIVERY.run(log.connection, delivery)
    expires_at = clock.now() + policy.grant_ttl_ms
    _add(log, destination, event_seq, ranges, item_key, policy.rule_names, expires_at)


def cancel_for_item(log: Log, item_key: str) -> None:
    _lock_deliveries(log)
    log.connection.execute(_CANCEL_FOR_ITEM, {"lifecycle": log.lifecycle_id, "item": item_key})


def cancel_wider(log: Log, max_share: Share) -> None:
    """Retractions stand, whatever the level."""
    _lock_deliveries(log)
    rows = log.connection.execute(_UNSENT, {"lifecycle": log.lifecycle_id}).all()
    if wider := [{"grant": row.id} for row in rows if is_narrower(max_share, row.share)]:
        log.connection.execute(grants.delete().where(_this_grant), wider)


def exclude(log: Log, seqs: Ranges, *, only: int | None = None) -> None:
    """Take `seqs` out of the unsent grants, or of one event's, and out of their `shares`."""
    _lock_deliveries(log)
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
    owed = {name for name, attempted in _lock_deliveries(log).items() if attempted & puts}
    for other in log.connection.execute(_OPEN, key):
        if Ranges.loads(other.ranges) & puts:
            owed.add(other.destination)
    for destination in owed:
        _add(log, destination, deletion_seq, Ranges.of([deletion_seq]), item_key)
    return owed


def retract_session(log: Log, revoke_seq: int) -> list[str]:
    """Cancel every grant, and owe the revocation to each destination that ever had one."""
    destinations = list(_lock_deliveries(log))
    log.connection.execute(_CANCEL_ALL, {"lifecycle": log.lifecycle_id})
    for destination in destinations:
        _add(log, destination, revoke_seq, Ranges.of([revoke_seq]), None)
    return destinations


def has_unsent(log: Log) -> bool:
    """Whether an unexpired grant still needs the session's log."""
    now = clock.now()
    open_grants = log.connection.execute(_OPEN, {"lifecycle": log.lifecycle_id}).all()
    return any(row.expires_at is not None and row.expires_at > now for row in open_grants)


def keep_only_retractions(log: Log) -> set[int]:
    """Prepare for the session's deletion. Returns the seqs that retractions still need."""
    key = {"lifecycle": log.lifecycle_id}
    _lock_deliveries(log)
    log.connection.execute(_CANCEL_ALL.where(~_is_retraction), key)
    drop_idle_deliveries(log.connection, log.lifecycle_id)
    return {row.event_seq for row in log.connection.execute(_OPEN, key)}


def drop_idle_deliveries(connection: Connection, lifecycle_id: str) -> None:
    waiting = select(grants.c.destination).where(grants.c.lifecycle_id == lifecycle_id)
    connection.execute(
        deliveries.delete().where(
            deliveries.c.lifecycle_id == lifecycle_id, deliveries.c.destination.not_in(waiting)
        )
    )


def _lock_deliveries(log: Log) -> dict[str, Ranges]:
    rows = log.connection.execute(_LOCK_DELIVERIES, {"lifecycle": log.lifecycle_id})
    return {row.destination: Ranges.loads(row.attempted) for row in rows}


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
            "rules": _rules_text(rule_names),
            "expires_at": expires_at,
            "scheduled_at": now,
            "due_at": now,
            "attempts": 0,
            "parked": False,
        },
    )


@cache
def _rules_text(names: frozenset[str]) -> str:
    return json.dumps(sorted(names))


@cache
def missing_rules(rules_text: str, available: frozenset[str]) -> tuple[str, ...]:
    """The rules that a grant was made under and that this process lacks."""
    try:
        return tuple(name for name in json.loads(rules_text) if name not in available)
    except (ValueError, TypeError):  # raising would stop the whole queue at this grant
        return ("(unknown: the grant's row is corrupt)",)
