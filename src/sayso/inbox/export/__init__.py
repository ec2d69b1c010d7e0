"""Datasets. Neither a long session nor many rows make memory grow."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from sayso.errors import InvalidInput
from sayso.inbox.export import datasets, ordering, pairs, spreadsheet
from sayso.inbox.export.examples import Source
from sayso.inbox.export.rows import Row
from sayso.inbox.export.shapes import Shape
from sayso.inbox.export.skips import Skip
from sayso.inbox.model import FORMATS, Format
from sayso.inbox.reading.filtering import Conditions
from sayso.log.values import check_choice
from sayso.storage.database import Database

_CHUNK_BYTES = 64 * 1024
# While rows are looked through, a byte of these goes out now and then, or a proxy would hang up.
_RESERVE_BYTES = 4096
_SILENT_SECONDS = 5
_ROWS = {
    "jsonl": datasets.jsonl,
    "kto": datasets.kto,
    "dpo": pairs.dpo,
    "sft": datasets.sft,
    "eval": datasets.evaluation,
}


class Export:
    """Iterate over it for the file's bytes.

    Afterwards `rows` counts the rows, `skipped` the ratings that made none though they match, and
    `skips` the same by reason. `needs_chunksize` says that the rows are so large that Hugging Face
    `datasets` cannot infer their columns from the start of the file.
    """

    def __init__(
        self,
        database: Database,
        format: Format,
        conditions: Conditions,
        *,
        turns: bool = False,
        ignored: bool = False,
    ) -> None:
        self._format = check_choice(format, FORMATS, "The format")
        if not isinstance(turns, bool):
            raise InvalidInput("turns must be True or False.")
        self._source = Source(database, turns, ignored)
        self._conditions = conditions
        is_csv = format == "csv"
        self.filename = {"csv": "feedback.csv", "jsonl": "feedback.jsonl"}.get(
            format, f"feedback-{format}.jsonl"
        )
        self.media_type = "text/csv; charset=utf-8" if is_csv else "application/x-ndjson"
        self.rows = 0
        self.skips: Counter[Skip] = Counter()
        self.needs_chunksize = False

    @property
    def skipped(self) -> int:
        return self.skips.total()

    def __iter__(self) -> Iterator[bytes]:
        self.rows, self.skips, self.needs_chunksize = 0, Counter(), False
        chunk = bytearray(spreadsheet.HEADING if self._format == "csv" else b"")
        last_given = time.monotonic()
        for row in self._csv() if self._format == "csv" else self._lines():
            if isinstance(row, str):
                self.skips[row] += 1
            elif row is not None:
                self.rows += 1
                for piece in row:
                    chunk += piece
                    if len(chunk) >= _CHUNK_BYTES + _RESERVE_BYTES:
                        yield bytes(chunk[:-_RESERVE_BYTES])
                        del chunk[:-_RESERVE_BYTES]
            elif chunk and time.monotonic() > last_given + _SILENT_SECONDS:
                yield bytes([chunk.pop(0)])
                last_given = time.monotonic()
        if chunk:
            yield bytes(chunk)

    def write(self, file: BinaryIO) -> None:
        file.writelines(self)

    def count(self) -> None:
        """Set `rows` and `skips` without making the file."""
        self.rows, self.skips = 0, Counter()
        is_csv = self._format == "csv"
        for row in self._csv() if is_csv else _ROWS[self._format](self._source, self._conditions):
            if isinstance(row, str):
                self.skips[row] += 1
            else:
                self.rows += 1

    def _csv(self) -> Iterator[list[bytes] | Skip]:
        return spreadsheet.rows(self._source.database, self._conditions)

    def _lines(self) -> Iterator[Iterable[bytes] | Skip | None]:
        inferred, size = Shape(), 0
        for row in ordering.loadable(partial(_ROWS[self._format], self._source), self._conditions):
            if isinstance(row, Row):
                self.needs_chunksize |= (
                    inferred.widen(row.shape()) and size >= ordering.WINDOW_BYTES
                )
                size += row.size()
            yield row
