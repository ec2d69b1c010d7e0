"""What requests may hold, and the shapes of answers for the OpenAPI document."""

from typing import Any, Literal

from pydantic import Field

from sayso.feedback.items import Rating
from sayso.inbox.model import ChangeKind, State
from sayso.log.spans import SpanKind, StatusCode
from sayso.web.shapes import MAX_PAGE, Body, ProblemDocument
from sayso.web.shapes import Answer as Answer

_NOTHING: dict[str, Any] = {"assignee": "", "better_answer": "", "labels": []}


class _Work(Body):
    state: State | None = None
    assignee: str | None = Field(None, description="A reviewer's name. Null or empty is nobody.")
    labels: list[str] | None = Field(None, description="In place of all its labels. Null is none.")
    add_labels: list[str] | None = None
    remove_labels: list[str] | None = None
    comment: str | None = Field(None, description="It is added to the thread.")
    idempotency_key: str | None = Field(
        None, description="A retry of a change that has a comment and this key is saved once."
    )

    def named(self) -> dict[str, Any]:
        """As `Inbox.review` takes them, where it is not None but an empty value that removes."""
        given = self.model_dump(exclude_unset=True)
        return given | {name: given[name] or _NOTHING[name] for name in given.keys() & _NOTHING}


class Review(_Work):
    """What is left out stays as it is."""

    better_answer: str | None = Field(None, description="Null or empty removes it.")
    if_seq: int | None = Field(None, description="Refuse if the sender has edited it since.")
    if_better_answer_version: int | None = Field(
        None, description="Refuse to overwrite any other version of the better answer."
    )


class ReviewOfMany(_Work):
    """What is left out stays as it is."""

    ids: list[str] | None = Field(None, max_length=MAX_PAGE, description="In place of filters.")
    all: bool = Field(False, description="Needed to change all feedback, with no filter.")


class _Signed(Answer):
    by: str | None = None
    time: int | None = None


class Label(_Signed):
    name: str


class Comment(_Signed):
    text: str


class BetterAnswer(_Signed):
    text: str | None = Field(None, description="Absent where a reviewer removed it.")


class Feedback(Answer):
    id: str
    kind: Literal["rating", "remark"]
    session_id: str
    lifecycle_id: str
    format_version: int
    seq: int = Field(description="It rises with each of the sender's edits.")
    time: int
    message_id: str | None = None
    message_seq: int | None = Field(None, description="Absent if the rated message is not here.")
    own_id: str | None = None
    rating: Rating | None = None
    note: str | None = None
    category: str | None = None
    correction: str | None = Field(None, description="The rater's.")
    rater: str | None = None
    share: str | None = None
    shares: list[list[int]] = Field(description="Ranges of seqs, each as its first and its last.")
    model: str | None = None
    app: str | None = None
    app_version: str | None = None
    usage: dict[str, float]
    metadata: dict[str, str | float | bool]
    complete: bool = Field(description="All that its session's feedback shares is here.")
    maybe_replaced: bool = Field(description="A withheld rating may have been its edit.")
    state: State
    state_by: str | None = None
    state_at: int | None = None
    changed_since_state: bool = Field(description="An earlier version was resolved or ignored.")
    reviewed: bool = Field(description="This version has such a state, or it has a better answer.")
    assignee: str | None = None
    assignee_by: str | None = None
    assignee_at: int | None = None
    labels: list[str]
    labelled: list[Label] = Field(description="The labels, with who gave each and when.")
    comment: str | None = Field(None, description="The latest.")
    comment_count: int
    better_answer: str | None = Field(None, description="A reviewer's.")
    better_answer_by: str | None = None
    better_answer_at: int | None = None
    better_answer_version: int


class ListedFeedback(Feedback):
    excerpt: str | None = Field(None, description="The start of the rated message.")


class FeedbackPage(Answer):
    items: list[ListedFeedback]
    next: str | None = Field(None, description="Pass it as `after`. Absent on the last page.")


class FeedbackWithThreads(Feedback):
    comments: list[Comment]
    better_answers: list[BetterAnswer] = Field(description="Every version, oldest first.")


class Message(Answer):
    id: str
    seq: int
    role: str
    parts: list[dict[str, Any]]
    text: str
    time: int
    model: str | None = None
    own_id: str | None = None
    sources: list[dict[str, Any]] | None = None
    replaces: list[int] | None = None
    inherited: bool
    hidden: bool = Field(description="A later message replaced it.")
    withheld: str | None = Field(None, description="Why it has no content, or only raw data.")


class Gap(Answer):
    first: int
    last: int
    reason: Literal["missing", "not-shared", "withheld", "erased"]


class Conversation(Answer):
    messages: list[Message]
    gaps: list[Gap]
    earlier: int | None = Field(None, description="Pass it as `before`. Absent at the start.")
    later: int | None = Field(None, description="Pass it as `after`. Absent at the end.")


class SpanStatus(Answer):
    code: StatusCode
    message: str | None = None


class SpanEvent(Answer):
    name: str
    time_nanos: int
    attributes: dict[str, Any]


class Span(Answer):
    trace_id: str
    span_id: str
    parent_span_id: str | None = None
    name: str
    kind: SpanKind
    start_nanos: int
    end_nanos: int
    status: SpanStatus
    attributes: dict[str, Any]
    events: list[SpanEvent] | None = None
    scope: str | None = None
    inputs: list[int] | None = Field(None, description="Pairs of seqs, around what it read.")
    outputs: list[str] | None = Field(None, description="The ids of the messages it produced.")
    kept_home: list[str] | None = Field(None, description="The names of what its sender kept.")


class FeedbackInFull(FeedbackWithThreads):
    conversation: Conversation
    spans: list[Span] = Field(description="Behind the rated answer, in order of their start.")
    more_spans: int | None = Field(None, description="How many more there are than fit.")


class Changed(Answer):
    changed: int = Field(description="Feedback that was already so, or is gone, does not count.")


class Change(Answer):
    cursor: str
    kind: ChangeKind
    feedback_id: str | None = Field(None, description="Absent where messages were erased.")
    session_id: str | None = Field(None, description="Absent if a restore has lost the session.")
    lifecycle_id: str
    time: int
    context_only: bool = Field(description="Edited only in that more conversation has arrived.")


class ChangePage(Answer):
    items: list[Change]
    next: str = Field(description="Pass it as `after`, now or later.")
    restarted: bool | None = Field(
        None, description="`after` is from before a restore, so these are the first changes."
    )


class Problem(ProblemDocument):
    """RFC 9457. `current` comes with version-conflict."""

    current: Feedback | None = None
