"""One conversation, as each SDK would hold it and as each program would save it."""

import html
import json
from dataclasses import dataclass

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from pydantic_ai import messages as ai

from sayso.integrations.langchain import from_langchain
from sayso.integrations.pydantic_ai import from_pydantic_ai
from tests.support import transcripts as t


@dataclass
class Exchange:
    """A question, a thought, a call of the tool `look` with its result, and the answer."""

    question: str
    thought: str
    arguments: dict
    result: str
    answer: str
    id: str = "c"


def openai_chat(e):
    function = {"name": "look", "arguments": json.dumps(e.arguments, ensure_ascii=False)}
    call = {"id": e.id, "type": "function", "function": function}
    asked = {"content": None, "reasoning_content": e.thought, "tool_calls": [call]}
    return [
        {"role": "user", "content": e.question},
        {"role": "assistant"} | asked,
        {"role": "tool", "tool_call_id": e.id, "content": e.result},
        {"role": "assistant", "content": e.answer},
    ]


def responses(e):
    call = {"call_id": e.id, "name": "look", "arguments": json.dumps(e.arguments)}
    answer = [{"type": "output_text", "text": e.answer, "annotations": []}]
    return [
        {
            "type": "message",
            "role": "user",
            "content": [{"type": "input_text", "text": e.question}],
        },
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": e.thought}]},
        {"type": "function_call"} | call,
        {"type": "function_call_output", "call_id": e.id, "output": e.result},
        {"type": "message", "role": "assistant", "content": answer},
    ]


def _four(field, question, thought, call, result, answer, roles=("assistant", "user")):
    return [
        {"role": "user", field: [question]},
        {"role": roles[0], field: [thought, call]},
        {"role": roles[1], field: [result]},
        {"role": roles[0], field: [answer]},
    ]


def anthropic(e):
    return _four(
        "content",
        t.text(e.question),
        {"type": "thinking", "thinking": e.thought, "signature": "s"},
        {"type": "tool_use", "id": e.id, "name": "look", "input": e.arguments},
        {"type": "tool_result", "tool_use_id": e.id, "content": e.result},
        t.text(e.answer),
    )


def gemini(e, call="functionCall", response="functionResponse"):
    return _four(
        "parts",
        {"text": e.question},
        {"text": e.thought, "thought": True},
        {call: {"id": e.id, "name": "look", "args": e.arguments}, "thoughtSignature": "s"},
        {response: {"id": e.id, "name": "look", "response": {"output": e.result}}},
        {"text": e.answer},
        roles=("model", "user"),
    )


def bedrock(e):
    return _four(
        "content",
        {"text": e.question},
        {"reasoningContent": {"reasoningText": {"text": e.thought, "signature": "s"}}},
        {"toolUse": {"toolUseId": e.id, "name": "look", "input": e.arguments}},
        {"toolResult": {"toolUseId": e.id, "content": [{"text": e.result}]}},
        {"text": e.answer},
    )


def vercel_model(e):
    tool = {"toolCallId": e.id, "toolName": "look"}
    return _four(
        "content",
        t.text(e.question),
        {"type": "reasoning", "text": e.thought},
        {"type": "tool-call", "input": e.arguments} | tool,
        {"type": "tool-result", "output": {"type": "text", "value": e.result}} | tool,
        t.text(e.answer),
        roles=("assistant", "tool"),
    )


def vercel_ui(e):
    ran = {"toolCallId": e.id, "state": "output-available", "input": e.arguments}
    step, tool = {"type": "step-start"}, {"type": "tool-look", "output": e.result} | ran
    parts = [step, {"type": "reasoning", "text": e.thought}, tool, step, t.text(e.answer)]
    return [{"role": "user", "parts": [t.text(e.question)]}, {"role": "assistant", "parts": parts}]


def opentelemetry(e):
    return _four(
        "parts",
        {"type": "text", "content": e.question},
        {"type": "reasoning", "content": e.thought},
        {"type": "tool_call", "id": e.id, "name": "look", "arguments": e.arguments},
        {"type": "tool_call_response", "id": e.id, "response": e.result},
        {"type": "text", "content": e.answer},
        roles=("assistant", "tool"),
    )


