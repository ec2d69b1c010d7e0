"""Receipts, and an account that tells a record from its stub."""

import sqlalchemy as sa
from alembic import op

revision = "host_0003"
down_revision = "host_0002"

_CAUSES = {
    "credentials": ("HTTP 401", "HTTP 403"),
    "proxy": ("HTTP 407",),
    "address": ("HTTP 3", "HTTP 404", "HTTP 405", "the answer"),
    "content": ("HTTP 400", "HTTP 413"),
    "rate-limit": ("HTTP 429",),
    "certificate": ("the TLS",),
    "exporter": ("the exporter",),
    "database": ("The database",),
}


def upgrade() -> None:
    _add_columns()
    _add_tables()
    for cause, starts in _CAUSES.items():
        for start in starts:
            op.execute(f"UPDATE grants SET cause = '{cause}' WHERE reason LIKE '{start}%'")
    # Stubs and rejected records counted as accepted, and nothing says which they were.
    op.execute(
        "UPDATE deliveries SET doubted = accepted, accepted = '[]' WHERE withheld + rejected > 0"
    )


def _add_columns() -> None:
    for table, name in (("deliveries", "stubbed"), ("deliveries", "doubted"), ("grants", "lost")):
        op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default="[]"))
    op.add_column("grants", sa.Column("loss", sa.Text))
    op.add_column("grants", sa.Column("cause", sa.Text))


def _add_tables() -> None:
    op.create_table(
        "size_limits",
        sa.Column("destination", sa.Text, primary_key=True),
        sa.Column("max_bytes", sa.BigInteger, nullable=False),
        sa.Column("learned_at", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "receipts",
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("destination", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("message_id", sa.Text),
        sa.Column("rater", sa.Text),
        sa.Column("share", sa.Text, nullable=False),
        sa.Column("sentence", sa.Text, nullable=False),
        sa.Column("rules", sa.Text, nullable=False),
        sa.Column("given_at", sa.BigInteger, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("settled_at", sa.BigInteger),
        sa.Column("missing", sa.Text),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("deleted_session", sa.Text),
        sqlite_with_rowid=False,
    )
    for name, columns, present in (
        ("receipts_incomplete", ["lifecycle_id"], "missing"),
        ("receipts_idempotency", ["lifecycle_id", "idempotency_key"], "idempotency_key"),
        ("receipts_deleted", ["deleted_session"], "deleted_session"),
    ):
        where = sa.text(f"{present} IS NOT NULL")
        op.create_index(name, "receipts", columns, sqlite_where=where, postgresql_where=where)
