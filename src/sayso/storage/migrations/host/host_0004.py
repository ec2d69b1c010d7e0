"""An app's own ids, facts and tables. Never edit a released script: add another."""

import sqlalchemy as sa
from alembic import op

revision = "host_0004"
down_revision = "host_0003"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("metadata", sa.Text))
    op.add_column("sessions", sa.Column("borrows", sa.Boolean))
    op.add_column("events", sa.Column("facts", sa.Text))
    op.add_column("events", sa.Column("is_borrowed", sa.Boolean))
    op.create_table(
        "own_ids",
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("own_id", sa.Text, primary_key=True),
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_index("own_ids_seq", "own_ids", ["lifecycle_id", "seq"])
    op.create_table(
        "held_texts",
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("data", sa.Text, nullable=False),
    )
    op.create_table("retired_lifecycles", sa.Column("lifecycle_id", sa.Text, primary_key=True))
