"""A stream of JSON or JSON Lines, as values that know their place."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import webencodings

from sayso.importers.reading.files import Unreadable
from sayso.importers.results import TOO_DEEP, PlacedValue, Report

MAX_VALUE_CHARACTERS = 128 * 1024 * 1024

_CHUNK = 64 * 1024
_HEAD = 1024 * 1024  # what is looked at to tell JSON Lines from one document
_LONGEST_TOKEN = 16  # but for strings: what ends this near the end of the text may yet go on
_TOO_LARGE = f"One JSON value takes more than {MAX_VALUE_CHARACTERS >> 20} MiB."
_BROKEN_OFF = "The JSON is not valid: it breaks off at the end of the file."
_FILLED = re.compile(r"[^ \t\n\ufeff]")  # files that were joined keep their byte-order marks
_WHOLE_LINE = re.compile(r"^\{.*\}\s*(?:\Z|^\{)", re.MULTILINE)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)


def read_values(stream: io.BufferedReader, report: Report) -> Iterator[PlacedValue]:
    """Each top-level value or, of an array, each element. Broken JSON ends a document."""
    data = iter(partial(stream.read1, _CHUNK), b"")
    chunks, _ = webencodings.iter_decode(data, "utf-8", errors="surrogateescape")
    text = _Window(map(io.IncrementalNewlineDecoder(None, translate=True).decode, chunks))
    read = _read_document if _is_document(text.head()) else _read_lines
    yield from read(text, _Parser(report))
    if text.damage:
        raise text.damage


class _Window:
    """The part of a long text that is in memory, and the place that reading has reached in it."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self.held, self.at = "", 0
        self.line = self.column = 1
        self.damage: Exception | None = None  # it ends the text, and what came before is still read

    @property
    def is_full(self) -> bool:
        return len(self.held) - self.at > MAX_VALUE_CHARACTERS

    def read_on(self) -> bool:
        """Doubles what is left to read, so that parsing it again takes linear time in all."""
        if self.is_full or self.damage:
            return False
        left = len(self.held) - self.at
        more, wanted = [], min(left, MAX_VALUE_CHARACTERS - left)
        try:
            while wanted >= 0 and (chunk := next(filter(None, self._chunks), "")):
                more.append(chunk)
                wanted -= len(chunk)
        except (Unreadable, UnicodeError) as error:
            self.damage = error
        if more:
            self.held, self.at = "".join([self.held[self.at :], *more]), 0
        return bool(more)

    def move(self, to: int) -> None:
        last_break = self.held.rfind("\n", self.at, to)
        self.line += self.held.count("\n", self.at, last_break + 1)
        self.column = self.column + to - self.at if last_break < 0 else to - last_break
        self.at = to

    def peek(self) -> str:
        """Moves to the next character that is not blank. It is empty at the end."""
        while not (filled := _FILLED.search(self.held, self.at)):
            self.move(len(self.held))
            if not self.read_on():
                return ""
        self.move(filled.start())
        return filled[0]

    def head(self) -> str:
        self.peek()
        while len(self.held) - self.at < _HEAD and self.read_on():
            pass
        return self.held[self.at : self.at + _HEAD]

    def take_line(self) -> str | None:
        """The rest of the line with its line break, or None if that is over the limit."""
        fits = True
        while (end := self.held.find("\n", self.at)) < 0:
            if self.is_full:
                fits = False
                self.move(len(self.held))
            if not self.read_on():
                end = len(self.held) - 1
                break
        line = self.held[self.at : end + 1]
        self.move(end + 1)
        return line if fits else None


