"""A message as consent sees it: no text, only its part in the conversation."""

from dataclasses import dataclass
from typing import Literal

from sayso.log.arrangement import Place, Span
from sayso.log.model import Role
from sayso.ranges import Ranges

Kind = Literal[
    "question",
    "answer",
    "result",  # of a tool
    "context",  # a system prompt, or what the app injected
    "summary",  # it retells other messages, or may
    "hider",  # an empty replacement
]
Fate = Literal[
    # Only the app let go of these, so a share still holds them.
    "earlier-answer",
    "summarised",
    "out-of-window",
    "replaced",
    # These stay home.
    "taken-back",
    "unfinished",
    "cleared",
]
KINDS: dict[Role, Kind] = {
    "user": "question",
    "assistant": "answer",
    "tool": "result",
    "system": "context",
}
REPLIES: tuple[Kind, ...] = ("answer", "result")
SPOKEN: tuple[Kind, ...] = ("question", *REPLIES)


@dataclass(eq=False, slots=True)
class Entry:
    seq: int
    kind: Kind
    digests: str
    place: Place
    turn: int | None = None  # the seq at which its question was first asked
    replaces: Span | None = None
    retells: Ranges | None = None  # it may retell any message among these seqs
    hidden_at: int | None = None  # the seq that hid it
    fate: Fate | None = None  # why it is hidden

    @property
    def is_spoken(self) -> bool:
        return self.kind in SPOKEN

    @property
    def is_inserted(self) -> bool:
        """Whether it took another's place or went in front of one, and was not just appended."""
        return self.place != (self.seq,)

    @property
    def retells_all_before_it(self) -> bool:
        """True of a summary that took nothing's place, such as a provider's."""
        return self.retells is not None and self.seq in self.retells

    def was_shown_at(self, seq: int) -> bool:
        return self.seq <= seq and (self.hidden_at is None or self.hidden_at > seq)
