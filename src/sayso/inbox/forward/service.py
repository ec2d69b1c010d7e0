"""Give each target one forwarder among all of the inbox's workers and machines.

A worker holds a target by a lease in its row, which it renews. If it dies, another takes over.
"""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select

from sayso import clock
from sayso.errors import InvalidSettings, StorageError
from sayso.inbox.journal.keeper import Journal
from sayso.inbox.schema import forward_targets as targets
from sayso.storage.database import Database

if TYPE_CHECKING:
    from sayso.inbox.forward.forwarder import Forwarder

_LOOK_SECONDS = 0.5
_STOP_SECONDS = 2
_log = logging.getLogger("sayso.inbox")


@contextmanager
def forwarding(database: Database, journal: Journal, inbox_url: str | None) -> Iterator[None]:
    """Forward from threads for the length of a `with` block."""
    service = _Service(database, journal, inbox_url)
    thread = threading.Thread(target=service.run, name="sayso-forwarding", daemon=True)
    thread.start()
    try:
        yield
    finally:
        service.stopped.set()
        thread.join(_STOP_SECONDS)


class _Service:
    def __init__(self, database: Database, journal: Journal, inbox_url: str | None) -> None:
        self.stopped = threading.Event()
        self._database, self._journal, self._inbox_url = database, journal, inbox_url
        self._holder = secrets.token_hex(16)
        self._running: dict[str, tuple[Forwarder, threading.Thread]] = {}
        self._unusable: dict[str, str] = {}

    def run(self) -> None:
        while not self.stopped.is_set():
            try:
                self._look()
            except StorageError as error:
                _log.error("%s", error)
            self.stopped.wait(_LOOK_SECONDS)
        for forwarder, _ in self._running.values():
            forwarder.stopped.set()
        # One that is still in a request keeps its lease, so that nobody repeats that request.
        while self._running:
            for target, (_, thread) in list(self._running.items()):
                thread.join(0.05)
                if not thread.is_alive():
                    del self._running[target]
                    with suppress(StorageError):
                        self._set(target, targets.c.holder == self._holder, held_until=None)

    def _look(self) -> None:
        with self._database.read() as connection:
            rows = {row.id: row for row in connection.execute(select(targets))}
        for target, (forwarder, thread) in list(self._running.items()):
            if target not in rows or rows[target].holder != self._holder:
                forwarder.stopped.set()
            if not thread.is_alive():
                del self._running[target]
        for row in rows.values():
            self._hold(row)

    def _hold(self, row: Any) -> None:
        from sayso.inbox.forward.ledger import LEASE_MS

        now = clock.now()
        left = (row.held_until or 0) - now
        if row.id in self._running:
            if left < LEASE_MS * 2 / 3:
                self._set(row.id, targets.c.holder == self._holder, held_until=now + LEASE_MS)
        elif left <= 0 and row.id in self._unusable:
            self._report(row)
        elif left <= 0:
            self._take(row, now + LEASE_MS)

    def _take(self, row: Any, until: int) -> None:
        from sayso.inbox.forward.forwarder import Forwarder

        try:
            forwarder = Forwarder(self._database, self._journal, row, self._holder, self._inbox_url)
        except InvalidSettings as error:
            # The lease is left to a machine that has the credentials.
            self._unusable[row.id] = str(error)
            _log.warning("Forwarding to %s waits: %s.", row.name, error)
            self._report(row)
            return
        if not self._set(row.id, _is_unchanged(row), holder=self._holder, held_until=until):
            forwarder.close()
            return
        thread = threading.Thread(target=forwarder.run, name=f"sayso-to-{row.name}", daemon=True)
        self._running[row.id] = forwarder, thread
        thread.start()

    def _report(self, row: Any) -> None:
        if row.error != (error := self._unusable[row.id]):
            self._set(row.id, _is_unchanged(row), error=error, error_at=clock.now())

    def _set(self, target: str, condition: Any, **values: Any) -> bool:
        update = targets.update().where(targets.c.id == target, condition).values(values)
        with self._database.write() as connection:
            return bool(connection.execute(update).rowcount)


def _is_unchanged(row: Any) -> Any:
    """Every write of a holder moves the end of its lease."""
    is_as_read = func.coalesce(targets.c.held_until, 0) == (row.held_until or 0)
    return is_as_read & (targets.c.cursor == row.cursor)
