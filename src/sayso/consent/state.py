"""A session's one row of consent: its policy, what it keeps home, and where its chat stands."""

from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import bindparam, select

from sayso.consent import outline, span_ties
from sayso.consent.home import EVERYTHING, KeptHome, Reason
from sayso.consent.policy import SessionPolicy
from sayso.errors import StorageError
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.storage.prepared import Prepared
from sayso.storage.schema.consent import consents
from sayso.storage.upsert import upsert

_ours = consents.c.lifecycle_id == bindparam("lifecycle")
_POLICY = ("max_share", "destination", "subject")
_HOME = ("reasons", "shares_hidden", "shareable", "kept_home")
_READ_STANDING = Prepared(
    select(*consents.c[(*_POLICY, *_HOME[:-1])], span_ties.HAS_ANY).where(_ours)
)
_READ_MEMORY = Prepared(select(*consents.c["progress", "kept_home", "shares_hidden"]).where(_ours))
_SAVE_POLICY = upsert(consents, *_POLICY)
_SAVE_PROGRESS = upsert(consents, "progress")
_SAVE_HOME = upsert(consents, *_HOME)


@dataclass(frozen=True)
class Standing:
    """All that feedback has to read. It is worked out whenever the conversation changes."""

    policy: SessionPolicy
    reasons: tuple[Reason, ...]  # for which anything stays home
    shares_hidden: bool  # whether a message that is no longer shown is shareable
    shareable: Ranges
    has_spans: bool


@dataclass
class Progress:
    """What the next append has to know."""

    turn: int | None = None  # the one that an answer would belong to
    last_hider: int | None = None
    undecided: int | None = None  # a user message that the next one shows to be a question or not
    window: Ranges = field(default_factory=Ranges)  # what fell off the front; an app may retell it
    is_window_home: bool = False  # whether any of that stays home
    has_revoked: bool = False
    has_omitted: bool = False
    origin: str | None = None  # a digest of the id that a file, or an app's tables, give the chat
    revoked_unseen_at: int | None = None  # the time of a revocation that could not ask the app


@dataclass
class Memory:
    progress: Progress
    home: KeptHome
    shares_hidden: bool


def standing(log: Log) -> Standing:
    row = _READ_STANDING.first(log.connection, {"lifecycle": log.lifecycle_id})
    max_share, destination, subject, reasons, shares_hidden, shareable, has_spans = (
        row or (None,) * 7
    )
    return Standing(
        SessionPolicy(max_share or "session", destination, subject),
        tuple(reasons.split()) if reasons else (),
        bool(shares_hidden),
        EVERYTHING if shareable is None else Ranges.loads(shareable),
        bool(has_spans),
    )


def standing_with(log: Log, home: KeptHome) -> Standing:
    """As it would be once `home` is saved."""
    now = standing(log)
    return Standing(now.policy, *_following_from(log, home), now.has_spans)


def memory(log: Log) -> Memory:
    row = _READ_MEMORY.first(log.connection, {"lifecycle": log.lifecycle_id})
    progress, home, shares_hidden = row or (None,) * 3
    try:
        return Memory(
            _progress_of(from_json(progress)) if progress else Progress(),
            _home_of(from_json(home)) if home else KeptHome(),
            bool(shares_hidden),
        )
    except (ValueError, TypeError, KeyError, AttributeError):
        raise StorageError("The database holds a corrupt record of what stays home.") from None


def save_policy(log: Log, policy: SessionPolicy) -> None:
    _SAVE_POLICY.run(log.connection, {"lifecycle_id": log.lifecycle_id, **vars(policy)})


def save_progress(log: Log, progress: Progress) -> None:
    document = vars(progress) | {"window": progress.window.dumps()}
    row = {"lifecycle_id": log.lifecycle_id, "progress": to_json(document).decode()}
    _SAVE_PROGRESS.run(log.connection, row)


def save_home(log: Log, home: KeptHome) -> None:
    """Call once the outline is saved."""
    reasons, shares_hidden, shareable = _following_from(log, home)
    document = {
        "marked": {reason: seqs.dumps() for reason, seqs in home.marked.items()},
        "bookkeeping": home.bookkeeping.dumps(),
        "revokedAt": home.revoked_at,
    }
    row = {
        "lifecycle_id": log.lifecycle_id,
        "reasons": " ".join(reasons),
        "shares_hidden": shares_hidden,
        "shareable": shareable.dumps(),
        "kept_home": to_json(document).decode(),
    }
    _SAVE_HOME.run(log.connection, row)


def remove(log: Log) -> None:
    """Forget a session that is being deleted, but for the digests of what it revoked."""
    outline.remove(log)
    span_ties.remove(log)
    log.connection.execute(consents.delete().where(_ours), {"lifecycle": log.lifecycle_id})


def _following_from(log: Log, home: KeptHome) -> tuple[tuple[Reason, ...], bool, Ranges]:
    shareable = home.shareable()
    return tuple(home.by_reason()), outline.any_let_go(log, shareable), shareable


def _progress_of(document: dict[str, Any]) -> Progress:
    window = Ranges.loads(document.pop("window"))
    return Progress(**document, window=window)


def _home_of(document: dict[str, Any]) -> KeptHome:
    marked = {reason: Ranges.loads(seqs) for reason, seqs in document["marked"].items()}
    return KeptHome(marked, Ranges.loads(document["bookkeeping"]), document["revokedAt"])
