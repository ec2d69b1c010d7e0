"""The items of OpenAI's Responses API that have no role."""

from typing import Any

from sayso.formats.media import blob, with_blobs
from sayso.formats.parts import call_part, read_content, reasoning_parts, response_part
from sayso.formats.summaries import compaction_part
from sayso.formats.turn import Turn
from sayso.log.model import Part

# Nobody said or did these: they set the request up.
BOOKKEEPING = (
    *("item_reference", "mcp_list_tools", "additional_tools", "configuration_update"),
    *("compaction_trigger", "reasoning_deadline", "current_time_reminder"),
)
_NAMED = (
    *("reasoning", "compaction", "compaction_summary", "program", "agent_message"),
    *("mcp_approval_request", "mcp_approval_response"),
)
# The app runs these and answers with an `_output` item. The provider runs all other `_call` items.
_RUN_BY_APP = ("computer", "local_shell", "shell", "apply_patch", "tool_search")
_ANSWERED_BY_PROVIDER = ("program", "clock", "multi_agent", "video_")
_ENVELOPE = ("type", "id", "call_id", "status", "name")
_THOUGHTS = ("summary", "content", "text")
_OUTCOMES = ("output", "outputs", "result", "results", "error")


def is_known_item(kind: Any) -> bool:
    """Whether an item of this type is part of the conversation."""
    return isinstance(kind, str) and (kind in _NAMED or kind.endswith(("_call", "_output")))


def read_response_item(item: dict[str, Any]) -> Turn:
    kind, call_id = item["type"], item.get("call_id") or item.get("id")
    match kind:
        case "reasoning":
            parts = [p for key in _THOUGHTS for p in reasoning_parts(item.get(key))]
        case "compaction" | "compaction_summary":
            parts = [compaction_part(item.get("content"))]
        case "function_call":
            parts = [call_part(call_id, item.get("name"), item.get("arguments"))]
        case "custom_tool_call":
            parts = [call_part(call_id, item.get("name"), item.get("input"), custom=True)]
        case "program":
            parts = [call_part(call_id, "program", {"code": item.get("code")}, server=True)]
        case "mcp_approval_request":
            name, arguments = item.get("name"), item.get("arguments")
            parts = [call_part(call_id, name, arguments, server=True, needsApproval=True)]
        case "mcp_approval_response":
            return Turn("system", [_details(item, ("id",))])
        case "agent_message":  # from one agent to another
            return Turn("system", read_content(item.get("content") or item.get("message")))
        case _ if kind.endswith("_output"):
            return _output(item, call_id)
        case _:
            parts = _built_in_call(item, kind.removesuffix("_call"), call_id)
    return Turn("assistant", parts)


def _output(item: dict[str, Any], call_id: Any) -> Turn:
    output = item.get("output", item.get("result", _details(item, _ENVELOPE)))
    by_provider = item["type"].startswith(_ANSWERED_BY_PROVIDER) and not _is_for_client(item)
    result = response_part(call_id, output, is_error=item.get("status") == "failed")
    return Turn("assistant" if by_provider else "tool", [result])


def _is_for_client(item: dict[str, Any]) -> bool:
    return item.get("execution") == "client"


def _built_in_call(item: dict[str, Any], tool: str, call_id: Any) -> list[Part]:
    details = _details(item, _ENVELOPE + _OUTCOMES)
    arguments = details.get("arguments") or details.get("action") or details
    server = tool not in _RUN_BY_APP and not _is_for_client(item)
    parts = [call_part(call_id, item.get("name") or tool, with_blobs(arguments), server=server)]
    outcome = next((item[key] for key in _OUTCOMES if item.get(key)), None)
    if tool == "image_generation" and isinstance(item.get("result"), str):
        parts.append(blob(item["result"], f"image/{item.get('output_format') or 'png'}"))
    elif outcome is not None:
        parts.append(response_part(call_id, outcome, is_error=item.get("error")))
    return parts


def _details(item: dict[str, Any], skipped: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in skipped and value is not None}
