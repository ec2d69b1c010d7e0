"""Current feedback, filtered and paged. Pages are cut by key, so a deep one costs no more."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, case, exists, false, select, tuple_

from sayso.errors import InvalidInput
from sayso.inbox import search
from sayso.inbox.holdings import Holdings
from sayso.inbox.model import Feedback, Filters, QueuePage
from sayso.inbox.paging import check_limit
from sayso.inbox.reading import stored
from sayso.inbox.reading.filtering import Conditions, conditions_of, is_current, storable
from sayso.inbox.review.upkeep import WORK
from sayso.inbox.review.work import NO_WORK, Work
from sayso.inbox.schema import events, feedback, sessions
from sayso.log.model import PUT
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.storage.database import Database

GONE = "That feedback was withdrawn or erased, or never arrived."
_EXCERPT = 300
_WALK_ROWS = 100
_LEAST_SAMPLE = 50
_RAREST_NEARBY = 20  # one in so many
_CURSOR = re.compile(r"([0-9]{1,15})-([0-9a-f]{32})")
_TYPED = ("note", "correction")
_MAPPINGS = ("usage", "metadata")
_UNREVIEWED = NO_WORK.shown(0)
_AS_STORED = tuple(
    set(Feedback.__dataclass_fields__) - {*_TYPED, *_MAPPINGS, *_UNREVIEWED, "shares", "complete"}
)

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
    WORK.label("work"),
    case((_may_be_edited, _has_nameless_edit), else_=false()).label("maybe_replaced"),
    *sessions.c["lifecycle_id", "session_id", "format_version"],
    *sessions.c["received", "stubs", "shared", "erased", "erased_asides"],
    *sessions.c["revocation_received_at", "lost_through"],
).join_from(feedback, sessions, feedback.c.session == sessions.c.position)


def rows_from(
    connection: Connection,
    conditions: Conditions,
    place: tuple[int, str] | None,
    *,
    older: bool,
    limit: int,
    columns: Any = _ROWS,
) -> Sequence[Any]:
    """The rows next to `place`, nearest first. Without one, the newest or the oldest."""
    if place:
        its_place = tuple_(*conditions.order)
        conditions = conditions.also(its_place < place if older else its_place > place)
    if conditions.search and (ids := _found_nearby(connection, conditions, older, limit)):
        conditions = Conditions([feedback.c.id.in_(ids)])
    query = columns.where(*conditions.clauses).order_by(*_directed(conditions.order, older))
    return connection.execute(query.limit(limit)).all()


def _found_nearby(
    connection: Connection, conditions: Conditions, older: bool, limit: int
) -> Sequence[str] | None:
    """A whole page of ids, if the words are so common that the nearest feedback fills one.

    The index would list all that has them. It is the quicker way only for words that are rarer.
    """
    assert conditions.search
    words, by_index = conditions.search
    others = (clause for clause in conditions.clauses if clause is not by_index)
    nearest = select(*feedback.c["time", "id", "session"]).where(*others)
    nearest = nearest.order_by(*_directed(conditions.order, older))

    def among(count: int) -> Sequence[str]:
        some = nearest.limit(count).subquery()
        query = select(some.c.id).where(search.read_directly(words, some.c.session, some.c.id))
        query = query.order_by(*_directed(some.c["time", "id"], older))
        return connection.scalars(query.limit(limit)).all()

    sample = max(limit, _LEAST_SAMPLE)
    found = among(sample)
    if sample <= len(found) * _RAREST_NEARBY and len(found) < limit:
        found = among(2 * limit * sample // len(found))
    return found if len(found) == limit else None


def _directed(columns: Iterable[Any], older: bool) -> list[Any]:
    return [column.desc() if older else column for column in columns]


def page(
    connection: Connection, filters: Filters, after: str | None, before: str | None, limit: int
) -> QueuePage:
    check_limit(limit)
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
            key: text[:_EXCERPT] for key, text in stored.answer_texts(connection, rows) if text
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
        **{name: from_json(values[name] or "{}") for name in _MAPPINGS},
        **(Work.loads(row.work).shown(row.seq) if row.work else _UNREVIEWED),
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
