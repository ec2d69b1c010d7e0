"""Scrubs that outlive a crash. Never edit a released script: add another."""

import sqlalchemy as sa
from alembic import op

revision = "host_0005"
down_revision = "host_0004"


def upgrade() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "pending_scrubs", sa.Column("id", serial, primary_key=True), sqlite_autoincrement=True
    )
    if op.get_bind().dialect.name == "sqlite":  # for what earlier deletions have left
        op.execute("INSERT INTO pending_scrubs DEFAULT VALUES")
