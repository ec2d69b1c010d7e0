"""Delivering 10,000 events of 1 KB, beside the official SDK, and as many small sessions."""

import gzip
import json
import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor

from benchmarks.workload import QUIET, collector, fill, messages, rate_small_sessions, seconds
from sayso import Sayso
from sayso.storage.copying import copy_database
from sayso.storage.schema import HOST
from tests.support.postgres import Postgres

EVENTS = 10_000
SMALL_SESSIONS = 2000
ROUNDS = 5


def run() -> list[tuple[str, str, str]]:
    return [*_against_the_sdk(), *_small_sessions()]


def _small_sessions():
    """Each round sends a fresh copy of the same waiting feedback."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(durable=True) as server,
        collector() as (url, arrived),
    ):
        long, small, copy = (str(Path(folder) / f"{name}.db") for name in ("long", "small", "copy"))
        with Sayso(long, endpoint=url, redact=[], **QUIET) as sayso:
            fill(sayso.sessions.create(), EVENTS - 1).feedback.put("m1", "negative")
        with Sayso(small, endpoint=url, redact=[], **QUIET) as sayso:
            rate_small_sessions(sayso, SMALL_SESSIONS)

        def on_postgres(source):
            copy_database(source, database := server.create_database(), [HOST])
            return database

        def deliver(database, rules):
            with Sayso(database, endpoint=url, redact=rules, **QUIET) as sayso:
                taken = seconds(lambda: sayso.flush(120))
            assert arrived() == EVENTS
            return taken

        on_sqlite = partial(shutil.copy, dst=copy)
        for name, copied, rules in (
            ("SQLite, `redact=[]`", on_sqlite, []),
            ("SQLite, the built-in rules", on_sqlite, ["default"]),
            ("PostgreSQL, the built-in rules", on_postgres, ["default"]),
        ):
            rounds = [[deliver(copied(one), rules) for one in (small, long)] for _ in range(ROUNDS)]
            many, one = map(statistics.median, zip(*rounds, strict=True))
            yield (
                f"2,000 sessions of five records against one of 10,000: {name}",
                f"{many / one:.1f}× the time ({many:.2f} s against {one:.2f} s)",
                "at most 3×",
            )


def _against_the_sdk():
    with tempfile.TemporaryDirectory() as folder, collector() as (url, arrived):
        database = Path(folder) / "host.db"
        senders = (
            lambda: _with_the_sdk(url),
            lambda: _with_the_sdk_at_gzip_level_1(url),
            lambda: _with_sayso(database, url, []),
            lambda: _with_sayso(database, url, ["default"]),
        )
        samples = [[] for _ in senders]
        for _ in range(ROUNDS):
            for times, send in zip(samples, senders, strict=True):
                times.append(send())
                assert arrived() == EVENTS
    sdk, quicker_sdk, plain, redacted = map(statistics.median, samples)

    def speed(ours, theirs=sdk):
        return f"{theirs / ours:.1f}× ({ours:.2f} s against {theirs:.2f} s)"

    return [
        ("Delivering 10,000 events of 1 KB against the SDK, `redact=[]`", speed(plain), "3×"),
        ("The same with the built-in rules", speed(redacted), "2.5×"),
        ("The same, the first time that a process uses the rules", speed(samples[3][0]), ""),
        ("Against the SDK at Sayso's gzip level, `redact=[]`", speed(plain, quicker_sdk), "3×"),
        ("The same with the built-in rules", speed(redacted, quicker_sdk), "2.5×"),
    ]


def _with_sayso(database, url, rules):
    with Sayso(database, endpoint=url, redact=rules, **QUIET) as sayso:
        session = fill(sayso.sessions.create(), EVENTS - 1)
        return seconds(lambda: (session.feedback.put("m1", "negative"), sayso.flush(120)))


def _with_the_sdk_at_gzip_level_1(url):
    """The SDK has no setting for the level, and uses Python's default of 9."""
    with patch("gzip.GzipFile", partial(gzip.GzipFile, compresslevel=1)):
        return _with_the_sdk(url)


def _with_the_sdk(url):
    """Its bodies are encoded beforehand and held in memory, where Sayso reads its database."""
    bodies = [(kind, json.dumps(data, separators=(",", ":"))) for kind, data in messages(EVENTS)]
    exporter = OTLPLogExporter(endpoint=url, compression=Compression.Gzip)
    provider = LoggerProvider(shutdown_on_exit=False)
    provider.add_log_record_processor(BatchLogRecordProcessor(exporter, max_queue_size=2 * EVENTS))
    logger, lifecycle = provider.get_logger("benchmark"), "0" * 32

    def send():
        for seq, (kind, body) in enumerate(bodies):
            attributes = {
                "session.id": "00000000-0000-0000-0000-000000000000",
                "session.format_version": 1,
                "session.lifecycle_id": lifecycle,
                "event.seq": seq,
                "event.type": kind,
                "log.record.uid": f"{lifecycle}-{seq}",
            }
            logger.emit(
                event_name="sayso.session.event",
                severity_number=SeverityNumber.INFO,
                body=body,
                attributes=attributes,
            )
        provider.force_flush(120_000)

    try:
        return seconds(send)
    finally:
        provider.shutdown()
