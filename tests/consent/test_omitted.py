"""A message that the person left out stays home, however its text comes back."""

import json

import pytest

from sayso import InvalidInput, Rule, TargetNotFound
from sayso.inbox import Gap, Inbox
from tests.support import transcripts
from tests.support.local_inbox import local_inbox
from tests.sync.histories import assistant, chat, system, user

OLD = ("q1", "a1", "my SECRET, at length", "a2")
NEW = ("fresh question", "fresh answer")


def all_but_it(sent):
    return "fresh answer" in sent and "SECRET" not in sent


def omit(session, position, **options):
    """With a private rating, so that nothing has left yet."""
    shown = session.messages()
    taken = {"omit": [shown[position].id], "rater": "first", "share": "none"}
    session.feedback.put(shown[-1].id, "negative", **taken | options)


@pytest.fixture
def omitted(session):
    session.sync(chat(*OLD))
    omit(session, 2)
    return session


@pytest.mark.parametrize("level", ["turn", "session"])
def test_the_preview_is_what_arrives_and_binds_nobody(session, share, receiver, level):
    session.sync(chat(*OLD))
    question, answer = session.messages()[2:]
    options = {"share": level, "message_id": answer.id}
    shown = session.sharing.preview(omit=[question.id], **options)
    assert (shown.kept_home, shown.too_late) == ({"omitted": 1}, False)
    assert question.id in [r.message_id for r in session.sharing.preview(**options).records]
    assert "SECRET" not in share(session, level, omit=[question.id])
    assert [r.data for r in receiver.records[:-1]] == [r.data for r in shown.records]
    [receipt] = session.sharing.receipts()
    assert (receipt.state, receipt.sentence) == ("sent", shown.sentence)
    assert "left out stay home" in shown.sentence


def test_the_rated_answer_can_be_left_out_with_its_sources(session, share):
    session.add_message("user", "q1")
    answer = session.add_message("assistant", "SECRET", sources=[{"text": "SECRET source"}])
    sent = share(session, "turn", omit=[answer.id])
    assert ("q1" in sent, "SECRET" in sent) == (True, False)


@pytest.mark.parametrize(
    "history",
    [
        chat(*OLD, *NEW),
        chat("q1", "edited", *OLD[2:], *NEW),
        chat(*OLD[:2], f"{OLD[2]}, and more", "a3", *NEW),
        chat(*OLD[:2], "my SECRET, reworded", "a2", *NEW),
        chat(*OLD[:2], "My SECRET, at length", "a3", *NEW),
        chat(*OLD, OLD[2], "said again", *NEW),
        [system("Summary: they told a SECRET"), *chat(*NEW)],
        [user("Summary: they told a SECRET"), *chat(*NEW)],
    ],
)
def test_it_holds_through_later_histories_and_for_other_raters(omitted, share, history):
    omitted.sync(history)
    assert all_but_it(share(omitted))


def test_an_empty_message_is_refused_rather_than_sent_with_its_sources(session):
    answer = session.add_message("assistant", "", sources=[{"text": "SECRET source"}])
    with pytest.raises(InvalidInput, match="empty"):
        session.feedback.record("hm", omit=[answer.id])
    assert session.sharing.receipts() == []


def test_an_earlier_summary_of_it_stays_home_too(session, share):
    session.sync(chat(*OLD, *NEW))
    question = session.messages()[2]
    session.sync([system("Summary: they told a SECRET"), *chat(*NEW)])
    assert all_but_it(share(session, omit=[question.id]))


def test_the_summary_that_replaced_an_omitted_summary_stays_home_too(session, share):
    session.sync(chat("q1", "a1", "q2", "a2"))
    first = session.sync([system("Summary: a SECRET"), *chat("q2", "a2", "q3", "a3")])[0]
    session.sync([system("Summary: a SECRET, and more"), *chat("q3", "a3", *NEW)])
    assert all_but_it(share(session, omit=[first.id]))


def test_the_first_question_with_something_added(session, share):
    session.sync(chat(*OLD[2:]))
    omit(session, 0)
    session.sync(chat(f"{OLD[2]}!", "a3", *NEW))
    assert all_but_it(share(session))


def test_an_answer_that_goes_on_growing(session, share):
    session.sync([user("q1"), assistant("Your SECRET")])
    omit(session, 1)
    session.sync([user("q1"), assistant("Your SECRET is safe")])
    session.sync([user("q1"), assistant("Your SECRET is safe"), *chat(*NEW)])
    assert all_but_it(share(session))


@pytest.mark.parametrize("is_later", [True, False])
@pytest.mark.parametrize("through_seq", [None, 1])
def test_in_a_fork(session, share, is_later, through_seq):
    session.sync(chat(*OLD))
    early = session.fork("early", through_seq=through_seq)
    omit(session, 2, mask=["q1"])
    fork = session.fork("late", through_seq=through_seq) if is_later else early
    fork.sync(chat(*OLD, *NEW))
    sent = share(fork)
    assert all_but_it(sent)
    assert '"q1"' not in sent


@pytest.mark.parametrize("order", ["copy later", "copy earlier", "deleted between"])
def test_in_a_changed_copy_of_a_file(sayso, imported, share, order):
    original = imported([transcripts.chat(*OLD, id="chat")])
    changed = [transcripts.chat("another opening", *OLD[1:], *NEW, id="other")]
    if order == "copy earlier":
        imported(changed, "copy.jsonl")
    omit(original, 2, mask=["opening"])
    if order == "deleted between":
        sayso.sessions.delete(original.id)
    sent = share(imported(changed, "copy.jsonl"))
    assert all_but_it(sent)
    assert "another [REDACTED:masked]" in sent


def test_another_session_that_says_the_same_is_its_own(sayso, omitted, share):
    other = sayso.sessions.create()
    other.sync(chat(*OLD))
    assert "SECRET" in share(other)


