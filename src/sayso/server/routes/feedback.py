"""Ratings and remarks."""

import asyncio

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from sayso.server import answers, bodies
from sayso.server.access import BrowserRoute, Handler, Who
from sayso.server.bodies import RaterQuery, ShareQuery, ThroughSeqQuery, VersionQuery
from sayso.server.paths import MessageId, SessionId, decode_id
from sayso.session.documents import to_document

router = APIRouter(prefix="/api/sessions/{sessionId}", route_class=BrowserRoute, tags=["browser"])


def put_rating(
    caller: Who, session_id: SessionId, message_id: MessageId, body: bodies.NewRating
) -> Response:
    """Set the whole rating. With `share` left out, an edit keeps its level, lowered to fit."""
    session = caller.open_as_agreed(session_id, body.destination)
    edited = None if body.if_version is None else message_id
    item = session.feedback.put(
        message_id,
        body.rating,
        note=body.note,
        category=body.category,
        correction=body.correction,
        rater=caller.rater(body.rater),
        share=caller.rating_share(body.share, session, edited),
        through_seq=body.through_seq,
        omit=body.omit,
        mask=body.mask,
        if_version=body.if_version,
    )
    return JSONResponse(to_document(item))


class _PutRoute(BrowserRoute):
    """A well-formed rating skips FastAPI's parameter solver, which is slow beside the commit.

    Anything else goes the usual way, and so gets the usual error.
    """

    def _admitted_handler(self) -> Handler:
        usual = super()._admitted_handler()

        async def handle(request: Request) -> Response:
            if request.headers.get("content-type") != "application/json":
                return await usual(request)
            try:
                body = bodies.NewRating.model_validate(await request.json())
                ids = [decode_id(request.path_params[name]) for name in ("sessionId", "messageId")]
            except (ValueError, RecursionError, ClientDisconnect):
                return await usual(request)
            caller = request.state.sayso_caller
            return await asyncio.to_thread(put_rating, caller, ids[0], ids[1], body)

        return handle


router.add_api_route(
    "/feedback/{messageId}",
    put_rating,
    methods=["PUT"],
    operation_id="messageFeedback.put",
    response_model=answers.FeedbackItem,
    route_class_override=_PutRoute,
)


@router.get("/feedback", operation_id="messageFeedback.list", response_model=answers.FeedbackItems)
def list_ratings(caller: Who, session_id: SessionId, rater: RaterQuery = None) -> Response:
    """In order of first creation. With `rater`, or a browser token, that rater's only."""
    items = caller.open(session_id).feedback.list()
    if caller.claims or rater is not None:
        rater = caller.rater(rater)
        items = [item for item in items if item.rater == rater]
    return JSONResponse({"items": [to_document(item) for item in items]})


@router.delete(
    "/feedback/{messageId}", operation_id="messageFeedback.delete", response_model=answers.Absent
)
def withdraw_rating(
    caller: Who,
    session_id: SessionId,
    message_id: MessageId,
    if_version: VersionQuery = None,
    share: ShareQuery = None,
    through_seq: ThroughSeqQuery = None,
    rater: RaterQuery = None,
) -> Response:
    """Only the withdrawal is sent, unless `share` asks for conversation too."""
    caller.open(session_id).feedback.delete(
        message_id,
        rater=caller.rater(rater),
        share=caller.withdrawal_share(share),
        through_seq=through_seq,
        if_version=if_version,
    )
    return JSONResponse({"absent": True})


@router.post(
    "/remarks", operation_id="remarks.record", response_model=answers.Event, status_code=201
)
def record_remark(caller: Who, session_id: SessionId, body: bodies.NewRemark) -> Response:
    """A remark on the whole session. It cannot be edited, and is never private."""
    session = caller.open_as_agreed(session_id, body.destination)
    event = session.feedback.record(
        body.text,
        category=body.category,
        rater=caller.rater(body.rater),
        share=caller.remark_share(body.share, session),
        through_seq=body.through_seq,
        omit=body.omit,
        mask=body.mask,
        idempotency_key=body.idempotency_key,
    )
    return JSONResponse(to_document(event), 201)
