"""Run the inbox in the foreground, in one process or several."""

import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack

from fastapi import FastAPI

from sayso.errors import InvalidSettings
from sayso.inbox.app import create_app
from sayso.inbox.facade import Inbox, InboxSettings
from sayso.inbox.metrics import SHARED_FOLDER
from sayso.web import serving
from sayso.web.guards import is_loopback
from sayso.web.login import login_link, new_token


def serve(
    database: str | None,
    *,
    host: str,
    port: int,
    workers: int,
    announce: Callable[[str, str | None, bool], object],
) -> None:
    """`announce` gets the URL, a login link unless the user chose the token, and `needs_key`."""
    settings = InboxSettings.load(inbox_database=database)
    token = settings.inbox_token or new_token()
    is_public = not is_loopback(host)
    with Inbox(settings.inbox_database) as inbox, ExitStack() as cleanup:
        has_keys = bool(inbox.keys.list())
        if is_public and not has_keys:
            raise InvalidSettings(
                "The inbox serves loopback only until it has an ingest key. "
                "Make one with `sayso inbox keys create NAME`."
            )
        app: FastAPI | str = create_app(inbox, token=token, require_key=is_public)
        if workers > 1:
            app = f"{__name__}:{'_public_worker' if is_public else '_worker'}"
            os.environ.update(SAYSO_INBOX_DATABASE=settings.inbox_database, SAYSO_INBOX_TOKEN=token)
            os.environ[SHARED_FOLDER] = cleanup.enter_context(tempfile.TemporaryDirectory())

        def started(url: str) -> None:
            if not (is_public or settings.inbox_url):
                os.environ["SAYSO_INBOX_URL"] = url  # for the links in what is forwarded
            announce(url, None if settings.inbox_token else login_link(url, token), has_keys)

        serving.serve(app, host=host, port=port, workers=workers, announce=started)


def _worker() -> FastAPI:
    return create_app(Inbox())


def _public_worker() -> FastAPI:
    return create_app(Inbox(), require_key=True)
