"""Making an app and running it under uvicorn, in the foreground or in a thread."""

import errno
import inspect
import ipaddress
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from sayso.errors import InvalidSettings

_GRACE_SECONDS = 5


def new_app(**options: Any) -> FastAPI:
    """A FastAPI app that reports to nobody and loads nothing from a CDN.

    Left alone, FastAPI hands URLs and refused input, which hold tokens and users' text, to the
    process's global OpenTelemetry providers, and its docs pages fetch scripts from elsewhere.
    """
    silent = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
    defaults: dict[str, Any] = {"telemetry": silent, "docs_url": None, "redoc_url": None}
    return FastAPI(**defaults | options)


def serve(
    app: ASGIApp | str,
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    workers: int = 1,
    announce: Callable[[str], object] = lambda url: None,
) -> None:
    """Serve until SIGINT or SIGTERM, then return, so that the caller can close what it opened.

    `announce` gets the base URL once the port is ours. Several workers need `app` as
    `"module:function"`, which each of them calls to make its own.
    """
    if workers > 1 and not isinstance(app, str):
        raise InvalidSettings("Several workers need the app as 'module:function'.")
    config = _config(app, workers)
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        # uvicorn raises the signal again once it has stopped; by default that ends the process.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            announce(_url_of(listener))
            if workers > 1:
                _supervisor(config, listener).run()
            else:
                uvicorn.Server(config).run([listener])
        finally:
            signal.signal(signal.SIGTERM, before)


@contextmanager
def serve_in_thread(app: ASGIApp, *, host: str = "127.0.0.1", port: int = 0) -> Iterator[str]:
    """Serve for the length of a `with` block, which gets the base URL."""
    server = uvicorn.Server(_config(app, 1))
    with _listen(host, port) as listener:
        url = _url_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not server.started:
                thread.join(0.005)
                if not thread.is_alive():
                    raise RuntimeError("The server stopped while it was starting.")
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _supervisor(config: uvicorn.Config, listener: socket.socket) -> Multiprocess:
    options: dict[str, Any] = {"sockets": [listener]}
    if "target" in inspect.signature(Multiprocess).parameters:  # as older uvicorns have it
        options["target"] = uvicorn.Server(config).run
    return Multiprocess(config, **options)


def _config(app: ASGIApp | str, workers: int) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=isinstance(app, str),
        workers=workers,
        # An access log would hold search text and login tokens.
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InvalidSettings("A port is a number from 1 to 65535, or 0 for any free one.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            problem = f"Port {port} on {host} is taken. Choose another, or 0 for any free one."
        else:
            problem = f"Cannot listen on {host}, port {port}: {error}."
        raise InvalidSettings(problem) from None
    # Connections inherit this. Without it, each answer would wait 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    if address.version == 6:
        return f"http://[{'::1' if address.is_unspecified else host}]:{port}"
    return f"http://{'127.0.0.1' if address.is_unspecified else host}:{port}"
