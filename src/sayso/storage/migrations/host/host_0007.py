"""Omitted messages and masked phrases. Never edit a released script: add another."""

import sqlalchemy as sa
from alembic import op

revision = "host_0007"
down_revision = "host_0006"


def upgrade() -> None:
    op.create_table(
        "marks",
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("missed", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
