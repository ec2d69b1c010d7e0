"""Real instrumentors and real clients, against a model on loopback."""

import json
from contextlib import contextmanager, suppress

import openai
import pytest
from openinference.instrumentation import TraceConfig, using_session
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from sayso import SessionNotFound, TargetNotFound
from tests.spans.app import texts, trace_id
from tests.spans.stub_model import FAILURE, StubModel

SYSTEM = "You work for Quillfeather and never say so."
Q1, A1 = 'My "Marmaduke"\nhas café spots.', "Ask Doctor Pettigrew about them."
Q2, A2 = "Is the clinic open today?", "It is open until six."
EARLIER = ("quillfeather", "marmaduke", "pettigrew")
HOURS = "Open from nine until six, says the sign."
TOOL = {"name": "hours", "description": "Opening times", "parameters": {"type": "object"}}


@pytest.fixture
def model():
    with StubModel() as running:
        yield running


@pytest.fixture(scope="module")
def http_client():
    """Making one takes longer than most of these tests do."""
    with openai.DefaultHttpxClient() as client:
        yield client


@pytest.fixture
def client(model, http_client):
    return openai.OpenAI(base_url=model.url, api_key="x", max_retries=0, http_client=http_client)


@contextmanager
def instrumented(name, provider, **options):
    if name == "openinference":
        from openinference.instrumentation.openai import OpenAIInstrumentor as Instrumentor
    elif name == "langchain":
        from openinference.instrumentation.langchain import LangChainInstrumentor as Instrumentor
    elif name == "openai-v2":
        from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor as Instrumentor
        from opentelemetry.util.genai.handler import get_telemetry_handler

        vars(get_telemetry_handler).pop("_default_handler", None)
    else:
        from opentelemetry.instrumentation.openai import OpenAIInstrumentor as Instrumentor
    with unpatched_afterwards():
        # With its default for this, OpenLLMetry records no prompt that has an inline image.
        settings = {"upload_base64_image": None} if name == "openllmetry" else {}
        instrumentor = Instrumentor(**settings)
        instrumentor.instrument(tracer_provider=provider, **options)
        try:
            yield
        finally:
            instrumentor.uninstrument()


@contextmanager
def unpatched_afterwards():
    """OpenLLMetry leaves its wrappers on the client's classes."""
    from openai.resources import chat, responses

    classes = (
        chat.Completions,
        chat.AsyncCompletions,
        responses.Responses,
        responses.AsyncResponses,
    )
    before = [(cls, name, value) for cls in classes for name, value in vars(cls).items()]
    yield
    for cls, name, value in before:
        if vars(cls)[name] is not value:
            setattr(cls, name, value)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("TRACELOOP_TELEMETRY", "false")
    monkeypatch.setenv("OTEL_SEMCONV_STABILITY_OPT_IN", "gen_ai_latest_experimental")
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "SPAN_ONLY")


def ask(client, messages, question, *, stream=False):
    """An app's loop of tool calls. Returns the id of the last response."""
    messages.append({"role": "user", "content": question})
    tools = [{"type": "function", "function": TOOL}]
    while True:
        reply = client.chat.completions.create(
            model="m", messages=messages, tools=tools, stream=stream, user="ottoline"
        )
        if stream:
            chunks = list(reply)
            deltas = [chunk.choices[0].delta for chunk in chunks if chunk.choices]
            reply, text = chunks[0], "".join(delta.content or "" for delta in deltas)
            calls = deltas[0].tool_calls
        else:
            text, calls = reply.choices[0].message.content, reply.choices[0].message.tool_calls
        if not calls:
            messages.append({"role": "assistant", "content": text})
            return reply.id
        call = calls[0].model_dump(exclude={"index"})
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": HOURS})


