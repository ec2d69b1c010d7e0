"""What of a session stays home, and why."""

from dataclasses import dataclass, field
from typing import Literal

from sayso.log.values import MAX_SEQ
from sayso.ranges import Ranges

Reason = Literal[
    "revoked",  # it came before a revocation, or repeats something that did
    "cleared",  # it came before the chat was cleared
    "taken-back",  # the person edited, deleted or rewound it
    "omitted",  # the person left it out, or a message that says the same
    "unanswered",  # an answer went and no other has come, so it may have been deleted
    "unfinished",  # an answer as it was while it still grew
    "retold",  # it may retell something that stays home
    "not-kept",  # the app keeps the text, and no longer shows it
    "private",  # feedback that is private now, or never could leave
    "other-raters",  # it depends on who shares, so it is never stored
]
EVERYTHING = Ranges([(0, MAX_SEQ)])
# What retells the whole session can hold text that stays home for these reasons.
_OF_TEXT: tuple[Reason, ...] = (
    *("revoked", "cleared", "omitted"),
    *("taken-back", "unanswered", "retold"),
)


@dataclass
class KeptHome:
    """Seqs only ever join, but for `unanswered`, which a new answer ends."""

    marked: dict[Reason, Ranges] = field(default_factory=dict)
    # An imported program's own records, such as titles and queued prompts, can quote any turn.
    bookkeeping: Ranges = field(default_factory=Ranges)
    revoked_at: int | None = None  # the seq of the latest revocation

    def of(self, *reasons: Reason) -> Ranges:
        found = Ranges()
        for reason in reasons:
            found |= self.marked.get(reason, Ranges())
        return found

    def add(self, reason: Reason, seqs: Ranges) -> None:
        if seqs:
            self.marked[reason] = self.of(reason) | seqs

    def release(self, seqs: Ranges) -> None:
        """These are earlier answers after all."""
        if rest := self.of("unanswered") - seqs:
            self.marked["unanswered"] = rest
        else:
            self.marked.pop("unanswered", None)

    def holds_text(self, seq: int) -> bool:
        return any(seq in self.marked[reason] for reason in _OF_TEXT if reason in self.marked)

    def text(self) -> Ranges:
        """What a summary must not retell."""
        return self.of(*_OF_TEXT)

    def by_reason(self) -> dict[Reason, Ranges]:
        """A seq can stay home for several reasons."""
        reasons = dict(self.marked)
        if self.bookkeeping and any(reason in reasons for reason in _OF_TEXT):
            reasons["retold"] = self.of("retold") | self.bookkeeping
        return reasons

    def shareable(self) -> Ranges:
        """Every seq, written or yet to come, that no reason holds back."""
        return EVERYTHING - Ranges.union(self.by_reason().values())

    def freed_by_rating(self, answer: int, question: int | None, exchange: Ranges) -> Ranges:
        """A rating of an answer that was taken back is about it, so that one share does hold it.

        What was revoked, cleared or omitted stays home even then.
        """
        freed = (exchange & self.of("unanswered")) - self.of("taken-back")
        if question is not None and question in self.of("taken-back"):
            freed |= exchange & self.of("taken-back")
        freed = (freed - self.of("unfinished")) | Ranges.of([answer])
        return freed - self.of("revoked", "cleared", "omitted", "retold", "not-kept")
