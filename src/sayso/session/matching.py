"""Which of a session's messages a new history still holds.

A history may spell a message in another form than it was stored in: `to_openai` joins the items of
one answer and leaves out reasoning. So messages are compared as that function renders them, first a
whole reply at a time, and then in smaller pieces wherever that found no match.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from sayso.formats import read_item, to_openai
from sayso.formats.parts import text_part
from sayso.formats.turn import Turn
from sayso.log.model import Part
from sayso.session.align import align

_INVENTED_ID = re.compile(r'"call_sayso_\d+"')
_FOLLOWER = Turn("user", [text_part(".")])
_REPLYING = ("assistant", "tool")


class Match(NamedTuple):
    """Stored messages that stay, and the turns of the history that stand for them."""

    old: range
    new: range


def find_matches(old: Sequence[Turn], new: Sequence[Turn]) -> list[Match]:
    """Matches, ascending on both sides."""
    if len(old) <= len(new) and all(map(_is_same, old, new)):
        return [Match(range(at, at + 1), range(at, at + 1)) for at in range(len(old))]
    return list(_match(old, new, Match(range(len(old)), range(len(new))), 0))


def counterparts(old: Sequence[Turn], new: Sequence[Turn], match: Match) -> list[int]:
    """For each turn of the match, the index of the stored message that it stands for."""
    if len(match.old) == 1:
        return [match.old.start] * len(match.new)
    holders: dict[str, list[int]] = {}  # by role and by part, the earliest last
    for index in reversed(match.old):
        for key in (old[index].role, *map(_key, old[index].parts)):
            holders.setdefault(key, []).append(index)
    found = []
    for turn in (new[index] for index in match.new):
        # In a joined answer, the text is what a person would rate.
        parts = sorted(turn.parts, key=lambda part: part["type"] != "text")
        if holding := next(filter(None, (holders.get(_key(part)) for part in parts)), None):
            found.append(holding.pop())
        else:
            found.append(holders.get(turn.role, match.old[-1:])[0])
    return found


class _Piece:
    """Consecutive turns of one side."""

    def __init__(self, turns: Sequence[Turn], span: range, *, is_passed: bool = False) -> None:
        self.span = span
        self.turns = turns[span.start : span.stop]
        self._is_passed = is_passed  # by a later message

    @cached_property
    def rendered(self) -> list[Turn]:
        """As it renders once it is passed, when its unanswered calls get empty results."""
        if len(self.turns) == 1 and _is_plain_text(self.turns[0]):
            return list(self.turns)
        return _read_back([*self.turns, _FOLLOWER])[:-1]

    @cached_property
    def key(self) -> str:
        return _key([(turn.role, turn.parts) for turn in self.rendered or self.turns])

    def holds(self, other: "_Piece") -> bool:
        """Whether `other`, whose key is the same, says nothing more than this piece does."""
        if len(self.turns) == len(other.turns) and all(map(_is_same, self.turns, other.turns)):
            return True
        bare = _read_back(self.turns)
        if len(bare) > len(_read_back(other.turns)):  # an empty result was taken away
            return False
        rendered = self.rendered if self._is_passed and other._is_passed else bare
        known = set(map(_key, _parts([*self.turns, *rendered])))
        return known.issuperset(map(_key, _parts(other.turns)))


def _replies(turns: Sequence[Turn], span: range) -> list[_Piece]:
    pieces = [
        _Piece(turns, run, is_passed=run.stop < len(turns))
        for run in _runs(span, lambda at: turns[at].role in _REPLYING or str(at))
    ]
    # System messages come and go, so they must not decide how the conversation lines up.
    return [piece for piece in pieces if piece.turns[0].role != "system" and piece.rendered]


def _steps(turns: Sequence[Turn], span: range) -> list[_Piece]:
    pieces = (_Piece(turns, run) for run in _runs(span, lambda at: turns[at].role))
    return [piece for piece in pieces if piece.turns[0].role in _REPLYING and piece.rendered]


def _messages(turns: Sequence[Turn], span: range) -> list[_Piece]:
    return [_Piece(turns, range(at, at + 1)) for at in span]


_CUTS = (_replies, _steps, _messages)


def _match(old: Sequence[Turn], new: Sequence[Turn], gap: Match, level: int) -> Iterator[Match]:
    if level == len(_CUTS) or not (gap.old and gap.new):
        if _is_only_unrendered(old, new, gap):
            yield Match(gap.old, range(gap.new.start, gap.new.start))
        return
    stored, given = _CUTS[level](old, gap.old), _CUTS[level](new, gap.new)
    old_at, new_at = gap.old.start, gap.new.start
    for i, j in align([piece.key for piece in stored], [piece.key for piece in given]):
        if stored[i].holds(given[j]):
            found = Match(stored[i].span, given[j].span)
            skipped = Match(range(old_at, found.old.start), range(new_at, found.new.start))
            yield from _match(old, new, skipped, level + 1)
            yield found
            old_at, new_at = found.old.stop, found.new.stop
    rest = Match(range(old_at, gap.old.stop), range(new_at, gap.new.stop))
    yield from _match(old, new, rest, level + 1)


def _is_only_unrendered(old: Sequence[Turn], new: Sequence[Turn], gap: Match) -> bool:
    """Whether the history merely lacks what `to_openai` leaves out, with nothing in its place."""
    if not gap.old or (gap.new and new[gap.new.start].role == "assistant"):
        return False
    return not any(to_openai([old[index]]) for index in gap.old)


def _read_back(turns: Sequence[Turn]) -> list[Turn]:
    """What an app syncs when it keeps what `to_openai` gave it."""
    return [turn for item in to_openai(turns) for turn in read_item(item)]


def _runs(span: range, key: Callable[[int], object]) -> Iterator[range]:
    for _, group in groupby(span, key):
        indexes = list(group)
        yield range(indexes[0], indexes[-1] + 1)


def _is_plain_text(turn: Turn) -> bool:
    """Most messages are, and render as they are."""
    return turn.role != "tool" and turn.parts == [text_part(turn.parts[0].get("content", ""))]


def _is_same(one: Turn, other: Turn) -> bool:
    return one.role == other.role and one.parts == other.parts


def _parts(turns: Sequence[Turn]) -> Iterator[Part]:
    return (part for turn in turns for part in turn.parts)


def _key(value: Any) -> str:
    # The ids that `to_openai` invents are numbered from wherever it began.
    return _INVENTED_ID.sub("null", json.dumps(value, sort_keys=True))
