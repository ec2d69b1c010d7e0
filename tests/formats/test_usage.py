import pytest
from anthropic.types import Message
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from sayso import InvalidInput
from sayso.integrations.usage import usage_of
from tests.support.facts import rate, tokens

QUESTION = {"role": "user", "content": "Q"}
# One request, as each vendor counts it: 100 in (60 cached) and 30 out (20 of them thought).
SAME = tokens(100, 30, read=60, reasoning=20)
CHAT = {
    "prompt_tokens": 100,
    "completion_tokens": 30,
    "total_tokens": 130,
    "prompt_tokens_details": {"cached_tokens": 60, "audio_tokens": 7},
    "completion_tokens_details": {"reasoning_tokens": 20},
}
RESPONSES = {
    "input_tokens": 100,
    "output_tokens": 30,
    "total_tokens": 130,
    "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 0},
    "output_tokens_details": {"reasoning_tokens": 20},
}
ANTHROPIC = {
    "input_tokens": 40,
    "cache_read_input_tokens": 60,
    "output_tokens": 30,
    "output_tokens_details": {"thinking_tokens": 20},
    "service_tier": "standard",
}
GEMINI = {
    "promptTokenCount": 95,
    "toolUsePromptTokenCount": 5,
    "cachedContentTokenCount": 60,
    "candidatesTokenCount": 10,
    "thoughtsTokenCount": 20,
}
SPELLINGS = {
    "chat": CHAT,
    "responses": RESPONSES,
    "anthropic": ANTHROPIC,
    "gemini": GEMINI,
    "gemini with a total": GEMINI | {"totalTokenCount": 130},
    "qwen code": GEMINI | {"candidatesTokenCount": 30, "totalTokenCount": 130},
    "xai": CHAT | {"completion_tokens": 10},
    "litellm": CHAT | {"cache_read_input_tokens": 60},
    "vercel": {
        "inputTokens": 100,
        "outputTokens": 30,
        "inputTokenDetails": {"cacheReadTokens": 60, "noCacheTokens": 40},
        "outputTokenDetails": {"reasoningTokens": 20},
    },
    "dsh": {"inputTokens": 40, "cacheReadTokens": 60, "outputTokens": 30, "reasoningTokens": 20},
}


@pytest.fixture
def database(tmp_path):
    return str(tmp_path / "chats.db")


@pytest.mark.parametrize("vendor", SPELLINGS)
def test_every_vendors_counts_mean_the_same(vendor):
    assert usage_of(SPELLINGS[vendor]) == SAME


def test_our_own_counts_are_read_as_they_are():
    assert usage_of(SAME | {"cache_write_tokens": 9}) == SAME | {"cache_write_tokens": 9}


def test_an_odd_count_is_left_out_and_the_answer_is_recorded(sayso, receiver):
    odd = [-1, None, {"n": 1}, [1], "many", "²", "9" * 5000, True, float("nan"), 1e999, 10**30]
    usages = [
        {"input_tokens": value, "output_tokens": "5", "input_tokens_details": value}
        for value in odd
    ]
    assert [usage_of(usage) for usage in usages] == [tokens(output=5)] * len(odd)
    session = sayso.sessions.create()
    answers = [{"role": "assistant", "content": "A", "usage": usage} for usage in odd + usages]
    stored = session.sync([message for answer in answers for message in (QUESTION, answer)])
    assert "usage" not in rate(sayso, session, stored[1].id, receiver)[1]
    assert rate(sayso, session, stored[-1].id, receiver)[1]["usage"] == tokens(output=5)


SAID = {"role": "assistant", "content": "A"}
OUTPUT = [
    {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm"}]},
    SAID | {"type": "message", "id": "msg_1", "content": [{"type": "output_text", "text": "A"}]},
]
ABOUT = {"id": "r1", "model": "m", "metadata": {"tenant": "PRIVATE"}}
WHOLE = {
    "chat": ChatCompletion.construct(**ABOUT, choices=[{"message": SAID}], usage=CHAT),
    "responses": Response.construct(**ABOUT, object="response", output=OUTPUT, usage=RESPONSES),
    "anthropic": Message.construct(
        **ABOUT, role="assistant", content=[{"type": "text", "text": "A"}], usage=ANTHROPIC
    ),
    "gemini": {
        "responseId": "r1",
        "modelVersion": "m",
        "candidates": [{"content": {"role": "model", "parts": [{"text": "A"}]}}],
        "usageMetadata": GEMINI,
    },
}


@pytest.mark.parametrize("vendor", WHOLE)
def test_a_whole_response_is_rated_by_its_id_and_brings_its_usage(sayso, receiver, vendor):
    session = sayso.sessions.create()
    assert session.sync([QUESTION, WHOLE[vendor]])[-1].text == "A"
    own_id, facts = rate(sayso, session, "r1", receiver)
    assert (own_id, facts["model"], facts["usage"]) == ("r1", "m", SAME)
    assert b"PRIVATE" not in receiver.raw
    assert usage_of(WHOLE[vendor]) == SAME


def test_a_response_counts_once_however_many_messages_it_gave(sayso, receiver):
    session = sayso.sessions.create()
    session.sync([QUESTION, WHOLE["responses"]])
    assert "usage" not in rate(sayso, session, session.messages()[1].id, receiver)[1]


def test_bedrock_has_usage_and_no_id(sayso, receiver):
    usage = {"inputTokens": 1, "cacheReadInputTokens": 2, "cacheWriteInputTokens": 4}
    message = {"role": "assistant", "content": [{"text": "A"}]}
    session = sayso.sessions.create()
    reply = {"output": {"message": message}, "stopReason": "end_turn", "usage": usage}
    own_id, facts = rate(sayso, session, session.sync([QUESTION, reply])[-1].id, receiver)
    assert (own_id, facts["usage"]) == (None, tokens(7, read=2, written=4))


def test_a_ui_messages_id_names_the_answer_after_its_tools(sayso, receiver):
    tool = {"type": "tool-find", "toolCallId": "c", "state": "output-available", "output": 1}
    parts = [tool, {"type": "step-start"}, {"type": "text", "text": "A"}]
    session = sayso.sessions.create()
    message = {"id": "ui", "role": "assistant", "parts": parts, "metadata": {"k": "PRIVATE"}}
    answer = session.sync([QUESTION, message])[-1]
    assert rate(sayso, session, "ui", receiver)[0] == "ui"
    assert (answer.text, receiver.records[-1].data["item"]["messageId"]) == ("A", answer.id)
    assert b"PRIVATE" not in receiver.raw


def test_a_record_with_its_request_is_not_taken_for_a_response(sayso):
    with pytest.raises(InvalidInput):
        sayso.sessions.create().sync([{"messages": [QUESTION], "choices": [{"message": SAID}]}])
