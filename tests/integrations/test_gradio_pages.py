"""`ChatFeedback.attach` in Chromium. One server has a page for each kind of app."""

import threading
import uuid
from types import SimpleNamespace

import gradio as gr
import pytest
from playwright.sync_api import expect

from sayso import Sayso
from sayso.integrations.gradio import ChatFeedback
from tests.support.ports import free_port, wait_until
from tests.support.receiver import Receiver, Reply


class Model:
    """Answers "Half n" and then, once the gate is open, "Half n, whole n."."""

    def __init__(self):
        self.gate, self.count = threading.Event(), 0

    def stream(self, text, history):
        self.count += 1
        half, whole = f"Half {self.count}", f"Half {self.count}, whole {self.count}."
        yield half
        while not self.gate.wait(0.1):
            yield half
        yield whole


def build(sayso, model):
    def named(request):
        return request.query_params["chat"]

    def interface(feedback, answer=model.stream, **options):
        chat = gr.ChatInterface(answer, analytics_enabled=False, **options)
        feedback.attach(chat.chatbot)
        return chat

    with gr.Blocks(analytics_enabled=False) as demo:
        interface(ChatFeedback(sayso), editable=True)

    with demo.route("Saved", "/saved"):
        interface(ChatFeedback(sayso), save_history=True)

    with demo.route("Named", "/named") as page:
        feedback = ChatFeedback(sayso, session_id=named, share="session")

        def restore(request: gr.Request):
            return feedback.session(request).to_openai()

        page.load(restore, None, interface(feedback).chatbot_value)

    with demo.route("Own history", "/own"):
        own = ChatFeedback(sayso, record=False)

        def answer_and_record(text, history, request: gr.Request):
            earlier = [{"role": m["role"], "content": m["content"][0]["text"]} for m in history]
            asked = [{"role": "system", "content": "Be brief."}, *earlier]
            asked.append({"role": "user", "content": text})
            for so_far in model.stream(text, history):
                own.session(request).sync([*asked, {"role": "assistant", "content": so_far}])
                yield so_far

        interface(own, answer_and_record)

    with demo.route("By hand", "/by-hand"):
        chatbot, box = gr.Chatbot(), gr.Textbox()
        ChatFeedback(sayso).attach(chatbot)  # too early for Clear to stop the stream

        def respond(text, history):
            asked = [*history, {"role": "user", "content": text}]
            for so_far in model.stream(text, history):
                yield [*asked, {"role": "assistant", "content": so_far}]

        box.submit(respond, [box, chatbot], chatbot)
        gr.Button("Start over").click(list, None, chatbot)
        gr.Button("Drop the first").click(lambda history: history[2:], chatbot, chatbot)
    return demo


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    model, port = Model(), free_port()
    database = str(tmp_path_factory.mktemp("gradio") / "chats.db")
    with Receiver() as receiver, Sayso(database, endpoint=receiver.url) as sayso:
        demo = build(sayso, model)
        demo.launch(server_name="127.0.0.1", server_port=port, prevent_thread_lock=True, quiet=True)
        yield SimpleNamespace(sayso=sayso, model=model, receiver=receiver, port=port)
        demo.close()


@pytest.fixture(scope="module")
def context(browser):
    """Shared, so that Gradio's scripts are fetched and compiled once."""
    expect.set_options(timeout=30_000)
    yield browser.new_context()
    expect.set_options(timeout=None)


class Visitor:
    def __init__(self, server, page):
        self.page, self.sayso, self.receiver = page, server.sayso, server.receiver
        self.model, self._port = server.model, server.port

    def open(self, path):
        self.page.goto(f"http://127.0.0.1:{self._port}{path}")
        self.sees("When you rate an answer")
        return self

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()

    def ask(self, text, *, finish=True):
        number = self.model.count + 1
        (self.model.gate.set if finish else self.model.gate.clear)()
        box = self.page.get_by_test_id("textbox").first
        box.fill(text)
        box.press("Enter")
        self.sees(f"whole {number}." if finish else f"Half {number}")

    def press(self, label, nth=-1):
        self.page.get_by_label(label, exact=True).nth(nth).click()

    def pressed(self, label):
        return self.page.get_by_label(label, exact=True)

    def ratings(self, count):
        """Once that many have arrived, each with the text of its answer."""

        def arrived():
            puts = (r for r in self.receiver.records if r.type == "feedback/message-put")
            # A request that times out on a busy machine is sent again.
            return list({(put.lifecycle_id, put.seq): put for put in puts}.values())

        wait_until(lambda: len(arrived()) >= count, 30)
        texts = {r.data["id"]: r.data["parts"] for r in self.receiver.records if "parts" in r.data}
        items = (record.data["item"] for record in arrived())
        return [(item["rating"], texts[item["messageId"]][0]["content"]) for item in items]

    def texts(self):
        assert self.sayso.flush()
        return [part["content"] for r in self.receiver.records for part in r.data.get("parts", [])]


