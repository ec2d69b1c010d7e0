"""Decode an OTLP/JSON request. protobuf's own JSON parser would misread its hex trace ids."""

import json
from collections.abc import Iterator
from typing import Any

from sayso.inbox.ingest import limits
from sayso.inbox.ingest.records import DecodedLog

# A value of the wrong JSON type shows itself as one of these.
_WRONG_SHAPE = (AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError)


def decode(body: bytes) -> Iterator[DecodedLog | None]:
    """Each record, or None for one that cannot be read."""
    try:
        for resource_logs in _objects(_parse(body), "resourceLogs"):
            resource = _mapping(_objects(resource_logs.get("resource") or {}, "attributes"))
            for scope_logs in _objects(resource_logs, "scopeLogs"):
                for record in _objects(scope_logs, "logRecords"):
                    yield _record(resource, record)
    except _WRONG_SHAPE:
        raise limits.malformed("an OTLP logs request in JSON, or is nested too deeply") from None


def _parse(body: bytes) -> Any:
    text = body.decode("utf-8-sig")
    if limits.has_too_many("{[,", text):
        raise limits.too_large(f"{limits.MAX_VALUES} fields")
    return json.loads(limits.without_lone_surrogates(text))


def _record(resource: dict[str, Any], record: Any) -> DecodedLog | None:
    try:
        if len(pairs := _objects(record, "attributes")) > limits.MAX_ATTRIBUTES:
            return None
        nanoseconds = int(record.get("timeUnixNano") or 0) or int(
            record.get("observedTimeUnixNano") or 0
        )
        return DecodedLog(resource, _mapping(pairs), _value(record.get("body")), nanoseconds)
    except _WRONG_SHAPE:
        return None


def _objects(parent: Any, key: str) -> list[Any]:
    value = parent.get(key)
    if value is not None and not isinstance(value, list):
        raise TypeError
    return value or []


def _mapping(pairs: list[Any]) -> dict[str, Any]:
    return {_typed(pair.get("key", ""), str): _value(pair.get("value")) for pair in pairs}


def _value(value: Any) -> Any:
    for kind, inner in (value or {}).items():
        if inner is None:
            continue
        match kind:
            case "stringValue" | "bytesValue":
                return _typed(inner, str)
            case "boolValue":
                return _typed(inner, bool)
            case "intValue":
                return _whole(inner)
            case "doubleValue":
                return float(inner)
            case "arrayValue":
                return [_value(item) for item in _objects(inner, "values")]
            case "kvlistValue":
                return _mapping(_objects(inner, "values"))
    return None


def _whole(number: Any) -> int:
    if isinstance(number, bool) or (isinstance(number, float) and not number.is_integer()):
        raise ValueError
    return int(number)


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError
    return value
