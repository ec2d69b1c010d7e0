"""Full-text search on the database's own index: FTS5 on SQLite, GIN on PostgreSQL.

Indexing a short text costs as much as all the rest of storing it. So in a burst its words wait in
a backlog of bounded size, which every search reads too, until the server has a quiet moment.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    bindparam,
    cast,
    column,
    false,
    func,
    literal_column,
    select,
    table,
    union_all,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from sayso.inbox import bulk
from sayso.inbox.schema import SEARCH_VECTOR, feedback, search_backlog, search_words
from sayso.inbox.words import query_words, spaced_words, word_sets
from sayso.storage.database import Database

BACKLOG_CHARACTERS = 16 * 1024 * 1024
_SHORT_TEXT = 16 * 1024
_LEAST_SIZE = 256  # that a row of the backlog counts for, which bounds their number
_WORDS_A_ROW = 1000
_ROWS_HELD = 1000
_ROWS_A_TURN = 250

_EARLIEST = (
    select(search_words.c.words)
    .where(search_words.c.session == bindparam("session"), search_words.c.feedback_id.is_(None))
    .order_by(search_words.c.position)
    .limit(100)
)
_BACKLOG_SIZE = select(func.coalesce(func.sum(search_backlog.c.size), 0))
_oldest = select(search_backlog.c.position).order_by(search_backlog.c.position).limit(_ROWS_A_TURN)
_TAKE_OLDEST = (
    search_backlog.delete()
    .where(search_backlog.c.position.in_(_oldest.with_for_update(skip_locked=True)))
    .returning(*search_backlog.c["session", "feedback_id", "words"])
)
# Deleting from the backlog waits for rows that are on their way into the index.
_IN_ORDER_OF_DELETION = (search_backlog, search_words)
_other = feedback.alias("other")
_fts = table("search_index", column("rowid"), column("search_index"))


class Indexer:
    """Makes text searchable, inside a transaction that holds its session. End with `flush`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._rows: list[tuple[int, str | None, str]] = []
        self._waiting: list[tuple[int, str | None, int, str]] = []
        self._room = BACKLOG_CHARACTERS - connection.execute(_BACKLOG_SIZE).scalar_one()

    def add(self, texts: Sequence[str], session: int, feedback_id: str | None = None) -> None:
        """Add a feedback's own text, or without `feedback_id`, a session's messages."""
        if self._room <= 0 or sum(map(len, texts)) > _SHORT_TEXT:
            self.index(word_sets(texts), session, feedback_id)
        elif words := spaced_words(texts).strip():
            size = max(len(words), _LEAST_SIZE)
            self._waiting.append((session, feedback_id, size, f" {words} "))
            self._room -= size

    def index(self, sets: Iterable[set[str]], session: int, feedback_id: str | None) -> None:
        for words in sets:
            if feedback_id is None and len(words) > _WORDS_A_ROW:
                # A long session repeats itself, and looking a word up is cheaper than adding it.
                for known in self._connection.scalars(_EARLIEST, {"session": session}):
                    words.difference_update(known.split())
            remaining = iter(words)
            while row := " ".join(islice(remaining, _WORDS_A_ROW)):
                self._rows.append((session, feedback_id, row))
            if len(self._rows) > _ROWS_HELD:
                self.flush()

    def flush(self) -> None:
        owner = ("session", "feedback_id")
        bulk.insert_together(self._connection, search_words, (*owner, "words"), self._rows)
        bulk.insert(self._connection, search_backlog, (*owner, "size", "words"), self._waiting)
        self._rows, self._waiting = [], []


def has_backlog(database: Database) -> bool:
    with database.read() as connection:
        return connection.scalar(select(search_backlog.c.position).limit(1)) is not None


def index_some_backlog(connection: Connection) -> bool:
    """Move a few rows into the index, so that no sender waits long. Returns whether any moved."""
    rows = connection.execute(_TAKE_OLDEST).all()
    indexer = Indexer(connection)
    for session, feedback_id, words in rows:
        indexer.index([set(words.split())], session, feedback_id)
    indexer.flush()
    return bool(rows)


def forget_messages(connection: Connection, session: int) -> None:
    for words in _IN_ORDER_OF_DELETION:
        connection.execute(words.delete().filter_by(session=session, feedback_id=None))


def forget_notes(connection: Connection, feedback_ids: Sequence[str]) -> None:
    for ids in bulk.chunks(feedback_ids):
        for words in _IN_ORDER_OF_DELETION:
            connection.execute(words.delete().where(words.c.feedback_id.in_(ids)))


def matching(query: str, dialect: str) -> ColumnElement[bool]:
    """Feedback that has every word of `query` in its own text or in its session's messages."""
    conditions = []
    for word, is_prefix in query_words(query):
        found = {
            search_words: _has(word, is_prefix, dialect),
            search_backlog: search_backlog.c.words.like(_pattern(word, is_prefix)),
        }
        in_messages, in_notes = [], []
        for words, has_it in found.items():
            session, feedback_id = words.c["session", "feedback_id"]
            in_messages.append(select(session).where(feedback_id.is_(None), has_it))
            in_notes.append(select(feedback_id).where(feedback_id.is_not(None), has_it))
        by_messages = select(_other.c.id).where(_other.c.session.in_(union_all(*in_messages)))
        conditions.append(feedback.c.id.in_(union_all(*in_notes, by_messages)))
    return and_(*conditions) if conditions else false()


def read_directly(query: str, session: Any, feedback_id: Any) -> ColumnElement[bool]:
    """`matching` for one piece of feedback, by reading its words and not the index."""
    conditions = []
    for word, is_prefix in query_words(query):
        places = []
        for words in (search_words, search_backlog):
            has_it = (" " + words.c.words + " ").like(_pattern(word, is_prefix))
            # Inside a function, no planner can start from the rows that have no feedback's id.
            of_messages = (words.c.session == session) & (
                func.coalesce(words.c.feedback_id, "") == ""
            )
            for its in (words.c.feedback_id == feedback_id, of_messages):
                places.append(
                    select(words.c.position).where(its, has_it).limit(1).scalar_subquery()
                )
        conditions.append(func.coalesce(*places).is_not(None))
    return and_(*conditions) if conditions else false()


def merge_new_words(connection: Connection) -> None:
    """PostgreSQL lists new words apart, where each search reads them all, until they are merged.

    Left alone, it would have the request that fills the list do that.
    """
    connection.exec_driver_sql("SELECT gin_clean_pending_list('search_index')").close()


def _pattern(word: str, is_prefix: bool) -> str:
    return f"% {word}{'' if is_prefix else ' '}%"


def _has(word: str, is_prefix: bool, dialect: str) -> ColumnElement[bool]:
    # A word holds no quote or backslash, so it cannot act as query syntax.
    if dialect == "sqlite":
        phrase = f'"{word}"*' if is_prefix else f'"{word}"'
        found = select(_fts.c.rowid).where(_fts.c.search_index.match(phrase))
        return search_words.c.position.in_(found)
    lexeme = f"'{word}':*" if is_prefix else f"'{word}'"
    return literal_column(SEARCH_VECTOR).bool_op("@@")(cast(lexeme, TSQUERY))
