"""Several processes rating on one durable PostgreSQL that holds a million sessions."""

import multiprocessing
import random
import time

import psycopg

from benchmarks.workload import QUIET, collector, medians
from sayso import Sayso
from tests.support.chat import sql
from tests.support.postgres import Postgres

SESSIONS = 1_000_000
SECONDS = 8
_NUMBERS = f"FROM generate_series(1, {SESSIONS}) AS n"
_ANSWER = '{"id": "m", "role": "assistant", "parts": [{"type": "text", "content": "Sydney."}]}'


def run() -> list[tuple[str, str, str]]:
    with Postgres(durable=True) as server, collector() as (url, arrived):
        empty, full = server.create_database(), server.create_database()
        with (
            Sayso(empty, endpoint=url, **QUIET) as new,
            Sayso(full, endpoint=url, **QUIET) as old,
        ):
            _store_delivered_sessions(full, url)
            idle_new, idle_old = medians(
                500, new._host.courier._ship_next, old._host.courier._ship_next
            )
        idle = f"{idle_old / idle_new:.2f}× ({idle_old * 1000:.2f} ms a look)"
        rows = [("An idle courier, a million finished grants against none", idle, "the same")]
        for workers in (1, 2, 4):
            alone = _rate(full, url, arrived, workers, QUIET)
            delivered = _rate(full, url, arrived, workers, {"shutdown_timeout": 600})
            work = f"Ratings a second saved and delivered, against saved alone, workers: {workers}"
            measured = f"{delivered / alone:.2f}× ({delivered:,.0f} against {alone:,.0f})"
            rows.append((work, measured, "at least 0.6×"))
    return rows


def _rate(database, url, arrived, workers, settings):
    """Ratings a second, until the last worker has closed. With a courier, all have then arrived."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(workers) as pool:
        work = [(database, url, SESSIONS, manager.Barrier(workers), settings)] * workers
        counts, starts, ends = zip(*pool.starmap(_keep_rating, work), strict=True)
    if settings is QUIET:
        with Sayso(database, endpoint=url, **QUIET) as sayso:
            assert sayso.flush(600)
    assert arrived() == sum(counts)
    return sum(counts) / (max(ends) - min(starts))


def _store_delivered_sessions(database, url):
    """The rows that a session leaves once its grant is finished. The API would take an hour."""
    for statement in (
        "INSERT INTO sessions (lifecycle_id, id, format_version, created_at, active_at, next_seq)"
        f" SELECT md5(n::text), 's' || n, 1, 0, 0, 1 {_NUMBERS}",
        "INSERT INTO events (lifecycle_id, seq, type, time, size, message_id, rateable, data)"
        f" SELECT md5(n::text), 0, 'assistant/message', 0, {len(_ANSWER)}, 'm', true, '{_ANSWER}'"
        f" {_NUMBERS}",
        "INSERT INTO deliveries (lifecycle_id, destination, session_id, format_version, attempted,"
        " accepted, lapsed, sent, withheld, rejected, not_before, lease_until)"
        f" SELECT md5(n::text), '{url}', 's' || n, 1, '[0, 0]', '[0, 0]', '[]', 1, 0, 0, 0, 0"
        f" {_NUMBERS}",
    ):
        sql(database, statement)
    # Otherwise autovacuum does this during the first measurement.
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute("VACUUM ANALYZE")
        connection.execute("CHECKPOINT")


def _keep_rating(database, url, sessions, all_ready, settings):
    """Each rating is of a random session. Returns their number, and when it began and ended."""
    ratings = 0
    with Sayso(database, endpoint=url, **settings) as sayso:
        all_ready.wait()
        start = time.time()
        while time.time() < start + SECONDS:
            session = sayso.sessions.get(f"s{random.randint(1, sessions)}")
            session.feedback.put("m", "negative", rater=str(random.random()))
            ratings += 1
    return ratings, start, time.time()
