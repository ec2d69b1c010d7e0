"""CSV that opens in Excel, where no cell can act as a formula."""

import codecs
import csv
import io
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from sayso.inbox.export.context import is_unchanged
from sayso.inbox.export.datasets import Rows, fields_of
from sayso.inbox.reading import queue, stored
from sayso.inbox.reading.filtering import Conditions
from sayso.storage.database import Database

_COLUMNS = (
    *("time", "sessionId", "lifecycleId", "messageId", "rating", "category", "note", "correction"),
    *("answer", "model", "app", "appVersion", "rater", "state", "comment", "complete"),
    *("ownId", "metadata", "usage"),
)
_MAX_CELL = 32_000  # Excel's limit is 32,767 UTF-16 units
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def rows(database: Database, conditions: Conditions) -> Rows:
    for row in queue.walk(database, conditions):
        if row.maybe_replaced:
            yield None
            continue
        with database.read() as connection:
            answer = stored.answer_text(connection, row.session, row.message_seq)
            if not is_unchanged(connection, row):
                continue
        time = f"{datetime.fromtimestamp(row.time // 1000, UTC):%Y-%m-%d %H:%M:%S}"
        values = fields_of(queue.feedback_of(row)) | {"time": time, "answer": answer}
        yield [_line(_cell(values[name]) for name in _COLUMNS)]


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    text = value.replace("\0", "\ufffd")
    if len(units := text.encode("utf-16-le")) > 2 * _MAX_CELL:
        text = units[: 2 * _MAX_CELL].decode("utf-16-le", errors="ignore") + "…"
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r", "\n"))
    return f"'{text}" if is_formula else text


def _line(cells: Iterable[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue().encode()


HEADING = codecs.BOM_UTF8 + ",".join(_COLUMNS).encode() + b"\r\n"  # the mark says UTF-8 to Excel
