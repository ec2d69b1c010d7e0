"""The frameworks' own ids and token counts, as they arrive."""

import asyncio

import pydantic_ai
import pytest
from agents import Agent, Runner, SQLiteSession, Usage, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelRequest, ModelResponse, TextPart
from pydantic_ai.models.test import TestModel
from pydantic_ai.usage import RequestUsage

from sayso import InvalidInput
from sayso.integrations.langchain import from_langchain
from sayso.integrations.openai_agents import SaysoSession
from sayso.integrations.pydantic_ai import from_pydantic_ai
from tests.support.facts import rate, tokens


@pytest.fixture(params=["sync", "history"])
def rated(request, open_sayso, receiver):
    """Rates an answer of a history that Sayso recorded, or that it asks the app for."""

    def rate_in(history, message_id):
        if request.param == "history":
            sayso = open_sayso(history=lambda _: history)
            return rate(sayso, sayso.sessions.get_or_create("s"), message_id, receiver)
        sayso = open_sayso()
        session = sayso.sessions.get_or_create("s")
        session.sync(history)
        return rate(sayso, session, message_id, receiver)

    return rate_in


def counted(input, output, **details):
    total = {"total_tokens": input + output}
    return {"input_tokens": input, "output_tokens": output} | total | details


def test_a_streamed_langchain_answer_has_its_id_usage_and_metadata(rated, receiver):
    opening = counted(100, 1, input_token_details={"cache_read": 60, "cache_creation": 5})
    about = {"sayso": {"metadata": {"arm": "B"}}, "system_fingerprint": "PRIVATE"}
    answer = AIMessageChunk("Syd", id="a1", usage_metadata=opening, response_metadata=about)
    answer += AIMessageChunk("ney.", id="a1", usage_metadata=counted(0, 2))
    later = [HumanMessage("Sure?"), AIMessage("Yes.", id="a2", usage_metadata=counted(7, 7))]
    own_id, facts = rated(from_langchain([HumanMessage("Q", id="q1"), answer, *later]), "a1")
    assert (own_id, facts["metadata"]) == ("a1", {"arm": "B"})
    assert facts["usage"] == tokens(100, 3, read=60, written=5)
    assert b"PRIVATE" not in receiver.raw


def test_a_bad_fact_on_a_langchain_message_names_its_place(session):
    answer = {"role": "assistant", "content": "A", "sayso": {"metadata": {"arm": []}}}
    with pytest.raises(InvalidInput, match="Item 1"):
        session.sync(from_langchain(["Q", answer]))


def test_a_pydantic_ai_answer_has_its_providers_id(rated, receiver):
    answer = ModelResponse(
        [TextPart("A")],
        usage=RequestUsage(input_tokens=100, cache_read_tokens=60, output_tokens=3),
        provider_response_id="resp_1",
        run_id="run",
        metadata={"sayso": {"metadata": {"arm": "B"}}, "tenant": "PRIVATE"},
    )
    own_id, facts = rated(from_pydantic_ai([ModelRequest.user_text_prompt("Q"), answer]), "resp_1")
    assert (own_id, facts["metadata"]) == ("resp_1", {"arm": "B"})
    assert facts["usage"] == tokens(100, 3, read=60)
    assert b"PRIVATE" not in receiver.raw


def test_a_run_id_names_the_last_answer_with_the_usage_of_its_request_alone(rated):
    def weather() -> str:
        return "cold"

    result = pydantic_ai.Agent(TestModel(), tools=[weather]).run_sync("Q")
    saved = ModelMessagesTypeAdapter.validate_json(result.all_messages_json())
    own_id, facts = rated(from_pydantic_ai(saved), result.run_id)
    last = result.response.usage
    assert (own_id, facts["usage"]) == (
        result.run_id,
        tokens(last.input_tokens, last.output_tokens),
    )
    assert last.input_tokens != saved[1].usage.input_tokens


def step(item, input, output):
    return ModelStep([item], usage=Usage(requests=1, **counted(input, output)))


@pytest.mark.parametrize("streams", [False, True])
def test_an_agents_answer_has_its_id_usage_metadata_and_sources(sayso, session, receiver, streams):
    sources = []

    @function_tool
    def search() -> str:
        sources.append({"title": "Refunds", "text": "PASSAGE"})
        return "found"

    call, answer = function_call("search", {}, call_id="c"), assistant_message("A", item_id="m1")
    model = ScriptedModel([step(call, 10, 1), step(answer, 20, 2)])
    agent = Agent(name="Guide", model=model, tools=[search])
    memory = SaysoSession(session, metadata={"arm": "B"}, sources=sources)

    async def ask():
        if not streams:
            return await Runner.run(agent, "Q", session=memory)
        result = Runner.run_streamed(agent, "Q", session=memory)
        async for _ in result.stream_events():
            pass
        return result

    own_id, facts = rate(sayso, session, asyncio.run(ask()).new_items[-1].raw_item.id, receiver)
    assert (own_id, facts["usage"], facts["metadata"]) == ("m1", tokens(20, 2), {"arm": "B"})
    assert b"PASSAGE" not in receiver.raw
    session.feedback.put("m1", "negative", share="turn", rater="another")
    assert sayso.flush()
    assert [r.data["ownId"] for r in receiver.records if r.data.get("sources") == sources] == ["m1"]


def test_the_agents_sdks_placeholder_is_nobodys_id(session):
    answer = {"role": "assistant", "content": "A", "id": "__fake_id__"}
    items = [answer, answer | {"provider_data": {"response_id": "chatcmpl-1"}}]
    asyncio.run(SaysoSession(session).add_items(items))
    assert [message.own_id for message in session.messages()] == [None, "chatcmpl-1"]


def test_the_agents_sdks_own_session_can_be_the_history(open_sayso, receiver):
    memory = SQLiteSession("s")
    agent = Agent(name="Guide", model=ScriptedModel([[assistant_message("A", item_id="m1")]]))
    asyncio.run(Runner.run(agent, "Q", session=memory))
    sayso = open_sayso(history=lambda _: memory.get_items())
    assert rate(sayso, sayso.sessions.get_or_create("s"), "m1", receiver)[0] == "m1"
    memory.close()


def test_ids_that_langchain_makes_up_do_not_change_a_lent_chat(open_sayso):
    from langchain_core.messages import AIMessage, HumanMessage

    from sayso.integrations.langchain import from_langchain

    def load(_id):
        return from_langchain([HumanMessage("Q"), AIMessage("A", id="m2")])

    session = open_sayso(history=load).sessions.get("c1")
    shown = session.sharing.preview(message_id="m2")
    assert session.feedback.put("m2", "negative", through_seq=shown.through_seq).own_id == "m2"
    assert len(session.events()) == 3
