"""Erasing a person on a host, judged by both databases' bytes and by what a receiver got."""

import json
import shutil
from itertools import count

import pytest
from sqlalchemy import event

from sayso import InvalidInput, Sayso, SessionNotFound
from sayso.importers import import_path
from sayso.storage.copying import copy_database
from sayso.storage.schema import HOST
from tests.subjects.people import ANN, BOB, LEFT, OWN, assert_only_ann_is_gone, held, populate
from tests.support.chat import exchange, run_script
from tests.support.receiver import partial_success

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def test_all_of_a_person_goes_and_nothing_else(sayso, database, inbox, inbox_database, receiver):
    populate(sayso)
    assert b"quokka" in held(database)
    assert b"quokka" in held(inbox_database)
    hashed = json.loads(next(sayso.subjects.export(ANN)))["hash"]
    assert hashed in {one.rater for one in inbox.feedback()}
    before = len(receiver.requests)

    erasure = sayso.subjects.erase(ANN)
    assert (set(erasure.sessions), erasure.feedback, erasure.sent) == (OWN, 4, ())
    assert sorted(request.session_id for request in erasure.waiting) == sorted(LEFT)
    assert erasure.scrubbed
    assert b"quokka" not in held(database)
    assert ANN.encode() not in held(database)

    assert sayso.flush(10)
    assert_only_ann_is_gone(sayso, database, inbox, inbox_database)
    assert hashed.encode() not in held(inbox_database)
    assert ANN.encode() not in receiver.raw
    types = {record.type for request in receiver.requests[before:] for record in request.records}
    assert types == {"feedback/revoke", "feedback/message-delete", "feedback/erase-rater"}

    again = sayso.subjects.erase(ANN)
    assert (again.sessions, again.feedback, again.waiting) == ((), 0, ())
    assert {request.session_id for request in again.sent} == LEFT
    assert not sayso.status().waiting

    for request in receiver.requests[:before]:  # retries that a gateway held back
        receiver.answer(request)
    assert_only_ann_is_gone(sayso, database, inbox, inbox_database)


def test_what_has_not_left_never_does(sayso, receiver):
    session = sayso.sessions.create("s", subject=BOB)
    answer = exchange(session)
    session.feedback.put(answer.id, "negative", note="quokka", rater=ANN)
    session.feedback.record("quokka", rater=ANN, idempotency_key="k")
    session.feedback.record("walrus", rater=BOB, share="feedback")
    erasure = sayso.subjects.erase(ANN)
    assert (erasure.feedback, erasure.waiting) == (2, ())
    assert sayso.flush(10)
    assert [record.data.get("text") for record in receiver.records] == ["walrus"]
    assert [(e.seq, e.type, e.data) for e in session.events()[2:4]] == [
        (seq, "feedback/erased", {}) for seq in (2, 3)
    ]
    assert [receipt.state for receipt in session.sharing.receipts()] == [*["cancelled"] * 2, "sent"]

    session.feedback.record("back again", rater=ANN, idempotency_key="k")
    assert sayso.flush(10)
    assert receiver.seqs() == [4, 0, 1, 5]
    assert [request.state for request in sayso.subjects.erase(ANN).waiting] == ["waiting"]


def test_a_withdrawal_that_a_deleted_session_still_owes_loses_the_name(sayso, database, inbox):
    session = sayso.sessions.create("s")
    item = session.feedback.put(exchange(session).id, "negative", rater=ANN)
    assert sayso.flush(10)
    session.feedback.delete(item.message_id, rater=ANN, if_version=item.version)
    sayso.sessions.delete("s")
    assert ANN.encode() in held(database)
    sayso.subjects.erase(ANN)
    assert ANN.encode() not in held(database)
    assert sayso.flush(10)
    assert not list(inbox.feedback())


