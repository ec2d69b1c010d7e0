"""Write thousands of rows straight through the driver, which is several times faster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeVar

from sqlalchemy import Connection, Table
from sqlalchemy.exc import DBAPIError

Rows = Sequence[Sequence[Any]]
_Id = TypeVar("_Id")
_SQLITE_PARAMETERS = 30_000


def chunks(ids: Sequence[_Id]) -> Iterator[Sequence[_Id]]:
    """As many at a time as one statement should name."""
    return (ids[start : start + 500] for start in range(0, len(ids), 500))


def insert(connection: Connection, table: Table, columns: Sequence[str], rows: Rows) -> None:
    if not rows:
        return
    target = f"{table.name} ({', '.join(columns)})"
    with _driver(connection) as driver:
        if connection.dialect.name == "sqlite":
            driver.executemany(f"INSERT INTO {target} VALUES {_places(columns)}", rows)
            return
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def insert_together(
    connection: Connection, table: Table, columns: Sequence[str], rows: Rows
) -> None:
    """In as few statements as can be, because SQLite's FTS5 writes its index after each."""
    if connection.dialect.name != "sqlite":
        insert(connection, table, columns, rows)
        return
    start = f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES "
    step = _SQLITE_PARAMETERS // len(columns)
    with _driver(connection) as driver:
        for part in (rows[first : first + step] for first in range(0, len(rows), step)):
            driver.execute(start + ",".join([_places(columns)] * len(part)), [*chain(*part)])


def update(connection: Connection, table: Table, columns: Sequence[str], rows: Rows) -> None:
    """The last of `columns` is the key that finds each row."""
    *changed, key = columns
    with _driver(connection) as driver:
        if connection.dialect.name == "sqlite":
            values = ", ".join(f"{name} = ?" for name in changed)
            driver.executemany(f"UPDATE {table.name} SET {values} WHERE {key} = ?", rows)
            return
        types = (table.c[name].type.compile(connection.dialect) for name in columns)
        arrays = [list(column) for column in zip(*rows, strict=True)]
        driver.execute(
            f"UPDATE {table.name} AS held SET {', '.join(f'{n} = given.{n}' for n in changed)}"
            f" FROM unnest({', '.join(f'%s::{name}[]' for name in types)})"
            f" AS given ({', '.join(columns)})"
            f" WHERE held.{key} = given.{key} AND held.{key} = ANY(%s)",
            [*arrays, arrays[-1]],
            prepare=False,  # a plan made while the table was small would go on scanning it
        )


def _places(columns: Sequence[str]) -> str:
    return f"({','.join('?' * len(columns))})"


@contextmanager
def _driver(connection: Connection) -> Iterator[Any]:
    try:
        yield connection.connection.driver_connection
    except connection.dialect.loaded_dbapi.Error as error:
        raise DBAPIError(None, None, error) from None
