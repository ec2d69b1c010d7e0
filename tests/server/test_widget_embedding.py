"""The widget as a part of someone else's page, in Chromium."""

from importlib.resources import files

import pytest
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from playwright.sync_api import expect

from sayso.server import create_app, issue_token
from tests.server.support import MARKUP, Widget, accessibility_faults


def test_the_widgets_of_a_session_share_one_list_request(embed, page, session):
    session.add_message("assistant", "A third.", id="a3")
    session.feedback.put("a3", "positive", share="none")
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    embed().element.evaluate(
        """(first, token) => {
            const late = first.cloneNode();
            late.setAttribute("message", "a3");
            late.setAttribute("token", token);
            first.after(late);
        }""",
        issue_token(session),
    )
    expect(Widget(page, "a3").state).to_have_text("Private")
    asked = [url.rpartition("/")[2].partition("?")[0] for url in urls if "/api/" in url]
    assert asked == ["feedback", "sharing"]


def test_another_raters_widget_on_the_page_has_its_own_state(embed, page, session):
    session.feedback.put("a1", "positive", rater="ada")
    session.feedback.put("a2", "positive", rater="ada")
    mine, theirs = embed(rater="ada"), Widget(page, "a2")
    expect(theirs.up).to_have_attribute("aria-pressed", "true")
    token = issue_token(session, rater="bob")
    theirs.element.evaluate("(e, token) => e.setAttribute('token', token)", token)
    expect(theirs.up).to_have_attribute("aria-pressed", "false")
    expect(mine.up).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("api", ["", "/feedback/", "/feedback/api"])
def test_api_may_name_the_mount_its_api_or_nothing(embed, session, api):
    session.feedback.put("a1", "positive")
    expect(embed(api=api).up).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("is_allowed", [True, False])
def test_it_works_from_another_origin_only_if_that_is_allowed(
    sayso, session, run_app, page, is_allowed
):
    site = FastAPI()
    site.get("/")(lambda: HTMLResponse(html))
    origin = run_app(site)
    host = run_app(create_app(sayso, allowed_origins=[origin] if is_allowed else []))
    html = (
        f'<script src="{host}/widget.js"></script><sayso-feedback api="{host}" session="s1" '
        f'message="a1" token="{issue_token(session)}"></sayso-feedback>'
    )
    page.goto(origin)
    widget = Widget(page, "a1")
    if is_allowed:
        widget.up.click()
        widget.submit()
        assert session.feedback.get("a1").rating == "positive"
    else:
        expect(widget.element).to_contain_text("could not be reached")


def test_each_change_is_a_dom_event(embed, page):
    widget = embed()
    page.evaluate("seen = []; addEventListener('sayso-change', (e) => seen.push(e.detail))")
    widget.up.click()
    widget.submit()
    widget.up.click()
    widget.button("Revoke sharing").click()
    widget.button("Revoke").click()
    expect(widget.element).to_contain_text("Revoked.")
    put, delete, revoke = page.evaluate("seen")
    assert (put["action"], put["messageId"], put["item"]["rating"]) == ("put", "a1", "positive")
    assert delete == {"action": "delete", "sessionId": "s1", "messageId": "a1", "item": None}
    assert revoke["action"] == "revoke"


def test_a_draft_survives_the_element_being_moved(embed, session):
    widget = embed()
    widget.down.click()
    widget.note.fill("Wrong city.")
    widget.element.evaluate("(element) => document.body.append(element)")
    expect(widget.element.locator("dialog:modal")).to_be_visible()
    widget.submit()
    assert session.feedback.get("a1").note == "Wrong city."


