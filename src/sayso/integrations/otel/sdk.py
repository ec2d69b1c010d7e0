"""The SDK's spans, as Sayso's steps."""

from collections.abc import Mapping
from typing import Any, cast

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace import Span as OpenSpan

from sayso.log.spans import Span, SpanEvent, SpanKind, StatusCode
from sayso.spans.steps import Step

MAX_COPIED = 100_000  # attributes of one span


def copy_attributes(span: OpenSpan) -> dict[str, Any] | None:
    """Returns what goes on to be set on the span, whether or not the SDK has room.

    Flattened messages take two or more attributes each, so in a long chat the SDK's limit costs
    the question and the answer. The app and other processors see the span as they would without
    this. None if something is lost already.
    """
    copied: dict[str, Any] = {}

    def set_one(key: str, value: Any) -> None:
        set_attribute(key, value)
        if len(copied) < MAX_COPIED and isinstance(key, str):
            copied[key] = value

    def set_many(attributes: Mapping[str, Any]) -> None:
        set_attributes(attributes)
        if len(copied) < MAX_COPIED and isinstance(attributes, Mapping):
            copied.update(attributes)

    try:
        if span.dropped_attributes:
            return None
        set_attribute, set_attributes = span.set_attribute, span.set_attributes
        vars(span).update(set_attribute=set_one, set_attributes=set_many)
    except (AttributeError, TypeError):  # another SDK's idea of a span
        return None
    return copied


def stop_copying(span: ReadableSpan) -> None:
    """The span and the functions refer to each other, which would keep all in memory."""
    for name in ("set_attribute", "set_attributes"):
        getattr(span, "__dict__", {}).pop(name, None)


def step_of(
    span: ReadableSpan,
    began: int,
    *,
    is_open: bool,
    session: str | None,
    copied: Mapping[str, Any] | None = None,
) -> Step:
    assert span.context is not None
    # The SDK has no public name for this limit, and its view of no attributes misses later ones.
    live = getattr(span, "_attributes", None)
    length_limit = getattr(live, "max_value_len", None)
    attributes: Mapping[str, Any] = (span.attributes or {}) if live is None else live
    has_lost = bool(span.dropped_attributes)
    if not is_open:
        attributes = dict(attributes)
        if copied and len(copied) < MAX_COPIED and (has_lost or length_limit is not None):
            attributes, has_lost = _restored(attributes, copied, length_limit), False
            cut = (
                k for k, v in attributes.items() if isinstance(v, str) and len(v) == length_limit
            )
            if all(copied.get(key) == attributes[key] for key in cut) and not span.events:
                length_limit = None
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
    lost_events = not is_open and bool(span.dropped_events)
    return Step(own, began, is_open, session, has_lost, length_limit, has_links, lost_events)


def _restored(kept: Mapping[str, Any], copied: Mapping[str, Any], limit: Any) -> dict[str, Any]:
    """Only what the SDK dropped or cut. Another processor may have scrubbed the rest."""
    attributes = dict(kept)
    for key, value in list(copied.items()):
        if not (isinstance(key, str) and _is_plain(value)):
            continue
        short = kept.get(key)
        is_cut = isinstance(short, str) and len(short) == limit and str(value).startswith(short)
        if is_cut or key not in kept:
            attributes[key] = value
    return attributes


def _is_plain(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(item, str | int | float) for item in items)
