"""Where one person's data is. Every lookup goes through an index."""

from dataclasses import dataclass

from sqlalchemy import Connection

from sayso.consent import deleted, ownership, traces
from sayso.consent.traces import Trace
from sayso.errors import SessionNotFound
from sayso.feedback import items
from sayso.host import Host
from sayso.log import catalog, raters
from sayso.log.catalog import Header
from sayso.log.store import Log
from sayso.session.removal import derived_lifecycle


@dataclass(frozen=True)
class Found:
    """Lists are oldest first, and mappings are by lifecycle."""

    own: list[Header]
    unnamed: set[str]  # those of them that lost their subject when an app's chat was pruned
    own_deleted: dict[str, str]  # the sessions' ids
    rated: list[Header]  # other sessions, in which feedback has their name
    traced: dict[str, Trace]  # deleted sessions that had such feedback, and those it was erased in
    reassigned: list[Header]  # those that were given their name and have another now, and forks


def find(host: Host, name: str) -> Found:
    host.catch_up()
    keyed_hash = host.builder.keyed_hash
    with host.gate.read() as connection:
        once_theirs = traces.of_person(connection, name, "subject", keyed_hash)
        own_deleted = {lifecycle: trace.session_id for lifecycle, trace in once_theirs.items()}
        former = set(traces.formerly_of(connection, name, keyed_hash))
        unnamed: set[str] = set()
        for session_id in set(own_deleted.values()):
            # A chat in an app's own tables is the same chat in each of its lifecycles.
            if catalog.is_retired(connection, derived_lifecycle(host, session_id)):
                unnamed |= _without_subject(connection, session_id) - former
                for other in deleted.lifecycles(connection, session_id, keyed_hash):
                    if not traces.had_subject(connection, other):
                        own_deleted[other] = session_id
        own = unnamed.union(ownership.lifecycles_of(connection, name))
        rated = raters.lifecycles_of(connection, name) | items.private_in(connection, name)
        return Found(
            catalog.headers(connection, own),
            unnamed,
            own_deleted,
            catalog.headers(connection, rated - own),
            traces.of_person(connection, name, "rater", keyed_hash),
            catalog.headers(connection, former - own),
        )


def _without_subject(connection: Connection, session_id: str) -> set[str]:
    """The session of this id and its forks, as far as they name nobody."""
    try:
        waiting = [catalog.find(connection, session_id)]
    except SessionNotFound:
        return set()
    found = set()
    while waiting:
        log = Log.read(connection, waiting.pop().lifecycle_id)
        if ownership.subject_of(log) is None:
            found.add(log.lifecycle_id)
            waiting += catalog.forks(log)
    return found
