"""A team at work, in Chromium."""

import pytest
from playwright.sync_api import expect

from sayso.inbox import Filters
from sayso.web.login import login_link
from tests.inbox.sending import NOON, exchange
from tests.pages.driving import click, notes, on_sqlite_only, press
from tests.web.browsing import watch

pytestmark = on_sqlite_only


@pytest.fixture
def browse(browser, inbox, url):
    """Adds a reviewer, and logs them in to a browser of their own."""
    contexts = []

    def open_as(name, path="/", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.goto(login_link(url, inbox.reviewers.add(name), path))
        return page

    yield open_as
    for context in contexts:
        context.close()


@pytest.fixture
def item(send, inbox):
    send(*exchange("s", answer="Sydney.", correction="Canberra"))
    return next(inbox.feedback())


def comment_box(page):
    return page.get_by_label("Comment for your team")


def test_two_reviewers_on_one_rating_lose_nothing(browse, item, inbox):
    inbox.review(item.id, labels=["stale"])
    path = f"/feedback/{item.id}"
    ann, bo = browse("Ann", path), browse("Bo", path, java_script_enabled=False)
    seen = watch(ann)

    ann.keyboard.type("cThe index is old.")
    ann.keyboard.press("Escape")
    ann.keyboard.type("lgeography")
    ann.get_by_text("Write a better answer").click()
    ann.get_by_role("button", name="Insert the correction").click()
    ann.keyboard.type(", since 1913.")

    comment_box(bo).fill("I can reproduce it.")
    bo.get_by_label("Assignee").select_option("Ann")
    bo.get_by_label("Labels").fill("urgent")
    bo.get_by_text("Write a better answer").click()
    bo.get_by_label("Your better answer").fill("It is Canberra.")
    click(bo, "button", "Resolve")

    click(ann, "button", "Remove the label stale")
    expect(ann.get_by_role("alert")).to_contain_text("Bo changed the better answer")
    expect(ann.locator(".better")).to_contain_text("It is Canberra.")
    expect(ann.get_by_label("Your better answer")).to_have_value("Canberra, since 1913.")
    click(ann, "button", "Remove the label stale")

    comment_box(bo).fill("Over to you.")  # on a page that knows nothing of Ann's save
    click(bo, "button", "Save comment")
    expect(bo.locator("#work .thread .person")).to_have_text(["Bo", "Ann", "Bo"])
    expect(bo.locator(".given-labels li")).to_contain_text(["by Bo, 20", "by Ann, 20"])
    expect(bo.locator(".better")).to_contain_text("by Ann, 20")
    expect(bo.locator("#work")).to_contain_text("Resolved by Bo, 20")
    expect(bo.locator("#work")).to_contain_text("Assigned by Bo, 20")
    now = inbox.get(item.id)
    assert (now.state, now.assignee, now.labels) == ("resolved", "Ann", ("urgent", "geography"))
    assert [said.text for said in inbox.comments(item.id)] == [
        "I can reproduce it.",
        "The index is old.",
        "Over to you.",
    ]
    assert [answer.text for answer in inbox.better_answers(item.id)] == [
        "It is Canberra.",
        "Canberra, since 1913.",
    ]
    assert seen == []


def test_a_lost_reply_or_an_ended_login_keeps_the_comment_and_adds_it_once(
    browse, item, inbox, url
):
    page = browse("Ann", f"/feedback/{item.id}")
    alert = page.get_by_role("alert")
    page.keyboard.type("cOnce")
    page.route(
        "**/feedback/*", lambda route: (route.fetch(max_redirects=0), route.abort()), times=1
    )
    page.keyboard.press("Control+Enter")
    expect(alert).to_contain_text("did not confirm")
    inbox.review(item.id, comment="Between")

    inbox.reviewers.remove("Ann")
    page.get_by_role("button", name="Save comment").click()
    expect(alert).to_contain_text("Your login has ended")
    page.request.get(login_link(url, inbox.reviewers.add("Ann")))
    page.get_by_role("button", name="Save comment").click()
    expect(alert).to_contain_text("now logged in as Ann")
    expect(comment_box(page)).to_have_value("Once")
    click(page, "button", "Save comment")
    expect(page.get_by_role("status")).to_have_text("Saved")
    assert [said.text for said in inbox.comments(item.id)] == ["Once", "Between"]


def test_back_returns_to_the_same_page_and_the_next_row(browse, send, monkeypatch):
    monkeypatch.setattr("sayso.inbox.pages.lists.PAGE_SIZE", 3)
    send(*(r for n in range(6) for r in exchange(f"s{n}", note=f"n{n}", time=NOON - n)))
    page = browse("Ann", "/?state=open")
    press(page, "n")
    page.keyboard.type("jj")
    for key in ("Enter", "e", "u"):
        press(page, key)
    expect(notes(page)).to_have_text(["n3", "n5"])
    expect(page.get_by_role("link", name="n5")).to_be_focused()


def test_keys_select_label_assign_and_filter_the_queue(browse, send, inbox, url):
    for n in range(5):
        send(*exchange(f"s{n}", note=f"n{n}", rater=f"r{n % 2}", time=NOON - n))
    inbox.reviewers.add("Bo")
    page = browse("Ann", "/?state=open")
    seen = watch(page)

    def matching(**filters):
        return sorted(item.note for item in inbox.feedback(Filters(**filters)))

    page.keyboard.type("ejxjjxltone, slow")  # with no row in focus, `e` does nothing
    expect(page.locator("#ticked")).to_have_text("2 selected")
    press(page, "Enter")
    expect(page.get_by_role("status")).to_have_text("2 pieces of feedback changed.")
    assert matching(label="tone") == matching(label="slow") == ["n0", "n2"]

    expect(page.get_by_role("link", name="n2")).to_be_focused()
    press(page, "e")
    expect(page.get_by_role("link", name="n3")).to_be_focused()
    press(page, "t")
    expect(page.get_by_role("link", name="n3")).to_be_focused()
    page.keyboard.type("jaB")
    press(page, "Enter")
    assert (matching(state="resolved"), matching(assignee="Bo")) == (["n2"], ["n4"])
    press(page, "m")
    expect(notes(page)).to_have_text(["n3"])
    press(page, "m")

    page.keyboard.type("A")
    press(page, "i")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ignore 4 pieces of feedback?")
    expect(page.get_by_role("button", name="Ignore 4")).to_be_focused()
    press(page, "Enter")
    assert matching(state="ignored") == ["n0", "n1", "n3", "n4"]

    page.goto(f"{url}/overview")
    by_label = page.get_by_role("region", name="by label").get_by_role("listitem")
    expect(by_label).to_have_text(["slow 2 · 2 negative", "tone 2 · 2 negative"])
    click(page, "link", "tone")
    expect(notes(page)).to_have_text(["n0", "n2"])
    click(page, "link", "Label: tone")
    page.keyboard.press("f")
    page.get_by_label("Rater").fill("r0")
    page.get_by_label("Assignee").select_option("Bo")
    click(page, "button", "Apply")
    expect(notes(page)).to_have_text(["n4"])
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Tick the row")
    assert seen == []
