"""Claim the sessions whose turn it is, and turn what they may send into requests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from sqlalchemy import Connection

from sayso.consent.id_forms import Route
from sayso.delivery.books import Books, stored_cwds
from sayso.delivery.leases import Lease
from sayso.delivery.ledger import NOTHING, Ledger
from sayso.delivery.queue import MAX_GRANTS, Queue
from sayso.delivery.sizes import MAX_REQUEST_BYTES, Request
from sayso.destinations.outcomes import Cause, Failure
from sayso.errors import StorageError
from sayso.log.values import from_json
from sayso.otlp import wire
from sayso.outbound.ids import Forms
from sayso.outbound.pages import LOST_EVENTS, Page, read_pages
from sayso.outbound.records import RecordBuilder


@dataclass
class Load:
    """Stored events of the leased sessions, and their ledgers as they were at that moment."""

    lease: Lease
    grants: int
    is_full: bool  # more is due than it has room for
    ledgers: dict[str, Ledger]
    pages: dict[str, Page]
    cwds: dict[str, str | None]
    failures: dict[str, Failure] = field(default_factory=dict)  # on our own side, by lifecycle

    def routes(self) -> list[Route]:
        to, ledgers = self.lease.destination, [self.ledgers[one] for one in self.pages]
        origins = ((ledger.origin, ledger.attempted) for ledger in ledgers)
        return [Route(o.lifecycle_id, to, o.session_id, o.parent_id, seqs) for o, seqs in origins]

    def requests(self, builder: RecordBuilder, forms: Mapping[str, Forms]) -> list[Request]:
        """Runs users' rules, so call it outside any transaction."""
        together: Request = []
        apart: list[Request] = []
        room = MAX_REQUEST_BYTES  # rules can add any amount of text
        for lifecycle_id, page in self.pages.items():
            ledger, ids = self.ledgers[lifecycle_id], forms[lifecycle_id]
            records = []
            try:
                for record in ids.after_rules(self._build(builder, ledger, ids.before_rules(page))):
                    records.append(record)
                    if (room := room - len(record.body)) < 0:
                        break
            except Exception as error:
                self.failures[lifecycle_id] = own_failure(error)
                continue
            origin = ids.origin(ledger.origin)
            if ledger.doubted:
                apart += ([wire.Parcel(origin, run)] for run in _by_doubt(ledger, records))
            else:
                together.append(wire.Parcel(origin, records))
            if room < 0:
                break
        return [together, *apart] if together else apart

    def _build(
        self, builder: RecordBuilder, ledger: Ledger, page: Page
    ) -> Iterator[wire.WireRecord]:
        if page.has_lost_events:
            raise StorageError(LOST_EVENTS)
        cwd = self.cwds.get(ledger.origin.lifecycle_id)
        return builder.build(
            page,
            ledger.origin.session_id,
            cwd and from_json(cwd),
            with_cwd=ledger.with_context if cwd else NOTHING,
            going=ledger.going,
        )


def claim(connection: Connection, queue: Queue, books: Books) -> Load | None:
    """Lease as many sessions as fit in one request. None if nothing is due."""
    due = queue.lock_next(connection)
    if not due:
        return None
    ledgers = books.lock(connection, set(due))
    unsent = {one: ledgers[one].next_to_send for one in dict.fromkeys(due) if one in ledgers}
    wanted = {one: seqs for one, seqs in unsent.items() if seqs}
    books.save(connection, [ledgers[one] for one in unsent if one not in wanted])
    pages = read_pages(connection, wanted)
    lease = Lease(queue.destination)
    lease.take(connection, pages)
    read = sum(len(page.rows) for page in pages.values())
    is_full = len(due) == MAX_GRANTS or read < sum(seqs.count for seqs in wanted.values())
    return Load(lease, len(due), is_full, ledgers, pages, stored_cwds(connection, pages))


def own_failure(error: Exception) -> Failure:
    """Other exceptions' messages could quote a conversation, so only their class is named."""
    if isinstance(error, StorageError):
        return Failure(Cause.DATABASE, str(error))
    return Failure(Cause.COLLECTOR, f"sending raised {type(error).__name__}")


def _by_doubt(ledger: Ledger, records: list[wire.WireRecord]) -> Iterator[list[wire.WireRecord]]:
    """What was in a partly rejected request goes apart from the rest, and its feedback alone.

    Otherwise one unwanted record would put all later feedback in doubt too.
    """

    def kind(record: wire.WireRecord) -> tuple[bool, int | None]:
        is_doubted = record.seq in ledger.doubted
        return is_doubted, record.seq if is_doubted and wire.SHARES in record.extra else None

    return (list(run) for _, run in groupby(records, kind))
