"""Records from other programs: DeepSeek Harness, the official SDK and an independent collector."""

import json
import random
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import Resource

from sayso import Rule
from sayso.inbox import Filters
from tests.inbox.sending import GZIP, JSON, record
from tests.support.ports import free_port, is_listening, wait_until
from tests.support.requirements import missing, shared_sample

DSH = {"session.lifecycle_id": None, "session.format_version": 4}
DSH_EVENTS = [
    ("developer/message", {"message": {"id": "d", "content": "Be brief."}}),
    ("user/message", {"id": "c", "content": "Today is Monday.", "source": {"kind": "time"}}),
    ("user/message", {"id": "u", "content": [{"type": "text", "text": "Read it"}]}),
    (
        "assistant/message",
        {
            "message": {
                "id": "call",
                "content": [{"type": "tool-call", "id": "1", "name": "read", "arguments": "{}"}],
            }
        },
    ),
    ("tool/result", {"message": {"id": "r", "toolCallId": "1", "content": "A file"}}),
    ("assistant/message", {"message": {"id": "a", "content": "Done", "source": {"model": "ds"}}}),
    ("feedback/message-put", {"item": {"messageId": "a", "rating": "positive", "note": "Good"}}),
    ("feedback/record", {}),
]


def whole_event_in_an_attribute(seq, event_type, data):
    content = json.dumps({"type": event_type, "seq": seq, "data": data})
    return record(seq, event_type, None, body="session-log", extra=DSH | {"content": content})


def structured_body(seq, event_type, data):
    return record(seq, event_type, None, body=data, extra=DSH)


@pytest.mark.parametrize("encoding", ["json", "protobuf"])
@pytest.mark.parametrize("form", [whole_event_in_an_attribute, structured_body])
def test_both_forms_of_deepseek_harness_become_a_conversation(send, inbox, form, encoding):
    records = [form(seq, *event) for seq, event in enumerate(DSH_EVENTS)]
    send(*records[2:], encoding=encoding)
    assert inbox.session("s").missing == ((0, 1),)
    send(*records, encoding=encoding)
    rating, remark = map(json.loads, b"".join(inbox.export("jsonl", Filters())).splitlines())
    if rating["rating"] is None:
        rating, remark = remark, rating
    assert (rating["note"], rating["model"], rating["complete"]) == ("Good", "ds", True)
    assert [(m["role"], m["content"]) for m in rating["messages"]] == [
        ("system", "Be brief."),
        ("system", "Today is Monday."),
        ("user", "Read it"),
        ("assistant", None),
        ("tool", "A file"),
        ("assistant", "Done"),
    ]
    assert rating["messages"][3]["tool_calls"][0]["function"]["name"] == "read"
    assert remark["note"] is None


@pytest.mark.parametrize("seed", range(2))
def test_captured_uploads_leave_the_same_state_in_any_order(client, inbox, seed):
    uploads = [path.read_bytes() for path in sorted(shared_sample("dsh-otlp").iterdir())] * 2
    random.Random(seed).shuffle(uploads)
    for body in uploads:
        assert client.post("/v1/logs", content=iter([body]), headers=JSON | GZIP).json() == {}
    parent, fork = sorted(inbox.sessions(), key=lambda session: session.events)
    assert [(s.events, s.complete) for s in (parent, fork)] == [(66, True), (74, True)]
    assert fork.parent_id == parent.session_id

    def given(session):
        items = inbox.feedback(Filters(session=session.session_id))
        return [(item.rating, (item.message_id or "")[:8], bool(item.note)) for item in items]

    remarks = [(None, "", True), (None, "", True), (None, "", False)]
    assert given(parent) == [remarks[0], ("positive", "5f059469", False), *remarks[1:]]
    assert given(fork) == [("negative", "5f059469", False)]


def test_the_official_sdk_can_send(client, inbox):
    exporter = OTLPLogExporter(
        endpoint=str(client.base_url.join("/v1/logs")),
        headers={"Authorization": f"Bearer {inbox.keys.create('sdk')}"},
        compression=Compression.Gzip,
    )
    provider = LoggerProvider(Resource({"service.name": "sdk"}), shutdown_on_exit=False)
    provider.add_log_record_processor(BatchLogRecordProcessor(exporter))
    logger = provider.get_logger("app")
    answer = {"id": "a", "role": "assistant", "parts": [{"type": "text", "content": "Hi"}]}
    events = {
        "assistant/message": json.dumps(answer),
        "feedback/message-put": {"item": {"messageId": "a", "rating": "positive"}},
    }
    logger.emit(body="an ordinary log line")
    for seq, (event_type, body) in enumerate(events.items()):
        identity = {"session.id": "s", "session.format_version": 1, "event.seq": seq}
        logger.emit(body=body, attributes=identity | {"event.type": event_type})
    provider.shutdown()
    [item] = inbox.feedback()
    assert (item.app, item.rating, item.complete) == ("sdk", "positive", True)
    assert item.time > 0
    assert inbox.conversation(item).entries[0].text == "Hi"


@pytest.fixture
def collector(client, tmp_path):
    """The logs URL of a Rotel that forwards to the inbox. Its own telemetry is off by default."""
    if not (package := find_spec("rotel")):
        missing("Rotel is not installed")
    port, inbox_url = free_port(), str(client.base_url).rstrip("/")
    options = {
        "otlp-http-endpoint": f"127.0.0.1:{port}",
        "otlp-grpc-endpoint": f"127.0.0.1:{free_port()}",
        "exporter": "otlp",
        "otlp-exporter-protocol": "http",
        "otlp-exporter-endpoint": inbox_url,
        "otlp-exporter-logs-endpoint": f"{inbox_url}/v1/logs",
        "pid-file": tmp_path / "rotel.pid",
    }
    program = Path(package.origin).with_name("rotel-agent")
    command = [program, "start", *(f"--{name}={value}" for name, value in options.items())]
    with subprocess.Popen(command, env={}, stdout=subprocess.DEVNULL) as rotel:
        try:
            wait_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}/v1/logs"
        finally:
            rotel.kill()


def test_records_pass_unchanged_through_an_independent_collector(collector, open_host, inbox):
    hush = Rule("hush", lambda record: None if record.type == "app/private" else record)
    host = open_host(endpoint=collector, redact=[hush], service_name="shop")
    session = host.sessions.create("s", cwd="/srv/app")
    session.add_message("user", "Nul \0, 中文 and 😀")
    session.append("app/trace", {"big": 2**80, "small": 1e-300, "nothing": None})
    session.add_message("system", "A summary", replaces=(0, 0))
    reply = session.add_message("assistant", "Hello", model="m")
    session.append("app/private", {})
    session.feedback.put(reply.id, "negative", note="A note")
    assert host.flush(timeout=30)

    [item] = wait_until(lambda: list(inbox.feedback()))
    assert list(inbox.events("s"))[:4] == session.events()[:4]
    assert (item.note, item.app, item.shares) == ("A note", "shop", ((0, 5),))
    received = inbox.session(session.lifecycle_id)
    assert (received.cwd, received.withheld) == ("/srv/app", ((4, 4),))

    session.sharing.revoke()
    assert host.flush(timeout=30)
    wait_until(lambda: inbox.session("s").erased)
