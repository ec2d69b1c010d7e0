"""What each piece of feedback authorises, judged by the bytes that arrive."""

import pytest

from tests.support.chat import exchange
from tests.support.receiver import Receiver, Reply


@pytest.fixture
def sent(sayso, receiver):
    """Flushes, and gives the seqs that arrived since it was last called."""
    seen = 0

    def flush():
        nonlocal seen
        assert sayso.flush(10)
        start, seen = seen, len(receiver.records)
        return receiver.seqs()[start:]

    return flush


@pytest.mark.parametrize(
    ("share", "seqs"),
    [("none", []), ("feedback", [8]), ("turn", [3, 4, 5, 8]), ("session", list(range(9)))],
)
def test_each_level_shares_just_its_part(session, sent, share, seqs):
    session.add_message("system", "be brief")
    exchange(session)
    session.add_message("user", "weather?")
    session.append("app/trace", {})
    reply = session.add_message("assistant", "rain")
    exchange(session)
    session.feedback.put(reply.id, "negative", share=share)
    assert sent() == seqs
    assert len(session.events()) == (8 if share == "none" else 9)


def test_later_events_wait_for_the_next_feedback(session, sent):
    reply = exchange(session)
    item = session.feedback.put(reply.id, "negative")
    exchange(session)
    assert sent() == [0, 1, 2]
    item = session.feedback.put(reply.id, "positive", if_version=item.version)
    exchange(session)
    assert sent() == [3, 4, 5]
    session.feedback.record("slow")
    exchange(session)
    assert sent() == [6, 7, 8]
    session.feedback.delete(reply.id, if_version=item.version, share="session")
    assert sent() == [9, 10, 11]


def test_what_came_after_the_preview_stays_home(session, sent, receiver):
    reply = exchange(session)
    preview = session.sharing.preview()
    exchange(session, "afterthought")
    session.feedback.put(reply.id, "negative", through_seq=preview.through_seq)
    assert sent() == [0, 1, 4]
    assert receiver.records[-1].attributes["sayso.shares"] == [0, 1, 4, 4]
    assert b"afterthought" not in receiver.raw


def test_nothing_but_feedback_makes_a_grant(open_sayso, receiver):
    offline = open_sayso(endpoint=None)
    session = offline.sessions.create("s1")
    session.feedback.put(exchange(session).id, "negative")
    offline.close()
    for _restart in range(2):
        online = open_sayso(background=True, shutdown_timeout=10)
        session = online.sessions.get("s1")
        exchange(session)
        session.fork()
        session.sharing.preview()
        assert online.flush(10)
        online.close()
    assert receiver.requests == []
    online = open_sayso()
    online.sessions.get("s1").feedback.record("now")
    online.flush(10)
    assert receiver.seqs() == list(range(8))


def test_a_parents_feedback_is_not_its_forks_consent(session, sent, receiver):
    reply = exchange(session)
    session.feedback.put(reply.id, "negative", note="parent's words", share="turn")
    child = session.fork("s2")
    exchange(child)
    assert (sent(), receiver.seqs("s2")) == ([0, 1, 2], [])
    assert b"parent's words" in receiver.raw
    receiver.requests.clear()
    child.feedback.put(reply.id, "positive")
    sent()
    assert receiver.seqs("s2") == list(range(6))
    assert b"parent's words" not in receiver.raw


def test_an_edit_keeps_its_level_and_a_change_of_level_is_a_change(session, sent):
    reply = exchange(session)
    private = session.feedback.put(reply.id, "negative", share="none")
    edited = session.feedback.put(reply.id, "positive", if_version=private.version)
    assert (edited.share, sent()) == ("none", [])
    shared = session.feedback.put(reply.id, "positive", share="turn", if_version=edited.version)
    assert shared.version != edited.version
    assert sent() == [0, 1, 2]


def test_narrowing_cancels_what_has_not_left(session, sent):
    exchange(session)
    reply = exchange(session)
    item = session.feedback.put(reply.id, "negative", share="session")
    session.feedback.put(reply.id, "negative", share="turn", if_version=item.version)
    assert sent() == [2, 3, 5]


def test_making_a_rating_private_sends_the_bare_deletion(session, sent, receiver):
    reply = exchange(session)
    item = session.feedback.put(reply.id, "negative")
    sent()
    exchange(session)
    session.feedback.put(reply.id, "negative", note="mine", share="none", if_version=item.version)
    assert sent() == [5]
    assert receiver.records[-1].type == "feedback/message-delete"
    assert receiver.records[-1].data == {"sessionId": "s1", "messageId": reply.id}
    assert b"mine" not in receiver.raw


def test_withdrawing_cancels_only_its_own_grants(session, sent):
    first, second = exchange(session), exchange(session)
    session.feedback.put(first.id, "positive", share="turn")
    item = session.feedback.put(second.id, "negative")
    session.feedback.delete(second.id, if_version=item.version, share="feedback")
    assert sent() == [0, 1, 4, 6]


