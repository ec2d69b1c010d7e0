"""A masked phrase leaves in no spelling, and from no string."""

import json
import unicodedata
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso import InvalidInput
from sayso.inbox import Inbox
from sayso.redaction import Record
from sayso.redaction.folding import fold, readings
from sayso.redaction.masks import Masker
from tests.support.local_inbox import local_inbox
from tests.support.receiver import DROP

NAME = "Zoë Straße"
GONE = "[REDACTED:masked]"


def masked(data, *phrases):
    masker = Masker("a secret")
    rule = masker.rule([masker.digest(phrase) for phrase in phrases], json.dumps(data))
    return rule.function(Record(0, "app/trace", 0, data, "s")).data


@pytest.mark.parametrize(
    "spelling",
    [
        "ZOË STRASSE",
        "zoe strasse",
        unicodedata.normalize("NFD", NAME),
        "\uff3a\uff4fë\u00a0Straße",
        "Zo\u200bë \n\t Stra\u00adße",
        "Zoë** **Straße",
        "zoe_strasse",
        json.dumps(NAME)[1:-1],
        json.dumps(json.dumps("Zoë\nStraße")[1:-1])[1:-1],
        quote(NAME),
        quote_plus(NAME),
        "Zo&euml;&nbsp;Stra&#xDF;e",
    ],
)
def test_another_spelling(spelling):
    assert masked(f"Ask {spelling}, not Zoë.", NAME) == f"Ask {GONE}, not Zoë."
    assert masked(f"Ask {spelling}.", spelling) == f"Ask {GONE}."


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("İpek", "IPEK"),
        ("ΟΔΥΣΣΕΥΣ", "Οδυσσεύς"),
        ("김민수", unicodedata.normalize("NFD", "김민수")),
        ("𠮷田", json.dumps("𠮷田")[1:-1]),
        ("O'Neil", "O\u2019Neil"),
        ("José", "Jose\u0301"),
        (r"C:\temp\new", r"c:\TEMP\NEW"),
        ("abab", "ababab"),
        ("x", "X"),
    ],
)
def test_other_scripts_and_overlaps(phrase, text):
    assert masked(f"({text})", phrase) == f"({GONE})"


def test_keys_numbers_and_json_in_strings():
    data = {NAME: [48.8584, 1984, json.dumps({"to": NAME, "pin": 1984})], "kept": 7}
    assert masked(data, NAME, "48.8584", "1984") == {
        GONE: [GONE, GONE, json.dumps({"to": GONE, "pin": GONE})],
        "kept": 7,
    }


@pytest.mark.parametrize("pieces", [("Hi Zo", "ë Str", "aße!"), ("Hi Zoë", "Straße!")])
def test_split_between_parts(pieces):
    parts = [{"type": "text", "content": piece} for piece in pieces]
    parts.insert(1, {"type": "reasoning", "content": "hm"})
    said = [part["content"] for part in masked({"parts": parts}, NAME)["parts"]]
    assert "".join(said).replace(GONE, "") == "Hi hm!"
    assert "".join(masked(list(pieces), NAME)).replace(GONE, "") == "Hi !"


@given(st.text("aAß \n_*\u0301é\\u0%2&;+ﬁ", max_size=30))
def test_each_folded_character_has_its_place(text):
    for reading in readings(text):
        spans = [reading.span(at, at + 1) for at in range(len(reading.folded))]
        assert spans == sorted(spans, key=lambda span: span[0])
        assert len(reading._places[0]) == len(spans)


@given(st.text(max_size=8), st.text(min_size=1, max_size=6), st.text(max_size=8))
def test_any_phrase_is_gone_from_any_text(before, phrase, after):
    if folded := fold(phrase).strip():
        rest = masked(f"x{before}{phrase}{after}", phrase).split(GONE)
        assert len(rest) > 1
        assert not any(folded in fold(piece) for piece in rest)


@pytest.mark.parametrize("rules", [["default"], []])
def test_it_leaves_from_no_string_and_is_not_stored(open_sayso, receiver, database, rules):
    sayso = open_sayso(redact=rules)
    session = sayso.sessions.create(cwd="/home/Marple", metadata={"who": "marple"})
    session.add_message("user", [{"type": "blob", "modality": "image", "content": "TWFycGxl"}])
    call = {"type": "tool_call", "id": "c", "name": "find_marple", "arguments": {"q": "MARPLE"}}
    answer = session.add_message("assistant", [call], sources=[{"uri": "kb://marple"}])
    session.append("app/trace", {"marple": ["Miss Marple"]})
    shown = session.sharing.preview(message_id=answer.id, mask=["marple", "Never Said"])
    records = [record.data for record in shown.records]
    words = {"note": "not Marple", "correction": "Marple"}
    session.feedback.put(answer.id, "negative", mask=["marple", "Never Said"], **words)
    session.feedback.record("Marple again")
    assert sayso.flush(10)
    assert [record.data for record in receiver.records[:3]] == records
    assert (shown.redactions["masked"], shown.facts["metadata"]) == (5, {"who": GONE})
    assert receiver.records[-1].data["text"] == f"{GONE} again"
    assert b"marple" not in receiver.raw.lower()
    assert b"TWFycGxl" not in receiver.raw
    stored = b"".join(path.read_bytes() for path in Path(database).parent.glob("host.db*")).lower()
    assert b"marple" in stored
    assert b"never said" not in stored


@pytest.mark.parametrize("phrase", ["ann", "Ann Lee <ann@example.org> of Leeds", "Lee <ann"])
def test_a_mask_and_a_rule_that_overlap_both_hold(session, share, phrase):
    session.add_message("user", "I am Ann Lee <ann@example.org> of Leeds. Hello!")
    session.add_message("assistant", "Hi.")
    sent = share(session, mask=[phrase])
    assert "Hello!" in sent
    assert "example.org" not in sent
    assert not any(f"{word} " in sent or f" {word}." in sent for word in phrase.title().split())


def test_a_short_name_leaves_the_names_of_facts_whole(session):
    answer = session.add_message("assistant", "Hi.", metadata={"arm": "B", "for": "Ada"})
    facts = session.sharing.preview(message_id=answer.id, mask=["Ada"]).facts
    assert facts["metadata"] == {"arm": "B", "for": GONE}


def test_a_session_has_a_limit_and_a_phrase_needs_a_letter(session):
    session.feedback.record("hm", mask=[f"word {n}" for n in range(256)])
    session.feedback.record("hm", mask=["WORD 1"])
    with pytest.raises(InvalidInput, match="at most 256"):
        session.sharing.preview(mask=["one more"])
    with pytest.raises(InvalidInput, match="blank"):
        session.sharing.preview(mask=[" - "])


def test_a_repeat_after_a_lost_reply_is_no_conflict(sayso, session, receiver, tmp_path):
    session.add_message("user", "Miss Marple")
    session.feedback.record("first")
    with Inbox(str(tmp_path / "inbox.db")) as inbox, local_inbox(inbox) as post:

        def lose_the_reply(request):
            post(request.body)
            receiver.answer = lambda request: post(request.body)
            session.feedback.record("second", mask=["marple"])
            return DROP

        receiver.answer = lose_the_reply
        assert sayso.flush(10)
    first, second = session.sharing.receipts()
    assert (first.state, second.state, "Revoke it" in second.sentence) == ("sent", "sent", True)