def langchain(e):
    call = {"id": e.id, "name": "look", "args": e.arguments}
    asked = AIMessage([{"type": "reasoning", "reasoning": e.thought}], tool_calls=[call])
    result = ToolMessage(e.result, tool_call_id=e.id)
    return from_langchain([HumanMessage(e.question), asked, result, AIMessage(e.answer)])


def pydantic_ai(e):
    return from_pydantic_ai(
        [
            ai.ModelRequest([ai.UserPromptPart(e.question)]),
            ai.ModelResponse(
                [ai.ThinkingPart(e.thought), ai.ToolCallPart("look", e.arguments, e.id)]
            ),
            ai.ModelRequest([ai.ToolReturnPart("look", e.result, e.id)]),
            ai.ModelResponse([ai.TextPart(e.answer)]),
        ]
    )


JSON_SHAPES = {
    "OpenAI Chat": openai_chat,
    "OpenAI Responses": responses,
    "Anthropic": anthropic,
    "Gemini": gemini,
    "Gemini in Python": lambda e: gemini(e, "function_call", "function_response"),
    "Bedrock": bedrock,
    "Vercel model": vercel_model,
    "Vercel UI": vercel_ui,
    "OpenTelemetry": opentelemetry,
}
SHAPES = JSON_SHAPES | {"LangChain": langchain, "Pydantic AI": pydantic_ai}


def history(spell, exchanges):
    return [message for exchange in exchanges for message in spell(exchange)]


def _linked(messages):
    """Each message with an id, and with that of the one before."""
    return [(f"n{n}", f"n{n - 1}" if n else None, message) for n, message in enumerate(messages)]


def sharegpt(exchanges):
    def turns(e):
        call = json.dumps({"id": e.id, "name": "look", "arguments": e.arguments})
        return [
            {"from": "human", "value": e.question},
            {"from": "gpt", "value": "", "reasoning_content": e.thought},
            {"from": "function_call", "value": call},
            {"from": "observation", "value": e.result},
            {"from": "gpt", "value": e.answer},
        ]

    return [{"conversations": history(turns, exchanges)}]


def chatgpt(exchanges):
    nodes, last = {}, "root"
    for e in exchanges:
        thoughts = {"content_type": "thoughts", "thoughts": [{"content": e.thought}]}
        nodes |= {
            f"q{e.id}": t.node(last, "user", e.question),
            f"t{e.id}": t.node(f"q{e.id}", "assistant", thoughts),
            e.id: t.node(f"t{e.id}", "assistant", json.dumps(e.arguments), recipient="look"),
            f"r{e.id}": t.node(e.id, "tool", e.result, name="look"),
            (last := f"a{e.id}"): t.node(f"r{e.id}", "assistant", e.answer),
        }
    return [t.tree(nodes, last)]


def open_webui_chat(messages, **about):
    nodes = {key: {"id": key, "parentId": up} | one for key, up, one in _linked(messages)}
    tree = {"messages": nodes, "currentId": next(reversed(nodes))}
    return {"id": "ow", "title": "T", "chat": {"history": tree} | about}


def _open_webui_output(e):
    answer = {"role": "assistant", "content": "", "output": responses(e)[1:]}
    return [{"role": "user", "content": e.question}, answer]


def _open_webui_html(e):
    given, result = (html.escape(json.dumps(value)) for value in (e.arguments, e.result))
    thought = html.escape("\n".join(f"> {line}" for line in e.thought.split("\n")))
    content = (
        '<details type="reasoning" done="true" duration="1">\n<summary>Thought</summary>\n'
        f'{thought}\n</details>\n<details type="tool_calls" done="true" id="{e.id}" name="look" '
        f'arguments="{given}" result="{result}">\n<summary>Tool Executed</summary>\n</details>\n'
    )
    answer = {"role": "assistant", "content": content + e.answer}
    return [{"role": "user", "content": e.question}, answer]


