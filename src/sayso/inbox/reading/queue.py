"""Current feedback, filtered and paged. Pages are cut by key, so a deep one costs no more."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, exists, false, select, tuple_

from sayso.errors import InvalidInput
from sayso.feedback.items import RATINGS
from sayso.inbox import search
from sayso.inbox.holdings import Holdings
from sayso.inbox.model import STATES, Feedback, Filters, QueuePage
from sayso.inbox.reading import catalog, stored
from sayso.inbox.schema import events, feedback, sessions
from sayso.log.model import PUT
from sayso.log.values import check_choice, from_json
from sayso.ranges import Ranges
from sayso.storage.database import Database

DAY = 86_400_000
MAX_PAGE = 1000
LABELS = ("category", "model", "app", "app_version")
_EXCERPT = 300
_WALK_ROWS = 100
_CURSOR = re.compile(r"([0-9]{1,15})-([0-9a-f]{32})")
_TYPED = ("note", "correction", "comment")
_AS_STORED = tuple(set(Feedback.__dataclass_fields__) - {*_TYPED, "shares", "complete"})

Conditions = list[ColumnElement[bool]]
is_current = feedback.c.kind.is_not(None)
# A stub that names no rating, as the first release sent it, may be the edit of any earlier one.
_stub = feedback.alias("stub")
_has_nameless_edit = exists().where(
    _stub.c.session == feedback.c.session,
    _stub.c.message_id.is_(None),
    _stub.c.seq > feedback.c.seq,
    events.c.session == _stub.c.session,
    events.c.seq == _stub.c.seq,
    events.c.type == PUT,
    events.c.withheld.is_not(None),
)
_may_be_edited = (sessions.c.stubs != "[]") & feedback.c.rating.is_not(None)
_ROWS = select(
    feedback,
    case((_may_be_edited, _has_nameless_edit), else_=false()).label("maybe_replaced"),
    *sessions.c["lifecycle_id", "session_id", "format_version"],
    *sessions.c["received", "stubs", "shared", "erased_asides"],
    *sessions.c["revocation_received_at", "lost_through"],
).join_from(feedback, sessions, feedback.c.session == sessions.c.position)
_place = tuple_(feedback.c.time, feedback.c.id)


def conditions_of(connection: Connection, filters: Filters) -> Conditions:
    conditions: Conditions = [is_current]
    if filters.rating == "remark":
        conditions.append(feedback.c.rating.is_(None))
    elif filters.rating:
        rating = check_choice(filters.rating, (*RATINGS, "remark"), "The rating")
        conditions.append(feedback.c.rating == rating)
    if filters.state:
        conditions.append(feedback.c.state == check_choice(filters.state, STATES, "The state"))
    for name in LABELS:
        if value := getattr(filters, name):
            conditions.append(feedback.c[name] == storable(value))
    if filters.since:
        conditions.append(feedback.c.time >= _start_of(filters.since))
    if filters.until:
        conditions.append(feedback.c.time < _start_of(filters.until) + DAY)
    if filters.search and filters.search.strip():
        conditions.append(search.matching(filters.search, connection.dialect.name))
    if filters.session:
        conditions.append(feedback.c.session == catalog.find(connection, filters.session).position)
    return conditions


def storable(text: str) -> str:
    """As ingest stores a name, so that no database refuses to compare it."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def rows_from(
    connection: Connection,
    conditions: Conditions,
    place: tuple[int, str] | None,
    *,
    older: bool,
    limit: int,
) -> Sequence[Any]:
    """The rows next to `place`, nearest first. Without one, the newest or the oldest."""
    order = (feedback.c.time.desc(), feedback.c.id.desc()) if older else _place.clauses
    query = _ROWS.where(*conditions).order_by(*order).limit(limit)
    if place:
        query = query.where(_place < place if older else _place > place)
    return connection.execute(query).all()


def page(
    connection: Connection, filters: Filters, after: str | None, before: str | None, limit: int
) -> QueuePage:
    if type(limit) is not int or not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"A page holds 1 to {MAX_PAGE} items.")
    place = _read_cursor(before or after)
    conditions = conditions_of(connection, filters)
    rows = rows_from(connection, conditions, place, older=not before, limit=limit + 1)
    if before and len(rows) <= limit:
        return page(connection, filters, None, None, limit)
    has_older, has_newer = (True, True) if before else (len(rows) > limit, bool(after))
    rows = rows[:limit][:: -1 if before else 1]
    return QueuePage(
        tuple(map(feedback_of, rows)),
        older=_cursor(rows[-1]) if has_older else None,
        newer=(_cursor(rows[0]) if rows else after) if has_newer else None,
        excerpts={
            row.id: text[:_EXCERPT]
            for row in rows
            if (text := stored.answer_text(connection, row.session, row.message_seq))
        },
    )


def walk(database: Database, conditions: Conditions) -> Iterator[Any]:
    """Every matching row, oldest first, with no transaction open between pages."""
    place = None
    while True:
        with database.read() as connection:
            rows = rows_from(connection, conditions, place, older=False, limit=_WALK_ROWS)
        yield from rows
        if len(rows) < _WALK_ROWS:
            return
        place = rows[-1].time, rows[-1].id


def find(connection: Connection, feedback_id: str) -> Any:
    query = _ROWS.where(is_current, feedback.c.id == storable(feedback_id))
    return connection.execute(query).first()


def feedback_of(row: Any) -> Feedback:
    values = row._mapping
    return Feedback(
        **{name: values[name] for name in _AS_STORED},
        **{name: values[name] and from_json(values[name]) for name in _TYPED},
        shares=tuple(Ranges.loads(row.shares)),
        complete=_is_complete(row.received, row.stubs, row.shared, row.erased_asides),
    )


@lru_cache(maxsize=32)  # each of a session's many ratings asks the same
def _is_complete(received: str, stubs: str, shared: str | None, erased_asides: str) -> bool:
    return Holdings.loads(received, stubs, shared, erased_asides).complete


def _cursor(row: Any) -> str:
    return f"{row.time}-{row.id}"


def _read_cursor(cursor: str | None) -> tuple[int, str] | None:
    if not cursor:
        return None
    if not (match := _CURSOR.fullmatch(cursor)):
        raise InvalidInput("That is not a page of the queue.")
    return int(match[1]), match[2]


def _start_of(day: date) -> int:
    if not isinstance(day, date):
        raise InvalidInput("since and until must be dates.")
    return (day.toordinal() - date(1970, 1, 1).toordinal()) * DAY
