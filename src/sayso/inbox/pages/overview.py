"""The overview: feedback over time, and where the negative ratings gather."""

from collections.abc import Mapping
from datetime import UTC, datetime

from fastapi import Request, Response

from sayso import clock
from sayso.inbox.pages.site import LOOK, Selected, TheInbox, filter_form
from sayso.inbox.pages.timeline import timeline_of
from sayso.inbox.reading.overview import MAX_GROUPS


def show_overview(
    request: Request, inbox: TheInbox, selection: Selected, group: str = ""
) -> Response:
    overview = inbox.overview(selection.filters, group_by=group)
    today = datetime.fromtimestamp(clock.now() / 1000, UTC).date()
    form = filter_form(request, inbox, selection, group=group)
    return LOOK.page(
        request,
        "overview.html",
        overview=overview,
        group_key=group,
        timeline=timeline_of(overview.by_day, today) if overview.by_day else None,
        release_filters=lambda label: _release_filters(label, form["choices"]),
        max_groups=MAX_GROUPS,
        **form,
    )


def _release_filters(label: str, choices: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """The filters that select the group labelled `app version`, where those are certain."""
    readings = [
        {"app": app, "version": version}
        for app in choices["app"]
        if (version := label.removeprefix(f"{app} ")) != label and version in choices["app_version"]
    ]
    return readings[0] if len(readings) == 1 else {}
