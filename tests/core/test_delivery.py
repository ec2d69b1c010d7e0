"""What the courier does with each kind of answer."""

import json
import threading

import pytest

from sayso import Rule
from tests.support.chat import exchange, sql
from tests.support.ports import wait_until
from tests.support.receiver import DROP, Receiver, Reply, partial_success

MIB = 1024 * 1024


def in_turn(*replies):
    """Gives these replies, and then accepts."""
    remaining = iter(replies)
    return lambda request: next(remaining, None)


def test_a_long_session_goes_in_order_in_bounded_requests(sayso, session, receiver):
    session.extend([("app/trace", "中 " * 1000)] * 1500 + [("app/dump", "x " * 3 * MIB)])
    session.feedback.record("see the dump")
    assert sayso.flush(60)
    assert receiver.seqs() == list(range(1502))
    assert all(len(r.body) <= 4 * MIB or len(r.records) == 1 for r in receiver.requests)
    for request in receiver.requests:
        assert request.headers["content-type"] == "application/x-protobuf"
        assert request.headers["content-encoding"] == "gzip"


def test_text_that_a_rule_adds_counts_towards_the_limit(open_sayso, receiver):
    sayso = open_sayso(redact=[Rule.text("inflate", lambda text: text * 100)])
    session = sayso.sessions.create()
    session.extend([("app/trace", "x" * 1000)] * 100)
    session.feedback.record("slow")
    assert sayso.flush(60)
    assert receiver.seqs() == list(range(101))
    assert max(len(request.body) for request in receiver.requests) <= 4 * MIB


def test_accepted_records_are_not_sent_again_after_a_restart(open_sayso, receiver):
    for _run in range(3):
        with open_sayso(shutdown_timeout=30) as sayso:
            session = sayso.sessions.get_or_create("s1")
            session.feedback.put(exchange(session).id, "positive")
    assert receiver.seqs() == list(range(9))


def test_a_grant_waits_for_its_own_destination(open_sayso, sayso, session, receiver):
    session.feedback.record("for the first team")
    with Receiver() as other:
        moved = open_sayso(endpoint=other.url)
        assert moved.flush(10)
    [waiting] = moved.status().waiting
    assert (waiting.state, waiting.destination) == ("other-destination", receiver.url)
    assert other.requests == receiver.requests == []
    assert sayso.flush(10)
    assert receiver.seqs() == [0]


def test_credentials_are_in_no_destination_and_no_log(open_sayso, database, receiver, caplog):
    caplog.set_level("DEBUG")

    def with_key(key):
        return open_sayso(endpoint=f"{receiver.url.replace('//', f'//me:{key}@')}?token={key}")

    with_key("old-key").sessions.create().feedback.record("slow")
    assert sql(database, "SELECT destination FROM grants") == [(receiver.url,)]
    assert with_key("new-key").flush(10)
    [request] = receiver.requests
    assert request.path.endswith("?token=new-key")
    assert request.headers["authorization"].startswith("Basic ")
    assert "new-key" not in caplog.text


def test_content_that_is_refused_holds_up_no_retraction(sayso, session, receiver, caplog):
    item = session.feedback.put(exchange(session).id, "negative")
    sayso.flush(10)
    receiver.answer = lambda request: Reply(403) if b"DROP TABLE" in request.body else None
    session.feedback.put(exchange(session, "DROP TABLE").id, "negative")
    session.feedback.delete(item.message_id, share="feedback", if_version=item.version)
    assert not sayso.flush(10)
    assert receiver.seqs() == [0, 1, 2, 6]
    assert "HTTP 403" in caplog.text


@pytest.mark.parametrize("failure", [Reply(503), DROP])
def test_content_that_always_fails_holds_up_no_retraction(
    open_sayso, sayso, session, receiver, failure
):
    item = session.feedback.put(exchange(session).id, "negative")
    sayso.flush(10)
    receiver.answer = lambda request: failure if b"poison" in request.body else None
    session.feedback.record("poison", rater="bob", share="feedback")
    session.feedback.delete(item.message_id, if_version=item.version)
    open_sayso(background=True)
    wait_until(lambda: session.sharing.receipts()[-1].state == "sent")
    assert receiver.seqs() == [0, 1, 2, 4]


@pytest.mark.parametrize("failure", [Reply(504), DROP])
def test_a_long_session_passes_a_gateway_that_fails_on_large_requests(
    sayso, session, receiver, failure
):
    receiver.answer = lambda request: failure if len(request.body) > 100_000 else None
    session.extend([("app/trace", {"text": "x" * 10_000})] * 50)
    session.feedback.record("slow")
    assert sayso.flush(20)
    assert receiver.seqs() == list(range(51))


