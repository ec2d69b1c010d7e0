"""One rater's feedback events in a log, and taking their name and words out of them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, literal_column, select

from sayso.errors import InvalidInput
from sayso.log.model import ERASED, RETRACTIONS
from sayso.log.store import Log
from sayso.log.values import check_id, from_json, to_json
from sayso.storage.schema.log import events

_ALIAS = re.compile("erased:([0-9a-f]{32})")

_is_named = events.c.rater != literal_column("''")  # spelt as in the index
_its_events = events.c.lifecycle_id == bindparam("lifecycle")
_LIFECYCLES = select(events.c.lifecycle_id).where(events.c.rater == bindparam("name"), _is_named)
_NAMED = (
    select(*events.c["seq", "type", "rater", "item_key"])
    .where(_its_events, events.c.rater > literal_column("''"))
    .order_by(events.c.seq)
)
_this_event = _its_events & (events.c.seq == bindparam("at"))
_DATA = select(events.c.data).where(_this_event)
_REWRITE = events.update().where(_this_event)


def alias(hashed_name: str) -> str:
    """What stands for an erased rater, in the events and receipts that stay."""
    return f"erased:{hashed_name}"


def hash_in(name: str) -> str | None:
    """The keyed hash that an alias was made from. None for any other name."""
    match = _ALIAS.fullmatch(name)
    return match and match[1]


def hashed(name: str, keyed_hash: Callable[[str, str], str]) -> str:
    """The form in which a rater leaves. An alias has that of the name that it stands for."""
    return hash_in(name) or keyed_hash("rater", name)


def check_name(name: object, what: str) -> str:
    if hash_in(checked := check_id(name, what)):
        raise InvalidInput(f"{what} is the mark of someone who was erased, and names nobody.")
    return checked


def lifecycles_of(connection: Connection, name: str) -> set[str]:
    return set(connection.scalars(_LIFECYCLES, {"name": name}))


def named_events(log: Log) -> Sequence[Any]:
    """The `seq`, `type`, `rater` and `item_key` of each event with a rater, inherited or not."""
    return log.connection.execute(_NAMED, {"lifecycle": log.lifecycle_id}).all()


def erase(log: Log, name: str, its_alias: str) -> None:
    """Each event keeps its seq. A retraction keeps its ids too, since it may still be owed."""
    for row in named_events(log):
        if row.rater != name:
            continue
        at = {"lifecycle": log.lifecycle_id, "at": row.seq}
        values: dict[str, Any] = {"rater": its_alias, "item_key": None, "facts": None}
        data = {}
        if row.type in RETRACTIONS:
            data = from_json(log.connection.execute(_DATA, at).scalar_one()) | {"rater": its_alias}
        else:
            values |= {"type": ERASED, "share": None, "shares": None}
        values["data"], values["size"] = to_json(data)
        log.connection.execute(_REWRITE, at | values)
