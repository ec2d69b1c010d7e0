"""The journal's file, with one entry a line. Write to it only while holding the journal's turn."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from sayso.errors import StorageError
from sayso.inbox.journal.entries import Entry, parse

_BOM = b"\xef\xbb\xbf"


def read(path: Path) -> Iterator[Entry]:
    """Raises `StorageError` at a damaged line. One that a crash cut short was never relied on."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if entry := _entry(line):
                yield entry
            elif line.strip() and line.endswith(b"\n"):
                raise StorageError(
                    f"Line {number} of the journal of erasures, {path}, is damaged or from a "
                    "newer release. Put back a good copy, or delete the line to do without it."
                )


def last(path: Path) -> Entry | None:
    """None if there is no entry, or no file."""
    try:
        with path.open("rb") as file:
            *whole, rest = _tail(file).split(b"\n")
    except (FileNotFoundError, NotADirectoryError):
        return None
    if entry := _entry(rest) or _entry(whole[-1] if whole else b""):
        return entry
    for entry in read(path):  # noqa: B007 - past blank lines, or to the damaged one
        pass
    return entry


def append(path: Path, lines: Iterable[str]) -> None:
    """They are on disk when this returns."""
    is_new = not path.exists()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    with path.open("r+b") as file:
        rest = _tail(file).rpartition(b"\n")[2]
        if _entry(rest):
            file.write(b"\n")
        else:
            file.truncate(file.seek(-len(rest), os.SEEK_END))
        file.write("".join(f"{line}\n" for line in lines).encode())
        file.flush()
        os.fsync(file.fileno())
    if is_new and os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _entry(line: bytes) -> Entry | None:
    return parse(line.removeprefix(_BOM)) if line.strip() else None


def _tail(file: BinaryIO) -> bytes:
    """The file's end, with at least its last whole line."""
    size, length = file.seek(0, os.SEEK_END), 4096
    while True:
        start = file.seek(max(size - length, 0))
        tail = file.read()
        if not start or tail.count(b"\n") > 1:
            return tail
        length *= 8
