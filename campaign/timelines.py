"""Backups and restores of the hosts' database. The journal is backed up and restored with it."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

HEADER = "x-timeline"


@dataclass(frozen=True)
class Timeline:
    """A database, from one restore to the next. A lost one is kept, for the checker to read."""

    number: int
    database: str
    journal: Path

    @property
    def headers(self):
        """They tell the proxy whose request it has."""
        return {HEADER: str(self.number)}


def first_timeline(folder, postgres):
    database = postgres.create_database() if postgres else str(folder / "host-0.db")
    (journal := folder / "journal-0").touch()
    return Timeline(0, database, journal)


def back_up(timeline, postgres):
    """The timeline that a restore would begin. Nothing may be using the database."""
    number, folder = timeline.number + 1, timeline.journal.parent
    journal = Path(shutil.copy(timeline.journal, folder / f"journal-{number}"))
    if postgres:
        return Timeline(number, _copy_on_server(postgres, timeline.database, number), journal)
    database = str(folder / f"host-{number}.db")
    with (
        closing(sqlite3.connect(timeline.database)) as live,
        closing(sqlite3.connect(database)) as backup,
    ):
        live.backup(backup)
    return Timeline(number, database, journal)


def _copy_on_server(postgres, url, number):
    import psycopg

    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE host_{number} TEMPLATE {url.rpartition('/')[2]}")
    return postgres.url(f"host_{number}")
