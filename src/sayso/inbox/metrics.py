"""Prometheus metrics. No label holds anything that a sender chose."""

import os
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from sayso.inbox.forward.targets import Targets
from sayso.inbox.model import STATES
from sayso.inbox.reading.filtering import is_current
from sayso.inbox.schema import feedback, pending_scrubs
from sayso.storage.database import Database

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"


class Metrics:
    def __init__(self, database: Database) -> None:
        self._registry = CollectorRegistry()
        # Several workers count in files, which any one of them adds up.
        is_shared = SHARED_FOLDER in os.environ
        registry = None if is_shared else self._registry
        if is_shared:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        self.requests = Counter(
            "sayso_inbox_requests", "Ingest requests.", ["status"], registry=registry
        )
        self.records = Counter(
            "sayso_inbox_records",
            "Records stored, rejected, or dropped as repeated or erased.",
            ["outcome"],
            registry=registry,
        )
        self.seconds = Histogram(
            "sayso_inbox_request_seconds", "Time to answer an ingest request.", registry=registry
        )
        for outcome in ("stored", "rejected", "dropped"):
            self.records.labels(outcome)
        self._registry.register(_Contents(database))
        self._registry.register(_Forwarding(database))

    def text(self) -> bytes:
        return generate_latest(self._registry)


class _Contents(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        keys = feedback.c.state, feedback.c.rating
        with self._database.read() as connection:
            rows = connection.execute(select(*keys, func.count()).where(is_current).group_by(*keys))
            counts = {(state, rating or "remark"): count for state, rating, count in rows}
            pending = connection.execute(select(func.count(pending_scrubs.c.id))).scalar_one()
        current = GaugeMetricFamily(
            "sayso_inbox_feedback", "Current feedback.", labels=["state", "rating"]
        )
        for state in STATES:
            for rating in ("positive", "negative", "remark"):
                current.add_metric([state, rating], counts.get((state, rating), 0))
        yield current
        yield GaugeMetricFamily(
            "sayso_inbox_pending_scrubs", "Deletions with traces left in SQLite's files.", pending
        )


class _Forwarding(Collector):
    def __init__(self, database: Database) -> None:
        self._targets = Targets(database)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
            full_name = f"sayso_inbox_forward_{name}"
            return GaugeMetricFamily(full_name, meaning, labels=["target", *labels])

        up = gauge("up", "Whether a target is served, and not failing.")
        lag = gauge("lag_seconds", "How long its oldest change has waited.")
        waiting = gauge("waiting_sessions", "Sessions that it is behind on.")
        stuck = gauge("stuck_sessions", "Those of them that have failed.")
        unconfirmed = gauge("unconfirmed", "What may be lost, and cannot be sent twice.")
        error = gauge("last_error_timestamp_seconds", "When it last failed, and how.", "error")
        for target in self._targets.list():
            up.add_metric([target.name], target.state == "ok")
            lag.add_metric([target.name], target.lag_seconds)
            waiting.add_metric([target.name], target.waiting)
            stuck.add_metric([target.name], target.stuck)
            unconfirmed.add_metric([target.name], target.unconfirmed)
            if target.last_error and target.last_error_at:
                error.add_metric([target.name, target.last_error], target.last_error_at / 1000)
        yield from (up, lag, waiting, stuck, unconfirmed, error)