def check_turn_then_session(sayso, receiver, sent, answer_id):
    """The second turn arrives alone with its tool call, and then the first with a wider share."""
    session = sayso.sessions.get("s1")
    assert [text for text in texts(session) if text] == [Q1, A1, Q2, A2]
    item = session.feedback.put(answer_id, "negative", share="turn")

    got = sent()
    assert not [word for word in (*EARLIER, "ottoline") if word in got]
    assert all(text.lower() in got for text in (Q2, A2, HOURS, "tuesday"))
    [answer] = [r.data for r in receiver.records if r.data.get("id") == item.message_id]
    assert answer["parts"] == [{"type": "text", "content": A2}]
    spans = [record.data for record in receiver.records if record.type == "otel/span"]
    [producer] = [span for span in spans if item.message_id in span.get("outputs", ())]
    assert {11, 7} <= {v for v in producer["attributes"].values() if isinstance(v, int)}
    facts = json.loads(receiver.records[-1].attributes["sayso.facts"])
    assert facts["usage"] == {"input_tokens": 11, "output_tokens": 7}

    session.feedback.put(answer_id, "negative", share="session", if_version=item.version)
    got = sent()
    assert all(word in got for word in EARLIER)
    assert "ottoline" not in got
    assert got.count("marmaduke") == 1
    return spans


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("name", ["openinference", "openai-v2", "openllmetry"])
def test_openai(sayso, provider, processor, app, model, client, receiver, sent, name, stream):
    model.will_say(A1, ("hours", {"day": "Tuesday"}), A2)
    messages = [{"role": "system", "content": SYSTEM}]
    with instrumented(name, provider):
        for question in (Q1, Q2):
            with app.request():
                answer_id = ask(client, messages, question, stream=stream)

    spans = check_turn_then_session(sayso, receiver, sent, answer_id)
    assert len(spans) == 3
    assert len({span["traceId"] for span in spans}) == 1
    assert processor.force_flush()
    assert (processor.dropped, processor.unreadable) == ({}, 0)


def test_each_call_may_be_a_trace_of_its_own(sayso, provider, model, client, receiver, sent):
    model.will_say(A1, ("hours", {"day": "Tuesday"}), A2)
    messages = [{"role": "system", "content": SYSTEM}]
    with instrumented("openinference", provider), using_session("s1"):
        ask(client, messages, Q1)
        answer_id = ask(client, messages, Q2)

    spans = check_turn_then_session(sayso, receiver, sent, answer_id)
    assert len({span["traceId"] for span in spans}) == 2
    assert "opening times" in sent()


@pytest.mark.parametrize("name", ["openinference", "openai-v2", "openllmetry"])
def test_a_failed_call_leaves_its_type_and_not_its_text(
    sayso, provider, app, model, client, sent, spans, name
):
    model.will_say(A1, FAILURE, A2)
    messages = [{"role": "system", "content": SYSTEM}]
    with instrumented(name, provider):
        with app.request():
            ask(client, messages, Q1)
        with suppress(openai.BadRequestError), app.request():
            ask(client, list(messages), Q2)
        with app.request():
            answer_id = ask(client, messages, Q2)

    sayso.sessions.get("s1").feedback.put(answer_id, "negative", share="turn")
    assert not [word for word in EARLIER if word in sent()]
    failed = [span for span in spans() if span["status"] == {"code": "error"}]
    assert len(failed) == 2
    assert all("BadRequestError" in json.dumps(span) for span in failed)
    assert all("status.message" in span["keptHome"] for span in failed)


@pytest.mark.parametrize("name", ["openinference", "openai-v2", "openllmetry"])
def test_a_question_with_a_large_image(sayso, provider, app, model, client, sent, name):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{'A' * 40_000}"}}
    model.will_say(A1, A2)
    messages = []
    with instrumented(name, provider):
        for question in (Q1, [{"type": "text", "text": Q2}, image]):
            with app.request():
                answer_id = ask(client, messages, question)

    session = sayso.sessions.get("s1")
    assert [message.role for message in session.messages()] == ["user", "assistant"] * 2
    session.feedback.put(answer_id, "negative", share="turn")
    assert A2.lower() in sent()
    assert (Q2.lower() in sent()) == (name != "openai-v2")  # which records no mixed content
    assert "marmaduke" not in sent()


