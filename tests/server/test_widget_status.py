"""Every state that the widget shows is true: with slow and lost replies, and a second tab."""

import pytest
from playwright.sync_api import expect

from sayso import Rule, clock
from sayso.server import issue_token
from tests.server.support import Widget, accessibility_faults, become_visible, lose_one_reply
from tests.support.receiver import partial_success


def flush_into_rejection(sayso, receiver):
    receiver.answer = lambda request: partial_success(len(request.records))
    assert sayso.flush()
    receiver.answer = lambda request: None


def test_a_rejected_rating_says_so_and_is_sent_again_as_previewed(
    embed, page, sayso, session, receiver
):
    session.feedback.put("a1", "negative", rater="ada", through_seq=5)
    widget = embed(rater="ada")
    expect(widget.state).to_have_text("Waiting to send")
    flush_into_rejection(sayso, receiver)
    expect(widget.state).to_have_text("Not sent")
    widget.button("Send again").click()
    expect(widget.dialog).to_contain_text("rejected")
    expect(widget.sentence).to_contain_text(f"will be sent to 127.0.0.1:{receiver.port}")
    widget.show_preview()
    expect(widget.preview).to_contain_text("Sydney.")
    expect(widget.preview).not_to_contain_text("Lima.")
    assert accessibility_faults(page) == []
    assert sayso.status().waiting == ()
    lose_one_reply(page, "**/resend")
    widget.button("Send").click()
    expect(widget.alert).to_contain_text("could not be reached")
    widget.button("Send").click()
    expect(widget.dialog).to_have_count(0)
    expect(widget.down).to_be_visible()
    assert sayso.flush()
    expect(widget.state).to_have_text("Sent")
    expect(widget.button("Send again")).to_have_count(0)
    assert receiver.seqs() == [*range(6), 8]


def test_an_expired_remark_was_not_sent_and_is_offered_again(
    embed, page, open_sayso, session, receiver, monkeypatch
):
    host = open_sayso(grant_ttl=60)
    host.sessions.get("s1").feedback.record("Slow.", share="feedback")
    embed(host)
    widget = Widget(page)
    expect(widget.state).to_have_text("Waiting to send")
    later = clock.now() + 61_000
    monkeypatch.setattr(clock, "now", lambda: later)
    expect(widget.state).to_have_text("Not sent")
    host.sessions.get("s1").feedback.record("Later.", share="feedback")
    assert host.flush()
    page.reload()
    expect(widget.element).to_contain_text("Some earlier feedback was not sent")
    widget.button("Send again").click()
    expect(widget.dialog).to_contain_text("expired")
    widget.button("Send").click()
    expect(widget.dialog).to_have_count(0)
    assert host.flush()
    assert [record.data["text"] for record in receiver.records] == ["Later.", "Slow."]


def test_partly_sent_saved_and_cancelled_are_told_apart(embed, page, open_sayso, session):
    host = open_sayso(redact=[Rule("picky", lambda record: None if record.seq == 1 else record)])
    host.sessions.get("s1").feedback.put("a1", "positive", share="turn")
    assert host.flush()
    open_sayso(mode="DISABLED").sessions.get("s1").feedback.put("a2", "positive", share="turn")
    session.feedback.record("Slow.")
    session.update(max_share="turn")
    embed()
    states = page.locator("sayso-feedback .state")
    expect(states).to_have_text(["Partly sent", "Saved, not sent", "Sending was cancelled"])
    expect(page.get_by_role("button", name="Send again")).to_have_count(2)
    embed(max_share="feedback")
    expect(states.first).to_have_text("Partly sent")
    expect(page.get_by_role("button", name="Send again")).to_have_count(0)


def test_a_remark_that_is_retried_after_a_lost_reply_is_saved_once(embed, page, session):
    embed()
    widget = Widget(page)
    widget.button("Give feedback").click()
    widget.note.fill("Slow.")
    lose_one_reply(page, "**/remarks")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("could not be reached")
    widget.submit()
    expect(widget.state).to_have_text("Waiting to send")
    assert [event.data for event in session.events(after_seq=7)] == [{"text": "Slow."}]


