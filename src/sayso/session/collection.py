"""`sayso.sessions`."""

import builtins
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from sayso import clock
from sayso.consent import deleted, deletions, grants, state, traces
from sayso.consent.policy import SessionPolicy
from sayso.delivery.receipts import Receipt, read_receipts
from sayso.errors import InvalidInput, SessionExists, SessionNotFound
from sayso.host import Host
from sayso.log import catalog
from sayso.log.details import Metadata, check_metadata
from sayso.log.store import Log
from sayso.log.values import check_id
from sayso.session.handle import Session
from sayso.session.options import apply_policy, changed_policy
from sayso.session.removal import derived_lifecycle, remove
from sayso.session.shared_ids import shared_id
from sayso.session.sharing import Revocation
from sayso.settings import Share

_PAGE = 500


class Sessions:
    """The sessions in the database. Only `revoke` sends anything."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def create(
        self,
        id: str | None = None,
        *,
        cwd: str | None = None,
        max_share: Share | None = None,
        destination: str | None = None,
        subject: str | None = None,
        metadata: Metadata | None = None,
    ) -> Session:
        """Start a session, with a random id if none is given. Raises `SessionExists`.

        No feedback on it can share more than `max_share`, or go anywhere but to `destination`.
        `subject` names the person whose conversation it is. Answers are stamped with `metadata`.
        """
        policy = changed_policy(self._host, SessionPolicy(), max_share, destination, subject)
        metadata = check_metadata(metadata)
        with self._host.gate.write() as connection:
            unstored = None if id is None else self._unstored(connection, id)
            lifecycle_id = unstored.lifecycle_id if unstored else None
            header = catalog.create(connection, id, cwd=cwd, lifecycle_id=lifecycle_id)
            if metadata:
                Log.lock(connection, header.lifecycle_id).set_metadata(metadata)
            if policy != SessionPolicy():
                log = Log.lock(connection, header.lifecycle_id)
                state.save_policy(log, policy)
                self._host.note_lender(log)
            return Session(self._host, header)

    def get(self, id: str) -> Session:
        """Raises `SessionNotFound`.

        With `history`, every id names one of the app's chats, unless its session was deleted.
        """
        self._host.catch_up(check_id(id, "The session id"))
        with self._host.gate.read() as connection:
            try:
                return Session(self._host, catalog.find(connection, id))
            except SessionNotFound:
                if header := self._unstored(connection, id):
                    return Session(self._host, header)
                raise

    def get_or_create(
        self,
        id: str,
        *,
        cwd: str | None = None,
        max_share: Share | None = None,
        destination: str | None = None,
        subject: str | None = None,
        metadata: Metadata | None = None,
    ) -> Session:
        """On a session that exists, the policy given can only restrict. `update` changes it freely.

        So a lower `max_share` is applied, and a `destination` or a `subject` if the session has
        none. Keys of `metadata` are added where the session lacks them.
        """
        wanted = changed_policy(self._host, SessionPolicy(), max_share, destination, subject)
        while True:
            with suppress(SessionNotFound):
                session = self.get(id)
                if session._header.is_stored or cwd is None:
                    if wanted != SessionPolicy() or metadata:
                        self._restrict(session, wanted, check_metadata(metadata))
                    return session
            with suppress(SessionExists):
                return self.create(
                    id,
                    cwd=cwd,
                    max_share=max_share,
                    destination=destination,
                    subject=subject,
                    metadata=metadata,
                )

    def delete(self, id: str) -> None:
        """Remove the log, its feedback and its unsent grants. Pending retractions still go out.

        What has already left stays where it is. Its receipts are kept, so `revoke` still works.
        """
        try:
            header = self.get(id)._header
        except SessionNotFound:
            if self._host.feeders:  # its first answer may be on its way
                with self._host.gate.write() as connection:
                    deletions.note(connection, id, self._host.builder.keyed_hash)
            raise
        with self._host.gate.write() as connection:
            remove(self._host, catalog.lock_log(connection, header), header)
        self._host.janitor.scrub()

    def revoke(self, id: str) -> Revocation:
        """As `session.sharing.revoke()`, and also for each deleted or pruned session of this id.

        The result's `seq` is that of the latest. Raises `SessionNotFound` if there is no such
        session, and nothing has left a deleted one.
        """
        host, live, successor = self._host, [], None
        with suppress(SessionNotFound):
            # An app's chat can have grown since its session was deleted.
            session = self.get_or_create(id) if host.lender else self.get(id)
            live, successor = [session.sharing.revoke()], session.lifecycle_id
        keyed_hash = host.builder.keyed_hash
        with host.gate.write() as connection:
            earlier = [
                deleted.revoke(log, id, keyed_hash)
                for lifecycle_id in deleted.lifecycles(connection, id, keyed_hash)
                if (log := deleted.reopen(connection, lifecycle_id))
            ]
            forks = deleted.orphaned_forks(connection, id, successor) if earlier or live else []
        if not (earlier or live):
            raise SessionNotFound(f"There is no session {id!r}, and nothing left a deleted one.")
        host.wake_courier()
        revocations = [*(Revocation(seq, tuple(to), ()) for seq, to in earlier), *live]
        return Revocation(
            revocations[-1].seq,
            tuple(sorted({name for one in revocations for name in one.destinations})),
            tuple(dict.fromkeys([*forks, *(name for one in live for name in one.shared_forks)])),
        )

    def receipts(self, id: str) -> builtins.list[Receipt]:
        """The receipts of every session that has had this id, oldest first.

        Those of a deleted session hold message ids and raters as keyed hashes. Raises
        `SessionNotFound` as `revoke` does.
        """
        host = self._host
        host.catch_up(check_id(id, "The session id"))
        with host.gate.read() as connection:
            lifecycles = deleted.lifecycles(connection, id, host.builder.keyed_hash)
            try:
                lifecycles.append(catalog.find(connection, id).lifecycle_id)
            except SessionNotFound:
                if not (lifecycles or self._unstored(connection, id)):
                    raise
            return [r for one in lifecycles for r in read_receipts(connection, host.policy, one)]

    def shared_id(self, id: str, message_id: str | None = None) -> str:
        """A session's id as the team sees it, or that of a message or tool call in it.

        That is the id itself, or a keyed hash if the built-in rules find something in it. The
        session need not exist, and may have been deleted.
        """
        check_id(id, "The session id")
        if message_id is not None:
            check_id(message_id, "The message id")
        return shared_id(self._host, id, message_id)

    def prune(self, *, older_than: timedelta | float, dry_run: bool = False) -> builtins.list[str]:
        """Delete sessions idle for `older_than` (a timedelta, or seconds), and return their ids.

        A session with an unsent grant is spared. So is one with a limit or a destination for a chat
        in an app's own tables, which could still be rated.
        """
        idle_since = clock.now() - _milliseconds(older_than)
        pruned = []
        for header in self._headers(idle_since):
            with suppress(SessionNotFound), self._host.gate.write() as connection:
                log = Log.lock(connection, header.lifecycle_id)
                is_borrowed = log.borrows or self._host.lender is not None
                limits = replace(state.standing(log).policy, subject=None)
                if is_borrowed and limits != SessionPolicy():
                    continue
                if catalog.is_idle(log, idle_since) and not grants.has_unsent(log):
                    if not dry_run:
                        remove(self._host, log, header)
                    pruned.append(header.id)
        if not dry_run:
            self._host.janitor.scrub(however_large=True)
        return pruned

    def list(self) -> Iterator[Session]:
        """Every session, oldest first, read a page at a time."""
        self._host.gate.check_open()
        return (Session(self._host, header) for header in self._headers())

    def _restrict(self, session: Session, wanted: SessionPolicy, metadata: Metadata) -> None:
        with self._host.writing(session._header) as log:
            policy = state.standing(log).policy
            if policy.within(wanted) != policy:
                apply_policy(self._host, log, session._header, policy.within(wanted))
            if wanted.subject and policy.subject not in (None, wanted.subject):
                traces.note_former_subject(log, wanted.subject, self._host.builder.keyed_hash)
            if metadata.keys() - log.metadata.keys():
                log.set_metadata(check_metadata({**metadata, **log.metadata}))

    def _unstored(self, connection: Connection, id: str) -> catalog.Header | None:
        """With `history`, a chat that nobody rates costs no write."""
        if self._host.lender is None:
            return None
        check_id(id, "The session id")
        return catalog.unstored(connection, id, derived_lifecycle(self._host, id))

    def _headers(self, idle_since: int | None = None) -> Iterator[catalog.Header]:
        self._host.catch_up()
        after = None
        while True:
            with self._host.gate.read() as connection:
                page = catalog.page(connection, _PAGE, after=after, idle_since=idle_since)
            yield from page
            if len(page) < _PAGE:
                return
            after = page[-1].position


def _milliseconds(age: timedelta | float) -> int:
    seconds = age.total_seconds() if isinstance(age, timedelta) else age
    if not isinstance(seconds, int | float) or not 0 <= seconds < 1e15:
        raise InvalidInput("older_than must be a timedelta or a number of seconds, from zero up.")
    return int(seconds * 1000)
