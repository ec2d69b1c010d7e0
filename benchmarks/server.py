"""`sayso serve` as a real process: a rating over HTTP with delivery running, and its memory.

To time DeepSeek Harness in the same run, set PEER_DSH to its executable and PEER_DRIVER to a script
that drives it. The script is called as `DRIVER DSH OTLP_URL --turns N --samples K`, and prints JSON
with `events_before_feedback` and `live.put.median_ms`.
"""

import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from fastapi import Request

from benchmarks.workload import megabytes
from sayso import Sayso
from sayso.server import issue_token
from sayso.web.serving import new_app, serve_in_thread
from tests.support.ports import wait_until
from tests.support.receiver import Receiver

EVENTS = 1000
SAMPLES = 301
PEER_TURNS = 110  # about as many events


def run() -> list[tuple[str, str, str]]:
    peer = _time_peer() if os.environ.get("PEER_DRIVER") else None
    with tempfile.TemporaryDirectory() as folder, Receiver() as receiver:
        database = str(Path(folder) / "host.db")
        token = _record_session(database)
        with _serving(database, receiver.url) as (pid, connection):
            _call(connection, "GET", "/healthz", token)
            at_rest = megabytes("VmRSS", pid)
            times = _time_puts(connection, token)
            # The timings count only if everything that was rated did arrive.
            wait_until(lambda: len(set(receiver.seqs())) == EVENTS + SAMPLES)
            afterwards = megabytes("VmRSS", pid)
    slow = statistics.quantiles(times, n=20)[-1]
    rows = [
        (
            f"`put` over HTTP at {EVENTS:,} events, with delivery running",
            f"{statistics.median(times):.2f} ms median, {slow:.2f} ms at the 95th percentile",
            "a fifth of DeepSeek Harness's",
        ),
        ("`sayso serve` at rest", f"{at_rest:.0f} MB", "under 120 MB"),
        ("`sayso serve` after those ratings and their delivery", f"{afterwards:.0f} MB", ""),
    ]
    if peer:
        theirs = peer["live"]["put"]["median_ms"]
        work = f"DeepSeek Harness's `put` at {peer['events_before_feedback']:,} events"
        ratio = f"{theirs:.2f} ms median, {theirs / statistics.median(times):.1f}× ours"
        rows.insert(1, (work, ratio, "at least 5×"))
    return rows


def _time_peer() -> Any:
    """It uploads JSON in chunks, which the tests' receiver does not read."""
    sizes = []
    sink = new_app()

    @sink.post("/v1/logs")
    async def accept(request: Request) -> dict[str, Any]:
        sizes.append(len(await request.body()))
        return {}

    with serve_in_thread(sink) as url:
        driver = [sys.executable, os.environ["PEER_DRIVER"], os.environ.get("PEER_DSH", "dsh")]
        options = [f"{url}/v1/logs", "--turns", str(PEER_TURNS), "--samples", str(SAMPLES)]
        report = subprocess.run([*driver, *options], check=True, stdout=subprocess.PIPE).stdout
    if not sizes:
        raise RuntimeError("The peer uploaded nothing, so it did less work than we do.")
    return json.loads(report)


def _record_session(database: str) -> str:
    """Gives a browser's token, which costs more to check than the backend's."""
    with Sayso(database, endpoint="", share="session") as sayso:
        session = sayso.sessions.create("s")
        for turn in range(EVENTS // 2):
            session.add_message("user", f"Question {turn}.")
            session.add_message("assistant", f"An answer to question {turn}. " * 30, id=str(turn))
        return issue_token(session)


@contextmanager
def _serving(database: str, endpoint: str) -> Iterator[tuple[int, http.client.HTTPConnection]]:
    ours = ("SAYSO_", "DO_NOT_TRACK")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    variables |= {"SAYSO_DATABASE": database, "SAYSO_ENDPOINT": endpoint}
    command = [sys.executable, "-m", "sayso", "serve", "--port", "0"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                yield process.pid, connection
        finally:
            process.terminate()
            process.communicate()


def _time_puts(connection: http.client.HTTPConnection, token: str) -> list[float]:
    """Each changes the note, so each is a commit, an event and a grant."""
    path = f"/api/sessions/s/feedback/{EVENTS // 2 - 1}"
    version, times = None, []
    for number in range(SAMPLES):
        body = {"rating": "positive", "note": f"note {number}", "ifVersion": version}
        start = time.perf_counter()
        version = _call(connection, "PUT", path, token, body)["version"]
        times.append((time.perf_counter() - start) * 1000)
    return times


def _call(
    connection: http.client.HTTPConnection, method: str, path: str, token: str, body: Any = None
) -> Any:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    connection.request(method, path, body and json.dumps(body).encode(), headers)
    return json.load(connection.getresponse())
