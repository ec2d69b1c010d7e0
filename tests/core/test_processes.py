"""Delivery across crashes, outages, forks, exits and many hosts, with real processes."""

import signal
import socket
import threading
from collections import Counter

import pytest

from sayso import Sayso, StorageError
from tests.support.chat import exchange, finish, run_script, run_together, sql, start_script
from tests.support.ports import free_port, wait_until
from tests.support.postgres import Postgres
from tests.support.receiver import Receiver

EVENTS = 10_012
LONG_SESSION = f"""
import os, sys
from sayso import Sayso
sayso = Sayso(sys.argv[1], endpoint=sys.argv[2], shutdown_timeout=float(sys.argv[3]))
session = sayso.sessions.create("long")
session.extend(("app/trace", number) for number in range({EVENTS - 2}))
session.feedback.put(session.add_message("assistant", "Sydney.").id, "negative", note="No.")
"""


def assert_whole(receiver):
    assert sorted(set(receiver.seqs())) == list(range(EVENTS))
    assert receiver.records[-1].data["item"]["note"] == "No."


def test_a_long_session_arrives_whole_on_an_exit_without_close(database, receiver):
    run_script(LONG_SESSION, database, receiver.url, 60)
    assert_whole(receiver)
    assert len(receiver.records) == EVENTS


def test_it_arrives_after_sigkill_straight_after_put(database, receiver, open_sayso):
    kill = "os.kill(os.getpid(), 9)"
    run_script(LONG_SESSION + kill, database, receiver.url, 60, status=-signal.SIGKILL)
    restarted = open_sayso(background=True)
    wait_until(lambda: not restarted.status().waiting)
    assert_whole(receiver)


def test_a_crash_repeats_only_the_batch_in_flight(database, receiver, open_sayso):
    process = start_script(LONG_SESSION, database, receiver.url, 60)
    receiver.answer = lambda request: process.kill() if len(receiver.requests) == 2 else None
    finish(process, -signal.SIGKILL)
    assert open_sayso().flush(60)
    assert_whole(receiver)
    repeated = [seq for seq, times in Counter(receiver.seqs()).items() if times > 1]
    assert repeated == [record.seq for record in receiver.requests[1].records]


def test_it_arrives_after_a_collector_outage(database, open_sayso):
    port = free_port()
    url = f"http://127.0.0.1:{port}/v1/logs"
    run_script(LONG_SESSION, database, url, 0.3)
    restarted = open_sayso(endpoint=url, background=True)
    wait_until(lambda: restarted.status().waiting[0].reason == "the connection failed")
    with Receiver(port) as receiver:
        wait_until(lambda: not restarted.status().waiting)
    assert_whole(receiver)


