"""`session.sharing`."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import Any

from sayso import clock
from sayso.consent import holding, marks, resending, state, taking_out
from sayso.consent.acts import Acts
from sayso.consent.policy import SessionPolicy
from sayso.consent.revocability import shared_forks
from sayso.consent.terms import Drafter, Terms
from sayso.delivery.receipts import Receipt, at_seq, by_rater, read_receipts
from sayso.delivery.status import SharingStatus, read_status
from sayso.errors import HistoryChanged, HistoryFailed
from sayso.feedback import facts, items
from sayso.feedback.calls import check_options, rated_answer
from sayso.host import Host
from sayso.log import borrowed
from sayso.log.catalog import Header
from sayso.log.store import Found, Log
from sayso.log.values import check_id, check_seq, from_json, to_json
from sayso.outbound.preview import Preview, PreviewRecords, accepted_by
from sayso.settings import Share
from sayso.storage.schema.delivery import NOWHERE


@dataclass(frozen=True)
class Revocation:
    """Erasure was requested of `destinations`. `shared_forks` must be revoked on their own."""

    seq: int
    destinations: tuple[str, ...]
    shared_forks: tuple[str, ...]


def look_last(host: Host, header: Header) -> bool:
    """What the app holds now is revoked too, but a broken app cannot stop a revocation."""
    if host.lender is not None:
        with suppress(HistoryFailed, HistoryChanged), host.looking(header):
            return True
    return False


class Sharing:
    """See and control what leaves one session."""

    def __init__(self, host: Host, header: Header) -> None:
        self._host = host
        self._header = header

    def preview(
        self,
        *,
        share: Share | None = None,
        message_id: str | None = None,
        rater: str | None = None,
        through_seq: int | None = None,
        omit: Iterable[str] | None = None,
        mask: Iterable[str] | None = None,
    ) -> Preview:
        """The context that rating `message_id`, or without it a remark, would share.

        Writes nothing and sends nothing. `share` defaults as it does for that feedback. To make
        `omit` and `mask` hold, pass them to the feedback too.
        """
        check_options(rater, share, through_seq)
        host = self._host
        wish = taking_out.read_wish(host.builder.masker, omit, mask)
        with host.looking(self._header) as log:
            answer = self._answer(log, message_id, through_seq)
            taken = taking_out.foresee(log, wish) if wish else None
            drafter = Drafter(log, host.policy, taken)
            terms = self._terms(log, drafter, share, answer, rater, through_seq)
            holding.check_as_previewed(log, terms, answer.seq if answer else None)
            if log.borrows:
                holding.check_lent(log, borrowed.among(log, terms.seqs))
            to = terms.destination or host.policy.destination
            sent = accepted_by(log, to) & terms.seqs
            kept_home = drafter.left_out(terms.share, terms.conversation, terms.seqs)
            last_seq = terms.conversation.last_seq
            about = facts.of_rating(log, answer) if answer else facts.of_remark(log, last_seq)
            masks = marks.digests(log.connection, log.lifecycle_id, "mask") | wish.masks
        key = items.key_of(answer.id, rater) if answer else None
        return Preview(
            terms.share,
            terms.destination,
            through_seq=last_seq,
            records=PreviewRecords(
                host.gate,
                host.builder,
                self._header,
                terms.seqs,
                sent,
                key,
                log.lent,
                taken.new_masks if taken else set(),
                to or NOWHERE,
            ),
            already_sent=sent.count,
            sentence=terms.sentence,
            kept_home={reason: seqs.count for reason, seqs in kept_home.items()},
            facts={} if terms.share == "none" else self._redacted(about, log.next_seq, masks),
            too_late=terms.is_too_late,
        )

    def describe(
        self, share: Share | None = None, *, message_id: str | None = None, rater: str | None = None
    ) -> str:
        """In plain words: what a rating at this level sends, to which host, and what stays home.

        Without `message_id`, it speaks of the latest answer.
        """
        check_options(rater, share, None)
        with self._host.reading(self._header) as log:
            drafter = Drafter(log, self._host.policy)
            # With `history`, an answer that nobody has previewed or rated is not known yet.
            if message_id is not None and (not self._host.lender or log.find_message(message_id)):
                answer = self._answer(log, message_id)
                return self._terms(log, drafter, share, answer, rater, None).sentence
            level = drafter.policy.rating_level(share, self._host.policy.share)
            return drafter.terms(level, rater=rater).sentence

    def policy(self) -> SessionPolicy:
        """The session's own `max_share`, `destination` and `subject`."""
        with self._host.reading(self._header) as log:
            return state.standing(log).policy

    def status(self) -> SharingStatus:
        """What has left this session, what waits and why, and what was lost."""
        with self._host.reading(self._header) as log:
            own = state.standing(log).policy.destination
            status = read_status(log.connection, self._host.policy, self._header.lifecycle_id)
        return replace(status, destination=own or status.destination)

    def receipts(self, *, rater: str | EllipsisType | None = ...) -> list[Receipt]:
        """What became of each piece of feedback, oldest first. A private rating has no receipt.

        With a `rater`, or None for the anonymous one, only theirs and those of revocations.
        """
        if rater is not ...:
            check_options(rater, None, None)
        only = [] if rater is ... else [by_rater(rater)]
        with self._host.reading(self._header) as log:
            return read_receipts(log.connection, self._host.policy, log.lifecycle_id, *only)

    def resend(
        self,
        seq: int,
        *,
        rater: str | None = None,
        through_seq: int | None = None,
        omit: Iterable[str] | None = None,
        mask: Iterable[str] | None = None,
    ) -> Receipt:
        """Send this rater's `failed`, `partial` or `saved` feedback again, and return its receipt.

        Call it only at the rater's own word: it is new consent. It shares no more than the
        feedback did, less what stays home today, to today's destination. Feedback that waits or
        was sent is left as it is. Raises `TargetNotFound` if it is not this rater's,
        `ShareNotAllowed` if sharing is off, and `InvalidInput` if it was changed or taken back.
        """
        check_seq(seq, "seq")
        check_options(rater, None, through_seq)
        policy = self._host.policy
        wish = taking_out.read_wish(self._host.builder.masker, omit, mask)
        with self._host.writing(self._header, asks_app=True, reaches_imports=bool(wish)) as log:
            taken = taking_out.take_out(log, wish) if wish else None
            destination = resending.resend(
                log, self._header, policy, seq, rater, through_seq, taken
            )
            issued = read_receipts(log.connection, policy, log.lifecycle_id, at_seq(seq))
        self._host.wake_courier()
        return next(receipt for receipt in issued if receipt.destination == destination)

    def revoke(self) -> Revocation:
        """Take back everything shared so far, for every rater, and never send it again.

        Cancels unsent grants, makes the ratings private, and asks each destination to erase.
        """
        has_lender, has_looked = self._host.lender is not None, look_last(self._host, self._header)
        with self._host.writing(self._header, reaches_imports=True) as log:
            items.make_private(log)
            event, destinations = Acts(log, self._header, self._host.policy).revoke(
                misses_messages=(has_lender or log.borrows) and not has_looked
            )
            forks = shared_forks(log)
        self._host.announce(self._header, event)
        return Revocation(event.seq, tuple(destinations), tuple(forks))

    def _terms(
        self,
        log: Log,
        drafter: Drafter,
        share: Share | None,
        answer: Found | None,
        rater: str | None,
        through_seq: int | None,
    ) -> Terms:
        """As `put` would draw them up or, without a message, `record`."""
        process = self._host.policy
        if answer is None:
            level = drafter.policy.remark_level(share, process.share)
            return drafter.terms(level, rater=rater, through_seq=through_seq, is_rating=False)
        item = items.find(log, items.key_of(answer.id, rater))
        level = drafter.policy.rating_level(share, (item or process).share)
        return drafter.terms(level, rater=rater, answer=answer.seq, through_seq=through_seq)

    def _answer(
        self, log: Log, message_id: str | None, through_seq: int | None = None
    ) -> Found | None:
        if message_id is None:
            return None
        return rated_answer(log, check_id(message_id, "The message id"), through_seq)

    def _redacted(self, about: dict[str, Any], seq: int, masks: set[str]) -> dict[str, Any]:
        body = self._host.builder.facts(to_json(about)[0], seq, clock.now(), self._header.id, masks)
        return {} if body is None else from_json(body)
