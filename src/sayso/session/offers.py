"""What a button offers to share, for interfaces in which one click is the whole consent.

An interface shows an offer's sentence, and keeps the offer. At the click it asks again, and goes
ahead only if the offer that was on screen still covers the new one.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sayso.consent.levels import is_narrower, narrowest
from sayso.consent.policy import SessionPolicy
from sayso.consent.sentences import sentence
from sayso.consent.terms import Drafter, Terms
from sayso.feedback import items
from sayso.feedback.calls import check_options, rated_answer
from sayso.log.store import Log
from sayso.session.collection import Sessions
from sayso.session.handle import Session
from sayso.settings import Share

_WITH_CONVERSATION = ("turn", "session")


@dataclass(frozen=True)
class Offer:
    """One share, as its sentence describes it. The log then ended at `through_seq`."""

    share: Share
    destination: str | None
    sentence: str
    through_seq: int = -1
    shares_hidden: bool = False
    shares_taken_back: bool = False
    shares_spans: bool = False

    @property
    def sends(self) -> bool:
        return self.share != "none" and self.destination is not None

    def covers(self, other: "Offer") -> bool:
        """Whether someone who read this sentence was told of all that `other` sends."""
        if not other.sends:
            return True
        return (
            other.destination == self.destination
            and not is_narrower(self.share, other.share)
            and other.shares_hidden <= self.shares_hidden
            and other.shares_taken_back <= self.shares_taken_back
            and other.shares_spans <= self.shares_spans
        )


def for_answer(
    session: Session, message_id: str, *, rater: str | None, share: Share | None
) -> Offer:
    """`share` or the setting, lowered to what the session allows and to the rating's own level."""
    check_options(rater, share, None)
    process = session._host.policy
    with session._reading() as log:
        drafter = Drafter(log, process)
        level = drafter.policy.rating_level(None, share or process.share)
        answer = rated_answer(log, message_id)
        if item := items.find(log, items.key_of(answer.id, rater)):
            level = narrowest(level, item.share)
        return _offer(drafter.terms(level, rater=rater, answer=answer.seq))


def for_any_answer(
    session: Session,
    message_ids: Iterable[str],
    *,
    rater: str | None,
    share: Share | None,
    awaits_answer: bool = False,
) -> Offer:
    """One offer for a new rating of any of these answers, or of the one that is awaited."""
    process = session._host.policy
    with session._reading() as log:
        drafter = Drafter(log, process)
        level = drafter.policy.rating_level(None, share or process.share)
        terms = drafter.terms(level, rater=rater)
        if awaits_answer and "unanswered" in terms.reasons:
            # The new answer will make an earlier one of the answer that it replaces.
            reasons = tuple(reason for reason in terms.reasons if reason != "unanswered")
            terms = replace(terms, shares_hidden=True, reasons=reasons)
        if level == "turn" and _any_exchange_hides(log, drafter, message_ids):
            terms = replace(terms, shares_hidden=True)
        if level in _WITH_CONVERSATION and (session._host.feeders or drafter.has_spans):
            terms = replace(terms, shares_spans=True)
        return _offer(terms)


def for_new_session(sessions: Sessions, *, share: Share | None) -> Offer:
    """What a rating would share of a chat that has no session yet."""
    process = sessions._host.policy
    level, destination = share or process.share, SessionPolicy().recipient(process)
    is_traced = level in _WITH_CONVERSATION and bool(sessions._host.feeders)
    words = sentence(level, destination, shares_spans=is_traced)
    return Offer(level, destination, words, shares_spans=is_traced)


def _any_exchange_hides(log: Log, drafter: Drafter, message_ids: Iterable[str]) -> bool:
    found = filter(None, map(log.find_message, message_ids))
    answers = (message.seq for message in found if message.is_rateable)
    return any(drafter.terms("turn", answer=seq).shares_hidden for seq in answers)


def _offer(terms: Terms) -> Offer:
    return Offer(
        terms.share,
        terms.destination,
        terms.sentence,
        through_seq=terms.conversation.last_seq,
        shares_hidden=terms.shares_hidden,
        shares_taken_back=bool(terms.conversation.rated_though_taken_back),
        shares_spans=terms.shares_spans,
    )
