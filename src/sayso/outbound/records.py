"""Turn stored events into the records that leave. The courier and the preview both come here."""

import hmac
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select

from sayso.errors import StorageError
from sayso.log.model import DELETE, MESSAGE_TYPES, PUT, REVOKE, is_failure
from sayso.log.values import from_json, to_json
from sayso.otlp import wire
from sayso.ranges import Ranges
from sayso.redaction import Redactor
from sayso.storage.schema.log import events, feedback_items

PAGE_RECORDS = 2048
PAGE_BYTES = 2 * 1024 * 1024

_its_events = events.c.lifecycle_id == bindparam("lifecycle")
_in_span = events.c.seq.between(bindparam("first"), bindparam("last"))
_SIZES = select(events.c.size).where(_its_events, _in_span).order_by(events.c.seq)
_ROWS = (
    select(
        *events.c[
            "seq", "type", "time", "data", "replaces_first", "replaces_last", "shares", "item_key"
        ]
    )
    .where(_its_events, _in_span)
    .order_by(events.c.seq)
)
_CURRENT_PUT = select(feedback_items.c.event_seq).where(
    feedback_items.c.lifecycle_id == bindparam("lifecycle"),
    feedback_items.c.item_key == bindparam("item"),
)
_LATEST_FOR_ITEM = select(func.max(events.c.seq)).where(
    _its_events, events.c.item_key == bindparam("item")
)


@dataclass
class Page:
    """Consecutive stored events, and what is true of their ratings right now."""

    rows: list[Row[*tuple[Any, ...]]] = field(default_factory=list)
    current_puts: dict[str, int | None] = field(default_factory=dict)  # by item key
    latest_events: dict[str, int] = field(default_factory=dict)  # by item key


def read_page(connection: Connection, lifecycle_id: str, seqs: Ranges) -> Page:
    """The lowest of `seqs`: at least one, and otherwise a bounded number and size."""
    page = Page()
    room = PAGE_BYTES
    for first, last in seqs.window(0, PAGE_RECORDS):
        span = {"lifecycle": lifecycle_id, "first": first, "last": last}
        sizes = connection.scalars(_SIZES, span).all()
        fitting = 0
        for size in sizes:
            room -= size
            if room < 0 and (fitting or page.rows):
                break
            fitting += 1
        rows = connection.execute(_ROWS, {**span, "last": first + fitting - 1}).all()
        if len(sizes) != last - first + 1 or len(rows) != fitting:
            raise StorageError("The database has lost events from a session's log.")
        page.rows += rows
        if room < 0:
            break
    for item_key in {row[7] for row in page.rows} - {None}:
        page.current_puts[item_key] = current_put(connection, lifecycle_id, item_key)
        page.latest_events[item_key] = connection.execute(
            _LATEST_FOR_ITEM, {"lifecycle": lifecycle_id, "item": item_key}
        ).scalar_one()
    return page


def current_put(connection: Connection, lifecycle_id: str, item_key: str) -> int | None:
    """The seq that logged the item's current version. None once it is private or withdrawn."""
    seq: int | None = connection.scalar(_CURRENT_PUT, {"lifecycle": lifecycle_id, "item": item_key})
    return seq


def utf8_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def stub(record: wire.WireRecord, reason: str) -> wire.WireRecord:
    """A content-free stand-in, so that the receiver knows that something is missing."""
    extra = {name: value for name, value in record.extra.items() if name != wire.CWD}
    return record._replace(body="{}", failed=False, extra={**extra, wire.WITHHELD: reason})


class RecordBuilder:
    def __init__(self, redactor: Redactor, secret: str) -> None:
        self._redactor = redactor
        self._secret = secret.encode()

    def build(
        self, page: Page, session_id: str, cwd: str | None, *, with_cwd: Ranges, going: Ranges
    ) -> Iterator[wire.WireRecord]:
        """Build the page's records. Runs users' rules, so call it outside any transaction.

        `going` is all that the destination has or will get.
        """
        redact = self._redactor.redact
        for seq, event_type, time, body, first, last, shares, item_key in page.rows:
            extra: wire.Attributes = {}
            if first is not None:
                extra[wire.REPLACES] = [first, last]
            if shares is not None:
                extra[wire.SHARES] = from_json(shares)
                body = self._feedback_body(event_type, body, page.current_puts.get(item_key) == seq)
                if event_type in (DELETE, REVOKE):
                    # These hold only ids, and no rule may stand in a retraction's way.
                    yield wire.WireRecord(seq, event_type, time, body, False, extra)
                    continue
                if item_key is not None and page.latest_events[item_key] not in going:
                    extra[wire.SUPERSEDED] = True
            failed = (
                event_type == MESSAGE_TYPES["tool"]
                and 'rror":' in body
                and is_failure(from_json(body))
            )
            shared_cwd = cwd if cwd is not None and seq in with_cwd else None
            body, redacted_cwd, withheld = redact(
                seq, event_type, time, body, session_id, shared_cwd
            )
            if shared_cwd is not None and redacted_cwd is not None:
                extra[wire.CWD] = redacted_cwd
            record = wire.WireRecord(seq, event_type, time, body, failed, extra)
            yield stub(record, withheld) if withheld else record

    def _feedback_body(self, event_type: str, body: str, is_current: bool) -> str:
        data = from_json(body)
        holder = data["item"] if event_type == PUT else data
        if event_type == PUT and not is_current:
            holder.pop("note", None)
            holder.pop("correction", None)
        if "rater" in holder:
            # Hashed whatever the rules are, so that a withdrawal always matches its rating.
            name = b"rater:" + holder["rater"].encode()
            holder["rater"] = hmac.new(self._secret, name, "sha256").hexdigest()[:32]
        return to_json(data)[0]
