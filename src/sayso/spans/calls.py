"""The messages of a model call. They are respelled here, and read by the one reader."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats.parts import BLANK
from sayso.formats.turn import Turn
from sayso.formats.usage import read_usage
from sayso.log.details import Details
from sayso.session.history import checked_tools, own_id, read_history
from sayso.spans.events import with_events_read
from sayso.spans.steps import Step, decoded, dig, unflattened

# What these hold is in the log as messages, once a call is recorded as a turn.
MESSAGE_KEYS = (
    *("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions"),
    *("llm.input_messages", "llm.output_messages", "gen_ai.prompt", "gen_ai.completion"),
    *("gen_ai.tool.definitions", "llm.tools"),
)
_HIDDEN = "__REDACTED__"  # OpenInference's stand-in, where the app told it to hide content
_IMAGE = "image.image.url"
_MODEL_KEYS = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model")
_COUNT_KEYS = {
    "input_tokens": "gen_ai.usage.input_tokens gen_ai.usage.prompt_tokens llm.token_count.prompt",
    "output_tokens": "gen_ai.usage.output_tokens gen_ai.usage.completion_tokens "
    "llm.token_count.completion",
    "cache_read_tokens": "gen_ai.usage.cache_read.input_tokens "
    "llm.token_count.prompt_details.cache_read",
    "cache_write_tokens": "gen_ai.usage.cache_creation.input_tokens "
    "llm.token_count.prompt_details.cache_write",
    "reasoning_tokens": "gen_ai.usage.reasoning_tokens gen_ai.usage.reasoning.output_tokens "
    "llm.token_count.completion_details.reasoning",
}


@dataclass(eq=False)
class Call:
    step: Step
    prompt: list[Turn] = field(default_factory=list)  # all that the model was given, if known
    answer: list[Turn] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)  # by which the app may know the answer
    lacks_front: bool = False  # the prompt is only the end of the conversation
    follows: str | None = None  # the id of an answer after which the provider keeps the chat
    is_unreadable: bool = False  # it has messages that are cut short, or in no known form
    streams: bool = False

    @property
    def is_final(self) -> bool:
        """Whether it gave an answer that waits for no tool."""
        parts = [part for turn in self.answer for part in turn.parts]
        return bool(parts) and not any(
            p["type"] == "tool_call" and not p.get("server") for p in parts
        )


def read_call(step: Step) -> Call:
    """Never fails. A prompt whose end may be missing is left out whole."""
    whole, lost_front = with_events_read(step)
    attributes = whole.span.attributes
    request = _request(attributes)
    call = Call(
        step, ids=_response_ids(attributes), follows=own_id(request.get("previous_response_id"))
    )
    call.lacks_front = bool(call.follows or request.get("conversation"))
    call.streams = bool(request.get("stream") or attributes.get("gen_ai.is_streaming"))
    try:
        items, is_whole = _prompt(whole)
        call.prompt = _turns(items)
        if lost_front or not is_whole:
            asked = max((at for at, t in enumerate(call.prompt) if t.role == "user"), default=None)
            call.prompt, call.lacks_front = [] if asked is None else call.prompt[asked:], True
    except InvalidInput:
        call.is_unreadable = True
    try:
        call.answer = _with_facts(_turns(_answer(whole)), call, request)
    except InvalidInput:
        call.is_unreadable = True
    # `input.value` alone is not read: it stays where the app hides only the messages.
    call.is_unreadable |= not call.prompt and bool(call.answer or "input.value" in attributes)
    return call


def _turns(items: list[Any]) -> list[Turn]:
    """The ids and details in a prompt's items are not the app's word to Sayso."""
    bare = [
        {k: v for k, v in item.items() if k != "sayso"} if isinstance(item, dict) else item
        for item in items
    ]
    turns: list[Turn] = []
    for item, read in zip(bare, read_history(bare), strict=True):
        said = [Turn(turn.role, turn.parts, summary=turn.summary) for turn in read if turn.parts]
        # An instrumentor may leave out what it cannot show. The answer is still to a new question.
        turns += said or ([Turn("user", [BLANK])] if dig(item, "role") == "user" else [])
    return turns


def _request(attributes: Mapping[str, Any]) -> dict[str, Any]:
    parameters = decoded(attributes.get("llm.invocation_parameters"))
    return parameters if isinstance(parameters, dict) else {}


def _prompt(step: Step) -> tuple[list[Any], bool]:
    """Its items, and whether they start at the top."""
    attributes = step.span.attributes
    if "gen_ai.input.messages" in attributes:
        items = _listed(attributes["gen_ai.input.messages"])
        if instructions := attributes.get("gen_ai.system_instructions"):
            parts = decoded(instructions)
            content = parts if isinstance(parts, list) else instructions
            is_repeated = dig(items, 0, "role") == "system" and dig(items, 0, "parts") == content
            items = items if is_repeated else [{"role": "system", "content": content}, *items]
        return items, True
    for prefix, after in (("llm.input", "llm.output"), ("gen_ai.prompt", "gen_ai.completion")):
        listed = unflattened(attributes, prefix.replace("input", "input_messages"))
        if not listed:
            continue
        if _may_lack_end(step, prefix, after) or any(_is_cut(step, m) for m in listed.values()):
            whole = dig(decoded(attributes.get("input.value")), "messages")
            if not isinstance(whole, list):
                raise InvalidInput("The prompt is cut short.")
            return whole, True
        items = [_message(fields) for fields in listed.values()]
        if list(listed) == list(range(len(listed))) and "role" in items[0]:
            return items, True
        return [item for item in items if "role" in item], False
    return [], True


def _may_lack_end(step: Step, prefix: str, after: str) -> bool:
    """The SDK takes no more attributes once it is full. An answer that follows shows it was not."""
    if not step.lost_attributes:
        return False
    keys = [key for key in step.span.attributes if key.startswith((prefix, after))]
    return not keys[-1].startswith(after)


def _is_cut(step: Step, fields: Mapping[str, Any]) -> bool:
    return any(isinstance(v, str) and len(v) == step.length_limit for v in fields.values())


def _answer(step: Step) -> list[Any]:
    attributes = step.span.attributes
    if "gen_ai.output.messages" in attributes:
        items = _listed(attributes["gen_ai.output.messages"])
    else:
        listed = unflattened(attributes, "llm.output_messages")
        listed = listed or unflattened(attributes, "gen_ai.completion")
        if any(_is_cut(step, fields) for fields in listed.values()):
            raise InvalidInput("The answer is cut short.")
        items = [{"role": "assistant"} | _message(fields) for fields in listed.values()]
        if not items and step.lost_attributes:
            whole = dig(decoded(attributes.get("output.value")), "choices", 0, "message")
            if whole is None and step.span.status != "error":
                raise InvalidInput("The answer is missing.")
            items = [whole] if whole else []
    # Several texts are a choice of answers, of which apps show the first.
    are_choices = sum(map(_has_text, items)) > 1
    return items[:1] if are_choices else items


def _has_text(item: Any) -> bool:
    body = dig(item, "parts") or dig(item, "content")
    is_listed = isinstance(body, list)
    return any(dig(part, "type") == "text" for part in body) if is_listed else bool(body)


def _listed(value: Any) -> list[Any]:
    if not isinstance(items := decoded(value), list):
        raise InvalidInput("The messages are no list.")
    if any(dig(part, "type") == "text" and "content" not in part for part in _parts(items)):
        return []  # Pydantic AI's form, where the app told it to record no content
    return items


def _parts(items: list[Any]) -> Iterator[Any]:
    for item in items:
        if isinstance(parts := dig(item, "parts"), list):
            yield from parts


def _message(given: Mapping[str, Any]) -> dict[str, Any]:
    """One of OpenInference's messages, or of the GenAI conventions' first form, as OpenAI's."""
    if any(value == _HIDDEN and not key.endswith(_IMAGE) for key, value in given.items()):
        raise InvalidInput("The message is hidden.")
    fields = {key.removeprefix("message."): value for key, value in given.items()}
    message = {key: fields[key] for key in ("role", "content", "tool_call_id") if key in fields}
    if contents := unflattened(fields, "contents"):
        message["content"] = [block for block in map(_block, contents.values()) if block]
    calls = [
        {
            "id": call.get("tool_call.id", call.get("id")),
            "name": call.get("tool_call.function.name", call.get("name")),
            "arguments": call.get("tool_call.function.arguments", call.get("arguments")),
        }
        for call in unflattened(fields, "tool_calls").values()
    ]
    if name := fields.get("function_call_name"):
        calls.append({"name": name, "arguments": fields.get("function_call_arguments_json")})
    return {"content": None} | message | ({"tool_calls": calls} if calls else {})


