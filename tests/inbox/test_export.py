"""Datasets."""

import csv
import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso import Rule
from sayso.inbox import Filters, Gap
from tests.inbox.sending import bare, exchange, message, put, record

sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def rows(inbox, kind, *, skipped=0, **filters):
    export = inbox.export(kind, Filters(**filters))
    lines = [json.loads(line) for line in b"".join(export).splitlines()]
    assert (export.rows, export.skipped) == (len(lines), skipped)
    assert all(line.pop("id") and line.pop("version") for line in lines)
    return lines


def ask(session, question, answer):
    session.add_message("user", question)
    return session.add_message("assistant", answer, model="m")


def test_each_format_has_the_prompt_and_never_later_turns(host, inbox):
    session = host.sessions.create("s")
    good, bad = ask(session, "Q1", "A1"), ask(session, "Q2", "A2")
    withdrawn = ask(session, "Q3", "A3")
    session.feedback.put(good.id, "positive")
    session.feedback.put(bad.id, "negative", note="No.", category="other", correction="Right.")
    item = session.feedback.put(withdrawn.id, "positive")
    host.flush()
    session.feedback.delete(withdrawn.id, if_version=item.version)
    session.feedback.record("Slow.")
    host.flush()

    first = [user("Q1"), assistant("A1")]
    prompt = [*first, user("Q2")]
    assert rows(inbox, "kto") == [
        {"prompt": first[:1], "completion": first[1:], "label": True},
        {"prompt": prompt, "completion": [assistant("A2")], "label": False},
    ]
    assert rows(inbox, "dpo") == [
        {"prompt": prompt, "chosen": [assistant("Right.")], "rejected": [assistant("A2")]}
    ]
    assert rows(inbox, "sft") == [{"messages": first}, {"messages": [*prompt, assistant("Right.")]}]
    _, corrected, remark = rows(inbox, "jsonl")
    assert (
        corrected.items()
        >= {
            "sessionId": "s",
            "lifecycleId": session.lifecycle_id,
            "messageId": bad.id,
            "rating": "negative",
            "note": "No.",
            "category": "other",
            "correction": "Right.",
            "model": "m",
            "complete": True,
            "messages": [*prompt, assistant("A2")],
        }.items()
    )
    assert (remark["rating"], remark["note"], len(remark["messages"])) == (None, "Slow.", 6)
    assert len(rows(inbox, "kto", rating="positive")) == 1


def test_a_regenerated_answer_makes_one_pair(host, inbox):
    session = host.sessions.create("s")
    first = ask(session, "Q", "Bad")
    for rater in ("ann", "bob"):
        session.feedback.put(first.id, "negative", rater=rater)
    session.add_message("assistant", "", replaces=(first.seq, first.seq))
    session.feedback.put(session.add_message("assistant", "Good").id, "positive")
    host.flush()
    assert rows(inbox, "dpo") == [
        {"prompt": [user("Q")], "chosen": [assistant("Good")], "rejected": [assistant("Bad")]}
    ]


def test_forks_make_pairs_and_strangers_and_other_prompts_do_not(host, inbox):
    parent = host.sessions.create("parent")
    parent.add_message("system", "S")
    parent.feedback.put(ask(parent, "Q", "Bad").id, "negative")
    grandchild = parent.fork("unshared", through_seq=1).fork("grandchild")
    grandchild.feedback.put(grandchild.add_message("assistant", "Good").id, "positive")
    for name, question in (("asked-again", "Q"), ("edited", "Another")):
        fork = parent.fork(name, through_seq=0)
        fork.feedback.put(ask(fork, question, name).id, "positive")
    same_answer = parent.fork("same-answer")
    same_answer.feedback.put(parent.messages()[-1].id, "positive")
    stranger = host.sessions.create("stranger")
    stranger.add_message("system", "S")
    stranger.feedback.put(ask(stranger, "Q", "stranger").id, "positive")
    host.flush()
    pairs = [(r["chosen"][0]["content"], r["rejected"][0]["content"]) for r in rows(inbox, "dpo")]
    assert sorted(pairs) == [("Good", "Bad"), ("asked-again", "Bad")]
    assert len(rows(inbox, "kto")) == 6


def test_training_formats_skip_and_count_what_lacks_its_context(open_host, inbox):
    host = open_host(redact=[Rule("hush", lambda r: None if "hush" in str(r.data) else r)])
    for case in ("whole", "turn", "feedback", "withheld", "revoked", "cleared"):
        session = host.sessions.create(case)
        earlier = ask(session, "hush" if case == "withheld" else "Earlier", "A1")
        if case in ("revoked", "cleared"):
            session.feedback.record("First.")
            host.flush()
            session.sharing.revoke() if case == "revoked" else session.clear()
        share = case if case in ("turn", "feedback") else "session"
        session.feedback.put(ask(session, case, "A2").id, "positive", share=share)
    host.flush()
    assert sorted((row["prompt"] for row in rows(inbox, "kto", skipped=4)), key=len) == [
        [user("cleared")],
        [user("Earlier"), assistant(earlier.text), user("whole")],
    ]
    assert len(rows(inbox, "sft", skipped=4)) == 2
    assert rows(inbox, "dpo", skipped=4) == []
    shared = {r["sessionId"]: r["messages"] for r in rows(inbox, "jsonl", rating="positive")}
    assert (shared["turn"], shared["feedback"]) == ([user("turn"), assistant("A2")], [])


