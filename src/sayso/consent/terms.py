"""One share, worked out for a session. Feedback and its preview both come here."""

from dataclasses import dataclass, replace

from sqlalchemy import bindparam, exists, or_, select, union_all

from sayso.consent import outline, span_ties, state
from sayso.consent.fates import is_unanswered
from sayso.consent.home import KeptHome, Reason
from sayso.consent.policy import Policy
from sayso.consent.scope import Conversation, TurnEvents, reach, scope
from sayso.consent.sentences import sentence
from sayso.consent.taking_out import Effect
from sayso.log import tools
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.settings import Share
from sayso.storage.prepared import Prepared
from sayso.storage.schema.log import events

# Two comparisons, since an index serves those and does not serve "not equal".
_BY_OTHERS = [
    (events.c.lifecycle_id == bindparam("lifecycle")) & differs
    for differs in (events.c.rater < bindparam("rater"), events.c.rater > bindparam("rater"))
]
_ANY_BY_OTHERS = Prepared(select(or_(*(exists().where(by) for by in _BY_OTHERS))))
_ALL_BY_OTHERS = union_all(*(select(events.c.seq).where(by) for by in _BY_OTHERS))
# The first reason that holds is the one that a person is told.
_TOLD_FIRST: tuple[Reason, ...] = (
    *("revoked", "cleared", "omitted", "private", "other-raters"),
    *("unfinished", "taken-back", "unanswered", "retold", "not-kept"),
)


@dataclass(frozen=True)
class Terms:
    """What a piece of feedback shares besides itself, and with whom."""

    share: Share
    destination: str | None
    conversation: Conversation
    seqs: Ranges
    shares_hidden: bool  # whether messages go that are no longer shown
    reasons: tuple[Reason, ...]  # for which part of what the level asks for stays home
    is_rating: bool
    is_too_late: bool  # what the person takes out may have left already
    shares_spans: bool = False

    @property
    def is_all_home(self) -> bool:
        """Whether the level asks for conversation, and none of it can go."""
        return bool(self.reasons) and not self.seqs

    @property
    def sentence(self) -> str:
        return sentence(
            "feedback" if self.is_all_home else self.share,
            self.destination,
            shares_hidden=self.shares_hidden,
            shares_spans=self.shares_spans,
            reasons=self.reasons,
            frees_rated=bool(self.conversation.rated_though_taken_back),
            is_rating=self.is_rating,
            is_too_late=self.is_too_late,
        )


class Drafter:
    """Draws up terms for one session, within one transaction.

    `taken` is what this feedback takes out, whether or not that is saved yet.
    """

    def __init__(self, log: Log, process: Policy, taken: Effect | None = None) -> None:
        self._log = log
        self._taken = taken
        self._standing = state.standing_with(log, taken.home) if taken else state.standing(log)
        self.policy = self._standing.policy
        self.has_spans = self._standing.has_spans
        self.recipient = self.policy.recipient(process)

    def terms(
        self,
        share: Share,
        *,
        rater: str | None = None,
        answer: int | None = None,
        through_seq: int | None = None,
        is_rating: bool = True,
    ) -> Terms:
        """Feedback on no `answer` is about the latest turn. Events past `through_seq` stay home."""
        last = self._log.next_seq - 1
        last = last if through_seq is None else min(through_seq, last)
        shareable = self._standing.shareable
        is_late = self._taken is not None and self._taken.is_too_late
        if share in ("none", "feedback"):
            nothing = Conversation(last, shareable)
            return Terms(share, self.recipient, nothing, Ranges(), False, (), is_rating, is_late)
        if last < self._log.next_seq - 1:
            shareable -= unanswered_at(self._log, last)

        is_home = is_rating and answer is not None and answer not in shareable
        number, turn, exchange = None, TurnEvents(), Ranges()
        if share == "turn" or is_home:
            number, turn, exchange = self._exchange(answer, last)
        if share == "turn":  # as with the system prompt, the tools are no part of an exchange
            exchange -= tools.around(self._log, exchange)
        freed = Ranges()
        if is_home and answer is not None:
            if share == "session":  # its tools are logged after it, and went home with its turn
                had = (message.tools_seq for message in self._log.messages_at([answer]))
                own = Ranges.of(seq for seq in had if seq is not None) & turn.seqs
                exchange |= own & tools.around(self._log, own)
            home = self._home()
            freed = home.freed_by_rating(answer, number, exchange)
            spans = span_ties.only_about(self._log, freed | (exchange & shareable))
            freed |= spans & (home.of("taken-back") - home.of("revoked", "cleared", "omitted"))
        others = self._other_raters(rater) if share == "session" else Ranges()
        conversation = Conversation(last, shareable, exchange, freed, others)
        seqs = scope(share, conversation)

        shares_hidden, reasons = bool(turn.hidden & seqs), self._standing.reasons
        if share == "session":
            shares_hidden |= self._standing.shares_hidden
        else:
            reasons = tuple(self.left_out(share, conversation, seqs))
        terms = Terms(
            share, self.recipient, conversation, seqs, shares_hidden, reasons, is_rating, is_late
        )
        has_spans = self.has_spans and span_ties.any_among(self._log, seqs)
        return replace(terms, shares_spans=True) if has_spans else terms

    def left_out(
        self, share: Share, conversation: Conversation, seqs: Ranges
    ) -> dict[Reason, Ranges]:
        """What the level asks for and the share does not hold, each seq under one reason."""
        missing = reach(share, conversation) - seqs
        if not missing:
            return {}
        reasons = self._home().by_reason() | {"other-raters": conversation.other_raters}
        found: dict[Reason, Ranges] = {}
        for reason in _TOLD_FIRST:
            if some := missing & reasons.get(reason, Ranges()):
                found[reason], missing = some, missing - some
        if missing:  # a new answer has come since the preview
            found["unanswered"] = found.get("unanswered", Ranges()) | missing
        return found

    def _home(self) -> KeptHome:
        return self._taken.home if self._taken else state.memory(self._log).home

    def _exchange(self, answer: int | None, last: int) -> tuple[int | None, TurnEvents, Ranges]:
        if answer is not None:
            number = outline.turn_of(self._log, answer)
            turn = outline.read_turn(self._log, number)
            exchange = turn.exchange(answer)
            return number, turn, exchange | span_ties.of_exchange(self._log, exchange)
        latest = outline.last_spoken(self._log, at=last)
        if latest is None:
            return None, TurnEvents(), Ranges()
        turn = outline.read_turn(self._log, latest.turn)
        exchange = turn.seqs | Ranges.of([latest.seq])
        return latest.turn, turn, exchange | span_ties.of_exchange(self._log, exchange)

    def _other_raters(self, rater: str | None) -> Ranges:
        key = {"lifecycle": self._log.lifecycle_id, "rater": rater or ""}
        if not (_ANY_BY_OTHERS.first(self._log.connection, key) or [False])[0]:
            return Ranges()
        return Ranges.of(self._log.connection.scalars(_ALL_BY_OTHERS, key))


def unanswered_at(log: Log, seq: int) -> Ranges:
    """What counted as deleted when the log ended at `seq`, though a new answer has come since."""
    held = Ranges()
    for number in outline.turns_answered_again(log, after=seq):
        entries = outline.between(log, number, seq)
        if is_unanswered([entry for entry in entries if entry.turn == number], seq):
            seen = Ranges.of(e.seq for e in entries if e.was_shown_at(seq) or e.kind == "hider")
            held |= outline.read_turn(log, number).seqs.between(0, seq) - seen
    return held
