"""Keep the facts and the app's own id with each piece of feedback, and index its metadata."""

import sqlalchemy as sa
from alembic import op

revision = "inbox_0003"
down_revision = "inbox_0002"


def upgrade() -> None:
    for name in ("own_id", "stated_model", "usage", "metadata"):
        op.add_column("feedback", sa.Column(name, sa.Text))
    only = sa.text("own_id IS NOT NULL")
    op.create_index(
        "feedback_own_id",
        "feedback",
        ["own_id", "time", "id"],
        sqlite_where=only,
        postgresql_where=only,
    )

    op.create_table(
        "metadata_values",
        sa.Column("feedback_id", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("time", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "metadata_values_newest", "metadata_values", ["key", "value", "time", "feedback_id"]
    )
