"""An app's own ids, facts and tables, over HTTP and in the widget."""

import asyncio
import threading

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from sayso.server import create_app
from tests.server.support import (
    BACKEND,
    MARKUP,
    TOKEN,
    Widget,
    accessibility_faults,
    as_browser,
    problem,
)
from tests.support.chat import sqlite_bytes
from tests.support.receiver import Reply

ABOUT = {
    "model": "some-model",
    "metadata": {"arm": "B", "owner": "ada@example.org", "label": MARKUP},
    "usage": {"input_tokens": 812},
    "sources": [{"title": "Parcels", "uri": "kb://7", "text": "Staff only.", "score": 0.5}],
}
BAD = {"rating": "negative"}


@pytest.fixture
def chat():
    return [
        {"id": "q1", "role": "user", "content": "Where is my parcel?"},
        {"id": "a1", "role": "assistant", "content": "It left Leeds.", "sayso": ABOUT},
    ]


@pytest.fixture
def chats(chat):
    """Without its key, `history` raises."""
    return {"s1": chat}


@pytest.fixture
def sayso(open_sayso, chats):
    return open_sayso(history=chats.__getitem__)


@pytest.fixture
def session(sayso):
    return sayso.sessions.get("s1")


def regenerate(chat):
    chat[1] = {"id": "a1", "role": "assistant", "content": "It is in York."}


class TestRecordedChats:
    @pytest.fixture
    def sayso(self, open_sayso):
        return open_sayso()

    def test_the_backend_gives_facts_and_sources(self, api, sayso, chat, receiver):
        made = api.post(str(api.base_url).rstrip("/"), json={"id": "s1", "metadata": {"plan": 1}})
        assert made.json()["metadata"] == {"plan": 1}
        assert api.patch("s1", json={"metadata": {"plan": 2}}).json()["metadata"] == {"plan": 2}
        del chat[1]["sayso"]
        synced = api.post("s1/sync", json={"messages": chat} | ABOUT).json()["items"]
        added = api.post("s1/messages", json={"role": "assistant", "content": "Or not."} | ABOUT)
        assert [message["ownId"] for message in synced] == ["q1", "a1"]
        for name in ("a1", added.json()["id"]):
            facts = api.get("s1/preview", params={"messageId": name}).json()["facts"]
            assert (facts["usage"], facts["metadata"]["plan"]) == (ABOUT["usage"], 2)
        api.put("s1/feedback/a1", json=BAD)
        assert sayso.flush()
        assert [r.data.get("sources") for r in receiver.records[1:3]] == [ABOUT["sources"]] * 2

        problem(
            api.post("s1/sync", json={"messages": [], "usage": {"n": -1}}), 422, "invalid-input"
        )
        problem(api.patch("s1", json={"metadata": {"plan": []}}), 422, "invalid-input")
        browser = as_browser(sayso.sessions.get("s1"))
        problem(api.post("s1/sync", json={"messages": []}, headers=browser), 403, "forbidden")
        problem(api.patch("s1", json={"metadata": {}}, headers=browser), 403, "forbidden")
        assert api.delete("s1/messages/q1").status_code == 204
        assert len(api.get("s1/messages").json()["items"]) == 2

    def test_a_rating_does_not_pass_to_an_answer_after_its_preview(self, api, sayso, chat):
        session = sayso.sessions.create("s1")
        session.sync(chat)
        seen = api.get("s1/preview?messageId=a1").json()["throughSeq"]
        regenerate(chat)
        session.sync(chat)
        late = api.put("s1/feedback/a1", json=BAD | {"throughSeq": seen})
        problem(late, 409, "history-changed")
        assert session.feedback.list() == []


def test_a_page_that_nobody_rates_costs_no_write_and_no_look(api, chats, database):
    chats.clear()
    before = sqlite_bytes(database)
    browser = {"Authorization": f"Bearer {api.post('s1/tokens').json()['token']}"}
    assert api.get("s1/feedback", headers=browser).json() == {"items": []}
    assert "ownIds" not in api.get("s1/sharing?fresh=true", headers=browser).json()
    assert api.get("s1/receipts").json() == {"items": []}
    assert "isStored" not in api.get("s1").json()
    assert sqlite_bytes(database) == before