@sqlite_only
def test_a_prompt_is_what_the_hosts_model_saw_under_any_replacements(host, inbox):
    names = (f"s{number}" for number in range(10_000))
    step = st.none() | st.tuples(st.integers(0, 12), st.integers(0, 5), st.booleans())
    outcomes = set()

    @settings(max_examples=40)
    @given(st.lists(step, max_size=12))
    def check(steps):
        session = host.sessions.create(next(names))
        session.add_message("user", "start")
        for seq, replacement in enumerate(steps, 1):
            if replacement is None:
                session.add_message("user", f"text {seq}")
            else:
                first, width, only_hides = replacement
                span = first % seq, min(first % seq + width, seq - 1)
                session.add_message("user", "" if only_hides else f"sum {seq}", replaces=span)
        session.add_message("user", "end")
        seen = [user(one.text) for one in session.messages()]
        session.feedback.record("So far.")
        host.flush()
        windows = (inbox.conversation(session.id, around=e.seq, size=1) for e in session.events())
        messages = [m for w in windows for m in w.entries if not isinstance(m, Gap)]
        # A summary of a question that was taken back stays home, and the prompt is then lost.
        is_whole = {one["content"] for one in seen} <= {m.text for m in messages}
        outcomes.add(is_whole)
        if is_whole:
            shown = {m.text for m in messages if m.text and not m.hidden}
            assert shown == {one["content"] for one in seen}
        reply = session.add_message("assistant", "A")
        session.add_message("user", "later summary", replaces=(0, reply.seq))
        session.feedback.put(reply.id, "negative")
        host.flush()
        exported = rows(inbox, "eval", session=session.id, skipped=int(not is_whole))
        assert [row["prompt"] for row in exported] == [seen] * is_whole

    check()
    assert True in outcomes


@sqlite_only
def test_a_prompt_is_the_history_that_was_synced(host, inbox):
    names = (f"s{number}" for number in range(10_000))
    edit = st.tuples(st.sampled_from(["insert", "insert", "change", "drop"]), st.integers(0, 9))

    @settings(max_examples=40)
    @given(st.lists(st.lists(edit, max_size=3), min_size=1, max_size=4))
    def check(turns):
        session = host.sessions.create(next(names))
        history, prompts = [user("Q"), assistant("A")], []
        session.sync(history)
        for turn, edits in enumerate(turns):
            for number, (action, place) in enumerate(edits):
                at = place % len(history)
                added = [{"role": "system", "content": f"S{turn}.{number}"}]
                if action == "insert":
                    history[at:at] = added
                elif history[at]["role"] == "system":
                    history[at : at + 1] = added if action == "change" else []
            prompts.append([*history, user(f"Q{turn}")])
            history = [*prompts[-1], assistant(f"A{turn}")]
            session.feedback.put(session.sync(history)[-1].id, "negative")
        host.flush()
        exported = rows(inbox, "eval", session=session.id)
        exported.sort(key=lambda row: row["badAnswer"])
        assert [row["prompt"] for row in exported] == prompts

    check()


def test_a_late_system_prompt_stands_where_the_model_saw_it(host, inbox, client, cli, database):
    session = host.sessions.create("s")
    session.sync([user("Q1"), assistant("A1")])
    history = [{"role": "system", "content": "S"}, user("Q1"), assistant("A1"), user("Q2")]
    session.feedback.put(session.sync([*history, assistant("A2")])[-1].id, "positive")
    host.flush()
    assert [row["prompt"] for row in rows(inbox, "kto")] == [history]
    page = client.get("/session?id=s", headers={"Authorization": "Bearer reviewer-token"})
    for shown in (page.text, cli("inbox", "show", "s", "--database", database).stdout):
        assert shown.lower().count("inserted earlier in the chat") == 1


@pytest.mark.parametrize(
    ("ends", "prompt"),
    [((4, 2), ["t6", "t3", "t5"]), ((4, 5), ["t6"]), ((4, 4), ["t6", "t2", "t3", "t5"])],
)
def test_a_summary_of_a_summary_by_deepseek_harness_hides_all_that_it_covers(
    send, inbox, ends, prompt
):
    def event(seq, start=None, end=None):
        whole = {"data": {"id": f"m{seq}", "content": f"t{seq}"}}
        if start is not None:
            whole["surfaceOp"] = {"op": "replace", "startSeq": start, "endSeq": end}
        return record(seq, "user/message", None, extra={"content": json.dumps(whole)})

    send(event(6, *ends), message(7, "assistant", "A"), put(8, 7))
    send(*map(event, (0, 1, 2, 3, 5)), event(4, 0, 1))
    assert [row["prompt"] for row in rows(inbox, "eval")] == [list(map(user, prompt))]
    shown = {entry.text for entry in inbox.conversation("s").entries if not entry.hidden}
    assert shown == {*prompt, "A"}


