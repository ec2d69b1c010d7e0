"""What each tracing tool comes to hold, whatever fails on the way."""

import itertools
import random
import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest

from sayso.inbox import Inbox
from sayso.inbox.forward import rounds
from sayso.inbox.schema import INBOX
from sayso.storage.copying import copy_database
from tests.forward.driving import ratings, revoke, turns, withdraw
from tests.forward.stubs import LOSE, PROTOBUF, TOOLS
from tests.inbox.sending import NOON, bare, exchange, ingest, message, put
from tests.support.chat import sql

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def only(*kinds):
    return pytest.mark.parametrize("tool", kinds, indirect=True)


@pytest.fixture(params=list(TOOLS))
def tool(request, driver):
    with TOOLS[request.param]() as stub:
        stub.kind = request.param
        driver.add(request.param, stub.url)
        yield stub


def chat(count, first=0, **options):
    roles = ("user", "Q"), ("assistant", "A")
    return [
        message(first + 2 * turn + side, role, f"{word}{first + 2 * turn + side}", **options)
        for turn in range(count)
        for side, (role, word) in enumerate(roles)
    ]


@pytest.mark.parametrize(
    ("new_database", "tool"),
    [*(("sqlite", kind) for kind in TOOLS), ("postgres", "phoenix")],
    indirect=True,
)
def test_a_rating_arrives_is_edited_withdrawn_given_again_and_erased(inbox, driver, tool):
    ingest(inbox, *chat(2), put(4, 3, note="Wrong.", correction="Right.", category="other"))
    assert driver.run().waiting == 0
    assert turns(tool) == [("Q0", "A1"), ("Q2", "A3")]
    assert ratings(tool) == [("A3", "negative", "Wrong.")]
    details = tool.scores()[0].details
    assert (details["correction"], details["category"]) == ("Right.", "other")
    assert details["url"] == f"https://inbox.example/feedback/{next(inbox.feedback()).id}"
    spans = tool.spans()

    ingest(inbox, put(5, 3, "positive"))
    driver.run()
    assert ratings(tool) == [("A3", "positive", "")]
    ingest(inbox, withdraw(6, 3))
    driver.run()
    assert (ratings(tool), tool.spans()) == ([], spans)
    ingest(inbox, put(7, 3, note="Again."))
    driver.run(after=4000)
    assert (ratings(tool), tool.spans()) == ([("A3", "negative", "Again.")], spans)

    inbox.erase("s")
    driver.run()
    assert (tool.spans(), tool.scores()) == ([], [])
    tool.requests.clear()
    ingest(inbox, *chat(2), put(7, 3, note="Again."))  # a late retry
    assert driver.run(after=8000).last_error is None
    assert (tool.spans(), tool.scores()) == ([], [])
    assert b"Again" not in tool.raw


@on_sqlite
def test_two_raters_a_remark_and_an_erased_rater(inbox, driver, tool):
    remark = bare(4, "record", {"text": "Slow.", "rater": "bo"}, extra={"sayso.shares": [0, 4]})
    ingest(inbox, *chat(1), put(2, 1, rater="al"), put(3, 1, "positive", rater="bo"), remark)
    driver.run()
    assert ratings(tool) == [
        ("A1", "negative", ""),
        ("A1", "positive", ""),
        ("A1", "remark", "Slow."),
    ]
    ingest(inbox, bare(5, "erase-rater", {"rater": "bo"}, time=NOON + 5))
    driver.run()
    assert (turns(tool), ratings(tool)) == ([("Q0", "A1")], [("A1", "negative", "")])


@on_sqlite
@only("phoenix", "langfuse")
def test_feedback_without_a_conversation_moves_to_its_answer_when_that_comes(inbox, driver, tool):
    ingest(inbox, put(2, 1, note="Alone.", shares=[2, 2]), put(2, 1, session="t", shares=[2, 2]))
    driver.run()
    assert ratings(tool) == [("", "negative", ""), ("", "negative", "Alone.")]
    ingest(inbox, *chat(1), put(3, 1, "positive", rater="bo"), withdraw(3, 1, session="t"))
    driver.run()
    assert turns(tool) == [("Q0", "A1")]
    assert ratings(tool) == [("A1", "negative", "Alone."), ("A1", "positive", "")]


