"""The shape of one change to a conversation. Pure.

An app seldom says why its messages changed, so `summaries` and `fates` read that from the shape.
Where a shape allows two readings, they take the one that shares less.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sayso.consent.entries import Entry, Kind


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

    @property
    def is_plain_front(self) -> bool:
        """Whether the front went, and nothing but a system prompt came in its place."""
        only_context_came = all(entry.kind == "context" for entry in self.came)
        return self.is_front and self.following is not None and only_context_came


@dataclass
class Change:
    """The messages shown `before` and `after` one call, from some question on or from the top.

    In a `history`, new messages only take the places that were free. Otherwise the app itself said
    what each replaces.
    """

    before: Sequence[Entry]
    after: Sequence[Entry]
    is_history: bool
    earlier_copies: Callable[
        [Entry], list[Entry]
    ]  # of a new message: hidden ones that say the same

    def __post_init__(self) -> None:
        self.gaps = list(_gaps(self.before, self.after))
        self.gone = [entry for gap in self.gaps for entry in gap.gone]
        self.came = [entry for gap in self.gaps for entry in gap.came]
        self.marked = {entry for entry in self.came if entry.kind == "summary"}  # by their source


def count(entries: Iterable[Entry], *kinds: Kind) -> int:
    return sum(entry.kind in kinds for entry in entries)


def system_prompts(entries: Sequence[Entry]) -> set[Entry]:
    """The context that stands before any question."""
    prompts = set()
    for entry in entries:
        if entry.kind == "question":
            break
        if entry.kind == "context":
            prompts.add(entry)
    return prompts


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
