"""Reading the logs of sessions that were stored before there was an outline.

Their events are followed again, one at a time. Old logs do not show which events came in one call,
so doubt shares less: turns that went off the front count as deleted. An unsent grant loses what
today's rules would not have given it, and gains nothing.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sayso.consent import grants, inheritance, revoked
from sayso.consent.acts import keep_private
from sayso.consent.destination import destination_of
from sayso.consent.digests import Digester
from sayso.consent.policy import Policy
from sayso.consent.recorder import Recorder
from sayso.consent.terms import Drafter
from sayso.errors import SessionNotFound
from sayso.log import catalog
from sayso.log.model import DELETE, PUT, REVOKE, ROLES, Event, is_empty
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.settings import Share, is_endpoint_url
from sayso.storage.database import Database
from sayso.storage.schema import delivery
from sayso.storage.schema.consent import unoutlined
from sayso.storage.schema.log import events, feedback_items, imports, sessions

_SESSIONS_A_COMMIT = 100
_EVENTS_A_PAGE = 200

_WAITING = (
    select(unoutlined, *sessions.c["id", "ancestor"], imports.c.source)
    .select_from(
        unoutlined.join(sessions, sessions.c.lifecycle_id == unoutlined.c.lifecycle_id).outerjoin(
            imports, imports.c.lifecycle_id == unoutlined.c.lifecycle_id
        )
    )
    .order_by(sessions.c.position)
)
_DONE = unoutlined.delete().where(unoutlined.c.lifecycle_id == bindparam("lifecycle"))
_DESTINATIONS = select(delivery.deliveries.c.destination).where(
    delivery.deliveries.c.lifecycle_id == bindparam("lifecycle")
)
_its_events = events.c.lifecycle_id == bindparam("lifecycle")
_this_event = _its_events & (events.c.seq == bindparam("at"))
_SHARES = select(events.c.shares).where(_this_event)
_LABEL = events.update().where(_this_event)
_PRIVATE = select(events.c.seq).where(
    _its_events,
    events.c.item_key.in_(
        select(feedback_items.c.item_key).where(
            feedback_items.c.lifecycle_id == bindparam("lifecycle"),
            feedback_items.c.event_seq.is_(None),
        )
    ),
)


def catch_up(database: Database, digester: Digester, process: Policy) -> None:
    """Call before anything else uses the database. Several processes may, and a kill loses none."""
    with database.read() as connection:
        waiting = connection.execute(_WAITING).all()
    # Imports come last, by when all that they could be copies of has been read.
    waiting = sorted(waiting, key=lambda row: row.source is not None)
    for start in range(0, len(waiting), _SESSIONS_A_COMMIT):
        with database.write() as connection:
            catalog.take_turn_with_imports(connection)
            for row in waiting[start : start + _SESSIONS_A_COMMIT]:
                with suppress(SessionNotFound):
                    _upgrade(connection, row, digester, process)
                    _rename_destinations(connection, row.lifecycle_id, database.meta["secret"])


def _upgrade(connection: Connection, row: Any, digester: Digester, process: Policy) -> None:
    log = Log.lock(connection, row.lifecycle_id)
    if connection.execute(_DONE, {"lifecycle": log.lifecycle_id}).rowcount:
        _Replay(log, row, digester, process).run()


def _rename_destinations(connection: Connection, lifecycle_id: str, secret: str) -> None:
    """More query parameters count as credentials now, and none of them may stay in a name."""
    for name in connection.scalars(_DESTINATIONS, {"lifecycle": lifecycle_id}).all():
        if is_endpoint_url(name) and (renamed := destination_of(name, secret)) != name:
            for table in (delivery.deliveries, delivery.grants, delivery.receipts):
                its_rows = (table.c.lifecycle_id == lifecycle_id) & (table.c.destination == name)
                connection.execute(table.update().where(its_rows).values(destination=renamed))


class _Replay:
    def __init__(self, log: Log, row: Any, digester: Digester, process: Policy) -> None:
        self._log = log
        self._row = row
        self._digester = digester
        self._process = process
        self._key = {"lifecycle": log.lifecycle_id}
        self._is_imported = row.source is not None
        self._unsent = grants.unsent_events(log)
        self._recorder = Recorder(log, digester)

    def run(self) -> None:
        log, row = self._log, self._row
        if self._is_imported:
            self._recorder.note_origin(row.id)
        if row.share_from and row.ancestor:
            revoked.inherit(log, row.ancestor)
            self._recorder.keeper.progress.has_revoked = True
        for page in self._pages(0, row.share_from):
            self._follow(page)
        self._restore_floor()
        for page in self._pages(row.share_from, log.next_seq):
            self._follow(page)
        self._recorder.distrust_window()
        if self._is_imported:
            self._recorder.finish_import(row.id)
        self._recorder.save()
        keep_private(log, Ranges.of(log.connection.scalars(_PRIVATE, self._key)))
        if self._is_imported and row.share_from:
            inheritance.tell_imported_kin(log)

    def _pages(self, start: int, stop: int) -> Iterator[list[Event]]:
        for first in range(start, stop, _EVENTS_A_PAGE):
            yield self._log.events(first - 1, min(_EVENTS_A_PAGE, stop - first))

    def _follow(self, page: list[Event]) -> None:
        for is_feedback, run in groupby(page, lambda event: event.type.startswith("feedback/")):
            if is_feedback:
                for event in run:
                    self._follow_feedback(event)
            else:
                self._recorder.follow(
                    list(run), are_imported=self._is_imported, brings_new_turn=True
                )

    def _follow_feedback(self, event: Event) -> None:
        at = self._key | {"at": event.seq}
        if event.type == REVOKE:
            self._recorder.keeper.revoke(event.seq)
            self._log.connection.execute(_LABEL, at | {"share": "feedback"})
            return
        about = event.data.get("item", event.data)
        agreed = Ranges.loads(self._log.connection.execute(_SHARES, at).scalar_one())
        share = self._level(event, agreed)
        rater = about.get("rater")
        self._log.connection.execute(_LABEL, at | {"share": share, "rater": rater or ""})
        if event.seq in self._unsent:
            self._recorder.save()
            self._recorder = Recorder(self._log, self._digester)
            answer = self._log.seq_of(about.get("messageId"))
            terms = Drafter(self._log, self._process).terms(
                share, rater=rater, answer=answer, through_seq=event.seq - 1
            )
            grants.exclude(self._log, Ranges([(0, event.seq - 1)]) - terms.seqs, only=event.seq)

    def _level(self, event: Event, agreed: Ranges) -> Share:
        """A withdrawal used to share more than anyone had asked for. A remark did not note it."""
        if event.type == PUT:
            share: Share = event.data["item"]["share"]
            return share
        if event.type == DELETE or agreed.count == 1:
            return "feedback"
        first = agreed.flat()[0]
        [opening] = self._log.events(first - 1, 1)
        [previous] = self._log.events(first - 2, 1) if first else [None]
        is_from_the_top = previous is None or opening.type == REVOKE or _is_clear(previous)
        return "session" if is_from_the_top or first == self._row.share_from else "turn"

    def _restore_floor(self) -> None:
        """Whatever was below the old floor stays home: as cleared if we can tell, else revoked."""
        floor, keeper = self._row.share_from, self._recorder.keeper
        if not floor:
            return
        [last] = self._log.events(floor - 2, 1)
        if _is_clear(last):
            keeper.clear(last.seq)
        elif not any(event.type == REVOKE for event in self._log.events(floor - 1, 1)):
            revoked_at = keeper.home.revoked_at
            keeper.revoke(floor)
            keeper.home.revoked_at = revoked_at


def _is_clear(event: Event) -> bool:
    hides_all = event.type in ROLES and event.replaces == (0, event.seq - 1)
    return hides_all and is_empty(event.data["parts"])
