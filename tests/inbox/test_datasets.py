"""Rows that train as they are: their form, the team's work, tools, turns, cases and loading."""

import csv
import io
import json

import pytest

from sayso import Rule
from sayso.importers import import_path
from sayso.inbox import Filters, export
from sayso.inbox.export import ordering
from tests.inbox.late_shapes import RESULT, TOOLS, call, fill_with_late_shapes, logged
from tests.inbox.sending import exchange, facts, ingest, message, put

sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
COLUMN = [
    {
        "type": "function",
        "function": {"name": "weather", "description": "", "parameters": {"type": "object"}},
    }
]


def rows(inbox, kind, *, skips=(), turns=False, **filters):
    made = inbox.export(kind, Filters(**filters), turns=turns)
    lines = [json.loads(line) for line in b"".join(made).splitlines()]
    assert (made.rows, made.skips) == (len(lines), dict(skips))
    return lines


def said(role, content):
    return {"role": role, "content": content}


def chat(*texts):
    return [said("assistant" if at % 2 else "user", text) for at, text in enumerate(texts)]


def text(messages):
    return [one["content"] for one in messages]


@sqlite_only
@pytest.mark.parametrize(
    ("given", "prompt"),
    [
        ("s:S s:T u:Q", "s:S+T u:Q"),
        ("u:Q u:R a:A a:B u:Z", "u:Q+R a:A+B u:Z"),
        ("u:Q a:A s:C u:R s:D", "u:Q a:A u:C+R+D"),
        ("s:S a:Hello u:Q", "s:S u: a:Hello u:Q"),
        ("u:Q a:A", "u:Q a:A u:"),
        ("s:S", "s:S u:"),
        ('t:orphan a:A u:"\\', 'u:orphan a:A u:"\\'),
        ('u:"} u:\\', 'u:"}+\\'),
    ],
)
def test_turns_alternate_for_training_and_stay_as_they_were_elsewhere(inbox, given, prompt):
    def read(spelled):
        roles = {"s": "system", "u": "user", "a": "assistant", "t": "tool"}
        return [said(roles[one[0]], one[2:].replace("+", "\n\n")) for one in spelled.split()]

    history = [*read(given), said("assistant", "Rated")]
    last = len(history) - 1
    ingest(inbox, *(message(n, *m.values()) for n, m in enumerate(history)), put(last + 1, last))
    assert rows(inbox, "kto")[0]["prompt"] == read(prompt)
    assert text(rows(inbox, "jsonl")[0]["messages"]) == text(history)


@sqlite_only
def test_text_is_a_string_and_only_training_names_a_picture(inbox):
    one, two = ({"type": "text", "content": word} for word in ("one", "two"))
    picture = {"type": "uri", "modality": "image", "uri": "https://example.com/a.png"}
    turns = [
        ("user", one, two),
        ("assistant", one, two),
        ("user", one, picture),
        ("assistant", one),
    ]
    ingest(inbox, *(logged(seq, *turn) for seq, turn in enumerate(turns)), put(4, 3))
    named = "one\n[image: https://example.com/a.png]"
    assert text(rows(inbox, "kto")[0]["prompt"]) == ["one\ntwo", "one\ntwo", named]
    first, _, third, _ = text(rows(inbox, "jsonl")[0]["messages"])
    assert (first, third[1]["type"]) == ("one\ntwo", "image_url")


@sqlite_only
def test_arguments_are_always_an_object_that_a_loader_can_hold(inbox):
    cases = [
        (call(""), {}),
        (call('{"a": '), {"input": '{"a": '}),
        (call("ls -l", custom=True), {"input": "ls -l"}),
        (call({"n": 2**70}), {"n": str(2**70)}),
    ]
    for n, (part, _) in enumerate(cases):
        turns = [("user", {"type": "text", "content": "Q"}), ("assistant", part), ("tool", RESULT)]
        where = {"session": f"s{n}", "time": n + 1}
        ingest(inbox, *(logged(seq, *turn, **where) for seq, turn in enumerate(turns)))
        ingest(inbox, message(3, "assistant", "A", **where), put(4, 3, **where))
    for row, (_, arguments) in zip(rows(inbox, "kto"), cases, strict=True):
        _, calling, result = row["prompt"]
        assert calling["tool_calls"][0]["function"] == {"name": "f", "arguments": arguments}
        assert (calling["content"], result["name"]) == ("", "f")


