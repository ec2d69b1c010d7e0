"""What the person took back stays home. What only the app let go of still leaves."""

import pytest

from sayso import TargetNotFound
from tests.support.transcripts import claude
from tests.sync.histories import assistant, call, chat, result, system, user

SECRET = ("my SECRET", "your SECRET")
EXAMPLES = ("example question", "example answer")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("q1", "a1", *SECRET), ("q1", "a1", "reworded", "kept")),
        (("q1", "a1", "my SECRET", "a2", "q3", "kept"), ("q1", "a1", "edit", "a2", "q3", "kept")),
        (("q1", "a1", *SECRET, "q3", "kept"), ("q1", "a1", "q3", "kept")),
        ((*SECRET, "q2", "kept"), ("q2", "kept")),
        ((*SECRET, "q2", "a2"), ("q2", "kept")),
        ((*SECRET, "q2", "a2", "q3", "kept"), ("edit", "a2", "q3", "kept")),
        (("q1", "kept", *SECRET), ("q1", "kept")),
        (("q1", "a1", *SECRET), ("q1", "kept")),
        ((*EXAMPLES, *SECRET), (*EXAMPLES, "new chat", "kept")),
    ],
)
@pytest.mark.parametrize("has_clock", [False, True])
def test_an_edit_a_deletion_a_rewind_or_a_new_chat(session, share, before, after, has_clock):
    session.sync([system("It is 9:00."), *chat(*before)])
    session.sync([system(f"It is 9:0{int(has_clock)}."), *chat(*after)])
    for sent in (share(session), share(session.fork())):
        assert all(text in sent for text in after)
        assert "SECRET" not in sent


def test_with_its_earlier_answers_tools_context_and_events(session, share):
    opening = chat("q1", "kept")
    asked = [*opening, system("looked up SECRET"), user("my SECRET")]
    session.sync([*asked, call("c1", q="SECRET"), result("c1", "SECRET"), assistant("one SECRET")])
    session.append("app/trace", {"query": "SECRET"})
    session.sync([*asked, assistant("another SECRET")])
    session.sync(opening)
    sent = share(session)
    assert ("kept" in sent, "SECRET" in sent) == (True, False)


def test_a_new_chat_leaves_behind_what_the_old_one_had_summarised(session, share):
    session.sync(chat(*EXAMPLES, *SECRET, "q2", "a2"))
    session.sync([*chat(*EXAMPLES), system("a SECRET retold"), *chat("q2", "a2")])
    session.sync(chat(*EXAMPLES, "new chat", "kept"))
    sent = share(session)
    assert ("kept" in sent, "SECRET" in sent) == (True, False)


def test_a_turn_that_returned_to_the_window_and_was_then_deleted(session, share):
    session.sync(chat(*SECRET, "q2", "a2"))
    session.sync(chat("q2", "a2", "q3", "kept"))
    session.sync(chat(*SECRET, "q2", "a2", "q3", "kept"))
    session.sync(chat("q2", "a2", "q3", "kept"))
    sent = share(session)
    assert ("kept" in sent, "SECRET" in sent) == (True, False)


def test_a_providers_summary_follows_what_it_retells(session, share):
    answer = assistant(
        [{"type": "compaction", "content": "a SECRET"}, {"type": "text", "text": "kept"}]
    )
    session.sync([*chat(*SECRET, "q2"), answer])
    session.sync([user("q2"), answer])
    sent = share(session)
    assert ("kept" in sent, "SECRET" in sent) == (True, False)


@pytest.mark.parametrize("parent", ["a", None])
def test_a_rewind_in_an_imported_log(imported, share, parent):
    log = [claude("u", None, "user", "q1"), claude("a", "u", "assistant", "a1")]
    log += [
        claude("x", "a", "user", "my SECRET"),
        {"type": "last-prompt", "lastPrompt": "my SECRET"},
    ]
    log += [claude("v", parent, "user", "reworded"), claude("b", "v", "assistant", "kept")]
    sent = share(imported(log))
    assert ("kept" in sent, "SECRET" in sent) == (True, False)


@pytest.mark.parametrize(
    ("after", "why"),
    [
        (chat("q2", "a2", "q3", "a3"), "out-of-window"),
        ([system("So far"), *chat("q2", "a2")], "summarised"),
        ([user("So far"), *chat("q2", "a2")], "summarised"),
        (chat("q1", "second try"), "earlier-answer"),
    ],
)
def test_what_only_the_app_let_go_of_leaves_and_the_person_is_told(session, share, after, why):
    session.sync(chat("q1", "hidden answer", "and", "so", "q2", "a2"))
    assert "hidden" not in session.sharing.describe()
    session.sync(after)
    preview = session.sharing.preview()
    assert [record.hidden for record in preview.records if record.seq == 1] == [why]
    assert any(record.summary for record in preview.records) == (why == "summarised")
    assert "includes hidden messages" in preview.sentence
    assert "hidden answer" in share(session)


def test_a_window_kept_with_add_message(session, share):
    session.sync(chat("fell off", "a1", "q2", "a2", "q3"))
    session.add_message("system", "", replaces=(0, 1))
    session.add_message("assistant", "a3")
    assert "fell off" in share(session)


