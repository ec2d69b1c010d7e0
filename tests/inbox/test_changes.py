"""The feed of changes misses nothing, and holds no text."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from sqlalchemy import event

from sayso import InvalidInput
from sayso.inbox import Inbox, changes
from tests.inbox.sending import NOON, bare, exchange, ingest, message, put
from tests.support.chat import sql
from tests.support.ports import wait_until

postgres_only = pytest.mark.parametrize("new_database", ["postgres"], indirect=True)
sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
WAITING = """
    SELECT count(*) FROM pg_locks JOIN pg_database ON database = oid
    WHERE NOT granted AND datname = current_database()
"""


class Follower:
    def __init__(self, inbox):
        self.inbox, self.after, self.seen = inbox, None, []

    def poll(self):
        """The new changes, each as its kind, its session and whether it names feedback."""
        known = len(self.seen)
        while (page := self.inbox.changes(self.after, limit=3)).items:
            self.seen += page.items
            self.after = page.next
        assert (page.next, page.restarted) == (self.after or "0", False)
        return [(one.kind, one.session_id, bool(one.feedback_id)) for one in self.seen[known:]]


def test_each_change_comes_once_and_a_retry_is_none(inbox):
    feed = Follower(inbox)

    def after(*records):
        ingest(inbox, *records)
        ingest(inbox, *records)
        return [(kind, is_named) for kind, _, is_named in feed.poll()]

    assert feed.poll() == []
    assert after(*exchange("s", note="walrus")) == [("arrived", True)]
    [item] = inbox.feedback()
    for _ in range(2):
        inbox.review(item.id, labels=["walrus"])
    assert feed.poll() == [("reviewed", "s", True)]
    assert after(put(4, 1, note="new", shares=[0, 2])) == [("edited", True)]
    assert after(put(3, 1, note="overtaken")) == []
    assert after(bare(5, "message-delete", {"messageId": "m1"})) == [("withdrawn", True)]
    assert after(bare(6, "message-delete", {"messageId": "never"})) == []
    assert after(put(7, 1)) == [("arrived", True)]
    assert {(one.feedback_id, one.lifecycle_id) for one in feed.seen} == {(item.id, "life-s")}

    assert after(put(8, 1, rater="eve")) == [("arrived", True)]
    assert after(bare(9, "erase-rater", {"rater": "eve"}, time=NOON + 9)) == [("erased", True)]
    assert after(bare(10, "revoke", {}, time=NOON + 10)) == [("erased", True), ("erased", False)]
    assert [one.feedback_id for one in feed.seen[-3:-1]] == [feed.seen[-4].feedback_id, item.id]
    after(*exchange("t"))
    for _ in range(2):
        inbox.erase("t")
    assert feed.poll() == [("erased", "t", True), ("erased", "t", False)]
    assert "walrus" not in str(feed.seen)
    assert inbox.changes("latest").next == feed.after
    assert inbox.changes(feed.seen[1].cursor).items == tuple(feed.seen[2:])


def test_context_that_comes_after_its_rating_is_a_change(inbox):
    question, answer, rating = exchange("s")
    ingest(inbox, rating, bare(3, "record", {"text": "Slow."}, time=NOON + 3))
    rated, remark = (item.id for item in inbox.feedback())
    for record, told in ((answer, {rated}), (question, {rated, remark})):
        after = inbox.changes("latest").next
        ingest(inbox, record)
        new = [(one.kind, one.context_only, one.feedback_id) for one in inbox.changes(after).items]
        assert sorted(new) == sorted(("edited", True, key) for key in told)
    after = inbox.changes("latest").next
    ingest(inbox, message(4, "user", "Shared by feedback that is still to come."))
    assert inbox.changes(after).items == ()


@postgres_only
def test_a_transaction_that_began_first_and_commits_last_is_not_missed(inbox, database):
    ingest(inbox, *exchange("slow"))
    feed = Follower(inbox)
    feed.poll()
    with changes.writing(inbox._database) as connection:
        changes.note(connection, "reviewed", 1, "its-id")
        ingest(inbox, *exchange("quick"))
        assert feed.poll() == [("arrived", "quick", True)]
    assert feed.poll() == [("reviewed", "slow", True)]


@postgres_only
def test_no_later_position_is_seen_while_an_earlier_one_waits_to_commit(inbox, database):
    feed, is_placed, may_commit = Follower(inbox), threading.Event(), threading.Event()
    with Inbox(database) as slow, ThreadPoolExecutor(2) as pool:

        @event.listens_for(slow._database._engine, "commit")
        def stall(_connection):
            is_placed.set()
            may_commit.wait(60)

        try:
            first = pool.submit(ingest, slow, *exchange("slow"))
            assert is_placed.wait(60)
            second = pool.submit(ingest, inbox, *exchange("quick"))
            wait_until(lambda: second.done() or sql(database, WAITING) == [(1,)])
            feed.poll()
            assert sql(database, "SELECT last_value FROM changes_position_seq") == [(1,)]
        finally:
            may_commit.set()
        first.result(), second.result()
    feed.poll()
    assert [one.session_id for one in feed.seen] == ["slow", "quick"]


def test_a_follower_keeps_up_with_workers_that_send_review_and_erase(inbox, database):
    def work(own, worker):
        for name in (f"{worker}-{number}" for number in range(5)):
            ingest(own, *exchange(name, note="old"))
            ingest(own, put(3, 1, session=name, note="new"))
            own.review(own.conversation(name).feedback[0].id, state="resolved")
            ingest(own, bare(4, "revoke", {}, session=name, time=NOON + 4))

    feed = Follower(inbox)
    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        workers = [pool.submit(work, stack.enter_context(Inbox(database)), n) for n in range(4)]
        while not all(worker.done() for worker in workers):
            page = inbox.changes(feed.after)
            feed.seen, feed.after = [*feed.seen, *page.items], page.next
        for worker in workers:
            worker.result()
    feed.poll()
    stories = {}
    for change in feed.seen:
        stories.setdefault(change.session_id, []).append(change.kind)
    assert list(stories.values()) == [["arrived", "edited", "reviewed", "erased", "erased"]] * 20


@sqlite_only
def test_a_place_that_a_restore_has_lost_starts_the_feed_again(inbox, database, tmp_path):
    ingest(inbox, *exchange("old"), *exchange("unrated"))
    early = inbox.changes().next
    sql(database, f"VACUUM INTO '{tmp_path / 'backup.db'}'")
    ingest(inbox, *exchange("lost"))
    lost = inbox.changes().next
    ingest(inbox, bare(3, "message-delete", {"messageId": "m1"}, session="unrated"))
    inbox.erase("lost")

    with Inbox(tmp_path / "backup.db") as restored:
        ingest(restored, *exchange("new"))
        page = restored.changes(early)
        assert not page.restarted
        assert [(one.kind, one.session_id, one.lifecycle_id) for one in page.items] == [
            ("withdrawn", "unrated", "life-unrated"),
            ("erased", None, "life-lost"),
            ("arrived", "new", "life-new"),
        ]
        again = restored.changes(lost)
        assert (again.restarted, again.items) == (True, restored.changes().items)
        assert not restored.changes(again.next).restarted
        for bad in ("3", "x", "1-" + "f" * 16, 3):
            with pytest.raises(InvalidInput):
                restored.changes(bad)
