"""Copy every row of one database into an empty one, in a single transaction."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from sqlalchemy import Connection, Table, exists, func, select

from sayso.errors import InvalidSettings
from sayso.storage import versions
from sayso.storage.database import Database
from sayso.storage.engine import check_exists, database_url

_BATCH_ROWS = 2000
_BATCH_CHARACTERS = 4 * 1024 * 1024


def copy_database(
    source: str, target: str, schemas: Sequence[versions.Schema]
) -> tuple[str, dict[str, int]]:
    """Returns the kind of database, and the number of rows that each table received."""
    url = database_url(source)
    if url.drivername != "sqlite":
        raise InvalidSettings("The source must be a SQLite file. For PostgreSQL, use pg_dump.")
    check_exists(url)
    if database_url(target) == url:
        raise InvalidSettings("The source and the target are the same database.")
    with (
        closing(Database(source, *schemas)) as old,
        closing(Database(target, old.schema)) as new,
        old.read() as reading,
        new.write() as writing,
    ):
        tables = [t for t in old.schema.tables.sorted_tables if t.info.get("copied", True)]
        if not new.is_sqlite:
            writing.exec_driver_sql(f"LOCK TABLE {', '.join(table.name for table in tables)}")
        if any(writing.scalar(select(exists().select_from(table))) for table in tables):
            raise InvalidSettings(f"{new.name} already holds data. Copy into an empty database.")
        # Its id and secret go too, so that raters' hashes and browsers' tokens stay the same.
        writing.execute(versions.meta.delete())
        _copy_table(versions.meta, reading, writing)
        return old.schema.kind, {t.name: _copy_table(t, reading, writing) for t in tables}


def _copy_table(table: Table, reading: Connection, writing: Connection) -> int:
    for batch in _batches(table, reading):
        writing.execute(table.insert(), batch)
    serial = table.autoincrement_column
    if serial is not None and writing.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        writing.execute(select(func.setval(sequence, func.max(serial))))
    return writing.execute(select(func.count()).select_from(table)).scalar_one()


def _batches(table: Table, reading: Connection) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for row in reading.execute(select(table)).mappings():
        batch.append(dict(row))
        size += sum(len(value) for value in row.values() if isinstance(value, str))
        if len(batch) == _BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
