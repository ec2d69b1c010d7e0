"""Build OTLP requests by hand, as another sender would."""

import gzip
import json

from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from sayso.inbox.ingest import otlp_json
from sayso.inbox.ingest.records import read_batch
from sayso.inbox.ingest.store import store

NOON = 1_700_049_600_000  # 2023-11-15 12:00 UTC
JSON = {"Content-Type": "application/json"}
PROTOBUF = {"Content-Type": "application/x-protobuf"}
GZIP = {"Content-Encoding": "gzip"}
_TYPES = {"tool": "tool/result"}


def any_value(value):
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    if isinstance(value, float):
        return {"doubleValue": value}
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(item) for item in value]}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    return {"stringValue": value}


def pairs(mapping):
    return [{"key": k, "value": any_value(v)} for k, v in mapping.items() if v is not None]


def record(seq, event_type, data, *, session="s", time=None, body=None, extra=()):
    attributes = {
        "session.id": session,
        "session.lifecycle_id": f"life-{session}",
        "session.format_version": 1,
        "event.seq": seq,
        "event.type": event_type,
        **dict(extra),
    }
    return {
        "timeUnixNano": str((NOON if time is None else time) * 1_000_000),
        "body": any_value(json.dumps(data) if body is None else body),
        "attributes": pairs(attributes),
    }


def message(seq, role, text, *, model=None, **options):
    data = {"id": f"m{seq}", "role": role, "parts": [{"type": "text", "content": text}]}
    event_type = _TYPES.get(role, f"{role}/message")
    return record(seq, event_type, data | ({"model": model} if model else {}), **options)


def sourced(seq, sources, **options):
    data = {"id": f"m{seq}", "parts": [{"type": "text", "content": "A"}], "sources": sources}
    return record(seq, "assistant/message", data, **options)


def facts(**stated):
    """The `extra` of a feedback event."""
    return {"sayso.facts": json.dumps(stated)}


def put(seq, rated, rating="negative", *, shares=None, session="s", time=None, extra=(), **item):
    data = {"sessionId": session, "item": {"messageId": f"m{rated}", "rating": rating, **item}}
    extra = {"sayso.shares": shares or [0, seq], **dict(extra)}
    time = NOON + seq if time is None else time
    return record(seq, "feedback/message-put", data, session=session, time=time, extra=extra)


def bare(seq, event_type, data, *, extra=(), **options):
    """A feedback event that shares itself alone."""
    extra = {"sayso.shares": [seq, seq], **dict(extra)}
    return record(seq, f"feedback/{event_type}", data, extra=extra, **options)


def exchange(session, question="Why?", answer="Because.", *, model=None, **rating):
    return [
        message(0, "user", question, session=session),
        message(1, "assistant", answer, model=model, session=session),
        put(2, 1, session=session, **rating),
    ]


def request(records, resource=()):
    attributes = pairs({"service.name": "app", "service.version": "1", **dict(resource)})
    scope_logs = [{"logRecords": list(records)}]
    return {"resourceLogs": [{"resource": {"attributes": attributes}, "scopeLogs": scope_logs}]}


def as_protobuf(document):
    return json_format.ParseDict(document, ExportLogsServiceRequest()).SerializeToString()


def ingest(inbox, *records, resource=()):
    """Stores records without a server. All of them must be accepted."""
    batch = read_batch(otlp_json.decode(json.dumps(request(records, resource)).encode()), "")
    store(inbox._database, batch)
    assert not batch.rejected


def post(client, records, *, resource=(), key=None, encoding="json"):
    document = request(records, resource)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    if encoding == "json":
        return client.post("/v1/logs", content=json.dumps(document), headers=JSON | headers)
    body = gzip.compress(as_protobuf(document))
    return client.post("/v1/logs", content=body, headers=PROTOBUF | GZIP | headers)


def span(seq, name, *, trace=1, id=None, parent=None, ms=(0, 10), session="s", **more):
    """Ids are small numbers here, and a span's own is its seq unless given."""
    data = {
        "traceId": f"{trace:032x}",
        "spanId": f"{seq if id is None else id:016x}",
        "parentSpanId": parent and f"{parent:016x}",
        "name": name,
        "startNanos": int(ms[0] * 1_000_000) + NOON * 1_000_000,
        "endNanos": int(ms[1] * 1_000_000) + NOON * 1_000_000,
    }
    return record(seq, "otel/span", data | more, session=session)
