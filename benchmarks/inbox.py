"""The inbox: its queue at scale, ingest beside the sender, and the memory that an export takes."""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import accumulate, count
from pathlib import Path

import httpx

from benchmarks.workload import in_a_fresh_process, megabytes
from sayso import Sayso
from sayso.inbox import Filters, Inbox, search
from sayso.inbox.ingest.records import DecodedLog, read_batch
from sayso.inbox.ingest.store import store
from sayso.log.model import PUT
from sayso.otlp import wire
from tests.support.postgres import Postgres, find_programs

EVENTS = 10_000
_TOKEN = "benchmark"
_HEADERS = {"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}
_QUEUES = {
    "": "/",
    " under a common metadata value": "/?meta.arm=B",
    " under a rare metadata value": "/?meta.tenant=rare",
    " under both and a state": "/?meta.arm=B&meta.tenant=rare&state=open",
    " under two common values and a state": "/?meta.arm=B&meta.tenant=usual&state=open",
}
_MULTIPLY = """
    INSERT INTO events (session, seq, type, time, size, data)
    SELECT session, seq + ?, type, time, size, data FROM events
    WHERE session = (SELECT position FROM sessions) AND seq < 1000 AND seq + ? < ?
"""

Figures = list[tuple[str, str, str]]


def prose(texts: int, size: int) -> list[str]:
    """Texts whose 30,000 words are as unevenly common as a language's (Zipf's law)."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=2 + n % 8)) for n in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [
        " ".join(chance.choices(words, cum_weights=weights, k=size // 4))[:size]
        for _ in range(texts)
    ]


def message(seq: int, text: str) -> tuple[str, dict[str, object]]:
    role = "assistant" if seq % 2 else "user"
    parts = [{"type": "text", "content": text}]
    return f"{role}/message", {"id": f"m{seq}", "role": role, "parts": parts, "model": "model"}


def raw(session: str, seq: int, event_type: str, data: object) -> DecodedLog:
    attributes = {wire.SESSION_ID: session, wire.LIFECYCLE_ID: session}
    attributes |= {wire.SEQ: seq, wire.TYPE: event_type}
    return DecodedLog({}, attributes, json.dumps(data), time.time_ns())


def rating(session: str, seq: int, rated: int, **fields: str) -> DecodedLog:
    item = {"messageId": f"m{rated}", "rating": "negative", "note": "Not what I asked for."}
    return raw(session, seq, PUT, {"item": item | fields})


def fill(inbox: Inbox, records: list[DecodedLog]) -> None:
    store(inbox._database, read_batch(records, ""))


@contextmanager
def served(database: str) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "sayso", "inbox", "serve", "--port=0", "--database", database]
    environment = {"SAYSO_INBOX_TOKEN": _TOKEN, "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = server.stdout.readline().split()[2].removesuffix("/v1/logs")
            headers = {"Authorization": f"Bearer {_TOKEN}"}
            with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def with_facts(record: DecodedLog, number: int) -> DecodedLog:
    """Two arms, a value that 60 ratings have, and a key and a value that no other rating has."""
    metadata = {"arm": "AB"[number % 2], "request": f"r{number}", f"z{number}": 1}
    metadata["tenant"] = "rare" if number < 60 else "usual"
    record.attributes[wire.FACTS] = json.dumps({"metadata": metadata})
    return record


def queue_page(name: str, new_database: Callable[[], str]) -> Figures:
    """The real page over HTTP. The two sizes take turns, so that both meet the same noise."""
    databases = {1_000: new_database(), 100_000: new_database()}
    for ratings, database in databases.items():
        numbers = count()
        with Inbox(database) as inbox:
            for _ in range(ratings // 1000):
                records = []
                for session in (uuid.uuid4().hex for _ in range(100)):
                    records += (raw(session, seq, *message(seq, "Hello.")) for seq in (0, 1))
                    given = (rating(session, seq, 1, rater=str(seq)) for seq in range(2, 12))
                    records += map(with_facts, given, numbers)
                fill(inbox, records)
            wait_for_index(inbox, has_server=False)
    figures = []
    with served(databases[1_000]) as small, served(databases[100_000]) as large:
        for what, address in _QUEUES.items():
            times: tuple[list[float], list[float]] = [], []
            for _ in range(21):
                for client, seconds in zip((small, large), times, strict=True):
                    seconds.append(client.get(address).raise_for_status().elapsed.total_seconds())
            few, many = map(statistics.median, times)
            measured = f"{many / few:.2f}× ({many * 1000:.1f} ms against {few * 1000:.1f} ms)"
            label = f"Queue's first page{what}, 100,000 ratings against 1,000, {name}"
            figures.append((label, measured, "at most 2×"))
    return figures


def wait_for_index(inbox: Inbox, *, has_server: bool) -> None:
    database = inbox._database
    while search.has_backlog(database):
        if has_server:
            time.sleep(0.05)
        else:
            with database.write() as connection:
                search.index_some_backlog(connection)
    if not database.is_sqlite:
        with database.write() as connection:
            search.merge_new_words(connection)


def send(folder: Path, texts: list[str], sessions: int) -> tuple[float, list[bytes]]:
    """The seconds that a host takes to deliver to a receiver that does nothing, and the bodies.

    Each session has an equal part of the texts, but for the last, where its rating stands.
    """
    bodies = []

    class Sink(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")

    with HTTPServer(("127.0.0.1", 0), Sink) as sink:
        threading.Thread(target=sink.handle_request, daemon=True).start()
        endpoint = f"http://127.0.0.1:{sink.server_port}/v1/logs"
        database = folder / f"{uuid.uuid4().hex}.db"
        with Sayso(database, endpoint=endpoint, background=False, redact=[]) as sayso:
            size = len(texts) // sessions
            for start in range(0, len(texts), size):
                *said, note = texts[start : start + size]
                session = sayso.sessions.create()
                session.extend(message(seq, text) for seq, text in enumerate(said))
                session.feedback.put("m1", "negative", note=note[:750])
            started = time.perf_counter()
            assert sayso.flush(timeout=120)
            return time.perf_counter() - started, bodies


def ingest_rate(name: str, database: str, folder: Path, sessions: int) -> Figures:
    texts = prose(EVENTS, 920)  # 1 KB with the message's other fields
    sending, ingesting, indexing = [], [], []
    with served(database) as client, Inbox(database) as inbox:
        client.get("/healthz")
        for round_number in range(1, 6):
            seconds, bodies = send(folder, texts, sessions)
            sending.append(seconds)
            started = time.perf_counter()
            for body in bodies:
                client.post("/v1/logs", content=body, headers=_HEADERS).raise_for_status()
            ingesting.append(time.perf_counter() - started)
            # The next round's sender must not compete with this one's indexing.
            wait_for_index(inbox, has_server=True)
            indexing.append(time.perf_counter() - started - ingesting[-1])
            assert [s.complete for s in inbox.sessions()] == [True] * round_number * sessions
        assert inbox.queue(Filters(search=texts[0].split()[0])).items
    sent, taken = statistics.median(sending), statistics.median(ingesting)
    measured = f"{sent / taken:.2f}× ({EVENTS / taken:,.0f} against {EVENTS / sent:,.0f} a second)"
    measured += f", with {statistics.median(indexing):.1f} s more until all is indexed"
    spread = "one session" if sessions == 1 else f"{sessions:,} sessions"
    what = f"Ingest of 10,000 events of 1 KB in {spread} against the sender with `redact=[]`"
    return [(f"{what}, {name}", measured, "at least 0.5×")]


def on_one_database(name: str, new_database: Callable[[], str], folder: Path) -> Figures:
    figures = queue_page(name, new_database)
    for sessions in (1, 2_000):
        figures += ingest_rate(name, new_database(), folder, sessions)
    return figures


def _export(database: str) -> tuple[float, int]:
    with Inbox(database) as inbox:
        before = megabytes("VmRSS")
        written = sum(map(len, inbox.export("kto")))
        return megabytes("VmHWM") - before, written


def export_memory(database: str, events: int) -> Figures:
    """The hardest case: all the events are in one session, and so in one row.

    SQL multiplies the first thousand, which is much quicker than ingesting them all.
    """
    text = "A line that fills the message. " * 30
    first = [raw("s", seq, *message(seq, text)) for seq in range(1000)]
    with Inbox(database) as inbox:
        answer = raw("s", events - 1, *message(events - 1, text))
        fill(inbox, [*first, answer, rating("s", events, events - 1)])
    with closing(sqlite3.connect(database)) as connection, connection:
        copies = [(start, start, events - 1) for start in range(1000, events, 1000)]
        connection.executemany(_MULTIPLY, copies)
        connection.execute("UPDATE sessions SET received = ?", [f"[0, {events}]"])
    extra, written = in_a_fresh_process(_export, database)
    assert written > events * len(text)
    what = f"Extra memory to export {events:,} events of 1 KB"
    return [(what, f"{extra:.0f} MB", "under 64 MB")]


def run() -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def new_file() -> str:
            return str(folder / f"{uuid.uuid4().hex}.db")

        figures = on_one_database("SQLite", new_file, folder)
        if find_programs():
            with Postgres(durable=True) as server:
                figures += on_one_database("PostgreSQL", server.create_database, folder)
        return figures + export_memory(new_file(), 100_000) + export_memory(new_file(), 1_000_000)
