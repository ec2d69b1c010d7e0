"""What stands in the text where something was removed."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

# A kind holds nothing that JSON escapes, so a placeholder reads the same at any depth of nesting.
PLACEHOLDER = re.compile(r'\[REDACTED:([^\[\]\\"\x00-\x1f]{1,100})\]')

_FILE = re.compile(r"file \S+, \d+ bytes")


class Finding(NamedTuple):
    start: int
    end: int
    kind: str


def placeholder(kind: str) -> str:
    return f"[REDACTED:{kind}]"


def file_kind(media_type: str, size: int) -> str:
    return f"file {media_type[:79]}, {size} bytes"


def count_placeholders(text: str) -> Counter[str]:
    """How many placeholders of each kind the text holds. Files of any type are one kind."""
    return Counter("file" if _FILE.fullmatch(kind) else kind for kind in PLACEHOLDER.findall(text))


def replace_findings(text: str, findings: Iterable[Finding]) -> str:
    """Put a placeholder over each finding, leaving earlier placeholders as they are.

    Findings that overlap become one, of the kind that starts first or, in a tie, was given first.
    """
    ordered = sorted(findings, key=lambda finding: finding.start)
    if not ordered:
        return text
    earlier = [match.span() for match in PLACEHOLDER.finditer(text)]
    pieces: list[str] = []
    done = 0
    for start, end, kind in ordered:
        before = bisect_right(earlier, (start, len(text)))
        if start == end or (before and end <= earlier[before - 1][1]):
            continue
        if start >= done:
            pieces += text[done:start], placeholder(kind)
        done = max(done, end)
    return "".join(pieces) + text[done:]
