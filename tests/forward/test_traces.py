"""The shape of the traces that a conversation becomes."""

import json
from datetime import timedelta

import pytest

from sayso import Sayso
from tests.forward.driving import ratings, span, traced_turn, turns
from tests.forward.stubs import Otlp
from tests.inbox.sending import ingest, message, put, record
from tests.spans.app import App, history
from tests.support.local_inbox import local_inbox

pytestmark = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


@pytest.fixture
def tool(driver):
    with Otlp() as stub:
        driver.add("otlp", stub.url)
        yield stub


def roles(one, side="input"):
    return [m["role"] for m in json.loads(one.attributes.get(f"gen_ai.{side}.messages", "[]"))]


def test_a_turn_with_a_tool_call_is_one_trace_with_its_steps(inbox, driver, tool):
    ingest(inbox, *traced_turn()[:4], put(4, 3), put(5, 1, "positive"))
    driver.run()
    root, call, result = tool.spans()
    assert turns(tool) == [("Is it cold in Oslo?", "No, it is hot.")]
    assert (call.parent_id, result.parent_id) == (root.span_id, root.span_id)
    assert (roles(root), roles(call)) == (["user", "assistant", "tool"], ["user"])
    assert (result.name, result.attributes["output.value"]) == ("weather", "3 degrees")
    assert json.loads(result.attributes["input.value"]) == {"city": "Oslo"}
    assert {s.label: s.span_id for s in tool.scores()} == {
        "negative": root.span_id,
        "positive": call.span_id,
    }
    assert (root.attributes["session.id"], root.resource["service.name"]) == ("s", "app")


def test_an_apps_own_spans_get_their_messages_back(inbox, driver, tool):
    ingest(inbox, *traced_turn(), put(8, 3))
    driver.run()
    spans = {one.name: one for one in tool.spans()}
    assert len(tool.spans()) == 4
    assert turns(tool) == [("Is it cold in Oslo?", "No, it is hot.")]
    assert {one.parent_id for one in spans.values()} == {"", spans["agent"].span_id}
    assert (roles(spans["chat 1"]), roles(spans["chat 2"])) == (["user"], ["assistant", "tool"])
    assert spans["weather"].attributes["input.value"] == '{"city": "Oslo"}'
    assert spans["weather"].attributes["output.value"] == "3 degrees"
    assert spans["chat 2"].attributes["gen_ai.usage.input_tokens"] == 12
    assert spans["chat 2"].attributes["sayso.trace_id"] == f"{1:032x}"
    assert [score.span_id for score in tool.scores()] == [spans["chat 2"].span_id]
    assert spans["agent"].attributes["app.arm"] == "B"
    assert b"langfuse.trace.public" not in tool.raw


def test_spans_that_come_late_replace_the_turn_that_stood_in(inbox, driver, tool):
    ingest(inbox, *traced_turn()[:4], put(8, 3))
    driver.run()
    ingest(inbox, *traced_turn()[4:])
    driver.run()
    assert sorted(one.name for one in tool.spans()) == ["agent", "chat 1", "chat 2", "weather"]
    assert ratings(tool) == [("No, it is hot.", "negative", "")]


def test_spans_with_absent_or_circular_parents_get_one_root(inbox, driver, tool):
    odd = [span(2, "a", parent=3, outputs=["m1"]), span(3, "b", parent=2), span(4, "c", parent=99)]
    ingest(inbox, message(0, "user", "Q"), message(1, "assistant", "A"), *odd, put(5, 1))
    driver.run()
    names = {one.span_id: one.name for one in tool.spans()}
    parents = {one.name: names.get(one.parent_id) for one in tool.spans()}
    assert parents == {"turn": None, "a": "turn", "b": "a", "c": "turn"}
    assert turns(tool) == [("Q", "A")]


@pytest.mark.parametrize("has_spans", [False, True])
def test_a_long_chat_rated_at_every_turn_is_sent_once(inbox, driver, tool, has_spans):
    for turn in range(12):
        seq = 4 * turn
        own = span(seq + 2, "chat", trace=turn + 1, inputs=[0, seq], outputs=[f"m{seq + 1}"])
        said = [message(seq, "user", f"walrus {turn}?"), message(seq + 1, "assistant", "A")]
        ingest(inbox, *said, *[own][:has_spans], put(seq + 3, seq + 1))
        driver.run()
    assert (len(tool.spans()), len(tool.scores())) == (12, 12)
    assert {tool.raw.count(f"walrus {turn}?".encode()) for turn in range(12)} == {2}


