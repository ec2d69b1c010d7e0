"""The rows of each JSON Lines format."""

from collections.abc import Callable, Iterator
from typing import Any

from sayso.inbox.export.examples import Example, Source, Use, examples
from sayso.inbox.export.rows import Chat, Row, Rows, within_64_bits
from sayso.inbox.model import Comment, Feedback
from sayso.inbox.reading import queue
from sayso.inbox.reading.filtering import Conditions
from sayso.inbox.review import threads
from sayso.inbox.schema import feedback
from sayso.storage.database import Database

IS_RATING = feedback.c.rating.is_not(None)
_FACTS = ("model", "app", "appVersion", "metadata", "usage")


def jsonl(source: Source, conditions: Conditions) -> Rows:
    def row(example: Example) -> Row:
        fields = fields_of(example.item) | {"sources": within_64_bits(example.sources)}
        fields |= work_of(source.database, example.item)
        fields |= {"tools": example.tools, "lacksContext": example.lacks_context}
        return example.row("messages", example.answer, **fields)

    return _each(source, queue.walk(source.database, conditions), "reading", row)


def kto(source: Source, conditions: Conditions) -> Rows:
    def row(example: Example) -> Row:
        label = example.is_liked
        return training_row(source, example, "prompt", [], completion=example.answer, label=label)

    return _each(source, queue.walk(source.database, conditions.also(IS_RATING)), "training", row)


def sft(source: Source, conditions: Conditions) -> Rows:
    def row(example: Example) -> Row | None:
        if not (example.better or example.is_liked):
            return None  # its correction only repeats it
        return training_row(source, example, "messages", example.better or example.answer)

    return _each(source, _ratings(source, conditions, "positive"), "training", row)


def evaluation(source: Source, conditions: Conditions) -> Rows:
    def row(example: Example) -> Row | None:
        item, answer = example.item, example.answer[0]
        if example.is_liked and not example.better:
            return None  # the answer was right after all
        facts = {name: value for name, value in fields_of(item).items() if name in _FACTS}
        return example.row(
            "prompt",
            [],
            tools=example.tools,
            badAnswer=answer["content"] or "",
            badToolCalls=answer.get("tool_calls"),
            expected=example.expected,
            note=item.note,
            category=item.category,
            labels=list(item.labels),
            facts=facts,
            sources=within_64_bits(example.sources),
            lacksContext=example.lacks_context,
        )

    return _each(source, _ratings(source, conditions, "negative"), "evaluating", row)


def training_row(source: Source, example: Example, key: str, ending: Chat, **fields: Any) -> Row:
    if example.tools:
        fields["tools"] = example.tools
    if source.turns:
        fields["lacksContext"] = example.lacks_context
    return example.row(key, ending, **fields)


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
        "metadata": within_64_bits(item.metadata) or None,
        "usage": within_64_bits(item.usage) or None,
    }


def work_of(database: Database, item: Feedback) -> dict[str, Any]:
    thread: tuple[Comment, ...] = ()
    if item.comment_count:
        with database.read() as connection:
            thread = threads.comments_on(connection, item.id)
    return {
        "labels": list(item.labels),
        "assignee": item.assignee,
        "betterAnswer": item.better_answer,
        "comments": [{"text": one.text, "by": one.by, "time": one.time} for one in thread],
    }


def _ratings(source: Source, conditions: Conditions, rating: str) -> Iterator[Any]:
    """Those with this rating, and those that say what the answer should have been."""
    may_fit = (feedback.c.rating == rating) | feedback.c.correction.is_not(None)
    for row in queue.walk(
        source.database, conditions.also(IS_RATING, may_fit | feedback.c.reviewed)
    ):
        if row.rating == rating or row.correction or queue.feedback_of(row).better_answer:
            yield row


def _each(
    source: Source, rows: Iterator[Any], use: Use, row_of: Callable[[Example], Row | None]
) -> Rows:
    for example in examples(source, rows, use):
        if row := row_of(example) if isinstance(example, Example) else example:
            yield row
