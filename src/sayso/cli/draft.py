"""Feedback that is not saved yet, and how it is saved."""

from dataclasses import dataclass, field
from typing import Any

from sayso.feedback.items import Category, FeedbackItem, Rating
from sayso.log.model import Event, Message
from sayso.session.handle import Session
from sayso.settings import Share


@dataclass(frozen=True)
class Outcome:
    saved: FeedbackItem | Event
    previous: FeedbackItem | None
    seq: int | None  # of its receipts, if it has any


@dataclass
class Draft:
    """A rating of `message_id` or, without a `rating`, a remark whose text is the `note`."""

    message_id: str | None = None
    rating: Rating | None = None
    category: Category | None = None
    note: str | None = None
    correction: str | None = None
    rater: str | None = None
    share: Share | None = None
    omit: list[str] = field(default_factory=list)
    mask: list[str] = field(default_factory=list)

    @property
    def rated_id(self) -> str | None:
        return self.message_id if self.rating else None

    def scope(self) -> dict[str, Any]:
        """The options that decide what leaves. The preview and the feedback get the same."""
        return {"share": self.share, "rater": self.rater, "omit": self.omit, "mask": self.mask}

    def current(self, session: Session) -> FeedbackItem | None:
        """The rating that this one would replace."""
        if self.rated_id is None:
            return None
        return session.feedback.get(self.rated_id, rater=self.rater)

    def save(self, session: Session, previous: FeedbackItem | None, **agreed: Any) -> Outcome:
        """`agreed` holds it to a preview."""
        options: dict[str, Any] = self.scope() | agreed | {"category": self.category}
        if self.rating is None or self.message_id is None:
            event = session.feedback.record(self.note or "", **options)
            return Outcome(event, None, event.seq)
        item = session.feedback.put(
            self.message_id,
            self.rating,
            note=self.note,
            correction=self.correction,
            if_version=previous.version if previous else None,
            **options,
        )
        return Outcome(item, previous, latest_act(session, item, previous))


def last_answer(messages: list[Message]) -> Message | None:
    answers = [
        m for m in messages if m.role == "assistant" and m.replaces is None and m.before is None
    ]
    return next((m for m in reversed(answers) if m.text), answers[-1] if answers else None)


def latest_act(session: Session, *versions: FeedbackItem | None) -> int | None:
    """The seq of a rating's latest receipt. One that was private all along has none."""
    for item in versions:
        if item and item.share != "none":
            receipts = session.sharing.receipts(rater=item.rater)
            return max((r.seq for r in receipts if r.message_id == item.message_id), default=None)
    return None
