"""The message events of DeepSeek Harness, whether from its log file or its OTLP upload."""

from typing import Any

from sayso.errors import InvalidInput
from sayso.formats.parts import read_content, response_part
from sayso.formats.turn import Turn
from sayso.log.model import ROLES, Part, Role

# The events that are messages: ours, and one that only dsh has.
EVENT_ROLES: dict[str, Role] = ROLES | {"developer/message": "system"}


def read_message(event_type: str, data: Any) -> tuple[str, Turn] | None:
    """The message's id and content, or None if the event is not a dsh message.

    Context that the harness injected as a `user/message` gets the role `system`.
    """
    role = EVENT_ROLES.get(event_type)
    message = data.get("message", data) if isinstance(data, dict) else None
    if role is None or not isinstance(message, dict) or "content" not in message:
        return None
    if not isinstance(message.get("id"), str):
        return None
    source = message["source"] if isinstance(message.get("source"), dict) else {}
    try:
        if role == "tool":
            return message["id"], Turn(role, _results(message, source))
        parts = read_content(message["content"])
    except (InvalidInput, RecursionError):
        return None
    if role == "user" and source.get("kind", "user") != "user":
        role = "system"
    model = source.get("model")
    summary = bool(parts) and "compact" in f"{source.get('kind')} {source.get('plugin')}"
    return message["id"], Turn(role, parts, model if isinstance(model, str) else None, summary)


def replaced_ends(event: Any) -> tuple[int, int] | None:
    """The seqs of the messages at each end of what a whole event (not its `data`) replaces."""
    operation = event.get("surfaceOp") if isinstance(event, dict) else None
    if not isinstance(operation, dict) or operation.get("op") != "replace":
        return None
    start, end = (operation.get(f"{name}Seq", operation.get(name)) for name in ("start", "end"))
    return (
        (start, end) if type(start) is int and type(end) is int and min(start, end) >= 0 else None
    )


def _blocks(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [content]


def _is(block: Any, kind: str) -> bool:
    return isinstance(block, dict) and block.get("type") == kind


def _results(message: dict[str, Any], source: dict[str, Any]) -> list[Part]:
    # Earlier releases wrap the result in a block of its own.
    wrapped = [block for block in _blocks(message["content"]) if _is(block, "tool-result")]
    return [
        response_part(
            result.get("toolCallId", source.get("callId")),
            result.get("content"),
            is_error=result.get("isError"),
        )
        for result in wrapped or [message]
    ]
