"""The shapes of answers, for the OpenAPI document. Routes build them from the library's JSON."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from sayso.delivery.status import GrantState, RatingState
from sayso.feedback.items import Category, Rating
from sayso.log.model import Role
from sayso.server.bodies import Span
from sayso.settings import Mode, Share


class Answer(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Page(Answer):
    next: int | None = Field(None, description="Pass it as `after`. Absent on the last page.")


class Session(Answer):
    id: str
    session_id: str
    lifecycle_id: str
    format_version: int
    created_at: int
    cwd: str | None = None
    title: str | None = None
    parent_id: str | None = None
    seed_length: int | None = None


class Sessions(_Page):
    items: list[Session]


class Message(Answer):
    id: str
    seq: int
    role: Role
    parts: list[dict[str, Any]]
    text: str
    time: int
    model: str | None = None
    replaces: Span | None = None


class Messages(_Page):
    items: list[Message]


class Event(Answer):
    seq: int
    type: str
    time: int
    data: Any
    replaces: Span | None = None


class Events(_Page):
    items: list[Event]


class FeedbackItem(Answer):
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


class FeedbackItems(Answer):
    items: list[FeedbackItem]


class Absent(Answer):
    absent: Literal[True]


class PreviewRecord(Event):
    sent: bool
    cwd: str | None = None
    withheld: str | None = None
    hidden_parts: int | None = Field(None, description="Parts that go but are not shown.")


class Preview(_Page):
    """`sizeBytes`, `redactions` and `withheld` are on the first page, for the backend only."""

    share: Share
    destination: str | None = Field(None, description="Absent when sharing is off.")
    through_seq: int
    record_count: int
    already_sent: int
    records: list[PreviewRecord]
    hidden: int = Field(description="Records of this page that go but are not shown.")
    hidden_cwd: bool | None = Field(None, description="The working folder goes but is not shown.")
    size_bytes: int | None = None
    redactions: dict[str, int] | None = None
    withheld: int | None = None


class WaitingGrant(Answer):
    session_id: str
    seq: int
    destination: str
    records: int
    retraction: bool
    expires_at: int | None = None
    state: GrantState
    reason: str
    remedy: str


class RatingStatus(Answer):
    message_id: str
    rater: str | None = None
    state: RatingState


class Access(Answer):
    """What the caller's token allows."""

    rater: str | None = None
    max_share: Share
    default_share: Share
    can_revoke: bool
    max_note_bytes: int
    max_correction_bytes: int


class Sharing(Answer):
    mode: Mode
    destination: str | None = None
    waiting: list[WaitingGrant]
    sent: int
    expired: int
    withheld: int
    rejected: int
    ratings: list[RatingStatus]
    revocable: bool = Field(description="Something unrevoked may have left, or waits to leave.")
    revoked_seq: int | None = Field(None, description="Nothing before this seq is sent again.")
    access: Access


class Revocation(Answer):
    seq: int
    destinations: list[str]
    shared_forks: list[str]


class Token(Answer):
    token: str


class Health(Answer):
    status: Literal["ok"]


class Problem(Answer):
    """RFC 9457. `current` comes with version-conflict, and the sizes with note-too-large."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    current: FeedbackItem | None = None
    max_bytes: int | None = None
    actual_bytes: int | None = None
