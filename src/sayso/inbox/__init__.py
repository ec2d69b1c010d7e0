"""The team's side of Sayso: receive shared feedback, review it, and turn it into datasets."""

from typing import TYPE_CHECKING, Any

from sayso.inbox.api import Inbox
from sayso.inbox.export import Export
from sayso.inbox.model import (
    Conversation,
    Feedback,
    Filters,
    Gap,
    IngestKey,
    Overview,
    QueuePage,
    ReceivedMessage,
    ReceivedSession,
    Tally,
)
from sayso.inbox.reviewers import Reviewer
from sayso.log.spans import Span

if TYPE_CHECKING:
    from sayso.inbox.app import create_app

__all__ = [
    "Conversation",
    "Export",
    "Feedback",
    "Filters",
    "Gap",
    "Inbox",
    "IngestKey",
    "Overview",
    "QueuePage",
    "ReceivedMessage",
    "ReceivedSession",
    "Reviewer",
    "Span",
    "Tally",
    "create_app",
]


def __getattr__(name: str) -> Any:
    """Reading and exporting should not have to load a web framework."""
    if name != "create_app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sayso.inbox.app import create_app

    return create_app
