"""The default settings, from `add_message` to the bytes that a receiver got."""

import base64
import json

from benchmarks.corpora.first import survives
from benchmarks.redaction_recall import written_corpora
from sayso import Rule

PICTURE = base64.b64encode(b"a holiday picture").decode()
BLOB = {"type": "blob", "mime_type": "image/png", "content": PICTURE, "name": "beach.png"}
EMPTIED = {"type": "blob", "mime_type": "image/png", "size": 17}


def test_secrets_leave_from_no_part_of_a_session_and_the_log_keeps_them(sayso, receiver, fake):
    keys = [fake("ghp_«a36»") for _ in range(9)]
    session = sayso.sessions.create("s1", cwd="/home/nora/shop")
    session.add_message("user", f"Deploy with {keys[0]}.")
    call = {"type": "tool_call", "id": "c1", "name": "sh", "arguments": json.dumps({"a": keys[1]})}
    session.add_message("assistant", [{"type": "reasoning", "content": keys[2]}, call])
    result = {"type": "tool_call_response", "id": "c1", "response": {keys[3]: [keys[4]]}}
    session.add_message("tool", [result])
    session.append("app/trace", {"deep": [[{"header": keys[5]}]]})
    reply = session.add_message("assistant", "Deployed.")
    session.feedback.put(
        reply.id, "negative", note=keys[6], correction=keys[7], rater="nora@example.com"
    )
    session.feedback.record(keys[8], rater="nora@example.com")
    preview = session.sharing.preview(rater="nora@example.com")

    assert sayso.flush(timeout=10)
    assert receiver.raw.count(b"[REDACTED:github-token]") == len(keys)
    assert b"Deployed." in receiver.raw
    assert b"ghp_" not in receiver.raw
    assert b"nora" not in receiver.raw
    assert receiver.records[0].attributes["session.cwd"] == "/home/[REDACTED:username]/shop"
    assert [record.data for record in preview.records] == [r.data for r in receiver.records]
    log = json.dumps([event.data for event in session.events()])
    assert all(key in log for key in keys)


def test_no_planted_value_of_a_corpus_arrives(deliver):
    planted = [case for case in written_corpora(1, 1)["second corpus"] if case.planted]

    arrived = deliver(*({"text": case.text} for case in planted))

    pairs = zip(planted, arrived, strict=True)
    assert [case for case, data in pairs if survives(case.planted, data["text"])] == []


def test_blobs_leave_as_type_and_size_at_any_depth(deliver, receiver):
    inline = {"type": "uri", "uri": f"data:image/png;base64,{PICTURE}"}

    direct, deep, serialised, uri = deliver(
        BLOB, {"a": [[{"b": BLOB}]]}, {"a": json.dumps([json.dumps(BLOB)])}, inline
    )

    assert direct == deep["a"][0][0]["b"] == EMPTIED
    assert json.loads(json.loads(serialised["a"])[0]) == EMPTIED
    assert uri == {**EMPTIED, "type": "uri"}
    assert PICTURE.encode() not in receiver.raw


def test_blobs_are_emptied_under_any_rule_and_whole_only_with_none(deliver):
    assert deliver(BLOB, redact=[Rule("same", lambda record: record)]) == [EMPTIED]
    assert deliver(BLOB, redact=[]) == [BLOB]


def test_what_is_not_redacted_arrives_unchanged_beside_what_is(deliver):
    odd = {"big": 10**40, "small": 1e-9, "nul": "a\0b", "text": "é😀\u2028", "none": None}
    deep = "kim@example.com"
    for _ in range(120):
        deep = [deep]

    first, second = deliver({**odd, "to": "kim@example.com"}, {"deep": deep})

    assert first == {**odd, "to": "[REDACTED:email]"}
    assert json.dumps(second).strip('{}[]"dep: ') == "REDACTED:email"
