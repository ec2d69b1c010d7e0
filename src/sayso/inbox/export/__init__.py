"""Datasets. Neither a long session nor many rows make memory grow."""

from collections.abc import Iterator
from typing import BinaryIO

from sayso.inbox.export import datasets, spreadsheet
from sayso.inbox.model import FORMATS, Format
from sayso.inbox.reading.filtering import Conditions
from sayso.log.values import check_choice
from sayso.storage.database import Database

_CHUNK_BYTES = 64 * 1024
_ROWS = {
    "jsonl": datasets.jsonl,
    "kto": datasets.kto,
    "dpo": datasets.dpo,
    "sft": datasets.sft,
    "csv": spreadsheet.rows,
}


class Export:
    """Iterate over it for the file's bytes.

    Afterwards `rows` counts the rows, and `skipped` the ratings that lack their context or may
    have been replaced.
    """

    def __init__(self, database: Database, format: Format, conditions: Conditions) -> None:
        self._format = check_choice(format, FORMATS, "The format")
        self._database = database
        self._conditions = conditions
        is_csv = format == "csv"
        self.filename = {"csv": "feedback.csv", "jsonl": "feedback.jsonl"}.get(
            format, f"feedback-{format}.jsonl"
        )
        self.media_type = "text/csv; charset=utf-8" if is_csv else "application/x-ndjson"
        self.rows = 0
        self.skipped = 0

    def __iter__(self) -> Iterator[bytes]:
        self.rows = self.skipped = 0
        chunk = bytearray(spreadsheet.HEADING if self._format == "csv" else b"")
        for row in _ROWS[self._format](self._database, self._conditions):
            if row is None:
                self.skipped += 1
                continue
            self.rows += 1
            for piece in row:
                chunk += piece
                if len(chunk) >= _CHUNK_BYTES:
                    yield bytes(chunk)
                    chunk.clear()
        if chunk:
            yield bytes(chunk)

    def write(self, file: BinaryIO) -> None:
        file.writelines(self)
