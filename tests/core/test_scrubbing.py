"""Deleted text leaves SQLite's files, also those that are too large to write afresh."""

import random
import sqlite3
import threading
from contextlib import closing

import pytest

from sayso.storage import database as storage
from sayso.storage import janitor, scrubbing, sweeping
from sayso.storage.database import Database
from tests.support.chat import exchange, finish, sql, sqlite_bytes, start_script
from tests.support.ports import wait_until

pytestmark = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
NAMES = [f"<{letter * 5}>" for letter in "abcdefghijkl"]


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(storage, "_QUICK_REWRITE_BYTES", 0)
    monkeypatch.setattr(storage, "_PATIENCE", 0.3)
    monkeypatch.setattr(sweeping, "SLICE_BYTES", 64 * 1024)
    monkeypatch.setattr(scrubbing, "_PAUSE_SECONDS", 0.01)


def interleave(sayso):
    """Rows of mixed sizes make SQLite leave copies when it rebalances pages."""
    chance = random.Random(3)
    sessions = [sayso.sessions.create(name) for name in NAMES]
    for _ in range(30):
        for session in sessions:
            session.append("app/text", session.id * chance.choice([1, 1, 3, 10, 100, 400]))


def traces(database):
    held = sqlite_bytes(database)
    return [name for name in NAMES if name.encode() in held]


def test_emptying_the_log_alone_leaves_fragments(sayso, database, monkeypatch):
    monkeypatch.setattr(sweeping, "sweep", lambda *_: True)
    interleave(sayso)
    fragments = set()
    for number, name in enumerate(NAMES[:9], 1):
        sayso.sessions.delete(name)
        fragments |= set(traces(database)) - set(NAMES[number:])
    assert fragments, "the tables have changed, so `interleave` needs another seed"


def test_a_deleted_session_leaves_no_fragment_and_the_rest_is_whole(sayso, database):
    interleave(sayso)
    kept = [sayso.sessions.get(name).events() for name in NAMES[9:]]
    for number, name in enumerate(NAMES[:9], 1):
        sayso.sessions.delete(name)
        for other in NAMES[9:]:  # the writer's cached pages must not bring their gaps back
            sayso.sessions.get(other).append("app/more", "x" * 300)
        assert traces(database) == NAMES[number:]
    assert [sayso.sessions.get(name).events(limit=30) for name in NAMES[9:]] == kept
    assert sql(database, "PRAGMA integrity_check") == [("ok",)]


def test_another_process_writes_and_checkpoints_during_sweeps(sayso, database, monkeypatch):
    monkeypatch.setattr(storage, "_PATIENCE", 60)
    interleave(sayso)
    script = """
        import random, select, sqlite3, sys
        from sayso import Sayso
        with Sayso(sys.argv[1]) as sayso:
            session, count = sayso.sessions.create("other"), 0
            checkpointer = sqlite3.connect(sys.argv[1])
            print(flush=True)
            while not select.select([sys.stdin], [], [], 0.002)[0]:
                session.append("app/count", [count, "y" * random.choice([5, 500, 3000])])
                checkpointer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
                count += 1
            print(count)
    """
    other = start_script(script, database)
    other.stdout.readline()
    for name in NAMES[:9]:
        sayso.sessions.delete(name)
    count = int(finish(other))
    assert count > 0
    assert [event.data[0] for event in sayso.sessions.get("other").events()] == list(range(count))
    assert sql(database, "PRAGMA integrity_check") == [("ok",)]
    assert traces(database) == NAMES[9:]


def test_a_writer_has_its_turn_in_the_middle_of_a_sweep(sayso, monkeypatch):
    interleave(sayso)
    session, look, written = sayso.sessions.get(NAMES[1]), sweeping._Sweep.look, []

    def look_and_write(self, start):
        look(self, start)
        written.append(session.append("app/meanwhile", start))

    monkeypatch.setattr(sweeping._Sweep, "look", look_and_write)
    sayso.sessions.delete(NAMES[0])
    assert len(written) > 3
    assert session.events(after_seq=29) == written


def test_a_long_reader_only_delays_it(open_sayso, database, caplog):
    sayso = open_sayso(background=True)
    interleave(sayso)
    with closing(sqlite3.connect(database, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM events").fetchall()
        sayso.sessions.delete(NAMES[0])
        assert "still in SQLite's files" in caplog.text
        assert reader.execute("SELECT count(*) FROM events").fetchall() == [(360,)]
    wait_until(lambda: traces(database) == NAMES[1:])


def test_the_next_process_finishes_what_a_crash_cut_short(sayso, open_sayso, database, monkeypatch):
    interleave(sayso)
    with monkeypatch.context() as crashing:
        crashing.setattr(Database, "scrub", lambda self: False)
        sayso.sessions.delete(NAMES[0])
    assert traces(database) == NAMES
    open_sayso(background=True)
    wait_until(lambda: traces(database) == NAMES[1:])


def test_nobody_waits_for_the_sweep_of_a_huge_file(open_sayso, database, monkeypatch):
    monkeypatch.setattr(janitor, "AWAITED_BYTES", 0)
    threads, scrub = set(), Database.scrub

    def watched(self):
        threads.add(threading.current_thread().name)
        return scrub(self)

    monkeypatch.setattr(Database, "scrub", watched)
    sayso = open_sayso(background=True)
    exchange(sayso.sessions.create("s"), "walrus")
    sayso.sessions.delete("s")
    wait_until(lambda: b"walrus" not in sqlite_bytes(database))
    assert threads == {"sayso-scrubber"}


@pytest.mark.parametrize("background", [False, True])
def test_text_that_was_held_for_a_grant_goes_while_the_app_runs(
    open_sayso, database, receiver, background
):
    def history(name):
        sizes = random.Random(name).choices([1, 3, 10, 40, 200], k=30)
        return [
            {"id": f"m{n}", "role": ("user", "assistant")[n % 2], "content": f"{n} {name * size}"}
            for n, size in enumerate(sizes)
        ]

    sayso = open_sayso(history=lambda id: history(NAMES[int(id)]), background=background)
    for number in range(len(NAMES)):
        sayso.sessions.get(str(number)).feedback.put("m29", "negative")
    if not background:
        assert traces(database) == NAMES
        assert sayso.flush(10)
    wait_until(lambda: not sayso.status().waiting and traces(database) == [])
    assert all(name.encode() in receiver.raw for name in NAMES)


def test_a_file_with_pointer_maps_is_written_afresh(sayso, database):
    interleave(sayso)
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
    sayso.sessions.delete(NAMES[0])
    assert not sweeping.can_sweep(database)
    assert sql(database, "PRAGMA integrity_check") == [("ok",)]
    assert traces(database) == NAMES[1:]


def test_a_file_that_gains_pointer_maps_during_a_sweep_stays_whole(sayso, database, monkeypatch):
    interleave(sayso)
    look = sweeping._Sweep.look

    def vacuum_and_look(self, start):
        if start == 0:
            with closing(sqlite3.connect(database, isolation_level=None)) as connection:
                connection.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
                connection.execute("CREATE TABLE spare AS SELECT zeroblob(5000000)")
                connection.execute("DROP TABLE spare")
        look(self, start)

    monkeypatch.setattr(sweeping._Sweep, "look", vacuum_and_look)
    sayso.sessions.delete(NAMES[0])
    assert sql(database, "PRAGMA integrity_check") == [("ok",)]
    assert traces(database) == NAMES[1:]