def test_a_busy_sessions_feedback_all_arrives_without_a_flush(open_sayso, receiver):
    session = open_sayso(background=True).sessions.create()
    for _ in range(100):
        session.feedback.record("again")
    wait_until(lambda: receiver.seqs() == list(range(100)))


def test_a_hanging_request_holds_up_no_call_and_no_other_session(open_sayso, receiver):
    release = threading.Event()

    def hang_on_the_first(request):
        if request.records[0].session_id == "stuck":
            release.wait(60)

    receiver.answer = hang_on_the_first
    sayso = open_sayso(background=True)
    stuck = sayso.sessions.create("stuck")
    stuck.feedback.record("first")
    wait_until(lambda: receiver.requests)
    stuck.feedback.record("while the request hangs")
    sayso.sessions.create("free").feedback.record("hello")
    wait_until(lambda: receiver.seqs("free"))
    assert receiver.seqs("stuck") == []
    release.set()
    wait_until(lambda: receiver.seqs("stuck") == [0, 1])


@pytest.mark.parametrize("failure", [*map(Reply, (429, 502, 503, 504)), DROP])
def test_a_passing_failure_is_retried(open_sayso, receiver, failure):
    receiver.answer = in_turn(failure)
    open_sayso(background=True).sessions.create().feedback.record("slow")
    wait_until(lambda: receiver.records)
    assert len(receiver.requests) == 2


def test_backoff_grows_with_jitter_and_flush_cuts_it_short(
    open_sayso, database, receiver, move_clock
):
    receiver.answer = lambda request: Reply(503)
    idle = open_sayso()
    for _ in range(5):
        idle.sessions.create().feedback.record("slow")
    delays = "SELECT due_at - scheduled_at FROM grants WHERE attempts = "
    sql(database, "UPDATE grants SET attempts = 9, due_at = 0")
    sayso = open_sayso(background=True)
    wait_until(lambda: len(sql(database, f"{delays}10")) == 5)
    waits = {delay for (delay,) in sql(database, f"{delays}10")}
    assert len(waits) > 1
    assert min(waits) > 50_000
    receiver.answer = in_turn()
    assert sayso.flush(20)
    assert len(receiver.records) == 5


@pytest.mark.parametrize("wait", ["600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_flush_obeys_retry_after(sayso, session, receiver, move_clock, wait):
    receiver.answer = in_turn(Reply(429, headers={"Retry-After": wait}))
    session.feedback.record("first")
    assert not sayso.flush(10)
    session.feedback.record("second")
    assert not sayso.flush(10)
    assert len(receiver.requests) == 1
    move_clock(86401)
    assert sayso.flush(10)
    assert receiver.seqs() == [0, 1]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        *((Reply(status), f"HTTP {status}") for status in (401, 404, 500)),
        (Reply(200, b"<html>Sign in</html>", {"Content-Type": "text/html"}), "not OTLP"),
        (Reply(200, b"<html>Sign in</html>"), "not OTLP"),
        (Reply(200, b'{"error": "no"}', {"Content-Type": "application/json"}), "not OTLP"),
    ],
)
def test_any_other_answer_parks_the_grant_until_a_flush(sayso, session, receiver, reply, reason):
    receiver.answer = in_turn(reply)
    session.feedback.record("slow")
    assert not sayso.flush(10)
    [waiting] = session.sharing.status().waiting
    assert (waiting.state, len(receiver.requests)) == ("parked", 1)
    assert reason in waiting.reason
    assert waiting.remedy
    assert sayso.flush(10)
    assert receiver.seqs() == [0]


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(sayso, session, receiver, status):
    with Receiver() as elsewhere:
        receiver.answer = in_turn(Reply(status, headers={"Location": elsewhere.url}))
        session.feedback.record("slow")
        assert not sayso.flush(10)
    assert (len(receiver.requests), elsewhere.requests) == (1, [])


def test_a_parked_grant_is_tried_hourly_and_holds_up_no_other(open_sayso, receiver, move_clock):
    receiver.answer = in_turn(Reply(403))
    sayso = open_sayso(background=True)
    sayso.sessions.create("parked").feedback.record("slow")
    wait_until(lambda: sayso.status().waiting[0].state == "parked")
    move_clock(3500)
    sayso.sessions.create("free").feedback.record("slow")
    wait_until(lambda: receiver.seqs("free"))
    assert receiver.seqs("parked") == []
    move_clock(101)
    wait_until(lambda: receiver.seqs("parked"))


