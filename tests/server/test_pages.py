"""The host's own pages."""

import re

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from sayso import Sayso
from sayso.server import create_app, issue_token
from tests.server.support import (
    BACKEND,
    MARKUP,
    SECRETS,
    TOKEN,
    Widget,
    accessibility_faults,
    as_browser,
)


@pytest.fixture
def log_in(sayso, run_app, page):
    outer = FastAPI()
    outer.mount("/local", create_app(sayso, token=TOKEN, pages=True))
    url = run_app(outer)
    return lambda: page.goto(f"{url}/local/login?token={TOKEN}")


@pytest.fixture
def pages(sayso):
    return TestClient(create_app(sayso, token=TOKEN, pages=True), headers=BACKEND)


def test_a_person_logs_in_reads_a_transcript_and_rates_it(log_in, page, sayso, session, receiver):
    session.add_message("assistant", "Use **this**:\n\n```sh\nls -l\n```")
    log_in()
    page.get_by_role("link", name="Capital of Australia?").click()
    expect(page.locator("strong")).to_have_text("this")
    expect(page.locator("pre", has_text="ls -l")).to_be_visible()
    arguments = page.locator("pre", has_text=SECRETS["arguments"])
    expect(arguments).to_be_hidden()
    page.get_by_text("look_up").click()
    expect(arguments).to_be_visible()
    expect(page.locator("sayso-feedback")).to_have_count(4)
    widget = Widget(page, "a1")
    widget.down.click()
    widget.submit()
    assert sayso.flush()
    assert receiver.seqs() == list(range(10))
    page.get_by_role("link", name="Sessions").click()
    expect(page.get_by_text("1 rating")).to_be_visible()


def test_no_text_runs_as_markup_or_loads_an_image(log_in, page, sayso):
    session = sayso.sessions.create(MARKUP, cwd=MARKUP)
    for role in ("system", "user", "tool"):
        session.add_message(role, MARKUP)
    parts = [
        {"type": "text", "content": MARKUP},
        {"type": "tool_call", "name": MARKUP, "arguments": MARKUP},
        {"type": "uri", "modality": "image", "uri": "http://localhost/loaded"},
    ]
    session.add_message("assistant", parts, id=MARKUP, model=MARKUP)
    fork = session.fork(f"fork {MARKUP}")
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    log_in()
    live = page.locator("main").locator("img, script, [onerror], [href^='javascript']")
    expect(live).to_have_count(0)
    page.get_by_role("listitem").first.click()
    page.get_by_role("button", name="Good answer").click()
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_text("Waiting to send")).to_be_visible()
    expect(live).to_have_count(0)
    assert [item.message_id for item in fork.feedback.list()] == [MARKUP]
    assert page.evaluate("window.ran") is None
    assert [url for url in urls if url.endswith("/loaded")] == []


@pytest.mark.parametrize(("scheme", "width"), [("light", 1100), ("dark", 340)])
def test_axe_finds_no_fault_and_nothing_overflows(log_in, page, session, scheme, width):
    session.feedback.put("a1", "positive")
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    log_in()
    assert accessibility_faults(page) == []
    page.get_by_role("listitem").click()
    expect(Widget(page, "a1").state).to_have_text("Waiting to send")
    assert accessibility_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("path", ["/", "/session?id=s1"])
def test_pages_need_the_backends_token_and_have_a_strict_policy(pages, session, path):
    stranger = TestClient(pages.app)
    stranger.get("/login", params={"token": issue_token(session)})
    for headers in ({}, as_browser(session)):
        refused = stranger.get(path, headers=headers)
        assert (refused.status_code, "Australia" in refused.text) == (401, False)
    shown = pages.get(path)
    assert "Australia" in shown.text
    policy = shown.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert not re.search(r"unsafe|https?:|\*", policy)


def test_there_are_no_pages_unless_asked_for(api, session):
    assert api.get("http://localhost/").status_code == 404


def test_a_missing_session_is_a_page_that_says_so(pages):
    for path in ("/session", "/session?id=gone"):
        missing = pages.get(path)
        assert (missing.status_code, "no such session" in missing.text) == (404, True)


def follow(pages, path, pattern):
    """What `pattern` finds on each page, following the links to the next."""
    found = []
    while path:
        html = pages.get(path).text
        found.append(re.findall(pattern, html))
        link = re.search(r'rel="next" href="(.*?)"', html)
        path = link and link[1].replace("&amp;", "&")
    return found


def test_long_lists_and_transcripts_are_paged(new_database):
    with Sayso(new_database()) as sayso:
        pages = TestClient(create_app(sayso, token=TOKEN, pages=True), headers=BACKEND)
        names = [sayso.sessions.create(f"chat-{number}").id for number in range(51)][::-1]
        assert follow(pages, "/", r"id=(chat-\d+)") == [names[:50], names[50:]]
        message = {"role": "user", "parts": [{"type": "text", "content": "Hello"}]}
        events = (("user/message", message | {"id": str(number)}) for number in range(101))
        sayso.sessions.get("chat-0").extend(events)
        seqs = follow(pages, "/session?id=chat-0", r'id="seq-(\d+)"')
        assert seqs == [[str(seq) for seq in range(100)], ["100"]]


def test_hidden_messages_and_summaries_are_marked_as_the_library_sees_them(pages, session):
    session.add_message("assistant", "", replaces=(6, 7))
    session.add_message("user", "Reworded")
    session.add_message("user", "A summary", replaces=(1, 5))
    session.update(destination="https://tenant.example/v1/logs")
    html = pages.get("/session?id=s1").text
    assert re.findall(r'class="badge">(.*?)<', html) == [
        *["since summarised"] * 4,
        *["edited away or deleted"] * 2,
        "summary",
    ]
    assert "Lima." in html
    assert "https://tenant.example/v1/logs" in html
