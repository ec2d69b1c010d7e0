"""The ids that an app gives its own messages. Each means the latest message that had it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import bindparam, func, literal, select

from sayso.log.store import Log
from sayso.storage.prepared import Prepared
from sayso.storage.schema.log import events, own_ids
from sayso.storage.upsert import upsert

_IDS_A_QUERY = 5000

_ours = own_ids.c.lifecycle_id == bindparam("lifecycle")
_LATEST = (
    select(own_ids.c.own_id, func.max(own_ids.c.seq).label("seq"))
    .where(_ours, own_ids.c.own_id.in_(bindparam("ids", expanding=True)))
    .group_by(own_ids.c.own_id)
)
_FORGET_LATER = Prepared(
    own_ids.delete().where(
        _ours, own_ids.c.own_id == bindparam("name"), own_ids.c.seq > bindparam("at")
    )
)
_SEQS = select(own_ids.c.seq).where(_ours, own_ids.c.own_id == bindparam("name"))
_ADD = upsert(own_ids, "seq")
_current = _LATEST.subquery()
_MESSAGE_IDS = select(_current.c.own_id, events.c.message_id).join(
    events, (events.c.lifecycle_id == bindparam("lifecycle")) & (events.c.seq == _current.c.seq)
)
_NAMES = (
    select(own_ids.c.own_id, events.c.message_id)
    .join(
        events, (events.c.lifecycle_id == bindparam("lifecycle")) & (events.c.seq == own_ids.c.seq)
    )
    .where(_ours, events.c.message_id.in_(bindparam("ids", expanding=True)))
)


def assign(log: Log, seqs: Mapping[str, int], stays: Callable[[int, int], bool]) -> None:
    """Give each id to the message at its seq. At -1 it names nothing yet. Writes only changes.

    An id stays where it is if `stays(its seq, the new one)`.
    """
    known = dict(_rows(log, _LATEST, seqs))
    changed = {name: seq for name, seq in seqs.items() if known.get(name, -1) != seq}
    changed = {n: at for n, at in changed.items() if not (n in known and stays(known[n], at))}
    key = log.lifecycle_id
    if moved := [
        {"lifecycle": key, "name": n, "at": at} for n, at in changed.items() if n in known
    ]:
        _FORGET_LATER.run(log.connection, *moved)
    add(log, {name: at for name, at in changed.items() if at >= 0})


def add(log: Log, seqs: Mapping[str, int]) -> None:
    """Give each id to a message that was just appended, and so is the latest to have it."""
    key = log.lifecycle_id
    if rows := [{"lifecycle_id": key, "own_id": name, "seq": at} for name, at in seqs.items()]:
        _ADD.run(log.connection, *rows)


def seqs_of(log: Log, name: str) -> list[int]:
    """Every message that has had this id."""
    return list(log.connection.scalars(_SEQS, {"lifecycle": log.lifecycle_id, "name": name}))


def message_ids(log: Log, names: Collection[str]) -> dict[str, str]:
    """Sayso's id for the message that each of these own ids means now."""
    return dict(_rows(log, _MESSAGE_IDS, names))


def meaning(log: Log, wanted: Collection[str]) -> dict[str, str]:
    """The own ids that now mean one of these messages, each with Sayso's id for it."""
    current = message_ids(log, {name for name, _ in _rows(log, _NAMES, wanted)})
    return {name: message_id for name, message_id in current.items() if message_id in wanted}


def copy(parent: Log, fork_lifecycle_id: str, length: int) -> None:
    inherited = select(literal(fork_lifecycle_id), own_ids.c.own_id, own_ids.c.seq).where(
        own_ids.c.lifecycle_id == parent.lifecycle_id, own_ids.c.seq < length
    )
    parent.connection.execute(own_ids.insert().from_select(list(own_ids.c), inherited))


def _rows(log: Log, query: Any, names: Collection[str]) -> Iterator[tuple[str, Any]]:
    listed = list(names)
    for start in range(0, len(listed), _IDS_A_QUERY):
        some = {"lifecycle": log.lifecycle_id, "ids": listed[start : start + _IDS_A_QUERY]}
        yield from ((name, value) for name, value in log.connection.execute(query, some))
