"""The inbox's tables. Whatever a person typed is JSON text, because PostgreSQL refuses NUL."""

from sqlalchemy import (
    DDL,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    event,
    false,
)

from sayso.storage.schema.common import Serial, partial_index, pending_scrubs_in
from sayso.storage.versions import Schema

_tables = MetaData()
IS_PLACED = "coalesce(replaces_first, before_seq) IS NOT NULL"


def _ranges(name: str) -> Column[str]:
    return Column(name, Text, nullable=False, server_default="[]")


# A row is never deleted: once erased, it is the tombstone that keeps late retries out.
sessions = Table(
    "sessions",
    _tables,
    Column("position", Serial, primary_key=True),  # order of first arrival
    Column("lifecycle_id", Text, nullable=False),
    Column("session_id", Text, nullable=False),
    Column("format_version", Integer, nullable=False),
    Column("parent_id", Text),
    Column("seed_length", BigInteger),
    Column("app", Text),
    Column("app_version", Text),
    Column("cwd", Text),  # JSON
    Column("cwd_seq", BigInteger),  # the record that carried it
    Column("received", Text, nullable=False),  # ranges, stubs included
    Column("stubs", Text, nullable=False),  # ranges
    Column("shared", Text),  # ranges that current feedback shares; NULL until any feedback comes
    Column("erased_below", BigInteger, nullable=False),  # nothing below this seq is let in
    Column("revoked_at", BigInteger),  # the seq of the latest revocation
    Column("received_at", BigInteger, nullable=False),  # when something new last arrived
    _ranges("erased"),  # by the team, since the latest revocation
    _ranges("erased_asides"),  # those of them that were no messages
    _ranges("contested"),  # where a different event came as well
    Column("revocation_time", BigInteger),
    Column("revocation_received_at", BigInteger),
    Column("lost_through", BigInteger),  # this and the next: see `Revocation`
    Column("restored", Boolean),
    Column("erased_raters", Text),  # JSON; see `ingest.raters`
    UniqueConstraint("lifecycle_id", "session_id", "format_version", name="sessions_identity"),
    Index("sessions_id", "session_id"),
)

