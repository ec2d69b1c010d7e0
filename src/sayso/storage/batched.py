"""One statement for many sets of values: a single round trip, or a loop in SQLite's driver."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

from sqlalchemy import Connection, Select, Text, bindparam, cast, column, func, select, true
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.types import TypeEngine

Values = Sequence[tuple[Any, ...]]


class Batched:
    """`build` makes the statement for one set of values, which it finds on its argument.

    Each set is a tuple in the order of `types`. The statement must hold no other parameter, and
    on SQLite no conversion is applied to what goes in or comes out.
    """

    def __init__(self, build: Callable[[Any], Any], **types: type[TypeEngine[Any]]) -> None:
        self._build = build
        self._types = types

    def rows(self, connection: Connection, values: Values) -> Sequence[Any]:
        """What a SELECT finds for each set in turn. Its row locks are taken in that order."""
        driver = connection.connection.driver_connection
        if not isinstance(driver, sqlite3.Connection):
            return connection.execute(self._on_postgres, self._json(values)).all() if values else []
        sql, arrange = self._on_sqlite
        execute = driver.cursor().execute
        found: list[Any] = []
        for one in values:
            found += execute(sql, arrange(one))
        return found

    def run(self, connection: Connection, values: Values) -> None:
        """An UPDATE or a DELETE. No two sets may reach the same row."""
        if not values:
            return
        driver = connection.connection.driver_connection
        if isinstance(driver, sqlite3.Connection):
            sql, arrange = self._on_sqlite
            driver.executemany(sql, map(arrange, values))
        else:
            connection.execute(self._on_postgres, self._json(values))

    def _json(self, values: Values) -> dict[str, str]:
        return {"given": json.dumps([dict(zip(self._types, one, strict=True)) for one in values])}

    @cached_property
    def _on_sqlite(self) -> tuple[str, Callable[[Any], Any]]:
        given: dict[str, Any] = {name: bindparam(f"given_{name}") for name in self._types}
        compiled = self._build(SimpleNamespace(**given)).compile(dialect=sqlite.dialect())
        names = [parameter.key for parameter in given.values()]
        places = [names.index(name) for name in compiled.positiontup]
        return str(compiled), tuple if places == list(range(len(names))) else itemgetter(*places)

    @cached_property
    def _on_postgres(self) -> Any:
        given = (
            func.json_to_recordset(cast(bindparam("given", type_=Text), postgresql.JSON))
            .table_valued(*(column(name, kind) for name, kind in self._types.items()))
            .render_derived("given", with_types=True)
        )
        statement = self._build(given.c)
        if not isinstance(statement, Select):
            return statement
        # With an OFFSET the planner looks each set up by itself, and never reads a whole table.
        found = statement.offset(0).correlate(given).lateral("found")
        return select(found).select_from(given.join(found, true()))
