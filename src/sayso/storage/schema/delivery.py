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

from sayso.storage.schema.common import Serial, partial_index, tables

NOWHERE = ""  # the destination of a receipt that has no grant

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
    Column("accepted", Text, nullable=False),  # ranges that the destination has, for certain
    Column("lapsed", Text, nullable=False),  # ranges whose grant expired unsent
    Column("sent", BigInteger, nullable=False),  # counts of records
    Column("withheld", BigInteger, nullable=False),
    Column("rejected", BigInteger, nullable=False),
    Column("not_before", BigInteger, nullable=False),  # from Retry-After
    Column("lease_owner", Text),
    Column("lease_until", BigInteger, nullable=False),
    Column("stubbed", Text, nullable=False, server_default="[]"),  # ranges that went as stubs
    Column("doubted", Text, nullable=False, server_default="[]"),  # ranges partly rejected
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
    Column("lost", Text, nullable=False, server_default="[]"),  # ranges that it has given up on
    Column("loss", Text),  # why
    Column("cause", Text),  # the kind of `reason`
    Index("grants_due", "destination", "due_at"),
    Index("grants_session", "lifecycle_id", "destination"),
    sqlite_autoincrement=True,  # a courier must never take a new grant for a cancelled one
)

# What a person was told, and what came of it: a row for each feedback event and destination.
receipts = Table(
    "receipts",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("destination", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("message_id", Text),
    Column("rater", Text),
    Column("share", Text, nullable=False),
    Column("sentence", Text, nullable=False),
    Column("rules", Text, nullable=False),  # JSON
    Column("given_at", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("reason", Text),
    Column("settled_at", BigInteger),
    Column("missing", Text),  # ranges that did not arrive, and that a later grant may yet bring
    Column("idempotency_key", Text),  # a keyed hash
    Column("deleted_session", Text),  # a keyed hash of its id. Then the names above are hashes too.
    partial_index("receipts_incomplete", "lifecycle_id", where="missing IS NOT NULL"),
    partial_index(
        "receipts_idempotency",
        "lifecycle_id",
        "idempotency_key",
        where="idempotency_key IS NOT NULL",
    ),
    partial_index("receipts_deleted", "deleted_session", where="deleted_session IS NOT NULL"),
    sqlite_with_rowid=False,  # one page less for each rating to write
)

# The form in which an id leaves, for good. See `consent.id_forms`.
id_forms = Table(
    "id_forms",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("destination", Text, primary_key=True),
    Column("digest", Text, primary_key=True),  # a keyed hash of the id
    Column("is_hashed", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

# The size of request to stay under, for a destination that has lately refused a larger one.
size_limits = Table(
    "size_limits",
    tables,
    Column("destination", Text, primary_key=True),
    Column("max_bytes", BigInteger, nullable=False),
    Column("learned_at", BigInteger, nullable=False),
)
