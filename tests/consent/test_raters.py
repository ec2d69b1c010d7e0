"""Feedback leaves only by its own rater's say-so."""

import pytest

from tests.support.chat import exchange
from tests.support.receiver import Reply


@pytest.mark.parametrize(("rater", "goes"), [("ann", True), ("bob", False), (None, False)])
def test_feedback_saved_while_sharing_was_off(open_sayso, session, share, rater, goes):
    answer = exchange(session)
    offline = open_sayso(mode="DISABLED").sessions.get("s1").feedback
    offline.put(answer.id, "negative", note="her note", rater="ann", share="feedback")
    offline.record("her remark", rater="ann")
    exchange(session)
    sent = share(session, rater=rater)
    assert ("her note" in sent, "her remark" in sent) == (goes, goes)
    assert ("her remark" in share(session.fork(), rater=rater)) == goes


def test_a_withdrawal_goes_alone(sayso, session, share, receiver):
    answer = exchange(session)
    share(session)
    exchange(session, "SECRET")
    session.feedback.delete(answer.id, if_version=session.feedback.get(answer.id).version)
    assert sayso.flush(10)
    assert receiver.seqs() == [0, 1, 2, 5]


def test_a_rating_that_is_now_private_leaves_with_no_share(open_sayso, sayso, session, receiver):
    offline = open_sayso(mode="DISABLED").sessions.get("s1").feedback
    item = offline.put(exchange(session).id, "negative")
    fork = session.fork("s2")
    session.feedback.record("granted while the rating was shared")
    offline.put(item.message_id, "negative", share="none", if_version=item.version)
    session.feedback.record("later")
    fork.feedback.record("in an earlier fork")
    assert sayso.flush(10)
    assert (receiver.seqs("s1"), receiver.seqs("s2")) == ([0, 1, 3, 5], [0, 1, 3])
    granted = next(r for r in receiver.records if (r.session_id, r.seq) == ("s1", 3))
    assert granted.attributes["sayso.shares"] == [0, 1, 3, 3]


def test_a_private_rating_that_may_have_left_is_still_withdrawn(
    open_sayso, sayso, session, receiver
):
    item = session.feedback.put(exchange(session).id, "negative")
    receiver.answer = lambda request: Reply(500)
    assert not sayso.flush(10)
    receiver.answer = lambda request: None
    offline = open_sayso(mode="DISABLED").sessions.get("s1").feedback
    offline.put(item.message_id, "negative", share="none", if_version=item.version)
    assert sayso.flush(10)
    assert [record.type for record in receiver.records] == ["feedback/message-delete"]
