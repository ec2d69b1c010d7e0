"""`Sayso(history=...)`: the app keeps its chats, and Sayso only what a grant needs."""

import asyncio
import threading
from copy import deepcopy

import pytest

from sayso import (
    AsyncSayso,
    HistoryChanged,
    HistoryFailed,
    InvalidInput,
    SessionNotFound,
    TargetNotFound,
    clock,
)
from tests.support.chat import sql, sqlite_bytes
from tests.support.receiver import Reply

MORE = [
    {"id": "m3", "role": "user", "content": "And the second one?"},
    {"id": "m4", "role": "assistant", "content": "That is still in York."},
]


@pytest.fixture
def lending(open_sayso, chats):
    return lambda **settings: open_sayso(**{"history": chats.__getitem__} | settings)


@pytest.fixture
def sayso(lending):
    return lending()


@pytest.fixture
def session(sayso):
    return sayso.sessions.get_or_create("c1")


def test_a_chat_that_nobody_rates_costs_no_write(sayso, database):
    before = sqlite_bytes(database)
    session = sayso.sessions.get_or_create("c1")
    assert session.feedback.list() == []
    assert session.feedback.get("m2") is None
    assert session.sharing.receipts() == []
    assert "conversation" in session.sharing.describe(message_id="m2")
    assert sqlite_bytes(database) == before
    session.feedback.put("m2", "negative")
    assert sqlite_bytes(database) != before


def test_text_is_held_until_it_is_delivered_and_no_longer(
    lending, sayso, session, receiver, database
):
    receiver.answer = lambda request: Reply(500)
    session.feedback.put("m2", "negative")
    assert not sayso.flush(5)
    sayso.close()
    assert b"left Leeds" in sqlite_bytes(database)
    receiver.answer = lambda request: None
    with lending() as restarted:
        assert restarted.flush(10)
    assert receiver.records[1].data["parts"][0]["content"] == "It left Leeds on Monday."
    assert b"Leeds" not in sqlite_bytes(database)
    assert b"parcel" not in sqlite_bytes(database)


def test_another_process_delivers_what_was_agreed_without_the_app(
    sayso, session, chats, receiver, database, cli
):
    session.feedback.put("m2", "negative")
    sayso.close()
    chats.clear()
    cli("flush", env={"SAYSO_DATABASE": database, "SAYSO_ENDPOINT": receiver.url})
    assert b"left Leeds" in receiver.raw
    assert b"Leeds" not in sqlite_bytes(database)


@pytest.mark.parametrize("level", ["none", "feedback"])
def test_a_preview_or_a_rating_that_goes_alone_stores_no_text(session, database, level):
    assert "Leeds" in str([record.data for record in session.sharing.preview().records])
    session.feedback.put("m2", "negative", share=level)
    assert b"Leeds" not in sqlite_bytes(database)


@pytest.mark.parametrize("end", ["withdraw", "revoke", "restrict", "delete"])
def test_text_goes_with_the_grant_that_needed_it(sayso, session, receiver, database, end):
    item = session.feedback.put("m2", "negative")
    assert sql(database, "SELECT count(*) FROM held_texts") == [(2,)]
    {
        "withdraw": lambda: session.feedback.delete("m2", if_version=item.version),
        "revoke": session.sharing.revoke,
        "restrict": lambda: session.update(max_share="feedback"),
        "delete": lambda: sayso.sessions.delete("c1"),
    }[end]()
    assert sql(database, "SELECT count(*) FROM held_texts") == [(0,)]
    assert sayso.flush(10)
    sayso.close()
    assert b"Leeds" not in receiver.raw + sqlite_bytes(database)


def test_a_flip_after_a_restart_sends_the_rating_alone(lending, sayso, session, receiver):
    item = session.feedback.put("m2", "negative")
    assert sayso.flush(10)
    sayso.close()
    restarted = lending()
    again = restarted.sessions.get_or_create("c1")
    again.feedback.put("m2", "positive", if_version=item.version)
    assert restarted.flush(10)
    assert receiver.seqs() == [0, 1, 2, 3]
    assert {record.lifecycle_id for record in receiver.records} == {session.lifecycle_id}
    assert [receipt.state for receipt in again.sharing.receipts()] == ["sent", "sent"]


