"""Erase a session's events and all that was derived from them. Call with the session locked."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, bindparam, false, func, select

from sayso.formats import dsh
from sayso.inbox import changes, derived, messages, metadata, search
from sayso.inbox.holdings import Holdings
from sayso.inbox.journal import entries
from sayso.inbox.reading import stored
from sayso.inbox.review import upkeep
from sayso.inbox.schema import erased_events, events, feedback, sessions, span_keys
from sayso.log.values import MAX_SEQ
from sayso.ranges import Ranges
from sayso.storage.scrubbing import ask_for_scrub

HEADER_COLUMNS = ("parent_id", "seed_length", "app", "app_version")


def _in_span(table: Any) -> Any:
    span = table.c.seq.between(bindparam("first"), bindparam("last"))
    return (table.c.session == bindparam("position")) & span


_is_stub = func.coalesce(events.c.withheld != messages.UNREADABLE, false())
_stated_time = func.coalesce(events.c.stated_time, events.c.time)
_MARK = erased_events.insert().from_select(
    erased_events.c.keys(),
    select(*events.c["session", "seq"], _stated_time, events.c.id_hash, _is_stub).where(
        _in_span(events)
    ),
)
_MARKS = select(erased_events).where(_in_span(erased_events))
_DELETE_EVENTS = events.delete().where(_in_span(events))
_DELETE_SPAN_KEYS = span_keys.delete().where(_in_span(span_keys))
_EMPTY_EVENTS = events.update().where(_in_span(events)).values(data="{}", size=2)
_DELETE_FEEDBACK = feedback.delete().where(_in_span(feedback))
_EMPTY_FEEDBACK = (
    feedback.update()
    .where(_in_span(feedback))
    .values({column.name: None for column in feedback.c if column.nullable} | {"shares": "[]"})
)


def erase(connection: Connection, row: Any, seqs: Ranges, **values: Any) -> Any:
    """Erase what the sender took back, and set `values`. Returns the session's new row."""
    entries.add(connection, [entries.new(row, "revoked", seqs=seqs.dumps(), columns=values)])
    if "revoked_at" in values and not seqs & Holdings.of(row).received:
        # A follower may hold what a restore has taken from the inbox.
        changes.note(connection, "erased", row.position)
    return _erase(connection, row, seqs, _DELETE_FEEDBACK, values)


def erase_all(connection: Connection, row: Any) -> None:
    """The team's erasure, which bars what has arrived and nothing else."""
    holdings = Holdings.of(row)
    is_aside = (events.c.session == row.position) & events.c.type.not_in(dsh.EVENT_ROLES)
    asides = Ranges.of(connection.scalars(select(events.c.seq).where(is_aside))) - holdings.stubs
    values = {
        "erased": (Ranges.loads(row.erased) | holdings.received).dumps(),
        "erased_asides": (holdings.erased_asides | asides).dumps(),
    }
    if seqs := holdings.received:
        entries.add(connection, [entries.new(row, "erased", seqs=seqs.dumps(), columns=values)])
    # Emptied, a rating's row still outranks its earlier versions, which may yet arrive.
    _erase(connection, row, seqs, _EMPTY_FEEDBACK, values)


def repeat(
    connection: Connection, row: Any, seqs: Ranges, values: dict[str, Any], *, by_team: bool
) -> Any:
    """One of the two above, as the journal has it. Returns the session's new row."""
    return _erase(connection, row, seqs, _EMPTY_FEEDBACK if by_team else _DELETE_FEEDBACK, values)


def empty_feedback(connection: Connection, row: Any, seqs: Ranges, **values: Any) -> Any:
    """Leave nothing of these feedback events but their seqs, types and times, and set `values`.

    They still count as received, so the session is as complete as it was. Returns its new row.
    """
    session = row.position
    if spans := [{"position": session, "first": first, "last": last} for first, last in seqs]:
        _forget_feedback(connection, session, seqs)
        for statement in (_EMPTY_FEEDBACK, _EMPTY_EVENTS):
            connection.execute(statement, spans)
        ask_for_scrub(connection)
        if row.shared is not None:
            values["shared"] = derived.shared_ranges(connection, session).dumps()
    update = sessions.update().where(sessions.c.position == session).values(values)
    return connection.execute(update.returning(sessions)).one()


def marks(connection: Connection, session: int, first: int, last: int) -> dict[int, list[Any]]:
    """By seq, what is remembered of the erased events in a span."""
    found = defaultdict(list)
    for mark in connection.execute(_MARKS, {"position": session, "first": first, "last": last}):
        found[mark.seq].append(mark)
    return dict(found)


def _erase(
    connection: Connection, row: Any, seqs: Ranges, remove_feedback: Any, values: dict[str, Any]
) -> Any:
    session, holdings = row.position, Holdings.of(row)
    if spans := [{"position": session, "first": first, "last": last} for first, last in seqs]:
        _forget_feedback(connection, session, seqs)
        for statement in (_MARK, remove_feedback, _DELETE_EVENTS, _DELETE_SPAN_KEYS):
            connection.execute(statement, spans)
    if seqs & holdings.received:
        _note_lost_work(connection, session, upkeep.erase_texts(connection, session))
        changes.note(connection, "erased", session)
        derived.link_to_answers(connection, [session])
        _index_afresh(connection, session)
        ask_for_scrub(connection)
    holdings.received -= seqs
    holdings.stubs -= seqs
    holdings.shared = derived.shared_ranges(connection, session)
    values = values | holdings.columns()
    if (row.cwd_seq or 0) in seqs:
        values |= {"cwd": None, "cwd_seq": None}
    if not holdings.received:
        values |= dict.fromkeys(HEADER_COLUMNS)
    update = sessions.update().where(sessions.c.position == session).values(values)
    return connection.execute(update.returning(sessions)).one()


def _forget_feedback(connection: Connection, session: int, seqs: Ranges) -> None:
    """All that hangs on the feedback at these seqs. The caller removes its rows."""
    given = select(*feedback.c["id", "seq", "kind"]).filter_by(session=session)
    erased = {key: kind for key, seq, kind in connection.execute(given) if seq in seqs}
    search.forget_notes(connection, list(erased))
    metadata.forget(connection, list(erased))
    worked = upkeep.erase(connection, session, seqs, list(erased))
    _note_lost_work(connection, session, [key for key in worked if key not in erased])
    for key, kind in erased.items():
        if kind is not None:
            changes.note(connection, "erased", session, key)


def _note_lost_work(connection: Connection, session: int, feedback_ids: list[str]) -> None:
    for key in feedback_ids:
        changes.note(connection, "reviewed", session, key)


def _index_afresh(connection: Connection, session: int) -> None:
    """The messages that stay shared rows of words with the erased ones."""
    search.forget_messages(connection, session)
    indexer = search.Indexer(connection)
    seq = 0
    while page := stored.message_page(connection, session, seq, MAX_SEQ):
        indexer.add([messages.searchable_text(one.parts, one.sources) for one in page], session)
        seq = page[-1].seq + 1
    indexer.flush()
