"""`sayso demo` in a terminal, and its page in Chromium."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect

from sayso.demo import samples
from sayso.demo.screen import MAX_MESSAGES, MAX_TABS, create_app
from sayso.demo.stage import open_stage
from sayso.web.login import login_link
from sayso.web.serving import serve_in_thread
from tests.web.browsing import assert_accessible, watch

PATIENTLY = {"timeout": 30_000}


@contextmanager
def in_a_terminal(scratch):
    """The real command, stopped as closing its terminal would. Gives the link that it printed."""
    ours, its = pty.openpty()
    command = [sys.executable, "-m", "sayso", "demo", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(scratch), "NO_COLOR": "1"}
    with (
        subprocess.Popen(command, stdin=its, stdout=its, stderr=its, env=environment) as demo,
        open(ours) as terminal,
    ):
        os.close(its)
        try:
            yield next(m[0] for line in terminal if (m := re.search(r"http://[\w.:/?=-]+", line)))
        finally:
            demo.send_signal(signal.SIGHUP)
            demo.wait()
    assert demo.returncode == 0


@contextmanager
def served(*files):
    with open_stage([*map(str, files)], print) as stage, serve_in_thread(create_app(stage)) as url:
        yield login_link(url, stage.token)


def rate(page):
    page.get_by_role("button", name="Bad answer").last.click()
    page.get_by_role("textbox", name="Note").fill("It ignored the tool.")
    page.get_by_role("button", name="Submit").click()


def test_a_newcomer_sees_it_empty_rates_sees_it_arrive_revokes_and_sees_it_go(page, tmp_path):
    seen = watch(page)
    local = page.get_by_role("region", name="On this machine")
    received = page.get_by_role("region", name="What the team has received")
    with in_a_terminal(tmp_path) as link:
        assert httpx.get(httpx.URL(link).join("/")).status_code == 401
        page.goto(link)
        expect(local).to_contain_text(samples.FAKE_KEY)
        expect(received).to_contain_text("0 of 3 conversations")
        assert_accessible(page)

        rate(page)
        expect(received).to_contain_text("It ignored the tool.", **PATIENTLY)
        expect(received).to_contain_text("1 of 3 conversations")
        expect(received.locator("mark.redacted").first).to_have_text("[REDACTED:github-token]")
        expect(received.get_by_text("execute_tool check_token")).to_be_visible()
        assert samples.FAKE_KEY not in received.inner_html()
        assert_accessible(page)

        with page.expect_popup() as opened:
            received.get_by_role("link", name="Review").click()
        expect(opened.value.get_by_role("region", name="Feedback")).to_contain_text("It ignored")
        opened.value.close()
        page.get_by_role("link", name="A weekend trip").click()
        expect(received).to_contain_text("has not left your machine, and neither has its trace")
        expect(local.locator(".waterfall")).to_have_count(2)
        page.get_by_role("link", name="A failing deploy").click()

        page.get_by_role("button", name="Revoke sharing").click()
        page.get_by_role("button", name="Revoke", exact=True).click()
        expect(received).to_contain_text("Erased", **PATIENTLY)
        expect(received).to_contain_text("0 of 3 conversations")
        expect(local).to_contain_text(samples.FAKE_KEY)
        assert list(tmp_path.glob("sayso-demo-*"))
    assert not list(tmp_path.glob("sayso-demo-*"))
    expect(page.get_by_role("alert")).to_contain_text("The demo has stopped", **PATIENTLY)
    assert seen == []


def test_the_page_says_when_do_not_track_turns_sharing_off(page, monkeypatch):
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    with served() as link:
        page.goto(link)
        expect(page.get_by_text("DO_NOT_TRACK is set")).to_be_visible()


def test_many_long_conversations_with_markup_can_be_shown(page, tmp_path):
    markup = "<img src=//a.example onerror=alert(1)>"
    turn = [{"role": "user", "content": markup}, {"role": "assistant", "content": markup}]
    chats = [{"id": f"a/b&{markup}", "messages": turn * (MAX_MESSAGES // 2 + 1)}]
    chats += [{"id": f"c{number}", "messages": turn} for number in range(MAX_TABS)]
    (tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, chats)))
    seen = watch(page)
    with served(tmp_path / "chats.jsonl") as link:
        page.goto(link)
        expect(page.get_by_role("link", name=f"All {MAX_TABS + 1}")).to_be_attached()
        rate(page)
        expect(page.locator("#received")).to_contain_text(markup, **PATIENTLY)
        expect(page.locator("img")).to_have_count(0)
        with page.expect_popup() as opened:
            page.locator("#local").get_by_role("link", name="2 earlier messages").click()
        expect(opened.value.get_by_role("heading", level=1)).to_have_text(markup, **PATIENTLY)
    assert seen == []