def test_a_better_answer_wins_and_an_ignored_rating_makes_no_row(inbox):
    cases = {
        "corrected": ({"correction": "Rater's"}, {}),
        "overruled": ({"correction": "Rater's"}, {"better_answer": "Team's"}),
        "bettered": ({}, {"better_answer": "Team's"}),
        "liked": ({"rating": "positive"}, {"better_answer": "Team's"}),
        "right": ({"correction": "Rater's"}, {"better_answer": "A"}),
        "resolved": ({}, {"state": "resolved"}),
        "spam": ({"correction": "Buy pills"}, {"state": "ignored"}),
    }
    for n, (name, (rating, work)) in enumerate(cases.items()):
        ingest(inbox, *exchange(name, name, "A", time=n + 1, **rating))
        if work:
            inbox.review(next(inbox.feedback(Filters(session=name))).id, **work)

    def made(kind, skips=(("ignored", 1),), **filters):
        return rows(inbox, kind, skips=skips, **filters)

    teams = dict.fromkeys(("overruled", "bettered", "liked"), "Team's")
    all_better = teams | {"corrected": "Rater's"}
    assert dict(text(r["prompt"] + r["chosen"]) for r in made("dpo")) == all_better
    assert dict(text(r["messages"]) for r in made("sft")) == all_better | {"right": "A"}
    assert dict(text(r["messages"]) for r in made("sft", reviewed=True)) == teams | {"right": "A"}
    assert {text(r["prompt"])[0]: r["expected"] for r in made("eval")} == all_better | {
        "resolved": None
    }
    labels = {text(r["prompt"])[0]: r["label"] for r in made("kto")}
    assert {name for name in labels if labels[name]} == {"right"}
    assert text(made("sft", (), state="ignored")[0]["messages"]) == ["spam", "Buy pills"]
    assert len(made("jsonl", ())) == len(cases)


@sqlite_only
def test_a_text_that_only_repeats_the_answer_is_no_better_one(inbox):
    ingest(inbox, *exchange("same", "same", "A\nB\n", correction="A\r\nB"))
    ingest(inbox, *exchange("upheld", "upheld", " A\nB\n"))
    inbox.review(next(inbox.feedback(Filters(session="upheld"))).id, better_answer="A\nB")
    assert rows(inbox, "dpo") == []
    assert [text(r["messages"]) for r in rows(inbox, "sft")] == [["upheld", " A\nB\n"]]
    assert [(*text(r["prompt"]), r["expected"]) for r in rows(inbox, "eval")] == [("same", None)]


@sqlite_only
def test_a_pair_repeats_no_correction_and_chooses_no_overruled_answer(host, inbox):
    session = host.sessions.create("s")
    session.feedback.put(session.sync(chat("Q", "Bad"))[-1].id, "negative", correction="Good")
    for answer in ("Good", "Flattering"):
        session.feedback.put(session.sync(chat("Q", answer))[-1].id, "positive")
    host.flush()

    def preferences():
        return sorted(text(r["chosen"] + r["rejected"]) for r in rows(inbox, "dpo"))

    assert preferences() == [["Flattering", "Bad"], ["Good", "Bad"]]
    flattering = session.messages()[-1].id
    [item] = (one for one in inbox.feedback() if one.message_id == flattering)
    inbox.review(item.id, better_answer="Good")
    assert preferences() == [["Good", "Bad"], ["Good", "Flattering"]]


def test_the_teams_work_is_in_jsonl_and_is_text_in_csv(inbox):
    ingest(inbox, *exchange("s"))
    [item] = inbox.feedback()
    inbox.review(item.id, by="ann", comment="First")
    work = {"labels": ["=label"], "assignee": "@bob", "better_answer": "=1+1"}
    inbox.review(item.id, by="bob", comment="-2", **work)
    [row] = rows(inbox, "jsonl")
    assert (row["labels"], row["assignee"], row["betterAnswer"]) == tuple(work.values())
    assert [(c["by"], c["text"]) for c in row["comments"]] == [("ann", "First"), ("bob", "-2")]
    table = io.StringIO(b"".join(inbox.export("csv")).decode("utf-8-sig"), newline="")
    [cells] = csv.DictReader(table)
    assert [cells[name] for name in ("assignee", "betterAnswer", "comment")] == [
        *("'@bob", "'=1+1", "'-2")
    ]
    assert [json.loads(cells[name]) for name in ("labels", "comments")] == [
        *(row["labels"], row["comments"])
    ]
    assert (cells["id"], cells["version"]) == (item.id, row["version"])


