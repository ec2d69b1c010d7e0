"""The host's own pages: the sessions on this machine, and each transcript with its widgets."""

from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from markupsafe import Markup

from sayso.app import Sayso
from sayso.errors import HistoryChanged, HistoryFailed, InvalidInput, SessionNotFound
from sayso.log.model import Message
from sayso.server.bodies import After
from sayso.server.tokens import issue_token
from sayso.session import asking, browsing
from sayso.session.setup import Setup
from sayso.session.words import marks
from sayso.web.login import Login
from sayso.web.look import Look
from sayso.web.transcript import render_transcript

LOOK = Look("sayso.server", site="host", navigation={"Sessions": "/"})

_SESSIONS_A_PAGE = 50
_TOKEN_SECONDS = 12 * 3600
_STEP_PARTS = ("reasoning", "tool_call", "tool_call_response")
_WIDGET = Markup('<sayso-feedback session="{}" message="{}" token="{}"></sayso-feedback>')


def add_pages(app: FastAPI, login: Login) -> None:
    LOOK.add_static(app)
    login.add_routes(app)
    router = APIRouter(dependencies=[Depends(login.require)], include_in_schema=False)
    router.add_api_route("/", show_sessions)
    router.add_api_route("/session", show_session)
    app.include_router(router)


def show_sessions(request: Request, after: After = None) -> Response:
    sayso: Sayso = request.app.state.service.sayso
    setup: Setup = request.app.state.service.setup
    page = browsing.session_page(sayso.sessions, _SESSIONS_A_PAGE, after=after, newest_first=True)
    return LOOK.page(
        request,
        "sessions.html",
        overviews=list(map(browsing.overview, page.sessions)),
        after=after,
        more=page.next,
        destination=setup.destination,
        is_disabled=setup.mode == "DISABLED",
    )


def show_session(
    request: Request, session_id: Annotated[str, Query(alias="id")] = "", after: After = None
) -> Response:
    sayso: Sayso = request.app.state.service.sayso
    try:
        session = sayso.sessions.get(session_id)
        page = browsing.message_page(session, -1 if after is None else after)
        overview, standing = browsing.overview(session), asking.standing(session)
    except (SessionNotFound, InvalidInput):
        return LOOK.problem(request, 404, "There is no such session on this machine.")
    except (HistoryFailed, HistoryChanged) as error:
        return LOOK.problem(request, 503, f"The app did not give this chat. {error}")
    # Whoever is logged in holds the backend's token, and could issue this one anyway.
    token = issue_token(session, ttl_seconds=_TOKEN_SECONDS, max_share="session", full_preview=True)
    logged = {each.message.seq: each for each in page.messages}
    messages = [each.message for each in page.messages]

    def widget(message: Message) -> Markup | None:
        is_step = all(part["type"] in _STEP_PARTS for part in message.parts)
        is_answer = logged[message.seq].rateable and not is_step
        return _WIDGET.format(session.id, message.id, token) if is_answer else None

    def labels(message: Message) -> list[str]:
        return marks(logged[message.seq].hidden, logged[message.seq].summary)

    return LOOK.page(
        request,
        "session.html",
        overview=overview,
        standing=standing,
        transcript=messages
        and render_transcript(
            messages, slot=widget, labels=labels, sources=lambda m: m.sources or ()
        ),
        token=token,
        after=after,
        more=page.next,
    )
