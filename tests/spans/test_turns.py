"""Which model calls become the conversation."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from opentelemetry.context import Context
from opentelemetry.sdk.trace import SpanLimits

from sayso import TargetNotFound
from tests.spans.app import SYSTEM, App, history, message, texts, tick, trace_id

Q1, A1 = "My Marmaduke has spots.", "Ask Doctor Pettigrew about them."
Q2, A2 = "Is the clinic open today?", "It is open until six."
Q3, A3 = "And on Sundays?", "Never on Sundays."
RETOLD = "A Dalmatian"


@pytest.fixture
def session(sayso):
    return sayso.sessions.create("s1")


def side_prompts(*said):
    """Given the chat up to its newest answer."""
    transcript = "\n".join(said)
    return {
        "title": history(transcript, system="Generate a short title."),
        "title with no system prompt": history(f"Name this: {transcript}", system=None),
        "title from the history": history(*said, system="Three words, please."),
        "title asked for": history(*said, "Write a title for this conversation."),
        "suggestions": history(*said, "What next?", system="Offer follow-ups."),
        "guardrail": history(said[-2], system="Reply SAFE or UNSAFE."),
        "rewriting": history(*said[:-1], system="Rewrite it as a standalone question."),
        "rewriting in other words": history(*said[:-1], system="Make it searchable."),
    }


BEFORE = ("guardrail", "rewriting", "rewriting in other words")
ONLY_IN_THE_SAME_TRACE = ("title asked for", "suggestions")
CASES = [
    (kind, layout)
    for kind in side_prompts(Q1, A1)
    for layout in ("one trace", "one trace, written at each step", "a trace each")
    if layout == "one trace" or kind not in ONLY_IN_THE_SAME_TRACE
]


@pytest.mark.parametrize(("kind", "layout"), CASES)
def test_a_side_call_is_no_turn(session, app, sent, kind, layout):
    def call(prompt, answer):
        if layout == "a trace each":
            with app.tracer.start_as_current_span(
                "request", Context(), attributes={"session.id": "s1"}
            ):
                return app.call(prompt, answer)
        response_id = app.call(prompt, answer)
        if layout != "one trace":
            session.messages()
        return response_id

    for said in ((Q1, A1), (Q1, A1, Q2, A2)):
        with app.request():
            if kind in BEFORE:
                call(side_prompts(*said)[kind], RETOLD)
            answer = call(history(*said[:-1]), said[-1])
            if kind not in BEFORE:
                call(side_prompts(*said)[kind], RETOLD)
        assert texts(session) == list(said)

    session.feedback.put(answer, "negative", share="session")
    assert "pettigrew" in sent()
    assert "dalmatian" not in sent()


@pytest.mark.parametrize(
    "around",
    [
        {"gen_ai.operation.name": "execute_tool"},
        {"openinference.span.kind": "RETRIEVER"},
        {"openinference.span.kind": "GUARDRAIL"},
        {"sayso.turn": False},
    ],
    ids=json.dumps,
)
def test_a_call_inside_a_tool_or_the_like_is_no_turn(session, app, spans, around):
    with app.request() as root:
        answer = app.call(history(Q1), A1)
        with app.span("step", around), app.span("inner"):
            nested = app.call(history(Q1, A1, Q2), RETOLD)
            assert texts(session) == [Q1, A1]

    with pytest.raises(TargetNotFound):
        session.feedback.put(nested, "negative")
    item = session.feedback.put(trace_id(root), "negative", share="turn")
    assert session.feedback.get(answer) == item
    assert [span["name"] for span in spans()].count("chat zoo-1") == 2


def test_the_app_can_say_that_a_call_is_a_turn(session, app):
    app.turn(Q1, A1)
    with app.request(), app.span("step", {"gen_ai.operation.name": "execute_tool"}):
        app.call(history(Q1, A1, Q2, system="Classify things."), A2, {"sayso.turn": True})
    assert texts(session) == [Q1, A1, Q2, A2]


def test_an_app_whose_whole_job_sounds_like_a_side_call(session, app):
    app.turn(Q1, A1, system="You write a title for any text.")
    app.turn(Q1, A1, Q2, A2, system="You write a title for any text.")
    assert texts(session) == [Q1, A1, Q2, A2]


def test_a_second_agent_can_give_the_answer(session, app):
    with app.request() as root:
        app.call(history(Q1), "Notes on spots.")
        app.call(history(Q1, "Notes on spots.", system="Write it up."), A1)
        root.set_attribute("output.value", A1)
    assert session.message_ids([trace_id(root)]) == {trace_id(root): session.messages()[-1].id}
    assert texts(session) == [Q1, "Notes on spots.", A1]


def test_a_window_is_no_deletion(session, app, sent):
    app.turn(Q1, A1)
    app.turn(Q1, A1, Q2, A2)
    session.feedback.put(app.turn(Q2, A2, Q3, A3), "negative")
    assert "marmaduke" in sent()


def test_an_app_that_sends_only_the_newest_message(sayso, session, sent):
    app = App.on(sayso, sends_history=False)
    call = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "hours"}]}
    result = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": "6"}]}
    app.turn(Q1, A1)
    with app.request():
        app.call(history(Q2), call)
        answer = app.call([*history(Q2), call, result], A2)
    app.turn(Q2, A3)
    assert texts(session) == [Q1, A1, Q2, "", "", A2, Q2, A3]

    item = session.feedback.put(answer, "negative", share="turn")
    assert "marmaduke" not in sent()
    session.feedback.put(answer, "negative", share="session", if_version=item.version)
    assert "marmaduke" in sent()


def test_without_that_setting_a_lone_question_may_be_an_edit_of_the_first(session, app, sent):
    first = app.turn(Q1, A1)
    session.feedback.put(app.turn(Q2, A2), "negative")
    assert "if the app did not pass them" in session.sharing.receipts()[0].sentence
    assert A2.lower() in sent()
    assert "marmaduke" not in sent()
    session.feedback.put(first, "negative")
    assert "marmaduke" in sent()


def test_a_new_chat_under_the_same_id_is_a_clear(session, app, sent):
    first = app.turn(Q1, A1)
    app.turn(Q1, A1, Q2, A2)
    session.feedback.put(app.turn(Q3, A3), "negative")
    session.feedback.put(first, "negative")
    assert A3.lower() in sent()
    assert "marmaduke" not in sent()


def flat(prefix, messages):
    return {
        f"{prefix}.{at}.message.{key}": value
        for at, one in enumerate(messages)
        for key, value in (("role", one["role"]), ("content", one["parts"][0]["content"]))
    }


@pytest.mark.parametrize(
    "limits", [SpanLimits(max_span_attributes=12), SpanLimits(max_span_attribute_length=24)]
)
def test_a_history_that_was_cut_short_changes_nothing_before_it(sayso, session, sent, limits):
    App.on(sayso).turn(Q1, A1, Q2, A2)
    app = App.on(sayso, limits)
    given = {"openinference.span.kind": "LLM"}
    given |= flat("llm.output_messages", [message("assistant", A3)])
    given |= flat("llm.input_messages", history(Q1, A1, Q2, A2, Q3))
    with app.request() as root, app.span("chat", given):
        pass

    assert texts(session) == [Q1, A1, Q2, A2, A3]
    assert app.processor.unreadable == 1
    assert session.sharing.preview().kept_home == {}
    session.feedback.put(trace_id(root), "negative", share="turn")
    assert A3.lower() in sent()
    assert "clinic" not in sent()


def test_the_first_form_of_the_genai_conventions(session, app):
    attributes = flat("gen_ai.prompt", history(Q1)) | flat("gen_ai.completion", history(Q1, A1)[2:])
    with (
        app.request(),
        app.span("chat", {k.replace("message.", ""): v for k, v in attributes.items()}),
    ):
        pass
    assert [m.text for m in session.messages()] == [SYSTEM, Q1, A1]


def test_one_trace_can_hold_a_whole_chat(session, app, spans):
    with app.request():
        first = app.call(history(Q1), A1)
        app.retrieve("hours", "Open nine to six.")
        second = app.call(history(Q1, A1, Q2), A2)

    session.feedback.put(second, "negative", share="turn")
    assert [span["name"] for span in spans()] == ["retrieve", "chat zoo-1"]
    assert spans()[1]["inputs"] == [0, session.messages()[-2].seq]
    session.feedback.put(first, "negative", share="turn")
    assert len(spans()) == 4


def test_a_trace_that_ends_late_is_no_rewind(session, app):
    with app.request():
        app.call(history(Q1), A1)
        with app.tracer.start_as_current_span(
            "request", Context(), attributes={"session.id": "s1"}
        ):
            app.call(history(Q1, A1, Q2), A2)
    assert texts(session) == [Q1, A1, Q2, A2]


def test_a_process_that_writes_late_is_no_rewind(open_sayso, session, app, spans):
    other = App.on(open_sayso())
    with app.request() as root, app.calling(history(Q1), A1):
        tick()
        other.turn(Q1, A1, Q2, A2)
        assert other.processor.force_flush()

    assert texts(session) == [Q1, A1, Q2, A2]
    session.feedback.put(trace_id(root), "negative", share="turn")
    assert {span["traceId"] for span in spans()} == {trace_id(root)}


def test_an_answer_that_another_overtook_can_be_rated(session, app, sent):
    app.turn(Q1, A1)
    with app.request(), app.calling(history(Q1, A1, Q2), A2) as slow:
        tick()
        with ThreadPoolExecutor(1) as pool:
            quick = pool.submit(app.turn, Q1, A1, Q3, A3).result()
        session.feedback.put(quick, "positive")

    assert texts(session) == [Q1, A1, Q3, A3]
    session.feedback.record("All of it.")
    assert "clinic" not in sent()
    session.feedback.put(slow, "negative", share="turn")
    assert "clinic" in sent()


def test_one_trace_can_serve_two_sessions(sayso, app, processor):
    with app.span("batch"):
        app.turn(Q1, A1, session="s1")
        app.turn(Q2, A2, session="s2")

    assert {s.id: texts(s) for s in sayso.sessions.list()} == {"s1": [Q1, A1], "s2": [Q2, A2]}
    assert processor.force_flush()
    assert processor.dropped == {"no-session": 1}


@pytest.mark.parametrize("system", [SYSTEM, None])
@pytest.mark.parametrize("question", [Q1, f"{Q1} Be brief."])
def test_going_back_to_the_first_question_takes_back_the_rest(session, app, sent, system, question):
    app.turn(Q1, A1, system=system)
    app.turn(Q1, A1, Q2, A2, system=system)
    session.feedback.put(app.turn(question, A3, system=system), "negative")
    assert texts(session) == [question, A3]
    assert ("marmaduke" in sent(), "clinic" in sent()) == (True, False)


def test_a_question_can_come_twice_under_a_prompt_that_always_changes(session, app):
    app.turn("Go on.", A1, system="Monday. Be kind.")
    app.turn("Go on.", A1, "Go on.", A2, system="Tuesday. Be kind.")
    assert texts(session) == ["Go on.", A1, "Go on.", A2]
    assert session.sharing.preview().kept_home == {}


def test_a_name_tells_a_side_call_but_may_also_wrap_the_whole_app(session, app):
    for said in ((Q1, A1), (Q1, A1, Q2, A2)):
        with app.request(), app.span("with_guardrails"):
            app.call(history(*said[:-1]), said[-1])
        with app.span("makeTitle", {"session.id": "s1"}):
            app.call(history(*said, "Three words?", system="Be short."), RETOLD)
        assert texts(session) == list(said)
