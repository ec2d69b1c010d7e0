"""All of one person's data. Only the app's backend may call these routes."""

from itertools import chain

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse, StreamingResponse

from sayso.server import answers
from sayso.server.access import BackendRoute, Who
from sayso.server.paths import SubjectName
from sayso.session.documents import to_document

router = APIRouter(prefix="/api/subjects", route_class=BackendRoute, tags=["backend"])


class _JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


@router.get("/{name}/export", operation_id="subjects.export", response_class=_JsonLines)
def export_subject(caller: Who, name: SubjectName) -> Response:
    """All that the host holds of this person, unredacted, as JSON Lines."""
    lines = caller.sayso.subjects.export(name)
    return _JsonLines(chain([next(lines)], lines))  # so that a failing database gets its status


@router.post("/{name}/erase", operation_id="subjects.erase", response_model=answers.Erasure)
def erase_subject(caller: Who, name: SubjectName) -> Response:
    """Revoke and delete their sessions, and take back their feedback in all others.

    It does not wait for delivery. Repeat it to see what still waits.
    """
    return JSONResponse(to_document(caller.sayso.subjects.erase(name)))