@on_sqlite
@only("mlflow")
def test_context_that_comes_after_its_rating_is_sent(inbox, driver, tool):
    *conversation, rating = *chat(2), put(4, 3)
    for record in (rating, *reversed(conversation)):
        ingest(inbox, record)
        driver.run()
    assert turns(tool) == [("Q0", "A1"), ("Q2", "A3")]
    assert ratings(tool) == [("A3", "negative", "")]


@on_sqlite
@only("phoenix")
@pytest.mark.parametrize("order", [1, -1])
def test_a_revocation_takes_only_what_came_before_it(inbox, driver, tool, order):
    ingest(inbox, *chat(1), put(2, 1), *exchange("kept"))
    later = [*chat(1, 4, time=NOON + 4), put(6, 5, "positive", shares=[4, 6])]
    for records in ([revoke(3, time=NOON + 3)], later)[::order]:
        driver.run()
        ingest(inbox, *records)
    driver.run()
    assert turns(tool) == [("Q4", "A5"), ("Why?", "Because.")]
    assert ratings(tool) == [("A5", "positive", ""), ("Because.", "negative", "")]


@on_sqlite
@only("otlp")
def test_what_was_taken_back_before_its_turn_is_never_sent(inbox, driver, tool):
    ingest(inbox, *exchange("a", "walrus"), *exchange("b", "narwhal"), *exchange("c", "beluga"))
    ingest(inbox, *exchange("d", "dugong", note="manatee"), put(3, 1, session="d"))
    inbox.erase("a")
    ingest(inbox, withdraw(3, 1, session="b"))
    driver.run()
    assert turns(tool) == [("beluga", "Because."), ("dugong", "Because.")]
    assert not any(word in tool.raw for word in (b"walrus", b"narwhal", b"manatee"))


@on_sqlite
def test_an_erasure_during_a_request_deletes_what_was_in_flight(inbox, driver, tool):
    def erase_and_lose_the_answer(request):
        if b"walrus" in request.body:
            inbox.erase("s")
            return LOSE
        return None

    tool.interfere = erase_and_lose_the_answer
    ingest(inbox, *exchange("s", "walrus", note="narwhal"))
    driver.run()
    assert turns(tool) == [("walrus", "Because.")]
    driver.finish()
    assert tool.spans() == []
    assert b"narwhal" not in tool.raw


@on_sqlite
@only("phoenix", "langfuse")
def test_a_write_that_overtakes_its_deletion_is_deleted_again(inbox, driver, tool):
    tool.is_slow = True
    ingest(inbox, *exchange("s"))
    driver.run()
    inbox.erase("s")
    assert driver.run().waiting == 0
    tool.catch_up()
    assert tool.spans()
    driver.run(after=600)
    assert (tool.spans(), tool.scores()) == ([], [])
    driver.run(after=4000)
    assert sql(inbox._database.name, "SELECT * FROM forward_items") == []


@on_sqlite
@only("phoenix")
@pytest.mark.parametrize("is_lost", [False, True])
def test_a_rating_waits_for_its_trace_which_is_sent_again_if_lost(inbox, driver, tool, is_lost):
    tool.is_slow = True
    ingest(inbox, *exchange("s"))
    status = driver.run()
    assert (status.state, status.waiting, status.last_error) == ("ok", 1, None)
    if is_lost:
        tool.queue.clear()
    tool.catch_up()
    assert bool(driver.finish().last_error) == is_lost
    assert ratings(tool) == [("Because.", "negative", "")]


@on_sqlite
def test_any_failures_end_in_what_the_inbox_holds(inbox, driver, tool):
    chance = random.Random(tool.kind)
    mishaps = (LOSE, LOSE, (503, b""), (500, b""), (429, b""), *[None] * 7)
    tool.interfere = lambda request: chance.choice(mishaps)
    expected = {}
    for name in "abcdefgh":
        ingest(inbox, *exchange(name, name, name.upper(), note="first"))
        driver.run(after=40)
        ending = "abcdefgh".index(name) % 4
        if ending == 1:
            ingest(inbox, put(3, 1, "positive", session=name))
        elif ending == 2:
            ingest(inbox, withdraw(3, 1, session=name), put(4, 1, session=name, note="again"))
        elif ending == 3:
            inbox.erase(name)
            continue
        expected[name] = [("negative", "first"), ("positive", ""), ("negative", "again")][ending]
        driver.run(after=40)
    tool.interfere = lambda request: None
    driver.finish()
    assert len(tool.spans()) == len(expected)
    assert ratings(tool) == [(name.upper(), *rating) for name, rating in expected.items()]


