"""`Sayso(exporter=…)`, with the official gRPC exporter and a loopback gRPC collector."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.exporter.otlp.proto.grpc.log_exporter import OTLPLogExporter
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2, logs_service_pb2_grpc
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, LogRecordExportResult
from opentelemetry.sdk.trace import TracerProvider

from sayso import InvalidSettings, Sayso
from tests.support.receiver import Request

MIB = 1024 * 1024


class Collector(logs_service_pb2_grpc.LogsServiceServicer):
    def __init__(self):
        self.requests = []
        self.is_down = False

    def Export(self, request, context):
        if self.is_down:
            context.abort(grpc.StatusCode.INTERNAL, "down")
        self.requests.append(Request("", {}, request.SerializeToString()))
        return logs_service_pb2.ExportLogsServiceResponse()

    @property
    def records(self):
        return [record for request in self.requests for record in request.records]


@pytest.fixture
def collector(request):
    limit = [("grpc.max_receive_message_length", getattr(request, "param", 4 * MIB))]
    server, running = grpc.server(ThreadPoolExecutor(2), options=limit), Collector()
    logs_service_pb2_grpc.add_LogsServiceServicer_to_server(running, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    # Too short a time for the exporter's own retries, which would slow each refusal.
    running.exporter = OTLPLogExporter(f"127.0.0.1:{port}", insecure=True, timeout=0.75)
    yield running
    running.exporter.shutdown()
    server.stop(0).wait()


@pytest.fixture
def database(tmp_path):
    return tmp_path / "chats.db"


@pytest.fixture
def open_with(open_sayso):
    def open_one(exporter, **settings):
        defaults = {"endpoint": None, "exporter": exporter, "destination": "acme-otel"}
        return open_sayso(**defaults | settings)

    return open_one


def rate(sayso, *questions):
    session = sayso.sessions.create()
    for question in questions:
        session.add_message("user", question)
    session.feedback.put(session.add_message("assistant", "Answer.").id, "negative")
    return session


def test_only_what_was_granted_arrives_and_it_is_redacted(open_with, collector):
    sayso = open_with(collector.exporter)
    sayso.sessions.create().add_message("user", "Never rated")
    assert sayso.flush()
    assert collector.requests == []

    session = rate(sayso, "I am ada@lovelace.dev")
    session.add_message("user", "Afterwards")
    assert sayso.flush()
    assert [record.seq for record in collector.records] == [0, 1, 2]
    assert collector.records[0].data["parts"][0]["content"] == "I am [REDACTED:email]"
    assert session.sharing.describe().endswith("will be sent to acme-otel.")

    session.sharing.revoke()
    assert sayso.flush()
    assert [record.type for record in collector.records[3:]] == ["feedback/revoke"]


def test_records_are_those_of_an_endpoint_whatever_the_apps_own_telemetry(
    open_sayso, open_with, collector, receiver, monkeypatch
):
    monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", "host.name=private")
    monkeypatch.setenv("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", "4")
    monkeypatch.setenv("OTEL_ATTRIBUTE_COUNT_LIMIT", "1")
    direct, bridged = open_sayso(), open_with(collector.exporter)
    session = direct.sessions.create("s1", cwd="/srv/app")
    session.add_message("tool", [{"type": "tool_call_response", "response": "", "isError": True}])
    session.add_message("system", "Summary", replaces=(0, 0))
    with TracerProvider().get_tracer("app").start_as_current_span("request"):
        for sayso in (direct, bridged):
            sayso.sessions.get("s1").feedback.record("Slow.")
            assert sayso.flush()

    def described(record):
        record.proto.ClearField("attributes")  # compared apart, since their order is free
        return record.resource, record.attributes, record.proto

    assert len(receiver.records) == 3
    assert list(map(described, collector.records[:3])) == list(map(described, receiver.records))


def test_a_failed_export_waits_for_an_exporter_of_the_same_name(open_with, collector):
    collector.is_down = True
    first = open_with(collector.exporter)
    rate(first, "Question")
    assert not first.flush(0.5)
    assert "the exporter reported a failure" in repr(first.status())
    first.close()

    collector.is_down = False
    assert open_with(collector.exporter, destination="another").flush()
    assert collector.requests == []
    assert open_with(collector.exporter).flush()
    assert len(collector.records) == 3


@pytest.mark.parametrize("collector", [MIB], indirect=True)
def test_a_batch_over_the_collectors_limit_arrives_in_parts(open_with, collector):
    sayso = open_with(collector.exporter, redact=[])
    rate(sayso, *["x" * 200_000] * 8)
    assert sayso.flush()
    assert [record.seq for record in collector.records] == list(range(10))
    assert not any("sayso.withheld" in record.attributes for record in collector.records)


def test_a_record_too_large_for_grpc_is_withheld_but_not_for_an_outage(open_with, collector):
    collector.is_down = True
    sayso = open_with(collector.exporter, redact=[])
    rate(sayso, "x" * 5 * MIB)
    assert not sayso.flush(1)
    assert sayso.status().withheld == 0

    collector.is_down = False
    assert sayso.flush()
    withheld = [record.attributes.get("sayso.withheld") for record in collector.records]
    assert withheld == ["too-large", None, None]


@pytest.mark.parametrize("collector", [100_000], indirect=True)
def test_a_record_over_a_lower_limit_does_not_hold_up_its_session(open_with, collector):
    sayso = open_with(collector.exporter, redact=[])
    rate(sayso, "Question", "x" * 150_000)
    assert sayso.flush()
    withheld = [record.attributes.get("sayso.withheld") for record in collector.records]
    assert (withheld, sayso.status().withheld) == ([None, "too-large", None, None], 1)


def test_a_small_record_that_is_always_refused_does_not_hold_up_its_session(open_with):
    class Choosy(InMemoryLogRecordExporter):
        def export(self, batch):
            if any("DROP TABLE" in record.log_record.body for record in batch):
                return LogRecordExportResult.FAILURE
            return super().export(batch)

    exporter = Choosy()
    sayso = open_with(exporter)
    rate(sayso, "Question", "DROP TABLE")
    assert sayso.flush()
    withheld = [r.log_record.attributes.get("sayso.withheld") for r in exporter.get_finished_logs()]
    assert (withheld, sayso.status().withheld) == ([None, "refused", None, None], 1)


def test_a_passing_fault_withholds_nothing(open_with):
    failures = [LogRecordExportResult.FAILURE] * 2  # the batch, then the empty one

    class Stumbling(InMemoryLogRecordExporter):
        def export(self, batch):
            return failures.pop() if failures else super().export(batch)

    exporter = Stumbling()
    sayso = open_with(exporter, redact=[])
    rate(sayso, "x" * 150_000)
    assert sayso.flush()
    assert (len(exporter.get_finished_logs()), sayso.status().withheld) == (3, 0)


class Watched(InMemoryLogRecordExporter):
    touched = ()

    def __getattribute__(self, name):
        if name != "touched":
            self.touched += (name,)
        return super().__getattribute__(name)


@pytest.mark.parametrize("mode", ["DISABLED", "FEEDBACK_ONLY"])
def test_disabled_never_touches_the_exporter(open_with, mode):
    exporter = Watched()
    exporter.touched = ()
    with open_with(exporter, mode=mode, background=True) as sayso:
        rate(sayso, "Question").sharing.revoke()
        sayso.flush()
    assert bool(exporter.touched) == (mode == "FEEDBACK_ONLY")
    assert "shutdown" not in exporter.touched


class Raising(InMemoryLogRecordExporter):
    def export(self, batch):
        raise RuntimeError(batch[0].log_record.body)


class Buffering(InMemoryLogRecordExporter):
    def force_flush(self, timeout_millis=0):
        return False


@pytest.mark.parametrize("exporter", [Raising, Buffering])
def test_nothing_counts_as_sent_until_the_exporter_says_so(open_with, exporter, caplog):
    sayso = open_with(exporter())
    rate(sayso, "private words")
    assert not sayso.flush(0.5)
    assert "the exporter r" in repr(sayso.status())
    assert "private words" not in repr(sayso.status()) + caplog.text


def test_an_exporter_is_never_called_twice_at_once(open_with):
    inside, overlaps = threading.Lock(), []

    class Slow(InMemoryLogRecordExporter):
        def export(self, batch):
            overlaps.append(inside.locked())
            with inside:
                threading.Event().wait(0.05)
                return super().export(batch)

    sayso = open_with(Slow(), redact=[])
    for _ in range(3):
        rate(sayso, "x" * 2 * MIB)
    assert sayso.flush()
    assert len(overlaps) >= 3
    assert not any(overlaps)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"destination": None}, "stable name"),
        ({"endpoint": "http://127.0.0.1:1/v1/logs"}, "not both"),
        ({"exporter": InMemoryLogRecordExporter}, "an instance"),
    ],
)
def test_unusable_settings_name_the_cause(database, settings, cause):
    usable = {"exporter": InMemoryLogRecordExporter(), "destination": "acme-otel"}
    with pytest.raises(InvalidSettings, match=cause):
        Sayso(database, **usable | settings)
