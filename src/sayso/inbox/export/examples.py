"""A piece of feedback with its prompt, its answer and its tools."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

from sayso.inbox.export import chat, versions
from sayso.inbox.export.context import Context, context_of, exchange_of, is_unbroken, is_unchanged
from sayso.inbox.export.rows import Chat, Prompt, Row
from sayso.inbox.export.skips import Skip
from sayso.inbox.export.templates import TrainingPrompt, for_template
from sayso.inbox.model import Feedback
from sayso.inbox.reading import queue
from sayso.ranges import Ranges
from sayso.storage.database import Database

Use = Literal["reading", "evaluating", "training"]


@dataclass(frozen=True)
class Source:
    """Where rows come from, and which ratings were asked for that would otherwise be skipped."""

    database: Database
    turns: bool
    ignored: bool


@dataclass
class Example:
    """Its prompt is set aside whole, so that no erasure can cut it short."""

    item: Feedback
    version: str
    prompt: Prompt
    answer: Chat
    anchor: str  # names the prompt's last message, which forks and regenerations keep
    lacks_context: bool
    tools: list[dict[str, Any]] | None
    sources: list[dict[str, Any]] | None  # the answer's

    @property
    def expected(self) -> str | None:
        """What the answer should have been instead. A reviewer's word outranks the rater's."""
        text = self.item.better_answer or self.item.correction
        return text if text and not self._is_the_answer(text) else None

    @property
    def better(self) -> Chat:
        return [{"role": "assistant", "content": self.expected}] if self.expected else []

    @property
    def is_liked(self) -> bool:
        """A reviewer's better answer decides, by being this very answer or another."""
        if self.item.better_answer:
            return self.expected is None
        return self.item.rating == "positive"

    def row(self, key: str, ending: Chat, **fields: Any) -> Row:
        identity = {"id": self.item.id, "version": self.version}
        return Row((self.item.id,), key, self.prompt, ending, fields | identity)

    def _is_the_answer(self, text: str) -> bool:
        """A form changes line endings, and the space around a text."""
        [answer, *rest] = self.answer
        if rest or answer.get("tool_calls"):
            return False
        return bool(answer["content"].strip().splitlines() == text.strip().splitlines())


def examples(source: Source, rows: Iterable[Any], use: Use) -> Iterator[Example | Skip]:
    """`rows` are rows of the queue. For reading, a prompt is whatever there is of it."""
    for row in rows:
        if row.maybe_replaced:
            yield "replaced"
        elif use != "reading" and row.state == "ignored" and not source.ignored:
            yield "ignored"
        else:
            yield from _example(source, row, use)


def _example(source: Source, row: Any, use: Use) -> Iterator[Example | Skip]:
    database = source.database
    with database.read() as connection:
        context = context_of(connection, row)
    prompt, anchor = _read(database, context, use)
    lacks_context = not context.whole
    if lacks_context and use != "reading" and row.share == "turn":
        prompt.close()
        with database.read() as connection:
            context = exchange_of(connection, row, context)
        context.whole = context.whole and is_unbroken(context.messages(database))
        prompt, anchor = _read(database, context, use)
    with closing(prompt):
        with database.read() as connection:
            if not is_unchanged(connection, row):
                return
        answer = chat.of(context.answer) if context.answer else []
        if use == "training":
            answer = list(map(for_template, answer))
        if use != "reading" and not context.whole:
            yield _why_incomplete(row)
        elif use != "reading" and not (answer and prompt.size):
            yield "empty"
        elif use != "reading" and lacks_context and not source.turns:
            yield "turn"
        else:
            item, version = queue.feedback_of(row), versions.of(row)
            sources = context.answer.sources if context.answer else None
            yield Example(
                item, version, prompt, answer, anchor, lacks_context, context.tools, sources
            )


def _read(database: Database, context: Context, use: Use) -> tuple[Prompt, str]:
    prompt, anchor = TrainingPrompt() if use == "training" else Prompt(), ""
    if context.whole or use == "reading":
        for last, run in chat.runs(context.messages(database)):
            for message in run:
                prompt.add(message)
            anchor = f"{last.time} {last.id}"
    prompt.finish()
    return prompt, anchor


def _why_incomplete(row: Any) -> Skip:
    if row.share == "feedback":
        return "rating-only"
    was_erased = row.erased != "[]" or row.revocation_received_at is not None
    is_awaited = Ranges.loads(row.shares) - Ranges.loads(row.received)
    return "not-arrived" if is_awaited and not was_erased else "incomplete"
