"""What a session already holds of its source, and the appending of the rest."""

import base64
import json
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Self

from sqlalchemy import select

from sayso.consent.recorder import Recorder
from sayso.importers.conversation import MARK_BYTES, Conversation
from sayso.log import own_ids
from sayso.log.drafts import Draft, message_draft
from sayso.log.store import Log
from sayso.log.values import from_json
from sayso.storage.schema.log import events

_APPEND_BYTES = 1024 * 1024


@dataclass
class StoredCopy:
    """The `state` of a row in `imports`."""

    message_marks: bytes = b""
    event_marks: bytes = b""
    seqs: list[int] = field(default_factory=list)  # of the messages that have marks
    foreign: list[int] = field(default_factory=list)  # seqs of messages that others appended
    next_seq: int = 0
    superseded: list[str] = field(default_factory=list)  # digests from before a change of branch

    @classmethod
    def load(cls, state: str) -> Self:
        messages, others, *rest = from_json(state)
        return cls(base64.b64decode(messages), base64.b64decode(others), *rest)

    def dump(self) -> str:
        marks = [base64.b64encode(m).decode() for m in (self.message_marks, self.event_marks)]
        state = [*marks, self.seqs, self.foreign, self.next_seq, self.superseded]
        return json.dumps(state, separators=(",", ":"))

    def in_common(self, conversation: Conversation) -> int:
        """How many messages both begin with."""
        pairs = zip(_split(self.message_marks), _split(conversation.message_marks), strict=False)
        differing = (number for number, (ours, theirs) in enumerate(pairs) if ours != theirs)
        return next(differing, min(len(self.seqs), conversation.message_count))

    def append(self, recorder: Recorder, conversation: Conversation, keep: int) -> int:
        """Hide the held messages after the first `keep`, append what is new, and count it."""
        log = recorder.log
        start = log.next_seq
        ids: set[int] = set()  # hashes take less memory, and a collision costs only a suffix
        if start:
            for seq, message_id in message_ids(log):
                ids.add(hash(message_id))
                if seq >= self.next_seq:
                    self.foreign.append(seq)
        batch: list[Draft] = []
        named: dict[str, int] = {}
        size = 0
        for draft, own_id in self._new_drafts(conversation, keep, count(start)):
            # An own id means the latest message that has it, so an earlier message with that id
            # would be out of reach, and its rating with it.
            if own_id and hash(own_id) not in ids:
                named[own_id] = log.next_seq + len(batch)
            batch.append(draft if draft.message_id is None else _with_free_id(draft, ids))
            size += draft.size + 300
            if size > _APPEND_BYTES:
                recorder.append_imported(batch)
                own_ids.add(log, named)
                batch, named, size = [], {}, 0
        recorder.append_imported(batch)
        own_ids.add(log, named)
        recorder.finish_import(conversation.id)
        self.message_marks, self.next_seq = bytes(conversation.message_marks), log.next_seq
        return log.next_seq - start

    def _new_drafts(
        self, conversation: Conversation, keep: int, seqs: Iterator[int]
    ) -> Iterator[tuple[Draft, str | None]]:
        """Each with its own id."""

        def hiding(spans: list[tuple[int, int]]) -> Iterator[tuple[Draft, None]]:
            for span in spans:
                yield message_draft("system", "", id=f"hide-{next(seqs)}", replaces=span), None

        if keep < len(self.seqs):
            yield from hiding(self._spans(keep, len(self.seqs) - 1))
            del self.seqs[keep:]
        known, added = Counter(_split(self.event_marks)), bytearray()
        numbers = count()
        for draft, mark, own_id in conversation.entries():
            if draft.message_id is None:
                if known[mark]:
                    known[mark] -= 1
                    continue
                added += mark
                next(seqs)
                yield draft, None
            elif next(numbers) >= keep:
                spans = self._spans(*draft.replaces) if draft.replaces else []
                self.seqs.append(next(seqs))
                yield draft._replace(replaces=spans[0]) if spans else draft, own_id
                yield from hiding(spans[1:])
        self.event_marks += added

    def _spans(self, first: int, last: int) -> list[tuple[int, int]]:
        """The seqs of these messages of the file, around any that others put between them."""
        low, high = self.seqs[first], self.seqs[last]
        between = self.foreign[bisect_left(self.foreign, low) : bisect_right(self.foreign, high)]
        edges = zip([low - 1, *between], [*between, high + 1], strict=True)
        return [(before + 1, after - 1) for before, after in edges if after - before > 1]


def message_ids(log: Log) -> Iterable[tuple[int, str]]:
    """The seq and id of each message, in order."""
    messages = select(events.c.seq, events.c.message_id).where(
        events.c.lifecycle_id == log.lifecycle_id, events.c.message_id.is_not(None)
    )
    return log.connection.execute(messages.order_by(events.c.seq))


def file_id(message_id: str) -> str:
    """The id without the suffix that a repeated one is given."""
    return message_id.partition("~")[0]


def _split(marks: bytes | bytearray) -> Iterator[bytes]:
    return (bytes(marks[at : at + MARK_BYTES]) for at in range(0, len(marks), MARK_BYTES))


def _with_free_id(draft: Draft, taken: set[int]) -> Draft:
    """Files repeat message ids, and a session cannot."""
    message_id = str(draft.message_id)
    if hash(message_id) in taken:
        names = (f"{message_id[:100]}~{number}" for number in count(len(taken)))
        message_id = next(name for name in names if hash(name) not in taken)
        data = json.loads(draft.data) | {"id": message_id}
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        draft = draft._replace(data=text, size=len(text.encode()), message_id=message_id)
    taken.add(hash(message_id))
    return draft