def librechat_export(messages, **about):
    listed = [{"messageId": key, "parentMessageId": up} | one for key, up, one in _linked(messages)]
    return {"conversationId": "lc", "title": "T", "exportAt": "10:00", "messages": listed} | about


def _librechat(e):
    call = {"type": "tool_call", "id": e.id, "name": "look", "args": json.dumps(e.arguments)}
    content = [
        {"type": "think", "think": e.thought},
        {"type": "tool_call", "tool_call": call | {"output": e.result}},
        t.text(e.answer),
    ]
    answer = {"isCreatedByUser": False, "text": "", "content": content}
    return [{"isCreatedByUser": True, "text": e.question}, answer]


def claude_code(exchanges):
    messages = _linked(history(anthropic, exchanges))
    return [t.claude(key, up, one["role"], one["content"]) for key, up, one in messages]


def codex(exchanges):
    items = history(responses, exchanges)
    return [t.codex("session_meta", id="cx"), *(t.codex("response_item", **i) for i in items)]


GEMINI_HEADER = {"sessionId": "gc", "projectHash": "p", "startTime": "2025-03-01T10:00:00Z"}


def _gemini_cli(e):
    result = gemini(e)[2]["parts"]
    call = {"id": e.id, "name": "look", "args": e.arguments, "result": result, "status": "success"}
    asked = {"thoughts": [{"subject": "", "description": e.thought}], "toolCalls": [call]}
    return [
        {"id": f"q{e.id}", "type": "user", "content": [{"text": e.question}]},
        {"id": f"t{e.id}", "type": "gemini", "content": ""} | asked,
        {"id": f"r{e.id}", "type": "user", "content": result},
        {"id": f"a{e.id}", "type": "gemini", "content": e.answer},
    ]


def qwen(key, parent, kind, **more):
    return {"uuid": key, "parentUuid": parent, "sessionId": "qc", "type": kind} | more


def qwen_code(exchanges):
    kinds = ("user", "assistant", "tool_result", "assistant")
    messages = enumerate(_linked(history(gemini, exchanges)))
    return [qwen(key, up, kinds[n % 4], message=one) for n, (key, up, one) in messages]


def dsh(exchanges):
    def events(e):
        call = {"type": "tool-call", "id": e.id, "name": "look", "arguments": e.arguments}
        asked = {"id": f"t{e.id}", "content": [{"type": "reasoning", "text": e.thought}, call]}
        result = {"id": f"r{e.id}", "toolCallId": e.id, "content": [t.text(e.result)]}
        return [
            {"type": "user/message", "data": {"id": f"q{e.id}", "content": e.question}},
            {"type": "assistant/message", "data": {"message": asked}},
            {"type": "tool/result", "data": {"message": result}},
            {"type": "assistant/message", "data": {"id": f"a{e.id}", "content": e.answer}},
        ]

    return t.dsh(*history(events, exchanges))


# For each file: its format, and its lines.
FILES = {
    "OpenAI": ("openai", lambda all: [{"messages": history(openai_chat, all)}]),
    "Anthropic": ("anthropic", lambda all: [{"messages": history(anthropic, all)}]),
    "Gemini request": ("openai", lambda all: [{"contents": history(gemini, all)}]),
    "ShareGPT": ("sharegpt", sharegpt),
    "ChatGPT": ("chatgpt", chatgpt),
    "Open WebUI": ("open-webui", lambda all: [open_webui_chat(history(_open_webui_output, all))]),
    "Open WebUI HTML": (
        "open-webui",
        lambda all: [open_webui_chat(history(_open_webui_html, all))],
    ),
    "LibreChat": ("librechat", lambda all: [librechat_export(history(_librechat, all))]),
    "Claude Code": ("claude-code", claude_code),
    "Codex": ("codex", codex),
    "Gemini CLI": ("gemini-cli", lambda all: [GEMINI_HEADER, *history(_gemini_cli, all)]),
    "Gemini CLI JSON": (
        "gemini-cli",
        lambda all: [GEMINI_HEADER | {"messages": history(_gemini_cli, all)}],
    ),
    "Qwen Code": ("qwen-code", qwen_code),
    "DeepSeek Harness": ("dsh", dsh),
}
