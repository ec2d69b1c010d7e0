"""`create_app`: the routes, behind their guards."""

import asyncio
from collections.abc import Iterable

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from sayso.aio import AsyncSayso
from sayso.app import Sayso
from sayso.errors import InvalidSettings
from sayso.server import answers
from sayso.server.access import Service
from sayso.server.pages import LOOK, add_pages
from sayso.server.paths import KeepIdsEncoded
from sayso.server.routes import feedback, sessions, sharing, subjects
from sayso.server.script import serve_widget
from sayso.server.settings import ServerSettings
from sayso.session.lender import callers_loop
from sayso.session.setup import check_database
from sayso.version import VERSION
from sayso.web import problems
from sayso.web.guards import HostAndOriginCheck, SecurityHeaders
from sayso.web.login import Login
from sayso.web.openapi import complete_document
from sayso.web.serving import new_app


def create_app(
    sayso: Sayso | AsyncSayso,
    *,
    token: str | None = None,
    allowed_origins: Iterable[str] | None = None,
    allowed_hosts: Iterable[str] | None = None,
    pages: bool = False,
) -> FastAPI:
    """The API, `/widget.js` and `/healthz`, to run or to mount under any prefix.

    An argument left as None comes from its `SAYSO_*` variable. `token` is the backend's; without
    one, only tokens from `issue_token` get in. `allowed_origins` are the other sites whose pages
    may call. With `allowed_hosts`, only those names and loopback are answered; without, that check
    is left to the app around this one. `pages` adds the transcripts, behind a login with `token`.
    The caller closes `sayso`. Raises `InvalidSettings`.
    """
    settings = ServerSettings.load(
        token=token, allowed_origins=allowed_origins, allowed_hosts=allowed_hosts
    )
    login = None
    if settings.token is not None:
        login = Login(settings.token, name="host", look=LOOK, variable="SAYSO_TOKEN")
    app = new_app(title="Sayso", version=VERSION, redirect_slashes=False)
    app.state.service = Service(sayso if isinstance(sayso, Sayso) else sayso._sync, login)
    for routes in (feedback, sharing, sessions, subjects):
        app.include_router(routes.router)
    app.add_api_route(
        "/healthz", check_health, operation_id="health", response_model=answers.Health
    )
    app.add_route("/healthz", check_health, ["HEAD"], include_in_schema=False)
    app.add_route("/widget.js", serve_widget, include_in_schema=False)
    if pages:
        if login is None:
            raise InvalidSettings("The pages need a token to log in with. Set SAYSO_TOKEN.")
        add_pages(app, login)
    problems.add_handlers(app)
    complete_document(
        app,
        problem=answers.Problem,
        tokens={
            "backend": "The value of SAYSO_TOKEN.",
            "browser": "A token from tokens.issue, for one session and one rater.",
        },
        failure="The database, the server or the app's `history` failed, or the host is closing.",
    )
    app.add_middleware(_LendLoop)
    is_host_checked = allowed_hosts is not None or settings.allowed_hosts
    _guard(app, settings.allowed_hosts if is_host_checked else ("*",), settings.allowed_origins)
    return app


def check_health(request: Request) -> Response:
    """Succeeds when the database answers."""
    check_database(request.app.state.service.sayso.sessions)
    return JSONResponse({"status": "ok"})


class _LendLoop:
    """Routes run in threads, and an async `history` has to run on the loop of the app's pools."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        callers_loop.set(asyncio.get_running_loop())
        await self._app(scope, receive, send)


def _guard(app: FastAPI, hosts: tuple[str, ...], origins: tuple[str, ...]) -> None:
    """A request passes these from the last to the first."""
    app.add_middleware(KeepIdsEncoded)
    if origins:
        # Without credentials, so that another origin can use its tokens but never a login cookie.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=("GET", "POST", "PUT", "PATCH", "DELETE"),
            allow_headers=("Authorization",),
        )
    app.add_middleware(
        HostAndOriginCheck, allowed_hosts=hosts, allowed_origins=origins, refuse=problems.answer
    )
    app.add_middleware(SecurityHeaders)
