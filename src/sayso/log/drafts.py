"""Events that are checked and encoded, ready to be appended."""

import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

from sayso.errors import InvalidInput
from sayso.log.details import NO_DETAILS, Details
from sayso.log.model import MESSAGE_TYPES, ROLES, Part, before_of, is_empty
from sayso.log.values import check_choice, check_id, check_seq, to_json, utf8_size

_LATEST_TIME = 2**63 // 1_000_000  # the wire carries nanoseconds in 64 bits
_REQUIRED_STRING = {
    "text": "content",
    "reasoning": "content",
    "tool_call": "name",
    "blob": "content",
    "uri": "uri",
}


class Draft(NamedTuple):
    type: str
    data: str  # JSON
    size: int
    time: int | None = None  # None: the moment of the append
    message_id: str | None = None
    rateable: bool = False
    replaces: tuple[int, int] | None = None
    before: int | None = None
    item_key: str | None = None
    rater: str | None = None  # on a rating, a withdrawal or a remark; empty if it is anonymous
    share: str | None = None
    shares: str | None = None
    summary: bool = False  # known to retell earlier messages, whether or not it replaces them
    facts: dict[str, Any] | None = None  # of an answer, or those that go with feedback
    stand_in: str | None = None  # JSON to store in place of `data`, whose text the app keeps


def event_draft(
    type: str, data: Any, *, time: int | None = None, replaces: Sequence[int] | None = None
) -> Draft:
    """Check an event from outside. Feedback events are refused, since they are consent."""
    check_id(type, "The event type")
    if type.startswith("feedback/"):
        raise InvalidInput("Only session.feedback can write feedback/* events.")
    if time is not None and not 0 <= time <= _LATEST_TIME:
        raise InvalidInput("The event's time must lie between the years 1970 and 2262.")
    text, size = to_json(data)
    if type not in ROLES:
        return Draft(type, text, size, time)
    _check_message(ROLES[type], data)
    span = None if replaces is None else _checked_span(replaces)
    filled = not is_empty(data["parts"])
    return Draft(
        type,
        text,
        size,
        time,
        message_id=data["id"],
        rateable=filled and span is None and data["role"] == "assistant",
        replaces=span,
        before=before_of(data),
        facts=_model_of(data) if data["role"] == "assistant" else None,
    )


def message_draft(
    role: str,
    content: str | Sequence[Part],
    *,
    id: str | None = None,
    model: str | None = None,
    time: int | None = None,
    replaces: Sequence[int] | None = None,
    before: int | None = None,
    summary: bool = False,
    own_id: str | None = None,
    details: Details = NO_DETAILS,
) -> Draft:
    checked_role = check_choice(role, list(MESSAGE_TYPES), "The role")
    if isinstance(content, str):
        content = [{"type": "text", "content": content}] if content else []
    message_id = str(uuid.uuid4()) if id is None else id
    data: dict[str, Any] = {"id": message_id, "role": checked_role, "parts": content}
    if before is not None:
        data["before"] = before
    if model is not None:
        data["model"] = model
    if own_id is not None:
        data["ownId"] = own_id
    if details.sources:
        data["sources"] = details.sources
    time = details.time if time is None else time
    draft = event_draft(MESSAGE_TYPES[checked_role], data, time=time, replaces=replaces)
    if draft.facts is not None and details is not NO_DETAILS:
        draft = draft._replace(facts=draft.facts | details.facts())
    return draft._replace(summary=True, rateable=False) if summary else draft


def hiding_draft(first: int, last: int) -> Draft:
    """An empty replacement, which just hides its range."""
    return message_draft("system", "", replaces=(first, last))


def check_parts(parts: Any) -> None:
    if not isinstance(parts, list | tuple):
        raise InvalidInput("A message's content must be a string or a list of parts.")
    for index, part in enumerate(parts):
        if not isinstance(part, dict) or not isinstance(part.get("type"), str):
            raise InvalidInput(f"Part {index} must be an object with a string 'type'.")
        field = _REQUIRED_STRING.get(part["type"])
        if field and not isinstance(part.get(field), str):
            raise InvalidInput(f"Part {index}, of type {part['type']}, needs a string '{field}'.")


def _check_message(role: str, data: Any) -> None:
    if not isinstance(data, dict):
        raise InvalidInput("A message event's data must be an object: {id, role, parts, model?}.")
    check_id(data.get("id"), "The message id")
    if data.get("role") != role:
        raise InvalidInput(f"This type of event needs the role '{role}'.")
    if data.get("model") is not None:
        utf8_size(data["model"], "The model")
    check_parts(data.get("parts"))


def _model_of(data: dict[str, Any]) -> dict[str, Any]:
    return {"model": data["model"]} if data.get("model") else {}


def _checked_span(span: Any) -> tuple[int, int]:
    if not isinstance(span, list | tuple) or len(span) != 2:
        raise InvalidInput("replaces must be (first_seq, last_seq).")
    first = check_seq(span[0], "The first seq of replaces")
    return first, check_seq(span[1], "The last seq of replaces", lowest=first)