def test_partial_success_is_counted_and_not_retried(sayso, session, receiver):
    receiver.answer = in_turn(partial_success(2))
    session.feedback.put(exchange(session).id, "negative")
    assert sayso.flush(10)
    assert (len(receiver.requests), session.sharing.status().rejected) == (1, 2)


@pytest.mark.parametrize("status", [400, 413])
def test_a_refused_batch_is_halved_and_a_huge_record_becomes_a_stub(
    sayso, session, receiver, status
):
    receiver.answer = lambda request: Reply(status) if len(request.body) > 20_000 else None
    session.extend([("small", "x " * 1000)] * 20 + [("huge", "y " * 40_000), ("small", "")])
    session.feedback.record("slow")
    assert sayso.flush(30)
    assert receiver.seqs() == list(range(23))
    [stub] = [record for record in receiver.records if "sayso.withheld" in record.attributes]
    assert (stub.type, stub.data, stub.attributes["sayso.withheld"]) == ("huge", {}, "too-large")
    assert session.sharing.status().withheld == 1


def test_a_small_refused_record_is_parked_and_not_stubbed(sayso, session, receiver):
    receiver.answer = lambda request: Reply(400)
    session.feedback.put(exchange(session).id, "negative")
    assert not sayso.flush(10)
    assert [grant.state for grant in sayso.status().waiting] == ["parked"]
    assert b"sayso.withheld" not in receiver.raw


@pytest.mark.parametrize("body", [b'{"took": 3}', b'{"partialSuccess": {"new": 1}, "new": {}}'])
def test_a_json_success_may_have_fields_that_we_do_not_know(sayso, session, receiver, body):
    receiver.answer = in_turn(Reply(200, body, {"Content-Type": "application/json"}))
    session.feedback.record("slow")
    assert sayso.flush(10)
    assert (len(receiver.requests), sayso.status().rejected) == (1, 0)


def test_the_size_that_passes_is_remembered_by_every_process(open_sayso, session, receiver):
    def three_requests_a_run(request):
        if len(receiver.requests) % 4 == 0:
            return Reply(401)
        return Reply(413) if len(request.body) > 256 * 1024 else None

    receiver.answer = three_requests_a_run
    session.extend([("app/trace", "x" * 1000)] * 2499)
    session.feedback.record("slow")
    assert any(open_sayso(redact=["default"]).flush(30) for _run in range(12))
    assert receiver.seqs() == list(range(2500))
    assert sum(len(request.body) > 256 * 1024 for request in receiver.requests) <= 6


def test_a_collector_that_refused_every_size_is_not_fed_one_record_at_a_time(
    sayso, session, receiver
):
    receiver.answer = lambda request: Reply(413)
    session.extend([("app/trace", "x")] * 100)
    session.feedback.record("slow")
    assert not sayso.flush(10)
    receiver.answer = in_turn()
    assert sayso.flush(10)
    assert len(receiver.requests[-1].records) == 101


def test_the_next_grant_sends_a_record_that_went_as_a_stub(open_sayso, receiver):
    faults = [RuntimeError()]

    def stumble(record):
        if faults:
            raise faults.pop()
        return None if record.seq == 1 else record

    sayso = open_sayso(redact=[Rule("stumble", stumble)])
    session = sayso.sessions.create()
    session.feedback.put(exchange(session).id, "negative")
    assert sayso.flush(10)
    assert sayso.flush(10)
    assert (receiver.seqs(), sayso.status().withheld) == ([0, 1, 2], 2)
    session.feedback.record("about something else", share="feedback")
    assert sayso.flush(10)
    assert receiver.seqs()[3:] == [3]
    session.feedback.record("again")
    assert sayso.flush(10)
    assert (receiver.seqs()[4:], sayso.status().withheld) == ([0, 4], 1)
    assert receiver.records[4].data["parts"][0]["content"] == "question about topic"


def test_the_stub_of_a_rating_names_the_rating_that_it_replaces(open_sayso, receiver):
    rule = Rule("hush", lambda record: None if "secret" in str(record.data) else record)
    sayso = open_sayso(redact=[rule], share="feedback")
    session = sayso.sessions.create()
    item = session.feedback.put(exchange(session).id, "positive", rater="ann")
    sayso.flush(10)
    session.feedback.put(
        item.message_id, "negative", note="secret", rater="ann", if_version=item.version
    )
    sayso.flush(10)
    first, stub = receiver.records
    assert (stub.data, stub.attributes["sayso.message_id"]) == ({}, item.message_id)
    assert stub.attributes["sayso.rater"] == first.data["item"]["rater"] != "ann"


