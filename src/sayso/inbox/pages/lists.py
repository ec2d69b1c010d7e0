"""The queue of feedback, and the list of sessions."""

from fastapi import Request, Response

from sayso.inbox.changes import LATEST
from sayso.inbox.model import Filters
from sayso.inbox.pages.site import LOOK, Selected, TheInbox, filter_form, team_of

PAGE_SIZE = 50


def show_queue(
    request: Request,
    inbox: TheInbox,
    selection: Selected,
    after: str | None = None,
    before: str | None = None,
    erased: bool = False,
    changed: int | None = None,
    passed_over: int = 0,
) -> Response:
    shown_at = inbox.changes(LATEST).next  # read first, so that the page is no older than this
    page = inbox.queue(selection.filters, after=after, before=before, limit=PAGE_SIZE)
    form = filter_form(request, inbox, selection)
    return LOOK.page(
        request,
        "queue.html",
        page=page,
        place={"after": after, "before": before},
        shown_at=shown_at,
        team=team_of(inbox),
        any_changed=bool(inbox.queue(Filters(changed_since_state=True), limit=1).items),
        erased=erased,
        changed=changed,
        passed_over=passed_over,
        **form,
    )


def show_sessions(
    request: Request, inbox: TheInbox, selection: Selected, after: int | None = None
) -> Response:
    """A session whose feedback was withdrawn, or has yet to arrive, can be found only here."""
    sessions, older = inbox.newest_sessions(after=after, limit=PAGE_SIZE)
    form = filter_form(request, inbox, selection)
    return LOOK.page(request, "sessions.html", sessions=sessions, older=older, after=after, **form)
