"""Finding the spans behind an answer."""

import pytest
from sqlalchemy import event

from sayso.inbox import Inbox, span_keys
from sayso.inbox.reading import spans as reading
from tests.inbox.sending import bare, ingest, message, put, record, span
from tests.release.test_stored_databases import restore
from tests.support.chat import sql


def traced_turn(first, trace):
    """A question, its answer, the model's span and the root."""
    return [
        message(first, "user", "Why?"),
        message(first + 1, "assistant", "Because."),
        span(first + 2, f"chat {trace}", trace=trace, parent=first + 3, outputs=[f"m{first + 1}"]),
        span(first + 3, f"agent {trace}", trace=trace, ms=(-1, 20)),
    ]


def names(inbox):
    return [[one.name for one in inbox.spans(item)] for item in inbox.feedback()]


@pytest.mark.parametrize("order", [1, -1])
def test_each_answer_has_its_own_trace_however_late_a_span_ends(inbox, order):
    late = span(8, "audit 1", trace=1, parent=3, ms=(15, 900))
    records = [*traced_turn(0, 1), *traced_turn(4, 2), late, put(9, 1), put(10, 5)]
    for one in records[::order]:
        ingest(inbox, one)
    ingest(inbox, *records)
    assert names(inbox) == [["agent 1", "chat 1", "audit 1"], ["agent 2", "chat 2"]]


def test_the_calls_that_led_to_an_answer_count_even_as_traces_of_their_own(inbox):
    call = {"id": "m5", "parts": [{"type": "tool_call", "id": "c", "name": "look"}]}
    ingest(
        inbox,
        *traced_turn(0, 1),
        message(4, "user", "And?"),
        record(5, "assistant/message", call),
        span(6, "plan", trace=2, outputs=["m5"]),
        message(7, "tool", "Found."),
        message(8, "assistant", "So."),
        span(9, "answer", trace=3, ms=(20, 30), outputs=["m8"]),
        message(10, "assistant", "Put another way."),
        span(11, "again", trace=4, outputs=["m10"]),
        put(12, 8),
        put(13, 10),
    )
    assert names(inbox) == [["plan", "answer"], ["again"]]


def test_spans_without_messages_are_found_by_the_trace_id_that_their_answer_has(inbox):
    answer = {"id": "m1", "ownId": f"{7:032x}", "parts": [{"type": "text", "content": "So."}]}
    later = [message(2, "user", "And?"), span(3, "silent", trace=7), put(4, 1)]
    ingest(inbox, message(0, "user", "Why?"), record(1, "assistant/message", answer), *later)
    assert names(inbox) == [["silent"]]
    assert list(inbox.traces(inbox.conversation("s"))) == [1]


def test_each_trace_is_in_one_window(inbox):
    ingest(inbox, *traced_turn(0, 1), *traced_turn(4, 2), put(8, 5))
    first = inbox.conversation("s", size=2)
    windows = [inbox.traces(w) for w in (first, inbox.conversation("s", after=first.later))]
    assert [{seq: len(spans) for seq, spans in w.items()} for w in windows] == [{1: 2}, {5: 2}]


def test_a_remark_and_an_answer_that_is_not_here_have_none(inbox):
    ingest(inbox, *traced_turn(0, 1), bare(4, "record", {"text": "Slow."}), put(5, 77), put(6, 1))
    assert sorted(names(inbox)) == [[], [], ["agent 1", "chat 1"]]


def test_what_is_no_span_is_kept_as_an_event_and_passed_over(inbox):
    ingest(
        inbox,
        *traced_turn(0, 1),
        record(4, "otel/span", ["m1"]),
        record(5, "otel/span", {"traceId": 1, "outputs": "m1"}),
        span(6, "no times", startNanos="soon", outputs=[None, {}, "m1"]),
        span(7, "a second copy", id=2),
        put(8, 1),
    )
    assert names(inbox) == [["agent 1", "chat 1"]]
    assert len(list(inbox.events("s"))) == 9


def test_keys_that_collide_mix_nothing_up(inbox, monkeypatch):
    monkeypatch.setattr(span_keys, "of_trace", lambda _: 1)
    monkeypatch.setattr(span_keys, "of_output", lambda _: 1)
    ingest(inbox, *traced_turn(0, 1), *traced_turn(4, 2), put(8, 5))
    assert names(inbox) == [["agent 2", "chat 2"]]


@pytest.mark.parametrize("limit", [("MAX_SPANS", 5), ("MAX_BYTES", 1000)])
def test_of_too_large_a_trace_the_nearest_are_read_and_the_rest_counted(inbox, monkeypatch, limit):
    monkeypatch.setattr(reading, *limit)
    steps = [span(seq, "step", parent=3) for seq in range(4, 30)]
    ingest(inbox, *traced_turn(0, 1), *steps, put(30, 1))
    spans = inbox.spans(next(inbox.feedback()))
    assert [one.name for one in spans] == ["agent 1", "chat 1", *["step"] * 3]
    assert spans.more == 23


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
def test_a_long_session_costs_no_more_steps_than_a_short_one(inbox):
    def steps_for(item):
        steps = []

        def watch(connection, *_):
            connection.set_progress_handler(lambda: steps.append(1), 10)

        event.listen(inbox._database._engine, "checkout", watch)
        assert len(inbox.spans(item)) == 2
        event.remove(inbox._database._engine, "checkout", watch)
        return len(steps)

    ingest(inbox, *traced_turn(0, 1), *traced_turn(4, 2), put(8, 5))
    short = steps_for(next(inbox.feedback()))
    ingest(inbox, *(one for turn in range(3, 300) for one in traced_turn(4 * turn, turn)))
    ingest(inbox, put(1200, 601))
    assert 0 < steps_for(list(inbox.feedback())[-1]) < 2 * short


@pytest.mark.parametrize("by", ["the team", "the sender"])
def test_spans_are_erased_with_the_rest(inbox, database, by):
    ingest(inbox, *traced_turn(0, 1), put(4, 1))
    [item] = inbox.feedback()
    assert sql(database, "SELECT count(*) FROM span_keys") == [(3,)]
    if by == "the team":
        inbox.erase("s")
    else:
        ingest(inbox, bare(5, "revoke", {}))
    assert inbox.spans(item) == ()
    assert sql(database, "SELECT count(*) FROM span_keys") == [(0,)]


def test_spans_that_an_older_inbox_stored_as_plain_events_are_found(database):
    restore(database, "inbox_0005")
    [(session, seq, id)] = sql(
        database,
        "SELECT session, message_seq, message_id FROM feedback WHERE message_seq IS NOT NULL"
        " ORDER BY id LIMIT 1",
    )
    stored = [span(n, "old", outputs=[id] * (n == 1))["body"]["stringValue"] for n in range(1, 121)]
    rows = ", ".join(
        f"({session}, {1000 + number}, 'otel/span', 1, {len(data)}, '{data}')"
        for number, data in enumerate(["[]", *stored])
    )
    sql(database, f"INSERT INTO events (session, seq, type, time, size, data) VALUES {rows}")
    with Inbox(database) as inbox:
        item = next(i for i in inbox.feedback() if (i.message_id, i.message_seq) == (id, seq))
        assert [one.name for one in inbox.spans(item)] == ["old"] * 120
