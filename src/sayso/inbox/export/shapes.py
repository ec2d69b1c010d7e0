"""The keys and types that rows have, from which a loader infers a file's columns."""

import re
from typing import Any

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?")  # a type of its own
_ELEMENT = None  # the key of a list's elements
_SCALARS = frozenset({"str", "timestamp", "int", "float", "bool"})


class Shape:
    """All that was seen at one place in the rows.

    Where objects with different keys meet, Hugging Face `datasets` keeps plain JSON. Anything fits
    there from then on, so nothing more is noted, and a shape stays small.
    """

    def __init__(self) -> None:
        self._kinds: set[str | frozenset[str]] = set()
        self._inner: dict[str | None, Shape] = {}
        self._is_free = False

    def add(self, value: Any) -> None:
        if value is None or self._is_free:
            return
        if isinstance(value, dict):
            self._note({frozenset(value)})
            for key, item in () if self._is_free else value.items():
                self.at(key).add(item)
        elif isinstance(value, list):
            self._note({"list"})
            for item in () if self._is_free else value:
                self.at(_ELEMENT).add(item)
        else:
            is_time = isinstance(value, str) and _TIMESTAMP.fullmatch(value)
            self._note({"timestamp" if is_time else type(value).__name__})

    def at(self, key: str | None) -> "Shape":
        if key not in self._inner:
            self._inner[key] = Shape()
        return self._inner[key]

    def widen(self, other: "Shape") -> bool:
        """Take in another shape. Returns whether that held anything new."""
        if self._is_free:
            return False
        is_new = not (other._kinds <= self._kinds and other._inner.keys() <= self._inner.keys())
        self._note(other._kinds)
        for key, inner in () if self._is_free else other._inner.items():
            is_new |= self.at(key).widen(inner)
        return is_new

    def _note(self, kinds: set[str | frozenset[str]]) -> None:
        self._kinds |= kinds
        if frozenset() in kinds or (len(self._kinds) > 1 and not self._kinds <= _SCALARS):
            self._is_free, self._inner = True, {}
