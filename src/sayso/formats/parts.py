"""A message's content, however its source spells it, turned into parts."""

import json
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import bedrock, gemini, vercel
from sayso.formats.citations import cited, join_texts
from sayso.formats.media import read_attachment, with_blobs
from sayso.formats.summaries import compaction_part
from sayso.formats.unplaced import has_stray_text, refusal
from sayso.log.model import Part
from sayso.log.values import to_json

# Left empty, a prompt would vanish, and its answer would join the exchange before it.
BLANK: Part = {"type": "blank"}
STEP: Part = {"type": "step-start"}  # where the model was called again within one message

_TEXT = ("text", "input_text", "output_text", "refusal")
_REASONING = (
    *("thinking", "reasoning", "reasoning_text", "summary_text"),
    *("reasoning.text", "reasoning.summary"),
)
_CIPHERTEXT = ("redacted_thinking", "redacted-reasoning", "reasoning.encrypted")
_MODALITIES = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "image"),
    **dict.fromkeys(("audio", "audio_url", "input_audio", "output_audio"), "audio"),
    **dict.fromkeys(("video", "video_url", "input_video"), "video"),
    **dict.fromkeys(("file", "input_file", "document", "container_upload"), None),
    **dict.fromkeys(("blob", "uri", "binary"), None),
}
_CONTENT_KEYS = (
    *("source", "data", "base64", "image_url", "input_audio", "file", "file_data", "file_id"),
)
# Our own types of part, and others' that hold no words of the conversation and stay as they are.
_PLACED = (
    *("text", "reasoning", "tool_call", "tool_call_response", "blob", "uri", "compaction"),
    *("tool_addition", "tool_removal", "mcp_tool_listing", "fallback", "encrypted_content"),
    *("step-start", "source", "source-url", "source-document"),
    *("tool-approval-request", "tool-approval-response", "tool-addition", "tool-removal"),
    *_MODALITIES,
)
_NO_TYPE = "Each part of a message's content needs a 'type'."


def is_placed(part: Part) -> bool:
    """Whether we know the part's type. One that we do not is kept only beside others."""
    return bool(part["type"] in _PLACED or part["type"].startswith("data-"))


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


def response_part(call_id: Any, response: Any, *, is_error: Any = False, name: Any = None) -> Part:
    """A tool's result: text as one string, mixed content as parts, other data as it is.

    The tool's `name` is kept where there is no id to find the call by.
    """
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
    part |= {"isError": True} if is_error else {}
    return part | {"name": name} if name and not call_id else part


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
    parts = [part for block in content for part in read_content(block)]
    return join_texts(parts) if len(parts) > 1 else parts


def _is_block(value: Any) -> bool:
    """Whether a tool returned content, and not data of its own that happens to have a `type`."""
    kind = value.get("type") if isinstance(value, dict) else None
    if kind in _TEXT:
        return isinstance(value.get("text"), str)
    if kind == "search_result":
        return isinstance(value.get("content"), list)
    return (
        isinstance(kind, str)
        and kind in _MODALITIES
        and (kind == "document" or any(key in value for key in _CONTENT_KEYS))
    )


def _read_block(block: dict[str, Any]) -> list[Part]:
    kind = block.get("type")
    if kind is None:
        return _read_untyped(block)
    if not isinstance(kind, str):
        raise refusal(_NO_TYPE)
    if kind in _TEXT:
        return _read_text(block)
    if kind in _REASONING and not block.get("redacted"):
        return reasoning_parts(_words(block, "thinking", "text", "reasoning", "content", "summary"))
    if kind in _REASONING or kind in _CIPHERTEXT:
        return [{"type": "reasoning", "content": "", "redacted": True}]
    if kind in _MODALITIES:
        return _read_media(block)
    if kind == "compaction":
        return [compaction_part(block.get("content"))]
    if kind == "search_result":
        origin = {name: block[name] for name in ("title", "source") if block.get(name)}
        return [
            {"type": "document", "content": text_of(read_content(block.get("content")))} | origin
        ]
    if kind == "non_standard" and isinstance(block.get("value"), dict):  # LangChain's wrapper
        return _read_block(block["value"]) if "type" in block["value"] else [with_blobs(block)]
    if (respelled := vercel.respell(block)) is not None:
        return read_content(respelled)
    if part := _read_call(block, kind) or _read_result(block, kind):
        return [part]
    kept = with_blobs(block)
    if not is_placed(kept) and any(isinstance(kept.get(name), str) for name in ("text", "content")):
        raise refusal("A part of an unknown type holds text.")
    return [kept]


