"""The shapes of answers, for the OpenAPI document. Routes build them from the library's JSON."""

from typing import Any, Literal

from pydantic import Field

from sayso.consent.entries import Fate
from sayso.consent.home import Reason
from sayso.consent.receipts import Kind, ReceiptState
from sayso.delivery.status import GrantState, RatingState
from sayso.feedback.items import Category, Rating
from sayso.log.model import Role
from sayso.server.bodies import Span
from sayso.server.visibility import Unshown
from sayso.settings import Mode, Share
from sayso.web.shapes import Answer, ProblemDocument

_FACTS = "The answer's model, app, usage and metadata, as they go with the feedback."
_TO_OMIT = "On a message: the id that `omit` takes."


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
    max_share: Share
    destination: str | None = None
    subject: str | None = None
    metadata: dict[str, Any] | None = None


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
    own_id: str | None = None
    sources: list[dict[str, Any]] | None = None
    tools_seq: int | None = Field(None, description="The event that holds this answer's tools.")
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
    own_id: str | None = Field(None, description="The app's id for it, when it was first rated.")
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


class Attachment(Answer):
    name: str
    emptied: bool = Field(description="Only its type and size go.")


class NamedSource(Answer):
    title: str | None = None


class PreviewRecord(Event):
    message_id: str | None = Field(None, description=_TO_OMIT)
    sent: bool
    hidden: Fate | None = Field(None, description="Why the message is no longer in the chat.")
    summary: bool
    cwd: str | None = None
    withheld: str | None = None
    hidden_parts: int | None = Field(None, description="Parts that go but are not shown.")
    attachments: list[Attachment] | None = None
    named_sources: list[NamedSource] | None = Field(None, description="They go whole.")
    facts: dict[str, Any] | None = Field(None, description=_FACTS)
    unshown: list[Unshown] | None = Field(None, description="What else goes with the message.")


class UnshownRecord(Answer):
    seq: int
    kind: Unshown
    message_id: str | None = Field(None, description=_TO_OMIT)
    sent: bool
    hidden: Fate | None = None
    facts: dict[str, Any] | None = Field(None, description=_FACTS)


class Choice(Answer):
    share: Share
    sentence: str
    shares_hidden: bool = Field(description="Messages go that are no longer in the chat.")
    shares_taken_back: bool = Field(description="The rated exchange goes though it was taken back.")
    left_out: list[Reason]
    shares_spans: bool = Field(description="The app's OpenTelemetry spans go too.")


class Preview(_Page):
    """`sizeBytes`, `redactions` and `withheld` are on the first page, for the backend only."""

    share: Share
    destination: str | None = Field(None, description="Absent when sharing is off.")
    through_seq: int
    record_count: int
    already_sent: int
    records: list[PreviewRecord]
    sentence: str
    facts: dict[str, Any] = Field(description=_FACTS)
    kept_home: dict[Reason, int] = Field(description="How many records stay home, and why.")
    too_late: bool = Field(description="Some of `omit` or `mask` may have left already.")
    choices: list[Choice] | None = Field(None, description="The levels allowed. On the first page.")
    unshown: list[UnshownRecord] = Field(description="Records that go but are not shown.")
    hidden: int = Field(description="How many of those this page has.")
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


class Receipt(Answer):
    seq: int
    kind: Kind
    message_id: str | None = None
    rater: str | None = None
    share: Share
    destination: str | None = None
    sentence: str
    rules: list[str]
    given_at: int
    state: ReceiptState
    reason: str | None = None
    settled_at: int | None = None


class Receipts(Answer):
    items: list[Receipt]


class OwnReceipt(Receipt):
    can_resend: bool


class Access(Answer):
    """What the caller's token and the session both allow."""

    rater: str | None = None
    destination: str | None = Field(None, description="Where new feedback goes, if anywhere.")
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
    receipts: list[OwnReceipt] | None = Field(None, description="With a browser token: its own.")
    own_ids: dict[str, str] | None = Field(
        None, description="The app's ids that now mean a message named here, each with Sayso's id."
    )
    access: Access


class Revocation(Answer):
    seq: int
    destinations: list[str]
    shared_forks: list[str]


class ErasureRequest(Answer):
    session_id: str
    lifecycle_id: str
    destination: str
    state: ReceiptState
    reason: str | None = None


class Erasure(Answer):
    sessions: list[str] = Field(description="The ids of those that this call deleted.")
    feedback: int = Field(description="Ratings and remarks that it erased in other sessions.")
    sent: list[ErasureRequest]
    waiting: list[ErasureRequest] = Field(description="Not accepted yet, or rejected.")
    reassigned: list[str] = Field(description="Sessions left alone, which have lost this subject.")
    scrubbed: bool = Field(description="Whether the text has left SQLite's files too.")


class Token(Answer):
    token: str


class SharedId(Answer):
    shared_id: str


class Health(Answer):
    status: Literal["ok"]


class Problem(ProblemDocument):
    """RFC 9457. `current` comes with version-conflict, and the sizes with note-too-large."""

    current: FeedbackItem | None = None
    max_bytes: int | None = None
    actual_bytes: int | None = None
