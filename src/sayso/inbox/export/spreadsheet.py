"""CSV that opens in Excel, where no cell can act as a formula."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from sayso.inbox.export import versions
from sayso.inbox.export.context import is_unchanged
from sayso.inbox.export.datasets import fields_of, work_of
from sayso.inbox.export.skips import Skip
from sayso.inbox.reading import queue, stored
from sayso.inbox.reading.filtering import Conditions
from sayso.storage.database import Database

_COLUMNS = (
    *("time", "sessionId", "lifecycleId", "messageId", "rating", "category", "note", "correction"),
    *("answer", "model", "app", "appVersion", "rater", "state", "comment", "complete"),
    *("ownId", "metadata", "usage"),
    *("labels", "assignee", "betterAnswer", "comments", "id", "version"),
)
TIME = "%Y-%m-%d %H:%M:%S"
_MAX_CELL = 32_000  # Excel's limit is 32,767 UTF-16 units
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def rows(database: Database, conditions: Conditions) -> Iterator[list[bytes] | Skip]:
    for row in queue.walk(database, conditions):
        if row.maybe_replaced:
            yield "replaced"
            continue
        with database.read() as connection:
            answer = stored.answer_text(connection, row.session, row.message_seq)
            if not is_unchanged(connection, row):
                continue
        item = queue.feedback_of(row)
        values = fields_of(item) | work_of(database, item)
        values["time"] = format(datetime.fromtimestamp(row.time // 1000, UTC), TIME)
        values |= {"answer": answer, "id": item.id, "version": versions.of(row)}
        yield [_line(_cell(values[name]) for name in _COLUMNS)]


def as_typed(cell: str) -> str:
    """A cell without the mark that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _cell(cell[1:]) == cell else cell


def _cell(value: Any) -> str:
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False) if value else None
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
