"""Spans written straight from the conventions, and the edges of reading them."""

import json
import logging

import pytest
from opentelemetry.sdk.trace import SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from sayso.integrations.otel import SaysoSpanProcessor
from tests.spans.app import SYSTEM, App, history, message, texts, tick, trace_id
from tests.spans.test_turns import flat

Q1, A1 = "My Marmaduke has spots.", "Ask Doctor Pettigrew about them, and bring a photograph."
Q2, A2 = "Is the clinic open today?", "It is open until six, and there is no need to book."
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.conversation.id": "s1"}


def plain(messages):
    return [{"role": one["role"], "content": one["parts"][0]["content"]} for one in messages]


def details_event(span, prompt, answer):
    given = {"gen_ai.input.messages": prompt, "gen_ai.output.messages": [answer]}
    span.add_event("gen_ai.client.inference.operation.details", given)


def content_events(span, prompt, answer):
    span.add_event("gen_ai.content.prompt", {"gen_ai.prompt": json.dumps(plain(prompt))})
    given = {"gen_ai.completion": json.dumps(plain([answer]))}
    span.add_event("gen_ai.content.completion", given)


def content_attributes(span, prompt, answer):
    span.set_attribute("gen_ai.prompt", json.dumps(plain(prompt)))
    span.set_attribute("gen_ai.completion", json.dumps(plain([answer])))


def message_events(span, prompt, answer):
    for one in plain(prompt):
        span.add_event(f"gen_ai.{one['role']}.message", {"content": one["content"]})
    span.add_event("gen_ai.choice", {"index": 0, "message": json.dumps(plain([answer])[0])})


def events_with_a_body(span, prompt, answer):
    for one in plain(prompt):
        span.add_event(f"gen_ai.{one['role']}.message", {"gen_ai.event.content": json.dumps(one)})
    body = {"index": 0, "message": {"content": answer["parts"][0]["content"]}}
    span.add_event("gen_ai.choice", {"gen_ai.event.content": json.dumps(body)})


@pytest.mark.parametrize(
    "write", [details_event, content_events, content_attributes, message_events, events_with_a_body]
)
def test_messages_may_be_in_span_events(sayso, app, sent, spans, write):
    for said in ((Q1, A1), (Q1, A1, Q2, A2)):
        with app.span("chat", CHAT) as span:
            write(span, history(*said[:-1]), message("assistant", said[-1]))

    session = sayso.sessions.get("s1")
    assert [m.text for m in session.messages()] == [SYSTEM, Q1, A1, Q2, A2]
    session.feedback.put(trace_id(span), "negative", share="turn")
    assert A2.lower() in sent()
    assert not [word for word in ("marmaduke", "pettigrew", "zookeeper") if word in sent()]
    assert [one["outputs"] for one in spans()] == [[session.messages()[-1].id]]


def test_a_prompt_that_lost_events_changes_nothing_before_it(sayso, app):
    said = [f"Message {number} of the chat" for number in range(142)]
    app.turn(*said[:-2])
    with app.span("chat", CHAT) as span:
        message_events(span, history(*said[:-1]), message("assistant", said[-1]))

    session = sayso.sessions.get("s1")
    assert span.dropped_events
    assert texts(session) == said
    assert session.sharing.preview().kept_home == {}


def test_a_call_with_values_and_no_messages_is_counted(app, processor):
    with app.request(), app.span("llm", {"openinference.span.kind": "LLM", "input.value": Q1}):
        pass
    assert processor.force_flush()
    assert (processor.unreadable, processor.dropped) == (1, {"no-exchange": 2})


def test_an_open_request_can_name_its_session_after_the_call(sayso, app):
    with app.span("request") as root:
        answer = app.call(history(Q1), A1)
        assert list(sayso.sessions.list()) == []
        root.set_attribute("session.id", "s1")
        assert sayso.sessions.get("s1").feedback.put(answer, "negative").rating == "negative"


