"""The ties of spans, and an index of tools. Never edit a released script: add another."""

import sqlalchemy as sa
from alembic import op

revision = "host_0009"
down_revision = "host_0008"


def upgrade() -> None:
    op.create_table(
        "span_ties",
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("anchor", sa.BigInteger, primary_key=True),
        sa.Column("first_seq", sa.BigInteger, primary_key=True),
        sa.Column("last_seq", sa.BigInteger, nullable=False),
        sa.Column("trace_id", sa.Text, nullable=False),
        sa.Column("about", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "recent_deletions",
        sa.Column("session", sa.Text, primary_key=True),
        sa.Column("deleted_at", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("recent_deletions_time", "recent_deletions", ["deleted_at"])
    tools = sa.text("type = 'tools/offered'")
    op.create_index(
        "events_tools",
        "events",
        ["lifecycle_id", "seq"],
        sqlite_where=tools,
        postgresql_where=tools,
    )
