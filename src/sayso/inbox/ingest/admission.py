"""Which of a session's incoming events are new, which are repeats, and which must be rejected.

Dropping an event tells its sender that it was delivered, so only a repeat is dropped, or what the
sender has revoked. Whatever else cannot be stored is rejected.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sayso.inbox import erasure
from sayso.inbox.holdings import Holdings
from sayso.inbox.ingest import raters, revocations
from sayso.inbox.ingest.records import EventRow, IncomingEvent, is_stub
from sayso.inbox.ingest.revocations import Revocation
from sayso.inbox.schema import events, feedback, sessions
from sayso.ranges import Ranges

TAKEN = "another event has this seq, as when a host was restored from a backup"
REVOKED = "the session was revoked, and this event is not known to follow that"
OUTRANKED = "an older version of this rating has a higher seq, as when a host was restored"
_CLOCKS_DIFFER_MS = 1000
_HELD = select(events).where(
    events.c.session == bindparam("session"), events.c.seq.in_(bindparam("seqs", expanding=True))
)
_LATEST = select(*feedback.c["seq", "time"]).where(feedback.c.id == bindparam("id"))


@dataclass
class Arrival:
    """One locked session, and those of its events that are new, in seq order."""

    row: Any
    holdings: Holdings
    events: list[IncomingEvent]

    @cached_property
    def is_first(self) -> bool:
        """Whether no event or feedback of the session is stored yet, so none need be looked up."""
        return bool(self.row.received == "[]" and self.row.shared is None)

    @cached_property
    def answers(self) -> dict[str | None, EventRow]:
        """The first of these events to have each answer's id."""
        return {e.row.answer_id: e.row for e in reversed(self.events) if e.row.answer_id}


def admit(
    connection: Connection, row: Any, incoming: list[IncomingEvent], rejected: Counter[str]
) -> Arrival:
    """Carry out erasures, and count in `rejected` what is neither new nor a repeat."""
    row = revocations.apply(connection, row, incoming)
    row, incoming = raters.apply(connection, row, incoming)
    if row.erased_below or row.revoked_at is not None or row.erased != "[]":
        row, incoming = _unbarred(connection, row, incoming, rejected)
    row, fresh, clashing = _without_repeats(connection, row, incoming)
    if clashing:
        rejected[TAKEN] += len(clashing)
        contested = Ranges.loads(row.contested) | _contested(row, clashing)
        update = sessions.update().filter_by(position=row.position).returning(sessions)
        row = connection.execute(update.values(contested=contested.dumps())).one()
    holdings = Holdings.of(row)
    if outranked := set(_outranked(connection, row, holdings.last, fresh)):
        rejected[OUTRANKED] += len(outranked)
        fresh = [event for event in fresh if event.row.seq not in outranked]
    return Arrival(row, holdings, fresh)


def _unbarred(
    connection: Connection, row: Any, incoming: list[IncomingEvent], rejected: Counter[str]
) -> tuple[Any, list[IncomingEvent]]:
    seqs = [event.row.seq for event in incoming]
    marks = erasure.marks(connection, row.position, min(seqs), max(seqs))
    incoming = [e for e in incoming if not any(map(e.was, marks.get(e.row.seq, ())))]
    row, lost = revocations.screen(connection, row, incoming)
    erased = Ranges.loads(row.erased)
    unbarred = []
    for index, event in enumerate(incoming):
        seq = event.row.seq
        displaces = any(not mark.was_stub for mark in marks.get(seq, ()))
        if seq < row.erased_below or (seq == row.revoked_at and not event.revokes):
            if _is_after_bar(row, event, displaces):
                rejected[REVOKED] += 1
        elif seq == row.revoked_at and event.row.time != row.revocation_time:
            continue  # an earlier revocation, or this one with its time cut short again
        elif index in lost:
            if not row.restored:  # a slow clock would look the same
                rejected[REVOKED] += 1
        elif displaces and seq in erased:
            rejected[TAKEN] += 1
        else:
            unbarred.append(event)
    return row, unbarred


def _is_after_bar(row: Any, event: IncomingEvent, displaces: bool) -> bool:
    """Whether it comes from a host that was restored to before it revoked, and does not know."""
    if row.revoked_at is None or event.row.seq > row.revoked_at:
        return _is_later(event, row.received_at, row.received_at)  # erased by the first release
    if displaces and event.row.time > row.revocation_time:
        return True
    return _is_later(event, row.revocation_time, row.revocation_received_at)


def _is_later(event: IncomingEvent, time: int, received_at: int) -> bool:
    """Whether it was surely made after an event with that time, which had arrived by then."""
    return event.row.time > min(time + _CLOCKS_DIFFER_MS, max(time, received_at))


def _without_repeats(
    connection: Connection, row: Any, incoming: list[IncomingEvent]
) -> tuple[Any, list[IncomingEvent], list[IncomingEvent]]:
    """The session's row, the new events, and those whose seq belongs to another.

    The first copy wins, except that a real record replaces its stub, and that an event which surely
    follows a revocation replaces one that may not.
    """
    revocation = Revocation.of(row)

    def is_doubtful(stored: Any) -> bool:
        return revocation is not None and revocation.is_doubtful(stored.seq, stored.time)

    copies: dict[int, list[IncomingEvent]] = {}
    for event in sorted(incoming, key=lambda e: is_doubtful(e.row)) if revocation else incoming:
        copies.setdefault(event.row.seq, []).append(event)
    held = _held(connection, row, list(copies))
    fresh, clashing, displaced = [], [], []
    for seq in sorted(copies):
        winner = None
        stored = held.get(seq)
        for event in copies[seq]:
            if stored is None:
                winner, stored = event, event.row
            elif event.is_same_as(stored):
                if is_stub(stored) and not event.is_stub:
                    winner, stored = event, event.row
            elif is_doubtful(stored) and not is_doubtful(event.row):
                winner, stored = event, event.row
                displaced.append(seq)
            elif is_doubtful(stored) or not is_doubtful(event.row) or not row.restored:
                clashing.append(event)
        if winner:
            fresh.append(winner)
    if displaced:
        row = erasure.erase(connection, row, Ranges.of(displaced))
    return row, fresh, clashing


def _held(connection: Connection, row: Any, seqs: list[int]) -> dict[int, Any]:
    if row.received == "[]":
        return {}
    received = Ranges.loads(row.received)
    taken = [seq for seq in seqs if seq in received]
    return {
        stored.seq: stored
        for start in range(0, len(taken), 500)
        for stored in connection.execute(
            _HELD, {"session": row.position, "seqs": taken[start : start + 500]}
        )
    }


def _contested(row: Any, clashing: list[IncomingEvent]) -> Ranges:
    """Where two timelines meet. One that a revocation has ended contests nothing."""
    revocation = Revocation.of(row)
    return Ranges.of(
        event.row.seq
        for event in clashing
        if not (revocation and revocation.is_doubtful(event.row.seq, event.row.time))
    )


def _outranked(
    connection: Connection, row: Any, last: int, fresh: list[IncomingEvent]
) -> Iterator[int]:
    """New feedback in a gap, which a lost timeline's version would keep from being current."""
    for event in fresh:
        if event.change and event.row.seq < last:
            latest = connection.execute(_LATEST, {"id": event.feedback_id}).first()
            is_below = latest is not None and event.row.seq < latest.seq
            if latest and is_below and _is_later(event, latest.time, row.received_at):
                yield event.row.seq
