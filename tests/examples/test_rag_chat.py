"""The RAG chat in Chromium, with a real inbox behind a receiver that the test can hold up."""

import re

import pytest
from playwright.sync_api import expect

from sayso.inbox import Inbox
from tests.server.support import Widget
from tests.support.chat import sqlite_bytes
from tests.support.local_inbox import local_inbox
from tests.support.ports import free_port, wait_until
from tests.support.receiver import Reply

QUESTION, ANSWER, PASSAGE = "Can I return my shoes?", "Answer 1.", "within 30 days"


@pytest.fixture
def inbox(tmp_path):
    with Inbox(tmp_path / "inbox.db") as opened:
        yield opened


def test_sayso_takes_at_most_ten_lines(examples):
    source = "".join(path.read_text() for path in examples.glob("rag_chat.*"))
    assert len(re.findall(r"(?im)^.*sayso.*$", source)) <= 10


def test_a_streamed_answer_is_rated_flipped_and_revoked(
    serve, examples, page, model, receiver, inbox, tmp_path
):
    def texts_in(name):
        found = sqlite_bytes(tmp_path / name)
        return [text for text in (QUESTION, ANSWER, PASSAGE) if text.encode() in found]

    expect.set_options(timeout=30_000)
    port, widget = free_port(), Widget(page, "2")
    app = serve(port, examples / "rag_chat.py", PORT=str(port))
    untouched = sqlite_bytes(tmp_path / "chats.db")
    model.gate.clear()
    page.get_by_label("Message").fill(QUESTION)
    page.get_by_role("button", name="Send").click()
    page.get_by_text("Thinking it over").wait_for()
    assert sqlite_bytes(tmp_path / "chats.db") == untouched

    widget.down.click()
    widget.note.fill("Too curt.")
    widget.button("Submit").click()
    expect(widget.alert).to_contain_text(re.compile("still being written.*still here"))
    model.gate.set()
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    widget.show_preview()
    for text in (QUESTION, ANSWER, PASSAGE, "shoe-shop", "input_tokens = 812", "arm = "):
        expect(widget.preview).to_contain_text(text)
    assert (texts_in("chats.db"), receiver.requests) == ([], [])

    receiver.answer = lambda request: Reply(503)
    widget.submit()
    expect(widget.state).to_have_text("Waiting to send")
    assert texts_in("chats.db") == [QUESTION, ANSWER, PASSAGE]
    with local_inbox(inbox) as ingest:
        receiver.answer = lambda request: ingest(request.body)
        expect(widget.state).to_have_text("Sent")
        [rating] = inbox.feedback()
        assert (rating.rating, rating.note, rating.own_id) == ("negative", "Too curt.", "2")
        assert (rating.model, rating.app_version, rating.complete) == ("mock", "1.4", True)
        assert (rating.usage["input_tokens"], list(rating.metadata)) == (812, ["arm"])
        assert texts_in("inbox.db") == [QUESTION, ANSWER, PASSAGE]
        app.terminate()  # until then, SQLite's write-ahead log has copies of the deleted rows
        app.wait(60)
        assert texts_in("chats.db") == []

        serve(port, examples / "rag_chat.py", PORT=str(port))
        expect(widget.down).to_have_attribute("aria-pressed", "true")
        widget.up.click()
        widget.submit()
        expect(widget.state).to_have_text("Sent")
        assert [(one.rating, one.complete) for one in inbox.feedback()] == [("positive", True)]
        assert texts_in("chats.db") == []

        widget.button("Revoke sharing").click()
        widget.button("Revoke").click()
        expect(widget.element).to_contain_text("Erasure requested")
        expect(widget.state).to_have_text("Private")
        assert list(inbox.feedback()) == []
        wait_until(lambda: texts_in("inbox.db") == [])
        assert texts_in("chats.db") == []
    assert texts_in("rag_chat.db") == [QUESTION, ANSWER, PASSAGE]


def test_an_answer_that_breaks_off_can_be_rated(serve, examples, page, model, receiver):
    port, widget = free_port(), Widget(page, "2")
    serve(port, examples / "rag_chat.py", PORT=str(port))
    model.breaks = True
    page.get_by_label("Message").fill(QUESTION)
    page.get_by_role("button", name="Send").click()
    page.get_by_text("broke off").wait_for()
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    widget.down.click()
    widget.show_preview()
    expect(widget.preview.locator(".record").last).to_contain_text("broke off.)Model: mock")
    widget.submit()
    expect(widget.state).to_have_text("Sent")
    assert b"broke off" in receiver.raw
