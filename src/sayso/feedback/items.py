"""A rating, and the table beside the log that holds its current value."""

import uuid
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from sqlalchemy import Connection, bindparam, literal_column, select

from sayso import clock
from sayso.errors import StorageError
from sayso.log.store import Log
from sayso.log.values import from_json, to_json
from sayso.settings import Share
from sayso.storage.prepared import Prepared
from sayso.storage.schema.log import feedback_items
from sayso.storage.scrubbing import ask_for_scrub

Rating = Literal["positive", "negative"]
Category = Literal[
    "task-result",
    "instruction-following",
    "product-interaction",
    "service-stability",
    "resource-cost",
    "security-privacy-permission",
    "other",
]
RATINGS: tuple[Rating, ...] = get_args(Rating)
CATEGORIES: tuple[Category, ...] = get_args(Category)

_JSON_KEYS = {
    "message_id": "messageId",
    "own_id": "ownId",
    "created_at": "createdAt",
    "updated_at": "updatedAt",
}
_FIELDS = {key: name for name, key in _JSON_KEYS.items()}

_its_items = feedback_items.c.lifecycle_id == bindparam("lifecycle")
_this_item = _its_items & (feedback_items.c.item_key == bindparam("key"))
_ALL = select(feedback_items.c.item).where(_its_items).order_by(feedback_items.c.position)
_ONE = Prepared(select(feedback_items.c.item).where(_this_item))
_INSERT = Prepared(feedback_items.insert())
_UPDATE = Prepared(feedback_items.update().where(_this_item))
_DELETE = feedback_items.delete().where(_this_item)
_is_theirs = feedback_items.c.rater == bindparam("name")
_DELETE_THEIRS = feedback_items.delete().where(_its_items, _is_theirs)
_PRIVATE_IN = select(feedback_items.c.lifecycle_id).where(
    _is_theirs,
    feedback_items.c.rater != literal_column("''"),  # spelt as in the index
    feedback_items.c.event_seq.is_(None),
)


@dataclass(frozen=True, kw_only=True)
class FeedbackItem:
    """One rater's rating of one message. Times are epoch milliseconds."""

    message_id: str
    rating: Rating
    note: str | None = None
    category: Category | None = None
    correction: str | None = None
    rater: str | None = None
    share: Share
    version: str
    created_at: int
    updated_at: int
    own_id: str | None = None  # the app's own id for the message, when it was first rated


def as_json(item: FeedbackItem) -> dict[str, Any]:
    return {_JSON_KEYS.get(k, k): value for k, value in vars(item).items() if value is not None}


def key_of(message_id: str, rater: str | None) -> str:
    return to_json([message_id, rater])[0]


def revised(item: FeedbackItem, **changes: Any) -> FeedbackItem:
    """The next version of `item`."""
    updated_at = max(clock.now(), item.updated_at)
    return replace(item, **changes, version=new_version(), updated_at=updated_at)


def new_version() -> str:
    return str(uuid.uuid4())


def find(log: Log, key: str) -> FeedbackItem | None:
    stored = _ONE.first(log.connection, {"lifecycle": log.lifecycle_id, "key": key})
    return None if stored is None else _parse(stored[0])


def of_message(log: Log, message_id: str, rater: str | None) -> FeedbackItem | None:
    """By Sayso's id for the message, or the app's own."""
    message = log.find_message(message_id)
    return None if message is None else find(log, key_of(message.id, rater))


def with_version(log: Log, own_id: str, rater: str | None, version: str) -> FeedbackItem | None:
    """A rating that was given under an own id, though that may mean another message by now."""
    wanted = (own_id, rater, version)
    return next((i for i in all_of(log) if (i.own_id, i.rater, i.version) == wanted), None)


def is_rated(log: Log, message_id: str) -> bool:
    return any(item.message_id == message_id for item in all_of(log))


def all_of(log: Log) -> list[FeedbackItem]:
    return [_parse(row) for row in log.connection.scalars(_ALL, {"lifecycle": log.lifecycle_id})]


def save(log: Log, item: FeedbackItem, event_seq: int | None, *, is_new: bool) -> None:
    key = key_of(item.message_id, item.rater)
    values = {"item": to_json(as_json(item))[0], "event_seq": event_seq}
    if is_new:
        named = {"lifecycle_id": log.lifecycle_id, "item_key": key, "rater": item.rater}
        _INSERT.run(log.connection, named | values)
    else:
        _UPDATE.run(log.connection, {"lifecycle": log.lifecycle_id, "key": key} | values)


def make_private(log: Log) -> None:
    """Every rater's, as a revocation does."""
    for item in all_of(log):
        if item.share != "none":
            save(log, revised(item, share="none"), None, is_new=False)


def remove(log: Log, key: str) -> None:
    log.connection.execute(_DELETE, {"lifecycle": log.lifecycle_id, "key": key})


def private_in(connection: Connection, rater: str) -> set[str]:
    """The lifecycles in which this rater has a private rating."""
    return set(connection.scalars(_PRIVATE_IN, {"name": rater}))


def remove_of_rater(log: Log, rater: str) -> dict[str, FeedbackItem]:
    """Returns them by key."""
    theirs = {key_of(item.message_id, rater): item for item in all_of(log) if item.rater == rater}
    log.connection.execute(_DELETE_THEIRS, {"lifecycle": log.lifecycle_id, "name": rater})
    ask_for_scrub(log.connection)
    return theirs


def remove_all(log: Log) -> None:
    log.connection.execute(
        feedback_items.delete().where(_its_items), {"lifecycle": log.lifecycle_id}
    )


def _parse(stored: str) -> FeedbackItem:
    try:
        return FeedbackItem(**{_FIELDS.get(k, k): value for k, value in from_json(stored).items()})
    except (AttributeError, TypeError):
        raise StorageError("The database holds a corrupt rating.") from None
