"""Remove the traces of deleted text from SQLite's files.

`secure_delete` misses the copies that page splits leave behind, and FTS5 keeps deleted words, so
the index and the file are written afresh. That takes time in proportion to the file.
"""

import threading
import time

from sqlalchemy import Connection, func, select

from sayso.inbox import search
from sayso.inbox.schema import pending_scrubs
from sayso.storage.database import Database

_REST_FACTOR = 20  # so that scrubbing takes at most a twentieth of the time
_BURST_SECONDS = 10  # of rest that may be owed, so that a few edits in a row need not wait for it
_UNNOTICED_BYTES = 4 * 1024 * 1024
_FILE_BYTES = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"


def ask_for_scrub(connection: Connection) -> None:
    """Call in the transaction that deletes text, so that no crash can leave its traces."""
    if connection.dialect.name == "sqlite":
        connection.execute(pending_scrubs.insert())


class Scrubber:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._running = threading.Lock()
        self._rest_until = 0.0

    def scrub(self) -> bool:
        """Finish every pending erasure. False if another program's long read is in the way."""
        with self._running:
            with self._database.read() as connection:
                newest = connection.scalar(select(func.max(pending_scrubs.c.id)))
            if newest is None:
                return True
            started = time.monotonic()
            try:
                with self._database.write() as connection:
                    search.rebuild_search_index(connection)
                if not self._database.scrub(rewrite=True):
                    return False
            finally:
                owed = min(max(self._rest_until - started, 0), _BURST_SECONDS)
                self._rest_until = started + owed + _REST_FACTOR * (time.monotonic() - started)
            with self._database.write() as connection:
                connection.execute(pending_scrubs.delete().where(pending_scrubs.c.id <= newest))
            return True

    def scrub_if_small(self) -> None:
        """For a sender that is waiting for the answer to its revocation."""
        if self._database.is_quick_to_rewrite():
            self.scrub()

    def scrub_if_unnoticed(self) -> None:
        """For the sender of an edit. Edits are too common to make anyone wait."""
        if self._database.is_sqlite and not self._running.locked():
            with self._database.read() as connection:
                size = connection.exec_driver_sql(_FILE_BYTES).scalar_one()
            if size <= _UNNOTICED_BYTES:
                self.scrub_if_rested()

    def scrub_if_rested(self) -> None:
        if self._database.is_sqlite and self._rest_until - time.monotonic() < _BURST_SECONDS:
            self.scrub()
