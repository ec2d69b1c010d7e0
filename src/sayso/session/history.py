"""An app's own history, read into turns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import read_item, split_summaries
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
        turns = read_item(plain(item))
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
    if is_dataclass(value) and not isinstance(value, type):
        return plain({f.name: getattr(value, f.name) for f in fields(value)}, levels_left)
    return value
