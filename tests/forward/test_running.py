"""Targets, their credentials and commands, and forwarding from running inboxes."""

import json
import logging
import os
import socket
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from sayso import InvalidInput
from sayso.cli.inbox_forward import commands, mention_targets
from sayso.inbox import Inbox, create_app
from sayso.inbox.forward import ledger, service
from sayso.inbox.forward.addresses import storable
from sayso.inbox.forward.forwarder import Forwarder
from sayso.inbox.schema import forward_targets
from sayso.web.serving import serve_in_thread
from tests.forward.driving import SECRETS, ratings, turns
from tests.forward.stubs import LOSE, Langfuse, Otlp, Phoenix
from tests.inbox.sending import exchange, ingest, post
from tests.support.ports import wait_until

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
SECRET = "Walrus" + "Narwhal" * 3


@pytest.fixture
def forward(database):
    def run(*arguments):
        result = CliRunner().invoke(commands, [*arguments, "--database", database])
        assert result.exit_code == 0, result.exception
        return result.output

    return run


@pytest.fixture
def brisk(monkeypatch):
    monkeypatch.setattr(service, "_LOOK_SECONDS", 0.02)


def stored_bytes(database):
    return b"".join(path.read_bytes() for path in Path(database).parent.glob("*.db*"))


@on_sqlite
def test_a_bad_target_is_refused(inbox):
    usual = {"name": "taken-name", "to": "phoenix", "url": "http://127.0.0.1:1"}
    inbox.forwarding.add(**usual)
    for options in (
        *({"name": "no spaces"}, {"name": "TAKEN_name"}, {"to": "jaeger"}, {"start": "then"}),
        *({"url": f"ftp://{SECRET}"}, {"url": None}),
        *({"project": "a/b"}, {"project": "a", "to": "slack"}),
    ):
        with pytest.raises(InvalidInput) as refusal:
            inbox.forwarding.add(**usual | {"name": "new"} | options)
        assert SECRET not in str(refusal.value)
    assert len(inbox.forwarding.list()) == 1


@on_sqlite
@pytest.mark.parametrize(
    ("kind", "form"),
    [
        ("slack", "http://{place}/{secret}"),
        ("webhook", "http://{place}/hooks/{secret}"),
        ("otlp", "http://{place}/v1/traces?key={secret}"),
        ("phoenix", "http://me:{secret}@{place}"),
    ],
)
def test_a_secret_url_is_used_and_never_stored_shown_or_logged(
    inbox, database, driver, listener, forward, monkeypatch, caplog, kind, form
):
    caplog.set_level(logging.DEBUG)
    url = form.format(place=listener.url.removeprefix("http://"), secret=SECRET)
    monkeypatch.setenv("SAYSO_FORWARD_TEAM_SECRET", SECRETS.get(kind, SECRET))
    said = forward("add", "team", "--to", kind, "--url", url)
    assert "where the inbox runs: set SAYSO_FORWARD_TEAM_URL" in said
    monkeypatch.setenv("SAYSO_FORWARD_TEAM_URL", "http://127.0.0.1:1/")
    assert "to a URL at" in inbox.forwarding.needs("team")
    monkeypatch.setenv("SAYSO_FORWARD_TEAM_URL", url)
    monkeypatch.setenv("SAYSO_FORWARD_TEAM_HEADERS", f"x-key={SECRET}")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-apm=1")
    listener.interfere = lambda request: (307, url.encode(), {"Location": url})
    ingest(inbox, *exchange("s"))
    assert driver.run().last_error == "HTTP 307: redirects are not followed"
    request = listener.requests[0]
    assert request.headers["x-key"] == SECRET
    assert "x-apm" not in request.headers
    basic = request.headers.get("authorization", "").startswith("Basic")
    assert basic or SECRET in f"{request.path}{request.query}"
    said += forward("list") + forward("list", "--json") + forward("remove", "team")
    assert "HTTP 307" in said
    assert "Forwarding to team failed" in caplog.text
    assert SECRET not in said + caplog.text
    assert SECRET.encode() not in stored_bytes(database)


