"""When the traces of deleted text are removed from SQLite's files.

A deletion leaves a row in `pending_scrubs`, so whoever opens the database next finishes the job.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection, column, func, select, table

from sayso.errors import StorageError
from sayso.storage.database import DELETED_TEXT, Database

_REST_FACTOR = 20  # so that scrubbing takes at most a twentieth of the time
_BURST_SECONDS = 10  # of rest that may be owed, so that a few deletions in a row need not wait
_PAUSE_SECONDS = 1.0  # lets a burst of deletions share one scrub

_pending = table("pending_scrubs", column("id"))
_NEWEST = select(func.max(_pending.c.id))

logger = logging.getLogger("sayso")


def ask_for_scrub(connection: Connection) -> None:
    """Call in the transaction that deletes text, so that no crash can leave its traces."""
    if connection.dialect.name == "sqlite" and not connection.info.get(DELETED_TEXT):
        connection.exec_driver_sql("INSERT INTO pending_scrubs DEFAULT VALUES")
        connection.info[DELETED_TEXT] = True


class Scrubber:
    """`prepare` deletes whatever else repeats deleted text, such as an index's entries."""

    def __init__(
        self, database: Database, prepare: Callable[[Database], object] = lambda _: None
    ) -> None:
        self._database = database
        self._prepare = prepare
        self._rest_until = 0.0
        self._stopped = False
        self.reset_after_fork()

    def reset_after_fork(self) -> None:
        self._running = threading.Lock()
        self._calling = threading.Lock()
        self._has_thread = self._is_called = False

    @property
    def is_running(self) -> bool:
        return self._running.locked()

    def is_pending(self) -> bool:
        return self._newest() is not None

    def scrub(self) -> bool:
        """Finish every pending scrub. False if another program's long read is in the way."""
        with self._running:
            if (newest := self._newest()) is None:
                return True
            started = time.monotonic()
            try:
                self._prepare(self._database)
                if not self._database.scrub():
                    return False
            finally:
                owed = min(max(self._rest_until - started, 0), _BURST_SECONDS)
                self._rest_until = started + owed + _REST_FACTOR * (time.monotonic() - started)
            with self._database.write() as connection:
                connection.execute(_pending.delete().where(_pending.c.id <= newest))
            return True

    def scrub_if_rested(self) -> bool:
        return self._rest_until - time.monotonic() < _BURST_SECONDS and self.scrub()

    def scrub_soon(self) -> None:
        """From a thread, which keeps trying and then ends."""
        with self._calling, suppress(RuntimeError):  # some Pythons start no thread during exit
            self._is_called = True
            if not (self._has_thread or self._stopped):
                threading.Thread(target=self._serve, name="sayso-scrubber", daemon=True).start()
                self._has_thread = True

    def stop(self) -> None:
        """Wait for the thread's scrub, if it is in one. It starts no other."""
        self._stopped = True
        with self._running:
            pass

    def _serve(self) -> None:
        while True:
            time.sleep(_PAUSE_SECONDS)
            self._is_called = False
            try:
                is_done = self._stopped or self.scrub_if_rested()
            except StorageError as error:
                logger.warning("Deleted text is still in SQLite's files. %s", error)
                is_done = True  # the next deletion, or closing, tries again
            with self._calling:
                if is_done and not self._is_called:
                    self._has_thread = False
                    return

    def _newest(self) -> int | None:
        if not self._database.is_sqlite:
            return None
        with self._database.read() as connection:
            newest: int | None = connection.scalar(_NEWEST)
        return newest
