"""Rating, editing, withdrawing and revoking, in Chromium."""

import pytest
from playwright.sync_api import expect

from sayso import clock
from sayso.server import issue_token
from tests.server.support import SECRETS, Widget


def test_nothing_is_stored_before_submit(embed, session):
    widget = embed()
    widget.down.click()
    widget.note.fill("Wrong city.")
    widget.show_preview()
    expect(widget.preview).to_contain_text("Sydney.")
    widget.button("Cancel").click()
    expect(widget.down).to_have_attribute("aria-pressed", "false")
    assert (session.feedback.list(), len(session.events())) == ([], 8)


def test_a_rating_is_sent_survives_a_reload_and_is_edited_with_its_note(
    embed, page, sayso, session
):
    widget = embed(rater="ada")
    widget.down.click()
    widget.button("Result").click()
    widget.note.fill("  Wrong city.\n")
    widget.correction.fill("Canberra.")
    widget.choose("This exchange")
    widget.submit()
    expect(widget.state).to_have_text("Waiting to send")
    assert sayso.flush()
    expect(widget.state).to_have_text("Sent")

    page.reload()
    expect(widget.down).to_have_attribute("aria-pressed", "true")
    widget.button("Edit your feedback").click()
    expect(widget.note).to_have_value("  Wrong city.\n")
    page.keyboard.press("Escape")
    widget.up.click()
    widget.submit()
    expect(widget.down).to_have_attribute("aria-pressed", "false")
    [item] = session.feedback.list()
    assert (item.rating, item.note, item.correction) == ("positive", "  Wrong city.\n", "Canberra.")
    assert (item.category, item.share, item.rater) == ("task-result", "turn", "ada")


def test_an_untouched_note_keeps_its_line_ends(embed, session):
    item = session.feedback.put("a1", "negative", note="one\r\ntwo")
    widget = embed()
    widget.button("Edit your feedback").click()
    widget.submit()
    assert session.feedback.list() == [item]


@pytest.mark.parametrize(
    ("choice", "sentence", "seqs"),
    [
        ("Keep it private", "Nothing will be sent", []),
        ("Send only my feedback", "Only your feedback will be sent to HOST", [8]),
        ("This exchange", "this exchange will be sent to HOST", [1, 2, 3, 4, 5, 8]),
        ("The whole conversation", "conversation so far will be sent to HOST", list(range(9))),
    ],
)
def test_each_choice_sends_what_its_sentence_says(embed, sayso, receiver, choice, sentence, seqs):
    widget = embed()
    widget.up.click()
    widget.choose(choice)
    expect(widget.sentence).to_contain_text(sentence.replace("HOST", f"127.0.0.1:{receiver.port}"))
    widget.submit()
    assert sayso.flush()
    assert receiver.seqs() == seqs
    expect(widget.state).to_have_text("Sent" if seqs else "Private")


def test_it_says_when_sharing_is_off(embed, open_sayso):
    widget = embed(open_sayso(mode="DISABLED"))
    widget.up.click()
    expect(widget.sentence).to_contain_text("Sharing is off")
    widget.show_preview()
    expect(widget.preview).to_have_text("Nothing will be sent.")
    widget.submit()
    expect(widget.state).to_have_text("Saved, not sent")


def test_it_offers_only_what_the_token_allows(embed, page, session):
    session.feedback.put("a1", "positive", rater="ada", share="session")
    widget = embed(rater="ada", max_share="feedback")
    widget.button("Edit your feedback").click()
    expect(widget.dialog.get_by_role("radio")).to_have_count(2)
    expect(widget.dialog.get_by_role("radio", name="Send only my feedback")).to_be_checked()
    expect(widget.button("Revoke sharing")).to_have_count(0)
    embed(max_share="none", can_revoke=False).up.click()
    expect(widget.dialog.get_by_role("radio")).to_have_count(1)
    expect(Widget(page).element.locator("button:visible")).to_have_count(0)


def test_what_is_said_after_the_preview_stays_home(embed, sayso, session, receiver):
    widget = embed()
    widget.down.click()
    widget.show_preview()
    expect(widget.preview.locator("mark")).to_have_text("[REDACTED:email]")
    expect(widget.preview).to_contain_text("The app's instructions")
    assert "of the app" not in widget.preview.inner_text()
    session.add_message("user", "said later")
    widget.choose("This exchange")
    expect(widget.preview).not_to_contain_text("Lima.")
    widget.choose("The whole conversation")
    expect(widget.preview).to_contain_text("Lima.")
    widget.submit()
    assert sayso.flush()
    assert receiver.seqs() == [*range(8), 9]


def test_a_full_preview_shows_everything_however_long(embed, session):
    session.extend(("app/step", {"number": number}) for number in range(100))
    session.add_message("user", "x " * 15_000 + "the very end")
    widget = embed(full_preview=True)
    widget.down.click()
    widget.show_preview()
    widget.button("Show more").click()
    widget.preview.get_by_role("button", name="Show the other").click()
    for text in (*SECRETS.values(), "the very end"):
        expect(widget.preview).to_contain_text(text)


