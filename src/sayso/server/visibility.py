"""What a browser token is shown of a preview and of a status. The backend is shown all."""

from dataclasses import replace
from typing import Any

from sayso.delivery.status import SharingStatus
from sayso.log.model import DELETE, MESSAGE_TYPES, PUT, REMARK, REVOKE
from sayso.outbound.preview import PreviewRecord
from sayso.server.tokens import Claims
from sayso.session.documents import to_document
from sayso.session.handle import Session

_SPOKEN = {MESSAGE_TYPES[role]: role for role in ("user", "assistant")}


def visible_record(
    claims: Claims, session: Session, record: PreviewRecord
) -> dict[str, Any] | None:
    """The record as this token may see it, or None if it is only counted."""
    if not claims.full_preview:
        return _spoken_text(record)
    if record.type.startswith("feedback/") and not _is_own_feedback(claims, session, record.seq):
        return None
    return to_document(record)


def visible_status(claims: Claims, session: Session, status: SharingStatus) -> SharingStatus:
    return replace(
        status,
        waiting=tuple(g for g in status.waiting if _is_own_feedback(claims, session, g.seq)),
        ratings={key: state for key, state in status.ratings.items() if key[1] == claims.rater},
    )


def _spoken_text(record: PreviewRecord) -> dict[str, Any] | None:
    """Built up from what is allowed, since a message can carry any other key."""
    # A compaction's summary is written from the whole context, system prompt and tools included.
    if record.type not in _SPOKEN or record.replaces:
        return None
    # A redaction rule may have given the data any shape.
    data = record.data if isinstance(record.data, dict) else {}
    parts = data["parts"] if isinstance(data.get("parts"), list) else []
    texts = [{"type": "text", "content": part["content"]} for part in parts if _is_text(part)]
    if not texts:
        return None
    return {
        "seq": record.seq,
        "type": record.type,
        "time": record.time,
        "data": {"id": data.get("id"), "role": _SPOKEN[record.type], "parts": texts},
        "sent": record.sent,
        "hiddenParts": len(parts) - len(texts),
    }


def _is_text(part: Any) -> bool:
    return (
        isinstance(part, dict)
        and part.get("type") == "text"
        and isinstance(part.get("content"), str)
    )


def _is_own_feedback(claims: Claims, session: Session, seq: int) -> bool:
    """Asks the log, because an outbound record's rater is hashed and a rule may have removed it."""
    [event] = session.events(after_seq=seq - 1, limit=1)
    if event.type not in (PUT, DELETE, REMARK):
        return event.type == REVOKE
    holder = event.data.get("item", event.data)
    return bool(holder.get("rater") == claims.rater)
