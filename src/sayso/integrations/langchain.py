"""LangChain and LangGraph messages, for `session.sync`."""

from collections.abc import Iterable, Mapping
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    ChatMessage,
    FunctionMessage,
    HumanMessage,
    MessageLikeRepresentation,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)

from sayso.errors import InvalidInput
from sayso.formats.citations import join_texts
from sayso.formats.items import as_marked
from sayso.formats.parts import call_part, read_content, response_part
from sayso.formats.turn import Turn
from sayso.formats.usage import with_usage
from sayso.log.model import Part
from sayso.session.history import Converted, plain, read_turns

__all__ = ["from_langchain"]


def from_langchain(messages: Iterable[MessageLikeRepresentation]) -> list[Converted]:
    """A whole history, such as a graph's `state["messages"]`, as `session.sync` takes it.

    Each message keeps its `id` as its own id, and an answer its token counts.
    """
    if isinstance(messages, str | Mapping | BaseMessage):
        raise InvalidInput("Give a list of messages, such as state['messages'].")
    try:
        history = convert_to_messages(messages)
    except (ValueError, TypeError, KeyError, NotImplementedError):  # these quote the message
        raise InvalidInput("The history holds something that is no LangChain message.") from None
    return [_converted(message) for message in history]


def _converted(message: BaseMessage) -> Converted:
    extras = message.additional_kwargs  # where LangChain puts a dict's unknown keys
    turns = [as_marked(turn, extras) for turn in _turns(message)]
    # LangChain makes up an id for a message that is given none, and another when it is made again.
    own_id = message.id if "id" in message.model_fields_set else None
    return Converted(turns, own_id, message.response_metadata.get("sayso", extras.get("sayso")))


def _turns(message: BaseMessage) -> list[Turn]:
    if isinstance(message, AIMessage):
        metadata = message.response_metadata
        model = metadata.get("model_name") or metadata.get("model")
        answer = Turn("assistant", _answer(message), model if isinstance(model, str) else None)
        usage = message.usage_metadata or metadata.get("token_usage") or metadata.get("usage")
        return with_usage([answer], usage)
    if isinstance(message, ToolMessage):
        failed = message.status == "error"
        result = response_part(message.tool_call_id, _content(message), is_error=failed)
        return [Turn("tool", [result])]
    if isinstance(message, ChatMessage):
        role = message.role
    elif isinstance(message, HumanMessage | SystemMessage | FunctionMessage):
        role = message.type.removesuffix("MessageChunk")
    else:
        raise InvalidInput(f"A {type(message).__name__} is no part of a conversation.")
    turns = read_turns({"role": role, "content": _content(message), "name": message.name})
    return turns or ([Turn("user", [])] if isinstance(message, HumanMessage) else [])


def _content(message: BaseMessage) -> Any:
    """LangChain's own blocks for attachments, renamed where `read_content` needs it."""
    if isinstance(message.content, str):
        return message.content
    return [_renamed(block) for block in plain(message.content)]


def _renamed(block: Any) -> Any:
    if not isinstance(block, dict):
        return block
    if block.get("type") == "text-plain" and "text" in block:
        source = {"type": "text", "data": block["text"]}
        return {"type": "document", "source": source, "title": block.get("title")}
    return block | {"type": "file"} if block.get("type") == "text-plain" else block


def _answer(message: AIMessage) -> list[Part]:
    parts: list[Part] = []
    # The blocks do not always hold the calls, nor do these fields.
    calls: list[Any] = plain([*message.tool_calls, *message.invalid_tool_calls])
    listed = {call["id"] for call in calls}
    for block in plain(message.content_blocks):
        kind = block["type"]
        if kind.startswith("server_tool_call"):
            name = block.get("name") or ""
            parts.append(call_part(block.get("id"), name, block.get("args"), server=True))
        elif not kind.endswith(("tool_call", "tool_call_chunk")):
            parts += read_content(_renamed(block))
        elif block.get("id") not in listed and (block.get("id") or not listed):
            calls.append({"id": None, "name": None, "args": None} | block)
    return join_texts(parts) + [call_part(c["id"], c["name"] or "", c["args"]) for c in calls]
