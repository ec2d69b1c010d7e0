"""Loopback stand-ins for the targets, with the habits of the real ones. They share no code with us.

`make interop-tracing` checks those of Phoenix and MLflow against the real servers. Langfuse's
checks are facts from its OpenAPI document.
"""

import gzip
import itertools
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

LOSE = object()  # an interference: act on the request, and close the connection without a reply
PROTOBUF = {"Content-Type": "application/x-protobuf"}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Span:
    trace_id: str
    span_id: str
    parent_id: str
    name: str
    attributes: dict
    events: list = field(default_factory=list)
    resource: dict = field(default_factory=dict)


@dataclass
class Score:
    trace_id: str
    span_id: str
    label: str
    note: str | None
    details: dict


def _attributes(key_values):
    def value(held):
        kind = held.WhichOneof("value")
        is_list = kind == "array_value"
        return list(map(value, held.array_value.values)) if is_list else getattr(held, kind)

    return {pair.key: value(pair.value) for pair in key_values}


def spans_in(request):
    assert request.headers["content-type"] == "application/x-protobuf"
    return [
        Span(
            *(span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex(), span.name),
            _attributes(span.attributes),
            [(event.name, _attributes(event.attributes)) for event in span.events],
            _attributes(resource_spans.resource.attributes),
        )
        for resource_spans in ExportTraceServiceRequest.FromString(request.body).resource_spans
        for scope_spans in resource_spans.scope_spans
        for span in scope_spans.spans
    ]


