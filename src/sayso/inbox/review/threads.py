"""The comments on a piece of feedback, and every better answer that it has had."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, select

from sayso.inbox.model import BetterAnswer, Comment
from sayso.inbox.schema import better_answers, comments
from sayso.log.values import from_json


def comments_on(connection: Connection, feedback_id: str) -> tuple[Comment, ...]:
    return tuple(Comment(*values) for values in _read(connection, comments, feedback_id))


def answers_for(connection: Connection, feedback_id: str) -> tuple[BetterAnswer, ...]:
    return tuple(BetterAnswer(*values) for values in _read(connection, better_answers, feedback_id))


def said_under(connection: Connection, key: str | None, ids: Sequence[str]) -> dict[str, str]:
    """The comments that have this idempotency key, by the id of their feedback."""
    if key is None:
        return {}
    query = select(comments).filter_by(idempotency_key=key).where(comments.c.feedback_id.in_(ids))
    return {row.feedback_id: from_json(row.text) for row in connection.execute(query)}


def _read(connection: Connection, table: Table, feedback_id: str) -> list[tuple[Any, ...]]:
    query = select(table).filter_by(feedback_id=feedback_id).order_by(table.c.position)
    return [(from_json(row.text), row.author, row.time) for row in connection.execute(query)]
