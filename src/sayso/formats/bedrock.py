"""The content blocks of Bedrock's Converse API, respelled as those that `read_content` takes."""

import mimetypes
from typing import Any

from sayso.log.values import to_json

_Block = dict[str, Any]


def respell(block: _Block) -> list[_Block] | None:
    """None for a block that is not Bedrock's. Each has one field, whose name is its type."""
    kind, body = next(iter(block.items()), (None, None))
    if len(block) != 1 or not isinstance(body, dict):
        return None
    match kind:
        case "toolUse":
            call = {"id": body.get("toolUseId"), "name": body.get("name")}
            by = "server_tool_use" if body.get("type") == "server_tool_use" else "tool_use"
            return [{"type": by, "input": body.get("input")} | call]
        case "toolResult":
            return [_result(body)]
        case "reasoningContent" if "redactedContent" in body:
            return [{"type": "redacted_thinking"}]
        case "reasoningContent":
            return [{"type": "reasoning", "content": body.get("reasoningText")}]
        case "citationsContent":
            return [
                {"type": "text", "text": body.get("content"), "citations": body.get("citations")}
            ]
        case "searchResult":
            return [body | {"type": "search_result"}]
        case "guardContent":
            return [body]
        case "image" | "audio" | "video" | "document" if isinstance(body.get("source"), dict):
            return [_attachment(kind, body)]
        case "cachePoint" | "toolAddition" | "toolRemoval":
            return []
    return None


def _result(result: _Block) -> _Block:
    content = result.get("content")
    if isinstance(content, list) and all(isinstance(block, dict) for block in content):
        is_data = len(content) == 1 and "json" in content[0]
        content = content[0]["json"] if is_data else [_result_block(block) for block in content]
    block = {"type": "tool_result", "tool_use_id": result.get("toolUseId"), "content": content}
    return block | {"is_error": result.get("status") == "error"}


def _result_block(block: _Block) -> _Block:
    if "json" in block:
        return {"type": "text", "text": to_json(block["json"])[0]}
    return block | {"type": "text"} if "text" in block else (respell(block) or [block])[0]


def _attachment(kind: str, body: _Block) -> _Block:
    source, encoding, title = body["source"], body.get("format"), body.get("name")
    if (text := source.get("text") or source.get("content")) is not None:
        return {"type": "document", "title": title, "source": {"type": "content", "content": text}}
    mime_type = mimetypes.guess_type(f"file.{encoding}")[0]
    if kind != "document" and encoding and not str(mime_type).startswith(kind):
        mime_type = f"{kind}/{encoding}"
    stored = source.get("s3Location") or {"type": "base64", "data": source.get("bytes")}
    return {"type": kind, "title": title, "mime_type": mime_type, "source": stored}