def test_a_chat_that_the_provider_keeps(sayso, provider, model, client, sent):
    model.will_say(A1, "Withdrawn Thistledown.", A2)
    with instrumented("openinference", provider), using_session("s1"):
        first = client.responses.create(model="m", instructions=SYSTEM, input=Q1)
        for question in ("A question that is edited", Q2):
            last = client.responses.create(model="m", input=question, previous_response_id=first.id)

    session = sayso.sessions.get("s1")
    assert texts(session) == [Q1, A1, Q2, A2]
    session.feedback.put(last.id, "negative", share="session")
    assert "pettigrew" in sent()
    assert "thistledown" not in sent()


@pytest.fixture
def llm(model, http_client):
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(base_url=model.url, api_key="x", model="m", http_client=http_client)


@pytest.mark.parametrize("stream", [False, True])
def test_langgraph(sayso, provider, processor, model, llm, receiver, sent, stream):
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.tools import tool
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    class Signs(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager):
            return [Document("Closed on holidays.", metadata={"source": "kb://7"})]

    @tool
    def hours(day: str) -> str:
        """Opening times"""
        Signs().invoke(llm.invoke(f"Make a search query for {Q1} on {day}").content)
        return HOURS

    def agent(state):
        return {
            "messages": llm.bind_tools([hours]).invoke([("system", SYSTEM), *state["messages"]])
        }

    graph = StateGraph(MessagesState).add_node(agent).add_node("tools", ToolNode([hours]))
    graph.add_edge(START, "agent").add_conditional_edges("agent", tools_condition)
    graph = graph.add_edge("tools", "agent").compile(InMemorySaver())
    config = {"configurable": {"thread_id": "s1"}, "metadata": {"first": Q1, "arm": "B"}}
    model.will_say(A1, ("hours", {"day": "Tuesday"}), "spotted Dalmatian vet", A2)
    with instrumented("langchain", provider):
        for question in (Q1, Q2):
            given = {"messages": [("user", question)]}
            list(graph.stream(given, config, stream_mode="messages" if stream else "values"))
    answer_id = graph.get_state(config).values["messages"][-1].id

    spans = check_turn_then_session(sayso, receiver, sent, answer_id)
    assert "dalmatian" not in sent()
    names = [span["name"] for span in spans]
    assert {"LangGraph", "agent", "tools", "hours", "Signs"} <= set(names)
    assert names.count("ChatOpenAI") == 3
    assert json.loads(spans[0]["attributes"]["metadata"])["arm"] == "B"
    [result] = [record.data["id"] for record in receiver.records if record.type == "tool/result"]
    assert spans[names.index("hours")]["outputs"] == [result]
    sources = sayso.sessions.get("s1").messages()[-1].sources
    assert sources == [{"uri": "kb://7", "text": "Closed on holidays."}]
    assert processor.dropped == {}


def test_a_chain_that_rewrites_the_question_and_fills_a_template(sayso, provider, model, llm, sent):
    from langchain_core.output_parsers import StrOutputParser
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_core.runnables import RunnablePassthrough

    def step(system):
        parts = [("system", system), ("placeholder", "{history}"), ("user", "{question}")]
        return ChatPromptTemplate(parts) | llm | StrOutputParser()

    chain = RunnablePassthrough.assign(query=step("Say it in fewer words.")) | step(SYSTEM)
    model.will_say("spots on a Dalmatian, and what is done about them", A1)
    model.will_say("opening hours of the clinic for a Dalmatian with spots", A2)
    with instrumented("langchain", provider), using_session("s1"):
        chain.invoke({"history": [], "question": Q1})
        chain.invoke({"history": [("user", Q1), ("assistant", A1)], "question": Q2})

    session = sayso.sessions.get("s1")
    assert texts(session) == [Q1, A1, Q2, A2]
    session.feedback.put(model.ids[-1], "negative", share="turn")
    assert A2.lower() in sent()
    assert not [word for word in (*EARLIER, "dalmatian") if word in sent()]


