"""The pages as a reviewer uses them, in Chromium."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from sayso.inbox import Filters
from tests.inbox.sending import NOON, bare, exchange, message, put, record
from tests.pages.driving import click, notes, on_sqlite_only, press
from tests.web.browsing import assert_accessible, watch

DAY = 86_400_000
pytestmark = on_sqlite_only


def test_a_rating_is_read_triaged_edited_exported_and_erased(reviewer, host, inbox, url):
    page = reviewer
    expect(page.locator(".empty")).to_contain_text(f"SAYSO_ENDPOINT={url}/v1/logs")
    session = host.sessions.create("trip/北京")
    session.add_message("user", "Capital of Australia? Reply to ada@northwind.test")
    answer = session.add_message("assistant", "**Sydney**.", model="atlas")
    item = session.feedback.put(answer.id, "negative", note="Wrong city", correction="Canberra.")
    assert host.flush()

    page.reload()
    click(page, "link", "Wrong city")
    expect(page.locator(".rated strong")).to_have_text("Sydney")
    expect(page.locator("mark.redacted")).to_have_text("[REDACTED:email]")
    expect(page.get_by_role("region", name="Feedback")).to_contain_text("Canberra.")
    page.get_by_label("Comment for your team").fill("Prompt fixed.\nShips Monday.")
    click(page, "button", "Resolve")
    [saved] = inbox.feedback()
    assert (saved.state, saved.comment) == ("resolved", "Prompt fixed.\nShips Monday.")
    page.goto(f"{url}/?state=open")
    expect(page.locator(".empty")).to_contain_text("Nothing is open")

    session.feedback.put(
        answer.id, "negative", note="Still wrong", correction="Canberra.", if_version=item.version
    )
    assert host.flush()
    page.reload()
    expect(page.locator(".empty")).to_contain_text("Nothing is open")
    click(page, "link", "Show what changed")
    expect(notes(page)).to_have_text(["Still wrong"])
    click(page, "link", "Changed since it was resolved")
    expect(page.locator("#work")).to_contain_text("Changed since it was resolved")
    click(page, "button", "Keep resolved")
    page.goto(f"{url}/?state=resolved")
    expect(notes(page)).to_have_text(["Still wrong"])
    expect(page.locator("main")).not_to_contain_text(re.compile("since it was|what changed"))

    click(page, "link", "Export")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download DPO").click()
    row = json.loads(Path(download.value.path()).read_text())
    assert row["chosen"][0]["content"] == "Canberra."

    page.goto(f"{url}/feedback/{saved.id}")
    click(page, "link", "Erase this session")
    assert list(inbox.sessions())
    click(page, "button", "Erase for good")
    expect(page.get_by_role("status")).to_have_text("The session is erased.")
    assert not list(inbox.sessions())
    assert page.goto(f"{url}/feedback/{saved.id}").status == 404

    page.goto(url + "/")
    click(page, "button", "Log out")
    assert page.goto(f"{url}/overview").status == 401
    page.get_by_label("Token").fill("reviewer-token")
    click(page, "button", "Log in")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")


def test_filters_and_search_narrow_the_queue_and_stay_in_the_address(reviewer, send, url):
    page = reviewer
    send(*exchange("a", "北京今天天气怎么样", note="A", model="large", category="other"))
    send(*exchange("b", note="B", rating="positive", model="mini", time=NOON + DAY))
    send(
        *exchange("c", note="C", model="mini", time=NOON + 2 * DAY),
        resource={"service.name": "shop", "service.version": "2"},
    )
    for label, value, query, expected in [
        ("Rating", "positive", "rating", ["B"]),
        ("Category", "other", "category", ["A"]),
        ("Model", "mini", "model", ["C", "B"]),
        ("App", "app", "app", ["B", "A"]),
        ("Version", "2", "version", ["C"]),
    ]:
        page.goto(url + "/")
        page.get_by_text("Filters").click()
        page.get_by_role("combobox", name=label).select_option(value)
        click(page, "button", "Apply")
        expect(notes(page)).to_have_text(expected)
        assert parse_qs(urlsplit(page.url).query, keep_blank_values=True) == {query: [value]}
    click(page, "link", "Clear")
    page.keyboard.press("/")
    page.keyboard.insert_text("天气")
    press(page, "Enter")
    expect(notes(page)).to_have_text(["A"])
    click(page, "link", "Resolved")
    expect(page.locator(".empty")).to_contain_text("No feedback matches")
    expect(page.get_by_role("searchbox")).to_have_value("天气")
    page.goto(f"{url}/?since=2023-11-16&until=2023-11-16")
    expect(notes(page)).to_have_text(["B"])


def test_keys_walk_and_triage_the_filtered_queue(reviewer, send, inbox, url):
    page = reviewer
    for number, rating in enumerate(["negative", "positive", "negative"]):
        send(*exchange(f"s{number}", note=f"note {number}", rating=rating, time=NOON + number))
    page.goto(f"{url}/?rating=negative&state=open")
    page.keyboard.press("j")
    press(page, "Enter")
    said = page.get_by_role("region", name="Feedback")
    expect(said).to_contain_text("note 2")
    page.keyboard.type("cjoke")
    page.keyboard.press("Escape")
    press(page, "e")
    press(page, "j")
    expect(said).to_contain_text("note 0")
    press(page, "i")
    press(page, "u")
    expect(page.locator(".empty")).to_be_visible()
    triaged = [(item.state, item.comment) for item in inbox.feedback()]
    assert triaged == [("ignored", None), ("open", None), ("resolved", "joke")]

    page.goto(f"{url}/feedback/{next(inbox.feedback()).id}")
    press(page, "o")
    press(page, "k")
    expect(said).to_contain_text("note 1")
    page.keyboard.press("?")
    page.get_by_label("Single-key shortcuts").uncheck()
    page.reload()
    page.keyboard.press("c")
    expect(page.get_by_label("Comment for your team")).not_to_be_focused()
    assert next(inbox.feedback()).state == "open"


def test_feedback_edited_during_review_is_shown_again_with_the_draft(reviewer, send, inbox, url):
    page = reviewer
    send(*exchange("s", note="First thought"))
    page.goto(f"{url}/feedback/{next(inbox.feedback()).id}")
    page.get_by_label("Comment for your team").fill("My draft")
    send(put(3, 1, note="Second thought"))
    click(page, "button", "Resolve")
    expect(page.get_by_role("alert")).to_contain_text("edited while you were reading")
    expect(page.get_by_role("region", name="Feedback")).to_contain_text("Second thought")
    assert next(inbox.feedback()).state == "open"
    click(page, "button", "Resolve")
    assert [(item.state, item.comment) for item in inbox.feedback()] == [("resolved", "My draft")]


def test_leaving_an_unsaved_comment_asks_first(reviewer, send, inbox, url):
    send(*exchange("s"))
    reviewer.goto(f"{url}/feedback/{next(inbox.feedback()).id}")
    reviewer.get_by_label("Comment for your team").press_sequentially("draft")
    seen = watch(reviewer)
    reviewer.get_by_role("link", name="Back").click(no_wait_after=True)
    expect(reviewer.get_by_label("Comment for your team")).to_have_value("draft")
    assert seen == ["beforeunload"]


def test_a_session_of_ten_thousand_events_opens_at_the_rated_message(reviewer, host, inbox, url):
    page = reviewer
    session = host.sessions.create("long")
    session.extend(
        (f"{role}/message", {"id": f"m{n}", "role": role, "parts": [text]})
        for n, role in enumerate(["user", "assistant"] * 5000)
        for text in [{"type": "text", "content": f"line {n}"}]
    )
    session.feedback.put("m7001", "negative")
    assert host.flush(120)
    page.goto(f"{url}/feedback/{next(inbox.feedback()).id}")
    expect(page.get_by_text("line 7001")).to_be_in_viewport()
    expect(page.get_by_role("article")).to_have_count(60)
    click(page, "link", "Earlier messages")
    expect(page.get_by_text("line 6970")).to_be_in_viewport()
    click(page, "link", "Later messages")
    expect(page.get_by_text("line 6971")).to_be_in_viewport()


def test_what_is_absent_or_inherited_is_marked_in_place(reviewer, send, inbox, url):
    page = reviewer
    fork = {"session.parent_id": "parent", "session.seed_length": 2}
    send(
        message(0, "user", "Old question", extra=fork),
        message(1, "assistant", "Old answer", extra=fork),
        message(5, "user", "New question", extra=fork),
        record(6, "tool/result", {}, extra=fork | {"sayso.withheld": "rule-failed"}),
        message(9, "assistant", "New answer", extra=fork),
        put(10, 9, shares=[0, 1, 5, 10], extra=fork),
        bare(11, "record", {"text": "Slow today"}, extra=fork),
    )
    page.goto(f"{url}/feedback/{next(f for f in inbox.feedback() if f.rating).id}")
    expect(page.locator(".inherited")).to_contain_text("Inherited from parent")
    expect(page.locator(".inherited .prose")).to_have_text(["Old question", "Old answer"])
    expect(page.locator(".divider")).to_have_text(
        [
            "Not shared: events 2–4",
            "Tool message withheld: rule-failed",
            "Shared, but not received: events 7–8",
        ]
    )
    expect(page.locator(".notice.warn")).to_contain_text(
        "Not received: events 7–8. Withheld: event 6."
    )
    click(page, "link", "Review")
    expect(page.get_by_role("region", name="Feedback")).to_contain_text("Slow today")


def markup(field):
    return f"\"'></textarea><img src=//a.example/{field} onerror=alert(1)>{{{{7*7}}}}"


def every_page(inbox):
    rating = next(item for item in inbox.feedback() if item.rating)
    session = f"?id={rating.lifecycle_id}"
    fixed = ["/", "/overview", "/sessions", "/export"]
    return [*fixed, f"/feedback/{rating.id}", f"/session{session}", f"/erase{session}"]


def test_markup_in_every_field_stays_text(reviewer, send, inbox, url):
    page, seen = reviewer, watch(reviewer)
    about = {"session.lifecycle_id": "life", "session.seed_length": 1}
    about |= {f"session.{name}": markup(name) for name in ("cwd", "parent_id")}
    its = {"session": markup("session"), "extra": about}
    call = {"type": "tool_call", "name": markup("tool"), "arguments": {"a": markup("argument")}}
    send(
        message(0, "user", markup("question") + "\n\n![x](http://a.example/x.png)", **its),
        record(1, "assistant/message", {"id": "m1", "role": "assistant", "parts": [call]}, **its),
        record(2, "tool/result", {}, **its | {"extra": about | {"sayso.withheld": markup("why")}}),
        message(3, "assistant", markup("answer"), model=markup("model"), **its),
        put(4, 3, **its, **{f: markup(f) for f in ("note", "correction", "category", "rater")}),
        bare(5, "record", {"text": markup("remark")}, **its),
        resource={"service.name": markup("app"), "service.version": markup("version")},
    )
    paths = every_page(inbox)
    page.goto(url + paths[4])
    page.get_by_label("Comment for your team").fill(markup("comment"))
    click(page, "button", "Save comment")
    inbox.reviewers.add(name := "\"'><img src=//a.example/name onerror=alert(1)>")
    work = {"labels": [name.replace("name", "label")], "assignee": name, "comment": "Seen"}
    for answer in ("earlier", "better"):
        inbox.review(paths[4].rpartition("/")[2], by=name, better_answer=markup(answer), **work)
    text = ""
    filtered = "?" + "&".join(f"{name}={markup(name)}" for name in ("q", "model", "app", "label"))
    for path in [*paths, f"/{filtered}", f"/export{filtered}"]:
        assert page.goto(url + path).status == 200
        expect(page.locator("body :is(img, script)")).to_have_count(0)
        text += page.locator("main").text_content()
    shown = "session cwd parent_id question tool argument why answer model note correction"
    shown += " category rater remark app comment name label earlier better"
    assert set(shown.split()) <= set(re.findall(r"<img src=//a\.example/(\w+)", text))
    assert seen == []


def test_every_page_passes_axe_and_fits_a_phone(reviewer, send, inbox, url):
    page, seen = reviewer, watch(reviewer)
    assert_accessible(page)
    answer = "# Title\n[REDACTED:email] [link](https://a.example)\n\n|a|\n|-|\n|1|\n\n"
    answer += "```python\nimport os  # why\nx = 'a' * 2\n```"
    long = "w" * 200
    send(
        message(0, "system", "Be brief.", session=long),
        message(1, "user", long, session=long),
        message(3, "assistant", answer, model=long, session=long),
        put(4, 3, note=long, correction="Better", category=long, session=long),
        bare(5, "record", {"text": "Slow"}, session=long),
        *exchange("liked", rating="positive", time=NOON + DAY),
        resource={"service.name": long},
    )
    inbox.reviewers.add(name := long[:64])
    inbox.review_all(Filters(), by=name, assignee=name, labels=[name, "a"], comment=long)
    for text in (long, "Better"):
        inbox.review(every_page(inbox)[4].rpartition("/")[2], by=name, better_answer=text)
    for path in [*every_page(inbox), "/?rating=remark&q=none", "/feedback/gone", "/login"]:
        page.goto(url + path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        page.evaluate("document.querySelector('.queue input')?.click()")  # shows the bar
        assert_accessible(page)
    assert seen == []


def test_the_overview_gives_the_counts_behind_each_chart(reviewer, send, url):
    page = reviewer
    for number, (model, rating) in enumerate(
        [("mini", "negative")] * 3 + [("mini", "positive"), ("large", "positive")]
    ):
        time = NOON + number % 2 * DAY
        send(*exchange(f"s{number}", model=model, rating=rating, category="other", time=time))
    page.goto(f"{url}/overview")
    for noun, expected in {
        "model": ["mini 75% 3 of 4 · 95% interval 30–96%", "large 0% 0 of 1 · 95% interval 0–80%"],
        "app version": ["app 1 60% 3 of 5 · 95% interval 23–89%"],
        "category": ["Other 60% 3 of 5 · 95% interval 23–89%"],
    }.items():
        expect(page.get_by_role("region", name=noun).get_by_role("listitem")).to_have_text(expected)
    page.get_by_text("Show the counts").click()
    expect(page.get_by_role("row", name="15 Nov").get_by_role("cell")).to_have_text(["2", "1", "0"])
    two, one = (bar.bounding_box() for bar in page.locator(".timeline rect.negative").all())
    assert two["height"] == pytest.approx(2 * one["height"], rel=0.02)
    click(page, "link", "app 1")
    expect(notes(page)).to_have_count(5)
    assert page.url == f"{url}/?app=app&version=1"
