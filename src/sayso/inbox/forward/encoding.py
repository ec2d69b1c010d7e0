"""Spans as OTLP protobuf requests."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans, Status, TracesData
from opentelemetry.proto.trace.v1.trace_pb2 import Span as WireSpan

from sayso.log.spans import Span

REQUEST_BYTES = 2 * 1024 * 1024

# Protobuf refuses a lone surrogate, and a tool on PostgreSQL drops a span with a NUL in silence.
# The tools parse attributes that hold JSON, so the escape counts too.
_UNFIT = re.compile("[\x00\ud800-\udfff]")
_ESCAPES = re.compile(r"\\\\|\\u0000")
_CODES = {"ok": Status.STATUS_CODE_OK, "error": Status.STATUS_CODE_ERROR}


def fit(text: str) -> str:
    if "\\u0000" in text and text.startswith(("[", "{")):
        text = _ESCAPES.sub(lambda match: match[0].replace("u0000", "ufffd"), text)
    return _UNFIT.sub("\ufffd", text)


def encode(resource: Mapping[str, Any], spans: Iterable[Span]) -> list[bytes]:
    """Pieces of a request. Any of them, joined, are a request too."""
    pieces = []
    held, size = ResourceSpans(), 0
    for span in spans:
        wire = _span(span)
        if size and size + wire.ByteSize() > REQUEST_BYTES:
            pieces.append(held)
            held, size = ResourceSpans(), 0
        scope = fit(span.scope or "sayso")
        if not held.scope_spans or held.scope_spans[-1].scope.name != scope:
            held.scope_spans.add().scope.name = scope
        held.scope_spans[-1].spans.append(wire)
        size += wire.ByteSize()
    pieces.append(held)
    for piece in pieces:
        _add(piece.resource.attributes, resource)
    return [TracesData(resource_spans=[piece]).SerializeToString() for piece in pieces]


def requests(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """A piece that is over the limit, which is one large span, goes alone."""
    body = bytearray()
    for piece in pieces:
        if body and len(body) + len(piece) > REQUEST_BYTES:
            yield bytes(body)
            body.clear()
        body += piece
    if body:
        yield bytes(body)


def _span(span: Span) -> WireSpan:
    wire = WireSpan(
        trace_id=bytes.fromhex(span.trace_id),
        span_id=bytes.fromhex(span.span_id),
        parent_span_id=bytes.fromhex(span.parent_span_id or ""),
        name=fit(span.name) or "span",
        kind=WireSpan.SpanKind.Value(f"SPAN_KIND_{span.kind.upper()}"),
        start_time_unix_nano=span.start_nanos,
        end_time_unix_nano=span.end_nanos,
    )
    wire.status.code = _CODES.get(span.status, Status.STATUS_CODE_UNSET)
    wire.status.message = fit(span.status_message or "")
    _add(wire.attributes, span.attributes)
    for event in span.events:
        added = wire.events.add(name=fit(event.name), time_unix_nano=event.time_nanos)
        _add(added.attributes, event.attributes)
    return wire


def _add(key_values: Any, attributes: Mapping[str, Any]) -> None:
    for key, value in attributes.items():
        if value is None:
            continue
        held = key_values.add(key=fit(key)).value
        if isinstance(value, list) and value and len(set(map(type, value))) == 1:
            for item in value:
                _set(held.array_value.values.add(), item)
        else:
            _set(held, value)


def _set(held: Any, value: Any) -> None:
    if isinstance(value, str):
        held.string_value = fit(value)
    elif isinstance(value, bool):
        held.bool_value = value
    elif isinstance(value, int) and -(2**63) <= value < 2**63:
        held.int_value = value
    elif isinstance(value, float):
        held.double_value = value
    else:
        held.string_value = fit(json.dumps(value, ensure_ascii=False))
