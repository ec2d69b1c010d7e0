"""Reading one change to a conversation: who hid what, and which new messages may retell it. Pure.

An app seldom says why its messages changed, so the reason is read from the shape of the change.
Where a shape allows two readings, the one that shares less is taken.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from sayso.consent.entries import REPLIES, Entry, Fate


@dataclass
class Gap:
    """What changed between two messages that stay."""

    is_front: bool  # no question stands before it
    gone: list[Entry] = field(default_factory=list)
    came: list[Entry] = field(default_factory=list)
    following: Entry | None = None  # None at the end of the conversation
    is_summarised: bool = False

    @property
    def is_reworded(self) -> bool:
        """Whether each message that went gave its place to one of its own kind."""
        kinds = [entry.kind for entry in self.gone if entry.kind != "context"]
        came = [entry for entry in self.came if entry.kind != "context"]
        is_in_place = all(entry.is_inserted for entry in came)
        return bool(came) and is_in_place and kinds == [entry.kind for entry in came]


@dataclass
class Change:
    """The messages shown `before` and `after` one call, from some question on or from the top.

    In a `history`, new messages only take the places that were free. Otherwise the app itself said
    what each replaces.
    """

    before: Sequence[Entry]
    after: Sequence[Entry]
    is_history: bool
    was_shown_before: Callable[[Entry], bool]  # whether a new message is a hidden one that returns

    def __post_init__(self) -> None:
        self.gaps = list(_gaps(self.before, self.after))
        self.gone = [entry for gap in self.gaps for entry in gap.gone]
        self.came = [entry for gap in self.gaps for entry in gap.came]
        self.marked = {entry for entry in self.came if entry.kind == "summary"}  # by their source

    @property
    def brings_new_turn(self) -> bool:
        if not self.is_history:  # it takes two calls: the question, then the hiding
            return bool(self.after) and self.after[-1].kind == "question"
        end = self.gaps[-1]
        return _any_spoken(end.came) and not _any_spoken(end.gone)

    def name_summaries(self) -> None:
        """Find the new messages that are summaries, and the gaps that one of them accounts for."""
        if self.is_history:
            self._name_surplus_context()
        elif self.came and not _is_plain_edit(self.came[0], self.gone):
            self.came[0].kind = "summary"
        for gap in self.gaps:
            if self.is_history:
                self._name_in_history(gap)
            else:
                gap.is_summarised = any(entry.kind == "summary" for entry in self.came)
            # After a provider's summary of all so far, an app drops what came before it.
            if _is_plain_front(gap) and gap.following and gap.following.retells_all_before_it:
                gap.is_summarised = True

    def decide_fates(self, *, brings_new_turn: bool, unfinished: Collection[int]) -> dict[int, int]:
        """Give each message that went its fate.

        Returns the turns that were only appended again, by the seq of their question's new copy.
        """
        moved = _moved_turns(self.gaps[-1])
        by_person = []
        for gap in self.gaps:
            if gap.is_summarised:
                _let_go(gap, "summarised")
            elif brings_new_turn and _is_plain_front(gap):
                _let_go(gap, "out-of-window")
            else:
                by_person.append(gap)
        self._take_back(by_person, set(moved.values()), unfinished)
        return moved

    def may_retell(self) -> Iterator[tuple[Entry, Gap]]:
        """The new summaries, and whatever else stands where an app would put one."""
        for gap in self.gaps:
            opening = set(_opening(gap) if gap.gone or gap.is_front else ())
            for entry in gap.came:
                if entry.kind == "summary" or (
                    entry in opening and not self.was_shown_before(entry)
                ):
                    yield entry, gap

    def _name_surplus_context(self) -> None:
        """As earlier turns go, a system message that is no other's successor is their summary."""
        earlier = (gap.gone for gap in self.gaps if gap.following)
        if not any(entry.kind in ("question", "summary") for gone in earlier for entry in gone):
            return
        prompts = _system_prompts(self.before) | _system_prompts(self.after)
        came = [entry for entry in self.came if entry.kind == "context"]
        gone = [entry for entry in self.gone if entry.kind == "context"]
        surplus = [entry for entry in came if entry in prompts][sum(e in prompts for e in gone) :]
        injected = [entry for entry in came if entry not in prompts]
        if len(injected) > sum(entry not in prompts for entry in gone):
            surplus += injected
        for entry in surplus:
            entry.kind = "summary"

    def _name_in_history(self, gap: Gap) -> None:
        came = [entry for entry in gap.came if entry.kind != "context"]
        if gap.following is None:
            # At the end, only a known summary of everything tells a compaction from a rewind.
            gap.is_summarised = gap.is_front and bool(came) and came[0] in self.marked
            return
        if gap.is_reworded and came[0].is_spoken:
            return
        unknown = [entry for entry in came if entry.is_spoken and not self.was_shown_before(entry)]
        # Several messages, or one that is answered, could also be the person's own edits.
        is_lone = len(came) == 1 and gap.following.kind not in REPLIES
        gap.is_summarised = any(entry.kind == "summary" for entry in came) or (
            is_lone and bool(unknown)
        )
        for entry in unknown:
            entry.kind = "summary"

    def _take_back(self, gaps: list[Gap], moved: set[int], unfinished: Collection[int]) -> None:
        ended = {e.turn for gap in gaps for e in gap.gone if e.kind == "question"} - moved
        standing = {entry.turn for entry in self.after if entry.is_spoken} - ended - {None}
        prompts = _system_prompts(self.before)
        for gap in gaps:
            is_resummarised = gap.following and any(e.kind == "summary" for e in gap.came)
            is_before_ended = False  # what was looked up for a question can stand in front of it
            for entry in reversed(gap.gone):
                if entry.is_spoken:
                    is_before_ended = entry.kind == "question" and entry.turn in ended
                if entry.seq in unfinished:
                    entry.fate = "unfinished"
                elif entry.kind == "context":
                    goes_too = entry.turn in ended or (is_before_ended and entry not in prompts)
                    entry.fate = "taken-back" if goes_too else "replaced"
                elif entry.kind == "summary":
                    # A provider's summary goes with its answer, and hides nothing of its own.
                    is_replaced = is_resummarised or entry.retells_all_before_it
                    entry.fate = "replaced" if is_replaced else "taken-back"
                elif entry.turn in moved:
                    entry.fate = "replaced"
                else:
                    entry.fate = "earlier-answer" if entry.turn in standing else "taken-back"


