"""The demo's app. It plays the samples as OpenTelemetry spans, and tells Sayso nothing else.

There is no model, so the times and the token counts are made up.
"""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer, use_span

from sayso.app import Sayso
from sayso.demo.samples import MODEL, SAMPLES
from sayso.integrations.otel import SaysoSpanProcessor

_Message = dict[str, Any]
_MILLISECOND = 1_000_000


def play_samples(host: Sayso) -> dict[str, str | None]:
    """Returns the titles, by session id."""
    provider = TracerProvider(ALWAYS_ON, Resource({}), shutdown_on_exit=False)
    provider.add_span_processor(SaysoSpanProcessor(host))
    agent = _Agent(provider.get_tracer("sayso.demo"))
    for sample in SAMPLES:
        history = [_in_genai_form(message) for message in sample["messages"]]
        questions = [at for at, message in enumerate(history) if message["role"] == "user"]
        for question, end in zip(questions, [*questions[1:], len(history)], strict=True):
            agent.answer(sample["id"], history[:end], question)
    provider.shutdown()
    return {sample["id"]: sample["title"] for sample in SAMPLES}


class _Agent:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._now = time.time_ns() - 60_000 * _MILLISECOND

    def answer(self, chat_id: str, history: list[_Message], question: int) -> None:
        about = {"gen_ai.operation.name": "invoke_agent", "gen_ai.conversation.id": chat_id}
        with self._span("invoke_agent helper", about, 12):
            for at in range(question + 1, len(history)):
                if history[at]["role"] == "assistant":
                    self._call_model(history[:at], history[at])
                else:
                    self._call_tool(history[at - 1]["parts"][0], history[at]["parts"][0])

    def _call_model(self, prompt: list[_Message], reply: _Message) -> None:
        read, written = json.dumps(prompt), json.dumps([reply])
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": MODEL,
            "gen_ai.request.temperature": 0.7,
            "gen_ai.input.messages": read,
            "gen_ai.output.messages": written,
            "gen_ai.usage.input_tokens": len(read) // 4,
            "gen_ai.usage.output_tokens": len(written) // 4,
        }
        with self._span(f"chat {MODEL}", attributes, 250 + 3 * len(written), SpanKind.CLIENT):
            pass

    def _call_tool(self, call: _Message, result: _Message) -> None:
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": call["name"],
            "gen_ai.tool.call.id": call["id"],
            "gen_ai.tool.call.arguments": call["arguments"],
            "gen_ai.tool.call.result": result["response"],
        }
        with self._span(f"execute_tool {call['name']}", attributes, 20):
            for status, milliseconds in ((503, 480), (200, 160)):
                request = {"http.request.method": "GET", "http.response.status_code": status}
                with self._span("GET", request, milliseconds, SpanKind.CLIENT) as span:
                    if status != 200:
                        span.set_attribute("error.type", str(status))
                        span.set_status(StatusCode.ERROR, "Service Unavailable")

    @contextmanager
    def _span(
        self,
        name: str,
        attributes: Mapping[str, Any],
        milliseconds: int,
        kind: SpanKind = SpanKind.INTERNAL,
    ) -> Iterator[Span]:
        """It lasts that much longer than the spans inside it."""
        span = self._tracer.start_span(name, kind=kind, attributes=attributes, start_time=self._now)
        with use_span(span):
            yield span
        self._now += milliseconds * _MILLISECOND
        span.end(self._now)


def _in_genai_form(message: _Message) -> _Message:
    if message["role"] == "tool":
        result = {"id": message["tool_call_id"], "response": message["content"]}
        parts = [{"type": "tool_call_response", **result}]
    elif calls := message.get("tool_calls"):
        parts = [{"type": "tool_call", "id": call["id"], **call["function"]} for call in calls]
    else:
        parts = [{"type": "text", "content": message["content"]}]
    return {"role": message["role"], "parts": parts}
