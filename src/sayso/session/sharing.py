"""`session.sharing`."""

from dataclasses import dataclass

from sayso.consent import grants
from sayso.delivery.status import SharingStatus, read_status
from sayso.feedback import items
from sayso.feedback.calls import check_options, rated_turn, remark_level
from sayso.feedback.consent import Consent
from sayso.host import Host
from sayso.log.catalog import Header
from sayso.log.store import Log
from sayso.log.values import check_id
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
        policy = self._host.policy
        turn = key = None
        with self._host.gate.read() as connection:
            log = Log.read(connection, self._header.lifecycle_id)
            if message_id is None:
                share = remark_level(share or policy.share)
            else:
                turn = rated_turn(log, check_id(message_id, "The message id"))
                key = items.key_of(message_id, rater)
                share = share or (items.find(log, key) or policy).share
            seqs = grants.context(log, share, turn, through_seq)
            sent = accepted_by(log, policy.destination) & seqs
        last = log.next_seq - 1
        return Preview(
            share,
            policy.live_destination,
            through_seq=last if through_seq is None else min(through_seq, last),
            records=PreviewRecords(
                self._host.gate, self._host.builder, self._header, seqs, sent, changing=key
            ),
            already_sent=sent.count,
        )

    def describe(self, share: Share | None = None) -> str:
        """Says in plain words what a rating at this level sends, and to which host."""
        check_options(None, share, None)
        with self._host.gate.read() as connection:
            share_from = Log.read(connection, self._header.lifecycle_id).share_from
        return self._host.policy.describe(share or self._host.policy.share, share_from)

    def status(self) -> SharingStatus:
        """What has left this session, what waits and why, and what was lost."""
        with self._host.gate.read() as connection:
            Log.read(connection, self._header.lifecycle_id)
            return read_status(connection, self._host.policy, self._header.lifecycle_id)

    def revoke(self) -> Revocation:
        """Take back everything shared so far, for every rater, and never send it again.

        Cancels unsent grants, makes the ratings private, and asks each destination to erase.
        """
        with self._host.gate.write() as connection:
            log = Log.lock(connection, self._header.lifecycle_id)
            event, destinations = Consent(log, self._header, self._host.policy).revoke()
            forks = grants.shared_forks(log)
        self._host.announce(self._header, event)
        return Revocation(event.seq, tuple(destinations), tuple(forks))
