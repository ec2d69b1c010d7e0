"""One open page of a Gradio app: its clicks, and what it is shown in return."""

import secrets
import threading
from dataclasses import dataclass, field
from typing import Any

import gradio as gr

from sayso.errors import SaysoError, TargetNotFound
from sayso.feedback.items import FeedbackItem, Rating
from sayso.formats.parts import text_of
from sayso.formats.turn import Turn
from sayso.integrations._gradio_chat import Chat, Options
from sayso.integrations._gradio_history import (
    end_of_replies,
    questions,
    shown_text,
    through_last_question,
)
from sayso.integrations._gradio_screen import Report, Screen
from sayso.integrations._thumbs import Thumb, outcome, refusal, told
from sayso.session import offers
from sayso.session.offers import Offer

NOT_RECORDED = "This answer was not recorded."
_MOVED_ON = "The chat changed before the rating could be saved."
_WAITS = "The rating is saved when the answer is finished. Press the thumb again to cancel."
_LEFTOVERS = "The app brought back a chat that you cleared. It cannot be rated, and is not sent."
_THUMBS = {"positive": "Like", "negative": "Dislike"}


@dataclass(frozen=True)
class _Click:
    """A thumb or a note, with the chat and the offer that were on screen."""

    rating: Rating | None
    note: str | None
    turns: list[Turn]
    shown: Offer | None
    was_writing: bool


@dataclass
class View:
    """What the page is to show. `thumbs` has an entry for each of the assistant's bubbles."""

    number: int
    offer: int
    sentence: str
    emptied: int | None
    is_whole: bool
    token: str
    thumbs: list[dict[str, Any] | None] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    noted: tuple[int, FeedbackItem] | None = None  # the answer's number, and its rating
    is_delivering: bool = False
    mark: str | None = None

    def for_browser(self) -> dict[str, Any]:
        names = ("number", "offer", "emptied", "token", "thumbs", "mark")
        return {name: getattr(self, name) for name in names} | {"isWhole": self.is_whole}


