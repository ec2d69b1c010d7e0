"""Fold feedback events into current feedback: for each rating, the highest seq wins."""

from typing import Any, get_args

from sqlalchemy import Connection, bindparam, select

from sayso.inbox import bulk, changes, derived, metadata, search
from sayso.inbox.holdings import Holdings
from sayso.inbox.ingest.admission import Arrival
from sayso.inbox.ingest.limits import dump_event
from sayso.inbox.ingest.records import Change, IncomingEvent
from sayso.inbox.journal import entries
from sayso.inbox.review import upkeep
from sayso.inbox.review.work import NO_WORK, Work
from sayso.inbox.schema import feedback
from sayso.inbox.search import Indexer
from sayso.ranges import Ranges
from sayso.storage.scrubbing import ask_for_scrub

_Changed = tuple[Arrival, IncomingEvent, Change]

_TYPED = ("note", "correction", "usage", "metadata")
_ids: Any = bindparam("ids", expanding=True)
_KNOWN = select(*feedback.c["id", "seq", "kind", "shares", *_TYPED], upkeep.WORK.label("work"))
_KNOWN = _KNOWN.where(feedback.c.id.in_(_ids))
_CURRENT = select(*feedback.c["id", "shares"]).where(
    feedback.c.session == bindparam("session"), feedback.c.kind.is_not(None)
)
_FORGET = feedback.delete().where(feedback.c.id.in_(_ids))
_EMPTY = dict.fromkeys(feedback.c.keys()) | NO_WORK.indexed(0)


def fold(connection: Connection, indexer: Indexer, arrivals: list[Arrival]) -> bool:
    """Apply new events, and update their sessions' holdings. Returns whether text was deleted."""
    latest: dict[str, _Changed] = {
        str(event.feedback_id): (arrival, event, event.change)
        for arrival in arrivals
        for event in arrival.events
        if event.change
    }
    narrowed: set[int] = set()
    added: dict[int, list[Ranges]] = {}
    saved: set[str] = set()
    dropped_text = False
    for ids in bulk.chunks(list(latest)):
        older = [key for key in ids if not latest[key][0].is_first]
        known = {row.id: row for row in connection.execute(_KNOWN, {"ids": older})} if older else {}
        winners = {}
        for key in ids:
            arrival, event, change = latest[key]
            # The seqs are equal where a real record replaces its stub.
            if key not in known or known[key].seq <= event.row.seq:
                winners[key] = latest[key]
                added.setdefault(arrival.row.position, []).append(change.shares)
                if key in known and Ranges.loads(known[key].shares) - change.shares:
                    narrowed.add(arrival.row.position)
        if winners:
            dropped_text |= _save(connection, indexer, winners, known)
            saved.update(winners)
    for arrival in arrivals:
        session, holdings = arrival.row.position, arrival.holdings
        if session in narrowed:
            holdings.shared = derived.shared_ranges(connection, session)
        elif session in added:
            holdings.shared = Ranges.union([holdings.shared or Ranges(), *added[session]])
        if arrival.row.shared is not None:
            _note_late_context(connection, arrival, saved)
    unlinked = [a.row.position for a in arrivals if a.holdings.shared and not a.is_first]
    derived.link_to_answers(connection, unlinked)
    if dropped_text:
        ask_for_scrub(connection)
    return dropped_text


def _note_late_context(connection: Connection, arrival: Arrival, saved: set[str]) -> None:
    """Whoever follows the feed has read the earlier feedback without these events."""
    if Holdings.of(arrival.row).complete:
        return
    session, is_complete = arrival.row.position, arrival.holdings.complete
    seqs = Ranges.of(event.row.seq for event in arrival.events)
    for key, shares in connection.execute(_CURRENT, {"session": session}):
        if key not in saved and (is_complete or Ranges.loads(shares) & seqs):
            changes.note(connection, "edited", session, key, context_only=True)


def _save(
    connection: Connection, indexer: Indexer, winners: dict[str, _Changed], known: dict[str, Any]
) -> bool:
    if replaced := [key for key in winners if key in known]:
        search.forget_notes(connection, replaced)
        metadata.forget(connection, replaced)
        connection.execute(_FORGET, {"ids": replaced})
    worked = {key: Work.loads(known[key].work) for key in replaced if known[key].work}
    upkeep.unindex_labels(connection, list(worked))
    rows: dict[str, dict[str, Any]] = {}
    for key, (arrival, event, change) in winners.items():
        session, contested = arrival.row.position, arrival.row.contested
        row = _EMPTY | {"id": key, "session": session} | change.values
        if key in worked:
            row |= worked[key].indexed(event.row.seq)
        was_current = key in known and known[key].kind is not None
        if row["kind"]:
            changes.note(connection, "edited" if was_current else "arrived", session, key)
        elif was_current:
            changes.note(connection, "withdrawn", session, key)
        row |= {"seq": event.row.seq, "time": event.row.time, "shares": change.shares.dumps()}
        if change.values:
            is_mixed = contested != "[]" and Ranges.loads(contested) & change.shares
            row["prompt"] = "mixed" if is_mixed else change.prompt
            row |= {"app": event.header.app, "app_version": event.header.app_version}
            facts = change.facts
            row |= {"usage": facts.usage, "metadata": facts.metadata}
            row["model"] = row["stated_model"] = facts.model
            if answer := arrival.answers.get(row["message_id"]):
                row |= {"message_seq": answer.seq, "model": facts.model or answer.model}
        texts = {name: text for name in ("note", "correction") if (text := change.values.get(name))}
        rows[key] = row | {name: dump_event(text) for name, text in texts.items()}
        if findable := [text for text in (*texts.values(), row["own_id"]) if text]:
            indexer.add(findable, session, key)
    bulk.insert(connection, feedback, list(_EMPTY), [list(row.values()) for row in rows.values()])
    metadata.add(connection, rows.values())
    current = ((key, rows[key]["time"], work) for key, work in worked.items() if rows[key]["kind"])
    upkeep.index_labels(connection, current)
    losses = (_loss(winners[key][0].row, known[key], rows[key]) for key in replaced)
    entries.add(connection, [entry for entry in losses if entry])
    return any(
        getattr(known[key], name) not in (None, rows[key][name])
        for key in replaced
        for name in _TYPED
    )


def _loss(session: Any, old: Any, new: dict[str, Any]) -> entries.Entry | None:
    """What a restored backup must not bring back of a rating's earlier version."""
    rating = {"feedback": new["id"], "seq": new["seq"]}
    if new["kind"] is None:
        return entries.new(session, "withdrawn", **rating)
    gone = [name for name in get_args(entries.Field) if getattr(old, name) not in (None, new[name])]
    return entries.new(session, "edited", fields=gone, **rating) if gone else None
