"""Which model calls are turns of the conversation, and how each changes it. Pure.

An app also calls models to name a chat, to check a question or to rewrite it. Such a side call can
retell any turn, so its text is never stored. Spans do not say which is which, so this reads it from
the shape. A turn that is missed comes with the next call's history.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sayso.formats.parts import text_of
from sayso.formats.turn import Turn
from sayso.spans.calls import Call
from sayso.spans.quoting import letters_in, quotes, text_in

Reading = Literal[
    "history",  # its prompt is the conversation, or a window of it
    "next",  # its prompt goes after the conversation
    "restart",  # its question stands where the only other one did
    "correction",  # the last answer came from a side call, and this is the real one
    "aside",
]

_SAME_OPENING = 24  # letters; a prompt's end often changes, with the date or with what was found
_SIDE_NAME = re.compile(
    r"(?<![a-z])(title|guardrails?|moderation|rewrite|rewriter|condense|contextuali[sz]e)(?![a-z])"
)
_SIDE_TASK = re.compile(
    r"\b(generate|write|create|suggest|give|make)\b[^.]{0,30}\btitle\b"
    r"|\btitle (for )?(this|the) (conversation|chat)|standalone (question|query)"
    r"|\bre(write|phrase|formulate)\b[^.]{0,40}\b(question|query)"
    r"|\bclassif(y|ier)\b|\bmoderat(e|or|ion)\b|\bguardrail"
    r"|\bsummari[sz]e\b[^.]{0,30}\b(conversation|chat)\b",
    re.IGNORECASE,
)
_OF_THE_CHAT = re.compile(r"\b(conversation|chat|transcript)\b", re.IGNORECASE)
_BRIEF = 80  # letters, as of a title
_VERDICT = 12  # letters, as of "unsafe"
_TASK_CHARACTERS = 300  # a prompt says what it is for at its start


class Transcript:
    """A conversation or a prompt, with each message reduced to its letters."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self.turns = list(turns)
        self.top = next((at for at, t in enumerate(turns) if t.role != "system"), len(turns))
        self.instructions = " ".join(text_of(turn.parts) for turn in turns[: self.top])
        self.questions = [at for at, t in enumerate(turns) if t.role == "user" and not t.summary]

    @cached_property
    def said(self) -> list[str]:
        texts = (text_in(turn.parts) for turn in self.turns)
        return [letters_in(text) or text for text in texts]

    def said_by(self, role: str, start: int = 0, stop: int | None = None) -> list[str]:
        pairs = zip(self.turns[start:stop], self.said[start:stop], strict=True)
        return [said for turn, said in pairs if turn.role == role]

    @property
    def asked(self) -> int:
        """Where the last turn starts."""
        return self.questions[-1] if self.questions else len(self.turns)

    @property
    def question(self) -> str | None:
        return self.said[self.asked] if self.questions else None

    @property
    def wording(self) -> str:
        """The last question as it was written."""
        return text_of(self.turns[self.asked].parts) if self.questions else ""

    @property
    def answer(self) -> str:
        """The last one to that question, if any."""
        return "".join(self.said_by("assistant", self.asked)[-1:])

    @property
    def has_past(self) -> bool:
        return len(self.questions) > 1 or bool(self.said_by("assistant", 0, self.asked))

    @property
    def waits_for_tool(self) -> bool:
        return bool(self.turns) and any(p["type"] == "tool_call" for p in self.turns[-1].parts)

    @cached_property
    def is_side_task(self) -> bool:
        return bool(_SIDE_TASK.search(self.instructions[:_TASK_CHARACTERS]))

    @property
    def asks_about_the_chat(self) -> bool:
        text = self.wording[:_TASK_CHARACTERS]
        return bool(_SIDE_TASK.search(text) and _OF_THE_CHAT.search(text))

    def has_voice_of(self, other: "Transcript") -> bool:
        """Whether the two have much the same system prompt."""
        return _open_alike(letters_in(self.instructions), letters_in(other.instructions))


@dataclass(eq=False)
class Candidate:
    """A model call that is inside no tool, with what the spans around it say."""

    call: Call
    mark: bool | None  # the app's own word
    names: Sequence[str]  # of its span, its agent and the spans around it
    results: Sequence[str]  # what the outermost of those gave back

    def __post_init__(self) -> None:
        self.prompt = Transcript(self.call.prompt)
        self.answers = Transcript(self.call.answer).said_by("assistant")

    @cached_property
    def gave_the_result(self) -> bool:
        """It only ranks the calls of one trace, since a side call can be a whole trace too."""
        return any(result and result in self.answers for result in map(letters_in, self.results))

    @cached_property
    def is_shown(self) -> bool:
        """Whether there is any sign that its answer reached the person."""
        is_in_result = any(quotes(letters_in(result), self.answers) for result in self.results)
        return self.call.streams or self.gave_the_result or is_in_result

    @cached_property
    def side_names(self) -> int:
        """How many of its names are those of side calls. One may also wrap the whole app."""
        names = (re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower() for name in self.names)
        return sum(bool(_SIDE_NAME.search(name)) for name in names)


