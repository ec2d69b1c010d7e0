"""A loopback OTLP receiver that shares no code with Sayso, and keeps the bytes that it got."""

import gzip
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import (
    ExportLogsServiceRequest,
    ExportLogsServiceResponse,
)

DROP = object()  # an answer: close the connection without replying


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=lambda: {"Content-Type": "application/x-protobuf"})


class Wire(bytes):
    """Received bytes, which refuse a search that random ids, times or ports could satisfy."""

    def __contains__(self, marker):
        assert not re.fullmatch(rb"[0-9a-f]{1,9}|.{1,3}", marker), "that can turn up by chance"
        return super().__contains__(marker)


def _attributes(key_values):
    def value(any_value):
        kind = any_value.WhichOneof("value")
        if kind == "array_value":
            return [value(item) for item in any_value.array_value.values]
        return getattr(any_value, kind)

    return {pair.key: value(pair.value) for pair in key_values}


class Received:
    """One log record."""

    def __init__(self, resource, record):
        self.resource = resource
        self.proto = record
        self.attributes = _attributes(record.attributes)
        self.session_id = self.attributes["session.id"]
        self.lifecycle_id = self.attributes["session.lifecycle_id"]
        self.seq = self.attributes["event.seq"]
        self.type = self.attributes["event.type"]
        self.data = json.loads(record.body.string_value)


@dataclass
class Request:
    path: str
    headers: dict
    body: bytes  # after gunzip
    accepted: bool = False
    arrived_at: float = field(default_factory=time.monotonic)

    @cached_property
    def records(self):
        return [
            Received(_attributes(resource_logs.resource.attributes), record)
            for resource_logs in ExportLogsServiceRequest.FromString(self.body).resource_logs
            for scope_logs in resource_logs.scope_logs
            for record in scope_logs.log_records
        ]


class Receiver:
    """Set `answer` to a function from a `Request` to a `Reply`, to `DROP`, or to None for 200."""

    def __init__(self, port=0):
        self.requests = []
        self.answer = lambda request: None
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers["Content-Length"])
                if len(raw := self.rfile.read(length)) < length:
                    return
                headers = {name.lower(): value for name, value in self.headers.items()}
                request = Request(self.path, headers, gzip.decompress(raw))
                receiver.requests.append(request)
                reply = receiver.answer(request)
                if reply is DROP:
                    return
                request.accepted = reply is None
                reply = reply or Reply()
                with suppress(OSError):
                    self.send_response(reply.status)
                    for name, value in {**reply.headers, "Content-Length": len(reply.body)}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(reply.body)

            def log_message(self, *_arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1/logs"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self._server.shutdown()
        self._server.server_close()

    @property
    def records(self):
        """The records that were accepted, in order of arrival."""
        return [
            record for request in self.requests if request.accepted for record in request.records
        ]

    @property
    def raw(self):
        """Every byte of every request, accepted or not."""
        return Wire(b"".join(repr(sent.headers).encode() + sent.body for sent in self.requests))

    def seqs(self, session_id=None):
        return [record.seq for record in self.records if session_id in (None, record.session_id)]


def partial_success(rejected):
    """The answer of a collector that kept all but `rejected` records."""
    response = ExportLogsServiceResponse(partial_success={"rejected_log_records": rejected})
    return Reply(200, response.SerializeToString())
