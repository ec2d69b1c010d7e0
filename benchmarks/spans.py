"""What the span processor costs an app's thread, and the room that a traced chat takes."""

import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import openai
from openinference.instrumentation import using_session
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry.sdk.trace import SpanLimits, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult

from benchmarks.workload import QUIET, messages
from sayso import Sayso
from sayso.integrations.otel import SaysoSpanProcessor
from tests.spans.app import App
from tests.spans.stub_model import StubModel

ROUNDS = 9
SPANS = 500  # in a round; the batch processor wakes its thread at 512
TURNS = 100
TEXTS = [data["parts"][0]["content"][:500] for _, data in messages(2 * TURNS)]
COPIES = ("input.value", "output.value", "llm.input_messages", "llm.output_messages")


class Discard(SpanExporter):
    def export(self, spans):
        return SpanExportResult.SUCCESS


class Keep(SpanProcessor):
    def __init__(self):
        self.spans = []

    def on_end(self, span):
        self.spans.append(span)


def provider_with(processor, **options):
    provider = TracerProvider(shutdown_on_exit=False, **options)
    provider.add_span_processor(processor)
    return provider


def chats(provider, prefix):
    app = App(provider)
    for number in range(SPANS // 2):
        app.turn(*TEXTS[:2], session=f"{prefix}-{number}")


def on_the_apps_thread(folder):
    with Sayso(folder / "speed.db", **QUIET) as sayso:
        processors = (SaysoSpanProcessor(sayso), BatchSpanProcessor(Discard()))
        ends, wholes, writes = [], [], []
        for number in range(ROUNDS):
            chats(provider_with(kept := Keep()), f"end-{number}")
            ends.append([])
            wholes.append([])
            for processor in processors:
                start = time.thread_time()
                for span in kept.spans:
                    processor.on_end(span)
                ends[-1].append((time.thread_time() - start) / SPANS)
                start = time.process_time()
                processor.force_flush()
                writes.append((time.process_time() - start) / (SPANS / 2))
                start = time.thread_time()
                chats(provider_with(processor), f"whole-{number}")
                wholes[-1].append((time.thread_time() - start) / SPANS)
                processor.force_flush()
        assert processors[0].dropped == {}
        processors[1].shutdown()
    for name, samples, target in (
        ("`on_end`", ends, "at most 2×"),
        ("A whole span, from start to end", wholes, ""),
    ):
        ours, base = map(statistics.median, zip(*samples, strict=True))
        ratio = f"{ours / base:.2f}× ({ours * 1e6:.2f} µs against {base * 1e6:.2f} µs)"
        yield f"{name}, against the batch processor", ratio, target
    yield (
        "CPU to store a first turn, in the background",
        f"{statistics.median(writes[::2]) * 1000:.1f} ms",
        "",
    )


def sizes(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [(logged,)] = connection.execute("SELECT coalesce(sum(size), 0) FROM events")
    return logged, path.stat().st_size


def size_of(pairs):
    return sum(len(f"{key}{value}".encode()) for key, value in pairs)


def long_chat(folder):
    path, kept = folder / "chat.db", Keep()
    Sayso(path, **QUIET).close()
    _, empty = sizes(path)
    with Sayso(path, **QUIET) as sayso, StubModel() as model, using_session("chat"):
        provider = provider_with(kept, span_limits=SpanLimits(max_span_attributes=1000))
        provider.add_span_processor(processor := SaysoSpanProcessor(sayso))
        OpenAIInstrumentor().instrument(tracer_provider=provider)
        client, chat = openai.OpenAI(base_url=model.url, api_key="none"), []
        for question, answer in zip(TEXTS[::2], TEXTS[1::2], strict=True):
            model.will_say(answer)
            chat.append({"role": "user", "content": question})
            client.chat.completions.create(model="m", messages=chat)
            chat.append({"role": "assistant", "content": answer})
            start = time.process_time()
            processor.force_flush()
            last = time.process_time() - start
        OpenAIInstrumentor().uninstrument()
        assert [message.text for message in sayso.sessions.get("chat").messages()] == TEXTS
    with Sayso(plain := folder / "plain.db", **QUIET) as sayso:
        sayso.sessions.create().sync(chat)
    logged, file = sizes(path)
    pairs = [pair for span in kept.spans for pair in span.attributes.items()]
    distinct = {pair for pair in pairs if not pair[0].startswith(COPIES)}
    base = sum(len(text.encode()) for text in TEXTS) + size_of(distinct)
    for name, size, target in (
        ("its raw spans' attributes", size_of(pairs), ""),
        ("its events' data", logged, "at most 3×"),
        ("the SQLite file's growth, indexes included", file - empty, "at most 3×"),
        ("that growth with `sync` and no spans", sizes(plain)[1] - empty, ""),
    ):
        yield (
            f"A chat of {TURNS} turns: {name}",
            f"{size / base:.2f}× ({size:,} bytes of {base:,})",
            target,
        )
    yield "CPU to store its last turn, in the background", f"{last * 1000:.0f} ms", ""


def run() -> list[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as name:
        return [*on_the_apps_thread(Path(name)), *long_chat(Path(name))]
