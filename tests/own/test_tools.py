"""The tools that a model was offered: stored once, and shared like the system prompt."""

import asyncio
import json

import pytest

from sayso import AsyncSayso, InvalidInput
from sayso.server.visibility import spoken_page
from tests.support.chat import sqlite_bytes
from tests.support.receiver import Reply

SCHEMA = {"type": "object", "properties": {"type": {"type": "string", "enum": ["STRING"]}}}
GEMINI = {"type": "OBJECT", "properties": {"type": {"type": "STRING", "enum": ["STRING"]}}}
NAMED = {"name": "find_parcel", "description": "Asks the warehouse."}
FUNCTION = NAMED | {"parameters": SCHEMA}
TOOLS = [{"type": "function", "function": FUNCTION}]
OTHER = [{"name": "book_clinic"}]


def chat(*topics):
    roles = (("user", "Question"), ("assistant", "Answer"))
    return [{"role": r, "content": f"{what} on {topic}"} for topic in topics for r, what in roles]


def offered(events):
    return [event.data["tools"] for event in events if event.type == "tools/offered"]


def received_for_last_answer(receiver):
    answer = [r for r in receiver.records if r.type == "assistant/message"][-1]
    return offered(r for r in receiver.records if r.seq == answer.data["toolsSeq"])


@pytest.fixture
def session(sayso):
    return sayso.sessions.create("s")


@pytest.mark.parametrize(
    "tools",
    [
        TOOLS,
        [{"type": "function", "strict": True, **FUNCTION}, {"type": "mcp", "authorization": "k"}],
        [NAMED | {"input_schema": SCHEMA}, {"type": "web_search_20250305", "name": "web_search"}],
        [{"functionDeclarations": [NAMED | {"parameters": GEMINI}]}, {"googleSearch": {}}],
        [{"function_declarations": [NAMED | {"parameters_json_schema": SCHEMA}]}],
        [{"toolSpec": NAMED | {"inputSchema": {"json": SCHEMA}}}, {"cachePoint": {}}],
        (NAMED | {"inputSchema": SCHEMA},),
    ],
    ids=["chat", "responses", "anthropic", "gemini", "gemini-python", "bedrock", "mcp"],
)
def test_each_providers_shape_is_stored_as_one(session, tools):
    session.sync(chat("a"), tools=tools)
    assert offered(session.events()) == [[FUNCTION]]


@pytest.mark.parametrize(
    "tools",
    ["find", FUNCTION, [len], ["find"], [{"description": "d"}], [{"name": "f", "parameters": 1}]],
)
def test_what_is_no_definition_is_refused_and_nothing_is_stored(session, tools):
    with pytest.raises(InvalidInput, match=r"[Tt]ool"):
        session.sync(chat("a"), tools=tools)
    assert session.events() == []


def test_a_set_is_stored_once_through_turns_streaming_and_regeneration(session):
    for text in ("An", "Answer", "Answer on a", "Another"):
        session.sync([chat("a")[0], {"role": "assistant", "content": text}], tools=TOOLS)
    session.sync([*session.messages(), *chat("b")], tools=OTHER)
    session.sync([*session.messages(), *chat("c", "d")], tools=TOOLS)
    session.add_message("user", "More")
    session.add_message("assistant", "Yes", tools=TOOLS)
    session.sync([*session.messages(), *chat("e")])
    events = session.events()
    assert offered(events) == [[FUNCTION], OTHER]
    seqs = [m.tools_seq for m in session.messages() if m.role == "assistant"]
    had = [seq and events[seq].data["tools"] for seq in seqs]
    assert had == [[FUNCTION], OTHER, [FUNCTION], [FUNCTION], [FUNCTION], None]


def test_they_leave_only_with_the_whole_session(sayso, session, receiver):
    session.sync(chat("a"), tools=TOOLS)
    answer = session.sync([chat("a")[0], chat("again")[1]], tools=TOOLS)[-1]
    for share in ("feedback", "turn"):
        assert not offered(session.sharing.preview(message_id=answer.id, share=share).records)
        session.feedback.put(answer.id, "negative", share=share, rater=share)
    session.feedback.record("Slow.", share="turn")
    assert sayso.flush(5)
    assert b"Answer on again" in receiver.raw
    assert b"find_parcel" not in receiver.raw
    session.feedback.put(answer.id, "negative")
    assert sayso.flush(5)
    assert received_for_last_answer(receiver) == [[FUNCTION]]


def test_rules_and_masks_apply_and_the_preview_is_what_leaves(sayso, session, receiver):
    login = {"type": "object", "properties": {"password": {"type": "string"}}}
    tools = [{"name": "f", "description": "Mails ann@corp.io about Bluebird", "parameters": login}]
    answer = session.sync(chat("a"), tools=tools)[-1]
    preview = session.sharing.preview(message_id=answer.id, mask=["bluebird"])
    session.feedback.put(answer.id, "negative", mask=["bluebird"])
    assert sayso.flush(5)
    left = [tools[0] | {"description": "Mails [REDACTED:email] about [REDACTED:masked]"}]
    assert offered(preview.records) == offered(receiver.records) == [left]
    for_browser = spoken_page(list(preview.records))
    assert [record["kind"] for record in for_browser["unshown"]] == ["instructions"]
    assert "Mails" not in json.dumps(for_browser)


