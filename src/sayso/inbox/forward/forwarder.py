"""Serve one target: follow the feed, run rounds, and back off."""

import logging
import random
import threading
from typing import Any

from sayso import clock
from sayso.errors import StorageError
from sayso.inbox.forward.addresses import access_to
from sayso.inbox.forward.client import Client, NotThereYet
from sayso.inbox.forward.kinds.langfuse import Langfuse
from sayso.inbox.forward.kinds.mlflow import Mlflow
from sayso.inbox.forward.kinds.otlp import Otlp
from sayso.inbox.forward.kinds.phoenix import Phoenix
from sayso.inbox.forward.kinds.slack import Slack
from sayso.inbox.forward.kinds.tool import Tool
from sayso.inbox.forward.kinds.webhook import Webhook
from sayso.inbox.forward.ledger import Job, Ledger, NotOurs
from sayso.inbox.forward.mirror import PATIENCE, Mirror
from sayso.inbox.forward.notices import Notices
from sayso.inbox.forward.rounds import Carrier, Over, Round
from sayso.inbox.journal.keeper import Journal
from sayso.storage.database import Database

_TOOLS: dict[str, type[Tool]] = {
    "phoenix": Phoenix,
    "mlflow": Mlflow,
    "langfuse": Langfuse,
    "otlp": Otlp,
}
_JOBS_A_ROUND = 200
_IDLE_SECONDS = 0.2
_LONGEST_PAUSE = 30  # seconds, for the whole target
_LONGEST_WAIT = 300  # for one session
_LONGEST_RETRY_AFTER = 3600

_log = logging.getLogger("sayso.inbox")


class Forwarder:
    """`target` is its row, which `holder` holds. Raises `InvalidSettings`."""

    def __init__(
        self, database: Database, journal: Journal, target: Any, holder: str, inbox_url: str | None
    ) -> None:
        access = access_to(target)
        self.stopped = threading.Event()
        self._name, self._cursor = target.name, target.cursor
        self._journal = journal
        self._ledger = Ledger(database, target.id, holder)
        self._client = client = Client(access)
        self._carrier: Carrier
        if tool := _TOOLS.get(target.kind):
            self._carrier = Mirror(tool(client, target.project), database, self._ledger, inbox_url)
        else:
            told = Slack(client) if target.kind == "slack" else Webhook(client, access.signing_keys)
            self._carrier = Notices(told, target.id, database, self._ledger, inbox_url)
        self._paused_until = target.paused_until or 0
        self._pauses = 0
        self._reported: str | None = None

    def run(self) -> None:
        """Until it is stopped, or the target is no longer ours."""
        try:
            while not self.stopped.is_set():
                try:
                    jobs = self.turn()
                except StorageError as error:
                    _log.error("%s", error)
                    self.stopped.wait(1)
                    continue
                if not jobs:
                    self.stopped.wait(_IDLE_SECONDS)
        except NotOurs:
            pass
        except Exception as error:  # whose message could quote a user's text
            _log.error("Forwarding to %s starts afresh: %s.", self._name, type(error).__name__)
        finally:
            self.close()

    def turn(self) -> int:
        """One round. Returns how many sessions were due."""
        self._cursor = self._ledger.follow(self._cursor)
        if clock.now() < self._paused_until:
            return 0
        if not (jobs := self._ledger.due(_JOBS_A_ROUND)):
            return 0
        self._journal.sync()  # a database that was restored under us must erase before it sends
        round, sweeping = Round(jobs, self.stopped), [job for job in jobs if job.sweep]
        try:
            self._carrier.carry(round)
        except Over:
            pass
        else:
            for job in jobs:
                job.is_done = job.failure is None
        self._settle(round, sweeping)
        return len(jobs)

    def close(self) -> None:
        self._client.close()

    def _settle(self, round: Round, sweeping: list[Job]) -> None:
        now = clock.now()
        values: dict[str, Any] = {}
        if round.has_succeeded:
            self._pauses, values["paused_until"] = 0, None
        if pause := round.pause:
            asked = min(pause.retry_after or 0, _LONGEST_RETRY_AFTER)
            wait = max(asked, _backoff(self._pauses + 1, _LONGEST_PAUSE))
            self._pauses += 1
            self._paused_until = values["paused_until"] = now + int(wait * 1000)
        blamed = [job for job in round.jobs if job.failure and not job.failure.is_blameless]
        postponed = [(job, _postponed(job, now)) for job in blamed]
        reasons = [round.failure.reason] if round.failure else [v["error"] for _, v in postponed]
        if reason := next(filter(None, reasons), None):
            values |= {"error": reason, "error_at": now}
            if reason != self._reported:
                _log.warning("Forwarding to %s failed: %s.", self._name, reason)
        self._reported = reason
        with self._ledger.writing(**values) as connection:
            # Of a round that was cut short, only the sweeps leave no trace in the items.
            swept = (job for job in sweeping if not (job.sweep or job.is_done))
            self._ledger.settle(connection, ((job, {"sweep": False}) for job in swept))
            self._ledger.settle(connection, postponed)
            self._ledger.settle(connection, ((j, _done(j)) for j in round.jobs if j.is_done))


def _done(job: Job) -> dict[str, Any]:
    due = min((item.due for item in job.items.values() if item.due is not None), default=None)
    clean = {"since": None, "attempts": 0, "error": None, "urgent": False, "sweep": False}
    return clean | {"due": due, "covered": job.covered}


def _postponed(job: Job, now: int) -> dict[str, Any]:
    assert job.failure is not None
    is_usual = isinstance(job.failure, NotThereYet) and job.attempts < PATIENCE
    return {
        "since": job.since or now,
        "attempts": job.attempts + 1,
        "error": None if is_usual else job.failure.reason,
        "due": now + int(_backoff(job.attempts, _LONGEST_WAIT) * 1000),
    }


def _backoff(failures: int, longest: float) -> float:
    return min(0.25 * 2.0 ** min(failures, 20), longest) * random.uniform(0.8, 1)
