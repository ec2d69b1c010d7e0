"""Build the spans of a planned trace, with the attributes that the tracing tools render.

A span shows the messages that were new to it, and not the history before them, which is in the
session's earlier traces. So a conversation takes room in proportion to its length.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from sayso.inbox.forward.outline import ROOT, PlannedTrace
from sayso.inbox.ingest.records import digest
from sayso.inbox.model import ReceivedMessage
from sayso.inbox.reading import stored
from sayso.inbox.schema import events
from sayso.log.model import is_failure
from sayso.log.spans import Span, read_span
from sayso.ranges import Ranges

MARK = "sayso.conversation"

# These are orders to a tool, such as to make a trace public, which no sender may give.
_NOT_A_SENDERS = (
    *("sayso.", "langfuse.trace.", "langfuse.internal.", "langfuse.session."),
    *("mlflow.trace", "mlflow.experiment", "openinference.project."),
)
_LATEST_NANOS = 2**63 - 1

Messages = Sequence[ReceivedMessage]


def span_id(trace_id: str, name: str) -> str:
    return digest(trace_id, name)[:16]


def nanos(milliseconds: int) -> int:
    return min(milliseconds * 1_000_000, _LATEST_NANOS)


def build(connection: Connection, trace: PlannedTrace, trace_id: str, mark: str) -> list[Span]:
    """The root comes first. `mark` finds a session's traces at the tool."""
    session = trace.session
    messages = _messages(connection, trace)
    if trace.span_seqs:
        spans = _own_spans(connection, trace, messages)
    elif trace.feedback is None:
        spans = _turn(messages)
    else:
        time = nanos(trace.feedback.time)
        spans = [_span(ROOT, "feedback without a conversation", time, time, "CHAIN", {})]
    common = dict.fromkeys(("session.id", "gen_ai.conversation.id"), session.session_id)
    common |= {"sayso.lifecycle_id": session.lifecycle_id, MARK: mark}
    return [
        replace(
            span,
            trace_id=trace_id,
            span_id=span_id(trace_id, span.span_id),
            parent_span_id=span.parent_span_id and span_id(trace_id, span.parent_span_id),
            attributes={**span.attributes, **common},
        )
        for span in spans
    ]


def _messages(connection: Connection, trace: PlannedTrace) -> list[ReceivedMessage]:
    seqs = list(dict.fromkeys(row.seq for turn in trace.turns for row in turn.rows))
    found = {
        message.seq: message
        for first, last in Ranges.of(seqs)
        for message in stored.messages_between(connection, trace.session.position, first, last)
    }
    withheld = [{"type": "text", "content": "[withheld]"}]
    return [
        message if message.parts or not message.withheld else replace(message, parts=withheld)
        for message in map(found.get, seqs)
        if message
    ]


def _turn(messages: Messages) -> list[Span]:
    """The last answer is the root. The steps on the way to it are its children."""
    answers = [place for place, message in enumerate(messages) if message.role == "assistant"]
    times = [nanos(message.time) for message in messages]
    outputs = [messages[answers[-1]]] if answers else []
    inputs = [message for message in messages if message not in outputs]
    shown = _shown(inputs, outputs) | _of_model(outputs)
    spans = [_span(ROOT, "turn", min(times), max(times), "LLM" if answers else "CHAIN", shown)]
    calls = _calls_in(messages)
    new_from = 0
    for place, message in enumerate(messages):
        when = min(times[max(place - 1, 0)], times[place]), times[place]
        if message.role == "tool":
            spans.append(_tool_span(message, calls, *when))
        elif message.role == "assistant" and place != answers[-1]:
            shown = _shown(messages[new_from:place], [message]) | _of_model([message])
            spans.append(_span(str(message.seq), "chat", *when, "LLM", shown))
            new_from = place + 1
    return spans


def _tool_span(message: ReceivedMessage, calls: dict[str, Any], start: int, end: int) -> Span:
    attributes = _of_tool(message, calls) | {"gen_ai.operation.name": "execute_tool"}
    span = _span(str(message.seq), attributes["gen_ai.tool.name"], start, end, "TOOL", attributes)
    return replace(span, status="error") if is_failure({"parts": message.parts}) else span


def _calls_in(messages: Messages) -> dict[str, Any]:
    parts = (part for message in messages for part in message.parts)
    return {str(part.get("id")): part for part in parts if part["type"] == "tool_call"}


def _of_tool(result: ReceivedMessage, calls: dict[str, Any]) -> dict[str, Any]:
    ids = (str(part.get("id")) for part in result.parts)
    call: dict[str, Any] = next((calls[id] for id in ids if id in calls), {})
    arguments = {"input.value": _text(call["arguments"])} if "arguments" in call else {}
    name = str(call.get("name") or "tool")
    return {"gen_ai.tool.name": name, "output.value": _plain(result), **arguments}


