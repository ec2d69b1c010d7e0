"""A restored backup brings back nothing that was erased since it was made."""

import os
import re
import shutil
import subprocess
from datetime import timedelta

import pytest

from sayso import StorageError
from sayso.inbox import Filters, Inbox
from tests.inbox.sending import NOON, as_protobuf, bare, exchange, facts, ingest, put, request
from tests.release.test_stored_databases import restore
from tests.support.chat import sql, sqlite_bytes
from tests.support.local_inbox import local_inbox
from tests.support.postgres import find_programs
from tests.support.requirements import ROOT, missing

MANUAL = (ROOT / "docs" / "deployment.md").read_text("utf-8")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "inbox.db"


def follow_manual(folder, database, *starts):
    """Runs the manual's commands that start with these words."""
    commands = [re.search(rf"^\$ ({start} .*)", MANUAL, re.MULTILINE)[1] for start in starts]
    programs = f"{find_programs()}{os.pathsep}{os.environ['PATH']}"
    if not all(shutil.which(start, path=programs) for start in starts):
        missing(f"{starts[0]} is not installed")
    environment = os.environ | {"PATH": programs, "SAYSO_INBOX_DATABASE": str(database)}
    subprocess.run(["bash", "-ec", "\n".join(commands)], cwd=folder, env=environment, check=True)


def back_up(path):
    sql(path, f"VACUUM INTO '{path.with_name('inbox-backup.db')}'")


def put_back(path):
    follow_manual(path.parent, path, "rm", "cp")


def revocation(session, seq=3):
    return bare(seq, "revoke", {}, session=session, time=NOON + seq)


def journal_in(folder):
    [journal] = folder.rglob("erasures-*.jsonl")
    return journal


def notes(inbox, search=None):
    return {item.session_id: item.note for item in inbox.feedback(Filters(search=search))}


def test_the_manuals_steps_restore_a_backup_without_what_was_erased(new_database, tmp_path, path):
    database = new_database()
    is_sqlite = "://" not in database
    database = path if is_sqlite else database
    late = exchange("late", "secretlate", note="secretlate")
    with Inbox(database) as inbox, local_inbox(inbox) as post:

        def send(*records):
            assert post(as_protobuf(request(records))).status == 200

        send(*exchange("pruned", "secretpruned", note="secretpruned"))
        send(*exchange("kept", note="walrus"), *exchange("unrated"))
        send(*exchange("revoked", "secretrevoked", note="secretrevoked"))
        send(*exchange("erased", "secreterased", note="secreterased"))
        send(*exchange("withdrawn", note="secretnote", extra=facts(metadata={"k": "secretfact"})))
        send(*exchange("edited", note="secretedited", correction="narwhal"))
        follow_manual(tmp_path, database, "sqlite3" if is_sqlite else "pg_dump")

        sql(database, "UPDATE sessions SET received_at = 1 WHERE session_id = 'pruned'")
        assert len(inbox.prune(older_than=timedelta(days=1))) == 1
        inbox.erase("erased")
        send(*late, revocation("revoked"))
        send(revocation("late"))
        send(put(3, 1, session="edited", note="new", correction="narwhal"))
        for name in ("withdrawn", "unrated"):
            send(bare(3, "message-delete", {"messageId": "m1"}, session=name))
        written = journal_in(tmp_path).read_text()
    assert len(written.splitlines()) == 7
    assert not re.search('secret|narwhal|"late"', written)

    if is_sqlite:
        put_back(path)
        assert b"secretrevoked" in sqlite_bytes(path)
    else:
        database = new_database()
        follow_manual(tmp_path, database, "pg_restore")
        assert sql(database, "SELECT count(*) FROM events WHERE data LIKE '%secret%'") != [(0,)]
    with Inbox(database) as inbox:
        assert notes(inbox) == {"kept": "walrus", "edited": None}
        assert [one.session_id for one in inbox.sessions() if not one.complete] == []
        assert {one.session_id for one in inbox.sessions()} == {
            *("kept", "unrated", "withdrawn", "edited")
        }
        assert (notes(inbox, "secret*"), notes(inbox, "narwhal")) == ({}, {"edited": None})
        assert not inbox.metadata_choices()
        if is_sqlite:
            assert not re.search(
                b"secret(pruned|revoked|erased|note|fact|edited)", sqlite_bytes(path)
            )

        # Late retries stay out, and what was lost can come again.
        ingest(inbox, *late, *exchange("revoked", "secret"), *exchange("erased", "secret"))
        ingest(inbox, *exchange("withdrawn", note="secret"))
        ingest(inbox, put(3, 1, session="edited", note="new"))
        ingest(inbox, put(4, 1, session="withdrawn", note="again"))
        assert notes(inbox, "secret*") == {}
    with Inbox(database) as inbox:
        assert notes(inbox) == {"kept": "walrus", "edited": "new", "withdrawn": "again"}


