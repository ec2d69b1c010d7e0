import pytest
from streamlit.testing.v1 import AppTest

from tests.support.receiver import partial_success


def script(session, share):
    import streamlit as st

    from sayso.integrations.streamlit import thumbs

    history = [
        {"role": "user", "content": "Weather?"},
        {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "3 C"},
        {"role": "assistant", "content": "Cold."},
    ]
    messages = session.sync(history)
    if not st.session_state.get("hidden"):
        for message in (messages[0], messages[-1]):
            thumbs(session, message, rater="ada", share=share)


@pytest.fixture
def open_app(session):
    def open_one(share=None):
        app = AppTest.from_function(script, args=(session, share), default_timeout=60).run()
        assert not app.exception
        return app

    return open_one


def ratings(session):
    return [(item.rating, item.share) for item in session.feedback.list()]


def test_a_click_delivers_the_tool_calls_and_never_reaches_the_model(
    open_app, session, delivered, receiver
):
    app = open_app()
    request = session.to_openai()
    (caption,) = app.caption
    assert f"whole conversation so far will be sent to 127.0.0.1:{receiver.port}" in caption.value
    assert "its model, token counts and labels" in caption.value
    assert delivered("tool_call") == []

    app.feedback[0].set_value(0).run()
    assert session.feedback.list()[0].rater == "ada"
    assert delivered("tool_call")[0]["name"] == "weather"
    assert session.to_openai() == request


def test_a_thumb_survives_reruns_and_a_new_tab_and_is_written_once(open_app, session):
    app = open_app()
    app.feedback[0].set_value(1).run()
    events = session.events()
    for hidden in (False, True, False):
        app.session_state["hidden"] = hidden
        app.run()
    assert app.feedback[0].value == open_app().feedback[0].value == 1
    assert session.events() == events


def test_a_thumb_flips_and_clearing_it_sends_no_more_conversation(
    open_app, session, delivered, receiver
):
    app = open_app()
    app.feedback[0].set_value(1).run()
    app.feedback[0].set_value(0).run()
    assert ratings(session) == [("negative", "session")]
    assert delivered("text")

    session.append("app/trace", {"said": "afterwards"})
    app.feedback[0].set_value(None).run()
    assert ratings(session) == []
    assert delivered("text")
    assert receiver.records[-1].type == "feedback/message-delete"
    assert b"afterwards" not in receiver.raw


def test_a_flip_never_shares_more_than_the_sentence_says(open_app, session):
    open_app().feedback[0].set_value(1).run()
    app = open_app(share="turn")
    assert "this exchange" in app.caption[0].value
    app.feedback[0].set_value(0).run()
    assert ratings(session) == [("negative", "turn")]

    session.sharing.revoke()
    assert app.run().caption[0].value == "This rating stays private. Nothing will be sent."
    app.feedback[0].set_value(1).run()
    assert ratings(session) == [("positive", "none")]


def captions(app):
    return " ".join(caption.value for caption in app.run().caption)


def test_the_receipt_is_shown_after_a_click_and_in_a_new_tab(open_app, sayso, session, receiver):
    app = open_app()
    app.feedback[0].set_value(1).run()
    assert "Rating waiting to be sent" in captions(app)
    assert sayso.flush()
    assert f"Rating sent to 127.0.0.1:{receiver.port}." in captions(open_app())

    receiver.answer = lambda request: partial_success(len(request.records))
    app.feedback[0].set_value(0).run()
    sayso.flush()
    assert "Rating not sent" in captions(app)

    session.sharing.revoke()
    assert "Rating saved here, and private. Request to erase waiting" in captions(app)


def test_a_note_goes_with_its_thumb_until_it_is_emptied_or_the_thumb_flips(
    open_app, session, delivered, receiver
):
    def write(note):
        app.text_area[0].set_value(note)
        app.button[0].click().run()
        return session.feedback.list()[0].note

    app = open_app()
    assert not app.text_area
    app.feedback[0].set_value(0).run()
    assert write("Too curt.") == "Too curt."
    assert delivered("text")
    assert receiver.records[-1].data["item"]["note"] == "Too curt."
    assert open_app().text_area[0].value == "Too curt."

    assert write("x" * 9000) == "Too curt."
    assert app.warning[0].value.startswith("Not saved.")
    assert write(" ") is None
    write("Wrong.")
    app.feedback[0].set_value(1).run()
    assert session.feedback.list()[0].note is None


def test_a_click_stays_within_the_session_and_within_the_sentence(open_app, session, receiver):
    session.update(max_share="turn")
    app = open_app(share="session")
    assert "this exchange" in app.caption[0].value

    elsewhere = f"localhost:{receiver.port}"
    for change in ({"max_share": "session"}, {"destination": f"http://{elsewhere}/v1/logs"}):
        session.update(**change)
        app.feedback[0].set_value(1).run()
        assert "has changed" in app.warning[0].value
        assert (ratings(session), app.feedback[0].value) == ([], None)
    assert f"whole conversation so far will be sent to {elsewhere}" in app.caption[0].value

    session.update(max_share="feedback")
    app.feedback[0].set_value(1).run()
    assert ratings(session) == [("positive", "feedback")]


def test_what_was_added_after_the_page_was_drawn_stays_home(open_app, session, delivered, receiver):
    app = open_app()
    session.append("app/trace", {"said": "afterwards"})
    app.feedback[0].set_value(1).run()
    assert delivered("text")
    assert b"afterwards" not in receiver.raw
