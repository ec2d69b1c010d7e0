"""An app's OpenTelemetry span, as the log keeps it and the inbox gets it.

A span holds no copy of a message. It refers to the messages that it read and wrote.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

SPAN = "otel/span"

StatusCode = Literal["unset", "ok", "error"]
SpanKind = Literal["internal", "server", "client", "producer", "consumer"]

_CODES: tuple[StatusCode, ...] = ("unset", "ok", "error")
_KINDS: tuple[SpanKind, ...] = ("internal", "server", "client", "producer", "consumer")
_TRACE_ID = re.compile("[0-9a-f]{32}")
_SPAN_ID = re.compile("[0-9a-f]{16}")
_LATEST_NANOS = 2**63 - 1


@dataclass(frozen=True)
class SpanEvent:
    """Something that happened during a span, such as an exception."""

    name: str
    time_nanos: int
    attributes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Span:
    """One step of the work behind an answer. Ids are in hex, and times in epoch nanoseconds."""

    trace_id: str
    span_id: str
    parent_span_id: str | None = None
    name: str
    kind: SpanKind = "internal"
    start_nanos: int
    end_nanos: int
    status: StatusCode = "unset"
    status_message: str | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict)
    events: tuple[SpanEvent, ...] = ()
    scope: str | None = None  # the instrumentation library's name
    inputs: tuple[tuple[int, int], ...] = ()  # it read the messages among these ranges of seqs
    outputs: tuple[str, ...] = ()  # the ids of the messages that it produced
    kept_home: tuple[str, ...] = ()  # what it had besides, by name, which could quote other text

    def to_data(self) -> dict[str, Any]:
        """The data of its `otel/span` event."""
        status = {"code": self.status, "message": self.status_message}
        events = [
            {"name": event.name, "timeNanos": event.time_nanos, "attributes": event.attributes}
            for event in self.events
        ]
        data = {
            "traceId": self.trace_id,
            "spanId": self.span_id,
            "parentSpanId": self.parent_span_id,
            "name": self.name,
            "kind": self.kind,
            "startNanos": self.start_nanos,
            "endNanos": self.end_nanos,
            "status": {key: value for key, value in status.items() if value},
            "attributes": dict(self.attributes),
            "events": events or None,
            "scope": self.scope,
            "inputs": [seq for pair in self.inputs for seq in pair] or None,
            "outputs": list(self.outputs) or None,
            "keptHome": list(self.kept_home) or None,
        }
        return {key: value for key, value in data.items() if value is not None}


def read_span(data: Any) -> Span | None:
    """None unless the data has the ids and times of a span. Any other fault costs just its field.

    The data may come from any sender, or through any redaction rule.
    """
    if not isinstance(data, dict):
        return None
    trace_id, span_id = _id(data.get("traceId"), _TRACE_ID), _id(data.get("spanId"), _SPAN_ID)
    start, end = _nanos(data.get("startNanos")), _nanos(data.get("endNanos"))
    if trace_id is None or span_id is None or start is None or end is None:
        return None
    status = _object(data.get("status"))
    seqs = [seq for seq in _list(data.get("inputs")) if type(seq) is int]
    return Span(
        trace_id=trace_id,
        span_id=span_id,
        parent_span_id=_id(data.get("parentSpanId"), _SPAN_ID),
        name=_text(data.get("name")) or "",
        kind=data["kind"] if data.get("kind") in _KINDS else "internal",
        start_nanos=start,
        end_nanos=max(start, end),
        status=status["code"] if status.get("code") in _CODES else "unset",
        status_message=_text(status.get("message")),
        attributes=_object(data.get("attributes")),
        events=tuple(_events(data.get("events"))),
        scope=_text(data.get("scope")),
        inputs=tuple(zip(seqs[::2], seqs[1::2], strict=False)),
        outputs=_texts(data.get("outputs")),
        kept_home=_texts(data.get("keptHome")),
    )


def _events(given: Any) -> Iterator[SpanEvent]:
    for event in map(_object, _list(given)):
        name, time = _text(event.get("name")), _nanos(event.get("timeNanos"))
        if name is not None and time is not None:
            yield SpanEvent(name, time, _object(event.get("attributes")))


def _id(given: Any, form: re.Pattern[str]) -> str | None:
    return given if isinstance(given, str) and form.fullmatch(given) else None


def _nanos(given: Any) -> int | None:
    return given if type(given) is int and 0 <= given <= _LATEST_NANOS else None


def _text(given: Any) -> str | None:
    return given if isinstance(given, str) else None


def _texts(given: Any) -> tuple[str, ...]:
    return tuple(one for one in _list(given) if isinstance(one, str))


def _list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else []


def _object(given: Any) -> dict[str, Any]:
    return given if isinstance(given, dict) else {}
