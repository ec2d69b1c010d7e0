"""A pair of thumbs with a note, and the words for what became of them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from sayso.delivery.receipts import Receipt
from sayso.errors import ShareNotAllowed, TargetNotFound, VersionConflict
from sayso.feedback.items import FeedbackItem, Rating
from sayso.session import offers
from sayso.session.handle import Session
from sayso.session.offers import Offer
from sayso.settings import Share

_CHANGED = "What a rating sends has changed. Read the new sentence, and try again."
_FACTS_GO = (
    "The feedback includes what the app noted of the answer: its model, token counts and labels, "
    "and the app's name and version."
)
_STATES = {
    "saved": "saved here, not sent",
    "waiting": "waiting to be sent to {}",
    "sent": "sent to {}",
    "partial": "sent to {}, without part of the conversation",
    "failed": "not sent to {}",
    "cancelled": "cancelled",
}
_SUBJECTS = {"rating": "Rating", "withdrawal": "Withdrawal", "revocation": "Request to erase"}
_MARKUP = re.compile(r"[\\`*_\[\]<>$~|&]")


@dataclass(frozen=True)
class Thumb:
    """One person's rating of one answer. `shown` is the offer whose sentence they could read."""

    session: Session
    message_id: str
    rater: str | None
    share: Share | None
    shown: Offer | None
    through_seq: int | None = None

    def press(self, rating: Rating | None) -> None:
        """Make the stored rating what the person now sees. None withdraws it."""
        while True:
            item = self._item()
            with suppress(VersionConflict):
                if item and rating is None:
                    self.session.feedback.delete(
                        self.message_id, rater=self.rater, if_version=item.version
                    )
                elif rating and rating != (item and item.rating):
                    self._put(item, rating)
                return

    def write_note(self, note: str) -> None:
        """A blank note removes the one that is there."""
        item, text = self._item(), note if note.strip() else None
        if item is None:
            raise TargetNotFound("The rating was withdrawn.")
        if text != item.note:
            kept = {"category": item.category, "correction": item.correction}
            self._put(item, item.rating, note=text, **kept)

    def _item(self) -> FeedbackItem | None:
        return self.session.feedback.get(self.message_id, rater=self.rater)

    def _put(self, item: FeedbackItem | None, rating: Rating, **details: Any) -> None:
        offer = offers.for_answer(self.session, self.message_id, rater=self.rater, share=self.share)
        if self.shown is None or not self.shown.covers(offer):
            raise ShareNotAllowed(_CHANGED)
        self.session.feedback.put(
            self.message_id,
            rating,
            rater=self.rater,
            share=offer.share,
            through_seq=offer.through_seq if self.through_seq is None else self.through_seq,
            if_version=item.version if item else None,
            **details,
        )


@dataclass(frozen=True)
class Outcome:
    """What became of a rating, in Markdown. It is empty for an answer that was never rated."""

    words: str
    is_waiting: bool


def outcome(message_id: str, item: FeedbackItem | None, receipts: Sequence[Receipt]) -> Outcome:
    """`receipts` are one rater's, oldest first."""
    own = [receipt for receipt in receipts if receipt.message_id == message_id]
    is_private = item is not None and item.share == "none"
    if own and is_private:
        own += (r for r in receipts if r.kind == "revocation" and r.seq > own[-1].seq)
    latest = [receipt for receipt in own if receipt.seq == own[-1].seq]  # one for each destination
    words = ["Rating saved here, and private."] if is_private else []
    words += map(_words, latest)
    return Outcome(" ".join(words), any(receipt.state == "waiting" for receipt in latest))


def told(offer: Offer) -> str:
    """What a click sends. A thumb has no preview, so the facts that go with it are named here."""
    return f"{offer.sentence} {_FACTS_GO}" if offer.sends else offer.sentence


def refusal(error: Exception) -> str:
    return f"Not saved. {error}"


def _words(receipt: Receipt) -> str:
    destination = receipt.destination or ""
    state = _STATES[receipt.state].format(urlsplit(destination).netloc or destination)
    reason = f": {receipt.reason.rstrip('.')}" if receipt.reason else ""
    return _MARKUP.sub(r"\\\g<0>", f"{_SUBJECTS[receipt.kind]} {state}{reason}.")
