"""Receipts, and an account that tells a record from its stub.

Earlier feedback gets a receipt that claims only what the stored rows show.
"""

import hmac
import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from sayso.ranges import Ranges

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
_KINDS = {
    "feedback/message-put": "rating",
    "feedback/message-delete": "withdrawal",
    "feedback/record": "remark",
    "feedback/revoke": "revocation",
}
_SENTENCE = "This feedback is older than receipts, so what was said of it is not on record."
_EXPIRED = "it expired before it could be sent"
_LIFECYCLES = """
    SELECT DISTINCT lifecycle_id FROM events WHERE shares IS NOT NULL ORDER BY lifecycle_id
"""
_FEEDBACK = """
    SELECT e.seq, e.type, e.time, e.share, e.shares, e.data, s.id AS session_id
    FROM events e LEFT JOIN sessions s ON s.lifecycle_id = e.lifecycle_id
    WHERE e.lifecycle_id = :id AND e.shares IS NOT NULL AND e.seq >= COALESCE(s.seed_length, 0)
    ORDER BY e.seq
"""
_OPENING = "SELECT type, replaces_first FROM events WHERE lifecycle_id = :id AND seq = :seq"


def upgrade() -> None:
    _add_columns()
    _add_tables()
    _add_receipts()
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


def _add_receipts() -> None:
    connection = op.get_bind()
    table = sa.Table("receipts", sa.MetaData(), autoload_with=connection)
    for lifecycle_id in connection.scalars(sa.text(_LIFECYCLES)).all():
        if rows := list(_receipts_of(connection, lifecycle_id)):
            connection.execute(table.insert(), rows)


def _receipts_of(connection: sa.Connection, lifecycle_id: str) -> Iterator[dict[str, Any]]:
    def rows(query: str) -> list[Any]:
        return list(connection.execute(sa.text(query), {"id": lifecycle_id}))

    deliveries = rows("SELECT * FROM deliveries WHERE lifecycle_id = :id")
    grants = {
        (grant.destination, grant.event_seq): grant
        for grant in rows("SELECT * FROM grants WHERE lifecycle_id = :id ORDER BY id")
    }
    for event in rows(_FEEDBACK):
        data = json.loads(event.data)
        about, covers = data.get("item", data), Ranges.loads(event.shares)
        receipt = {
            "lifecycle_id": lifecycle_id,
            "seq": event.seq,
            "kind": _KINDS[event.type],
            "message_id": about.get("messageId"),
            "rater": about.get("rater"),
            "share": about.get("share") or event.share or _level(connection, lifecycle_id, covers),
            "sentence": _SENTENCE,
            "rules": "[]",
            "given_at": event.time,
            "destination": "",
            "state": "saved",
            "reason": None,
            "missing": None if event.type == "feedback/revoke" else event.shares,
            "deleted_session": None,
        }
        if event.session_id is None:  # it was deleted, and still owes this retraction
            if not deliveries:
                continue
            receipt |= _hashed_names(connection, deliveries[0].session_id, about)
        fates = [
            receipt | {"destination": delivery.destination, "missing": None} | fate
            for delivery in deliveries
            if (
                fate := _fate(
                    event, covers, delivery, grants.get((delivery.destination, event.seq))
                )
            )
        ]
        for one in fates or [receipt]:
            # A withdrawal that has not left yet will go alone.
            goes_alone = one["kind"] == "withdrawal" and one["state"] not in ("sent", "partial")
            yield one | {"share": "feedback"} if goes_alone else one


def _fate(event: Any, covers: Ranges, delivery: Any, grant: Any) -> dict[str, Any] | None:
    """None if nothing shows that the event was ever meant for this destination."""
    if grant is not None:
        return {"state": "waiting", "rules": grant.rules}
    accepted = Ranges.loads(delivery.accepted)
    missing = covers - accepted
    if event.seq not in accepted:
        if event.seq in Ranges.loads(delivery.lapsed):
            return {"state": "failed", "reason": _EXPIRED, "missing": missing.dumps()}
        if event.seq in Ranges.loads(delivery.attempted):
            return {"state": "cancelled", "reason": "it was cancelled, and may have left already"}
        return None
    can_be_a_stub = _KINDS[event.type] in ("rating", "remark") or covers.count > 1
    if delivery.rejected or (delivery.withheld and can_be_a_stub):
        reason = "some of the session's records were withheld or rejected, and nothing says which"
        return {"state": "failed", "reason": reason, "missing": event.shares}
    if missing:
        reason = "some of the conversation was not sent"
        return {"state": "partial", "reason": reason, "missing": missing.dumps()}
    return {"state": "sent"}


def _level(connection: sa.Connection, lifecycle_id: str, covers: Ranges) -> str:
    """Only ratings noted it. A whole session began at the top, a revocation or a clear."""
    first = covers.flat()[0]
    if covers.count == 1:
        return "feedback"
    opening, previous = (
        connection.execute(sa.text(_OPENING), {"id": lifecycle_id, "seq": seq}).first()
        for seq in (first, first - 1)
    )
    is_after_revocation = opening is not None and opening.type == "feedback/revoke"
    is_from_the_top = previous is None or previous.replaces_first == 0 or is_after_revocation
    return "session" if is_from_the_top else "turn"


def _hashed_names(connection: sa.Connection, session_id: str, about: Any) -> dict[str, str | None]:
    secret = connection.scalar(sa.text("SELECT value FROM sayso_meta WHERE name = 'secret'"))

    def hashed(kind: str, name: str | None) -> str | None:
        return name and hmac.digest(secret.encode(), f"{kind}:{name}".encode(), "sha256").hex()[:32]

    return {
        "deleted_session": hashed("session", session_id),
        "message_id": hashed("message", about.get("messageId")),
        "rater": hashed("rater", about.get("rater")),
    }
