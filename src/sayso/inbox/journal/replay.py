"""Carry out the erasures that a restored database has forgotten."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sayso.errors import StorageError
from sayso.inbox import changes, derived, erasure, metadata, search
from sayso.inbox.ingest import raters
from sayso.inbox.journal import entries
from sayso.inbox.journal.entries import Entry
from sayso.inbox.model import ChangeKind
from sayso.inbox.review import upkeep
from sayso.inbox.schema import erasures, feedback, sessions
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.storage.scrubbing import ask_for_scrub

_WAITING = (
    select(*erasures.c["position", "entry"])
    .where(erasures.c.waits_for.in_(bindparam("lifecycles", expanding=True)))
    .order_by(erasures.c.position)
)


def unknown(connection: Connection, given: Sequence[Entry]) -> list[Entry]:
    """Those that the database has not had, each once."""
    by_id = {entry.id: entry for entry in given}
    known = set(connection.scalars(select(erasures.c.id).where(erasures.c.id.in_(by_id))))
    return [entry for id, entry in by_id.items() if id not in known]


def carry_out(connection: Connection, given: Sequence[Entry]) -> int:
    """Returns how many of them the database had forgotten."""
    lock = select(sessions).where(sessions.c.lifecycle_id.in_({one.lifecycle for one in given}))
    rows = connection.execute(lock.order_by(sessions.c.position).with_for_update()).all()
    entries.take_turn(connection)
    forgotten = unknown(connection, given)
    _, waiting = _apply_all(connection, rows, forgotten)
    entries.add(connection, forgotten, waiting=waiting)
    for entry in waiting:
        kind: ChangeKind = "withdrawn" if entry.feedback else "erased"
        changes.note_lost(connection, kind, entry.lifecycle, entry.feedback or None)
    return len(forgotten)


def greet(connection: Connection, rows: list[Any]) -> list[Any]:
    """A session that came after the backup is gone with it, but a late retry can bring it back.

    Call with the locked rows of sessions that are about to take events. Returns them as they are
    once their waiting erasures are carried out.
    """
    new = [row.lifecycle_id for row in rows if not row.received_at]
    found = connection.execute(_WAITING, {"lifecycles": new}).all() if new else []
    if not found:
        return rows
    waiting = {}
    for position, line in found:
        if (entry := entries.parse(line)) is None:
            raise StorageError("The database holds a corrupt entry of the journal of erasures.")
        waiting[position] = entry
    rows, elsewhere = _apply_all(connection, rows, list(waiting.values()))
    done = [position for position, entry in waiting.items() if entry not in elsewhere]
    connection.execute(
        erasures.update().where(erasures.c.position.in_(done)).values(waits_for=None)
    )
    return rows


def _apply_all(
    connection: Connection, rows: Sequence[Any], given: Sequence[Entry]
) -> tuple[list[Any], list[Entry]]:
    """The sessions' new rows, and the entries that are for none of them."""
    current = {row.position: row for row in rows}
    places = defaultdict(list)
    for row in rows:
        places[row.lifecycle_id, entries.checksum(row)].append(row.position)
    elsewhere = []
    for entry in given:
        if not (positions := places[entry.lifecycle, entry.session]):
            elsewhere.append(entry)
        for position in positions:
            current[position] = _apply(connection, current[position], entry)
    return list(current.values()), elsewhere


def _apply(connection: Connection, row: Any, entry: Entry) -> Any:
    if entry.kind in ("revoked", "erased"):
        # Another machine's journal may have brought a later revocation first.
        is_outdated = (row.revocation_received_at or 0) > entry.time
        values: dict[Any, Any] = {} if is_outdated else entry.columns
        seqs, by_team = Ranges.loads(entry.seqs), entry.kind == "erased"
        return erasure.repeat(connection, row, seqs, values, by_team=by_team)
    if entry.kind == "rater":
        request = raters.RaterErasure(entry.rater, entry.seq, entry.asked_at)
        return raters.carry_out(connection, row, request)
    its = (feedback.c.id == entry.feedback) & (feedback.c.session == row.position)
    held = connection.execute(select(feedback).where(its)).first()
    if held is not None and held.seq >= entry.seq:
        return row
    search.forget_notes(connection, [entry.feedback])
    ask_for_scrub(connection)
    if held is None or held.kind is not None:
        stays = held is not None and entry.kind == "edited"
        changes.note(connection, "edited" if stays else "withdrawn", row.position, entry.feedback)
    if entry.kind == "withdrawn":
        return _withdraw(connection, row, entry)
    if held is not None:
        _clear(connection, held, entry)
    return row


def _withdraw(connection: Connection, row: Any, entry: Entry) -> Any:
    metadata.forget(connection, [entry.feedback])
    upkeep.unindex_labels(connection, [entry.feedback])
    connection.execute(feedback.delete().filter_by(id=entry.feedback))
    emptied = {"id": entry.feedback, "session": row.position, "seq": entry.seq, "time": entry.time}
    connection.execute(feedback.insert(), emptied | {"state": "open", "shares": "[]"})
    shared = derived.shared_ranges(connection, row.position).dumps()
    update = sessions.update().filter_by(position=row.position).values(shared=shared)
    return connection.execute(update.returning(sessions)).one()


def _clear(connection: Connection, held: Any, entry: Entry) -> None:
    """The new version is lost, so the old one stays, without what was edited away."""
    cleared = dict.fromkeys(entry.fields)
    connection.execute(feedback.update().filter_by(id=held.id).values({"seq": held.seq} | cleared))
    if "metadata" in cleared:
        metadata.forget(connection, [held.id])
    kept = [getattr(held, name) for name in ("note", "correction") if name not in cleared]
    if findable := [text for text in (*(from_json(t) for t in kept if t), held.own_id) if text]:
        indexer = search.Indexer(connection)
        indexer.add(findable, held.session, held.id)
        indexer.flush()