def _block(given: Mapping[str, Any]) -> dict[str, Any] | None:
    fields = {key.removeprefix("message_content."): value for key, value in given.items()}
    if "text" in fields:
        kind = "reasoning" if fields.get("type") == "reasoning" else "text"
        return {"type": kind, "text": fields["text"]}
    if (url := fields.get(_IMAGE)) and url != _HIDDEN:  # it hides any large image
        return {"type": "image_url", "image_url": {"url": url}}
    # A call of a tool is also among the message's `tool_calls`.
    is_elsewhere = fields.get("type") in (None, "text", "reasoning", "tool_use")
    return None if is_elsewhere else {"type": "file"}


def _response_ids(attributes: Mapping[str, Any]) -> list[str]:
    """OpenInference has no attribute for it, but keeps the whole response."""
    response = decoded(attributes.get("output.value"))
    message = dig(response, "generations", 0, 0, "message", "kwargs")
    given = (
        *(attributes.get("gen_ai.response.id"), dig(response, "id")),
        *(dig(message, "response_metadata", "id"), dig(message, "id")),
    )
    return list(dict.fromkeys(filter(None, map(own_id, given))))


def _with_facts(turns: list[Turn], call: Call, request: Mapping[str, Any]) -> list[Turn]:
    answers = [at for at, turn in enumerate(turns) if turn.role == "assistant"]
    if not answers:
        return []
    attributes, turns = call.step.span.attributes, list(turns)
    model = next((m for m in map(attributes.get, _MODEL_KEYS) if isinstance(m, str) and m), None)
    counts = {
        name: next((attributes[key] for key in keys.split() if key in attributes), None)
        for name, keys in _COUNT_KEYS.items()
    }
    about = Details(time=call.step.ended, tools=_tools(attributes, request))
    for at in answers:
        turns[at] = replace(turns[at], model=own_id(model), details=about)
    turns[answers[-1]] = replace(
        turns[answers[-1]],
        own_id=next(iter(call.ids), None),
        details=replace(about, usage=read_usage(counts)),
    )
    return turns


def _tools(attributes: Mapping[str, Any], request: Mapping[str, Any]) -> Any:
    listed = unflattened(attributes, "llm.tools").values()
    given = decoded(attributes.get("gen_ai.tool.definitions")) or request.get("tools")
    with suppress(InvalidInput):
        return checked_tools(given or [decoded(tool.get("tool.json_schema")) for tool in listed])
    return ()
