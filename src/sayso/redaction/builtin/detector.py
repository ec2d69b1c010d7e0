"""A way to find one kind of thing, with a cheap test for whether it is worth looking."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from sayso.redaction.placeholders import Finding

# A pattern that `trigger_for` reads must spell these things in exactly these ways.
# There, START must come just before a letter or a digit; START_OR_SIGN may come before anything.
START = r"(?<![A-Za-z0-9])"
START_OR_SIGN = r"(?<![0-9A-Za-z])"
END = r"(?![A-Za-z0-9])"
BLANK = r"[ \t]"
SPACE = r"[ \t\r\n]"
QUOTE = r"""["'`]"""

_IN_STORED_TEXT = {
    # With a word boundary, not a class of characters, RE2 builds its states in half the time.
    START: r"(?:\b|_|\\[bfnrt])",
    START_OR_SIGN: r"(?:^|[^A-Za-z0-9]|\\[bfnrt])",
    END: r"(?:$|[^A-Za-z0-9])",
    BLANK: r"(?: |\t|\\+t)",
    SPACE: r"(?:\s|\\+[nrt])",
    QUOTE: rf"(?:\\*{QUOTE}|[\x{{2018}}\x{{2019}}\x{{201c}}-\x{{201e}}])",
}


@dataclass(frozen=True)
class Detector:
    """`trigger` is an RE2 pattern that matches wherever `find` would find anything.

    That must hold for the text itself and for the text under any layers of JSON escaping.
    `find` must take linear time, so its patterns repeat possessively or within bounds.
    """

    trigger: str
    find: Callable[[str], Iterable[Finding]]
    reads_backslashes: bool = False


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Patterns are compiled on first use, to keep importing cheap."""
    return re.compile(pattern, re.ASCII)


def trigger_for(pattern: str) -> str:
    """Widen a Python pattern to one for RE2 that also matches its JSON-escaped forms."""
    for plain, stored in _IN_STORED_TEXT.items():
        pattern = pattern.replace(plain, stored)
    pattern = re.sub(r"\(\?<?[!=](?:\\.|[^()\\])*\)", "", pattern)  # lookarounds
    pattern = re.sub(r"(?<!\\)([*+?}])\+", r"\1", pattern)  # possessive repeats
    # Escapes lengthen the text, and counting costs RE2 a state for each step.
    return re.sub(r"\{(\d+),\d{2,}\}", r"{\1,}", pattern)


def label_trigger_for(name: str) -> str:
    """Matches where a JSON string that ends in `name` is a key, or stands beside a value."""
    return trigger_for(rf'{name}\\*"{SPACE}*[:,}}]')


def by_pattern(
    kind: str,
    pattern: str,
    accept: Callable[[str], object] = bool,
    *,
    trigger: str | None = None,
) -> Detector:
    """Finds the last group that `pattern` captures, wherever `accept` agrees."""

    def find(text: str) -> Iterator[Finding]:
        for match in compiled(pattern).finditer(text):
            group = match.lastindex or 0
            if accept(match[group]):
                yield Finding(*match.span(group), kind)

    return Detector(trigger_for(trigger or pattern), find)


def text_before(text: str, position: int, length: int = 64) -> str:
    return text[max(position - length, 0) : position]