@pytest.mark.parametrize("is_deleted", [True, False])
def test_in_an_apps_own_tables(open_sayso, receiver, is_deleted):
    rows = [item | {"id": f"m{n}"} for n, item in enumerate(chat(*OLD, *NEW))]
    sayso = open_sayso(history=lambda _: rows)
    taken = {"omit": ["m2"], "mask": ["question"]}
    sayso.sessions.get("c1").feedback.record("hm", share="feedback", **taken)
    if is_deleted:
        sayso.sessions.delete("c1")
    sayso.sessions.get_or_create("c1").feedback.put("m5", "negative")
    assert sayso.flush(10)
    sent = receiver.raw.decode(errors="replace")
    assert all_but_it(sent)
    assert "fresh [REDACTED:masked]" in sent


def test_an_own_id_names_every_message_that_had_it(session, share):
    session.sync([user("q1"), assistant("a SECRET") | {"id": "m2"}])
    session.sync([user("q1"), assistant("another try") | {"id": "m2"}, *chat(*NEW)])
    sent = share(session, omit=["m2"])
    assert all_but_it(sent)
    assert "another try" not in sent


@pytest.mark.parametrize("how", ["omit", "mask"])
@pytest.mark.parametrize("is_being_built", [True, False])
def test_it_reaches_a_share_that_has_not_left_yet(open_sayso, receiver, how, is_being_built):
    def take_out():
        taken = {"omit": [question.id], "mask": ["secret"]}
        session.feedback.put(answer.id, "negative", rater="b", share="none", **{how: taken[how]})

    def slow_rule(record):
        if is_being_built and record.seq == 3 and len(session.feedback.list()) == 1:
            take_out()
        return record

    sayso = open_sayso(redact=[Rule("slow", slow_rule)])
    session = sayso.sessions.create()
    session.sync(chat(*OLD, *NEW))
    question, answer = session.messages()[2], session.messages()[-1]
    session.feedback.put(answer.id, "negative")
    if not is_being_built:
        take_out()
    assert sayso.flush(10)
    assert all_but_it(receiver.raw.decode(errors="replace"))
    assert session.sharing.receipts()[0].state == "sent"


def test_it_reaches_a_deleted_summary_in_a_share_that_waits(sayso, session, receiver):
    question = session.add_message("user", "my SECRET")
    summary = session.add_message("system", "a SECRET retold", replaces=(0, 0))
    session.add_message("user", NEW[0])
    session.feedback.put(session.add_message("assistant", NEW[1]).id, "negative")
    session.delete_message(summary.id)
    session.feedback.record("hm", share="feedback", omit=[question.id])
    assert sayso.flush(10)
    assert all_but_it(receiver.raw.decode(errors="replace"))


def test_what_has_left_is_said_to_be_too_late_until_it_is_revoked(session, share):
    session.sync(chat(*OLD))
    share(session)
    session.sync(chat(*OLD, *NEW))
    old, new = session.messages()[2].id, session.messages()[4].id
    assert not session.sharing.preview(omit=[new]).too_late
    assert session.sharing.preview(omit=[old], share="feedback").too_late
    masked = session.sharing.preview(mask=["secret", "fresh"])
    assert masked.too_late
    assert "Revoke it" in masked.sentence
    session.feedback.record("again", mask=["secret", "fresh"])
    assert session.sharing.preview(mask=["secret"]).too_late
    for shown in (masked, session.sharing.preview()):
        texts = [(r.sent, r.data["parts"][0]["content"]) for r in shown.records if r.message_id]
        assert (texts[2], texts[4]) == ((True, OLD[2]), (False, "[REDACTED:masked] question"))
    session.sharing.revoke()
    assert not session.sharing.preview(omit=[old], mask=["more"]).too_late


def test_an_unchanged_rating_saves_the_choice_and_a_refused_one_does_not(session, share):
    session.sync(chat(*OLD))
    ids = [message.id for message in session.messages()]
    item = session.feedback.put(ids[3], "negative", share="none")
    with pytest.raises(TargetNotFound):
        session.feedback.put(ids[3], "positive", omit=[ids[0], "no"], if_version=item.version)
    assert session.feedback.put(ids[3], "negative", omit=[ids[2]], if_version=item.version) == item
    session.sync(chat(*OLD, *NEW))
    sent = share(session)
    assert all_but_it(sent)
    assert '"q1"' in sent


@pytest.mark.parametrize("name", ["omit", "mask"])
@pytest.mark.parametrize("value", ["SECRET", 5, [5], [""], ["SECRET" * 200], ["x"] * 10_001])
def test_bad_input_is_refused_without_being_quoted(session, name, value):
    with pytest.raises(InvalidInput) as refusal:
        session.feedback.record("hm", **{name: value})
    assert ("SECRET" in str(refusal.value), session.events()) == (False, [])


@pytest.mark.parametrize("position", [None, 0, 2, 4])
def test_the_inbox_marks_the_gap_and_trains_on_no_prompt_that_has_one(
    session, share, receiver, tmp_path, position
):
    session.sync(chat(*OLD, *NEW))
    with Inbox(str(tmp_path / "inbox.db")) as inbox, local_inbox(inbox) as post:
        share(session, omit=[] if position is None else [session.messages()[position].id])
        post(receiver.requests[0].body)
        gaps = [entry for entry in inbox.conversation("s1").entries if isinstance(entry, Gap)]
        rows = [json.loads(line) for line in b"".join(inbox.export("kto")).splitlines()]
        assert inbox.session("s1").complete
    if position is None:
        assert (gaps, len(rows)) == ([], 1)
    else:
        assert (gaps, rows) == ([Gap(position, position, "not-shared")], [])
