"""The API's routes. Every role may call them, since none erases, exports or configures."""

import json
from typing import Annotated, Any

from fastapi import Path, Query, Request, Response

from sayso.errors import InvalidInput, TargetNotFound
from sayso.inbox.access import CurrentReviewer
from sayso.inbox.api import shapes
from sayso.inbox.facade import Inbox
from sayso.inbox.filters import refuse_blanks
from sayso.inbox.model import Feedback, Filters, Gap
from sayso.inbox.reading.queue import GONE
from sayso.inbox.requests import ExactlySelected, TheInbox
from sayso.log.values import MAX_SEQ
from sayso.session.documents import message_json, to_document
from sayso.web.shapes import DEFAULT_PAGE, Limit, blank_is_absent

FeedbackId = Annotated[str, Path(alias="id")]
Cursor = Annotated[str | None, Query(description="The `next` of the page before.")]
_LATER = "The conversation's `later`, for the messages that follow."
_EARLIER = "The conversation's `earlier`, for the messages before."


def list_feedback(
    _: CurrentReviewer,
    inbox: TheInbox,
    selection: ExactlySelected,
    after: Cursor = None,
    limit: Limit = DEFAULT_PAGE,
) -> Response:
    """Current ratings and remarks, newest first. An unknown filter is refused."""
    page = inbox.queue(selection.filters, after=after, limit=limit)
    items = [_present(to_document(one), excerpt=page.excerpts.get(one.id)) for one in page.items]
    return _json(_present({"items": items}, next=page.older))


def get_feedback(
    _: CurrentReviewer,
    inbox: TheInbox,
    feedback_id: FeedbackId,
    after: Annotated[
        int | None, Query(ge=-1, le=MAX_SEQ, description=_LATER), blank_is_absent
    ] = None,
    before: Annotated[
        int | None, Query(ge=0, le=MAX_SEQ, description=_EARLIER), blank_is_absent
    ] = None,
    limit: Limit = DEFAULT_PAGE,
) -> Response:
    """With its comments, its answer's spans, and up to `limit` messages around that answer."""
    if (item := inbox.get(feedback_id)) is None:
        raise TargetNotFound(GONE)
    window = inbox.conversation(item, after=after, before=before, size=limit)
    entries = {
        "messages": [message_json(one) for one in window.entries if not isinstance(one, Gap)],
        "gaps": [to_document(one) for one in window.entries if isinstance(one, Gap)],
    }
    conversation = _present(entries, earlier=window.earlier, later=window.later)
    spans = inbox.spans(item)
    trace = _present({"spans": [span.to_data() for span in spans]}, moreSpans=spans.more or None)
    return _json(_with_threads(inbox, item) | {"conversation": conversation} | trace)


def review(
    me: CurrentReviewer, inbox: TheInbox, feedback_id: FeedbackId, body: shapes.Review
) -> Response:
    """Change the fields that the body names, all of them or none, in the caller's name."""
    return _json(_with_threads(inbox, inbox.review(feedback_id, by=me.name, **body.named())))


def review_all(
    request: Request,
    me: CurrentReviewer,
    inbox: TheInbox,
    selection: ExactlySelected,
    body: shapes.ReviewOfMany,
) -> Response:
    """Make one change to the `ids`, or to all that the filters match. It commits 500 at a time."""
    refuse_blanks(request.query_params.multi_items())
    change = body.named()
    ids, everything = change.pop("ids", None), change.pop("all", False)
    is_filtered = selection.filters != Filters()
    if ids is not None and (is_filtered or everything):
        raise InvalidInput("Give either ids or filters, not both.")
    if ids is None and not (is_filtered or everything):
        raise InvalidInput('Give ids or a filter. To change all feedback, send "all": true.')
    which = selection.filters if ids is None else ids
    return _json({"changed": inbox.review_all(which, by=me.name, **change)})


def list_changes(
    _: CurrentReviewer,
    inbox: TheInbox,
    after: Annotated[str | None, Query(description="An earlier `next`, or `latest`.")] = None,
    limit: Limit = DEFAULT_PAGE,
) -> Response:
    """What arrived, was edited, withdrawn, reviewed or erased, in order of commit."""
    page = inbox.changes(after, limit)
    items = [to_document(change) for change in page.items]
    return _json(_present({"items": items, "next": page.next}, restarted=page.restarted or None))


def _with_threads(inbox: Inbox, item: Feedback) -> dict[str, Any]:
    return to_document(item) | {
        "comments": [to_document(comment) for comment in inbox.comments(item.id)],
        "betterAnswers": [to_document(answer) for answer in inbox.better_answers(item.id)],
    }


def _present(document: dict[str, Any], **values: Any) -> dict[str, Any]:
    return document | {name: value for name, value in values.items() if value is not None}


def _json(document: dict[str, Any]) -> Response:
    """Another sender's message can hold a lone surrogate, which only an escape can carry."""
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    return Response(text.encode(errors="backslashreplace"), media_type="application/json")
