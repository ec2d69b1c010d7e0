"""Zero the unused middle of SQLite's b-tree pages, a slice of the file at a time.

`secure_delete` zeroes a deleted row and a freed page. But when SQLite rebalances a tree, it builds
pages anew without clearing the gap between their cell pointers and their cells (`rebuildPage` and
`editPage` in btree.c), so old copies of rows stay there. No statement but VACUUM reaches them, and
that keeps writers out for as long as it takes to write the whole database twice.

SQLite never reads a gap, so it is zeroed in the file itself. That is safe only while the file is
still: we hold the write lock, and the whole log is in the file, so no checkpoint can write to it.
The layout is that of https://sqlite.org/fileformat2.html.
"""

import os
import sqlite3
import struct
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing

from sayso import runtime

SLICE_BYTES = 16 * 1024 * 1024
_READ_BYTES = 1024 * 1024
_TURN_SECONDS = 0.05  # that writers wait while readers catch up
_LONGEST_RETRY_SECONDS = 0.11  # SQLite sleeps up to 0.1 between tries for a lock
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by the first byte of a b-tree page
_MOST_PAGES = 2**25  # beyond it, an overflow page can start with such a byte
_CELLS = struct.Struct(">HH")  # at offset 3: their number, and where they start
_LOG_HEADER, _FRAME_HEADER = 32, 24

# Closing a file drops all of this process's locks on it, SQLite's included. So these stay open.
_descriptors: dict[tuple[int, int], int] = {}
_opening = threading.Lock()


class CannotSweep(Exception):
    """The file is of a kind that only VACUUM can clean."""


def can_sweep(path: str) -> bool:
    return os.name == "posix" and _is_plain(_descriptor(path))


def _is_plain(file: int) -> bool:
    """Not with pointer maps, which can look like b-tree pages, or reserved bytes."""
    header = os.pread(file, 100, 0)
    is_usual = header[20] == 0 and not any(header[52:56])
    return is_usual and os.fstat(file).st_size < _page_size(header) * _MOST_PAGES // 2


def sweep(
    path: str, queue: AbstractContextManager[object], may_go_on: Callable[[], bool], patience: float
) -> bool:
    """Afterwards no page holds what was deleted before, though the log may.

    `queue` is where this process's writers wait. False if it was stopped, or if a reader or another
    sweep was in the way for `patience` seconds. Raises `CannotSweep`, with nothing harmed.
    """
    if not can_sweep(path):
        raise CannotSweep
    with ExitStack() as stack:
        writer, reader = (stack.enter_context(closing(_connect(path))) for _ in range(2))
        log = os.open(f"{os.path.realpath(path)}-wal", os.O_RDONLY)  # SQLite never locks this one
        stack.callback(os.close, log)
        work = _Sweep(_descriptor(path), log, writer, reader)

        def until(step: Callable[[], bool]) -> bool:
            deadline = time.monotonic() + patience
            while may_go_on() and time.monotonic() < deadline:
                if step():
                    return True
                time.sleep(_TURN_SECONDS)
            return False

        def take_turn() -> bool:
            work.let_others_in()
            with queue:
                return work.take_turn()

        if not (until(lambda: _claim(log, stack)) and until(take_turn)):
            return False
        for start in range(0, os.fstat(work.file).st_size, SLICE_BYTES):
            work.look(start)
            if not until(take_turn):
                return False
        os.fsync(work.file)
        return True