def _read_untyped(block: dict[str, Any]) -> list[Part]:
    """Bedrock, Gemini and some chat templates name a part's type by the field that holds it."""
    for respell in (bedrock.respell, gemini.respell):
        if (respelled := respell(block)) is not None:
            return read_content(respelled)
    kind = next((key for key in block if key in _TEXT or key in _MODALITIES), None)
    if kind is None:
        raise refusal(_NO_TYPE)
    return _read_block(block | {"type": kind})


def _read_text(block: dict[str, Any]) -> list[Part]:
    parts = read_content(_words(block, "text", "refusal", "content", "value"))
    if citations := block.get("citations") or block.get("annotations"):
        parts = join_texts(parts, always=True)
        return [cited(part, citations) if part["type"] == "text" else part for part in parts]
    return parts


def _words(block: dict[str, Any], *keys: str) -> Any:
    words = _body(block, *keys)
    if words is None and block["type"] in _TEXT and has_stray_text(block):
        raise refusal("A text part's words must be in 'text'.")
    return words


def _read_call(block: dict[str, Any], kind: str) -> Part | None:
    if not (kind.endswith("tool_use") or kind in ("tool_call", "server_tool_call")):
        return None
    arguments = _body(block, "input", "arguments", "args", "server_tool_call")
    server = kind.startswith(("server", "mcp")) or block.get("server") or block.get("builtin")
    marks = {"server": server, "custom": block.get("custom")}
    return call_part(block.get("id"), block.get("name"), arguments, **marks)


def _read_result(block: dict[str, Any], kind: str) -> Part | None:
    if kind.endswith("tool_result"):
        call_id, content = (
            _body(block, "tool_use_id", "tool_call_id"),
            _body(block, "content", "output"),
        )
        is_error = isinstance(content, dict) and str(content.get("type")).endswith("_error")
        is_error |= bool(block.get("is_error")) or block.get("status") == "error"
        return response_part(call_id, content, is_error=is_error)
    if not kind.endswith("tool_call_response"):
        return None
    response = _body(block, "response", "result", "server_tool_call_response")
    name, failed = block.get("name"), block.get("isError")
    part = response_part(block.get("id"), response, is_error=failed, name=name)
    if files := read_content(block.get("files")):  # Gemini sends them beside the result
        words = response if isinstance(response, str) else to_json(part["response"])[0]
        part["response"] = read_content(words) + files
    return part


def _read_media(block: dict[str, Any]) -> list[Part]:
    source = block.get("source")
    if block["type"] == "document" and isinstance(block.get("content"), str):
        return [block]
    if isinstance(source, dict) and source.get("type") in ("text", "content"):
        # A document given as text stays text, where redaction can read it.
        inner = read_content(_body(source, "data", "content"))
        title = {"title": block["title"]} if block.get("title") else {}
        document = {"type": "document", "content": text_of(inner)} | title
        return [document, *(part for part in inner if part["type"] != "text")]
    modality = _MODALITIES[block["type"]] or block.get("modality")
    if block["type"] in ("blob", "binary"):
        block = block | {"data": block.get("content")}
    if part := read_attachment(block, modality if isinstance(modality, str) else None):
        return [part]
    # A trace can leave a file's content out, and the log takes no blob or uri without it.
    return [with_blobs(block) | ({"type": "file"} if block["type"] in ("blob", "uri") else {})]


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
