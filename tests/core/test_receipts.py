"""A receipt says what became of a share, and a share can be sent again or taken back by it."""

from dataclasses import fields

import pytest

from sayso import (
    InvalidInput,
    Receipt,
    Rule,
    SessionNotFound,
    ShareNotAllowed,
    TargetNotFound,
)
from tests.support.chat import exchange, sql
from tests.support.receiver import Receiver, Reply, partial_success

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def states(session):
    return [receipt.state for receipt in session.sharing.receipts()]


def rejecting(text):
    def answer(request):
        rejected = sum(text in str(record.data) for record in request.records)
        return partial_success(rejected) if rejected else None

    return answer


def test_every_logged_piece_of_feedback_has_a_receipt(sayso, session, receiver):
    answer = exchange(session)
    told = session.sharing.describe("turn", message_id=answer.id)
    item = session.feedback.put(answer.id, "negative", note="my words", rater="ann", share="turn")
    session.feedback.put(answer.id, "negative", rater="shy", share="none")
    [waiting] = session.sharing.receipts()
    assert waiting == Receipt(
        *(2, "rating", answer.id, "ann", "turn", receiver.url, told, ("default",)),
        *(waiting.given_at, "waiting", "it is in the queue", None),
    )
    assert [field.name for field in fields(Receipt)] == [
        *("seq", "kind", "message_id", "rater", "share", "destination", "sentence", "rules"),
        *("given_at", "state", "reason", "settled_at"),
    ]
    assert sayso.flush(10)
    session.feedback.delete(answer.id, rater="ann", if_version=item.version)
    session.feedback.record("my words")
    assert sayso.flush(10)
    session.sharing.revoke()
    assert sayso.flush(10)
    receipts = session.sharing.receipts()
    assert [(r.kind, r.state, r.reason) for r in receipts] == [
        (kind, "sent", None) for kind in ("rating", "withdrawal", "remark", "revocation")
    ]
    assert all(item.created_at <= r.given_at <= r.settled_at for r in receipts)
    assert "my words" not in repr(receipts)
    assert [r.seq for r in session.sharing.receipts(rater="ann")] == [2, 3, 5]
    assert [r.seq for r in session.sharing.receipts(rater=None)] == [4, 5]
    assert session.fork().sharing.receipts() == []


def test_a_rejected_rating_has_failed_and_can_be_sent_again(sayso, session, receiver):
    receiver.answer = rejecting("negative")
    answer = exchange(session)
    session.feedback.put(answer.id, "negative")
    assert sayso.flush(10)
    [receipt] = session.sharing.receipts()
    assert (receipt.state, len(receiver.requests)) == ("failed", 1)
    assert "rejected 1 of 3" in receipt.reason
    assert session.sharing.status().ratings == {(answer.id, None): "failed"}

    receiver.answer = lambda request: None
    assert session.sharing.resend(receipt.seq).state == "waiting"
    assert session.sharing.resend(receipt.seq).state == "waiting"
    assert sayso.flush(10)
    assert (states(session), receiver.seqs(), sayso.status().rejected) == (["sent"], [0, 1, 2], 0)
    assert session.sharing.resend(receipt.seq).state == "sent"
    assert len(session.events()) == 3


@on_sqlite
def test_a_record_that_is_always_rejected_does_not_fail_later_feedback(sayso, session, receiver):
    receiver.answer = rejecting("poison")
    session.feedback.put(exchange(session, "poison").id, "negative")
    sayso.flush(10)
    session.feedback.record("later")
    sayso.flush(10)
    assert (states(session), sayso.status().rejected) == (["partial", "partial"], 2)


@on_sqlite
def test_a_retraction_is_not_lost_with_a_partly_rejected_request(sayso, session, receiver):
    item = session.feedback.put(exchange(session).id, "negative")
    sayso.flush(10)
    receiver.answer = rejecting("poison")
    session.feedback.record("poison", share="feedback")
    session.feedback.delete(item.message_id, if_version=item.version)
    assert sayso.flush(10)
    assert states(session) == ["sent", "failed", "sent"]
    assert receiver.records[-1].type == "feedback/message-delete"


