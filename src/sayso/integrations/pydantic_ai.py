"""Pydantic AI's message history, for `session.sync`."""

import base64
from collections.abc import Iterable
from typing import Any

from pydantic_ai import messages as ai

from sayso.errors import InvalidInput
from sayso.formats.citations import join_texts
from sayso.formats.media import blob
from sayso.formats.parts import call_part, read_content, reasoning_parts, response_part, text_part
from sayso.formats.summaries import compaction_part
from sayso.formats.turn import Turn
from sayso.formats.usage import with_usage
from sayso.log.model import Part
from sayso.session.history import Converted, plain

__all__ = ["from_pydantic_ai"]


def from_pydantic_ai(messages: Iterable[ai.ModelMessage]) -> list[Converted]:
    """A whole history, such as `result.all_messages()`, as `session.sync` takes it.

    The agent's latest instructions come first, as a system message. An answer keeps its token
    counts, and its own id is its `provider_response_id` or, without one, its `run_id`.
    """
    history, instructions = [], None
    for message in messages:
        if isinstance(message, ai.ModelRequest):
            instructions = message.instructions or instructions
            history.append(Converted([_request_turn(part) for part in message.parts]))
        elif isinstance(message, ai.ModelResponse):
            history.append(_answer(message))
        else:
            raise InvalidInput("Give Pydantic AI's messages, such as result.all_messages().")
    if instructions:
        history[0].turns.insert(0, Turn("system", [text_part(instructions)]))
    return history


def _answer(message: ai.ModelResponse) -> Converted:
    parts = [part for each in message.parts for part in _answer_parts(each)]
    parts = join_texts(parts, always=True)  # as Pydantic AI's own `.text` does
    turns = with_usage([Turn("assistant", parts, message.model_name)], plain(message.usage))
    given = (message.metadata or {}).get("sayso")
    return Converted(turns, message.provider_response_id or message.run_id, given)


def _request_turn(part: Any) -> Turn:
    if isinstance(part, ai.UserPromptPart):
        return Turn("user", _content(part.content))
    if isinstance(part, ai.BaseToolReturnPart):
        return Turn("tool", [_result(part)])
    if part.part_kind == "speech":
        return Turn("user", _content([part.transcript, part.audio]))
    if part.part_kind.startswith("retry-"):
        if getattr(part, "tool_name", None):
            failure = response_part(part.tool_call_id, part.model_response(), is_error=True)
            return Turn("tool", [failure])
        return Turn("system", [text_part(part.model_response())])
    if part.part_kind == "capability":
        return Turn("system", _content(part.model_content()))
    if part.part_kind == "instruction-baseline":  # these stand in the request's `instructions` too
        return Turn("system", [])
    # System prompts, and whatever else the framework told the model.
    content = _content(getattr(part, "content", None))
    return Turn("system", content, summary=part.part_kind == "compaction")


def _answer_parts(part: Any) -> list[Part]:
    if isinstance(part, ai.TextPart):
        citations = [_citation(citation) for citation in getattr(part, "citations", None) or []]
        return read_content({"type": "text", "text": part.content, "citations": citations})
    if isinstance(part, ai.ThinkingPart):
        return reasoning_parts(part.content)
    if isinstance(part, ai.BaseToolCallPart):
        server = not isinstance(part, ai.ToolCallPart)
        arguments = part.args_as_json_str()
        return [call_part(part.tool_call_id, part.tool_name, arguments, server=server)]
    if isinstance(part, ai.BaseToolReturnPart):
        return [_result(part)]
    if part.part_kind == "compaction":
        return [compaction_part(part.content)]
    if part.part_kind == "speech":
        return _content([part.transcript, part.audio])
    return _content(getattr(part, "content", None))


def _citation(citation: Any) -> dict[str, Any]:
    anchor = citation.anchor
    span = {"start_index": anchor.start, "end_index": anchor.end} if anchor else {}
    return {"sources": plain(citation.sources)} | span


def _result(part: ai.BaseToolReturnPart) -> Part:
    text = part.model_response_str(wrap_if_error=False)
    result = response_part(part.tool_call_id, text, is_error=part.outcome in ("failed", "retried"))
    return result | {"response": _content([text, *part.files])} if part.files else result


def _content(content: Any) -> list[Part]:
    if isinstance(content, list | tuple):
        return [part for item in content for part in _content(item)]
    if isinstance(content, ai.BinaryContent):
        return [blob(base64.b64encode(content.data).decode(), content.media_type)]
    if isinstance(content, ai.ImageUrl | ai.AudioUrl | ai.VideoUrl | ai.DocumentUrl):
        return read_content({"type": content.kind.removesuffix("-url"), "url": content.url})
    if isinstance(content, ai.UploadedFile):
        return read_content({"type": "file", "file_id": content.file_id})
    if content is None or isinstance(content, ai.CachePoint):
        return []
    words = getattr(content, "content", content)  # text with metadata, and structured content
    if not isinstance(words, str):
        raise InvalidInput(f"Sayso cannot read Pydantic AI's {type(content).__name__}.")
    return read_content(words)
