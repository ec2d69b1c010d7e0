"""The door through which public calls reach the database, so that closing can wait for them."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection

from sayso.errors import Closed
from sayso.storage.database import Database


class Gate:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._closed = False
        self.reset_after_fork()

    def read(self) -> AbstractContextManager[Connection]:
        return self._admit(self.database.read())

    def write(self) -> AbstractContextManager[Connection]:
        return self._admit(self.database.write())

    def check_open(self) -> None:
        if self._closed:
            raise Closed("This Sayso is closed.")

    def has_this_thread(self) -> bool:
        return threading.get_ident() in self._inside

    def close(self) -> bool:
        """Refuse new calls, and wait for those already let in.

        False, at once, in a signal handler that has interrupted one of them.
        """
        with self._state:
            self._closed = True
            if self.has_this_thread():
                return False
            return self._state.wait_for(lambda: not self._inside)

    def reset_after_fork(self) -> None:
        self._lock = threading.RLock()  # a signal handler may close in the middle of a call
        self._state = threading.Condition(self._lock)
        self._inside: list[int] = []  # threads

    @contextmanager
    def _admit(self, transaction: AbstractContextManager[Connection]) -> Iterator[Connection]:
        thread = threading.get_ident()
        with self._lock:
            self.check_open()
            self._inside.append(thread)
        try:
            with transaction as connection:
                yield connection
        finally:
            with self._lock:
                self._inside.remove(thread)
                if self._closed:
                    self._state.notify_all()
