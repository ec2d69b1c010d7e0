"""Keep a journal of erasures, and start it with those that the tombstones tell of."""

import json
import secrets
import zlib
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "inbox_0005"
down_revision = "inbox_0004"

_TOMBSTONES = """
    SELECT * FROM sessions WHERE erased_below > 0 OR revoked_at IS NOT NULL OR erased <> '[]'
    OR erased_raters IS NOT NULL ORDER BY position
"""
_WITHDRAWN = """
    SELECT lifecycle_id, session_id, format_version, received_at, id, seq
    FROM feedback JOIN sessions ON session = position WHERE kind IS NULL AND message_id IS NULL
"""
_OF_A_REVOCATION = ("erased_below", "revoked_at", "revocation_time", "revocation_received_at")


def upgrade() -> None:
    erasures = op.create_table(
        "erasures",
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("entry", sa.Text, nullable=False),
        sa.Column("waits_for", sa.Text),
    )
    op.create_index("erasures_id", "erasures", ["id"], unique=True)
    only = sa.text("waits_for IS NOT NULL")
    op.create_index(
        "erasures_waiting", "erasures", ["waits_for"], sqlite_where=only, postgresql_where=only
    )
    if rows := list(_earlier_erasures(op.get_bind())):
        op.get_bind().execute(erasures.insert(), rows)


def _earlier_erasures(connection: sa.Connection) -> Iterator[dict[str, str]]:
    for row in connection.execute(sa.text(_TOMBSTONES)).all():
        if row.erased_below or row.revoked_at is not None:
            below = f"[0,{row.erased_below - 1}]" if row.erased_below else "[]"
            columns = {name: getattr(row, name) for name in _OF_A_REVOCATION}
            yield _row(row, kind="revoked", seqs=below, columns=columns)
        if row.erased != "[]":
            columns = {"erased": row.erased, "erased_asides": row.erased_asides}
            yield _row(row, kind="erased", seqs=row.erased, columns=columns)
        for mark, seq, time in json.loads(row.erased_raters or "[]"):
            yield _row(row, kind="rater", rater=mark, seq=seq, asked_at=time)
    for row in connection.execute(sa.text(_WITHDRAWN)).all():
        yield _row(row, kind="withdrawn", feedback=row.id, seq=row.seq)


def _row(session: Any, **entry: Any) -> dict[str, str]:
    entry |= {
        "id": secrets.token_hex(12),
        "time": max(session.received_at, getattr(session, "revocation_received_at", 0) or 0),
        "lifecycle": session.lifecycle_id,
        "session": zlib.crc32(f"{session.format_version}:{session.session_id}".encode()),
    }
    return {"id": entry["id"], "entry": json.dumps(entry, separators=(",", ":"))}
