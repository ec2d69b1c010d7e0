"""What spans carry, and when they leave, on the bytes that a receiver got."""

import base64
import json
import re
from urllib.parse import quote

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.trace import Link, StatusCode

from sayso import Rule, SessionNotFound
from sayso.inbox import Inbox
from sayso.integrations.otel import SaysoSpanProcessor
from tests.spans.app import App, history, texts, tick, trace_id
from tests.support.local_inbox import local_inbox

Q1, A1 = 'My "Marmaduke" is ill.\nHis tag is 90210417.', "Ask Doctor Pettigrew about him."
Q2, A2 = "Is the clinic open today?", "It is open until six."
Q3, A3 = "And on Sundays, Wilhelmina asks?", "Never on Sundays."


def traces(spans):
    return {span["traceId"] for span in spans()}


@pytest.fixture
def turns(app):
    """Three turns. Gives their trace ids, which also name their answers."""
    said, ids = (Q1, A1, Q2, A2, Q3, A3), []
    for end in (2, 4, 6):
        with app.request() as root:
            app.call(history(*said[: end - 1]), said[end - 1])
        ids.append(trace_id(root))
    return ids


@pytest.fixture
def session(sayso):
    return sayso.sessions.get_or_create("s1", subject="Ottoline Fairweather")


def test_each_level_shares_its_own_spans(session, turns, receiver, spans, sent):
    item = session.feedback.put(turns[1], "negative", share="none")
    assert sent() == ""
    item = session.feedback.put(turns[1], "negative", share="feedback", if_version=item.version)
    assert (spans(), len(receiver.records)) == ([], 1)
    preview = session.sharing.preview(message_id=turns[1], share="turn")
    item = session.feedback.put(turns[1], "negative", share="turn", if_version=item.version)
    assert traces(spans) == {turns[1]}
    assert [r.data for r in preview.records if r.type == "otel/span"] == spans()
    session.feedback.put(turns[1], "negative", share="session", if_version=item.version)
    assert traces(spans) == set(turns)


def test_a_remark_shares_the_latest_turns_spans(session, turns, spans):
    session.feedback.record("Slow.", share="turn")
    assert traces(spans) == {turns[2]}


COPIES = {
    "whole": Q1,
    "json": json.dumps(history(Q1, A1)),
    "json twice": json.dumps(json.dumps(Q1)),
    "repr": repr(Q1),
    "one word": "Marmaduke",
    "cut at the end": "Marmadu",
    "cut at the start": "armaduke",
    "slug": "my-marmaduke-is-ill",
    "camel case": "askDoctorPettigrew",
    "url": quote(Q1),
    "base64": base64.b64encode(Q1[:15].encode()).decode(),
    "hex": Q1[:15].encode().hex(),
    "paraphrase": "the owner has an unwell Dalmatian",
    "system prompt": "zookeeper",
    "subject": "fairweather",
    "user": "visitor-xanthippe",
    "number": "90210417",
}
TELLING = ("armadu", "pettigrew", "dalmatian", "zookeeper", "fairweather", "xanthippe")


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_no_part_of_a_span_carries_another_turn(session, app, spans, copy):
    app.turn(Q1, A1)
    keys = ("app.extra", "input.value", "llm.prompt_template.variables", "db.query.text")
    everywhere = dict.fromkeys(keys, copy) | {"app.list": ["x", copy], f"app.{copy}": 1}
    everywhere |= {"metadata": json.dumps({"extra": copy, "deep": {"er": copy}, "arm": "B"})}
    everywhere |= {"llm.invocation_parameters": json.dumps({"stop": copy, "temperature": 0.5})}
    everywhere |= {"app.number": 90210417, "app.arm": "control", "app.ms": 12.5}
    with app.request(attributes={"user.id": "visitor-xanthippe"}) as root:
        link = Link(root.get_span_context(), {"about": copy})
        with app.tracer.start_span(f"fetch {copy}", attributes=everywhere, links=[link]) as span:
            span.add_event(copy, everywhere)
            span.record_exception(KeyError(copy))
            span.set_status(StatusCode.ERROR, copy)
        answer = app.call(history(Q1, A1, Q2), A2, everywhere)

    session.feedback.put(answer, "negative", share="turn")
    _, span, call = spans()
    words = re.sub(r'"(\w+Id|\w+Nanos|outputs)": [^,]+', "", json.dumps(spans())).lower()
    assert not [word for word in (*TELLING, copy.lower(), "90210417") if word in words]
    assert span["name"].startswith("fetch ")
    assert span["attributes"] == {
        "metadata": '{"arm":"B"}',
        "llm.invocation_parameters": '{"temperature":0.5}',
        "app.arm": "control",
        "app.ms": 12.5,
    }
    assert span["events"][-1]["attributes"] == {"exception.type": "KeyError"}
    assert {"name", "links", "status.message", "app.extra", "metadata"} <= set(span["keptHome"])
    assert call["attributes"]["gen_ai.usage.input_tokens"] == 812


