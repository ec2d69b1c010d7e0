"""Send a share again at its own rater's word: as today's rules allow, and never wider than then."""

from typing import Any

from sqlalchemy import bindparam, select

from sayso.consent import grants, receipts, state
from sayso.consent.home import KeptHome
from sayso.consent.levels import narrowest
from sayso.consent.policy import Policy
from sayso.consent.receipts import Given
from sayso.consent.sentences import SENT_EARLIER
from sayso.consent.taking_out import Effect
from sayso.consent.terms import Drafter
from sayso.errors import InvalidInput, ShareNotAllowed, TargetNotFound
from sayso.log.catalog import Header
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.storage.schema.log import events, feedback_items

_this_event = (events.c.lifecycle_id == bindparam("lifecycle")) & (events.c.seq == bindparam("at"))
_EVENT = select(*events.c["item_key", "shares"]).where(_this_event)
_RESTATE = events.update().where(_this_event)
_CURRENT_PUT = select(feedback_items.c.event_seq).where(
    feedback_items.c.lifecycle_id == bindparam("lifecycle"),
    feedback_items.c.item_key == bindparam("item"),
)


def resend(
    log: Log,
    header: Header,
    process: Policy,
    seq: int,
    rater: str | None,
    through_seq: int | None,
    taken: Effect | None,
) -> str:
    """Returns the destination of the receipt that now stands for the event at `seq`.

    One that waits or was sent is left as it is, so that asking twice does no harm.
    """
    grants.close_expired(log, seq)
    issued = [receipt for receipt in receipts.of_event(log, seq) if receipt.rater == rater]
    if not issued:
        raise TargetNotFound("The session has no feedback of this rater at that seq.")
    drafter, home = Drafter(log, process, taken), state.memory(log).home
    if home.revoked_at is not None and seq < home.revoked_at:
        raise InvalidInput("The session was revoked after this feedback, so it cannot be sent.")
    if owed := [receipt for receipt in issued if _is_failed_retraction(receipt)]:
        for receipt in owed:
            _retract_again(log, receipt)
        return str(owed[-1].destination)
    receipt = next((one for one in issued if one.destination == drafter.recipient), issued[-1])
    if receipt.state in ("waiting", "sent"):
        return str(receipt.destination)

    at = {"lifecycle": log.lifecycle_id, "at": seq}
    item_key, agreed = log.connection.execute(_EVENT, at).one()
    _check_that_it_stands(log, home, receipt, item_key)
    if drafter.recipient is None:
        raise ShareNotAllowed("Sharing is off for this session, so nothing can be sent.")
    terms = drafter.terms(
        narrowest(receipt.share, drafter.policy.max_share),
        rater=rater,
        answer=log.seq_of(receipt.message_id),
        through_seq=seq - 1 if through_seq is None else min(through_seq, seq - 1),
        is_rating=receipt.kind == "rating",
    )
    shared = (terms.seqs & Ranges.loads(agreed)) | Ranges.of([seq])
    account = grants.lock_deliveries(log).get(drafter.recipient)
    arrived = account.accepted if account else Ranges()
    log.connection.execute(_RESTATE, at | {"share": terms.share, "shares": shared.dumps()})
    grants.grant(log, header, process, drafter.recipient, seq, shared, item_key)
    receipts.make_way(log, seq, drafter.recipient)
    given = _given(receipt)._replace(share=terms.share)
    said = terms.sentence
    if (Ranges.loads(agreed) - shared) & arrived or SENT_EARLIER in receipt.sentence:
        said += f" {SENT_EARLIER}"  # the receipt that it replaces was the only record of that
    receipts.issue(log, given, said, drafter.recipient, rules=process.rule_names)
    return drafter.recipient


def _is_failed_retraction(receipt: Any) -> bool:
    is_bare = receipt.kind in ("withdrawal", "revocation") and receipt.share == "feedback"
    return bool(is_bare and receipt.state == "failed")


def _retract_again(log: Log, receipt: Any) -> None:
    """It is owed to the destination that got the data, whatever today's policy is."""
    grants.owe(log, receipt.destination, receipt.seq)
    receipts.make_way(log, receipt.seq, receipt.destination)
    receipts.issue(log, _given(receipt), receipt.sentence, receipt.destination)


def _check_that_it_stands(log: Log, home: KeptHome, receipt: Any, item_key: str | None) -> None:
    if receipt.kind == "revocation":
        raise InvalidInput("This revocation is owed to no destination.")
    if receipt.state == "cancelled" or receipt.seq in home.of("revoked", "private"):
        raise InvalidInput("This feedback was taken back or is private, so it cannot be sent.")
    key = {"lifecycle": log.lifecycle_id, "item": item_key}
    if receipt.kind == "rating" and log.connection.scalar(_CURRENT_PUT, key) != receipt.seq:
        raise InvalidInput("This rating has since been changed or withdrawn, so it cannot be sent.")


def _given(receipt: Any) -> Given:
    return Given(*(getattr(receipt, name) for name in Given._fields))