def main_line(candidates: Iterable[Candidate], chat: Transcript) -> list[Candidate]:
    """Of one trace's calls, in order of their start, those that can be the conversation's.

    Calls are of one line if they have the same system prompt, or one carries on from another.
    """
    lines: list[list[Candidate]] = []
    for one in candidates:
        if one.mark is False or not (one.call.prompt or one.call.answer):
            continue
        if line := next((line for line in lines if _carries_on(one, line[-1])), None):
            line.append(one)
        else:
            lines.append([one])
    if len(lines) < 2:
        return lines[0] if lines else []
    best = max(reversed(lines), key=lambda line: max(_rank(one, chat) for one in line))
    chosen = [one for line in lines for one in line if line is best or one.mark]
    return sorted(chosen, key=lambda one: one.call.step.span.start_nanos)


def read(one: Candidate, chat: Transcript, *, sends_history: bool, is_answered: bool) -> Reading:
    """What a call does to `chat`. `is_answered` says that its trace has given an answer already."""
    prompt, lacks_front = one.prompt, one.call.lacks_front
    if not (prompt.turns and chat.questions):
        return "history" if prompt.turns and not lacks_front else "next"
    same_voice = prompt.has_voice_of(chat)
    brings_result = prompt.turns[-1].role == "tool"
    goes_on = brings_result or _shares_any(prompt, chat)
    if not (one.mark or brings_result) and _shows_a_side_task(one, chat, is_answered=is_answered):
        return "aside"
    if lacks_front or not (sends_history or prompt.has_past):
        is_aside = not (same_voice or lacks_front) and retells(prompt, chat)
        return "aside" if is_aside and not (one.mark or goes_on) else "next"
    if not (same_voice or brings_result) and _is_rival(prompt, chat):
        return "correction" if goes_on or len(chat.questions) == 1 or one.mark else "aside"
    ends = (chat.said[chat.questions[0]], chat.question)
    if goes_on or (same_voice and prompt.question in ends):
        return "history"
    return _without_past(one, chat)


def extended(chat: Transcript, prompt: Transcript, *, cut: int | None = None) -> list[Turn]:
    """The whole history, for a prompt that has only its end. It goes on from `cut`, if given."""
    rest = prompt.turns[prompt.top :]
    is_unfinished = chat.waits_for_tool or not chat.said_by("assistant", chat.asked)
    repeats_turn = prompt.questions[:1] == [prompt.top] and prompt.said[prompt.top] == chat.question
    if cut is None and repeats_turn and (is_unfinished or len(rest) > 1):
        cut = chat.asked
    top = prompt.turns[: prompt.top] or chat.turns[: chat.top]
    return [*top, *chat.turns[chat.top : cut], *rest]


def retells(prompt: Transcript, chat: Transcript) -> bool:
    """Whether the app has pasted an earlier turn into the question."""
    question, answers = prompt.question or "", chat.said_by("assistant")
    if not answers or question in chat.said_by("user"):
        return False
    has_question = quotes(question, chat.said_by("user"))
    if len(prompt.questions) > 1:  # beside a history, it is the person who quotes an answer
        return has_question and quotes(question, answers)
    return quotes(question, answers) or (has_question and answers[-1] in question)


def _shows_a_side_task(one: Candidate, chat: Transcript, *, is_answered: bool) -> bool:
    prompt = one.prompt
    same_voice, knows_past = prompt.has_voice_of(chat), _shares_any(prompt, chat)
    if prompt.is_side_task and not (same_voice or chat.is_side_task):
        return True
    if one.side_names and not (same_voice and (prompt.instructions or knows_past)):
        return True
    if prompt.asks_about_the_chat and (is_answered or not (knows_past or prompt.instructions)):
        return True
    if _only_labels_the_question(one, chat):
        return True
    adds_to_answer = not prompt.questions or prompt.turns[-1].role == "assistant"
    return adds_to_answer and not (same_voice or (is_answered and one.is_shown))


