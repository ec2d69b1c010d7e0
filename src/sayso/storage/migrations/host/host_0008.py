"""The forms in which ids leave. Never edit a released script: add another."""

import sqlalchemy as sa
from alembic import op

revision = "host_0008"
down_revision = "host_0007"

# What has left a session that is deleted by now left with its ids as they are.
_OF_DELETED_SESSIONS = """
    INSERT INTO id_forms SELECT DISTINCT lifecycle_id, destination, {digest}, false FROM receipts
    WHERE deleted_session IS NOT NULL AND destination <> '' AND {digest} IS NOT NULL
"""


def upgrade() -> None:
    op.create_table(
        "id_forms",
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("destination", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("is_hashed", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    for digest in ("deleted_session", "message_id"):
        op.execute(_OF_DELETED_SESSIONS.format(digest=digest))