@pytest.mark.parametrize(
    ("kind", "url", "is_secret"),
    [
        ("slack", "http://127.0.0.1:1", False),
        ("slack", "http://localhost:1/hooks/slack", False),
        ("slack", "http://127.0.0.1:1/services/T0/B0/token", True),
        ("slack", "https://chat.example/hooks/token", True),
        ("otlp", "http://127.0.0.1:1/ingest/sayso-feedback-v1/v1/traces", False),
        ("webhook", f"https://ops.example/{SECRET.lower()}", True),
        ("webhook", f"https://ops.example/{'1234' * 5}", True),
        ("webhook", f"https://ops.example/{uuid.UUID(int=7)}", True),
    ],
)
def test_which_urls_are_stored_whole(kind, url, is_secret):
    origin = "/".join(url.split("/")[:3])
    assert storable(kind, url, "UNUSED") == (origin if is_secret else url, is_secret)


@on_sqlite
def test_a_local_slack_url_needs_no_variable(inbox, driver, listener, forward):
    assert "Nothing is sent" not in forward("add", "team", "--to=slack", f"--url={listener.url}/s")
    ingest(inbox, *exchange("s"))
    driver.run()
    assert [request.path for request in listener.requests] == ["/s"]
    inbox.erase("s")
    driver.run()
    assert "It keeps what it got" in forward("remove", "team")


@on_sqlite
def test_an_erasure_says_what_each_target_does_with_it(inbox, listener, capsys):
    for kind in ("phoenix", "otlp", "webhook", "slack"):
        inbox.forwarding.add(kind, to=kind, url=listener.url)
    mention_targets(inbox)
    said = " ".join(capsys.readouterr().err.split())
    for part in ("phoenix keeps its copy", "otlp is only asked", "webhook is told", "slack keeps"):
        assert part in said
    assert said.count("It is unserved now.") == 3


@on_sqlite
def test_adding_names_the_variables_that_a_running_inbox_may_lack(listener, forward, monkeypatch):
    monkeypatch.setenv("SAYSO_FORWARD_HOOK_SECRET", SECRETS["webhook"])
    said = forward("add", "hook", "--to", "webhook", "--url", listener.url)
    assert "needs SAYSO_FORWARD_HOOK_SECRET too" in said


@on_sqlite
def test_the_commands_say_what_a_target_gets_needs_and_keeps(inbox, driver, listener, forward):
    ingest(inbox, *exchange("s", SECRET, SECRET, note=SECRET))
    said = forward("add", "hook", "--to", "webhook", "--url", f"{listener.url}/feedback-events")
    assert all(part in said for part in ("no conversation", "from now", "HOOK_SECRET", "INBOX_URL"))
    said = forward("add", "team", "--to", "otlp", "--url", listener.url)
    assert all(part in said for part in ("cannot delete", "1 session to catch up on"))
    hook, team = map(json.loads, forward("list", "--json").splitlines())
    assert hook["url"] == f"{listener.url}/feedback-events"
    assert (team["state"], team["waiting"]) == ("unserved", 1)
    driver.run()
    with inbox._database.read() as connection:
        for table in ("targets", "sessions", "items"):
            rows = connection.exec_driver_sql(f"SELECT * FROM forward_{table}").all()
            assert rows
            assert SECRET not in repr(rows)
    inbox.erase("s")
    said = forward("remove", "team")
    assert "It keeps what it got." in said
    assert "behind on 1 session" in said
    ingest(inbox, *exchange("t"))
    with Phoenix() as tool:
        driver.add("phoenix", tool.url)
        driver.run()
    assert "1 trace and 1 piece of feedback" in forward("remove", "team")