@on_sqlite
@only("phoenix")
@pytest.mark.parametrize("status", [400, 502])
def test_a_poisoned_trace_holds_up_nothing_else_and_stays_visible(inbox, driver, tool, status):
    tool.interfere = lambda request: (status, b"walrus") if b"walrus" in request.body else None
    ingest(inbox, *exchange("erased"))
    driver.run()
    poisoned = [message(0, "user", "walrus"), message(1, "assistant", "?"), *chat(1, 2), put(4, 3)]
    ingest(inbox, *poisoned, *exchange("other", "Fine?", "Yes."))
    inbox.erase("erased")
    for _ in range(100):
        target = driver.run(after=300)
        if len(tool.scores()) == 2 and target.stuck == target.waiting == 1:
            break
    assert ratings(tool) == [("A3", "negative", ""), ("Yes.", "negative", "")]
    assert turns(tool) == [("Fine?", "Yes."), ("Q2", "A3")]
    assert (target.state, target.waiting, target.stuck) == ("failing", 1, 1)
    assert target.stuck_sessions[0].lifecycle_id == "life-s"
    assert target.last_error.startswith(f"HTTP {status}")
    assert target.lag_seconds >= 300
    inbox.erase("s")
    assert driver.run(after=30).state == "ok"
    assert turns(tool) == [("Fine?", "Yes.")]


@on_sqlite
@only("phoenix")
def test_a_corrupt_row_holds_up_only_its_own_session(inbox, driver, tool):
    ingest(inbox, *exchange("broken"), *exchange("other", "Fine?", "Yes."))
    with inbox._database.write() as connection:
        connection.exec_driver_sql("UPDATE events SET data = '{walrus' WHERE session = 1")
    status = driver.run()
    assert (status.stuck, status.last_error) == (1, "it cannot be sent (StorageError)")
    assert ratings(tool) == [("Yes.", "negative", "")]


@on_sqlite
@only("phoenix", "mlflow")
@pytest.mark.parametrize(
    "reply", [(404, b"no route"), (200, b"<p>", {"Content-Type": "text/html"})]
)
def test_a_proxys_answer_is_not_taken_for_a_deletion(inbox, driver, tool, reply):
    ingest(inbox, *exchange("s"))
    driver.run()
    inbox.erase("s")
    tool.interfere = lambda request: reply
    assert driver.run().state == "failing"
    tool.interfere = lambda request: None
    driver.finish()
    assert tool.spans() == []


@on_sqlite
@only("otlp")
@pytest.mark.parametrize(
    "reply", [(200, b"", {"Content-Type": "text/html"}), (200, {"error": "walrus"})]
)
def test_what_got_an_odd_answer_counts_as_failed_and_is_still_erased(inbox, driver, tool, reply):
    tool.interfere = lambda request: tool.handle(request) and reply
    ingest(inbox, *exchange("s"))
    status = driver.run()
    assert (status.state, turns(tool)) == ("failing", [("Why?", "Because.")])
    assert "walrus" not in status.last_error
    inbox.erase("s")
    tool.interfere = lambda request: None
    driver.finish()
    assert tool.spans() == []


@on_sqlite
@only("mlflow")
def test_erasures_reach_an_experiment_that_was_renamed(inbox, driver, tool):
    ingest(inbox, *exchange("a"), *exchange("b"))
    driver.run()
    tool.experiment = None
    inbox.erase("a")
    ingest(inbox, *exchange("c", "Fine?", "Yes."))
    driver.run()
    assert turns(tool) == [("Fine?", "Yes."), ("Why?", "Because.")]
    inbox.erase("b")
    assert (driver.run().waiting, turns(tool)) == (0, [("Fine?", "Yes.")])


@on_sqlite
@only("otlp")
def test_a_copy_on_postgres_goes_on_where_the_file_was(inbox, database, driver, tool, postgres):
    ingest(inbox, *exchange("erased", "walrus"), *exchange("kept"))
    driver.run()
    ingest(inbox, *exchange("waiting", "Fine?", "Yes."))
    copy = postgres.create_database()
    copy_database(database, copy, [INBOX])
    tool.requests.clear()
    with Inbox(copy) as driver.inbox:
        driver.inbox.erase("erased")
        driver.finish()
    postgres.drop_database(copy)
    assert turns(tool) == [("Fine?", "Yes."), ("Why?", "Because.")]
    assert b"Because." not in tool.raw


