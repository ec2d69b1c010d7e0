"""Put the API's routes in the inbox's app, with their token check, errors and document."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from sayso.errors import SaysoError, StorageError
from sayso.inbox import filters
from sayso.inbox.access import current_reviewer
from sayso.inbox.api import routes, shapes
from sayso.inbox.review.request import MAX_ANSWER_BYTES, MAX_COMMENT_BYTES
from sayso.web import problems
from sayso.web.guards import capped
from sayso.web.look import prefix_of
from sayso.web.openapi import complete_document
from sayso.web.shapes import check_query

_LONGEST_ESCAPE = 6  # bytes of JSON for one of text
MAX_BODY_BYTES = _LONGEST_ESCAPE * (MAX_ANSWER_BYTES + MAX_COMMENT_BYTES) + 128 * 1024
_ONE = "/feedback/{id}"
_ROUTES: tuple[tuple[str, str, str, Callable[..., Response], type[shapes.Answer]], ...] = (
    ("GET", "/feedback", "feedback.list", routes.list_feedback, shapes.FeedbackPage),
    ("PATCH", "/feedback", "feedback.reviewAll", routes.review_all, shapes.Changed),
    ("GET", _ONE, "feedback.get", routes.get_feedback, shapes.FeedbackInFull),
    ("PATCH", _ONE, "feedback.review", routes.review, shapes.FeedbackWithThreads),
    ("GET", "/changes", "changes.list", routes.list_changes, shapes.ChangePage),
)
_FILTERED = (routes.list_feedback, routes.review_all)
_SCHEMAS = {"flag": {"type": "boolean"}, "day": {"type": "string", "format": "date"}}


def add_api(app: FastAPI) -> None:
    router = APIRouter(prefix="/api", route_class=_Route, tags=["reviewer"])
    for method, path, name, handler, answer in _ROUTES:
        router.add_api_route(
            path,
            handler,
            methods=[method],
            operation_id=name,
            response_model=answer,
            openapi_extra={"parameters": _filter_parameters()} if handler in _FILTERED else None,
        )
    app.include_router(router)
    for status in (404, 405):
        app.add_exception_handler(status, _answer_unrouted)
    complete_document(
        app,
        problem=shapes.Problem,
        tokens={"reviewer": "A reviewer's token, or the value of SAYSO_INBOX_TOKEN."},
        failure="The database or the server failed.",
    )

    def show_document(request: Request) -> Response:
        return JSONResponse(app.openapi() | {"servers": [{"url": prefix_of(request) or "/"}]})

    for path in ("/openapi.json", "/api/openapi.json"):
        app.add_route(path, show_document, include_in_schema=False)


class _Route(APIRoute):
    """Reads no body before the token is checked, and answers a refusal with a problem document."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def check_then_handle(request: Request) -> Response:
            request = capped(request, MAX_BODY_BYTES)
            try:
                await current_reviewer(request)
                if self.endpoint not in _FILTERED:
                    check_query(self, request)
                return await handle(request)
            except (SaysoError, StorageError, HTTPException, RequestValidationError) as error:
                return problems.answer(request, error)

        return check_then_handle


async def _answer_unrouted(request: Request, error: Any) -> Response:
    if request.scope["path"].removeprefix(prefix_of(request)).startswith("/api/"):
        return problems.answer(request, error)
    return await http_exception_handler(request, error)


def _filter_parameters() -> list[dict[str, Any]]:
    described: list[tuple[str, str, dict[str, Any]]] = [
        (one.in_json, one.help, _SCHEMAS.get(one.kind, {"type": "string"}) | _enum(one))
        for one in filters.FILTERS
    ]
    pairs = {"type": "array", "items": {"type": "string", "pattern": "^[^=]+=.+$"}}
    described.append(("meta", "Such as arm=B, which can also be written ?meta.arm=B.", pairs))
    return [
        {"name": name, "in": "query", "description": text, "schema": schema}
        for name, text, schema in described
    ]


def _enum(one: filters.Filter) -> dict[str, Any]:
    return {"enum": list(one.choices)} if one.choices else {}
