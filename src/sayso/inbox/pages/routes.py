"""Which page is at which address. A page is for admins unless it is in `_FOR_REVIEWERS`."""

import logging
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from sayso.errors import SaysoError, SessionNotFound, StorageError, TargetNotFound
from sayso.inbox.access import TeamLogin, current_reviewer
from sayso.inbox.facade import Inbox
from sayso.inbox.pages import bulk, downloads, lists, overview, review
from sayso.inbox.pages.site import LOOK

_log = logging.getLogger("sayso.inbox")
_PAGES: tuple[tuple[str, str, Callable[..., Response]], ...] = (
    ("GET", "/", lists.show_queue),
    ("POST", "/bulk", bulk.change_many),
    ("GET", "/sessions", lists.show_sessions),
    ("GET", "/feedback/{feedback_id}", review.show_feedback),
    ("POST", "/feedback/{feedback_id}", review.save_review),
    ("GET", "/session", review.show_session),
    ("GET", "/erase", review.confirm_erasure),
    ("POST", "/erase", review.erase),
    ("GET", "/overview", overview.show_overview),
    ("GET", "/export", downloads.show_formats),
    ("GET", "/export/{format}", downloads.download_dataset),
    ("GET", "/message", downloads.download_message),
)
_FOR_REVIEWERS = (
    lists.show_queue,
    lists.show_sessions,
    review.show_feedback,
    review.save_review,
    bulk.change_many,
    review.show_session,
    overview.show_overview,
    downloads.download_message,  # the only way to read a message that is too long for a page
)


def add_pages(app: FastAPI, inbox: Inbox) -> None:
    app.state.inbox = inbox
    app.state.login.add_routes(app)
    LOOK.add_static(app)
    router = APIRouter(route_class=_Page, include_in_schema=False)
    for method, path, handler in _PAGES:
        opened = [Depends(current_reviewer)] if handler in _FOR_REVIEWERS else []
        router.add_api_route(path, handler, methods=[method], dependencies=opened)
    app.include_router(router)


class _Page(APIRoute):
    """Answers a refusal with a page. Handlers on the app would word the receiver's errors too."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except (SessionNotFound, TargetNotFound) as error:
                return LOOK.problem(request, 404, str(error))
            except SaysoError as error:
                return LOOK.problem(request, 400, str(error))
            except RequestValidationError as error:
                names = ", ".join(str(problem["loc"][-1]) for problem in error.errors())
                return LOOK.problem(request, 400, f"The address has a missing or bad {names}.")
            except HTTPException as error:
                login: TeamLogin = request.app.state.login
                if error.status_code == 401:
                    return login.ask(request)
                page = LOOK.problem(request, error.status_code, error.detail)
                page.headers.update(error.headers or {})
                return page
            except StorageError as error:
                _log.error("%s", error)
                return LOOK.problem(request, 503, str(error))

        return handle_or_explain