def test_a_share_with_many_gaps_stays_within_what_every_inbox_takes(sayso, session, receiver):
    messages = session.sync([{"role": "user", "content": f"line {n}"} for n in range(200)])
    session.feedback.record("slow", omit=[message.id for message in messages[1::2]])
    bounds = [seq for seq in range(0, 201, 2) for _end in range(2)]
    assert sayso.flush(10)
    attributes = receiver.records[-1].attributes
    assert attributes["sayso.shares"] == [0, 0, *bounds[-126:]]
    assert json.loads(attributes["sayso.all_shares"]) == bounds


def test_a_summary_stored_inside_an_answer_stays_home(database, open_sayso, receiver):
    sayso = open_sayso(redact=[])
    session = sayso.sessions.create()
    answer = session.add_message("assistant", "compaction")
    parts = [{"type": "compaction", "content": "Earlier secrets"}, *answer.parts]
    stored = json.dumps({"id": answer.id, "role": "assistant", "parts": parts})
    sql(database, f"UPDATE events SET data = '{stored}'")
    session.feedback.put(answer.id, "negative")
    assert sayso.flush(10)
    assert receiver.records[0].data["parts"] == [{"type": "text", "content": "compaction"}]
    assert b"Earlier secrets" not in receiver.raw


def test_an_expired_grant_sends_nothing_and_is_counted(open_sayso, receiver, move_clock):
    sayso = open_sayso(grant_ttl=60)
    session = sayso.sessions.create()
    session.feedback.put(exchange(session).id, "negative")
    move_clock(61)
    assert sayso.flush(10)
    assert (receiver.requests, sayso.status().expired, sayso.status().waiting) == ([], 3, ())
    session.feedback.record("again")
    assert sayso.flush(10)
    assert (receiver.seqs(), sayso.status().expired) == ([0, 1, 2, 3], 0)


def test_a_courier_without_a_grants_rules_leaves_it_alone(open_sayso, receiver):
    careful = open_sayso(redact=[Rule.literal("codename", "Bluebird")])
    careful.sessions.create("careful").feedback.record("Bluebird is late")
    careless = open_sayso()
    careless.sessions.get("careful").feedback.record("really", share="feedback")
    assert not careless.flush(10)
    [waiting] = careless.status().waiting
    assert (waiting.state, receiver.seqs()) == ("needs-rules", [1])
    assert "codename" in waiting.reason
    assert careful.flush(10)
    assert receiver.records[1].data == {"text": "[REDACTED:codename] is late"}


def test_status_tells_the_state_of_each_rating(open_sayso, sayso, session):
    reply = exchange(session)
    session.feedback.put(reply.id, "negative", rater="a")
    sayso.flush(10)
    session.feedback.put(reply.id, "negative", rater="b", share="feedback")
    session.feedback.put(reply.id, "negative", rater="c", share="none")
    open_sayso(endpoint=None).sessions.get("s1").feedback.put(reply.id, "negative", rater="d")
    states = {rater: state for (_, rater), state in session.sharing.status().ratings.items()}
    assert states == {"a": "sent", "b": "waiting", "c": "private", "d": "saved"}


def test_the_apps_telemetry_settings_never_reach_the_wire(
    open_sayso, receiver, monkeypatch, tmp_path
):
    from opentelemetry import logs, trace
    from opentelemetry.sdk.trace import TracerProvider

    (tmp_path / "netrc").write_text("machine 127.0.0.1 login apm password apm-key\n")
    with Receiver() as apm:
        for name, value in {
            "NETRC": str(tmp_path / "netrc"),
            "OTEL_EXPORTER_OTLP_HEADERS": "x-key=apm-key",
            "OTEL_EXPORTER_OTLP_LOGS_HEADERS": "x-key=apm-key",
            "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": apm.url,
            "OTEL_RESOURCE_ATTRIBUTES": "owner=apm-key",
        }.items():
            monkeypatch.setenv(name, value)
        providers = trace.get_tracer_provider(), logs.get_logger_provider()
        sayso = open_sayso(headers={"x-ours": "inbox-key"})
        with TracerProvider().get_tracer("app").start_as_current_span("request"):
            sayso.sessions.create().feedback.record("slow")
            assert sayso.flush(10)
    assert b"inbox-key" in receiver.raw
    assert b"apm-key" not in receiver.raw
    assert not {"authorization", "traceparent"} & set(receiver.requests[0].headers)
    assert (receiver.records[0].proto.trace_id, apm.requests) == (b"", [])
    assert providers == (trace.get_tracer_provider(), logs.get_logger_provider())
