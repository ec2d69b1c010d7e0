"""Statements on the path of every write, which on SQLite go straight to the driver.

SQLAlchemy's work for each statement would take longer than SQLite's for the whole transaction.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import IntegrityError

_SQLITE = sqlite.dialect(paramstyle="named")


class Prepared:
    """Every value must be a parameter, since no default or conversion is applied on SQLite."""

    def __init__(self, statement: Any, *, on_sqlite: Any = None) -> None:
        self._statement = statement
        own = statement if on_sqlite is None else on_sqlite
        self._sql = cache(lambda *names: str(own.compile(dialect=_SQLITE, column_keys=names)))

    def all(self, connection: Connection, parameters: Mapping[str, Any]) -> Sequence[Any]:
        driver = connection.connection.driver_connection
        if not isinstance(driver, sqlite3.Connection):
            return connection.execute(self._statement, parameters).all()
        return driver.execute(self._sql(), parameters).fetchall()

    def first(self, connection: Connection, parameters: Mapping[str, Any]) -> Sequence[Any] | None:
        """The row that a key finds, if any."""
        return next(iter(self.all(connection, parameters)), None)

    def run(self, connection: Connection, *rows: Mapping[str, Any]) -> None:
        driver = connection.connection.driver_connection
        if not isinstance(driver, sqlite3.Connection):
            connection.execute(self._statement, rows)
            return
        try:
            driver.executemany(self._sql(*rows[0]), rows)
        except sqlite3.IntegrityError as error:
            raise IntegrityError(None, None, error) from None
