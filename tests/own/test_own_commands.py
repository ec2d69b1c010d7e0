"""The commands, on an app's own ids, facts and tables."""

import json
import signal
import subprocess
import sys

import pytest
from sqlalchemy import create_engine, inspect

from sayso import Sayso
from sayso.storage.schema import HOST
from tests.support.chat import sql
from tests.support.ports import wait_until


@pytest.fixture(autouse=True)
def settings(database, receiver, monkeypatch):
    monkeypatch.setenv("SAYSO_DATABASE", database)
    monkeypatch.setenv("SAYSO_ENDPOINT", receiver.url)


@pytest.fixture
def app(open_sayso, chats, tmp_path):
    chats["c1"][1]["sayso"] = {"metadata": {"arm": "B"}, "sources": [{"text": "Depot log."}]}
    (tmp_path / "shop.py").write_text(f"def load(chat):\n    return {chats!r}[chat]\n")
    return open_sayso(history=chats.__getitem__, service_name="shop", service_version="1.4")


def test_own_ids_are_taken_and_shown_with_facts_and_sources(cli, sayso, chats, receiver):
    session = sayso.sessions.create("c1")
    session.sync(chats["c1"], metadata={"arm": "A"}, sources=[{"uri": "kb://7", "page": 3}])
    later = [{"role": "user", "content": "Sure?"}, {"id": 4, "role": "assistant", "content": "Yes"}]
    session.sync([*chats["c1"], *later], metadata={"arm": "B"}, usage={"input_tokens": 812})
    assert "Rated m2 (" in cli("rate", "c1", "down", "--message", "m2").stdout
    assert receiver.records[-1].data["item"]["ownId"] == "m2"
    shown = cli("preview", "c1", "--message", "4").stdout
    for fact in ("id m2", "  It left Leeds", "uri=kb://7, page=3", "arm=A", "arm=B", "tokens=812"):
        assert fact in shown
    assert '"parts"' not in shown
    shown = cli("show", "c1").stdout
    assert "assistant  m2 (" in shown
    assert "kb://7" in shown
    assert "Withdrew the rating of m2" in cli("unrate", "c1", "--message", "m2").stdout
    cli("delete-message", "c1", "4")
    assert session.messages()[-1].text == "Sure?"


def test_without_history_the_commands_say_that_the_app_keeps_the_text(cli, app, receiver):
    app.sessions.get("c1").sharing.preview()
    assert cli("show", "c1").stdout.count("(the app keeps this text)") == 2
    assert json.loads(cli("show", "c1", "--json").stdout)["keptByApp"]
    for command in (["preview", "c1"], ["rate", "c1", "up"], ["feedback", "c1", "Slow."]):
        assert "--history" in cli(*command, status=1).stderr
    assert receiver.requests == []
    cli("rate", "c1", "up", "--message", "m2", "--share", "feedback")
    assert receiver.seqs() == [2]


def test_with_history_they_read_the_apps_tables(cli, app, receiver):
    assert "Leeds" in cli("show", "c1", "--history", "shop:load").stdout
    assert "Cannot load" in cli("show", "c1", "--history", "shop:absent", status=1).stderr
    assert "history-failed" in cli("preview", "c2", "--history", "shop:load", status=1).stderr
    cli("rate", "c1", "down", env={"SAYSO_HISTORY": "shop:load"})
    assert b"Depot log." in receiver.raw


def test_a_chat_needs_no_session_yet_and_outlives_a_pruned_one(cli, app, receiver):
    env = {"SAYSO_HISTORY": "shop:load"}
    app.sessions.get("c1").sharing.preview()
    cli("prune", "--older-than", "0s")
    cli("rate", "c1", "down", env=env)
    assert b"Leeds" in receiver.raw
    cli("policy", "unseen", "--max-share", "none", env=env)
    assert app.sessions.get("unseen").sharing.policy().max_share == "none"
    assert "Nothing of it had left" in cli("revoke", "mistyped", env=env).stdout


def test_whoever_delivers_names_the_app_that_answered(cli, app, receiver):
    def apps():
        records = [record for record in receiver.records if record.type.startswith("feedback/")]
        return [json.loads(record.attributes["sayso.facts"])["app"] for record in records]

    session = app.sessions.get("c1")
    session.feedback.put("m2", "negative")
    cli("flush")
    session.feedback.record("Slow.")
    with subprocess.Popen([sys.executable, "-m", "sayso", "courier"]) as courier:
        try:
            wait_until(lambda: len(apps()) == 2, 60)
        finally:
            courier.send_signal(signal.SIGTERM)
    assert apps() == [{"name": "shop", "version": "1.4"}] * 2


def test_copy_to_postgres_carries_ids_facts_and_held_text(cli, app, database, receiver, postgres):
    app.sessions.get_or_create("c1", metadata={"plan": "free"}).feedback.put("m2", "negative")
    target = postgres.create_database()
    rows = json.loads(cli("copy", database, target, "--json").stdout)["rows"]
    assert rows == {name: sql(database, f"SELECT count(*) FROM {name}")[0][0] for name in rows}
    engine = create_engine(f"sqlite:///{database}")
    stored = inspect(engine)
    for name in set(stored.get_table_names()) - set(rows):
        assert name in ("sayso_meta", "alembic_version", "pending_scrubs")
    for name in rows:
        columns = {column["name"] for column in stored.get_columns(name)}
        assert columns == set(HOST.tables.tables[name].c.keys())
    engine.dispose()
    with Sayso(target, background=False) as moved:
        session = moved.sessions.get("c1")
        assert (session.feedback.get("m2").rating, session.metadata()) == (
            "negative",
            {"plan": "free"},
        )
        assert moved.flush(10)
    for fact in (b"Leeds", b"Depot log.", b'"arm"', b'"shop"'):
        assert fact in receiver.raw
