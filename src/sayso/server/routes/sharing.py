"""Preview, status, receipts and revocation."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from sayso.consent.levels import narrowest
from sayso.delivery.receipts import Receipt
from sayso.errors import InvalidInput, TargetNotFound
from sayso.server import answers, bodies
from sayso.server.access import BrowserRoute, Caller, Who, forbidden
from sayso.server.paths import SessionId
from sayso.server.visibility import spoken_page
from sayso.session import asking
from sayso.session.documents import preview_json, status_json, to_document
from sayso.web.shapes import DEFAULT_PAGE, Limit

router = APIRouter(prefix="/api/sessions/{sessionId}", route_class=BrowserRoute, tags=["browser"])


@router.get("/preview", operation_id="sharing.preview", response_model=answers.Preview)
def preview_sharing(
    request: Request,
    caller: Who,
    session_id: SessionId,
    message_id: bodies.MessageQuery = None,
    share: bodies.ShareQuery = None,
    through_seq: bodies.ThroughSeqQuery = None,
    resend: bodies.ResendQuery = None,
    rater: bodies.RaterQuery = None,
    after: bodies.After = None,
    limit: Limit = DEFAULT_PAGE,
) -> Response:
    """What feedback would share, after redaction. Stores nothing and sends nothing.

    Pass the first page's `throughSeq` to later pages, and with `destination` to the feedback.
    """
    if request.query_params.keys() & {"omit", "mask"}:
        raise InvalidInput("URLs end up in logs, so omit and mask go in the body of a POST.")
    asked = bodies.Previewing.model_construct(
        message_id=message_id,
        share=share,
        through_seq=through_seq,
        resend=resend,
        rater=rater,
        after=after,
        limit=limit,
    )
    return preview_with_choices(caller, session_id, asked)


@router.post("/preview", operation_id="sharing.previewWith", response_model=answers.Preview)
def preview_with_choices(caller: Who, session_id: SessionId, body: bodies.Previewing) -> Response:
    """The same preview, with `omit` and `mask`. To make them hold, pass them to the feedback."""
    session, rater = caller.open_chat(session_id), caller.rater(body.rater)
    message_id, share, through_seq = body.message_id, body.share, body.through_seq
    resend, after, limit = body.resend, body.after, body.limit
    if resend is not None:
        receipt = _receipt_at(resend, session.sharing.receipts(rater=rater))
        message_id, through_seq = receipt.message_id, asking.last_shared(session, resend)
        share = share or session.sharing.policy().rating_level(None, receipt.share)
    if message_id is None:
        share = caller.remark_share(share, session)
    else:
        share = caller.rating_share(share, session, message_id)
    preview = session.sharing.preview(
        share=share,
        message_id=message_id,
        rater=rater,
        through_seq=through_seq,
        omit=body.omit,
        mask=body.mask,
    )
    if resend is not None and preview.share != "none":
        preview = replace(preview, facts=asking.facts_again(session, resend, body.mask))
    records, claims = preview.records, caller.claims
    start = 0 if after is None else records.index_after(after)
    page = records[start : start + limit]
    # The totals read every record, and would describe what a browser is not shown.
    document = preview_json(preview, totals=claims is None and after is None)
    if claims and not claims.full_preview:
        document |= spoken_page(page)
    else:
        document |= {"records": list(map(to_document, page)), "unshown": [], "hidden": 0}
    if after is None:
        choices = asking.choices(
            session,
            message_id=message_id,
            rater=rater,
            through_seq=preview.through_seq,
            widest=caller.max_share,
            omit=body.omit,
            mask=body.mask,
        )
        document["choices"] = list(map(to_document, choices))
    if start + limit < len(records):
        document["next"] = page[-1].seq
    return JSONResponse(document)


@router.get("/sharing", operation_id="sharing.status", response_model=answers.Sharing)
def sharing_status(
    caller: Who, session_id: SessionId, fresh: bodies.FreshQuery = False
) -> Response:
    """What has left, what waits and why, and what the caller's token and the session allow."""
    session = caller.open(session_id)
    # Receipts come first: whoever reads that none waits, and stops asking, has the final states.
    receipts = session.sharing.receipts(rater=caller.claims.rater) if caller.claims else []
    status, standing = session.sharing.status(), asking.standing(session)
    document: dict[str, Any] = {"access": _access(caller, standing)}
    document["revocable"] = standing.revocable
    if standing.revoked_seq is not None:
        document["revokedSeq"] = standing.revoked_seq
    if claims := caller.claims:
        own = {receipt.seq for receipt in receipts}
        status = replace(
            status,
            waiting=tuple(grant for grant in status.waiting if grant.seq in own),
            ratings={key: state for key, state in status.ratings.items() if key[1] == claims.rater},
        )
        document["receipts"] = [_own_receipt(caller, receipt, standing) for receipt in receipts]
    rated = {message_id for message_id, _ in status.ratings}
    rated |= {receipt.message_id for receipt in receipts if receipt.message_id}
    if own_ids := asking.own_ids_of(session, rated, asks_app=fresh):
        document["ownIds"] = own_ids
    return JSONResponse(status_json(status) | document)


