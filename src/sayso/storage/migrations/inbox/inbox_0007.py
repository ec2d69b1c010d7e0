"""Named reviewers."""

import sqlalchemy as sa
from alembic import op

revision = "inbox_0007"
down_revision = "inbox_0006"


def upgrade() -> None:
    op.create_table(
        "reviewers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded_name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
    )
    op.create_index("reviewers_name", "reviewers", ["folded_name"], unique=True)
    op.create_index("reviewers_digest", "reviewers", ["digest"], unique=True)
