"""With `history=`, a conversation's text is held exactly while a grant needs it."""

from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import bindparam, select

from sayso import clock
from sayso.consent import outline
from sayso.consent.scope import reach
from sayso.consent.terms import Terms
from sayso.errors import HistoryChanged, HistoryFailed, SessionNotFound
from sayso.log import borrowed
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.storage.database import Database
from sayso.storage.schema.delivery import deliveries, grants

_SESSIONS_A_COMMIT = 200
_OPEN = (
    select(grants.c.ranges, deliveries.c.accepted)
    .join(
        deliveries,
        (deliveries.c.lifecycle_id == grants.c.lifecycle_id)
        & (deliveries.c.destination == grants.c.destination),
    )
    .where(grants.c.lifecycle_id == bindparam("lifecycle"), grants.c.expires_at > bindparam("now"))
)


def settle(log: Log) -> None:
    """Call last in a transaction: hold what its grants need, and let go of the rest."""
    needed, held = _needed(log), borrowed.held(log)
    borrowed.release(log, held - needed)
    lacking = borrowed.among(log, needed - held)
    check_lent(log, lacking)
    seqs = (seq for first, last in lacking for seq in range(first, last + 1))
    borrowed.hold(log, {seq: log.lent[seq]() for seq in seqs})


def release_unneeded(database: Database, among: Collection[str] | None = None) -> None:
    """After grants were delivered or have expired."""
    with database.read() as connection:
        holders = borrowed.holders(connection, among)
    for start in range(0, len(holders), _SESSIONS_A_COMMIT):
        with database.write() as connection:
            for lifecycle_id in sorted(holders[start : start + _SESSIONS_A_COMMIT]):
                with suppress(SessionNotFound):
                    log = Log.lock(connection, lifecycle_id)
                    borrowed.release(log, borrowed.held(log) - _needed(log))


def check_lent(log: Log, stand_ins: Ranges) -> None:
    if stand_ins - Ranges.of(log.lent):
        raise HistoryFailed(
            "This conversation is in the app's own tables, and this process has no `history` to "
            "ask for it. Without it, only the levels 'none' and 'feedback' work."
        )


def check_as_previewed(log: Log, terms: Terms, answer: int | None) -> None:
    """The app's tables can change under a preview. What was shown is shared whole or not at all."""
    last = terms.conversation.last_seq
    if not log.borrows or last == log.next_seq - 1:
        return
    shown = reach(terms.share, terms.conversation)
    is_changed = answer is not None and answer > last
    if is_changed or any(seq in shown for seq in outline.hidden_since(log, last)):
        raise HistoryChanged("The conversation has changed since the preview. Look at it again.")


def _needed(log: Log) -> Ranges:
    rows = log.connection.execute(_OPEN, {"lifecycle": log.lifecycle_id, "now": clock.now()})
    return Ranges.union(Ranges.loads(ranges) - Ranges.loads(accepted) for ranges, accepted in rows)
