"""The terminal dialog, as a person meets it."""

import json
import os
import shutil
import threading

import pytest

from tests.support.chat import exchange, run_script
from tests.support.receiver import Reply
from tests.support.requirements import missing
from tests.support.terminal import CTRL_C, CTRL_D, Terminal

AGENT = """
import json, signal, sys
from pathlib import Path
from sayso import Sayso
from sayso.terminal import ask_feedback

def load_chat(session_id):
    return json.loads(Path("chats.json").read_text())[session_id]

signal.signal(signal.SIGINT, lambda *_: print("the agent's own handler"))
sayso = Sayso(history=load_chat if Path("chats.json").exists() else None, background=False)
while True:
    name, options = json.loads(input("agent> "))
    print("returned", type(ask_feedback(sayso.sessions.get(name), **options)).__name__)
"""
ASYNC_AGENT = """
import asyncio, json
from pathlib import Path
from sayso import AsyncSayso
from sayso.terminal import ask_feedback_async

async def main():
    loop = asyncio.get_running_loop()

    async def load_chat(session_id):
        assert asyncio.get_running_loop() is loop
        return json.loads(Path("chats.json").read_text())[session_id]

    async with AsyncSayso(history=load_chat) as sayso:
        session = await sayso.sessions.get("c1")
        for _ in range(2):
            print("returned", type(await ask_feedback_async(session)).__name__)

asyncio.run(main())
"""
TO_THE_PREVIEW = [
    ("Rating: ", "2"),
    ("skips): ", "1"),
    ("> ", "Wrong depot."),
    ("> ", ""),
    ("Share [", ""),
]


@pytest.fixture
def start(database, receiver, tmp_path):
    def start(*arguments, rows=200, **variables):
        env = os.environ | {"SAYSO_DATABASE": database, "SAYSO_ENDPOINT": receiver.url}
        env.pop("PAGER", None)
        arguments = arguments or ("-c", AGENT)
        return Terminal(*arguments, env=env | variables, cwd=tmp_path, rows=rows)

    return start


@pytest.fixture
def session(sayso):
    return sayso.sessions.create("s1")


@pytest.fixture
def store(chats, tmp_path):
    def store():
        (tmp_path / "chats.json").write_text(json.dumps(chats))

    store()
    return store


def ask(terminal, name="s1", **options):
    terminal.answer(("agent> ", json.dumps([name, options])))


def rating(receiver):
    return receiver.records[-1].data["item"]


def test_what_was_typed_and_previewed_is_what_arrives(start, session, receiver):
    exchange(session, "an earlier topic")
    session.add_message("user", "I am ann@example.org")
    session.add_message("assistant", "Hello.", metadata={"arm": "B"}, sources=[{"text": "Greet."}])
    with start() as terminal:
        ask(terminal, rater="ann")
        terminal.answer(("Rating: ", "7"), ("none of the choices", "bad"), ("skips): ", "2"))
        terminal.expect("> ")
        terminal.press(b"\xff\n")
        terminal.expect("not valid text")
        terminal.press("Pasted.\n\ny\nThe end.\n\n")
        terminal.answer(("Share [4]: ", ""))
        assert "an earlier topic" in terminal.expect("Send it?")
        terminal.press("s\n")
        terminal.answer(("Share [4]: ", "3"))
        shown = terminal.expect("Send it?")
        for fact in ("[REDACTED:email]", "arm=B", "text=Greet.", f"127.0.0.1:{receiver.port}"):
            assert fact in shown
        assert "an earlier topic" not in shown
        session.append("app/trace", "came meanwhile")
        assert receiver.requests == []
        terminal.press("y\n")
        terminal.expect(f"Sent to {receiver.url}.")
        terminal.expect("returned FeedbackItem")
    assert receiver.seqs() == [2, 3, 5]
    item = session.feedback.list()[0]
    assert (item.rater, item.category, item.share) == ("ann", "instruction-following", "turn")
    assert rating(receiver)["note"] == "Pasted.\n\ny\nThe end."


def test_giving_up_at_any_step_stores_nothing(start, session, receiver):
    exchange(session)
    steps = [*TO_THE_PREVIEW, ("Send it?", "y")]
    with start() as terminal:
        for key in (CTRL_C, CTRL_D):
            for done, (prompt, _) in enumerate(steps):
                ask(terminal)
                terminal.answer(*steps[:done])
                terminal.expect(prompt)
                terminal.press(key)
                assert "Nothing was saved or sent." in terminal.expect("returned NoneType")
        ask(terminal)
        terminal.answer(*TO_THE_PREVIEW, ("Send it?", ""))
        terminal.expect("returned NoneType")
        assert (session.feedback.list(), len(session.events()), receiver.requests) == ([], 2, [])
        terminal.expect("agent> ")
        terminal.press(CTRL_C)
        terminal.answer(("the agent's own handler", '["s1", {}]'), *steps)
        terminal.expect("returned FeedbackItem")
    assert receiver.seqs() == [0, 1, 2]


