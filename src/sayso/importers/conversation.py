"""A conversation that was read from a file and checked, ready to be stored."""

import hashlib
import marshal
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO, Any, NamedTuple

from sayso.errors import StorageError
from sayso.formats.media import with_blobs
from sayso.formats.parts import BLANK
from sayso.formats.turn import Turn
from sayso.formats.usage import read_usage
from sayso.importers.coercion import fields, identifier, milliseconds
from sayso.importers.results import PlacedValue, Report
from sayso.log.drafts import Draft, event_draft, message_draft
from sayso.log.model import is_empty

MARK_BYTES = 8
SPILL_BYTES = 2 * 1024 * 1024

_FEEDBACK = re.compile(r"feedback|(?<![a-z])rating", re.IGNORECASE)


class Entry(NamedTuple):
    """The mark covers neither the own id nor the facts, which earlier releases did not store."""

    draft: Draft
    mark: bytes
    own_id: str | None


class Conversation:
    """Its events, and a mark for each by which a later import knows it again.

    Messages are numbered from 0 in the order added. Spans go by those numbers,
    since seqs are known only once the session is.
    """

    def __init__(self, format: str, start: PlacedValue) -> None:
        self.format, self.line, self.item = format, start.line, start.item
        self.id: str | None = None
        self.title: str | None = None
        self.cwd: str | None = None
        self.created_at: int | None = None
        self.parent_id: str | None = None
        self.seed_length: int | None = None
        self.abandoned: set[str] = set()  # ids of messages on branches that the person left
        self.in_instalments = False  # whether a message can gain parts as the file grows
        self.has_speech = False  # whether it holds more than context and blank messages
        self._has_prompt = False
        self.message_marks = bytearray()
        self.length = 0
        self.size = 0
        self._content = hashlib.blake2b()
        self._held: list[Entry] = []
        self._uncounted: int | None = None  # where the answer is held whose usage may yet come
        self._spill: IO[bytes] | None = None

    @property
    def message_count(self) -> int:
        return len(self.message_marks) // MARK_BYTES

    def add_message(
        self,
        turn: Turn,
        *,
        id: Any = None,
        time: Any = None,
        replaces: tuple[int, int] | None = None,
        is_files_id: bool = True,
    ) -> None:
        """An answer has `id` as its own id too, unless the importer made that up."""
        is_blank = all(
            p["type"] in ("text", "reasoning") and not p["content"].strip() for p in turn.parts
        )
        needs_mark = turn.role == "user" and self._has_prompt and is_empty(turn.parts)
        self._has_prompt |= turn.role == "user"
        self.has_speech |= turn.role != "system" and not is_blank
        name, is_answer = identifier(id), turn.role == "assistant"
        own_id = name if is_answer and is_files_id else None
        draft = message_draft(
            turn.role,
            [BLANK] if needs_mark else turn.parts,
            id=name or f"m{self.message_count + 1}",
            model=turn.model,
            time=milliseconds(time),
            replaces=replaces,
            summary=turn.summary,
            details=turn.details,
        )
        if is_answer or turn.role == "user":
            self._uncounted = len(self._held) if is_answer else None
        self.message_marks += self._add(draft, own_id)

    def add_turns(
        self, turns: list[Turn], *, id: Any = None, time: Any = None, is_files_id: bool = True
    ) -> None:
        """Add the turns that a file holds as one message. The last that was spoken gets its id."""
        spoken = [number for number, turn in enumerate(turns) if turn.role in ("user", "assistant")]
        for number, turn in enumerate(turns):
            is_main = number == (spoken[-1] if spoken else 0) or not identifier(id)
            name = id if is_main else f"{id}~step{number}"
            self.add_message(turn, id=name, time=time, is_files_id=is_files_id and is_main)

    def add_to_answer(self, usage: Any, id: Any = None) -> None:
        """What a file says of a request apart from its answer. The latest answer takes it, once."""
        at, self._uncounted = self._uncounted, None
        if at is not None:
            draft, mark, own_id = self._held[at]
            if counts := read_usage(usage):
                draft = draft._replace(facts=(draft.facts or {}) | {"usage": counts})
            self._held[at] = Entry(draft, mark, own_id or identifier(id))

    def add_event(self, type: str, data: Any, *, time: Any = None) -> None:
        """A file's own feedback is left out, so that it can never pass for someone's rating."""
        if not _FEEDBACK.search(type):
            self._add(event_draft(type, with_blobs(data), time=milliseconds(time)))

    def add_record(self, kind: Any, data: Any, *, time: Any = None) -> None:
        """Keep what is no message as the event `<format>/<kind>`."""
        self.add_event(f"{self.format}/{(identifier(kind) or 'record')[:100]}", data, time=time)

    def summarise(
        self, summary: Turn, *, before: int | None = None, id: Any = None, time: Any = None
    ) -> None:
        """Add a compaction's summary in place of all messages, or of those `before` a number."""
        end = self.message_count if before is None else min(before, self.message_count)
        summary = replace(summary, summary=True)
        self.add_message(summary, id=id, time=time, replaces=(0, end - 1) if end else None)

    def hide_from(self, first: int, *, time: Any = None) -> None:
        """Hide the messages from number `first` on."""
        if first < self.message_count:
            self.hide(first, self.message_count - 1, time=time)

    def hide(self, first: int, last: int, *, time: Any = None) -> None:
        self.add_message(Turn("system", []), time=time, replaces=(first, last))

    def digest(self) -> str:
        return key(self.id, self._content.hexdigest())

    def entries(self) -> Iterator[Entry]:
        """Each event, in order."""
        if self._spill is not None:
            end = self._spill.seek(0, 2)
            self._spill.seek(0)
            while self._spill.tell() < end:
                size = int.from_bytes(self._spill.read(8))
                for draft, mark, own_id in marshal.loads(self._spill.read(size)):
                    yield Entry(Draft(*draft), mark, own_id)
        yield from self._held

    def close(self) -> None:
        if self._spill is not None:
            self._spill.close()

    def _add(self, draft: Draft, own_id: str | None = None) -> bytes:
        content = f"{draft.type} {draft.time} {draft.replaces} {draft.data}".encode()
        mark = hashlib.blake2b(content, digest_size=MARK_BYTES).digest()
        self._content.update(mark)
        self._held.append(Entry(draft, mark, own_id))
        self.created_at = self.created_at or draft.time
        self.length += 1
        before, self.size = self.size, self.size + draft.size + 300
        if before // SPILL_BYTES != self.size // SPILL_BYTES:
            self._spill_held()
        return mark

    def _spill_held(self) -> None:
        """An agent's log can be larger than memory. The latest answer waits one round for usage."""
        end = self._uncounted or len(self._held)
        block = marshal.dumps([(tuple(draft), *rest) for draft, *rest in self._held[:end]])
        try:
            self._spill = self._spill or tempfile.TemporaryFile()  # noqa: SIM115
            self._spill.write(len(block).to_bytes(8) + block)
            self._spill.flush()
        except OSError as error:
            raise StorageError(f"Cannot write a temporary file: {error.strerror}.") from None
        self._held = self._held[end:]
        self._uncounted = 0 if self._held else None


def read_each(
    format: str,
    values: Iterator[PlacedValue],
    report: Report,
    fill: Callable[[Conversation, dict[str, Any]], None],
) -> Iterator[Conversation]:
    """For an export in which each value is one whole conversation."""
    for placed in values:
        conversation = Conversation(format, placed)
        if report.attempt(placed, fill, conversation, fields(placed.value)):
            yield conversation
        else:
            conversation.close()


def key(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()
