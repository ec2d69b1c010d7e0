"""Sources, facts and metadata filters in the review pages."""

import json

import pytest
from playwright.sync_api import expect

from tests.inbox.sending import NOON, exchange, facts, message, put, sourced
from tests.web.browsing import assert_accessible, watch

pytestmark = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
MARKUP = '"><img src=x onerror=alert(1)>'


@pytest.fixture
def arms(send):
    sources = [
        {"title": "Refunds", "uri": "https://example.com/7", "text": "Thirty days.", "score": 0.5},
        {"title": MARKUP, "uri": "javascript:alert(1)", "text": MARKUP},
        {"title": {"a": 1}, "uri": [], "text": 5},
    ]
    metadata = {"arm": "B", MARKUP: MARKUP, "long" * 16: "x" * 256}
    stated = facts(metadata=metadata, usage={"input_tokens": 1812})
    rating = put(2, 1, ownId="m42", note="Wrong policy", time=NOON + 9, extra=stated)
    send(message(0, "user", "Refund?"), sourced(1, sources), rating)
    for n in range(10):
        rating = "negative" if n < 3 else "positive"
        send(*exchange(f"a{n}", rating=rating, extra=facts(metadata={"arm": "A"})))


def test_a_reviewer_compares_arms_and_reads_an_answers_sources(arms, reviewer, url):
    page, seen = reviewer, watch(reviewer)
    page.goto(f"{url}/overview")
    page.get_by_role("link", name="arm", exact=True).click()
    page.get_by_role("link", name="Open", exact=True).click()
    groups = page.locator("#compare li")
    expect(groups).to_have_text(
        ["A 30% 3 of 10 · 95% interval 10–61%", "B 100% 1 of 1 · 95% interval 20–100%"]
    )
    assert_accessible(page)

    groups.get_by_role("link", name="B").click()
    expect(page.get_by_label("arm", exact=True)).to_have_value("B")
    page.locator(".filters summary").click()
    page.get_by_label("Another key").fill(f"{'long' * 16} = {'x' * 256}")
    page.get_by_label(MARKUP).fill(MARKUP)
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".filters summary")).to_have_text("Filters 3")
    assert_accessible(page)

    page.locator(".queue a").click()
    for text in ("m42", "input_tokens 1,812", MARKUP):
        expect(page.get_by_role("region", name="Details")).to_contain_text(
            text, use_inner_text=True
        )
    for summary in page.locator(".sources .fold > summary").all():
        summary.click()
    expect(page.locator(".sources .verbatim")).to_have_text(["Thirty days.", MARKUP, "5"])
    expect(page.locator(".sources a")).to_have_attribute("href", "https://example.com/7")
    assert_accessible(page)
    assert seen == []


def test_downloads_take_the_same_filters(arms, client):
    def sessions(**query):
        lines = client.get("/export/jsonl", params=query).raise_for_status().text.splitlines()
        return [json.loads(line)["sessionId"] for line in lines]

    assert (
        sessions(**{"meta.arm": "B"}) == sessions(meta="arm=B") == sessions(own_id="m42") == ["s"]
    )
    assert "/export/csv?meta.arm=B" in client.get("/export?meta=arm%3DB").text
    for query in ("meta=arm", "meta.arm=A&meta.arm=B"):
        assert client.get(f"/export/jsonl?{query}").status_code == 400
