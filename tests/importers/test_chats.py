import json

import pytest

from tests.support.transcripts import chat, lines, text, tool_result, tool_use

HELLO = chat("Hi", "Hello")["messages"]
REPLY = {"choices": [{"message": HELLO[1]}]}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(HELLO),
        json.dumps([HELLO], indent=2),
        lines(HELLO),
        {"messages": json.dumps(HELLO)},
        {"custom_id": "1", "body": {"messages": HELLO}},
        {"request": {"messages": HELLO[:1]}, "response": REPLY},
        {"model": "m", "input": "Hi", "output": [{"type": "message"} | HELLO[1]]},
        {"data": [{"messages": HELLO}]},
        {"conversations": [{"role": "User", "content": "Hi"}, {"role": "GPT", "content": "Hello"}]},
        json.dumps([{"from": "Human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]),
        {
            "chat_messages": [
                {"sender": "human", "text": "Hi"},
                {"sender": "assistant", "text": "Hello"},
            ]
        },
    ],
)
def test_a_chat_is_found_however_it_is_wrapped(load, content):
    assert load(content).said == [("user", "Hi"), ("assistant", "Hello")]


def test_each_line_that_is_a_list_is_a_conversation(load):
    assert load([HELLO, chat("a", "b")["messages"]]).texts == [["Hi", "Hello"], ["a", "b"]]


def test_message_lines_are_split_where_their_conversation_id_changes(load):
    rows = [message | {"conversation_id": owner} for owner in "ab" for message in HELLO]
    assert [session.id for session in load(rows).sessions] == ["a", "b"]


def test_a_list_of_messages_stays_whole_when_only_some_look_anthropic(load):
    call = {"role": "assistant", "content": [tool_use("t")]}
    assert len(load(json.dumps([HELLO[0], call, HELLO[1]])).said) == 3


def test_a_bad_message_in_a_list_does_not_cut_it_in_two(load):
    run = load(json.dumps([HELLO[0], {"content": "whose?"}, HELLO[1]], indent=1))
    assert (run.results, [error.line for error in run.errors]) == ([], [6])


def test_times_models_titles_and_unknown_records_are_kept(load):
    value = chat("Hi", "Hello", id=7, title="Greeting", model="m1", created=1700000000, tools=[1])
    value["messages"][0]["timestamp"] = "2024-01-01 01:00:00+01:00"
    value["messages"].append({"type": "item_reference", "id": "x"})
    session = load(value).session
    question, answer = session.messages()
    assert (session.id, session.title, session.created_at) == ("7", "Greeting", 1700000000000)
    assert (question.time, question.model, answer.model) == (1704067200000, None, "m1")
    others = {e.type: e.data for e in session.events() if e.type.startswith("import/")}
    assert others["import/metadata"]["tools"] == [1]
    assert others["import/item_reference"]["id"] == "x"


def test_a_top_level_system_prompt_comes_first_and_results_are_not_the_users(load):
    messages = [
        {"role": "assistant", "content": [tool_use("t")]},
        {"role": "user", "content": [tool_result("t"), text("And?")]},
    ]
    run = load({"system": [text("Be brief.")], "messages": messages})
    assert run.results[0].format == "anthropic"
    assert run.said == [("system", "Be brief."), ("assistant", ""), ("tool", ""), ("user", "And?")]


def test_sharegpt_tool_roles_become_calls_and_blank_turns_are_dropped(load):
    turns = [
        ("human", "Weather?"),
        ("gpt", " \n"),
        ("function_call", json.dumps([{"name": n, "arguments": {"city": "Oslo"}} for n in "ab"])),
        ("observation", "cold"),
        ("function_call", "{not json"),
        ("gpt", "Cold."),
    ]
    run = load({"system": "S", "conversations": [{"from": f, "value": v} for f, v in turns]})
    assert [role for role, _ in run.said] == [
        "system",
        "user",
        "assistant",
        "tool",
        "assistant",
        "assistant",
    ]
    assert [call["arguments"] for call in run.parts("tool_call")] == [
        *[{"city": "Oslo"}] * 2,
        "{not json",
    ]


def test_text_under_an_unknown_key_is_refused_and_not_lost(load):
    (error,) = load({"messages": [{"role": "user", "text": "Hi"}]}).errors
    assert "'content'" in error.message


def test_repeated_message_ids_all_stay_rateable(load):
    session = load({"messages": [m | {"id": "same"} for m in HELLO * 2]}).session
    assert len({message.id for message in session.messages()}) == 4
    session.feedback.put(session.messages()[-1].id, "positive")


def test_the_format_can_be_named(load):
    assert load(chat("a"), format="Anthropic").results[0].format == "anthropic"
    assert "not in the format codex" in load(chat("a"), format="codex").errors[0].message


@pytest.mark.parametrize("name", ["thread_id", "chatId", "conversation_id"])
def test_rows_of_messages_go_to_their_own_conversations_even_when_interleaved(load, name):
    first, second = chat("Q1", "A1")["messages"], chat("Q2", "A2")["messages"]
    rows = [first[0] | {name: 1}, second[0] | {name: 2}, second[1] | {name: 2}]
    assert load(rows).texts == [["Q1"], ["Q2", "A2"]]
    run = load([*rows, first[1] | {name: 1}])
    assert (run.texts, run.outcomes) == ([["Q1", "A1"], ["Q2", "A2"]], ["appended", "unchanged"])


def test_text_outside_an_empty_content_is_refused_and_not_lost(load):
    run = load({"messages": [{"role": "user", "content": "", "utterance": "Hi"}, HELLO[1]]})
    assert (run.results, "must be in 'content'" in run.errors[0].message) == ([], True)


@pytest.mark.parametrize("response", ["Hello", {"status_code": 200, "body": REPLY}])
def test_a_plain_or_batch_response_is_the_last_answer(load, response):
    assert load(chat("Hi", response=response)).said == [("user", "Hi"), ("assistant", "Hello")]


def claude_ai(*links, **about):
    messages = [
        {"uuid": words, "parent_message_uuid": parent, "text": words}
        | {"sender": "human" if words[0] == "Q" else "assistant"}
        for words, parent in links
    ]
    return {"uuid": "c", "chat_messages": messages} | about


def test_a_claude_ai_export_gives_only_the_branch_on_show(load):
    links = [("Q", "root"), ("old", "Q"), ("new", "Q")]
    assert load(claude_ai(*links, uuid="d", current_leaf_message_uuid="old")).texts == [
        ["Q", "old"]
    ]
    load(claude_ai(*links[:2]))
    run = load(claude_ai(*links))
    assert (run.texts, run.outcomes) == ([["Q", "new"]], ["appended"])


@pytest.mark.parametrize("parent", ["root", "missing"])
def test_links_that_make_no_tree_drop_nothing(load, parent):
    assert load(claude_ai(("Q", "root"), ("A", parent))).texts == [["Q", "A"]]
