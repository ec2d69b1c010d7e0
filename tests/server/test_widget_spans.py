"""An app's spans in the widget's preview, in Chromium."""

import pytest
from opentelemetry.trace import StatusCode
from playwright.sync_api import expect

from tests.server.support import MARKUP, accessibility_faults
from tests.spans.app import App, history


@pytest.fixture
def session(sayso):
    """Two traced turns. The second, which the first widget rates, has a step that failed."""
    app = App.on(sayso, attributes=["app.banner"])
    with app.request():
        app.call(history("Do otters swim?"), "They do.", {"app.arm": "control"})
    with app.request(attributes={"app.banner": MARKUP}):
        with app.span("lookup", {"app.region": "frankfurt", "app.query": "owls"}) as failing:
            failing.set_status(StatusCode.ERROR)
        prompt = history("Do otters swim?", "They do.", "And owls?")
        app.call(prompt, "No.", {"output.value": '{"id": "a1"}'})
    return sayso.sessions.get("s1")


def test_each_span_opens_and_goes_with_a_message_that_is_left_out(embed, page, sayso, receiver):
    widget, held = embed(full_preview=True), []
    widget.down.click()
    expect(widget.sentence).to_contain_text("The app's trace goes too")
    widget.show_preview()
    traces = widget.preview.locator(".trace")
    expect(traces.locator("b")).to_have_text([f"The app's trace: {n} steps" for n in (2, 3)])
    for name in ("request", "lookup failed"):
        traces.last.locator("summary", has_text=name).press("Enter")
    for words in (f"app.banner: {MARKUP}", "app.region: frankfurt", "app.query", "traceId: "):
        expect(traces.last).to_contain_text(words)
    assert accessibility_faults(page) == []

    widget.dialog.get_by_label("Hide words").fill("Frankfurt")
    page.keyboard.press("Enter")
    expect(traces.last.get_by_text("app.region: [REDACTED:masked]")).to_be_visible()

    page.route("**/preview", lambda route: held.append(route), times=1)
    widget.button("Leave out: You, “Do otters swim?”").click()
    expect(traces.locator("b")).to_have_text(["The app's trace: 3 steps"])
    expect(widget.button("Submit")).to_be_disabled()
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(widget.dialog.locator(".spoken")).to_contain_text("1 message left out")
    expect(traces.locator("b")).to_have_text(["The app's trace: 3 steps"])
    widget.submit()
    assert sayso.flush()
    names = [record.data["name"] for record in receiver.records if record.type == "otel/span"]
    assert sorted(names) == ["chat zoo-1", "lookup", "request"]
    assert [word for word in (b"control", b"frankfurt") if word in receiver.raw] == []
    assert page.evaluate("window.ran") is None


def test_a_default_token_is_told_that_spans_go_and_is_shown_none(embed, page):
    widget, replies = embed(lang="zh"), []
    page.on("response", lambda reply: "/preview" in reply.url and replies.append(reply))
    widget.button("回答得不好").click()
    expect(widget.sentence).to_contain_text("应用的追踪记录也会发送")
    widget.button("查看将要发送的内容").click()
    line = "应用追踪记录中的一个步骤：耗时和技术信息 × {}"
    expect(widget.preview.locator(".trace")).to_have_text([line.format(2), line.format(3)])
    assert not any(word in reply.text() for reply in replies for word in ("lookup", "frankfurt"))
    widget.button("排除：助手，“No.”").click()
    expect(widget.preview.locator(".trace")).to_have_text([line.format(2)])
    widget.button("恢复：助手").click()
    expect(widget.preview.locator(".trace")).to_have_count(2)


def test_a_person_is_told_that_a_turn_may_only_seem_edited(embed, sayso):
    App.on(sayso).turn("Do otters swim?", "They do.", "And newts?", "Yes.")
    widget = embed()
    widget.down.click()
    expect(widget.sentence).to_contain_text("if the app did not pass them to the model")
