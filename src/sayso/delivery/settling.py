"""Write on each receipt how its grant ended, and what a later grant has made up for."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import BigInteger, Connection, Text, literal_column, select

from sayso.consent.receipts import Verdict, verdict, why_expired
from sayso.delivery.ledger import Grant, Ledger
from sayso.errors import StorageError
from sayso.ranges import Ranges
from sayso.storage.batched import Batched
from sayso.storage.schema.delivery import NOWHERE, receipts

_WITH_A_LATER_SHARE = "it left with a later share"
_KEY: dict[str, Any] = {"lifecycle": Text, "seq": BigInteger, "to": Text}
_is_waiting = receipts.c.state == literal_column("'waiting'")


def _this_receipt(given: Any) -> Any:
    return (
        (receipts.c.lifecycle_id == given.lifecycle)
        & (receipts.c.seq == given.seq)
        & (receipts.c.destination == given.to)
    )


_MARK_SENT = Batched(
    lambda given: (
        receipts.update()
        .where(_this_receipt(given), _is_waiting, receipts.c.missing.is_(None))
        .values(state=literal_column("'sent'"), settled_at=given.now)
    ),
    **_KEY,
    now=BigInteger,
)
_NOTE_LOSS = Batched(
    lambda given: (
        receipts.update()
        .where(_this_receipt(given), _is_waiting)
        .values(missing=given.missing, reason=given.reason)
    ),
    **_KEY,
    missing=Text,
    reason=Text,
)
_INCOMPLETE = Batched(
    lambda given: select(
        *receipts.c["lifecycle_id", "seq", "destination", "state", "reason", "missing"]
    ).where(receipts.c.lifecycle_id == given.lifecycle, receipts.c.missing.is_not(None)),
    lifecycle=Text,
)
_REVISE = Batched(
    lambda given: (
        receipts.update()
        .where(_this_receipt(given))
        .values(
            destination=given.destination,
            state=given.state,
            reason=given.reason,
            missing=given.missing,
            settled_at=given.now,
        )
    ),
    **_KEY,
    destination=Text,
    state=Text,
    reason=Text,
    missing=Text,
    now=BigInteger,
)


def settle(connection: Connection, destination: str, ledgers: Collection[Ledger]) -> None:
    """Record the end of each closed grant, and what has arrived since an earlier one ended."""
    sent, losses = set(), {}
    for ledger in ledgers:
        still_open = {grant.event_seq for grant in ledger.grants}
        for grant in ledger.closed:
            key = (ledger.origin.lifecycle_id, grant.event_seq, destination)
            if (grant.lost or grant.is_expired) and (missing := grant.ranges - ledger.accepted):
                losses[key] = (missing.dumps(), _why_lost(grant, ledger))
            elif grant.event_seq not in still_open:  # a withdrawal can have two grants
                sent.add((*key, ledger.now))
    _NOTE_LOSS.run(connection, [(*key, *loss) for key, loss in losses.items()])
    _MARK_SENT.run(connection, list(sent))
    _revise(connection, destination, {one.origin.lifecycle_id: one for one in ledgers})


def _why_lost(grant: Grant, ledger: Ledger) -> str | None:
    if grant.is_expired and grant.to_try - ledger.accepted and grant.event_seq not in grant.lost:
        return why_expired(grant.reason, was_tried=grant.event_seq in ledger.attempted)
    return grant.loss


def _revise(connection: Connection, destination: str, ledgers: dict[str, Ledger]) -> None:
    revised = []
    for lifecycle_id, seq, to, state, reason, stored in _INCOMPLETE.rows(
        connection, [(one,) for one in ledgers]
    ):
        ledger = ledgers[lifecycle_id]
        if to not in (destination, NOWHERE):
            continue
        if state == "waiting" and any(grant.event_seq == seq for grant in ledger.grants):
            continue
        try:
            missing = Ranges.loads(stored) - ledger.accepted
        except StorageError:  # one corrupt receipt must not undo the answer for every session
            missing = Ranges.of([seq])
        now = verdict(seq, missing, reason)
        if state == "saved" and now.state != "failed":
            now = Verdict(now.state, _WITH_A_LATER_SHARE)
        elif now.state == state or (state in ("saved", "cancelled") and seq in missing):
            continue
        still_missing = missing.dumps() if missing else None
        revised.append((lifecycle_id, seq, to, destination, *now, still_missing, ledger.now))
    _REVISE.run(connection, revised)
