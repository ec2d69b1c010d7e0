"""Messages that the GenAI conventions put in a span's events, respelled as its attributes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sayso.log.spans import SpanEvent
from sayso.spans.steps import Step, decoded, dig

_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_DETAILS = "gen_ai.client.inference.operation.details"
_LISTS = {
    "gen_ai.content.prompt": ("gen_ai.prompt", _INPUT),
    "gen_ai.content.completion": ("gen_ai.completion", _OUTPUT),
}
_SPELLINGS = {
    _INPUT: (_INPUT, "gen_ai.prompt.0.", "llm.input_messages."),
    _OUTPUT: (_OUTPUT, "gen_ai.completion.0.", "llm.output_messages."),
}
_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def with_events_read(step: Step) -> tuple[Step, bool]:
    """Also says whether the front of its prompt may be lost, as the SDK drops the oldest events.

    A list with a message that was cut short becomes None, which no reader takes for a list.
    """
    own = step.span.attributes
    # The conventions' first form could have these lists on the span too.
    found = {new: own[key] for key, new in _LISTS.values() if key in own}
    prompt: list[Any] = []
    choices: list[Any] = []
    for event in step.span.events:
        if event.name == _DETAILS:
            found |= event.attributes
        elif event.name in _LISTS:
            key, new_key = _LISTS[event.name]
            found[new_key] = event.attributes.get(key)
        elif event.name in _ROLES:
            prompt.append(_message(_body(event, step), _ROLES[event.name]))
        elif event.name == "gen_ai.choice":
            choices.append(_message(_choice(_body(event, step)), "assistant"))
    for key, items in ((_INPUT, prompt), (_OUTPUT, choices)):
        if items and key not in found:
            found[key] = None if None in items else items
        if key in found and any(name.startswith(_SPELLINGS[key]) for name in own):
            del found[key]
    lacks_front = step.lost_events and found.get(_INPUT) is prompt
    return replace(step, span=replace(step.span, attributes={**found, **own})), lacks_front


def _body(event: SpanEvent, step: Step) -> Any:
    given = event.attributes
    if any(isinstance(value, str) and len(value) == step.length_limit for value in given.values()):
        return None
    return decoded(given.get("gen_ai.event.content", given))


def _choice(body: Any) -> Any:
    message = dig(body, "message")
    if not isinstance(message, str):
        return message
    inner = decoded(message)
    is_message = isinstance(inner, dict) and inner.keys() <= {"role", "content", "tool_calls"}
    return inner if is_message else {"content": message}


def _message(body: Any, role: str) -> dict[str, Any] | None:
    """As OpenAI spells it. None if it has no content, as where the app records none."""
    if not isinstance(body, Mapping):
        return None
    calls = decoded(body.get("tool_calls"))
    if body.get("content") is None and not calls:
        return None
    message = {"role": role, "content": body.get("content")}
    if role == "tool":
        message["tool_call_id"] = body.get("id") or body.get("tool_call_id")
    return message | ({"tool_calls": calls} if calls else {})
