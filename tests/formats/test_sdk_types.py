"""Walks the installed SDKs' own unions, so that a type which they add cannot go unread."""

import dataclasses
import json
from types import SimpleNamespace
from typing import Annotated, Literal, Required, get_args, get_origin, get_type_hints

import pytest
from anthropic import types as anthropic
from anthropic.types import beta as anthropic_beta
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.messages import content as langchain
from openai.types import beta as openai_beta
from openai.types import chat, responses
from openai.types.chat.chat_completion_assistant_message_param import ContentArrayOfContentPart
from pydantic_ai import messages as ai

from sayso.formats import read_item
from sayso.formats.parts import is_placed
from sayso.formats.responses import BOOKKEEPING
from sayso.integrations.langchain import from_langchain
from sayso.integrations.pydantic_ai import from_pydantic_ai
from sayso.session.history import read_history

MARK = "the marked words"
# The fields in which a type holds what was said or done. Each gets the mark, which must be kept.
WORDS = (
    *("text", "refusal", "thinking", "reasoning", "content", "summary", "code", "result"),
    *("arguments", "args", "input", "output"),
)


def members(union):
    if get_origin(union) in (Annotated, Required):
        return members(get_args(union)[0])
    if hasattr(union, "__value__"):  # an alias
        return members(union.__value__)
    return [one for arg in get_args(union) for one in members(arg)] or [union]


def hints(model):
    if hasattr(model, "model_fields"):
        return {name: field.annotation for name, field in model.model_fields.items()}
    return get_type_hints(model)


def literal(hint):
    return get_args(hint)[0] if get_origin(hint) is Literal else literal(get_args(hint)[0])


def examples(*unions):
    """For each type, a dict with the mark in its fields of words."""
    found = {}
    for fields in (hints(model) for union in unions for model in members(union)):
        example = found.setdefault(literal(fields["type"]), {"type": literal(fields["type"])})
        example |= {name: MARK for name in fields if name in WORDS}
        example |= {name: "n" for name in fields if name in ("name", "id", "call_id")}
        example |= {"role": literal(fields["role"])} if "role" in fields else {}
    return pytest.mark.parametrize("example", found.values(), ids=found)


def check_placed(turns, example):
    parts = [part for turn in turns for part in turn.parts]
    assert parts
    assert all(is_placed(part) or part["type"] == "mcp_approval_response" for part in parts)
    assert MARK in json.dumps(parts) or MARK not in example.values()


@examples(
    responses.ResponseInputItemParam,
    responses.ResponseOutputItem,
    responses.ResponseItem,
    openai_beta.BetaResponseInputItemParam,
)
def test_each_responses_item_is_read_or_named_as_bookkeeping(example):
    if example["type"] in BOOKKEEPING:
        assert read_item(example) == []
        assert not example.keys() & set(WORDS) - {"reasoning", "text"}  # two of a request's options
    else:
        check_placed(read_item(example), example)


@examples(
    chat.ChatCompletionContentPartParam,
    ContentArrayOfContentPart,
    responses.ResponseInputContent,
    responses.response_output_message.Content,
    anthropic.ContentBlockParam,
    anthropic.ContentBlock,
    anthropic_beta.BetaContentBlockParam,
    anthropic_beta.BetaContentBlock,
)
def test_each_of_openais_and_anthropics_parts_is_placed(example):
    check_placed(read_item({"role": "assistant", "content": [example]}), example)


@examples(langchain.ContentBlock)
def test_each_of_langchains_blocks_is_placed(example):
    kind = example["type"]
    if kind == "non_standard":
        example = example | {"value": {"type": "text", "text": MARK}}
    if kind in ("tool_call", "server_tool_call"):
        example = example | {"args": {"words": MARK}}
    message = AIMessage(content_blocks=[example])
    if kind in ("image", "video", "audio", "file", "text-plain"):
        message = HumanMessage(content_blocks=[example])
    (turns,) = read_history(from_langchain([message]))
    check_placed(turns, example)


_FILE = ai.BinaryContent(b"bytes", media_type="image/png")
_GIVEN = {"content": MARK, "transcript": MARK, "args": MARK, "value": MARK, "data": b"bytes"}
_GIVEN |= {"url": "https://a.example/a.png", "file_id": "f", "provider_name": "openai"}
_GIVEN |= {"media_type": "image/png", "tool_name": "look"}
# These only record how the request was set up. Its instructions are read from the request itself.
_SETUP = (
    *("ToolAvailabilityDeltaPart", "CapabilityLoadDeltaPart", "ModelSettingsDeltaPart"),
    *("InstructionBaselinePart", "CachePoint"),
)


def built(model, **more):
    """An instance without the checks of its constructor, which differ from type to type."""
    instance = object.__new__(model)
    for field in dataclasses.fields(model):
        default = None if field.default is dataclasses.MISSING else field.default
        object.__setattr__(instance, field.name, (_GIVEN | more).get(field.name, default))
    return instance


def pydantic_ai_messages():
    for model in members(ai.ModelRequestPart):
        is_base = model.__name__ == "CapabilityPart"
        yield model, ai.ModelRequest, ai.UnknownCapabilityPart if is_base else model
    for model in members(ai.ModelResponsePart):
        yield model, ai.ModelResponse, model
    for model in members(ai.UserContent):
        yield model, None, model


@pytest.mark.parametrize(("model", "holder", "concrete"), dict.fromkeys(pydantic_ai_messages()))
def test_each_of_pydantic_ais_parts_is_placed(model, holder, concrete):
    more = {"speaker": "assistant" if holder is ai.ModelResponse else "user"}
    more |= {"content": _FILE} if model is ai.FilePart else {}
    more |= {"provider_name": None} if holder is ai.ModelRequest else {}
    more |= {"retry": SimpleNamespace(cause="other")} if "Retry" in model.__name__ else {}
    part = MARK if model is str else built(concrete, **more)
    message = holder([part]) if holder else ai.ModelRequest([ai.UserPromptPart([part])])
    (turns,) = read_history(from_pydantic_ai([message]))
    if model.__name__ in _SETUP:
        assert turns == []
    else:
        check_placed(turns, {"content": part if model is str else getattr(part, "content", None)})
