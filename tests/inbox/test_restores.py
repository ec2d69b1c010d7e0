"""A host that was restored from a backup, and so uses some seqs a second time."""

import random
import sqlite3
from contextlib import closing

import pytest

from sayso import Rule, clock
from sayso.inbox import Filters
from sayso.inbox.ingest.admission import OUTRANKED, REVOKED, TAKEN
from tests.inbox.sending import NOON, bare, exchange, message, post, put, record
from tests.support.chat import sqlite_bytes

sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
MINUTE = 60_000


def at(minute):
    return NOON + minute * MINUTE


def turn(first, word, minute, *, since=None, session="s", rated_at=None, **item):
    """A question, its answer and a rating that shares all from `since`, or else the turn."""
    where = {"session": session, "time": at(minute)}
    shares = [first if since is None else since, first + 2]
    rated = where | {"time": at(rated_at or minute)}
    return [
        message(first, "user", word, **where),
        message(first + 1, "assistant", word, **where),
        put(first + 2, first + 1, shares=shares, note=word, **rated, **item),
    ]


def revoke(seq, minute, session="s"):
    return bare(seq, "revoke", {}, time=at(minute), session=session)


def words(inbox, session="s"):
    texts = [entry.text for entry in inbox.conversation(session).entries if hasattr(entry, "text")]
    return texts, [item.note for item in inbox.feedback(Filters(session=session))]


def rejections(client, *records):
    answer = post(client, records).raise_for_status().json()
    return answer.get("partialSuccess", {}).get("errorMessage")


@sqlite_only
def test_a_real_host_revokes_all_that_it_has_forgotten(open_host, inbox, database, tmp_path):
    session = (host := open_host()).sessions.create("s")
    session.feedback.put(session.add_message("assistant", "walrus one").id, "positive")
    host.flush()
    with (
        closing(sqlite3.connect(tmp_path / "host.db")) as live,
        closing(sqlite3.connect(tmp_path / "restored.db")) as backup,
    ):
        live.backup(backup)
    session.feedback.put(session.add_message("assistant", "walrus two").id, "positive")
    host.flush()
    assert words(inbox)[0] == ["walrus one", "walrus two"]

    session = (restored := open_host("restored")).sessions.get("s")
    session.sharing.revoke()
    assert restored.flush(timeout=30)
    assert inbox.session("s").erased
    assert b"walrus" not in sqlite_bytes(database)
    session.feedback.put(session.add_message("assistant", "new").id, "negative", note="fresh")
    assert restored.flush(timeout=30)
    assert words(inbox) == (["new"], ["fresh"])
    assert inbox.session("s").complete


LOST = {
    "taken": lambda s: turn(3, "lost", 1, since=0, session=s) + turn(6, "lost", 2, session=s),
    "gap": lambda s: turn(5, "lost", 1, session=s),
    "tombstone": lambda s: [revoke(6, 1, s), *turn(7, "lost", 2, since=6, session=s)],
    "same tombstone": lambda s: [revoke(3, 1, s), *turn(4, "lost", 2, since=3, session=s)],
}


@pytest.mark.parametrize("lost", LOST)
@pytest.mark.parametrize("imported", [False, True])
def test_a_revocation_erases_the_lost_timeline_and_lets_the_next_in(send, inbox, lost, imported):
    before = turn(0, "lost", 0) + LOST[lost]("s")
    send(*before)
    send(revoke(3, 10))
    assert inbox.session("s").erased
    send(*before)
    assert inbox.session("s").erased
    after = turn(4, "new", -999 if imported else 11, since=3, rated_at=12)
    send(*after)
    send(*before, revoke(3, 10), *after)
    assert words(inbox) == (["new", "new"], ["new"])
    assert list(inbox.feedback(Filters(search="lost"))) == []
    assert inbox.session("s").complete


@sqlite_only
@pytest.mark.parametrize("lost", LOST)
def test_the_lost_timeline_can_arrive_at_any_time(client, inbox, lost):
    chance = random.Random(lost)
    for name in map(str, range(25)):
        records = [revoke(3, 10, name), *turn(4, "new", 11, since=3, session=name)]
        late = turn(0, "lost", 0, session=name) + LOST[lost](name)
        if "tombstone" in lost:  # an unseen revocation is obeyed, so this one must not be new
            records.insert(0, late.pop(3))
        for one in late + chance.sample(late + records, 4):
            first = int(one in records and records.index(one)) + ("tombstone" in lost)
            records.insert(chance.randint(first, len(records)), one)
        while records:
            size = chance.randint(1, 3)
            post(client, records[:size]).raise_for_status()
            del records[:size]
        assert words(inbox, name) == (["new", "new"], ["new"]), name


