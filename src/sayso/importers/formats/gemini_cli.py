"""Gemini CLI's session logs: one object with all the messages, or lines that build it up."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from sayso.formats import read_item
from sayso.formats.parts import read_content, reasoning_parts, response_part, text_of
from sayso.formats.turn import Turn
from sayso.formats.usage import with_usage
from sayso.importers.coercion import elements, fields, identifier, label, milliseconds, text
from sayso.importers.conversation import Conversation
from sayso.importers.injected import context_pattern, without_context
from sayso.importers.results import UNKNOWN_MESSAGE, PlacedValue, Report
from sayso.log.model import Part

NAME = "gemini-cli"
COMPANIONS = ("logs.json",)  # the prompts alone, for the up arrow

_ANSWERS = ("gemini", "qwen")  # Qwen Code's first releases wrote this format
_NOTICES = ("info", "warning", "error")
_SUMMARY = r"(?:<(?:scratchpad|analysis)>.*?|```\w*\s*)?<state_snapshot>"
_CONTEXT = context_pattern(
    tags=r"session_context|hook_context|system-reminder|task-notification",
    openings=r"This is the (?:Gemini CLI|Qwen Code)\. We are setting up|System: Please continue\."
    r"|Here is (?:a summary of changes in )?the user's editor context",
    summary=_SUMMARY,
)
_ATTACHED = "--- Content from referenced files ---"
# The program writes these in the model's name.
_SCRIPTED = ("Got it. Thanks for the context!", "Got it. Thanks for the additional context!")


def recognises(value: Any) -> bool:
    return {"sessionId", "projectHash"} <= fields(value).keys()


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    log: _Log | None = None
    for placed in values:
        if log and recognises(placed.value):
            yield log.finish()
            log = None
        log = log or _Log(placed, report)
        report.attempt(placed, log.add, placed)
    if log:
        yield log.finish()


def is_summary(words: str) -> bool:
    return bool(re.match(_SUMMARY, words.lstrip(), re.DOTALL))


def split_prompt(turn: Turn, shown: str | None) -> list[Turn]:
    """A user's turn as context, then what was typed. `shown` is the prompt as the screen had it."""
    if turn.role != "user":
        return [turn]
    texts = [part for part in turn.parts if part["type"] == "text"]
    if shown and shown.strip() != text_of(texts).strip():  # a command or a file was expanded
        context = [part for part in texts if part["content"].strip() != shown.strip()]
        typed = read_content(shown) + [part for part in turn.parts if part["type"] != "text"]
        return [Turn("system", context), Turn("user", typed)] if context else [Turn("user", typed)]
    starts = (n for n, p in enumerate(turn.parts) if text_of([p]).lstrip().startswith(_ATTACHED))
    files_from = next(starts, None)
    if not files_from:
        return without_context(turn, _CONTEXT, [shown or ""])
    typed_turns = without_context(Turn("user", turn.parts[:files_from]), _CONTEXT)
    return [Turn("system", turn.parts[files_from:]), *typed_turns]


