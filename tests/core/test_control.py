"""Preview, revocation and retention."""

import random
import threading
from datetime import timedelta

import pytest

from sayso import InvalidInput, Rule, Sayso, TargetNotFound
from tests.support.chat import exchange, sql, sqlite_bytes
from tests.support.ports import wait_until
from tests.support.receiver import Receiver, Reply

TABLES = ("sessions", "events", "feedback_items", "deliveries", "grants")


def rows(database):
    return [sql(database, f"SELECT * FROM {table}") for table in TABLES]


def as_tuples(records):
    return [(record.seq, record.type, record.data) for record in records]


@pytest.mark.parametrize("share", ["none", "feedback", "turn", "session"])
def test_the_preview_is_what_arrives_and_writes_nothing(database, sayso, receiver, share):
    session = sayso.sessions.create(cwd="/home/ann/shop")
    session.feedback.put(exchange(session).id, "positive", note="kept", rater="ann", share="turn")
    reply = exchange(session, "ann@example.org")
    session.append("app/trace", {"password": "correct-horse-9"})
    before = rows(database)
    preview = session.sharing.preview(share=share, message_id=reply.id)
    shown = as_tuples(preview.records)
    assert (rows(database), receiver.requests) == (before, [])
    session.feedback.put(reply.id, "negative", share=share, through_seq=preview.through_seq)
    sayso.flush(10)
    expected = {"turn": [3, 4], "session": [0, 1, 3, 4, 5]}.get(share, [])
    assert shown == as_tuples(record for record in receiver.records if record.seq in expected)
    assert len(shown) == len(expected)


def test_the_preview_counts_size_redactions_and_what_has_left(sayso, session, receiver):
    session.feedback.put(exchange(session).id, "positive")
    sayso.flush(10)
    exchange(session, "ann@example.org")
    preview = session.sharing.preview()
    assert (preview.destination, preview.already_sent) == (receiver.url, 3)
    assert preview.redactions == {"email": 2}
    assert [record.sent for record in preview.records] == [True] * 3 + [False] * 2
    session.feedback.record("slow")
    sayso.flush(10)
    bodies = [record.proto.body.string_value for record in receiver.records[:5]]
    assert preview.size_bytes == len("".join(bodies).encode())


def test_the_preview_of_an_edit_leaves_out_the_note_being_replaced(open_sayso):
    session = open_sayso(endpoint=None).sessions.create()
    item = session.feedback.put(exchange(session).id, "negative", note="rash")
    assert "rash" in repr(list(session.sharing.preview().records))
    assert "rash" not in repr(list(session.sharing.preview(message_id=item.message_id).records))
    assert session.sharing.preview().destination is None
    with pytest.raises(TargetNotFound):
        session.sharing.preview(message_id="unknown")


def test_the_preview_reads_only_the_pages_that_are_asked_for(open_sayso):
    built = []
    session = open_sayso(
        redact=[Rule("count", lambda record: built.append(record.seq) or record)]
    ).sessions.create()
    session.extend(("tick", number) for number in range(7000))
    records = session.sharing.preview().records
    assert [record.data for record in records[6000:6003]] == [6000, 6001, 6002]
    assert (len(records), records[-1].data) == (7000, 6999)
    assert len(built) < 2100
    assert [record.seq for record in records] == list(range(7000))


def test_revoking_cancels_grants_and_makes_ratings_private(sayso, session, receiver):
    item = session.feedback.put(exchange(session).id, "negative", note="kept here")
    revocation = session.sharing.revoke()
    assert sayso.flush(10)
    assert as_tuples(receiver.records) == [(revocation.seq, "feedback/revoke", {})]
    assert revocation.destinations == (receiver.url,)
    [now] = session.feedback.list()
    assert (now.share, now.note) == ("none", "kept here")
    assert now.version != item.version


def test_revoking_a_session_that_never_had_a_grant_sends_nothing(sayso, session, receiver):
    exchange(session)
    assert session.sharing.revoke().destinations == ()
    assert sayso.flush(10)
    assert receiver.requests == []
    session.feedback.record("now")
    assert sayso.flush(10)
    assert receiver.seqs() == [2, 3]


def test_nothing_before_a_revocation_is_sent_again_even_by_a_later_fork(sayso, session, receiver):
    reply = exchange(session, "my divorce")
    session.feedback.put(reply.id, "negative")
    session.sharing.revoke()
    exchange(session, "soup")
    for holder in (session.fork(), session.fork(through_seq=1), session.fork().fork(), session):
        holder.feedback.put(reply.id, "negative", share="turn", rater="ann")
        holder.feedback.record("slow")
    assert sayso.flush(10)
    assert b"soup" in receiver.raw
    assert b"divorce" not in receiver.raw