@pytest.mark.parametrize(("note", "events"), [("Wrong city.", 1), ("It is Canberra.", 2)])
def test_a_rating_that_is_retried_after_a_lost_reply_is_no_conflict(
    embed, page, session, note, events
):
    widget = embed()
    page.evaluate("seen = []; addEventListener('sayso-change', (e) => seen.push(e.detail.action))")
    widget.down.click()
    widget.note.fill("Wrong city.")
    lose_one_reply(page, "**/feedback/a1")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("could not be reached")
    expect(widget.state).to_have_text("Waiting to send")
    widget.note.fill(note)
    widget.submit()
    assert page.evaluate("seen") == ["put"]
    assert (session.feedback.get("a1").note, len(session.events(after_seq=7))) == (note, events)


def test_a_withdrawal_is_followed_through_a_lost_reply_and_a_rejection(
    embed, page, sayso, session, receiver
):
    session.feedback.put("a1", "positive")
    assert sayso.flush()
    widget = embed()
    expect(widget.state).to_have_text("Sent")
    lose_one_reply(page, "**/feedback/a1?*")
    widget.up.click()
    expect(widget.element).to_contain_text("Rating withdrawn. The withdrawal is waiting")
    flush_into_rejection(sayso, receiver)
    expect(widget.element).to_contain_text("could not be sent")
    widget.button("Send again").click()
    expect(widget.element).to_contain_text("is waiting")
    assert sayso.flush()
    assert receiver.records[-1].type == "feedback/message-delete"


def test_an_edit_does_not_inherit_sent_while_the_status_is_slow_or_lost(
    embed, page, sayso, session
):
    session.feedback.put("a1", "positive")
    assert sayso.flush()
    widget, held = embed(), []
    expect(widget.state).to_have_text("Sent")
    page.route(
        "**/sharing*", lambda route: held.append(route) if len(held) < 2 else route.continue_()
    )
    with page.expect_request("**/sharing*"):
        become_visible(page)
    widget.down.click()
    before_the_edit = held[0].fetch()
    with page.expect_request("**/sharing*"):
        widget.submit()
    with page.expect_response("**/sharing*"):
        held[0].fulfill(response=before_the_edit)
    expect(widget.state).to_have_text("Saved")
    expect(widget.down).to_have_attribute("aria-pressed", "true")
    held[1].abort()
    expect(widget.state).to_have_text("Waiting to send")


def test_an_idle_tab_learns_on_becoming_visible_and_while_something_waits(
    embed, page, sayso, session, receiver
):
    idle = embed()
    tab = page.context.new_page()
    tab.goto(page.url)
    busy = Widget(tab, "a1")
    busy.up.click()
    busy.submit()
    expect(idle.state).to_have_text("")
    become_visible(page)
    expect(idle.state).to_have_text("Waiting to send")
    busy.down.click()
    busy.submit()
    expect(idle.down).to_have_attribute("aria-pressed", "true")
    assert sayso.flush()
    expect(idle.state).to_have_text("Sent")

    busy.button("Revoke sharing").click()
    busy.button("Revoke").click()
    expect(busy.element).to_contain_text("waiting to be sent")
    become_visible(page)
    expect(idle.state).to_have_text("Private")
    flush_into_rejection(sayso, receiver)
    expect(busy.element).to_contain_text("refused the request to erase")
    expect(tab.get_by_role("button", name="Revoke sharing")).to_have_count(1)


def test_an_idle_tab_whose_token_has_expired_says_so_until_it_is_renewed(
    embed, page, session, monkeypatch
):
    session.feedback.put("a1", "positive", share="none")
    widget = embed()
    expect(widget.state).to_have_text("Private")
    session.feedback.put("a2", "positive", share="none")
    later = clock.now() + 7_200_000
    monkeypatch.setattr(clock, "now", lambda: later)
    become_visible(page)
    expect(widget.element).to_contain_text("expired")
    widget.element.evaluate("(e, token) => e.setAttribute('token', token)", issue_token(session))
    expect(Widget(page, "a2").state).to_have_text("Private")
    expect(widget.element).not_to_contain_text("expired")