def test_an_erased_person_stays_erased(host, inbox, database, new_database, tmp_path):
    host.sessions.create("ann@example.org", subject="ann").feedback.record("secretown", rater="ann")
    session = host.sessions.create("bob's")
    answer = session.add_message("assistant", "Because.")
    session.feedback.put(answer.id, "negative", note="secretnote", rater="ann")
    session.feedback.record("secretremark", rater="ann")
    session.feedback.record("walrus", rater="bob")
    assert host.flush(10)
    is_sqlite = "://" not in database
    restored = new_database()
    if is_sqlite:
        sql(database, f"VACUUM INTO '{restored}'")
    else:
        follow_manual(tmp_path, database, "pg_dump")
        follow_manual(tmp_path, restored, "pg_restore")
    host.subjects.erase("ann")
    assert host.flush(10)
    assert sql(restored, "SELECT count(*) FROM feedback WHERE note LIKE '%secret%'") == [(3,)]
    with Inbox(restored) as again:
        assert [item.note for item in again.feedback()] == ["walrus"]
    assert not is_sqlite or not re.search(b"secret(own|note|remark)", sqlite_bytes(restored))


def test_each_machine_keeps_a_whole_copy(database, tmp_path, monkeypatch):
    for machine in ("laptop", "server"):
        monkeypatch.setenv("SAYSO_INBOX_ERASURES", str(tmp_path / machine))
        with Inbox(database) as inbox:
            ingest(inbox, *exchange(machine))
            inbox.erase(machine)
    first, second = (journal_in(tmp_path / one).read_text() for one in ("laptop", "server"))
    assert (first.count("\n"), second.count("\n"), second.startswith(first)) == (1, 2, True)


def test_erasing_in_a_copy_never_touches_the_original(path):
    copy = path.with_name("inbox-backup.db")
    with Inbox(path) as inbox:
        ingest(inbox, *exchange("a"), *exchange("b"), *exchange("c"))
        back_up(path)
        inbox.erase("a")
    with Inbox(copy) as inbox:
        assert set(notes(inbox)) == {"b", "c"}
        inbox.erase("b")
    with Inbox(path) as inbox:
        assert set(notes(inbox)) == {"b", "c"}


def test_erasures_from_before_the_upgrade_reach_a_backup_of_the_first_release(path):
    backup = path.with_name("inbox-backup.db")
    for database in (path, backup):
        restore(str(database), "inbox_0001")
    its = "session = (SELECT position FROM sessions WHERE session_id = 'rated')"
    for table in ("events", "feedback", "search_words"):
        sql(path, f"DELETE FROM {table} WHERE {its}")
    sql(path, "UPDATE sessions SET erased_below = 3, received = '[]' WHERE session_id = 'rated'")
    Inbox(path).close()
    with Inbox(backup) as inbox:
        assert [session.session_id for session in inbox.sessions()] == ["deleted"]
        assert [event.type for event in inbox.events("revoked")] == ["feedback/revoke"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text + text[:30],
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.rstrip(),
    ],
    ids=["cut-short", "by-an-editor", "no-last-newline"],
)
def test_the_journal_is_read_and_continued_however_it_ends(path, saved):
    with Inbox(path) as inbox:
        ingest(inbox, *exchange("a"), *exchange("b"), *exchange("c"))
        back_up(path)
        inbox.erase("a")
    journal = journal_in(path.parent)
    journal.write_bytes(saved(journal.read_text()).encode())
    put_back(path)
    with Inbox(path) as inbox:
        inbox.erase("b")
    put_back(path)
    with Inbox(path) as inbox:
        assert set(notes(inbox)) == {"c"}


def test_a_damaged_journal_keeps_a_backup_closed(path):
    with Inbox(path) as inbox:
        ingest(inbox, *exchange("a"), *exchange("b"))
        back_up(path)
        inbox.prune(older_than=timedelta())
    journal = journal_in(path.parent)
    journal.write_text(journal.read_text().replace('"erased",', '"era', 1))
    put_back(path)
    with pytest.raises(StorageError, match="Line 1 of the journal"):
        Inbox(path)


def test_a_journal_that_cannot_be_written_stops_no_erasure(path, monkeypatch, caplog):
    folder = path.with_name("journal")
    folder.write_text("a file is in the way")
    monkeypatch.setenv("SAYSO_INBOX_ERASURES", str(folder))
    with Inbox(path) as inbox:
        ingest(inbox, *exchange("a"))
        inbox.erase("a")
        assert not notes(inbox)
    assert "Cannot write the journal" in caplog.text
    folder.unlink()
    Inbox(path).close()
    assert journal_in(folder).read_text().count("\n") == 1