@sqlite_only
def test_a_case_keeps_its_id_through_an_edit(inbox):
    stated = facts(model="m", app={"name": "shop", "version": "2"}, metadata={"arm": "B"})
    ingest(inbox, *exchange("s", note="No.", category="other", extra=stated))
    ingest(inbox, *exchange("liked", rating="positive"))
    [item] = inbox.feedback(Filters(rating="negative"))
    inbox.review(item.id, labels=["tone"], better_answer="Since.")
    about = {"model": "m", "app": "shop", "appVersion": "2", "metadata": {"arm": "B"}}
    assert rows(inbox, "eval") == [
        {
            "id": item.id,
            "version": "v2",
            "prompt": chat("Why?"),
            "tools": None,
            "badAnswer": "Because.",
            "badToolCalls": None,
            "expected": "Since.",
            "note": "No.",
            "category": "other",
            "labels": ["tone"],
            "sources": None,
            "facts": about | {"usage": None},
            "lacksContext": False,
        }
    ]
    ingest(inbox, put(3, 1, note="Edited."))
    assert [(r["id"], r["note"]) for r in rows(inbox, "eval")] == [(item.id, "Edited.")]


def test_each_row_has_the_tools_that_its_answer_had(open_host, inbox, tmp_path):
    host = open_host(redact=[Rule("hush", lambda r: None if "hush" in str(r.data) else r)])
    session, history = host.sessions.create("s"), []
    for name, tools in {"none": None, "first": TOOLS, "again": TOOLS}.items():
        history += chat(name, f"on {name}")
        answer = session.sync(history, tools=tools)[-1]
        session.feedback.put(answer.id, "negative", correction=name)
    for name, tools, share in (("turn", TOOLS, "turn"), ("held", [{"name": "hush"}], "session")):
        other = host.sessions.create(name)
        other.feedback.put(other.sync(chat(name, "A"), tools=tools)[-1].id, "positive", share=share)
    host.flush()
    for kind in ("kto", "dpo", "sft", "eval", "jsonl"):
        assert [r.get("tools") for r in rows(inbox, kind, session="s")] == [None, COLUMN, COLUMN]
    assert not rows(inbox, "kto", rating="positive", skips={"turn": 1, "incomplete": 1})
    [row] = rows(inbox, "kto", session="turn", turns=True)
    assert (row["lacksContext"], "tools" in row) == (True, False)


@sqlite_only
def test_an_answer_whose_tools_are_not_here_makes_no_row(host, inbox):
    session = host.sessions.create("s")
    answer = session.sync(chat("Q", "A"), tools=TOOLS)[-1]
    session.fork(through_seq=answer.seq).feedback.put(answer.id, "positive")
    session.feedback.put(answer.id, "positive")
    host.flush()
    assert [r["tools"] for r in rows(inbox, "sft", skips={"incomplete": 1})] == [COLUMN]
    session.sharing.revoke()
    session.clear()
    session.feedback.put(session.sync(chat("R", "B"), tools=TOOLS)[-1].id, "positive")
    host.flush()
    assert rows(inbox, "sft", skips={"incomplete": 2}) == []
    assert [r["lacksContext"] for r in rows(inbox, "jsonl")] == [True, True]


@sqlite_only
def test_a_single_turn_with_a_message_left_out_makes_no_row(host, inbox):
    for name, at in {"question": 1, "call": 2, "result": 3, "nothing": None}.items():
        session = host.sessions.create(name)
        turns = [("system", "S"), ("user", "Q"), ("assistant", [call({})]), ("tool", [RESULT])]
        ids = [session.add_message(*turn).id for turn in turns]
        answer = session.add_message("assistant", name)
        session.feedback.put(answer.id, "positive", share="turn", omit=[ids[at]] if at else [])
    host.flush()
    [row] = rows(inbox, "sft", turns=True, skips={"incomplete": 3})
    assert text(row["messages"]) == ["Q", "", "ok", "nothing"]


@sqlite_only
@pytest.mark.parametrize("tools", [COLUMN, json.dumps(TOOLS)], ids=["openai", "as-text"])
def test_an_imported_request_brings_its_tools(host, inbox, tmp_path, tools):
    (tmp_path / "a.json").write_text(json.dumps({"messages": chat("Q", "A"), "tools": tools}))
    list(import_path(host, tmp_path / "a.json"))
    [session] = host.sessions.list()
    session.feedback.put(session.messages()[-1].id, "positive")
    host.flush()
    assert rows(inbox, "sft")[0]["tools"] == COLUMN