class _Sweep:
    """Between turns `reader` holds a snapshot, so that the log lists every page written meanwhile.

    Those are cleaned too, because rebalancing can give a page a number that was already passed.
    """

    def __init__(
        self, file: int, log: int, writer: sqlite3.Connection, reader: sqlite3.Connection
    ) -> None:
        self.file = file
        self._log = log
        self._writer = writer
        self._reader = reader
        self._size = _page_size(os.pread(file, 100, 0))
        self._zeros = bytes(self._size)
        self._suspects: set[int] = set()  # offsets of pages
        self._salt, self._frames_read = b"", 0
        self._free_until = 0.0
        self._caches_may_be_stale = True  # a sweep may have been killed in the middle of a turn

    def look(self, start: int) -> None:
        """Find the pages of one slice that need cleaning. Nobody waits for this."""
        size, step = self._size, min(_READ_BYTES, SLICE_BYTES)
        for offset in range(start, start + SLICE_BYTES, step):
            data = os.pread(self.file, step, offset)
            pages = range(0, len(data) - size + 1, size)
            self._suspects.update(offset + at for at in pages if self._dirty_gap(data, at))

    def let_others_in(self) -> None:
        """Other processes' writers sleep and retry, for about as long as they have waited.

        With turns back to back, they could miss every gap between them.
        """
        time.sleep(max(self._free_until - time.monotonic(), 0))

    def take_turn(self) -> bool:
        """Clean the suspects. False if a reader keeps part of the log out of the file."""
        self._writer.execute("BEGIN IMMEDIATE")
        started = time.monotonic()
        try:
            self._reader.rollback()
            self._suspects.update(self._written())
            frames = self._move_log_to_file()
            if frames is not None:
                # Another program's VACUUM can change its kind, which shows only now.
                if not _is_plain(self.file):
                    raise CannotSweep
                self._frames_read = frames
                self._clean(sorted(self._suspects))
                self._suspects.clear()
            self._reader.execute("BEGIN")
            self._reader.execute("PRAGMA user_version").fetchall()
            if self._caches_may_be_stale:
                # Any commit makes other connections drop their cached pages, and so the old gaps.
                [(version,)] = self._writer.execute("PRAGMA user_version")
                self._writer.execute(f"PRAGMA user_version={version}")
            self._writer.commit()
            self._caches_may_be_stale = False
        finally:
            self._writer.rollback()
            ended = time.monotonic()
            self._free_until = ended + min(ended - started, _LONGEST_RETRY_SECONDS)
        return frames is not None

    def _move_log_to_file(self) -> int | None:
        """The number of frames in the log, once all of them are in the file."""
        deadline = time.monotonic() + _TURN_SECONDS
        while time.monotonic() < deadline:
            [(is_busy, frames, moved)] = self._reader.execute("PRAGMA wal_checkpoint(PASSIVE)")
            if not is_busy and frames == moved >= 0:
                return int(frames)
            time.sleep(0.001)
        return None

    def _written(self) -> Iterator[int]:
        """The offsets of the pages in the log's new frames."""
        salt = os.pread(self._log, 8, 16)
        if salt != self._salt:  # the log has started over
            self._salt, self._frames_read = salt, 0
        step = _FRAME_HEADER + self._size
        at = _LOG_HEADER + self._frames_read * step
        while salt and (frame := os.pread(self._log, 16, at))[8:] == salt:
            yield (int.from_bytes(frame[:4]) - 1) * self._size
            at += step

    def _clean(self, offsets: Iterable[int]) -> None:
        for offset in offsets:
            page = os.pread(self.file, self._size, offset)
            if len(page) == self._size and (gap := self._dirty_gap(page, 0)):
                self._caches_may_be_stale = True
                os.pwrite(self.file, self._zeros[: len(gap)], offset + gap.start)

    def _dirty_gap(self, data: bytes, at: int) -> range | None:
        """The first page, which holds only the schema, starts with another byte."""
        if (header := _HEADER_BYTES.get(data[at])) is None:
            return None
        cells, content = _CELLS.unpack_from(data, at + 3)
        start, stop = header + 2 * cells, content or 65536
        if not start < stop <= self._size or self._zeros.startswith(data[at + start : at + stop]):
            return None
        return range(start, stop)


def _connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, isolation_level=None)
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA user_version").fetchall()  # opens the log
    return connection


def _claim(log: int, stack: ExitStack) -> bool:
    """One sweep at a time, since each one's snapshot would be in the other's way."""
    import fcntl

    try:
        fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    stack.callback(fcntl.flock, log, fcntl.LOCK_UN)
    return True


def _page_size(header: bytes) -> int:
    size = int.from_bytes(header[16:18])
    return 65536 if size == 1 else size


def _descriptor(path: str) -> int:
    with _opening:
        for removed in [key for key, file in _descriptors.items() if not os.fstat(file).st_nlink]:
            os.close(_descriptors.pop(removed))
        status = os.stat(path)
        key = status.st_dev, status.st_ino
        if key not in _descriptors:
            _descriptors[key] = os.open(path, os.O_RDWR)
        return _descriptors[key]


def _unlock() -> None:
    global _opening
    _opening = threading.Lock()


runtime.after_fork(_unlock)
