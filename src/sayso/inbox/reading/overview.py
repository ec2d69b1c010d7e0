"""Counts of current feedback."""

from datetime import date, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, func, literal_column, select

from sayso.errors import InvalidInput
from sayso.inbox.metadata import MAX_KEYS
from sayso.inbox.model import STATES, Overview, Tally
from sayso.inbox.reading.filtering import DAY, NAMES, Conditions, is_changed, is_current, storable
from sayso.inbox.schema import feedback, label_values, metadata_values

MAX_GROUPS = 50
MAX_CHOICES = 200
MAX_VALUES_OFFERED = 20

_is_its_label = label_values.c.feedback_id == feedback.c.id
_COUNTS = (
    func.count().filter(feedback.c.rating == "positive"),
    func.count().filter(feedback.c.rating == "negative"),
    func.count().filter(feedback.c.rating.is_(None)),
)


def overview(connection: Connection, conditions: Conditions, group_by: str | None) -> Overview:
    if not isinstance(group_by, str | None):
        raise InvalidInput("group_by must be a metadata key.")

    def grouped(*keys: Any) -> Any:
        return select(*keys, *_COUNTS).where(*conditions.clauses).group_by(*keys)

    def largest(*keys: Any, source: Any = feedback) -> tuple[Tally, ...]:
        labels = (key.asc().nulls_last() for key in keys)
        query = grouped(*keys).select_from(source).order_by(func.count().desc(), *labels)
        return tuple(
            Tally(" ".join(filter(None, row[:-3])) or None, *row[-3:])
            for row in connection.execute(query.limit(MAX_GROUPS))
        )

    def by_metadata(key: str) -> tuple[Tally, ...]:
        is_its = (metadata_values.c.feedback_id == feedback.c.id) & (metadata_values.c.key == key)
        return largest(metadata_values.c.value, source=feedback.outerjoin(metadata_values, is_its))

    day = feedback.c.time.op("/")(literal_column(str(DAY)))
    by_day = tuple(
        Tally(str(date(1970, 1, 1) + timedelta(days)), *counts)
        for days, *counts in connection.execute(grouped(day).order_by(day))
    )
    by_state = {row[0]: row[1:] for row in connection.execute(grouped(feedback.c.state))}
    changed = select(func.count()).select_from(feedback).where(is_changed, *conditions.clauses)
    return Overview(
        total=Tally(None, *map(sum, zip((0, 0, 0), *by_state.values(), strict=True))),
        by_state={state: sum(by_state.get(state, ())) for state in STATES},
        by_day=by_day,
        by_model=largest(feedback.c.model),
        by_app_version=largest(feedback.c.app, feedback.c.app_version),
        by_category=largest(feedback.c.category),
        by_metadata=by_metadata(storable(group_by)) if group_by else (),
        by_label=largest(label_values.c.label, source=feedback.join(label_values, _is_its_label)),
        changed_since_state=connection.execute(changed).scalar_one(),
    )


def choices(connection: Connection) -> dict[str, tuple[str, ...]]:
    return {name: _first(connection, query) for name, query in _NAMES_IN_USE.items()}


def metadata_choices(connection: Connection) -> dict[str, tuple[str, ...]]:
    """However many keys and values senders make up, this reads a bounded number of rows."""
    keys = _first(connection, _KEYS_IN_USE)
    return {key: _first(connection, _VALUES_IN_USE, key=key) for key in keys}


def _first(connection: Connection, query: Any, **parameters: str) -> tuple[str, ...]:
    return tuple(filter(None, connection.scalars(query, parameters)))


def _distinct(column: Any, limit: int, *conditions: Any) -> Any:
    """Hop along the index from value to value, where DISTINCT would read every row."""

    def lowest(*more: Any) -> Any:
        return select(func.min(column)).where(*conditions, *more).scalar_subquery()

    hops = select(lowest().label("value")).cte("hops", recursive=True)
    hops = hops.union_all(select(lowest(column > hops.c.value)).where(hops.c.value.is_not(None)))
    return select(hops.c.value).limit(limit)


_NAMES_IN_USE = {
    **{name: _distinct(feedback.c[name], MAX_CHOICES, is_current) for name in (*NAMES, "assignee")},
    "label": _distinct(label_values.c.label, MAX_CHOICES),
}
_KEYS_IN_USE = _distinct(metadata_values.c.key, MAX_KEYS)
_VALUES_IN_USE = _distinct(
    metadata_values.c.value, MAX_VALUES_OFFERED, metadata_values.c.key == bindparam("key")
)
