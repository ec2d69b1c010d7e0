"""What may have reached a target, and which sessions it is behind on. Ids and times, and no text.

Only the worker that holds a target writes its rows, and each write checks that it still does.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, func, literal, select

from sayso import clock
from sayso.inbox import changes
from sayso.inbox.forward.client import Failure
from sayso.inbox.model import Change
from sayso.inbox.paging import MAX_PAGE
from sayso.inbox.schema import forward_items as items
from sayso.inbox.schema import forward_sessions as work
from sayso.inbox.schema import forward_targets as targets
from sayso.storage.database import Database

LEASE_MS = 6000

_KEY = ("target", "lifecycle_id")
_ITEM_COLUMNS = ("kind", "key", "version", "trace_id", "state", "sent_at", "due")
_this_item = [items.c[name] == bindparam(f"its_{name}") for name in (*_KEY, "id")]
_this_work = [work.c[name] == bindparam(f"its_{name}") for name in _KEY]
_DROP = items.delete().where(*_this_item)
_SETTLE = work.update().where(*_this_work)


class NotOurs(Exception):
    """Another worker has taken the target over, or it was removed."""


@dataclass
class Item:
    """A trace, a score or a notice. It is `doubtful` from before its request until the answer."""

    lifecycle_id: str
    id: str
    kind: Literal["trace", "score", "notice"]
    key: str  # what it stands for
    version: str = ""
    trace_id: str | None = None  # that of a score
    state: Literal["doubtful", "sent", "removed", "skipped"] = "doubtful"
    sent_at: int = 0
    due: int | None = None  # when a removed one is removed again, in case it arrived late


@dataclass(eq=False)
class Job:
    """One lifecycle's turn. The fields up to `covered` are its row."""

    lifecycle_id: str
    since: int | None
    attempts: int
    error: str | None
    sweep: bool
    covered: str
    items: dict[str, Item] = field(default_factory=dict)
    failure: Failure | None = None
    is_done: bool = False


class Ledger:
    def __init__(self, database: Database, target: str, holder: str) -> None:
        self._database, self._target, self._holder = database, target, holder
        insert = database.insert(items)
        self._save = insert.on_conflict_do_update(
            index_elements=list(items.primary_key),
            set_={name: insert.excluded[name] for name in _ITEM_COLUMNS},
        )
        insert = database.insert(work)
        self._mark = insert.on_conflict_do_update(
            index_elements=list(work.primary_key),
            set_={
                "since": func.coalesce(work.c.since, insert.excluded.since),
                "due": insert.excluded.due,
                "urgent": work.c.urgent | insert.excluded.urgent,
                "sweep": work.c.sweep | insert.excluded.sweep,
            },
        )

    @contextmanager
    def writing(self, **values: Any) -> Iterator[Connection]:
        """Sets `values` on the target. Raises `NotOurs`."""
        held = targets.update().filter_by(id=self._target, holder=self._holder)
        with self._database.write() as connection:
            values["held_until"] = clock.now() + LEASE_MS
            if not connection.execute(held, values).rowcount:
                raise NotOurs
            yield connection

    def follow(self, cursor: str) -> str:
        """Turn all that is new in the feed into work. Returns the new place."""
        while True:
            with self._database.read() as connection:
                page = changes.page(connection, cursor, MAX_PAGE)
            if not page.items:
                return cursor
            cursor = page.next
            with self.writing(cursor=cursor) as connection:
                if rows := self._work_for(page.items):
                    connection.execute(self._mark, rows)

    def due(self, limit: int) -> list[Job]:
        """Whatever takes something back goes first, however long the backlog is."""
        columns = work.c["lifecycle_id", "since", "attempts", "error", "sweep", "covered"]
        query = select(*columns).where(work.c.target == self._target, work.c.due <= clock.now())
        jobs: dict[str, Job] = {}
        with self._database.read() as connection:
            for urgent in (True, False):
                some = (
                    query.where(work.c.urgent == literal(urgent))
                    .order_by(work.c.due)
                    .limit(limit - len(jobs))
                )
                jobs |= {row.lifecycle_id: Job(*row) for row in connection.execute(some)}
            # Those that have failed get rounds of their own, which they may cut short.
            has_failed = any(job.error for job in list(jobs.values())[:1])
            if jobs := {key: job for key, job in jobs.items() if bool(job.error) == has_failed}:
                its = select(*items.c["lifecycle_id", "id", *_ITEM_COLUMNS]).where(
                    items.c.target == self._target, items.c.lifecycle_id.in_(jobs)
                )
                for row in connection.execute(its):
                    jobs[row.lifecycle_id].items[row.id] = Item(*row)
        return list(jobs.values())

    def save(self, connection: Connection, given: Iterable[tuple[Job, Item]]) -> None:
        rows = []
        for job, item in given:
            job.items[item.id] = item
            rows.append(vars(item) | {"target": self._target})
        if rows:
            connection.execute(self._save, rows)

    def drop(self, connection: Connection, given: Iterable[tuple[Job, Item]]) -> None:
        rows = []
        for job, item in given:
            job.items.pop(item.id, None)
            rows.append(self._key_of(job) | {"its_id": item.id})
        if rows:
            connection.execute(_DROP, rows)

    def settle(self, connection: Connection, given: Iterable[tuple[Job, dict[str, Any]]]) -> None:
        """Each job's new values must name the same columns."""
        if rows := [self._key_of(job) | values for job, values in given]:
            connection.execute(_SETTLE, rows)

    def count_unconfirmed(self, connection: Connection, count: int) -> None:
        more = {"unconfirmed": targets.c.unconfirmed + count}
        connection.execute(targets.update().filter_by(id=self._target).values(more))

    def _key_of(self, job: Job) -> dict[str, Any]:
        return {"its_target": self._target, "its_lifecycle_id": job.lifecycle_id}

    def _work_for(self, given: Iterable[Change]) -> list[dict[str, Any]]:
        rows: dict[str, dict[str, Any]] = {}
        fresh = {"target": self._target, "due": clock.now(), "urgent": False, "sweep": False}
        for change in given:
            if change.kind != "reviewed":
                first = {"lifecycle_id": change.lifecycle_id, "since": change.time}
                row = rows.setdefault(change.lifecycle_id, fresh | first)
                row["urgent"] |= change.kind != "arrived" and not change.context_only
                # With no session id, it is about a session that a restore has taken.
                row["sweep"] |= change.kind == "erased" or change.session_id is None
        return list(rows.values())