def test_nothing_is_submitted_without_a_bound(embed, page, session):
    widget = embed()
    page.route("**/preview*", lambda route: route.abort())
    widget.down.click()
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("could not be reached")
    assert session.feedback.list() == []


def test_pressing_again_withdraws_and_sends_no_more_conversation(embed, sayso, session, receiver):
    session.feedback.put("a1", "positive")
    assert sayso.flush()
    session.add_message("user", "said later")
    widget = embed()
    expect(widget.up).to_have_attribute("aria-pressed", "true")
    widget.up.dblclick()
    expect(widget.element).to_contain_text("Rating withdrawn.")
    expect(widget.dialog).to_have_count(0)
    assert sayso.flush()
    assert receiver.seqs() == [*range(9), 10]
    assert receiver.records[-1].type == "feedback/message-delete"


def test_revoking_asks_first_and_makes_every_rating_private(embed, page, sayso, session, receiver):
    for message_id in ("a1", "a2"):
        session.feedback.put(message_id, "positive")
    assert sayso.flush()
    widget, other = embed(), Widget(page, "a2")
    widget.button("Revoke sharing").click()
    widget.button("Cancel").click()
    assert session.events()[-1].type != "feedback/revoke"
    widget.button("Revoke sharing").click()
    widget.button("Revoke").click()
    expect(other.state).to_have_text("Private")
    expect(widget.element).to_contain_text("waiting to be sent")
    assert sayso.flush()
    expect(widget.element).to_contain_text(f"Erasure requested from 127.0.0.1:{receiver.port}")
    assert receiver.records[-1].type == "feedback/revoke"
    other.up.click()
    expect(other.element).to_contain_text("Rating withdrawn.")


def test_a_remark_cannot_be_blank_or_private_and_a_double_click_saves_it_once(embed, page, session):
    embed()
    widget = Widget(page)
    widget.button("Give feedback").dblclick()
    expect(widget.dialog.get_by_role("radio")).to_have_count(3)
    widget.button("Submit").click()
    expect(widget.alert).to_have_text("Write something first.")
    widget.note.fill("Slow today.")
    widget.button("Submit").dblclick()
    expect(widget.state).to_have_text("Waiting to send")
    assert [event.data for event in session.events(after_seq=7)] == [{"text": "Slow today."}]


def test_the_notes_limit_is_counted_in_bytes(embed, open_sayso, session):
    widget = embed(open_sayso(max_note_bytes=9))
    widget.down.click()
    widget.note.fill("汉字汉字")
    expect(widget.dialog).to_contain_text("12 / 9 bytes")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("too long")
    widget.note.fill("汉字汉")
    widget.submit()
    assert session.feedback.get("a1").note == "汉字汉"


def test_two_tabs_in_conflict_show_the_winner_and_lose_no_draft(embed, page, session):
    first = embed()
    tab = page.context.new_page()
    tab.goto(page.url)
    second = Widget(tab, "a1")
    second.down.click()
    second.note.fill("From the second tab.")
    first.up.click()
    first.note.fill("From the first tab.")
    for widget in (first, second):
        widget.choose("Keep it private")  # while something waited, the tabs would keep up
    first.submit()

    second.button("Submit").click()
    expect(second.alert).to_contain_text("changed elsewhere")
    expect(second.alert).to_contain_text("From the first tab.")
    expect(second.up).to_have_attribute("aria-pressed", "true")
    assert session.feedback.get("a1").rating == "positive"
    second.submit()

    first.up.click()
    expect(first.element).to_contain_text("changed elsewhere")
    expect(first.down).to_have_attribute("aria-pressed", "true")
    assert session.feedback.get("a1").note == "From the second tab."


def test_a_failed_save_keeps_the_draft(embed, page, session):
    widget = embed()
    page.route("**/feedback/a1", lambda route: route.fulfill(status=502, body="<h1>Down"), times=1)
    widget.down.click()
    widget.note.fill("Wrong city.")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("still here")
    expect(widget.down).to_have_attribute("aria-pressed", "false")
    widget.submit()
    assert session.feedback.get("a1").note == "Wrong city."


def test_a_renewed_token_saves_the_draft_that_an_expired_one_could_not(
    embed, page, session, monkeypatch
):
    widget = embed()
    page.evaluate("addEventListener('sayso-error', (event) => window.code = event.detail.code)")
    widget.down.click()
    widget.note.fill("Wrong city.")
    later = clock.now() + 7_200_000
    monkeypatch.setattr(clock, "now", lambda: later)
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("expired")
    assert page.evaluate("code") == "token-expired"
    widget.element.evaluate("(e, token) => e.setAttribute('token', token)", issue_token(session))
    widget.submit()
    assert session.feedback.get("a1").note == "Wrong city."


