"""The tables of what is granted, and of what became of it."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    Table,
    Text,
)

from sayso.storage.schema.common import Serial, tables

# One row for each destination that a session ever had a grant for. It repeats the session's header
# because a retraction outlives the session.
deliveries = Table(
    "deliveries",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("destination", Text, primary_key=True),
    Column("session_id", Text, nullable=False),
    Column("format_version", Integer, nullable=False),
    Column("parent_id", Text),
    Column("seed_length", BigInteger),
    Column("attempted", Text, nullable=False),  # ranges that may have left
    Column("accepted", Text, nullable=False),  # ranges
    Column("lapsed", Text, nullable=False),  # ranges whose grant expired unsent
    Column("sent", BigInteger, nullable=False),  # counts of records
    Column("withheld", BigInteger, nullable=False),
    Column("rejected", BigInteger, nullable=False),
    Column("not_before", BigInteger, nullable=False),  # from Retry-After
    Column("lease_owner", Text),
    Column("lease_until", BigInteger, nullable=False),
)

# The queue. A grant is removed once it is delivered, cancelled or expired.
grants = Table(
    "grants",
    tables,
    Column("id", Serial, primary_key=True),
    Column("lifecycle_id", Text, nullable=False),
    Column("destination", Text, nullable=False),
    Column("event_seq", BigInteger, nullable=False),
    Column("item_key", Text),
    Column("ranges", Text, nullable=False),
    Column("rules", Text, nullable=False),  # JSON: the names of the rules in force
    Column("expires_at", BigInteger),  # NULL for a retraction
    Column("scheduled_at", BigInteger, nullable=False),
    Column("due_at", BigInteger, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("parked", Boolean, nullable=False),
    Column("reason", Text),
    Index("grants_due", "destination", "due_at"),
    Index("grants_session", "lifecycle_id", "destination"),
    sqlite_autoincrement=True,  # a courier must never take a new grant for a cancelled one
)