@pytest.mark.parametrize("at_once", [False, True])
def test_the_apps_own_span_may_outgrow_the_limit_on_attributes(sayso, app, spans, at_once):
    said = [f"Message {number} of the chat" for number in range(200)]
    given = {"openinference.span.kind": "LLM"} | flat("llm.input_messages", history(*said[:-1]))
    given |= flat("llm.output_messages", [message("assistant", said[-1])])
    given |= {"llm.token_count.prompt": 812, "session.id": "s1"}
    with app.span("llm") as span:
        if at_once:
            span.set_attributes(given)
        else:
            for key, value in given.items():
                span.set_attribute(key=key, value=value)

    session = sayso.sessions.get("s1")
    assert texts(session) == said
    session.feedback.put(trace_id(span), "negative", share="turn")
    assert spans()[0]["attributes"]["llm.token_count.prompt"] == 812


def test_what_the_app_scrubs_from_a_full_span_stays_scrubbed(sayso):
    class Scrubber(SpanProcessor):
        def _on_ending(self, span):
            span._attributes._dict["llm.input_messages.0.message.content"] = "Scrubbed"

    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(Scrubber())
    provider.add_span_processor(SaysoSpanProcessor(sayso))
    given = flat("llm.input_messages", history(Q1, system=None))
    given |= {f"app.n{number}": 1 for number in range(128)}
    given |= flat("llm.output_messages", [message("assistant", A1)])
    tracer = provider.get_tracer("openinference.instrumentation.zoo")
    with tracer.start_as_current_span("llm", attributes=CHAT) as span:
        for key, value in given.items():
            span.set_attribute(key, value)

    assert texts(sayso.sessions.get("s1")) == ["Scrubbed", A1]


def test_copying_changes_nothing_that_the_app_or_an_exporter_sees(sayso, caplog):
    class Junk:
        def __str__(self):
            raise RuntimeError

    def run(*processors):
        provider, seen = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
        for processor in (*processors, SimpleSpanProcessor(seen)):
            provider.add_span_processor(processor)
        app = App(provider)
        with app.request() as span:
            span.set_attributes({f"app.n{number}": number for number in range(200)})
            for key, value in ((None, 1), ("", 1), ("app.n0", None), ("app.x", [1, None])):
                span.set_attribute(key, value)
            span.set_attributes({7: 1, "app.y": {"deep": b"\xff"}})
            with pytest.raises(TypeError):
                span.set_attribute("app.z")
            app.call(history(Q1), A1)
            span.end()
            span.set_attribute("app.late", Junk())
        return [(dict(s.attributes), s.dropped_attributes) for s in seen.get_finished_spans()]

    caplog.set_level(logging.CRITICAL, "opentelemetry")
    assert run(processor := SaysoSpanProcessor(sayso)) == run()
    assert texts(sayso.sessions.get("s1")) == [Q1, A1]
    assert processor.dropped == {}


def own_trace(app, prompt, answer):
    with app.request():
        return app.call(prompt, answer)


AFTERWARDS = {
    "the question alone": lambda said, system: history(said[-2], system="Five words, please."),
    "the history": lambda said, system: history(*said[:-1], system="Five words, please."),
    "a task in front": lambda said, system: history(f"Name this: {said[-2]}", system=None),
}


@pytest.mark.parametrize("system", [SYSTEM, None])
@pytest.mark.parametrize("side", AFTERWARDS.values(), ids=AFTERWARDS)
@pytest.mark.parametrize("is_same_trace", [False, True])
def test_a_title_made_from_the_question_does_not_replace_the_answer(
    sayso, app, sent, side, system, is_same_trace
):
    for said in ((Q1, A1), (Q1, A1, Q2, A2)):
        with app.request() as root:
            answer = app.call(history(*said[:-1], system=system), said[-1])
            if is_same_trace:
                app.call(side(said, system), "A Dalmatian")
        if not is_same_trace:
            own_trace(app, side(said, system), "A Dalmatian")
        session = sayso.sessions.get("s1")
        assert texts(session) == list(said)

    assert session.feedback.put(trace_id(root), "negative") == session.feedback.get(answer)
    assert ("pettigrew" in sent(), "dalmatian" in sent()) == (True, False)


