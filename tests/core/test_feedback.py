import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

from sayso import (
    Closed,
    InvalidInput,
    NoteBlank,
    NoteTooLarge,
    Sayso,
    SessionNotFound,
    TargetNotFound,
    VersionConflict,
)
from sayso.log.store import Log
from tests.support.chat import exchange, run_together


def test_there_is_one_item_for_each_message_and_rater_in_order_of_creation(session):
    first, second = exchange(session), exchange(session)
    put = session.feedback.put
    oldest = put(second.id, "negative", rater="ann", category="task-result", correction="Canberra")
    others = [put(first.id, "positive"), put(second.id, "positive", rater="bob")]
    assert (oldest.category, oldest.correction) == ("task-result", "Canberra")
    edited = put(second.id, "positive", rater="ann", if_version=oldest.version)
    assert session.feedback.list() == [edited, *others]
    assert (edited.category, edited.correction) == (None, None)


def test_only_an_appended_answer_with_content_can_be_rated(session):
    hidden = exchange(session)
    unrateable = [
        session.add_message("user", "question"),
        session.add_message("tool", "result"),
        session.add_message("assistant", ""),
        session.add_message("assistant", "summary", replaces=(0, 1)),
    ]
    for message_id in [*(message.id for message in unrateable), "unknown"]:
        with pytest.raises(TargetNotFound):
            session.feedback.put(message_id, "positive")
    for holder in (session, session.fork()):
        assert holder.feedback.put(hidden.id, "positive").message_id == hidden.id


def test_a_note_is_verbatim_and_limited_in_bytes_inclusive(open_sayso):
    session = open_sayso(max_note_bytes=8).sessions.create()
    reply = exchange(session)
    with pytest.raises(NoteTooLarge) as refusal:
        session.feedback.put(reply.id, "negative", note="中文字")
    assert (refusal.value.max_bytes, refusal.value.actual_bytes) == (8, 9)
    with pytest.raises(NoteTooLarge):
        session.feedback.put(reply.id, "negative", correction="a" * 65537)
    with pytest.raises(NoteBlank):
        session.feedback.put(reply.id, "negative", note=" \n\u3000")
    session.feedback.put(reply.id, "negative", note=" 中文\0", correction="a" * 65536)
    assert session.feedback.list()[0].note == " 中文\0"


def test_checks_run_note_then_session_then_target_then_version(sayso, session):
    with pytest.raises(TargetNotFound):
        session.feedback.put("unknown", "negative", if_version="stale")
    sayso.sessions.delete("s1")
    with pytest.raises(SessionNotFound):
        session.feedback.put("unknown", "negative", if_version="stale")
    with pytest.raises(NoteBlank):
        session.feedback.put("unknown", "negative", note="", if_version="stale")


def test_a_value_outside_its_set_is_invalid(session):
    reply = exchange(session)
    for wrong in ({"rating": "up"}, {"category": "x"}, {"share": "all"}, {"through_seq": "1"}):
        with pytest.raises(InvalidInput):
            session.feedback.put(reply.id, **{"rating": "positive"} | wrong)
    assert session.feedback.list() == []


def test_a_stale_version_conflicts_even_with_an_equal_value(session):
    reply = exchange(session)
    first = session.feedback.put(reply.id, "positive")
    second = session.feedback.put(reply.id, "negative", if_version=first.version)
    for stale in (None, first.version):
        with pytest.raises(VersionConflict) as conflict:
            session.feedback.put(reply.id, "negative", if_version=stale)
        assert conflict.value.current == second
        with pytest.raises(VersionConflict):
            session.feedback.delete(reply.id, if_version=stale)
    session.feedback.delete(reply.id, if_version=second.version)
    with pytest.raises(VersionConflict) as conflict:
        session.feedback.put(reply.id, "negative", if_version=second.version)
    assert conflict.value.current is None
    assert session.feedback.put(reply.id, "positive").version not in (first.version, second.version)


def test_an_unchanged_value_or_an_absent_item_writes_and_sends_nothing(sayso, session, receiver):
    reply = exchange(session)
    item = session.feedback.put(reply.id, "positive", note="good")
    sayso.flush(10)
    later = exchange(session)
    assert session.feedback.put(reply.id, "positive", note="good", if_version=item.version) == item
    session.feedback.delete(later.id, if_version="any")
    sayso.flush(10)
    assert (len(session.events()), receiver.seqs()) == (5, [0, 1, 2])


def test_an_edit_keeps_its_creation_time_and_never_moves_back(session, move_clock):
    reply = exchange(session)
    first = session.feedback.put(reply.id, "positive")
    move_clock(60)
    second = session.feedback.put(reply.id, "negative", if_version=first.version)
    move_clock(-3600)
    third = session.feedback.put(reply.id, "positive", if_version=second.version)
    assert first.created_at == third.created_at
    assert first.updated_at < second.updated_at == third.updated_at