class Stub:
    """Accepts anything. Set `interfere` to a function that gives a reply, `LOSE` or None."""

    def __init__(self):
        self.requests, self.accepted, self.faults = [], [], []
        self.interfere = lambda request: None
        self.lock = threading.RLock()
        stub = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                body = gzip.decompress(body) if headers.get("content-encoding") else body
                url = urlsplit(self.path)
                request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
                if reply := stub._reply(request):
                    status, content, more = (*reply, {})[:3]
                    if not isinstance(content, bytes):
                        content = json.dumps(content).encode()
                        more = {"Content-Type": "application/json"} | more
                    with suppress(OSError):
                        self.send_response(status)
                        for name, value in (more | {"Content-Length": len(content)}).items():
                            self.send_header(name, value)
                        self.end_headers()
                        self.wfile.write(content)

            do_GET = do_POST = do_DELETE = respond

            def log_message(self, *_arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self._server.shutdown()
        self._server.server_close()
        assert not self.faults

    @property
    def raw(self):
        return b"".join(repr(r.query).encode() + r.body for r in self.requests)

    def handle(self, request):
        return 200, b"ok"

    def _reply(self, request):
        self.requests.append(request)
        if (reply := self.interfere(request)) not in (None, LOSE):
            return reply
        try:
            with self.lock:
                answer = self.handle(request)
                self.accepted.append(request)
        except Exception as fault:
            self.faults.append(repr(fault))
            return 400, b""
        return None if reply is LOSE else answer


class Tool(Stub):
    """While `is_slow`, what the real one queues waits in `queue` until `catch_up`."""

    def __init__(self):
        self._spans, self._scores, self.queue, self.is_slow = [], {}, [], False
        super().__init__()

    def spans(self):
        with self.lock:
            return list(self._spans)

    def scores(self):
        with self.lock:
            return list(self._scores.values())

    def catch_up(self):
        """Latest first, so that a deletion overtakes the write that it was meant for."""
        with self.lock:
            self.is_slow = False
            while self.queue:
                self.queue.pop()()

    def _later(self, work):
        self.queue.append(work) if self.is_slow else work()

    def _store_once(self, spans):
        known = {span.span_id for span in self._spans}
        self._spans += [span for span in spans if span.span_id not in known]

    def _delete(self, trace_ids):
        self._spans = [span for span in self._spans if span.trace_id not in trace_ids]
        self._scores = {k: v for k, v in self._scores.items() if v.trace_id not in trace_ids}


class Phoenix(Tool):
    def handle(self, request):
        route = request.method, request.path
        if route == ("POST", "/v1/traces"):
            self._later(lambda: self._store_once(spans_in(request)))
            return 200, b"", PROTOBUF
        if route == ("POST", "/v1/span_annotations"):
            assert request.query == {"sync": "true"}
            traces = {span.span_id: span.trace_id for span in self._spans}
            if not all(one["span_id"] in traces for one in request.json["data"]):
                return 404, b"Spans with IDs 1 do not exist."
            for one in request.json["data"]:
                span, result = one["span_id"], one["result"]
                self._scores[span, one["name"], one["identifier"]] = Score(
                    traces[span], span, result["label"], result["explanation"], one["metadata"]
                )
            return 200, {"data": []}
        if route == ("DELETE", "/v1/projects/sayso/span_annotations"):
            id = request.query["identifier"]
            self._scores = {key: score for key, score in self._scores.items() if key[2] != id}
            return 204, b""
        if route == ("GET", "/v1/projects/sayso/spans"):  # as a release without the filter does
            return 200, {"data": [{"context": {"trace_id": s.trace_id}} for s in self._spans]}
        [id] = re.fullmatch("DELETE /v1/traces/([0-9a-f]{32})", " ".join(route)).groups()
        if not any(span.trace_id == id for span in self._spans):
            return 404, b"Trace with trace_id '1' not found"
        self._delete([id])
        return 204, b""


class Mlflow(Tool):
    experiment = None  # the id of the one that has our name
    _MISSING = 404, {"error_code": "RESOURCE_DOES_NOT_EXIST"}

    def __init__(self):
        self._homes, self._ids = {}, map(str, itertools.count(7))
        super().__init__()

    def handle(self, request):
        path = re.sub(r"^/api/[23]\.0/mlflow", "", request.path)
        if path == "/experiments/create":
            self.experiment = next(self._ids)
            return 200, {"experiment_id": self.experiment}
        if path == "/experiments/get-by-name":
            found = 200, {"experiment": {"experiment_id": self.experiment}}
            return found if self.experiment else self._MISSING
        if path == "/v1/traces":
            assert request.headers["x-mlflow-experiment-id"] == self.experiment
            self._homes = {s.trace_id: self.experiment for s in spans_in(request)} | self._homes
            self._store_once(spans_in(request))
            return 200, b"", PROTOBUF
        if path == "/traces/delete-traces":
            ids = [id.removeprefix("tr-") for id in request.json["request_ids"]]
            ids = [id for id in ids if self._homes.get(id) == request.json["experiment_id"]]
            self._delete(ids)
            return 200, {"traces_deleted": len([self._homes.pop(id) for id in ids])}
        if path == "/traces/search":
            key, value = re.fullmatch("tags.`(.*)` = '(.*)'", request.json["filter"]).groups()
            its = [s for s in self._spans if s.attributes.get(f"mlflow.traceTag.{key}") == value]
            return 200, {"traces": [{"trace_id": f"tr-{span.trace_id}"} for span in its]}
        trace, id = re.fullmatch("/traces/tr-(.{32})(?:/assessments/?(.*))?", path).groups()
        if not any(span.trace_id == trace for span in self._spans):
            return self._MISSING
        if request.method == "GET":
            place = {"mlflow_experiment": {"experiment_id": self._homes[trace]}}
            return 200, {"trace": {"trace_info": {"trace_location": place}}}
        if request.method == "DELETE":
            self._scores.pop(id, None)
            return 200, {}
        one = request.json["assessment"]
        if one["assessment_id"] in self._scores:
            return 500, {"error_code": "INTERNAL_ERROR"}
        label = {True: "positive", False: "negative"}.get(one["feedback"]["value"], "remark")
        score = Score(trace, one["span_id"], label, one["rationale"], one["metadata"])
        self._scores[one["assessment_id"]] = score
        return 200, {}


class Langfuse(Tool):
    """It recognises no repeat, which is the worst that the real one does."""

    _SCORE_FIELDS = (
        *("id", "traceId", "sessionId", "observationId", "datasetRunId", "name", "value"),
        *("comment", "metadata", "environment", "queueId", "dataType", "configId", "source"),
    )

    def handle(self, request):
        assert request.headers["authorization"].startswith("Basic ")
        route = request.method, request.path.removeprefix("/api/public")
        if route == ("POST", "/otel/v1/traces"):
            self._later(lambda: self._spans.extend(spans_in(request)))
            return 200, {}
        if route == ("POST", "/scores"):
            key, score = (request.json["id"], len(self.requests)), self._checked(request.json)
            self._later(lambda: self._scores.update({key: score}))
            return 200, {"id": request.json["id"]}
        if route == ("DELETE", "/traces"):
            assert list(request.json) == ["traceIds"]
            self._later(lambda: self._delete(request.json["traceIds"]))
            return 200, {"message": "Traces deleted successfully"}
        if route == ("GET", "/v2/observations"):
            assert set(request.query) <= {"fields", "limit", "cursor", "filter"}
            [condition] = json.loads(request.query["filter"])
            assert (condition["type"], condition["column"]) == ("stringObject", "metadata")
            key = f"langfuse.observation.metadata.{condition['key']}"
            its = [span for span in self._spans if span.attributes[key] == condition["value"]]
            return 200, {"data": [{"traceId": span.trace_id} for span in its], "meta": {}}
        [id] = re.fullmatch("DELETE /scores/(.+)", " ".join(route)).groups()
        self._later(lambda: [self._scores.pop(k) for k in list(self._scores) if k[0] == id])
        return 204, b""

    def _checked(self, one):
        assert {"name", "value"} <= set(one) <= set(self._SCORE_FIELDS)
        assert isinstance(one["metadata"], dict)
        assert isinstance(one["comment"], str | None)
        if one["dataType"] == "BOOLEAN":
            assert type(one["value"]) is int
            label = {1: "positive", 0: "negative"}[one["value"]]
        else:
            label = one["value"]
            assert (one["dataType"], type(label)) == ("CATEGORICAL", str)
        return Score(one["traceId"], one["observationId"], label, one["comment"], one["metadata"])


class Otlp(Tool):
    """A backend that keeps each span id once, and acts on retractions."""

    def handle(self, request):
        assert (request.method, request.path) == ("POST", "/v1/traces")
        for span in spans_in(request):
            if span.name == "sayso.feedback":
                [(name, result)] = span.events
                assert name == "gen_ai.evaluation.result"
                self._scores[span.span_id] = Score(
                    *(span.trace_id, span.parent_id, result["gen_ai.evaluation.score.label"]),
                    result.get("gen_ai.evaluation.explanation"),
                    json.loads(span.attributes["sayso.feedback"]),
                )
            elif span.name != "sayso.retraction":
                self._store_once([span])
            elif id := span.attributes.get("sayso.retracts.span_id"):
                self._scores.pop(id, None)
            else:
                self._delete([span.attributes["sayso.retracts.trace_id"]])
        return 200, b"", PROTOBUF


TOOLS = {"phoenix": Phoenix, "mlflow": Mlflow, "langfuse": Langfuse, "otlp": Otlp}
