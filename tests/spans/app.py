"""An app that makes its own spans, in the GenAI conventions."""

import json
import time
from contextlib import contextmanager
from itertools import count

from opentelemetry.sdk.trace import TracerProvider

from sayso import clock
from sayso.integrations.otel import SaysoSpanProcessor

SYSTEM = "You are the zookeeper's helpful assistant."


def message(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def history(*texts, system=SYSTEM):
    """Questions and answers in turn."""
    said = [message(("user", "assistant")[at % 2], text) for at, text in enumerate(texts)]
    return [message("system", system), *said] if system else said


def texts(session):
    return [message.text for message in session.messages() if message.role != "system"]


def tick():
    """Events of one millisecond cannot be told apart."""
    now = clock.now()
    while clock.now() == now:
        time.sleep(0.0005)


class App:
    def __init__(self, provider):
        self.tracer = provider.get_tracer("zoo")
        self._numbers = count(1)

    @classmethod
    def on(cls, sayso, limits=None, **options):
        provider = TracerProvider(shutdown_on_exit=False, span_limits=limits)
        processor = SaysoSpanProcessor(sayso, **options)
        provider.add_span_processor(processor)
        app = cls(provider)
        app.processor = processor
        return app

    def span(self, name, attributes=None):
        return self.tracer.start_as_current_span(name, attributes=attributes)

    def request(self, session="s1", attributes=None):
        return self.span("request", {"session.id": session} | (attributes or {}))

    @contextmanager
    def calling(self, prompt, answer, attributes=None):
        """Gives the response's id. The model works until the block ends."""
        response_id = f"response-{next(self._numbers)}"
        given = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "zoo-1"}
        given["gen_ai.input.messages"] = json.dumps(prompt)
        with self.span("chat zoo-1", given | (attributes or {})) as span:
            yield response_id
            answer = message("assistant", answer) if isinstance(answer, str) else answer
            span.set_attribute("gen_ai.output.messages", json.dumps([answer]))
            span.set_attribute("gen_ai.response.id", response_id)
            span.set_attribute("gen_ai.usage.input_tokens", 812)

    def call(self, prompt, answer, attributes=None):
        with self.calling(prompt, answer, attributes) as response_id:
            return response_id

    def turn(self, *said, session="s1", system=SYSTEM):
        """One request, in which the last text answers the others. Returns the response's id."""
        with self.request(session):
            return self.call(history(*said[:-1], system=system), said[-1])

    def retrieve(self, query, *documents):
        attributes = {"openinference.span.kind": "RETRIEVER", "input.value": query}
        for at, text in enumerate(documents):
            attributes[f"retrieval.documents.{at}.document.content"] = text
            attributes[f"retrieval.documents.{at}.document.metadata"] = f'{{"source": "kb://{at}"}}'
        with self.span("retrieve", attributes):
            pass


def trace_id(span):
    return f"{span.get_span_context().trace_id:032x}"
