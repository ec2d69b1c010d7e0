"""The inbox as an ASGI app: the receiver, the review pages, health and metrics."""

import hmac
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import select
from starlette.responses import JSONResponse, PlainTextResponse, Response

from sayso.errors import StorageError
from sayso.inbox.api import Inbox, InboxSettings
from sayso.inbox.metrics import Metrics
from sayso.inbox.pages import add_pages
from sayso.inbox.receiver import Receiver, is_local
from sayso.inbox.schema import sessions
from sayso.inbox.scrubbing import Scrubber
from sayso.web.guards import SecurityHeaders
from sayso.web.login import new_token
from sayso.web.serving import new_app

_SCRUB_CHECK_SECONDS = 1
_log = logging.getLogger("sayso.inbox")


def create_app(inbox: Inbox, *, token: str | None = None, require_key: bool = False) -> FastAPI:
    """Reviewers log in with `token`, by default `SAYSO_INBOX_TOKEN`. Without either, nobody can.

    Until a key has been created, programs on this machine may send without one. `require_key`
    closes that door too.
    """
    secret = InboxSettings.load(inbox_token=token).inbox_token or new_token()
    database, scrubber = inbox._database, inbox._scrubber
    metrics = Metrics(database)

    @asynccontextmanager
    async def scrubbing(_app: FastAPI) -> AsyncIterator[None]:
        stopped = threading.Event()
        threading.Thread(target=_keep_scrubbing, args=(scrubber, stopped), daemon=True).start()
        yield
        stopped.set()

    def health(_request: Request) -> Response:
        try:
            with database.read() as connection:
                connection.scalar(select(sessions.c.position).limit(1))
        except StorageError:
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    def show_metrics(request: Request) -> Response:
        given = request.headers.get("authorization", "").encode(errors="replace")
        is_reviewer = hmac.compare_digest(
            given, f"Bearer {secret.strip()}".encode(errors="replace")
        )
        if not is_reviewer and (require_key or given or not is_local(request)):
            advice = "Send the reviewer's token as a bearer header."
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        try:
            return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)
        except StorageError:
            return PlainTextResponse("The inbox's database is unavailable.", 503)

    app = new_app(title="Sayso inbox", openapi_url=None, lifespan=scrubbing)
    app.add_middleware(SecurityHeaders)
    receiver = Receiver(database, scrubber, metrics, require_key=require_key)
    app.add_route("/v1/logs", receiver.receive, ["POST"])
    app.add_route("/healthz", health)
    app.add_route("/metrics", show_metrics)
    add_pages(app, inbox, secret)
    return app


def _keep_scrubbing(scrubber: Scrubber, stopped: threading.Event) -> None:
    """Finish the scrubs that no sender waited for, and those that a crash cut short."""
    while not stopped.is_set():
        try:
            scrubber.scrub_if_rested()
        except StorageError as error:
            _log.error("%s", error)
        stopped.wait(_SCRUB_CHECK_SECONDS)
