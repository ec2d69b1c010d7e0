"""Chats that the first release stored are shared by today's rules."""

import pytest

from sayso import clock
from tests.release.dump import DESTINATION
from tests.release.histories import NAME, SECRET
from tests.release.test_stored_databases import restore
from tests.support.chat import run_together, sql
from tests.sync.histories import chat


@pytest.fixture
def old_database(database, monkeypatch):
    restore(database, NAME)
    [(then,)] = sql(database, "SELECT max(time) FROM events")
    now, started = clock.now, clock.now()
    monkeypatch.setattr(clock, "now", lambda: now() - started + then + 1000)
    return database


def texts(receiver, session_id):
    return " ".join(str(r.data) for r in receiver.records if r.session_id == session_id)


def test_what_was_revoked_cleared_or_taken_back_stays_home(old_database, open_sayso, receiver):
    sayso = open_sayso()
    sayso.sessions.get("cut fork").sync(chat("q1", "kept edit", *SECRET))
    sayso.sessions.get("cleared").sync(chat("kept q", "kept a", "asked again", "kept again"))
    names = ["revoked", "fork", "cut fork", "cleared", "edited", "front", "summarised", "copy"]
    for name in names:
        sayso.sessions.get(name).feedback.record("now")
    assert sayso.flush(10)
    assert b"SECRET" not in receiver.raw
    for name in names:
        logged = [str(event.data) for event in sayso.sessions.get(name).events()]
        kept = [data for data in logged if "kept" in data]
        assert kept
        assert all(data in texts(receiver, name) for data in kept), name
    assert "asked again" in texts(receiver, "cleared")
    assert {record.session_id for record in receiver.records} == set(names)
    assert {grant.destination for grant in sayso.status().waiting} == {DESTINATION}


def test_an_unsent_grant_is_narrowed_and_never_widened(old_database, open_sayso, receiver):
    for table in ("grants", "deliveries"):
        sql(old_database, f"UPDATE {table} SET destination = '{receiver.url}'")
    assert open_sayso().flush(10)
    arrived = {name: receiver.seqs(name) for name in {r.session_id for r in receiver.records}}
    assert arrived == {
        "unsent": [2, 3, 4],
        "window": list(range(8)),
        "prompt": [1, 2, 4, 5, 6],
        "raters": [0, 1, 3],
        "withdrawn": [5],
    }
    assert b"SECRET" not in receiver.raw
    assert b"kept note" in receiver.raw
    for name, seqs in arrived.items():
        bounds = [r for r in receiver.records if r.session_id == name][-1].attributes[
            "sayso.shares"
        ]
        pairs = zip(bounds[::2], bounds[1::2], strict=True)
        assert [seq for first, last in pairs for seq in range(first, last + 1)] == seqs


def test_several_processes_can_upgrade_at_once(old_database):
    script = """
        import sys
        from sayso import Sayso
        print(flush=True)
        input()
        with Sayso(sys.argv[1]) as sayso:
            print([[m.text for m in s.messages()] for s in sayso.sessions.list()])
    """
    first, second = run_together(script, [[old_database]] * 2)
    assert first == second
    assert "['kept summary', 'q', 'a']" in first
