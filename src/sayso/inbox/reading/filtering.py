"""Turn `Filters` into SQL that finds a page of feedback without reading the rest."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, and_, false, func, literal, select

from sayso.errors import InvalidInput
from sayso.feedback.items import RATINGS
from sayso.inbox import metadata, search
from sayso.inbox.model import STATES, Filters
from sayso.inbox.reading import catalog
from sayso.inbox.schema import feedback, metadata_values
from sayso.log.values import check_choice

DAY = 86_400_000
LABELS = ("category", "model", "app", "app_version")
_FEW = 1000  # rows, which are quick to count and to sort

_Clauses = list[ColumnElement[bool]]
is_current = feedback.c.kind.is_not(None)


@dataclass(frozen=True)
class Conditions:
    """What to ask of `feedback`, and the time and id columns whose index gives its order."""

    clauses: _Clauses
    order: tuple[Any, Any] = (feedback.c.time, feedback.c.id)

    def also(self, *clauses: ColumnElement[bool]) -> Self:
        return replace(self, clauses=[*self.clauses, *clauses])


def conditions_of(connection: Connection, filters: Filters) -> Conditions:
    conditions = _with_metadata(connection, _on_columns(connection, filters), _pairs(filters))
    time = conditions.order[0]
    if filters.since:
        conditions = conditions.also(time >= _start_of(filters.since))
    if filters.until:
        conditions = conditions.also(time < _start_of(filters.until) + DAY)
    if filters.search and filters.search.strip():
        conditions = conditions.also(search.matching(filters.search, connection.dialect.name))
    return conditions


def storable(text: str) -> str:
    """As ingest stores a name, so that no database refuses to compare it."""
    return metadata.label(text.encode(errors="replace").decode()) or ""


def _on_columns(connection: Connection, filters: Filters) -> _Clauses:
    clauses: _Clauses = []
    if filters.rating == "remark":
        clauses.append(feedback.c.rating.is_(None))
    elif filters.rating:
        rating = check_choice(filters.rating, (*RATINGS, "remark"), "The rating")
        clauses.append(feedback.c.rating == rating)
    if filters.state:
        clauses.append(feedback.c.state == check_choice(filters.state, STATES, "The state"))
    for name in (*LABELS, "own_id"):
        if value := getattr(filters, name):
            clauses.append(feedback.c[name] == storable(str(value)))
    if filters.session:
        clauses.append(feedback.c.session == catalog.find(connection, filters.session).position)
    return clauses


def _pairs(filters: Filters) -> list[tuple[str, str]]:
    given: Any = filters.metadata or {}
    if not isinstance(given, Mapping) or not all(
        isinstance(key, str) and isinstance(value, str | int | float | None)
        for key, value in given.items()
    ):
        raise InvalidInput("A metadata filter maps keys to strings, numbers or booleans.")
    if len(given) > metadata.MAX_KEYS:
        raise InvalidInput(f"Filter by at most {metadata.MAX_KEYS} metadata keys.")
    return [
        (storable(key), storable(metadata.spelled(value)))
        for key, value in given.items()
        if value not in (None, "")
    ]


def _with_metadata(
    connection: Connection, columns: _Clauses, pairs: list[tuple[str, str]]
) -> Conditions:
    """The filter that the fewest rows match leads, and the others are looked up for each of its.

    A database cannot choose for itself, since it does not know which value is rare for which key.
    """
    if not pairs:
        return Conditions([is_current, *columns])
    lead = metadata_values.alias("leading")

    def having(pair: tuple[str, str]) -> Conditions:
        clauses = [lead.c.key == pair[0], lead.c.value == pair[1]]
        return Conditions(clauses, (lead.c.time, lead.c.feedback_id))

    by_columns = Conditions([is_current, *columns])
    with _without_bitmaps(connection):
        counts = {pair: _count_few(connection, having(pair)) for pair in pairs}
        rarest = min(pairs, key=counts.__getitem__)
        if columns and _count_few(connection, by_columns) < counts[rarest]:
            return by_columns.also(*map(_has, pairs))
    others = and_(*by_columns.clauses, *(_has(pair) for pair in pairs if pair != rarest))
    # No index serves a condition inside a function, so no planner can start from these.
    checked = func.coalesce(others, false())
    return having(rarest).also(lead.c.feedback_id == feedback.c.id, checked)


@contextmanager
def _without_bitmaps(connection: Connection) -> Iterator[None]:
    """Where PostgreSQL's statistics are behind, it would gather every match to return a few."""
    is_postgres = connection.dialect.name == "postgresql"
    if is_postgres:
        connection.exec_driver_sql("SET LOCAL enable_bitmapscan = off").close()
    yield
    if is_postgres:
        connection.exec_driver_sql("SET LOCAL enable_bitmapscan TO DEFAULT").close()


def _count_few(connection: Connection, conditions: Conditions) -> int:
    some = select(literal(1)).where(*conditions.clauses).limit(_FEW)
    return connection.execute(select(func.count()).select_from(some.subquery())).scalar_one()


def _has(pair: tuple[str, str]) -> ColumnElement[bool]:
    entry = metadata_values.alias()
    value = select(entry.c.value).where(
        entry.c.feedback_id == feedback.c.id, entry.c.key == pair[0]
    )
    return value.scalar_subquery() == pair[1]


def _start_of(day: date) -> int:
    if not isinstance(day, date):
        raise InvalidInput("since and until must be dates.")
    return (day.toordinal() - date(1970, 1, 1).toordinal()) * DAY
