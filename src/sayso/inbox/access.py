"""Who is asking, and whether their role allows it.

A route is for admins unless it asks for `CurrentReviewer`: the app gives every route `guard`.
"""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.dependencies.models import Dependant
from starlette.concurrency import run_in_threadpool

from sayso.inbox import reviewers
from sayso.inbox.reviewers import OWNER, Reviewer
from sayso.storage.database import Database
from sayso.web.guards import Refusal
from sayso.web.guesses import Guesses
from sayso.web.login import Login, bearer_of
from sayso.web.look import Look

# Printed tokens have this length. A shorter one was chosen by a person, and might be guessed.
LONG_TOKEN = 32


class TeamLogin(Login):
    """The owner's token, and one for each named reviewer. The app keeps it as `state.login`."""

    def __init__(self, database: Database, token: str, look: Look) -> None:
        # Without a secret of the database's, a reviewer could test guesses at the owner's token
        # against the signature of their own cookie.
        secret = database.meta["secret"]
        super().__init__(token, name="inbox", look=look, variable="SAYSO_INBOX_TOKEN", salt=secret)
        self._database = database
        self._is_guessable = len(token.strip()) < LONG_TOKEN
        self._guesses = Guesses()

    async def holder_of(self, token: str) -> str | None:
        token = token.strip()
        if token.startswith(reviewers.TOKEN_PREFIX) and (
            found := await run_in_threadpool(reviewers.id_of_token, self._database, token)
        ):
            return found
        if self._is_guessable:
            await self._guesses.take_turn()
        if self.is_token(token):
            return ""
        self._guesses.count_wrong()
        return None

    async def reviewer_of(self, request: Request) -> Reviewer:
        """By the bearer token, or by the cookie if that is not ours: a proxy may add its own."""
        cookie = self.read_cookie(request)
        if token := bearer_of(request):
            try:
                if reviewer := await self._find(await self.holder_of(token)):
                    return reviewer
            except Refusal:
                if cookie is None:
                    raise
        if cookie and (reviewer := await self._find(cookie.holder)):
            await self.admit(request, cookie)
            return reviewer
        advice = "Log in, or send a reviewer's token: Authorization: Bearer …"
        raise Refusal(401, "unauthorized", advice, {"WWW-Authenticate": "Bearer"})

    async def _find(self, holder: str | None) -> Reviewer | None:
        """Asks the database each time, so that a removal holds at once in every worker."""
        if not holder:
            return None if holder is None else OWNER
        return await run_in_threadpool(reviewers.find, self._database, holder)


async def current_reviewer(request: Request) -> Reviewer:
    """Raises a `Refusal`: 401 without a login, 403 for a cross-site write, 429 for guessing."""
    if not hasattr(request.state, "reviewer"):
        login: TeamLogin = request.app.state.login
        request.state.reviewer = await login.reviewer_of(request)
    reviewer: Reviewer = request.state.reviewer
    return reviewer


async def current_manager(request: Request) -> Reviewer:
    reviewer = await current_reviewer(request)
    if not reviewer.may_manage:
        raise Refusal(403, "forbidden", "Only an admin can erase, export or configure.")
    return reviewer


async def guard(request: Request) -> None:
    is_open = _asks_for_reviewer(request.scope["route"].dependant)
    await (current_reviewer if is_open else current_manager)(request)


def _asks_for_reviewer(route: Dependant) -> bool:
    return any(dependency.call is current_reviewer for dependency in route.dependencies)


CurrentReviewer = Annotated[Reviewer, Depends(current_reviewer)]
