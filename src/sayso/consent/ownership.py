"""Whose conversation a session is."""

from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Connection, bindparam, select

from sayso.consent import state, traces
from sayso.consent.traces import KeyedHash
from sayso.errors import SessionNotFound
from sayso.log import catalog
from sayso.log.store import Log
from sayso.storage.schema.consent import consents

_OF_SUBJECT = select(consents.c.lifecycle_id).where(consents.c.subject == bindparam("name"))


def lifecycles_of(connection: Connection, name: str) -> list[str]:
    return list(connection.scalars(_OF_SUBJECT, {"name": name}))


def subject_of(log: Log) -> str | None:
    return state.standing(log).policy.subject


def was_anothers(log: Log, name: str, keyed_hash: KeyedHash) -> bool:
    """Whether the session, or one that it was forked from, has or had a subject but this."""
    elders = (Log.read(log.connection, lifecycle) for lifecycle in catalog.ancestors(log))
    return traces.had_other_subject(log, name, keyed_hash) or any(
        subject_of(elder) not in (None, name) for elder in elders
    )


def follow_change(log: Log, before: str | None, keyed_hash: KeyedHash) -> None:
    """Call once a locked session's policy is saved, with the subject that it had."""
    after = subject_of(log)
    if before is not None and before != after:
        traces.note_former_subject(log, before, keyed_hash)
    if after is not None and before != after:
        claim(log, after)


def claim(log: Log, name: str) -> None:
    """Give this subject to a locked session and to its forks, wherever there is none yet."""
    waiting = [log] if subject_of(log) in (None, name) else []
    while waiting:
        elder = waiting.pop()
        state.save_policy(elder, replace(state.standing(elder).policy, subject=name))
        for header in catalog.forks(elder):
            with suppress(SessionNotFound):  # another process has just deleted it
                fork = Log.lock(log.connection, header.lifecycle_id)
                waiting += [fork] if subject_of(fork) in (None, name) else []