def _only_labels_the_question(one: Candidate, chat: Transcript) -> bool:
    """Whether it gives a few words, such as a title, for a question that has a longer answer."""
    prompt, asked = one.prompt, chat.question or ""
    if one.call.streams or not one.call.is_final or chat.is_side_task or chat.waits_for_tool:
        return False
    if asked not in (prompt.question or "") or chat.answer in prompt.said_by("assistant"):
        return False
    if prompt.instructions or chat.instructions:
        has_task = not prompt.has_voice_of(chat)
    else:  # as in "Name this: ..."
        has_task = prompt.wording.count(":") > chat.wording.count(":")
    return has_task and _is_brief(one.answers[-1], beside=chat.answer)


def _follows_a_check(one: Candidate, chat: Transcript) -> bool:
    """Whether the chat's only turn was a side call that came before this, the real one."""
    prompt = one.prompt
    if chat.is_side_task:
        return not prompt.is_side_task
    was_about_it = bool(prompt.question) and str(prompt.question) in (chat.question or "")
    is_likely = was_about_it or prompt.has_past or len(chat.answer) <= _VERDICT
    return is_likely and _is_brief(chat.answer, beside="".join(one.answers))


def _is_brief(answer: str, *, beside: str) -> bool:
    return 0 < len(answer) <= _BRIEF and 2 * len(answer) < len(beside)


def _is_rival(prompt: Transcript, chat: Transcript) -> bool:
    """Whether it answers the last question without having seen the answer that this has."""
    has_seen = bool(chat.answer) and chat.answer in prompt.said_by("assistant")[-1:]
    return prompt.question == chat.question and not (has_seen or chat.waits_for_tool)


def _without_past(one: Candidate, chat: Transcript) -> Reading:
    """A new question that comes with nothing of the conversation."""
    prompt, is_only_turn = one.prompt, len(chat.questions) == 1
    is_ours = prompt.has_voice_of(chat)
    if not (prompt.instructions or chat.instructions):  # then having the same one says nothing
        question = prompt.question or ""
        has_template = _open_alike(question, chat.question or "")
        # A task goes in front of a question that it is about, and an edit mostly adds to the end.
        openings = [said[:_SAME_OPENING] for said in chat.said_by("user")]
        is_pasted = retells(prompt, chat) or (not is_only_turn and quotes(question[1:], openings))
        is_ours = has_template or not (is_pasted or chat.waits_for_tool)
    elif is_only_turn and not is_ours and _follows_a_check(one, chat):
        return "restart"
    if not (is_ours or one.mark):
        return "aside"
    if retells(prompt, chat):
        return "next"
    return "restart" if is_only_turn and not prompt.has_past else "history"


def _shares_any(prompt: Transcript, chat: Transcript) -> bool:
    """Beyond its last question, which a side call may have too."""
    has_answer = not set(prompt.said_by("assistant")).isdisjoint(chat.said_by("assistant"))
    earlier = set(prompt.said_by("user", 0, prompt.asked))
    return has_answer or not earlier.isdisjoint(chat.said_by("user"))


def _carries_on(one: Candidate, earlier: Candidate) -> bool:
    given = one.prompt.said_by("assistant")
    has_answer = any(answer in given for answer in earlier.answers)
    if has_answer and one.prompt.turns[-1].role == "tool":
        return True
    if not (one.prompt.instructions or earlier.prompt.instructions or has_answer):
        # With no system prompt, one call's question can be another's with a task around it.
        mine, theirs = one.prompt.question or "", earlier.prompt.question or ""
        return mine == theirs or not (quotes(mine, [theirs]) or quotes(theirs, [mine]))
    is_next_agent = has_answer and one.prompt.turns[-1].role == "assistant" and one.is_shown
    return is_next_agent or one.prompt.has_voice_of(earlier.prompt)


def _rank(one: Candidate, chat: Transcript) -> tuple[int, ...]:
    prompt = one.prompt
    is_side_task = prompt.is_side_task or prompt.asks_about_the_chat
    return (
        one.mark is True,
        one.gave_the_result,
        -one.side_names,
        bool(prompt.instructions) and prompt.has_voice_of(chat) and not chat.is_side_task,
        not is_side_task,
        _shares_any(prompt, chat),
        one.call.streams,
        any(turn.details.tools for turn in one.call.answer),
        sum(map(len, one.answers)),
    )


def _open_alike(one: str, other: str) -> bool:
    if one == other:
        return True
    length = min(_SAME_OPENING, math.ceil(0.8 * min(len(one), len(other))))
    return length > 0 and one[:length] == other[:length]
