"""Tell a target that cannot erase what became of each piece of feedback, with no typed text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from sqlalchemy import Connection, select

from sayso import clock
from sayso.inbox.forward import state
from sayso.inbox.forward.ledger import Item, Job, Ledger
from sayso.inbox.forward.rounds import Round
from sayso.inbox.ingest.records import digest
from sayso.inbox.schema import events
from sayso.storage.database import Database

Happening = Literal["arrived", "edited", "withdrawn", "erased"]
_GONE = ("withdrawn", "erased")


@dataclass(frozen=True)
class Notice:
    id: str  # the same on every try
    happened: Happening
    time: int
    data: dict[str, Any]


class Listener(Protocol):
    ignores_repeats: bool

    def version_of(self, feedback: Any) -> str:
        """What of a row makes an edit worth telling."""

    def cares_for(self, happened: str, *, was_told: bool) -> bool: ...

    def tell(self, notice: Notice) -> None: ...


class Notices:
    """An item's `key` is what was last told of that feedback, and its `version` of which one."""

    def __init__(
        self,
        listener: Listener,
        target: str,
        database: Database,
        ledger: Ledger,
        inbox_url: str | None,
    ) -> None:
        self._listener, self._target = listener, target
        self._database, self._ledger, self._inbox_url = database, ledger, inbox_url

    def carry(self, round: Round) -> None:
        with self._database.read() as connection:
            feedback = state.feedback_of(connection, [job.lifecycle_id for job in round.jobs])
            news = [
                (job, one)
                for job in round.jobs
                for one in self._news(connection, job, feedback[job.lifecycle_id])
            ]
        left = dict.fromkeys(round.jobs, 0)
        for job, _ in news:
            left[job] += 1
        for job in round.jobs:
            job.is_done = not left[job]
        for [(job, (item, row))] in round.batches(news, 1):
            round.check()
            self._tell(round, job, item, row)
            left[job] -= 1
            job.is_done = not left[job] and job.failure is None

    def _news(
        self, connection: Connection, job: Job, rows: list[Any]
    ) -> Iterator[tuple[Item, Any]]:
        by_id = {row.id: row for row in rows}
        for item in job.items.values():
            row = by_id.get(item.id)
            if row is None or row.kind is None:
                if item.key not in _GONE:
                    yield replace(item, key=_why_gone(connection, row), state="doubtful"), None
                else:
                    yield item, None
        for row in filter(lambda row: row.kind, rows):
            told, version = job.items.get(row.id), self._listener.version_of(row)
            if told is None or told.key in _GONE:
                yield Item(job.lifecycle_id, row.id, "notice", "arrived", version), row
            elif told.version != (str(row.seq) if told.state == "skipped" else version):
                yield Item(job.lifecycle_id, row.id, "notice", "edited", version), row
            elif told.state == "doubtful":
                yield told, row

    def _tell(self, round: Round, job: Job, item: Item, row: Any) -> None:
        before = job.items.get(item.id)
        is_repeat = before == item
        was_told = before is not None and before.state != "skipped"
        listener = self._listener
        if not listener.cares_for(item.key, was_told=was_told):
            if row is None:
                self._told(job, item)
        elif is_repeat and not listener.ignores_repeats:
            self._told(job, item, unconfirmed=1)
        elif row is None or self._is_current(row):
            item = item if is_repeat else replace(item, sent_at=clock.now())
            with self._ledger.writing() as connection:
                self._ledger.save(connection, [(job, item)])
            failure = round.attempt([job], lambda: listener.tell(self._notice(item, row)))
            if failure is None:
                self._told(job, item)
            elif not (failure.may_have_arrived or is_repeat):
                with self._ledger.writing() as connection:
                    self._ledger.drop(connection, [(job, item)])
                    self._ledger.save(connection, [(job, before)] if before else [])

    def _told(self, job: Job, item: Item, *, unconfirmed: int = 0) -> None:
        with self._ledger.writing() as connection:
            if item.key in _GONE:
                self._ledger.drop(connection, [(job, item)])
            else:
                self._ledger.save(connection, [(job, replace(item, state="sent"))])
            if unconfirmed:
                self._ledger.count_unconfirmed(connection, unconfirmed)

    def _is_current(self, row: Any) -> bool:
        with self._database.read() as connection:
            return bool(state.still_current(connection, [row]))

    def _notice(self, item: Item, row: Any) -> Notice:
        id = digest(self._target, item.id, item.key, item.version)
        happened: Any = item.key
        if row is None:
            data = {"id": item.id, "lifecycleId": item.lifecycle_id}
            return Notice(id, happened, item.sent_at, data)
        return Notice(id, happened, row.time, state.summary(row, self._inbox_url))


def _why_gone(connection: Connection, row: Any) -> Happening:
    """An erasure takes the event behind the emptied row as well, or empties it."""
    if row is None:
        return "erased"
    query = select(*events.c["data", "withheld"]).filter_by(session=row.session, seq=row.seq)
    event = connection.execute(query).first()
    return "withdrawn" if event and (event.withheld or event.data != "{}") else "erased"
