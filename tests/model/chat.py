"""The oracle's picture of a conversation. It shares no code with Sayso.

It is told what the person and the app meant to do, where Sayso has to read that from the messages.
Every text has a mark, and a summary carries the marks of all that it replaces.
"""

from dataclasses import dataclass, field, replace


@dataclass(eq=False)
class Text:
    """One stored copy of a message or an event."""

    mark: int
    role: str  # also: call, compaction (inside an answer), event, bookkeeping, span
    carries: frozenset = frozenset()
    sources: tuple = ()  # what it retells
    might_retell: tuple = ()  # what Sayso cannot know that it does not retell
    about: tuple = ()  # of a span: the question, and the replies that its trace made
    id: str | None = None
    seq: int | None = None
    replaces: tuple = ()
    is_rateable: bool = False
    is_taken_back: bool = False
    is_cleared: bool = False
    is_doubtful: bool = False  # Sayso cannot tell whether it may go, so it need not

    @property
    def words(self):
        retold = "".join(f" m{mark}x" for mark in sorted(self.carries))
        return f"These are the words of own{self.mark}x.{retold}"

    def copy(self):
        return replace(
            self, id=None, seq=None, is_taken_back=False, is_cleared=False, is_doubtful=False
        )


@dataclass(eq=False)
class Turn:
    shown: list = field(default_factory=list)  # the question first
    members: list = field(default_factory=list)  # all that was ever logged for it, in order
    kept_replies: tuple = ()  # those that stayed when its question was reworded
    returned_at: int = 0  # how many members it had when a window widened to hold it again


@dataclass(eq=False)
class Chat:
    prompt: Text | None = None
    summary: Text | None = None
    turns: list = field(default_factory=list)  # those on show
    fallen: list = field(default_factory=list)  # off the front of a window, and free to return
    let_go: list = field(default_factory=list)  # every turn that fell off or was summarised
    every_turn: list = field(default_factory=list)
    texts: list = field(default_factory=list)
    windowed: list = field(default_factory=list)  # texts that ever fell off, since the last clear
    revoked: set = field(default_factory=set)  # marks
    omitted: set = field(default_factory=set)
    masked: set = field(default_factory=set)
    branch: tuple | None = None  # what a regeneration left, to flip back to
    is_bookkeeping_doubtful: bool = False

    @property
    def shown(self):
        head = [text for text in (self.prompt, self.summary) if text]
        return [*head, *(text for turn in self.turns for text in turn.shown)]

    def turn_of(self, text):
        return next(turn for turn in self.every_turn if text in turn.members)

    def take_back(self, turns):
        for turn in turns:
            for text in turn.members:
                text.is_taken_back = True

    def clear(self):
        for text in self.texts:
            text.is_cleared = True
        self.summary = self.branch = None
        self.turns, self.fallen, self.let_go, self.windowed = [], [], [], []

    def revoke(self):
        self.revoked |= {text.mark for text in self.texts}

    def is_home(self, text):
        if self._is_sealed(text) or text.is_taken_back:
            return True
        if text.role == "span":
            return any(map(self.is_home, text.about))
        if text.role == "bookkeeping":
            return any(self.is_home(other) for other in self.texts if other.role != text.role)
        return any(self._is_nowhere_shareable(mark) for mark in text.carries)

    def is_doubtful(self, text):
        if text.role == "bookkeeping":
            others = (other for other in self.texts if other.role != text.role)
            return self.is_bookkeeping_doubtful or any(map(self.is_doubtful, others))
        sources = (*text.sources, *text.might_retell)
        return text.is_doubtful or any(self.is_home(s) or self.is_doubtful(s) for s in sources)

    def share(self, level, answer, *, is_rating):
        """The texts that may go with feedback, and those of them that must."""
        if level in ("none", "feedback"):
            return set(), set()
        turn = self.turn_of(answer) if answer else next(reversed(self.turns), Turn())
        end = turn.members.index(answer) + 1 if answer else None
        exchange = self._with_spans(turn.members[:end])
        may = {t for t in (self.texts if level == "session" else exchange) if not self.is_home(t)}
        freed = self.freed_by_rating(answer) if is_rating else set()
        # Sayso does not tie a turn that returned to a window to its first copy.
        is_apart = (end or len(turn.members)) > turn.returned_at
        unlinked = set(turn.members[: turn.returned_at] if is_apart else ())
        unlinked = set(self._with_spans(unlinked))
        # A trace that went on after the rated message is about more than this exchange.
        unlinked |= {text for text in exchange if text.about and text.about[-1] not in exchange}
        must = (may if level == "session" else may - unlinked) | (freed - unlinked)
        return may | freed, {text for text in must if not self.is_doubtful(text)}

    def freed_by_rating(self, answer):
        """A rating of an answer that was taken back shares its exchange."""
        if not answer.is_taken_back:
            return set()
        members = self.turn_of(answer).members
        exchange = self._with_spans(members[: members.index(answer) + 1])
        return {t for t in exchange if not any(map(self._is_sealed, (t, *t.about)))}

    def _with_spans(self, exchange):
        """However late they ended, those of each trace that made one of its replies."""
        spans = (text for text in self.texts if any(t in exchange for t in text.about[1:]))
        return [*exchange, *spans]

    def _is_sealed(self, text):
        return text.mark in self.revoked or text.mark in self.omitted or text.is_cleared

    def _is_nowhere_shareable(self, mark):
        return all(self.is_home(text) for text in self.texts if text.mark == mark)
