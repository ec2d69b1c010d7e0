"""Turn the thumbs of a Gradio chatbot into ratings."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from weakref import WeakValueDictionary

import gradio as gr
from gradio.context import Context

from sayso.app import Sayso
from sayso.feedback.calls import check_options
from sayso.feedback.items import Rating
from sayso.integrations._gradio_chat import Chat, Options
from sayso.integrations._gradio_history import (
    History,
    answers_by_bubble,
    through_last_question,
    turn_of,
)
from sayso.integrations._gradio_page import NOT_RECORDED, Page, View
from sayso.integrations._gradio_queue import is_being_written, queued_writers
from sayso.integrations._gradio_screen import Report
from sayso.integrations._thumbs import Thumb
from sayso.session import offers
from sayso.session.handle import Session
from sayso.settings import Share

__all__ = ["ChatFeedback"]

_RATINGS: dict[object, Rating] = {True: "positive", False: "negative"}
_UNSEEN: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
_WHILE_WRITING = "An answer that is still being written is rated once it is finished."
# Seconds until a page reports again.
_TO_CONFIRM, _WHILE_BUSY, _AT_MOST = 0.1, 0.5, 30.0


class ChatFeedback:
    """Ratings and notes for one `gr.Chatbot`, by the logged-in user if there is one.

    A click records what the chatbot shows, with `model` on the answers, then rates it. With
    `record=False` the app syncs its own, fuller history to `session(request)`, and a click finds
    the answer there by its text. `session_id` names a request's session; by default each chat has
    its own.
    """

    def __init__(
        self,
        sayso: Sayso,
        *,
        share: Share | None = None,
        model: str | None = None,
        record: bool = True,
        session_id: Callable[[gr.Request], str] | None = None,
    ) -> None:
        check_options(None, share, None)
        self._options = Options(sayso, share, model, record, session_id)
        self._is_grouped = True
        # Gradio's state holds each page, and lets go of it some time after it is closed.
        self._pages: WeakValueDictionary[str | None, Page] = WeakValueDictionary()

    def attach(self, chatbot: gr.Chatbot) -> None:
        """Inside `gr.Blocks`: follow the chat and its thumbs, and show what a click sends.

        Call it after wiring the events that write to the chatbot, so that Clear can stop them.
        """
        self._is_grouped = chatbot.group_consecutive_messages
        _Panel(chatbot, self._page).wire()

    def session(self, request: gr.Request) -> Session:
        """The session that this page's ratings go to."""
        return self._chat(request).session()

    def on_like(self, history: History, like: gr.LikeData, request: gr.Request) -> None:
        """The handler of the like event alone. Anything but a thumb withdraws the rating."""
        bubbles = answers_by_bubble(history, is_grouped=self._is_grouped)
        if not isinstance(like.index, int) or like.index not in bubbles:
            return
        turns, at = [turn_of(message) for message in history], bubbles[like.index]
        if is_being_written(like.target, request):
            turns = through_last_question(turns)
        if at >= len(turns):
            raise gr.Error("This answer is still being written, so the rating was not saved.")
        chat, rater, share = self._chat(request), request.username, self._options.share
        found = chat.record(turns)
        if (answer := found.messages[at]) is None or not answer.parts:
            raise gr.Error(f"{NOT_RECORDED} The rating was not saved.")
        session = chat.session()
        offer = offers.for_answer(session, answer.id, rater=rater, share=share)
        thumb = Thumb(session, answer.id, rater, share, offer, found.through_seq)
        thumb.press(_RATINGS.get(like.liked))

    def _chat(self, request: gr.Request) -> Chat:
        page = self._pages.get(request.session_hash)
        return Chat(self._options, request, page.chat.token if page else None)

    def _page(self, request: gr.Request) -> Page:
        new = Page(self._options, request, is_grouped=self._is_grouped)
        return self._pages.setdefault(request.session_hash, new)


@dataclass
class _Visit:
    """Gradio's state for one page."""

    page: Page | None = None
    noted: object = None  # what the note box was last filled for
    pause: float = _WHILE_BUSY