@on_sqlite
def test_targets_that_hang_or_are_down_hold_up_neither_ingest_nor_another(inbox, listener, brisk):
    release = threading.Event()
    listener.interfere = lambda request: release.wait(60) and None
    with (
        Otlp() as tool,
        socket.socket() as closed,
        serve_in_thread(create_app(inbox)) as url,
        httpx.Client(base_url=url, verify=False) as client,
    ):
        closed.bind(("127.0.0.1", 0))  # so that no other test's server gets the port
        inbox.forwarding.add("hangs", to="otlp", url=listener.url)
        inbox.forwarding.add("down", to="otlp", url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        inbox.forwarding.add("lacking", to="langfuse", url=listener.url)
        inbox.forwarding.add("fine", to="otlp", url=tool.url)
        assert post(client, exchange("a")).status_code == 200
        wait_until(lambda: listener.requests)
        assert post(client, exchange("b")).status_code == 200
        wait_until(lambda: len(tool.scores()) == 2)
        expected = [
            'up{target="down"} 0.0',
            'up{target="lacking"} 0.0',
            'up{target="fine"} 1.0',
            'waiting_sessions{target="hangs"} 2.0',
            'lag_seconds{target="fine"} 0.0',
            'timestamp_seconds{error="no connection could be made",target="down"}',
            'error="set SAYSO_FORWARD_LACKING_SECRET to PUBLIC_KEY:SECRET_KEY"',
        ]
        wait_until(lambda: all(map(client.get("/metrics").text.__contains__, expected)))
        release.set()


def test_one_of_several_workers_serves_a_target_until_it_stops(database, driver, listener, brisk):
    inbox = driver.inbox
    driver.add("slack", listener.url)

    @contextmanager
    def worker():
        with Inbox(database) as own, service.forwarding(own._database, own._journal, None):
            yield

    def rate(*names):
        ingest(inbox, *(record for name in names for record in exchange(name)))
        wait_until(lambda: not inbox.forwarding.list()[0].waiting)

    first = worker()
    first.__enter__()
    rate("a")
    with worker(), worker():
        rate("b", "c", "d")
        first.__exit__(None, None, None)
        rate("e", "f", "g")
    assert len({request.body for request in listener.requests}) == len(listener.requests) == 7


def test_a_worker_that_lost_its_target_sends_nothing(inbox, listener):
    inbox.forwarding.add("team", to="otlp", url=listener.url)
    with inbox._database.write() as connection:
        update = forward_targets.update().values(holder="another").returning(forward_targets)
        row = connection.execute(update).one()
    ingest(inbox, *exchange("s"))
    forwarder = Forwarder(inbox._database, inbox._journal, row, "ours", None)
    with pytest.raises(ledger.NotOurs):
        forwarder.turn()
    forwarder.close()
    assert listener.requests == []


@on_sqlite
def test_a_kill_in_the_middle_of_a_request_repeats_nothing_and_loses_no_erasure(
    database, driver, brisk
):
    inbox = driver.inbox
    ingest(inbox, *exchange("kept"), *exchange("erased", "walrus"))
    command = [sys.executable, "-m", "sayso", "inbox", "serve", "--port=0", "--database", database]
    with Langfuse() as tool:
        driver.add("langfuse", tool.url)
        tool.interfere = lambda request: server.kill() or LOSE
        with subprocess.Popen(command, env=os.environ, stdout=subprocess.DEVNULL) as server:
            try:
                wait_until(tool.spans, 120)
            finally:
                server.kill()
        assert (len(turns(tool)), tool.scores()) == (2, [])
        tool.interfere = lambda request: None
        inbox.erase("erased")
        driver.skip(ledger.LEASE_MS / 1000)
        with service.forwarding(inbox._database, inbox._journal, None):
            wait_until(lambda: not inbox.forwarding.list()[0].waiting)
        assert turns(tool) == [("Why?", "Because.")]
        assert ratings(tool) == [("Because.", "negative", "")]
