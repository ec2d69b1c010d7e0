"""Sessions, bounds, failures, and the life of a process."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import Engine, event

from sayso import AsyncSayso, InvalidSettings, Sayso, StorageError
from sayso.integrations.otel import SaysoSpanProcessor
from sayso.integrations.otel import processor as processor_module
from sayso.server import create_app, issue_token
from sayso.spans import intake, waiting
from tests.spans.app import App, history, texts, trace_id
from tests.support.ports import wait_until
from tests.support.requirements import ROOT

Q, A = "Is the clinic open today?", "It is open until six."


def test_any_span_can_name_the_session_even_as_it_ends(sayso, app, processor):
    with app.span("request"):
        app.call(history(Q), A)
        assert processor.force_flush()
        with app.span("save") as span:
            span.set_attribute("gen_ai.conversation.id", 7)

    session = sayso.sessions.get("7")
    assert texts(session) == [Q, A]
    assert [event.type for event in session.events()].count("otel/span") == 3


def test_the_apps_function_runs_in_the_apps_context(sayso):
    chat = ContextVar("chat", default=None)
    app = App.on(sayso, session=lambda span: chat.get())
    app.turn(Q, A, session="by-attribute")
    chat.set("by-function")
    app.turn(Q, A, session="by-attribute-too")
    assert [session.id for session in sayso.sessions.list()] == ["by-attribute", "by-function"]


def test_a_function_that_raises_is_reported_once_without_its_text(sayso, caplog):
    App.on(sayso, session=lambda span: {}[Q]).turn(Q, A)
    assert caplog.messages == ["The span processor's `session` raised KeyError."]
    assert texts(sayso.sessions.get("s1")) == [Q, A]


def test_spans_with_no_place_are_counted_and_store_nothing(sayso, app, processor):
    app.call(history(Q), A)
    with app.request(), app.span("list chats"):
        pass
    assert processor.force_flush()
    assert processor.dropped == {"no-session": 1, "no-exchange": 2}
    assert list(sayso.sessions.list()) == []


@pytest.mark.parametrize(
    "messages",
    ["[{", '{"a": 1}', "[3]", '[{"role": "robot", "parts": []}]', "[" * 5000, 17, '["\\ud800"]'],
    ids=range(7),
)
def test_nonsense_costs_only_itself(sayso, app, processor, messages):
    odd = {"a.nan": float("nan"), "a.bytes": b"\xff", "a.text": "\ud800", "a.big": 10**400}
    odd |= {"metadata": "[" * 5000, "llm.input_messages.x.y": 1, "": 1, "1": {"a": [None]}}
    app.turn(Q, A)
    with app.request(attributes=odd), app.span("\ud800 \0"):
        app.call([], A, {"gen_ai.input.messages": messages, "gen_ai.tool.definitions": messages})

    assert processor.force_flush()
    assert (processor.dropped, processor.unreadable) == ({}, 1)
    assert texts(sayso.sessions.get("s1"))[:2] == [Q, A]


def test_an_id_that_no_session_can_have_is_none(sayso, app, processor):
    app.turn(Q, A, session="x" * 600)
    assert processor.force_flush()
    assert processor.dropped == {"no-session": 2}


def test_memory_is_bounded_and_other_traces_go_first(sayso, app, processor, monkeypatch):
    monkeypatch.setattr(waiting, "MAX_SPANS", 50)
    with app.request():
        app.retrieve("hours", "Open nine to six.")
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: [app.tracer.start_span("ping").end() for _ in range(500)]).result()
        assert processor.force_flush()
        app.call(history(Q), A)

    assert sayso.sessions.get("s1").messages()[-1].sources
    assert processor.dropped == {"no-session": 500}


def test_ending_a_span_never_waits_for_the_database(sayso, app, processor, monkeypatch):
    monkeypatch.setattr(processor_module, "MAX_QUEUED", 10)
    is_stuck, may_go_on, write = threading.Event(), threading.Event(), intake.write

    def stuck(*arguments):
        is_stuck.set()
        may_go_on.wait()
        return write(*arguments)

    monkeypatch.setattr(intake, "write", stuck)
    app.turn(Q, A)
    assert is_stuck.wait(60)
    for _ in range(20):
        app.tracer.start_span("ping").end()
    assert processor.dropped == {"overflow": 15}
    assert not processor.force_flush(10)
    may_go_on.set()
    assert texts(sayso.sessions.get("s1")) == [Q, A]


def test_spans_outlast_a_failing_database(sayso, app, processor, monkeypatch, caplog):
    def fail(*_arguments):
        raise StorageError(Q)

    with monkeypatch.context() as patch:
        patch.setattr(intake, "write", fail)
        app.turn(Q, A)
        assert not processor.force_flush()
    assert processor.force_flush()
    assert texts(sayso.sessions.get("s1")) == [Q, A]
    assert caplog.messages == ["Sayso could not store some spans (StorageError)."]


def test_spans_of_saysos_own_queries_make_no_more_work(sayso):
    app, queries = App.on(sayso, session=lambda span: "s1"), []

    def trace_query(*_arguments):
        queries.append(app.tracer.start_span("SELECT").end())

    event.listen(Engine, "before_cursor_execute", trace_query)
    try:
        app.turn(Q, A)
        assert app.processor.force_flush()
        count = len(queries)
        assert app.processor.force_flush()
        assert len(queries) == count > 0
    finally:
        event.remove(Engine, "before_cursor_execute", trace_query)
    assert app.processor.dropped == {}


def test_another_process_soon_finds_the_answer_of_an_open_trace(open_sayso, app, monkeypatch):
    monkeypatch.setattr(waiting, "REST_SECONDS", 0)
    other = open_sayso().sessions.create("s1")
    with app.request():
        answer = app.call(history(Q), A)
        wait_until(lambda: other.message_ids([answer]), 60)


def test_spans_after_closing_are_counted(open_sayso):
    sayso = open_sayso()
    app = App.on(sayso)
    with app.request():
        app.call(history(Q), A)
        sayso.close()
    assert app.processor.dropped == {"closed": 1}
    assert texts(open_sayso().sessions.get("s1")) == [Q, A]


def test_async(database, receiver):
    async def main():
        async with AsyncSayso(database, endpoint=receiver.url) as sayso:
            answer = App.on(sayso).turn(Q, A)
            await (await sayso.sessions.get("s1")).feedback.put(answer, "negative")

    asyncio.run(main())
    assert [record.type for record in receiver.records].count("otel/span") == 2


def test_the_http_api_takes_a_trace_id_and_a_response_id(sayso, app, spans):
    with app.request() as root:
        answer = app.call(history(Q), A)
    token = issue_token(sayso.sessions.get("s1"))
    where = {"base_url": "http://localhost/api/sessions/s1"}
    with TestClient(
        create_app(sayso), **where, headers={"Authorization": f"Bearer {token}"}
    ) as api:
        body = {"rating": "negative", "share": "turn", "ifVersion": None}
        response = api.put(f"/feedback/{trace_id(root)}", json=body)
        assert response.status_code == 200, response.text
        # The widget finds its rating again by these.
        assert api.get("/sharing").json()["ownIds"].keys() == {answer, trace_id(root)}
    assert len(spans()) == 2


@pytest.mark.parametrize(
    "options", [{"session": "s1"}, {"attributes": "app.plan"}, {"attributes": [1]}], ids=repr
)
def test_bad_options_are_refused(sayso, options):
    with pytest.raises(InvalidSettings):
        SaysoSpanProcessor(sayso, **options)


def test_an_app_that_lends_its_history_gets_no_second_copy(open_sayso):
    with pytest.raises(InvalidSettings, match="history"):
        SaysoSpanProcessor(open_sayso(history=lambda _: []))


FORK_AND_EXIT = """
import multiprocessing, sys
from sayso import Sayso
from tests.spans.app import App

