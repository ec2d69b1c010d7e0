"""Remember the raters that were erased in each session. Never edit a released script."""

import sqlalchemy as sa
from alembic import op

revision = "inbox_0004"
down_revision = "inbox_0003"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("erased_raters", sa.Text))
    op.create_table(
        "unheeded_erasures",
        sa.Column("session", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
    )
    op.execute(
        "INSERT INTO unheeded_erasures"
        " SELECT session, seq FROM events WHERE type = 'feedback/erase-rater'"
    )
