"""Who is calling, and what they may do."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute

from sayso.app import Sayso
from sayso.consent.levels import is_narrower, remark_level
from sayso.errors import InvalidInput, SessionNotFound
from sayso.feedback.calls import MAX_CORRECTION_BYTES
from sayso.log.values import MAX_EVENT_BYTES
from sayso.server.tokens import Claims, read_token
from sayso.session.handle import Session
from sayso.settings import Share
from sayso.web.guards import Refusal, capped

MAX_BODY_BYTES = MAX_EVENT_BYTES + 1024 * 1024
_LONGEST_ESCAPE = len(r"\u0000")
_ROOM_FOR_OTHER_FIELDS = 64 * 1024

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


def forbidden(detail: str) -> Refusal:
    return Refusal(403, "forbidden", detail)


@dataclass(frozen=True)
class Caller:
    """The app's backend, which may do anything, or a browser, bound by `claims`."""

    sayso: Sayso
    claims: Claims | None

    @property
    def max_share(self) -> Share:
        return self.claims.max_share if self.claims else "session"

    @property
    def default_share(self) -> Share:
        return self._capped(self.sayso._host.policy.share)

    @property
    def can_revoke(self) -> bool:
        return self.claims is None or self.claims.can_revoke

    def open(self, session_id: str) -> Session:
        # Checked before the lookup, so that a token cannot tell which other sessions exist.
        if self.claims and self.claims.session_id != session_id:
            raise forbidden("This token is for another session.")
        session = self.sayso.sessions.get(session_id)
        if self.claims and self.claims.lifecycle_id != session.lifecycle_id:
            raise SessionNotFound(f"There is no session {session_id!r}.")
        return session

    def rater(self, asked: str | None) -> str | None:
        if self.claims is None:
            return asked
        if asked not in (None, self.claims.rater):
            raise forbidden("This token cannot act as that rater.")
        return self.claims.rater

    def rating_share(self, asked: Share | None, session: Session, message_id: str) -> Share | None:
        """The level to rate at. One that is left out, and so inherited, is capped too."""
        if asked is not None:
            return self._allowed(asked)
        if self.max_share == "session":
            return None
        item = session.feedback.get(message_id, rater=self.rater(None))
        return self._capped(item.share) if item else self.default_share

    def withdrawal_share(self, asked: Share | None) -> Share:
        """The library narrows this to the item's own level. Taking back is always allowed."""
        return "feedback" if asked in (None, "feedback") else self._allowed(asked)

    def remark_share(self, asked: Share | None) -> Share:
        """A remark is never private, so a token that may share nothing cannot leave one."""
        return self._allowed(remark_level(asked or self.default_share))

    def _allowed(self, share: Share) -> Share:
        if is_narrower(self.max_share, share):
            raise forbidden(f"This token may share no more than '{self.max_share}'.")
        return share

    def _capped(self, share: Share) -> Share:
        return self.max_share if is_narrower(self.max_share, share) else share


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
                self._check_query(request)
            return await handle(capped(request, self._max_body_bytes(caller.sayso)))

        return check_then_handle

    def _check_query(self, request: Request) -> None:
        """A misspelt or misplaced `share` that was ignored would share more than was meant."""
        known = [parameter.alias for parameter in self.dependant.query_params]
        if any(name not in known for name in request.query_params):
            advice = f"only {', '.join(known)}" if known else "nothing. Put options in the body"
            raise InvalidInput(f"This route's query takes {advice}.")

    def _admitted_handler(self) -> Handler:
        return super().get_route_handler()

    def _max_body_bytes(self, sayso: Sayso) -> int:
        return MAX_BODY_BYTES


class BrowserRoute(BackendRoute):
    """A route that also takes a browser token."""

    admits_browsers = True

    def _max_body_bytes(self, sayso: Sayso) -> int:
        texts = sayso._host.max_note_bytes + MAX_CORRECTION_BYTES
        return texts * _LONGEST_ESCAPE + _ROOM_FOR_OTHER_FIELDS


def _identify(request: Request) -> Caller:
    sayso, login = request.app.state.sayso, request.app.state.login
    if login and login.has_bearer(request):
        return Caller(sayso, None)
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return Caller(
        sayso, read_token(sayso._host, token.strip() if scheme.lower() == "bearer" else "")
    )


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.sayso_caller
    return caller


Who = Annotated[Caller, Depends(_caller)]