def test_four_processes_racing_on_one_item_lose_no_update(database, session):
    session.feedback.put(session.add_message("assistant", "hi", id="m").id, "positive", note="0")
    script = """
        import sys
        from sayso import Sayso, VersionConflict
        session = Sayso(sys.argv[1]).sessions.get("s1")
        item = session.feedback.get("m")
        print(flush=True)
        input()
        for _ in range(25):
            session.append("tick", {})
            while True:
                try:
                    note = str(int(item.note) + 1)
                    item = session.feedback.put("m", "positive", note=note, if_version=item.version)
                    break
                except VersionConflict as conflict:
                    item = conflict.current
    """
    run_together(script, [[database]] * 4)
    events = session.events()
    assert [event.seq for event in events] == list(range(202))
    notes = [e.data["item"]["note"] for e in events if e.type == "feedback/message-put"]
    assert notes == [str(number) for number in range(101)]


def test_no_feedback_call_scans_the_log(tmp_path):
    def steps_taken(events):
        with Sayso(tmp_path / f"{events}.db", endpoint="http://127.0.0.1:9", **quiet) as sayso:
            session = sayso.sessions.create()
            # Fixed ids, because their order in the index changes the count.
            session.add_message("user", "question", id="a")
            reply = session.add_message("assistant", "answer", id="b")
            session.extend([("tick", {})] * events)
            steps = []

            @event.listens_for(sayso._database._engine, "checkout")
            def count_steps(connection, *_):
                connection.set_progress_handler(lambda: steps.append(1), 1)

            count_steps(sayso._database._writer.connection.driver_connection)
            item = session.feedback.put(reply.id, "negative", share="turn")
            session.feedback.list()
            session.feedback.record("slow", share="turn")
            session.feedback.delete(reply.id, if_version=item.version)
            return len(steps)

    quiet = {"background": False, "shutdown_timeout": 0}
    assert 0 < steps_taken(5000) == steps_taken(10)


def test_subscribers_hear_each_committed_event_and_cannot_undo_it(sayso, session, caplog):
    heard = []
    sayso.subscribe(lambda event: int(event.data["item"]["note"]))
    unsubscribe = sayso.subscribe(lambda event: heard.append((event, session.events()[-1].seq)))
    item = session.feedback.put(exchange(session).id, "negative", note="my private words")
    session.feedback.put(exchange(session).id, "negative", share="none")
    unsubscribe()
    session.feedback.record("unheard")
    [(event, committed)] = heard
    assert (event.session_id, event.type, event.seq) == ("s1", "feedback/message-put", committed)
    assert session.feedback.list()[0] == item
    assert "ValueError" in caplog.text
    assert "private words" not in caplog.text


def test_close_refuses_new_calls_finishes_accepted_ones_and_delivers(
    open_sayso, receiver, monkeypatch
):
    sayso = open_sayso(shutdown_timeout=30)
    session = sayso.sessions.create()
    inside, release = threading.Event(), threading.Event()
    append = Log.append

    def slow_append(log, drafts):
        inside.set()
        release.wait(30)
        return append(log, drafts)

    monkeypatch.setattr(Log, "append", slow_append)
    with ThreadPoolExecutor() as pool:
        accepted = pool.submit(session.feedback.record, "just in time")
        inside.wait(30)
        closing = pool.submit(sayso.close)
        with pytest.raises(Closed):  # noqa: PT012
            while True:
                session.events()
        assert not closing.done()
        release.set()
    assert receiver.seqs() == [accepted.result().seq]
    sayso.close()


def test_a_remark_is_trimmed_and_otherwise_literal(session):
    remark = session.feedback.record("  /help <b>\n me \n", category="other", rater="ann")
    assert remark.type == "feedback/record"
    assert remark.data == {"text": "/help <b>\n me", "category": "other", "rater": "ann"}
    with pytest.raises(NoteBlank):
        session.feedback.record("  ")


def test_the_command_ignores_other_input(session):
    for text in ("hello", "/feedbacks x", "say /feedback x", ""):
        assert session.feedback.command(text) is None
    assert "Nothing was saved" in session.feedback.command("/feedback  ")
    assert session.events() == []


@pytest.mark.parametrize(
    ("settings", "promise", "seqs"),
    [
        ({}, "the whole conversation", [0, 1, 2, 3, 4]),
        ({"share": "turn"}, "this exchange", [2, 3, 4]),
        ({"share": "none"}, "Only this feedback", [4]),
        ({"mode": "DISABLED"}, "not sent", []),
        ({"endpoint": None}, "not sent", []),
    ],
)
def test_the_command_says_truthfully_what_is_shared(open_sayso, receiver, settings, promise, seqs):
    sayso = open_sayso(**settings)
    session = sayso.sessions.create("chat-7")
    exchange(session)
    exchange(session)
    acknowledgement = session.feedback.command("/feedback too slow")
    sayso.flush(10)
    assert "chat-7" in acknowledgement
    assert promise in acknowledgement
    assert (receiver.seqs(), session.events()[-1].data) == (seqs, {"text": "too slow"})
