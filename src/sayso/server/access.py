"""Who is calling, and what they may do."""

from collections.abc import Callable, Coroutine
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute

from sayso.app import Sayso
from sayso.consent.levels import is_narrower, narrowest
from sayso.delivery.receipts import Receipt
from sayso.errors import SessionNotFound
from sayso.log.values import MAX_EVENT_BYTES
from sayso.server.tokens import Claims, read_token
from sayso.session.asking import held_to, is_retraction
from sayso.session.handle import Session
from sayso.session.setup import Setup, open_chat, setup_of
from sayso.settings import Share
from sayso.web.guards import Refusal, capped
from sayso.web.login import Login
from sayso.web.shapes import check_query

MAX_BODY_BYTES = MAX_EVENT_BYTES + 1024 * 1024
_LONGEST_ESCAPE = len(r"\u0000")
_ROOM_FOR_OTHER_FIELDS = 64 * 1024

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


def forbidden(detail: str) -> Refusal:
    return Refusal(403, "forbidden", detail)


class Service:
    """What all the requests to one app have in common."""

    def __init__(self, sayso: Sayso, login: Login | None) -> None:
        self.sayso = sayso
        self.setup = setup_of(sayso.sessions)
        self.login = login
        # A handle never goes stale: once its session is deleted, every call on it says so.
        self.session_of = lru_cache(maxsize=1024)(self._look_up)

    def _look_up(self, claims: Claims) -> Session:
        session = self.sayso.sessions.get(claims.session_id)
        if claims.lifecycle_id != session.lifecycle_id:
            raise SessionNotFound(f"There is no session {claims.session_id!r}.")
        return session


class Caller:
    """The app's backend, which may do anything, or a browser, bound by `claims`."""

    def __init__(self, service: Service, claims: Claims | None) -> None:
        self._service = service
        self.sayso = service.sayso
        self.setup = service.setup
        self.claims = claims

    @property
    def max_share(self) -> Share:
        return self.claims.max_share if self.claims else "session"

    @property
    def default_share(self) -> Share:
        return narrowest(self.setup.share, self.max_share)

    @property
    def can_revoke(self) -> bool:
        return self.claims is None or self.claims.can_revoke

    def open(self, session_id: str) -> Session:
        if self.claims is None:
            return self.sayso.sessions.get(session_id)
        # Checked before the lookup, so that a token cannot tell which other sessions exist.
        if self.claims.session_id != session_id:
            raise forbidden("This token is for another session.")
        return self._service.session_of(self.claims)

    def open_chat(self, session_id: str) -> Session:
        """To begin something on it. A browser's token never outlives its session."""
        return self.open(session_id) if self.claims else open_chat(self.sayso.sessions, session_id)

    def open_as_agreed(self, session_id: str, destination: str | None) -> Session:
        """`destination` is the one that the person was told of, empty if sharing was off."""
        session = self.open_chat(session_id)
        return session if destination is None else held_to(session, destination or None)

    def rater(self, asked: str | None) -> str | None:
        if self.claims is None:
            return asked
        if asked not in (None, self.claims.rater):
            raise forbidden("This token cannot act as that rater.")
        return self.claims.rater

    def rating_share(
        self, asked: Share | None, session: Session, edited: str | None
    ) -> Share | None:
        """One that is left out is lowered to fit the token. With None, the library chooses.

        Under a limit it is always spelt out: by the write, an own id may mean an unrated answer.
        """
        if asked is not None:
            return self._allowed(asked)
        if self.max_share == "session":
            return None
        item = None if edited is None else session.feedback.get(edited, rater=self.rater(None))
        level = narrowest((item or self.setup).share, self.max_share)
        return session.sharing.policy().rating_level(None, level)

    def withdrawal_share(self, asked: Share | None) -> Share | None:
        """Taking back is always allowed. Only conversation that is asked for with it is limited."""
        return asked if asked in (None, "feedback") else self._allowed(asked)

    def remark_share(self, asked: Share | None, session: Session) -> Share | None:
        """A remark is private only where its session shares nothing, whatever the token's limit."""
        if self.max_share == "session":
            return asked
        asked = asked and self._allowed(asked)
        return self._allowed(session.sharing.policy().remark_level(asked, self.default_share))

    def may_resend(self, receipt: Receipt, level: Share) -> bool:
        if receipt.kind == "revocation":
            return self.can_revoke
        return is_retraction(receipt) or not is_narrower(self.max_share, level)

    def _allowed(self, share: Share) -> Share:
        if is_narrower(self.max_share, share):
            raise forbidden(f"This token may share no more than '{self.max_share}'.")
        return share


class BackendRoute(APIRoute):
    """A route that needs the backend's token. No body is read before the token is checked."""

    admits_browsers = False

    def get_route_handler(self) -> Handler:
        handle = self._admitted_handler()

        async def check_then_handle(request: Request) -> Response:
            caller = request.state.sayso_caller = _identify(request)
            if caller.claims and not self.admits_browsers:
                raise forbidden("A browser token can rate, remark, preview and see status only.")
            if request.method != "GET" and request.scope["query_string"]:
                check_query(self, request)
            return await handle(capped(request, self._max_body_bytes(caller.setup)))

        return check_then_handle

    def _admitted_handler(self) -> Handler:
        return super().get_route_handler()

    def _max_body_bytes(self, setup: Setup) -> int:
        return MAX_BODY_BYTES


class BrowserRoute(BackendRoute):
    """A route that also takes a browser token."""

    admits_browsers = True

    def _max_body_bytes(self, setup: Setup) -> int:
        texts = setup.max_note_bytes + setup.max_correction_bytes
        return texts * _LONGEST_ESCAPE + _ROOM_FOR_OTHER_FIELDS


def _identify(request: Request) -> Caller:
    service: Service = request.app.state.service
    if service.login and service.login.has_bearer(request):
        return Caller(service, None)
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    return Caller(service, read_token(service.setup.secret, token))


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.sayso_caller
    return caller


Who = Annotated[Caller, Depends(_caller)]