app = App.on(Sayso(sys.argv[1]))
app.turn("Before?", "Yes.", session="before")
worker = multiprocessing.get_context("fork").Process(
    target=app.turn, args=("Child?", "Yes."), kwargs={"session": "child"}
)
worker.start()
worker.join()
app.turn("Last?", "Yes.", session="last")
"""


def test_a_fork_writes_only_its_own_spans_and_an_exit_loses_none(database):
    result = subprocess.run(
        [sys.executable, "-c", FORK_AND_EXIT, database], cwd=ROOT, capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, b"")
    with Sayso(database) as sayso:
        counts = {session.id: len(session.events()) for session in sayso.sessions.list()}
    assert counts == {"before": 5, "child": 5, "last": 5}


def test_many_threads_each_find_their_answers(new_database, receiver):
    def chat(name):
        said = []
        for number in range(3):
            said += [f"Question {number} of {name}?", f"Reply {number} for {name}."]
            answer = app.turn(*said, session=name)
            sayso.sessions.get(name).feedback.put(answer, "negative", share="turn")
        fork = sayso.sessions.get(name).fork()
        preview = fork.sharing.preview(omit=[answer])
        sayso.sessions.delete(fork.id)
        return texts(sayso.sessions.get(name)) == said and preview.kept_home == {"omitted": 3}

    with Sayso(new_database(), endpoint=receiver.url, background=False) as sayso:
        app = App.on(sayso)
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(chat, "abcd"))
        assert sayso.flush()
    assert [record.type for record in receiver.records].count("otel/span") == 4 * 3 * 2
