"""Telling what a person typed from what an agent injected beside it."""

import re
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from sayso.formats.parts import text_part
from sayso.formats.turn import Turn
from sayso.log.model import Part, Role


def context_pattern(tags: str, openings: str, summary: str) -> re.Pattern[str]:
    """Matches injected context at the start of a text: elements with these tags, or all of it."""
    elements = rf"(?:\s*<({tags})(?:\s[^>]*)?>.*?</\1>\s*)+"
    return re.compile(rf"{elements}|\s*(?:{openings}|(?P<summary>{summary})).*", re.DOTALL)


def without_context(turn: Turn, pattern: re.Pattern[str], typed: Sequence[str] = ()) -> list[Turn]:
    """A user's turn, with what the agent injected into it moved to system turns.

    Texts that the file shows were `typed` stay the person's, whatever they look like.
    """
    if turn.role != "user" or not turn.parts:
        return [turn]
    spoken: list[tuple[Role, bool, Part]] = []
    for part in turn.parts:
        context = _context(part["content"], pattern, typed) if part["type"] == "text" else None
        if context is None:
            spoken.append(("user", False, part))
            continue
        spoken.append(("system", bool(context["summary"]), text_part(context[0])))
        if rest := part["content"][context.end() :]:
            spoken.append(("user", False, text_part(rest)))
    by_role = groupby(spoken, itemgetter(0, 1))
    return [
        Turn(role, [part for *_, part in group], summary=summary)
        for (role, summary), group in by_role
    ]


def _context(words: str, pattern: re.Pattern[str], typed: Sequence[str]) -> re.Match[str] | None:
    for own in filter(None, map(str.strip, typed)):
        if words.rstrip().endswith(own):
            start = len(words.rstrip()) - len(own)
            if not words[:start].strip():
                return None
            if in_front := pattern.fullmatch(words, 0, start):
                return in_front
    return pattern.match(words)
