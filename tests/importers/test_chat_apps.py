"""Open WebUI's and LibreChat's exports."""

import json

import pytest

from tests.support.spellings import librechat_export, open_webui_chat
from tests.support.transcripts import text

QUESTION, ANSWER = {"role": "user", "content": "Q"}, {"role": "assistant", "content": "A"}
ASKED, ANSWERED = {"isCreatedByUser": True, "text": "Q"}, {"isCreatedByUser": False, "text": "A"}
GRIPE = {"rating": -1, "comment": "private gripe"}


def stored(run):
    return json.dumps([event.data for event in run.session.events()])


def regenerated(current):
    chat = open_webui_chat([QUESTION, ANSWER | {"content": "old", "timestamp": 1780000001}])
    tree = chat["chat"]["history"]
    tree["messages"]["new"] = ANSWER | {"parentId": "n0", "content": "new", "timestamp": 1780000002}
    tree["currentId"] = current
    return chat


@pytest.mark.parametrize(("current", "shown"), [("n1", "old"), ("new", "new"), (None, "new")])
def test_open_webui_gives_only_the_branch_on_show(load, current, shown):
    run = load(regenerated(current))
    assert (run.texts, len(run.session.events())) == ([["Q", shown]], 2)


def test_a_later_open_webui_export_that_shows_another_branch_is_appended(load):
    load(regenerated("n1"))
    run = load(regenerated("new"))
    assert (run.texts, run.outcomes) == ([["Q", "new"]], ["appended"])


def test_all_chats_one_chat_and_an_early_chat_are_read(load):
    chat = open_webui_chat([QUESTION, ANSWER], params={"system": "S"})
    early = {"id": "early", "chat": {"messages": [QUESTION, ANSWER]}}
    run = load(json.dumps([chat, chat["chat"] | {"id": "bare"}, {"chat": 1}, early]))
    assert run.texts == [["S", "Q", "A"], ["S", "Q", "A"], ["Q", "A"]]
    assert ([s.id for s in run.sessions], run.errors[0].item) == (["ow", "bare", "early"], 3)


@pytest.mark.parametrize("format", [None, "openai"])
def test_a_files_own_ratings_are_left_out_wherever_they_sit(load, format):
    messages = [QUESTION, ANSWER | {"annotation": GRIPE, "feedbackId": "gripe-1"}]
    chat = open_webui_chat(messages, messages_copy=messages)["chat"] | {"messages": messages}
    run = load(chat | {"meta": {"review": [GRIPE], "userRating": "gripe"}}, format=format)
    assert (run.texts, "gripe" in stored(run)) == ([["Q", "A"]], False)


def test_a_tools_schema_is_no_rating(load):
    tools = [{"parameters": {"properties": {"rating": {"type": "integer"}}}}]
    run = load({"messages": [QUESTION, {"type": "rating"} | GRIPE], "tools": tools})
    assert [event.data for event in run.session.events()][:-1] == [{"tools": tools}]


def test_open_webuis_files_sources_code_and_summaries_are_kept(load):
    files = [{"type": "image", "url": "data:image/png;base64,AAAA"}, {"id": "f", "name": "a.pdf"}]
    code = {"type": "open_webui:code_interpreter", "code": "1 + 1", "output": {"stdout": "2"}}
    sources = [{"source": {"name": "Web"}, "metadata": [{"source": "https://a.example"}]}]
    asked = {"role": "user", "content": "", "files": files, "contextSummary": "So far"}
    run = load(open_webui_chat([asked, ANSWER | {"output": [code], "sources": sources}]))
    kinds = [[part["type"] for part in message.parts] for message in run.session.messages()]
    assert kinds == [["compaction"], ["blob", "uri"], ["tool_call", "tool_call_response", "text"]]
    assert run.parts("text")[0]["citations"][0]["source"] == "https://a.example"


def test_the_files_id_names_the_answer_and_not_the_call_before_it(load):
    call = {"type": "tool_call", "tool_call": {"id": "c", "name": "f", "args": "", "output": "R"}}
    run = load(librechat_export([ASKED, ANSWERED | {"content": [call, text("A")]}]))
    assert [message.id == "n1" for message in run.session.messages()] == [False] * 3 + [True]


def branched():
    export = librechat_export([ASKED, ANSWERED | {"text": "old"}, ASKED | {"text": "more"}])
    new = ANSWERED | {"messageId": "new", "parentMessageId": "n0", "feedback": GRIPE}
    return export | {"messages": [*export["messages"], new], "branches": True}


def nested(messages, parent=None):
    children = [message for message in messages if message["parentMessageId"] == parent]
    return [child | {"children": nested(messages, child["messageId"])} for child in children]


@pytest.mark.parametrize("key", [None, "messagesTree", "messages"])
def test_librechat_gives_the_branch_that_it_opens_at_and_no_rating(load, key):
    export = branched()
    if key:
        export[key] = nested(export.pop("messages"))
    run = load(export)
    assert (run.texts, len(run.session.events()), "gripe" in stored(run)) == (
        [["Q", "A"]],
        2,
        False,
    )


def test_a_long_nested_librechat_export_is_read(load):
    export = librechat_export([ASKED, ANSWERED] * 100)
    assert len(load(export | {"messages": nested(export["messages"])}).said) == 200


def test_librechat_says_who_spoke_within_an_answer(load):
    content = [
        {"type": "summary", "content": [text("So far")]},
        {"type": "text", "text": {"value": "A"}},
        {"type": "steer", "steer": "Shorter"},
        {"type": "error", "error": "Quota"},
    ]
    asked = ASKED | {"text": "", "files": [{"filepath": "/a.png", "type": "image/png"}]}
    messages = [asked, ANSWERED | {"content": content}, ANSWERED | {"error": True, "text": "Down"}]
    run = load(librechat_export(messages, options={"promptPrefix": "S", "model": "m"}))
    assert run.said == [
        *[("system", "S"), ("user", ""), ("system", ""), ("assistant", "A")],
        *[("user", "Shorter"), ("system", "Quota"), ("system", "Down")],
    ]
    assert (run.parts("uri")[0]["modality"], run.session.messages()[3].model) == ("image", "m")


@pytest.mark.parametrize("mark", ["\ue202", "\\ue202"])
def test_librechats_citation_marks_become_citations(load, mark):
    search = {"turn": 0, "organic": [{"link": "https://a.example", "title": "Times"}]}
    said = f"\ue203At seven.\ue204 \ue200{mark}turn0search0{mark}turn3news1\ue201 Go."
    run = load(
        librechat_export(
            [ASKED, ANSWERED | {"text": said, "attachments": [{"web_search": search}]}]
        )
    )
    assert run.texts == [["Q", "At seven. Go."]]
    assert [cited["url"] for cited in run.parts("text")[1]["citations"]] == ["https://a.example"]


def test_a_message_with_its_text_elsewhere_is_refused(load):
    (error,) = load(librechat_export([{"isCreatedByUser": True, "words": "Q"}])).errors
    assert "'text'" in error.message
