"""The like handler alone. `test_gradio_pages.py` clicks the real thumbs in a browser."""

import gradio as gr
import pytest

from sayso.integrations._gradio_chat import Options
from sayso.integrations._gradio_page import Page
from sayso.integrations._gradio_screen import Report
from sayso.integrations.gradio import ChatFeedback

REQUEST = gr.Request(session_hash="tab", username="ada")
SHOWN = [
    gr.ChatMessage("Weather?", "user"),
    gr.ChatMessage("Look it up.", metadata={"title": "Thinking"}),
    gr.ChatMessage("3 C", metadata={"title": "weather", "log": '{"city": "Oslo"}'}),
    gr.ChatMessage("Cold."),
]


def click(feedback, shown, index, liked):
    chatbot = gr.Chatbot()
    history = chatbot.preprocess(chatbot.postprocess(shown))
    like = gr.LikeData(chatbot, {"index": index, "value": [], "liked": liked})
    feedback.on_like(history, like, REQUEST)
    return [(item.rating, item.rater) for item in feedback.session(REQUEST).feedback.list()]


def test_a_click_delivers_the_tool_calls_and_never_reaches_the_model(sayso, delivered):
    feedback = ChatFeedback(sayso)
    assert click(feedback, SHOWN, 1, False) == [("negative", "ada")]
    assert delivered("tool_call")[0]["arguments"] == {"city": "Oslo"}
    assert delivered("tool_call_response")[0]["response"] == "3 C"
    assert delivered("reasoning")[0]["content"] == "Look it up."
    session = feedback.session(REQUEST)
    assert session.feedback.list()[0].message_id == session.messages()[-1].id
    assert session.to_openai() == [
        {"role": "user", "content": "Weather?"},
        {"role": "assistant", "content": "Cold."},
    ]


@pytest.mark.parametrize("cleared", ["", "Spam"])
def test_a_thumb_flips_and_clearing_it_sends_no_more_conversation(
    sayso, delivered, receiver, cleared
):
    feedback = ChatFeedback(sayso)
    click(feedback, SHOWN, 1, False)
    assert click(feedback, SHOWN, 1, True) == [("positive", "ada")]
    assert delivered("text")

    assert click(feedback, [*SHOWN, gr.ChatMessage("afterwards", "user")], 1, cleared) == []
    assert delivered("text")
    assert receiver.records[-1].type == "feedback/message-delete"
    assert b"afterwards" not in receiver.raw


def test_a_thumb_on_the_users_own_message_is_no_rating(sayso):
    assert click(ChatFeedback(sayso), SHOWN, 0, True) == []


def test_an_app_that_records_its_own_history_has_that_delivered(sayso, delivered):
    feedback = ChatFeedback(sayso, record=False)
    shown = [{"role": role, "content": "ok"} for role in ("user", "assistant") * 2]
    call = {"type": "function_call", "call_id": "c1", "name": "hidden", "arguments": "{}"}
    output = {"type": "function_call_output", "call_id": "c1", "output": "done"}
    session = feedback.session(REQUEST)
    stored = session.sync([shown[0], call, output, *shown[1:]])

    click(feedback, shown, 1, True)
    assert session.feedback.list()[0].message_id == stored[3].id
    assert delivered("tool_call")[0]["name"] == "hidden"
    with pytest.raises(gr.Error, match="not recorded"):
        click(feedback, SHOWN, 1, True)


def test_files_and_components_are_named_without_the_servers_paths(
    sayso, delivered, receiver, tmp_path
):
    (tmp_path / "cat.png").write_bytes(b"\x89PNG")
    shown = [
        {"role": "user", "content": ["Look", {"path": str(tmp_path / "cat.png")}]},
        {"role": "assistant", "content": gr.HTML("<b>A cat</b>")},
    ]
    click(ChatFeedback(sayso), shown, 1, True)
    assert delivered("uri")[0]["uri"] == "cat.png"
    assert delivered("component")[0]["name"] == "html"
    assert str(tmp_path).encode() not in receiver.raw


class Reports:
    """What a browser tells its page, with none of a browser's timing."""

    def __init__(self, sayso):
        self.page = Page(Options(sayso, None, None, True, None), REQUEST, is_grouped=True)
        self.count, self.view = 0, self.page.view()

    def send(self, texts, *, like=None, is_writing=False):
        history = [
            {
                "role": "user" if text.endswith("?") else "assistant",
                "content": [{"text": text, "type": "text"}],
            }
            for text in texts.split()
        ]
        self.count += 1
        report = Report(history, self.count, 0, self.view.number, self.view.offer, {}, is_writing)
        if like is None:
            self.page.see(report)
        else:
            self.page.press(report, like, "positive")
        self.view = self.page.view()


def texts(delivered):
    return " ".join(part["content"] for part in delivered("text"))


def test_a_click_that_arrives_after_the_stream_ended_shares_no_half(sayso, delivered):
    browser = Reports(sayso)
    browser.send("One? Ha", is_writing=True)
    browser.send("One? Half", like=1)
    browser.send("One? Half-and-whole")
    assert texts(delivered) == ""
    browser.send("One? Half-and-whole")
    assert texts(delivered) == "One? Half-and-whole"


def test_a_click_does_not_land_on_the_answer_that_replaced_its_own(sayso, delivered):
    browser = Reports(sayso)
    browser.send("One? First", like=1)
    browser.send("One? Second")
    browser.send("One? Second")
    assert texts(delivered) == ""
    assert browser.view.lines[0].startswith("Not saved.")
    browser.send("One? Second", like=1)
    assert texts(delivered) == "One? Second"


@pytest.mark.parametrize("is_writing", [False, True])
def test_a_deletion_straight_after_an_answer_is_no_window(sayso, delivered, is_writing):
    browser = Reports(sayso)
    browser.send("One? A")
    browser.send("One? A", like=1)
    browser.send("One? A Deleted? B Three? C", is_writing=is_writing)
    browser.send("Three? C")
    browser.send("Three? C", like=1)
    assert texts(delivered) == "One? A Three? C"


def test_a_deletion_leaves_the_last_answer_its_thumb(sayso):
    browser = Reports(sayso)
    browser.send("One? A Two? B")
    browser.send("One? A Two? B", like=3)
    browser.send("Two? B", is_writing=True)
    assert browser.view.thumbs[0]["thumb"] == "Like"
