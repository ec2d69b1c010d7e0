"""What every review page works with: the look, the inbox, and the filters in the address."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from fastapi import Depends, Request

from sayso.errors import InvalidInput
from sayso.feedback.items import CATEGORIES
from sayso.inbox.api import Inbox
from sayso.inbox.metadata import spelled
from sayso.inbox.model import STATES, Filters
from sayso.web.look import Look, prefix_of

LOOK = Look(
    "sayso.inbox.pages",
    site="inbox",
    navigation={"Queue": "/", "Sessions": "/sessions", "Overview": "/overview"},
)
_PARAMETERS = (
    *("q", "state", "rating", "category", "model"),
    *("app", "version", "since", "until", "session", "own_id"),
)
METADATA = "meta."  # before a key, in the address
_SPANS_NAMED = 12


def category_name(category: str) -> str:
    return category.replace("-", " ").capitalize() if category in CATEGORIES else category


def spans_in_words(spans: Sequence[tuple[int, int]]) -> str:
    """Such as `events 3, 9`."""
    named = [str(a) if a == b else f"{a}–{b}" for a, b in spans[:_SPANS_NAMED]]
    rest = f" and {len(spans) - len(named):,} more ranges" if len(spans) > len(named) else ""
    is_one = len(spans) == 1 and spans[0][0] == spans[0][1]
    return f"{'event' if is_one else 'events'} {', '.join(named)}{rest}"


LOOK.templates.filters.update(category_name=category_name, spans=spans_in_words, spelled=spelled)
LOOK.templates.globals.update(states=STATES, meta=METADATA)


@dataclass(frozen=True)
class Selection:
    """`query` holds the filters as the address spells them, so that links can carry them on."""

    query: dict[str, str]
    filters: Filters


async def _read_selection(request: Request) -> Selection:
    given = ((name, request.query_params.get(name, "")) for name in _PARAMETERS)
    query = {name: value for name, value in given if value.strip()}
    metadata = _metadata(request)
    query |= {METADATA + key: value for key, value in metadata.items()}
    for name in query.keys() & {"state", "rating"}:
        query[name] = query[name].strip().lower()
    filters = Filters(
        search=query.get("q"),
        app_version=query.get("version"),
        since=_day(query, "since"),
        until=_day(query, "until"),
        **{name: query.get(name) for name in ("state", "rating", "category", "model", "app")},
        session=query.get("session"),
        own_id=query.get("own_id", "").strip(),
        metadata=metadata,
    )
    return Selection(query, filters)


def _metadata(request: Request) -> dict[str, str]:
    """From `meta.arm=B`, and from `meta=arm=B`, which a form sends for a key that it lacks."""
    wanted: dict[str, str] = {}
    for name, value in request.query_params.multi_items():
        if name == "meta" and value.strip():
            key, _, value = (text.strip() for text in value.partition("="))
            if not (key and value):
                raise InvalidInput("Write a metadata filter as key=value, such as arm=B.")
        elif name.startswith(METADATA) and value:
            key = name.removeprefix(METADATA)
        else:
            continue
        if wanted.setdefault(key, value) != value:
            raise InvalidInput("Give each metadata key one value.")
    return wanted


def _day(query: dict[str, str], name: str) -> date | None:
    if name not in query:
        return None
    try:
        day = date.fromisoformat(query[name].strip())
    except ValueError:
        raise InvalidInput(f"Write {name} as year-month-day, such as 2025-01-31.") from None
    query[name] = day.isoformat()
    return day


async def _inbox(request: Request) -> Inbox:
    inbox: Inbox = request.app.state.inbox
    return inbox


Selected = Annotated[Selection, Depends(_read_selection)]
TheInbox = Annotated[Inbox, Depends(_inbox)]


def filter_form(
    request: Request, inbox: Inbox, selection: Selection, **kept: str
) -> dict[str, Any]:
    """What `filters.html` needs, for the form and for the page that has nothing to show.

    The form carries on `kept`, the page's other parameters.
    """
    offered = dict(inbox.metadata_choices())
    return {
        "query": selection.query,
        "kept": {name: value for name, value in kept.items() if value},
        "metadata_choices": offered
        | {key: () for key in selection.filters.metadata if key not in offered},
        "choices": inbox.choices(),
        "endpoint": f"{request.url.scheme}://{request.url.netloc}{prefix_of(request)}/v1/logs",
        "needs_key": lambda: bool(inbox.keys.list()),
    }
