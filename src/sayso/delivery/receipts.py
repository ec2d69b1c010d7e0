"""What became of each piece of feedback. Whatever tells a person so reads it here."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, select

from sayso import clock
from sayso.consent.policy import Policy
from sayso.consent.receipts import Kind, ReceiptState, Verdict, verdict, why_expired
from sayso.delivery.diagnosis import diagnose
from sayso.delivery.leases import grants_delivery
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.settings import Share
from sayso.storage.schema.delivery import NOWHERE, deliveries, grants, receipts


@dataclass(frozen=True)
class Receipt:
    """One piece of feedback, what it was agreed to share, and what came of that.

    It holds no conversation and no note. Times are epoch milliseconds. A withdrawal or a revocation
    that is owed to several destinations has a receipt for each.
    """

    seq: int  # of the feedback event
    kind: Kind
    message_id: str | None
    rater: str | None
    share: Share
    destination: str | None
    sentence: str  # describes the share
    rules: tuple[str, ...]  # the names of the redaction rules that it was agreed under
    given_at: int
    state: ReceiptState
    reason: str | None  # why it waits, or why it did not arrive whole
    settled_at: int | None


_OPEN_GRANTS = select(grants, *deliveries.c["attempted", "accepted", "not_before"]).join(
    deliveries, grants_delivery
)


def read_receipts(
    connection: Connection, policy: Policy, lifecycle_id: str, *only: ColumnElement[bool]
) -> list[Receipt]:
    """A session's receipts, oldest first. `only` takes conditions on their table."""
    query = (
        select(receipts)
        .where(and_(receipts.c.lifecycle_id == lifecycle_id, *only))
        .order_by(receipts.c.seq, receipts.c.given_at, receipts.c.destination)
    )
    rows = connection.execute(query).all()
    open_grants: dict[tuple[int, str], list[Any]] = {}
    if waiting := [row.seq for row in rows if row.state == "waiting"]:
        theirs = grants.c.event_seq.between(waiting[0], waiting[-1])
        for grant in connection.execute(
            _OPEN_GRANTS.where(grants.c.lifecycle_id == lifecycle_id, theirs)
        ):
            open_grants.setdefault((grant.event_seq, grant.destination), []).append(grant)
    return [_receipt(row, open_grants.get((row.seq, row.destination), []), policy) for row in rows]


def by_rater(rater: str | None) -> ColumnElement[bool]:
    """This rater's own receipts, and the revocations, which concern every rater."""
    return receipts.c.rater.is_not_distinct_from(rater) | (receipts.c.kind == "revocation")


def at_seq(seq: int) -> ColumnElement[bool]:
    return receipts.c.seq == seq


def _receipt(row: Any, its_grants: list[Any], policy: Policy) -> Receipt:
    now = clock.now()
    ending, settled_at = Verdict(row.state, row.reason), row.settled_at
    unexpired = [g for g in its_grants if g.expires_at is None or g.expires_at > now]
    if row.state == "waiting" and unexpired:
        ending = Verdict("waiting", diagnose(unexpired[0], policy, now).reason)
    elif row.state == "waiting" and its_grants:
        # It is just as expired if no courier has come by to write that down.
        grant = its_grants[0]
        missing = Ranges.loads(grant.ranges) - Ranges.loads(grant.accepted)
        expiry = why_expired(grant.reason, was_tried=row.seq in Ranges.loads(grant.attempted))
        ending, settled_at = verdict(row.seq, missing, expiry), grant.expires_at
    return Receipt(
        row.seq,
        row.kind,
        row.message_id,
        row.rater,
        row.share,
        None if row.destination == NOWHERE else row.destination,
        row.sentence,
        tuple(from_json(row.rules)),
        row.given_at,
        ending.state,
        ending.reason,
        settled_at,
    )
