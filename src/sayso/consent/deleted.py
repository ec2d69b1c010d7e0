"""What is kept of a deleted session, so that what left it can still be taken back.

That is its receipts, with every name as a keyed hash, the keyed digests of an imported text, and
the traces by which its subject and its raters find it.
"""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from sayso.consent import grants, id_forms, receipts, revoked, state, taking_out, traces
from sayso.consent.acts import revocation_draft
from sayso.consent.receipts import Given
from sayso.consent.revocability import is_revocable, latest_revocation, shared_forks
from sayso.consent.sentences import revocation_sentence
from sayso.consent.traces import KeyedHash
from sayso.log import catalog, raters
from sayso.log.catalog import Header
from sayso.log.model import FORMAT_VERSION
from sayso.log.store import Log
from sayso.storage.schema.delivery import NOWHERE
from sayso.storage.schema.delivery import receipts as table
from sayso.storage.schema.log import sessions

_its_receipts = table.c.lifecycle_id == bindparam("lifecycle")
_NAMES = select(*table.c["seq", "destination", "message_id", "rater"]).where(_its_receipts)
_RENAME = table.update().where(
    _its_receipts, table.c.seq == bindparam("at"), table.c.destination == bindparam("to")
)
_FILE_UNDER = table.update().where(_its_receipts, table.c.deleted_session.is_(None))
_DISCARD = table.delete().where(_its_receipts)
_LIFECYCLES = (
    select(table.c.lifecycle_id)
    .where(table.c.deleted_session == bindparam("session"))
    .order_by(table.c.given_at)
)
_HISTORY = (
    select(*table.c["seq", "destination", "kind", "state"])
    .where(_its_receipts)
    .order_by(table.c.seq, table.c.destination)
)
_CHILDREN = (
    select(*sessions.c["id", "lifecycle_id", "ancestor"])
    .where(sessions.c.parent_id == bindparam("session"))
    .order_by(sessions.c.position)
)


class Revoked(NamedTuple):
    seq: int
    destinations: list[str]


def prepare(log: Log, header: Header, keyed_hash: KeyedHash, *, is_lent: bool) -> set[int]:
    """Call just before a session is deleted. Returns the seqs that retractions still need.

    A chat that `is_lent` by the app outlives its session, so whose it is must be known later.
    """
    taking_out.forget(log)
    may_have_left = grants.any_attempted(log)
    id_forms.keep_for_retractions(log, header.id, keyed_hash)
    traces.note_raters(log, header, keyed_hash)
    owed = grants.keep_only_retractions(log)
    key, is_kept = {"lifecycle": log.lifecycle_id}, bool(may_have_left or owed)
    traces.forget(log, but_raters=is_kept)
    if (is_kept or is_lent) and (subject := state.standing(log).policy.subject):
        traces.note_subject(log, header, subject, keyed_hash)
    if not is_kept:
        log.connection.execute(_DISCARD, key)
        id_forms.forget(log)
        return owed
    origin = state.memory(log).progress.origin
    if origin is not None or catalog.is_imported(log.connection, log.lifecycle_id):
        revoked.set_aside(log, origin)
    renamed = [
        key
        | {"at": seq, "to": destination, "idempotency_key": None}
        | {"message_id": message_id and keyed_hash("message", message_id)}
        | {"rater": rater and raters.hashed(rater, keyed_hash)}
        | {"deleted_session": keyed_hash("session", header.id)}
        for seq, destination, message_id, rater in log.connection.execute(_NAMES, key)
    ]
    if renamed:
        log.connection.execute(_RENAME, renamed)
    return owed


def lifecycles(connection: Connection, session_id: str, keyed_hash: KeyedHash) -> list[str]:
    """The deleted sessions of this id from which something may have left, oldest first."""
    found = connection.scalars(_LIFECYCLES, {"session": keyed_hash("session", session_id)})
    return list(dict.fromkeys(found))


def reopen(connection: Connection, lifecycle_id: str) -> Log | None:
    """Lock a deleted session, to append a retraction. None if nothing can have left it."""
    key = {"lifecycle": lifecycle_id}
    log = Log(connection, lifecycle_id, next_seq=0)
    grants.lock_deliveries(log)
    connection.execute(_HISTORY.with_for_update(), key).all()  # there is no session to lock
    if not (history := connection.execute(_HISTORY, key).all()):
        return None
    log.next_seq = history[-1].seq + 1  # a share ends at its own feedback
    return log


def file_receipts(log: Log, session_id: str, keyed_hash: KeyedHash) -> None:
    """Put a deleted session's new receipts with its others."""
    filed = {"lifecycle": log.lifecycle_id, "deleted_session": keyed_hash("session", session_id)}
    log.connection.execute(_FILE_UNDER, filed)


def revoke(log: Log, session_id: str, keyed_hash: KeyedHash) -> Revoked:
    """Owe a revocation to each destination that had a grant, unless it has one or is owed it."""
    history = log.connection.execute(_HISTORY, {"lifecycle": log.lifecycle_id}).all()
    latest = {row.destination: row for row in history if row.destination != NOWHERE}
    unrevoked = [
        destination
        for destination, row in latest.items()
        if row.kind != "revocation" or row.state not in ("waiting", "sent")
    ]
    if not unrevoked:
        return Revoked(history[-1].seq, sorted(latest))
    seq = log.next_seq
    log.append([revocation_draft(seq)])
    revoked.wake(log)
    for destination in unrevoked:
        grants.add_delivery(log, destination, session_id, FORMAT_VERSION)
        grants.owe(log, destination, seq)
        given = Given(seq, "revocation", "feedback")
        receipts.issue(log, given, revocation_sentence(destination), destination)
    file_receipts(log, session_id, keyed_hash)
    return Revoked(seq, sorted(latest))


def orphaned_forks(connection: Connection, session_id: str, successor: str | None) -> list[str]:
    """Forks of deleted sessions of this id, and theirs, that have something to take back.

    `successor` is the lifecycle that has the id now.
    """
    ids = []
    for child in connection.execute(_CHILDREN, {"session": session_id}).all():
        if successor is None or child.ancestor != successor:
            fork = Log.read(connection, child.lifecycle_id)
            ids += [child.id] if is_revocable(fork, latest_revocation(fork)) else []
            ids += shared_forks(fork)
    return ids
