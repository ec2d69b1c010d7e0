"""Read a message event, whether Sayso or DeepSeek Harness sent it."""

import json
from collections.abc import Iterator
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import dsh
from sayso.log.model import Part, Role

UNREADABLE = "unreadable"

_Content = tuple[Any, Role, list[Part], Any]  # id, role, parts, model
_NOT_WORDS = ("type", "id", "mime_type", "modality")


def read_content(event_type: str, data: Any) -> _Content | None:
    """None for a shape that we do not know. Raises `InvalidInput` for our own, broken."""
    if isinstance(data, dict) and "parts" in data:
        parts = data["parts"]
        if not isinstance(parts, list) or not all(map(_is_part, parts)):
            raise InvalidInput("a message's parts are malformed")
        return data.get("id"), dsh.EVENT_ROLES[event_type], parts, data.get("model")
    if isinstance(data, dict) and "message" not in data:
        data = {"id": "", **data}  # early releases gave their messages no id
    if found := dsh.read_message(event_type, data):
        message_id, turn = found
        return message_id, turn.role, turn.parts, turn.model
    return None


def content_or_raw(event_type: str, data: Any) -> _Content:
    """A message of unknown shape is shown as its JSON."""
    if content := read_content(event_type, data):
        return content
    raw = json.dumps(data, ensure_ascii=False)
    return None, dsh.EVENT_ROLES[event_type], [{"type": "text", "content": raw}], None


def read_before(seq: int, data: Any) -> int | None:
    """The seq of the earlier message that this one was put in front of."""
    before = data.get("before") if isinstance(data, dict) else None
    return before if type(before) is int and 0 <= before < seq else None


def read_own_id(data: Any) -> str | None:
    own_id = data.get("ownId") if isinstance(data, dict) else None
    return own_id if isinstance(own_id, str) else None


def read_sources(data: Any) -> list[dict[str, Any]] | None:
    """What is no object stands as the text of one."""
    sources = data.get("sources") if isinstance(data, dict) else None
    if not sources or not isinstance(sources, list):
        return None
    return [source if isinstance(source, dict) else {"text": source} for source in sources]


def searchable_text(parts: list[Part], sources: list[dict[str, Any]] | None) -> str:
    """What search should find in a message."""
    if not sources and len(parts) == 1 and parts[0]["type"] == "text":
        return str(parts[0]["content"])
    return " ".join(_searchable([parts, [list(source.values()) for source in sources or ()]]))


def _searchable(value: Any) -> Iterator[str]:
    """The text in a message's parts, tool calls and results included, but no attachment's bytes."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _searchable(item)
    elif isinstance(value, dict) and "type" not in value:
        yield from value
        yield from _searchable(list(value.values()))
    elif isinstance(value, dict):
        if value["type"] != "blob" and not str(value.get("uri")).startswith("data:"):
            yield from _searchable([item for key, item in value.items() if key not in _NOT_WORDS])
    elif type(value) is int:
        yield str(value)


def _is_part(part: Any) -> bool:
    kind = part.get("type") if isinstance(part, dict) else None
    if kind in ("text", "reasoning"):
        return isinstance(part.get("content"), str)
    return isinstance(kind, str)
