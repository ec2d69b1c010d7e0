"""The host's commands, run as real processes."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from sayso import Sayso
from sayso.inbox import Filters, Inbox, create_app
from sayso.web.serving import serve_in_thread
from tests.support.chat import exchange, run_script, sql
from tests.support.ports import wait_until
from tests.support.receiver import Reply, partial_success

SAYSO = [sys.executable, "-m", "sayso"]
PRIVATELY = ("--share", "none")


@pytest.fixture
def database(tmp_path, receiver, monkeypatch):
    monkeypatch.setenv("SAYSO_DATABASE", str(tmp_path / "host.db"))
    monkeypatch.setenv("SAYSO_ENDPOINT", receiver.url)
    return str(tmp_path / "host.db")


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def read_through(process, text):
    shown = ""
    while text not in shown:
        line = process.stderr.readline()
        assert line, shown
        shown += line
    return shown


def test_rate_edit_remark_and_withdraw(cli, session, receiver):
    first, last = exchange(session), exchange(session)
    said = cli("rate", "s1", "DOWN", "--note", "wrong city", "--share", "turn").stdout
    assert f"Sent to {receiver.url}." in said
    assert (session.feedback.get(last.id).note, receiver.seqs()) == ("wrong city", [2, 3, 4])
    assert "wrong city" in cli("show", "s1").stdout
    [edited] = lines(cli("rate", "s1", "up", "--json"))
    assert (edited["rating"], edited["share"], edited["delivery"]) == (
        "positive",
        "turn",
        "accepted",
    )
    assert "Nothing was sent" in cli("rate", "s1", "up", "--message", first.id, *PRIVATELY).stdout
    cli("unrate", "s1")
    assert receiver.seqs() == [2, 3, 4, 5, 6]
    cli("feedback", "s1", "Slow today.")
    assert sorted(receiver.seqs()) == list(range(8))


def test_a_stuck_grant_is_explained_and_flush_sends_it(cli, session, receiver):
    exchange(session)
    receiver.answer = lambda request: Reply(401)
    assert "Still waiting" in cli("rate", "s1", "down").stdout
    said = cli("status").stdout
    for fact in ("FEEDBACK_ONLY", receiver.url, "HTTP 401", "SAYSO_HEADERS"):
        assert fact in said
    cli("flush", status=1)
    receiver.answer = lambda request: None
    assert lines(cli("flush", "--json"))[0]["flushed"]
    assert receiver.seqs() == [0, 1, 2]


def test_commands_that_only_look_send_nothing(cli, session, receiver):
    session.feedback.put(exchange(session, "ann@example.org").id, "negative")
    assert cli("fork", "s1", "s2").stdout == "s2\n"
    assert [each["id"] for each in lines(cli("sessions", "--json"))] == ["s1", "s2"]
    assert len(lines(cli("show", "s1", "--json"))[0]["messages"]) == 2
    shown = cli("preview", "s1").stdout
    assert "answer about [REDACTED:email]" in shown
    assert "2 email" in shown
    assert "Would delete 1 session" in cli("prune", "--older-than", "0d", "--dry-run").stdout
    cli("delete", "s2")
    assert len(lines(cli("status", "--json"))[0]["waiting"]) == 1
    assert receiver.requests == []
    cli("flush")
    assert receiver.seqs() == [0, 1, 2]


def test_an_offline_revocation_shows_as_pending(cli, sayso, session, receiver):
    session.feedback.record("slow")
    sayso.flush(10)
    assert "retraction pending" in cli("revoke", "s1", env={"DO_NOT_TRACK": "1"}).stdout
    assert "retraction pending" in cli("status").stdout
    assert "Erasure requested" in cli("revoke", "s1").stdout
    assert receiver.records[-1].type == "feedback/revoke"
    session.sharing.revoke()
    cli("delete", "s1")
    assert ": 1 piece of feedback" in cli("flush").stdout


@pytest.mark.parametrize(("answer", "seqs"), [("n", []), ("y", [0, 1, 3])])
def test_on_a_terminal_it_asks_first_and_shares_only_what_it_showed(
    session, receiver, answer, seqs
):
    exchange(session, "ann@example.org")
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [*SAYSO, "rate", "s1", "down"], stdin=terminal, stderr=subprocess.PIPE, text=True
    ) as process:
        shown = read_through(process, "2 email")
        assert f"127.0.0.1:{receiver.port}" in shown
        assert "answer about [REDACTED:email]" in shown
        session.add_message("user", "typed meanwhile")
        os.write(keyboard, f"{answer}\n".encode())
    assert (process.returncode == 0, receiver.seqs()) == (bool(seqs), seqs)
    assert bool(session.feedback.list()) == bool(seqs)
    subprocess.run([*SAYSO, "feedback", "s1", "slow", "--yes"], stdin=terminal, check=True)
    assert receiver.records[-1].data == {"text": "slow"}


def test_it_asks_again_when_the_policy_changes_under_the_question(session, receiver):
    exchange(session)
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [*SAYSO, "rate", "s1", "down"], stdin=terminal, stderr=subprocess.PIPE, text=True
    ) as process:
        read_through(process, "2 records")
        session.update(max_share="turn", destination="https://tenant.example/v1/logs")
        os.write(keyboard, b"y\n")
        read_through(process, "this exchange will be sent to tenant.example")
        os.write(keyboard, b"n\n")
    assert (session.feedback.list(), receiver.requests) == ([], [])


def test_a_sessions_policy_is_shown_changed_inherited_and_obeyed(cli, sayso, session, receiver):
    exchange(session)
    assert "Max share:   turn" in cli("policy", "s1", "--max-share", "TURN").stdout
    assert "share-not-allowed" in cli("rate", "s1", "up", "--share", "session", status=1).stderr
    assert "OTLP logs URL" in cli("fork", "s1", "s2", "--destination", "tenant", status=1).stderr
    [fork] = lines(cli("fork", "s1", "s2", "--destination", receiver.url + "?t=2", "--json"))
    assert (fork["maxShare"], fork["destination"]) == ("turn", receiver.url + "?t=2")
    [policy] = lines(cli("policy", "s2", "--destination", "", "--json"))
    assert policy == {"sessionId": "s2", "maxShare": "turn"}


def test_the_preview_marks_hidden_messages_and_says_what_stays_home(cli, session):
    secret = session.add_message("user", "my secret")
    first = exchange(session)
    session.add_message("assistant", "", replaces=(first.seq, first.seq))
    session.add_message("assistant", "a better answer")
    cli("delete-message", "s1", secret.id)
    shown = cli("preview", "s1").stdout
    for fact in ("seq 2, earlier answer", "1 record: edited away or deleted", "hidden messages"):
        assert fact in shown
    assert "my secret" not in shown


def test_a_rejected_rating_is_sent_again_and_revoked_after_a_delete(cli, sayso, session, receiver):
    exchange(session)
    receiver.answer = lambda request: partial_success(len(request.records))
    assert "Not sent to" in cli("rate", "s1", "down").stdout
    assert "failed" in cli("receipts", "s1").stdout
    receiver.answer = lambda request: None
    exchange(session, "afterwards")
    assert "needs sending" in cli("resend", "s1", "--rater", "bob", status=1).stderr
    assert "Sent to" in cli("resend", "s1").stdout
    assert receiver.seqs() == [0, 1, 2]
    sayso.sessions.delete("s1")
    assert "Erasure requested" in cli("revoke", "s1").stdout
    assert receiver.records[-1].type == "feedback/revoke"
    states = [(each["kind"], each["state"]) for each in lines(cli("receipts", "s1", "--json"))]
    assert states == [("rating", "sent"), ("revocation", "sent")]


def test_users_text_cannot_steer_the_terminal(cli, sayso):
    hostile = "\x1b[2J\x9b[bold]\u202e"
    session = sayso.sessions.create(hostile, cwd=hostile)
    session.feedback.put(exchange(session, hostile).id, "negative", note=hostile, rater=hostile)
    for command in (
        ["sessions"],
        ["status"],
        *([name, hostile] for name in ("show", "preview", "receipts")),
    ):
        printed = cli(*command).stdout + cli(*command, "--json").stdout
        assert "[bold]" in printed
        assert not set(printed) & set("\x1b\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "unknown"], "session-not-found"),
        (["rate", "s1", "up"], "no answer to rate"),
        (["rate", "s1", "up", "--message", "m"], "target-not-found"),
        (["feedback", "s1", " "], "note-blank"),
        (["prune", "--older-than", "30"], "30d"),
        (["prune", "--older-than", "6M"], "min"),
        (["copy", "absent.db", "new.db"], "no database"),
    ],
)
def test_a_failure_names_its_cause(cli, session, arguments, cause):
    result = cli(*arguments, status=None)
    assert result.returncode != 0
    assert cause in result.stderr


def test_help_loads_no_database_or_server_library():
    script = """
        import atexit, sys
        from sayso.cli import main
        atexit.register(lambda: print(*sys.modules))
        main()
    """
    loaded = set(run_script(script, "--help").split())
    assert "typer" in loaded
    heavy = {"sqlalchemy", "sqlite3", "psycopg", "fastapi", "starlette", "uvicorn", "httpx"}
    assert not loaded & heavy


def test_a_courier_delivers_other_processes_feedback_until_stopped(cli, session, receiver):
    assert "SAYSO_ENDPOINT" in cli("courier", env={"SAYSO_ENDPOINT": ""}, status=1).stderr
    with subprocess.Popen([*SAYSO, "courier"], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert receiver.url in process.stderr.readline()
            session.feedback.put(exchange(session).id, "negative")
            wait_until(lambda: receiver.seqs() == [0, 1, 2])
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def test_copy_moves_a_host_with_its_versions_grants_and_retractions(
    cli, database, sayso, session, receiver, postgres
):
    item = session.feedback.put(exchange(session).id, "negative", note="a\0b", rater="ann")
    sayso.flush(10)
    session.feedback.record("still waiting", rater="ann")
    gone = sayso.sessions.create("gone")
    gone.feedback.record("slow")
    gone.sharing.revoke()
    sayso.sessions.delete("gone")
    target = postgres.create_database()
    assert "1 session" in cli("copy", database, target).stdout
    assert "already holds data" in cli("copy", database, target, status=1).stderr
    with Sayso(target, background=False) as moved:
        same = moved.sessions.get("s1")
        assert (same.events(), moved.status()) == (session.events(), sayso.status())
        same.feedback.put(item.message_id, "positive", rater="ann", if_version=item.version)
        same.fork().feedback.put(item.message_id, "positive", share="none")
        assert moved.flush(10)
    assert (receiver.seqs("s1"), receiver.seqs("gone")) == ([0, 1, 2, 3, 4], [1])
    puts = [record for record in receiver.records if record.type == "feedback/message-put"]
    assert len({(put.data["item"]["rater"], put.resource["user.id"]) for put in puts}) == 1


def test_copy_moves_an_inbox_with_its_keys_search_and_tombstones(cli, tmp_path, postgres):
    source, target = str(tmp_path / "inbox.db"), postgres.create_database()
    with Inbox(source) as inbox, serve_in_thread(create_app(inbox)) as url:
        with Sayso(tmp_path / "sender.db", endpoint=f"{url}/v1/logs") as sayso:
            for name in ("kept", "revoked"):
                session = sayso.sessions.create(name)
                session.feedback.put(exchange(session, "天气 umbrella").id, "negative")
            assert sayso.flush(30)
            session.sharing.revoke()
            assert sayso.flush(30)
        inbox.keys.create("app")
        inbox.triage(next(inbox.feedback()).id, "resolved", comment="fixed")
        assert lines(cli("copy", source, target, "--json"))[0]["kind"] == "inbox"
        with Inbox(target) as moved:
            assert list(moved.sessions(erased=True)) == list(inbox.sessions(erased=True))
            assert list(moved.feedback(Filters(search="天气 umbrella"))) == list(inbox.feedback())
    assert sql(target, "SELECT * FROM ingest_keys") == sql(source, "SELECT * FROM ingest_keys")
    assert sql(target, "SELECT revoked_at FROM sessions WHERE session_id = 'revoked'") == [(3,)]
