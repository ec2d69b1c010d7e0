"""Gemini CLI's logs, and Qwen Code's."""

import json

import pytest

from tests.support.spellings import GEMINI_HEADER as HEADER
from tests.support.spellings import qwen

SNAPSHOT = "<state_snapshot>So far</state_snapshot>"


def said(words, **more):
    return {"id": words, "type": "user" if words[0] in "Q<" else "gemini", "content": words} | more


FIRST, SECOND = [said("Q1"), said("A1")], [said("Q2"), said("A2")]


def test_a_message_that_is_written_again_is_read_once_as_it_ended(load):
    call = {"id": "c", "name": "ls", "args": {}, "status": "error", "result": "No"}
    touched = {"$set": {"lastUpdated": "now", "summary": "A title"}}
    log = [HEADER, *FIRST, touched, said("A1", toolCalls=[call], model="g")]
    load(log[:4])
    run = load(log)
    assert (run.said, run.outcomes) == (
        [("user", "Q1"), ("assistant", "A1"), ("tool", "")],
        ["appended"],
    )
    assert run.parts("tool_call_response")[0]["isError"]
    assert (run.session.title, run.session.messages()[1].model) == ("A title", "g")


@pytest.mark.parametrize("undo", [{"$rewindTo": "Q2"}, {"$set": {"messages": FIRST}}])
def test_what_was_rewound_is_hidden(load, undo):
    load([HEADER, *FIRST, *SECOND])
    run = load([HEADER, *FIRST, *SECOND, undo, said("Q3")])
    assert (run.texts, run.outcomes) == ([["Q1", "A1", "Q3"]], ["appended"])


def test_a_type_in_another_case_is_read_and_an_unknown_one_is_a_warning(load):
    run = load(
        [HEADER, said("Q1", type=" User"), said("A1", type="GEMINI"), said("A2", type="new")]
    )
    assert (run.texts, [(p.level, p.line) for p in run.problems]) == (
        [["Q1", "A1"]],
        [("warning", 4)],
    )


def test_a_resumed_session_repeats_nothing(load):
    notice = {"id": "i", "type": "info", "content": "Update available"}
    run = load([HEADER, notice, *FIRST, {"$set": {"messages": FIRST}}, *SECOND])
    assert [event.type.partition("/")[0] for event in run.session.events()] == [
        *("gemini-cli", "user", "assistant", "user", "assistant")
    ]


@pytest.mark.parametrize(
    "tail", [SECOND, [message | {"id": f"{n}"} for n, message in enumerate(SECOND)]]
)
def test_a_compression_replaces_what_it_retells(load, tail):
    history = [said(SNAPSHOT), said("Got it. Thanks for the additional context!"), *tail]
    run = load([HEADER, *FIRST, *SECOND, {"$set": {"messages": history}}])
    assert [role for role, _ in run.said] == ["system", "system", "user", "assistant"]
    assert [run.texts[0][0], *run.texts[0][2:]] == [SNAPSHOT, "Q2", "A2"]


@pytest.mark.parametrize("shown", [{}, {"displayContent": [{"text": "Read @a.txt"}]}])
def test_context_and_attached_files_are_not_the_users(load, shown):
    parts = ["Read @a.txt", "\n--- Content from referenced files ---", "wages"]
    asked = said("Q", content=[{"text": words} for words in parts], **shown)
    run = load([HEADER, said("<session_context>Linux</session_context>"), asked])
    assert [role for role, _ in run.said] == ["system", "system", "user"]
    assert ("wages" in run.said[1][1], run.said[2][1]) == (True, "Read @a.txt")


def test_a_folder_gives_its_sessions_and_checkpoints_and_passes_its_prompt_list_over(
    load, tmp_path
):
    prompts = [{"sessionId": "gc", "messageId": 0, "type": "user", "message": "Q1"}]
    checkpoint = {"history": [{"role": "user", "parts": [{"text": "Saved"}]}]}
    for name, value in (
        ("logs", prompts),
        ("checkpoint-a", checkpoint),
        ("s", HEADER | {"messages": FIRST}),
    ):
        (tmp_path / f"{name}.json").write_text(json.dumps(value, indent=2))
    run = load(name=".")
    assert (run.texts, run.problems) == ([["Saved"], ["Q1", "A1"]], [])


def line(words, parent, **more):
    kind, role = ("user", "user") if words[0] == "Q" else ("assistant", "model")
    return qwen(words, parent, kind, message={"role": role, "parts": [{"text": words}]}, **more)


def event(subtype, parent, **payload):
    return qwen(subtype, parent, "system", subtype=subtype, systemPayload=payload)


LOG = [line("Q1", None), line("A1", "Q1", model="q"), line("Q2", "A1"), line("A2", "Q2")]


@pytest.mark.parametrize(
    ("ending", "shown"),
    [
        ([line("Q3", "A1")], ["Q1", "A1", "Q3"]),
        ([event("rewind", "A1")], ["Q1", "A1"]),
        ([event("rewind", None), line("Q3", "rewind")], ["Q3"]),
    ],
)
def test_qwen_code_shows_only_the_branch_that_was_kept(load, ending, shown):
    assert load([*LOG, *ending]).texts == [shown]


@pytest.mark.parametrize(
    ("first", "shown"), [(SNAPSHOT, [SNAPSHOT]), ("Q1", ["Q1", "A1", "Q2", "A2"])]
)
def test_only_a_qwen_compression_with_a_summary_replaces_the_history(load, first, shown):
    history = [{"role": "user", "parts": [{"text": first}]}]
    assert load([*LOG, event("chat_compression", "A2", compressedHistory=history)]).texts == [shown]


def test_qwen_codes_notices_titles_and_ratings(load):
    rated = event(
        "ui_telemetry", "A1", uiEvent={"event.name": "qwen-code.user_feedback", "rating": 1}
    )
    expanded = line("Q expanded", "A1", systemPayload={"displayText": "/review"})
    notice = line("Q done", "Q expanded", subtype="notification")
    run = load(
        [*LOG[:2], rated, expanded, notice, event("custom_title", "Q done", customTitle="T")]
    )
    assert run.said[2:] == [("system", "Q expanded"), ("user", "/review"), ("system", "Q done")]
    assert (run.session.title, run.session.messages()[1].model) == ("T", "q")
    assert "rating" not in json.dumps([event.data for event in run.session.events()])
