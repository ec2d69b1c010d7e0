"""Remove deleted words from SQLite's search index, where FTS5 only marks them as deleted.

They go when all of the index's segments are merged into one, which can be done in short turns.
"""

import time
from collections.abc import Iterator
from itertools import islice

from sqlalchemy import Connection

from sayso.storage.database import Database

_PAGES_A_TURN = 200
_PAUSE_SECONDS = 0.02  # for other processes' writers, which sleep and retry
_MOST_LEVELS = 1000  # each merge adds some, and older SQLites cannot read more than 2,000
_COMMAND = "INSERT INTO search_index (search_index, rank) VALUES (?, ?)"
_STRUCTURE = "SELECT block FROM search_index_data WHERE id = 10"


def purge_search_index(database: Database) -> None:
    if not database.is_quick_to_rewrite():
        _merge(database)
        with database.read() as connection:
            segments = _segments_by_level(connection)
        # Only a merge into the last level drops the marks, which hold the words too.
        if segments and segments[-1] and len(segments) < _MOST_LEVELS:
            return
    with database.write() as connection:
        connection.exec_driver_sql("INSERT INTO search_index (search_index) VALUES ('rebuild')")


def _merge(database: Database) -> None:
    with database.write() as connection:
        # With the usual minimum, a few new segments would make it look as if nothing was left.
        connection.exec_driver_sql(_COMMAND, ("usermerge", 2))
        _merge_some(connection, -_PAGES_A_TURN)  # a negative number starts a merge of everything
    while True:
        time.sleep(_PAUSE_SECONDS)
        with database.write() as connection:
            if not (_merge_some(connection, _PAGES_A_TURN) and _merge_some(connection, 1)):
                return


def _merge_some(connection: Connection, pages: int) -> bool:
    """Whether there was anything to merge."""
    changes = "SELECT total_changes()"
    before = connection.exec_driver_sql(changes).scalar_one()
    connection.exec_driver_sql(_COMMAND, ("merge", pages))
    return bool(connection.exec_driver_sql(changes).scalar_one() - before > 1)


def _segments_by_level(connection: Connection) -> list[int]:
    """From the structure record, as https://sqlite.org/fts5.html describes it."""
    numbers = _varints(connection.exec_driver_sql(_STRUCTURE).scalar_one()[4:])
    levels, _, _ = islice(numbers, 3)
    counts = []
    for _ in range(levels):
        _, count = islice(numbers, 2)
        counts.append(count)
        list(islice(numbers, 3 * count))
    return counts


def _varints(data: bytes) -> Iterator[int]:
    number = 0
    for byte in data:
        number = number << 7 | byte & 127
        if byte < 128:
            yield number
            number = 0
