"""An app's own history, read into turns."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any
from uuid import UUID

from sayso.errors import InvalidInput
from sayso.formats import read_item, split_summaries
from sayso.formats.parts import BLANK
from sayso.formats.replies import id_of
from sayso.formats.tools import read_tools
from sayso.formats.turn import Turn
from sayso.log.details import Details
from sayso.log.model import Message, is_empty
from sayso.log.tools import Tools
from sayso.log.values import MAX_DEPTH, check_id, to_json

MAX_ITEMS = 100_000
MAX_TOOLS_BYTES = 1024 * 1024
_DETAILS = ("metadata", "usage", "sources", "tools", "time", "model", "service_version")


@dataclass(frozen=True)
class Converted:
    """One message of a framework, in a form that `session.sync` takes."""

    turns: list[Turn]
    id: Any = None
    sayso: Any = None  # what an item of a history can hold under that key


def read_history(history: Iterable[Any]) -> list[list[Turn]]:
    """For each item, its turns that are not empty. An empty item with an id keeps its turn."""
    if not isinstance(history, Iterable) or isinstance(history, str | bytes | Mapping):
        raise InvalidInput("The history must be a list of messages.")
    items = []
    for index, item in enumerate(history):
        if index == MAX_ITEMS:
            raise InvalidInput(f"A history can hold at most {MAX_ITEMS} items.")
        try:
            items.append(_read(item))
        except InvalidInput as error:
            raise InvalidInput(f"Item {index} of the history: {error}") from None
    _mark_blank_prompts(items)
    return [_filled(turns) or [turn for turn in turns if turn.own_id] for turns in items]


def _mark_blank_prompts(items: list[list[Turn]]) -> None:
    """An empty prompt is kept only where it parts one answer from the next."""
    last_role, empty_prompt = None, None
    for turns in items:
        roles = [turn.role for turn in _filled(turns) if turn.role != "system"]
        if roles:
            if empty_prompt is not None and roles[0] == "assistant":
                empty_prompt[:] = [replace(empty_prompt[-1], parts=[BLANK])]
            last_role, empty_prompt = roles[-1], None
        elif last_role == "assistant" and [turn.role for turn in turns] == ["user"]:
            empty_prompt = turns


def read_turns(item: Any) -> list[Turn]:
    return _filled(_read(item))


def _filled(turns: list[Turn]) -> list[Turn]:
    return [turn for turn in turns if not is_empty(turn.parts)]


def _read(item: Any) -> list[Turn]:
    if isinstance(item, Converted):
        turns = [piece for turn in item.turns for piece in split_summaries(turn)]
        turns = _with_own_details(turns, {"id": item.id, "sayso": plain(item.sayso)})
    elif isinstance(item, Message):
        turns = split_summaries(
            Turn(item.role, item.parts, item.model, details=Details(sources=item.sources or ()))
        )
    else:
        data = plain(item)
        turns = _with_own_details(read_item(data), data)
    for turn in turns:
        to_json(turn.parts)
    return turns


def checked_tools(given: Any) -> Tools:
    """From the definitions that an app gives its model, as dicts or as an SDK's objects."""
    if given is None:
        return ()
    try:
        given = plain(given)
    except ValueError:  # an object that holds its Python function, as LangChain's tools do
        raise InvalidInput("tools must be definitions, as they are sent to the model.") from None
    tools = read_tools(given)
    if to_json(tools)[1] > MAX_TOOLS_BYTES:
        raise InvalidInput(f"An answer's tools must take at most {MAX_TOOLS_BYTES} bytes.")
    return tools


def own_id(value: Any) -> str | None:
    """An id from an app's tables. An unusable one is no reason to refuse the message."""
    with suppress(InvalidInput):
        is_usable = isinstance(value, str | int | UUID) and not isinstance(value, bool)
        return check_id(str(value), "The id") if is_usable else None
    return None


def _with_own_details(turns: list[Turn], item: dict[str, Any]) -> list[Turn]:
    """An item's `id` and what it holds under `sayso` belong to its answer, or its last message."""
    name, given = own_id(id_of(item)), item.get("sayso")
    if (name is None and given is None) or not turns:
        return turns
    said = [at for at, turn in enumerate(turns) if not is_empty(turn.parts)] or [len(turns) - 1]
    at = next((at for at in reversed(said) if turns[at].role == "assistant"), said[-1])
    turn = replace(turns[at], own_id=name)
    if given is not None:
        if not isinstance(given, dict) or given.keys() - _DETAILS:
            raise InvalidInput(f"Under 'sayso' it can hold only: {', '.join(_DETAILS)}.")
        model = given.get("model") or turn.model
        details = Details.checked(**{key: given[key] for key in given.keys() - {"model", "tools"}})
        details = replace(details, tools=checked_tools(given.get("tools")))
        turn = replace(turn, model=model, details=details.over(turn.details))
    return [*turns[:at], turn, *turns[at + 1 :]]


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
