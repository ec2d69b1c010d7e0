"""`session.feedback`."""

import builtins
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from sayso import clock
from sayso.consent import holding, receipts, taking_out
from sayso.consent.acts import Acts
from sayso.consent.levels import is_narrower
from sayso.consent.taking_out import Wish
from sayso.consent.terms import Drafter, Terms
from sayso.errors import (
    HistoryChanged,
    InvalidInput,
    NoteBlank,
    NoteTooLarge,
    TargetNotFound,
    VersionConflict,
)
from sayso.feedback import facts, items
from sayso.feedback.items import CATEGORIES, RATINGS, Category, FeedbackItem, Rating
from sayso.host import Host
from sayso.log.catalog import Header
from sayso.log.model import Event
from sayso.log.raters import check_name
from sayso.log.store import Found, Log
from sayso.log.values import check_choice, check_id, check_seq, to_json, utf8_size
from sayso.settings import SHARE_LEVELS, Share

MAX_CORRECTION_BYTES = 64 * 1024
_COMMAND = re.compile(r"\s*/feedback(?:\s|\Z)", re.IGNORECASE)


class Feedback:
    """The ratings and remarks of one session. A call that returned is on disk.

    No call waits for the network. `through_seq`, from a preview, keeps later events home. `omit`
    names messages to leave out, and `mask` phrases to hide. Both hold for every later share too.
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
        omit: Iterable[str] | None = None,
        mask: Iterable[str] | None = None,
        if_version: str | None = None,
    ) -> FeedbackItem:
        """Set the whole rating of an assistant message, and share it at the level `share`.

        `if_version` is the version that you last saw, or None to create. With `share` omitted, an
        edit keeps its level and a new rating takes the setting. An unchanged value does nothing.
        Raises `ShareNotAllowed` if `share` is above the session's `max_share`.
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
        check_id(message_id, "The message id")
        wish = taking_out.read_wish(self._host.builder.masker, omit, mask)
        # Narrowing a rating must work while the app's `history` fails.
        asks_app = if_version is None or share not in ("none", "feedback")
        with self._writing(wish, asks_app=asks_app) as log:
            answer = rated_answer(log, message_id, through_seq)
            current = items.find(log, items.key_of(answer.id, rater))
            if if_version != (current and current.version):
                raise VersionConflict(current)
            drafter = self._drafter(log, wish)
            value["share"] = drafter.policy.rating_level(
                share, (current or self._host.policy).share
            )
            if current is None:
                now = clock.now()
                item = FeedbackItem(
                    **value,
                    message_id=answer.id,
                    own_id=answer.own_id,
                    rater=rater,
                    version=items.new_version(),
                    created_at=now,
                    updated_at=now,
                )
            elif replace(current, **value) == current:
                return current
            else:
                item = items.revised(current, **value)
            terms = drafter.terms(
                item.share, rater=rater, answer=answer.seq, through_seq=through_seq
            )
            holding.check_as_previewed(log, terms, answer.seq)
            event = self._save(log, item, current, answer, terms)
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

        Only the withdrawal is sent. A `share` adds conversation, up to the rating's own level.
        """
        check_options(rater, share, through_seq)
        check_id(message_id, "The message id")
        with self._host.writing(self._header, asks_app=share in ("turn", "session")) as log:
            current = items.of_message(log, message_id, rater)
            if current is None and if_version is not None:
                current = items.with_version(log, message_id, rater, if_version)
            if current is None:
                return
            if if_version != current.version:
                raise VersionConflict(current)
            key = items.key_of(current.message_id, rater)
            items.remove(log, key)
            if current.share == "none":
                return
            drafter = Drafter(log, self._host.policy)
            terms = drafter.terms(
                drafter.policy.withdrawal_level(share, current.share),
                rater=rater,
                answer=log.seq_of(current.message_id),
                through_seq=through_seq,
                is_rating=False,
            )
            holding.check_as_previewed(log, terms, None)
            event = self._acts(log).withdraw(key, rater, current.message_id, terms)
        self._announce(event)

    def record(
        self,
        text: str,
        *,
        category: Category | None = None,
        rater: str | None = None,
        share: Share | None = None,
        through_seq: int | None = None,
        omit: Iterable[str] | None = None,
        mask: Iterable[str] | None = None,
        idempotency_key: str | None = None,
    ) -> Event:
        """Leave a remark on the whole session. It cannot be edited, and is never private.

        A repeat of this rater's `idempotency_key` writes nothing and returns the first event. With
        another text or category it raises `InvalidInput`.
        """
        text = text.strip() if isinstance(text, str) else text
        _check_text(text, "The remark", self._host.max_note_bytes)
        check_options(rater, share, through_seq)
        given = {"text": text, "category": _checked_category(category), "rater": rater}
        data = {name: value for name, value in given.items() if value is not None}
        key = None if idempotency_key is None else self._remark_key(rater, idempotency_key)
        wish = taking_out.read_wish(self._host.builder.masker, omit, mask)
        with self._writing(wish, asks_app=share not in ("none", "feedback")) as log:
            drafter = self._drafter(log, wish)
            if key is not None and (seq := receipts.seq_of_key(log, key)) is not None:
                [event] = log.events(seq - 1, 1)
                if event.data != data:
                    raise InvalidInput("That idempotency key was used for a different remark.")
                return event
            level = drafter.policy.remark_level(share, self._host.policy.share)
            terms = drafter.terms(level, rater=rater, through_seq=through_seq, is_rating=False)
            holding.check_as_previewed(log, terms, None)
            about = facts.of_remark(log, terms.conversation.last_seq)
            event = self._acts(log).remark(data, rater, about, terms, key)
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
            event = self.record(text[match.end() :], rater=rater)
        except NoteBlank:
            return f"Nothing was saved for {session}. Usage: /feedback TEXT"
        except NoteTooLarge as error:
            return f"Nothing was saved for {session}. {error}"
        with self._host.reading(self._header) as log:
            *_, receipt = receipts.of_event(log, event.seq)
        return f"Feedback saved for {session}. {receipt.sentence}"

    def get(self, message_id: str, *, rater: str | None = None) -> FeedbackItem | None:
        """One rater's current rating of a message, or None."""
        check_options(rater, None, None)
        with self._host.reading(self._header) as log:
            return items.of_message(log, check_id(message_id, "The message id"), rater)

    def list(self) -> builtins.list[FeedbackItem]:
        """Every rater's current ratings, in order of first creation."""
        with self._host.reading(self._header) as log:
            return items.all_of(log)

    def _writing(self, wish: Wish, *, asks_app: bool) -> AbstractContextManager[Log]:
        return self._host.writing(
            self._header, asks_app=asks_app or bool(wish), reaches_imports=bool(wish)
        )

    def _drafter(self, log: Log, wish: Wish) -> Drafter:
        return Drafter(log, self._host.policy, taking_out.take_out(log, wish) if wish else None)

    def _save(
        self,
        log: Log,
        item: FeedbackItem,
        previous: FeedbackItem | None,
        answer: Found,
        terms: Terms,
    ) -> Event | None:
        """Store a rating's new version, and log the event that it makes, if any."""
        key, acts = items.key_of(item.message_id, item.rater), self._acts(log)
        event = logged_at = None
        if item.share != "none":
            narrows = previous is not None and is_narrower(item.share, previous.share)
            about = facts.of_rating(log, answer)
            event = acts.rate(key, item.rater, items.as_json(item), about, terms, narrows=narrows)
            logged_at = event.seq
        elif previous is not None and previous.share != "none":
            event = acts.make_private(key, item.rater, item.message_id, terms)
        else:
            log.touch()
        items.save(log, item, logged_at, is_new=previous is None)
        return event

    def _remark_key(self, rater: str | None, idempotency_key: str) -> str:
        """Each rater has keys of their own."""
        check_id(idempotency_key, "The idempotency key")
        return self._host.builder.keyed_hash("remark", to_json([rater, idempotency_key])[0])

    def _acts(self, log: Log) -> Acts:
        return Acts(log, self._header, self._host.policy)

    def _announce(self, event: Event | None) -> None:
        if event is not None:
            self._host.announce(self._header, event)


def rated_answer(log: Log, message_id: str, through_seq: int | None = None) -> Found:
    """After a preview, an own id must still mean the answer that it meant then."""
    found = log.find_message(message_id)
    if found is None:
        raise TargetNotFound(
            "The session has no assistant answer with that id. One that is still being written can "
            "be rated once it is recorded."
        )
    if not found.is_rateable:
        raise TargetNotFound(
            "That message cannot be rated. It is no assistant answer, or is empty, or was put in "
            "among earlier messages."
        )
    if found.id != message_id and through_seq is not None and found.seq > through_seq:
        raise HistoryChanged("That id now means a later answer than the preview's. Look again.")
    return found


def check_options(rater: str | None, share: Share | None, through_seq: int | None) -> None:
    if rater is not None:
        check_name(rater, "The rater")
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
