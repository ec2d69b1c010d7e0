"""The files at a path: in folders and archives, compressed or not, read in place."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sayso.importers.results import Problem, Report

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STDIN = "-"
FREE_EXPANSION = 256 * 1024 * 1024
MAX_RATIO = 200
MAX_LAYERS = 4

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\x50\x2a\x4d\x18": zstd.open,  # a skippable frame, as pzstd writes first
    b"\xfd7zXZ\0": lzma.open,
    b"BZh": bz2.open,
}
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".zip", ".tar", ".tgz")
_COMPRESSED = (".gz", ".zst", ".zstd", ".xz", ".bz2")
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(EOFError, NotImplementedError, ValueError, OverflowError),
)


class Unreadable(Exception):
    """Nothing more can be read from this file."""


@dataclass(frozen=True)
class File:
    stream: "io.BufferedReader[Any]"
    report: Report
    place: str  # the same whichever folder the command runs in
    named: bool  # by the user, and not merely found in a folder or archive
    was_cut_short: Callable[[], bool] = lambda: False


def size_of(path: str) -> int | None:
    """The bytes on disk that reading `path` goes through, if that can be known."""
    if path == STDIN or not (os.path.isdir(path) or os.path.isfile(path)):
        return None
    names = _walk(path, lambda _: None) if os.path.isdir(path) else [path]
    return sum(os.path.getsize(name) for name in names)


@dataclass(frozen=True)
class Finder:
    on_problem: Callable[[Problem], object]
    on_progress: Callable[[int], object]
    max_expanded: int | None

    def files(self, path: str) -> Iterator[File]:
        """Each is open until the next is asked for."""
        is_folder = path != STDIN and os.path.isdir(path)
        for name in _walk(path, self._report_folder) if is_folder else [path]:
            report = Report("standard input" if name == STDIN else name, self.on_problem)
            with _reporting(report), ExitStack() as stack:
                raw = sys.stdin.buffer if name == STDIN else stack.enter_context(open(name, "rb"))
                budget = _Budget(self.on_progress, self.max_expanded)
                place = name if name == STDIN else os.path.realpath(name)
                stream = io.BufferedReader(_Meter(raw, budget.read, seekable=raw.seekable()))
                yield from _unpack(File(stream, report, place, not is_folder), budget, 0)

    def _report_folder(self, error: OSError) -> None:
        Report(error.filename, self.on_problem).error(_reason(error))


def _walk(folder: str, on_error: Callable[[OSError], object]) -> Iterator[str]:
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders.sort()
        paths = (os.path.join(parent, name) for name in sorted(names) if _is_wanted(name))
        yield from filter(os.path.isfile, paths)


def _is_wanted(path: str) -> bool:
    name = Path(path.lower())
    is_resource_fork = name.name.startswith("._")  # macOS adds these to archives
    return name.suffix in _SUFFIXES + _COMPRESSED and not is_resource_fork


class _Budget:
    """What one file on disk may expand to."""

    def __init__(self, on_progress: Callable[[int], object], fixed: int | None) -> None:
        self._on_progress = on_progress
        self._fixed = fixed
        self._read = 0
        self._expanded = [0] * (MAX_LAYERS + 1)
        self.exhausted = False

    def read(self, size: int) -> None:
        self._read += size
        self._on_progress(size)

    def expand(self, layer: int, size: int) -> None:
        self._expanded[layer] += size
        self.check(self._expanded[layer], self._read)

    def check(self, expanded: int, packed: int) -> None:
        limit = FREE_EXPANSION + MAX_RATIO * packed if self._fixed is None else self._fixed
        if expanded > limit:
            self.exhausted = True
            raise Unreadable(
                f"It expands to more than the limit of {limit >> 20:,} MiB. "
                "If you trust it, raise the limit with --max-expanded."
            )


class _Meter(io.RawIOBase):
    """Counts what is read, and gives every library's complaints one type."""

    def __init__(self, inner: Any, count: Callable[[int], object], *, seekable: bool) -> None:
        self._inner, self._count, self._seekable = inner, count, seekable
        self.cut_short = False

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seekable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return int(self._inner.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        data = bytearray()
        try:
            # A pipe or a small frame can give too little to recognise the file by.
            while len(data) < min(len(buffer), tarfile.BLOCKSIZE) and not self.cut_short:
                if not (more := self._inner.read1(len(buffer) - len(data))):
                    break
                data += more
        except EOFError:
            self.cut_short = True
        except (OSError, *_DAMAGE) as error:
            raise Unreadable(_reason(error)) from None
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)


def _unpack(file: File, budget: _Budget, layer: int) -> Iterator[File]:
    head = file.stream.peek(tarfile.BLOCKSIZE)
    decompress = next(
        (use for magic, use in _DECOMPRESSORS.items() if head.startswith(magic)), None
    )
    is_zip, is_tar = (
        head.startswith((b"PK\3\4", b"PK\5\6")),
        head[257:263] in (b"ustar\0", b"ustar "),
    )
    if not (decompress or is_zip or is_tar):
        yield file
        return
    if layer == MAX_LAYERS:
        raise Unreadable(f"It is packed more than {MAX_LAYERS} layers deep.")

    def unpacked(inner: Any, outer: File) -> Iterator[File]:
        meter = _Meter(inner, lambda size: budget.expand(layer, size), seekable=False)
        stream = io.BufferedReader(meter)
        within = replace(outer, stream=stream, was_cut_short=lambda: meter.cut_short)
        return _unpack(within, budget, layer + 1)

    if decompress:
        with decompress(file.stream) as inner:
            yield from unpacked(inner, file)
        return
    for name, open_member in _zip_members(file, budget) if is_zip else _tar_members(file):
        report = replace(file.report, file=f"{file.report.file}/{name}")
        with _reporting(report), open_member() as inner:
            yield from unpacked(inner, File(file.stream, report, f"{file.place}/{name}", False))
        if budget.exhausted:
            return


def _zip_members(file: File, budget: _Budget) -> Iterator[tuple[str, Callable[[], Any]]]:
    with ExitStack() as stack:
        stream: Any = file.stream
        if not stream.seekable():  # a ZIP's table of contents is at its end
            stream = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file.stream, stream)
        size = stream.seek(0, os.SEEK_END)
        archive = stack.enter_context(zipfile.ZipFile(stream))
        members = [member for member in archive.infolist() if _is_wanted(member.filename)]
        budget.check(sum(member.file_size for member in members), size)
        for member in members:
            if member.flag_bits & 1:
                raise Unreadable("The archive is encrypted. Unpack it first.")
            if not member.filename.endswith("/"):
                yield member.filename, lambda member=member: archive.open(member)  # type: ignore[misc]


def _tar_members(file: File) -> Iterator[tuple[str, Callable[[], Any]]]:
    with tarfile.open(fileobj=file.stream, mode="r|") as archive:
        for member in archive:
            if member.isfile() and _is_wanted(member.name):
                yield member.name, lambda member=member: archive.extractfile(member)  # type: ignore[misc]


@contextmanager
def _reporting(report: Report) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        report.error(error)
    except (OSError, *_DAMAGE) as error:
        report.error(_reason(error))


def _reason(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"It cannot be read: {error.strerror}."
    if isinstance(error, NotImplementedError):
        return "It is compressed by a method that cannot be read here. Unpack it first."
    return "The archive is damaged or incomplete."