def test_markup_in_every_text_field_stays_text(embed, page, session):
    session.add_message("user", MARKUP)
    session.append(MARKUP, {MARKUP: MARKUP})
    widget = embed(full_preview=True)
    widget.down.click()
    widget.note.fill(MARKUP)
    widget.correction.fill(MARKUP)
    session.feedback.put("a1", "positive", note=MARKUP)
    widget.show_preview()
    expect(widget.preview).to_contain_text(MARKUP)
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text(MARKUP)
    expect(widget.element.locator("img, script, a")).to_have_count(0)
    widget.submit()
    widget.button("Edit your feedback").click()
    expect(widget.note).to_have_value(MARKUP)
    expect(widget.correction).to_have_value(MARKUP)
    assert page.evaluate("window.ran") is None


def test_it_works_by_keyboard_alone_and_keeps_its_keys_from_the_page(embed, page, session):
    widget = embed()
    page.evaluate("keys = []; addEventListener('keydown', (event) => keys.push(event.key))")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(widget.note).to_be_focused()
    page.keyboard.type("No.")
    for key in ("Shift+Tab", "Space", "Tab", "Tab", "Tab", "ArrowUp", "Control+Enter"):
        page.keyboard.press(key)
    expect(widget.dialog).to_have_count(0)
    expect(widget.down).to_be_focused()
    item = session.feedback.get("a1")
    assert (item.rating, item.note, item.category, item.share) == (
        "negative",
        "No.",
        "other",
        "turn",
    )
    assert page.evaluate("keys") == ["Tab", "Tab", "Enter"]
    page.keyboard.press("Space")
    expect(widget.down).to_have_attribute("aria-pressed", "false")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_fault_in_any_state(embed, page, session, scheme):
    session.feedback.put("a1", "negative", category="other")
    page.emulate_media(color_scheme=scheme)
    widget = embed(style=":root { color-scheme: light dark; background: Canvas }")
    expect(widget.state).to_have_text("Waiting to send")
    assert accessibility_faults(page) == []
    widget.button("Edit your feedback").click()
    surface = {"light": "rgb(255, 255, 255)", "dark": "rgb(28, 28, 36)"}[scheme]
    expect(widget.dialog).to_have_css("background-color", surface)
    widget.note.fill("x" * 9000)
    widget.button("Submit").click()
    widget.show_preview()
    expect(widget.preview).to_contain_text("Lima.")
    assert accessibility_faults(page) == []
    widget.dialog.get_by_role("button", name="Revoke sharing").click()
    assert accessibility_faults(page) == []


def test_on_a_small_phone_the_sentence_and_submit_are_always_in_view(embed, page):
    page.set_viewport_size({"width": 320, "height": 480})
    widget = embed()
    widget.down.click()
    widget.show_preview()
    expect(widget.preview).to_contain_text("Lima.")
    expect(widget.sentence).to_be_in_viewport(ratio=1)
    expect(widget.button("Submit")).to_be_in_viewport(ratio=1)
    assert widget.dialog.locator(".body").evaluate("(e) => e.scrollWidth <= e.clientWidth")


def test_css_variables_theme_it(embed):
    widget = embed(style=":root { --sayso-accent: rgb(0, 100, 0); --sayso-radius: 0px }")
    widget.up.click()
    expect(widget.button("Submit")).to_have_css("background-color", "rgb(0, 100, 0)")
    expect(widget.button("Submit")).to_have_css("border-radius", "0px")


def test_it_speaks_chinese_on_a_chinese_page(embed):
    widget = embed(lang="zh-CN")
    widget.button("回答得不好").click()
    expect(widget.sentence).to_contain_text("整个对话将发送到 127.0.0.1")
    widget.button("提交").click()
    expect(widget.state).to_have_text("等待发送")


def test_both_languages_have_every_phrase(page):
    source = (files("sayso.server") / "widget" / "words.js").read_text("utf-8")
    shape = "JSON.stringify(words, (_, value) => typeof value == 'object' ? value : typeof value)"
    script = f"() => {{ {source}; return Object.values(WORDS).map((words) => {shape}) }}"
    english, chinese = page.evaluate(script)
    assert english == chinese
