"""DeepSeek Harness's session log: a header, then events much like Sayso's own."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from sayso.formats.dsh import EVENT_ROLES, read_message, replaced_ends
from sayso.formats.usage import with_usage
from sayso.importers.coercion import fields, identifier, label, milliseconds
from sayso.importers.conversation import Conversation
from sayso.importers.results import UNKNOWN_MESSAGE, PlacedValue, Report

NAME = "dsh"


def recognises(value: Any) -> bool:
    line = fields(value)
    return _is_header(line) or {"type", "seq", "time", "data"} <= line.keys()


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    log: _Log | None = None
    for placed in values:
        is_header = _is_header(fields(placed.value))
        if log and is_header:
            yield log.conversation
        if log is None or is_header:
            log = _Log(placed, placed.value if is_header else {}, report)
        if not is_header:
            report.attempt(placed, log.add, placed)
    if log:
        yield log.conversation


def _is_header(line: dict[str, Any]) -> bool:
    return line.get("type") == "session" and {"id", "createdAt"} <= line.keys()


class _Log:
    def __init__(self, start: PlacedValue, header: dict[str, Any], report: Report) -> None:
        self._report = report
        self.conversation = conversation = Conversation(NAME, start)
        conversation.id = identifier(header.get("id"))
        conversation.cwd = label(header.get("cwd"))
        conversation.created_at = milliseconds(header.get("createdAt"))
        conversation.parent_id = identifier(header.get("parentSession"))
        self._stated_seed = header.get("seedLength")  # by earlier releases
        self._is_seeded = header.get("isSeeded", True)
        self._message_seqs: list[int] = []  # as dsh counts, feedback and all
        self._stands_for: dict[int, tuple[int, int]] = {}  # by a replacement's number
        self._seq = -1

    def add(self, placed: PlacedValue) -> None:
        event, conversation = fields(placed.value), self.conversation
        kind, data, time = identifier(event.get("type")), event.get("data"), event.get("time")
        stated = event.get("seq")
        self._seq = max(stated, self._seq) if type(stated) is int else self._seq + 1
        self._note_seed_end(kind, fields(data))
        if kind == "session/title":
            conversation.title = label(fields(data).get("title")) or conversation.title
        if kind and (message := read_message(kind, data)):
            replaces = self._numbers(replaced_ends(event))
            [turn] = with_usage([message[1]], fields(data).get("usage"))
            conversation.add_message(turn, id=message[0], time=time, replaces=replaces)
            if replaces:
                self._stands_for[len(self._message_seqs)] = replaces
            self._message_seqs.append(self._seq)
        elif kind is None or kind in EVENT_ROLES or "data" not in event:
            conversation.add_record(kind, placed.value, time=time)
            if kind in EVENT_ROLES:
                self._report.warn(UNKNOWN_MESSAGE, placed.line, placed.item)
        else:
            conversation.add_event(kind, data, time=time)

    def _note_seed_end(self, kind: str | None, data: dict[str, Any]) -> None:
        """A fork of a fork inherits its parent's marker, and a resumed session gains one too."""
        conversation = self.conversation
        is_first = conversation.seed_length is None
        if type(self._stated_seed) is int:
            ends = is_first and self._seq >= self._stated_seed
        else:
            ends = kind == "session/end-seed" and (is_first or bool(data.get("inherited")))
        if ends and self._is_seeded:
            conversation.seed_length = conversation.length

    def _numbers(self, ends: tuple[int, int] | None) -> tuple[int, int] | None:
        """The messages between two ends, either of which may itself stand for earlier ones."""
        if ends is None:
            return None
        first = bisect_left(self._message_seqs, ends[0])
        last = bisect_right(self._message_seqs, ends[1]) - 1
        first = self._stands_for.get(first, (first, first))[0]
        last = self._stands_for.get(last, (last, last))[1]
        return (first, last) if first <= last else None