@pytest.fixture
def visitor(server, context):
    server.model.count = 0
    server.receiver.requests.clear()
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield Visitor(server, page)
    server.model.gate.set()
    server.receiver.answer = lambda request: None
    page.evaluate("localStorage.clear()")
    page.close()
    assert server.sayso.flush()
    assert errors == []


def test_thumbs_during_a_stream_land_on_whole_answers(visitor):
    sessions = len(list(visitor.sayso.sessions.list()))
    visitor.open("/").ask("First")
    visitor.ask("Second", finish=False)
    assert len(list(visitor.sayso.sessions.list())) == sessions

    visitor.press("Dislike", 1)
    visitor.sees("Answer 2: The rating is saved when the answer is finished")
    visitor.press("Like", 0)
    visitor.sees("Answer 1: Rating sent to 127.0.0.1")
    assert visitor.texts() == ["First", "Half 1, whole 1.", "Second"]
    expect(visitor.pressed("Disliked")).to_have_count(1)

    visitor.model.gate.set()
    visitor.sees("Answer 2: Rating sent")
    assert visitor.ratings(2) == [
        ("positive", "Half 1, whole 1."),
        ("negative", "Half 2, whole 2."),
    ]
    assert "Half 2" not in visitor.texts()
    expect(visitor.pressed("Liked")).to_have_count(1)
    expect(visitor.pressed("Disliked")).to_have_count(1)


def test_a_waiting_thumb_goes_with_a_second_press_or_a_clear(visitor):
    visitor.open("/").ask("Cleared", finish=False)
    waits = visitor.page.get_by_text("The rating is saved when")
    visitor.press("Like")
    expect(waits).to_have_count(1)
    visitor.press("Liked")
    expect(waits).to_have_count(0)
    visitor.press("Dislike")
    expect(waits).to_have_count(1)
    visitor.press("Clear")
    expect(waits).to_have_count(0)

    visitor.ask("Kept")
    visitor.press("Like")
    assert visitor.ratings(1) == [("positive", "Half 2, whole 2.")]
    assert visitor.texts() == ["Kept", "Half 2, whole 2."]


def test_what_was_undone_or_edited_stays_home_and_a_retry_is_announced(visitor):
    visitor.open("/").ask("First")
    visitor.press("Like")
    visitor.sees("Rating sent")
    visitor.ask("Undone")
    visitor.press("Undo")
    expect(visitor.page.get_by_text("whole 2.")).to_have_count(0)
    visitor.ask("Edited away")
    visitor.press("Edit")
    visitor.page.locator(".edit-textarea").fill("Reworded")
    visitor.press("Submit", 0)
    visitor.sees("whole 4.")
    visitor.sees("What was edited away or deleted is left out")
    expect(visitor.page.get_by_text("hidden messages")).to_have_count(0)
    visitor.press("Dislike")
    visitor.sees("Answer 2: Rating sent")

    visitor.model.gate.clear()
    visitor.press("Retry")
    visitor.sees("That includes hidden messages")
    visitor.sees("Half 5")
    visitor.press("Like")
    visitor.sees("The rating is saved when")
    visitor.model.gate.set()
    assert visitor.ratings(3)[-1] == ("positive", "Half 5, whole 5.")
    assert [text for text in visitor.texts() if "Half" not in text] == ["First", "Reworded"]


def test_a_note_goes_with_its_thumb_and_the_receipt_is_followed(visitor):
    visitor.open("/").ask("First")
    visitor.receiver.answer = lambda request: Reply(503)
    visitor.press("Dislike")
    visitor.sees("Rating waiting to be sent")
    note = visitor.page.get_by_label("Note on answer 1")
    note.fill("x" * 9000)
    note.press("Enter")
    visitor.sees("Not saved.")
    note.fill("Too *curt*.")

    visitor.receiver.answer = lambda request: None
    assert visitor.sayso.flush()
    visitor.sees("Rating sent")
    expect(note).to_have_value("Too *curt*.")
    note.press("Enter")
    visitor.ratings(2)
    assert visitor.receiver.records[-1].data["item"]["note"] == "Too *curt*."

    visitor.press("Disliked")
    visitor.sees("Withdrawal sent")
    expect(note).to_be_hidden()


