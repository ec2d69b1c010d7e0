"""What all of Sayso's HTTP requests have in common."""

import logging
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from email.utils import mktime_tz, parsedate_tz

import httpx

from sayso import clock

# These log each request's URL and each answer's headers, and ours may hold a key.
_sending = ContextVar("sayso_sending", default=False)
for _name in ("httpx", "httpcore.http11", "httpcore.connection", "httpcore.proxy"):
    logging.getLogger(_name).addFilter(lambda _record: not _sending.get())


@contextmanager
def unobserved() -> Iterator[None]:
    """Keep requests out of the logs, and out of the traces of an app that instruments httpx."""
    instrumentation = sys.modules.get("opentelemetry.instrumentation.utils")
    sending = _sending.set(True)
    try:
        with instrumentation.suppress_instrumentation() if instrumentation else nullcontext():
            yield
    finally:
        _sending.reset(sending)


def trust_for(url: httpx.URL) -> ssl.SSLContext:
    """Plain HTTP needs no CA bundle, and loading one is slow."""
    is_plain = url.scheme == "http"
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else httpx.create_ssl_context()


def seconds_to_wait(response: httpx.Response) -> float | None:
    """What `Retry-After` asks for."""
    if not (retry_after := response.headers.get("Retry-After")):
        return None
    try:
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - clock.now() / 1000)
        return max(0.0, float(retry_after))
    except (ValueError, OverflowError):
        return None