class _Log:
    def __init__(self, start: PlacedValue, report: Report) -> None:
        self._conversation = Conversation(NAME, start)
        self._conversation.in_instalments = True
        self._report = report
        self._open: PlacedValue | None = None  # the last message, which a later line may rewrite
        self._written: set[str] = set()
        self._shown: dict[str, int] = {}  # by id, where each prompt and answer on show begins
        self._answered: list[Any] = []  # the calls whose results the last answer held

    def add(self, placed: PlacedValue) -> None:
        line = fields(placed.value)
        if "$rewindTo" in line:
            self._rewind(text(line["$rewindTo"]))
        elif "$set" in line or recognises(line):
            self._set(placed, fields(line.get("$set", line)))
        elif "id" in line or "content" in line:
            self._add_message(placed)
        else:
            self._close_message()
            self._conversation.add_record(line.get("type"), placed.value)

    def finish(self) -> Conversation:
        self._close_message()
        return self._conversation

    def _set(self, placed: PlacedValue, about: dict[str, Any]) -> None:
        conversation = self._conversation
        conversation.id = conversation.id or identifier(about.get("sessionId"))
        conversation.title = label(about.get("summary")) or conversation.title
        conversation.created_at = milliseconds(about.get("startTime")) or conversation.created_at
        if isinstance(about.get("messages"), list):
            self._set_messages(placed, [fields(message) for message in about["messages"]])

    def _set_messages(self, placed: PlacedValue, messages: list[dict[str, Any]]) -> None:
        """The list is the whole history from here on, so what it lacks is no longer on show."""
        self._close_message()
        new = [message for message in messages if str(message.get("id")) not in self._written]
        if any(turn.summary for message in new for turn in _turns(message)):
            self._written -= self._shown.keys()  # those that the summary spares follow it again
        else:
            self._hide(self._shown.keys() - {str(message.get("id")) for message in messages})
        for message in messages:
            self._add_message(placed._replace(value=message))

    def _rewind(self, message_id: str | None) -> None:
        self._close_message()
        first = self._shown.get(message_id or "", 0)
        self._hide({shown for shown, start in self._shown.items() if start >= first})

    def _hide(self, ids: set[str]) -> None:
        """Each goes with all that stands between it and the next prompt or answer."""
        starts = [*self._shown.values(), self._conversation.message_count]
        at = 0
        for is_gone, run in groupby(self._shown, ids.__contains__):
            first, at = at, at + len(list(run))
            if is_gone:
                self._conversation.hide(starts[first], starts[at] - 1)
        self._shown = {shown: start for shown, start in self._shown.items() if shown not in ids}
        self._written -= ids

    def _add_message(self, placed: PlacedValue) -> None:
        message_id = placed.value.get("id")
        if message_id is None or not (self._open and self._open.value.get("id") == message_id):
            self._close_message()
        if str(message_id) not in self._written:
            self._open = placed

    def _close_message(self) -> None:
        placed, self._open = self._open, None
        if placed:
            self._report.attempt(placed, self._write, placed)

    def _write(self, placed: PlacedValue) -> None:
        message, kind = placed.value, _kind(placed.value)
        conversation, time = self._conversation, message.get("timestamp")
        message_id = str(message.get("id", f"m{conversation.length}"))
        self._written.add(message_id)
        if kind not in ("user", *_ANSWERS):
            conversation.add_record(kind, message, time=time)
            if kind not in _NOTICES:
                self._report.warn(UNKNOWN_MESSAGE, placed.line, placed.item)
            return
        turns = _turns(message)
        if kind in _ANSWERS:
            self._answered = [turn.parts[0]["id"] for turn in turns if turn.role == "tool"]
        else:  # the results are written again, as the message that took them to the model
            turns = [t for t in turns if t.role != "tool" or t.parts[0]["id"] not in self._answered]
        if any(turn.summary for turn in turns):
            parts = [part for turn in turns for part in turn.parts]
            conversation.summarise(Turn("system", parts), id=message_id, time=time)
            self._shown = {}
            return
        if any(turn.role in ("user", "assistant") for turn in turns):
            self._shown[message_id] = conversation.message_count
        turns = with_usage(turns, message.get("tokens"))
        conversation.add_turns(turns, id=message_id, time=time, is_files_id=bool(message.get("id")))


def _kind(message: dict[str, Any]) -> str:
    return str(message.get("type") or "record").strip().lower()


def _turns(message: dict[str, Any]) -> list[Turn]:
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    if _kind(message) == "user":
        shown = text_of(read_content(message.get("displayContent")))
        turns = read_item({"role": "user", "parts": parts})
        return [piece for turn in turns for piece in split_prompt(turn, shown)]
    if _kind(message) not in _ANSWERS:
        return []
    turns = read_item({"role": "model", "parts": parts, "model": message.get("model")})
    if not turns or turns[0].role != "assistant":
        return turns
    if text_of(turns[0].parts) in _SCRIPTED:
        return [Turn("system", turns[0].parts)]
    return _with_tools(turns[0], message) + turns[1:]


def _with_tools(answer: Turn, message: dict[str, Any]) -> list[Turn]:
    """Thoughts and calls stand beside the content, and newer releases repeat them within it."""
    kinds = {part["type"] for part in answer.parts}
    calls = [fields(call) for call in elements(message.get("toolCalls"))]
    thoughts = [] if "reasoning" in kinds else elements(message.get("thoughts"))
    asked = [] if "tool_call" in kinds else [{"functionCall": call} for call in calls]
    parts = reasoning_parts(list(map(_thought, thoughts))) + answer.parts + read_content(asked)
    results = [Turn("tool", [_result(call)]) for call in calls if call.get("result")]
    return [replace(answer, parts=parts), *results] if parts else []


def _thought(thought: Any) -> str:
    subject, said = (text(fields(thought).get(name)) for name in ("subject", "description"))
    return f"**{subject}** {said or ''}".strip() if subject else said or ""


def _result(call: dict[str, Any]) -> Part:
    parts = read_content(call["result"])
    found = next((part for part in parts if part["type"] == "tool_call_response"), None)
    others = [part for part in parts if part is not found]
    if found and not others:
        response = found["response"]
    elif found and isinstance(found["response"], str):
        response = read_content(found["response"]) + others
    else:
        response = text_of(parts) if all(part["type"] == "text" for part in parts) else parts
    failed = call.get("status") in ("error", "cancelled") or (found or {}).get("isError")
    result = response_part(call.get("id"), None, is_error=failed, name=call.get("name"))
    return result | {"response": response}