@on_sqlite
def test_a_rejected_revocation_is_sent_again_even_when_sharing_is_off(
    open_sayso, sayso, session, receiver
):
    session.feedback.record("slow")
    sayso.flush(10)
    receiver.answer = lambda request: partial_success(1)
    seq = session.sharing.revoke().seq
    sayso.flush(10)
    assert states(session) == ["sent", "failed"]
    receiver.answer = lambda request: None
    open_sayso(mode="DISABLED").sessions.get("s1").sharing.resend(seq)
    assert sayso.flush(10)
    assert (states(session), receiver.seqs()) == (["sent", "sent"], [0, 1])


@pytest.mark.parametrize("courier_comes_by", [False, True])
def test_an_expired_remark_has_failed(open_sayso, receiver, move_clock, courier_comes_by):
    sayso = open_sayso(grant_ttl=60)
    session = sayso.sessions.create()
    receiver.answer = lambda request: Reply(403)
    remark = session.feedback.record("slow")
    sayso.flush(10)
    assert session.sharing.receipts()[0].reason == "HTTP 403"
    move_clock(3601)
    if courier_comes_by:
        sayso._host.courier._ship_next()
    [receipt] = session.sharing.receipts()
    assert (receipt.state, receipt.reason) == (
        "failed",
        "it expired before its arrival was confirmed (HTTP 403)",
    )
    receiver.answer = lambda request: None
    session.sharing.resend(remark.seq)
    assert sayso.flush(10)
    assert (states(session), receiver.seqs(), sayso.status().expired) == (["sent"], [0], 0)


@pytest.mark.parametrize(("seq", "state"), [(0, "partial"), (2, "failed")])
def test_a_stub_is_not_the_record_until_a_later_share_brings_it(open_sayso, seq, state):
    broken = {seq}
    sayso = open_sayso(redact=[Rule("flaky", lambda r: 1 / 0 if r.seq in broken else r)])
    session = sayso.sessions.create()
    session.feedback.put(exchange(session).id, "negative")
    sayso.flush(10)
    [receipt] = session.sharing.receipts()
    assert (receipt.state, "rule failed" in receipt.reason) == (state, True)
    session.sharing.resend(2)
    sayso.flush(10)
    assert states(session) == [state]
    broken.clear()
    session.feedback.record("again")
    sayso.flush(10)
    assert states(session) == ["sent", "sent"]


def test_a_cancelled_share_says_why(sayso, session, receiver):
    answer = exchange(session)
    item = session.feedback.put(answer.id, "negative")
    item = session.feedback.put(answer.id, "negative", share="turn", if_version=item.version)
    session.update(max_share="feedback")
    session.feedback.record("slow")
    session.sharing.revoke()
    assert [(receipt.state, receipt.reason) for receipt in session.sharing.receipts()[:3]] == [
        ("cancelled", "the rating was narrowed"),
        ("cancelled", "the session may no longer share that much"),
        ("cancelled", "the session was revoked"),
    ]
    with pytest.raises(InvalidInput):
        session.sharing.resend(4)


@on_sqlite
def test_a_share_that_is_cancelled_halfway_says_that_part_has_left(sayso, session, receiver):
    session.extend([("app/trace", {})] * 2100)
    session.feedback.record("slow")
    receiver.answer = lambda request: session.update(max_share="none")
    assert sayso.flush(10)
    receipt = session.sharing.receipts()[-1]
    assert (receipt.state, 0 < len(receiver.records) < receipt.seq) == ("cancelled", True)
    assert "part of the conversation may have left" in receipt.reason


def test_feedback_over_a_lowered_limit_is_sent_once_a_later_share_has_carried_it(
    sayso, session, receiver
):
    session.feedback.put(exchange(session).id, "negative", note="my words")
    session.update(max_share="feedback")
    assert states(session) == ["cancelled"]
    session.update(max_share="session")
    session.feedback.record("slow")
    assert sayso.flush(10)
    assert (states(session), b"my words" in receiver.raw) == (["sent", "sent"], True)


@on_sqlite
@pytest.mark.parametrize("withheld", [0, 2])
def test_sending_again_under_a_lower_limit_does_not_hide_what_has_left(open_sayso, withheld):
    broken = {withheld}
    sayso = open_sayso(redact=[Rule("flaky", lambda r: None if r.seq in broken else r)])
    session = sayso.sessions.create()
    session.feedback.put(exchange(session).id, "negative")
    sayso.flush(10)
    broken.clear()
    session.update(max_share="feedback")
    assert session.sharing.resend(2).sentence.endswith("conversation was sent earlier.")
    assert (sayso.flush(10), states(session)) == (True, ["sent"])


