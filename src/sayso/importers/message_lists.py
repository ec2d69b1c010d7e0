"""What the formats share in which a conversation is a list of messages."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats.parts import read_content
from sayso.formats.replies import NO_ID, id_of, reply_in
from sayso.formats.responses import BOOKKEEPING, is_known_item
from sayso.formats.turn import Turn
from sayso.formats.unplaced import has_stray_text
from sayso.formats.usage import usage_in
from sayso.importers.branches import on_show
from sayso.importers.coercion import fields, identifier, label, milliseconds, text
from sayso.importers.conversation import Conversation
from sayso.importers.results import UNKNOWN_MESSAGE, PlacedValue, Report

_LISTS = (
    "messages",
    "conversations",
    "conversation",
    "input",
    "items",
    "chat_messages",
    "contents",
    "history",
)
_OWNERS = (
    *("conversation_id", "conversationId", "thread_id", "threadId"),
    *("chat_id", "chatId", "session_id", "sessionId"),
)
_IDS = ("id", *_OWNERS, "uuid", "custom_id")
_TIMES = ("created_at", "createdAt", "create_time", "created", "timestamp", "time")
_SYSTEM = (
    "system",
    "instructions",
    "system_prompt",
    "systemInstruction",
    "system_instruction",
    "system_instructions",
)
_USED = (*_IDS, *_SYSTEM, "title", "name", "model", "current_leaf_message_uuid")
_FEEDBACK = re.compile(
    "feedback|(?<![a-z])(?:rating|thumb(?!nail))|(?-i:[a-z]Rating)|^(?:correction|annotation$|(?:up|down)?vot)",
    re.IGNORECASE,
)
_SCHEMAS = ("tools", "functions", "toolConfig", "response_format")  # their fields are the app's own
_OPEN_RUNS = 32  # conversations whose messages may be interleaved, as an app's log has them

ReadMessage = Callable[[dict[str, Any]], list[Turn]]


def is_message(value: Any) -> bool:
    message = fields(value)
    if any(isinstance(message.get(name), list) for name in _LISTS[:3]):
        return False
    has_speaker = "role" in message or (
        "from" in message and not message.keys().isdisjoint(("value", "content", "text"))
    )
    has_speaker |= isinstance(message.get("parts"), list)
    return has_speaker or is_known_item(message.get("type"))


def messages_in(value: Any) -> list[Any]:
    """The messages of a conversation, or of a list that is one; a lone message, as a list."""
    if is_message(value):
        return [value]
    return value if isinstance(value, list) else _split(fields(value))[1] or []


def read_chats(
    format: str, values: Iterator[PlacedValue], report: Report, read_message: ReadMessage
) -> Iterator[Conversation]:
    """A record is a conversation, or one of a run of bare messages that make one together."""
    runs: dict[str | None, _Chat] = {}  # by the id that their messages carry; the latest is last
    last: PlacedValue | None = None
    for placed in values:
        bare = is_message(placed.value) or (bool(runs) and not messages_in(placed.value))
        same_array = last and placed.item != 1 and (placed.item is None) == (last.item is None)
        if runs and not (bare and same_array):
            yield from _finish(runs)
        last = placed
        if not bare:
            chat = _Chat(format, placed, report, read_message)
            chat.add_whole(placed.value)
            yield from chat.finish()
            continue
        owner = identifier(_first(fields(placed.value), _OWNERS)) or next(reversed(runs), None)
        run = runs.pop(owner) if owner in runs else _Chat(format, placed, report, read_message)
        run.add_line(placed, owner)
        runs[owner] = run
        if len(runs) > _OPEN_RUNS:
            yield from runs.pop(next(iter(runs))).finish()
    yield from _finish(runs)


def _finish(runs: "dict[str | None, _Chat]") -> list[Conversation]:
    finished = [conversation for run in runs.values() for conversation in run.finish()]
    runs.clear()
    return sorted(finished, key=lambda conversation: (conversation.line, conversation.item or 0))


class _Chat:
    def __init__(self, format: str, start: PlacedValue, report: Report, read: ReadMessage) -> None:
        self._conversation = Conversation(format, start)
        self._report, self._read = report, read
        self._placed = start
        self._model: str | None = None
        self._number = 0
        self._failed = False

    def add_line(self, placed: PlacedValue, owner: str | None) -> None:
        self._placed, self._conversation.id = placed, owner
        self._attempt(self._add_message, placed.value)

    def add_whole(self, value: Any) -> None:
        self._attempt(self._add_whole, value)

    def finish(self) -> Iterator[Conversation]:
        if self._failed:
            self._conversation.close()
        else:
            yield self._conversation

    def _attempt(self, add: Callable[[Any], None], value: Any) -> None:
        self._failed = self._failed or not self._report.attempt(self._placed, add, value)

    def _add_whole(self, value: Any) -> None:
        about, messages, response = (
            ({}, value, {}) if isinstance(value, list) else _split(fields(value))
        )
        if messages is None:
            raise InvalidInput("A conversation needs a list of messages, such as 'messages'.")
        conversation = self._conversation
        conversation.id = identifier(_first(about, _IDS))
        conversation.title = label(about.get("title") or about.get("name"))
        conversation.created_at = milliseconds(_first(about, _TIMES))
        self._model = text(about.get("model"))
        instructions = _first(about, _SYSTEM)
        system = read_content(fields(instructions).get("parts", instructions))
        if rest := _without_feedback({n: v for n, v in about.items() if n not in _USED}):
            conversation.add_event("import/metadata", rest)
        if system and read_content(fields(next(iter(messages), None)).get("content")) != system:
            conversation.add_message(Turn("system", system))
        messages, conversation.abandoned = on_show(messages, about.get("current_leaf_message_uuid"))
        for message in messages:
            self._add_message(message)
        if response:
            is_record = response is about and "object" not in about  # whose id is not the answer's
            conversation.add_to_answer(usage_in(response), None if is_record else id_of(response))

    def _add_message(self, message: Any) -> None:
        self._number += 1
        try:
            self._add_turns(message)
        except InvalidInput as error:
            raise InvalidInput(f"Message {self._number}: {error}") from None

    def _add_turns(self, message: Any) -> None:
        time = _first(fields(message), _TIMES)
        if _is_event(message):
            kept = _without_feedback(message)
            self._conversation.add_event(f"import/{message['type'][:100]}", kept, time=time)
            if message["type"] not in BOOKKEEPING and has_stray_text(kept):
                self._report.warn(UNKNOWN_MESSAGE, self._placed.line, self._placed.item)
            return
        if not isinstance(message, dict):
            raise InvalidInput("A message must be an object.")
        turns = [
            replace(turn, model=turn.model or self._model) if turn.role == "assistant" else turn
            for turn in self._read(message)
        ]
        message_id = _first(message, ("id", "uuid"))
        if any(turn.role == "assistant" for turn in turns):
            is_own = message_id != NO_ID
            self._conversation.add_turns(turns, id=message_id, time=time, is_files_id=is_own)
            return
        for turn in turns:
            self._conversation.add_message(turn, id=message_id, time=time)


def _split(value: dict[str, Any]) -> tuple[dict[str, Any], list[Any] | None, dict[str, Any]]:
    """What is said of a conversation, its messages with any logged reply, and that response."""
    about = dict(value)
    for wrapper in ("request", "body", "params", "input"):  # request logs, batch files, pairs
        if any(name in fields(about.get(wrapper)) for name in _LISTS):
            about |= about.pop(wrapper)
    if "model" in about and isinstance(about.get("input"), str):
        about["input"] = [{"role": "user", "content": about["input"]}]
    for name in _LISTS:
        messages = _as_list(name, about.get(name))
        if messages is not None:
            del about[name]
            reply, response = _take_reply(about)
            return about, messages + reply, response
    return about, None, {}


def _as_list(name: str, value: Any) -> list[Any] | None:
    if name in _LISTS[:3] and isinstance(value, str):  # as tables and data frames save a list
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, list) else None


def _take_reply(about: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The messages of a logged reply, and the response that held them."""
    if text(about.get("response")):
        return [{"role": "assistant", "content": about.pop("response")}], about
    response = fields(about.get("response"))
    for holder in (response, fields(response.get("body")), about):
        reply = reply_in(holder)
        if reply and any(map(is_message, reply.messages)):
            del about[reply.field if holder is about else "response"]
            return reply.messages, holder
        if holder is not about and is_message(holder):
            del about["response"]
            return [holder], holder
    return [], {}


def _is_event(value: Any) -> bool:
    is_typed = isinstance(fields(value).get("type"), str)
    if not is_typed or is_message(value) or any(name in value for name in _LISTS):
        return False
    return value["type"] not in ("message", "human", "ai", "user", "assistant")


def _without_feedback(value: Any) -> Any:
    """A file's own ratings and their comments, however deep they lie."""
    if isinstance(value, list):
        return [_without_feedback(element) for element in value]
    if not isinstance(value, dict):
        return value
    rated = [name for name in value if _FEEDBACK.search(name)]
    left_out = (*rated, "comment", "comments", "note", "reason") if rated else ()
    return {
        name: inner if name in _SCHEMAS else _without_feedback(inner)
        for name, inner in value.items()
        if name not in left_out
    }


def _first(value: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((value[name] for name in names if value.get(name) is not None), None)