@on_sqlite
@only("mlflow")
def test_an_erasure_goes_before_a_backlog(inbox, driver, tool):
    ingest(inbox, *exchange("s"))
    driver.run()
    tool.interfere = lambda request: (429, b"", {"Retry-After": "100"})
    ingest(inbox, *(record for n in range(3) for record in exchange(f"s{n}")))
    driver.run()
    tool.interfere, asked = lambda request: None, len(tool.requests)
    inbox.erase("s")
    assert (driver.run(after=90).waiting, len(tool.requests)) == (4, asked)
    assert driver.run(after=11).waiting == 0
    assert tool.requests[asked + 1].path.endswith("delete-traces")


@on_sqlite
@only("otlp")
def test_spans_that_were_partly_rejected_are_counted_and_not_repeated(inbox, driver, tool):
    partly = 200, b"\n\x02\x08\x01", PROTOBUF
    tool.interfere = lambda request: partly if b"Why?" in request.body else None
    ingest(inbox, *exchange("s"))
    status = driver.finish()
    assert (status.unconfirmed, status.last_error) == (1, "some spans were rejected")
    assert sum(b"Why?" in request.body for request in tool.requests) == 1


@on_sqlite
@only("phoenix", "mlflow", "langfuse")
def test_a_restored_backup_brings_nothing_back_and_still_erases(inbox, database, driver, tool):
    ingest(inbox, *exchange("erased", "walrus"), *exchange("kept"))
    sql(database, f"VACUUM INTO '{database}.backup'")
    ingest(inbox, *exchange("lost", "narwhal"), *exchange("lost-and-erased", "beluga"))
    driver.run()
    inbox.erase("erased")
    inbox.erase("lost-and-erased")  # and the disaster comes before the tool hears of either
    inbox.close()
    shutil.move(f"{database}.backup", database)
    tool.requests.clear()
    with Inbox(database) as driver.inbox:
        driver.run()
        assert {question for question, _ in turns(tool)} == {"Why?", "narwhal"}
        ingest(driver.inbox, revoke(3, session="lost"))
        driver.run()
    assert set(turns(tool)) == {("Why?", "Because.")}
    assert b"walrus" not in tool.raw


@only("phoenix")
def test_adding_a_target_again_repeats_nothing_and_catches_up_on_erasures(inbox, driver, tool):
    ingest(inbox, *exchange("erased", "walrus"), *exchange("kept"))
    driver.run()
    removed = inbox.forwarding.remove("team")
    assert (removed.traces, removed.feedback, removed.waiting) == (2, 2, 0)
    inbox.erase("erased")
    assert driver.add("phoenix", f"{tool.url}/v1/traces", name="again").waiting == 2
    driver.run(name="again")
    assert (turns(tool), len(tool.scores())) == ([("Why?", "Because.")], 1)


@only("otlp")
def test_a_target_can_start_from_now(inbox, driver, tool):
    inbox.forwarding.remove("team")
    ingest(inbox, *exchange("old", "walrus"), *chat(1), put(2, 1, shares=[0, 2]))
    driver.add("otlp", tool.url, start="now")
    ingest(inbox, *chat(1, 3), put(5, 4, shares=[3, 5]))
    driver.run()
    assert (turns(tool), ratings(tool)) == ([("Q3", "A4")], [("A4", "negative", "")])


@on_sqlite
@only("phoenix")
def test_rounds_that_end_after_one_request_still_finish(inbox, driver, tool, monkeypatch):
    monkeypatch.setattr(rounds, "time", SimpleNamespace(monotonic=itertools.count(1, 2).__next__))
    ingest(inbox, *(record for name in "abc" for record in exchange(name)))
    driver.run()
    assert len(tool.scores()) == 3
    inbox.prune(older_than=timedelta())
    assert (driver.run().waiting, tool.spans()) == (0, [])


@on_sqlite
@only("langfuse")
def test_a_queued_deletion_spares_the_trace_that_is_sent_in_its_place(inbox, driver, tool):
    ingest(inbox, revoke(0), *chat(1, 1, time=NOON + 1), put(3, 2, shares=[1, 3]))
    driver.run()
    inbox.forwarding.remove("team")
    driver.add("langfuse", tool.url)
    tool.is_slow = True
    driver.run()
    tool.catch_up()
    assert (turns(tool), ratings(tool)) == ([("Q1", "A2")], [("A2", "negative", "")])
