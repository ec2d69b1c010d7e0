"""Users' own rules, judged by what a receiver got."""

import asyncio
import logging
import re
from dataclasses import replace

import pytest

from sayso import DEFAULT_RULES, Rule, SaysoError

TICKETS = Rule.regex("ticket", r"TKT-\d+")
HOUSE_RULES = [TICKETS, Rule.literal("project", "Bluebird")]
TEXT = {"text": "TKT-12 for Bluebird from kim@example.com"}


def test_own_rules_run_beside_the_built_in_ones(deliver):
    assert deliver(TEXT, redact=[*DEFAULT_RULES, TICKETS]) == [
        {"text": "[REDACTED:ticket] for Bluebird from [REDACTED:email]"}
    ]


def test_own_rules_see_records_that_the_built_in_ones_would_skip(deliver):
    assert deliver({"a": "TKT-1"}, redact=[*DEFAULT_RULES, TICKETS]) == [{"a": "[REDACTED:ticket]"}]


def test_an_empty_list_sends_text_as_it_is(deliver):
    assert deliver(TEXT, redact=[]) == [TEXT]


def test_rules_run_in_order(deliver):
    first = Rule.text("first", lambda text: text.replace("one", "two"))
    second = Rule.text("second", lambda text: text.replace("two", "three"))

    assert deliver({"n": "one"}, redact=[first, second]) == [{"n": "three"}]
    assert deliver({"n": "one"}, redact=[second, first]) == [{"n": "two"}]


def test_literals_are_not_patterns_and_the_longest_wins(deliver):
    rule = Rule.literal("name", ["A.C", "A.C (EU)", 'say "hi"'])

    assert deliver({"a": "A.C (EU) ABC", "b": '{"c": "say \\"hi\\""}'}, redact=[rule]) == [
        {"a": "[REDACTED:name] ABC", "b": '{"c": "[REDACTED:name]"}'}
    ]


def test_a_pattern_does_not_rewrite_earlier_placeholders(deliver):
    rules = [*DEFAULT_RULES, Rule.regex("word", re.compile("EMAIL", re.IGNORECASE))]

    assert deliver({"a": "email kim@example.com"}, redact=rules) == [
        {"a": "[REDACTED:word] [REDACTED:email]"}
    ]


def test_keys_that_come_to_collide_are_numbered(deliver):
    data = {"a@example.com": 1, "b@example.com": 2, "[REDACTED:email] (2)": 3}

    assert deliver(data, {"json": '{"a@example.com": 1, "b@example.com": 2}'}) == [
        {"[REDACTED:email]": 1, "[REDACTED:email] (3)": 2, "[REDACTED:email] (2)": 3},
        {"json": '{"[REDACTED:email]": 1, "[REDACTED:email] (2)": 2}'},
    ]


def _rate(sayso):
    session = sayso.sessions.create("chat", cwd="/srv/app")
    session.add_message("user", "hello", id="question")
    session.add_message("assistant", "hi", id="answer")
    session.feedback.put("answer", "negative", note="curt")
    assert sayso.flush(timeout=10)


def test_a_text_rule_reaches_content_but_not_the_envelope(open_sayso, receiver):
    _rate(open_sayso(redact=[Rule.text("shout", str.upper)]))
    question, _, rating = receiver.records

    assert question.data == {
        "id": "question",
        "role": "user",
        "parts": [{"type": "text", "content": "HELLO"}],
    }
    assert question.attributes["session.cwd"] == "/SRV/APP"
    assert (rating.data["item"]["rating"], rating.data["item"]["note"]) == ("negative", "CURT")


