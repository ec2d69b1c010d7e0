"""Fold feedback events into current feedback: for each rating, the highest seq wins."""

from typing import Any, get_args

from sqlalchemy import Connection, bindparam, select

from sayso.inbox import bulk, derived, metadata, search
from sayso.inbox.ingest.admission import Arrival
from sayso.inbox.ingest.limits import dump_event
from sayso.inbox.ingest.records import Change, IncomingEvent
from sayso.inbox.journal import entries
from sayso.inbox.schema import feedback
from sayso.inbox.search import Indexer
from sayso.ranges import Ranges
from sayso.storage.scrubbing import ask_for_scrub

_Changed = tuple[Arrival, IncomingEvent, Change]

_TYPED = ("note", "correction", "comment", "usage", "metadata")
_ids: Any = bindparam("ids", expanding=True)
_KNOWN = select(*feedback.c["id", "seq", "shares", *_TYPED]).where(feedback.c.id.in_(_ids))
_FORGET = feedback.delete().where(feedback.c.id.in_(_ids))
_EMPTY = dict.fromkeys(feedback.c.keys())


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
    for arrival in arrivals:
        session, holdings = arrival.row.position, arrival.holdings
        if session in narrowed:
            holdings.shared = derived.shared_ranges(connection, session)
        elif session in added:
            holdings.shared = Ranges.union([holdings.shared or Ranges(), *added[session]])
    unlinked = [a.row.position for a in arrivals if a.holdings.shared and not a.is_first]
    derived.link_to_answers(connection, unlinked)
    if dropped_text:
        ask_for_scrub(connection)
    return dropped_text


def _save(
    connection: Connection, indexer: Indexer, winners: dict[str, _Changed], known: dict[str, Any]
) -> bool:
    if replaced := [key for key in winners if key in known]:
        search.forget_notes(connection, replaced)
        metadata.forget(connection, replaced)
        connection.execute(_FORGET, {"ids": replaced})
    rows = {}
    for key, (arrival, event, change) in winners.items():
        session, contested = arrival.row.position, arrival.row.contested
        # An edit reopens the feedback, and leaves the reviewer's comment on it.
        row = _EMPTY | {"id": key, "session": session, "state": "open"} | change.values
        row |= {"seq": event.row.seq, "time": event.row.time, "shares": change.shares.dumps()}
        if change.values:
            is_mixed = contested != "[]" and Ranges.loads(contested) & change.shares
            row["prompt"] = "mixed" if is_mixed else change.prompt
            row |= {"app": event.header.app, "app_version": event.header.app_version}
            row["comment"] = known[key].comment if key in known else None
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
