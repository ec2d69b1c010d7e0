import base64
import json
from dataclasses import dataclass

import pytest
from langchain_core.messages import AIMessage
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel
from pydantic_ai import messages as ai

from sayso import InvalidInput, Sayso
from sayso.formats import to_openai
from sayso.integrations.langchain import from_langchain
from sayso.integrations.pydantic_ai import from_pydantic_ai
from sayso.session.history import read_history
from tests.support.transcripts import text

BYTES = b"\x89PNG\xfb\xff\xfe"  # its base64 differs between the two alphabets
BASE64 = base64.b64encode(BYTES).decode()
IMAGE = {"type": "blob", "modality": "image", "mime_type": "image/png", "content": BASE64}
URL = "https://a.example/grass"


@pytest.fixture
def session(tmp_path):
    with Sayso(tmp_path / "host.db", background=False) as sayso:
        yield sayso.sessions.create("s")


def turns_of(*history):
    return [turn for turns in read_history(history) for turn in turns]


def parts_of(*history):
    return [part for turn in turns_of(*history) for part in turn.parts]


@pytest.mark.parametrize(
    "item",
    [
        {"role": "user", "utterance": "secret"},
        {"role": "user", "content": "", "utterance": "secret"},
        {"role": "user", "content": None, "payload": {"words": ["secret"]}},
        {"role": "user", "id": "m", "time": {"created": 1}},
        {"role": "assistant", "reply": "secret"},
        {"role": "assistant", "text": "secret", "tool_calls": [{"name": "f"}]},
        {"role": "assistant", "answer": "secret", "reasoning": "Hm."},
        {"role": "user", "question": "secret", "images": [BASE64]},
        {"role": "tool", "tool_call_id": "c", "output": "secret"},
        {"role": "tool", "tool_call_id": "c", "content": "", "result": "secret"},
        {"speaker": "bot", "parts": [{"text": "secret"}]},
        {"role": "user", "content": [{"type": "words", "said": "secret"}]},
        {"role": "user", "content": [text("Hi"), {"type": "txt", "text": "secret"}]},
        {"role": "user", "content": [{"type": "text", "txt": "secret"}]},
        {"role": "user", "parts": [{"said": "secret"}]},
        {"type": "utterance", "said": "secret"},
        {"type": "human", "content": "secret"},
        "secret",
    ],
)
def test_text_with_no_place_is_refused_and_clears_nothing(session, item):
    session.sync([{"role": "user", "content": "Q"}])
    with pytest.raises(InvalidInput, match=r"Item 0 of the history: .* Gemini") as refused:
        session.sync([item])
    assert "secret" not in str(refused.value)
    assert [message.text for message in session.messages()] == ["Q"]


@pytest.mark.parametrize(
    "item",
    [
        {"role": "assistant"},
        {"role": "assistant", "content": "", "id": "m", "createdAt": "now", "avatar": "a.png"},
        {"role": "assistant", "content": [], "model": "m", "stop_reason": "end_turn", "usage": {}},
        {"role": "assistant", "parts": [{"type": "step-start"}], "metadata": {"arm": "B"}},
        {"role": "model", "parts": [{"text": "", "thoughtSignature": "s"}]},
        {"type": "a_new_item", "id": "i", "count": 3},
    ],
)
def test_an_item_that_says_nothing_is_no_refusal(item):
    assert parts_of(item) == []


class GoogleModel(BaseModel):
    """Set up as the base class of Google's SDK is."""

    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, ser_json_bytes="base64"
    )


class Blob(GoogleModel):
    data: bytes
    mime_type: str


class GooglePart(GoogleModel):
    text: str | None = None
    inline_data: Blob | None = None


@dataclass
class TracedMessage:
    role: str
    parts: list


