"""Erase one person, with a transaction for each session.

Nothing is noted between transactions. Each leaves what the next run would find by itself, so a run
that is killed is finished by running it again.
"""

from contextlib import suppress

from sayso.consent import deleted, inheritance, ownership
from sayso.consent.acts import Acts
from sayso.consent.erasing import Rater
from sayso.consent.traces import Trace
from sayso.errors import SessionNotFound
from sayso.feedback import items
from sayso.host import Host
from sayso.log import catalog, raters
from sayso.log.catalog import Header
from sayso.log.model import REMARK
from sayso.log.store import Log
from sayso.session import removal
from sayso.session.sharing import look_last
from sayso.subjects.finding import find
from sayso.subjects.standing import Erasure, standing


class Eraser:
    def __init__(self, host: Host, name: str) -> None:
        self._host = host
        self._name = name
        self._keyed_hash = host.builder.keyed_hash
        self._rater = Rater(name, self._keyed_hash)
        self._deleted: list[str] = []
        self._feedback = 0

    def run(self) -> Erasure:
        found = find(self._host, self._name)
        own, rated = found.own, found.rated
        while own or rated:
            self._warn_imported_copies(own)
            # Forks go first, since a session that names nobody is found through its parent.
            for header in reversed(own):
                self._erase_session(header, is_unnamed=header.lifecycle_id in found.unnamed)
            for header in rated:
                self._erase_feedback(header)
            # What was forked meanwhile is a copy of old data. Anything else that is new is new.
            done = {header.lifecycle_id for header in (*own, *rated)}
            found = find(self._host, self._name)
            own, rated = _new_forks(found.own, done), _new_forks(found.rated, done)
        for lifecycle_id, session_id in found.own_deleted.items():
            with self._host.gate.write() as connection:
                if log := deleted.reopen(connection, lifecycle_id):
                    deleted.revoke(log, session_id, self._keyed_hash)
        for lifecycle_id, trace in found.traced.items():
            self._follow_trace(lifecycle_id, trace)
        self._host.wake_courier()
        self._host.janitor.scrub()
        return standing(self._host, self._name, tuple(reversed(self._deleted)), self._feedback)

    def _warn_imported_copies(self, own: list[Header]) -> None:
        """That reads every imported session's digests, so it is done once for all of theirs."""
        with self._host.gate.read() as connection:
            imported = [h for h in own if catalog.is_imported(connection, h.lifecycle_id)]
        if imported:
            with self._host.gate.write() as connection:
                catalog.take_turn_with_imports(connection)
                logs = []
                for header in imported:
                    with suppress(SessionNotFound):
                        logs.append(Log.lock(connection, header.lifecycle_id))
                inheritance.forewarn_imported_kin(logs)

    def _erase_session(self, header: Header, *, is_unnamed: bool) -> None:
        host = self._host
        with suppress(SessionNotFound):  # deleted meanwhile, which has left a trace
            look_last(host, header)
            with host.writing(header) as log:
                if ownership.subject_of(log) != (None if is_unnamed else self._name):
                    return
                if is_unnamed:
                    ownership.claim(log, self._name)
                event, _ = Acts(log, header, host.policy).revoke(tells_kin=False)
                removal.remove(host, log, header)
            self._deleted.append(header.id)
            host.announce(header, event)

    def _erase_feedback(self, header: Header) -> None:
        """All in one transaction, so that a later deletion finds either the name or a trace."""
        host, rater = self._host, self._rater
        with suppress(SessionNotFound):
            with host.writing(header) as log:
                ratings = items.remove_of_rater(log, self._name)
                remarks = sum(
                    (row.type, row.rater) == (REMARK, self._name)
                    and row.seq >= (header.seed_length or 0)
                    for row in raters.named_events(log)
                )
                shared = [key for key, item in ratings.items() if item.share != "none"]
                events, trace = rater.take_back(log, header, host.policy, shared)
                rater.forget(log)
                if trace and (event := rater.ask_receivers(log, trace, is_deleted=False)):
                    events.append(event)
            self._feedback += len(ratings) + remarks
            for event in events:
                host.announce(header, event)

    def _follow_trace(self, lifecycle_id: str, trace: Trace) -> None:
        if not trace.reached:
            return
        with self._host.gate.write() as connection:
            try:
                self._rater.ask_receivers(
                    Log.lock(connection, lifecycle_id), trace, is_deleted=False
                )
            except SessionNotFound:
                if log := deleted.reopen(connection, lifecycle_id):
                    self._rater.forget(log)  # a withdrawal that is still owed has the name
                    self._rater.ask_receivers(log, trace, is_deleted=True)


def _new_forks(headers: list[Header], done: set[str]) -> list[Header]:
    return [h for h in headers if h.parent_id is not None and h.lifecycle_id not in done]