def test_a_failed_load_says_so_and_can_be_tried_again(embed, page, session):
    session.feedback.put("a1", "positive")
    page.route("**/s1/feedback", lambda route: route.abort())
    widget = embed()
    expect(widget.element).to_contain_text("could not be reached")
    page.unroute("**/s1/feedback")
    widget.button("Try again").click()
    expect(widget.up).to_have_attribute("aria-pressed", "true")


def test_making_a_shared_rating_private_says_that_a_notice_goes(embed, sayso, session, receiver):
    session.feedback.put("a1", "positive", note="Good.")
    assert sayso.flush()
    widget = embed()
    widget.button("Edit your feedback").click()
    widget.choose("Keep it private")
    widget.show_preview()
    expect(widget.sentence).to_contain_text("Only a notice that withdraws it will be sent to 127.")
    expect(widget.preview).to_contain_text("Only the notice.")
    widget.submit()
    assert sayso.flush()
    assert [record.type for record in receiver.records[9:]] == ["feedback/message-delete"]
    widget.button("Edit your feedback").click()
    expect(widget.sentence).to_contain_text("Nothing will be sent.")


@pytest.mark.parametrize(("choice", "goes"), [("This exchange", True), ("only my feedback", False)])
def test_the_preview_says_when_the_working_folder_goes(embed, page, sayso, receiver, choice, goes):
    embed()
    widget = Widget(page, "a2")
    widget.up.click()
    widget.choose(choice)
    widget.show_preview()
    expect(widget.preview).to_contain_text("working folder" if goes else "No part of the conv")
    expect(widget.preview).not_to_contain_text(SECRETS["cwd"])
    widget.submit()
    assert sayso.flush()
    assert any("session.cwd" in record.attributes for record in receiver.records) == goes


def test_a_choice_that_changes_while_submit_waits_is_not_overridden(
    embed, page, sayso, session, receiver
):
    widget, held = embed(), []
    page.route("**/preview?*", lambda route: held.append(route))
    with page.expect_request("**/preview?*"):
        widget.up.click()
    widget.button("Submit").click()
    widget.choose("Keep it private")
    held[0].continue_()
    expect(widget.dialog.locator(".primary:not([aria-disabled])")).to_be_visible()
    assert session.feedback.list() == []
    widget.submit()
    assert [item.share for item in session.feedback.list()] == ["none"]
    assert sayso.flush()
    assert receiver.requests == []


@pytest.mark.parametrize("then", ["withdrawn", "made private", "only a remark"])
def test_revoking_is_offered_for_as_long_as_the_team_has_something(
    embed, page, sayso, session, receiver, then
):
    if then == "only a remark":
        session.feedback.record("Slow today.")
    else:
        version = session.feedback.put("a1", "positive").version
    assert sayso.flush()
    if then == "withdrawn":
        session.feedback.delete("a1", if_version=version)
    elif then == "made private":
        session.feedback.put("a1", "positive", share="none", if_version=version)
    assert sayso.flush()
    widget, offer = embed(), page.get_by_role("button", name="Revoke sharing")
    expect(offer).to_have_count(1)
    Widget(page).element.evaluate("(element) => element.remove()")
    Widget(page, "a2").button("Revoke sharing").click()
    page.get_by_role("button", name="Revoke", exact=True).click()
    expect(Widget(page, "a2").element).to_contain_text("Revoked.")
    expect(Widget(page, "a2").up).to_be_focused()
    assert sayso.flush()
    assert receiver.records[-1].type == "feedback/revoke"
    page.reload()
    widget.down.click()
    expect(widget.dialog).to_be_visible()
    expect(offer).to_have_count(0)


def test_the_sentence_does_not_promise_what_was_revoked(embed, sayso, session, receiver):
    session.sharing.revoke()
    widget = embed()
    widget.up.click()
    expect(widget.sentence).to_contain_text("except what was said before sharing was revoked.")
    widget.submit()
    assert sayso.flush()
    assert receiver.seqs() == [8, 9]


def test_the_sentence_says_that_an_unchanged_rating_sends_nothing(
    embed, open_sayso, sayso, receiver
):
    open_sayso(mode="DISABLED").sessions.get("s1").feedback.put("a1", "positive", note="Good.")
    widget = embed()
    widget.button("Edit your feedback").click()
    for sentence in ("Unless you change something", "whole conversation so far"):
        expect(widget.sentence).to_contain_text(sentence)
        widget.button("Result").click()
    widget.submit()
    assert sayso.flush()
    assert receiver.records == []
    widget.button("Edit your feedback").click()
    widget.note.fill("Very good.")
    expect(widget.sentence).to_contain_text("whole conversation so far")
    widget.submit()
    assert sayso.flush()
    assert receiver.seqs() == list(range(10))