@on_sqlite
def test_a_request_waits_for_its_own_destination_and_a_rejected_one_is_repeated(
    open_sayso, receiver
):
    sayso = open_sayso()
    sayso.sessions.create("own", subject=ANN).feedback.record("quokka")
    sayso.sessions.create("other").feedback.record("quokka", rater=ANN)
    assert sayso.flush(10)
    waiting = open_sayso(endpoint="", mode="DISABLED").subjects.erase(ANN).waiting
    assert [(one.destination, one.state) for one in waiting] == [(receiver.url, "waiting")] * 2
    assert all(one.reason for one in waiting)

    receiver.answer = lambda request: partial_success(len(request.records))
    sayso.flush(10)
    assert [sayso.sessions.receipts(id)[-1].state for id in ("own", "other")] == ["failed"] * 2
    receiver.answer = lambda request: None
    assert len(sayso.subjects.erase(ANN).waiting) == 2
    assert sayso.flush(10)
    erasure = sayso.subjects.erase(ANN)
    assert (len(erasure.sent), erasure.waiting) == (2, ())


@on_sqlite
def test_sessions_whose_ids_left_as_hashes(sayso, database, inbox, inbox_database, receiver):
    for subject in (ANN, "bob@example.org"):
        session = sayso.sessions.create(f"chat:{subject}", subject=subject)
        session.feedback.put(exchange(session).id, "negative", note="quokka", rater=ANN)
        assert sayso.flush(10)
        sayso.sessions.delete(session.id)
    assert len(list(inbox.feedback())) == len(sayso.subjects.erase(ANN).waiting) == 2
    assert sayso.flush(10)
    assert not list(inbox.feedback())
    assert b"@example.org" not in held(database) + held(inbox_database) + receiver.raw


@on_sqlite
def test_who_owns_a_session(sayso):
    parent = sayso.sessions.create("parent")
    early = parent.fork("early")
    sayso.sessions.get_or_create("parent", subject=ANN)
    assert early.sharing.policy().subject == parent.fork("late").sharing.policy().subject == ANN
    given = parent.fork("given")
    given.update(subject=BOB)
    given.fork("given-on")
    sayso.sessions.create("contested", subject=BOB)
    assert sayso.sessions.get_or_create("contested", subject=ANN).sharing.policy().subject == BOB

    assert sayso.subjects.erase(ANN.upper()).sessions == ()
    erasure = sayso.subjects.erase(ANN)
    assert erasure.sessions == ("parent", "early", "late")
    assert erasure.reassigned == ("given", "given-on", "contested")
    with pytest.raises(SessionNotFound):
        parent.events()
    for name in ("", "a\0", 7, None, f"erased:{'0' * 32}"):
        for call in (sayso.subjects.erase, sayso.subjects.export):
            with pytest.raises(InvalidInput):
                call(name)
    with pytest.raises(InvalidInput):
        given.feedback.record("in another's name", rater=f"erased:{'0' * 32}")


@on_sqlite
def test_an_imported_copy_that_names_nobody_shares_none_of_it(sayso, receiver, tmp_path):
    said = [{"role": "user", "content": "Where do I find the quokka that lives on my island?"}]
    for name in ("hers", "copy"):
        messages = [*said, {"role": "assistant", "content": f"Answer {name}"}]
        (tmp_path / f"{name}.json").write_text(json.dumps({"id": name, "messages": messages}))
        list(import_path(sayso, tmp_path / f"{name}.json"))
    sayso.sessions.get("hers").update(subject=ANN)
    assert sayso.subjects.erase(ANN).sessions == ("hers",)
    sayso.sessions.get("copy").feedback.record("slow")
    assert sayso.flush(10)
    assert b"Answer copy" in receiver.raw
    assert b"quokka" not in receiver.raw


def test_chats_in_the_apps_own_tables(open_sayso, database, inbox, inbox_database, receiver):
    def turn(number, topic):
        asked = {"role": "user", "content": f"{topic} question {number}"}
        return [asked, {"role": "assistant", "content": f"{topic} {number}", "id": f"a{number}"}]

    chats = {name: turn(1, "quokka") for name in ("pruned", "waiting", "unrated")}
    sayso = open_sayso(history=chats.__getitem__)
    sayso.sessions.get_or_create("pruned", subject=ANN).feedback.put("a1", "negative")
    assert sayso.flush(10)
    assert sayso.sessions.prune(older_than=0) == ["pruned"]
    sayso.sessions.get_or_create("pruned").feedback.put("a1", "negative", note="quokka")
    assert sayso.flush(10)
    sayso.sessions.get_or_create("unrated", subject=ANN)
    sayso.sessions.get_or_create("waiting", subject=ANN).feedback.put("a1", "negative")
    assert "quokka question 1" in "".join(sayso.subjects.export(ANN))
    del chats["waiting"]  # the app was first

    assert set(sayso.subjects.erase(ANN).sessions) == {"pruned", "waiting", "unrated"}
    assert sayso.flush(10)
    assert b"quokka" not in held(database) + held(inbox_database)
    chats["unrated"] += turn(2, "walrus")
    sayso.sessions.get_or_create("unrated").feedback.put("a2", "positive")
    assert sayso.flush(10)
    assert b"walrus question 2" in held(inbox_database)
    assert b"quokka" not in held(inbox_database)


