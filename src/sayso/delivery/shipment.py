"""One batch on its way to a destination. This is the only code that sends session content."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile

from sqlalchemy import Connection

from sayso.delivery.leases import Lease
from sayso.delivery.ledger import Ledger
from sayso.otlp import wire
from sayso.outbound import records as outbound
from sayso.ranges import Ranges
from sayso.storage.database import Database

_ENVELOPE_BYTES = 400  # a record's attribute names, numbers and framing

logger = logging.getLogger("sayso")


class _SessionGone(Exception):
    pass


@dataclass
class Shipment:
    database: Database
    lease: Lease
    builder: outbound.RecordBuilder
    rule_names: frozenset[str]
    send: Callable[[wire.Origin, list[wire.WireRecord]], wire.Answer]
    may_continue: Callable[[], bool]
    _notes: dict[int, str] = field(default_factory=dict)  # item keys of puts built with their text

    def run(self) -> None:
        """Send the session's next batch, record the answer and release the lease."""
        try:
            origin, records = self._next_batch()
            batches = [records] if records else []
            while batches and self.may_continue():
                self._send(origin, batches)
            if batches or not records:
                with self._ledger() as (connection, ledger):
                    self._finish(connection, ledger)
        except _SessionGone:
            pass

    def fail(self, reason: str) -> None:
        """Put the session off after a failure on our own side, so that others get their turn."""
        with self.database.write() as connection:
            if ledger := Ledger.lock(connection, self.lease, self.rule_names):
                ledger.back_off(reason)
                self._finish(connection, ledger)

    def _next_batch(self) -> tuple[wire.Origin, list[wire.WireRecord]]:
        with self._ledger() as (connection, ledger):
            cwd = ledger.cwd()
            page = outbound.read_page(connection, self.lease.lifecycle_id, ledger.unsent)
        self._notes = {seq: key for key, seq in page.current_puts.items() if seq is not None}
        origin = ledger.origin
        records = self.builder.build(
            page, origin.session_id, cwd, with_cwd=ledger.with_context, going=ledger.going
        )
        with self.database.delaying_forks():  # rules import and compile on first use
            return origin, _fitting(origin, records)

    def _send(self, origin: wire.Origin, batches: list[list[wire.WireRecord]]) -> None:
        """Send the last of `batches`, and leave in it what should follow."""
        built = batches.pop()
        batch = self._confirm(built)
        if len(batch) < len(built):
            batches.clear()  # consent changed, so the rest is built again
        answer = self.send(origin, batch) if batch else None
        if answer and answer.outcome == "too-large" and (smaller := _smaller(batch)):
            batches += reversed(smaller)
            return
        with self._ledger() as (connection, ledger):
            if answer and answer.outcome == "accepted":
                ledger.mark_accepted(batch, answer.rejected)
            elif answer:
                batches.clear()
                if answer.outcome == "retry":
                    ledger.back_off(answer.reason, answer.retry_after)
                else:
                    ledger.park(Ranges.of(record.seq for record in batch), answer.reason)
                    logger.warning("Delivery was refused (%s). See `sayso status`.", answer.reason)
            if not batches:
                self._finish(connection, ledger)

    def _confirm(self, records: list[wire.WireRecord]) -> list[wire.WireRecord]:
        """The records that are still authorised. Rules can be slow, and minds change meanwhile."""
        with self._ledger() as (connection, ledger):
            allowed = ledger.unsent if ledger.is_ours else Ranges()
            built = Ranges.of(record.seq for record in records)
            edited = Ranges.of(
                seq
                for seq, item_key in self._notes.items()
                if seq in built
                and outbound.current_put(connection, self.lease.lifecycle_id, item_key) != seq
            )
            if refused := (built - allowed) | edited:
                records = list(takewhile(lambda record: record.seq not in refused, records))
                built = built.window(0, len(records))
            ledger.mark_attempted(built)
        return records

    def _finish(self, connection: Connection, ledger: Ledger) -> None:
        ledger.close_finished()
        self.lease.release(connection)

    @contextmanager
    def _ledger(self) -> Iterator[tuple[Connection, Ledger]]:
        with self.database.write() as connection:
            ledger = Ledger.lock(connection, self.lease, self.rule_names)
            if ledger is None:
                raise _SessionGone
            yield connection, ledger


def _fitting(origin: wire.Origin, records: Iterable[wire.WireRecord]) -> list[wire.WireRecord]:
    """The first records that fit one request, measured again because rules can add text."""
    envelope = _ENVELOPE_BYTES + outbound.utf8_length(origin.session_id + (origin.parent_id or ""))
    batch: list[wire.WireRecord] = []
    room = 2 * outbound.PAGE_BYTES - 16 * 1024  # 4 MiB, less the resource
    for record in records:
        room -= envelope + outbound.utf8_length(record.type) + outbound.utf8_length(record.body)
        if record.extra:
            room -= outbound.utf8_length(str(record.extra))
        if room < 0 and batch:
            break
        batch.append(record)
    return batch


def _smaller(batch: list[wire.WireRecord]) -> list[list[wire.WireRecord]]:
    """What to try after a refusal for size: the halves, or a stub for one large record."""
    if half := len(batch) // 2:
        return [batch[:half], batch[half:]]
    if outbound.utf8_length(batch[0].body) > wire.STUB_ABOVE_BYTES:
        return [[outbound.stub(batch[0], "too-large")]]
    return []