def test_a_rule_cannot_alter_what_identifies_a_record_or_ties_a_rating(open_sayso, receiver):
    def forge(record):
        data = {"id": "forged", "sessionId": "forged", "item": {"messageId": "forged"}}
        return replace(record, seq=99, type="forged", time=1, session_id="forged", data=data)

    _rate(open_sayso(redact=[Rule("forge", forge)]))
    question, answer, rating = receiver.records

    assert [(record.session_id, record.seq, record.type) for record in receiver.records] == [
        ("chat", 0, "user/message"),
        ("chat", 1, "assistant/message"),
        ("chat", 2, "feedback/message-put"),
    ]
    assert question.proto.time_unix_nano > 10**18
    assert (question.data["id"], answer.data["id"]) == ("question", "answer")
    assert (rating.data["sessionId"], rating.data["item"]) == ("chat", {"messageId": "answer"})


def _raises(record):
    raise ValueError(record.data["text"])


def _too_deep(record):
    for _ in range(200):
        record.data = [record.data]
    return record


def _circular(record):
    record.data["self"] = record.data
    return record


FAULTS = {
    "raises": _raises,
    "returns the data": lambda record: record.data,
    "returns true": lambda record: True,
    "bytes": lambda record: replace(record, data={"text": b"private"}),
    "nan": lambda record: replace(record, data={**record.data, "n": float("nan")}),
    "surrogate": lambda record: replace(record, data={"text": "private \ud800"}),
    "cwd": lambda record: replace(record, cwd=7),
    "too deep": _too_deep,
    "circular": _circular,
    "text rule returns none": Rule.text("inner", lambda text: None).function,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_rule_withholds_only_that_record_and_logs_no_text(
    fault, deliver, receiver, caplog
):
    rule = Rule("faulty", lambda record: FAULTS[fault](record) if record.seq == 1 else record)

    with caplog.at_level(logging.DEBUG):
        arrived = deliver({"text": "before"}, {"text": "private"}, {"text": "after"}, redact=[rule])

    assert arrived == [{"text": "before"}, {}, {"text": "after"}]
    assert receiver.records[1].attributes["sayso.withheld"] == "rule-error"
    assert b"private" not in receiver.raw
    assert "'faulty'" in caplog.text
    assert "private" not in caplog.text


def test_returning_none_sends_a_stub_and_skips_later_rules(deliver, receiver):
    seen = []
    hold = Rule("hold", lambda record: None if record.seq == 0 else record)
    watch = Rule("watch", lambda record: seen.append(record.seq) or record)

    assert deliver({"a": "private"}, {"a": "open"}, redact=[hold, watch]) == [{}, {"a": "open"}]
    assert receiver.records[0].attributes["sayso.withheld"] == "rule"
    assert seen == [1, 2, 2]  # the feedback's facts, and then the feedback


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("default, house_rules:HOUSE_RULES", "[REDACTED:ticket] for [REDACTED:project] from [RED"),
        ("house_rules:TICKETS", "[REDACTED:ticket] for Bluebird from kim@"),
        (" Default ", "TKT-12 for Bluebird from [RED"),
        ("none", TEXT["text"]),
    ],
)
def test_the_environment_names_sets_and_own_rules(
    setting, expected, deliver, tmp_path, monkeypatch
):
    (tmp_path / "house_rules.py").write_text(f"from {__name__} import HOUSE_RULES, TICKETS")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("SAYSO_REDACT", setting)

    assert deliver(TEXT)[0]["text"].startswith(expected)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ["defualt"],
        lambda: ["no_such_module:RULES"],
        lambda: ["json:no_such_attribute"],
        lambda: ["json:dumps"],
        lambda: [DEFAULT_RULES],
        lambda: [str.upper],
        lambda: [Rule(" ", str.upper)],
        lambda: [Rule("x", "not a function")],
        lambda: [Rule.text("x", asyncio.sleep)],
        lambda: [Rule.regex("x", "(")],
        lambda: [Rule.regex('a"b', "x")],
        lambda: [Rule.literal("x", [""])],
        lambda: [Rule.literal("x", [None])],
    ],
)
def test_rules_that_cannot_work_are_refused_at_the_start(make, open_sayso):
    with pytest.raises(SaysoError) as refusal:
        open_sayso(redact=make())

    assert refusal.value.code == "invalid-settings"
