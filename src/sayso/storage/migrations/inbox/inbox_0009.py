"""File spans by trace and by output, starting with those that were stored as plain events."""

import json
import zlib

import sqlalchemy as sa
from alembic import op

revision = "inbox_0009"
down_revision = "inbox_0008"

_NEXT_SPANS = sa.text(
    "SELECT session, seq, data FROM events WHERE type = 'otel/span'"
    " AND (session, seq) > (:session, :seq) ORDER BY session, seq LIMIT 100"
)


def upgrade() -> None:
    span_keys = op.create_table(
        "span_keys",
        sa.Column("session", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_index("span_keys_key", "span_keys", ["session", "key", "seq"])
    connection, after = op.get_bind(), {"session": -1, "seq": -1}
    while spans := connection.execute(_NEXT_SPANS, after).all():
        rows = [
            {"session": session, "seq": seq, "key": key}
            for session, seq, text in spans
            for key in _keys(text)
        ]
        if rows:
            connection.execute(span_keys.insert(), rows)
        after = {"session": spans[-1].session, "seq": spans[-1].seq}


def _keys(text: str) -> set[int]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return set()
    if not isinstance(data, dict) or not isinstance(data.get("traceId"), str):
        return set()
    outputs = data["outputs"][:64] if isinstance(data.get("outputs"), list) else []
    names = [f"trace:{data['traceId']}", *(f"output:{id}" for id in outputs if isinstance(id, str))]
    return {zlib.crc32(name.encode(errors="replace")) for name in names}
