"""Preview, status and revocation."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from sayso.consent.revocability import is_revocable, latest_revocation
from sayso.feedback.calls import MAX_CORRECTION_BYTES
from sayso.log.store import Log
from sayso.server import answers, bodies
from sayso.server.access import BrowserRoute, Caller, Who, forbidden
from sayso.server.paths import SessionId
from sayso.server.visibility import visible_record, visible_status
from sayso.session.documents import preview_json, status_json, to_document

router = APIRouter(prefix="/api/sessions/{sessionId}", route_class=BrowserRoute, tags=["browser"])


@router.get("/preview", operation_id="sharing.preview", response_model=answers.Preview)
def preview_sharing(
    caller: Who,
    session_id: SessionId,
    message_id: bodies.MessageQuery = None,
    share: bodies.ShareQuery = None,
    through_seq: bodies.ThroughSeqQuery = None,
    rater: bodies.RaterQuery = None,
    after: bodies.After = None,
    limit: bodies.Limit = bodies.DEFAULT_PAGE,
) -> Response:
    """What feedback would share, after redaction. Stores nothing and sends nothing.

    Pass the first page's `throughSeq` to later pages, and to the feedback itself.
    """
    session = caller.open(session_id)
    if message_id is None:
        share = caller.remark_share(share)
    else:
        share = caller.rating_share(share, session, message_id)
    preview = session.sharing.preview(
        share=share, message_id=message_id, rater=caller.rater(rater), through_seq=through_seq
    )
    records, claims = preview.records, caller.claims
    start = 0 if after is None else records.index_after(after)
    page = records[start : start + limit]
    shown = [visible_record(claims, session, r) if claims else to_document(r) for r in page]
    # The totals read every record, and would describe what a browser is not shown.
    document = preview_json(preview, totals=claims is None and after is None)
    document |= {"records": [record for record in shown if record], "hidden": shown.count(None)}
    if claims and not claims.full_preview and any(record.cwd for record in page):
        document["hiddenCwd"] = True
    if start + limit < len(records):
        document["next"] = page[-1].seq
    return JSONResponse(document)


@router.get("/sharing", operation_id="sharing.status", response_model=answers.Sharing)
def sharing_status(caller: Who, session_id: SessionId) -> Response:
    """What has left, what waits and why, and what the caller's token allows."""
    session = caller.open(session_id)
    status = session.sharing.status()
    if caller.claims:
        status = visible_status(caller.claims, session, status)
    document = status_json(status) | {"access": _access(caller)}
    with session._host.gate.read() as connection:
        log = Log.read(connection, session.lifecycle_id)
        if (revoked_seq := latest_revocation(log)) is not None:
            document["revokedSeq"] = revoked_seq
        document["revocable"] = is_revocable(log, revoked_seq)
    return JSONResponse(document)


@router.post("/revoke", operation_id="sharing.revoke", response_model=answers.Revocation)
def revoke_sharing(caller: Who, session_id: SessionId) -> Response:
    """Take back all that was shared, for every rater. A browser token needs `canRevoke`."""
    session = caller.open(session_id)
    if not caller.can_revoke:
        raise forbidden("This token may not revoke.")
    return JSONResponse(to_document(session.sharing.revoke()))


def _access(caller: Caller) -> dict[str, Any]:
    access = answers.Access.model_construct(
        rater=caller.rater(None),
        max_share=caller.max_share,
        default_share=caller.default_share,
        can_revoke=caller.can_revoke,
        max_note_bytes=caller.sayso._host.max_note_bytes,
        max_correction_bytes=MAX_CORRECTION_BYTES,
    )
    return access.model_dump(by_alias=True, exclude_none=True)
