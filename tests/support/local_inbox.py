"""A real inbox in this process, for a `Receiver` to pass its requests to."""

from contextlib import contextmanager

from fastapi.testclient import TestClient
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse

from sayso.inbox import create_app
from tests.support.receiver import Reply


@contextmanager
def local_inbox(inbox):
    """Gives a function from a request's body to the inbox's `Reply`."""
    where = {"base_url": "http://127.0.0.1", "client": ("127.0.0.1", 50000)}
    with TestClient(create_app(inbox), **where) as client:
        yield lambda body: post(client, "/v1/logs", body)


def post(client, url, body):
    response = client.post(url, content=body, headers={"Content-Type": "application/x-protobuf"})
    return Reply(response.status_code, response.content)


def rejected_in(reply):
    """How many records a success says were not stored."""
    return ExportLogsServiceResponse.FromString(reply.body).partial_success.rejected_log_records