@pytest.mark.parametrize("is_appended_first", [False, True])
def test_a_question_edited_with_add_message(session, share, is_appended_first):
    session.sync(chat(*SECRET))
    session.add_message("user", "reworded", replaces=None if is_appended_first else (0, 1))
    if is_appended_first:
        session.add_message("system", "", replaces=(0, 1))
    session.add_message("assistant", "kept")
    assert "reworded" in share(session, "turn")
    assert "SECRET" not in share(session, rater="ann")


def test_a_user_message_that_replaces_the_last_turn_is_a_summary_if_not_answered(session, share):
    session.sync(chat("summarised question", "a1"))
    session.add_message("user", "So far", replaces=(0, 1))
    session.add_message("user", "q2")
    session.add_message("assistant", "a2")
    assert "summarised question" in share(session)


@pytest.mark.parametrize(
    "after",
    [
        [user("[message deleted]"), *chat("q2", "kept")],
        [*chat("q2", "kept"), assistant("continued")],
    ],
)
def test_a_front_that_goes_with_no_new_question(session, share, after):
    session.sync(chat(*SECRET, "q2", "kept"))
    session.sync(after)
    sent = share(session)
    assert ("kept" in sent, "SECRET" in sent) == (True, False)


@pytest.mark.parametrize("is_regenerated", [False, True])
def test_an_answer_to_a_questions_old_wording_once_it_is_replaced(session, share, is_regenerated):
    session.sync(chat(*SECRET, "q2", "kept"))
    if is_regenerated:
        session.sync(chat("reworded", "your SECRET", "q2", "kept"))
        session.sync(chat("reworded", "kept too"))
    else:
        session.add_message("user", "reworded", replaces=(0, 0))
        session.add_message("assistant", "kept too", replaces=(1, 1))
    sent = share(session)
    assert ("kept too" in sent, "SECRET" in sent) == (True, False)


def test_a_running_summary_that_changes_by_itself_follows_the_turns_on_show(session, share):
    session.sync(chat("q1", "a1", "q2", "kept", *SECRET))
    session.sync([system("So far"), *chat("q2", "kept", *SECRET)])
    session.sync([system("So far, with a SECRET"), *chat("q2", "kept", *SECRET)])
    session.sync([system("So far, with a SECRET"), *chat("q2", "kept")])
    sent = share(session)
    assert ("kept" in sent, "SECRET" in sent) == (True, False)


@pytest.mark.parametrize("level", ["turn", "session"])
def test_a_rating_of_an_answer_that_was_taken_back_shares_its_exchange(session, share, level):
    answer = session.sync(chat("q1", "a1", "rated question", "rated answer", *SECRET))[3]
    session.sync(chat("q1", "a1"))
    assert "even though it was taken back" in session.sharing.describe(level, message_id=answer.id)
    sent = share(session, level, answer)
    assert ("rated question" in sent, "SECRET" in sent) == (True, False)


def test_an_answer_that_went_counts_as_deleted_until_another_comes(sayso, session, share, receiver):
    first = session.sync(chat("q1", "a1", "q2", "first try"))[1]
    session.sync(chat("q1", "a1", "q2"))
    preview = session.sharing.preview()
    session.sync(chat("q1", "a1", "q2", "second try"))
    assert "first try" not in share(session, answer=first, through_seq=preview.through_seq)
    assert "first try" in share(session)


def test_an_answer_that_streams_arrives_as_one(session, share, receiver):
    for words in ("It", "It is", "It is Canberra."):
        session.sync(chat("Capital?", words))
    assert "hidden" not in session.sharing.describe()
    share(session)
    assert [record.type for record in receiver.records[:-1]] == [
        "user/message",
        "assistant/message",
    ]
    assert receiver.records[1].data["parts"][0]["content"] == "It is Canberra."


def test_feedback_that_goes_with_a_later_share_claims_only_what_does(
    open_sayso, session, share, receiver
):
    first = session.sync(chat("q1", "a1", *SECRET))[1]
    open_sayso(mode="DISABLED").sessions.get("s1").feedback.put(first.id, "negative")
    session.sync(chat("q1", "a1", "q2", "a2"))
    share(session)
    assert receiver.seqs() == [0, 1, 4, 5, 6, 7, 8]
    assert receiver.records[2].attributes["sayso.shares"] == [0, 1, 4, 4]


def test_an_app_can_say_that_a_message_was_deleted(session, share):
    question = session.sync(chat(*SECRET, "q2", "a2"))[0]
    session.sync([system("a SECRET retold"), *chat("q2", "a2")])
    session.delete_message(question.id)
    draft = session.add_message("assistant", "a SECRET on show")
    session.delete_message(draft.id)
    session.add_message("assistant", "kept")
    assert [message.text for message in session.messages()[1:]] == ["q2", "a2", "kept"]
    preview = session.sharing.preview()
    assert preview.kept_home == {"taken-back": 3, "retold": 1}
    assert "edited away or deleted is left out" in preview.sentence
    sent = share(session)
    assert ("kept" in sent, "SECRET" in sent) == (True, False)
    with pytest.raises(TargetNotFound):
        session.delete_message("no such id")
