"""The comments on a piece of feedback, and every better answer that it has had."""

from typing import Any

from sqlalchemy import Connection, Table, select

from sayso.inbox.model import BetterAnswer, Comment
from sayso.inbox.schema import better_answers, comments
from sayso.log.values import from_json


def comments_on(connection: Connection, feedback_id: str) -> tuple[Comment, ...]:
    return tuple(Comment(*values) for values in _read(connection, comments, feedback_id))


def answers_for(connection: Connection, feedback_id: str) -> tuple[BetterAnswer, ...]:
    return tuple(BetterAnswer(*values) for values in _read(connection, better_answers, feedback_id))


def _read(connection: Connection, table: Table, feedback_id: str) -> list[tuple[Any, ...]]:
    query = select(table).filter_by(feedback_id=feedback_id).order_by(table.c.position)
    return [(from_json(row.text), row.author, row.time) for row in connection.execute(query)]
