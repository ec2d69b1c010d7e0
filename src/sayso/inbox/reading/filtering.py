"""Turn `Filters` into SQL that finds a page of feedback without reading the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, exists, func, literal, select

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
    conditions = Conditions([is_current, *columns])
    if not pairs:
        return conditions

    def has(table: Any, pair: tuple[str, str]) -> _Clauses:
        return [table.c.key == pair[0], table.c.value == pair[1]]

    def matches(clauses: _Clauses) -> int:
        some = select(literal(1)).where(*clauses).limit(_FEW).subquery()
        return connection.execute(select(func.count()).select_from(some)).scalar_one()

    counts = {pair: matches(has(metadata_values, pair)) for pair in pairs}
    rarest = min(pairs, key=counts.__getitem__)
    if not columns or counts[rarest] <= matches(conditions.clauses):
        lead = metadata_values.alias("leading")
        clauses = [*conditions.clauses, *has(lead, rarest), lead.c.feedback_id == feedback.c.id]
        conditions = Conditions(clauses, (lead.c.time, lead.c.feedback_id))
        del counts[rarest]
    other = metadata_values.alias("other")
    is_its = other.c.feedback_id == feedback.c.id
    return conditions.also(*(exists().where(is_its, *has(other, pair)) for pair in counts))


def _start_of(day: date) -> int:
    if not isinstance(day, date):
        raise InvalidInput("since and until must be dates.")
    return (day.toordinal() - date(1970, 1, 1).toordinal()) * DAY