@on_sqlite
def test_a_rating_withdrawn_while_in_flight_was_sent_all_the_same(sayso, session, receiver):
    item = session.feedback.put(exchange(session).id, "negative")
    meanwhile = []

    def withdraw(request):
        session.feedback.delete(item.message_id, if_version=item.version)
        meanwhile.append(session.sharing.receipts()[0])

    receiver.answer = withdraw
    assert sayso.flush(10)
    assert (meanwhile[0].state, "may have left" in meanwhile[0].reason) == ("cancelled", True)
    assert states(session) == ["sent", "sent"]


@on_sqlite
def test_a_withdrawal_whose_context_expired_is_partial(open_sayso, receiver, move_clock):
    sayso = open_sayso(grant_ttl=60)
    session = sayso.sessions.create()
    item = session.feedback.put(exchange(session).id, "negative")
    sayso.flush(10)
    exchange(session, "later")
    session.feedback.delete(item.message_id, share="session", if_version=item.version)
    move_clock(61)
    assert sayso.flush(10)
    assert (states(session), receiver.seqs()) == (["sent", "partial"], [0, 1, 2, 5])


@on_sqlite
def test_a_revocation_has_a_receipt_for_each_destination(open_sayso, sayso, session, receiver):
    with Receiver() as other:
        session.feedback.record("first")
        open_sayso(endpoint=other.url).sessions.get("s1").feedback.record("second")
    session.sharing.revoke()
    assert sayso.flush(10)
    assert {r.destination: r.state for r in session.sharing.receipts()[2:]} == {
        receiver.url: "sent",
        other.url: "waiting",
    }


class TestSaved:
    @pytest.fixture
    def offline(self, open_sayso, session):
        return open_sayso(endpoint=None).sessions.get("s1")

    def test_it_is_sent_by_its_own_rater_and_no_wider(self, sayso, session, offline, receiver):
        offline.feedback.put(exchange(session).id, "negative", rater="ann")
        exchange(session, "afterwards")
        [saved] = session.sharing.receipts()
        assert (saved.state, saved.destination) == ("saved", None)
        with pytest.raises(TargetNotFound):
            session.sharing.resend(2, rater="bob")
        with pytest.raises(ShareNotAllowed):
            offline.sharing.resend(2, rater="ann")
        assert sayso.flush(10)
        assert receiver.requests == []
        receipt = session.sharing.resend(2, rater="ann", through_seq=99)
        assert (receipt.destination, session.sharing.receipts()) == (receiver.url, [receipt])
        assert f"sent to 127.0.0.1:{receiver.port}" in receipt.sentence
        assert sayso.flush(10)
        assert (receiver.seqs(), states(session)) == ([0, 1, 2], ["sent"])

    @on_sqlite
    def test_it_obeys_todays_scope_and_policy(self, sayso, session, offline, receiver):
        question = session.add_message("user", "my secret")
        session.add_message("assistant", "noted")
        offline.feedback.put(exchange(session).id, "negative")
        offline.feedback.record("slow")
        session.delete_message(question.id)
        session.sharing.resend(4)
        assert sayso.flush(10)
        assert b"my secret" not in receiver.raw
        assert receiver.records[-1].attributes["sayso.shares"] == [1, 4]
        session.update(max_share="none")
        with pytest.raises(ShareNotAllowed):
            session.sharing.resend(5)
        session.update(max_share="feedback")
        assert session.sharing.resend(5).share == "feedback"

    @on_sqlite
    @pytest.mark.parametrize("change", [{"note": "edited"}, {"share": "none"}])
    def test_a_changed_rating_is_not_sent(self, sayso, session, offline, receiver, change):
        item = offline.feedback.put(exchange(session).id, "negative")
        offline.feedback.put(item.message_id, "negative", if_version=item.version, **change)
        with pytest.raises(InvalidInput):
            session.sharing.resend(2)

    def test_it_is_sent_once_a_later_share_has_carried_it(self, sayso, session, offline, receiver):
        offline.feedback.record("from ann", rater="ann")
        offline.feedback.record("from bob", rater="bob", share="feedback")
        session.feedback.record("ann again", rater="ann")
        assert sayso.flush(10)
        assert states(session) == ["sent", "saved", "sent"]
        assert session.sharing.receipts()[0].destination == receiver.url


