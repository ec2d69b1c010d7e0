"""Exporting a person's data, and both requests through every door."""

import asyncio
import json
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from sayso import AsyncSayso, Sayso
from sayso.cli import app
from sayso.server import create_app
from tests.release.test_stored_databases import restore
from tests.subjects.people import ANN, BOB, OWN, held, populate
from tests.support.chat import exchange

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def sessions_in(lines, record):
    return {line["sessionId"] for line in lines if line["record"] == record}


def test_an_export_holds_all_of_theirs_and_nothing_of_anothers(sayso, receiver):
    populate(sayso)
    session = sayso.sessions.get("rated")
    answer = exchange(session, "quokka \u2028 天气")
    session.feedback.put(answer.id, "positive", note="walrus note", rater=BOB)
    session.feedback.record("walrus remark", rater=BOB)
    text = "".join(sayso.subjects.export(ANN))
    assert "walrus" not in text
    assert f'"{BOB}"' not in text
    for words in ("unrated", "first", "edit", "private", "again", "remark", "note"):
        assert f"quokka {words}" in text
    about, *lines = map(json.loads, text.splitlines())
    assert (about["record"], about["name"]) == ("subject", ANN)
    assert sessions_in(lines, "session") == OWN
    assert sessions_in(lines, "rating") == {"rated", "bobs", "nobodys"}
    assert sessions_in(lines, "receipt") == {record.session_id for record in receiver.records}
    receipts = [line for line in lines if line["record"] == "receipt"]
    assert {(one["destination"], one["state"]) for one in receipts} == {(receiver.url, "sent")}

    sayso.subjects.erase(ANN)
    assert {json.loads(line)["record"] for line in sayso.subjects.export(ANN)} == {
        "subject",
        "receipt",
    }


@pytest.mark.parametrize("case", ["handed over", "parent deleted", "parent named later", "own"])
def test_a_fork_of_anothers_session_is_exported_without_their_unsigned_feedback(sayso, case):
    first = {"parent named later": None, "own": ANN}.get(case, BOB)
    parent = sayso.sessions.create("parent", subject=first)
    answer = exchange(parent, "a question")
    parent.feedback.put(answer.id, "negative", note="inherited note")
    parent.feedback.record("signed remark", rater=ANN)
    fork = parent.fork("fork")
    fork.update(subject=ANN)
    fork.feedback.record("later remark")
    fork.fork("fork-of-fork")
    if case == "parent named later":
        parent.update(subject=BOB)
    elif case != "handed over":
        sayso.sessions.delete("parent")

    text = "".join(sayso.subjects.export(ANN))

    assert ("inherited note" in text) == (case == "own")
    assert all(words in text for words in ("a question", "signed remark", "later remark"))


def test_feedback_from_the_first_release_is_found(database, open_sayso):
    restore(database, "host_0001")
    sayso = open_sayso()
    assert "Rain." in "".join(sayso.subjects.export("ann"))
    assert sayso.subjects.erase("ann").feedback
    assert b"Rain." not in held(database)
    assert "ann" not in {item.rater for item in sayso.sessions.get("rated").feedback.list()}


@on_sqlite
def test_with_await(database):
    async def main():
        async with AsyncSayso(database) as sayso:
            await (await sayso.sessions.create("s", subject=ANN)).add_message("user", "quokka")
            lines = [line async for line in sayso.subjects.export(ANN)]
            assert lines[1:] == (await sayso.subjects.export(ANN))[1:]
            assert "quokka" in lines[-1]
            assert (await sayso.subjects.erase(ANN)).sessions == ("s",)

    asyncio.run(main())


@on_sqlite
def test_over_http(sayso):
    name, token = "tenant/änn 100%", "backend-token-for-tests"
    api = TestClient(create_app(sayso, token=token), headers={"Authorization": f"Bearer {token}"})
    assert api.post("/api/sessions", json={"id": "s", "subject": name}).json()["subject"] == name
    api.post("/api/sessions", json={"id": "t"})
    assert api.patch("/api/sessions/t", json={"subject": name}).json()["subject"] == name
    api.post("/api/sessions/s/remarks", json={"text": "quokka"})
    assert sayso.flush(10)
    url = f"/api/subjects/{quote(name, safe='')}"
    exported = api.get(f"{url}/export")
    assert exported.headers["content-type"] == "application/x-ndjson"
    assert sessions_in(map(json.loads, exported.text.splitlines()), "session") == {"s", "t"}
    erasure = api.post(f"{url}/erase").json()
    assert erasure["sessions"] == ["s", "t"]
    assert [one["sessionId"] for one in erasure["waiting"]] == ["s"]


@on_sqlite
def test_the_commands(sayso, database, receiver):
    session = sayso.sessions.create("s")
    session.feedback.put(exchange(session, "quokka \x1b[2J").id, "negative")
    assert sayso.flush(10)

    def cli(*arguments, env):
        result = CliRunner().invoke(app, arguments, env=env, catch_exceptions=False)
        assert result.exit_code == 0
        return result

    env = {"SAYSO_DATABASE": database}
    assert ANN in cli("policy", "s", "--subject", ANN, env=env).stdout
    exported = cli("subject", "export", ANN, env=env).stdout
    assert "quokka" in exported
    assert "\x1b" not in exported

    unfinished = cli("subject", "erase", ANN, env=env).stdout
    assert "Erased here: 1 session" in unfinished
    assert f"Still waiting for {receiver.url}" in unfinished
    assert "not finished" in unfinished
    finished = cli("subject", "erase", ANN, env=env | {"SAYSO_ENDPOINT": receiver.url}).stdout
    assert "accepted 1 request" in finished
    assert "not finished" not in finished
    assert receiver.records[-1].type == "feedback/revoke"


@pytest.mark.parametrize("command", ["export", "erase"])
def test_a_wrong_database_does_not_pass_for_one_that_holds_nothing(command, cli, tmp_path):
    path = tmp_path / "other.db"
    refused = cli("subject", command, ANN, "--database", str(path), status=1)
    assert "There is no database" in refused.stderr
    assert not path.exists()

    Sayso(path).close()
    answered = cli("subject", command, ANN, "--database", str(path))
    assert "other.db" in answered.stdout + answered.stderr