def test_it_offers_only_what_the_session_allows_and_tells_what_happened(
    start, sayso, session, receiver
):
    exchange(session)
    session.update(max_share="feedback")
    sayso.sessions.create("empty")
    exchange(sayso.sessions.create("closed", max_share="none"))
    with start(SAYSO_MAX_NOTE_BYTES="12") as terminal:
        ask(terminal, "closed", note="Hm.")
        terminal.answer(("Rating: ", "1"), ("skips): ", ""))
        assert "privately" in terminal.expect("returned FeedbackItem")
        ask(terminal, note="Far too long a note.")
        terminal.answer(("Rating: ", "1"), ("skips): ", ""), ("limit is 12", "Fine.\n"))
        menu = terminal.expect("Share [2]: ")
        assert f"127.0.0.1:{receiver.port}" in menu
        assert "exchange" not in menu
        terminal.press("4\n")
        terminal.answer(("none of the choices", "1"))
        assert "Nothing was sent." in terminal.expect("returned FeedbackItem")
        assert receiver.requests == []

        receiver.answer = lambda request: Reply(401)
        ask(terminal, "empty")
        terminal.answer(("skips): ", ""), ("> ", ""), ("needs some text", "Slow.\n"))
        terminal.answer(("Share [", "1"), ("Send it?", "e"), ("> ", "Very slow.\n"))
        terminal.answer(("Send it?", "y"))
        assert "HTTP 401" in terminal.expect("returned Event")
    assert [event.data for event in sayso.sessions.get("empty").events()] == [
        {"text": "Very slow."}
    ]
    assert b"Sent to" not in terminal.screen


def test_ctrl_c_after_the_yes_ends_only_the_wait(start, session, receiver):
    exchange(session)
    asked, released = threading.Event(), threading.Event()
    receiver.answer = lambda request: (asked.set(), released.wait(60), None)[-1]
    with start() as terminal:
        ask(terminal)
        terminal.answer(*TO_THE_PREVIEW, ("Send it?", "y"))
        assert asked.wait(60)
        terminal.press(CTRL_C)
        shown = terminal.expect("returned FeedbackItem")
        released.set()
    assert "Still waiting" in shown
    assert "Nothing was saved" not in shown


def test_a_long_preview_is_paged_and_stays_text(start, session, receiver, tmp_path):
    if not shutil.which("less"):
        missing("less is not installed")
    hostile = "\x1b]0;title\x07\x1b[31m\x9b[bold]_\x08x\u202e"
    session.add_message("user", "\n".join([hostile, *(f"line {n}" for n in range(60))]))
    details = {"metadata": {hostile: hostile}, "sources": [{"text": hostile}], "model": hostile}
    session.add_message("assistant", f"{hostile} and so it ends", id=hostile, **details)
    with start(rows=24) as terminal:
        ask(terminal)
        terminal.answer(*TO_THE_PREVIEW)
        assert "line 59" not in terminal.expect("q goes on")
        terminal.press(CTRL_C)
        terminal.expect("returned NoneType")
        assert (session.feedback.list(), receiver.requests) == ([], [])
        ask(terminal)
        terminal.answer(*TO_THE_PREVIEW)
        terminal.expect("q goes on")
        terminal.press("G")
        terminal.expect("and so it ends")
        terminal.press("q")
        terminal.answer(("Send it?", "y"))
        terminal.expect("returned FeedbackItem")
    assert receiver.seqs() == [0, 1, 2]
    assert rb"\x1b]0;title\x07\x1b[31m\x9b[bold]_\x08x\u202e" in terminal.screen
    for raw in ("\x1b]0;", "\x1b[31m", "\x9b", "\u202e"):
        assert raw.encode() not in terminal.screen

    # A pager that fails has shown nothing, so the preview is printed.
    paged = tmp_path / "paged"
    with start(
        "-m", "sayso", "rate", "s1", "up", rows=24, PAGER=f"sh -c 'cat > {paged}; exit 1'"
    ) as terminal:
        assert "line 59" in terminal.expect("Send it?")
    assert "line 59" in paged.read_text()
    assert not set(paged.read_text()) & set("\x1b\x07\x08\x9b\u202e")


def test_the_draft_outlives_a_history_that_fails_or_changes(start, chats, store, receiver):
    chat = chats["c1"]
    chat += [
        {"id": "m3", "role": "user", "content": "And now?"},
        {"id": "m4", "role": "assistant", "content": "In York."},
    ]
    store()
    with start() as terminal:
        ask(terminal, "c1", message_id="m4")
        terminal.answer(*TO_THE_PREVIEW)
        assert "Leeds" in terminal.expect("Send it?")
        chat[1]["content"] = "It left Hull on Monday."
        store()
        terminal.press("y\n")
        terminal.expect("The conversation has changed")
        assert "Hull" in terminal.expect("Send it?")
        del chats["c1"]
        store()
        terminal.press("y\n")
        assert "`history` raised KeyError" in terminal.expect("Try again?")
        assert receiver.requests == []
        chats["c1"] = chat
        store()
        terminal.press("\n")
        terminal.answer(("Send it?", "y"))
        terminal.expect("returned FeedbackItem")
    assert (rating(receiver)["ownId"], rating(receiver)["note"]) == ("m4", "Wrong depot.")
    assert rating(receiver)["messageId"] == receiver.records[-2].data["id"]
    assert b"Hull" in receiver.raw
    assert b"Leeds" not in receiver.raw


