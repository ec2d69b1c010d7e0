"""Revoked text stays home however it returns."""

import pytest

from tests.support import transcripts
from tests.support.transcripts import claude
from tests.sync.histories import assistant, chat, system, user

OLD = ("q1", "a1", "my SECRET", "your SECRET")
NEW = ("fresh question", "fresh answer")


def only_the_new(sent):
    return "fresh question" in sent and "fresh answer" in sent and "SECRET" not in sent


@pytest.fixture
def revoked(session):
    session.sync(chat(*OLD))
    session.sharing.revoke()
    return session


def test_appended_again_after_an_earlier_answer_is_edited(revoked, share):
    revoked.sync(chat("q1", "a better one", *OLD[2:], *NEW))
    sent = share(revoked)
    assert only_the_new(sent)
    assert "a better one" in sent


def test_flipped_back_to(revoked, share):
    revoked.sync(chat("q1", "second try"))
    revoked.sync(chat(*OLD, *NEW))
    assert only_the_new(share(revoked))


def test_back_in_a_window_that_widens(session, share):
    session.sync(chat("my SECRET", "your SECRET", "q2", "a2"))
    session.sync(chat("q2", "a2", "q3", "a3"))
    session.sharing.revoke()
    session.sync(chat("my SECRET", "your SECRET", "q2", "a2", "q3", "a3", *NEW))
    assert only_the_new(share(session))


@pytest.mark.parametrize("through_seq", [None, 1])
def test_in_a_later_fork(revoked, share, through_seq):
    fork = revoked.fork(through_seq=through_seq)
    fork.sync(chat("q1", "a better one", *OLD[2:], *NEW))
    assert only_the_new(share(fork))


def test_in_another_form(revoked, share):
    pieces = [{"type": "text", "content": "my"}, {"type": "text", "content": "SECRET\r\n"}]
    revoked.add_message("system", pieces)
    revoked.add_message("tool", [{"type": "tool_call_response", "response": "your SECRET"}])
    for role, text in zip(("user", "assistant"), NEW, strict=True):
        revoked.add_message(role, text)
    assert only_the_new(share(revoked))


@pytest.mark.parametrize(
    "history",
    [("q1", "a1", "my SECRET, reworded", "your SECRET"), (*OLD[:3], "your SECRET, and more")],
)
def test_reworded_or_grown(revoked, share, history):
    revoked.sync(chat(*history, *NEW))
    assert only_the_new(share(revoked))


def test_in_a_system_prompt_with_a_new_date(session, share):
    session.sync([system("SECRET at 9:00"), *chat("q1", "a1")])
    session.sharing.revoke()
    session.sync([system("SECRET at 9:01"), *chat("q1", "a1", *NEW)])
    assert only_the_new(share(session))


@pytest.mark.parametrize("role", [system, user, assistant])
@pytest.mark.parametrize("kept", [("q3", "a3"), ()])
def test_retold_by_a_summary_and_by_a_summary_of_that(revoked, share, role, kept):
    revoked.sync(chat(*OLD, "q3", "a3"))
    revoked.sync([role("a SECRET in other words"), *chat(*kept, "q4", "a4", "q5", "a5")])
    revoked.sync([role("that SECRET once more"), *chat("q5", "a5", *NEW)])
    assert only_the_new(share(revoked))


def test_retold_by_a_user_message_that_is_synced_alone(revoked, share):
    revoked.sync([user("a SECRET retold")])
    revoked.sync([user("a SECRET retold"), *chat(*NEW)])
    assert only_the_new(share(revoked))


@pytest.mark.parametrize("role", ["system", "user", "assistant"])
@pytest.mark.parametrize("hiding", ["by itself", "before", "after"])
def test_retold_by_an_apps_own_compaction(revoked, share, role, hiding):
    if hiding == "before":
        revoked.add_message("system", "", replaces=(0, 3))
    revoked.add_message(role, "a SECRET retold", replaces=(0, 3) if hiding == "by itself" else None)
    if hiding == "after":
        revoked.add_message("system", "", replaces=(0, 3))
    for role, text in zip(("user", "assistant"), NEW, strict=True):
        revoked.add_message(role, text)
    assert only_the_new(share(revoked))


