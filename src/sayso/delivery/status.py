"""What waits, why, and what was lost."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, Table, func, select, true

from sayso import clock
from sayso.consent.policy import Policy
from sayso.consent.receipts import ReceiptState
from sayso.delivery.diagnosis import GrantState, diagnose
from sayso.delivery.leases import grants_delivery
from sayso.delivery.receipts import read_receipts
from sayso.errors import StorageError
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.settings import Mode
from sayso.storage.schema.delivery import deliveries, grants, receipts
from sayso.storage.schema.log import feedback_items

__all__ = ["GrantState", "RatingState", "SharingStatus", "WaitingGrant", "read_status"]

RatingState = Literal["private", ReceiptState]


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
    lapsed: dict[tuple[str, str], Ranges] = defaultdict(Ranges)
    for row in connection.execute(select(deliveries).where(scope(deliveries), _has_lapsed)):
        unsent = Ranges.loads(row.lapsed) - Ranges.loads(row.accepted)
        lapsed[row.lifecycle_id, row.destination] = unsent
    for row in connection.execute(_GRANTS.where(scope(grants))):
        unsent = Ranges.loads(row.ranges) - Ranges.loads(row.lost) - Ranges.loads(row.accepted)
        if row.expires_at is not None and row.expires_at <= now:
            lapsed[row.lifecycle_id, row.destination] |= unsent
            continue
        waiting.append(
            WaitingGrant(
                row.session_id,
                row.event_seq,
                row.destination,
                unsent.count,
                row.expires_at is None,
                row.expires_at,
                *diagnose(row, policy, now),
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
        ratings=_rating_states(connection, policy, lifecycle_id) if lifecycle_id else {},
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


def _rating_states(
    connection: Connection, policy: Policy, lifecycle_id: str
) -> dict[tuple[str, str | None], RatingState]:
    """The state of the receipt for each rating's current version."""
    its_items = feedback_items.c.lifecycle_id == lifecycle_id
    is_current = receipts.c.seq.in_(select(feedback_items.c.event_seq).where(its_items))
    by_seq = {r.seq: r.state for r in read_receipts(connection, policy, lifecycle_id, is_current)}
    states: dict[tuple[str, str | None], RatingState] = {}
    for item_key, event_seq in connection.execute(
        select(*feedback_items.c["item_key", "event_seq"]).where(its_items)
    ):
        if event_seq is not None and event_seq not in by_seq:
            raise StorageError("The database has lost a rating's receipt.")
        message_id, rater = from_json(item_key)
        states[message_id, rater] = "private" if event_seq is None else by_seq[event_seq]
    return states
