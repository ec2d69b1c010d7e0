"""`session.sharing`."""

from dataclasses import dataclass, replace
from types import EllipsisType

from sayso.consent import resending, state
from sayso.consent.acts import Acts
from sayso.consent.policy import SessionPolicy
from sayso.consent.revocability import shared_forks
from sayso.consent.terms import Drafter, Terms, left_out
from sayso.delivery.receipts import Receipt, at_seq, by_rater, read_receipts
from sayso.delivery.status import SharingStatus, read_status
from sayso.feedback import items
from sayso.feedback.calls import check_options, rated_answer
from sayso.host import Host
from sayso.log import catalog
from sayso.log.catalog import Header
from sayso.log.store import Log
from sayso.log.values import check_id, check_seq
from sayso.outbound.preview import Preview, PreviewRecords, accepted_by
from sayso.settings import Share


@dataclass(frozen=True)
class Revocation:
    """Erasure was requested of `destinations`. `shared_forks` must be revoked on their own."""

    seq: int
    destinations: tuple[str, ...]
    shared_forks: tuple[str, ...]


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
    ) -> Preview:
        """The context that rating `message_id`, or without it a remark, would share.

        Writes nothing and sends nothing. `share` defaults as it does for that feedback.
        """
        check_options(rater, share, through_seq)
        host = self._host
        with host.gate.read() as connection:
            log = Log.read(connection, self._header.lifecycle_id)
            terms = self._terms(log, share, message_id, rater, through_seq)
            key = None if message_id is None else items.key_of(message_id, rater)
            sent = accepted_by(log, terms.destination or host.policy.destination) & terms.seqs
            kept_home = left_out(log, terms.share, terms.conversation, terms.seqs)
        return Preview(
            terms.share,
            terms.destination,
            through_seq=terms.conversation.last_seq,
            records=PreviewRecords(host.gate, host.builder, self._header, terms.seqs, sent, key),
            already_sent=sent.count,
            sentence=terms.sentence,
            kept_home={reason: seqs.count for reason, seqs in kept_home.items()},
        )

    def describe(
        self, share: Share | None = None, *, message_id: str | None = None, rater: str | None = None
    ) -> str:
        """In plain words: what a rating at this level sends, to which host, and what stays home.

        Without `message_id`, it speaks of the latest answer.
        """
        check_options(rater, share, None)
        with self._host.gate.read() as connection:
            log = Log.read(connection, self._header.lifecycle_id)
            if message_id is not None:
                return self._terms(log, share, message_id, rater, None).sentence
            drafter = Drafter(log, self._host.policy)
            level = drafter.policy.rating_level(share, self._host.policy.share)
            return drafter.terms(level, rater=rater).sentence

    def policy(self) -> SessionPolicy:
        """The session's own `max_share` and `destination`."""
        with self._host.gate.read() as connection:
            return state.standing(Log.read(connection, self._header.lifecycle_id)).policy

    def status(self) -> SharingStatus:
        """What has left this session, what waits and why, and what was lost."""
        with self._host.gate.read() as connection:
            own = state.standing(Log.read(connection, self._header.lifecycle_id)).policy.destination
            status = read_status(connection, self._host.policy, self._header.lifecycle_id)
        return replace(status, destination=own or status.destination)

    def receipts(self, *, rater: str | EllipsisType | None = ...) -> list[Receipt]:
        """What became of each piece of feedback, oldest first. A private rating has no receipt.

        With a `rater`, or None for the anonymous one, only theirs and those of revocations.
        """
        if rater is not ...:
            check_options(rater, None, None)
        only = [] if rater is ... else [by_rater(rater)]
        with self._host.gate.read() as connection:
            log = Log.read(connection, self._header.lifecycle_id)
            return read_receipts(connection, self._host.policy, log.lifecycle_id, *only)

    def resend(
        self, seq: int, *, rater: str | None = None, through_seq: int | None = None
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
        with self._host.gate.write() as connection:
            log = Log.lock(connection, self._header.lifecycle_id)
            destination = resending.resend(log, self._header, policy, seq, rater, through_seq)
            issued = read_receipts(connection, policy, log.lifecycle_id, at_seq(seq))
        self._host.wake_courier()
        return next(receipt for receipt in issued if receipt.destination == destination)

    def revoke(self) -> Revocation:
        """Take back everything shared so far, for every rater, and never send it again.

        Cancels unsent grants, makes the ratings private, and asks each destination to erase.
        """
        with self._host.gate.write() as connection:
            if catalog.is_imported(connection, self._header.lifecycle_id):
                catalog.take_turn_with_imports(connection)
            log = Log.lock(connection, self._header.lifecycle_id)
            items.make_private(log)
            event, destinations = Acts(log, self._header, self._host.policy).revoke()
            forks = shared_forks(log)
        self._host.announce(self._header, event)
        return Revocation(event.seq, tuple(destinations), tuple(forks))

    def _terms(
        self,
        log: Log,
        share: Share | None,
        message_id: str | None,
        rater: str | None,
        through_seq: int | None,
    ) -> Terms:
        """As `put` would draw them up or, without a message, `record`."""
        process = self._host.policy
        drafter = Drafter(log, process)
        if message_id is None:
            answer, level = None, drafter.policy.remark_level(share, process.share)
        else:
            answer = rated_answer(log, check_id(message_id, "The message id"))
            item = items.find(log, items.key_of(message_id, rater))
            level = drafter.policy.rating_level(share, (item or process).share)
        is_rating = message_id is not None
        return drafter.terms(
            level, rater=rater, answer=answer, through_seq=through_seq, is_rating=is_rating
        )
