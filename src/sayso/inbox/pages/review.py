"""One conversation: reading it, reviewing its feedback, and erasing it."""

import logging
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from starlette.responses import RedirectResponse

from sayso.errors import (
    InvalidInput,
    SessionNotFound,
    StorageError,
    TargetNotFound,
    VersionConflict,
)
from sayso.inbox.access import CurrentReviewer
from sayso.inbox.facade import Inbox
from sayso.inbox.model import Conversation, Feedback, ReceivedMessage, ReceivedSession
from sayso.inbox.pages.conversation import render_conversation
from sayso.inbox.pages.drafts import Draft, field
from sayso.inbox.pages.site import LOOK, Posted, Selected, Selection, TheInbox, team_of
from sayso.inbox.pages.waterfall import draw_waterfalls
from sayso.inbox.review.request import MAX_ANSWER_BYTES
from sayso.web.look import link

SessionId = Annotated[str, Query(alias="id")]
_EDITED = "This feedback was edited while you were reading, so nothing was saved. Here it is now."
_UNSAVED = "Nothing was saved."
_OVERTAKEN = (
    " {} changed the better answer while you were writing. Both are under the conversation. Save"
    " again to put yours in its place."
)
_EARLIER_ANSWERS_SHOWN = 10
_NO_DRAFT = Draft()

_log = logging.getLogger("sayso.inbox")


@dataclass(frozen=True)
class Window:
    """Where the address asks for the conversation to be opened, if not at the feedback."""

    after: int | None = None
    before: int | None = None

    @property
    def opens_at(self) -> str:
        """Where reading goes on."""
        if self.before is not None:
            return "end"
        return "feedback" if self.after is None else "start"


Moved = Annotated[Window, Depends()]


def find_feedback(inbox: Inbox, feedback_id: str) -> Feedback:
    if item := inbox.get(feedback_id):
        return item
    raise TargetNotFound("That feedback is not here. It may have been withdrawn or erased.")


def show_feedback(
    request: Request, inbox: TheInbox, selection: Selected, feedback_id: str, window: Moved
) -> Response:
    return _review(request, inbox, selection, find_feedback(inbox, feedback_id), window)


def save_review(
    request: Request,
    inbox: TheInbox,
    me: CurrentReviewer,
    selection: Selected,
    feedback_id: str,
    form: Posted,
) -> Response:
    """Whatever is refused comes back with the draft."""
    draft = Draft.posted(form)
    try:
        try:
            known = inbox.choices()["label"] if "," in draft.labels else ()
            item = inbox.review(feedback_id, **draft.change(form, me.name, known))
        except VersionConflict as conflict:
            item, status = conflict.current, 409
            problem = _EDITED if field(form, "seq") not in ("", str(item.seq)) else _UNSAVED
        except InvalidInput as error:
            item, status, problem = find_feedback(inbox, feedback_id), 422, f"{error} {_UNSAVED}"
        else:
            here = link(request, f"/feedback/{item.id}", **selection.query, saved=1)
            return RedirectResponse(here, 303)
        if draft.would_overwrite(item):
            problem += _OVERTAKEN.format(item.better_answer_by or "Someone")
        return _review(request, inbox, selection, item, Window(), status, problem, draft)
    except (TargetNotFound, SessionNotFound, StorageError) as error:
        is_gone = not isinstance(error, StorageError)
        if not is_gone:
            _log.error("%s", error)
        shown = {"detail": str(error), "is_gone": is_gone, "draft": draft, "query": selection.query}
        return LOOK.page(request, "unsaved.html", status=404 if is_gone else 503, **shown)


def show_session(
    request: Request, inbox: TheInbox, session_id: SessionId, window: Moved
) -> Response:
    session = _live_session(inbox, session_id)
    return LOOK.page(request, "session.html", **_conversation(request, inbox, session, window, {}))


def confirm_erasure(request: Request, inbox: TheInbox, session_id: SessionId) -> Response:
    return LOOK.page(request, "erase.html", session=_live_session(inbox, session_id))


def erase(request: Request, inbox: TheInbox, session_id: SessionId) -> Response:
    inbox.erase(session_id)
    return RedirectResponse(link(request, "/", erased=1), 303)


def _live_session(inbox: Inbox, session_id: str) -> ReceivedSession:
    session = inbox.session(session_id)
    if session.erased:
        raise SessionNotFound("That session was revoked or erased. Nothing of it is left.")
    return session


def _review(
    request: Request,
    inbox: Inbox,
    selection: Selection,
    item: Feedback,
    window: Window,
    status: int = 200,
    problem: str | None = None,
    draft: Draft = _NO_DRAFT,
) -> Response:
    newer, older = inbox.neighbours(item, selection.filters)
    reading = _conversation(request, inbox, item, window, selection.query)
    return LOOK.page(
        request,
        "feedback.html",
        item=item,
        newer=newer,
        older=older,
        saved="saved" in request.query_params,
        status=status,
        problem=problem,
        draft=draft,
        **reading,
        **_work(inbox, item, reading["conversation"]),
    )


def _work(inbox: Inbox, item: Feedback, conversation: Conversation) -> dict[str, Any]:
    """What `work.html` needs."""
    versions = inbox.better_answers(item.id) if item.better_answer_version > 1 else ()
    earlier = [answer for answer in versions[:-1] if answer.text]
    messages = (entry for entry in conversation.entries if isinstance(entry, ReceivedMessage))
    rated = next((one.text for one in messages if one.seq == item.message_seq), "")
    return {
        "team": team_of(inbox),
        "known_labels": inbox.choices()["label"],
        "comments": inbox.comments(item.id) if item.comment_count else (),
        "earlier_answers": earlier[-_EARLIER_ANSWERS_SHOWN:],
        "has_more_answers": len(earlier) > _EARLIER_ANSWERS_SHOWN,
        "rated_text": rated if len(rated) <= MAX_ANSWER_BYTES else "",
    }


def _conversation(
    request: Request,
    inbox: Inbox,
    subject: Feedback | ReceivedSession,
    window: Window,
    query: dict[str, str],
) -> dict[str, Any]:
    """What `reading.html` needs."""
    conversation = inbox.conversation(subject, after=window.after, before=window.before)
    if isinstance(subject, Feedback):
        current, path, here = subject, f"/feedback/{subject.id}", query
    else:
        current, path, here = None, "/session", {"id": subject.lifecycle_id}
    source = {"feedback": current.id} if current else here
    return {
        "query": query,
        "conversation": conversation,
        "session": conversation.session,
        "moved": lambda **place: link(request, path, **here, **place),
        "opens_at": window.opens_at,
        "transcript": render_conversation(
            conversation,
            current=current,
            waterfalls=draw_waterfalls(inbox, conversation, current),
            feedback_link=lambda item: link(request, f"/feedback/{item.id}", **query),
            message_link=lambda seq: link(request, "/message", **source, seq=seq),
        ),
    }