class _Panel:
    """The components under a chatbot, and their events."""

    def __init__(self, chatbot: gr.Chatbot, open_page: Callable[[gr.Request], Page]) -> None:
        self._chatbot = chatbot
        self._open_page = open_page
        self._sentence = gr.Markdown(latex_delimiters=[])
        self._status = gr.Markdown(latex_delimiters=[], line_breaks=True)
        self._note = gr.Textbox(
            placeholder="It goes with your rating.", submit_btn="Save note", visible=False
        )
        self._view = gr.JSON(None, visible="hidden")
        self._changes = gr.Number(0, visible="hidden")
        self._timer = gr.Timer(active=False)
        self._visit = gr.State(_Visit())

    def wire(self) -> None:
        chatbot, shown = self._chatbot, [self._chatbot, self._view]
        inputs = [*shown, self._visit]
        outputs = [self._view, self._sentence, self._status, self._note, self._timer]
        to_server: dict[str, Any] = {"outputs": outputs, "js": self._js("report"), **_UNSEEN}
        # One at a time and none dropped, so that the last of several quick clicks stands.
        lane = {"concurrency_id": f"sayso-{id(self)}", "concurrency_limit": 1}
        in_order: dict[str, Any] = {"trigger_mode": "multiple", **lane, **to_server}

        def in_browser(event: Callable[..., Any], function: str, output: Any) -> Any:
            return event(None, shown, output, js=self._js(function), **_UNSEEN)

        chatbot.clear(None, cancels=queued_writers(chatbot), **_UNSEEN)
        in_browser(chatbot.clear, "keepClear", chatbot)
        chatbot.clear(self._on_clear, inputs, **in_order)
        liked = chatbot.like(self._on_like, inputs, **in_order)
        in_browser(in_browser(liked.then, "liftThumbs", chatbot).then, "draw", chatbot)
        self._note.submit(self._on_note, [*inputs, self._note], **in_order)

        in_browser(chatbot.change, "countChanges", self._changes)
        in_browser(chatbot.change, "draw", chatbot)
        in_browser(self._view.change, "draw", chatbot)
        in_browser(self._view.change, "rememberChat", None)
        self._changes.change(self._on_report, inputs, **in_order)
        self._timer.tick(self._on_report, inputs, concurrency_limit=None, **to_server)
        if Context.root_block is not None:
            Context.root_block.load(self._on_report, inputs, **in_order)

    def _js(self, function: str) -> str:
        source = files(__package__).joinpath("_gradio_browser.js").read_text("utf-8")
        browser = f'(window["sayso-{id(self)}"] ??= ({source})())'
        return f"(history, ...others) => {browser}.{function}(history ?? [], ...others)"

    def _on_report(self, history: History, seen: Any, visit: _Visit, request: gr.Request) -> Any:
        return self._answer(history, seen, visit, request, Page.see)

    def _on_clear(self, history: History, seen: Any, visit: _Visit, request: gr.Request) -> Any:
        return self._answer(history, seen, visit, request, Page.clear)

    def _on_like(
        self, history: History, seen: Any, visit: _Visit, like: gr.LikeData, request: gr.Request
    ) -> Any:
        def press(page: Page, report: Report) -> None:
            bubble = like.index if isinstance(like.index, int) else None
            page.press(report, bubble, _RATINGS.get(like.liked))

        return self._answer(history, seen, visit, request, press)

    def _on_note(
        self, history: History, seen: Any, visit: _Visit, note: str, request: gr.Request
    ) -> Any:
        def write(page: Page, report: Report) -> None:
            page.write_note(report, note or "")

        return self._answer(history, seen, visit, request, write)

    def _answer(
        self,
        history: History,
        seen: dict[str, Any],
        visit: _Visit,
        request: gr.Request,
        act: Callable[[Page, Report], None],
    ) -> tuple[Any, ...]:
        page = visit.page = visit.page or self._open_page(request)
        with page.lock:
            report = Report(history, **seen, is_writing=is_being_written(self._chatbot, request))
            act(page, report)
            view = page.view()
            sentence = f"When you rate an answer: {view.sentence}"
            return (
                view.for_browser(),
                f"{sentence} {_WHILE_WRITING}",
                "\n".join(view.lines),
                _note_box(visit, view),
                _timer(visit, view, is_writing=report.is_writing),
            )


def _note_box(visit: _Visit, view: View) -> Any:
    """Left alone while it is about the same rating, so that a draft stays."""
    if visit.noted == view.noted:
        return gr.skip()
    visit.noted = view.noted
    if view.noted is None:
        return gr.update(value="", visible=False)
    number, item = view.noted
    return gr.update(value=item.note or "", label=f"Note on answer {number}", visible=True)


def _timer(visit: _Visit, view: View, *, is_writing: bool) -> Any:
    """A page reports until its answer is whole, and less and less often while a receipt waits."""
    if view.is_whole and view.is_delivering:
        visit.pause = min(visit.pause * 1.25, _AT_MOST)
        return gr.update(value=visit.pause, active=True)
    visit.pause = _WHILE_BUSY
    return gr.update(value=_WHILE_BUSY if is_writing else _TO_CONFIRM, active=not view.is_whole)