def test_large_and_awkward_text_arrives(inbox, driver, tool):
    large = [message(seq, ("user", "assistant")[seq % 2], "x" * 400_000) for seq in range(6)]
    awkward = message(6, "user", "a\x00b \\u0000"), message(7, "assistant", "答")
    ingest(inbox, *large, *awkward, put(8, 7, note="\x00"))
    driver.run()
    assert turns(tool) == [("a\ufffdb \\u0000", "答"), *[("x" * 400_000,) * 2] * 3]
    [shown] = json.loads(tool.spans()[-1].attributes["gen_ai.input.messages"])
    assert shown["parts"][0]["content"] == "a\ufffdb \\u0000"
    assert ratings(tool) == [("答", "negative", "\ufffd")]
    assert max(len(request.body) for request in tool.requests) <= 2 * 1024 * 1024


def test_a_real_hosts_regenerated_answer_fork_and_prune(inbox, driver, tool, receiver, tmp_path):
    inbox.forwarding.remove("team")  # or the app below would serve it too
    with local_inbox(inbox) as post, Sayso(tmp_path / "host.db", endpoint=receiver.url) as host:
        receiver.answer = lambda request: post(request.body)
        session = host.sessions.create("s")
        session.add_message("system", "Be brief.")
        session.add_message("user", "Q")
        first = session.add_message("assistant", "First")
        session.add_message("assistant", "", replaces=(first.seq, first.seq))
        second = session.add_message("assistant", "Second")
        session.feedback.put(first.id, "negative")
        session.fork("child").feedback.put(second.id, "positive")
        assert host.flush(timeout=30)
    driver.add("otlp", tool.url)
    driver.run()
    assert turns(tool) == [("Q", "First"), ("Q", "First"), ("Q", "Second"), ("Q", "Second")]
    assert ratings(tool) == [("First", "negative", ""), ("Second", "positive", "")]
    inbox.erase("s")
    driver.run()
    assert {one.attributes["session.id"] for one in tool.spans()} == {"child"}
    assert ratings(tool) == [("Second", "positive", "")]
    inbox.prune(older_than=timedelta())
    driver.run()
    assert tool.spans() == []


def test_spans_from_the_processor_reach_the_tool(inbox, driver, tool, receiver, tmp_path):
    inbox.forwarding.remove("team")
    with local_inbox(inbox) as post, Sayso(tmp_path / "host.db", endpoint=receiver.url) as host:
        receiver.answer = lambda request: post(request.body)
        app = App.on(host)
        app.turn("Is the walrus awake?", "It is.")
        with app.request():
            app.retrieve("feeding times", "Seals are fed at noon.")
            rated = app.call(history("Is the walrus awake?", "It is.", "And lunch?"), "At six.")
        host.sessions.get("s1").feedback.put(rated, "negative", share="turn")
        assert host.flush(timeout=30)
    driver.add("otlp", tool.url)
    driver.run()
    spans = {one.attributes["openinference.span.kind"]: one for one in tool.spans()}
    assert (len(tool.spans()), turns(tool)) == (3, [("And lunch?", "At six.")])
    assert [score.span_id for score in tool.scores()] == [spans["LLM"].span_id]
    found = spans["RETRIEVER"].attributes["retrieval.documents.0.document.content"]
    assert found == "Seals are fed at noon."
    assert b"walrus" not in tool.raw


def test_a_system_prompt_that_changes_leaves_earlier_traces_alone(inbox, driver, tool):
    ingest(inbox, message(0, "user", "Q0"), message(1, "assistant", "A1"), put(2, 1))
    driver.run()
    prompt = {"id": "m3", "parts": [{"type": "text", "content": "Be brief."}], "before": 0}
    later = message(4, "user", "Q4"), message(5, "assistant", "A5"), put(6, 5)
    ingest(inbox, record(3, "system/message", prompt), *later)
    driver.run()
    assert list(map(roles, tool.spans())) == [["user"], ["system", "user"]]
    assert b"sayso.retraction" not in tool.raw
