"""Full-text search on the database's own index: FTS5 on SQLite, GIN on PostgreSQL."""

from collections.abc import Iterable
from itertools import islice

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    bindparam,
    cast,
    column,
    false,
    literal_column,
    select,
    table,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from sayso.inbox import bulk
from sayso.inbox.schema import SEARCH_VECTOR, feedback, search_words
from sayso.inbox.words import query_words, word_sets

_WORDS_A_ROW = 1000
_ROWS_HELD = 1000

_EARLIEST = (
    select(search_words.c.words)
    .where(search_words.c.session == bindparam("session"), search_words.c.feedback_id.is_(None))
    .order_by(search_words.c.position)
    .limit(100)
)
_fts = table("search_index", column("rowid"), column("search_index"))


class Indexer:
    """Adds text to the index, inside a transaction that holds its session. End with `flush`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._rows: list[tuple[int, str | None, str]] = []

    def add(self, texts: Iterable[str], session: int, feedback_id: str | None = None) -> None:
        """Index a feedback's own text, or without `feedback_id`, a session's messages."""
        for words in word_sets(texts):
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
        columns = ("session", "feedback_id", "words")
        bulk.insert_together(self._connection, search_words, columns, self._rows)
        self._rows = []


def matching(query: str, dialect: str) -> ColumnElement[bool]:
    """Feedback that has every word of `query` in its own text or in its session's messages."""
    conditions = []
    for word, is_prefix in query_words(query):
        found = _has(word, is_prefix, dialect)
        in_messages = select(search_words.c.session).where(
            found, search_words.c.feedback_id.is_(None)
        )
        in_notes = select(search_words.c.feedback_id).where(
            found, search_words.c.feedback_id.is_not(None)
        )
        conditions.append(feedback.c.session.in_(in_messages) | feedback.c.id.in_(in_notes))
    return and_(*conditions) if conditions else false()


def rebuild_search_index(connection: Connection) -> None:
    """Make SQLite's index hold the words of `search_words`, and no trace of deleted ones."""
    connection.exec_driver_sql("INSERT INTO search_index (search_index) VALUES ('rebuild')")


def merge_new_words(connection: Connection) -> None:
    """PostgreSQL lists new words apart, where each search reads them all, until they are merged.

    Left alone, it would have the request that fills the list do that.
    """
    connection.exec_driver_sql("SELECT gin_clean_pending_list('search_index')").close()


def _has(word: str, is_prefix: bool, dialect: str) -> ColumnElement[bool]:
    # A word holds no quote or backslash, so it cannot act as query syntax.
    if dialect == "sqlite":
        phrase = f'"{word}"*' if is_prefix else f'"{word}"'
        found = select(_fts.c.rowid).where(_fts.c.search_index.match(phrase))
        return search_words.c.position.in_(found)
    lexeme = f"'{word}':*" if is_prefix else f"'{word}'"
    return literal_column(SEARCH_VECTOR).bool_op("@@")(cast(lexeme, TSQUERY))
