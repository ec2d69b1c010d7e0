from contextlib import ExitStack

import pytest
from fastapi import FastAPI, Response
from fastapi.testclient import TestClient
from markupsafe import Markup

from sayso.server import create_app, issue_token
from sayso.web.serving import serve_in_thread
from tests.server.support import BACKEND, SECRETS, TOKEN, Widget


@pytest.fixture
def database(tmp_path):
    """SQLite alone. A test that is about the database asks for `new_database`."""
    return str(tmp_path / "host.db")


@pytest.fixture
def session(sayso):
    """Two turns, at seqs 1 to 5 and 6 to 7, with the app's secrets in and around the first."""
    made = sayso.sessions.create("s1", cwd=SECRETS["cwd"])
    made.add_message("system", SECRETS["system"])
    made.add_message("user", "Capital of Australia? Reply to ada@example.org")
    call = {"type": "tool_call", "id": "c", "name": "look_up", "arguments": SECRETS["arguments"]}
    made.add_message("assistant", [call])
    made.add_message("tool", [{"type": "tool_call_response", "response": SECRETS["result"]}])
    made.append("app/trace", {"detail": SECRETS["trace"]})
    parts = [
        {"type": "reasoning", "content": SECRETS["reasoning"]},
        {"type": "text", "content": "Sydney.", "annotation": SECRETS["annotation"]},
    ]
    made.add_message("assistant", parts, id="a1", model="some-model")
    made.add_message("user", "And of Peru?")
    made.add_message("assistant", "Lima.", id="a2")
    return made


@pytest.fixture
def api(sayso):
    """A client of `/api/sessions` that sends the backend's token unless told otherwise."""
    app = create_app(sayso, token=TOKEN)
    with TestClient(app, base_url="http://localhost/api/sessions", headers=BACKEND) as client:
        yield client


@pytest.fixture
def run_app():
    """Serves an app on a real port until the test ends, and gives its URL."""
    with ExitStack() as running:
        yield lambda app: running.enter_context(serve_in_thread(app))


@pytest.fixture
def page(page):
    """A page on which no script may fail and no CSP rule may be broken."""
    faults = []
    page.context.set_default_timeout(20_000)
    page.context.on("weberror", lambda error: faults.append(error.error))
    page.context.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
    yield page
    assert not faults


@pytest.fixture
def embed(sayso, session, run_app, page):
    """Opens another app's page, under a strict CSP, with a widget for a1, a2 and a remark."""

    def open_page(host=sayso, *, lang="en", style="", api="/feedback", **claims):
        token = issue_token(host.sessions.get("s1"), **claims)
        widget = Markup('<p><sayso-feedback api="{}" session="s1" token="{}" {}></sayso-feedback>')
        messages = (Markup('message="a1"'), Markup('message="a2"'), "")
        html = (
            f'<!doctype html><html lang="{lang}"><meta charset="utf-8"><title>Chat</title>'
            '<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/css">'
            '<script src="/feedback/widget.js"></script><main><h1>Chat</h1>'
            + "".join(widget.format(api, token, message) for message in messages)
        )
        policy = "default-src 'self'; require-trusted-types-for 'script'"
        outer = FastAPI()
        outer.get("/")(
            lambda: Response(html, 200, {"Content-Security-Policy": policy}, "text/html")
        )
        outer.get("/css")(lambda: Response(style, media_type="text/css"))
        outer.mount("/feedback", create_app(host))
        page.goto(run_app(outer))
        return Widget(page, "a1")

    return open_page
