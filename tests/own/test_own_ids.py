"""An item's own `id` works wherever a message id is taken."""

import uuid

import pytest

from sayso import TargetNotFound

QUESTION = {"id": "m1", "role": "user", "content": "Where is my parcel?"}


def answer(content, id="m2"):
    return {"id": id, "role": "assistant", "content": content}


@pytest.fixture
def session(sayso):
    return sayso.sessions.create("c1")


def test_an_own_id_rates_edits_and_withdraws_and_reaches_the_wire(sayso, session, receiver):
    _, stored = session.sync([QUESTION, answer("In Leeds.")])
    assert session.sharing.preview(message_id="m2", share="turn").records
    item = session.feedback.put("m2", "negative")
    assert (item.message_id, item.own_id) == (stored.id, "m2")
    assert session.feedback.get("m2") == session.feedback.get(stored.id) == item
    item = session.feedback.put(stored.id, "positive", if_version=item.version)
    assert sayso.flush(10)
    assert [record.data.get("ownId") for record in receiver.records[:2]] == ["m1", "m2"]
    assert receiver.records[-1].data["item"]["ownId"] == "m2"
    session.feedback.delete("m2", if_version=item.version)
    assert session.feedback.get(stored.id) is None


@pytest.mark.parametrize("id", [42, uuid.UUID(int=7), "chat/7 é"])
def test_the_keys_of_real_tables_are_ids(session, id):
    session.sync([QUESTION, answer("In Leeds.", id)])
    assert session.feedback.put(str(id), "negative").own_id == str(id)


def test_an_id_means_the_latest_message_that_had_it(session):
    _, first = session.sync([QUESTION, answer("In Leeds.")])
    session.feedback.put("m2", "negative")
    _, second = session.sync([QUESTION, answer("Nobody knows.")])
    assert session.feedback.get("m2") is None
    assert session.feedback.put("m2", "positive").message_id == second.id
    assert session.feedback.get(first.id).rating == "negative"


def test_an_answer_that_is_not_there_yet_is_refused(session):
    session.sync([QUESTION, answer("In Leeds.")])
    session.sync([QUESTION, answer("")])  # it is being written again, under the same id
    for id in ("m2", "m4"):
        with pytest.raises(TargetNotFound, match="still being written"):
            session.feedback.put(id, "negative")
    session.sync([QUESTION, answer("In York.")])
    assert session.feedback.put("m2", "negative")


def test_an_id_that_comes_later_names_the_stored_message(session):
    _, stored = session.sync([QUESTION, answer("In Leeds.", None)])
    assert session.sync([QUESTION, answer("In Leeds.")])[1].id == stored.id
    assert session.message_ids(["m2", "m9"]) == {"m2": stored.id}


def test_a_fork_knows_the_ids(session):
    session.sync([QUESTION, answer("In Leeds.")])
    assert session.fork().feedback.put("m2", "negative").own_id == "m2"


def test_a_rating_stays_with_an_answer_that_is_only_appended_again(sayso, session, receiver):
    later = [{"id": "m3", "role": "user", "content": "Sure?"}, answer("Quite.", "m4")]
    session.sync([QUESTION, answer("In Leeds."), *later])
    item = session.feedback.put("m4", "negative")
    for _ in range(2):
        session.sync([QUESTION, answer("In York."), *later])
        assert session.feedback.get("m4") == item
    session.feedback.delete("m4", if_version=item.version)
    assert sayso.flush(10)
    assert (session.feedback.list(), b"Quite" in receiver.raw) == ([], False)


def test_a_rating_can_be_withdrawn_after_its_id_has_moved_on(session):
    session.sync([QUESTION, answer("In Leeds.")])
    item = session.feedback.put("m2", "negative")
    session.sync([QUESTION, answer("In York.")])
    session.feedback.delete("m2", if_version=item.version)
    assert session.feedback.list() == []
