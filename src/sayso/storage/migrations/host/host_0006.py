"""Subjects, and the indexes that find one person's data. Never edit a released script."""

import json

import sqlalchemy as sa
from alembic import op

revision = "host_0006"
down_revision = "host_0005"

_ITEMS = "SELECT position, item_key FROM feedback_items WHERE item_key NOT LIKE '%,null]'"
_NAME_ITEM = "UPDATE feedback_items SET rater = :rater WHERE position = :position"


def upgrade() -> None:
    op.add_column("consents", sa.Column("subject", sa.Text))
    op.add_column("feedback_items", sa.Column("rater", sa.Text))
    op.create_table(
        "traces",
        sa.Column("person", sa.Text, primary_key=True),
        sa.Column("lifecycle_id", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, primary_key=True),
        sa.Column("sealed", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_index("traces_session", "traces", ["lifecycle_id"])
    connection = op.get_bind()
    named = [
        {"position": position, "rater": json.loads(key)[1]}
        for position, key in connection.execute(sa.text(_ITEMS))
    ]
    if named:
        connection.execute(sa.text(_NAME_ITEM), named)
    for name, table, column, condition in (
        ("consents_subject", "consents", "subject", "subject IS NOT NULL"),
        ("events_person", "events", "rater", "rater <> ''"),
        ("feedback_items_person", "feedback_items", "rater", "rater <> '' AND event_seq IS NULL"),
    ):
        where = sa.text(condition)
        op.create_index(name, table, [column], sqlite_where=where, postgresql_where=where)