@pytest.fixture
def silent_collector():
    """Accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/v1/logs"


def test_a_silent_collector_never_keeps_a_process_from_exiting(
    database, open_sayso, silent_collector
):
    never_time_out = (
        "import sayso.destinations.http; sayso.destinations.http.TIMEOUT_SECONDS = None"
    )
    run_script(never_time_out + LONG_SESSION, database, silent_collector, 0.5)
    assert [grant.records for grant in open_sayso().status().waiting] == [EVENTS]


def test_a_request_to_a_silent_collector_times_out(open_sayso, silent_collector, monkeypatch):
    monkeypatch.setattr("sayso.destinations.http.TIMEOUT_SECONDS", 0.1)
    sayso = open_sayso(endpoint=silent_collector, background=True)
    sayso.sessions.create().feedback.record("slow")
    wait_until(lambda: sayso.status().waiting[0].reason == "the request timed out")


def test_a_signal_handler_can_close_in_the_middle_of_a_call(database, receiver):
    script = """
        import signal, sys
        from sayso import Sayso
        from sayso.log.store import Log
        sayso = Sayso(sys.argv[1], endpoint=sys.argv[2], background=False, shutdown_timeout=60)
        signal.signal(signal.SIGTERM, lambda *_: (sayso.close(), sys.exit()))
        session = sayso.sessions.create()
        session.feedback.record("accepted")
        Log.append = lambda *_: signal.raise_signal(signal.SIGTERM)
        session.feedback.record("interrupted")
    """
    run_script(script, database, receiver.url)
    assert [record.data for record in receiver.records] == [{"text": "accepted"}]


def test_forked_workers_deliver_while_their_parent_does(database, receiver):
    script = """
        import os, sys, time, warnings
        from sayso import Sayso
        warnings.simplefilter("ignore", DeprecationWarning)
        sayso = Sayso(sys.argv[1], endpoint=sys.argv[2], shutdown_timeout=60)
        parent = sayso.sessions.create("parent")
        children = []
        for number in range(3):
            parent.feedback.record("the courier is busy")
            if (child := os.fork()) == 0:
                session = sayso.sessions.create(f"child-{number}")
                session.feedback.record("from a worker")
                while session.sharing.status().waiting:
                    time.sleep(0.02)
                sys.exit()
            children.append(child)
        assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
        parent.feedback.record("still here")
    """
    run_script(script, database, receiver.url)
    arrived = Counter(record.session_id for record in receiver.records)
    assert arrived == {"parent": 4, "child-0": 1, "child-1": 1, "child-2": 1}


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_multiprocessing_worker_strands_nothing(tmp_path, receiver, method):
    script = """
        import multiprocessing, os, sys
        from sayso import Sayso
        method, database, url = sys.argv[1:]
        opening = f"__import__('sayso').Sayso({database!r}, endpoint={url!r})"
        names = {"inherited": eval(opening)} if method == "fork" else {}
        work = f"{'inherited' if names else opening}.sessions.create().feedback.record('slow')"
        worker = multiprocessing.get_context(method).Process(target=exec, args=(work, names))
        worker.start()
        worker.join()
        os._exit(worker.exitcode)  # so that the parent delivers nothing
    """
    run_script(script, method, tmp_path / "host.db", receiver.url)
    assert [record.data for record in receiver.records] == [{"text": "slow"}]


def test_an_idle_process_takes_over_what_another_left(open_sayso, receiver, monkeypatch):
    monkeypatch.setattr("sayso.delivery.courier._IDLE_POLL_SECONDS", 0.05)
    open_sayso(background=True)
    with open_sayso() as short_lived:
        short_lived.sessions.create().feedback.record("slow")
    wait_until(lambda: receiver.records)


def test_so_does_an_idle_child_of_a_fork(tmp_path, receiver):
    script = """
        import os, sys, warnings
        import sayso.delivery.courier
        warnings.simplefilter("ignore", DeprecationWarning)
        sayso.delivery.courier._IDLE_POLL_SECONDS = 0.05
        sayso.Sayso(sys.argv[1], endpoint=sys.argv[2])
        if os.fork():
            os._exit(0)
        print(flush=True)
        sys.stdin.read()
    """
    process = start_script(script, tmp_path / "host.db", receiver.url)
    process.stdout.readline()
    process.wait(60)
    quiet = {"endpoint": receiver.url, "background": False, "shutdown_timeout": 0}
    with Sayso(tmp_path / "host.db", **quiet) as short_lived:
        short_lived.sessions.create().feedback.record("slow")
    wait_until(lambda: receiver.records)
    finish(process)


def test_healthy_couriers_send_no_duplicates(database, receiver):
    script = """
        import sys
        from sayso import Sayso
        sayso = Sayso(sys.argv[1], endpoint=sys.argv[2])
        print(flush=True)
        input()
        for number in range(40):
            session = sayso.sessions.get_or_create(f"s{number % 8}")
            session.feedback.put(session.add_message("assistant", "hello").id, "positive")
        assert sayso.flush(100)
    """
    run_together(script, [[database, receiver.url]] * 4)
    for number in range(8):
        assert receiver.seqs(f"s{number}") == list(range(40))


def test_a_dead_hosts_work_is_taken_over_when_its_lease_ends(
    database, open_sayso, receiver, session, move_clock
):
    from sayso import clock

    session.feedback.record("slow")
    held = f"lease_owner = 'token 1 another-machine', lease_until = {clock.now() + 25_000}"
    sql(database, f"UPDATE deliveries SET {held}")
    sayso = open_sayso()
    assert not sayso.flush(0.3)
    assert receiver.requests == []
    move_clock(25)
    assert sayso.flush(10)
    assert receiver.seqs() == [0]


def test_a_slow_request_keeps_its_lease(database, open_sayso, receiver, monkeypatch):
    monkeypatch.setattr("sayso.delivery.courier.RENEW_SECONDS", 0.02)
    release = threading.Event()
    receiver.answer = lambda request: release.wait(60) and None
    open_sayso(background=True).sessions.create().feedback.record("slow")
    wait_until(lambda: receiver.requests)
    first = sql(database, "SELECT lease_until FROM deliveries")
    wait_until(lambda: sql(database, "SELECT lease_until FROM deliveries") > first)
    release.set()


def test_a_database_restart_is_survived(postgres, receiver, monkeypatch):
    monkeypatch.setattr("sayso.delivery.leases.LEASE_MS", 500)  # the crash leaves one to run out
    with Postgres() as server, Sayso(server.create_database(), endpoint=receiver.url) as sayso:
        session = sayso.sessions.create()
        crashed = threading.Event()

        def crash_the_database_once(request):
            if not crashed.is_set():
                server.stop()
                crashed.set()

        receiver.answer = crash_the_database_once
        session.feedback.put(exchange(session).id, "negative")
        crashed.wait(60)
        with pytest.raises(StorageError):
            session.feedback.record("refused")
        server.start()
        session.feedback.record("after the restart")
        assert sayso.flush(60)
    assert sorted(set(receiver.seqs())) == [0, 1, 2, 3]
