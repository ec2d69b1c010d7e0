"""What the inbox's calls take and return. Times are epoch milliseconds, and days are UTC."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, get_args

from sayso.log.model import Message

State = Literal["open", "resolved", "ignored"]
Format = Literal["jsonl", "kto", "dpo", "sft", "csv", "eval"]
# The gravest first.
StaleReason = Literal["erased", "withdrawn", "replaced", "unknown", "maybe-replaced"]
ChangeKind = Literal["arrived", "edited", "withdrawn", "reviewed", "erased"]
TargetKind = Literal["phoenix", "mlflow", "langfuse", "otlp", "webhook", "slack"]
STATES: tuple[State, ...] = get_args(State)
FORMATS: tuple[Format, ...] = get_args(Format)

Span = tuple[int, int]  # first and last seq
Fact = str | int | float | bool

_Z = 1.959964  # standard deviations that hold 95%


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Which feedback to take. What is left out, or empty, matches everything."""

    rating: str | None = None  # positive, negative, or remark
    category: str | None = None
    model: str | None = None
    app: str | None = None
    app_version: str | None = None
    state: str | None = None
    since: date | None = None
    until: date | None = None  # inclusive
    search: str | None = None  # every word must be in the note or the conversation
    session: str | None = None  # a session id or a lifecycle id
    own_id: str | None = None  # the app's own id for the rated message
    metadata: Mapping[str, Fact] = field(default_factory=dict, hash=False)  # all must match
    rater: str | None = None  # as in `Feedback.rater`
    label: str | None = None
    assignee: str | None = None
    unassigned: bool | None = None
    reviewed: bool | None = None  # as in `Feedback.reviewed`
    changed_since_state: bool | None = None  # as in `Feedback.changed_since_state`


@dataclass(frozen=True, kw_only=True)
class ReceivedSession:
    """A session as far as it has arrived. `missing` and `withheld` make it incomplete."""

    session_id: str
    lifecycle_id: str
    format_version: int
    events: int
    complete: bool
    missing: tuple[Span, ...]
    withheld: tuple[Span, ...]
    ratings: int
    remarks: int
    parent_id: str | None
    seed_length: int | None
    app: str | None
    app_version: str | None
    cwd: str | None
    received_at: int
    erased_below: int  # everything before this seq was revoked, erased or pruned
    erased: bool  # nothing is left but the tombstone


@dataclass(frozen=True)
class Label:
    """A label on a piece of feedback, with who gave it and when."""

    name: str
    by: str | None
    time: int


@dataclass(frozen=True)
class Comment:
    """`by` is None if no name was given. A comment from before there were names has no time."""

    text: str
    by: str | None
    time: int | None


@dataclass(frozen=True)
class BetterAnswer:
    """One version of a better answer. `text` is None where a reviewer removed it."""

    text: str | None
    by: str | None
    time: int


@dataclass(frozen=True, kw_only=True)
class Feedback:
    """A current rating, or a remark, whose text is in `note`. `id` stays the same under edits.

    Each `…_by` and `…_at` says who last changed that part of the team's work, and when.
    """

    id: str
    kind: Literal["rating", "remark"]
    session_id: str
    lifecycle_id: str
    format_version: int
    seq: int
    time: int
    message_id: str | None
    message_seq: int | None  # None if the rated message is not here
    rating: str | None
    note: str | None
    category: str | None
    correction: str | None
    rater: str | None
    share: str | None
    shares: tuple[Span, ...]
    model: str | None
    app: str | None
    app_version: str | None
    state: State
    comment: str | None  # the latest
    complete: bool  # of its session
    maybe_replaced: bool = False  # a later rating was withheld, and may have been this one's edit
    own_id: str | None = None  # the app's own id for the rated message
    usage: Mapping[str, float] = field(default_factory=dict, hash=False)
    metadata: Mapping[str, Fact] = field(default_factory=dict, hash=False)
    state_by: str | None = None
    state_at: int | None = None
    changed_since_state: bool = False  # its sender changed it after it was resolved or ignored
    assignee: str | None = None
    assignee_by: str | None = None
    assignee_at: int | None = None
    labels: tuple[str, ...] = ()
    labelled: tuple[Label, ...] = ()  # the same, with who and when
    better_answer: str | None = None
    better_answer_by: str | None = None
    better_answer_at: int | None = None
    better_answer_version: int = 0
    comment_count: int = 0
    reviewed: bool = False  # this version is resolved or ignored, or it has a better answer


