"""The cost of a call on SQLite: against the log's length, and against a bare transaction."""

import json
import sqlite3
import statistics
import tempfile
import threading
import time
from collections import deque
from contextlib import ExitStack
from itertools import count, cycle, islice
from pathlib import Path

from benchmarks.workload import QUIET, fill, medians, messages
from sayso import Sayso
from sayso.settings import SHARE_LEVELS
from tests.support.receiver import Receiver

ROUNDS = 300
WARM_UP = 300
EDITS = 1000
FLAT = "at most 1.5×"
TEXT = "A sentence of an answer. " * 40


def run() -> list[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as name, Receiver() as receiver:
        folder = Path(name)
        return [*_costs(folder, receiver), _latency(folder, receiver)]


def _costs(folder, receiver):
    with ExitStack() as stack:

        def new_session(name):
            sayso = Sayso(folder / f"{name}.db", endpoint=receiver.url, **QUIET)
            return stack.enter_context(sayso).sessions.create()

        short, long = fill(new_session("short"), 100), fill(new_session("long"), 100_000)
        edited = _with_edits(new_session("edited"), 100_000, EDITS)
        commit = _bare_transaction(folder / "bare.db")
        rows = []
        for level in ("none", "feedback", "turn", "session"):
            editors = [_editor(session, level) for session in (short, long, edited)]
            for _ in range(WARM_UP):  # so that each file's write-ahead log has reached its size
                for work in (commit, *editors):
                    work()
            bare, put, put_long, put_edited = medians(ROUNDS, commit, *editors)
            rows += [
                (f"`put` at `{level}`, 100,000 events against 100", _ratio(put_long, put), FLAT),
                (f"The same with {EDITS:,} edits", _ratio(put_edited, put), FLAT),
                ("The short one against a bare transaction", _ratio(put, bare), "at most 2×"),
                ("The edited one against the same", _ratio(put_edited, bare), "at most 2×"),
            ]
        list_short, list_long = medians(ROUNDS, short.feedback.list, long.feedback.list)
        bare, add = medians(ROUNDS, commit, lambda: short.add_message("assistant", TEXT))
        windows = [_window(new_session(f"window-{turns}"), turns) for turns in (100, 1000)]
        sync_short, sync_long = medians(50, *windows)
    return [
        *rows,
        ("`list`, 100,000 events against 100", _ratio(list_long, list_short), "at most 1.2×"),
        ("`add_message` against a bare transaction", _ratio(add, bare), "at most 4×"),
        ("`sync` of 20 messages, 1,000 turns against 100", _ratio(sync_long, sync_short), FLAT),
    ]


def _with_edits(session, events, edits):
    """Each edit takes back the latest exchange, which leaves a gap in every later share."""
    source = messages(events)
    for _ in range(edits):
        last = session.extend(islice(source, events // edits))[-1].seq
        session.add_message("system", "", replaces=(last - 1, last))
    session.add_message("user", TEXT)
    session.add_message("assistant", TEXT)
    return session


def _window(session, turns):
    """Each call adds a turn, and lets the oldest of ten fall off."""
    window, numbers = deque(maxlen=20), count()

    def slide():
        for role in ("user", "assistant"):
            window.append({"role": role, "content": f"{next(numbers)} {TEXT}"})
        session.sync(window)

    for _ in range(turns):
        slide()
    return slide


def _ratio(ours, base):
    return f"{ours / base:.2f}× ({ours * 1000:.2f} ms against {base * 1000:.2f} ms)"


def _editor(session, level):
    version, ratings = None, cycle(["positive", "negative"])
    answer = session.messages()[-1 - 2 * SHARE_LEVELS.index(level)].id

    def edit():
        nonlocal version
        options = {"note": "Wrong.", "share": level, "if_version": version}
        version = session.feedback.put(answer, next(ratings), **options).version

    return edit


def _bare_transaction(path):
    """One row of the same text, just as durably."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("CREATE TABLE events (session, seq, data, PRIMARY KEY (session, seq))")
    seqs = count()

    def commit():
        connection.execute("BEGIN IMMEDIATE")
        connection.execute("INSERT INTO events VALUES ('s', ?, ?)", (next(seqs), json.dumps(TEXT)))
        connection.execute("COMMIT")

    return commit


def _latency(folder, receiver):
    arrived, waits = threading.Event(), []
    receiver.answer = lambda request: arrived.set()
    with Sayso(folder / "latency.db", endpoint=receiver.url) as sayso:
        for _ in range(20):
            session = fill(sayso.sessions.create(), 100)
            time.sleep(0.1)
            arrived.clear()
            start = time.perf_counter()
            session.feedback.put("m99", "negative")
            assert arrived.wait(30)
            waits.append((time.perf_counter() - start) * 1000)
            assert len(receiver.requests[-1].records) == 101
    measured = f"{statistics.median(waits):.0f} ms median, {max(waits):.0f} ms at worst"
    return "Feedback on 100 events reaches a local receiver", measured, "within 250 ms"
