"""Errors as RFC 9457 problem documents. None repeats the text that was refused."""

import json
import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from sayso.errors import HistoryFailed, NoteTooLarge, SaysoError, StorageError, VersionConflict
from sayso.session.documents import to_document

MEDIA_TYPE = "application/problem+json"

_STATUS = {
    "share-not-allowed": 403,
    "session-not-found": 404,
    "target-not-found": 404,
    "session-exists": 409,
    "version-conflict": 409,
    "history-changed": 409,
    "note-too-large": 413,
    "note-blank": 422,
    "invalid-input": 422,
    "closed": 503,
}
_ROUTING_CODES = {404: "not-found", 405: "method-not-allowed"}
_MOST_FAULTS = 5

logger = logging.getLogger("sayso")


def add_handlers(app: FastAPI) -> None:
    for kind in (SaysoError, StorageError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, answer)


def answer(request: Request, error: Exception) -> Response:
    document = describe(error)
    headers = dict(getattr(error, "headers", None) or {})
    if document["status"] == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return Response(json.dumps(document), document["status"], headers, MEDIA_TYPE)


def describe(error: Exception) -> dict[str, Any]:
    if isinstance(error, HistoryFailed):
        # What went wrong inside the app is for its operator, and not for a browser.
        logger.error("%s", error)
        return _problem(503, error.code, "The app did not give the chat. See the server's log.")
    if isinstance(error, SaysoError):
        return _problem(_STATUS.get(error.code, 500), error.code, str(error)) | _data(error)
    if isinstance(error, RequestValidationError):
        return _problem(422, "invalid-input", _faults(error))
    if isinstance(error, HTTPException):
        if code := getattr(error, "code", _ROUTING_CODES.get(error.status_code)):
            return _problem(error.status_code, code, error.detail)
        # What is left is FastAPI's answer to a body that the JSON parser gave up on.
        return _problem(422, "invalid-input", "The body is not UTF-8 JSON of a readable depth.")
    if isinstance(error, StorageError):
        # The message names the database, which is for the operator and not for a browser.
        logger.error("%s", error)
        return _problem(503, "storage-failure", "The database failed. See the server's log.")
    return _problem(500, "internal-error", "The server failed. See its log.")


def _problem(status: int, code: str, detail: str) -> dict[str, Any]:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": status, "code": code, "detail": detail}


def _data(error: SaysoError) -> dict[str, Any]:
    if isinstance(error, VersionConflict):
        return {"current": error.current and to_document(error.current)}
    if isinstance(error, NoteTooLarge):
        return {"maxBytes": error.max_bytes, "actualBytes": error.actual_bytes}
    return {}


def _faults(error: RequestValidationError) -> str:
    if isinstance(error.body, bytes):
        return "Send the body as JSON, with Content-Type: application/json."
    return " ".join(
        f"{'.'.join(str(step)[:64] for step in fault['loc'])}: "
        f"{fault['msg'].removeprefix('Value error, ')}."
        for fault in error.errors()[:_MOST_FAULTS]
    )
