"""Arrange spans as a tree on one time axis. Their parents and times may be anything."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_high

from sayso.formats.span_figures import Tokens, duration_in_words, tokens_of
from sayso.log.spans import Span

_ONE_DAY = 86_400 * 10**9


@dataclass(frozen=True, eq=False)
class Step:
    """`start` and `length` are shares of the axis. `start` is None if the times fit no other."""

    span: Span
    parent: "Step | None"
    depth: int
    start: float | None
    length: float

    @property
    def lacks_parent(self) -> bool:
        return self.parent is None and self.span.parent_span_id is not None


@dataclass(frozen=True)
class Waterfall:
    """Each step comes after its parent, and siblings in order of their start."""

    steps: tuple[Step, ...]
    start_nanos: int
    nanos: int

    @property
    def errors(self) -> int:
        return sum(step.span.status == "error" for step in self.steps)

    @property
    def tokens(self) -> Tokens:
        """An agent's span repeats the sum of those below it, so only the lowest count."""
        counted, has_count_below = [], set()
        for step in reversed(self.steps):
            tokens = tokens_of(step.span)
            if tokens and step not in has_count_below:
                counted.append(tokens)
            if tokens or step in has_count_below:
                has_count_below.add(step.parent)
        stated = ([n for n in counts if n is not None] for counts in zip(*counted, strict=True))
        return Tokens(*(sum(counts) if counts else None for counts in stated))

    def offset(self, nanos: int) -> str:
        """A moment in words, counted from the start of the axis."""
        return f"{'+' * (nanos >= self.start_nanos)}{duration_in_words(nanos - self.start_nanos)}"


def waterfall_of(spans: Sequence[Span]) -> Waterfall:
    """`spans` is not empty, and no two have the same ids."""
    # One wrong clock must not flatten every other bar.
    middle = median_high(time for span in spans for time in (span.start_nanos, span.end_nanos))

    def is_near(span: Span) -> bool:
        return middle - _ONE_DAY <= span.start_nanos and span.end_nanos <= middle + _ONE_DAY

    near = list(filter(is_near, spans)) or list(spans)
    first, last = min(s.start_nanos for s in near), max(s.end_nanos for s in near)
    nanos = max(last - first, 1)
    steps: list[Step] = []
    for span, above in _in_tree_order(spans):
        parent = None if above is None else steps[above]
        is_on_axis = first <= span.start_nanos and span.end_nanos <= last
        start = (span.start_nanos - first) / nanos if is_on_axis else None
        length = (span.end_nanos - span.start_nanos) / nanos
        steps.append(Step(span, parent, parent.depth + 1 if parent else 0, start, length))
    return Waterfall(tuple(steps), first, last - first)


def _in_tree_order(spans: Sequence[Span]) -> Iterator[tuple[Span, int | None]]:
    """Each with the position of its parent in this order."""
    ordered = sorted(spans, key=lambda span: (span.start_nanos, -span.end_nanos))
    numbers = {(span.trace_id, span.span_id): number for number, span in enumerate(ordered)}
    children = defaultdict(list)
    for number, span in enumerate(ordered):
        children[numbers.get((span.trace_id, span.parent_span_id or ""))].append(number)
    placed: set[int] = set()
    # What no root reaches is in a cycle or below one, and its earliest span serves as a root.
    for root in (*children[None], *range(len(ordered))):
        waiting: list[tuple[int, int | None]] = [(root, None)]
        while waiting:
            number, above = waiting.pop()
            if number not in placed:
                waiting += ((child, len(placed)) for child in reversed(children[number]))
                placed.add(number)
                yield ordered[number], above
