"""A request carries many sessions, and what becomes of each is still known."""

import asyncio

import pytest

from sayso import Rule
from tests.support.chat import exchange, sql
from tests.support.ports import wait_until
from tests.support.receiver import DROP, Reply, partial_success


@pytest.fixture
def backlog(sayso):
    """Twenty rated sessions. The eighth is about poison."""
    sessions = [sayso.sessions.create(f"s{number}") for number in range(20)]
    for session in sessions:
        topic = "poison" if session.id == "s7" else "weather"
        session.feedback.put(exchange(session, topic).id, "negative")
    return sessions


def arrived_whole(receiver, sessions):
    return {session.id for session in sessions if receiver.seqs(session.id) == [0, 1, 2]}


def test_a_backlog_goes_in_one_request_and_each_record_names_its_own_session(
    sayso, backlog, receiver
):
    fork = backlog[0].fork("fork", through_seq=1)
    fork.feedback.record("from a fork")
    sayso.sessions.create("last").feedback.record("after a fork")
    assert sayso.flush(10)
    assert (len(receiver.requests), len(arrived_whole(receiver, backlog))) == (1, 20)
    parents = {r.session_id: r.attributes.get("session.parent_id") for r in receiver.records}
    assert {name: parent for name, parent in parents.items() if parent} == {"fork": "s0"}
    assert len({(r.session_id, r.lifecycle_id) for r in receiver.records}) == 22
    assert (sayso.status().sent, sayso.status().waiting) == (64, ())


@pytest.mark.parametrize(
    ("answer", "state"),
    [(Reply(403), "parked"), (Reply(400), "parked"), (Reply(503), "retrying"), (DROP, "retrying")],
)
def test_one_sessions_failure_holds_up_no_other(open_sayso, backlog, receiver, answer, state):
    receiver.answer = lambda request: answer if b"poison" in request.body else None
    sayso = open_sayso(background=True)
    wait_until(lambda: [(w.session_id, w.state) for w in sayso.status().waiting] == [("s7", state)])
    assert len(arrived_whole(receiver, backlog)) == 19
    assert len(receiver.requests) < 20


def test_a_record_that_cannot_be_encoded_holds_up_no_other(open_sayso, database, backlog, receiver):
    sql(database, "UPDATE events SET time = -5 WHERE seq = 0 AND data LIKE '%poison%'")
    sayso = open_sayso(background=True)
    wait_until(lambda: [grant.session_id for grant in sayso.status().waiting] == ["s7"])
    assert len(arrived_whole(receiver, backlog)) == 19


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("error", [SystemExit, KeyboardInterrupt, asyncio.CancelledError])
def test_a_rule_that_exits_or_is_cancelled_costs_only_its_record(open_sayso, receiver, error):
    def fickle(text):
        if "poison" in text:
            raise error
        return text

    sayso = open_sayso(redact=[Rule.text("fickle", fickle)])
    for name in ("poison", "weather"):
        sayso.sessions.create(name).feedback.record(f"about {name}")
    assert sayso.flush(10)
    assert [sayso.sessions.receipts(name)[0].state for name in ("poison", "weather")] == [
        "failed",
        "sent",
    ]
    assert (b"about poison" in receiver.raw, b"about weather" in receiver.raw) == (False, True)


def test_many_refusals_do_not_hide_the_one_session_that_is_welcome(sayso, backlog, receiver):
    receiver.answer = lambda request: Reply(403) if b"weather" in request.body else None
    assert not sayso.flush(20)
    assert arrived_whole(receiver, backlog) == {"s7"}
    assert [grant.state for grant in sayso.status().waiting] == ["parked"] * 19


def test_a_partial_success_is_traced_to_its_session(sayso, backlog, receiver):
    receiver.answer = lambda request: partial_success(2) if b"poison" in request.body else None
    assert sayso.flush(10)
    rejected = {session.id: session.sharing.status().rejected for session in backlog}
    assert {name: count for name, count in rejected.items() if count} == {"s7": 2}
    assert len(arrived_whole(receiver, backlog)) == 19


@pytest.mark.parametrize(
    ("answer", "most_requests"), [(Reply(503), 9), (Reply(429, headers={"Retry-After": "60"}), 1)]
)
def test_an_outage_is_not_met_with_a_request_for_each_session(
    open_sayso, backlog, receiver, answer, most_requests, monkeypatch
):
    monkeypatch.setattr("sayso.delivery.ledger._FIRST_BACKOFF_MS", 60_000)
    receiver.answer = lambda request: answer
    sayso = open_sayso(background=True)
    wait_until(lambda: {grant.state for grant in sayso.status().waiting} == {"retrying"})
    assert len(receiver.requests) <= most_requests


def test_a_session_revoked_while_the_request_is_built_is_left_out_of_it(open_sayso, receiver):
    def revoke_meanwhile(record):
        if (record.session_id, record.type) == ("other", "feedback/record"):
            sayso.sessions.get("revoked").sharing.revoke()
        return record

    sayso = open_sayso(redact=[Rule("slow", revoke_meanwhile)])
    for name in ("revoked", "other"):
        sayso.sessions.create(name).feedback.record(f"from {name}")
    assert sayso.flush(10)
    assert b"from revoked" not in receiver.raw
    assert (receiver.seqs("other"), receiver.seqs("revoked")) == ([0], [1])