def test_ids_of_people_and_sessions_stay_out_of_spans(sayso, app, sent, spans):
    name = "ottoline@example.org"
    attributes = {"enduser.id": 5550123, "customerEmail": "x-ray", "app.for": 5550123}
    attributes |= {"http.route": f"/chats/{name}", "user.plan": "gold"}
    with app.request(name, attributes), app.span(f"GET /chats/{name}"):
        answer = app.call(history(Q2), A2, {"gen_ai.conversation.id": name})

    sayso.sessions.get(name).feedback.put(answer, "negative")
    assert "ottoline" not in sent()
    assert [span["name"] for span in spans()] == ["request", "GET …", "chat zoo-1"]
    assert spans()[0]["attributes"] == {"user.plan": "gold"}


def test_an_attribute_that_the_app_vouches_for_keeps_its_text(sayso, spans):
    app = App.on(sayso, attributes=["app.plan", "app.last"])
    attributes = {"app.plan": "Clinic Plus", "app.tier": "Gold Star", "app.last": f"was: {Q2}"}
    with app.request(attributes=attributes):
        answer = app.call(history(Q2), A2)

    sayso.sessions.get("s1").feedback.put(answer, "negative")
    assert spans()[0]["attributes"] == {"app.plan": "Clinic Plus"}


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_an_omitted_message_keeps_its_spans_home(session, turns, spans, sent, role):
    omitted = [m.id for m in session.messages() if m.role == role][:1]
    preview = session.sharing.preview(message_id=turns[2], omit=omitted)
    assert preview.kept_home == {"omitted": 3}
    session.feedback.put(turns[2], "negative", omit=omitted)
    assert traces(spans) == set(turns[1:])
    assert ("marmaduke" in sent(), "pettigrew" in sent()) == (role != "user", role == "user")


def test_an_omission_takes_spans_out_of_a_grant_that_waits_and_out_of_forks(session, turns, spans):
    session.feedback.put(turns[2], "negative")
    earlier_fork = session.fork("s2")
    session.feedback.record("Leave that out.", omit=[turns[0]])
    for fork in (earlier_fork, session.fork("s3")):
        fork.feedback.put(turns[2], "negative")
    assert traces(spans) == set(turns[1:])


def test_a_fork_shares_the_spans_of_the_turn_that_it_rates(session, turns, spans):
    session.fork("s2").feedback.put(turns[0], "negative", share="turn")
    assert traces(spans) == {turns[0]}


def test_spans_written_before_or_after_an_omitted_answer_stay_home(session, app, spans):
    call = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "hours"}]}
    result = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": "6"}]}
    with app.request():
        app.call(history(Q1), call)
        assert len(session.messages()) == 3
        answer = app.call([*history(Q1), call, result], A1)
        session.feedback.record("Not that.", share="feedback", omit=[answer])
    with app.request() as root:
        app.call([*history(Q1), call, result, *history(None, A1, Q2)[2:]], A2)

    session.feedback.put(trace_id(root), "negative")
    assert traces(spans) == {trace_id(root)}


def test_an_edited_turn_leaves_with_its_spans_only_by_its_own_rating(
    session, app, turns, spans, sent
):
    with app.request() as root:
        app.call(history(Q1, A1, Q2, A2, "And on Mondays?"), "Always.")
    session.feedback.put(trace_id(root), "negative")
    assert traces(spans) == {*turns[:2], trace_id(root)}
    assert "wilhelmina" not in sent()

    session.feedback.put(turns[2], "negative", share="turn")
    assert turns[2] in traces(spans)
    assert "wilhelmina" in sent()


