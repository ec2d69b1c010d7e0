"""Revocation, a reviewer's erasure and pruning."""

import random
import threading
from datetime import timedelta

import pytest

from sayso import clock
from sayso.inbox import Filters, Gap, Inbox, create_app, receiver, scrubbing, search
from sayso.storage.database import Database
from sayso.storage.scrubbing import Scrubber
from sayso.web.serving import serve_in_thread
from tests.inbox.sending import bare, exchange, message, put
from tests.support.chat import sqlite_bytes
from tests.support.ports import wait_until

sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def found(inbox, words):
    return [item.session_id for item in inbox.feedback(Filters(search=words))]


def test_a_revocation_erases_and_later_feedback_brings_nothing_back(inbox, host):
    session = host.sessions.create("s", cwd="/srv/walrus")
    session.add_message("user", "A walrus question")
    reply = session.add_message("assistant", "A walrus answer", model="walrus-1")
    session.feedback.put(reply.id, "negative", note="walrus note", correction="walrus fix")
    session.feedback.record("walrus remark")
    host.flush()
    assert found(inbox, "walrus") == ["s", "s"]
    assert inbox.session("s").cwd == "/srv/walrus"

    session.sharing.revoke()
    assert host.flush(timeout=30)
    assert list(inbox.sessions()) == []
    assert [s.erased for s in inbox.sessions(erased=True)] == [True]
    assert "walrus" not in str([inbox.conversation("s"), inbox.choices(), inbox.overview()])
    assert [b"".join(inbox.export(kind)) for kind in ("jsonl", "kto", "dpo", "sft")] == [b""] * 4

    session.add_message("user", "A new question")
    session.feedback.put(session.add_message("assistant", "A new answer").id, "positive")
    assert host.flush(timeout=30)
    assert (found(inbox, "walrus"), found(inbox, "new")) == ([], ["s"])
    assert inbox.session("s").complete
    assert inbox.conversation("s").entries[0] == Gap(0, 3, "erased")


def test_a_late_retry_is_acknowledged_and_dropped_whichever_came_first(send, inbox):
    send(*exchange("a"))
    send(bare(3, "revoke", {}, session="a"), bare(3, "revoke", {}, session="b"))
    send(*exchange("a"), *exchange("b"), *exchange("c"))
    assert [session.session_id for session in inbox.sessions()] == ["c"]
    assert [event.type for event in inbox.events("b")] == ["feedback/revoke"]


def test_what_overtook_a_revocation_stays_and_stays_searchable(send, inbox):
    later = [message(4, "user", "kept"), put(5, 1, shares=[3, 5], note="again")]
    send(*exchange("s", "erased", model="gone"), *later)
    send(bare(3, "revoke", {}))
    assert (found(inbox, "erased"), found(inbox, "kept again")) == ([], ["s"])
    assert [(item.message_seq, item.model) for item in inbox.feedback()] == [(None, None)]


def test_a_reviewers_erasure_is_not_undone_by_a_retry(send, inbox):
    send(*exchange("s"), *exchange("other"))
    inbox.erase("s")
    send(*exchange("s"))
    assert found(inbox, "because") == ["other"]
    assert list(inbox.events("s")) == []
    send(bare(3, "record", {"text": "something new"}))
    assert found(inbox, "something") == ["s"]


def test_pruning_takes_the_sessions_to_which_nothing_new_has_come(send, inbox, monkeypatch):
    send(*exchange("idle"), *exchange("active"))
    later = clock.now() + 31 * 86_400_000
    monkeypatch.setattr(clock, "now", lambda: later)
    send(*exchange("idle"), bare(3, "record", {}, session="active"))
    month = timedelta(days=30)
    assert [s.session_id for s in inbox.prune(older_than=month, dry_run=True)] == ["idle"]
    assert len(list(inbox.sessions())) == 2
    assert [s.session_id for s in inbox.prune(older_than=month)] == ["idle"]
    assert [session.session_id for session in inbox.sessions()] == ["active"]
    assert inbox.prune(older_than=month) == []


