"""What the inbox holds now of a round's sessions."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sayso.inbox.forward.encoding import fit
from sayso.inbox.schema import feedback, sessions
from sayso.log.values import from_json

_lifecycles: Any = bindparam("lifecycles", expanding=True)
_SESSIONS = select(sessions).where(sessions.c.lifecycle_id.in_(_lifecycles))
_FEEDBACK = (
    select(feedback, *sessions.c["lifecycle_id", "session_id"])
    .join_from(sessions, feedback, feedback.c.session == sessions.c.position)
    .where(sessions.c.lifecycle_id.in_(_lifecycles))
    .order_by(feedback.c.seq)
)
_CURRENT = select(*feedback.c["id", "seq"]).where(
    feedback.c.id.in_(bindparam("ids", expanding=True)), feedback.c.kind.is_not(None)
)


def sessions_of(connection: Connection, lifecycles: Collection[str]) -> dict[str, list[Any]]:
    return _by_lifecycle(connection, _SESSIONS, lifecycles)


def feedback_of(connection: Connection, lifecycles: Collection[str]) -> dict[str, list[Any]]:
    """The emptied rows of withdrawn and erased feedback too."""
    return _by_lifecycle(connection, _FEEDBACK, lifecycles)


def still_current(connection: Connection, rows: Collection[Any]) -> set[str]:
    """The ids of those rows of feedback that have not changed since they were read."""
    now = {(id, seq) for id, seq in connection.execute(_CURRENT, {"ids": [row.id for row in rows]})}
    return {row.id for row in rows if (row.id, row.seq) in now}


def erasures_of(session: Any) -> tuple[Any, ...]:
    """It changes whenever messages or spans are erased."""
    return session.erased, session.revocation_received_at, session.lost_through


def summary(row: Any, inbox_url: str | None) -> dict[str, Any]:
    """A rating, its facts and its link, with nothing that a person typed."""
    document = {
        "id": row.id,
        "kind": row.kind,
        "rating": row.rating,
        "category": row.category,
        "sessionId": row.session_id,
        "lifecycleId": row.lifecycle_id,
        "messageId": row.message_id,
        "ownId": row.own_id,
        "model": row.model,
        "app": row.app,
        "appVersion": row.app_version,
        "usage": row.usage and from_json(fit(row.usage)),
        "metadata": row.metadata and from_json(fit(row.metadata)),
        "url": inbox_url and f"{inbox_url.rstrip('/')}/feedback/{row.id}",
    }
    return {key: value for key, value in document.items() if value}


def _by_lifecycle(
    connection: Connection, query: Any, lifecycles: Collection[str]
) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for row in connection.execute(query, {"lifecycles": list(lifecycles)}):
        found[row.lifecycle_id].append(row)
    return found