def test_each_destination_that_had_a_grant_is_owed_the_revocation(
    open_sayso, sayso, session, receiver, database, move_clock
):
    session.feedback.record("to the first")
    sayso.flush(10)
    with Receiver() as other:
        second = open_sayso(endpoint=other.url)
        second.sessions.get("s1").feedback.record("to the second")
        disabled = open_sayso(mode="DISABLED")
        disabled.sessions.get("s1").sharing.revoke()
        disabled.sessions.delete("s1")
        move_clock(365 * 86400)
        assert [grant.retraction for grant in disabled.status().waiting] == [True, True]
        assert sayso.flush(10)
        assert second.flush(10)
    assert (receiver.seqs(), other.seqs()) == ([0, 2], [2])
    assert rows(database) == [[]] * len(TABLES)


def test_the_result_names_earlier_forks_that_were_shared_on_their_own(sayso, session):
    exchange(session)
    session.fork("quiet")
    session.fork("shared").feedback.record("slow")
    session.fork("deleted").fork("grandchild").feedback.record("slow")
    sayso.sessions.delete("deleted")
    assert session.sharing.revoke().shared_forks == ("shared", "grandchild")


def test_a_revocation_stops_a_delivery_after_the_batch_in_flight(sayso, session, receiver):
    session.extend([("tick", {})] * 5000)
    session.feedback.record("slow")

    def revoke_during_the_first(request):
        if len(receiver.requests) == 1:
            session.sharing.revoke()

    receiver.answer = revoke_during_the_first
    assert sayso.flush(30)
    assert [record.type for r in receiver.requests[1:] for record in r.records] == [
        "feedback/revoke"
    ]


def test_a_change_of_mind_while_rules_run_is_respected(open_sayso, receiver):
    running, changed = threading.Event(), threading.Event()

    def slow_rule(record):
        running.set()
        changed.wait(60)
        return record

    sayso = open_sayso(redact=[Rule("slow", slow_rule)], background=True)
    session = sayso.sessions.create()
    item = session.feedback.put(exchange(session).id, "negative", note="rash")
    running.wait(60)
    session.feedback.put(item.message_id, "negative", note="calm", if_version=item.version)
    changed.set()
    wait_until(lambda: b"calm" in receiver.raw)
    assert b"rash" not in receiver.raw


def test_a_revocation_gets_past_a_parked_grant_and_any_rule(open_sayso, receiver):
    sayso = open_sayso(redact=[Rule("nothing", lambda record: None)])
    session = sayso.sessions.create()
    receiver.answer = lambda request: Reply(500) if len(receiver.requests) == 1 else None
    session.feedback.record("slow")
    assert not sayso.flush(10)
    session.sharing.revoke()
    assert open_sayso(redact=[]).flush(10)
    [record] = receiver.records
    assert record.type == "feedback/revoke"
    assert "sayso.withheld" not in record.attributes


def test_prune_deletes_idle_sessions_and_spares_unsent_grants(sayso, receiver, move_clock):
    for name in ("idle", "unsent", "rated-privately", "in-use"):
        sayso.sessions.create(name).add_message("assistant", "hello", id="m")
    sayso.sessions.get("unsent").feedback.record("slow")
    move_clock(2 * 86400)
    exchange(sayso.sessions.get("in-use"))
    sayso.sessions.get("rated-privately").feedback.put("m", "positive", share="none")
    assert sayso.sessions.prune(older_than=timedelta(days=1), dry_run=True) == ["idle"]
    assert sayso.sessions.prune(older_than=86400) == ["idle"]
    assert sayso.flush(10)
    assert sayso.sessions.prune(older_than=86400) == ["unsent"]
    assert [session.id for session in sayso.sessions.list()] == ["rated-privately", "in-use"]
    with pytest.raises(InvalidInput):
        sayso.sessions.prune(older_than=-1)


@pytest.mark.parametrize("seed", range(3))
def test_deleted_text_is_gone_from_the_sqlite_files(tmp_path, seed):
    chance = random.Random(seed)
    path = tmp_path / "host.db"
    with Sayso(path) as sayso:
        sessions = [sayso.sessions.create(cwd=f"<words of {n}>") for n in range(12)]
        for _ in range(600):
            session = chance.choice(sessions)
            text = session.cwd * chance.choice([1, 3, 20, 60, 700])
            reply = session.add_message("assistant", text)
            if chance.random() < 0.3:
                item = session.feedback.put(reply.id, "positive", note=session.cwd)
                session.feedback.put(reply.id, "negative", note=text[:800], if_version=item.version)
        for session in sessions:
            assert session.cwd.encode() in sqlite_bytes(path)
            sayso.sessions.delete(session.id)
            assert session.cwd.encode() not in sqlite_bytes(path)


def test_the_description_does_not_promise_what_was_revoked(session):
    exchange(session)
    assert "left out" not in session.sharing.describe()
    session.sharing.revoke()
    assert "What was revoked or cleared is left out." in session.sharing.describe()
    assert "left out" in session.feedback.command("/feedback slow")
    assert "left out" not in session.sharing.describe("feedback")