@pytest.mark.parametrize("between", ["nothing", "delete", "prune"])
def test_what_was_revoked_never_goes_again(sayso, session, chats, receiver, between):
    session.feedback.put("m2", "negative")
    assert sayso.flush(10)
    chats["c1"].append({"role": "user", "content": "My code is 471100471100."})
    session.sharing.revoke()
    assert sayso.flush(10)
    receiver.requests.clear()
    if between == "delete":
        sayso.sessions.delete("c1")
        with pytest.raises(SessionNotFound):
            session.feedback.list()
    elif between == "prune":
        assert sayso.sessions.prune(older_than=0)
    chats["c1"] += MORE
    sayso.sessions.get_or_create("c1").feedback.put("m4", "negative")
    assert sayso.flush(10)
    assert b"York" in receiver.raw
    assert b"Leeds" not in receiver.raw
    assert b"471100471100" not in receiver.raw


def test_what_the_app_deleted_is_not_shared(sayso, session, chats, receiver):
    chats["c1"] += MORE
    session.sharing.preview()
    del chats["c1"][:2]
    session.feedback.put("m4", "negative")
    assert sayso.flush(10)
    assert b"York" in receiver.raw
    assert b"Leeds" not in receiver.raw


def test_an_answer_that_the_app_has_not_stored_yet_is_refused(session, chats):
    chats["c1"].append(MORE[0])
    with pytest.raises(TargetNotFound):
        session.feedback.put("m4", "negative")
    chats["c1"].append(MORE[1])
    assert session.feedback.put("m4", "negative")


@pytest.mark.parametrize(
    "change",
    [
        lambda chat: chat[0].update(content="Where is my passport?"),
        lambda chat: chat[1].update(content="It left Leeds on Monday. Your PIN is 471100471100."),
        lambda chat: chat[1].update(sayso={"sources": [{"text": "PIN 471100471100"}]}),
        lambda chat: chat[1].update(sayso={"metadata": {"pin": 471100471100}}),
        lambda chat: chat.insert(0, {"role": "system", "content": "PIN 471100471100"}),
        lambda chat: chat.extend(MORE),
        lambda chat: chat.clear(),
    ],
)
def test_a_change_after_the_preview_is_refused_or_stays_home(
    sayso, session, chats, receiver, change
):
    shown = session.sharing.preview(message_id="m2")
    agreed = [record.data for record in shown.records]
    change(chats["c1"])
    try:
        session.feedback.put("m2", "negative", through_seq=shown.through_seq)
    except HistoryChanged:
        agreed = []
    assert sayso.flush(10)
    assert [record.data for record in receiver.records[:-1]] == agreed
    assert b"471100471100" not in receiver.raw
    assert bool(session.feedback.list()) == bool(agreed)


def test_a_failing_history_stores_nothing_and_cannot_stop_a_retraction(
    lending, sayso, session, receiver, caplog
):
    def broken(session_id):
        raise RuntimeError("row: It left Leeds")

    item = session.feedback.put("m2", "negative")
    assert sayso.flush(10)
    failing = lending(history=broken).sessions.get("c1")
    with pytest.raises(HistoryFailed, match=r"^`history` raised RuntimeError\.$"):
        failing.feedback.put("m2", "positive", if_version=item.version)
    assert failing.feedback.get("m2") == item
    item = failing.feedback.put("m2", "negative", share="feedback", if_version=item.version)
    failing.feedback.delete("m2", if_version=item.version)
    failing.sharing.revoke()
    assert sayso.flush(10)
    assert receiver.records[-1].type == "feedback/revoke"
    assert "Leeds" not in caplog.text


@pytest.mark.parametrize("given", [None, "Leeds", [{"role": "user", "words": "Leeds"}]])
def test_a_history_that_cannot_be_read_is_no_clear(lending, session, given):
    session.sharing.preview()
    before = session.events()
    with pytest.raises(HistoryFailed) as refusal:
        lending(history=lambda _: given).sessions.get("c1").feedback.put("m2", "negative")
    assert "Leeds" not in str(refusal.value)
    assert session.events() == before


def test_a_history_that_hangs_holds_no_lock_and_is_given_up(lending, sayso, chats):
    wrote, over = threading.Event(), threading.Event()

    def hanging(session_id):
        sayso.sessions.create("meanwhile")
        wrote.set()
        over.wait()
        return chats[session_id]

    session = lending(history=hanging, history_timeout=0.2).sessions.get("c1")
    with pytest.raises(HistoryFailed, match=r"no answer in 0\.2 seconds"):
        session.feedback.put("m2", "negative")
    assert wrote.wait(30)
    over.set()
    assert session.feedback.list() == []


def test_a_process_without_history_shares_no_stand_in(open_sayso, session, receiver):
    session.sharing.preview()
    plain = open_sayso()
    with pytest.raises(HistoryFailed, match="no `history`"):
        plain.sessions.get("c1").feedback.put("m2", "negative")
    plain.sessions.get("c1").feedback.put("m2", "negative", share="feedback")
    assert plain.flush(10)
    assert [record.type for record in receiver.records] == ["feedback/message-put"]


