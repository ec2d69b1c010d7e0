"""Keep the journal's table and its file in step, in both directions."""

import logging
import os
import zlib
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection, select

from sayso.errors import StorageError
from sayso.inbox import changes
from sayso.inbox.journal import entries, file, replay
from sayso.inbox.schema import erasures
from sayso.settings import data_folder
from sayso.storage.database import Database
from sayso.storage.versions import meta

_REPLAYED_A_TURN = 200
_COPIED_A_TURN = 5000

_log = logging.getLogger("sayso.inbox")


class Journal:
    """Its file is named after the database's id and name, so a copy never erases in its original.

    `folder` is by default that of a SQLite file, and for PostgreSQL the user's data folder.
    """

    def __init__(self, database: Database, folder: str | None) -> None:
        self._database = database
        name = Path(database.name).name if database.is_sqlite else database.name
        self._prefix = f"erasures-{database.meta['id'][:13]}"
        usual = Path(database.name).parent if database.is_sqlite else data_folder()
        place = Path(folder).expanduser().absolute() if folder else usual
        self.path = place / f"{self._prefix}-{zlib.crc32(os.fsencode(name)):08x}.jsonl"
        self._has_warned = False

    def open(self) -> bool:
        """Catch up, also with the journal of the database that this one is a backup of.

        Returns whether anything was erased again.
        """
        origin = self._database.meta.get("erasures")
        replayed = sum(map(self._replay, self._earlier_files(origin))) + self.sync()
        if origin != str(self.path):
            note = self._database.insert(meta).values(name="erasures", value=str(self.path))
            # Someone who may only read the database can still open it.
            with suppress(StorageError), self._database.write() as connection:
                connection.execute(
                    note.on_conflict_do_update(
                        index_elements=["name"], set_={"value": str(self.path)}
                    )
                )
        return bool(replayed)

    def sync(self) -> int:
        """Call after erasing. Returns how many erasures a restore had undone."""
        with self._database.read() as connection:
            newest = select(erasures.c.id).order_by(erasures.c.position.desc()).limit(1)
            newest_id = connection.scalar(newest)
        if newest_id == self._last_id(self.path):
            return 0
        replayed = self._replay(self.path)
        try:
            while self._copy_some():
                pass
            self._has_warned = False
        except OSError as error:
            # The erasure itself is done, and the table keeps its entry for the next try.
            if not self._has_warned:
                _log.error(
                    "Cannot write the journal of erasures, %s: %s. Until then, restoring a backup "
                    "brings erased text back. Set SAYSO_INBOX_ERASURES to a writable folder.",
                    self.path,
                    error.strerror,
                )
            self._has_warned = True
        return replayed

    def _earlier_files(self, origin: str | None) -> list[Path]:
        """`origin` is where the journal was when this database was last opened, if it had one."""
        paths: set[Path] = set()
        if origin is not None:
            paths = {Path(origin), self.path.with_name(Path(origin).name)}
        elif os.access(self.path.parent, os.R_OK | os.X_OK):
            paths = set(self.path.parent.glob(f"{self._prefix}-*.jsonl"))
        return sorted(path for path in paths - {self.path} if os.access(path, os.R_OK))

    def _replay(self, path: Path) -> int:
        """A database that has a file's last entry has all the others."""
        last_id = self._last_id(path)
        with self._database.read() as connection:
            if _position(connection, last_id) is not None:
                return 0
        count = 0
        try:
            lines = file.read(path)
            while some := list(islice(lines, _REPLAYED_A_TURN)):
                with self._database.read() as connection:
                    forgotten = replay.unknown(connection, some)
                if forgotten:
                    with changes.writing(self._database) as connection:
                        count += replay.carry_out(connection, forgotten)
        except OSError as error:
            raise _unreadable(path, error) from None
        if count:
            _log.warning("This database is a backup. Repeated %d erasures from %s.", count, path)
        return count

    def _copy_some(self) -> bool:
        """Whether there may be more."""
        with self._database.write() as connection:
            entries.take_turn(connection)
            after = _position(connection, self._last_id(self.path))
            if after is None:  # restored just now, so the next call replays
                return False
            new = select(erasures.c.entry).where(erasures.c.position > after)
            lines = connection.scalars(
                new.order_by(erasures.c.position).limit(_COPIED_A_TURN)
            ).all()
            if lines:
                file.append(self.path, lines)
        return len(lines) == _COPIED_A_TURN

    def _last_id(self, path: Path) -> str | None:
        try:
            last = file.last(path)
        except OSError as error:
            if not os.path.exists(path):  # in a folder that is closed to us, so not ours either
                return None
            raise _unreadable(path, error) from None
        return last.id if last else None


def _position(connection: Connection, entry_id: str | None) -> int | None:
    """Of an entry in the table, or None if it is not there. An empty file ends at 0."""
    if entry_id is None:
        return 0
    position: int | None = connection.scalar(select(erasures.c.position).filter_by(id=entry_id))
    return position


def _unreadable(path: Path, error: OSError) -> StorageError:
    return StorageError(f"Cannot read the journal of erasures, {path}: {error.strerror}.")
