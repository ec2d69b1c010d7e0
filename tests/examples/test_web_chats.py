"""The examples that have a page, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.ports import free_port
from tests.support.receiver import Reply


@pytest.fixture(autouse=True)
def patient_expectations():
    expect.set_options(timeout=30_000)
    yield
    expect.set_options(timeout=None)


def ask(page, box, text, answer):
    box.fill(text)
    box.press("Enter")
    page.get_by_text(answer).first.wait_for()


def said(request):
    return [message["content"] for message in request]


def test_the_fastapi_chat_shares_through_the_widget(
    serve, examples, page, model, receiver, next_feedback
):
    port = free_port()
    serve(port, examples / "fastapi_chat.py", PORT=str(port))
    ask(page, page.get_by_label("Message"), "<b>Capital?</b>", "Answer 1.")
    expect(page.get_by_text("<b>Capital?</b>")).to_be_visible()
    page.get_by_label("Bad answer").click()
    page.get_by_label("Note").fill("Too curt.")
    assert receiver.requests == []
    page.get_by_role("dialog").get_by_role("button", name="Submit").click()
    assert next_feedback() == "negative"
    assert b"Capital?" in receiver.raw

    page.reload()
    expect(page.get_by_label("Bad answer")).to_have_attribute("aria-pressed", "true")
    ask(page, page.get_by_label("Message"), "Sure?", "Answer 2.")
    assert said(model.requests[-1]) == ["<b>Capital?</b>", "Answer 1.", "Sure?"]


def answers(receiver):
    """The text of each answer that arrived, by its id."""
    arrived = (r.data for r in receiver.records if r.type == "assistant/message")
    return {data["id"]: data["parts"][0]["content"] for data in arrived if data["parts"]}


def last_rated(receiver):
    item = [r for r in receiver.records if r.type == "feedback/message-put"][-1].data["item"]
    return answers(receiver)[item["messageId"]], item.get("note")


def test_the_gradio_chat_follows_thumbs_retries_and_clearing(
    serve, examples, page, model, receiver, next_feedback
):
    port = free_port()
    serve(port, examples / "gradio_chat.py", GRADIO_SERVER_PORT=str(port))
    box = page.get_by_test_id("textbox").first

    def press(label):
        page.get_by_label(label, exact=True).last.click()

    expect(page.get_by_text(f"will be sent to 127.0.0.1:{receiver.port}")).to_be_visible()
    ask(page, box, "First chat", "Answer 1.")
    assert receiver.requests == []
    press("Like")
    assert next_feedback() == "positive"
    press("Dislike")
    assert next_feedback() == "negative"

    press("Retry")
    page.get_by_text("Answer 2.").wait_for()
    page.get_by_text("That includes hidden messages").wait_for()
    expect(page.get_by_label("Disliked")).to_have_count(0)
    press("Like")
    assert next_feedback() == "positive"
    assert last_rated(receiver) == ("Answer 2.", None)

    model.gate.clear()
    ask(page, box, "Afterwards", "Thinking it over")
    assert said(model.requests[-1]) == ["First chat", "Answer 2.", "Afterwards"]
    press("Liked")
    assert next_feedback() == "feedback/message-delete"

    # Tokens are still coming, and the next chat opens with the same question.
    press("Clear")
    expect(box).to_be_editable()
    expect(page.get_by_text("Afterwards")).to_have_count(0)
    model.gate.set()
    ask(page, box, "First chat", "Answer 4.")
    assert said(model.requests[-1]) == ["First chat"]
    press("Like")
    assert next_feedback() == "positive"
    assert last_rated(receiver) == ("Answer 4.", None)
    assert b"Afterwards" not in receiver.raw
    assert b"Thinking" not in receiver.raw


def test_the_streamlit_chat_follows_thumbs_notes_retries_and_clearing(
    serve, examples, page, model, receiver, next_feedback
):
    port = free_port()
    options = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    serve(port, "-m", "streamlit", "run", examples / "streamlit_chat.py", *options)
    box = page.get_by_placeholder("Ask anything")
    sentences = page.get_by_text(f"will be sent to 127.0.0.1:{receiver.port}")
    up, down = (page.get_by_label(f"Thumbs {way}").first for way in ("up", "down"))

    ask(page, box, "First chat", "Answer 1.")
    expect(sentences).to_have_count(1)
    assert receiver.requests == []
    receiver.answer = lambda request: Reply(503)
    down.click()
    page.get_by_text("Rating waiting to be sent").wait_for()
    receiver.answer = lambda request: None
    assert next_feedback() == "negative"
    page.get_by_text(f"Rating sent to 127.0.0.1:{receiver.port}.").wait_for()

    page.get_by_text("Add a note").click()
    page.get_by_role("textbox", name="Note").fill("Too curt.")
    page.get_by_role("button", name="Save note").click()
    assert next_feedback() == "negative"
    assert last_rated(receiver) == ("Answer 1.", "Too curt.")
    page.get_by_text("Edit your note").wait_for()

    page.get_by_role("button", name="Retry").click()
    page.get_by_text("That includes hidden messages").wait_for()
    expect(down).not_to_be_checked()
    up.click()
    assert next_feedback() == "positive"
    assert last_rated(receiver) == ("Answer 2.", None)

    model.gate.clear()
    ask(page, box, "Meanwhile", "Thinking it over")
    assert said(model.requests[-1]) == ["First chat", "Answer 2.", "Meanwhile"]
    down.click()
    assert next_feedback() == "negative"
    assert last_rated(receiver) == ("Answer 2.", None)
    model.gate.set()
    expect(sentences).to_have_count(2)
    expect(down).to_be_checked()
    down.click()
    assert next_feedback() == "feedback/message-delete"
    page.get_by_text("Withdrawal sent").wait_for()

    model.gate.clear()
    ask(page, box, "Afterwards", "Afterwards")
    page.get_by_role("button", name="New chat").click()
    expect(sentences).to_have_count(0)
    model.gate.set()
    ask(page, box, "First chat", "Retry")
    up.click()
    assert next_feedback() == "positive"
    assert last_rated(receiver) == (f"Answer {len(model.requests)}.", None)
    assert b"Afterwards" not in receiver.raw
    assert b"Thinking" not in receiver.raw