def test_a_title_is_no_turn_of_an_app_that_sends_no_history(sayso):
    app = App.on(sayso, sends_history=False)
    app.turn(Q1, A1)
    own_trace(app, history(Q1, system="Five words, please."), "A Dalmatian")
    app.turn(Q2, A2)
    assert texts(sayso.sessions.get("s1")) == [Q1, A1, Q2, A2]


@pytest.mark.parametrize("check", ["Check this: {}", "Is the visitor polite?"])
def test_a_check_that_comes_first_does_not_become_the_conversation(sayso, app, sent, check):
    for said in ((Q1, A1), (Q1, A1, Q2, A2)):
        own_trace(app, history(check.format(said[-2]), system="Say yes or no."), "Affirmative")
        answer = app.turn(*said)
        session = sayso.sessions.get("s1")
        assert texts(session) == list(said)

    session.feedback.put(answer, "negative")
    assert ("pettigrew" in sent(), "affirmative" in sent()) == (True, False)


def test_a_brief_answer_to_an_edited_question_is_still_a_turn(sayso, app, sent):
    app.turn(Q1, A1)
    answer = app.turn(f"Sorry. {Q1}", "Oh.")
    sayso.sessions.get("s1").feedback.put(answer, "negative")
    assert ("sorry" in sent(), "pettigrew" in sent()) == (True, False)


def test_a_failed_call_goes_with_its_retry(sayso, app, sent, spans):
    app.turn(Q1, A1)
    with pytest.raises(TimeoutError), app.request(), app.calling(history(Q1, A1, Q2), A2):
        raise TimeoutError(Q1)
    answer = app.turn(Q1, A1, Q2, A2)

    sayso.sessions.get("s1").feedback.put(answer, "negative", share="turn")
    assert [span["status"]["code"] for span in spans()] == ["error", "error", "unset", "unset"]
    assert spans()[1]["events"][0]["attributes"]["exception.type"] == "TimeoutError"
    assert "marmaduke" not in sent()


def test_a_document_with_a_piece_of_another_turn_loses_its_text(sayso, app, sent):
    known = "Staff: our Doctor Fennimore sees dogs on weekdays."
    with app.request():
        app.retrieve("vet", known)
        app.call(history(Q1), first := f"{A1} Or Doctor Fennimore sees dogs on weekdays, I hear.")
    with app.request():
        app.retrieve("hours", f"Earlier: {A1[:31]}…", f"…{A1[4:46]}… was said", known)
        answer = app.call(history(Q1, first, Q2), A2)

    sayso.sessions.get("s1").feedback.put(answer, "negative", share="turn")
    assert known.lower() in sent()
    assert ("kb://1" in sent(), "pettigrew" in sent()) == (True, False)


def test_a_system_prompt_with_a_piece_of_an_omitted_answer_stays_home(sayso, app, sent):
    first = app.turn(Q1, A1)
    session = sayso.sessions.get("s1")
    session.feedback.record("Not that.", share="feedback", omit=[first])
    answer = app.turn(Q1, A1, Q2, A2, system=f"{SYSTEM} So far: …{A1[4:46]}…")

    session.feedback.put(answer, "negative")
    assert ("marmaduke" in sent(), "pettigrew" in sent()) == (True, False)


def test_a_system_prompt_is_no_copy_of_an_answer_that_quoted_it(sayso, app, sent):
    app.turn(Q1, f"{A1} I am the zookeeper's helpful assistant. {A2}")
    session = sayso.sessions.get("s1")
    session.clear()
    tick()
    session.feedback.put(app.turn(Q2, "Yes."), "negative")
    assert ("zookeeper" in sent(), "pettigrew" in sent()) == (True, False)
