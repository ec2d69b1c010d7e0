"""A row of a dataset, whose messages are set aside in a file however many there are."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import Any

from pydantic_core import to_json

from sayso.inbox.export.shapes import Shape
from sayso.inbox.export.skips import Skip

Chat = list[dict[str, Any]]
_IN_MEMORY_BYTES = 4 * 1024 * 1024


class Prompt:
    """Messages as JSON, with commas between them. Close it afterwards."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self.shape = Shape()
        self.size = 0

    def add(self, message: dict[str, Any]) -> None:
        self.shape.add([message])
        self._write((b"," if self.size else b"") + encoded(message))

    def finish(self) -> None:
        """Call after the last message."""

    def pieces(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(lambda: self._file.read(65536), b"")

    def digest(self) -> bytes:
        digest = hashlib.sha256()
        for piece in self.pieces():
            digest.update(piece)
        return digest.digest()

    def close(self) -> None:
        self._file.close()

    def _write(self, data: bytes, *, over: int = 0) -> None:
        self._file.seek(-over, os.SEEK_END)
        self.size += self._file.write(data) - over


@dataclass
class Row:
    """A line with `fields`, and under `key` the prompt followed by `ending`.

    It can be read only until the next row is made. `ids` are those of the feedback behind it.
    """

    ids: tuple[str, ...]
    key: str
    prompt: Prompt
    ending: Chat
    fields: dict[str, Any]

    def __iter__(self) -> Iterator[bytes]:
        yield b'{"%s":[' % self.key.encode()
        yield from self.prompt.pieces()
        yield self._rest

    def size(self) -> int:
        return len('{"":[') + len(self.key) + self.prompt.size + len(self._rest)

    def shape(self) -> Shape:
        return self._shape

    @cached_property
    def _shape(self) -> Shape:
        shape = Shape()
        shape.at(self.key).widen(self.prompt.shape)
        for key, value in (self.fields | {self.key: self.ending}).items():
            shape.at(key).add(value)
        return shape

    @cached_property
    def _rest(self) -> bytes:
        comma = b"," if self.prompt.size and self.ending else b""
        return b"%s%s,%s\n" % (comma, encoded(self.ending)[1:], encoded(self.fields)[1:])


Rows = Iterator[Row | Skip]


def encoded(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null")


def within_64_bits(value: Any) -> Any:
    """A larger integer becomes its text, since one would keep `datasets` from loading the file."""
    if isinstance(value, dict):
        return {key: within_64_bits(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(within_64_bits, value))
    return str(value) if type(value) is int and not -(2**63) <= value < 2**63 else value
