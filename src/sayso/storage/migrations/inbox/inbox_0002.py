"""Tell events apart by more than their seq, remember which were erased, and index words later."""

import sqlalchemy as sa
from alembic import op

revision = "inbox_0002"
down_revision = "inbox_0001"

# Where the team has erased the revocation too, it was made before the session's last arrival.
_DATE_REVOCATIONS = """
    UPDATE sessions SET revocation_received_at = received_at, revocation_time = coalesce(
        (SELECT time FROM events WHERE session = position AND seq = revoked_at), received_at
    ) WHERE revoked_at IS NOT NULL
"""


def upgrade() -> None:
    for name in ("erased", "erased_asides", "contested"):
        op.add_column("sessions", sa.Column(name, sa.Text, nullable=False, server_default="[]"))
    for name in ("revocation_time", "revocation_received_at", "lost_through"):
        op.add_column("sessions", sa.Column(name, sa.BigInteger))
    op.add_column("sessions", sa.Column("restored", sa.Boolean))
    op.execute(_DATE_REVOCATIONS)

    for name in ("stated_time", "id_hash"):
        op.add_column("events", sa.Column(name, sa.BigInteger))
    op.add_column("feedback", sa.Column("prompt", sa.Text))

    op.create_table(
        "erased_events",
        sa.Column("session", sa.BigInteger, nullable=False),
        sa.Column("seq", sa.BigInteger, nullable=False),
        sa.Column("time", sa.BigInteger, nullable=False),
        sa.Column("id_hash", sa.BigInteger),
        sa.Column("was_stub", sa.Boolean, nullable=False),
    )
    op.create_index("erased_events_seq", "erased_events", ["session", "seq"])

    op.create_table(
        "search_backlog",
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("session", sa.BigInteger, nullable=False),
        sa.Column("feedback_id", sa.Text),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
    )
    op.create_index("search_backlog_session", "search_backlog", ["session", "size"])
    is_note = sa.text("feedback_id IS NOT NULL")
    op.create_index(
        "search_backlog_feedback",
        "search_backlog",
        ["feedback_id"],
        sqlite_where=is_note,
        postgresql_where=is_note,
    )

    if op.get_bind().dialect.name == "sqlite":
        # Notes that were edited or withdrawn until now have left traces in the file.
        op.execute("INSERT INTO pending_scrubs DEFAULT VALUES")
        op.execute("INSERT INTO search_index (search_index, rank) VALUES ('automerge', 12)")
    else:
        op.execute("ALTER INDEX search_index SET (gin_pending_list_limit = 32768)")
        op.execute("ALTER TABLE search_backlog ALTER words SET STORAGE EXTERNAL")
