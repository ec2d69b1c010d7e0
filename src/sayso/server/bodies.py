"""What requests may hold. Only shapes are checked here; the library checks the values."""

from typing import Annotated, Any, Self

from fastapi import Path, Query
from pydantic import Field, model_validator

from sayso.feedback.items import Category, Rating
from sayso.log.model import Role
from sayso.log.values import MAX_SEQ
from sayso.server.tokens import DEFAULT_TTL_SECONDS, MAX_TTL_SECONDS
from sayso.settings import Share
from sayso.web.shapes import DEFAULT_PAGE, MAX_PAGE, Body, blank_is_absent

_THROUGH_SEQ = "From a preview. Later events stay home."
_METADATA = "Short strings, numbers or booleans. They leave with any rating that is not private."
_MESSAGE = "The answer to be rated. Leave it out for a remark."
_RESEND = "A receipt's seq, to preview sending it again."
_AFTER = "The `next` of the page before."
_RATER = "Who gives the feedback. A browser token brings its own."

After = Annotated[int | None, Query(ge=-1, le=MAX_SEQ, description=_AFTER), blank_is_absent]
Span = Annotated[list[int], Field(min_length=2, max_length=2, description="First and last seq.")]
ShareQuery = Annotated[Share | None, Query(), blank_is_absent]
RaterQuery = Annotated[str | None, Query(description=_RATER), blank_is_absent]
VersionQuery = Annotated[str | None, Query(alias="ifVersion"), blank_is_absent]
MessageQuery = Annotated[
    str | None, Query(alias="messageId", description=_MESSAGE), blank_is_absent
]
Seq = Annotated[int, Path(ge=0, le=MAX_SEQ, description="The receipt's seq.", examples=[8])]
ResendQuery = Annotated[int | None, Query(ge=0, le=MAX_SEQ, description=_RESEND), blank_is_absent]
FreshQuery = Annotated[
    bool, Query(description="Ask the app's `history` what the rated ids mean now.")
]
ThroughSeqQuery = Annotated[
    int | None, Query(alias="throughSeq", description=_THROUGH_SEQ), blank_is_absent
]


class SessionOptions(Body):
    """What is left out, or null, stays as it is."""

    max_share: Share | None = Field(None, description="The widest level that feedback may share.")
    destination: str | None = Field(
        None, description="The only OTLP logs URL that feedback may go to. Empty removes it."
    )
    subject: str | None = Field(None, description="Whose conversation it is. Empty removes it.")
    metadata: dict[str, Any] | None = Field(None, description=_METADATA)


class NewSession(SessionOptions):
    id: str | None = None
    cwd: str | None = None


class NewFork(Body):
    id: str | None = None
    through_seq: int | None = Field(None, description="The last seq to copy.")


class _Details(Body):
    model: str | None = None
    metadata: dict[str, Any] | None = Field(None, description=_METADATA)
    usage: dict[str, Any] | None = Field(None, description="Numbers, such as input_tokens.")
    sources: list[dict[str, Any]] | None = Field(
        None, description="Each may have title, uri and text. They leave only with the answer."
    )
    tools: list[dict[str, Any]] | None = Field(
        None, description="What the model was offered. They leave only with a session share."
    )


class History(_Details):
    """The other fields are for the new answers."""

    messages: list[Any] = Field(description="The whole chat, in any of the common shapes.")


class NewMessage(_Details):
    """Give `content` or `parts`."""

    role: Role
    content: str | list[dict[str, Any]] | None = None
    parts: list[dict[str, Any]] | None = None
    id: str | None = None
    replaces: Span | None = None
    time: int | None = None

    @model_validator(mode="after")
    def _content_or_parts(self) -> Self:
        if (self.content is None) == (self.parts is None):
            raise ValueError("give either content or parts")
        return self


class NewEvent(Body):
    type: str
    data: Any


class _Scope(Body):
    """What a preview and the feedback that follows it have in common."""

    rater: str | None = Field(None, description=_RATER)
    through_seq: int | None = Field(None, description=_THROUGH_SEQ)
    omit: list[str] | None = Field(None, description="Ids of messages to leave out.")
    mask: list[str] | None = Field(None, description="Phrases to hide, in any letter case.")


class Previewing(_Scope):
    message_id: str | None = Field(None, description=_MESSAGE)
    share: Share | None = None
    resend: int | None = Field(None, ge=0, le=MAX_SEQ, description=_RESEND)
    after: int | None = Field(None, ge=-1, le=MAX_SEQ, description=_AFTER)
    limit: int = Field(DEFAULT_PAGE, ge=1, le=MAX_PAGE)


class Agreement(_Scope):
    destination: str | None = Field(
        None,
        description="From a preview, or empty if it named none. If the feedback would now go "
        "elsewhere, it is refused with share-not-allowed.",
    )


class _Feedback(Agreement):
    category: Category | None = None
    share: Share | None = None


class NewRating(_Feedback):
    rating: Rating
    note: str | None = None
    correction: str | None = None
    if_version: str | None = Field(None, description="The version last seen, or null to create.")


class NewRemark(_Feedback):
    text: str
    idempotency_key: str | None = Field(None, description="A retry with this key is saved once.")


class Resending(Agreement):
    share: Share | None = Field(None, description="From the preview. No other level is sent.")


class NewToken(Body):
    rater: str | None = None
    ttl_seconds: float | None = Field(DEFAULT_TTL_SECONDS, gt=0, le=MAX_TTL_SECONDS)
    max_share: Share | None = Field(None, description="Default: the `share` setting.")
    can_revoke: bool | None = Field(None, description="Default: true only without a rater.")
    full_preview: bool | None = False