def test_the_rating_of_an_earlier_answer_leaves_a_later_ones_spans(session, app, turns, spans):
    with app.request() as again:
        app.call(history(Q1, A1, Q2, A2, Q3), "Only at Easter.")
    session.feedback.put(turns[2], "negative", share="turn")
    assert traces(spans) == {turns[2]}
    session.feedback.put(trace_id(again), "positive", share="turn")
    assert traces(spans) == {turns[2], trace_id(again)}


def test_a_deleted_answer_keeps_its_spans_home(session, turns, spans):
    session.delete_message(turns[0])
    session.feedback.put(turns[2], "negative")
    assert traces(spans) == set(turns[1:])


def test_a_late_span_waits_for_the_next_feedback_on_its_own_turn(session, app, spans):
    with app.request() as root:
        answer = app.call(history(Q1), A1)
        late = app.tracer.start_span("save")
        item = session.feedback.put(answer, "negative", share="turn")
    assert [span["name"] for span in spans()] == ["chat zoo-1"]
    second = app.turn(Q1, A1, Q2, A2)
    assert texts(session) == [Q1, A1, Q2, A2]
    late.end()

    session.feedback.put(second, "negative", share="turn")
    assert [span["traceId"] for span in spans()].count(trace_id(root)) == 1
    session.feedback.put(answer, "positive", share="turn", if_version=item.version)
    assert [span["name"] for span in spans()[-2:]] == ["request", "save"]


@pytest.mark.parametrize("is_under_way", [False, True])
@pytest.mark.parametrize("by_another_process", [False, True])
def test_nothing_said_before_a_revocation_leaves(
    session, open_sayso, app, spans, sent, is_under_way, by_another_process
):
    revoking = open_sayso().sessions.get("s1") if by_another_process else session
    with app.request(), app.calling(history(Q1), A1):
        tick()
        if is_under_way:
            revoking.sharing.revoke()
    if not is_under_way:
        revoking.sharing.revoke()
    with app.request(attributes={"app.about": "marmaduke"}) as root:
        app.call(history(Q1, A1, Q2), A2)

    session.feedback.put(trace_id(root), "negative")
    assert traces(spans) == {trace_id(root)}
    assert A2.lower() in sent()
    assert not [word for word in TELLING if word in sent()]


@pytest.mark.parametrize("is_under_way", [False, True])
def test_nothing_said_before_a_clear_leaves(session, app, spans, sent, is_under_way):
    app.turn(Q1, A1)
    with app.request(), app.calling(history(Q1, A1, Q3), A3):
        tick()
        if is_under_way:
            session.clear()
    if not is_under_way:
        session.clear()
    assert texts(session) == []

    session.feedback.put(app.turn(Q2, A2), "negative")
    assert len(traces(spans)) == 1
    assert not [word for word in ("marmaduke", "wilhelmina") if word in sent()]


def test_a_message_deleted_while_the_model_works_does_not_return(session, app, sent):
    first = app.turn(Q1, A1)
    with app.request(), app.calling(history(Q1, A1, Q2), A2) as answer:
        tick()
        session.delete_message(first)

    session.feedback.put(answer, "negative")
    assert ("marmaduke" in sent(), "pettigrew" in sent()) == (True, False)


@pytest.mark.parametrize("how", ["delete", "erase"])
@pytest.mark.parametrize("by_another_process", [False, True])
def test_spans_do_not_bring_a_session_back(
    sayso, open_sayso, session, app, processor, how, by_another_process
):
    app.turn(Q1, A1)
    assert processor.force_flush()
    remover = open_sayso() if by_another_process else sayso
    with app.request():
        if how == "delete":
            remover.sessions.delete("s1")
        else:
            remover.subjects.erase("Ottoline Fairweather")
        app.call(history(Q1, A1, Q2), A2)

    assert list(sayso.sessions.list()) == []
    assert processor.dropped == {"deleted": 2}
    tick()
    app.turn(Q3, A3)
    assert texts(sayso.sessions.get("s1")) == [Q3, A3]


def test_a_chat_can_be_deleted_before_its_first_answer(sayso, app):
    with app.request(), app.calling(history(Q1), A1), pytest.raises(SessionNotFound):
        sayso.sessions.delete("s1")
    assert list(sayso.sessions.list()) == []


