"""The team's side of Sayso: receive shared feedback, review it, and turn it into datasets."""

from importlib import import_module
from typing import TYPE_CHECKING

from sayso.inbox.model import (
    BetterAnswer,
    Change,
    ChangePage,
    Comment,
    Conversation,
    Feedback,
    Filters,
    ForwardTarget,
    Gap,
    IngestKey,
    Label,
    Overview,
    QueuePage,
    ReceivedMessage,
    ReceivedSession,
    StaleRow,
    Tally,
)
from sayso.log.spans import Span

if TYPE_CHECKING:
    from sayso.inbox.app import create_app
    from sayso.inbox.export import Export
    from sayso.inbox.export.stale import StaleRows
    from sayso.inbox.facade import Inbox
    from sayso.inbox.reviewers import Reviewer

__all__ = [
    "BetterAnswer",
    "Change",
    "ChangePage",
    "Comment",
    "Conversation",
    "Export",
    "Feedback",
    "Filters",
    "ForwardTarget",
    "Gap",
    "Inbox",
    "IngestKey",
    "Label",
    "Overview",
    "QueuePage",
    "ReceivedMessage",
    "ReceivedSession",
    "Reviewer",
    "Span",
    "StaleRow",
    "StaleRows",
    "Tally",
    "create_app",
]

# Imported on first use: `--help` needs no database library, and reading needs no web framework.
_MODULES = {
    "Export": "export",
    "Inbox": "facade",
    "Reviewer": "reviewers",
    "StaleRows": "export.stale",
    "create_app": "app",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
