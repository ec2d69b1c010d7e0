"""What a piece of feedback would share, built by the code that sends it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, overload

from sqlalchemy import select

from sayso.consent import id_forms, outline
from sayso.consent.entries import Entry, Fate
from sayso.consent.home import Reason
from sayso.consent.marks import Mask
from sayso.log.catalog import Header, read_log
from sayso.log.store import Log
from sayso.log.values import from_json
from sayso.otlp import wire
from sayso.outbound import ids
from sayso.outbound import records as outbound
from sayso.outbound.pages import Lent
from sayso.ranges import Ranges
from sayso.redaction import count_placeholders
from sayso.settings import Share
from sayso.storage.gate import Gate
from sayso.storage.schema.delivery import deliveries


@dataclass(frozen=True)
class PreviewRecord:
    """One record as it would leave. `sent` is true if the destination has it already.

    `hidden` says why a message is no longer shown, and `summary` that it retells others. Earlier
    feedback that goes along has its own `facts`. A message has the `message_id` that `omit` takes.
    """

    seq: int
    type: str
    time: int
    data: Any
    replaces: tuple[int, int] | None
    cwd: str | None
    withheld: str | None
    sent: bool
    hidden: Fate | None = None
    summary: bool = False
    facts: dict[str, Any] | None = None
    message_id: str | None = None


class _Built(NamedTuple):
    record: wire.WireRecord
    stored: str  # its text before redaction
    entry: Entry | None


class PreviewRecords(Sequence[PreviewRecord]):
    """A read-only list that holds its first page, and reads the others as they are needed."""

    def __init__(
        self,
        gate: Gate,
        builder: outbound.RecordBuilder,
        header: Header,
        seqs: Ranges,
        sent: Ranges,
        changing: str | None,
        lent: Lent,
        new_masks: set[Mask],
        destination: str,
    ) -> None:
        self._gate = gate
        self._builder = builder
        self._header = header
        self._seqs = seqs
        self._sent = sent
        self._changing = changing
        self._lent = lent
        self._new_masks = new_masks
        self._destination = destination
        self._first_page = self._build(seqs)

    def __len__(self) -> int:
        return self._seqs.count

    def __iter__(self) -> Iterator[PreviewRecord]:
        return (self._show(built) for built in self._outbound(0, len(self)))

    @overload
    def __getitem__(self, index: int) -> PreviewRecord: ...
    @overload
    def __getitem__(self, index: slice) -> list[PreviewRecord]: ...
    def __getitem__(self, index: int | slice) -> PreviewRecord | list[PreviewRecord]:
        positions = range(len(self))[index]
        if isinstance(positions, int):
            return self[positions : positions + 1][0]
        if positions.step != 1:
            return [self[position] for position in positions]
        return [self._show(built) for built in self._outbound(positions.start, positions.stop)]

    def index_after(self, seq: int) -> int:
        """The position of the first record with a higher seq."""
        return self._seqs.between(0, seq).count

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"<{len(self)} preview records>"

    def _totals(self) -> tuple[int, dict[str, int], int]:
        size = withheld = 0
        redactions: Counter[str] = Counter()
        for record, stored, _ in self._outbound(0, len(self)):
            size += outbound.utf8_length(record.body)
            withheld += wire.WITHHELD in record.extra
            if record.body != stored:
                redactions += count_placeholders(record.body) - count_placeholders(stored)
        return size, dict(redactions), withheld

    def _outbound(self, start: int, stop: int) -> Iterator[_Built]:
        page = self._first_page[start:stop]
        while start < stop:
            page = page or self._build(self._seqs.window(start, stop - start))
            yield from page
            start += len(page)
            page = []

    def _build(self, seqs: Ranges) -> list[_Built]:
        """The first page of `seqs`."""
        header = self._header
        with self._gate.read() as connection:
            log = read_log(connection, header)
            page = outbound.read_page(connection, header.lifecycle_id, seqs, self._lent)
            entries = outline.at(log, [row.seq for row in page.rows])
            route = id_forms.read_route(
                connection, header.lifecycle_id, self._destination, header.id, header.parent_id
            )
            forms = ids.foresee(connection, route, page, self._builder.keyed_hash)
        stored, page = page.rows, forms.before_rules(page)
        if self._changing is not None:
            page.current_puts[self._changing] = None
        page.masks |= self._new_masks
        records = self._builder.build(
            page, header.id, header.cwd, with_cwd=seqs, going=seqs, sent=self._sent
        )
        return [
            _Built(record, row.data, entries.get(row.seq))
            for record, row in zip(forms.after_rules(records), stored, strict=True)
        ]

    def _show(self, built: _Built) -> PreviewRecord:
        record, stored, entry = built
        extra: dict[str, Any] = record.extra
        return PreviewRecord(
            record.seq,
            record.type,
            record.time,
            from_json(record.body),
            replaces=tuple(extra[wire.REPLACES]) if wire.REPLACES in extra else None,
            cwd=extra.get(wire.CWD),
            withheld=extra.get(wire.WITHHELD),
            sent=record.seq in self._sent,
            hidden=entry.fate if entry else None,
            summary=entry is not None and entry.kind == "summary",
            facts=from_json(extra[wire.FACTS]) if wire.FACTS in extra else None,
            message_id=from_json(stored)["id"] if entry and entry.digests else None,
        )


@dataclass(frozen=True)
class Preview:
    """The context that feedback would share. Pass `through_seq` on to share no more than this.

    `destination` is None when sharing is off. The totals read every record, once, when first used.
    """

    share: Share
    destination: str | None
    through_seq: int
    records: PreviewRecords
    already_sent: int  # how many of the records the destination has
    sentence: str  # what goes, to which host, and what stays home
    kept_home: Mapping[Reason, int]  # how many records the level asks for that stay home, and why
    facts: Mapping[str, Any]  # the model, app, usage and metadata that go with the feedback itself
    too_late: bool  # something that is omitted or masked here may have left already

    @property
    def size_bytes(self) -> int:
        return self._totals[0]

    @property
    def redactions(self) -> dict[str, int]:
        """How many values of each kind were replaced in the records' data."""
        return self._totals[1]

    @property
    def withheld(self) -> int:
        """How many records a rule keeps home."""
        return self._totals[2]

    @cached_property
    def _totals(self) -> tuple[int, dict[str, int], int]:
        return self.records._totals()


def accepted_by(log: Log, destination: str | None) -> Ranges:
    accepted = select(deliveries.c.accepted).where(
        deliveries.c.lifecycle_id == log.lifecycle_id, deliveries.c.destination == destination
    )
    return Ranges.loads(log.connection.scalar(accepted) or "[]")