KILLED_BEFORE_EACH_COMMIT = """
    import os, shutil, signal, sys
    from contextlib import contextmanager
    from itertools import count
    from sayso import Sayso

    original, name = sys.argv[1:]
    for turn in count():
        shutil.copy(original, path := f"{original}-killed{turn:02}.db")
        if child := os.fork():
            if os.waitpid(child, 0)[1] != signal.SIGKILL:
                sys.exit(print(turn))
            continue
        sayso, writes = Sayso(path, background=False), count()
        write = sayso._database.write

        @contextmanager
        def dying():
            with write() as connection:
                yield connection
                if next(writes) == turn:
                    os.kill(os.getpid(), signal.SIGKILL)

        sayso._database.write = dying
        sayso.subjects.erase(name)
        os._exit(0)
"""


@on_sqlite
def test_an_erasure_that_is_killed_is_finished_by_the_next(sayso, database, receiver):
    populate(sayso)
    sayso.close()
    kills = int(run_script(KILLED_BEFORE_EACH_COMMIT, database, ANN))
    assert kills > 10
    outcomes = []
    for turn in range(kills + 1):  # the last was not killed
        path, receiver.requests = f"{database}-killed{turn:02}.db", []
        with Sayso(path, endpoint=receiver.url, background=False) as host:
            host.subjects.erase(ANN)
            assert b"quokka" not in (stored := held(path))
            assert ANN.encode() not in stored
            assert host.flush(10)
            sent = sorted((r.session_id, r.seq, r.type, str(r.data)) for r in receiver.records)
            outcomes.append((sent, [(s.id, s.feedback.list()) for s in host.sessions.list()]))
    assert {session_id for session_id, *_ in outcomes[-1][0]} == LEFT
    assert outcomes == [outcomes[-1]] * (kills + 1)


@on_sqlite
def test_the_work_follows_the_persons_data(open_sayso, database):
    """Counted in SQLite's own steps, up to the scrub, which reads the whole file."""
    sayso = open_sayso()
    steps = count()

    def counting(connection, *_):
        connection.set_progress_handler(lambda: next(steps) < 0, 1)

    populate(sayso)
    sayso.close()
    shutil.copy(database, crowded := f"{database}-crowded.db")
    with Sayso(crowded, endpoint=sayso._host.policy.destination, background=False) as host:
        for number in range(60):
            session = host.sessions.create(subject=f"person {number}")
            answer = exchange(session)
            session.feedback.put(answer.id, "negative", rater=f"person {number}")
            session.feedback.put(answer.id, "negative", rater="someone", share="none")
        assert host.flush(10)
    work = []
    for path in (database, crowded):
        with Sayso(path, background=False) as host:
            host._host.janitor.scrub = lambda **_: None
            event.listen(host._database._engine, "checkout", counting)
            started = next(steps)
            assert list(host.subjects.export(ANN))
            assert set(host.subjects.erase(ANN).sessions) == OWN
            work.append(next(steps) - started)
    assert work[0] > 1000
    assert work[1] < work[0] + 60


@on_sqlite
def test_a_copied_database_can_still_erase(sayso, database, inbox, inbox_database, postgres):
    populate(sayso)
    sayso.close()
    copy_database(database, target := postgres.create_database(), [HOST])
    with Sayso(target, endpoint=sayso._host.policy.destination, background=False) as host:
        host.subjects.erase(ANN)
        assert host.flush(10)
        assert_only_ann_is_gone(host, target, inbox, inbox_database)
    postgres.drop_database(target)