def test_an_async_history_runs_on_the_apps_loop(database, chats, receiver):
    loops = []

    async def load_chat(session_id):
        loops.append(asyncio.get_running_loop())
        return chats[session_id]

    async def main():
        async with AsyncSayso(database, endpoint=receiver.url, history=load_chat) as sayso:
            session = await sayso.sessions.get_or_create("c1")
            await session.feedback.put("m2", "negative")
            assert await sayso.flush(10)
        return asyncio.get_running_loop()

    assert loops == [asyncio.run(main()), *loops[1:]]
    assert b"left Leeds" in receiver.raw
    assert b"Leeds" not in sqlite_bytes(database)


def test_a_summary_of_what_a_pruned_session_revoked_stays_home(sayso, session, chats, receiver):
    session.feedback.put("m2", "negative")
    session.sharing.revoke()
    assert sayso.flush(10)
    assert sayso.sessions.prune(older_than=0)
    summary = [{"type": "compaction", "content": "A parcel left Leeds."}]
    chats["c1"] = [{"role": "assistant", "content": summary}, *MORE]
    sayso.sessions.get_or_create("c1").feedback.put("m4", "negative")
    assert sayso.flush(10)
    assert (b"York" in receiver.raw, b"Leeds" in receiver.raw) == (True, False)


@pytest.mark.parametrize("how", ["raising", "unreadable", "absent", "pruned"])
def test_a_revocation_covers_messages_that_sayso_had_not_seen(
    lending, sayso, session, chats, receiver, how
):
    session.feedback.put("m2", "negative")
    assert sayso.flush(10)
    chats["c1"].append({"role": "user", "content": "My code is 471100471100."})
    if how == "pruned":
        assert sayso.sessions.prune(older_than=0)
    histories = {
        "raising": {}.__getitem__,
        "unreadable": lambda _: [{"role": "assistant", "content": "?", "sayso": {"model": 5}}],
        "absent": None,
    }
    lending(history=histories.get(how, chats.__getitem__)).sessions.revoke("c1")
    chats["c1"] += [item | {"sayso": {"time": clock.now() + 1}} for item in MORE]
    sayso.sessions.get_or_create("c1").feedback.put("m4", "negative")
    assert sayso.flush(10)
    assert (b"York" in receiver.raw, b"471100471100" in receiver.raw) == (True, False)


def test_a_slow_answer_of_history_does_not_undo_a_newer_one(
    lending, sayso, session, chats, receiver
):
    chats["c1"] += MORE
    session.sharing.preview()

    def overtaken(session_id):
        stale = deepcopy(chats[session_id])
        del chats["c1"][2:]
        session.sharing.preview()
        return stale

    lending(history=overtaken).sessions.get("c1").feedback.put("m2", "negative")
    assert sayso.flush(10)
    assert (b"Leeds" in receiver.raw, b"York" in receiver.raw) == (True, False)


@pytest.mark.parametrize("act", [lambda s: s.clear(), lambda s: s.delete_message("m1")])
def test_what_history_still_returns_cannot_be_called_gone(session, chats, act):
    session.sharing.preview()
    with pytest.raises(InvalidInput, match="still returns"):
        act(session)
    chats["c1"].clear()
    act(session)
    assert session.messages() == []


def test_the_same_words_under_a_new_id_are_a_new_answer(session, chats):
    session.feedback.put("m2", "negative")
    chats["c1"][1] |= {"id": "m9", "sayso": {"metadata": {"arm": "B"}}}
    assert session.sharing.preview(message_id="m9").facts["metadata"] == {"arm": "B"}
    assert session.feedback.get("m9") is None


def test_a_prune_spares_the_policy_of_a_chat_that_lives_on(sayso, session):
    session.update(max_share="feedback")
    sayso.sessions.create("other")
    assert sayso.sessions.prune(older_than=0) == ["other"]


def test_so_does_a_prune_by_a_process_without_history(sayso, open_sayso):
    sayso.sessions.create("created", max_share="none")
    sayso.sessions.get_or_create("restricted", max_share="none")
    sayso.sessions.get("updated").update(max_share="none")
    sayso.sessions.get_or_create("labelled", metadata={"plan": "free"})
    assert open_sayso().sessions.prune(older_than=0) == ["labelled"]


def test_the_text_of_an_expired_grant_goes(sayso, session, database):
    session.feedback.put("m2", "negative")
    sql(database, "UPDATE grants SET expires_at = 1")
    assert sayso.flush(10)
    assert sql(database, "SELECT count(*) FROM held_texts") == [(0,)]
