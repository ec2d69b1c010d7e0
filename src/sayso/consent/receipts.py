"""Issue a receipt with each piece of feedback, and say on it when consent ends its share.

All of this runs in the feedback's transaction. Delivery settles the receipts that wait.
"""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam, select

from sayso import clock
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.settings import Share
from sayso.storage.prepared import Prepared
from sayso.storage.schema.delivery import NOWHERE, receipts

Kind = Literal["rating", "withdrawal", "remark", "revocation"]
ReceiptState = Literal["saved", "waiting", "sent", "partial", "failed", "cancelled"]

_its_receipts = receipts.c.lifecycle_id == bindparam("lifecycle")
_of_event = _its_receipts & (receipts.c.seq == bindparam("at"))
_ISSUE = Prepared(receipts.insert())
_OF_EVENT = select(receipts).where(_of_event).order_by(receipts.c.given_at)
_END = receipts.update().where(
    _of_event, receipts.c.destination == bindparam("to"), receipts.c.state == "waiting"
)
_REPLACE = receipts.delete().where(
    _of_event, (receipts.c.destination == bindparam("to")) | (receipts.c.destination == NOWHERE)
)
_BY_KEY = select(receipts.c.seq).where(
    _its_receipts, receipts.c.idempotency_key == bindparam("key")
)


class Given(NamedTuple):
    """A piece of feedback, as its receipts name it."""

    seq: int
    kind: Kind
    share: Share
    message_id: str | None = None
    rater: str | None = None
    idempotency_key: str | None = None


class Verdict(NamedTuple):
    state: ReceiptState
    reason: str | None


class Account(NamedTuple):
    """What a destination may have, and what it has for certain."""

    attempted: Ranges
    accepted: Ranges


def issue(
    log: Log,
    given: Given,
    sentence: str,
    destination: str | None,
    covers: Ranges | None = None,
    rules: frozenset[str] = frozenset(),
) -> None:
    """Without a destination it is only saved, though a later share may bring `covers`."""
    now = clock.now()
    row: dict[str, Any] = {
        "lifecycle_id": log.lifecycle_id,
        **given._asdict(),
        "destination": NOWHERE if destination is None else destination,
        "sentence": sentence,
        "rules": rules_text(rules),
        "given_at": now,
        "state": "waiting",
    }
    if destination is None:
        row |= {"state": "saved", "settled_at": now, "missing": covers.dumps() if covers else None}
    _ISSUE.run(log.connection, row)


def of_event(log: Log, seq: int) -> list[Any]:
    """One row for each destination, the latest last."""
    return list(log.connection.execute(_OF_EVENT, {"lifecycle": log.lifecycle_id, "at": seq}))


def make_way(log: Log, seq: int, destination: str) -> None:
    """Remove the receipt that sending an event again is about to replace."""
    log.connection.execute(_REPLACE, {"lifecycle": log.lifecycle_id, "at": seq, "to": destination})


def seq_of_key(log: Log, idempotency_key: str) -> int | None:
    key = {"lifecycle": log.lifecycle_id, "key": idempotency_key}
    seq: int | None = log.connection.scalar(_BY_KEY, key)
    return seq


def end(
    log: Log,
    grants: list[Any],
    standing: list[Any],
    accounts: Mapping[str, Account],
    why: str,
    may_follow: bool,
) -> None:
    """These rows of `grants` were cancelled, and the `standing` ones were not.

    With `may_follow` their feedback still stands, so that a later share can bring it whole.
    """
    now = clock.now()
    carried_on = {(grant.destination, grant.event_seq) for grant in standing}
    changes = {}
    # A withdrawal's retraction comes first, so that the grant of its context has the last word.
    for grant in sorted(grants, key=lambda grant: grant.expires_at is not None):
        key = to, seq = grant.destination, grant.event_seq
        granted, (attempted, accepted) = Ranges.loads(grant.ranges), accounts[to]
        missing = granted - accepted
        ending, settled_at = verdict(seq, missing, why), now
        if grant.expires_at is not None and grant.expires_at <= now:
            expiry = why_expired(grant.reason, was_tried=seq in attempted)
            ending, settled_at = verdict(seq, missing, expiry), grant.expires_at
        elif ending.state == "failed" and seq in attempted:
            ending = Verdict("cancelled", f"{why}, and it may have left already")
        elif ending.state == "failed" and key not in carried_on:
            in_part = ", and part of the conversation may have left already"
            ending = Verdict("cancelled", why + in_part if granted & attempted else why)
            missing = missing if may_follow else Ranges()
        changes[key] = {
            "lifecycle": log.lifecycle_id,
            "at": seq,
            "to": to,
            "state": "waiting" if key in carried_on else ending.state,
            "reason": ending.reason,
            "settled_at": None if key in carried_on else settled_at,
            "missing": missing.dumps() if missing else None,
        }
    if changes:
        log.connection.execute(_END, list(changes.values()))


def verdict(seq: int, missing: Ranges, reason: str | None) -> Verdict:
    """How the share of the event at `seq` ended, when the destination lacks `missing` of it."""
    if not missing:
        return Verdict("sent", None)
    return Verdict("failed" if seq in missing else "partial", reason)


def why_expired(last_reason: str | None, *, was_tried: bool) -> str:
    """A request whose reply was lost has arrived all the same."""
    expired = "it expired before " + (
        "its arrival was confirmed" if was_tried else "it could be sent"
    )
    return expired if last_reason is None else f"{expired} ({last_reason})"


@cache
def rules_text(names: frozenset[str]) -> str:
    return json.dumps(sorted(names))
