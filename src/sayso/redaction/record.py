"""The outbound copy of an event, and which of its fields are Sayso's own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeAlias


@dataclass(slots=True)
class Record:
    """A copy of an event that is about to leave. Changing it never changes the log.

    Only changes to `data` and `cwd` take effect, and the ids that tie a rating to its message
    are put back afterwards.
    """

    seq: int
    type: str
    time: int
    data: Any
    session_id: str
    cwd: str | None = None


class Field(Enum):
    """What text rules may do to the value under one of Sayso's own keys."""

    FIXED = auto()
    CONTENT = auto()
    CODE = auto()  # fixed where it has the form of a span's id, time or kind; otherwise content


Envelope: TypeAlias = Mapping[str, "Field | Envelope"]


def _fields(*, fixed: str, content: str = "") -> dict[str, Field]:
    return dict.fromkeys(fixed.split(), Field.FIXED) | dict.fromkeys(content.split(), Field.CONTENT)


_PART = _fields(
    fixed="type",
    content="content id name arguments response is_error uri file_id mime_type modality size",
)
_MESSAGE: Envelope = {
    **_fields(fixed="id role", content="model ownId sources toolsSeq"),
    "parts": _PART,
}
_ITEM = _fields(
    fixed="messageId rating category rater share version createdAt updatedAt",
    content="note correction ownId",
)
_MESSAGE_TYPES = ("system/message", "user/message", "assistant/message", "tool/result")

ENVELOPES: Mapping[str, Envelope] = {
    **dict.fromkeys(_MESSAGE_TYPES, _MESSAGE),
    "feedback/message-put": {"sessionId": Field.FIXED, "item": _ITEM},
    "tools/offered": {
        "answerSeq": Field.CONTENT,
        "tools": _fields(fixed="", content="name description parameters"),
    },
    "otel/span": {
        **dict.fromkeys(("traceId", "spanId", "parentSpanId", "kind"), Field.CODE),
        **dict.fromkeys(("startNanos", "endNanos", "inputs", "outputs"), Field.CODE),
        **_fields(fixed="", content="name attributes scope keptHome"),
        "status": {"code": Field.CODE, "message": Field.CONTENT},
        "events": {"timeNanos": Field.CODE, **_fields(fixed="", content="name attributes")},
    },
    "feedback/record": _fields(fixed="category rater", content="text"),
    "feedback/facts": {
        **_fields(fixed="", content="model usage metadata"),
        "app": _fields(fixed="", content="name version"),
    },
}

_IDS: Mapping[str, tuple[tuple[str, ...], ...]] = {
    **dict.fromkeys(_MESSAGE_TYPES, (("id",),)),
    "feedback/message-put": (("sessionId",), ("item", "messageId"), ("item", "rater")),
}

_CODE = re.compile(
    "[0-9a-f]{16}|[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    "|unset|ok|error|internal|server|client|producer|consumer"
)

Ids: TypeAlias = dict[tuple[str, ...], Any]


def is_code(value: Any) -> bool:
    """A random id or a time can look like a card's number, or hold a masked phrase."""
    if isinstance(value, list):
        return all(map(is_code, value))
    return type(value) is int or (isinstance(value, str) and bool(_CODE.fullmatch(value)))


def read_ids(type: str, data: Any) -> Ids:
    """The ids that no rule may alter, by their path in the data. An absent one is None."""
    ids: Ids = {}
    for path in _IDS.get(type, ()):
        value = data
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        ids[path] = value
    return ids


def with_ids(data: Any, ids: Ids) -> Any:
    """The data with its ids put back. Raises TypeError if it has no place for them."""
    for path, value in ids.items():
        data = _with_value(data, path, value)
    return data


def _with_value(data: Any, path: tuple[str, ...], value: Any) -> dict[str, Any]:
    # A copy, because a rule may hand the same object back for every record.
    key, copy = path[0], {**data}
    if path[1:]:
        copy[key] = _with_value(copy.get(key, {}), path[1:], value)
    elif value is None:
        copy.pop(key, None)
    else:
        copy[key] = value
    return copy
