"""One conversation: reading it, triaging its feedback, and erasing it."""

from dataclasses import dataclass
from typing import Annotated, Any, cast

from fastapi import Depends, Query, Request, Response
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse

from sayso.errors import InvalidInput, SessionNotFound, TargetNotFound, VersionConflict
from sayso.inbox.facade import Inbox
from sayso.inbox.model import Feedback, ReceivedSession, State
from sayso.inbox.pages.conversation import render_conversation
from sayso.inbox.pages.site import LOOK, Selected, Selection, TheInbox
from sayso.inbox.pages.waterfall import draw_waterfalls
from sayso.web.login import read_form
from sayso.web.look import link

SessionId = Annotated[str, Query(alias="id")]
_EDITED = "This feedback was edited while you were reading, so nothing was saved. Here it is now."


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


def triage(
    request: Request,
    inbox: TheInbox,
    selection: Selected,
    feedback_id: str,
    form: Annotated[FormData, Depends(read_form)],
) -> Response:
    state, seen = str(form.get("state", "")), str(form.get("seq", ""))
    comment = str(form["comment"]).replace("\r\n", "\n") if "comment" in form else None
    item = find_feedback(inbox, feedback_id)
    try:
        if seen not in ("", str(item.seq)):
            raise VersionConflict(item)
        inbox.triage(item.id, cast(State, state), comment=comment, if_seq=item.seq)
    except VersionConflict as conflict:
        item, status, problem = conflict.current, 409, _EDITED
    except InvalidInput as error:
        status, problem = 422, f"{error} Nothing was saved."
    else:
        here = link(request, f"/feedback/{item.id}", **selection.query, saved=1)
        return RedirectResponse(here, 303)
    return _review(request, inbox, selection, item, Window(), status, problem, draft=comment)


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
    draft: str | None = None,
) -> Response:
    newer, older = inbox.neighbours(item, selection.filters)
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
        **_conversation(request, inbox, item, window, selection.query),
    )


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
