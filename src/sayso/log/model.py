"""Events and messages as callers see them, and the view of a log that a model should see."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sayso.log.arrangement import Arrangement
from sayso.log.values import MAX_SEQ

FORMAT_VERSION = 1

Role = Literal["system", "user", "assistant", "tool"]
Part = dict[str, Any]

MESSAGE_TYPES: dict[Role, str] = {
    "system": "system/message",
    "user": "user/message",
    "assistant": "assistant/message",
    "tool": "tool/result",
}
ROLES: dict[str, Role] = {event_type: role for role, event_type in MESSAGE_TYPES.items()}

PUT = "feedback/message-put"
DELETE = "feedback/message-delete"
REMARK = "feedback/record"
REVOKE = "feedback/revoke"
ERASE_RATER = "feedback/erase-rater"  # asks for one rater's earlier feedback events to be erased
RETRACTIONS = (DELETE, REVOKE, ERASE_RATER)  # they hold only ids
ERASED = "feedback/erased"  # keeps the seq of an erased rater's rating or remark, and never leaves


@dataclass(frozen=True)
class Event:
    """One entry of a session's log. `time` is in epoch milliseconds."""

    seq: int
    type: str
    time: int
    data: Any
    replaces: tuple[int, int] | None = None


@dataclass(frozen=True)
class Message:
    """A message event. Its parts follow OpenTelemetry's GenAI conventions."""

    id: str
    seq: int
    role: Role
    parts: list[Part]
    model: str | None = None
    time: int = 0
    replaces: tuple[int, int] | None = None
    before: int | None = None  # the seq of a message that `sync` put this one in front of
    own_id: str | None = None  # the id that the app had for it when it was recorded
    sources: list[dict[str, Any]] | None = None
    tools_seq: int | None = None  # the event that holds the tools which this answer had

    @property
    def text(self) -> str:
        """The text parts, joined by line breaks."""
        return "\n".join(part["content"] for part in self.parts if part["type"] == "text")


def message_of(event: Event) -> Message:
    data = event.data
    return Message(
        data["id"],
        event.seq,
        ROLES[event.type],
        data["parts"],
        data.get("model"),
        event.time,
        event.replaces,
        before_of(data),
        own_id=data.get("ownId"),
        sources=data.get("sources"),
        tools_seq=tools_seq_of(data),
    )


def before_of(data: dict[str, Any]) -> int | None:
    """The seq of the message that a message event asks to stand in front of."""
    return data["before"] if type(data.get("before")) is int else None


def tools_seq_of(data: Any) -> int | None:
    seq = data.get("toolsSeq") if isinstance(data, dict) else None
    return seq if type(seq) is int and 0 <= seq <= MAX_SEQ else None


def is_empty(parts: Sequence[Part]) -> bool:
    return all(part["type"] in ("text", "reasoning") and not part["content"] for part in parts)


def is_failure(tool_result: Any) -> bool:
    """Whether the data of a `tool/result` event, or one of its parts, is marked as an error."""
    holders = (tool_result, *tool_result["parts"])
    return any(holder.get(key) for holder in holders for key in ("isError", "is_error", "error"))


def visible(messages: Iterable[Message]) -> list[Message]:
    """Apply the replacements among `messages`, given in seq order, and leave out empty ones."""
    arrangement, by_seq = Arrangement(), {}
    for message in messages:
        by_seq[message.seq] = message
        _, hidden = arrangement.add(
            message.seq, message.replaces, message.before, is_empty=is_empty(message.parts)
        )
        for seq in hidden:
            del by_seq[seq]
    return [by_seq[seq] for seq in arrangement.order()]
