"""One OpenAI Chat message, OpenAI Responses item or Anthropic message, told apart by shape."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats.media import blob, with_blobs
from sayso.formats.parts import call_part, read_content, reasoning_parts, response_part
from sayso.formats.summaries import compaction_part, split_summaries
from sayso.formats.turn import Turn
from sayso.log.model import Part, Role

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "model", "ai"), "assistant"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}
# The app runs these and answers with an `_output` item. The provider runs all other `_call` items.
_RUN_BY_APP = ("computer", "local_shell", "shell", "apply_patch", "tool_search")
_ENVELOPE = ("type", "id", "call_id", "status", "name")
_COMPACTIONS = ("compaction", "compaction_summary")
_OUTCOMES = ("output", "outputs", "result", "results", "error")


def read_item(item: dict[str, Any]) -> list[Turn]:
    """The one or more turns in `item`. Raises `InvalidInput` if it is no message."""
    if not isinstance(item, dict):
        raise InvalidInput("A message must be an object.")
    try:
        turns = _read_message(item) if "role" in item else [_read_response_item(item)]
    except RecursionError:
        raise InvalidInput("The message is nested too deeply.") from None
    return [piece for turn in turns for piece in split_summaries(as_marked(turn, item))]


def as_marked(turn: Turn, item: dict[str, Any]) -> Turn:
    """LangChain's middleware names itself in the messages that it adds to a conversation."""
    extras = item.get("additional_kwargs")
    source = (extras if isinstance(extras, dict) else {}).get("lc_source") or item.get("lc_source")
    if not isinstance(source, str):
        return turn
    if "summar" in source or "compact" in source:
        return replace(turn, summary=True)
    return replace(turn, role="system") if turn.role == "user" else turn


def is_known_item(kind: Any) -> bool:
    """Whether a Responses item of this type, which has no role, is one that we read."""
    return isinstance(kind, str) and (
        kind in ("reasoning", *_COMPACTIONS) or kind.endswith(("_call", "_output"))
    )


def _read_message(item: dict[str, Any]) -> list[Turn]:
    role = _ROLES.get(item["role"].strip().lower()) if isinstance(item["role"], str) else None
    if role is None:
        raise InvalidInput("A message's role must be system, developer, user, assistant or tool.")
    if role == "tool":
        return [Turn("tool", _tool_parts(item))]
    if role == "assistant":
        model = item.get("model")
        parts = _named(_assistant_parts(item), item)
        return [Turn(role, parts, model if isinstance(model, str) else None)]
    turns: list[Turn] = []
    # Anthropic puts tool results in a user message, perhaps beside what the person typed.
    for are_results, group in groupby(_content(item), _is_result):
        if are_results:
            turns += (Turn("tool", [part]) for part in group)
        else:
            turns.append(Turn(role, _named(list(group), item)))
    return turns or [Turn(role, [])]


def _content(item: dict[str, Any]) -> list[Part]:
    """Ollama and OpenRouter put a message's images beside its content."""
    images = item["images"] if isinstance(item.get("images"), list) else []
    blocks = [i if isinstance(i, dict) else {"type": "image", "image": i} for i in images]
    return read_content([item.get("content"), [b for b in blocks if b.keys() & {"type", "image"}]])


def _is_result(part: Part) -> bool:
    return bool(part["type"] == "tool_call_response")


def _named(parts: list[Part], item: dict[str, Any]) -> list[Part]:
    """A message has no field for its author's name, so its first part carries it."""
    if parts and isinstance(item.get("name"), str) and item["name"]:
        return [parts[0] | {"author": item["name"]}, *parts[1:]]
    return parts


def _tool_parts(item: dict[str, Any]) -> list[Part]:
    content = item.get("content")
    if isinstance(content, list) and content and all(map(_is_result_block, content)):
        return read_content(content)
    call_id = item.get("tool_call_id")
    is_error = item.get("is_error") or item.get("status") == "error"
    part = response_part(call_id, content, is_error=is_error)
    return [part | {"name": item["name"]} if item.get("name") and not call_id else part]


def _is_result_block(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") == "tool_result"


def _assistant_parts(item: dict[str, Any]) -> list[Part]:
    thought = item.get("reasoning_content") or item.get("reasoning") or item.get("thinking")
    parts = reasoning_parts(thought) if isinstance(thought, str) else []
    parts += _content(item) + read_content(item.get("refusal"))
    if isinstance(audio := item.get("audio"), dict):
        parts += read_content(audio.get("transcript"))
        if isinstance(audio.get("data"), str):
            parts.append(blob(audio["data"], None, "audio"))
    calls = item.get("tool_calls") or []
    if not isinstance(calls, list | tuple):
        raise InvalidInput("A message's tool_calls must be a list.")
    if item.get("function_call"):
        calls = [*calls, item["function_call"]]
    return parts + [_chat_call(call) for call in calls]


def _chat_call(call: Any) -> Part:
    if not isinstance(call, dict):
        raise InvalidInput("A tool call must be an object.")
    if isinstance(custom := call.get("custom"), dict):
        return call_part(call.get("id"), custom.get("name"), custom.get("input"), custom=True)
    function = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = function.get("arguments", function.get("args"))
    return call_part(call.get("id"), function.get("name"), arguments)


def _read_response_item(item: dict[str, Any]) -> Turn:
    kind: Any = item.get("type")
    if not is_known_item(kind):
        raise InvalidInput(
            "A message needs a 'role', or the 'type' of a tool call, a tool's output or reasoning."
        )
    call_id = item.get("call_id") or item.get("id")
    if kind == "reasoning":
        parts = reasoning_parts(item.get("summary")) + reasoning_parts(item.get("content"))
    elif kind in _COMPACTIONS:
        parts = [compaction_part(item.get("content"))]
    elif kind.endswith("_output"):
        output = item["output"] if "output" in item else _details(item, _ENVELOPE)
        failed = item.get("status") == "failed"
        return Turn("tool", [response_part(call_id, output, is_error=failed)])
    elif kind == "function_call":
        parts = [call_part(call_id, item.get("name"), item.get("arguments"))]
    elif kind == "custom_tool_call":
        parts = [call_part(call_id, item.get("name"), item.get("input"), custom=True)]
    else:
        parts = _built_in_call(item, kind.removesuffix("_call"), call_id)
    return Turn("assistant", parts)


def _built_in_call(item: dict[str, Any], tool: str, call_id: Any) -> list[Part]:
    details = _details(item, _ENVELOPE + _OUTCOMES)
    arguments = details.get("arguments") or details.get("action") or details
    server = tool not in _RUN_BY_APP
    parts = [call_part(call_id, item.get("name") or tool, with_blobs(arguments), server=server)]
    outcome = next((item[key] for key in _OUTCOMES if item.get(key)), None)
    if tool == "image_generation" and isinstance(item.get("result"), str):
        parts.append(blob(item["result"], f"image/{item.get('output_format') or 'png'}"))
    elif outcome is not None:
        parts.append(response_part(call_id, outcome, is_error=item.get("error")))
    return parts


def _details(item: dict[str, Any], skipped: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in skipped and value is not None}