def test_retold_after_it_fell_out_of_the_window(revoked, share):
    revoked.sync(chat(*OLD, "q3", "a3"))
    revoked.sync(chat("q3", "a3", "q4", "a4"))
    revoked.sync([system("a SECRET retold"), *chat("q3", "a3", "q4", "a4", *NEW)])
    assert only_the_new(share(revoked))


def test_a_summary_of_later_turns_alone_does_go(revoked, share):
    first, last = revoked.sync(chat(*OLD, "q3", "a3", *NEW))[4:6]
    revoked.add_message("system", "only the third turn", replaces=(first.seq, last.seq))
    sent = share(revoked)
    assert only_the_new(sent)
    assert "only the third turn" in sent


def test_after_a_mere_clear_a_question_asked_again_is_new(session, share):
    session.sync(chat("fresh question", "a SECRET"))
    session.clear()
    session.sync(chat(*NEW))
    assert only_the_new(share(session))


def test_another_session_that_says_the_same_is_its_own(sayso, revoked, share):
    other = sayso.sessions.create()
    other.sync(chat(*OLD))
    assert "my SECRET" in share(other)


@pytest.mark.parametrize("order", ["copy later", "copy earlier", "deleted between"])
@pytest.mark.parametrize("ids", [{}, {"id": "other"}])
def test_in_a_changed_copy_of_a_file(sayso, imported, share, order, ids):
    original = imported([transcripts.chat(*OLD, id="chat")])
    changed = [transcripts.chat("another opening", "a1", *OLD[2:], *NEW, **ids)]
    if order == "copy earlier":
        imported(changed, "copy.jsonl")
    original.sharing.revoke()
    if order == "deleted between":
        sayso.sessions.delete(original.id)
    copy = imported(changed, "copy.jsonl")
    assert copy.lifecycle_id != original.lifecycle_id
    assert only_the_new(share(copy))


@pytest.mark.parametrize("is_revoked", [True, False])
def test_in_a_file_whose_session_was_deleted_first(sayso, imported, share, receiver, is_revoked):
    share(imported([transcripts.chat(*OLD, id="chat")]))
    sayso.sessions.delete("chat")
    if is_revoked:
        sayso.sessions.revoke("chat")
    receiver.requests.clear()
    again = imported([transcripts.chat(*OLD, *NEW, id="chat")])
    assert only_the_new(share(again)) == is_revoked


def test_an_unrelated_import_with_one_short_line_in_common_goes_whole(imported, share):
    imported([transcripts.chat("go on", "a1", "q2", "a2", "q3", "a3")]).sharing.revoke()
    other = imported([transcripts.chat("go on", "b1", "r2", "b2", *NEW)], "other.jsonl")
    assert "go on" in share(other)


def test_quoted_by_an_imported_programs_bookkeeping(imported, share):
    log = [claude("u", None, "user", "my SECRET"), claude("a", "u", "assistant", "a1")]
    imported(log).sharing.revoke()
    log += [{"type": "ai-title", "aiTitle": "About a SECRET"}, claude("v", "a", "user", NEW[0])]
    assert only_the_new(share(imported([*log, claude("b", "v", "assistant", NEW[1])])))


def test_the_preview_shows_the_gap(revoked):
    revoked.sync(chat("q1", "a better one", *OLD[2:], *NEW))
    preview = revoked.sharing.preview()
    assert preview.kept_home == {"revoked": 6}
    assert "What was revoked or cleared is left out." in preview.sentence


def test_only_forks_that_hold_something_of_their_parent_are_named(sayso, session):
    answer = session.sync(chat("q1", "a1"))[-1]
    forks = {name: session.fork(name) for name in ("whole", "revoked", "bare", "own", "withdrawn")}
    for name in ("whole", "revoked"):
        forks[name].feedback.record("slow")
    forks["bare"].feedback.record("slow", share="feedback")
    forks["own"].sync(chat("q1", "a1", "q2", "a2"))
    forks["own"].feedback.record("slow", share="turn")
    item = forks["withdrawn"].feedback.put(answer.id, "negative")
    forks["withdrawn"].feedback.delete(answer.id, if_version=item.version)
    assert sayso.flush(10)
    forks["revoked"].sharing.revoke()
    assert session.sharing.revoke().shared_forks == ("whole",)
