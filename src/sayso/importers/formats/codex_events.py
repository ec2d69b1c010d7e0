"""The messages in Codex's events, which say again for the screen what the model's items say."""

from collections.abc import Iterator
from typing import Any

from sayso.formats.parts import call_part, read_content, reasoning_parts, response_part
from sayso.formats.turn import Turn
from sayso.importers.coercion import elements, fields, text
from sayso.importers.results import PlacedValue
from sayso.log.model import Part

_LINES_TO_AN_ECHO = 100
# For each tool: its name, and the fields with its input and its output.
_TOOLS = {
    "commandexecution": ("shell", "command", "aggregated_output"),
    "filechange": ("apply_patch", "changes", "stdout"),
    "mcptoolcall": ("mcp", "arguments", "result"),
    "websearch": ("web_search", "query", "results"),
}


def with_typed_texts(values: Iterator[PlacedValue]) -> Iterator[tuple[PlacedValue, list[str]]]:
    """Each line with what the events of its turn show was typed, which they may say only later."""
    held: list[PlacedValue] = []  # from the model's copy of a prompt on
    typed: list[str] = []
    for placed in values:
        line = fields(placed.value)
        payload, is_item = fields(line.get("payload")), line.get("type") == "response_item"
        kind, item = _item(payload) if line.get("type") == "event_msg" else ("", {})
        is_reply = is_item and payload.get("role") not in ("user", "developer", "system")
        if kind == "usermessage":
            blocks = [item, *map(fields, elements(item.get("content")))]
            typed = [w for b in blocks if (w := text(b.get("message")) or text(b.get("text")))]
        if kind == "usermessage" or is_reply or len(held) > _LINES_TO_AN_ECHO:
            yield from ((waited, typed) for waited in held)
            held, typed = [], [] if is_reply else typed
        if held or (is_item and payload.get("role") == "user"):
            held.append(placed)
        else:
            yield placed, typed
    yield from ((waited, typed) for waited in held)


def _item(event: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    item = fields(event.get("item")) if event.get("type") == "item_completed" else event
    return str(item.get("type")).replace("_", "").lower(), item


def read_event(event: dict[str, Any], *, tools: bool) -> list[Turn] | None:
    """None for an event that is no message. From Codex 0.147, each is an `item_completed`."""
    kind, item = _item(event)
    if kind == "usermessage":
        images = elements(item.get("images")) + elements(item.get("local_images"))
        return [Turn("user", _parts(item) + [p for image in images for p in _image(image)])]
    if kind == "agentmessage":
        return [Turn("assistant", _parts(item))]
    if kind in ("reasoning", "agentreasoning", "agentreasoningrawcontent"):
        thoughts = [item.get(name) for name in ("text", "summary_text", "raw_content")]
        return [Turn("assistant", reasoning_parts(thoughts))]
    if tools and kind in _TOOLS:
        name, given, result = _TOOLS[kind]
        arguments = item.get(given) if given == "arguments" else {given: item.get(given)}
        call = call_part(item.get("id"), text(item.get("tool")) or name, arguments)
        failed = item.get("status") == "failed"
        response = response_part(item.get("id"), item.get(result), is_error=failed)
        return [Turn("assistant", [call]), Turn("tool", [response])]
    return None


def _parts(item: dict[str, Any]) -> list[Part]:
    parts = read_content(text(item.get("message")) or text(item.get("text")))
    for block in map(fields, elements(item.get("content"))):
        kind = str(block.get("type")).lower()
        if "image" in kind:
            parts += _image(block.get("image_url") or block.get("url") or block.get("path"))
        else:
            parts += read_content(block | {"type": kind})
    return parts


def _image(address: Any) -> list[Part]:
    return read_content({"type": "image", "url": address}) if text(address) else []
