"""Feedback for LLM apps. A conversation stays in your database until someone agrees to share it."""

from importlib import import_module
from typing import TYPE_CHECKING

from sayso.version import VERSION

if TYPE_CHECKING:
    from sayso.aio import AsyncSayso, AsyncSession
    from sayso.app import Sayso
    from sayso.consent.policy import SessionPolicy
    from sayso.delivery.receipts import Receipt
    from sayso.delivery.status import SharingStatus
    from sayso.errors import (
        Closed,
        HistoryChanged,
        HistoryFailed,
        InvalidInput,
        InvalidSettings,
        NoteBlank,
        NoteTooLarge,
        SaysoError,
        SessionExists,
        SessionNotFound,
        ShareNotAllowed,
        StorageError,
        TargetNotFound,
        VersionConflict,
    )
    from sayso.feedback.items import FeedbackItem
    from sayso.host import FeedbackEvent
    from sayso.log.model import Event, Message
    from sayso.outbound.preview import Preview
    from sayso.redaction import DEFAULT_RULES, Record, Rule
    from sayso.session.handle import Session
    from sayso.session.sharing import Revocation
    from sayso.subjects.standing import Erasure

__version__ = VERSION
__all__ = [
    "DEFAULT_RULES",
    "AsyncSayso",
    "AsyncSession",
    "Closed",
    "Erasure",
    "Event",
    "FeedbackEvent",
    "FeedbackItem",
    "HistoryChanged",
    "HistoryFailed",
    "InvalidInput",
    "InvalidSettings",
    "Message",
    "NoteBlank",
    "NoteTooLarge",
    "Preview",
    "Receipt",
    "Record",
    "Revocation",
    "Rule",
    "Sayso",
    "SaysoError",
    "Session",
    "SessionExists",
    "SessionNotFound",
    "SessionPolicy",
    "ShareNotAllowed",
    "SharingStatus",
    "StorageError",
    "TargetNotFound",
    "VersionConflict",
]

# Names load on first use, so that `sayso --help` needs no database library.
_MODULES = {
    "aio": ("AsyncSayso", "AsyncSession"),
    "app": ("Sayso",),
    "consent.policy": ("SessionPolicy",),
    "errors": (
        "Closed",
        "HistoryChanged",
        "HistoryFailed",
        "InvalidInput",
        "InvalidSettings",
        "NoteBlank",
        "NoteTooLarge",
        "SaysoError",
        "SessionExists",
        "SessionNotFound",
        "ShareNotAllowed",
        "StorageError",
        "TargetNotFound",
        "VersionConflict",
    ),
    "feedback.items": ("FeedbackItem",),
    "log.model": ("Event", "Message"),
    "redaction": ("DEFAULT_RULES", "Record", "Rule"),
    "session.handle": ("Session",),
    "session.sharing": ("Revocation",),
    "subjects.standing": ("Erasure",),
    "host": ("FeedbackEvent",),
    "outbound.preview": ("Preview",),
    "delivery.receipts": ("Receipt",),
    "delivery.status": ("SharingStatus",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"sayso.{module}"), name)
        raise AttributeError(f"module 'sayso' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
