"""Take back one rater's ratings and remarks in a session that is not theirs, and nothing else."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sayso.consent import deleted, grants, receipts, traces
from sayso.consent.acts import Acts
from sayso.consent.policy import Policy
from sayso.consent.receipts import Given
from sayso.consent.sentences import erasure_sentence
from sayso.consent.terms import Drafter
from sayso.consent.traces import KeyedHash, Trace
from sayso.log import raters
from sayso.log.catalog import Header
from sayso.log.drafts import Draft
from sayso.log.model import DELETE, ERASE_RATER, FORMAT_VERSION, PUT, Event
from sayso.log.store import Log
from sayso.log.values import from_json, to_json
from sayso.ranges import Ranges
from sayso.storage.schema.delivery import receipts as table
from sayso.storage.scrubbing import ask_for_scrub

_WHY = "its rater was erased"
_BEST_FIRST = ("sent", "waiting", "failed", "cancelled")

_its_receipts = table.c.lifecycle_id == bindparam("lifecycle")
_theirs = _its_receipts & (table.c.rater == bindparam("name"))
_RENAME = table.update().where(_theirs).values(rater=bindparam("alias"), idempotency_key=None)
_NEVER_NOW = (
    table.update()
    .where(_theirs, table.c.kind != "withdrawal")
    .where((table.c.state == "saved") | (table.c.state == "failed"))
    .values(state="cancelled", reason=_WHY, missing=None)
)
_RETRACTIONS = (
    select(*table.c["seq", "destination", "kind", "rater", "state"])
    .where(_its_receipts, table.c.message_id.is_(None), table.c.kind != "remark")
    .order_by(table.c.seq.desc())
)


class Rater:
    """Works on locked logs, inside the caller's transactions."""

    def __init__(self, name: str, keyed_hash: KeyedHash) -> None:
        self._name = name
        self._keyed_hash = keyed_hash
        self.hashed = keyed_hash("rater", name)
        self.alias = raters.alias(self.hashed)

    def take_back(
        self, log: Log, header: Header, process: Policy, shared_items: Collection[str]
    ) -> tuple[list[Event], Trace | None]:
        """Cancel their unsent shares, and withdraw those of `shared_items` that may have left.

        A receiver that does not know how to erase a rater does know a withdrawal. Returns the
        withdrawals and, if the log names them, their trace.
        """
        theirs = [row for row in raters.named_events(log) if row.rater == self._name]
        grants.cancel_for_events(log, Ranges.of(row.seq for row in theirs), _WHY)
        left = Ranges.union(one.attempted for one in grants.lock_deliveries(log).values())
        acts = Acts(log, header, process)
        terms = replace(Drafter(log, process).terms("feedback"), destination=None)  # only if owed
        withdrawals = [
            acts.withdraw(key, self._name, from_json(key)[0], terms)
            for key in _standing_elsewhere(theirs, left)
            if key in shared_items
        ]
        noted = traces.note_raters(log, header, self._keyed_hash, only=self._name)
        return withdrawals, noted.get(self._name)

    def forget(self, log: Log) -> None:
        """Their events and receipts stay, under an alias and with none of their words."""
        seqs = [row.seq for row in raters.named_events(log) if row.rater == self._name]
        if not seqs:
            return
        grants.unname(log, seqs)
        raters.erase(log, self._name, self.alias)
        theirs = {"lifecycle": log.lifecycle_id, "name": self._name}
        log.connection.execute(_NEVER_NOW, theirs)
        log.connection.execute(_RENAME, theirs | {"alias": self.alias})
        ask_for_scrub(log.connection)

    def ask_receivers(self, log: Log, trace: Trace, *, is_deleted: bool) -> Event | None:
        """Owe an erasure wherever their feedback went, unless a request has arrived or waits."""
        requests = self.requests(log.connection, log.lifecycle_id, trace)
        unasked = [
            destination
            for destination in trace.reached
            if destination not in requests or requests[destination].state not in ("sent", "waiting")
        ]
        if not unasked:
            return None
        seq = log.next_seq
        draft = Draft(
            ERASE_RATER,
            *to_json({"rater": self.alias}),
            rater=self.alias,
            share="feedback",
            shares=Ranges.of([seq]).dumps(),
        )
        [event] = log.append([draft])
        given = Given(
            seq, "withdrawal", "feedback", None, self.hashed if is_deleted else self.alias
        )
        for to in unasked:
            lineage = trace.parent_id, trace.seed_length
            grants.add_delivery(log, to, trace.session_id, FORMAT_VERSION, *lineage)
            grants.owe(log, to, seq)
            receipts.issue(log, given, erasure_sentence(to), to)
        if is_deleted:
            deleted.file_receipts(log, trace.session_id, self._keyed_hash)
        return event

    def requests(self, connection: Connection, lifecycle_id: str, trace: Trace) -> dict[str, Any]:
        """By destination, the receipt that got furthest of those that erase all that they sent.

        A revocation does, as well as their own erasure.
        """
        rows = [
            row
            for row in connection.execute(_RETRACTIONS, {"lifecycle": lifecycle_id})
            if row.seq > trace.reached.get(row.destination, row.seq)
            if row.kind == "revocation" or row.rater in (self.hashed, self.alias)
        ]
        best: dict[str, Any] = {}
        for row in sorted(rows, key=lambda row: _BEST_FIRST.index(row.state)):
            best.setdefault(row.destination, row)
        return best


def _standing_elsewhere(events: list[Any], left: Ranges) -> Iterator[str]:
    """The keys of the ratings of which a version may have left, with no withdrawal since."""
    has_left: dict[str, bool] = {}
    for row in events:
        if row.item_key is not None and row.type == PUT:
            has_left[row.item_key] = has_left.get(row.item_key, False) or row.seq in left
        elif row.type == DELETE:
            has_left.pop(row.item_key, None)
    return (key for key, is_out in has_left.items() if is_out)
