"""A message's content, as OpenAI and Anthropic write it, turned into parts."""

import json
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats.media import read_attachment, with_blobs
from sayso.formats.summaries import compaction_part
from sayso.log.model import Part
from sayso.log.values import to_json

_TEXT = ("text", "input_text", "output_text", "refusal")
_REASONING = ("thinking", "reasoning", "reasoning_text", "summary_text")
_MODALITIES = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "image"),
    **dict.fromkeys(("audio", "audio_url", "input_audio", "output_audio"), "audio"),
    **dict.fromkeys(("video", "video_url", "input_video"), "video"),
    **dict.fromkeys(("file", "input_file", "document"), None),
}


def text_part(content: str) -> Part:
    return {"type": "text", "content": content}


def text_of(parts: list[Part]) -> str:
    return "\n".join(part["content"] for part in parts if part["type"] == "text")


def reasoning_parts(content: Any) -> list[Part]:
    texts = (p["content"] for p in read_content(content) if p["type"] in ("text", "reasoning"))
    return [{"type": "reasoning", "content": text} for text in texts]


def call_part(call_id: Any, name: Any, arguments: Any, **marks: Any) -> Part:
    """A tool call. Its marks: `server` (the provider ran it) and `custom` (free-form input)."""
    if not isinstance(name, str):
        raise InvalidInput("A tool call needs a name.")
    if not marks.get("custom"):
        arguments = _decoded(arguments)
    part = {"type": "tool_call", "id": call_id, "name": name, "arguments": arguments}
    return part | {mark: True for mark, value in marks.items() if value}


def response_part(call_id: Any, response: Any, *, is_error: Any = False) -> Part:
    """A tool's result: text as one string, mixed content as parts, other data as it is."""
    blocks = [response] if isinstance(response, dict) else response
    if isinstance(blocks, list | tuple) and blocks and all(map(_is_block, blocks)):
        parts = read_content(blocks)
        if all(part["type"] == "text" for part in parts):
            response = text_of(parts)
        else:
            response = parts[0] if isinstance(response, dict) and len(parts) == 1 else parts
    else:
        response = with_blobs(response)
    part = {"type": "tool_call_response", "id": call_id, "response": response}
    return part | {"isError": True} if is_error else part


def read_content(content: Any) -> list[Part]:
    """Parts for a string, a block, a list of either, or null."""
    if content is None:
        return []
    if isinstance(content, str):
        return [text_part(content)] if content else []
    if isinstance(content, dict):
        return _read_block(content)
    if not isinstance(content, list | tuple):
        raise InvalidInput("A message's content must be a string, a list of parts or null.")
    return [part for block in content for part in read_content(block)]


def _is_block(value: Any) -> bool:
    """Whether a tool returned content, and not data of its own that happens to have a `type`."""
    kind = value.get("type") if isinstance(value, dict) else None
    if kind in _TEXT:
        return isinstance(value.get("text"), str)
    return (
        isinstance(kind, str)
        and kind in _MODALITIES
        and (kind == "document" or any(key in value for key in _CONTENT_KEYS))
    )


_CONTENT_KEYS = ("source", "data", "image_url", "input_audio", "file", "file_data", "file_id")


def _read_block(block: dict[str, Any]) -> list[Part]:
    kind = block.get("type")
    if kind is None:  # some templates leave the type out: {"text": ...}, {"image": ...}
        kind = next((key for key in block if key in _TEXT or key in _MODALITIES), None)
    if not isinstance(kind, str):
        raise InvalidInput("Each part of a message's content needs a 'type'.")
    if kind in _TEXT:
        return read_content(_body(block, "text", "refusal", "content", "value"))
    if kind in _REASONING:
        return reasoning_parts(_body(block, "thinking", "text", "reasoning", "content", "summary"))
    if kind == "redacted_thinking":  # ciphertext that only its provider can read
        return [{"type": "reasoning", "content": "", "redacted": True}]
    if kind == "compaction":
        return [compaction_part(block.get("content"))]
    if kind == "non_standard" and isinstance(block.get("value"), dict):  # LangChain's wrapper
        return _read_block(block["value"]) if "type" in block["value"] else [with_blobs(block)]
    if kind in _MODALITIES:
        return _read_media(block | {"type": kind})
    if kind.endswith("tool_use"):
        server = kind != "tool_use"
        return [call_part(block.get("id"), block.get("name"), block.get("input"), server=server)]
    if kind.endswith("tool_result"):
        content = block.get("content")
        failed = isinstance(content, dict) and str(content.get("type")).endswith("_error")
        is_error = block.get("is_error") or failed
        return [response_part(block.get("tool_use_id"), content, is_error=is_error)]
    if kind == "tool_call" and "name" in block:
        arguments = block.get("arguments", block.get("args"))
        return [call_part(block.get("id"), block["name"], arguments)]
    return [with_blobs(block)]


def _read_media(block: dict[str, Any]) -> list[Part]:
    source = block.get("source")
    if isinstance(source, dict) and source.get("type") in ("text", "content"):
        # A document given as text stays text, where redaction can read it.
        inner = read_content(_body(source, "data", "content"))
        title = {"title": block["title"]} if block.get("title") else {}
        document = {"type": "document", "content": text_of(inner)} | title
        return [document, *(part for part in inner if part["type"] != "text")]
    return [read_attachment(block, _MODALITIES[block["type"]]) or with_blobs(block)]


def _body(block: dict[str, Any], *keys: str) -> Any:
    return next((block[key] for key in keys if block.get(key) is not None), None)


def _decoded(arguments: Any) -> Any:
    """Arguments as data. Text stays text unless it is JSON that the log can hold."""
    if not isinstance(arguments, str):
        return {} if arguments is None else arguments
    if not arguments.strip():
        return {}
    try:
        value = json.loads(arguments)
        to_json({"parts": [{"arguments": value}]})
    except (ValueError, RecursionError, InvalidInput):
        return arguments
    # A decoded JSON string could not be told from text that is no JSON.
    return arguments if isinstance(value, str) else value