def test_a_rating_stays_with_the_answer_that_the_person_saw(start, chats, store, receiver):
    with start() as terminal:
        ask(terminal, "c1", message_id="m2")
        terminal.answer(*TO_THE_PREVIEW)
        terminal.expect("Send it?")
        chats["c1"][1]["content"] = "Regenerated."
        store()
        terminal.press("y\n")
        terminal.expect("The answer that you rated is no longer shown.")
        assert "no longer shown by the app" in terminal.expect("Send it?")
        terminal.press("y\n")
        terminal.expect("returned FeedbackItem")
    sent = [record.data["id"] for record in receiver.records if "id" in record.data]
    assert rating(receiver)["messageId"] not in sent


def test_an_async_agent_gets_the_same_dialog(start, store, receiver):
    with start("-c", ASYNC_AGENT) as terminal:
        terminal.answer(*TO_THE_PREVIEW)
        terminal.expect("Send it?")
        terminal.press(CTRL_C)
        terminal.expect("returned NoneType")
        assert receiver.requests == []
        terminal.answer(*TO_THE_PREVIEW, ("Send it?", "y"))
        terminal.expect("returned FeedbackItem")
        assert terminal.status() == 0
    assert receiver.seqs() == [0, 1, 2]


def test_rate_without_a_verdict_opens_it(start, cli, database, session, receiver):
    exchange(session)
    assert "up or down" in cli("rate", "s1", "--database", database, status=2).stderr
    with start("-m", "sayso", "rate", "s1", "--note", "Given.", "--share", "turn") as terminal:
        terminal.answer(("Rating: ", "good"), ("skips): ", ""))
        terminal.expect("Send it?")
        session.feedback.put(session.messages()[-1].id, "negative", share="none")
        terminal.press("y\n")
        terminal.expect("changed elsewhere")
        terminal.answer(("It replaces your negative rating", "y"))
        assert terminal.status() == 0
    assert (rating(receiver)["note"], rating(receiver)["share"]) == ("Given.", "turn")


def test_the_library_loads_no_terminal_code():
    loaded = run_script("import sys; from sayso import *; print(*sys.modules)").split()
    assert "sayso.app" in loaded
    assert not {"sayso.cli", "sayso.terminal", "typer"} & set(loaded)


def test_messages_are_left_out_and_words_hidden_under_the_preview(start, session, receiver):
    exchange(session, "my diagnosis")
    exchange(session, "the Leeds depot")
    with start() as terminal:
        ask(terminal)
        terminal.answer(*TO_THE_PREVIEW, ("Send it?", "o"), ("for none): ", "2"))
        terminal.answer(("Send it?", "u"), ("Send it?", "o"), ("for none): ", "0, 9"))
        terminal.answer(("for none): ", "0, 1"), ("Send it?", "h"), ("> ", "--\nDEPOT\n"))
        shown = terminal.expect("Send it?")
        assert "That one is not hidden" in shown
        assert "2 records: left out" in shown
        assert "question about the Leeds [REDACTED:masked]" in shown
        assert "diagnosis" not in shown
        terminal.press("y\n")
        terminal.expect("returned FeedbackItem")
        assert (receiver.seqs(), rating(receiver)["note"]) == (
            [2, 3, 4],
            "Wrong [REDACTED:masked].",
        )

        ask(terminal)
        terminal.answer(*TO_THE_PREVIEW, ("Send it?", "h"), ("> ", "Leeds\n"))
        assert "cannot be left out or masked" in terminal.expect("Send it?")
        terminal.press("r\n")
        terminal.answer(("Revoke? ", "y"), ("Send it?", "n"))
        terminal.expect("No feedback was saved.")
    assert receiver.records[-1].type == "feedback/revoke"


@pytest.mark.parametrize("command", [("rate", "s1", "down"), ("feedback", "s1", "Slow.")])
def test_the_commands_take_omit_and_mask(cli, database, session, receiver, command):
    first = exchange(session, "my diagnosis")
    exchange(session, "the Leeds depot")
    env = {"SAYSO_DATABASE": database, "SAYSO_ENDPOINT": receiver.url}
    flags = ("--omit", first.id, "--mask", "leeds", "--mask", "diagnosis")
    assert "the [REDACTED:masked] depot" in cli("preview", "s1", *flags, env=env).stdout
    cli(*command, *flags, env=env)
    assert receiver.seqs() == [0, 2, 3, 4]
    assert b"Leeds" not in receiver.raw
    assert b"diagnosis" not in receiver.raw
