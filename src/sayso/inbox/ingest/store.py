"""Commit a batch. Any order and any repetition of the same records gives the same rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sayso import clock
from sayso.inbox import bulk, changes, derived, erasure
from sayso.inbox.holdings import Holdings
from sayso.inbox.ingest import fold, limits
from sayso.inbox.ingest.admission import Arrival, admit
from sayso.inbox.ingest.records import Batch, EventRow, Identity
from sayso.inbox.journal import replay
from sayso.inbox.schema import events, feedback, sessions, span_keys
from sayso.inbox.search import Indexer
from sayso.log.model import ERASE_RATER
from sayso.ranges import Ranges
from sayso.storage.database import Database

_SESSIONS_A_COMMIT = 500
_EVENT_COLUMNS = ("session", *EventRow._fields)
_SAVED = (
    *erasure.HEADER_COLUMNS,
    *("received", "stubs", "shared", "cwd", "cwd_seq", "received_at", "position"),
)
_header_values = attrgetter(*erasure.HEADER_COLUMNS)
_LOCK = (
    select(sessions)
    .where(sessions.c.lifecycle_id.in_(bindparam("lifecycles", expanding=True)))
    .order_by(sessions.c.position)
    .with_for_update()
)
_NOTHING_YET = {"received": "[]", "stubs": "[]", "erased_below": 0, "received_at": 0}


@dataclass
class Outcome:
    stored: int = 0
    revoked: bool = False  # or a rater was erased
    dropped_text: bool = False  # an edit or a withdrawal did
    withdrew: bool = False


def store(database: Database, batch: Batch) -> Outcome:
    """Sessions are committed in groups, so that a huge batch does not keep other senders out."""
    outcome = Outcome()
    identities = sorted(batch.sessions)  # one order for every worker, so that none deadlock
    # RETURNING makes SQLAlchemy send many rows in one statement.
    add_sessions = database.insert(sessions).on_conflict_do_nothing().returning(sessions.c.position)
    for start in range(0, len(identities), _SESSIONS_A_COMMIT):
        group = identities[start : start + _SESSIONS_A_COMMIT]
        with changes.writing(database) as connection:
            connection.execute(
                add_sessions, [one._asdict() | _NOTHING_YET for one in group]
            ).close()
            arrivals = list(_arrivals(connection, batch, group))
            if arrivals:
                outcome.dropped_text |= _write(connection, arrivals)
        outcome.stored += sum(len(arrival.events) for arrival in arrivals)
    outcome.revoked = any(
        r.revokes or r.row.type == ERASE_RATER
        for records in batch.sessions.values()
        for r in records
    )
    folded = (r.change for records in batch.sessions.values() for r in records)
    outcome.withdrew = any(change and "kind" not in change.values for change in folded)
    return outcome


def _arrivals(connection: Connection, batch: Batch, group: list[Identity]) -> Iterator[Arrival]:
    rows = connection.execute(_LOCK, {"lifecycles": [one.lifecycle_id for one in group]}).all()
    rows = replay.greet(connection, list(rows))
    locked = {Identity(row.lifecycle_id, row.session_id, row.format_version): row for row in rows}
    for identity in group:
        arrival = admit(connection, locked[identity], batch.sessions[identity], batch.rejected)
        holdings, fresh = arrival.holdings, arrival.events
        seqs = Ranges.of(event.row.seq for event in fresh)
        received = holdings.received | seqs
        if len(received.flat()) > 2 * limits.MAX_PIECES:
            batch.rejected[f"the session is in more than {limits.MAX_PIECES} pieces"] += len(fresh)
        elif fresh:
            if holdings.stubs:
                _drop_stubs(connection, arrival.row.position, holdings, seqs & holdings.stubs)
            if stubs := [event.row.seq for event in fresh if event.is_stub]:
                holdings.stubs |= Ranges.of(stubs)
            holdings.received = received
            yield arrival


def _drop_stubs(connection: Connection, session: int, holdings: Holdings, seqs: Ranges) -> None:
    # A stub that named its rating shares that rating's row, which outranks earlier versions.
    for table, *more in ((events,), (feedback, feedback.c.message_id.is_(None))):
        for first, last in seqs:
            replaced = (table.c.session == session) & table.c.seq.between(first, last)
            connection.execute(table.delete().where(replaced, *more))
    holdings.stubs -= seqs
    if seqs and holdings.shared:
        holdings.shared = derived.shared_ranges(connection, session)


def _write(connection: Connection, arrivals: list[Arrival]) -> bool:
    """Returns whether an edit or a withdrawal deleted text."""
    rows = [(arrival.row.position, *event.row) for arrival in arrivals for event in arrival.events]
    bulk.insert(connection, events, _EVENT_COLUMNS, rows)
    keys = [
        (arrival.row.position, event.row.seq, key)
        for arrival in arrivals
        for event in arrival.events
        for key in event.span_keys
    ]
    bulk.insert(connection, span_keys, ("session", "seq", "key"), keys)
    indexer = Indexer(connection)
    for arrival in arrivals:
        indexer.add([event.text for event in arrival.events], arrival.row.position)
    dropped_text = fold.fold(connection, indexer, arrivals)
    indexer.flush()
    now = clock.now()
    bulk.update(connection, sessions, _SAVED, [_session_values(one, now) for one in arrivals])
    return dropped_text


def _session_values(arrival: Arrival, now: int) -> tuple[Any, ...]:
    """Those of `_SAVED`. The event with the highest seq describes the session, whenever it came."""
    row, newest = arrival.row, arrival.events[-1]
    header = newest.header if newest.row.seq == arrival.holdings.last else row
    cwd, cwd_seq = row.cwd, row.cwd_seq
    located = next((event for event in reversed(arrival.events) if event.cwd is not None), None)
    if located and located.row.seq >= (cwd_seq or 0):
        cwd, cwd_seq = limits.dump_event(located.cwd), located.row.seq
    held = arrival.holdings.columns().values()
    return *_header_values(header), *held, cwd, cwd_seq, now, row.position
