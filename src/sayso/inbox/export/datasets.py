"""The rows of each JSON Lines format. None stands for a rating that is skipped."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from pydantic_core import to_json

from sayso.inbox.export import chat
from sayso.inbox.export.context import context_of, is_unchanged
from sayso.inbox.model import Feedback
from sayso.inbox.reading import catalog, queue
from sayso.inbox.reading.filtering import Conditions
from sayso.inbox.schema import feedback
from sayso.storage.database import Database

Rows = Iterator[Iterable[bytes] | None]
_Chat = list[dict[str, Any]]
_IN_MEMORY_BYTES = 4 * 1024 * 1024
_is_rating = feedback.c.rating.is_not(None)


@dataclass
class _Example:
    """A feedback with its prompt, which is set aside whole so that no erasure can cut it short."""

    item: Feedback
    prompt: IO[bytes]  # JSON messages, with commas between them
    answer: _Chat
    anchor: str  # names the prompt's last message, which forks and regenerations keep
    usable: bool  # for training
    sources: list[dict[str, Any]] | None  # the answer's

    @property
    def correction(self) -> _Chat:
        text = self.item.correction
        return [{"role": "assistant", "content": text}] if text else []

    def row(self, key: str, ending: _Chat, **fields: Any) -> Iterator[bytes]:
        """A line with `fields`, and under `key` the prompt followed by `ending`."""
        yield b'{"%s":[' % key.encode()
        self.prompt.seek(0)
        yield from iter(lambda: self.prompt.read(65536), b"")
        if ending:
            yield (b"," if self.prompt.tell() else b"") + _json(ending)[1:-1]
        yield b"]," + _json(fields)[1:] + b"\n" if fields else b"]}\n"


def jsonl(database: Database, conditions: Conditions) -> Rows:
    for example in _examples(database, queue.walk(database, conditions), for_training=False):
        fields = fields_of(example.item) | {"sources": example.sources}
        row = example.row("messages", example.answer, **fields)
        yield None if example.item.maybe_replaced else row


def kto(database: Database, conditions: Conditions) -> Rows:
    for example in _examples(database, queue.walk(database, conditions.also(_is_rating))):
        label = example.item.rating == "positive"
        row = example.row("prompt", [], completion=example.answer, label=label)
        yield row if example.usable else None


def sft(database: Database, conditions: Conditions) -> Rows:
    is_good = (feedback.c.rating == "positive") | feedback.c.correction.is_not(None)
    for example in _examples(database, queue.walk(database, conditions.also(is_good))):
        row = example.row("messages", example.correction or example.answer)
        yield row if example.usable else None


def dpo(database: Database, conditions: Conditions) -> Rows:
    # An unnamed SQLite database is a temporary file. It holds digests and ids, and no text.
    with closing(sqlite3.connect("", check_same_thread=False)) as rated:
        rated.execute(_RATED)
        for example in _examples(database, queue.walk(database, conditions.also(_is_rating))):
            if not example.usable:
                yield None
                continue
            if example.correction and example.correction != example.answer:
                yield example.row("prompt", [], chosen=example.correction, rejected=example.answer)
            rated.execute("INSERT INTO rated VALUES (?,?,?,?,?,?)", _summary(database, example))
        for ids in rated.execute(_PAIRS):
            yield from _pair(database, *ids)


_RATED = """
    CREATE TABLE rated (id, liked, prompt, answer, family, anchor,
        UNIQUE (prompt, family, anchor, liked, answer) ON CONFLICT IGNORE)
"""
_PAIRS = """
    SELECT min(liked), min(disliked) FROM (
        SELECT up.id AS liked, down.id AS disliked, up.rowid AS place, up.prompt,
            up.answer AS chosen, down.answer AS rejected
        FROM rated up JOIN rated down USING (prompt, family)
        WHERE up.liked AND NOT down.liked AND up.answer != down.answer
        UNION ALL
        SELECT up.id, down.id, up.rowid, up.prompt, up.answer, down.answer
        FROM rated up JOIN rated down USING (prompt, anchor)
        WHERE up.liked AND NOT down.liked AND up.answer != down.answer
    ) GROUP BY prompt, chosen, rejected ORDER BY min(place)
"""


def fields_of(item: Feedback) -> dict[str, Any]:
    """Every key is on every row, so that a loader sees the same columns throughout."""
    return {
        "sessionId": item.session_id,
        "lifecycleId": item.lifecycle_id,
        "messageId": item.message_id,
        "rating": item.rating,
        "note": item.note,
        "category": item.category,
        "correction": item.correction,
        "model": item.model,
        "complete": item.complete,
        "time": item.time,
        "rater": item.rater,
        "app": item.app,
        "appVersion": item.app_version,
        "state": item.state,
        "comment": item.comment,
        "ownId": item.own_id,
        "metadata": item.metadata or None,
        "usage": item.usage or None,
    }


def _summary(database: Database, example: _Example) -> tuple[Any, ...]:
    example.prompt.seek(0)
    prompt = hashlib.file_digest(example.prompt, "sha256").digest()  # type: ignore[call-overload]
    answer = hashlib.sha256(_json(example.answer)).digest()
    with database.read() as connection:
        family = catalog.root_id(connection, example.item)
    liked = example.item.rating == "positive"
    return example.item.id, liked, prompt, answer, family, example.anchor


def _pair(database: Database, liked: str, disliked: str) -> Rows:
    with database.read() as connection:
        up, down = queue.find(connection, liked), queue.find(connection, disliked)
        if not (up and down and (up.rating, down.rating) == ("positive", "negative")):
            return  # changed since the first pass
        rejected = context_of(connection, down).answer
    for example in _examples(database, [up]):
        if rejected and example.usable:
            answers = {"chosen": example.answer, "rejected": chat.of(rejected, for_training=True)}
            yield example.row("prompt", [], **answers)


def _examples(
    database: Database, rows: Iterable[Any], *, for_training: bool = True
) -> Iterator[_Example]:
    for row in rows:
        with database.read() as connection:
            context = context_of(connection, row)
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as prompt:
            anchor = ""
            if context.whole or not for_training:
                for last, run in chat.runs(context.messages(database), for_training=for_training):
                    prompt.write((b"," if prompt.tell() else b"") + _json(run)[1:-1])
                    anchor = f"{last.time} {last.id}"
            with database.read() as connection:
                if not is_unchanged(connection, row):
                    continue
            answer = chat.of(context.answer, for_training=for_training) if context.answer else []
            usable = bool(context.whole and answer and prompt.tell() and not row.maybe_replaced)
            sources = context.answer.sources if context.answer else None
            yield _Example(queue.feedback_of(row), prompt, answer, anchor, usable, sources)


def _json(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null")
