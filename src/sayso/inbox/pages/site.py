"""What every review page works with: the look, the inbox, and the filters in the address."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.datastructures import FormData

from sayso.feedback.items import CATEGORIES
from sayso.inbox.facade import Inbox
from sayso.inbox.filters import METADATA
from sayso.inbox.filters import Selection as Selection
from sayso.inbox.metadata import spelled
from sayso.inbox.model import STATES
from sayso.inbox.pages.drafts import fingerprint
from sayso.inbox.requests import Selected as Selected
from sayso.inbox.requests import TheInbox as TheInbox
from sayso.inbox.reviewers import OWNER
from sayso.web.login import read_form
from sayso.web.look import Look, prefix_of

LOOK = Look(
    "sayso.inbox.pages",
    site="inbox",
    navigation={"Queue": "/", "Sessions": "/sessions", "Overview": "/overview"},
)
_SPANS_NAMED = 12

Posted = Annotated[FormData, Depends(read_form)]


def category_name(category: str) -> str:
    return category.replace("-", " ").capitalize() if category in CATEGORIES else category


def spans_in_words(spans: Sequence[tuple[int, int]]) -> str:
    """Such as `events 3, 9`."""
    named = [str(a) if a == b else f"{a}–{b}" for a, b in spans[:_SPANS_NAMED]]
    rest = f" and {len(spans) - len(named):,} more ranges" if len(spans) > len(named) else ""
    is_one = len(spans) == 1 and spans[0][0] == spans[0][1]
    return f"{'event' if is_one else 'events'} {', '.join(named)}{rest}"


LOOK.templates.filters.update(category_name=category_name, spans=spans_in_words, spelled=spelled)
LOOK.templates.filters.update(fingerprint=fingerprint, yes_or_no={"true": "Yes", "false": "No"}.get)
LOOK.templates.globals.update(states=STATES, meta=METADATA)


def team_of(inbox: Inbox) -> list[str]:
    """Whom feedback can be assigned to."""
    return [reviewer.name for reviewer in (*inbox.reviewers.list(), OWNER)]


def filter_form(
    request: Request, inbox: Inbox, selection: Selection, **kept: str
) -> dict[str, Any]:
    """What `filters.html` needs, for the form and for the page that has nothing to show.

    The form carries on `kept`, the page's other parameters.
    """
    offered = dict(inbox.metadata_choices())
    return {
        "query": selection.query,
        "unknown": selection.unknown,
        "kept": {name: value for name, value in kept.items() if value},
        "metadata_choices": offered
        | {key: () for key in selection.filters.metadata if key not in offered},
        "choices": inbox.choices(),
        "endpoint": f"{request.url.scheme}://{request.url.netloc}{prefix_of(request)}/v1/logs",
        "needs_key": lambda: bool(inbox.keys.list()),
    }
