"""What the routes of the pages and of the API take from a request: the inbox and the filters."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Request
from fastapi.dependencies.models import Dependant

from sayso.inbox import filters
from sayso.inbox.access import current_reviewer
from sayso.inbox.facade import Inbox
from sayso.inbox.filters import Selection


async def _inbox(request: Request) -> Inbox:
    inbox: Inbox = request.app.state.inbox
    return inbox


async def _selection(request: Request) -> Selection:
    """A page can say what it passed over, so a link with a stray parameter still opens."""
    return await _read(request, strict=False)


async def _exact_selection(request: Request) -> Selection:
    """A program or a file would not show that a mistyped filter took everything."""
    return await _read(request, strict=True)


async def _read(request: Request, *, strict: bool) -> Selection:
    me = await current_reviewer(request)
    declared = set(_parameters(request.scope["route"].dependant))
    given = request.query_params.multi_items()
    return filters.read(given, me=me.name, others=declared, strict=strict)


def _parameters(route: Dependant) -> Iterator[str]:
    yield from (parameter.alias for parameter in route.query_params)
    for dependency in route.dependencies:
        yield from _parameters(dependency)


TheInbox = Annotated[Inbox, Depends(_inbox)]
Selected = Annotated[Selection, Depends(_selection)]
ExactlySelected = Annotated[Selection, Depends(_exact_selection)]
