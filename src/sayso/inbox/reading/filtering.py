"""Turn `Filters` into SQL that finds a page of feedback without reading the rest."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, Table, and_, false, func, literal, select, true

from sayso.errors import InvalidInput
from sayso.feedback.items import RATINGS
from sayso.inbox import metadata, search
from sayso.inbox.model import STATES, Filters
from sayso.inbox.reading import catalog
from sayso.inbox.review import assignees
from sayso.inbox.review.request import tidy
from sayso.inbox.schema import feedback, label_values, metadata_values
from sayso.log.values import check_choice

DAY = 86_400_000
NAMES = ("category", "model", "app", "app_version")
_FEW = 1000  # rows, which are quick to count and to sort

_Clauses = list[ColumnElement[bool]]
is_current = feedback.c.kind.is_not(None)
is_changed = feedback.c.changed_since_state == true()
_is_unchanged = feedback.c.changed_since_state.is_(None)


@dataclass(frozen=True)
class Conditions:
    """What to ask of `feedback`, and the time and id columns whose index gives its order."""

    clauses: _Clauses
    order: tuple[Any, Any] = (feedback.c.time, feedback.c.id)
    search: tuple[str, ColumnElement[bool]] | None = None  # the words, and which clause is theirs

    def also(self, *clauses: ColumnElement[bool]) -> Self:
        return replace(self, clauses=[*self.clauses, *clauses])


class _Entry(NamedTuple):
    """A row that the feedback must have in `metadata_values` or in `label_values`."""

    table: Table
    values: dict[str, str]

    def leading(self) -> Conditions:
        lead = self.table.alias("leading")
        clauses = [lead.c[name] == value for name, value in self.values.items()]
        return Conditions(clauses, (lead.c.time, lead.c.feedback_id))

    def is_there(self) -> ColumnElement[bool]:
        """By the table's primary key alone, so that no other index can be chosen for it."""
        entry = self.table.alias()
        key, last = next(iter(self.values)), next(reversed(self.values))
        its = (entry.c.feedback_id == feedback.c.id) & (entry.c[key] == self.values[key])
        return select(entry.c[last]).where(its).scalar_subquery() == self.values[last]


def conditions_of(connection: Connection, filters: Filters) -> Conditions:
    entries = [_Entry(metadata_values, {"key": k, "value": v}) for k, v in _pairs(filters)]
    if filters.label:
        entries.append(_Entry(label_values, {"label": storable(tidy(str(filters.label)))}))
    conditions = _with_entries(connection, _on_columns(connection, filters), entries)
    time = conditions.order[0]
    if filters.since:
        conditions = conditions.also(time >= _start_of(filters.since))
    if filters.until:
        conditions = conditions.also(time < _start_of(filters.until) + DAY)
    if filters.search and filters.search.strip():
        matching = search.matching(filters.search, connection.dialect.name)
        conditions = replace(conditions.also(matching), search=(filters.search, matching))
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
    for name in (*NAMES, "own_id", "rater"):
        if value := getattr(filters, name):
            clauses.append(feedback.c[name] == storable(str(value)))
    if filters.assignee:
        name = assignees.spelled(connection, str(filters.assignee))
        clauses.append(feedback.c.assignee == storable(name))
    for name in ("unassigned", "reviewed", "changed_since_state"):
        if not isinstance(getattr(filters, name), bool | None):
            raise InvalidInput(f"{name} must be True, False or None.")
    if filters.unassigned is not None:
        assignee = feedback.c.assignee
        clauses.append(assignee == "" if filters.unassigned else assignee > "")
    if filters.reviewed is not None:
        clauses.append(feedback.c.reviewed == literal(filters.reviewed))
    if filters.changed_since_state is not None:
        clauses.append(is_changed if filters.changed_since_state else _is_unchanged)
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


def _with_entries(connection: Connection, columns: _Clauses, entries: list[_Entry]) -> Conditions:
    """The filter that the fewest rows match leads, and the others are looked up for each of its.

    A database cannot choose for itself, since it does not know which value is rare for which key.
    """
    by_columns = Conditions([is_current, *columns])
    if not entries:
        return by_columns
    rarest = entries[0]
    if columns or len(entries) > 1:
        with _without_bitmaps(connection):
            counts = [_count_few(connection, entry.leading()) for entry in entries]
            rarest = entries[counts.index(min(counts))]
            if columns and _count_few(connection, by_columns) < min(counts):
                return by_columns.also(*(entry.is_there() for entry in entries))
    others = and_(*by_columns.clauses, *(one.is_there() for one in entries if one is not rarest))
    # No index serves a condition inside a function, so no planner can start from these.
    checked = func.coalesce(others, false())
    leading = rarest.leading()
    return leading.also(leading.order[1] == feedback.c.id, checked)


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


def _start_of(day: date) -> int:
    if not isinstance(day, date):
        raise InvalidInput("since and until must be dates.")
    return (day.toordinal() - date(1970, 1, 1).toordinal()) * DAY