@pytest.mark.parametrize("earlier", [("a", "edited"), ("a",), ()], ids=["edit", "rewind", "clear"])
@pytest.mark.parametrize("now", [TOOLS, OTHER], ids=["other-tools", "same-tools"])
def test_they_go_home_with_a_turn_that_is_taken_back(sayso, session, receiver, earlier, now):
    session.sync(chat("a"))
    session.sync(chat("a", "illness"), tools=OTHER)
    session.sync(chat(*earlier), tools=now)
    answer = session.sync(chat(*earlier, "last"), tools=now)[-1]
    session.feedback.put(answer.id, "negative")
    assert sayso.flush(5)
    assert received_for_last_answer(receiver) == [OTHER if now is OTHER else [FUNCTION]]
    assert receiver.raw.count(b"book_clinic") == (now is OTHER)


@pytest.mark.parametrize("share", ["turn", "session"])
def test_a_rating_of_an_answer_that_was_taken_back_has_its_tools_alone(
    sayso, session, receiver, share
):
    session.sync(chat("a"))
    rated = session.sync(chat("a", "b"), tools=TOOLS)[-1]
    session.sync([*chat("a", "b")[:-1], chat("again")[1]], tools=OTHER)
    session.sync(chat("a", "edited"))
    preview = session.sharing.preview(message_id=rated.id, share=share)
    session.feedback.put(rated.id, "negative", share=share)
    assert sayso.flush(5)
    assert b"Answer on b" in receiver.raw
    agreed = [[FUNCTION]] if share == "session" else []
    assert offered(preview.records) == offered(receiver.records) == agreed


def test_revoked_tools_stay_home_when_they_are_given_again(sayso, session, receiver):
    session.feedback.put(session.sync(chat("a"), tools=TOOLS)[-1].id, "negative")
    assert sayso.flush(5)
    session.sharing.revoke()
    for again in (session, session.fork()):
        again.feedback.put(again.sync(chat(again.id), tools=TOOLS + OTHER)[-1].id, "negative")
    assert sayso.flush(5)
    assert f"Answer on {again.id}".encode() in receiver.raw
    assert receiver.raw.count(b"find_parcel") == 1


def test_with_history_their_text_is_held_only_for_a_grant(open_sayso, chats, receiver, database):
    chats["c1"][1]["sayso"] = {"tools": TOOLS}
    sayso = open_sayso(history=chats.__getitem__)
    session = sayso.sessions.get_or_create("c1")
    assert offered(session.sharing.preview(message_id="m2").records) == [[FUNCTION]]
    session.feedback.put("m2", "negative", share="turn", rater="a")
    assert b"find_parcel" not in sqlite_bytes(database)
    receiver.answer = lambda request: Reply(500)
    session.feedback.put("m2", "negative")
    assert not sayso.flush(5)
    assert b"find_parcel" in sqlite_bytes(database)
    receiver.answer = lambda request: None
    assert sayso.flush(5)
    assert received_for_last_answer(receiver) == [[FUNCTION]]
    sayso.close()
    assert b"find_parcel" not in sqlite_bytes(database)


def test_with_history_changed_tools_cost_no_rating_and_send_no_stand_in(
    open_sayso, chats, receiver
):
    chats["c1"][1]["sayso"] = {"tools": TOOLS}
    sayso = open_sayso(history=chats.__getitem__)
    session = sayso.sessions.get_or_create("c1")
    session.feedback.put("m2", "positive", share="none")
    session.sharing.preview(message_id="m2")
    chats["c1"][1]["sayso"] = {"tools": OTHER}
    chats["c1"] += [chat("b")[0], chat("b")[1] | {"id": "m4", "sayso": {"tools": OTHER}}]
    session.feedback.put("m4", "negative")
    assert sayso.flush(5)
    assert offered(receiver.records) == received_for_last_answer(receiver) == [OTHER]
    assert b"digest" not in receiver.raw
    assert session.feedback.get("m2").rating == "positive"


def test_a_fork_that_ends_before_its_tools_records_them_again(session):
    answer = session.sync(chat("a"), tools=TOOLS)[-1]
    fork = session.fork(through_seq=answer.seq)
    later = fork.sync(chat("a", "b"), tools=TOOLS)[-1]
    assert fork.events()[later.tools_seq].data["tools"] == [FUNCTION]


def test_the_async_api_takes_them(database):
    async def main():
        async with AsyncSayso(database) as sayso:
            session = await sayso.sessions.create("s")
            await session.sync(chat("a"), tools=TOOLS)
            return await session.events()

    assert offered(asyncio.run(main())) == [[FUNCTION]]
