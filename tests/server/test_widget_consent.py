"""What the widget shows and says is what leaves, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.server.support import SECRETS, Widget, accessibility_faults, become_visible
from tests.support.receiver import Receiver


@pytest.fixture
def edited(session):
    """The first turn is summarised, the second answered anew, and a third deleted."""
    session.add_message("user", "A private summary of the app", replaces=(1, 5))
    session.add_message("assistant", "", replaces=(7, 7))
    session.add_message("assistant", "It is Lima.")
    secret = session.add_message("user", "my secret")
    session.delete_message(secret.id)
    picture = {"type": "blob", "mime_type": "image/png", "content": "AA=="}
    session.add_message("user", [picture])
    return session


def test_the_preview_has_a_line_for_all_that_goes_and_says_what_stays(
    embed, page, edited, sayso, receiver
):
    embed()
    widget = Widget(page)
    widget.button("Give feedback").click()
    expect(widget.sentence).to_contain_text(
        ", except what was edited away or deleted. That includes hidden messages"
    )
    widget.show_preview()
    expect(widget.preview.locator(".record b")).to_have_text(
        [
            "Stays here, and is not sent",
            "Will be sent",
            "Details that go with your feedback",
            "The working folder's path",
            "The app's instructions",
            "You since summarised",
            "Tool activity × 2 since summarised",
            "The app's technical details",
            "Assistant since summarised",
            "You",
            "Assistant earlier answer",
            "A summary of earlier turns",
            "A note that messages were hidden",
            "Assistant",
            "A note that messages were hidden",
            "You",
        ]
    )
    for text in ("What was edited away or deleted (1 item)", "Attachment: image/png", "reasoning"):
        expect(widget.preview).to_contain_text(text)
    shown = widget.preview.inner_text()
    assert [
        text for text in (*SECRETS.values(), "private summary", "my secret") if text in shown
    ] == []
    assert accessibility_faults(page) == []
    widget.note.fill("Slow.")
    widget.submit()
    assert sayso.flush()
    assert receiver.seqs() == [*range(11), 12, 13, 14]


def test_the_chinese_sentence_speaks_of_hidden_messages_and_of_what_stays(embed, edited):
    widget = embed(lang="zh")
    widget.button("回答得好").click()
    expect(widget.sentence).to_contain_text("但不含已改掉或删除的内容。其中包括已隐藏的消息")


def test_a_sentence_that_grows_while_submit_waits_is_agreed_to_anew(embed, page, edited):
    widget, held = embed(), []
    page.route("**/preview?*", lambda route: held.append(route))
    with page.expect_request("**/preview?*"):
        widget.up.click()
    widget.button("Submit").click()
    held[0].continue_()
    expect(widget.alert).to_contain_text("has changed")
    expect(widget.sentence).to_contain_text("hidden messages")
    assert edited.feedback.list() == []
    widget.submit()
    assert edited.feedback.get("a1").share == "session"


def test_a_policy_that_changes_under_an_open_dialog_asks_again(
    embed, page, open_sayso, sayso, session, receiver
):
    widget = embed()
    with page.expect_response("**/preview?*"):
        widget.down.click()
    widget.note.fill("Wrong city.")
    session.update(max_share="turn")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("has changed")
    expect(widget.dialog.get_by_role("radio")).to_have_count(3)
    expect(widget.sentence).to_contain_text("this exchange")
    with Receiver() as tenant:
        session.update(destination=tenant.url)
        widget.button("Submit").click()
        expect(widget.sentence).to_contain_text(f":{tenant.port}")
        assert session.feedback.list() == []
        widget.submit()
        assert sayso.flush()
        assert open_sayso(endpoint=tenant.url).flush()
        assert (receiver.requests, tenant.seqs()) == ([], [1, 2, 3, 4, 5, 8])
    assert session.feedback.get("a1").note == "Wrong city."


def test_an_open_page_follows_the_policy(embed, page, sayso, session, receiver):
    session.feedback.put("a1", "positive")
    assert sayso.flush()
    widget = embed()
    widget.button("Edit your feedback").click()
    session.update(max_share="none")
    become_visible(page)
    expect(widget.dialog.get_by_role("radio")).to_have_count(1)
    expect(widget.sentence).to_contain_text(
        f"withdraws it will be sent to 127.0.0.1:{receiver.port}"
    )
    expect(Widget(page).element.locator(".remark")).to_be_hidden()
    widget.submit()
    assert sayso.flush()
    assert receiver.records[-1].type == "feedback/message-delete"
