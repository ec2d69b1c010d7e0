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
    """A page shows the filters that it obeys, so it passes over what else an address holds."""
    me = await current_reviewer(request)
    return filters.read(request.query_params.multi_items(), me=me.name, others=None)


async def _exact_selection(request: Request) -> Selection:
    """A program or a file would not show that a mistyped filter took everything."""
    me = await current_reviewer(request)
    declared = set(_parameters(request.scope["route"].dependant))
    return filters.read(request.query_params.multi_items(), me=me.name, others=declared)


def _parameters(route: Dependant) -> Iterator[str]:
    yield from (parameter.alias for parameter in route.query_params)
    for dependency in route.dependencies:
        yield from _parameters(dependency)


TheInbox = Annotated[Inbox, Depends(_inbox)]
Selected = Annotated[Selection, Depends(_selection)]
ExactlySelected = Annotated[Selection, Depends(_exact_selection)]
