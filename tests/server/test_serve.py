"""`sayso serve`, as a real process."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from sayso import InvalidSettings, Sayso
from sayso.server.running import load_history
from tests.server.support import BACKEND, TOKEN, as_browser, bearer, problem
from tests.support.ports import wait_until


@contextmanager
def serving(log, *arguments, **variables):
    """Gives the first URL that the command prints."""
    command = [sys.executable, "-P", "-m", "sayso", "serve", "--port", "0", *arguments]
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=log.parent, env=os.environ | variables, stdout=output, stderr=output
        )
    try:
        yield wait_until(lambda: re.search(r"(http://\S+)\n", log.read_text()), 60)[1]
    finally:
        process.terminate()
        assert process.wait(60) == 0
    assert "Traceback" not in log.read_text()


def test_without_a_token_it_prints_a_login_link_and_logs_no_request(tmp_path, database):
    log = tmp_path / "log"
    options = ("--database", database, "--allow-host", "a.example")
    with serving(log, *options, "--allow-origin", "https://app.example") as link:
        url, token = link.split("/login?token=")
        assert url.startswith("http://127.0.0.1:")
        with httpx.Client(base_url=url, timeout=60) as client:
            assert client.get("/").status_code == 401
            assert "No sessions yet" in client.get(link, follow_redirects=True).text
            made = client.post("/api/sessions", json={"id": "my-chat"}, headers=bearer(token))
            assert made.status_code == 201
            assert client.get("/session?id=my-chat").is_success
            allowed = {"Host": "a.example", "Origin": "https://app.example"}
            assert client.get("/healthz", headers=allowed).is_success
            problem(client.get("/healthz", headers={"Host": "b.example"}), 400, "host-not-allowed")
    assert "my-chat" not in log.read_text()
    assert "Sharing is off" in log.read_text()


def test_workers_share_tokens_and_ratings_across_a_restart(tmp_path, postgres, receiver):
    database = postgres.create_database()
    variables = {"SAYSO_DATABASE": database, "SAYSO_ENDPOINT": receiver.url, "SAYSO_TOKEN": TOKEN}
    with Sayso(database) as sayso:
        session = sayso.sessions.create("s")
        session.add_message("assistant", "Sydney.", id="a")
        from_the_library = as_browser(session)
    log = tmp_path / "log"
    with serving(log, "--workers", "2", **variables) as url:
        issued = httpx.post(f"{url}/api/sessions/s/tokens", headers=BACKEND, timeout=60)
        from_a_worker = bearer(issued.json()["token"])
        version = None
        for number in range(20):
            # A new connection each time, so that either worker may get it.
            headers = (from_the_library, from_a_worker)[number % 2]
            body = {"rating": "positive", "note": str(number), "ifVersion": version}
            answer = httpx.put(f"{url}/api/sessions/s/feedback/a", json=body, headers=headers)
            version = answer.json()["version"]
        wait_until(lambda: 20 in receiver.seqs())
    assert sorted(receiver.seqs()) == list(range(21))
    assert TOKEN not in log.read_text()
    with serving(log, **variables) as url:
        listed = httpx.get(f"{url}/api/sessions/s/feedback", headers=from_a_worker, timeout=60)
    assert [item["version"] for item in listed.json()["items"]] == [version]
    postgres.drop_database(database)


def test_workers_ask_an_async_history_about_a_session_that_nobody_made(
    tmp_path, database, receiver
):
    (tmp_path / "shop.py").write_text(
        "async def load_chat(chat_id):\n"
        "    return [{'id': 42, 'role': 'assistant', 'content': f'Hello, {chat_id}.'}]\n"
    )
    options = ("--database", database, "--workers", "2", "--history", "shop:load_chat")
    with serving(tmp_path / "log", *options, SAYSO_ENDPOINT=receiver.url, SAYSO_TOKEN=TOKEN) as url:
        issued = httpx.post(f"{url}/api/sessions/c7/tokens", headers=BACKEND, timeout=60)
        rated = httpx.put(
            f"{url}/api/sessions/c7/feedback/42",
            json={"rating": "positive"},
            headers=bearer(issued.json()["token"]),
            timeout=60,
        )
        assert rated.json()["ownId"] == "42"
        wait_until(lambda: 1 in receiver.seqs())
    assert b"Hello, c7." in receiver.raw


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("shop.load_chat", "module:attribute"),
        ("json:", "module:attribute"),
        ("no_such_module:load_chat", "No module named"),
        ("json:load_chat", "no attribute"),
        ("os:sep", "must be a function"),
        ("shutil:copy", "must be a function"),
    ],
)
def test_a_history_that_cannot_be_used_is_refused_at_the_start(monkeypatch, reference, words):
    monkeypatch.setattr(sys, "path", [*sys.path])
    with pytest.raises(InvalidSettings, match=words):
        load_history(reference)


def test_a_taken_port_or_a_bad_setting_is_a_plain_error(cli, receiver):
    assert "taken" in cli("serve", "--port", receiver.port, status=1).stderr
    assert "module:attribute" in cli("serve", "--history", "shop", status=1).stderr
    refused = cli("serve", "--workers", 2, env={"SAYSO_MODE": "FULL"}, status=1)
    assert refused.stderr.count("invalid-settings") == 1
