"""Which rows of an earlier export the inbox no longer stands behind."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any, Self, get_args

from sqlalchemy import Connection, bindparam, select

from sayso.errors import InvalidInput
from sayso.inbox.export import versions
from sayso.inbox.export.earlier import Numbered
from sayso.inbox.export.spreadsheet import TIME, as_typed
from sayso.inbox.ingest.records import digest
from sayso.inbox.model import StaleReason, StaleRow
from sayso.inbox.reading import queue
from sayso.inbox.reading.filtering import storable
from sayso.inbox.schema import changes, events, feedback, sessions
from sayso.storage.database import Database

_EXPORTED_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_CHANGES_A_QUERY = 5000
_LOSSES = (
    select(*changes.c["position", "feedback_id", "kind"])
    .where(changes.c.kind.in_(["withdrawn", "erased"]), changes.c.feedback_id.is_not(None))
    .where(changes.c.position > bindparam("after"))
    .order_by(changes.c.position)
    .limit(_CHANGES_A_QUERY)
)
_its_event = (events.c.session == feedback.c.session) & (events.c.seq == feedback.c.seq)
_LAST_WORD = (
    select(*events.c["withheld", "data"])
    .select_from(feedback.outerjoin(events, _its_event))
    .where(feedback.c.id == bindparam("id"))
)
_SESSIONS = select(*sessions.c["position", "lifecycle_id", "session_id", "format_version"]).where(
    sessions.c.lifecycle_id == bindparam("lifecycle")
)
_REMARKS = select(*feedback.c["id", "time"]).where(
    feedback.c.session == bindparam("session"), feedback.c.kind == "remark"
)


class StaleRows:
    """An iterator, found as you read it. `checked` counts the rows and ids so far, stale or not."""

    def __init__(self, database: Database, rows: Numbered) -> None:
        self.checked = 0
        self._found = self._find(database, rows)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> StaleRow:
        return next(self._found)

    def _find(self, database: Database, rows: Numbered) -> Iterator[StaleRow]:
        with closing(sqlite3.connect("", check_same_thread=False)) as losses:  # a temporary file
            _note_losses(database, losses)
            for line, row in rows:
                with database.read() as connection:
                    name, reason = _judge(connection, losses, line, row)
                self.checked += 1
                if reason:
                    yield StaleRow(name, reason, line)


def _note_losses(database: Database, losses: sqlite3.Connection) -> None:
    """The feed is read once, since it has no index by feedback."""
    losses.execute("CREATE TABLE losses (id PRIMARY KEY ON CONFLICT REPLACE, kind)")
    after = 0
    while True:
        with database.read() as connection:
            page = connection.execute(_LOSSES, {"after": after}).all()
        if not page:
            return
        losses.executemany("INSERT INTO losses VALUES (?,?)", (row[1:] for row in page))
        after = page[-1].position


def _judge(
    connection: Connection, losses: sqlite3.Connection, line: int, row: Any
) -> tuple[str, StaleReason | None]:
    row = row if isinstance(row, Mapping) else {"id": row}
    if "id" not in row and row.get("lifecycleId"):
        return _judge_by_session(connection, losses, row)
    name, version = row.get("id"), row.get("version") or ""
    if not (isinstance(name, str) and versions.ID.fullmatch(name := name.strip().lower())):
        raise InvalidInput(
            f"Line {line} has no id from an export. An id is 32 hex digits, or two of those with "
            "a + between them. Training files from before exports had ids must be made again."
        )
    ids, given = name.split(versions.JOIN), str(version).strip().split(versions.JOIN)
    if version and not (len(given) == len(ids) and all(map(versions.VERSION.fullmatch, given))):
        raise InvalidInput(f"The version on line {line} is not as the export had it.")
    found = {_reason(connection, losses, *one) for one in zip_longest(ids, given)}
    return name, next((reason for reason in get_args(StaleReason) if reason in found), None)


def _reason(
    connection: Connection, losses: sqlite3.Connection, name: str, version: str | None
) -> StaleReason | None:
    lost = losses.execute("SELECT kind FROM losses WHERE id = ?", [name]).fetchone()
    if (row := queue.find(connection, name)) is None:
        last = connection.execute(_LAST_WORD, {"id": name}).first()
        if last is None:
            return "erased" if lost else "unknown"
        if last.withheld:
            return "replaced"
        return "erased" if last.data in (None, "{}") else "withdrawn"
    if not version:  # the export may be from before or after it was taken back and given again
        return "maybe-replaced" if lost or row.maybe_replaced else None
    (seq, _, mark), (seq_now, _, mark_now) = (v.partition("-") for v in (version, versions.of(row)))
    if mark != mark_now:
        return "erased"
    if seq != seq_now:
        return "replaced"
    return "maybe-replaced" if row.maybe_replaced else None


def _judge_by_session(
    connection: Connection, losses: sqlite3.Connection, row: Mapping[str, Any]
) -> tuple[str, StaleReason | None]:
    """The `jsonl` and `csv` of earlier releases name a rating by its session, message and rater."""
    lifecycle_id, message_id, rater = (
        as_typed(str(row.get(key) or "")) or None for key in ("lifecycleId", "messageId", "rater")
    )
    found = connection.execute(_SESSIONS, {"lifecycle": storable(lifecycle_id or "")}).first()
    if found is None:
        return lifecycle_id or "", "unknown"
    given = row.get("time")  # a spreadsheet may have saved it in a form of its own
    has_time = type(given) is int or _EXPORTED_TIME.fullmatch(str(given))
    if message_id is None:
        remarks = connection.execute(_REMARKS, {"session": found.position}).all()
        for name, time in remarks:
            if given in _spellings(time):
                return name, None
        return found.lifecycle_id, "maybe-replaced" if remarks and not has_time else "erased"
    name = digest(*found[1:], "item", message_id, rater)
    current = queue.find(connection, name)
    if current is not None and "time" in row:
        if given not in _spellings(current.time):
            return name, "replaced" if has_time else "maybe-replaced"
        return name, "maybe-replaced" if current.maybe_replaced else None
    reason = _reason(connection, losses, name, None)
    return name, "erased" if reason == "unknown" else reason


def _spellings(time: int) -> tuple[int, str]:
    return time, format(datetime.fromtimestamp(time // 1000, UTC), TIME)