def test_a_token_sees_facts_and_titles_and_only_its_own_raters_ids(api, session):
    ada, bob = (as_browser(session, rater=name) for name in ("ada", "bob"))
    item = api.put("s1/feedback/a1", json=BAD, headers=ada).json()
    assert api.get("s1/sharing", headers=ada).json()["ownIds"] == {"a1": item["messageId"]}
    assert "ownIds" not in api.get("s1/sharing", headers=bob).json()
    assert api.get("s1/preview", headers=bob).json()["unshown"] == []

    preview = api.get("s1/preview?messageId=a1", headers=ada)
    question, answer = preview.json()["records"]
    assert (question["unshown"], answer["namedSources"]) == ([], [{"title": "Parcels"}])
    assert preview.json()["facts"]["metadata"]["owner"] == "[REDACTED:email]"
    assert [text for text in ("q1", "kb://7", "Staff only") if text in preview.text] == []
    [earlier] = api.get("s1/preview", headers=ada).json()["unshown"]
    assert earlier["facts"] == preview.json()["facts"]


def test_a_tokens_limit_holds_when_a_rated_id_comes_to_mean_a_new_answer(api, session, chat):
    browser = as_browser(session, max_share="turn")
    api.put("s1/feedback/a1", json=BAD | {"share": "feedback"}, headers=browser)
    regenerate(chat)
    assert api.put("s1/feedback/a1", json=BAD, headers=browser).json()["share"] == "turn"


def test_a_history_that_hangs_is_a_503_whose_cause_only_the_log_has(open_sayso, caplog):
    over = threading.Event()
    hanging = open_sayso(history=lambda _: over.wait(), history_timeout=0.01)
    with TestClient(create_app(hanging, token=TOKEN, pages=True), headers=BACKEND) as client:
        refused = client.put("/api/sessions/s1/feedback/a1", json=BAD)
        page = client.get("/session?id=s1")
    over.set()
    assert "seconds" not in problem(refused, 503, "history-failed")["detail"]
    assert "no answer in 0.01 seconds" in caplog.text
    assert (page.status_code, "did not give this chat" in page.text) == (503, True)


def test_an_async_history_runs_on_the_servers_loop(open_sayso, chat):
    loops = []

    async def load_chat(_chat_id):
        loops.append(asyncio.get_running_loop())
        return chat

    app = create_app(open_sayso(history=load_chat), token=TOKEN, pages=True)
    with TestClient(app, headers=BACKEND) as client:
        assert client.put("/api/sessions/s1/feedback/a1", json=BAD).is_success
        assert client.get("/api/sessions/s1/preview").is_success
        assert "Staff only." in client.get("/session?id=s1").text
        assert loops == [client.portal.call(asyncio.get_running_loop)] * 3


@pytest.mark.parametrize("first", ["tokens", "preview", "rating", "policy"])
def test_a_chat_outlives_its_pruned_session_and_a_token_does_not(api, sayso, session, first):
    earlier = as_browser(session)
    session.sharing.preview()
    assert sayso.sessions.prune(older_than=0) == ["s1"]
    problem(api.get("s1/preview", headers=earlier), 404, "session-not-found")
    problem(api.get("s1"), 404, "session-not-found")
    ask = {
        "tokens": lambda: api.post("s1/tokens"),
        "preview": lambda: api.get("s1/preview"),
        "rating": lambda: api.put("s1/feedback/a1", json=BAD),
        "policy": lambda: api.patch("s1", json={"maxShare": "turn"}),
    }
    assert ask[first]().status_code == 200
    problem(api.put("s1/feedback/a1", json=BAD, headers=earlier), 404, "session-not-found")


