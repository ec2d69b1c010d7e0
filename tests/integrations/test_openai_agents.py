import asyncio
import json

import pytest
from agents import Agent, Runner, SessionSettings, SQLiteSession, function_tool
from agents.memory import Session
from agents.testing import ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseReasoningItem

from sayso import AsyncSayso, TargetNotFound
from sayso.integrations.openai_agents import SaysoSession

run = asyncio.run


@function_tool
def weather(city: str) -> str:
    return f"3 C in {city}"


def agent_that_says(*answers):
    thought = ResponseReasoningItem(
        type="reasoning", id="rs_1", summary=[], encrypted_content="CIPHERTEXT"
    )
    steps = [[thought, function_call("weather", {"city": "Oslo"}, call_id="c1")]]
    steps += [[assistant_message(text, item_id=f"m{n}")] for n, text in enumerate(answers)]
    return Agent(name="Forecaster", model=ScriptedModel(steps), tools=[weather])


@pytest.fixture
def memory(session):
    return SaysoSession(session, model="scripted")


def test_a_rating_delivers_the_tool_calls_and_never_reaches_the_model(
    session, memory, delivered, receiver
):
    agent = agent_that_says("Cold.", "Yes.")
    run(Runner.run(agent, "Weather?", session=memory))
    assert delivered("text") == []

    answer = run(memory.last_answer())
    session.feedback.put(answer.id, "negative", note="Too curt.")
    assert (answer.text, answer.model) == ("Cold.", "scripted")
    assert delivered("tool_call")[0]["arguments"] == {"city": "Oslo"}
    assert delivered("tool_call_response")[0]["response"] == "3 C in Oslo"
    assert b"Too curt." in receiver.raw

    run(Runner.run(agent, "Sure?", session=memory))
    request = json.dumps(agent.model.last_call.input)
    assert "Cold." in request
    assert "Too curt." not in request
    assert "negative" not in request


def test_the_model_gets_what_the_sdks_own_session_gives_it(memory):
    def second_request(store):
        agent = agent_that_says("Cold.", "Yes.")
        for question in ("Weather?", "Sure?"):
            run(Runner.run(agent, question, session=store))
        return agent.model.last_call.input

    assert isinstance(memory, Session)
    request = second_request(memory)
    assert request == second_request(SQLiteSession("reference"))
    assert "CIPHERTEXT" in json.dumps(request)


def test_the_exact_copy_of_an_item_is_no_way_around_redaction(session, memory, delivered, receiver):
    run(Runner.run(agent_that_says("Cold."), "I am ada@lovelace.dev", session=memory))
    session.feedback.put(run(memory.last_answer()).id, "positive")
    assert delivered("text")[0]["content"] == "I am [REDACTED:email]"
    copies = [record.data["agentsItem"] for record in receiver.records[:-1]]
    assert len(copies) == 5
    assert not any("content" in copy for copy in copies)


def test_a_popped_answer_keeps_its_rating_beside_the_next(session, memory):
    agent = agent_that_says("Cold.", "3 degrees.")
    run(Runner.run(agent, "Weather?", session=memory))
    session.feedback.put(run(memory.last_answer()).id, "negative")
    assert run(memory.pop_item())["content"][0]["text"] == "Cold."

    run(Runner.run(agent, [], session=memory))
    assert "Cold." not in json.dumps(agent.model.last_call.input)
    session.feedback.put(run(memory.last_answer()).id, "positive")
    assert [item.rating for item in session.feedback.list()] == ["negative", "positive"]


def test_every_kind_of_item_comes_back_and_pops_in_order(memory):
    items = [
        {"role": "user", "content": ""},
        {"type": "mcp_list_tools", "id": "m1", "server_label": "docs", "tools": []},
        {"type": "not_invented_yet", "content": "x"},
        {"role": "assistant", "content": "Hello"},
    ]
    run(memory.add_items(items))
    assert run(memory.get_items()) == items
    assert [run(memory.get_items(limit)) for limit in (0, 1, 9)] == [[], items[-1:], items]
    memory.session_settings = SessionSettings(limit=2)
    assert run(memory.get_items()) == items[-2:]
    assert [run(memory.pop_item()) for _ in range(5)] == [*reversed(items), None]


def test_a_cleared_conversation_is_never_part_of_a_later_share(
    session, memory, delivered, receiver
):
    agent = agent_that_says("Cold.", "Hello.")
    run(Runner.run(agent, "My secret", session=memory))
    run(memory.clear_session())
    assert run(memory.get_items()) == []
    with pytest.raises(TargetNotFound):
        run(memory.last_answer())

    run(Runner.run(agent, "Hi", session=memory))
    session.feedback.put(run(memory.last_answer()).id, "positive")
    assert [part["content"] for part in delivered("text")] == ["Hi", "Hello."]
    assert b"Oslo" not in receiver.raw


def test_a_run_continues_a_conversation_that_was_recorded_otherwise(tmp_path):
    call = {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{}"}
    image = {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "auto"}
    history = [
        {"role": "user", "content": [{"type": "input_text", "text": "Here?"}, image]},
        call,
        {"type": "function_call_output", "call_id": "c1", "output": "3 C"},
        {"role": "assistant", "content": "Cold."},
    ]

    async def main():
        async with AsyncSayso(tmp_path / "async.db") as sayso:
            session = await sayso.sessions.create()
            await session.sync(history)
            return await SaysoSession(session).get_items()

    assert run(main()) == history


def test_the_agents_tools_are_recorded_once(sayso):
    session, agent = sayso.sessions.create("tools"), agent_that_says("Cold.", "Still cold.")
    memory = SaysoSession(session, tools=agent.tools)
    for question in ("Weather?", "And now?"):
        run(Runner.run(agent, question, session=memory))
    [event] = (event for event in session.events() if event.type == "tools/offered")
    assert event.data["tools"] == [{"name": "weather", "parameters": weather.params_json_schema}]
    assert run(memory.last_answer()).tools_seq == event.seq
