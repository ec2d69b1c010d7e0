"""Which ids leave as a keyed hash: those in which the built-in rules find something.

A receiver matches a retraction by its ids, so an id keeps the form in which it first left a session
for a destination, whatever the rules find later. Forms are stored under keyed hashes, and outlive
their session. Most ids need no row: one that has left and has none left as it is.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Literal, NamedTuple

from sqlalchemy import Connection, Text, select
from sqlalchemy.dialects import postgresql, sqlite

from sayso.consent import grants
from sayso.log.model import DELETE
from sayso.log.store import Log
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.redaction import builtin
from sayso.storage.batched import Batched
from sayso.storage.prepared import Prepared
from sayso.storage.schema import delivery
from sayso.storage.schema.delivery import deliveries, id_forms, receipts
from sayso.storage.schema.log import events, sessions

KeyedHash = Callable[[str, str], str]  # of a kind of name, and the name
Id = tuple[Literal["session", "message"], str]
Stored = Mapping[str, bool]  # by an id's keyed hash: whether it leaves as one

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_STORED = Batched(
    lambda given: select(*id_forms.c["lifecycle_id", "digest", "is_hashed"]).where(
        id_forms.c.lifecycle_id == given.lifecycle, id_forms.c.destination == given.to
    ),
    lifecycle=Text,
    to=Text,
)
_STORE = Prepared(
    postgresql.insert(id_forms).on_conflict_do_nothing(),
    on_sqlite=sqlite.insert(id_forms).on_conflict_do_nothing(),
)


class Route(NamedTuple):
    """One session's way to one destination."""

    lifecycle_id: str
    destination: str
    session_id: str
    parent_id: str | None
    attempted: Ranges


def is_telling(id: str) -> bool:
    """Whether the built-in rules find something in an id."""
    if _UUID.fullmatch(id):  # most ids are, and this is far quicker
        return False
    # In text, an underscore means that a domain goes on. In an id it joins two parts.
    readings = (id, id.replace("_", " ")) if "@" in id else (id,)
    return any(builtin.findings(reading, "") for reading in readings)


def hashed(id: str, keyed_hash: KeyedHash) -> str:
    """The same for every kind of id, so that equal ids stay equal."""
    return f"hashed-{keyed_hash('id', id)}"


def read_route(
    connection: Connection, lifecycle_id: str, to: str, session_id: str, parent_id: str | None
) -> Route:
    query = select(deliveries.c.attempted).filter_by(lifecycle_id=lifecycle_id, destination=to)
    attempted = Ranges.loads(connection.scalar(query) or "[]")
    return Route(lifecycle_id, to, session_id, parent_id, attempted)


def stored(connection: Connection, routes: Iterable[Route]) -> dict[str, dict[str, bool]]:
    """By lifecycle, for routes to one destination."""
    forms: dict[str, dict[str, bool]] = defaultdict(dict)
    keys = [(route.lifecycle_id, route.destination) for route in routes]
    for lifecycle_id, digest, is_hashed in _STORED.rows(connection, keys):
        forms[lifecycle_id][digest] = bool(is_hashed)
    return forms


def sort_out(ids: Iterable[Id], known: Stored, keyed_hash: KeyedHash) -> tuple[set[Id], list[Id]]:
    """Those that are known to leave as a hash, and those that `decide` must look into."""
    as_hash, undecided = set(), []
    for one in ids:
        form = known.get(keyed_hash(*one)) if known else None
        if form:
            as_hash.add(one)
        elif form is None and is_telling(one[1]):
            undecided.append(one)
    return as_hash, undecided


def decide(
    connection: Connection, route: Route, telling: Collection[Id], keyed_hash: KeyedHash
) -> dict[Id, bool]:
    """For each id that has no stored form: a hash, unless it has left as it is."""
    left: set[Id] = set()
    if route.attempted:
        left |= {("session", id) for id in (route.session_id, route.parent_id) if id is not None}
        if any(kind == "message" for kind, _ in telling):
            left |= {("message", id) for id in _messages_that_left(connection, route)}
    elif (
        route.parent_id is not None
        and ("session", route.parent_id) in telling
        and _parent_left_as_it_is(connection, route, route.parent_id, keyed_hash)
    ):
        left.add(("session", route.parent_id))
    return {one: one not in left for one in telling}


