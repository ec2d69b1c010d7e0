"""Decode a binary OTLP request, one record at a time.

Parsing a whole request at once would let two bytes on the wire take a hundred in memory, and one
bad record spoil the others. So the outer layers are only framed here, and counted.
"""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord, ResourceLogs, ScopeLogs
from opentelemetry.proto.resource.v1.resource_pb2 import Resource

from sayso.inbox.ingest.limits import MAX_ATTRIBUTES, MAX_VALUES, malformed, too_large
from sayso.inbox.ingest.records import DecodedLog

_Message = TypeVar("_Message", LogRecord, Resource)
_RESOURCE_LOGS = 1
_FIXED_WIDTHS = {1: 8, 5: 4}  # by wire type
_PARSED_UNCOUNTED = 64 * 1024
_MAX_DEPTH = 100  # the parser's own


def decode(body: bytes) -> Iterator[DecodedLog | None]:
    """Each record, or None for one that cannot be read."""
    reader = _Reader()
    try:
        for number, resource_logs in reader.fields(memoryview(body)):
            if number == _RESOURCE_LOGS:
                yield from reader.records(resource_logs)
    except DecodeError:
        raise malformed("an OTLP logs request in protobuf") from None


class _Reader:
    def __init__(self) -> None:
        self._budget = MAX_VALUES

    def records(self, resource_logs: memoryview) -> Iterator[DecodedLog | None]:
        resource: dict[str, Any] = {}
        for number, data in self.fields(resource_logs):
            if number == ResourceLogs.RESOURCE_FIELD_NUMBER:
                resource = self._mapping(self._parse(Resource, data).attributes)
        for number, scope_logs in self.fields(resource_logs):
            if number == ResourceLogs.SCOPE_LOGS_FIELD_NUMBER:
                for inner, data in self.fields(scope_logs):
                    if inner == ScopeLogs.LOG_RECORDS_FIELD_NUMBER:
                        yield self._record(resource, data)

    def fields(self, data: memoryview) -> Iterator[tuple[int, memoryview]]:
        """The number and bytes of each length-delimited field."""
        position, end = 0, len(data)
        while position < end:
            self._spend(1)
            tag, position = _varint(data, position)
            if (wire_type := tag & 7) == 2:
                length, start = _varint(data, position)
                position = start + length
            elif wire_type == 0:
                _, position = _varint(data, position)
            else:
                position += _FIXED_WIDTHS.get(wire_type, end)
            if position > end or tag < 8:
                raise DecodeError
            if wire_type == 2:
                yield tag >> 3, data[start:position]

    def _record(self, resource: dict[str, Any], data: memoryview) -> DecodedLog | None:
        try:
            record = self._parse(LogRecord, data)
        except DecodeError:
            return None
        if len(pairs := record.attributes) > MAX_ATTRIBUTES:
            return None
        self._spend(len(pairs))
        attributes = {}
        for pair in pairs[:]:  # a slice is made in one call, which is faster than iterating
            value = pair.value
            attributes[pair.key] = value.string_value or value.int_value or self._value(value)
        body = record.body
        nanoseconds = record.time_unix_nano or record.observed_time_unix_nano
        return DecodedLog(resource, attributes, body.string_value or self._value(body), nanoseconds)

    def _parse(self, message: type[_Message], data: memoryview) -> _Message:
        if len(data) > _PARSED_UNCOUNTED:
            self._count(message.DESCRIPTOR, data, _MAX_DEPTH)
        return message.FromString(bytes(data))

    def _count(self, descriptor: Any, data: memoryview, depth: int) -> None:
        if not depth:
            raise DecodeError
        for number, inner in self.fields(data):
            field = descriptor.fields_by_number.get(number)
            if field and field.message_type:
                self._count(field.message_type, inner, depth - 1)

    def _mapping(self, pairs: Sequence[KeyValue]) -> dict[str, Any]:
        self._spend(len(pairs))
        return {pair.key: self._value(pair.value) for pair in pairs}

    def _value(self, value: AnyValue) -> Any:
        match value.WhichOneof("value"):
            case "kvlist_value":
                return self._mapping(value.kvlist_value.values)
            case "array_value":
                self._spend(len(value.array_value.values))
                return [self._value(item) for item in value.array_value.values]
            case "bytes_value":
                return b64encode(value.bytes_value).decode()
            case kind:
                return kind and getattr(value, kind)

    def _spend(self, fields: int) -> None:
        self._budget -= fields
        if self._budget < 0:
            raise too_large(f"{MAX_VALUES} fields")


def _varint(data: memoryview, position: int) -> tuple[int, int]:
    if position < len(data) and data[position] < 128:
        return data[position], position + 1
    value = shift = 0
    for byte in data[position : position + 10]:
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return value, position + shift // 7
    raise DecodeError
