"""One change to the ticked rows of the queue, or to all that its filters match."""

from typing import Any

from fastapi import Request, Response
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse

from sayso.errors import InvalidInput
from sayso.inbox.access import CurrentReviewer
from sayso.inbox.facade import Inbox
from sayso.inbox.model import STATES, Filters
from sayso.inbox.pages.drafts import field, number, typed_labels
from sayso.inbox.pages.site import LOOK, Posted, TheInbox
from sayso.inbox.paging import MAX_PAGE
from sayso.inbox.requests import ExactlySelected
from sayso.web.look import link

_CARRIED = ("do", "label", "assignee", "shown_at")  # from the queue through the confirmation


def change_many(
    request: Request, inbox: TheInbox, me: CurrentReviewer, selection: ExactlySelected, form: Posted
) -> Response:
    change = _change(inbox, form, me.name)
    if "all" not in form:
        seen, passed_over = _ticked(inbox, form)
        place = {name: field(form, name) for name in ("after", "before")}
    else:
        seen, passed_over = _matching(inbox, selection.filters, field(form, "shown_at"))
        place = {}
        if "confirmed" not in form:
            return LOOK.page(
                request,
                "bulk.html",
                query=selection.query,
                carried={name: field(form, name) for name in _CARRIED},
                change=change,
                count=len(seen),
                passed_over=passed_over,
            )
    changed = inbox.review_all(seen, by=me.name, **change)
    outcome = {"changed": changed, "passed_over": passed_over or None}
    return RedirectResponse(link(request, "/", **selection.query, **place, **outcome), 303)


def _change(inbox: Inbox, form: FormData, me: str) -> dict[str, Any]:
    """The arguments of `Inbox.review_all`, for the button that was pressed."""
    action = field(form, "do")
    if action in STATES:
        return {"state": action}
    if action in ("add_labels", "remove_labels"):
        if labels := typed_labels(field(form, "label"), inbox.choices()["label"]):
            return {action: labels}
        raise InvalidInput("Type a label first. Nothing was changed.")
    if action in ("take", "assign"):
        return {"assignee": me if action == "take" else field(form, "assignee")}
    raise InvalidInput("Choose a change to make.")


def _ticked(inbox: Inbox, form: FormData) -> tuple[dict[str, int], int]:
    """The seq of each that still is as it was shown, and how many were edited or have gone."""
    ticked = dict(str(value).partition(":")[::2] for value in form.getlist("item"))
    if not ticked:
        raise InvalidInput("Tick some feedback first. Nothing was changed.")
    current = filter(None, map(inbox.get, ticked))
    seen = {item.id: item.seq for item in current if item.seq == number(ticked[item.id])}
    return seen, len(ticked) - len(seen)


def _matching(inbox: Inbox, filters: Filters, shown_at: str) -> tuple[dict[str, int], int]:
    """The seq of each match, less those that have come or changed since that place in the feed.

    So the change reaches nothing that the confirmation did not count. The feed is read second, to
    cover what arrives during the first step.
    """
    seen = {item.id: item.seq for item in inbox.feedback(filters)}
    matching, after = len(seen), shown_at
    while True:
        page = inbox.changes(after, MAX_PAGE)
        if page.restarted or not shown_at:
            raise InvalidInput("That page is out of date. Reload the queue and try again.")
        for change in page.items:
            seen.pop(change.feedback_id or "", None)
        if len(page.items) < MAX_PAGE:
            return seen, matching - len(seen)
        after = page.next
