"""An app's own history, read into turns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import read_item, split_summaries
from sayso.formats.items import is_known_item
from sayso.formats.turn import Turn
from sayso.log.model import Message, is_empty
from sayso.log.values import MAX_DEPTH, to_json

MAX_ITEMS = 100_000


@dataclass(frozen=True)
class Converted:
    """One message of a framework, in a form that `session.sync` takes."""

    turns: list[Turn]


def read_history(history: Iterable[Any]) -> list[list[Turn]]:
    """For each item, its turns that are not empty."""
    if not isinstance(history, Iterable) or isinstance(history, str | bytes | Mapping):
        raise InvalidInput("The history must be a list of messages.")
    items = []
    for index, item in enumerate(history):
        if index == MAX_ITEMS:
            raise InvalidInput(f"A history can hold at most {MAX_ITEMS} items.")
        try:
            items.append(read_turns(item))
        except InvalidInput as error:
            raise InvalidInput(f"Item {index} of the history: {error}") from None
    return items


def read_turns(item: Any) -> list[Turn]:
    if isinstance(item, Converted):
        turns = [piece for turn in item.turns for piece in split_summaries(turn)]
    elif isinstance(item, Message):
        turns = split_summaries(Turn(item.role, item.parts, item.model))
    else:
        data = plain(item)
        turns = [] if _is_bookkeeping(data) else read_item(data)
    for turn in turns:
        to_json(turn.parts)
    return [turn for turn in turns if not is_empty(turn.parts)]


def plain(value: Any, levels_left: int = MAX_DEPTH) -> Any:
    """`value` with the SDK objects in it, however deep, turned into dicts."""
    if isinstance(value, str):
        return value
    if not levels_left:
        raise InvalidInput(f"The data is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, Mapping):
        return {key: plain(item, levels_left - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, levels_left - 1) for item in value]
    if hasattr(value, "model_dump") and not isinstance(value, type):
        # Pydantic's warnings would quote the conversation.
        return value.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    return value


def _is_bookkeeping(item: Any) -> bool:
    """Whether this is a Responses item that nobody said, such as `mcp_list_tools`.

    Another library's message, such as {"type": "human", "content": ...}, must not pass for one.
    """
    if not isinstance(item, dict) or "role" in item or is_known_item(item.get("type")):
        return False
    return isinstance(item.get("type"), str) and not item.keys() & {"content", "data", "text"}
