"""Turn the `database` setting into a SQLAlchemy engine."""

import os
import re
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from sayso.errors import InvalidSettings

_SQLITE_BUSY_SECONDS = 30
_MISTYPED_URL = re.compile(r"\s*(postgres(ql)?|sqlite)(\+\w+)?(:(?!//)|//)", re.IGNORECASE)
_creating_file = threading.Lock()


def database_url(database: str | os.PathLike[str]) -> URL:
    text = os.fspath(database)
    if _MISTYPED_URL.match(text):
        raise InvalidSettings("The database looks like a URL, but its scheme lacks the '://'.")
    try:
        url = make_url(text) if "://" in text else URL.create("sqlite", database=text)
    except (ArgumentError, ValueError):
        raise InvalidSettings("The database is neither a path nor a SQLAlchemy URL.") from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise InvalidSettings("The database must be SQLite or PostgreSQL.")
    if not url.database or url.database == ":memory:" or "\0" in url.database:
        raise InvalidSettings("Give SQLite a file: feedback has to outlive the process.")
    return URL.create("sqlite", database=str(Path(url.database).expanduser().absolute()))


def display_name(url: URL) -> str:
    """The database's name for messages, without credentials."""
    if url.drivername == "sqlite":
        return str(url.database)
    return str(URL.create("postgresql", host=url.host, port=url.port, database=url.database))


def check_exists(url: URL) -> None:
    """For work that must not take a SQLite file that it has just created for the real one."""
    path = str(url.database)
    if url.drivername == "sqlite" and not (os.path.isfile(path) and os.path.getsize(path)):
        raise InvalidSettings(f"There is no database at {path}.")


def build_engine(url: URL) -> Engine:
    return _sqlite_engine(url) if url.drivername == "sqlite" else _postgres_engine(url)


def _sqlite_engine(url: URL) -> Engine:
    path = Path(str(url.database))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Closing a file drops the process's locks on it, so only a new file is opened here.
    with _creating_file, suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    engine = create_engine(
        url,
        hide_parameters=True,
        pool_size=8,
        max_overflow=-1,
        pool_use_lifo=True,
        # The driver begins nothing, because `Database` chooses how each transaction begins.
        connect_args={"timeout": _SQLITE_BUSY_SECONDS, "isolation_level": None},
    )

    @event.listens_for(engine, "connect")
    def make_durable(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA secure_delete=ON")

    return engine


def _postgres_engine(url: URL) -> Engine:
    defaults = {"connect_timeout": "10", "keepalives_idle": "30", "tcp_user_timeout": "60000"}
    try:
        return create_engine(
            url.set(query={**defaults, **url.query, "client_encoding": "utf8"}),
            hide_parameters=True,
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            pool_use_lifo=True,
        )
    except ImportError:
        raise InvalidSettings("PostgreSQL needs Sayso's 'postgres' extra.") from None
