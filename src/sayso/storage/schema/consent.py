"""The tables that say how a conversation was shown, and what of it stays home. None holds text."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Table, Text

from sayso.storage.schema.common import partial_index, tables

# A session that has no row yet has the defaults.
consents = Table(
    "consents",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("max_share", Text),
    Column("destination", Text),
    Column("progress", Text),  # JSON
    # These three follow from `kept_home`, and are stored so that feedback need not read it.
    Column("reasons", Text),
    Column("shares_hidden", Boolean),
    Column("shareable", Text),  # ranges
    Column("kept_home", Text),  # JSON
    Column("subject", Text),
    partial_index("consents_subject", "subject", where="subject IS NOT NULL"),
)

# What ties a person to a session that no longer names them. See `consent.traces`.
traces = Table(
    "traces",
    tables,
    Column("person", Text, primary_key=True),  # a keyed hash
    Column("lifecycle_id", Text, primary_key=True),
    Column("role", Text, primary_key=True),
    Column("sealed", Text),
    Index("traces_session", "lifecycle_id"),
    sqlite_with_rowid=False,
)

# One row for each message that was ever shown, and for each that hides others.
outline = Table(
    "outline",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("digests", Text, nullable=False),
    Column("turn", BigInteger),
    Column("place", Text),  # JSON; NULL if it stands where it was appended
    Column("replaces_first", BigInteger),
    Column("replaces_last", BigInteger),
    Column("retells", Text),  # ranges
    Column("hidden_at", BigInteger),  # the seq that hid it
    Column("fate", Text),
    Column("fingerprint", Text),  # set once it is hidden, so that a copy of it is found
    Index("outline_shown", "lifecycle_id", "hidden_at", "seq"),
    partial_index("outline_copies", "lifecycle_id", "fingerprint", where="fingerprint IS NOT NULL"),
    sqlite_with_rowid=False,
)

turns = Table(
    "turns",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("turn", BigInteger, primary_key=True, autoincrement=False),
    Column("seqs", Text, nullable=False),  # ranges
    Column("inserted", Text, nullable=False),  # ranges
    Column("hidden", Text, nullable=False),  # ranges
    sqlite_with_rowid=False,
)

# Keyed digests of revoked text. They outlive their session, since its file can be imported again.
revoked = Table(
    "revoked",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("shows_kinship", Boolean, nullable=False),  # whether a match marks a copy of it
    Index("revoked_digest", "digest"),
    sqlite_with_rowid=False,
)

# Keyed digests of omitted text and masked phrases. They stay if the conversation can come back.
marks = Table(
    "marks",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("missed", Text, nullable=False),  # ranges that may have left before a phrase was masked
    sqlite_with_rowid=False,
)

# Sessions from before `host_0002` whose logs have not been read into the tables above yet.
unoutlined = Table(
    "unoutlined",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("share_from", BigInteger, nullable=False),  # where a clear or a revocation had left it
)

# One row for each run of an app's spans in a log. See `consent.span_ties`.
span_ties = Table(
    "span_ties",
    tables,
    Column("lifecycle_id", Text, primary_key=True),
    Column("anchor", BigInteger, primary_key=True),  # the highest seq in `about`
    Column("first_seq", BigInteger, primary_key=True),
    Column("last_seq", BigInteger, nullable=False),
    Column("trace_id", Text, nullable=False),
    Column("about", Text, nullable=False),  # ranges
    sqlite_with_rowid=False,
)

# So that a trace which was under way cannot bring its session back. See `consent.deletions`.
recent_deletions = Table(
    "recent_deletions",
    tables,
    Column("session", Text, primary_key=True),  # a keyed hash of its id
    Column("deleted_at", BigInteger, nullable=False),
    Index("recent_deletions_time", "deleted_at"),
    sqlite_with_rowid=False,
)
