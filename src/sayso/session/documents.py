"""The library's values as JSON documents: camelCase keys, with absent values left out."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from pydantic.alias_generators import to_camel

from sayso.delivery.status import SharingStatus
from sayso.errors import SessionNotFound
from sayso.log.model import Message
from sayso.outbound.preview import Preview
from sayso.session.handle import Session

_camel = cache(to_camel)  # a page of feedback asks for the same few names thousands of times


def to_document(value: Any) -> dict[str, Any]:
    """One of our dataclasses. An event's `data` is kept even when it is null."""
    pairs = ((field.name, getattr(value, field.name)) for field in fields(value))
    return {
        _camel(name): _nested(item) for name, item in pairs if item is not None or name == "data"
    }


def session_json(session: Session) -> dict[str, Any]:
    document = to_document(session._header)
    del document["position"], document["isStored"]
    policy = to_document(session.sharing.policy())
    if metadata := session.metadata():
        document["metadata"] = metadata
    return {"id": session.id, "sessionId": session.id} | document | policy


def sessions_json(sessions: Iterable[Session]) -> Iterator[dict[str, Any]]:
    """Less any that is deleted while the list is read."""
    for session in sessions:
        with suppress(SessionNotFound):
            yield session_json(session)


def message_json(message: Message) -> dict[str, Any]:
    return to_document(message) | {"text": message.text}


def status_json(status: SharingStatus) -> dict[str, Any]:
    ratings = [
        {"messageId": message_id, "state": state} | ({} if rater is None else {"rater": rater})
        for (message_id, rater), state in status.ratings.items()
    ]
    return to_document(status) | {"ratings": ratings}


def preview_json(preview: Preview, *, totals: bool = True) -> dict[str, Any]:
    """Everything but the records, which callers page. The totals read every record."""
    document = to_document(preview) | {"recordCount": len(preview.records)}
    del document["records"]
    if not totals:
        return document
    return document | {
        "sizeBytes": preview.size_bytes,
        "redactions": preview.redactions,
        "withheld": preview.withheld,
    }


def _nested(value: Any) -> Any:
    if isinstance(value, tuple):
        return [to_document(item) if is_dataclass(item) else item for item in value]
    return value
