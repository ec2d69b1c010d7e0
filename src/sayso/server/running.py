"""The app as `sayso serve` runs it: on a host of its own, which it closes when it stops."""

import asyncio
import inspect
import os
import pkgutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fastapi import FastAPI

from sayso.app import Sayso
from sayso.errors import InvalidSettings
from sayso.server.app import create_app
from sayso.server.settings import ServerSettings
from sayso.session.lender import History


def app_from_environment() -> FastAPI:
    """Each worker calls this. All that they share is the environment and the database."""
    settings = ServerSettings.load()
    sayso = Sayso(history=load_history(settings.history))
    app = create_app(sayso, allowed_hosts=settings.allowed_hosts, pages=True)

    @asynccontextmanager
    async def close_afterwards(_app: FastAPI) -> AsyncIterator[None]:
        # A worker that is stopped by a signal runs no exit handlers.
        try:
            yield
        finally:
            await asyncio.to_thread(sayso.close)

    app.router.lifespan_context = close_afterwards
    return app


def load_history(reference: str | None) -> History | None:
    """Import `module:attribute`, also from the working folder. Raises `InvalidSettings`."""
    if reference is None:
        return None
    module, _, attribute = reference.partition(":")
    if not all(name.isidentifier() for name in f"{module}.{attribute}".split(".")):
        raise InvalidSettings("Give the history as module:attribute, such as app:load_chat.")
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        history: History = pkgutil.resolve_name(reference)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InvalidSettings(f"Cannot load the history {reference!r}. {cause}") from error
    try:
        with suppress(ValueError):  # a built-in function may have no signature
            inspect.signature(history).bind("a session's id")
    except TypeError:
        raise InvalidSettings(f"{reference!r} must be a function of a session's id.") from None
    return history