class Page:
    """Hold `lock` around each report and the view that answers it."""

    def __init__(self, options: Options, request: gr.Request, *, is_grouped: bool) -> None:
        self.lock = threading.Lock()
        self.chat = Chat(options, request)
        self.screen = Screen(is_grouped=is_grouped)
        self._options = options
        self._reports = self._views = self._offer_number = 0
        self._emptied: int | None = None
        self._followed: list[Turn] | None = None  # what the session last heard of this page
        self._offers: dict[int, Offer] = {}  # all that the page was shown, by number
        self._clicks: dict[int, _Click] = {}  # by bubble, until their answer is whole
        self._noted: int | None = None  # the bubble that the note is about
        self._notice = ""

    def see(self, report: Report) -> None:
        """Take in what the browser shows, unless a later report has overtaken this one."""
        if report.number <= self._reports:
            return
        if self._emptied is not None and report.emptied > self._emptied:
            self._leave(report)
        self._reports, self._emptied = report.number, report.emptied
        self._views = max(self._views, report.view)  # the server may have restarted since
        before = self.screen.turns
        self.screen.show(report, self._views + 1)
        if self.screen.turns != before:
            self._note_change(before, report)
        self._follow(report)
        self._save_clicks()

    def clear(self, report: Report) -> None:
        """The page may or may not have reported already that the chat was emptied."""
        if report.emptied > (self._emptied or 0) or not self.chat.has_left:
            self._leave(report)
        self.chat.clear()
        self.see(report)

    def press(self, report: Report, bubble: int | None, rating: Rating | None) -> None:
        self._click(report, bubble, rating, None)

    def write_note(self, report: Report, note: str) -> None:
        self._click(report, self._noted, None, note)

    def view(self) -> View:
        session, rater = self.chat.existing_session(), self.chat.request.username
        stored = self.chat.find(self.screen.turns).messages
        answers = {bubble: stored[at] for bubble, at in self.screen.bubbles.items()}
        self._views += 1
        offer = self._offer([answer.id for answer in answers.values() if answer])
        if offer != self._offers.get(self._offer_number):
            self._offer_number = secrets.randbits(48)  # no page of an earlier process shows it
            self._offers[self._offer_number] = offer
        is_whole, token = self.screen.is_whole, self.chat.token
        view = View(self._views, self._offer_number, told(offer), self._emptied, is_whole, token)
        ratings = session.feedback.list() if session else []
        items = {item.message_id: item for item in ratings if item.rater == rater}
        receipts = session.sharing.receipts(rater=rater) if session else []

        rated: dict[int, tuple[int, FeedbackItem]] = {}
        for number, (bubble, answer) in enumerate(answers.items(), 1):
            item = items.get(answer.id) if answer else None
            view.thumbs.append(self._thumb(bubble, item))
            if item:
                rated[bubble] = (number, item)
            if bubble in self._clicks and self._clicks[bubble].was_writing:
                view.lines.append(f"Answer {number}: {_WAITS}")
            elif answer and (became := outcome(answer.id, item, receipts)).words:
                view.lines.append(f"Answer {number}: {became.words}")
                view.is_delivering |= became.is_waiting
        if self._noted not in rated and self._noted not in self._clicks:
            self._noted = max(rated, default=None)
        view.noted = None if self._noted is None else rated.get(self._noted)
        view.lines += filter(None, [self._notice, _LEFTOVERS if self.screen.has_leftovers else ""])
        if any(stored):
            view.mark = self.chat.mark(self.screen.finished)
        return view

    def _leave(self, report: Report) -> None:
        self._emptied = max(self._emptied or 0, report.emptied)
        self.chat.leave()
        self.screen.empty(is_writing=report.is_writing)
        self._clicks, self._noted, self._followed, self._notice = {}, None, None, ""

    def _note_change(self, before: list[Turn], report: Report) -> None:
        asked = questions(before)
        is_another_chat = not any(question in asked for question in questions(self.screen.turns))
        if is_another_chat and self.chat.has_own_session:
            if asked:
                self.chat.leave()
            self.chat.reopen(self.screen.turns, report.chats)
            self._followed = None
        elif asked and self._followed is None:
            self._followed = before

    def _follow(self, report: Report) -> None:
        """Merely opening a chat changes no session, since another tab may be further on."""
        followed, finished = self._followed, self.screen.finished
        if followed is None or followed == finished:
            return
        is_known = self.screen.is_whole or report.is_writing
        if not is_known and questions(finished) == questions(followed):
            return  # the next report tells whether the last answer is whole
        asked = through_last_question(finished)
        if followed[-1:] == asked[-1:] and asked not in (followed, finished):
            # Together, a deleted first exchange and the end of an answer would read as a window.
            self.chat.follow(followed, asked)
            followed = asked
        self.chat.follow(followed, finished)
        self._followed = finished

    def _click(
        self, report: Report, bubble: int | None, rating: Rating | None, note: str | None
    ) -> None:
        self.see(report)
        self._notice = ""
        if report.emptied != self._emptied:
            self._notice = refusal(TargetNotFound(_MOVED_ON))
        elif bubble is not None and bubble in self.screen.bubbles:
            turns, shown = self.screen.read(report.history), self._offers.get(report.offer or 0)
            self._clicks[bubble] = _Click(rating, note, turns, shown, report.is_writing)
            self._noted = bubble
            self._save_clicks()

    def _save_clicks(self) -> None:
        for bubble, click in list(self._clicks.items()):
            try:
                turns = self._turns_to_share(bubble, click)
                if turns is None:
                    continue
                self._save(bubble, click, turns)
            except SaysoError as error:
                self._notice = refusal(error)
            del self._clicks[bubble]

    def _turns_to_share(self, bubble: int, click: _Click) -> list[Turn] | None:
        """The chat as it was at the click, with no half of an answer. None while that must wait."""
        now, asked = self.screen.turns, through_last_question(click.turns)
        if now[: len(asked)] != asked or bubble not in self.screen.bubbles:
            raise TargetNotFound(_MOVED_ON)
        answered = now[: end_of_replies(now, len(asked))]
        is_whole = self.screen.is_whole or len(answered) < len(now)
        if click.rating is None and click.note is None:  # a withdrawal shares none of it
            return now
        if is_whole and answered == click.turns:
            return answered
        if bubble < len(asked):
            return asked if is_whole or click.was_writing or answered != click.turns else None
        if not (click.was_writing or _grew(click.turns, answered)):
            raise TargetNotFound(_MOVED_ON)
        return answered if is_whole else None

    def _save(self, bubble: int, click: _Click, turns: list[Turn]) -> None:
        at = self.screen.bubbles[bubble]
        is_withdrawal = click.rating is None and click.note is None
        if not (turns[at].parts or is_withdrawal):
            raise TargetNotFound(NOT_RECORDED)
        found = self.chat.find(turns) if is_withdrawal else self.chat.record(turns)
        if (answer := found.messages[at]) is None or not answer.parts:
            if is_withdrawal:
                return
            raise TargetNotFound(NOT_RECORDED)
        rater, share = self.chat.request.username, self._options.share
        thumb = Thumb(self.chat.session(), answer.id, rater, share, click.shown, found.through_seq)
        if click.note is None:
            thumb.press(click.rating)
        else:
            thumb.write_note(click.note)

    def _offer(self, message_ids: list[str]) -> Offer:
        session, share = self.chat.existing_session(), self._options.share
        if session is None:
            return offers.for_new_session(self._options.sayso.sessions, share=share)
        rater, is_open = self.chat.request.username, not self.screen.is_whole
        return offers.for_any_answer(
            session, message_ids, rater=rater, share=share, awaits_answer=is_open
        )

    def _thumb(self, bubble: int, item: FeedbackItem | None) -> dict[str, Any] | None:
        click = self._clicks.get(bubble)
        saved = item.rating if item else None
        rating = click.rating if click and click.rating else saved
        if rating is None:
            return None
        at = self.screen.bubbles[bubble]
        text = shown_text(self.screen.history[at])
        return {"index": at, "text": text, "isGrowing": bool(click), "thumb": _THUMBS[rating]}


def _grew(before: list[Turn], after: list[Turn]) -> bool:
    old, new = ("".join(text_of(turn.parts) for turn in turns) for turns in (before, after))
    return new.startswith(old)
