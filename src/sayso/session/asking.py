"""Asking a person: what they can be offered, and holding their feedback to what they were told."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select

from sayso.consent import marks, taking_out
from sayso.consent.home import Reason
from sayso.consent.levels import is_narrower, narrowest
from sayso.consent.revocability import is_revocable, latest_revocation
from sayso.consent.terms import Drafter
from sayso.delivery.receipts import Receipt
from sayso.errors import HistoryChanged, HistoryFailed, ShareNotAllowed
from sayso.feedback.calls import rated_answer
from sayso.log import catalog, own_ids
from sayso.ranges import Ranges
from sayso.session.handle import Session
from sayso.settings import SHARE_LEVELS, Share
from sayso.storage.gate import Gate
from sayso.storage.schema.log import events


@dataclass(frozen=True)
class Standing:
    max_share: Share
    recipient: str | None  # where new feedback goes, if anywhere
    revocable: bool  # something unrevoked may have left, or waits to leave
    revoked_seq: int | None

    def level_again(self, receipt: Receipt) -> Share | None:
        """The level at which feedback that did not arrive whole would be sent again, if at all."""
        is_revoked = self.revoked_seq is not None and receipt.seq < self.revoked_seq
        if is_revoked or receipt.share == "none" or not is_undelivered(receipt):
            return None
        if is_retraction(receipt):
            return receipt.share if receipt.destination else None
        return narrowest(receipt.share, self.max_share) if self.recipient else None


@dataclass(frozen=True)
class Choice:
    """A level, its sentence, and the facts in that sentence, to say it in other words."""

    share: Share
    sentence: str
    shares_hidden: bool  # messages go that are no longer shown
    shares_taken_back: bool  # the rated exchange goes, though it was taken back
    left_out: tuple[Reason, ...]
    shares_spans: bool


def is_undelivered(receipt: Receipt) -> bool:
    return receipt.state in ("failed", "partial", "saved")


def is_retraction(receipt: Receipt) -> bool:
    """It holds no content, and is owed to whoever got the data, whatever today's policy is."""
    return receipt.kind in ("withdrawal", "revocation") and receipt.share == "feedback"


def standing(session: Session) -> Standing:
    host = session._host
    with session._reading() as log:
        drafter, revoked_seq = Drafter(log, host.policy), latest_revocation(log)
        return Standing(
            drafter.policy.max_share, drafter.recipient, is_revocable(log, revoked_seq), revoked_seq
        )


def choices(
    session: Session,
    *,
    message_id: str | None,
    rater: str | None,
    through_seq: int | None,
    widest: Share,
    omit: Iterable[str] | None = None,
    mask: Iterable[str] | None = None,
) -> list[Choice]:
    """Each level up to `widest` that the session allows for a rating or, without one, a remark."""
    host = session._host
    wish = taking_out.read_wish(host.builder.masker, omit, mask)
    with session._reading() as log:
        drafter = Drafter(log, host.policy, taking_out.foresee(log, wish) if wish else None)
        policy = drafter.policy
        levels = [level for level in SHARE_LEVELS if not is_narrower(policy.max_share, level)]
        answer = None if message_id is None else rated_answer(log, message_id).seq
        if answer is None:
            levels = [level for level in levels if policy.remark_level(level, level) == level]
        drafts = [
            drafter.terms(
                level,
                rater=rater,
                answer=answer,
                through_seq=through_seq,
                is_rating=answer is not None,
            )
            for level in levels
            if not is_narrower(widest, level)
        ]
    return [
        Choice(
            terms.share,
            terms.sentence,
            terms.shares_hidden,
            bool(terms.conversation.rated_though_taken_back),
            terms.reasons,
            terms.shares_spans,
        )
        for terms in drafts
    ]


def last_shared(session: Session, seq: int) -> int:
    """The `through_seq` for a preview of sending the feedback at `seq` again."""
    at = (events.c.lifecycle_id == session.lifecycle_id) & (events.c.seq == seq)
    with session._host.gate.read() as connection:
        if connection.scalar(select(events.c.share).where(at)) == "feedback":
            return seq - 1  # it gets no context anyway, and its answer must not look new
        shared = Ranges.loads(connection.scalar(select(events.c.shares).where(at)) or "[]")
    context = shared.between(0, seq - 1).hull
    return context[1] if context else -1


def facts_again(session: Session, seq: int, mask: Iterable[str] | None) -> dict[str, Any]:
    """The facts that the feedback at `seq` was saved with, as they would leave."""
    wish = taking_out.read_wish(session._host.builder.masker, None, mask)
    with session._reading() as log:
        facts = log.facts_at(seq)
        masks = marks.digests(log.connection, log.lifecycle_id, "mask") | wish.masks
    return session.sharing._redacted(facts, seq, masks) if facts else {}


def own_ids_of(session: Session, message_ids: Collection[str], *, asks_app: bool) -> dict[str, str]:
    """The app's own ids that now mean these messages, each with Sayso's id.

    While `history` fails, they are as at the last look, so that a rating can still be withdrawn.
    """
    if not message_ids:
        return {}
    if asks_app:
        with suppress(HistoryFailed, HistoryChanged), session._host.looking(session._header) as log:
            return own_ids.meaning(log, message_ids)
    with session._reading() as log:
        return own_ids.meaning(log, message_ids)


def held_to(session: Session, destination: str | None) -> Session:
    """A handle whose feedback goes to the destination that a preview named, or with None nowhere.

    If the session's policy now says otherwise, a write raises `ShareNotAllowed` and saves nothing.
    """
    return _held(session, lambda drafter: drafter.recipient == destination)


def held_to_level(session: Session, receipt: Receipt, share: Share) -> Session:
    """As `held_to`, for the level at which this receipt's feedback is sent again."""
    return _held(
        session, lambda drafter: narrowest(receipt.share, drafter.policy.max_share) == share
    )


def _held(session: Session, is_as_told: Callable[[Drafter], bool]) -> Session:
    host = session._host

    def check(connection: Connection) -> None:
        if not is_as_told(Drafter(catalog.lock_log(connection, session._header), host.policy)):
            raise ShareNotAllowed("The session's policy has changed since the preview. Ask again.")

    return Session(replace(host, gate=_CheckedGate(host.gate, check)), session._header)


class _CheckedGate(Gate):
    """Checks in the transaction that writes, so that no change of policy can come in between."""

    def __init__(self, gate: Gate, check: Callable[[Connection], None]) -> None:
        self.database = gate.database
        self._gate = gate
        self._check = check

    def read(self) -> AbstractContextManager[Connection]:
        return self._gate.read()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._gate.write() as connection:
            self._check(connection)
            yield connection

    def check_open(self) -> None:
        self._gate.check_open()
