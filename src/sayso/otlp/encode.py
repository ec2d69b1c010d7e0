"""Encode records as an OTLP protobuf request."""

from collections.abc import Sequence
from typing import Any

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.logs.v1.logs_pb2 import (
    SEVERITY_NUMBER_ERROR,
    SEVERITY_NUMBER_INFO,
    LogRecord,
)

from sayso.otlp import wire
from sayso.version import VERSION


def encode_request(resource: wire.Attributes, parcels: Sequence[wire.Parcel]) -> bytes:
    request = ExportLogsServiceRequest()
    resource_logs = request.resource_logs.add()
    _add(resource_logs.resource.attributes, resource)
    scope_logs = resource_logs.scope_logs.add()
    scope_logs.scope.name = wire.SCOPE_NAME
    scope_logs.scope.version = VERSION
    log_records = scope_logs.log_records
    append = log_records.append

    # Filling one record and copying it is several times faster than building each afresh.
    template = LogRecord(
        event_name=wire.EVENT_NAME, severity_number=SEVERITY_NUMBER_INFO, severity_text="INFO"
    )
    names = (wire.SEQ, wire.TYPE, wire.UID, wire.SESSION_ID, wire.FORMAT_VERSION, wire.LIFECYCLE_ID)
    seq, event_type, uid, session_id, format_version, lifecycle_id = (
        template.attributes.add(key=name).value for name in names
    )
    body = template.body
    for origin, records in parcels:
        session_id.string_value = origin.session_id
        format_version.int_value = origin.format_version
        lifecycle_id.string_value = origin.lifecycle_id
        del template.attributes[len(names) :]
        _add(template.attributes, origin.lineage())
        for record in records:
            template.time_unix_nano = template.observed_time_unix_nano = record.time * 1_000_000
            seq.int_value = record.seq
            event_type.string_value = record.type
            uid.string_value = origin.uid(record.seq)
            body.string_value = record.body
            append(template)
            if record.extra:
                _add(log_records[-1].attributes, record.extra)
            if record.failed:
                log_records[-1].severity_number = SEVERITY_NUMBER_ERROR
                log_records[-1].severity_text = "ERROR"
    return request.SerializeToString()


def _add(key_values: Any, attributes: wire.Attributes) -> None:
    for key, value in attributes.items():
        held = key_values.add(key=key).value
        if isinstance(value, str):
            held.string_value = value
        elif isinstance(value, bool):
            held.bool_value = value
        elif isinstance(value, int):
            held.int_value = value
        else:
            add_number = held.array_value.values.add
            for number in value:
                add_number(int_value=number)