def test_single_turns_come_on_request_and_are_marked(host, inbox):
    session, start = host.sessions.create("s"), [said("system", "S"), *chat("Secret", "Yes")]
    for answer, rating in (("Bad", "negative"), ("Good", "positive")):
        last = session.sync([*start, *chat("Go on", answer)])[-1]
        session.feedback.put(last.id, rating, share="turn")
    last = session.sync([*start, *chat("Go on", "Good", "Go on", "Elsewhere")])[-1]
    session.feedback.put(last.id, "negative", share="turn")
    whole = host.sessions.create("whole")
    whole.feedback.put(whole.sync(chat("Q", "A"))[-1].id, "positive", share="turn")
    bare = host.sessions.create("bare")
    bare.feedback.put(bare.sync(chat("Q", "A"))[-1].id, "positive", share="feedback")
    host.flush()

    [row] = rows(inbox, "kto", skips={"turn": 3, "rating-only": 1})
    assert "lacksContext" not in row
    made = rows(inbox, "kto", turns=True, skips={"rating-only": 1})
    assert sorted((*text(r["prompt"] + r["completion"]), r["lacksContext"]) for r in made) == [
        *(("Go on", answer, True) for answer in ("Bad", "Elsewhere", "Good")),
        ("Q", "A", False),
    ]
    [pair] = rows(inbox, "dpo", turns=True, session="s")
    assert (text(pair["chosen"] + pair["rejected"]), pair["lacksContext"]) == (
        ["Good", "Bad"],
        True,
    )


@sqlite_only
def test_the_command_and_the_page_say_how_to_get_what_is_skipped(inbox, client, cli, database):
    ingest(inbox, message(2, "user", "Q"), message(3, "assistant", "A"))
    ingest(inbox, put(4, 3, shares=[2, 4], share="turn"), put(2, 1, session="late"))
    told = cli("inbox", "export", "--format", "kto", "--database", database).stderr
    assert "Wrote 0 rows. Skipped 2 ratings" in told
    assert "1 shared with one turn, and no earlier context. Add --turns" in told
    assert "1 whose conversation has not all arrived. Export again" in told
    client.headers["Authorization"] = "Bearer reviewer-token"
    assert "1 rating shared with one turn" in client.get("/export").text
    page = client.get("/export?turns=true&reviewed=false").text
    assert "shared with one turn" not in page
    assert "/export/kto?turns=true&amp;reviewed=false" in page
    assert client.get("/export/kto?turns=true&reviewed=false").json()["lacksContext"]


def load(path, **options):
    import datasets

    cache = str(path.parent / "cache")
    return list(datasets.Dataset.from_json(str(path), cache_dir=cache, **options))


@sqlite_only
def test_a_key_that_first_comes_late_is_moved_to_where_a_loader_looks(inbox, tmp_path, monkeypatch):
    """At a five-hundredth of the size. `make interop-datasets` has it in full."""
    monkeypatch.setattr(ordering, "WINDOW_BYTES", 20_000)
    monkeypatch.setattr(ordering, "HEAD_BYTES", 5_000)
    monkeypatch.setattr(ordering, "_CANDIDATES", 3)
    fill_with_late_shapes(inbox, 3_000, 10)
    ingest(inbox, *(put(2, 1, session=f"skipped{t}", time=t, correction="B") for t in (1, 50)))
    for kind in ("jsonl", "kto", "dpo", "sft", "eval"):
        made = rows(inbox, kind, skips={} if kind == "jsonl" else {"not-arrived": 2})
        assert len({row["id"] for row in made}) == len(made) == (14 if kind == "jsonl" else 12)
        path = tmp_path / f"{kind}.jsonl"
        path.write_bytes(b"".join(whole := inbox.export(kind)))
        assert not whole.needs_chunksize
        loaded = load(path, chunksize=20_000)
        assert [{k: got[k] for k in row} for got, row in zip(loaded, made, strict=True)] == made

    monkeypatch.setattr(ordering, "WINDOW_BYTES", 10**6)
    in_order = [item.id for item in inbox.feedback()]
    assert [row["id"] for row in rows(inbox, "jsonl")] == in_order
    monkeypatch.setattr(export, "_SILENT_SECONDS", -1)
    chunks = list(inbox.export("jsonl"))
    assert chunks[0] == b"{"
    assert [json.loads(line)["id"] for line in b"".join(chunks).splitlines()] == in_order

    monkeypatch.setattr(ordering, "WINDOW_BYTES", 100)
    list(too_large := inbox.export("jsonl"))
    assert too_large.needs_chunksize
