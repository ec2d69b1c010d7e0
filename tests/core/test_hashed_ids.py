"""Ids that hold personal data leave as keyed hashes, and an id that has left keeps its form."""

import json
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

from sayso import Rule
from sayso.consent import id_forms
from sayso.inbox import Inbox
from sayso.server import create_app
from tests.release.test_stored_databases import restore
from tests.support.chat import exchange, sql
from tests.support.local_inbox import local_inbox
from tests.support.receiver import Reply

CHAT, ANSWER = "chat:ann@example.org", "bob@example.org/2"


def answered(sayso, id=CHAT):
    session = sayso.sessions.create(id)
    session.add_message("user", "Why?")
    session.add_message("assistant", "Because.", id=ANSWER)
    return session


@contextmanager
def rules_that_find_nothing():
    """As in another release."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(id_forms, "is_telling", lambda _id: False)
        yield


@pytest.mark.parametrize("settings", [{}, {"redact": []}], ids=["default", "no-rules"])
def test_no_kind_of_id_leaves_as_it_is(open_sayso, receiver, settings):
    sayso = open_sayso(**settings)
    session = answered(sayso)
    calls = ["+14155552671", "+14155552672", "call_7"]
    asked = [{"id": id, "function": {"name": "ring", "arguments": "{}"}} for id in calls]
    session.sync(
        [
            {"role": "user", "content": "Why?"},
            {"role": "assistant", "content": "Because."},
            {"role": "user", "content": "Ring them", "id": "row-1"},
            {"role": "assistant", "tool_calls": asked},
            *({"role": "tool", "tool_call_id": id, "content": "ok"} for id in calls),
            {"role": "assistant", "content": "Done.", "id": "eve@example.org_9"},
        ]
    )
    previewed = session.sharing.preview(message_id="eve@example.org_9").records
    item = session.feedback.put(ANSWER, "negative")
    session.feedback.put("eve@example.org_9", "positive")
    assert sayso.flush(10)
    assert [r.data for r in previewed] == [r.data for r in receiver.records[: len(previewed)]]
    session.fork("ann@example.org-2").feedback.record("Slow.")
    session.feedback.delete(ANSWER, if_version=item.version)
    assert sayso.flush(10)
    sayso.sessions.delete(CHAT)
    sayso.sessions.revoke(CHAT)
    assert sayso.flush(10)

    assert b"example.org" not in receiver.raw
    assert b"4155552671" not in receiver.raw
    shared = sayso.sessions.shared_id
    own = [record for record in receiver.records if record.session_id == shared(CHAT)]
    fork = [r for r in receiver.records if r.session_id == shared("ann@example.org-2")]
    assert len(own) + len(fork) == len(receiver.records)
    assert {record.attributes["session.parent_id"] for record in fork} == {shared(CHAT)}
    *_, done, put, other_put, withdrawal, revocation = own
    assert revocation.type == "feedback/revoke"
    assert put.data["sessionId"] == withdrawal.data["sessionId"] == shared(CHAT)
    rated = {own[1].data["id"], put.data["item"]["messageId"], withdrawal.data["messageId"]}
    assert rated == {shared(CHAT, ANSWER)}
    own_ids = {done.data["ownId"], other_put.data["item"]["ownId"]}
    assert own_ids == {shared(CHAT, "eve@example.org_9")}
    assert own[2].data["ownId"] == "row-1"
    pairs = [part["id"] for record in own[3:7] for part in record.data["parts"]]
    assert pairs == 2 * [shared(CHAT, calls[0]), shared(CHAT, calls[1]), "call_7"]
    assert len(set(pairs)) == 3


def test_rules_see_the_apps_ids_and_a_stub_names_the_hash(open_sayso, receiver):
    def not_that_rating(record):
        return None if record.data.get("sessionId") == CHAT else record

    sayso = open_sayso(redact=[Rule("mine", not_that_rating)])
    answered(sayso).feedback.put(ANSWER, "negative")
    assert sayso.flush(10)
    _, answer, stub = receiver.records
    assert stub.attributes["sayso.message_id"] == answer.data["id"] != ANSWER


@pytest.mark.parametrize("left_hashed", [False, True])
def test_retractions_arrive_when_the_rules_have_changed(sayso, receiver, tmp_path, left_hashed):
    def deliver(is_first):
        if is_first == left_hashed:
            return sayso.flush(10)
        with rules_that_find_nothing():
            return sayso.flush(10)

    with Inbox(tmp_path / "inbox.db") as inbox, local_inbox(inbox) as post:
        receiver.answer = lambda request: post(request.body)
        session = answered(sayso)
        item = session.feedback.put(ANSWER, "negative")
        assert deliver(is_first=True)
        [rating] = inbox.feedback()
        assert ((rating.session_id, rating.message_id) != (CHAT, ANSWER)) == left_hashed
        assert sayso.sessions.shared_id(CHAT) == rating.session_id
        assert session.sharing.preview().records[1].data["id"] == rating.message_id

        session.feedback.delete(ANSWER, if_version=item.version)
        sayso.sessions.delete(CHAT)
        assert deliver(is_first=False)
        assert not list(inbox.feedback())
        assert sayso.sessions.shared_id(CHAT) == rating.session_id
        sayso.sessions.revoke(CHAT)
        assert deliver(is_first=False)
        assert [one.erased for one in inbox.sessions(erased=True)] == [True]


def test_only_what_has_left_keeps_its_form(sayso, open_sayso, receiver):
    session = answered(sayso)
    receiver.answer = lambda _request: Reply(403)  # it has left all the same
    with rules_that_find_nothing():
        session.feedback.put(ANSWER, "negative", share="feedback")
        assert not sayso.flush(10)
    receiver.answer = lambda _request: None
    session.add_message("assistant", "More.", id="eve@example.org")
    session.feedback.record("Slow.")
    session.fork("fork").feedback.record("Slow.", share="feedback")
    assert sayso.flush(10)
    own = {r.seq: r for r in receiver.records if r.session_id == CHAT}
    assert (own[1].data["id"], own[3].data["id"][:7]) == (ANSWER, "hashed-")
    [fork] = (record for record in receiver.records if record.session_id == "fork")
    assert fork.attributes["session.parent_id"] == CHAT

    receiver.requests.clear()
    elsewhere = open_sayso(endpoint=f"{receiver.url}/other")
    elsewhere.sessions.get(CHAT).feedback.record("Slow.")
    assert elsewhere.flush(10)
    sayso.sessions.delete(CHAT)
    answered(sayso).feedback.record("A new chat.")
    assert sayso.flush(10)
    assert len(receiver.records) == 9
    assert b"example.org" not in receiver.raw


def test_retractions_of_what_never_left_name_only_hashes(sayso, receiver):
    session = answered(sayso)
    session.feedback.put(ANSWER, "negative")
    session.sharing.revoke()
    sayso.sessions.delete(CHAT)
    assert sayso.flush(10)
    assert [record.type for record in receiver.records] == ["feedback/revoke"]
    assert b"example.org" not in receiver.raw


def test_an_erased_raters_withdrawal_names_the_message_as_it_left(sayso, receiver):
    with rules_that_find_nothing():
        answered(sayso).feedback.put(ANSWER, "negative", rater="eve", share="feedback")
        assert sayso.flush(10)
    sayso.subjects.erase("eve")
    assert sayso.flush(10)
    put, withdrawal, _ = receiver.records
    assert withdrawal.data["messageId"] == put.data["item"]["messageId"] == ANSWER


def test_ids_that_left_the_first_release_keep_their_form(database, open_sayso, receiver):
    restore(database, "host_0001")
    for table in ("grants", "deliveries"):
        sql(database, f"UPDATE {table} SET destination = '{receiver.url}'")
    sql(database, "UPDATE sessions SET id = id || '@example.org'")
    sql(database, "UPDATE deliveries SET session_id = session_id || '@example.org'")
    sayso = open_sayso()
    sayso.sessions.get("weather@example.org").feedback.record("Never shared before.")
    sayso.sessions.delete("rated@example.org")
    sayso.sessions.revoke("rated@example.org")
    assert sayso.flush(10)
    revoked = {r.session_id for r in receiver.records if r.type == "feedback/revoke"}
    assert revoked == {"rated@example.org", "deleted@example.org"}
    assert receiver.seqs(sayso.sessions.shared_id("weather@example.org"))
    assert b"weather@" not in receiver.raw


def test_the_command_and_the_api_give_the_form_that_the_team_sees(sayso, database, receiver, cli):
    answered(sayso).feedback.put(ANSWER, "negative")
    exchange(sayso.sessions.create("plain"))
    assert sayso.flush(10)
    answer = receiver.records[1]
    assert cli("shared-id", CHAT, "--database", database).stdout == f"{answer.session_id}\n"
    printed = cli("shared-id", CHAT, ANSWER, "--json", "--database", database).stdout
    assert json.loads(printed) == {"sharedId": answer.data["id"]}

    token = "a-long-token-of-the-backend"
    with TestClient(create_app(sayso, token=token), base_url="http://127.0.0.1") as api:
        path, backend = f"/api/sessions/{CHAT}/shared-id", {"Authorization": f"Bearer {token}"}
        of_answer = api.get(path, params={"messageId": ANSWER}, headers=backend)
        assert of_answer.json() == json.loads(printed)
        assert api.get(path, headers=backend).json() == {"sharedId": answer.session_id}
        assert (
            api.get("/api/sessions/plain/shared-id", headers=backend).json()["sharedId"] == "plain"
        )
        assert api.get(path).status_code == 401
