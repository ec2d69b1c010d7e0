"""Feedback from before receipts gets one that claims only what was stored."""

import pytest

from sayso import clock
from tests.release.test_stored_databases import restore
from tests.support.chat import sql


@pytest.fixture
def released(database, receiver, monkeypatch):
    """In the session `rated`, a rating at seq 2 was accepted and a remark at seq 3 waits."""
    restore(database, "host_0001")
    for table in ("grants", "deliveries"):
        sql(database, f"UPDATE {table} SET destination = '{receiver.url}'")
    [(then,)] = sql(database, "SELECT max(time) FROM events")
    monkeypatch.setattr(clock, "now", lambda: then + 1000)
    return database


def summary(sayso, name):
    return [(r.seq, r.kind, r.share, r.state) for r in sayso.sessions.receipts(name)]


def test_each_piece_of_its_own_feedback_has_a_receipt(released, open_sayso):
    sayso = open_sayso()
    assert summary(sayso, "rated") == [
        (2, "rating", "session", "sent"),
        (3, "remark", "session", "waiting"),
    ]
    assert summary(sayso, "revoked") == [
        (3, "remark", "session", "sent"),
        (4, "revocation", "feedback", "sent"),
    ]
    assert summary(sayso, "deleted") == [(4, "revocation", "feedback", "waiting")]
    rating, remark = sayso.sessions.receipts("rated")
    assert (rating.rater, rating.rules, rating.settled_at) == ("ann", (), None)
    assert (remark.rules, "not on record" in remark.sentence) == (("default",), True)
    assert sayso.flush(10)
    assert {r.state for name in ("rated", "deleted") for r in sayso.sessions.receipts(name)} == {
        "sent"
    }


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("account", "state"),
    [
        ("rejected = 1", "failed"),
        ("withheld = 1", "failed"),
        ("accepted = '[2, 2]'", "partial"),
        ("accepted = '[]', lapsed = '[0, 2]'", "failed"),
        ("accepted = '[]', attempted = '[]'", "saved"),
    ],
)
def test_doubt_is_not_called_sent_and_can_be_ended(released, open_sayso, receiver, account, state):
    sql(released, f"UPDATE deliveries SET {account} WHERE session_id = 'rated'")
    sql(released, "DELETE FROM grants")
    sayso = open_sayso()
    sharing = sayso.sessions.get("rated").sharing
    assert sharing.receipts()[0].state == state
    sharing.resend(2, rater="ann")
    assert sayso.flush(10)
    assert (sharing.receipts()[0].state, receiver.seqs()[:2]) == ("sent", [0, 1])
    assert (sayso.status().withheld, sayso.status().rejected) == (0, 0)