class _Parser:
    """Python's parser, with stand-ins for what JSON can spell and the log cannot hold."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._met_constant = False
        self.decoder = json.JSONDecoder(parse_constant=self._as_text)

    def _as_text(self, constant: str) -> str:
        self._met_constant = True
        return constant

    def placed(self, value: Any, source: str, line: int, item: int | None = None) -> PlacedValue:
        """`value` was just parsed from `source`."""
        try:
            source.encode()
        except UnicodeEncodeError:
            return PlacedValue(line, None, item, "The text is not UTF-8. Save the file as UTF-8.")
        if _SURROGATE.search(source):  # a program can cut a string inside an emoji
            whole = _ESCAPES.sub(lambda match: r"\ufffd" if match[1] else match[0], source)
            if whole != source:
                self._report.warn("Half a character (a lone surrogate) became U+FFFD.", line, item)
                value = self.decoder.decode(whole)
        if self._met_constant and ("NaN" in source or "Infinity" in source):
            self._report.warn("JSON has no NaN or Infinity, so it was kept as text.", line, item)
        self._met_constant = False
        return PlacedValue(line, value, item)


def _is_document(head: str) -> bool:
    """Whether a value runs over lines, or is one long array. Otherwise it is JSON Lines."""
    first, *rest = [line.rstrip() for line in head.split("\n") if line.strip()][:4] or [""]
    if first.startswith("["):
        return not rest or first[-1] in "[{,:" or rest[0].lstrip()[0] in ",]}"
    is_open = first.startswith("{") and bool(rest)
    return is_open and not _WHOLE_LINE.search("\n".join([first, *rest]))


def _read_lines(text: _Window, parser: _Parser) -> Iterator[PlacedValue]:
    while text.peek():
        line, source = text.line, text.take_line()
        if source is None:
            yield PlacedValue(line, None, fault=_TOO_LARGE)
            continue
        try:
            placed = parser.placed(parser.decoder.decode(source), source, line)
        except (ValueError, RecursionError) as error:
            unfinished = not source.endswith("\n") and source[0] in "[{" and _breaks_off(error)
            fault = _fault(error, getattr(error, "pos", 0) + 1)
            placed = PlacedValue(line, None, None, fault, unfinished)
        if isinstance(placed.value, list):
            yield from (PlacedValue(line, one, item) for item, one in enumerate(placed.value, 1))
        else:
            yield placed


def _read_document(text: _Window, parser: _Parser) -> Iterator[PlacedValue]:
    """Several documents may follow each other."""
    item: int | None = None
    try:
        while opening := text.peek():
            if opening != "[":
                yield _next_value(text, parser, None)
                continue
            text.move(text.at + 1)
            item = 1
            while text.peek() != "]":
                if item > 1:
                    _pass_comma(text)
                yield _next_value(text, parser, item)
                item += 1
            text.move(text.at + 1)
            item = None
    except (ValueError, RecursionError) as error:
        if text.is_full:
            yield PlacedValue(text.line, None, item, f"{_TOO_LARGE} Nothing after this was read.")
            return
        if isinstance(error, json.JSONDecodeError):
            text.move(error.pos)
        if _breaks_off(error) and not text.read_on():
            yield PlacedValue(text.line, None, item, _BROKEN_OFF, unfinished=item is None)
        else:
            fault = f"{_fault(error, text.column)} Nothing after this was read."
            yield PlacedValue(text.line, None, item, fault)


def _pass_comma(text: _Window) -> None:
    if text.peek() != ",":
        raise json.JSONDecodeError("Expecting ',' delimiter", text.held, text.at)
    text.move(text.at + 1)
    text.peek()


def _next_value(text: _Window, parser: _Parser, item: int | None) -> PlacedValue:
    while True:
        try:
            value, end = parser.decoder.raw_decode(text.held, text.at)
        except json.JSONDecodeError as error:
            may_go_on = _is_unterminated(error) or error.pos > len(text.held) - _LONGEST_TOKEN
            if not (may_go_on and text.read_on()):
                raise
        else:
            if end < len(text.held) - _LONGEST_TOKEN or not text.read_on():
                placed = parser.placed(value, text.held[text.at : end], text.line, item)
                text.move(end)
                return placed


def _is_unterminated(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated")


def _breaks_off(error: Exception) -> bool:
    """Whether the text that was parsed is only the start of a value."""
    if not isinstance(error, json.JSONDecodeError):
        return False
    return _is_unterminated(error) or not re.search(r"[\]}]", error.doc[error.pos :])


def _fault(error: Exception, column: int) -> str:
    """Only the parser's fixed wording is used, so that the text is never quoted."""
    if isinstance(error, json.JSONDecodeError):
        return f"The JSON is not valid at column {column}: {error.msg.removesuffix(' at')}."
    if isinstance(error, RecursionError):
        return TOO_DEEP
    return "The JSON holds a number that is too long to read."
