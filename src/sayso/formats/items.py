"""The one reader of other programs' messages. Their shapes are told apart by their fields."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats.citations import cited, join_texts
from sayso.formats.media import blob
from sayso.formats.parts import STEP, call_part, is_placed, read_content, response_part
from sayso.formats.replies import is_response, reply_in
from sayso.formats.responses import BOOKKEEPING, is_known_item, read_response_item
from sayso.formats.summaries import split_summaries
from sayso.formats.turn import Turn
from sayso.formats.unplaced import has_stray_text, refusal
from sayso.formats.usage import usage_in, with_usage
from sayso.log.model import Part, Role

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "model", "ai"), "assistant"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}
_BODIES = ("content", "parts")
_OTHER_BODIES = (
    *("text", "value", "message", "body", "Content", "Text"),
    *("prompt", "question", "answer", "reply", "response", "result", "output"),
)
_OF_A_CONTENT = {"role", "parts", "id", "sayso"}
_RESULT_BLOCKS = ("tool_result", "tool-result", "tool_call_response", "tool-approval-response")
_NO_TEXT = "A message's text must be in 'content' or 'parts'."


def read_item(item: dict[str, Any]) -> list[Turn]:
    """The turns in `item`, or none for bookkeeping. Text with no place is `InvalidInput`."""
    if not isinstance(item, dict):
        raise refusal("A message must be an object.")
    try:
        turns = _read(item)
    except RecursionError:
        raise InvalidInput("The message is nested too deeply.") from None
    turns = [piece for turn in turns for piece in split_summaries(as_marked(turn, item))]
    return with_usage(turns, usage) if (usage := usage_in(item)) else turns


def as_marked(turn: Turn, item: dict[str, Any]) -> Turn:
    """LangChain's middleware names itself in the messages that it adds to a conversation."""
    extras = item.get("additional_kwargs")
    source = (extras if isinstance(extras, dict) else {}).get("lc_source") or item.get("lc_source")
    if not isinstance(source, str):
        return turn
    if "summar" in source or "compact" in source:
        return replace(turn, summary=True)
    return replace(turn, role="system") if turn.role == "user" else turn


def _read(item: dict[str, Any]) -> list[Turn]:
    kind = item.get("type")
    if kind in BOOKKEEPING:
        return []
    # Gemini takes a content with no role as the user's. Any other field may name another speaker.
    if item.get("role") is None and item.keys() <= _OF_A_CONTENT and _has_gemini_parts(item):
        return _read_message(item | {"role": "user"})
    if "role" in item:
        return _read_message(item)
    if is_known_item(kind):
        return [read_response_item(item)]
    if isinstance(kind, str) and "content" not in item and not has_stray_text(item):
        return []
    if is_response(item) and (reply := reply_in(item)):
        return _read_reply(reply.messages, item.get("model") or item.get("model_version"))
    raise refusal(
        "A message needs a 'role', or the 'type' of a tool call, a tool's output or reasoning."
    )


def _read_reply(messages: list[Any], model: Any) -> list[Turn]:
    turns = [turn for message in messages for turn in read_item(message)]
    if not isinstance(model, str):
        return turns
    return [replace(t, model=t.model or model) if t.role == "assistant" else t for t in turns]


def _has_gemini_parts(item: dict[str, Any]) -> bool:
    parts = item.get("parts")
    return isinstance(parts, list) and not any(isinstance(p, dict) and "type" in p for p in parts)


def _read_message(item: dict[str, Any]) -> list[Turn]:
    role = _ROLES.get(item["role"].strip().lower()) if isinstance(item["role"], str) else None
    if role is None:
        raise refusal("A message's role must be system, developer, user, assistant or tool.")
    if role == "tool":
        return _tool_turns(item)
    parts = _assistant_parts(item) if role == "assistant" else _content(item)
    _check_all_placed(item, role, parts)
    if role == "assistant":
        model = item.get("model") if isinstance(item.get("model"), str) else None
        return _in_steps(_named(parts, item), model)
    turns: list[Turn] = []
    # Most providers put tool results in a user message, perhaps beside what the person typed.
    for are_results, group in groupby((part for part in parts if part != STEP), _is_result):
        if are_results:
            turns += (Turn("tool", [part]) for part in group)
        else:
            turns.append(Turn(role, _named(list(group), item)))
    return turns or [Turn(role, [])]


def _check_all_placed(item: dict[str, Any], role: Role, parts: list[Part]) -> None:
    if not any(map(is_placed, parts)) and any(map(has_stray_text, parts)):
        raise refusal("None of the message's parts is of a known type.")
    if not _body(item) and _is_elsewhere(item):
        raise refusal(_NO_TEXT)
    # An SDK leaves the null content of an empty answer out.
    lacks_body = role != "assistant" and item.keys().isdisjoint(_BODIES)
    if not parts and (lacks_body or has_stray_text(item, _BODIES)):
        raise refusal(_NO_TEXT)


def _is_elsewhere(item: dict[str, Any]) -> bool:
    return any(map(item.get, _OTHER_BODIES))


