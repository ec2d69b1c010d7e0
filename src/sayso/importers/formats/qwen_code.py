"""Qwen Code's session logs: Gemini's messages, in lines that are linked as Claude Code's are."""

from collections.abc import Iterator
from typing import Any

from sayso.formats.turn import Turn
from sayso.importers.coercion import elements, fields, text
from sayso.importers.conversation import Conversation
from sayso.importers.formats import claude_code, gemini_cli
from sayso.importers.results import PlacedValue, Report

NAME = "qwen-code"

_TYPED = (None, "mid_turn_user_message", "realtime_message", "agent_launch_prompt")


def recognises(value: Any) -> bool:
    line = fields(value)
    is_own = "systemPayload" in line or "parts" in fields(line.get("message"))
    return is_own and {"uuid", "sessionId"} <= line.keys()


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    lines = (placed._replace(value=_respelled(placed.value)) for placed in values)
    return claude_code.read_threads(NAME, lines, report, _split_prompt)


def _split_prompt(turn: Turn, line: dict[str, Any]) -> list[Turn]:
    return gemini_cli.split_prompt(turn, text(fields(line.get("systemPayload")).get("displayText")))


def _respelled(value: Any) -> Any:
    line = fields(value)
    kind, subtype, payload = (
        line.get("type"),
        line.get("subtype"),
        fields(line.get("systemPayload")),
    )
    if kind == "tool_result":
        return line | {"type": "user", "isMeta": True}
    if kind == "user":
        is_typed = subtype in _TYPED and line.get("provenance", "real_user") == "real_user"
        return line | {"isMeta": not is_typed}
    if kind == "assistant" and isinstance(line.get("message"), dict):
        return line | {"message": line["message"] | {"model": line.get("model")}}
    if subtype == "custom_title":
        return line | {"type": "custom-title", "customTitle": payload.get("customTitle")}
    if "feedback" in str(fields(payload.get("uiEvent")).get("event.name")):
        return line | {"type": "feedback"}  # which an import leaves out
    if subtype == "chat_compression":
        return _compression(line, payload)
    return value


def _compression(line: dict[str, Any], payload: dict[str, Any]) -> dict[str, Any]:
    """The history that it holds is mostly a copy. A fast one only trims it, and has no summary."""
    history = map(fields, elements(payload.get("compressedHistory")))
    texts = [
        text(fields(part).get("text")) for one in history for part in elements(one.get("parts"))
    ]
    summary = next((words for words in texts if words and gemini_cli.is_summary(words)), None)
    line = line | {"systemPayload": {"info": payload.get("info")}}
    if summary is None:
        return line
    return line | {"type": "user", "isCompactSummary": True, "message": {"content": summary}}
