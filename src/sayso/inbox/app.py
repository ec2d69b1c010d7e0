"""The inbox as an ASGI app: the receiver, the review pages, the API, health and metrics."""

import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI, Request
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, PlainTextResponse, Response

from sayso.errors import StorageError
from sayso.inbox import access, search
from sayso.inbox.api import add_api
from sayso.inbox.facade import Inbox, InboxSettings
from sayso.inbox.forward.service import forwarding
from sayso.inbox.metrics import Metrics
from sayso.inbox.pages import add_pages
from sayso.inbox.pages.site import LOOK
from sayso.inbox.receiver import Receiver, is_local
from sayso.inbox.schema import sessions
from sayso.version import VERSION
from sayso.web.guards import Refusal, SecurityHeaders
from sayso.web.login import new_token
from sayso.web.serving import new_app

_TIDY_SECONDS = 1
_log = logging.getLogger("sayso.inbox")


def create_app(inbox: Inbox, *, token: str | None = None, require_key: bool = False) -> FastAPI:
    """The owner logs in with `token`, by default `SAYSO_INBOX_TOKEN`, and reviewers with theirs.

    Until a key has been created, programs on this machine may send without one. `require_key`
    closes that door too. While the app runs, it forwards to the targets of `inbox.forwarding`.
    """
    secret = InboxSettings.load(inbox_token=token).inbox_token or new_token()
    database, scrubber = inbox._database, inbox._scrubber
    metrics = Metrics(database)
    receiver = Receiver(database, scrubber, inbox._journal, metrics, require_key=require_key)

    @asynccontextmanager
    async def tidying(_app: FastAPI) -> AsyncIterator[None]:
        stopped = threading.Event()
        threading.Thread(target=_keep_tidy, args=(inbox, receiver, stopped), daemon=True).start()
        with forwarding(database, inbox._journal, InboxSettings.load().inbox_url):
            yield
        stopped.set()

    def health(_request: Request) -> Response:
        try:
            with database.read() as connection:
                connection.scalar(select(sessions.c.position).limit(1))
        except StorageError:
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    async def show_metrics(request: Request) -> Response:
        try:
            if require_key or "authorization" in request.headers or not is_local(request):
                await access.current_manager(request)
            return Response(await run_in_threadpool(metrics.text), media_type=CONTENT_TYPE_LATEST)
        except Refusal as refusal:
            return PlainTextResponse(refusal.detail, refusal.status_code, refusal.headers)
        except StorageError:
            return PlainTextResponse("The inbox's database is unavailable.", 503)

    guards = [Depends(access.guard)]
    app = new_app(
        title="Sayso inbox",
        version=VERSION,
        openapi_url=None,
        lifespan=tidying,
        dependencies=guards,
    )
    app.state.login = access.TeamLogin(database, secret, LOOK)
    app.add_middleware(SecurityHeaders)
    app.add_route("/v1/logs", receiver.receive, ["POST"])
    app.add_route("/healthz", health)
    app.add_route("/metrics", show_metrics)
    add_pages(app, inbox)
    add_api(app)
    return app


def _keep_tidy(inbox: Inbox, receiver: Receiver, stopped: threading.Event) -> None:
    """Do what no sender should wait for, and finish the scrubs that a crash cut short."""
    database = inbox._database
    while not stopped.is_set():
        try:
            inbox._journal.sync()  # for what other machines have erased
            inbox._scrubber.scrub_if_rested()
            while receiver.is_idle and not stopped.is_set() and search.has_backlog(database):
                with database.write() as connection:
                    if not search.index_some_backlog(connection):
                        break  # another worker has what is left
                receiver.has_stored.set()
            if not database.is_sqlite and receiver.has_stored.is_set():
                receiver.has_stored.clear()
                with database.write() as connection:
                    search.merge_new_words(connection)
        except StorageError as error:
            _log.error("%s", error)
        stopped.wait(_TIDY_SECONDS)