def is_unanswered(turn: Sequence[Entry], at: int) -> bool:
    """Whether, at that seq, an answer had gone from a turn and none had come after it."""
    gone = [e.place[0] for e in turn if e.fate == "earlier-answer" and (e.hidden_at or 0) <= at]
    answers = [e.place[0] for e in turn if e.kind == "answer" and e.was_shown_at(at)]
    return max(gone, default=-1) > max(answers, default=-1)


def _gaps(before: Sequence[Entry], after: Sequence[Entry]) -> Iterator[Gap]:
    """One in front of each message that stays, where anything changed, and one at the end."""
    staying = set(before) & set(after)
    old = iter(before)
    gap = Gap(is_front=True)
    for entry in after:
        if entry not in staying:
            gap.came.append(entry)
            continue
        gap.gone, gap.following = list(iter(old.__next__, entry)), entry
        if gap.gone or gap.came:
            yield gap
        gap = Gap(is_front=gap.is_front and entry.kind != "question")
    gap.gone = list(old)
    yield gap


def _is_plain_edit(new: Entry, gone: Sequence[Entry]) -> bool:
    """A replacement is a compaction, unless it only rewords one question or the app's context."""
    kinds = [entry.kind for entry in gone]
    if new.replaces is None:
        return new.kind == "context" or not new.is_inserted
    if new.kind == "context":
        return set(kinds) == {"context"}
    return new.kind == "question" and kinds == ["question"]


def _is_plain_front(gap: Gap) -> bool:
    only_context_came = all(entry.kind == "context" for entry in gap.came)
    return gap.is_front and gap.following is not None and only_context_came


def _let_go(gap: Gap, fate: Fate) -> None:
    for entry in gap.gone:
        entry.fate = "replaced" if entry.kind == "context" else fate


def _moved_turns(end: Gap) -> dict[int, int]:
    """When an earlier answer changes, `sync` appends the later turns again, word for word."""
    earlier: dict[tuple[str, ...], list[int]] = {}
    for question, words in _turns(end.gone):
        if question.turn is not None:
            earlier.setdefault(words, []).append(question.turn)
    return {
        question.seq: earlier[words].pop(0)
        for question, words in _turns(end.came)
        if earlier.get(words)
    }


def _turns(entries: Sequence[Entry]) -> Iterator[tuple[Entry, tuple[str, ...]]]:
    """Each question, with the digests of it and of its replies."""
    spoken = [entry for entry in entries if entry.is_spoken]
    starts = [at for at, entry in enumerate(spoken) if entry.kind == "question"]
    for start, stop in pairwise([*starts, len(spoken)]):
        yield spoken[start], tuple(entry.digests for entry in spoken[start:stop])


def _opening(gap: Gap) -> list[Entry]:
    """What came before the gap's first real question, which is the last of several in a row."""
    opening: list[Entry] = []
    for kind, group in groupby(gap.came, lambda entry: entry.kind):
        run = list(group)
        if kind == "question":
            return opening + run[:-1]
        if kind in REPLIES and not gap.is_front:
            break
        opening += run
    return opening


def _system_prompts(entries: Sequence[Entry]) -> set[Entry]:
    prompts = set()
    for entry in entries:
        if entry.kind == "question":
            break
        if entry.kind == "context":
            prompts.add(entry)
    return prompts


def _any_spoken(entries: Sequence[Entry]) -> bool:
    return any(entry.is_spoken for entry in entries)
