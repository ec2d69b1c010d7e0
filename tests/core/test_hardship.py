"""A full disk, a read-only or damaged database, and a clock that jumps back."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from sayso import Sayso, StorageError
from tests.support.chat import exchange, run_script, sql
from tests.support.ports import wait_until
from tests.support.receiver import Reply


def test_a_full_disk_refuses_writes_and_loses_none_that_it_took(tmp_path, receiver):
    script = """
        import resource, sys
        from sayso import Sayso, StorageError
        sayso = Sayso(sys.argv[1], endpoint=sys.argv[2])
        session = sayso.sessions.create("s1")
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, resource.RLIM_INFINITY))
        taken = 0
        try:
            while True:
                session.feedback.record("private " * 1000)
                taken += 1
        except StorageError as error:
            assert "private" not in str(error)
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        session.feedback.record("there is room again")
        assert sayso.flush(60)
        print(taken)
    """
    taken = int(run_script(script, tmp_path / "host.db", receiver.url))
    assert taken > 0
    assert sorted(set(receiver.seqs())) == list(range(taken + 1))
    assert sql(str(tmp_path / "host.db"), "PRAGMA integrity_check") == [("ok",)]


def test_a_read_only_file_is_a_clear_error_and_stays_whole():
    script = """
        import os, sys
        from sayso import Sayso, StorageError
        with Sayso(sys.argv[1]) as sayso:
            sayso.sessions.create("s1").feedback.record("kept")
        os.chmod(sys.argv[1], 0o444)
        if os.geteuid() == 0:  # root may write anywhere
            os.setuid(65534)
        try:
            Sayso(sys.argv[1]).sessions.get("s1").feedback.record("refused")
        except StorageError as error:
            print(error)
    """
    folder = Path(tempfile.mkdtemp())
    try:
        folder.chmod(0o755)
        message = run_script(script, folder / "host.db")
        assert "readonly" in message
        assert "-wal and -shm files" in message
        for file in folder.iterdir():
            file.chmod(0o600)
        with Sayso(folder / "host.db") as sayso:
            assert [event.data for event in sayso.sessions.get("s1").events()] == [{"text": "kept"}]
    finally:
        shutil.rmtree(folder)


def test_a_read_only_server_can_be_read_and_sends_nothing_that_it_cannot_record(postgres, receiver):
    url = postgres.create_database()
    quiet = {"endpoint": receiver.url, "background": False, "shutdown_timeout": 0}
    with Sayso(url, **quiet) as sayso:
        sayso.sessions.create("s1").feedback.record("kept")
    read_only = f"{url}?options=-c%20default_transaction_read_only%3Don"
    with Sayso(read_only, endpoint=receiver.url, shutdown_timeout=1) as sayso:
        session = sayso.sessions.get("s1")
        with pytest.raises(StorageError, match="read-only"):
            session.feedback.record("refused")
        assert len(session.events()) == 1
    assert receiver.requests == []
    with Sayso(url, **quiet) as sayso:
        assert sayso.flush(10)
    assert receiver.seqs() == [0]


def test_a_damaged_file_is_a_clear_error(tmp_path, cli):
    path = tmp_path / "host.db"
    with Sayso(path) as sayso:
        sayso.sessions.create("s1").extend([("app/trace", "x" * 500)] * 2000)
    with path.open("r+b") as file:
        file.seek(os.path.getsize(path) // 8192 * 4096)
        file.write(b"\xff" * 40960)
    assert "malformed" in cli("preview", "s1", "--database", path, status=1).stderr


def test_a_session_with_lost_rows_is_reported_and_holds_up_no_other(
    database, sayso, session, receiver
):
    session.feedback.put(exchange(session).id, "negative")
    sql(database, "DELETE FROM events WHERE seq = 0")
    sayso.sessions.create("healthy").feedback.record("slow")
    wait_until(lambda: sayso.flush(0.5) or sayso.sessions.receipts("healthy")[0].state == "sent")
    [waiting] = sayso.status().waiting
    assert (waiting.session_id, receiver.seqs("s1")) == ("s1", [])
    assert "lost events" in waiting.reason


@pytest.mark.parametrize(
    ("table", "column"),
    [("grants", "rules"), ("grants", "ranges"), ("deliveries", "accepted")],
)
def test_a_corrupt_account_of_one_session_is_reported_and_holds_up_no_other(
    database, sayso, session, receiver, table, column
):
    session.feedback.put(exchange(session).id, "negative")
    sql(database, f"UPDATE {table} SET {column} = '['")
    sayso.sessions.create("healthy").feedback.record("slow")
    wait_until(lambda: sayso.flush(0.5) or sayso.sessions.receipts("healthy")[0].state == "sent")
    assert (receiver.seqs("s1"), receiver.seqs("healthy")) == ([], [0])
    if column == "rules":
        assert "corrupt" in session.sharing.status().waiting[0].reason
    else:
        with pytest.raises(StorageError, match="corrupt"):
            session.sharing.status()


def test_a_corrupt_lease_just_runs_out(database, sayso, session, receiver):
    session.feedback.record("slow")
    sql(database, "UPDATE deliveries SET lease_owner = '['")
    assert sayso.flush(10)
    assert receiver.seqs() == [0]


def test_a_database_that_lost_its_secret_is_a_clear_error(database):
    Sayso(database).close()
    sql(database, "DELETE FROM sayso_meta WHERE name = 'secret'")
    with pytest.raises(StorageError, match="lost its secret"):
        Sayso(database)


def test_a_clock_that_jumps_back_delays_nothing(open_sayso, receiver, move_clock):
    receiver.answer = lambda request: Reply(500) if len(receiver.requests) == 1 else None
    sayso = open_sayso(background=True)
    sayso.sessions.create().feedback.record("slow")
    wait_until(lambda: sayso.status().waiting[0].state == "parked")
    move_clock(-30 * 86400)
    wait_until(lambda: receiver.records)
