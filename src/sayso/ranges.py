"""Sets of sequence numbers, held as sorted, inclusive ranges."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Self

from pydantic_core import from_json, to_json

from sayso.errors import StorageError


class Ranges:
    """An immutable set of seqs. Work depends on the number of ranges, never on their width.

    The bounds lie in one flat list, so that a long set meets a short one by slicing.
    """

    __slots__ = ("_bounds",)

    def __init__(self, spans: Iterable[tuple[int, int]] = ()) -> None:
        bounds: list[int] = []
        for first, last in sorted(spans):
            if first > last:
                continue
            if bounds and first <= bounds[-1] + 1:
                bounds[-1] = max(last, bounds[-1])
            else:
                bounds += (first, last)
        self._bounds = bounds

    @classmethod
    def of(cls, seqs: Iterable[int]) -> Self:
        return cls((seq, seq) for seq in seqs)

    @classmethod
    def union(cls, many: Iterable["Ranges"]) -> Self:
        return cls(span for ranges in many for span in ranges)

    @classmethod
    def from_flat(cls, bounds: list[int]) -> Self:
        """Read `[first, last, first, last, ...]`."""
        return cls(zip(bounds[::2], bounds[1::2], strict=True))

    def flat(self) -> list[int]:
        return list(self._bounds)

    @classmethod
    def loads(cls, text: str) -> Self:
        """Read what `dumps` wrote."""
        try:
            bounds = from_json(text)
            if len(bounds) % 2 == 0 and sorted(bounds) == bounds and type(sum(bounds)) is int:
                return cls._with(bounds)
        except (ValueError, TypeError):
            pass
        raise StorageError("The database holds a corrupt range of seqs.")

    def dumps(self) -> str:
        return to_json(self._bounds).decode()

    @property
    def count(self) -> int:
        """How many seqs the set holds."""
        bounds = self._bounds
        return sum(bounds[1::2]) - sum(bounds[::2]) + len(bounds) // 2

    @property
    def hull(self) -> tuple[int, int] | None:
        """The lowest and the highest seq."""
        return (self._bounds[0], self._bounds[-1]) if self._bounds else None

    def between(self, first: int, last: int) -> "Ranges":
        """The seqs from `first` to `last`."""
        return self._with(self._bounds_between(first, last))

    def window(self, skip: int, take: int) -> "Ranges":
        """The `take` seqs that follow the lowest `skip`."""
        spans = []
        for first, last in self:
            if take <= 0:
                break
            width = last - first + 1
            if skip < width:
                taken = min(width - skip, take)
                spans.append((first + skip, first + skip + taken - 1))
                take -= taken
            skip = max(0, skip - width)
        return Ranges(spans)

    def __or__(self, other: "Ranges") -> "Ranges":
        ours, theirs = self._bounds, other._bounds
        if not (ours and theirs):
            return self if ours else other
        # Only the ranges from where the other set begins have to be merged.
        untouched = bisect_left(ours, theirs[0] - 1) // 2 * 2
        merged = Ranges([*self._with(ours[untouched:]), *other])
        return self._with(ours[:untouched] + merged._bounds)

    def __sub__(self, other: "Ranges") -> "Ranges":
        if not (self._bounds and other._bounds):
            return self
        first, end = self._bounds[0], self._bounds[-1]
        kept: list[int] = []
        for gone_first, gone_last in other.between(first, end):
            kept += self._bounds_between(first, gone_first - 1)
            first = gone_last + 1
        return self._with(kept + self._bounds_between(first, end))

    def __and__(self, other: "Ranges") -> "Ranges":
        shorter, longer = sorted((self, other), key=lambda ranges: len(ranges._bounds))
        return self._with([bound for span in shorter for bound in longer._bounds_between(*span)])

    def __contains__(self, seq: int) -> bool:
        return bool(self._bounds_between(seq, seq))

    def __iter__(self) -> Iterator[tuple[int, int]]:
        bounds = iter(self._bounds)
        return zip(bounds, bounds, strict=True)

    def __bool__(self) -> bool:
        return bool(self._bounds)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ranges) and self._bounds == other._bounds

    def __hash__(self) -> int:
        return hash(tuple(self._bounds))

    def __repr__(self) -> str:
        return f"Ranges({list(self)})"

    @classmethod
    def _with(cls, bounds: list[int]) -> Self:
        ranges = cls.__new__(cls)
        ranges._bounds = bounds
        return ranges

    def _bounds_between(self, first: int, last: int) -> list[int]:
        if first > last:
            return []
        start = bisect_left(self._bounds, first) // 2 * 2
        stop = (bisect_right(self._bounds, last) + 1) // 2 * 2
        bounds = self._bounds[start:stop]
        if bounds:
            bounds[0], bounds[-1] = max(bounds[0], first), min(bounds[-1], last)
        return bounds
