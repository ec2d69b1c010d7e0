"""One load on its way to a destination. This is the only code that sends session content."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from sqlalchemy import Connection

from sayso.consent import marks
from sayso.delivery.books import Books
from sayso.delivery.ledger import Ledger
from sayso.delivery.loading import Load, own_failure
from sayso.delivery.sizes import STUB_ABOVE_BYTES, Request, SizeLimit, halves, size_of
from sayso.destinations.outcomes import (
    Accepted,
    Failure,
    Faltered,
    Outcome,
    Refused,
    Unavailable,
    Unexplained,
    Unfit,
)
from sayso.log.model import RETRACTIONS
from sayso.otlp import wire
from sayso.outbound import ids
from sayso.outbound.pages import current_puts
from sayso.outbound.records import RecordBuilder, stub, utf8_length
from sayso.ranges import Ranges
from sayso.storage.database import Database

_WHY_WITHHELD = {
    "rule": "a redaction rule withheld a record",
    "rule-error": "a redaction rule failed, so a record was withheld",
    "too-large": "a record was too large for the collector",
    "refused": "the exporter would not take a record",
}

logger = logging.getLogger("sayso")


class Shipment:
    """Sends a load in one request, or in parts until the outcome for each session is known."""

    def __init__(
        self,
        database: Database,
        books: Books,
        load: Load,
        limit: SizeLimit,
        send: Callable[[Request], Outcome],
    ) -> None:
        self._database = database
        self._books = books
        self._load = load
        self._lease = load.lease
        self._limit = limit
        self._send = send
        self._pending: deque[Request] = deque()
        self._unanswered: Counter[str] = Counter()  # records, by lifecycle
        self._failures_in_a_row = 0
        # Enough to halve the load down to one bad session, and to try a few of its neighbours.
        self._patience = len(load.pages).bit_length() + 3
        self._has_warned = False

    def run(self, builder: RecordBuilder, may_continue: Callable[[], bool]) -> None:
        """Send the load, record each answer and release the lease."""
        with self._database.delaying_forks():  # rules import and compile on first use
            load = self._load
            forms = ids.settle(self._database, load.routes(), load.pages, builder.keyed_hash)
            self._pending += load.requests(builder, forms)
        for request in self._pending:
            for origin, records in request:
                self._unanswered[origin.lifecycle_id] += len(records)
        for lifecycle_id, failure in self._load.failures.items():
            logger.warning("Delivery will be tried again: %s", failure.reason)
            self.put_off(failure, [lifecycle_id])
        while self._pending and may_continue():
            self._try(self._pending.popleft())
        self._unanswered.clear()
        if self._lease.sessions:
            with self._settling(self._lease.sessions):
                pass

    def put_off(self, failure: Failure, lifecycle_ids: Collection[str] | None = None) -> None:
        """Let these sessions, or all that remain, wait for a while."""
        retry_after = failure.retry_after if isinstance(failure, Unavailable) else None
        which = self._lease.sessions if lifecycle_ids is None else lifecycle_ids
        with self._settling(which) as ledgers:
            for lifecycle_id, ledger in ledgers.items():
                ledger.back_off(failure, retry_after)
                del self._unanswered[lifecycle_id]

    def _try(self, request: Request) -> None:
        request = [parcel for parcel in request if self._unanswered[parcel.origin.lifecycle_id]]
        if not request:
            return
        if size_of(request) > self._limit.max_bytes and self._next(halves(request)):
            return
        if not (request := self._confirm(request)):
            return
        try:
            outcome = self._send(request)
        except Exception as error:  # one session's record may be what cannot be encoded
            failure = own_failure(error)
            outcome = Faltered(failure.cause, failure.reason)
        if isinstance(outcome, Accepted):
            self._failures_in_a_row = 0
            self._on_accepted(request, outcome.rejected)
        else:
            self._failures_in_a_row += 1
            self._on_failure(request, outcome)

    def _next(self, requests: Sequence[Request]) -> bool:
        self._pending.extendleft(reversed(requests))
        return bool(requests)

    def _on_accepted(self, request: Request, rejected: int) -> None:
        if len(request) > 1 and 0 < rejected < sum(len(records) for _, records in request):
            self._next(halves(request))
            return
        with self._settling(_lifecycles(request)) as ledgers:
            for origin, records in request:
                self._unanswered[origin.lifecycle_id] -= len(records)
                if ledger := ledgers.get(origin.lifecycle_id):
                    if rejected:
                        ledger.mark_rejected(_seqs(records), min(rejected, len(records)))
                    else:
                        _mark_arrived(ledger, records)
                    ledger.take_turns()

    def _on_failure(self, request: Request, failure: Failure) -> None:
        is_hopeless = self._failures_in_a_row > self._patience
        if isinstance(failure, Unfit) and (parts := halves(request)):
            self._limit.learn(size_of(request), failure)
            self._next(parts)
        elif isinstance(failure, Unfit):
            self._on_unfit_record(request[0], failure)
        elif isinstance(failure, Refused) and len(request) > 1:
            self._next([[parcel] for parcel in request] if is_hopeless else halves(request))
        elif isinstance(failure, Refused):
            self._park(request[0], failure)
        elif isinstance(failure, Faltered) and self._may_be_too_large(request):
            self._next(halves(request))
        elif not isinstance(failure, Faltered) or is_hopeless:
            self.put_off(failure)
        elif len(request) > 1:
            self._next(halves(request))
        else:
            self.put_off(failure, _lifecycles(request))

    def _may_be_too_large(self, request: Request) -> bool:
        """Some gateways hang up on a large request, or time out, and so never answer 413."""
        origin, records = request[0]
        if len(request) > 1 or len(records) == 1 or self._failures_in_a_row > 2 * self._patience:
            return False
        has_failed_before = self._load.ledgers[origin.lifecycle_id].has_failed_before
        return has_failed_before and size_of(request) > STUB_ABOVE_BYTES

    def _on_unfit_record(self, parcel: wire.Parcel, failure: Unfit) -> None:
        origin, [record] = parcel
        is_large = utf8_length(record.body) > STUB_ABOVE_BYTES
        if not is_large:
            self._limit.forget()
        can_be_stubbed = wire.WITHHELD not in record.extra and record.type not in RETRACTIONS
        if is_large and can_be_stubbed:
            self._next([[wire.Parcel(origin, [stub(record, "too-large")])]])
        elif not isinstance(failure, Unexplained):
            self._park(parcel, failure)
        elif can_be_stubbed and self._load.ledgers[origin.lifecycle_id].has_failed_before:
            self._next([[wire.Parcel(origin, [stub(record, "refused")])]])
        elif self._failures_in_a_row > 4 * self._patience:
            self.put_off(failure)
        else:
            self.put_off(failure, [origin.lifecycle_id])

    def _park(self, parcel: wire.Parcel, failure: Failure) -> None:
        lifecycle_id = parcel.origin.lifecycle_id
        del self._unanswered[lifecycle_id]
        with self._settling([lifecycle_id]) as ledgers:
            for ledger in ledgers.values():
                ledger.park(_seqs(parcel.records), failure)
        if not self._has_warned:
            self._has_warned = True
            logger.warning("Delivery was refused (%s). See `sayso status`.", failure.reason)

    def _confirm(self, request: Request) -> Request:
        """The records that are still authorised. Rules can be slow, and minds change meanwhile."""
        confirmed: Request = []
        attempted, stubbed_again = [], []
        with self._database.write() as connection:
            ledgers = self._books.lock(connection, _lifecycles(request))
            edited = self._edited(connection, request)
            masks = marks.masks(connection, _lifecycles(request))
            for origin, built in request:
                ledger = ledgers.get(origin.lifecycle_id)
                if ledger is None or ledger.lease_owner != self._lease.owner:
                    del self._unanswered[origin.lifecycle_id]
                    continue
                records, seqs = built, _seqs(built)
                barred = seqs - ledger.unsent
                if origin.lifecycle_id in edited:
                    barred |= Ranges.of(edited[origin.lifecycle_id]) & seqs
                if (
                    masks.get(origin.lifecycle_id, set())
                    - self._load.pages[origin.lifecycle_id].masks
                ):
                    barred = seqs
                if barred:  # consent changed, so the rest is built again
                    records = _before(built, barred)
                    self._unanswered[origin.lifecycle_id] = len(records)
                if ledger.stubbed and (known := _known_stubs(ledger, records)):
                    _mark_arrived(ledger, list(known.values()))
                    stubbed_again.append(ledger)
                    self._unanswered[origin.lifecycle_id] -= len(known)
                    records = [record for record in records if record.seq not in known]
                if records:
                    ledger.mark_attempted(seqs if records is built else _seqs(records))
                    attempted.append(ledger)
                    confirmed.append(wire.Parcel(origin, records))
            self._books.save_attempted(connection, attempted)
            self._books.save(connection, stubbed_again)
        return confirmed

    def _edited(self, connection: Connection, request: Request) -> dict[str, list[int]]:
        """By lifecycle, the puts that were built with their text and are no longer current."""
        built = {
            (lifecycle_id, item_key): seq
            for lifecycle_id in _lifecycles(request)
            for item_key, seq in self._load.pages[lifecycle_id].current_puts.items()
            if seq is not None
        }
        edited: dict[str, list[int]] = {}
        currents = current_puts(connection, list(built))
        for ((lifecycle_id, _), seq), current in zip(built.items(), currents, strict=True):
            if current != seq:
                edited.setdefault(lifecycle_id, []).append(seq)
        return edited

    @contextmanager
    def _settling(self, lifecycle_ids: Collection[str]) -> Iterator[dict[str, Ledger]]:
        """Afterwards, saves the ledgers and releases the sessions that have no more to send."""
        with self._database.write() as connection:
            ledgers = self._books.lock(connection, lifecycle_ids)
            yield ledgers
            done = {one for one in lifecycle_ids if not (one in ledgers and self._unanswered[one])}
            for lifecycle_id, ledger in ledgers.items():
                if lifecycle_id in done and ledger.lease_owner == self._lease.owner:
                    ledger.release()
            self._books.save(connection, ledgers.values())
        self._lease.sessions -= done


def _lifecycles(request: Request) -> list[str]:
    return [parcel.origin.lifecycle_id for parcel in request]


def _seqs(records: Sequence[wire.WireRecord]) -> Ranges:
    if records and records[-1].seq - records[0].seq == len(records) - 1:
        return Ranges([(records[0].seq, records[-1].seq)])
    return Ranges.of(record.seq for record in records)


def _before(records: list[wire.WireRecord], barred: Ranges) -> list[wire.WireRecord]:
    return list(takewhile(lambda record: record.seq not in barred, records))


def _known_stubs(ledger: Ledger, records: list[wire.WireRecord]) -> dict[int, wire.WireRecord]:
    """Those that were withheld once more, and whose stub the destination already has."""
    return {r.seq: r for r in records if wire.WITHHELD in r.extra and r.seq in ledger.stubbed}


def _mark_arrived(ledger: Ledger, records: list[wire.WireRecord]) -> None:
    stubs = [record for record in records if wire.WITHHELD in record.extra]
    ledger.mark_accepted(_seqs(records) - _seqs(stubs) if stubs else _seqs(records))
    for why in sorted({str(record.extra[wire.WITHHELD]) for record in stubs}):
        alike = [record for record in stubs if record.extra[wire.WITHHELD] == why]
        ledger.mark_stubbed(_seqs(alike), _WHY_WITHHELD[why])
