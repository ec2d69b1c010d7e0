"""Telling what a person typed from what an agent injected beside it."""

import re
from itertools import groupby
from operator import itemgetter

from sayso.formats.parts import text_part
from sayso.formats.turn import Turn
from sayso.log.model import Part, Role


def context_pattern(tags: str, openings: str, summary: str) -> re.Pattern[str]:
    """Matches injected context at the start of a text: elements with these tags, or all of it."""
    elements = rf"(?:\s*<({tags})(?:\s[^>]*)?>.*?</\1>\s*)+"
    return re.compile(rf"{elements}|\s*(?:{openings}|(?P<summary>{summary})).*", re.DOTALL)


def without_context(turn: Turn, pattern: re.Pattern[str]) -> list[Turn]:
    """A user's turn, with what the agent injected into it moved to system turns."""
    if turn.role != "user":
        return [turn]
    spoken: list[tuple[Role, bool, Part]] = []
    for part in turn.parts:
        context = pattern.match(part["content"]) if part["type"] == "text" else None
        if context is None:
            spoken.append(("user", False, part))
            continue
        spoken.append(("system", bool(context["summary"]), text_part(context[0])))
        if typed := part["content"][context.end() :]:
            spoken.append(("user", False, text_part(typed)))
    by_role = groupby(spoken, itemgetter(0, 1))
    return [
        Turn(role, [part for *_, part in group], summary=summary)
        for (role, summary), group in by_role
    ]