@pytest.mark.parametrize("name", ["openinference", "langchain"])
def test_a_chat_that_outgrows_the_limit_on_attributes(sayso, provider, model, client, llm, name):
    elsewhere = InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(elsewhere))
    said = [f"Message {number} of the chat" for number in range(144)]
    chat = [{"role": ("user", "assistant")[at % 2], "content": t} for at, t in enumerate(said)]
    model.will_say(said[141], said[143])
    with instrumented(name, provider), using_session("s1"):
        for prompt in (chat[:141], chat[:143]):
            if name == "langchain":
                llm.invoke(prompt)
            else:
                client.chat.completions.create(model="m", messages=prompt)

    assert all(span.dropped_attributes for span in elsewhere.get_finished_spans())
    session = sayso.sessions.get("s1")
    assert texts(session) == said
    assert session.sharing.preview(message_id=model.ids[-1], share="session").kept_home == {}


def test_content_that_the_app_hides_is_not_stored(sayso, provider, processor, model, client):
    model.will_say(A1)
    config = TraceConfig(hide_input_text=True, hide_output_text=True)
    with instrumented("openinference", provider, config=config), using_session("s1"):
        ask(client, [], Q1)

    assert processor.force_flush()
    assert processor.unreadable == 1
    with pytest.raises(SessionNotFound):
        sayso.sessions.get("s1")


def test_spans_without_content_join_an_answer_that_the_app_records(
    sayso, provider, app, model, client, spans, monkeypatch
):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "NO_CONTENT")
    model.will_say(A1)
    messages = [{"role": "user", "content": Q1}]
    with instrumented("openai-v2", provider), app.request() as root:
        response = client.chat.completions.create(model="m", messages=messages)
    session = sayso.sessions.get_or_create("s1")
    *_, answer = session.sync([*messages, response])

    session.feedback.put(trace_id(root), "negative", share="turn")
    assert [span.get("outputs") for span in spans()] == [None, [answer.id]]


def pydantic_agent(model, provider, **options):
    from pydantic_ai import Agent
    from pydantic_ai.models.instrumented import InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    agent = Agent(OpenAIChatModel("m", provider=OpenAIProvider(model.url, "x")), **options)
    agent.instrument = InstrumentationSettings(tracer_provider=provider)
    return agent


@pytest.mark.parametrize("stream", [False, True])
def test_pydantic_ai(sayso, provider, app, model, receiver, sent, stream):
    import asyncio

    agent = pydantic_agent(model, provider, instructions=SYSTEM)
    helper = pydantic_agent(model, provider)

    @agent.tool_plain
    async def hours(day: str) -> str:
        await helper.run(f"Think about {Q1}")
        return HOURS

    async def run(question, **options):
        if not stream:
            return await agent.run(question, **options)
        async with agent.run_stream(question, **options) as result:
            await result.get_output()
        return result

    async def chat():
        first = await run(Q1, conversation_id="s1")
        await run(Q2, message_history=first.all_messages(), conversation_id="s1")

    model.will_say(A1, ("hours", {"day": "Tuesday"}), "It is a Dalmatian.", A2)
    asyncio.run(chat())

    spans = check_turn_then_session(sayso, receiver, sent, model.ids[-1])
    assert "dalmatian" not in sent()
    assert "execute_tool hours" in [span["name"] for span in spans]
    assert [session.id for session in sayso.sessions.list()] == ["s1"]
    with pytest.raises(TargetNotFound):
        sayso.sessions.get("s1").feedback.put(model.ids[-2], "negative")


def test_the_apps_session_outranks_an_id_that_pydantic_ai_made_up(sayso, provider, app, model):
    import asyncio

    model.will_say(A1)
    with app.request("s1"):
        asyncio.run(pydantic_agent(model, provider).run(Q1))

    assert {session.id: texts(session) for session in sayso.sessions.list()} == {"s1": [Q1, A1]}
