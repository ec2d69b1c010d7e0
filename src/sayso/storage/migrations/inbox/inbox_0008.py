"""Targets to forward to, with a ledger of what each may have got."""

import sqlalchemy as sa
from alembic import op

revision = "inbox_0008"
down_revision = "inbox_0007"


def upgrade() -> None:
    op.create_table(
        "forward_targets",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("variables", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("has_secret_url", sa.Boolean, nullable=False),
        sa.Column("project", sa.Text),
        sa.Column("added_at", sa.BigInteger, nullable=False),
        sa.Column("cursor", sa.Text, nullable=False),
        sa.Column("holder", sa.Text),
        sa.Column("held_until", sa.BigInteger),
        sa.Column("paused_until", sa.BigInteger),
        sa.Column("error", sa.Text),
        sa.Column("error_at", sa.BigInteger),
        sa.Column("unconfirmed", sa.BigInteger, nullable=False, server_default="0"),
    )
    op.create_index("forward_targets_name", "forward_targets", ["variables"], unique=True)
    op.create_table(
        "forward_sessions",
        sa.Column("target", sa.Text, primary_key=True),
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("since", sa.BigInteger),
        sa.Column("due", sa.BigInteger),
        sa.Column("urgent", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("sweep", sa.Boolean, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
        sa.Column("error", sa.Text),
        sa.Column("covered", sa.Text, nullable=False, server_default="{}"),
    )
    for *first, column in (("target", "urgent", "due"), ("target", "since")):
        only = sa.text(f"{column} IS NOT NULL")
        op.create_index(
            f"forward_sessions_{column}",
            "forward_sessions",
            [*first, column],
            sqlite_where=only,
            postgresql_where=only,
        )
    op.create_table(
        "forward_items",
        sa.Column("target", sa.Text, primary_key=True),
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("trace_id", sa.Text),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("sent_at", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("due", sa.BigInteger),
        sqlite_with_rowid=False,
    )
