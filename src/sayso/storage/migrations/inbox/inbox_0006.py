"""Give the team's work tables of its own, and start the feed with the feedback that is here."""

import json
import secrets
import time

import sqlalchemy as sa
from alembic import op

revision = "inbox_0006"
down_revision = "inbox_0005"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")
# A rating that waits for its withheld edit has no kind, and keeps its comment.
_TRIAGED = """
    SELECT id, session, seq, state, comment FROM feedback
    WHERE id > :after AND (comment IS NOT NULL OR (state <> 'open' AND kind IS NOT NULL))
    ORDER BY id LIMIT 1000
"""
_COMMENTS = """
    INSERT INTO comments (feedback_id, text)
    SELECT id, comment FROM feedback WHERE comment IS NOT NULL
"""
_ARRIVALS = """
    INSERT INTO changes (kind, session, feedback_id, context_only, time, stamp)
    SELECT 'arrived', session, id, false, :now, :stamp FROM feedback WHERE kind IS NOT NULL
    ORDER BY time, id
"""


def upgrade() -> None:
    connection = op.get_bind()
    reviews = _create_tables()
    after = ""
    while rows := connection.execute(sa.text(_TRIAGED), {"after": after}).all():
        connection.execute(reviews.insert(), [_review(*row) for row in rows])
        after = rows[-1].id
    op.execute(_COMMENTS)
    op.execute("ALTER TABLE feedback DROP COLUMN comment")

    op.add_column("feedback", sa.Column("assignee", sa.Text, nullable=False, server_default=""))
    op.add_column(
        "feedback", sa.Column("reviewed", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.execute("UPDATE feedback SET reviewed = true WHERE state <> 'open' AND kind IS NOT NULL")
    op.add_column("feedback", sa.Column("changed_since_state", sa.Boolean))
    _index_feedback("changed_since_state", "changed_since_state IS NOT NULL")
    _index_feedback("assignee", "kind IS NOT NULL")
    _index_feedback("reviewed", "kind IS NOT NULL")
    _index_feedback("rater", "rater IS NOT NULL")

    commit = {"now": time.time_ns() // 1_000_000, "stamp": secrets.randbits(47)}
    connection.execute(sa.text(_ARRIVALS), commit)


def _review(key: str, session: int, seq: int, state: str, comment: str | None) -> dict[str, object]:
    work: dict[str, object] = {}
    if state != "open":
        work |= {"state": [state, None, None], "state_seq": seq}
    if comment is not None:
        work |= {"comment": json.loads(comment), "comments": 1}
    text = json.dumps(work, ensure_ascii=False, separators=(",", ":"))
    return {"feedback_id": key, "session": session, "first_seq": seq, "work": text}


def _index_feedback(column: str, where: str) -> None:
    only = sa.text(where)
    columns = [column, "time", "id"]
    op.create_index(
        f"feedback_{column}", "feedback", columns, sqlite_where=only, postgresql_where=only
    )


def _create_tables() -> sa.Table:
    reviews = op.create_table(
        "reviews",
        sa.Column("feedback_id", sa.Text, primary_key=True),
        sa.Column("session", sa.BigInteger, nullable=False),
        sa.Column("first_seq", sa.BigInteger, nullable=False),
        sa.Column("work", sa.Text, nullable=False),
    )
    op.create_index("reviews_session", "reviews", ["session"])
    for name in ("comments", "better_answers"):
        op.create_table(
            name,
            sa.Column("position", _SERIAL, primary_key=True),
            sa.Column("feedback_id", sa.Text, nullable=False),
            sa.Column("text", sa.Text, nullable=False),
            sa.Column("author", sa.Text),
            sa.Column("time", sa.BigInteger),
        )
        op.create_index(f"{name}_feedback", name, ["feedback_id"])
    op.add_column("comments", sa.Column("idempotency_key", sa.Text))
    op.create_table(
        "label_values",
        sa.Column("feedback_id", sa.Text, primary_key=True),
        sa.Column("label", sa.Text, primary_key=True),
        sa.Column("time", sa.BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("label_values_newest", "label_values", ["label", "time", "feedback_id"])
    op.create_table(
        "changes",
        sa.Column("position", _SERIAL, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("session", sa.BigInteger),
        sa.Column("feedback_id", sa.Text),
        sa.Column("context_only", sa.Boolean, nullable=False),
        sa.Column("lifecycle_id", sa.Text),
        sa.Column("time", sa.BigInteger, nullable=False),
        sa.Column("stamp", sa.BigInteger, nullable=False),
    )
    return reviews