def foresee(
    connection: Connection, route: Route, ids: Iterable[Id], keyed_hash: KeyedHash
) -> set[Id]:
    """Those that would leave as a hash now. Writes nothing."""
    known = stored(connection, [route])[route.lifecycle_id]
    as_hash, undecided = sort_out(ids, known, keyed_hash)
    decided = decide(connection, route, undecided, keyed_hash)
    return as_hash | {one for one, is_hashed in decided.items() if is_hashed}


def store(
    connection: Connection,
    forms: Iterable[tuple[Route, Mapping[Id, bool]]],
    keyed_hash: KeyedHash,
) -> None:
    """Call before the ids leave. A form that is stored already stands."""
    rows = sorted(  # one order for every process, so that none deadlock
        (route.lifecycle_id, route.destination, keyed_hash(*one), is_hashed)
        for route, decided in forms
        for one, is_hashed in decided.items()
    )
    if rows:
        names = id_forms.c.keys()
        _STORE.run(connection, *(dict(zip(names, row, strict=True)) for row in rows))


def keep_for_retractions(log: Log, session_id: str, keyed_hash: KeyedHash) -> None:
    """Call before a session is deleted, while it can still be told which of its ids have left."""
    if not (accounts := grants.lock_deliveries(log)):
        return
    owed = select(delivery.grants.c.event_seq).filter_by(lifecycle_id=log.lifecycle_id)
    withdrawals = select(events.c.data).filter_by(lifecycle_id=log.lifecycle_id, type=DELETE)
    ids: set[Id] = {("session", session_id)}
    for data in log.connection.scalars(withdrawals.where(events.c.seq.in_(owed))):
        if message_id := from_json(data).get("messageId"):
            ids.add(("message", message_id))
    for destination, account in accounts.items():
        route = Route(log.lifecycle_id, destination, session_id, None, account.attempted)
        as_hash = foresee(log.connection, route, ids, keyed_hash)
        store(log.connection, [(route, {one: one in as_hash for one in ids})], keyed_hash)


def forget(log: Log) -> None:
    """For a deleted session from which nothing has left, or will."""
    log.connection.execute(id_forms.delete().filter_by(lifecycle_id=log.lifecycle_id))


def _messages_that_left(connection: Connection, route: Route) -> set[str]:
    """In their own event, or in a rating of them."""
    exists = select(sessions.c.position).filter_by(lifecycle_id=route.lifecycle_id)
    # Of one that the first release deleted, only withdrawals remain, of ids that left as they are.
    is_deleted = connection.scalar(exists) is None
    left = set()
    # The rating of an erased rater names its message only in its receipt.
    for column in (events.c.message_id, events.c.item_key, receipts.c.message_id):
        named = select(column.table.c.seq, column).filter_by(lifecycle_id=route.lifecycle_id)
        for seq, name in connection.execute(named.where(column.is_not(None))):
            if is_deleted or seq in route.attempted:
                left.add(from_json(name)[0] if column is events.c.item_key else name)
    return left


def _parent_left_as_it_is(
    connection: Connection, fork: Route, parent_id: str, keyed_hash: KeyedHash
) -> bool:
    """A fork names its parent as the destination knows it."""
    ancestor = connection.scalar(
        select(sessions.c.ancestor).filter_by(lifecycle_id=fork.lifecycle_id)
    )
    named = connection.scalar(select(sessions.c.lifecycle_id).filter_by(id=parent_id))
    if named is None or named != ancestor:
        return False
    parent = read_route(connection, named, fork.destination, parent_id, None)
    return not foresee(connection, parent, [("session", parent_id)], keyed_hash)
