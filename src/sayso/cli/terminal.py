"""Printing. Users' text goes through `safe`, so it can never act as markup or an escape code."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Annotated, Any, NoReturn

import typer
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]

# Control characters but for tab and line feed, and those that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_console: ContextVar[Console | None] = ContextVar("sayso_console", default=None)


def safe(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int | None = None) -> str:
    line = safe(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def say(text: str | Text = "", style: str = "", *, stderr: bool = False) -> None:
    """Print a line. A `Text` must be built from `safe` strings."""
    styled = Text(safe(text), style) if isinstance(text, str) else text
    (_console.get() or Console(stderr=stderr, highlight=False)).print(styled, soft_wrap=True)


@contextmanager
def printing_to(console: Console) -> Iterator[None]:
    """Where `say` prints. The rest of a program that embeds us keeps its own streams."""
    token = _console.set(console)
    try:
        yield
    finally:
        _console.reset(token)


def message_name(message_id: str, own_id: str | None) -> str:
    """Commands take either id, but the app's means only the latest message that had it."""
    return one_line(f"{own_id} ({message_id})" if own_id else message_id)


def fail(message: str) -> NoReturn:
    say(f"Error: {message}", "red", stderr=True)
    raise SystemExit(1)


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=not sys.stdout.encoding.lower().startswith("utf"))
    print(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns that never cut an id, so that it can be copied or piped."""
    lines = [list(headings), *([safe(str(cell)).replace("\n", "\\n") for cell in r] for r in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = (cell + " " * (w - cell_len(cell)) for cell, w in zip(line, widths, strict=True))
        text = "  ".join(cells).rstrip()
        if number:
            print(text)
        else:
            say(text, "bold")


def local_time(milliseconds: int) -> str:
    return f"{datetime.fromtimestamp(milliseconds / 1000, UTC).astimezone():%Y-%m-%d %H:%M}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
