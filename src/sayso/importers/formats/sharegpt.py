"""ShareGPT's `conversations` of `from` and `value`, as fine-tuning tools have extended it."""

import json
from collections.abc import Iterator
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import read_item
from sayso.formats.parts import call_part
from sayso.formats.turn import Turn
from sayso.importers import message_lists
from sayso.importers.coercion import fields
from sayso.importers.conversation import Conversation
from sayso.importers.results import PlacedValue, Report

NAME = "sharegpt"

_CALL = "function_call"
_BODIES = ("value", "content", "text")
_SPEAKERS = {
    **dict.fromkeys(("gpt", "chatgpt", "gpt4", "bing", "bard", "bot"), "assistant"),
    **dict.fromkeys(("observation", "function_response", "tool_response"), "tool"),
    **dict.fromkeys(("function_call", "tool_call"), _CALL),
}


def recognises(value: Any) -> bool:
    turns = [turn for turn in message_lists.messages_in(value) if message_lists.is_message(turn)]
    if turns and "conversations" in fields(value):
        return True
    return any(("role" not in t and "from" in t) or _speaker(t) in _SPEAKERS for t in turns)


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    return message_lists.read_chats(NAME, values, report, _read_turn)


def _speaker(turn: dict[str, Any]) -> str:
    return str(turn.get("from", turn.get("role"))).strip().lower().replace("-", "_")


def _read_turn(turn: dict[str, Any]) -> list[Turn]:
    role = _SPEAKERS.get(_speaker(turn), _speaker(turn))
    if not turn.keys() & {*_BODIES, "tool_calls"}:
        raise InvalidInput("A turn needs a 'value'.")
    content = next((turn[key] for key in _BODIES if key in turn), None)
    if role == _CALL:
        return _read_calls(content)
    if isinstance(content, str) and role != "tool" and not content.strip():
        content = ""
    elif isinstance(content, int | float):  # a bare answer, such as 42
        content = json.dumps(content)
    rest = {key: value for key, value in turn.items() if key not in _BODIES}
    read_turns = read_item(rest | {"role": role, "content": content})
    return [read_turn for read_turn in read_turns if read_turn.parts or read_turn.role == "user"]


def _read_calls(content: Any) -> list[Turn]:
    """One call or a list of them, as data or as JSON text."""
    try:
        calls = json.loads(content) if isinstance(content, str) else content
        listed = calls if isinstance(calls, list) else [calls]
        return read_item({"role": "assistant", "tool_calls": listed})
    except (ValueError, InvalidInput):
        # What a model wrote is worth rating even when it is malformed.
        return [Turn("assistant", [call_part(None, _CALL, content, custom=True)])]