def test_a_cleared_chat_is_in_no_later_ratings_messages(host, inbox):
    session = host.sessions.create("s")
    session.feedback.put(ask(session, "Cleared", "A1").id, "positive")
    host.flush()
    session.clear()
    reply = ask(session, "Q", "A2")
    for share in ("session", "turn", "feedback"):
        session.feedback.put(reply.id, "negative", rater=share, share=share)
    host.flush()
    exported = [row["messages"] for row in rows(inbox, "jsonl", rating="negative")]
    assert exported == [[user("Q"), assistant("A2")]] * 3


def test_a_number_too_large_for_a_float_is_read_as_its_text(send, inbox):
    call = '{"type": "tool_call", "id": "c", "name": "f", "arguments": {"n": 1e999, "x": 0.5}}'
    body = f'{{"id": "m1", "parts": [{call}]}}'
    send(message(0, "user", "Q"), record(1, "assistant/message", None, body=body), put(2, 1))
    [row] = rows(inbox, "kto")
    arguments = {"n": "1e999", "x": 0.5}
    assert row["completion"][0]["tool_calls"][0]["function"]["arguments"] == arguments
    assert list(inbox.events("s"))[1].data["parts"][0]["arguments"] == arguments


def test_csv_opens_in_a_spreadsheet_and_runs_nothing(send, inbox):
    notes = ["=1+1", "+x", "-x", "@x", " =x", "\t=x", 'a,"b"\nc 中', "😀" * 20_000]
    send(*(r for n, note in enumerate(notes) for r in exchange(f"={n}", note=note, time=n + 1)))
    data = b"".join(inbox.export("csv"))
    assert data.startswith(b"\xef\xbb\xbf")
    table = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert [row["note"] for row in table[:7]] == [*(f"'{note}" for note in notes[:6]), notes[6]]
    assert len(table[7]["note"].encode("utf-16-le")) // 2 <= 32_767
    assert (table[0]["sessionId"], table[0]["answer"]) == ("'=0", "Because.")


def test_what_is_revoked_during_an_export_is_left_out_and_not_cut_short(send, inbox):
    send(*exchange("a", "x" * 200_000, time=1), *exchange("b", note="revoked", time=2))
    chunks = iter(inbox.export("jsonl"))
    start = next(chunks)
    send(bare(3, "revoke", {}, session="a"), bare(3, "revoke", {}, session="b"))
    [row] = map(json.loads, (start + b"".join(chunks)).splitlines())
    assert row["messages"] == [user("x" * 200_000), assistant("Because.")]


@sqlite_only
def test_one_vast_row_is_never_held_in_memory(send, inbox):
    for start in range(0, 600, 100):
        send(*(message(seq, "user", "x" * 100_000) for seq in range(start, start + 100)))
    send(message(600, "assistant", "A"), put(601, 600))
    tracemalloc.start()
    size = sum(map(len, inbox.export("kto")))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20_000_000 < 60_000_000 < size
    assert rows(inbox, "kto")[0]["prompt"] == [user("\n\n".join(["x" * 100_000] * 600))]


@sqlite_only
def test_hugging_face_datasets_loads_every_format(host, inbox, tmp_path):
    import datasets

    plain = host.sessions.create("plain")
    plain.feedback.put(ask(plain, "Q", "A").id, "negative", correction="B")
    for name, arguments in (("weather", {"at": "Oslo"}), ("clock", {"at": 3, "zone": "UTC"})):
        session = host.sessions.create(name)
        picture = {"type": "uri", "modality": "image", "uri": "https://example.com/a.png"}
        session.add_message("user", [{"type": "text", "content": "Q"}, picture])
        call = {"type": "tool_call", "id": "c", "name": name, "arguments": arguments}
        session.add_message("assistant", [call])
        session.add_message("tool", [{"type": "tool_call_response", "id": "c", "response": "ok"}])
        session.feedback.put(session.add_message("assistant", "A").id, "negative", correction="B")
    host.flush()

    for kind, column in {
        "jsonl": "messages",
        "kto": "prompt",
        "dpo": "prompt",
        "sft": "messages",
    }.items():
        path = tmp_path / f"{kind}.jsonl"
        with path.open("wb") as file:
            inbox.export(kind).write(file)
        loaded = datasets.Dataset.from_json(str(path), cache_dir=str(tmp_path / "cache"))
        assert loaded[0][column][0]["content"] == "Q"
        calling = loaded[2][column][1]
        given = calling["tool_calls"][0]["function"]["arguments"]
        assert (json.loads(given) if kind == "jsonl" else given) == arguments
        assert calling["content"] == (None if kind == "jsonl" else "")
    (tmp_path / "f.csv").write_bytes(b"".join(inbox.export("csv")))
    table = datasets.Dataset.from_csv(str(tmp_path / "f.csv"), cache_dir=str(tmp_path / "cache"))
    assert list(table["correction"]) == ["B"] * 3
