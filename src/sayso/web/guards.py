"""Checks that a request passes before any route sees it, and headers that every answer gets."""

import ipaddress
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    # Under "no-referrer", browsers would send `Origin: null` with our own forms.
    "Referrer-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


class Refusal(HTTPException):
    """A request that is turned away, with a stable `code`."""

    def __init__(
        self, status: int, code: str, detail: str, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(status, detail, headers)
        self.code = code


Refuse = Callable[[Request, Refusal], Response]


def refuse_in_plain_text(request: Request, refusal: Refusal) -> Response:
    return PlainTextResponse(refusal.detail, refusal.status_code)


def is_loopback(host: str) -> bool:
    """Whether a name or address, given without a port, means this machine. Nothing is looked up."""
    name = host.lower().strip("[]").removesuffix(".")
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def host_name(authority: str) -> str:
    """The name in a Host header, in lower case and without its port. Empty if it is malformed."""
    try:
        parts = urlsplit(f"//{authority}")
    except ValueError:
        return ""
    is_plain = parts.netloc == authority and "@" not in authority
    return (parts.hostname or "").removesuffix(".") if is_plain else ""


def is_allowed_host(headers: Headers, allowed: Collection[str] = ()) -> bool:
    """Whether Host is loopback or in `allowed`, which may hold `*` and `*.example.com`.

    A page that points its own name at this machine (DNS rebinding) still sends that name.
    """
    name = host_name(headers.get("host", ""))
    return is_loopback(name) or any(_matches(name, pattern) for pattern in allowed)


def _matches(name: str, pattern: str) -> bool:
    if pattern == "*":
        return True
    wanted = (
        pattern.lower() if pattern.count(":") > 1 and "[" not in pattern else host_name(pattern)
    )
    return name.endswith(wanted[1:]) if wanted.startswith("*.") else bool(name) and name == wanted


def is_foreign_origin(headers: Headers, allowed: Collection[str] = ()) -> bool:
    """Whether a browser sent this for a page that is neither ours nor in `allowed`."""
    origin = headers.get("origin")
    # Sec-Fetch-Site stays right behind a proxy that rewrites Host, and no page can set it.
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return False
    origin = origin.lower()
    host = headers.get("host", "").lower()
    ours = (f"http://{host}", f"https://{host}")
    return origin not in ours and all(origin != other.lower().rstrip("/") for other in allowed)


class HostAndOriginCheck:
    """Middleware that answers 400 for an unknown Host and 403 for a foreign Origin."""

    def __init__(
        self,
        app: ASGIApp,
        *,
        allowed_hosts: Collection[str] = (),
        allowed_origins: Collection[str] = (),
        refuse: Refuse = refuse_in_plain_text,
    ) -> None:
        self._app = app
        self._allowed_hosts = allowed_hosts
        self._allowed_origins = allowed_origins
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._check(Headers(scope=scope)) if scope["type"] == "http" else None
        answer = self._refuse(Request(scope), refusal) if refusal else self._app
        await answer(scope, receive, send)

    def _check(self, headers: Headers) -> Refusal | None:
        if not is_allowed_host(headers, self._allowed_hosts):
            advice = "This server does not answer to that name. Add it to the allowed hosts."
            return Refusal(400, "host-not-allowed", advice)
        if is_foreign_origin(headers, self._allowed_origins):
            return Refusal(403, "origin-not-allowed", "Pages from that origin may not call here.")
        return None


def capped(request: Request, max_bytes: int) -> Request:
    """The same request, with a body that cannot be read past `max_bytes`, chunked or not."""
    length = request.headers.get("content-length", "")
    announced = float(length) if length.isascii() and length.isdigit() else 0
    received = 0

    async def receive() -> Message:
        nonlocal received
        if announced <= max_bytes:
            message = await request.receive()
            received += len(message.get("body", b""))
            if received <= max_bytes:
                return message
        raise Refusal(413, "body-too-large", f"The request's body is over {max_bytes} bytes.")

    return Request(request.scope, receive)


class SecurityHeaders:
    """Middleware that adds a strict CSP and its companions. A header that a route set stays."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_with_headers)