@sqlite_only
@pytest.mark.parametrize("is_small", [True, False])
def test_erased_text_is_gone_from_the_files_among_interleaved_sessions(
    send, inbox, database, monkeypatch, is_small
):
    """Rows of mixed sizes make SQLite leave stale copies when it rebalances pages.

    Each session's words end in a letter of their own, since FTS5 stores only words' endings.
    """
    monkeypatch.setattr(Database, "is_quick_to_rewrite", lambda self: is_small)
    monkeypatch.setattr(scrubbing, "_PAGES_A_TURN", 4)
    monkeypatch.setattr(scrubbing, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(search, "BACKLOG_CHARACTERS", 0)
    chance = random.Random(1)
    marks = dict(zip("abcdefghijkl", "ĸŋœþðæƀƃƈƌƒƙ", strict=True))
    for seq in range(0, 120, 3):
        batch = []
        for name, mark in marks.items():
            word, length = mark * 4, chance.choice([1, 2, 5, 20, 90])
            text = " ".join(f"{chance.randrange(9999)}{word}" for _ in range(length))
            where = {"session": name, "extra": {"session.cwd": word}}
            batch += (
                message(seq, "assistant", text, model=word, **where),
                message(seq + 1, "user", word, **where),
                put(seq + 2, 3 * chance.randint(0, seq // 3), note=text[::-1], **where),
            )
        send(*batch)
    for item in inbox.queue().items:
        inbox.triage(item.id, "resolved", comment=marks[item.session_id] * 4)

    for number, name in enumerate(chance.sample(sorted(marks), 9)):
        trace = (marks.pop(name) * 3).encode()
        assert trace in sqlite_bytes(database)
        if number % 2:
            inbox.erase(name)
        else:
            send(bare(120, "revoke", {}, session=name))
        assert trace not in sqlite_bytes(database)
    assert set(found(inbox, "1*")) == set(marks)


@sqlite_only
def test_a_large_file_is_scrubbed_in_the_background_even_after_a_restart(
    send, database, monkeypatch
):
    monkeypatch.setattr(receiver, "_AWAITED_SCRUB_BYTES", 0)
    monkeypatch.setattr(Scrubber, "scrub_if_rested", lambda self: None)
    send(*exchange("s", "walrus"))
    send(bare(3, "revoke", {}))
    assert b"walrus" in sqlite_bytes(database)
    monkeypatch.undo()
    with Inbox(database) as restarted, serve_in_thread(create_app(restarted)):
        wait_until(lambda: b"walrus" not in sqlite_bytes(database))


@sqlite_only
def test_a_key_is_stored_only_as_its_hash(inbox, database):
    key = inbox.keys.create("the-name")
    assert b"the-name" in sqlite_bytes(database)
    assert key[-20:].encode() not in sqlite_bytes(database)


@pytest.mark.parametrize("by_age", [False, True])
def test_the_teams_erasure_bars_only_what_the_inbox_had(inbox, host, by_age):
    session = host.sessions.create("s")
    session.add_message("user", "Question")
    reply = session.add_message("assistant", "Answer")
    item = session.feedback.put(reply.id, "negative", note="first", share="feedback")
    host.flush()
    inbox.prune(older_than=timedelta()) if by_age else inbox.erase("s")
    session.feedback.put(reply.id, "negative", share="session", if_version=item.version)
    assert host.flush(timeout=30)
    assert found(inbox, "question answer") == ["s"]
    assert inbox.session("s").complete
    assert b"Question" in b"".join(inbox.export("kto"))


def test_an_erased_message_is_missed_and_an_erased_withdrawal_still_holds(send, inbox):
    question, answer, rating = exchange("s", note="withdrawn")
    send(question, bare(3, "message-delete", {"messageId": "m1"}))
    inbox.erase("s")
    send(question, answer, rating, put(4, 1, rater="bob", note="bob's"))
    assert [item.note for item in inbox.feedback()] == ["bob's"]
    assert inbox.conversation("s").entries[0] == Gap(0, 0, "erased")
    assert (inbox.session("s").complete, inbox.session("s").erased_below) == (False, 1)


@sqlite_only
def test_an_edited_or_withdrawn_note_is_gone_from_the_files(send, database):
    send(*exchange("s", note="ĸĸĸĸ", correction="ŋŋŋŋ"))
    assert "ĸĸĸ".encode() in sqlite_bytes(database)
    send(put(3, 1, note="œœœœ"))
    assert [c for c in "ĸŋœ" if (c * 3).encode() in sqlite_bytes(database)] == ["œ"]
    send(bare(4, "message-delete", {"messageId": "m1"}))
    wait_until(lambda: "œœœ".encode() not in sqlite_bytes(database))


@sqlite_only
def test_an_edit_in_a_larger_file_does_not_wait_for_its_scrub(inbox, send, database, monkeypatch):
    monkeypatch.setattr(Database, "is_quick_to_rewrite", lambda self: False)
    scrubbed_by = set()
    scrub = Scrubber.scrub

    def watched(self):
        scrubbed_by.add(threading.current_thread().name)
        return scrub(self)

    monkeypatch.setattr(Scrubber, "scrub", watched)
    send(*exchange("s", note="walrus"))
    assert b"walrus" in sqlite_bytes(database)
    send(put(3, 1))
    wait_until(lambda: b"walrus" not in sqlite_bytes(database))
    assert all("_keep_tidy" in name for name in scrubbed_by)