def test_a_remark_that_is_retried_is_saved_once(sayso, session):
    heard = []
    sayso.subscribe(heard.append)
    first = session.feedback.record("slow", rater="ann", idempotency_key="k")
    assert session.feedback.record(" slow ", rater="ann", idempotency_key="k") == first
    with pytest.raises(InvalidInput, match="different remark"):
        session.feedback.record("fast", rater="ann", idempotency_key="k")
    session.feedback.record("slow", rater="bob", idempotency_key="k")
    assert (len(session.events()), len(heard), states(session)) == (2, 2, ["waiting"] * 2)


class TestAfterDeletion:
    def test_every_lifecycle_that_sent_something_is_revoked(self, sayso, receiver):
        lifecycles = []
        for fate in ("deleted", "pruned", "never sent", "live"):
            session = sayso.sessions.create("chat")
            session.feedback.put(exchange(session).id, "negative")
            if fate != "never sent":
                lifecycles.append(session.lifecycle_id)
                sayso.flush(10)
            if fate == "pruned":
                assert sayso.sessions.prune(older_than=0) == ["chat"]
            elif fate != "live":
                sayso.sessions.delete("chat")
        assert sayso.sessions.revoke("chat").destinations == (receiver.url,)
        assert sayso.flush(10)
        revoked = [r for r in receiver.records if r.type == "feedback/revoke"]
        assert sorted((r.lifecycle_id, r.session_id, r.seq) for r in revoked) == sorted(
            (lifecycle_id, "chat", 3) for lifecycle_id in lifecycles
        )
        receipts = sayso.sessions.receipts("chat")
        assert [(r.kind, r.state) for r in receipts] == [
            ("rating", "sent"),
            ("revocation", "sent"),
        ] * 3

    def test_names_are_kept_only_as_hashes(self, database, sayso, receiver):
        session = sayso.sessions.create("plain-chat")
        answer = session.add_message("assistant", "Sydney.", id="plain-message")
        session.feedback.put(answer.id, "negative", rater="plain-rater")
        sayso.flush(10)
        sayso.sessions.delete("plain-chat")
        for _twice in range(2):
            assert "plain-" not in repr(sql(database, "SELECT * FROM receipts"))
            for table in ("deliveries", "events", "grants"):
                assert sql(database, f"SELECT * FROM {table}") == []
            assert sayso.sessions.revoke("plain-chat").seq == 2
            assert sayso.flush(10)
        assert receiver.seqs() == [0, 1, 2]

    @on_sqlite
    def test_nothing_is_kept_where_nothing_left(self, database, sayso, session):
        session.feedback.record("slow")
        sayso.sessions.delete("s1")
        assert sql(database, "SELECT * FROM receipts") == []
        for call in (sayso.sessions.revoke, sayso.sessions.receipts):
            with pytest.raises(SessionNotFound):
                call("s1")

    @on_sqlite
    def test_forks_that_shared_are_still_named(self, sayso, session):
        exchange(session)
        session.fork("quiet")
        for one in (session.fork("shared"), session):
            one.feedback.record("slow")
        sayso.flush(10)
        sayso.sessions.delete("s1")
        assert sayso.sessions.revoke("s1").shared_forks == ("shared",)


@on_sqlite
@pytest.mark.parametrize(("deleted_first", "is_whole"), [(True, True), (False, False)])
def test_a_share_with_gaps_says_when_the_prompt_is_whole(
    sayso, session, receiver, deleted_first, is_whole
):
    question = session.add_message("user", "my secret")
    session.add_message("assistant", "noted")
    if deleted_first:
        for message in session.messages():
            session.delete_message(message.id)
    answer = exchange(session)
    if not deleted_first:
        session.delete_message(question.id)
    session.feedback.put(answer.id, "negative")
    assert sayso.flush(10)
    assert receiver.records[-1].attributes.get("sayso.whole_prompt") == is_whole
