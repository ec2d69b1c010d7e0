"""Erase one rater's feedback in a session, and nothing else of it.

The session's row keeps a mark for each erased rater, so that what arrives late is emptied too. A
mark is made from the session and the rater together, so it ties no two sessions to one person.
"""

from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from sayso.inbox import changes, erasure
from sayso.inbox.ingest.records import Change, IncomingEvent, digest
from sayso.inbox.journal import entries
from sayso.inbox.schema import events, sessions, unheeded_erasures
from sayso.log.model import DELETE, ERASE_RATER, PUT, REMARK
from sayso.log.values import from_json, to_json
from sayso.ranges import Ranges
from sayso.storage.database import Database

_OF_A_RATER = (PUT, DELETE, REMARK, ERASE_RATER)


class RaterErasure(NamedTuple):
    """A request to erase a rater in one session. It holds no name and no text."""

    mark: str
    seq: int
    time: int


def apply(
    connection: Connection, row: Any, incoming: list[IncomingEvent]
) -> tuple[Any, list[IncomingEvent]]:
    """Carry out the requests among a locked session's events.

    Returns its new row, and the events with those of erased raters emptied.
    """
    for event in incoming:
        if event.row.type == ERASE_RATER and (mark := _mark(row, event.row)):
            row = erase_rater(connection, row, RaterErasure(mark, event.row.seq, event.row.time))
    if row.erased_raters is None:
        return row, incoming
    known = erasures_of(row)

    def is_erased(stored: Any) -> bool:
        request = known.get(_mark(row, stored) or "")
        return request is not None and stored.seq <= request.seq

    return row, [_emptied(event) if is_erased(event.row) else event for event in incoming]


def erase_rater(connection: Connection, row: Any, request: RaterErasure) -> Any:
    """Every request to erase a rater comes here, with the session locked. Returns its new row."""
    after = carry_out(connection, row, request)
    if after is not row:
        details = {"rater": request.mark, "seq": request.seq, "asked_at": request.time}
        entries.add(connection, [entries.new(row, "rater", **details)])
    return after


def carry_out(connection: Connection, row: Any, request: RaterErasure) -> Any:
    """Returns the very same row if the request is nothing new.

    An older event above the request's seq is from before its host was restored from a backup.
    """
    known = erasures_of(row)
    if earlier := known.get(request.mark):
        if request.seq <= earlier.seq and request.time <= earlier.time:
            return row
        seq, time = max(request.seq, earlier.seq), max(request.time, earlier.time)
        request = RaterErasure(request.mark, seq, time)
    known[request.mark] = request
    held = select(*events.c["seq", "type", "data"]).where(
        events.c.session == row.position,
        events.c.type.in_(_OF_A_RATER),
        (events.c.seq <= request.seq) | (events.c.time < request.time),
    )
    theirs = Ranges.of(e.seq for e in connection.execute(held) if _mark(row, e) == request.mark)
    marks = to_json(sorted(known.values()))[0]
    return erasure.empty_feedback(connection, row, theirs, erased_raters=marks)


def erasures_of(row: Any) -> dict[str, RaterErasure]:
    """Those that a session has had, by mark."""
    return {fields[0]: RaterErasure(*fields) for fields in from_json(row.erased_raters or "[]")}


def heed_stored(database: Database) -> bool:
    """Carry out the requests that an earlier release only stored. False if there are none."""
    with database.read() as connection:
        waiting = connection.execute(select(unheeded_erasures)).all()
    for session, seq in waiting:
        with changes.writing(database) as connection:
            lock = select(sessions).filter_by(position=session).with_for_update()
            row = connection.execute(lock).one()
            held = connection.execute(select(events).filter_by(session=session, seq=seq)).first()
            if held and (mark := _mark(row, held)):
                erase_rater(connection, row, RaterErasure(mark, seq, held.time))
            connection.execute(unheeded_erasures.delete().filter_by(session=session, seq=seq))
    return bool(waiting)


def _mark(row: Any, stored: Any) -> str | None:
    """Of the rater that an event names, inherited or not."""
    if stored.type not in _OF_A_RATER:
        return None
    about = from_json(stored.data)
    if stored.type == PUT and isinstance(about, dict):
        about = about.get("item")
    rater = about.get("rater") if isinstance(about, dict) else None
    return digest("rater", row.lifecycle_id, rater) if isinstance(rater, str) and rater else None


def _emptied(event: IncomingEvent) -> IncomingEvent:
    change = event.change and Change(event.change.key)
    return replace(event, row=event.row._replace(data="{}", size=2), change=change)
