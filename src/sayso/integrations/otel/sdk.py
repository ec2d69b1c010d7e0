"""The SDK's spans, as Sayso's steps."""

from collections.abc import Mapping
from typing import Any, cast

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace import Span as OpenSpan

from sayso.log.spans import Span, SpanEvent, SpanKind, StatusCode
from sayso.spans.steps import Step

MAX_COPIED = 100_000  # attributes of one span


def copy_attributes(span: OpenSpan) -> dict[str, Any] | None:
    """Returns what OpenInference goes on to set on the span, whether or not the SDK has room.

    It spends two or more attributes on each message, so from about the 30th turn the SDK's limit
    costs the question and the answer. Other processors see the span as they would without this.
    """
    scope = span.instrumentation_scope
    if scope is None or not scope.name.startswith("openinference."):
        return None
    copied: dict[str, Any] = {}
    set_attribute = span.set_attribute

    def set_and_copy(key: str, value: Any) -> None:
        set_attribute(key, value)
        if len(copied) < MAX_COPIED and isinstance(key, str):
            copied[key] = value

    vars(span)["set_attribute"] = set_and_copy
    return copied


def stop_copying(span: ReadableSpan) -> None:
    """The span and the function refer to each other, which would keep both in memory."""
    vars(span).pop("set_attribute", None)


def step_of(
    span: ReadableSpan,
    began: int,
    *,
    is_open: bool,
    session: str | None,
    copied: Mapping[str, Any] | None = None,
) -> Step:
    assert span.context is not None
    attributes: Mapping[str, Any] = span.attributes or {}
    # The SDK has no public name for this limit.
    length_limit = getattr(getattr(span, "_attributes", None), "max_value_len", None)
    has_lost = bool(span.dropped_attributes)
    if not is_open:
        attributes = dict(attributes)
        if copied and len(copied) < MAX_COPIED and (has_lost or length_limit is not None):
            attributes, has_lost, length_limit = {**attributes, **copied}, False, None
    start, scope = span.start_time or 0, span.instrumentation_scope
    events = () if is_open else span.events
    own = Span(
        trace_id=f"{span.context.trace_id:032x}",
        span_id=f"{span.context.span_id:016x}",
        parent_span_id=f"{span.parent.span_id:016x}" if span.parent else None,
        name=str(span.name),
        kind=cast(SpanKind, span.kind.name.lower()),
        start_nanos=int(start),
        end_nanos=int(max(start, span.end_time or 0)),
        status=cast(StatusCode, span.status.status_code.name.lower()),
        status_message=span.status.description,
        attributes=attributes,
        events=tuple(SpanEvent(str(e.name), int(e.timestamp), e.attributes or {}) for e in events),
        scope=scope.name if scope else None,
    )
    has_links = not is_open and bool(span.links)
    return Step(own, began, is_open, session, has_lost, length_limit, has_links)
