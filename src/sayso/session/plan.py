"""How the messages that a session shows become an app's history. Pure.

The history is lined up with the stored messages. What lies between two matches is a gap. New
messages in a gap at the end are appended. In any other gap they take the places of those that went,
or stand in front of the next match, so that later messages keep their ids.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sayso.formats.citations import join_texts
from sayso.formats.parts import text_of
from sayso.formats.turn import Turn
from sayso.log.model import Part
from sayso.session.matching import Match, counterparts, find_matches

# What apps put at the end of an answer while it is being written.
_CURSORS = "▌▍▋▊█▮●"


class Unmatched(NamedTuple):
    old: range
    new: range


@dataclass
class Plan:
    """Keys and `appended` are indexes of the history. The rest are indexes of stored messages."""

    clears: bool = False
    kept: dict[int, int] = field(default_factory=dict)
    replacing: dict[int, int] = field(default_factory=dict)
    in_front_of: dict[int, int] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    appended: range = range(0)
    quoting: dict[int, int] = field(default_factory=dict)  # appended, with a dropped one's text
    repeating: dict[int, int] = field(default_factory=dict)  # the same answer to the same question
    unfinished: int | None = None  # the last answer, if the history holds more of it


def plan(old: Sequence[Turn], new: Sequence[Turn]) -> Plan:
    matches = _until_a_new_answer(old, new, find_matches(old, new))
    if _is_another_conversation(old, new, matches):
        return Plan(clears=True, appended=range(len(new)))

    *inner, end = _gaps(matches, len(old), len(new))
    steps = Plan(dropped=set(end.old), appended=end.new)
    for match in matches:
        steps.kept.update(zip(match.new, counterparts(old, new, match), strict=True))
    for gap in inner:
        steps.replacing.update(zip(gap.new, gap.old, strict=False))
        steps.in_front_of.update(dict.fromkeys(gap.new[len(gap.old) :], gap.old.stop))
        steps.dropped.update(gap.old[len(gap.new) :])
    for index, dropped in zip(end.new, end.old, strict=False):
        if _quotes(new[index], old[dropped]):
            steps.quoting[index] = dropped
        if dropped == len(old) - 1 and _grew(old[dropped], new[index]):
            steps.unfinished = dropped
    if end.old:
        earlier = dict(_answers(old, end.old))
        steps.repeating = {at: earlier[key] for key, at in _answers(new, end.new) if key in earlier}
    return steps


def _answers(turns: Sequence[Turn], span: range) -> Iterator[tuple[str, int]]:
    """The index of each answer whose question is in the span too, under the words of both."""
    question = None
    for at in span:
        if turns[at].role == "user":
            question = turns[at].parts
        elif turns[at].role == "assistant" and question is not None:
            yield repr((question, turns[at].parts)), at


def _gaps(matches: Sequence[Match], old_length: int, new_length: int) -> list[Unmatched]:
    """What lies before each match, and lastly what follows them all."""
    gaps, old_at, new_at = [], 0, 0
    for old, new in matches:
        gaps.append(Unmatched(range(old_at, old.start), range(new_at, new.start)))
        old_at, new_at = old.stop, new.stop
    return [*gaps, Unmatched(range(old_at, old_length), range(new_at, new_length))]


def _until_a_new_answer(
    old: Sequence[Turn], new: Sequence[Turn], matches: list[Match]
) -> list[Match]:
    """Only an appended answer can be rated, so all from a new one on is appended again."""
    summaries = {match.new.start for match in matches if match.new and old[match.old.start].summary}
    questions = [at for at in _questions(new, range(len(new))) if at not in summaries]
    if questions:
        for count, gap in enumerate(_gaps(matches, len(old), len(new))[:-1]):
            if _holds_new_answer(old, new, gap, questions) or _changes_last_question(
                old, new, gap, questions[-1]
            ):
                return matches[:count]
    return matches


def _holds_new_answer(
    old: Sequence[Turn], new: Sequence[Turn], gap: Unmatched, questions: list[int]
) -> bool:
    if not any(new[at].role == "assistant" and at > questions[0] for at in gap.new):
        return False
    # Examples in front of the chat, and summaries, are written by the app and not answered.
    opens_the_chat = questions[0] in gap.new
    is_shorter = len(_questions(old, gap.old)) > len(_questions(new, gap.new))
    is_before_last_question = gap.new.stop <= questions[-1]
    return not ((opens_the_chat or is_shorter) and is_before_last_question)


def _changes_last_question(
    old: Sequence[Turn], new: Sequence[Turn], gap: Unmatched, last_question: int
) -> bool:
    """The same words in reply to another question are another answer, with no rating yet."""
    is_before_last_answer = last_question + 1 == gap.new.stop == len(new) - 1
    return last_question in gap.new or (is_before_last_answer and bool(_questions(old, gap.old)))


def _is_another_conversation(
    old: Sequence[Turn], new: Sequence[Turn], matches: list[Match]
) -> bool:
    """Doubt counts as yes, which shares less."""
    if not new:
        return bool(old)
    opening = next((turn for turn in new if turn.role != "system" or turn.summary), None)
    if opening is not None and opening.summary:
        return False  # a compaction is not a clear

    said = [at for at, turn in enumerate(old) if turn.role != "system"]
    kept = {at for match in matches for at in match.old}.intersection(said)
    questions = _questions(old, range(len(old)))
    if len(kept) == len(said) or not (questions or _questions(new, range(len(new)))):
        return False
    if questions:  # a greeting may open every chat
        kept = {at for at in kept if at >= questions[0]}
    # A new chat can begin with words that the old one held somewhere, such as "continue".
    is_chance_match = len(kept) == 1 and kept <= set(questions[1:]) - {said[-1]}
    return not kept or is_chance_match


def _questions(turns: Sequence[Turn], span: range) -> list[int]:
    return [at for at in span if turns[at].role == "user" and not turns[at].summary]


def _quotes(new: Turn, old: Turn) -> bool:
    """Whether one message is the other with something added, or taken off an end.

    Stand-ins have no text to compare, so they come with their own ids.
    """
    if old.own_id is not None:
        return new.own_id == old.own_id
    shorter, longer = sorted((text_of(old.parts).strip(), text_of(new.parts).strip()), key=len)
    return new.role == old.role and bool(shorter) and shorter in longer


def _grew(old: Turn, new: Turn) -> bool:
    """Whether an answer has only gone on since it was stored, as one that streams does."""
    if not (old.role == new.role == "assistant") or old.parts == new.parts:
        return False
    # A citation that comes late joins the blocks around it.
    before, after = (join_texts(turn.parts, always=True) for turn in (old, new))
    return len(before) <= len(after) and all(map(_goes_on, before, after))


def _goes_on(old: Part, new: Part) -> bool:
    if old["type"] != new["type"]:
        return False
    if old["type"] in ("text", "reasoning"):
        return bool(new["content"].startswith(old["content"].rstrip().rstrip(_CURSORS).rstrip()))
    if old["type"] == "tool_call":  # some providers give no ids, or the same ones in every answer
        is_same_call = old.get("id") == new.get("id") and old.get("name") in ("", new.get("name"))
        return is_same_call and _arguments_go_on(old.get("arguments"), new.get("arguments"))
    return old == new


def _arguments_go_on(old: Any, new: Any) -> bool:
    """They are text until they are whole, unless the SDK parses them in part."""
    return not old or (isinstance(old, str) and not isinstance(new, str)) or _holds(new, old)


def _holds(whole: Any, start: Any) -> bool:
    """Whether `start` is what the opening of `whole` gives when it is parsed as JSON."""
    if isinstance(start, dict) and isinstance(whole, dict):
        return all(key in whole and _holds(whole[key], value) for key, value in start.items())
    if isinstance(start, list) and isinstance(whole, list):
        return len(start) <= len(whole) and all(map(_holds, whole, start))
    is_alike = isinstance(whole, str) == isinstance(start, str)
    return is_alike and str(whole).startswith(str(start))
