"""Shares with gaps, and ratings whose edit was withheld."""

import json

import pytest

from sayso.inbox import Filters, Gap
from tests.inbox.sending import NOON, exchange, message, post, put, record

sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
WHOLE = {"sayso.whole_prompt": True}
NOT_WHOLE = {"sayso.whole_prompt": False}


def prompts(inbox):
    rows = map(json.loads, b"".join(inbox.export("eval")).splitlines())
    return [[turn["content"] for turn in row["prompt"]] for row in rows]


def said(*seqs):
    return [message(seq, "assistant" if seq % 2 else "user", f"t{seq}") for seq in seqs]


def stub(seq, **names):
    extra = {"sayso.withheld": "rule", "sayso.shares": [0, seq]}
    extra |= {f"sayso.{name}": value for name, value in names.items()}
    return record(seq, "feedback/message-put", {}, time=NOON + seq, extra=extra)


@sqlite_only
@pytest.mark.parametrize(("extra", "expected"), [(WHOLE, [["t2", "t3", "t6"]]), ({}, [])])
def test_gaps_are_no_part_of_a_prompt_only_if_the_sender_says_so(send, inbox, extra, expected):
    send(*said(2, 3, 6, 7), put(8, 7, shares=[2, 3, 6, 8], share="session", extra=extra))
    assert inbox.session("s").complete
    gaps = [entry for entry in inbox.conversation("s").entries if isinstance(entry, Gap)]
    assert gaps == [Gap(0, 1, "not-shared"), Gap(4, 5, "not-shared")]
    assert prompts(inbox) == expected


@sqlite_only
@pytest.mark.parametrize(("extra", "expected"), [(NOT_WHOLE, []), ({}, [["t2"]])])
def test_a_late_start_is_a_clear_unless_the_sender_denies_it(send, inbox, extra, expected):
    send(*said(2, 3), put(4, 3, shares=[2, 4], share="session", extra=extra))
    assert prompts(inbox) == expected


@sqlite_only
def test_a_gap_that_a_replacement_hides_is_no_part_of_the_prompt(send, inbox):
    hide = record(3, "system/message", {"id": "h", "parts": []}, extra={"sayso.replaces": [1, 2]})
    send(*said(0, 4, 5), hide, put(6, 5, shares=[0, 0, 3, 6], share="session"))
    assert prompts(inbox) == [["t0", "t4"]]


@sqlite_only
@pytest.mark.parametrize(("summary", "expected"), [("In short", [["In short", "t4"]]), ("", [])])
def test_a_providers_summary_stands_in_the_prompt_if_it_can_be_read(send, inbox, summary, expected):
    data = {"id": "c", "parts": [{"type": "compaction", "content": summary}]}
    compaction = record(3, "system/message", data, extra={"sayso.replaces": [0, 2]})
    send(*said(0, 1, 2, 4, 5), compaction, put(6, 5))
    assert prompts(inbox) == expected


@sqlite_only
def test_a_whole_prompt_waits_for_its_messages_and_takes_in_no_others(send, inbox):
    send(*said(2, 3, 4, 5), put(6, 5, shares=[0, 1, 4, 6], share="session", extra=WHOLE))
    assert prompts(inbox) == []
    send(*said(0, 1))
    assert prompts(inbox) == [["t0", "t1", "t4"]]


@sqlite_only
def test_a_share_of_a_thousand_ranges_is_read_whole(client, send, inbox):
    seqs = range(1, 2001, 2)
    bounds = [bound for seq in (*seqs, 2001) for bound in (seq, seq)]
    extra = WHOLE | {"sayso.all_shares": json.dumps(bounds)}
    rating = put(2001, 1999, shares=bounds[:2] + bounds[-126:], share="session", extra=extra)
    send(*said(*seqs[2:], 1), rating)
    assert inbox.session("s").missing == ((3, 3),)
    send(*said(3))
    assert prompts(inbox) == [[f"t{seq}" for seq in seqs[:-1]]]
    for bad in ("[1]", "{", '["a", 1]', "[0, 9999]", 5):
        answer = post(client, [put(2002, 1, extra={"sayso.all_shares": bad})]).json()
        assert answer["partialSuccess"]["rejectedLogRecords"] == "1"


def test_a_withheld_edit_ends_its_rating_until_the_real_one_comes(send, inbox):
    send(*exchange("s", note="old", rater="ann"), put(3, 1, note="bob's", rater="bob"))
    inbox.triage(next(inbox.feedback()).id, "resolved", comment="seen")
    send(stub(4, message_id="m1", rater="ann"))
    assert [(item.note, item.maybe_replaced) for item in inbox.feedback()] == [("bob's", False)]
    assert list(inbox.feedback(Filters(search="old"))) == []
    assert not inbox.session("s").complete

    send(put(4, 1, "positive", note="new", rater="ann"))
    [item] = inbox.feedback(Filters(search="new"))
    assert (item.rating, item.comment, item.message_seq) == ("positive", "seen", 1)
    assert item.complete


def test_a_stub_that_names_no_rating_puts_the_earlier_ones_in_doubt(client, send, inbox):
    send(*exchange("s", note="old"), stub(3), put(4, 1, note="later", rater="bob"))
    assert [item.maybe_replaced for item in inbox.feedback()] == [True, False]
    for name in ("jsonl", "csv", "kto"):
        export = inbox.export(name)
        assert b"old" not in b"".join(export)
        assert (export.rows, export.skipped) == (1, 1)
    page = client.get("/", headers={"Authorization": "Bearer reviewer-token"}).text
    assert page.count("May have been replaced") == 1

    send(put(3, 1, note="another's", rater="cy"))
    assert [item.maybe_replaced for item in inbox.feedback()] == [False] * 3
