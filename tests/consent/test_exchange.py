"""A `turn` share holds the exchange as it was shown, wherever its parts were logged."""

import pytest

from tests.support.transcripts import claude
from tests.sync.histories import assistant, call, chat, result, system, user


def only_the_exchange(sent):
    return "the question" in sent and "the answer" in sent and "SECRET" not in sent


def test_a_system_prompt_that_changes_before_a_regeneration(session, share):
    session.sync([system("SECRET at 9:00"), *chat("the question", "first try")])
    session.sync([system("SECRET at 9:01"), *chat("the question", "the answer")])
    sent = share(session, "turn")
    assert only_the_exchange(sent)
    assert "first try" in sent


def test_a_system_prompt_that_is_hidden_and_appended_anew(session, share):
    prompt = session.add_message("system", "SECRET at 9:00")
    session.add_message("user", "the question")
    session.add_message("system", "", replaces=(prompt.seq, prompt.seq))
    session.add_message("system", "SECRET at 9:01")
    session.add_message("assistant", "the answer")
    assert only_the_exchange(share(session, "turn"))


@pytest.mark.parametrize(
    "history",
    [
        [system("SECRET"), user("the question")],
        [user("SECRET"), user("the question")],
        [assistant("SECRET"), user("the question")],
        [user("Summarise."), assistant("SECRET"), user("the question")],
        [user("the question"), system("SECRET")],
    ],
)
def test_a_summary_that_comes_with_the_answer(session, share, history):
    session.sync(chat("q1", "a1", "q2", "a2", "the question"))
    session.sync([*history, assistant("the answer")])
    assert only_the_exchange(share(session, "turn"))


def test_a_turn_that_returns_as_the_window_widens(session, share):
    session.sync(chat("SECRET", "a1", "q2", "a2"))
    session.sync(chat("q2", "a2", "the question"))
    session.sync(chat("SECRET", "a1", "q2", "a2", "the question", "the answer"))
    assert only_the_exchange(share(session, "turn"))


@pytest.mark.parametrize("role", ["user", "system", "assistant"])
def test_a_compaction_between_the_question_and_its_answer(session, share, role):
    session.sync(chat("q1", "a1", "the question"))
    session.add_message(role, "SECRET", replaces=(0, 1))
    session.add_message("assistant", "the answer")
    assert only_the_exchange(share(session, "turn"))


def test_an_answer_to_nothing_but_a_summary_is_its_own_exchange(session, share, receiver):
    session.sync(chat("q1", "a1", "q2"))
    session.add_message("user", "SECRET", replaces=(0, 2))
    session.add_message("assistant", "the answer")
    share(session, "turn")
    assert receiver.seqs() == [4, 5]


@pytest.mark.parametrize("role", ["user", "system"])
def test_an_answer_after_a_replacement_of_the_last_turn(session, share, role):
    session.sync(chat("SECRET", "a1", "q2", "a2"))
    session.add_message(role, "instead", replaces=(2, 3))
    session.add_message("assistant", "the answer")
    sent = share(session, "turn")
    assert ("the answer" in sent, "instead" in sent, "SECRET" in sent) == (
        True,
        role == "user",
        False,
    )


@pytest.mark.parametrize("front", [[], [system("SECRET")]])
def test_context_for_a_new_question_goes_though_earlier_turns_leave(session, share, front):
    session.sync(chat("SECRET", "a1", "q2", "a2"))
    session.sync(
        [*front, *chat("q2", "a2", "the question"), system("found"), assistant("the answer")]
    )
    sent = share(session, "turn")
    assert only_the_exchange(sent)
    assert "found" in sent


def test_the_sentence_is_true_when_none_of_the_exchange_can_go(session):
    answer = session.sync(chat("q1", "a1"))[-1]
    session.sharing.revoke()
    assert session.sharing.describe("turn", message_id=answer.id).startswith("Only this feedback")


