"""`sayso.sessions`."""

import builtins
import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from sayso import clock
from sayso.consent import grants, state
from sayso.consent.acts import Acts
from sayso.consent.policy import SessionPolicy
from sayso.errors import InvalidInput, SessionExists, SessionNotFound, StorageError
from sayso.feedback import items
from sayso.host import Host
from sayso.log import catalog
from sayso.log.store import Log
from sayso.session.handle import Session
from sayso.session.options import changed_policy
from sayso.settings import Share

_PAGE = 500

logger = logging.getLogger("sayso")


class Sessions:
    """The sessions in the database. Nothing here sends anything."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def create(
        self,
        id: str | None = None,
        *,
        cwd: str | None = None,
        max_share: Share | None = None,
        destination: str | None = None,
    ) -> Session:
        """Start a session, with a random id if none is given. Raises `SessionExists`.

        No feedback on it can share more than `max_share`, or go anywhere but to `destination`.
        """
        policy = changed_policy(self._host, SessionPolicy(), max_share, destination)
        with self._host.gate.write() as connection:
            header = catalog.create(connection, id, cwd=cwd)
            if policy != SessionPolicy():
                state.save_policy(Log.lock(connection, header.lifecycle_id), policy)
            return Session(self._host, header)

    def get(self, id: str) -> Session:
        """Raises `SessionNotFound`."""
        with self._host.gate.read() as connection:
            return Session(self._host, catalog.find(connection, id))

    def get_or_create(
        self,
        id: str,
        *,
        cwd: str | None = None,
        max_share: Share | None = None,
        destination: str | None = None,
    ) -> Session:
        """On a session that exists, the policy given can only restrict. `update` changes it freely.

        So a lower `max_share` is applied, and a `destination` if the session has none.
        """
        wanted = changed_policy(self._host, SessionPolicy(), max_share, destination)
        while True:
            with suppress(SessionNotFound):
                session = self.get(id)
                if wanted != SessionPolicy():
                    self._restrict(session, wanted)
                return session
            with suppress(SessionExists):
                return self.create(id, cwd=cwd, max_share=max_share, destination=destination)

    def delete(self, id: str) -> None:
        """Remove the log, its feedback and its unsent grants. Pending retractions still go out.

        What has already left stays where it is: revoke first to take it back.
        """
        with self._host.gate.write() as connection:
            _remove(Log.lock(connection, catalog.find(connection, id).lifecycle_id))
        self._scrub(however_large=False)

    def prune(self, *, older_than: timedelta | float, dry_run: bool = False) -> builtins.list[str]:
        """Delete sessions idle for `older_than` (a timedelta, or seconds), and return their ids.

        A session with an unsent grant is spared.
        """
        idle_since = clock.now() - _milliseconds(older_than)
        pruned = []
        for header in self._headers(idle_since):
            with suppress(SessionNotFound), self._host.gate.write() as connection:
                log = Log.lock(connection, header.lifecycle_id)
                if catalog.is_idle(log, idle_since) and not grants.has_unsent(log):
                    if not dry_run:
                        _remove(log)
                    pruned.append(header.id)
        if not dry_run:
            self._scrub(however_large=True)
        return pruned

    def list(self) -> Iterator[Session]:
        """Every session, oldest first, read a page at a time."""
        self._host.gate.check_open()
        return (Session(self._host, header) for header in self._headers())

    def _restrict(self, session: Session, wanted: SessionPolicy) -> None:
        with self._host.gate.write() as connection:
            log = Log.lock(connection, session.lifecycle_id)
            policy = state.standing(log).policy
            if policy.within(wanted) != policy:
                Acts(log, session._header, self._host.policy).change_policy(policy.within(wanted))

    def _headers(self, idle_since: int | None = None) -> Iterator[catalog.Header]:
        after = None
        while True:
            with self._host.gate.read() as connection:
                page = catalog.page(connection, _PAGE, after=after, idle_since=idle_since)
            yield from page
            if len(page) < _PAGE:
                return
            after = page[-1].position

    def _scrub(self, *, however_large: bool) -> None:
        """The rows are gone whatever happens here, so a failure is only a warning."""
        database = self._host.gate.database
        try:
            if database.scrub(rewrite=however_large or database.is_quick_to_rewrite()):
                return
            cause = "Another program is reading the database."
        except StorageError as error:
            cause = str(error)
        logger.warning("Deleted text may stay in SQLite's files until the next prune. %s", cause)


def _remove(log: Log) -> None:
    items.remove_all(log)
    state.remove(log)
    catalog.remove(log, keep_seqs=grants.keep_only_retractions(log))


def _milliseconds(age: timedelta | float) -> int:
    seconds = age.total_seconds() if isinstance(age, timedelta) else age
    if not isinstance(seconds, int | float) or not 0 <= seconds < 1e15:
        raise InvalidInput("older_than must be a timedelta or a number of seconds, from zero up.")
    return int(seconds * 1000)
