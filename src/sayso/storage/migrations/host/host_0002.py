"""Consent follows the conversation as it was shown. Never edit a released script: add another.

This makes the tables and lists the sessions. `consent.upgrade` then reads each session's log.
"""

import sqlalchemy as sa
from alembic import op

revision = "host_0002"
down_revision = "host_0001"


def _lifecycle() -> sa.Column[str]:
    return sa.Column("lifecycle_id", sa.Text, primary_key=True)


def _partial_index(name: str, table: str, columns: list[str], where: str) -> None:
    condition = sa.text(f"{where} IS NOT NULL")
    op.create_index(name, table, columns, sqlite_where=condition, postgresql_where=condition)


def upgrade() -> None:
    op.create_table(
        "consents",
        _lifecycle(),
        sa.Column("max_share", sa.Text),
        sa.Column("destination", sa.Text),
        sa.Column("progress", sa.Text),
        sa.Column("reasons", sa.Text),
        sa.Column("shares_hidden", sa.Boolean),
        sa.Column("shareable", sa.Text),
        sa.Column("kept_home", sa.Text),
    )
    op.create_table(
        "outline",
        _lifecycle(),
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("digests", sa.Text, nullable=False),
        sa.Column("turn", sa.BigInteger),
        sa.Column("place", sa.Text),
        sa.Column("replaces_first", sa.BigInteger),
        sa.Column("replaces_last", sa.BigInteger),
        sa.Column("retells", sa.Text),
        sa.Column("hidden_at", sa.BigInteger),
        sa.Column("fate", sa.Text),
        sa.Column("fingerprint", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_index("outline_shown", "outline", ["lifecycle_id", "hidden_at", "seq"])
    _partial_index("outline_copies", "outline", ["lifecycle_id", "fingerprint"], "fingerprint")
    op.create_table(
        "turns",
        _lifecycle(),
        sa.Column("turn", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("seqs", sa.Text, nullable=False),
        sa.Column("inserted", sa.Text, nullable=False),
        sa.Column("hidden", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "revoked",
        _lifecycle(),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("shows_kinship", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("revoked_digest", "revoked", ["digest"])
    op.create_table(
        "unoutlined", _lifecycle(), sa.Column("share_from", sa.BigInteger, nullable=False)
    )
    op.execute("INSERT INTO unoutlined SELECT lifecycle_id, share_from FROM sessions")

    for column in ("turn_seq", "resumed_at", "share_from"):
        op.drop_column("sessions", column)
    op.drop_column("events", "turn_seq")
    op.add_column("events", sa.Column("rater", sa.Text))
    op.add_column("events", sa.Column("share", sa.Text))
    _partial_index("events_rater", "events", ["lifecycle_id", "rater", "seq"], "rater")
