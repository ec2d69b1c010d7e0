"""The tables of sessions, their events and their ratings."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from sayso.storage.schema.common import Serial, partial_index, pending_scrubs_in, tables

HOLDS_TOOLS = "type = 'tools/offered'"  # a query must spell it out to use the index

sessions = Table(
    "sessions",
    tables,
    Column("position", Serial, primary_key=True),  # order of creation
    Column("lifecycle_id", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("format_version", Integer, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("active_at", BigInteger, nullable=False),  # the last write, for pruning
    Column("cwd", Text),  # JSON
    Column("title", Text),  # JSON; only for lists on this machine
    Column("parent_id", Text),
    Column("ancestor", Text),  # lifecycle of the nearest ancestor that still exists
    Column("seed_length", BigInteger),
    Column("next_seq", BigInteger, nullable=False),
    Column("metadata", Text),  # JSON
    Column("borrows", Boolean),  # whether the app keeps its text
    UniqueConstraint("lifecycle_id", name="sessions_lifecycle"),
    UniqueConstraint("id", name="sessions_id"),
    partial_index("sessions_ancestor", "ancestor", where="ancestor IS NOT NULL"),
)

events = Table(
    "events",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("type", Text, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("size", Integer, nullable=False),  # of `data` in bytes, so pages can be cut unread
    Column("message_id", Text),
    Column("rateable", Boolean, nullable=False),
    Column("replaces_first", BigInteger),
    Column("replaces_last", BigInteger),
    Column("item_key", Text),  # on this session's own puts and deletions
    Column("rater", Text),  # on ratings, withdrawals and remarks; empty if they are anonymous
    Column("share", Text),  # on feedback events: the level
    Column("shares", Text),  # on feedback events: the seq ranges agreed to
    Column("facts", Text),  # JSON: of an answer, and on feedback those that leave with it
    Column("is_borrowed", Boolean),  # `data` is a stand-in, and the app has the text
    Column("data", Text, nullable=False),  # JSON; last, so SQLite reads the rest without it
    partial_index(
        "events_message", "lifecycle_id", "message_id", where="message_id IS NOT NULL", unique=True
    ),
    partial_index("events_item", "lifecycle_id", "item_key", "seq", where="item_key IS NOT NULL"),
    partial_index("events_rater", "lifecycle_id", "rater", "seq", where="rater IS NOT NULL"),
    partial_index("events_person", "rater", where="rater <> ''"),
    partial_index("events_tools", "lifecycle_id", "seq", where=HOLDS_TOOLS),
)

own_ids = Table(
    "own_ids",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("own_id", Text, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Index("own_ids_seq", "lifecycle_id", "seq"),
    sqlite_with_rowid=False,
)

# The real data of borrowed messages, while a grant needs it.
held_texts = Table(
    "held_texts",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("data", Text, nullable=False),  # JSON
)

pending_scrubs = pending_scrubs_in(tables)

# Lifecycles that were derived from a session's id and then deleted, and must not come back.
retired_lifecycles = Table(
    "retired_lifecycles", tables, Column("lifecycle_id", Text, primary_key=True)
)

feedback_items = Table(
    "feedback_items",
    tables,
    Column("position", Serial, primary_key=True),  # order of first creation
    Column("lifecycle_id", Text, nullable=False),
    Column("item_key", Text, nullable=False),  # JSON: [message id, rater]
    Column("event_seq", BigInteger),  # the put that logged this version; NULL while private
    Column("item", Text, nullable=False),  # JSON
    Column("rater", Text),
    UniqueConstraint("lifecycle_id", "item_key", name="feedback_items_key"),
    # A rating that is not private is found through its event.
    partial_index("feedback_items_person", "rater", where="rater <> '' AND event_seq IS NULL"),
)

# Where an imported session came from, and how much of that source it holds.
imports = Table(
    "imports",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("digest", Text, nullable=False),  # of the whole conversation, as last read
    Column("state", Text, nullable=False),  # JSON
    Index("imports_source", "source"),
    Index("imports_digest", "digest"),
)
