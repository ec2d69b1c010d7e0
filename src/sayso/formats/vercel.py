"""The parts of the Vercel AI SDK's messages, respelled as the blocks that `read_content` takes.

Its text, reasoning, image and file parts need no respelling. DeepSeek Harness uses `tool-call` too.
"""

from typing import Any

_Block = dict[str, Any]
_ENDED = ("output-available", "output-error", "output-denied", "result")
_DENIED = "The call was denied."


def respell(part: _Block) -> list[_Block] | None:
    """None for a part that is not one of the SDK's tool parts."""
    kind = part["type"]
    if kind == "tool-invocation" and isinstance(part.get("toolInvocation"), dict):  # version 4
        return _invocation(part["toolInvocation"])
    if "state" in part and (kind == "dynamic-tool" or kind.startswith("tool-")):
        return _invocation({"toolName": kind.removeprefix("tool-")} | part)
    if kind == "tool-call":
        return [_call(part)]
    if kind == "tool-result":
        return [_result(part, *_output(part))]
    return None


def _invocation(part: _Block) -> list[_Block]:
    """A UI message holds a call and its result in one part."""
    state = part.get("state")
    if state not in _ENDED:
        return [_call(part)]
    if state == "output-denied":
        approval = part.get("approval")
        reason = approval.get("reason") if isinstance(approval, dict) else None
        return [_call(part), _result(part, reason or _DENIED, True)]
    outcome = part.get("errorText") or part.get("output", part.get("result"))
    return [_call(part), _result(part, outcome, state == "output-error")]


def _call(part: _Block) -> _Block:
    given = (part.get(name) for name in ("input", "args", "arguments", "rawInput"))
    return {
        "type": "server_tool_use" if part.get("providerExecuted") else "tool_use",
        "id": part.get("toolCallId", part.get("id")),
        "name": part.get("toolName", part.get("name")),
        "input": next((value for value in given if value is not None), None),
    }


def _result(part: _Block, content: Any, failed: Any) -> _Block:
    block = {"type": "tool_result", "tool_use_id": part.get("toolCallId")}
    return block | {"content": content, "is_error": failed}


def _output(part: _Block) -> tuple[Any, Any]:
    """What a model message's result holds, and whether it is a failure."""
    output = part.get("output", part.get("result", part.get("content")))
    if not isinstance(output, dict):
        return output, part.get("isError")
    kind = output.get("type")
    if kind == "execution-denied":
        return output.get("reason") or _DENIED, True
    if kind == "content" and isinstance(output.get("value"), list):
        return [_result_block(block) for block in output["value"]], False
    if kind in ("text", "json", "error-text", "error-json"):
        return output.get("value"), kind.startswith("error")
    return output, part.get("isError")


def _result_block(block: Any) -> Any:
    kind = str(block.get("type")) if isinstance(block, dict) else ""
    if not kind.startswith(("media", "file-", "image-")):
        return block
    modality = "image" if kind.startswith("image") else "file"
    return block | {"type": modality, "file_id": block.get("fileId")}
