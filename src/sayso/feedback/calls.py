"""`session.feedback`."""

import builtins
import re
from dataclasses import replace
from typing import Any

from sayso import clock
from sayso.errors import NoteBlank, NoteTooLarge, TargetNotFound, VersionConflict
from sayso.feedback import items
from sayso.feedback.consent import Consent
from sayso.feedback.items import CATEGORIES, RATINGS, Category, FeedbackItem, Rating
from sayso.host import Host
from sayso.log.catalog import Header
from sayso.log.model import Event
from sayso.log.store import Log
from sayso.log.values import check_choice, check_id, check_seq, utf8_size
from sayso.settings import SHARE_LEVELS, Share

MAX_CORRECTION_BYTES = 64 * 1024
_COMMAND = re.compile(r"\s*/feedback(?:\s|\Z)", re.IGNORECASE)


class Feedback:
    """The ratings and remarks of one session. A call that returned is on disk.

    No call waits for the network. `through_seq`, from a preview, keeps later events home.
    """

    def __init__(self, host: Host, header: Header) -> None:
        self._host = host
        self._header = header

    def put(
        self,
        message_id: str,
        rating: Rating,
        *,
        note: str | None = None,
        category: Category | None = None,
        correction: str | None = None,
        rater: str | None = None,
        share: Share | None = None,
        through_seq: int | None = None,
        if_version: str | None = None,
    ) -> FeedbackItem:
        """Set the whole rating of an assistant message, and share it at the level `share`.

        `if_version` is the version that you last saw, or None to create. With `share` omitted, an
        edit keeps its level and a new rating takes the setting. An unchanged value does nothing.
        """
        if note is not None:
            _check_text(note, "The note", self._host.max_note_bytes)
        if correction is not None:
            _check_text(correction, "The correction", MAX_CORRECTION_BYTES)
        check_options(rater, share, through_seq)
        value: dict[str, Any] = {
            "rating": check_choice(rating, RATINGS, "The rating"),
            "note": note,
            "category": _checked_category(category),
            "correction": correction,
        }
        key = items.key_of(check_id(message_id, "The message id"), rater)
        with self._host.gate.write() as connection:
            log = Log.lock(connection, self._header.lifecycle_id)
            turn = rated_turn(log, message_id)
            current = items.find(log, key)
            if if_version != (current and current.version):
                raise VersionConflict(current)
            value["share"] = share or (current or self._host.policy).share
            if current is None:
                now = clock.now()
                item = FeedbackItem(
                    **value,
                    message_id=message_id,
                    rater=rater,
                    version=items.new_version(),
                    created_at=now,
                    updated_at=now,
                )
            elif replace(current, **value) == current:
                return current
            else:
                item = items.revised(current, **value)
            event = self._consent(log, through_seq).put(item, current, turn)
        self._announce(event)
        return item

    def delete(
        self,
        message_id: str,
        *,
        rater: str | None = None,
        share: Share | None = None,
        through_seq: int | None = None,
        if_version: str | None = None,
    ) -> None:
        """Withdraw a rating and cancel its unsent grants. Does nothing if there is none.

        The withdrawal is shared at the rating's own level, or at `share` if that is narrower.
        Pass `share="feedback"` to send no more of the conversation.
        """
        check_options(rater, share, through_seq)
        key = items.key_of(check_id(message_id, "The message id"), rater)
        with self._host.gate.write() as connection:
            log = Log.lock(connection, self._header.lifecycle_id)
            current = items.find(log, key)
            if current is None:
                return
            if if_version != current.version:
                raise VersionConflict(current)
            event = self._consent(log, through_seq).delete(current, share)
        self._announce(event)

    def record(
        self,
        text: str,
        *,
        category: Category | None = None,
        rater: str | None = None,
        share: Share | None = None,
        through_seq: int | None = None,
    ) -> Event:
        """Leave a remark on the whole session. It cannot be edited, and is never private."""
        text = text.strip() if isinstance(text, str) else text
        _check_text(text, "The remark", self._host.max_note_bytes)
        check_options(rater, share, through_seq)
        data = {"text": text, "category": _checked_category(category), "rater": rater}
        with self._host.gate.write() as connection:
            log = Log.lock(connection, self._header.lifecycle_id)
            event = self._consent(log, through_seq).remark(
                {name: value for name, value in data.items() if value is not None},
                remark_level(share or self._host.policy.share),
            )
        self._announce(event)
        return event

    def command(self, text: str, *, rater: str | None = None) -> str | None:
        """Handle `/feedback TEXT` typed in a chat box. Returns None for any other input.

        Otherwise returns what to show the person: what will be shared, or why nothing was saved.
        """
        utf8_size(text, "The input")
        if not (match := _COMMAND.match(text)):
            return None
        session = f"session {self._header.id}"
        try:
            self.record(text[match.end() :], rater=rater)
        except NoteBlank:
            return f"Nothing was saved for {session}. Usage: /feedback TEXT"
        except NoteTooLarge as error:
            return f"Nothing was saved for {session}. {error}"
        policy = self._host.policy
        with self._host.gate.read() as connection:
            share_from = Log.read(connection, self._header.lifecycle_id).share_from
        what_goes = policy.describe(remark_level(policy.share), share_from)
        return f"Feedback saved for {session}. {what_goes}"

    def get(self, message_id: str, *, rater: str | None = None) -> FeedbackItem | None:
        """One rater's current rating of a message, or None."""
        check_options(rater, None, None)
        key = items.key_of(check_id(message_id, "The message id"), rater)
        with self._host.gate.read() as connection:
            return items.find(Log.read(connection, self._header.lifecycle_id), key)

    def list(self) -> builtins.list[FeedbackItem]:
        """Every rater's current ratings, in order of first creation."""
        with self._host.gate.read() as connection:
            return items.all_of(Log.read(connection, self._header.lifecycle_id))

    def _consent(self, log: Log, through_seq: int | None) -> Consent:
        return Consent(log, self._header, self._host.policy, through_seq)

    def _announce(self, event: Event | None) -> None:
        if event is not None:
            self._host.announce(self._header, event)


def remark_level(share: Share) -> Share:
    return "feedback" if share == "none" else share


def rated_turn(log: Log, message_id: str) -> tuple[int, int]:
    turn = log.find_rateable(message_id)
    if turn is None:
        raise TargetNotFound("The session has no assistant answer with that id.")
    return turn


def check_options(rater: str | None, share: Share | None, through_seq: int | None) -> None:
    if rater is not None:
        check_id(rater, "The rater")
    if share is not None:
        check_choice(share, SHARE_LEVELS, "share")
    if through_seq is not None:
        check_seq(through_seq, "through_seq", lowest=-1)


def _checked_category(category: Category | None) -> Category | None:
    return None if category is None else check_choice(category, CATEGORIES, "The category")


def _check_text(text: str, what: str, max_bytes: int) -> None:
    size = utf8_size(text, what)
    if not text.strip():
        raise NoteBlank(f"{what} is blank.")
    if size > max_bytes:
        raise NoteTooLarge(max_bytes, size)