@dataclass(frozen=True)
class Change:
    """An entry of the feed. It says what to read again, and `time` is when it was committed.

    An erasure gives one for each piece of feedback that it takes and then, if it takes any of the
    conversation, one without a `feedback_id`.
    """

    cursor: str
    kind: ChangeKind
    feedback_id: str | None
    session_id: str | None  # None for a session that was lost when a backup was restored
    lifecycle_id: str
    time: int
    context_only: bool = False  # `edited` only in that more of its conversation has arrived


@dataclass(frozen=True)
class ChangePage:
    """Pass `next` as `after`, now or later, for the changes that follow these."""

    items: tuple[Change, ...]
    next: str
    restarted: bool = False  # `after` is from before a restore, so these are the first changes


@dataclass(frozen=True)
class StaleRow:
    """A row of an earlier export that should go from your copies. `line` counts from 1."""

    id: str
    reason: StaleReason
    line: int


@dataclass(frozen=True)
class QueuePage:
    """Feedback, newest first. Pass `older` as `after`, or `newer` as `before`, to turn the page."""

    items: tuple[Feedback, ...]
    older: str | None
    newer: str | None
    excerpts: Mapping[str, str]  # the start of each rated message, by feedback id


@dataclass(frozen=True)
class ReceivedMessage(Message):
    """A message in the log's order. `withheld` is why it has no content, or only raw data."""

    inherited: bool = False
    hidden: bool = False  # a later message replaced it
    withheld: str | None = None


@dataclass(frozen=True)
class Gap:
    """Events that are not here. `missing` ones were shared but have not arrived."""

    first: int
    last: int
    reason: Literal["missing", "not-shared", "withheld", "erased"]


@dataclass(frozen=True)
class Conversation:
    """A window on a session. Pass `earlier` as `before`, or `later` as `after`, to move it."""

    session: ReceivedSession
    entries: tuple[ReceivedMessage | Gap, ...]
    feedback: tuple[Feedback, ...]  # on or among these entries, oldest first
    earlier: int | None
    later: int | None


@dataclass(frozen=True)
class Tally:
    """Counts for one day (`2025-01-31`), model, version, category or value. None: not stated."""

    label: str | None
    positive: int
    negative: int
    remarks: int

    @property
    def negative_share(self) -> float | None:
        """Of the ratings, from 0 to 1."""
        ratings = self.positive + self.negative
        return self.negative / ratings if ratings else None

    @property
    def negative_interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval for that share, which holds for few ratings too."""
        if not (ratings := self.positive + self.negative):
            return None
        middle = self.negative + _Z**2 / 2
        reach = _Z * math.sqrt(self.negative * self.positive / ratings + _Z**2 / 4)
        low, high = ((middle + side * reach) / (ratings + _Z**2) for side in (-1, 1))
        return low if self.negative else 0.0, high if self.positive else 1.0


@dataclass(frozen=True)
class Overview:
    """`by_day` has the days with feedback, in order. The others have the largest groups first."""

    total: Tally
    by_state: Mapping[State, int]
    by_day: tuple[Tally, ...]
    by_model: tuple[Tally, ...]
    by_app_version: tuple[Tally, ...]
    by_category: tuple[Tally, ...]
    by_metadata: tuple[Tally, ...] = ()  # by the values of the key that was asked for
    by_label: tuple[Tally, ...] = ()  # feedback counts under each of its labels
    changed_since_state: int = 0  # how much of the resolved and ignored feedback


@dataclass(frozen=True)
class IngestKey:
    """`rate_limit` is in requests a minute. The key itself is shown once and never stored."""

    name: str
    rate_limit: int
    created_at: int
    used_at: int | None
    revoked: bool


@dataclass(frozen=True)
class StuckSession:
    lifecycle_id: str
    error: str


@dataclass(frozen=True, kw_only=True)
class ForwardTarget:
    """`state` is `ok`, `failing`, or `unserved` while no running inbox can serve it."""

    name: str
    kind: TargetKind
    url: str  # no more than the origin of a secret one
    has_secret_url: bool
    project: str | None
    state: Literal["ok", "failing", "unserved"]
    waiting: int  # sessions that it is behind on
    lag_seconds: float  # how long the oldest of them has waited
    stuck: int  # those of them that have failed, and are tried again
    stuck_sessions: tuple[StuckSession, ...]  # the first few
    unconfirmed: int  # what may be lost, and cannot be sent again without repeating it
    last_error: str | None
    last_error_at: int | None


@dataclass(frozen=True)
class RemovedTarget:
    """What may be left at a target, and how many sessions it was still behind on."""

    name: str
    kind: TargetKind
    traces: int
    feedback: int
    waiting: int
