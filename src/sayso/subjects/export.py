"""All that the host holds of one person, read a page at a time."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from sayso import clock
from sayso.consent import ownership, state
from sayso.consent.erasing import Rater
from sayso.delivery.receipts import read_receipts
from sayso.errors import SessionNotFound
from sayso.feedback import items
from sayso.host import Host
from sayso.log import borrowed, raters
from sayso.log.catalog import Header
from sayso.log.model import ERASED, Event
from sayso.log.store import Log
from sayso.log.values import from_json
from sayso.session.documents import to_document
from sayso.subjects.finding import find

Document = dict[str, Any]

_EVENTS_A_PAGE = 100


def documents(host: Host, name: str) -> Iterator[Document]:
    """In their own sessions, feedback that names no rater counts as theirs."""
    found, rater = find(host, name), Rater(name, host.builder.keyed_hash)
    reassigned = [header.id for header in found.reassigned]
    about = {"name": name, "hash": rater.hashed, "exportedAt": clock.now()}
    yield {"record": "subject"} | about | ({"reassigned": reassigned} if reassigned else {})
    for header in found.own:
        with suppress(SessionNotFound):  # deleted while this was read
            yield from _session(host, header, name)
    for header in found.rated:
        with suppress(SessionNotFound):
            yield from _feedback(host, header, name)
    own = {header.lifecycle_id: header.id for header in found.own} | found.own_deleted
    others = {lifecycle_id: trace.session_id for lifecycle_id, trace in found.traced.items()}
    others |= {header.lifecycle_id: header.id for header in found.rated}
    for lifecycle_id, session_id in (others | own).items():
        with host.gate.read() as connection:
            receipts = read_receipts(connection, host.policy, lifecycle_id)
        for receipt in receipts:
            is_theirs = receipt.rater in (name, rater.alias, rater.hashed)
            if is_theirs or (receipt.rater is None and lifecycle_id in own):
                where = {"sessionId": session_id, "lifecycleId": lifecycle_id}
                yield {"record": "receipt"} | where | to_document(receipt)


def _session(host: Host, header: Header, name: str) -> Iterator[Document]:
    with host.reading(header) as log:
        about = to_document(header) | to_document(state.standing(log).policy)
        about |= {"metadata": log.metadata} if log.metadata else {}
        ratings = _ratings(log, header, (name, None))
        was_anothers = ownership.was_anothers(log, name, host.builder.keyed_hash)
    # What a fork inherited from someone else with no rater is that person's.
    own_from = (header.seed_length or 0) if was_anothers else 0
    for internal in ("position", "id", "isStored"):
        del about[internal]
    yield _line("session", header, about)
    after = -1
    while True:
        with host.reading(header) as log:
            if not (events := log.events(after, _EVENTS_A_PAGE)):
                break
            held = borrowed.read(log.connection, log.lifecycle_id, events[0].seq, events[-1].seq)
            page = [
                _event(log, header, event, held.get(event.seq))
                for event in events
                if _is_theirs(event, name, own_from)
            ]
        yield from page
        after = events[-1].seq
    yield from ratings


def _feedback(host: Host, header: Header, name: str) -> list[Document]:
    """Their events, with every version of each note, and nothing of the conversation."""
    with host.reading(header) as log:
        seqs = (row.seq for row in raters.named_events(log) if row.rater == name)
        events = [_event(log, header, log.events(seq - 1, 1)[0], None) for seq in seqs]
        return events + _ratings(log, header, (name,))


def _ratings(log: Log, header: Header, of: Collection[str | None]) -> list[Document]:
    theirs = (item for item in items.all_of(log) if item.rater in of)
    return [_line("rating", header, to_document(item)) for item in theirs]


def _event(log: Log, header: Header, event: Event, held_text: str | None) -> Document:
    document = to_document(event)
    if held_text is not None:
        document["data"] = from_json(held_text)
    if facts := log.facts_at(event.seq):
        document["facts"] = facts
    return _line("event", header, document)


def _is_theirs(event: Event, name: str, own_from: int) -> bool:
    if not event.type.startswith("feedback/"):
        return True
    rater: str | None = event.data.get("item", event.data).get("rater")
    return rater == name or (rater is None and event.seq >= own_from and event.type != ERASED)


def _line(record: str, header: Header, fields: Document) -> Document:
    return {"record": record, "sessionId": header.id, "lifecycleId": header.lifecycle_id} | fields
