"""The demo's one screen: a conversation on this machine, beside what the inbox has of it."""

from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from markupsafe import Markup
from starlette.responses import RedirectResponse

from sayso import server
from sayso.demo.stage import SHARING_IS_OFF, TO_SEE_A_TRACE, TO_TURN_IT_ON, Stage
from sayso.demo.tour import is_answer
from sayso.errors import SessionNotFound
from sayso.inbox.pages.conversation import render_conversation
from sayso.inbox.pages.waterfall import Room
from sayso.inbox.reading.spans import under_messages
from sayso.log.model import Message
from sayso.log.values import MAX_SEQ
from sayso.session.handle import Session
from sayso.web.guards import HostAndOriginCheck, SecurityHeaders
from sayso.web.login import Login, login_link
from sayso.web.look import Look, link
from sayso.web.serving import new_app
from sayso.web.transcript import render_transcript

MAX_TABS = 30
MAX_MESSAGES = 100
_TOKEN_SECONDS = 7 * 86400
_LOOK = Look("sayso.demo", site="demo")
_WIDGET = Markup('<sayso-feedback session="{}" message="{}" token="{}"></sayso-feedback>')

SessionId = Annotated[str | None, Query(alias="id")]


def create_app(stage: Stage) -> FastAPI:
    """The screen at `/`, with the host's own server under `/host`."""
    app = new_app(openapi_url=None)
    login = Login(stage.token, name="demo", look=_LOOK, variable=None)
    login.add_routes(app)
    _LOOK.add_static(app)
    screen = _Screen(stage)
    router = APIRouter(dependencies=[Depends(login.require)])
    router.add_api_route("/", screen.show)
    router.add_api_route("/received", screen.show_received)
    router.add_api_route("/open/inbox", screen.open_inbox)
    router.add_api_route("/open/host", screen.open_host)
    app.include_router(router)
    app.mount("/host", server.create_app(stage.host, token=stage.token, pages=True))
    app.add_middleware(HostAndOriginCheck)
    app.add_middleware(SecurityHeaders)
    return app


class _Screen:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._title = cache(self._read_title)

    def show(self, request: Request, session_id: SessionId = None) -> Response:
        stage = self._stage
        try:
            session = self._session(session_id)
        except SessionNotFound as error:
            return _LOOK.problem(request, 404, str(error))
        token = server.issue_token(session, ttl_seconds=_TOKEN_SECONDS, full_preview=True)
        messages = session.messages()

        traces, room = under_messages(stage.spans_at_home(session), messages), Room()

        def below(message: Message) -> Markup:
            widget = _WIDGET.format(session.id, message.id, token) * is_answer(message)
            return widget + room.draw(traces[message.seq]) if message.seq in traces else widget

        return _LOOK.page(
            request,
            "demo.html",
            stage=stage,
            session=session,
            token=token,
            tabs={each: self._title(each) for each in islice(stage.titles, MAX_TABS)},
            transcript=render_transcript(messages[-MAX_MESSAGES:], slot=below),
            left_out=max(0, len(messages) - MAX_MESSAGES),
            sharing_is_off=SHARING_IS_OFF,
            to_turn_it_on=TO_TURN_IT_ON,
            to_see_a_trace=TO_SEE_A_TRACE,
            **self._received(request, session),
        )

    def show_received(
        self, request: Request, session_id: SessionId = None, version: str = ""
    ) -> Response:
        """The inbox's side alone, or 204 if it is still at `version`."""
        try:
            session = self._session(session_id)
        except SessionNotFound:
            return Response(status_code=404)
        if version == self._version():
            return Response(status_code=204)
        return _LOOK.page(request, "received.html", **self._received(request, session))

    def open_inbox(self, then: str = "/") -> Response:
        return RedirectResponse(login_link(self._stage.inbox_url, self._stage.token, then), 303)

    def open_host(self, request: Request, then: str = "/") -> Response:
        return RedirectResponse(login_link(link(request, "/host"), self._stage.token, then), 303)

    def _session(self, session_id: str | None) -> Session:
        if session_id is not None and session_id not in self._stage.titles:
            raise SessionNotFound("The demo has no such conversation.")
        return self._stage.host.sessions.get(session_id or next(iter(self._stage.titles)))

    def _read_title(self, session_id: str) -> str:
        if title := self._stage.titles[session_id]:
            return title
        messages = self._session(session_id).messages()
        questions = (m.text.strip()[:200] for m in messages if m.role == "user")
        return next(filter(None, questions), session_id)

    def _version(self) -> str:
        """Changes whenever anything arrives or is erased."""
        return str(hash(tuple(self._stage.inbox.sessions(erased=True))))

    def _received(self, request: Request, session: Session) -> dict[str, Any]:
        """Read from the inbox alone, so that this side shows what really arrived."""
        inbox = self._stage.inbox
        version = self._version()
        held = html = None
        has_earlier = False
        with suppress(SessionNotFound):
            held = inbox.session(session.lifecycle_id)
        if held and not held.erased:
            conversation = inbox.conversation(held, before=MAX_SEQ, size=MAX_MESSAGES)
            has_earlier = conversation.earlier is not None
            room, rated = Room(), {f.message_seq: f.message_id for f in conversation.feedback}
            html = render_conversation(
                conversation,
                waterfalls={
                    seq: room.draw(spans, answer_id=rated.get(seq), is_open=seq in rated)
                    for seq, spans in inbox.traces(conversation).items()
                },
                feedback_link=lambda item: link(
                    request, "/open/inbox", then=f"/feedback/{item.id}"
                ),
            )
        return {
            "version": version,
            "held": held,
            "is_traced": self._stage.is_traced,
            "received": html,
            "has_earlier": has_earlier,
            "held_count": sum(1 for _ in inbox.sessions()),
            "total": len(self._stage.titles),
        }
