"""Which messages of a log are shown, and in what order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from math import inf

Span = tuple[int, int]
# A message stands at `(its seq,)`, or where another stood. `(5, 9)` is just in front of `(5,)`.
Place = tuple[int, ...]
_MAX_PLACE_DEPTH = 1000  # keeps a hostile chain of insertions from taking quadratic memory


class Arrangement:
    """Takes messages in seq order, beginning with some that are already `shown`.

    A replacement hides the messages in its range, and earlier replacements of part of that range.
    It stands where the first of them stood. A message with `before` stands in front of that seq.
    """

    def __init__(self, shown: Iterable[tuple[int, Place, Span | None]] = ()) -> None:
        self._shown: list[tuple[int, Place]] = []  # in seq order
        self._replacements: list[tuple[int, int, int]] = []  # (first, last, seq), sorted
        for seq, place, replaces in shown:
            self._shown.append((seq, place))
            if replaces:
                self._replacements.append((*replaces, seq))
        self._shown.sort()
        self._replacements.sort()

    def add(
        self, seq: int, replaces: Span | None, before: int | None, *, is_empty: bool
    ) -> tuple[Place, list[int]]:
        """Returns where the message stands, and the seqs that it hides."""
        place: Place = (seq,)
        hidden: list[tuple[int, Place]] = []
        if replaces:
            hidden = self._replace(*replaces)
            place = min((place for _, place in hidden), key=_sort_key, default=(replaces[0],))
        elif before is not None and (following := self._shown[self._between(before, before)]):
            place = following[0][1][:_MAX_PLACE_DEPTH] + place
        if not is_empty:
            self._shown.append((seq, place))
            if replaces:
                at = bisect_left(self._replacements, replaces)
                self._replacements.insert(at, (*replaces, seq))
        return place, [hidden_seq for hidden_seq, _ in hidden]

    def order(self) -> list[int]:
        """The seqs that are shown, from the top of the conversation."""
        return [seq for seq, _ in sorted(self._shown, key=lambda shown: _sort_key(shown[1]))]

    def _replace(self, first: int, last: int) -> list[tuple[int, Place]]:
        hidden = self._hide(first, last)
        starting_inside = slice(
            bisect_left(self._replacements, (first,)), bisect_left(self._replacements, (last + 1,))
        )
        earlier = self._replacements[starting_inside]
        for _, end, seq in earlier:
            if end <= last:
                hidden += self._hide(seq, seq)
        self._replacements[starting_inside] = [each for each in earlier if each[1] > last]
        return hidden

    def _hide(self, first: int, last: int) -> list[tuple[int, Place]]:
        inside = self._between(first, last)
        hidden = self._shown[inside]
        del self._shown[inside]
        return hidden

    def _between(self, first: int, last: int) -> slice:
        return slice(
            bisect_left(self._shown, first, key=lambda shown: shown[0]),
            bisect_right(self._shown, last, key=lambda shown: shown[0]),
        )


def _sort_key(place: Place) -> tuple[float, ...]:
    return (*place, inf)
