"""Which format each value is in, and the reading of a file's values by those formats."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import PurePath
from typing import Any, Protocol

from sayso.errors import InvalidInput
from sayso.importers import message_lists
from sayso.importers.coercion import elements, fields
from sayso.importers.conversation import Conversation
from sayso.importers.formats import (
    anthropic,
    chatgpt,
    claude_code,
    codex,
    dsh,
    gemini_cli,
    librechat,
    open_webui,
    openai,
    qwen_code,
    sharegpt,
)
from sayso.importers.reading.files import File, Unreadable
from sayso.importers.reading.json_values import read_values
from sayso.importers.results import PlacedValue, Report

_LOOKAHEAD = 1000  # values that may come before the first of a known format
_COMPANIONS = (*chatgpt.COMPANIONS, *gemini_cli.COMPANIONS)
_WRAPPERS = ("conversations", "data", "items", "chats")


class Format(Protocol):
    NAME: str

    def recognises(self, value: Any) -> bool: ...

    def read(self, values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]: ...


_LOGS: tuple[Format, ...] = (qwen_code, claude_code, codex, dsh, gemini_cli)
_EXPORTS: tuple[Format, ...] = (chatgpt, open_webui, librechat)
_CHATS: tuple[Format, ...] = (sharegpt, anthropic, openai)  # the most particular first
FORMATS: dict[str, Format] = {format.NAME: format for format in (*_LOGS, *_EXPORTS, *_CHATS)}


def read_conversations(file: File, name: str | None) -> Iterator[Conversation]:
    reading = _Reading(file, FORMATS[name] if name else None)
    for format, run in groupby(reading.sorted_values(), itemgetter(0)):
        for conversation in format.read((placed for _, placed in run), file.report):
            if conversation.has_speech:
                yield conversation
            else:
                conversation.close()
                file.report.warn(
                    "Skipped: it has no messages.", conversation.line, conversation.item
                )


class _Reading:
    def __init__(self, file: File, forced: Format | None) -> None:
        self._file, self._report, self._forced = file, file.report, forced
        self._format: Format | None = None

    def sorted_values(self) -> Iterator[tuple[Format, PlacedValue]]:
        """Each sound value with its format. An unknown one goes with its neighbours."""
        waiting: list[PlacedValue] = []
        try:
            values = read_values(self._file.stream, self._report)
            for placed in self._unwrapped(values):
                self._format = self._recognise(placed.value) or self._format
                waiting.append(placed)
                if self._format is not None:
                    yield from self._release(waiting, self._format)
                elif len(waiting) == _LOOKAHEAD:
                    break
        except (Unreadable, InvalidInput) as error:
            self._report.error(error)
        except UnicodeError:
            self._report.error("The text is damaged. Save the file as UTF-8.")
        else:
            if self._file.was_cut_short():
                tell = self._report.warn if self._format in _LOGS else self._report.error
                tell("The compressed data breaks off. What came before was read.")
            elif self._format is None:
                self._explain(waiting)

    def _recognise(self, value: Any) -> Format | None:
        if self._forced:
            akin = _CHATS if self._forced in _CHATS else (self._forced,)
            return self._forced if any(format.recognises(value) for format in akin) else None
        if self._format in _CHATS and message_lists.is_message(value):
            return None  # one conversation's messages stay together
        # Among a log's own lines, only the start of another log changes the format.
        formats = _LOGS if self._format in _LOGS else FORMATS.values()
        return next((format for format in formats if format.recognises(value)), None)

    def _unwrapped(self, values: Iterator[PlacedValue]) -> Iterator[PlacedValue]:
        """Some programs put their conversations in an object, as `{"data": [...]}`."""
        for placed in values:
            lists = (elements(fields(placed.value).get(name)) for name in _WRAPPERS)
            inner = next((found for found in lists if found and _is_conversation(found[0])), None)
            if inner is None or self._format in _LOGS:
                yield placed
            else:
                yield from (
                    PlacedValue(placed.line, one, item) for item, one in enumerate(inner, 1)
                )

    def _release(
        self, waiting: list[PlacedValue], format: Format
    ) -> Iterator[tuple[Format, PlacedValue]]:
        for placed in waiting:
            if placed.unfinished:
                self._report.warn("The last line is half written, and was left out.", placed.line)
            elif placed.fault:
                self._report.error(placed.fault, placed.line, placed.item)
            else:
                yield format, placed
        waiting.clear()

    def _explain(self, values: list[PlacedValue]) -> None:
        if not self._file.named and PurePath(self._report.file).name in _COMPANIONS:
            return
        tell = self._report.error if self._file.named else self._report.warn
        if not values:
            tell("It is empty.")
        elif values[0].fault:
            self._report.error(values[0].fault, values[0].line, values[0].item)
        elif self._forced:
            tell(f"It is JSON, but not in the format {self._forced.NAME}.")
        else:
            tell(f"It is JSON, but in no known format ({', '.join(sorted(FORMATS))}).")


def _is_conversation(value: Any) -> bool:
    if message_lists.is_message(value):
        return False
    return any(format.recognises(value) for format in (*_EXPORTS, *_CHATS))