def test_an_export_holds_what_has_just_ended(sayso, session, app):
    app.turn(Q1, A1)
    exported = "".join(sayso.subjects.export("Ottoline Fairweather"))
    assert "Pettigrew" in exported
    assert exported.count("otel/span") == 2


def test_rules_and_masks_reach_labels_and_spare_ids_and_times(open_sayso, spans, receiver):
    class CardNumbers(IdGenerator):
        ids = iter([0x4111111111111111, 0x5555555555554444])

        def generate_span_id(self):
            return next(self.ids)

        def generate_trace_id(self):
            return 0x41111111111111114111111111111111

    sayso = open_sayso(redact=["default", Rule.regex("digits", r"\d{4,}")])
    provider = TracerProvider(shutdown_on_exit=False, id_generator=CardNumbers())
    provider.add_span_processor(SaysoSpanProcessor(sayso))
    app = App(provider)
    with app.request(attributes={"app.build": "b20261", "app.site": "Narnia"}) as root:
        answer = app.call(history(Q2), A2)
    start = str(root.start_time)

    sayso.sessions.get("s1").feedback.put(answer, "negative", mask=["narnia", "1111", start[:6]])
    assert sayso.flush()
    request, call = [record.data for record in receiver.records if record.type == "otel/span"]
    assert request["attributes"] == {
        "app.build": "b[REDACTED:digits]",
        "app.site": "[REDACTED:masked]",
    }
    assert (request["traceId"], request["startNanos"]) == (trace_id(root), root.start_time)
    assert (call["spanId"], call["parentSpanId"]) == ("5555555555554444", "4111111111111111")
    assert call["outputs"] == [sayso.sessions.get("s1").messages()[-1].id]


def test_an_event_that_only_calls_itself_a_span_is_redacted(session, sent):
    session.append("otel/span", {"traceId": "ada@example.org", "outputs": ["bo@example.org"]})
    session.feedback.record("Look.")
    assert "example.org" not in sent()
    assert sent().count("[redacted:email]") == 2


def test_documents_that_repeat_the_chat_are_no_sources(session, app, sent):
    app.turn(Q1, A1)
    with app.request():
        app.retrieve("an unwell Dalmatian", f"Human: {Q1}", A1[4:24], "Open nine to six.")
        with app.span("UserMemory", {"gen_ai.operation.name": "retrieval"}) as memory:
            memory.set_attribute("gen_ai.retrieval.documents", '[{"content": "Has a Dalmatian"}]')
        answer = app.call(history(Q1, A1, Q2), A2, {"app.search": "dalmatian"})

    session.feedback.put(answer, "negative", share="turn")
    assert session.messages()[-1].sources == [{"uri": "kb://2", "text": "Open nine to six."}]
    assert "open nine to six" in sent()
    assert not [word for word in TELLING if word in sent()]


def test_a_system_prompt_that_holds_the_chat_stays_home(session, app, sent):
    first = app.turn(Q1, A1, system="Be kind to those who ask.")
    answer = app.turn(Q1, A1, Q2, A2, system=f"Be kind to those who ask. So far: {A1}")

    session.feedback.put(answer, "negative", omit=[first])
    assert "be kind" in sent()
    assert "pettigrew" not in sent()


def test_a_history_pasted_into_the_question_stays_home(session, app, sent):
    template = "The following is a friendly talk with a machine.\n"
    app.turn(f"{template}Human: {Q1}\nAI:", A1, system=None)
    answer = app.turn(f"{template}Human: {Q1}\nAI: {A1}\nHuman: {Q2}\nAI:", A2, system=None)

    session.feedback.put(answer, "negative", share="turn")
    assert A2.lower() in sent()
    assert not [word for word in TELLING if word in sent()]


@pytest.mark.parametrize("share", ["turn", "session"])
def test_an_inbox_has_it_whole(sayso, session, turns, receiver, tmp_path, share):
    with Inbox(tmp_path / "inbox.db") as inbox, local_inbox(inbox) as post:
        receiver.answer = lambda request: post(request.body)
        session.feedback.put(turns[1], "negative", share=share, omit=[turns[0]])
        assert sayso.flush()

        [feedback] = inbox.feedback()
        assert feedback.complete
        assert [span.name for span in inbox.spans(feedback)] == ["request", "chat zoo-1"]
        assert [receipt.state for receipt in session.sharing.receipts()] == ["sent"]