def test_what_overtakes_a_restored_hosts_revocation_stays(send, inbox):
    send(*turn(0, "lost", 0), *turn(8, "lost", 1), *turn(4, "new", 11, since=3))
    send(revoke(3, 10))
    assert words(inbox) == (["new", "new"], ["new"])


@sqlite_only
def test_a_restored_host_whose_clock_is_behind_still_revokes_all(send, inbox):
    before = turn(0, "lost", 60) + turn(3, "lost", 61, since=0)
    send(*before)
    send(revoke(3, 10))
    send(*before)
    assert inbox.session("s").erased


@sqlite_only
def test_a_clock_that_goes_back_neither_loses_a_share_nor_spares_it(send, inbox):
    send(*turn(0, "old", 0), revoke(3, 60))
    for one in turn(4, "new", 30, since=3):
        send(one)
    assert words(inbox) == (["new", "new"], ["new"])
    send(revoke(7, 20))
    assert inbox.session("s").erased


@sqlite_only
def test_a_revocation_from_a_fast_clock_bars_no_later_feedback(send, inbox):
    now = (clock.now() - NOON) // MINUTE + 1
    send(*turn(0, "old", 0), revoke(3, now + 600))
    send(*turn(5, "new", now + 1))
    assert words(inbox) == (["new", "new"], ["new"])


@sqlite_only
def test_imported_events_get_in_ahead_of_the_feedback_that_shares_them(send, inbox):
    send(*turn(0, "old", 0), revoke(3, 10))
    for one in turn(4, "imported", -999, since=3, rated_at=11):
        send(one)
    assert words(inbox) == (["imported", "imported"], ["imported"])


def test_another_event_under_a_taken_seq_is_rejected(client, send, inbox):
    send(*turn(0, "first", 0))
    assert rejections(client, *turn(0, "second", 5)) == f"3 × {TAKEN}"
    other_id = record(0, "user/message", {"id": "other", "parts": []})
    assert rejections(client, other_id, record(1, "app/event", {})) == f"2 × {TAKEN}"
    assert words(inbox) == (["first", "first"], ["first"])
    inbox.erase("s")
    assert rejections(client, *turn(0, "second", 5)) == f"3 × {TAKEN}"


@sqlite_only
def test_a_rating_over_two_timelines_makes_no_training_row(client, send, inbox):
    send(*turn(0, "first", 0))
    post(client, [message(2, "user", "second", time=at(5)), *turn(3, "second", 5, since=0)])
    export = inbox.export("kto")
    assert b"second" not in b"".join(export)
    assert (export.rows, export.skipped) == (1, 1)


@sqlite_only
def test_a_host_that_forgot_its_revocation_is_not_told_that_it_delivered(client, send, inbox):
    send(*turn(0, "old", 0), revoke(6, 1))
    assert rejections(client, *turn(0, "old", 0), *turn(3, "new", 5)) == f"3 × {REVOKED}"
    assert inbox.session("s").erased


@sqlite_only
def test_an_edit_that_the_lost_timeline_outranks_is_rejected(client, send):
    send(*turn(0, "first", 0), put(6, 1, shares=[6, 6], time=at(1)))
    assert rejections(client, put(3, 1, shares=[3, 3], time=at(5))) == f"1 × {OUTRANKED}"


@sqlite_only
def test_a_repeat_is_acknowledged_whatever_has_changed_in_its_bytes(send, inbox, monkeypatch):
    far_ahead = message(3, "user", "2099", time=4_070_908_800_000)
    send(*exchange("s", note="note"), far_ahead)
    later = clock.now() + MINUTE
    monkeypatch.setattr(clock, "now", lambda: later)
    stub = record(1, "assistant/message", {}, extra={"sayso.withheld": "rule"})
    again = [message(0, "user", "[REDACTED:x]"), stub, put(2, 1), far_ahead]
    send(*again, resource={"service.version": "2"})
    assert words(inbox) == (["Why?", "Because.", "2099"], ["note"])
    inbox.erase("s")
    send(*again)
    assert inbox.session("s").erased


@sqlite_only
def test_a_real_hosts_repeats_are_acknowledged_under_other_rules(open_host, inbox, tmp_path):
    session = (host := open_host()).sessions.create("s")
    session.feedback.put(session.add_message("assistant", "hello").id, "positive", note="fine")
    with (
        closing(sqlite3.connect(tmp_path / "host.db")) as live,
        closing(sqlite3.connect(tmp_path / "restored.db")) as backup,
    ):
        live.backup(backup)
    host.flush()
    restored = open_host("restored", redact=["default", Rule.text("shout", str.upper)])
    assert restored.flush(timeout=30)
    status = restored.sessions.get("s").sharing.status()
    assert status.rejected == 0
    assert words(inbox) == (["hello"], ["fine"])