def test_the_preview_shows_the_facts_and_sources_that_go(embed, page, session, sayso, receiver):
    widget = embed()
    widget.down.click()
    widget.show_preview()
    expect(widget.preview.locator("p.unshown").first).to_have_text("Source 1: Parcels")
    expect(widget.preview).not_to_contain_text("Staff only")
    widget.choose("Send only my feedback")
    expect(widget.preview).to_contain_text("these details. No part of the conversation. 1 value")
    expect(widget.preview.locator(".fact")).to_contain_text(
        ["Model: some-model", "input_tokens = 812", f"owner = [REDACTED:email], label = {MARKUP}"]
    )
    expect(widget.preview).not_to_contain_text("Parcels")
    widget.submit()
    assert sayso.flush()
    assert b"some-model" in receiver.raw
    assert b"Parcels" not in receiver.raw

    embed(full_preview=True)
    remark = Widget(page)
    remark.button("Give feedback").click()
    remark.show_preview()
    for text in ("Source 1: Parcels", "kb://7", "Staff only.", '"score": 0.5'):
        expect(remark.preview.locator(".source")).to_contain_text(text)
    expect(remark.preview.locator(".record").last).to_contain_text("Usage: input_tokens = 812")
    assert accessibility_faults(page) == []
    assert page.evaluate("window.ran") is None


def test_thumbs_follow_the_answer_that_an_id_means_now(embed, page, session, chat):
    widget = embed(rater="ada")
    widget.down.click()
    widget.submit()
    page.reload()
    expect(widget.down).to_have_attribute("aria-pressed", "true")
    expect(widget.state).to_have_text("Waiting to send")

    regenerate(chat)
    widget.element.evaluate("(widget) => widget.replaceWith(widget.cloneNode())")
    expect(widget.down).to_have_attribute("aria-pressed", "false")
    widget.up.click()
    expect(widget.sentence).to_contain_text("except messages that are no longer shown")
    widget.show_preview()
    expect(widget.preview).to_contain_text("Messages that the app no longer shows (1 item)")
    widget.submit()
    widget.up.click()
    expect(widget.element).to_contain_text("Rating withdrawn.")
    assert [item.rating for item in session.feedback.list()] == ["negative"]


def test_a_changed_chat_is_shown_before_anything_is_sent(
    embed, page, session, chat, sayso, receiver
):
    widget = embed()
    with page.expect_response("**/preview?*"):
        widget.down.click()
    widget.note.fill("Wrong city.")
    regenerate(chat)
    page.route("**/preview?*share=session*", lambda route: route.abort())
    for _ in range(2):
        widget.button("Submit").click()
        expect(widget.alert).to_contain_text("The conversation has changed")
        expect(widget.preview).to_contain_text("could not be reached")
    page.unroute("**/preview?*share=session*")
    widget.button("Submit").click()
    expect(widget.preview).to_contain_text("It is in York.")
    assert session.feedback.list() == []
    widget.submit()
    assert sayso.flush()
    assert receiver.records[-1].data["item"]["note"] == "Wrong city."
    assert (b"York" in receiver.raw, b"Leeds" in receiver.raw) == (True, False)


def test_a_failing_history_keeps_the_draft_and_lets_a_rating_be_narrowed(
    embed, page, session, chats, chat
):
    chats.clear()
    widget = embed()
    widget.down.click()
    expect(widget.alert).to_contain_text("could not load this conversation")
    widget.note.fill("Wrong city.")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text("What you entered is still here.")
    chats["s1"] = chat
    widget.submit()

    chats.clear()
    page.reload()
    widget.button("Edit your feedback").click()
    widget.choose("Keep it private")
    widget.submit()
    assert [(item.note, item.share) for item in session.feedback.list()] == [
        ("Wrong city.", "none")
    ]


def test_a_rating_that_went_alone_is_sent_again_with_its_facts(embed, session, sayso, receiver):
    receiver.answer = lambda request: Reply(200, b"\n\x02\x08\x01")  # one record was rejected
    session.feedback.put("a1", "negative", share="feedback")
    sayso.flush()
    receiver.answer = lambda request: None
    widget = embed(lang="zh")
    widget.button("重新发送").click()
    widget.button("查看将要发送的内容").click()
    expect(widget.preview).to_contain_text("模型：some-model")
    widget.button("发送").click()
    expect(widget.state).to_have_text("等待发送")
    assert sayso.flush()
    assert session.sharing.receipts()[-1].state == "sent"