@pytest.mark.parametrize(
    "message",
    [
        {"parts": [{"inlineData": {"mimeType": "image/png", "data": BASE64}}]},
        {"role": "user", "parts": [{"inline_data": {"mime_type": "image/png", "data": BYTES}}]},
        {
            "role": "user",
            "parts": [GooglePart(inline_data=Blob(data=BYTES, mime_type="image/png"))],
        },
        {"role": "user", "content": [{"image": {"format": "png", "source": {"bytes": BYTES}}}]},
        {"role": "user", "content": [{"type": "image", "image": BYTES, "mediaType": "image/png"}]},
        {"role": "user", "content": [{"type": "image", "image": BASE64, "mediaType": "image/png"}]},
        {"role": "user", "content": [{"type": "file", "data": BASE64, "mediaType": "image/png"}]},
        {"role": "user", "parts": [{"type": "file", "url": f"data:image/png;base64,{BASE64}"}]},
        TracedMessage("user", [IMAGE | {"content": BYTES}]),
    ],
)
def test_an_image_is_the_same_blob_in_every_shape(message):
    assert parts_of(message) == [IMAGE]


@pytest.mark.parametrize(
    "part",
    [
        {"fileData": {"mimeType": "image/png", "fileUri": URL}},
        {"image": {"format": "png", "source": {"s3Location": {"uri": URL}}}},
        {"type": "file", "mediaType": "image/png", "data": URL},
        {"type": "uri", "modality": "image", "mime_type": "image/png", "uri": URL},
    ],
)
def test_a_file_that_is_elsewhere_is_a_reference(part):
    expected = {"type": "uri", "modality": "image", "uri": URL, "mime_type": "image/png"}
    assert parts_of({"role": "user", "content": [part]}) == [expected]


@pytest.mark.parametrize(
    "result",
    [
        {
            "functionResponse": {
                "id": "c",
                "response": {"output": "R"},
                "parts": [{"inlineData": {"mimeType": "image/png", "data": BASE64}}],
            }
        },
        {
            "toolResult": {
                "toolUseId": "c",
                "content": [
                    {"text": "R"},
                    {"image": {"format": "png", "source": {"bytes": BYTES}}},
                ],
            }
        },
        {
            "type": "tool-result",
            "toolCallId": "c",
            "output": {
                "type": "content",
                "value": [text("R"), {"type": "media", "data": BASE64, "mediaType": "image/png"}],
            },
        },
    ],
)
def test_an_image_in_a_result_is_a_blob(result):
    (turn,) = turns_of({"role": "user", "content": [result]})
    assert (turn.role, turn.parts[0]["id"]) == ("tool", "c")
    assert turn.parts[0]["response"] == [{"type": "text", "content": "R"}, IMAGE]


@pytest.mark.parametrize(
    "part",
    [
        {"functionResponse": {"name": "f", "response": {"error": "No"}}},
        {"toolResult": {"toolUseId": "c", "status": "error", "content": [{"json": {"a": "No"}}]}},
        {"type": "tool-result", "output": {"type": "error-text", "value": "No"}},
        {"type": "tool-result", "output": {"type": "execution-denied", "reason": "No"}},
        {"type": "dynamic-tool", "toolName": "f", "state": "output-error", "errorText": "No"},
        {"type": "tool-f", "state": "output-denied", "approval": {"reason": "No"}},
    ],
)
def test_a_failed_call_is_marked(part):
    result = parts_of({"role": "assistant", "content": [part]})[-1]
    assert (result["isError"], "No" in json.dumps(result["response"])) == (True, True)


def test_a_ui_message_keeps_parallel_calls_together_and_steps_apart():
    def ran(call_id, **more):
        return {"type": "tool-f", "toolCallId": call_id, "state": "output-available"} | more

    step = {"type": "step-start"}
    parts = [step, ran("a"), ran("b"), step, ran("c"), step, ran("d", providerExecuted=True)]
    turns = turns_of({"role": "assistant", "parts": [*parts, text("A")]})
    assert [(turn.role, len(turn.parts)) for turn in turns] == [
        *[("assistant", 2), ("tool", 1), ("tool", 1)],
        *[("assistant", 1), ("tool", 1), ("assistant", 3)],
    ]


@pytest.mark.parametrize(
    "history",
    [
        [
            {"type": "program", "call_id": "c", "code": "add(1)"},
            {"type": "program_output", "call_id": "c", "result": "2"},
        ],
        [
            {"type": "mcp_approval_request", "id": "c", "name": "f", "arguments": '["add(1)"]'},
            {"type": "mcp_approval_response", "approval_request_id": "c", "approve": True},
        ],
        [{"role": "model", "parts": [{"executableCode": {"code": "add(1)"}}]}],
    ],
)
def test_what_the_provider_ran_is_kept_and_stays_out_of_a_next_request(history):
    call = parts_of(*history)[0]
    assert (call["server"], "add(1)" in json.dumps(call["arguments"])) == (True, True)
    assert (len(turns_of(*history)), to_openai(turns_of(*history))) == (len(history), [])