def test_a_turn_that_was_abandoned_to_answer_an_earlier_one_again(session, share):
    session.sync(chat("the question", "first try", "SECRET"))
    session.append("app/retrieval", {"query": "SECRET"})
    session.add_message("assistant", "about SECRET")
    session.add_message("system", "", replaces=(1, 4))
    session.add_message("assistant", "the answer")
    sent = share(session, "turn")
    assert only_the_exchange(sent)
    assert "first try" in sent


COMPACTION = {"type": "compaction", "content": "SECRET"}


@pytest.mark.parametrize("way", ["sync", "add_message", "append"])
def test_a_summary_inside_the_answer(session, share, way):
    history = chat("q1", "a1", "the question")
    session.sync(history)
    parts = [COMPACTION, {"type": "text", "content": "the answer"}]
    if way == "sync":
        session.sync([*history, assistant([COMPACTION, {"type": "text", "text": "the answer"}])])
    elif way == "add_message":
        session.add_message("assistant", parts)
    else:
        session.append("assistant/message", {"id": "m", "role": "assistant", "parts": parts})
    assert session.messages()[-1].text == "the answer"
    assert only_the_exchange(share(session, "turn"))


@pytest.mark.parametrize(
    "line",
    [
        {"type": "queue-operation", "operation": "enqueue", "content": "SECRET"},
        {"type": "ai-title", "aiTitle": "SECRET"},
        {"type": "last-prompt", "lastPrompt": "SECRET"},
    ],
)
def test_an_imported_programs_bookkeeping(imported, share, line):
    question, answer = (
        claude("u", None, "user", "the question"),
        claude("a", "u", "assistant", "the answer"),
    )
    session = imported([question, line, answer])
    assert only_the_exchange(share(session, "turn"))
    assert "SECRET" in share(session, "session", rater="ann")


def test_tools_context_and_events_between_the_two_do_go(session):
    history = [
        *chat("SECRET", "a1", "the question"),
        system("found"),
        call("c1"),
        result("c1", "3 C"),
    ]
    session.sync(history)
    session.append("app/trace", {"note": "slow tool"})
    session.feedback.record("SECRET", share="feedback", rater="ann")
    answer = session.sync([*history, assistant("the answer")])[-1]
    session.append("app/trace", {"note": "SECRET"})
    records = session.sharing.preview(share="turn", message_id=answer.id).records
    assert [record.seq for record in records] == [2, 3, 4, 5, 6, 8]


def test_a_reworded_question_is_the_one_that_its_answer_now_has(session, share):
    answer = session.sync(chat("SECRET", "the answer", "q2", "a2"))[1]
    session.sync(chat("the question", "the answer", "q2", "a2"))
    assert only_the_exchange(share(session, "turn", answer))


def test_an_answer_keeps_its_question_when_a_window_cuts_between_them(session, share):
    answer = session.sync(chat("the question", "the answer", "SECRET"))[1]
    session.sync([assistant("the answer"), *chat("SECRET", "a2")])
    assert only_the_exchange(share(session, "turn", answer))


def test_a_remark_is_about_the_turn_that_was_previewed(sayso, session, receiver):
    session.sync(chat("SECRET", "a1", "the question", "the answer"))
    preview = session.sharing.preview(share="turn")
    session.sync(chat("SECRET", "a1", "the question", "the answer", "another SECRET"))
    session.feedback.record("slow", share="turn", through_seq=preview.through_seq)
    assert sayso.flush(10)
    assert only_the_exchange(receiver.raw.decode(errors="replace"))


@pytest.mark.parametrize("how", ["sync", "add_message", "langchain"])
def test_an_empty_prompt_still_begins_an_exchange(session, share, how):
    said = [
        ("user", "my SECRET"),
        ("assistant", "your SECRET"),
        ("user", ""),
        ("assistant", "Yes?"),
    ]
    if how == "add_message":
        for role, text in said:
            session.add_message(role, text)
    else:
        from sayso.integrations.langchain import from_langchain

        items = [{"role": role, "content": text} for role, text in said]
        for end in (2, 3, 4, 4):
            session.sync(from_langchain(items[:end]) if how == "langchain" else items[:end])
    assert len(session.events()) == 4
    sent = share(session, "turn")
    assert ("Yes?" in sent, "SECRET" in sent) == (True, False)
