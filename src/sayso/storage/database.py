"""Transactions on SQLite or PostgreSQL, safe across threads, processes and `os.fork`."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from sqlalchemy import Connection, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from sayso import runtime
from sayso.errors import StorageError
from sayso.storage import sweeping, versions
from sayso.storage.engine import build_engine, database_url, display_name

DELETED_TEXT = "deleted_text"  # a key of `Connection.info`, which lasts for one write
_FORK_WAIT_SECONDS = 10
_NO_QUEUE = nullcontext()
_WAL_SWITCH_SECONDS = 30
_PATIENCE = 2  # seconds that a scrub waits for a reader
_CHECKPOINT_WAIT_MS = 100
_QUICK_REWRITE_BYTES = 4 * 1024 * 1024
_SCHEMA_LOCK = 0x5A750  # PostgreSQL's advisory locks are numbers


class Database:
    """An open database of one kind, created or migrated as needed.

    Raises `InvalidSettings`, with the database untouched, if it is not of that kind or is from a
    newer release. Every other failure is a `StorageError` that holds no user's text. An existing
    database may also be of one of the `other` kinds.
    """

    def __init__(
        self, database: str | os.PathLike[str], schema: versions.Schema, *other: versions.Schema
    ) -> None:
        url = database_url(database)
        self.name = display_name(url)
        self.is_sqlite = url.drivername == "sqlite"
        self.after_deleting_text: Callable[[], object] = lambda: None
        self._closed = False
        self._writer: Connection | None = None
        self._reset_locks()
        try:
            self._engine = build_engine(url)
        except OSError as error:
            raise StorageError(f"Cannot open {self.name}: {error.strerror}.") from None
        runtime.guard_from_forks(self)
        try:
            self.schema, self.meta = self._prepare(schema, other)
        except BaseException:
            self.close()
            raise

    def read(self) -> AbstractContextManager[Connection]:
        """A short transaction that only reads, and sees one moment."""
        return self._pooled(snapshot=True)

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that is on disk once the block ends. On PostgreSQL, lock your rows."""
        return self._sqlite_write() if self.is_sqlite else self._pooled()

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def scrub(self) -> bool:
        """Remove the traces of deleted rows from SQLite's files. False if a reader is in the way.

        A small file is written afresh. A larger one is swept, while writers take turns with that.
        """
        try:
            if not self._clean_pages():
                return False
        except (OSError, sqlite3.Error) as error:
            raise self._failure(error) from None
        deadline = time.monotonic() + _PATIENCE
        while not (is_empty := self._empty_log()) and time.monotonic() < deadline:
            time.sleep(_CHECKPOINT_WAIT_MS / 1000)
        return is_empty

    def size(self) -> int:
        """The bytes of a SQLite database. PostgreSQL's count as none."""
        if not self.is_sqlite:
            return 0
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        with self.read() as connection:
            return int(connection.exec_driver_sql(size).scalar_one())

    def is_quick_to_rewrite(self) -> bool:
        return self.size() <= _QUICK_REWRITE_BYTES

    def close(self) -> None:
        with self._state:
            self._closed = True
            self._disconnect()

    @contextmanager
    def delaying_forks(self) -> Iterator[None]:
        """Make `os.fork` wait for this block, so that no child inherits its work half done."""
        self._enter()
        try:
            yield
        finally:
            self._leave()

    def _clean_pages(self) -> bool:
        if not self.is_quick_to_rewrite():
            with suppress(sweeping.CannotSweep), self.delaying_forks():
                return sweeping.sweep(self.name, self._writing, self._is_free, _PATIENCE)
        with self._pooled(queue=self._writing) as connection:
            connection.exec_driver_sql("VACUUM")
        return True

    def _is_free(self) -> bool:
        """Whether no fork or close is waiting for this object's users."""
        return not (self._paused or self._closed)

    def _empty_log(self) -> bool:
        with self._pooled(queue=self._writing) as connection:
            # Writers queue behind a checkpoint, so it must not wait long for a reader.
            usual_wait = connection.exec_driver_sql("PRAGMA busy_timeout").scalar()
            connection.exec_driver_sql(f"PRAGMA busy_timeout={_CHECKPOINT_WAIT_MS}").close()
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={usual_wait}").close()

    def _enter(self) -> None:
        with self._counting:
            while self._paused:
                self._state.wait()
            self._active += 1

    def _leave(self) -> None:
        with self._counting:
            self._active -= 1
            if self._closed:
                self._disconnect()
            if self._paused:
                self._state.notify_all()

    def _disconnect(self) -> None:
        """A connection that is in use is left to its thread."""
        if self._writer is not None and self._writing.acquire(blocking=False):
            writer, self._writer = self._writer, None
            writer.close()
            self._writing.release()
        self._engine.dispose()

    @contextmanager
    def _sqlite_write(self) -> Iterator[Connection]:
        """Threads queue on a lock, which is faster than SQLite's sleep and retry.

        So one connection serves them all, and is spared the pool's work and a cold page cache.
        """
        self._enter()
        try:
            with self._writing:
                if self._writer is None:
                    self._writer = self._engine.connect()
                connection = self._writer
                pooled = connection.connection
                driver: Any = pooled.driver_connection
                try:
                    driver.execute("BEGIN IMMEDIATE")
                    yield connection
                    # SQLAlchemy knows of the transaction only if a statement went through it.
                    (connection if connection.in_transaction() else driver).commit()
                except BaseException:
                    self._writer = None
                    pooled.info.pop(DELETED_TEXT, None)
                    connection.close()  # the pool rolls it back
                    raise
                if pooled.info.pop(DELETED_TEXT, False):
                    self.after_deleting_text()
        except (SQLAlchemyError, sqlite3.Error) as error:
            raise self._failure(error) from None
        finally:
            self._leave()

    @contextmanager
    def _pooled(
        self, *, snapshot: bool = False, queue: AbstractContextManager[Any] = _NO_QUEUE
    ) -> Iterator[Connection]:
        self._enter()
        try:
            with queue, self._engine.connect() as connection:
                if snapshot and not self.is_sqlite:
                    connection.execution_options(isolation_level="REPEATABLE READ")
                connection.begin()
                if snapshot and self.is_sqlite:
                    connection.connection.driver_connection.execute("BEGIN")  # type: ignore[union-attr]
                yield connection
                connection.commit()
        except (SQLAlchemyError, sqlite3.Error) as error:
            raise self._failure(error) from None
        finally:
            self._leave()

    def _failure(self, error: Exception) -> StorageError:
        return StorageError(f"The database {self.name} failed: {_cause(error)}.")

    def _prepare(
        self, schema: versions.Schema, other: Sequence[versions.Schema]
    ) -> tuple[versions.Schema, dict[str, str]]:
        with self.read() as connection:
            schema = next((s for s in other if s.kind == versions.kind_of(connection)), schema)
            revision = versions.stored_revision(connection, schema, self.name)
        if self.is_sqlite:
            self._switch_to_wal()
        if revision != schema.revisions[-1]:
            with self.write() as connection:
                if not self.is_sqlite:
                    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})")
                versions.bring_up_to_date(connection, schema, self.name)
        with self.read() as connection:
            return schema, versions.read_meta(connection)

    def _switch_to_wal(self) -> None:
        # SQLite does not wait for other connections here, as it does elsewhere.
        deadline = time.monotonic() + _WAL_SWITCH_SECONDS
        while True:
            try:
                with self._pooled(queue=self._writing) as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL").close()
                return
            except StorageError as error:
                if "is locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _reset_locks(self) -> None:
        self._counting = threading.Lock()
        self._state = threading.Condition(self._counting)
        self._writing = threading.Lock()
        self._active = 0
        self._paused = False

    def close_before_fork(self) -> None:
        with self._state:
            self._paused = True
            self._state.wait_for(lambda: not self._active, _FORK_WAIT_SECONDS)
            self._disconnect()

    def resume_in_parent(self) -> None:
        with self._state:
            self._paused = False
            self._state.notify_all()

    def resume_in_child(self) -> None:
        self._reset_locks()
        self._writer = None
        self._engine.dispose(close=False)


def _cause(error: Exception) -> str:
    cause = error.orig if isinstance(error, DBAPIError) else error
    if isinstance(cause, SQLAlchemyError):
        return type(cause).__name__
    if getattr(cause, "sqlite_errorname", "").startswith("SQLITE_READONLY"):
        return f"{cause}. It, its -wal and -shm files and its folder must all be writable"
    # Drivers quote stored values on later lines, and sqlite3 quotes text that it cannot decode.
    return str(cause).partition("\n")[0].partition(" with text ")[0]