@router.get("/receipts", operation_id="sharing.receipts", response_model=answers.Receipts)
def list_receipts(caller: Who, session_id: SessionId, rater: bodies.RaterQuery = None) -> Response:
    """What became of each piece of feedback, oldest first.

    With `rater`, or a browser token, that rater's and the revocations, which concern everyone.
    Otherwise those of every session that has had this id, deleted ones too.
    """
    if caller.claims or rater is not None:
        receipts = caller.open(session_id).sharing.receipts(rater=caller.rater(rater))
    else:
        receipts = caller.sayso.sessions.receipts(session_id)
    return JSONResponse({"items": list(map(to_document, receipts))})


@router.post(
    "/receipts/{seq}/resend", operation_id="sharing.resend", response_model=answers.Receipt
)
def resend_feedback(
    caller: Who, session_id: SessionId, seq: bodies.Seq, body: bodies.Resending | None = None
) -> Response:
    """Send failed, partial or saved feedback again. It is new consent, so ask its rater first."""
    body = body or bodies.Resending.model_validate({})
    session = caller.open_as_agreed(session_id, body.destination)
    receipt = _receipt_at(seq, session.sharing.receipts(rater=caller.rater(body.rater)))
    level = body.share or session.sharing.policy().rating_level(None, receipt.share)
    if not caller.may_resend(receipt, level):
        raise forbidden("This token may not send that.")
    if not asking.is_retraction(receipt):
        session = asking.held_to_level(session, receipt, level)
    renewed = session.sharing.resend(
        seq, rater=receipt.rater, through_seq=body.through_seq, omit=body.omit, mask=body.mask
    )
    return JSONResponse(to_document(renewed))


@router.post("/revoke", operation_id="sharing.revoke", response_model=answers.Revocation)
def revoke_sharing(caller: Who, session_id: SessionId) -> Response:
    """Take back all that was shared, for every rater. A browser token needs `canRevoke`.

    The backend's token also reaches the deleted and pruned sessions that have had this id.
    """
    if caller.claims is None:
        return JSONResponse(to_document(caller.sayso.sessions.revoke(session_id)))
    session = caller.open(session_id)
    if not caller.can_revoke:
        raise forbidden("This token may not revoke.")
    return JSONResponse(to_document(session.sharing.revoke()))


def _receipt_at(seq: int, receipts: list[Receipt]) -> Receipt:
    for receipt in reversed(receipts):
        if receipt.seq == seq:
            return receipt
    raise TargetNotFound("The session has no feedback of this rater at that seq.")


def _own_receipt(caller: Caller, receipt: Receipt, standing: asking.Standing) -> dict[str, Any]:
    level = standing.level_again(receipt)
    return to_document(receipt) | {"canResend": bool(level and caller.may_resend(receipt, level))}


def _access(caller: Caller, standing: asking.Standing) -> dict[str, Any]:
    access = answers.Access.model_construct(
        rater=caller.rater(None),
        destination=standing.recipient,
        max_share=narrowest(caller.max_share, standing.max_share),
        default_share=narrowest(caller.default_share, standing.max_share),
        can_revoke=caller.can_revoke,
        max_note_bytes=caller.setup.max_note_bytes,
        max_correction_bytes=caller.setup.max_correction_bytes,
    )
    return access.model_dump(by_alias=True, exclude_none=True)
