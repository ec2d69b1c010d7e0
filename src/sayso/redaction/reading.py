"""A text with some of its spellings made plain, and the way back to the original."""

import re
from bisect import bisect_left
from collections.abc import Callable

from sayso.redaction.placeholders import Finding


class Reading:
    """`text` is the original with `plain(match)` in place of each match of `pattern`.

    It is only ever searched. What leaves is the original, less what was found.
    """

    def __init__(
        self, original: str, pattern: re.Pattern[str], plain: Callable[[re.Match[str]], str]
    ) -> None:
        self._plain = plain
        self._positions: list[int] = []
        self._removed = [0]
        self.text = pattern.sub(self._replace, original)

    def in_original(self, finding: Finding) -> Finding:
        return Finding(*self.span_in_original(finding.start, finding.end), finding.kind)

    def span_in_original(self, start: int, end: int) -> tuple[int, int]:
        start, end = (at + self._removed[bisect_left(self._positions, at)] for at in (start, end))
        return start, end

    def _replace(self, match: re.Match[str]) -> str:
        plain = self._plain(match)
        if shorter_by := len(match[0]) - len(plain):
            self._positions.append(match.start() - self._removed[-1])
            self._removed.append(self._removed[-1] + shorter_by)
        return plain
