"""The login of a server's pages: a token, traded for a signed cookie, and CSRF protection."""

import hmac
import re
import secrets
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from fastapi import FastAPI, Request
from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse, Response

from sayso.errors import InvalidSettings, StorageError
from sayso.web.guards import Refusal, capped, is_foreign_origin
from sayso.web.look import Look, prefix_of

LIFETIME_SECONDS = 7 * 86400
MAX_FORM_BYTES = 1024 * 1024  # room for a better answer with every byte escaped

_WRONG = "That token is not right. A printed link works only until the server restarts."
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_PORT = re.compile(r":([0-9]{1,5})\Z")


def new_token() -> str:
    return secrets.token_urlsafe(24)


def login_link(base_url: str, token: str, then: str = "/") -> str:
    """A link that logs its holder in and opens the page `then`."""
    query = {"token": token} | ({} if then == "/" else {"next": then})
    return f"{base_url.rstrip('/')}/login?{urlencode(query)}"


async def read_form(request: Request) -> FormData:
    """The request's form, read once and within `MAX_FORM_BYTES`."""
    if not hasattr(request.state, "form"):
        request.state.form = await capped(request, MAX_FORM_BYTES).form(max_files=0)
    form: FormData = request.state.form
    return form


def bearer_of(request: Request) -> str:
    """The token in the Authorization header, or nothing."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    return credentials.strip() if scheme.lower() == "bearer" else ""


class Cookie(NamedTuple):
    csrf: str  # what this browser's forms must carry
    holder: str  # see `Login.holder_of`


class _LoginNeeded(Exception):
    pass


class Login:
    """Guards pages with one token. Changing the token ends every login made with the old one.

    `name` tells this kind of server from others, and `variable` is the environment variable that
    the login page names. Call `add_routes(app)`, then give each page `Depends(login.require)`.
    """

    def __init__(
        self, token: str, *, name: str, look: Look, variable: str | None, salt: str = ""
    ) -> None:
        if not token.strip():
            raise InvalidSettings(f"{variable or 'The token'} must not be blank.")
        self._token = token.strip().encode(errors="replace")
        self._name = name
        self._look = look
        self._variable = variable
        self._signer = URLSafeTimedSerializer(
            self._token, salt=f"sayso.login.{name}{salt}", signer_kwargs={"digest_method": sha256}
        )

    def add_routes(self, app: FastAPI) -> None:
        """Add `/login` and `/logout`."""
        app.add_route("/login", self._log_in, ["GET", "POST"], include_in_schema=False)
        app.add_route("/logout", self._log_out, ["POST"], include_in_schema=False)
        app.add_exception_handler(_LoginNeeded, lambda request, _: self.ask(request))

    def is_token(self, candidate: str) -> bool:
        return hmac.compare_digest(candidate.strip().encode(errors="replace"), self._token)

    def has_bearer(self, request: Request) -> bool:
        return self.is_token(bearer_of(request))

    async def holder_of(self, token: str) -> str | None:
        """Whose token this is: empty for the server's own, and None for a wrong one.

        A subclass that knows more tokens returns an id for each, and may raise a `Refusal`.
        """
        return "" if self.is_token(token) else None

    def read_cookie(self, request: Request) -> Cookie | None:
        signed = request.cookies.get(self._cookie_name(request), "")
        try:
            csrf, _, holder = self._signer.loads(signed, max_age=LIFETIME_SECONDS).partition(":")
        except BadData:
            return None
        return Cookie(csrf, holder)

    async def require(self, request: Request) -> None:
        """Let in a logged-in browser, or a program that sends the token as a bearer header."""
        if not self.has_bearer(request):
            await self.admit(request, self.read_cookie(request))

    async def admit(self, request: Request, cookie: Cookie | None) -> None:
        """A browser's write must come from our origin and carry the CSRF token.

        That is in the form field `csrf` or the header `X-CSRF-Token`. Templates get it as `csrf`.
        """
        if cookie is None:
            raise _LoginNeeded
        request.state.csrf = cookie.csrf
        if request.method not in _SAFE_METHODS and not await _is_ours(request, cookie.csrf):
            advice = "That form is out of date or came from another site. Reload it and try again."
            raise Refusal(403, "csrf-failed", advice)

    def ask(self, request: Request) -> Response:
        """Answer 401 with the form, so that a script cannot take it for what it asked for."""
        if request.method != "GET":
            return self._form(request, "/", 401)
        path = quote(request.scope["path"]).removeprefix(prefix_of(request))
        query = request.scope["query_string"].decode("latin-1")
        return self._form(request, f"{path}?{query}" if query else path, 401)

    def _cookie_name(self, request: Request) -> str:
        # Browsers share cookies between the ports of one host.
        port = _PORT.search(request.headers.get("host", ""))
        return f"sayso_{self._name}_{port[1]}" if port else f"sayso_{self._name}"

    async def _log_in(self, request: Request) -> Response:
        given = await read_form(request) if request.method == "POST" else request.query_params
        token, then = given.get("token"), str(given.get("next", ""))
        then = then if _OWN_PATH.fullmatch(then) else "/"
        if token is None:
            return self._form(request, then, 200)
        try:
            holder = await self.holder_of(str(token))
        except Refusal as refusal:
            form = self._form(request, then, refusal.status_code, refusal.detail)
            form.headers.update(refusal.headers or {})
            return form
        except StorageError:
            return self._form(request, then, 503, "The database is unavailable. Try again shortly.")
        if holder is None:
            return self._form(request, then, 401, _WRONG)
        response = RedirectResponse(prefix_of(request) + then, 303)
        # Keeping the value lets the same person's forms in other tabs go on working.
        before = self.read_cookie(request)
        csrf = before.csrf if before and before.holder == holder else new_token()
        cookie = self._signer.dumps(f"{csrf}:{holder}" if holder else csrf)
        response.set_cookie(value=cookie, max_age=LIFETIME_SECONDS, **self._cookie(request))
        return response

    async def _log_out(self, request: Request) -> Response:
        await self.admit(request, self.read_cookie(request))
        response = RedirectResponse(f"{prefix_of(request)}/login", 303)
        response.delete_cookie(**self._cookie(request))
        return response

    def _cookie(self, request: Request) -> dict[str, Any]:
        return {
            "key": self._cookie_name(request),
            "path": prefix_of(request) or "/",
            "secure": "https"
            in (request.scope["scheme"], request.headers.get("x-forwarded-proto")),
            "httponly": True,
            "samesite": "lax",
        }

    def _form(self, request: Request, then: str, status: int, problem: str = "") -> Response:
        response = self._look.page(
            request,
            "login.html",
            status=status,
            then=then,
            problem=problem,
            variable=self._variable,
        )
        response.headers["WWW-Authenticate"] = "Bearer"
        return response


async def _is_ours(request: Request, expected: str) -> bool:
    if is_foreign_origin(request.headers):
        return False
    given = request.headers.get("x-csrf-token") or (await read_form(request)).get("csrf", "")
    return hmac.compare_digest(str(given).encode(errors="replace"), expected.encode())
