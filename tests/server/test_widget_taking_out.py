"""Leaving messages out and hiding words in the widget, in Chromium."""

from playwright.sync_api import expect

from tests.server.support import Widget, accessibility_faults, lose_one_reply

PERU = "Leave out: You, “And of Peru?”"


def open_preview(widget):
    widget.down.click()
    widget.show_preview()
    return widget


def hide(widget, phrase):
    field = widget.dialog.get_by_label("Hide words")
    field.fill(phrase)
    field.press("Enter")


def leaked(receiver, *words):
    assert receiver.records
    return [word for word in words if word.encode() in receiver.raw]


def test_by_keyboard_and_selection_the_preview_is_what_arrives(embed, page, sayso, receiver):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    widget = open_preview(embed())
    news = widget.dialog.locator(".spoken")
    widget.note.fill("AUSTRALIA has another capital.")
    widget.button(PERU).press("Enter")
    expect(news).to_have_text("The preview is up to date. 1 message left out.")
    expect(widget.sentence).to_contain_text("except what was left out")
    expect(widget.button("Put back: You")).to_be_focused()
    page.keyboard.press("Space")
    expect(widget.button(PERU)).to_be_focused()
    widget.button(PERU).dblclick()
    expect(news).to_contain_text("1 message left out.")
    widget.button("Leave out: Tool activity × 2").click()
    hide(widget, " - ")
    expect(widget.dialog).to_contain_text("Type or select a word first.")
    hide(widget, "australia")
    hide(widget, "Lima")
    expect(widget.preview).not_to_contain_text("Lima")
    widget.button("Stop hiding “Lima”").press("Enter")
    expect(widget.button("Stop hiding “australia”")).to_be_focused()
    expect(news).to_contain_text("3 messages left out, 1 phrase hidden.")
    widget.preview.get_by_text("Sydney.").dblclick(position={"x": 10, "y": 8})
    widget.button("Hide “Sydney”").click()
    expect(news).to_contain_text("2 phrases hidden.")
    assert accessibility_faults(page) == []
    shown = widget.preview.locator(".switchable > p.said").all_inner_texts()
    widget.submit()
    assert sayso.flush()
    parts = [part for record in receiver.records[1:] for part in record.data.get("parts", [])]
    assert shown == [part["content"] for part in parts if part["type"] == "text"]
    assert receiver.seqs() == [0, 1, 4, 5, 7, 8]
    assert leaked(receiver, "Peru", "Australia", "AUSTRALIA", "Sydney", "Lima") == ["Lima"]
    assert [url for url in urls if "ustralia" in url or "Sydney" in url] == []
    widget.button("Edit your feedback").click()
    expect(widget.dialog.locator(".tally")).not_to_contain_text("left out")


def test_nothing_is_sent_from_a_stale_preview(embed, page, sayso, session, receiver):
    widget, held = open_preview(embed()), []
    submit = widget.button("Submit")
    widget.note.fill("Wrong city.")
    expect(widget.preview).to_contain_text("Lima.")

    def hold_pages(route):
        is_terms = route.request.post_data_json["share"] == "none"
        route.continue_() if is_terms else held.append(route)

    def is_page(request):
        return request.method == "POST" and request.post_data_json["share"] == "session"

    page.route("**/preview", hold_pages)
    with page.expect_request(is_page):
        widget.button(PERU).click()
    expect(widget.preview.get_by_text("And of Peru?")).to_be_hidden()
    with page.expect_request(is_page):
        hide(widget, "Lima")
    expect(submit).to_have_attribute("aria-disabled", "true")
    page.keyboard.press("Control+Enter")
    held[1].abort()
    expect(widget.preview).to_contain_text("could not be reached. What you left out or hid is kept")
    with page.expect_event("requestfinished", is_page):
        held[0].continue_()
    submit.click(force=True)
    expect(submit).to_have_attribute("aria-disabled", "true")
    assert session.feedback.list() == []
    page.unroute("**/preview")
    widget.button("Try again").click()
    expect(widget.preview).not_to_contain_text("Lima")

    page.route("**/feedback/a1", lambda route: held.append(route))
    with page.expect_request("**/feedback/a1"):
        submit.click()
    assert widget.preview.evaluate("region => region.parentNode.inert")
    held[-1].continue_()
    expect(widget.dialog).to_have_count(0)
    assert sayso.flush()
    assert leaked(receiver, "Peru", "Lima", "Wrong city.") == ["Wrong city."]


def test_choices_hold_on_every_way_to_sending(embed, page, sayso, session, receiver):
    first = open_preview(embed())
    first.button(PERU).click()
    first.choose("This exchange")
    page.keyboard.press("Escape")
    widget = Widget(page, "a2")
    widget.up.click()
    expect(widget.dialog).to_contain_text("1 message left out.")
    widget.show_preview()
    widget.dialog.get_by_label("Hide words").fill("Sydney")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("You had typed words to hide")
    expect(widget.preview).not_to_contain_text("Sydney")
    widget.show_preview()
    session.feedback.put("a2", "negative", share="none")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("changed elsewhere")
    lose_one_reply(page, "**/feedback/a2")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("could not be reached")
    assert sayso.flush()
    widget.submit()
    assert sayso.flush()
    assert leaked(receiver, "Peru", "Sydney", "Lima") == ["Lima"]
    assert [record.type for record in receiver.records].count("feedback/message-put") == 1


def test_what_another_tab_has_sent_meanwhile_is_too_late(embed, page, sayso, session, receiver):
    page.set_viewport_size({"width": 360, "height": 640})
    widget = embed(lang="zh")
    widget.button("回答得好").click()
    widget.button("查看将要发送的内容").click()
    widget.button("排除：你，“And of Peru?”").click()
    expect(widget.sentence).to_contain_text("但不含已排除的消息")
    expect(widget.dialog.locator(".spoken")).to_contain_text("已排除 1 条消息")
    session.feedback.put("a2", "positive")
    assert sayso.flush()
    widget.button("提交").click()
    expect(widget.dialog.locator(".late")).to_contain_text("此前已经发送")
    assert session.feedback.get("a1") is None
    assert widget.dialog.locator(".body").evaluate("body => body.scrollWidth <= body.clientWidth")
    widget.dialog.get_by_role("button", name="撤销分享").click()
    widget.button("撤销").click()
    expect(widget.element).to_contain_text("已撤销。")
    assert sayso.flush()
    assert receiver.records[-1].type == "feedback/revoke"


def test_sending_again_and_a_private_rating_take_the_choices_along(
    embed, open_sayso, sayso, session, receiver
):
    open_sayso(endpoint=None).sessions.get("s1").feedback.put("a1", "negative", rater="ada")
    widget = embed(rater="ada")
    widget.button("Send again").click()
    widget.show_preview()
    widget.button(PERU).click()
    widget.button("Send").click()
    expect(widget.dialog).to_have_count(0)
    assert sayso.flush()
    assert leaked(receiver, "Peru", "Lima") == ["Lima"]

    session.add_message("user", "I live in Cusco.")
    widget.button("Edit your feedback").click()
    widget.show_preview()
    hide(widget, "Cusco")
    expect(widget.dialog.locator(".late")).to_contain_text("ask whoever runs this app")
    expect(widget.button("Revoke sharing")).to_have_count(0)
    widget.choose("Keep it private")
    widget.submit()
    session.feedback.record("Slow.")
    assert sayso.flush()
    assert leaked(receiver, "Cusco", "I live in") == ["I live in"]
