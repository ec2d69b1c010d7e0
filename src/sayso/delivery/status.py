"""What waits, why, and what was lost."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Table, func, select, true

from sayso import clock
from sayso.consent.grants import missing_rules
from sayso.consent.policy import Policy
from sayso.delivery.leases import grants_delivery
from sayso.destinations.outcomes import Cause
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.settings import Mode
from sayso.storage.schema.delivery import deliveries, grants
from sayso.storage.schema.log import feedback_items

GrantState = Literal["queued", "retrying", "parked", "disabled", "other-destination", "needs-rules"]
RatingState = Literal["private", "saved", "waiting", "sent"]

_THEN_FLUSH = "then run `sayso flush`."
_REMEDIES = {
    Cause.CREDENTIALS: f"Correct the key in SAYSO_HEADERS, {_THEN_FLUSH}",
    Cause.ADDRESS: (
        "Make this URL reach an OTLP logs receiver. If the URL itself is wrong, correct "
        "SAYSO_ENDPOINT and edit the rating or leave a remark: consent does not move to another "
        "address."
    ),
    Cause.CONTENT: f"See the collector's log and its size limit, {_THEN_FLUSH}",
    Cause.RATE_LIMIT: "The collector asked for a pause. Delivery resumes by itself.",
    Cause.CERTIFICATE: f"Point SSL_CERT_FILE at the collector's CA, {_THEN_FLUSH}",
    Cause.PROXY: f"Correct the proxy variable, or name the collector in NO_PROXY, {_THEN_FLUSH}",
    Cause.COLLECTOR: f"Check that the collector is up and healthy, {_THEN_FLUSH}",
    Cause.EXPORTER: "See the exporter's own log. Delivery resumes by itself.",
    Cause.DATABASE: f"Repair the database, {_THEN_FLUSH}",
}


@dataclass(frozen=True)
class WaitingGrant:
    """Feedback that was agreed to and has not fully arrived."""

    session_id: str
    seq: int  # of the feedback event
    destination: str
    records: int  # still to send
    retraction: bool
    expires_at: int | None
    state: GrantState
    reason: str
    remedy: str


@dataclass(frozen=True)
class SharingStatus:
    """`sent`, `expired`, `withheld` and `rejected` count records.

    `ratings` maps `(message_id, rater)` to its state. It is filled for one session only.
    """

    mode: Mode
    destination: str | None
    waiting: tuple[WaitingGrant, ...]
    sent: int
    expired: int
    withheld: int
    rejected: int
    ratings: Mapping[tuple[str, str | None], RatingState]


def read_status(connection: Connection, policy: Policy, lifecycle_id: str | None) -> SharingStatus:
    """The status of one session, or with None of the whole database."""

    def scope(table: Table) -> ColumnElement[bool]:
        return true() if lifecycle_id is None else table.c.lifecycle_id == lifecycle_id

    now = clock.now()
    waiting = []
    waiting_items = set()
    lapsed: dict[tuple[str, str], Ranges] = defaultdict(Ranges)
    for row in connection.execute(select(deliveries).where(scope(deliveries), _has_lapsed)):
        unsent = Ranges.loads(row.lapsed) - Ranges.loads(row.accepted)
        lapsed[row.lifecycle_id, row.destination] = unsent
    for row in connection.execute(_GRANTS.where(scope(grants))):
        unsent = Ranges.loads(row.ranges) - Ranges.loads(row.lost) - Ranges.loads(row.accepted)
        if row.expires_at is not None and row.expires_at <= now:
            lapsed[row.lifecycle_id, row.destination] |= unsent
            continue
        if row.expires_at is not None:
            waiting_items.add(row.item_key)
        waiting.append(
            WaitingGrant(
                row.session_id,
                row.event_seq,
                row.destination,
                unsent.count,
                row.expires_at is None,
                row.expires_at,
                *_diagnose(row, policy, now),
            )
        )
    sent, withheld, rejected = connection.execute(_TOTALS.where(scope(deliveries))).one()
    return SharingStatus(
        policy.mode,
        policy.destination,
        tuple(waiting),
        sent=int(sent),
        expired=sum(ranges.count for ranges in lapsed.values()),
        withheld=int(withheld),
        rejected=int(rejected),
        ratings=_rating_states(connection, lifecycle_id, waiting_items) if lifecycle_id else {},
    )


_has_lapsed = deliveries.c.lapsed != "[]"
_GRANTS = (
    select(grants, *deliveries.c["session_id", "accepted", "not_before"])
    .join(deliveries, grants_delivery)
    .order_by(grants.c.id)
)
_TOTALS = select(
    *(func.coalesce(func.sum(deliveries.c[name]), 0) for name in ("sent", "withheld", "rejected"))
)


def _diagnose(grant: Any, policy: Policy, now: int) -> tuple[GrantState, str, str]:
    if policy.mode == "DISABLED":
        return (
            "disabled",
            "sharing is disabled",
            f"Unset SAYSO_MODE and DO_NOT_TRACK, {_THEN_FLUSH}",
        )
    if grant.destination != policy.destination:
        return (
            "other-destination",
            "it is for another destination",
            f"Set SAYSO_ENDPOINT to {grant.destination}, {_THEN_FLUSH}",
        )
    if missing := missing_rules(grant.rules, policy.rule_names):
        return (
            "needs-rules",
            f"it was agreed to under redaction rules that are not loaded: {', '.join(missing)}",
            f"Add those rules to SAYSO_REDACT, {_THEN_FLUSH}",
        )
    if grant.reason is None and grant.not_before > now:
        return "retrying", "the collector sent Retry-After", _REMEDIES[Cause.RATE_LIMIT]
    if grant.reason is None:
        return "queued", "it is in the queue", "Keep the app running, or run `sayso flush`."
    remedy = _REMEDIES.get(grant.cause, _REMEDIES[Cause.COLLECTOR])
    return "parked" if grant.parked else "retrying", grant.reason, remedy


def _rating_states(
    connection: Connection, lifecycle_id: str, waiting_items: set[str]
) -> dict[tuple[str, str | None], RatingState]:
    receipts = select(deliveries.c.accepted).where(deliveries.c.lifecycle_id == lifecycle_id)
    accepted = Ranges.union(map(Ranges.loads, connection.scalars(receipts)))
    items = select(*feedback_items.c["item_key", "event_seq"]).where(
        feedback_items.c.lifecycle_id == lifecycle_id
    )
    states: dict[tuple[str, str | None], RatingState] = {}
    for item_key, event_seq in connection.execute(items):
        message_id, rater = from_json(item_key)
        if event_seq is None:
            states[message_id, rater] = "private"
        elif item_key in waiting_items:
            states[message_id, rater] = "waiting"
        else:
            states[message_id, rater] = "sent" if event_seq in accepted else "saved"
    return states