events = Table(
    "events",
    _tables,
    Column("session", BigInteger, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("type", Text, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("size", Integer, nullable=False),  # of `data`, so pages can be cut unread
    Column("answer_id", Text),  # an assistant message's id
    Column("model", Text),
    Column("replaces_first", BigInteger),
    Column("replaces_last", BigInteger),
    Column("replaces_places", Boolean),  # dsh's kind of range; see `placement.read`
    Column("only_hides", Boolean),  # a replacement that is empty
    Column("before_seq", BigInteger),  # the message that this one stands in front of
    Column("withheld", Text),  # why the content is absent or cannot be read
    Column("data", Text, nullable=False),  # JSON; a put's note and correction are not kept here
    Column("stated_time", BigInteger),  # the sender's, where that was too far ahead to keep
    Column("id_hash", BigInteger),  # of the message that it is, or is about
    partial_index("events_answer", "session", "answer_id", "seq", where="answer_id IS NOT NULL"),
    partial_index("events_placed", "session", "seq", where=IS_PLACED),
)

# What finds a span among `events`. See the module `span_keys`.
span_keys = Table(
    "span_keys",
    _tables,
    Column("session", BigInteger, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("key", BigInteger, primary_key=True, autoincrement=False),
    Index("span_keys_key", "session", "key", "seq"),
    sqlite_with_rowid=False,
)

# Enough of each erased event to know its retry from another event under its seq, and no text.
erased_events = Table(
    "erased_events",
    _tables,
    Column("session", BigInteger, nullable=False),
    Column("seq", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),  # as the sender stated it
    Column("id_hash", BigInteger),
    Column("was_stub", Boolean, nullable=False),
    Index("erased_events_seq", "session", "seq"),
)

# Requests to erase a rater that an earlier release stored as events, and did not carry out.
unheeded_erasures = Table(
    "unheeded_erasures",
    _tables,
    Column("session", BigInteger, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
)

# See `journal`.
erasures = Table(
    "erasures",
    _tables,
    Column("position", Serial, primary_key=True),  # order of commit
    Column("id", Text, nullable=False),
    Column("entry", Text, nullable=False),  # JSON
    Column("waits_for", Text),  # the lifecycle, if a restore has left the inbox without it
    Index("erasures_id", "id", unique=True),
    partial_index("erasures_waiting", "waits_for", where="waits_for IS NOT NULL"),
)

# The latest word on each rating and remark. A withdrawn one stays, emptied, to outrank late puts.
feedback = Table(
    "feedback",
    _tables,
    Column("id", Text, primary_key=True),
    Column("session", BigInteger, nullable=False),
    Column("seq", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("kind", Text),  # rating or remark; NULL if withdrawn or withheld
    Column("message_id", Text),
    Column("message_seq", BigInteger),
    Column("rating", Text),
    Column("category", Text),
    Column("rater", Text),
    Column("share", Text),
    Column("model", Text),
    Column("app", Text),
    Column("app_version", Text),
    Column("state", Text, nullable=False),  # copied from `reviews`, to be indexed
    Column("shares", Text, nullable=False),  # ranges
    Column("note", Text),  # JSON
    Column("correction", Text),  # JSON
    Column("prompt", Text),  # see `Prompt`; NULL if the sender did not say
    Column("own_id", Text),  # the app's, for the rated message
    Column("stated_model", Text),  # in its facts, which outrank the message's
    Column("usage", Text),  # JSON
    Column("metadata", Text),  # JSON
    Column("assignee", Text, nullable=False, server_default=""),  # copied like `state`
    Column("reviewed", Boolean, nullable=False, server_default=false()),  # likewise
    Column("changed_since_state", Boolean),  # likewise; true or NULL, so its index stays small
    *(
        partial_index(f"feedback_{column}", column, "time", "id", where=f"{column} IS NOT NULL")
        for column in ("rater", "own_id", "changed_since_state")
    ),
    Index("feedback_session", "session", "message_id"),
    partial_index("feedback_newest", "time", "id", where="kind IS NOT NULL"),
    *(
        partial_index(f"feedback_{column}", column, "time", "id", where="kind IS NOT NULL")
        for column in (
            *("state", "assignee", "reviewed"),
            *("rating", "category", "model", "app", "app_version"),
        )
    ),
)

# The team's work is in this table and the next two. Ingest never writes them, except to erase.
reviews = Table(
    "reviews",
    _tables,
    Column("feedback_id", Text, primary_key=True),
    Column("session", BigInteger, nullable=False),
    Column("first_seq", BigInteger, nullable=False),  # the version on which the work began
    Column("work", Text, nullable=False),  # JSON; see `review.work`
    Index("reviews_session", "session"),
)


def _thread(name: str, *more: Column[str]) -> Table:
    return Table(
        name,
        _tables,
        Column("position", Serial, primary_key=True),
        Column("feedback_id", Text, nullable=False),
        Column("text", Text, nullable=False),  # JSON
        Column("author", Text),
        Column("time", BigInteger),  # the first releases did not record it
        *more,
        Index(f"{name}_feedback", "feedback_id"),
    )


comments = _thread("comments", Column("idempotency_key", Text))  # a hash
better_answers = _thread("better_answers")

# Each label of current feedback, with that feedback's time, to page by.
label_values = Table(
    "label_values",
    _tables,
    Column("feedback_id", Text, primary_key=True),
    Column("label", Text, primary_key=True),
    Column("time", BigInteger, nullable=False),
    Index("label_values_newest", "label", "time", "feedback_id"),
    sqlite_with_rowid=False,
)

# See `changes`.
changes = Table(
    "changes",
    _tables,
    Column("position", Serial, primary_key=True),  # order of commit
    Column("kind", Text, nullable=False),
    Column("session", BigInteger),
    Column("feedback_id", Text),
    Column("context_only", Boolean, nullable=False),
    Column("lifecycle_id", Text),  # in place of a session that a restore has taken
    Column("time", BigInteger, nullable=False),
    Column("stamp", BigInteger, nullable=False),  # random, to tell a position that is given anew
)

# Each entry of current feedback's metadata, with that feedback's time, to page by.
metadata_values = Table(
    "metadata_values",
    _tables,
    Column("feedback_id", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("time", BigInteger, nullable=False),
    Index("metadata_values_newest", "key", "value", "time", "feedback_id"),
    sqlite_with_rowid=False,
)

# The distinct words of a note, or of a run of messages. The full-text index is built on these.
search_words = Table(
    "search_words",
    _tables,
    Column("position", Serial, primary_key=True),
    Column("session", BigInteger, nullable=False),
    Column("feedback_id", Text),  # NULL for messages
    Column("words", Text, nullable=False),
    Index("search_words_session", "session"),
    partial_index("search_words_feedback", "feedback_id", where="feedback_id IS NOT NULL"),
)

# Words that are not in `search_words` yet, each between spaces. See `search`.
search_backlog = Table(
    "search_backlog",
    _tables,
    Column("position", Serial, primary_key=True),
    Column("session", BigInteger, nullable=False),
    Column("feedback_id", Text),
    Column("size", Integer, nullable=False),
    Column("words", Text, nullable=False),
    Index("search_backlog_session", "session", "size"),
    partial_index("search_backlog_feedback", "feedback_id", where="feedback_id IS NOT NULL"),
)

ingest_keys = Table(
    "ingest_keys",
    _tables,
    Column("digest", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("rate_limit", Integer, nullable=False),  # requests a minute
    Column("created_at", BigInteger, nullable=False),
    Column("used_at", BigInteger),
    Column("paid_until", BigInteger, nullable=False),  # microseconds; see `keys.admit`
    Column("revoked", Boolean, nullable=False),
    partial_index("ingest_keys_name", "name", where="NOT revoked", unique=True),
)

reviewers = Table(
    "reviewers",
    _tables,
    Column("id", Text, primary_key=True),  # random; a login's cookie holds it
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False),  # so that Ann and ann are not two people
    Column("role", Text, nullable=False),
    Column("digest", Text, nullable=False),  # of the token
    Column("created_at", BigInteger, nullable=False),
    Index("reviewers_name", "folded_name", unique=True),
    Index("reviewers_digest", "digest", unique=True),
)

# See `forward`. None of these three holds a credential or anything that a person typed.
forward_targets = Table(
    "forward_targets",
    _tables,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("variables", Text, nullable=False),  # how those in the environment begin
    Column("kind", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("has_secret_url", Boolean, nullable=False),  # then `url` is only its origin
    Column("project", Text),
    Column("added_at", BigInteger, nullable=False),
    Column("cursor", Text, nullable=False),  # its place in `changes`
    Column("holder", Text),  # the worker that serves it
    Column("held_until", BigInteger),
    Column("paused_until", BigInteger),  # set until a request succeeds again
    Column("error", Text),
    Column("error_at", BigInteger),
    Column("unconfirmed", BigInteger, nullable=False, server_default="0"),
    Index("forward_targets_name", "variables", unique=True),
)

forward_sessions = Table(
    "forward_sessions",
    _tables,
    Column("target", Text, primary_key=True),
    Column("lifecycle_id", Text, primary_key=True),
    Column("since", BigInteger),  # when the target fell behind on it
    Column("due", BigInteger),
    Column("urgent", Boolean, nullable=False, server_default=false()),  # something was taken back
    Column("sweep", Boolean, nullable=False),  # ask the target for traces that the ledger lacks
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("error", Text),
    Column("covered", Text, nullable=False, server_default="{}"),  # JSON: ranges, by session
    partial_index("forward_sessions_due", "target", "urgent", "due", where="due IS NOT NULL"),
    partial_index("forward_sessions_since", "target", "since", where="since IS NOT NULL"),
)

# See `forward.ledger.Item`.
forward_items = Table(
    "forward_items",
    _tables,
    Column("target", Text, primary_key=True),
    Column("lifecycle_id", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("trace_id", Text),
    Column("state", Text, nullable=False),
    Column("sent_at", BigInteger, nullable=False, server_default="0"),
    Column("due", BigInteger),
    sqlite_with_rowid=False,
)

pending_scrubs = pending_scrubs_in(_tables)

SEARCH_VECTOR = "array_to_tsvector(string_to_array(words, ' '))"
_SEARCH_INDEX = {
    "sqlite": (
        "CREATE VIRTUAL TABLE search_index USING fts5(words, content=search_words,"
        " content_rowid=position, tokenize=ascii, detail=none, columnsize=0)",
        "CREATE TRIGGER search_words_added AFTER INSERT ON search_words BEGIN"
        " INSERT INTO search_index (rowid, words) VALUES (new.position, new.words); END",
        "CREATE TRIGGER search_words_removed AFTER DELETE ON search_words BEGIN"
        " INSERT INTO search_index (search_index, rowid, words)"
        " VALUES ('delete', old.position, old.words); END",
        "INSERT INTO search_index (search_index, rank) VALUES ('automerge', 12)",  # merge seldom
    ),
    "postgresql": (
        f"CREATE INDEX search_index ON search_words USING gin ({SEARCH_VECTOR})"
        " WITH (gin_pending_list_limit = 32768)",  # kB; see `search.merge_new_words`
    ),
}
for _dialect, _statements in _SEARCH_INDEX.items():
    for _statement in _statements:
        _ddl = DDL(_statement)  # type: ignore[no-untyped-call]
        event.listen(search_words, "after_create", _ddl.execute_if(dialect=_dialect))

# Compressing a row that is about to go would take longer than writing it.
_uncompressed = DDL("ALTER TABLE search_backlog ALTER words SET STORAGE EXTERNAL")  # type: ignore[no-untyped-call]
event.listen(search_backlog, "after_create", _uncompressed.execute_if(dialect="postgresql"))

INBOX = Schema("inbox", _tables, revisions=tuple(f"inbox_{n:04}" for n in range(1, 10)))
