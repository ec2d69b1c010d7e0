"""Citations that a chat program writes into an answer as marks for its own page to draw."""

import re
from collections.abc import Callable
from typing import Any

from sayso.formats.citations import cited
from sayso.log.model import Part

# Every mark holds one of these, and they are far quicker to look for than a pattern.
_SIGNS = (*"\ue200\ue201\ue202\ue203\ue204\ue206†", "\\ue20")

Source = dict[str, Any]
Resolve = Callable[
    [re.Match[str]], tuple[str, list[Source]]
]  # the words to show, and what is cited


def without_marks(part: Part, marks: re.Pattern[str], resolve: Resolve) -> Part:
    """A text part with each mark turned into words, and its sources kept as citations."""
    if part["type"] not in ("text", "reasoning") or not any(
        sign in part["content"] for sign in _SIGNS
    ):
        return part
    pieces, citations, length = [], [], 0
    marked, at = part["content"], 0
    for mark in marks.finditer(marked):
        words, sources = resolve(mark)
        before = marked[at : mark.start()]
        stands_alone = not words and not marked[mark.end() : mark.end() + 1].isalnum()
        before = before.rstrip(" ") if stands_alone else before
        start, length, at = length + len(before), length + len(before) + len(words), mark.end()
        citations += [source | {"start_index": start, "end_index": length} for source in sources]
        pieces += [before, words]
    return cited(part | {"content": "".join(pieces) + marked[at:]}, citations)