def _own_spans(connection: Connection, trace: PlannedTrace, messages: Messages) -> list[Span]:
    spans = _under_one_root(list(_stored_spans(connection, trace)))
    by_id, calls = {message.id: message for message in messages}, _calls_in(messages)
    produced = {id for span in spans for id in span.outputs}
    answers = [m for m in messages if m.role == "assistant" and m.id in produced]
    retrievers = [span for span in spans if _kind_of(span) == "RETRIEVER"]
    shown = []
    for span in spans:
        outputs = [by_id[id] for id in span.outputs if id in by_id]
        read = Ranges(pair for pair in span.inputs if 0 <= pair[0] <= pair[1])
        inputs = _news([message for message in messages if message.seq in read] if read else [])
        attributes = {k: v for k, v in span.attributes.items() if not k.startswith(_NOT_A_SENDERS)}
        attributes["openinference.span.kind"] = _kind_of(span)
        if outputs and outputs[-1].role == "tool":
            attributes = _of_tool(outputs[-1], calls) | attributes
        elif span.parent_span_id is None:
            # The tools list a trace by its root's question and answer.
            asked = [message for message in messages if message.role in ("system", "user")]
            attributes |= _shown(inputs or asked, outputs or answers[-1:])
        else:
            attributes |= _shown(inputs, outputs)
        if len(retrievers) == 1 and span is retrievers[0]:  # of several, any may have found them
            attributes |= _documents(answers)
        if span.trace_id:
            attributes |= {"sayso.trace_id": span.trace_id, "sayso.span_id": span.span_id}
        if span.kept_home:
            attributes["sayso.kept_home"] = list(span.kept_home)
        shown.append(replace(span, attributes=attributes))
    return shown


def _documents(answers: Messages) -> dict[str, str]:
    attributes = {}
    for number, source in enumerate(one for answer in answers for one in answer.sources or ()):
        start = f"retrieval.documents.{number}.document"
        attributes[f"{start}.content"] = _text(source.get("text", ""))
        attributes[f"{start}.metadata"] = _text({k: v for k, v in source.items() if k != "text"})
    return attributes


def _stored_spans(connection: Connection, trace: PlannedTrace) -> Iterator[Span]:
    for start in range(0, len(trace.span_seqs), 500):
        seqs = events.c.seq.in_(trace.span_seqs[start : start + 500])
        query = events.select().with_only_columns(events.c.data).order_by(events.c.seq)
        for data in connection.scalars(query.where(seqs).filter_by(session=trace.session.position)):
            if span := read_span(stored.data_of(data)):
                yield span


def _under_one_root(spans: list[Span]) -> list[Span]:
    """A parent may have stayed home, and a sender's parents may run in a circle."""
    children: dict[str | None, list[Span]] = {}
    ids = {span.span_id for span in spans}
    for span in spans:
        children.setdefault(span.parent_span_id, []).append(span)
    placed: dict[str, Span] = {}
    for top in sorted(spans, key=lambda span: (span.parent_span_id in ids, span.start_nanos)):
        waiting = [replace(top, parent_span_id=None)]
        while waiting:
            if (span := waiting.pop()).span_id not in placed:
                placed[span.span_id] = span
                waiting += children.get(span.span_id, ())
    if sum(span.parent_span_id is None for span in placed.values()) == 1:
        return list(placed.values())
    start, end = min(s.start_nanos for s in spans), max(s.end_nanos for s in spans)
    root = _span(ROOT, "turn", start, end, "CHAIN", {})
    return [root, *(replace(s, parent_span_id=s.parent_span_id or ROOT) for s in placed.values())]


def _news(read: Messages) -> Messages:
    """What followed the last answer among them, and that answer if it called the tools."""
    last = max((n for n, message in enumerate(read) if message.role == "assistant"), default=-1)
    is_a_call = last >= 0 and any(part["type"] == "tool_call" for part in read[last].parts)
    return read[last if is_a_call else last + 1 :]


def _kind_of(span: Span) -> str:
    if isinstance(stated := span.attributes.get("openinference.span.kind"), str):
        return stated
    operation = str(span.attributes.get("gen_ai.operation.name"))
    kinds = {"execute_tool": "TOOL", "invoke_agent": "AGENT", "embeddings": "EMBEDDING"}
    kinds["retrieval"] = "RETRIEVER"
    kinds |= dict.fromkeys(("chat", "text_completion", "generate_content"), "LLM")
    return kinds.get(operation, "LLM" if span.outputs else "CHAIN")


def _span(name: str, title: str, start: int, end: int, kind: str, shown: dict[str, Any]) -> Span:
    return Span(
        trace_id="",
        span_id=name,
        parent_span_id=None if name == ROOT else ROOT,
        name=title,
        start_nanos=start,
        end_nanos=end,
        status="ok",
        attributes={"openinference.span.kind": kind, **shown},
    )


def _of_model(answers: Messages) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for answer in answers:
        attributes = {"gen_ai.operation.name": "chat", "sayso.message_id": answer.id}
        attributes |= dict.fromkeys(("gen_ai.request.model", "gen_ai.response.model"), answer.model)
        attributes["sayso.own_id"] = answer.own_id
    return attributes


def _shown(inputs: Messages, outputs: Messages) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    questions = [message for message in inputs if message.role == "user"]
    for side, messages, plain in (("input", inputs, questions), ("output", outputs, outputs)):
        if messages:
            # Phoenix ignores an output without this field, and the log does not have its value.
            ending = {"finish_reason": ""} if side == "output" else {}
            listed = [{"role": one.role, "parts": one.parts, **ending} for one in messages]
            attributes[f"gen_ai.{side}.messages"] = _text(listed)
            attributes[f"{side}.value"] = _plain((plain or messages)[-1])
            attributes[f"{side}.mime_type"] = "text/plain"
    if sources := [source for message in outputs for source in message.sources or ()]:
        attributes["sayso.sources"] = _text(sources)
    return attributes


def _plain(message: ReceivedMessage) -> str:
    responses = [part["response"] for part in message.parts if "response" in part]
    return message.text or "\n".join(map(_text, responses)) or _text(message.parts)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