def test_a_saved_chat_shows_its_thumbs_when_reopened_and_after_a_reload(visitor):
    page = visitor.open("/saved").page
    visitor.ask("Alpha")
    visitor.press("Like")
    visitor.sees("Rating sent")
    page.get_by_role("button", name="New chat").click()
    expect(page.get_by_text("Rating sent")).to_have_count(0)
    visitor.ask("Beta")
    page.locator("td", has_text="Beta").wait_for()

    for _ in ("reopened", "reloaded"):
        page.locator("td", has_text="Alpha").click()
        expect(visitor.pressed("Liked")).to_have_count(1)
        visitor.sees("Answer 1: Rating sent")
        visitor.open("/saved")
    page.locator("td", has_text="Alpha").click()
    visitor.sees("Answer 1: Rating sent")
    visitor.press("Dislike")
    assert [rating for rating, _ in visitor.ratings(2)] == ["positive", "negative"]
    (session_id,) = {record.session_id for record in visitor.receiver.records}
    assert len(visitor.sayso.sessions.get(session_id).feedback.list()) == 1
    assert "Beta" not in visitor.texts()


def test_a_click_shares_what_the_session_allows_and_no_more_than_was_said(visitor, context, server):
    name = uuid.uuid4().hex
    session = visitor.sayso.sessions.create(name, max_share="turn")
    visitor.open(f"/named?chat={name}").sees("this exchange will be sent")
    visitor.ask("First")
    visitor.ask("Second")
    visitor.press("Like")
    visitor.sees("Answer 2: Rating sent")
    assert visitor.texts() == ["Second", "Half 2, whole 2."]

    session.update(max_share="session")
    visitor.press("Dislike", 0)
    visitor.sees("Not saved. What a rating sends has changed")
    visitor.sees("the whole conversation so far")
    expect(visitor.pressed("Disliked")).to_have_count(0)
    assert "First" not in visitor.texts()

    # A second tab goes further, and the first has not seen that.
    other = Visitor(server, context.new_page()).open(f"/named?chat={name}")
    expect(other.pressed("Liked")).to_have_count(1)
    other.sees("Answer 2: Rating sent")
    other.ask("Elsewhere")
    wait_until(lambda: len(session.messages()) == 6, 30)
    other.page.close()
    visitor.press("Dislike", 0)
    visitor.sees("Answer 1: Rating sent")
    assert "First" in visitor.texts()
    assert "Elsewhere" not in visitor.texts()
    assert len(session.messages()) == 6

    session.update(destination=f"http://localhost:{visitor.receiver.port}/tenant")
    visitor.open(f"/named?chat={name}").sees("will be sent to localhost")


def test_an_apps_own_history_loses_what_was_undone_and_shares_no_half(visitor):
    visitor.open("/own").ask("First")
    visitor.ask("Undone")
    visitor.press("Undo")
    visitor.sees("What was edited away or deleted is left out")
    visitor.ask("Third", finish=False)
    visitor.press("Like", 0)
    visitor.sees("Rating sent")
    assert visitor.texts() == ["Be brief.", "First", "Half 1, whole 1.", "Third"]


def test_a_deleted_first_exchange_is_not_taken_for_a_window(visitor):
    visitor.open("/by-hand").ask("First")
    visitor.press("Like")
    visitor.sees("Rating sent")
    visitor.ask("Deleted")
    visitor.ask("Third")
    for gone in ("First", "Deleted"):
        visitor.page.get_by_text("Drop the first").click()
        expect(visitor.page.get_by_role("log").get_by_text(gone)).to_have_count(0)
        visitor.sees("What was edited away or deleted is left out")
    visitor.ask("Fourth")
    visitor.press("Like")
    visitor.ratings(2)
    assert [text for text in visitor.texts() if "Half" not in text] == ["First", "Third", "Fourth"]


@pytest.mark.parametrize("button", ["Clear", "Start over"])
def test_a_stream_that_nothing_stops_brings_no_emptied_chat_into_a_share(visitor, button):
    page = visitor.open("/by-hand").page
    visitor.ask("Private")
    visitor.ask("Private too", finish=False)
    page.get_by_role("button", name=button).click()
    visitor.model.gate.set()
    if button == "Start over":
        visitor.sees("The app brought back a chat that you cleared")
        visitor.sees("whole 2.")
        visitor.press("Like")
        visitor.sees("Not saved.")
    else:
        expect(page.get_by_role("log").get_by_text("Private")).to_have_count(0)
    visitor.ask("Kept")
    visitor.press("Like")
    assert visitor.ratings(1) == [("positive", "Half 3, whole 3.")]
    assert visitor.texts() == ["Kept", "Half 3, whole 3."]
