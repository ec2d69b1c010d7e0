"""Read an earlier export, or a list of its ids, as people save them."""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, BinaryIO, cast

import webencodings

from sayso.errors import InvalidInput
from sayso.inbox.export import versions

_KEYS = ("id", "version", "lifecycleId", "messageId", "rater", "time")
_COLUMNS = {key.lower(): key for key in _KEYS}
_DELIMITERS = ",;\t"
_LINES_BEFORE_HEADING = 10

Exported = str | os.PathLike[str] | BinaryIO | Iterable[str | Mapping[str, Any]]
Numbered = Iterator[tuple[int, Any]]  # each row or id, with the line on which it starts


def read(exported: Exported) -> Numbered:
    if isinstance(exported, str | os.PathLike):
        with open(exported, "rb") as file:
            yield from _rows(file)
    elif isinstance(exported, io.TextIOBase):
        raise InvalidInput("Open the export in binary mode, or give its path.")
    elif hasattr(exported, "read"):
        yield from _rows(cast(BinaryIO, exported))
    else:
        yield from enumerate(exported, 1)


def _rows(file: BinaryIO) -> Numbered:
    """Ids are ASCII, whatever the encoding."""
    lines = enumerate(_lines(file), 1)
    above: list[tuple[int, str]] = []
    for number, line in lines:
        if not line.strip():
            continue
        if not above and line.lstrip().startswith(("{", "[")):
            return _json_rows(chain([(number, line)], lines))
        for delimiter in _DELIMITERS:
            names = [_COLUMNS.get(cell.strip(' "\r\n').lower()) for cell in line.split(delimiter)]
            if "id" in names or "lifecycleId" in names:
                return _table_rows(names, (text for _, text in lines), delimiter, number)
        above.append((number, line))
        # What stands above a heading is passed over, so it must hold no id.
        if len(above) > _LINES_BEFORE_HEADING or versions.ID.search(line.lower()):
            break
    cells = ((number, line.strip(' \t\r\n,;"')) for number, line in chain(above, lines))
    return ((number, cell) for number, cell in cells if cell)


def _lines(file: BinaryIO) -> Iterator[str]:
    texts, _ = webencodings.iter_decode(iter(lambda: file.read(65536), b""), "utf-8")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    begun: list[str] = []
    for text in chain(map(newlines.decode, texts), ["\n"]):
        *ended, rest = text.split("\n")
        for end in ended:
            yield "".join([*begun, end, "\n"])
            begun = []
        begun.append(rest)


def _json_rows(lines: Iterator[tuple[int, str]]) -> Numbered:
    for number, line in lines:
        try:
            value = json.loads(line) if line.strip() else []
        except (ValueError, RecursionError):
            raise InvalidInput(
                f"Line {number} is not a whole row of JSON Lines. The file may be cut short, or "
                "saved with a row on several lines."
            ) from None
        yield from ((number, row) for row in (value if isinstance(value, list) else [value]))


def _table_rows(
    names: list[str | None], lines: Iterator[str], delimiter: str, heading: int
) -> Numbered:
    table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = heading + 1
    try:
        for cells in table:
            if any(map(str.strip, cells)):
                if any(names[len(cells) :]) or any(cells[len(names) :]):
                    raise csv.Error
                yield (
                    start,
                    {name: c.strip() for name, c in zip(names, cells, strict=False) if name},
                )
            start = heading + table.line_num + 1
    except csv.Error:
        raise InvalidInput(f"Line {start} is not a whole row under that heading.") from None