def _body(item: dict[str, Any]) -> Any:
    """Early versions of the Vercel AI SDK say the text in both places, and the rest in `parts`."""
    content, parts = item.get("content"), item.get("parts")
    if content and isinstance(parts, list):
        has_text = any(isinstance(part, dict) and part.get("type") == "text" for part in parts)
        return parts if has_text else content
    return content or parts or content


def _content(item: dict[str, Any]) -> list[Part]:
    """Ollama, OpenRouter and the Vercel AI SDK can put a message's files beside its content."""
    parts = read_content(_body(item))
    for image in _list(item.get("images")):
        if not isinstance(image, dict):
            parts += read_content({"type": "image", "image": image})
        elif image.keys() & {"type", "image"}:
            parts += read_content(image)
    for file in _list(item.get("experimental_attachments")):
        if isinstance(file, dict):
            about = {"filename": file.get("name"), "mime_type": file.get("contentType")}
            parts += read_content({"type": "file", "url": file.get("url")} | about)
    return parts


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_result(part: Part) -> bool:
    return bool(part["type"] == "tool_call_response")


def _named(parts: list[Part], item: dict[str, Any]) -> list[Part]:
    """A message has no field for its author's name, so its first part carries it."""
    if parts and parts[0] != STEP and isinstance(item.get("name"), str) and item["name"]:
        return [parts[0] | {"author": item["name"]}, *parts[1:]]
    return parts


def _tool_turns(item: dict[str, Any]) -> list[Turn]:
    content = _body(item)
    is_listed = isinstance(content, list) and content and all(map(_is_result_block, content))
    if is_listed or (isinstance(content, list) and content is item.get("parts")):
        parts = read_content(content)
        return [Turn("tool" if _is_result(part) else "system", [part]) for part in parts]
    if (content is None and has_stray_text(item)) or (not content and _is_elsewhere(item)):
        raise refusal(_NO_TEXT)
    call_id = item.get("tool_call_id")
    is_error = item.get("is_error") or item.get("status") == "error"
    return [
        Turn("tool", [response_part(call_id, content, is_error=is_error, name=item.get("name"))])
    ]


def _is_result_block(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") in _RESULT_BLOCKS


def _assistant_parts(item: dict[str, Any]) -> list[Part]:
    said = _content(item)
    if _has_gemini_parts(item):  # a streamed answer keeps the pieces that it came in
        said = join_texts(said, always=True)
    if said and said[0]["type"] == "text":
        said[0] = cited(said[0], item.get("annotations"))
    is_told = any(part["type"] == "reasoning" for part in said) and "parts" in item
    parts = ([] if is_told else _thoughts(item)) + said + read_content(item.get("refusal"))
    if isinstance(audio := item.get("audio"), dict):
        parts += read_content(audio.get("transcript"))
        if isinstance(audio.get("data"), str):
            parts.append(blob(audio["data"], None, "audio"))
    if "toolInvocations" in item and not item.get("parts"):  # the Vercel AI SDK before `parts`
        ran = _list(item["toolInvocations"])
        parts += read_content([{"type": "tool-invocation", "toolInvocation": one} for one in ran])
    calls = item.get("tool_calls") or []
    if not isinstance(calls, list | tuple):
        raise InvalidInput("A message's tool_calls must be a list.")
    if item.get("function_call"):
        calls = [*calls, item["function_call"]]
    return parts + [_chat_call(call) for call in calls]


def _thoughts(item: dict[str, Any]) -> list[Part]:
    """OpenRouter and LiteLLM list the details, which mostly repeat the plain text."""
    thought = item.get("reasoning_content") or item.get("reasoning") or item.get("thinking")
    details = read_content(_list(item.get("reasoning_details") or item.get("thinking_blocks")))
    if not (isinstance(thought, str) and thought):
        return details
    more = [p for p in details if p["type"] == "reasoning" and p["content"] not in thought]
    return [{"type": "reasoning", "content": thought}, *more]


def _chat_call(call: Any) -> Part:
    if not isinstance(call, dict):
        raise InvalidInput("A tool call must be an object.")
    if isinstance(custom := call.get("custom"), dict):
        return call_part(call.get("id"), custom.get("name"), custom.get("input"), custom=True)
    function = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = function.get("arguments", function.get("args"))
    return call_part(call.get("id"), function.get("name"), arguments)


def _in_steps(parts: list[Part], model: str | None) -> list[Turn]:
    """A chat page shows an answer, its tools' results and what followed them as one message."""
    turns: list[Turn] = []
    said: list[Part] = []
    results: list[Turn] = []
    asked: set[str] = set()  # the calls that the app had to run
    for part in parts:
        if _is_result(part) and str(part["id"]) in asked:
            results.append(Turn("tool", [part]))
            continue
        if results and part["type"] != "tool_call":
            turns += [Turn("assistant", said, model), *results]
            said, results = [], []
        if part["type"] == "tool_call" and not part.get("server"):
            asked.add(str(part["id"]))
        if part != STEP:
            said.append(part)
    return [*turns, Turn("assistant", said, model), *results] if said or not turns else turns