@pytest.mark.parametrize(("level", "seqs"), [("none", []), ("feedback", [3])])
def test_a_withdrawal_is_never_wider_than_its_item(session, sent, level, seqs):
    reply = exchange(session)
    item = session.feedback.put(reply.id, "negative", share=level)
    sent()
    session.feedback.delete(reply.id, if_version=item.version, share="session")
    assert sent() == seqs


def test_a_private_rating_is_in_no_later_share(session, sent, receiver):
    session.feedback.put(exchange(session).id, "negative", note="just for me", share="none")
    session.feedback.record("for the team")
    assert sent() == [0, 1, 2]
    assert b"for the team" in receiver.raw
    assert b"just for me" not in receiver.raw


def test_text_that_was_edited_away_or_withdrawn_stays_home(session, sent, receiver):
    first, second = exchange(session), exchange(session)
    item = session.feedback.put(first.id, "negative", note="rash note", correction="rash fix")
    session.feedback.put(first.id, "negative", note="calm note", if_version=item.version)
    item = session.feedback.put(second.id, "negative", note="rash again")
    session.feedback.delete(second.id, if_version=item.version, share="session")
    assert sent() == list(range(8))
    assert b"calm note" in receiver.raw
    assert b"rash" not in receiver.raw


def test_a_stale_put_says_so_when_its_successor_is_not_coming(open_sayso, sent, receiver):
    session = open_sayso().sessions.create("s1")
    item = session.feedback.put(exchange(session).id, "negative", note="rash")
    offline = open_sayso(mode="DISABLED").sessions.get("s1")
    offline.feedback.put(item.message_id, "positive", if_version=item.version)
    assert sent() == [0, 1, 2]
    assert receiver.records[2].attributes["sayso.superseded"] is True
    assert b"rash" not in receiver.raw


@pytest.mark.parametrize("off", [{"mode": "DISABLED"}, {"endpoint": None}])
def test_feedback_given_while_sharing_is_off_leaves_only_with_a_later_share(
    open_sayso, session, sent, off
):
    reply = exchange(session)
    item = open_sayso(**off).sessions.get("s1").feedback.put(reply.id, "negative")
    assert (session.feedback.list(), sent()) == ([item], [])
    session.feedback.record("now")
    assert sent() == [0, 1, 2, 3]


def test_disabled_holds_back_an_earlier_grant(open_sayso, session, sent, receiver):
    session.feedback.record("slow")
    disabled = open_sayso(mode="DISABLED", background=True, shutdown_timeout=10)
    assert not disabled.flush(10)
    assert [grant.state for grant in disabled.status().waiting] == ["disabled"]
    disabled.close()
    assert receiver.requests == []
    assert sent() == [0]


def test_a_cleared_conversation_is_in_no_later_share(session, sent, receiver):
    old = exchange(session, "my divorce")
    session.clear()
    assert session.messages() == []
    exchange(session, "soup")
    session.feedback.put(old.id, "negative", share="turn")
    session.feedback.record("slow")
    session.fork().feedback.record("slow")
    sent()
    assert b"soup" in receiver.raw
    assert b"divorce" not in receiver.raw


def test_deleting_a_session_cancels_its_unsent_grants(sayso, session, sent):
    session.feedback.put(exchange(session).id, "negative")
    sayso.sessions.delete("s1")
    sayso.sessions.create("s1").feedback.record("another life")
    assert sent() == [0]


def test_a_withdrawal_outlives_expiry_deletion_and_disabled(
    open_sayso, session, sent, receiver, move_clock
):
    item = session.feedback.put(exchange(session).id, "negative")
    sent()
    disabled = open_sayso(mode="DISABLED")
    disabled.sessions.get("s1").feedback.delete(item.message_id, if_version=item.version)
    disabled.sessions.delete("s1")
    move_clock(365 * 86400)
    [waiting] = disabled.status().waiting
    assert (waiting.retraction, waiting.state, waiting.expires_at) == (True, "disabled", None)
    assert sent() == [3]
    assert receiver.records[-1].type == "feedback/message-delete"


def test_a_withdrawal_is_owed_to_the_destination_that_may_have_the_rating(
    open_sayso, sayso, session, sent, receiver
):
    item = session.feedback.put(exchange(session).id, "negative")
    receiver.answer = lambda request: Reply(500)
    assert not sayso.flush(10)
    receiver.answer = lambda request: None
    with Receiver() as other:
        moved = open_sayso(endpoint=other.url)
        feedback = moved.sessions.get("s1").feedback
        feedback.delete(item.message_id, if_version=item.version, share="feedback")
        assert moved.flush(10)
    assert (other.seqs(), sent()) == ([3], [3])
