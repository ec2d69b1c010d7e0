"""What ties a person to a session that no longer names them, so that their name still finds it.

A trace is filed under the name's keyed hash. What a retraction needs, such as the session's id, is
sealed with a key made from the name, so the row says no more than that hash does.
"""

import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import Connection, bindparam, literal, select

from sayso.consent import grants
from sayso.errors import StorageError
from sayso.log import raters
from sayso.log.catalog import Header
from sayso.log.model import ERASE_RATER
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.storage.schema.consent import traces
from sayso.storage.upsert import upsert

KeyedHash = Callable[[str, str], str]  # of a kind of name, and the name
Role = Literal[
    "subject",  # of a session that is deleted
    "rater",  # in one that is deleted, or from which they were erased
    "former-subject",  # of one that exists; nothing is sealed
]

_NONCE_BYTES = 16

_its_traces = traces.c.lifecycle_id == bindparam("lifecycle")
_is_former = traces.c.role == "former-subject"
_SAVE = upsert(traces)
_OF_PERSON = (
    select(*traces.c["lifecycle_id", "sealed"])
    .where(traces.c.person == bindparam("person"), traces.c.role == bindparam("role"))
    .order_by(traces.c.lifecycle_id)
)
_HAS_SUBJECT = select(traces.c.role).where(_its_traces, traces.c.role == "subject")
_FORMER_SUBJECTS = select(traces.c.person).where(_its_traces, _is_former)


@dataclass(frozen=True)
class Trace:
    session_id: str
    parent_id: str | None
    seed_length: int | None
    # Of a rater: by destination, their last event that it may have, or may yet get.
    reached: dict[str, int] = field(default_factory=dict)


def note_subject(log: Log, header: Header, name: str, keyed_hash: KeyedHash) -> None:
    trace = Trace(header.id, header.parent_id, header.seed_length)
    _save(log, name, "subject", trace, keyed_hash)


def note_former_subject(log: Log, name: str, keyed_hash: KeyedHash) -> None:
    """Erasing them then leaves the session alone, and says so."""
    _save(log, name, "former-subject", None, keyed_hash)


def note_raters(
    log: Log, header: Header, keyed_hash: KeyedHash, only: str | None = None
) -> dict[str, Trace]:
    """Call while the locked log still names them. Returns their traces, by name."""
    seqs: dict[str, list[int]] = defaultdict(list)
    for row in raters.named_events(log):
        if row.type != ERASE_RATER:
            seqs[row.rater].append(row.seq)
    names = [name for name in seqs if only in (None, name) and not raters.hash_in(name)]
    leaving = grants.left_or_owed(log) if names else {}
    noted = {}
    for name in names:
        theirs = Ranges.of([*seqs[name], *seqs[raters.alias(keyed_hash("rater", name))]])
        hulls = {to: (left & theirs).hull for to, left in leaving.items()}
        reached = {to: hull[1] for to, hull in hulls.items() if hull}
        noted[name] = Trace(header.id, header.parent_id, header.seed_length, reached)
        _save(log, name, "rater", noted[name], keyed_hash)
    return noted


def of_person(
    connection: Connection, name: str, role: Role, keyed_hash: KeyedHash
) -> dict[str, Trace]:
    """By lifecycle."""
    rows = connection.execute(_OF_PERSON, {"person": keyed_hash("rater", name), "role": role})
    key = keyed_hash("seal", name)
    return {lifecycle_id: _opened(sealed, key) for lifecycle_id, sealed in rows}


def formerly_of(connection: Connection, name: str, keyed_hash: KeyedHash) -> list[str]:
    person = {"person": keyed_hash("rater", name), "role": "former-subject"}
    return list(connection.scalars(_OF_PERSON, person))


def had_subject(connection: Connection, lifecycle_id: str) -> bool:
    return connection.scalar(_HAS_SUBJECT, {"lifecycle": lifecycle_id}) is not None


def had_other_subject(log: Log, name: str, keyed_hash: KeyedHash) -> bool:
    former = log.connection.scalars(_FORMER_SUBJECTS, {"lifecycle": log.lifecycle_id})
    return bool(set(former) - {keyed_hash("rater", name)})


def inherit(parent: Log, fork: Log) -> None:
    former = select(traces.c.person, literal(fork.lifecycle_id), traces.c.role).where(
        traces.c.lifecycle_id == parent.lifecycle_id, _is_former
    )
    fork.connection.execute(traces.insert().from_select(["person", "lifecycle_id", "role"], former))


def forget(log: Log, *, but_raters: bool) -> None:
    """For a session that is being deleted, before its subject is noted."""
    unwanted = traces.delete().where(_its_traces, *([_is_former] if but_raters else []))
    log.connection.execute(unwanted, {"lifecycle": log.lifecycle_id})


def _save(log: Log, name: str, role: Role, trace: Trace | None, keyed_hash: KeyedHash) -> None:
    row = {"person": keyed_hash("rater", name), "lifecycle_id": log.lifecycle_id, "role": role}
    _SAVE.run(log.connection, row | {"sealed": trace and _sealed(trace, keyed_hash("seal", name))})


def _sealed(trace: Trace, key: str) -> str:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return (nonce + _padded(json.dumps(vars(trace)).encode(), key, nonce)).hex()


def _opened(sealed: str, key: str) -> Trace:
    try:
        stored = bytes.fromhex(sealed)
        return Trace(**json.loads(_padded(stored[_NONCE_BYTES:], key, stored[:_NONCE_BYTES])))
    except (ValueError, TypeError):
        raise StorageError("The database holds a corrupt trace of a deleted session.") from None


def _padded(data: bytes, key: str, nonce: bytes) -> bytes:
    """Its own inverse."""
    pad = hashlib.shake_256(key.encode() + nonce).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, pad, strict=True))