_CITATION = {"type": "web_search_result_location", "url": URL, "encrypted_index": "ciphertext"}
_CITATION |= {"cited_text": "Grass is green.", "title": "Grass"}
_BLOCKS = [text("The grass is "), text("green") | {"citations": [_CITATION]}, text(".")]
_SPAN = {"url": URL, "start_index": 13, "end_index": 18}
_SENTENCE = "The grass is green."


def cited_by_pydantic_ai():
    if not hasattr(ai, "Citation"):  # its earlier versions keep none
        return []
    source = ai.Citation([ai.WebCitationSource(URL)])
    parts = [
        ai.TextPart("The grass is "),
        ai.TextPart("green", citations=[source]),
        ai.TextPart("."),
    ]
    return from_pydantic_ai([ai.ModelResponse(parts)])


@pytest.mark.parametrize(
    "answer",
    [
        {"role": "assistant", "content": _BLOCKS},
        *from_langchain([AIMessage(_BLOCKS)]),
        *from_langchain([AIMessage(_BLOCKS, response_metadata={"model_provider": "anthropic"})]),
        *cited_by_pydantic_ai(),
        {
            "role": "assistant",
            "content": [
                {"text": "The grass is "},
                {
                    "citationsContent": {
                        "content": [{"text": "green"}],
                        "citations": [{"source": URL}],
                    }
                },
                {"text": "."},
            ],
        },
        {
            "role": "assistant",
            "content": [{"type": "output_text", "text": _SENTENCE, "annotations": [_SPAN]}],
        },
        {"role": "assistant", "content": _SENTENCE, "annotations": [{"url_citation": _SPAN}]},
    ],
)
def test_an_answer_with_citations_is_one_text_that_keeps_them(session, answer):
    message = session.sync([{"role": "user", "content": "Q"}, answer])[-1]
    (citation,) = message.parts[0]["citations"]
    assert message.text == session.to_openai()[-1]["content"] == _SENTENCE
    assert message.text[citation["start_index"] : citation["end_index"]] == "green"
    assert (URL in json.dumps(citation), "ciphertext" in json.dumps(citation)) == (True, False)
    assert session.sync(session.to_openai())[-1].id == message.id


def test_text_blocks_with_no_citations_stay_apart_but_geminis_pieces_join():
    assert len(parts_of({"role": "assistant", "content": [text("a"), text("b")]})) == 2
    (part,) = parts_of({"role": "model", "parts": [{"text": "a"}, {"text": "b"}]})
    assert part["content"] == "ab"


@pytest.mark.parametrize(("plain", "thoughts"), [(None, ["Hm", "So", ""]), ("Hm", ["Hm", "So"])])
def test_openrouters_reasoning_details_are_read_once(plain, thoughts):
    details = [
        {"type": "reasoning.text", "text": "Hm"},
        {"type": "reasoning.summary", "summary": "So"},
        {"type": "reasoning.encrypted", "data": "ciphertext"},
    ]
    answer = {"role": "assistant", "content": "A", "reasoning": plain, "reasoning_details": details}
    assert [part["content"] for part in parts_of(answer)] == [*thoughts, "A"]


def test_a_gemini_content_with_no_role_is_the_users():
    assert [turn.role for turn in turns_of({"id": "m", "parts": [{"text": "Q"}]})] == ["user"]


def test_a_reasoning_item_may_hold_plain_text():
    assert parts_of({"type": "reasoning", "text": "Hm."}) == [
        {"type": "reasoning", "content": "Hm."}
    ]


def test_the_tools_of_an_early_ui_message_are_read_once():
    ran = {"state": "result", "toolCallId": "c", "toolName": "f", "args": {"a": 1}, "result": 3}
    early = {"role": "assistant", "content": "", "toolInvocations": [ran]}
    later = early | {"parts": [{"type": "tool-invocation", "toolInvocation": ran}]}
    assert [part["type"] for part in parts_of(early)] == ["tool_call", "tool_call_response"]
    assert parts_of(later) == parts_of(early)
