"""A session's own limit and destination, and what tells two destinations apart."""

import asyncio
import secrets

import pytest

from sayso import AsyncSayso, InvalidInput, SessionPolicy, ShareNotAllowed
from tests.support.chat import exchange, sqlite_bytes
from tests.support.receiver import Receiver


def test_a_level_above_the_limit_is_refused_and_an_omitted_one_is_lowered(open_sayso, receiver):
    open_sayso().sessions.create("s1", max_share="turn")
    sayso = open_sayso()
    session = sayso.sessions.get("s1").fork()
    exchange(session, "SECRET")
    answer = exchange(session)
    for call in (
        lambda: session.feedback.put(answer.id, "negative", share="session"),
        lambda: session.feedback.record("slow", share="session"),
        lambda: session.sharing.preview(share="session"),
    ):
        with pytest.raises(ShareNotAllowed) as refusal:
            call()
        assert refusal.value.code == "share-not-allowed"
    assert session.feedback.put(answer.id, "negative").share == "turn"
    assert "this exchange" in session.feedback.command("/feedback slow")
    assert sayso.flush(10)
    assert receiver.seqs() == [2, 3, 4, 5]


def test_a_remark_under_none_never_leaves(sayso, receiver):
    session = sayso.sessions.create(max_share="none")
    assert "This remark stays private" in session.feedback.command("/feedback SECRET")
    session.update(max_share="session")
    session.feedback.record("for the team")
    assert sayso.flush(10)
    assert [record.data["text"] for record in receiver.records] == ["for the team"]


def test_lowering_the_limit_cancels_wider_grants_but_no_retraction(sayso, session, receiver):
    first, second = exchange(session, "SECRET"), exchange(session)
    item = session.feedback.put(first.id, "positive", share="feedback")
    assert sayso.flush(10)
    session.feedback.put(second.id, "negative", share="session")
    session.feedback.record("slow", share="turn")
    session.update(max_share="turn")
    assert sayso.flush(10)
    assert receiver.seqs() == [4, 2, 3, 6]
    session.update(max_share="none")
    session.feedback.delete(first.id, if_version=item.version, share="feedback")
    assert sayso.flush(10)
    assert receiver.seqs()[4:] == [7]


def test_get_or_create_only_ever_restricts(sayso):
    first, second = "http://127.0.0.1:1/a", "http://127.0.0.1:1/b"
    sayso.sessions.create("s1")
    sayso.sessions.get_or_create("s1", max_share="turn", destination=first)
    session = sayso.sessions.get_or_create("s1", max_share="session", destination=second)
    assert session.sharing.policy() == SessionPolicy("turn", first)
    session.update(destination="")
    assert session.sharing.policy() == SessionPolicy("turn", None)


@pytest.mark.parametrize("taker", [{}, {"endpoint": None}])
def test_feedback_goes_to_the_sessions_destination_alone(open_sayso, receiver, taker):
    with Receiver() as tenant:
        sayso = open_sayso(**taker)
        session = sayso.sessions.create(destination=tenant.url)
        assert f"127.0.0.1:{tenant.port}" in session.sharing.describe()
        session.feedback.put(exchange(session).id, "negative")
        assert sayso.flush(10)
        status = session.sharing.status()
        assert (status.destination, status.waiting[0].state) == (tenant.url, "other-destination")
        assert open_sayso(endpoint=tenant.url).flush(10)
    assert (tenant.seqs(), receiver.requests) == ([0, 1, 2], [])


@pytest.mark.parametrize(
    "policy", [{"max_share": "all"}, {"destination": "a.example"}, {"destination": 7}]
)
def test_a_bad_policy_is_refused(sayso, session, policy):
    for call in (sayso.sessions.create, session.update):
        with pytest.raises(InvalidInput):
            call(**policy)
    assert (len(list(sayso.sessions.list())), session.sharing.policy()) == (1, SessionPolicy())


@pytest.mark.parametrize(
    ("name", "is_one_recipient"),
    [
        ("keyspace", False),
        ("author", False),
        ("tenant_token", False),
        ("api_key", True),
        ("Token", True),
    ],
)
def test_only_a_well_known_credential_can_change(open_sayso, receiver, name, is_one_recipient):
    first, second = (open_sayso(endpoint=f"{receiver.url}?{name}={value}") for value in "ab")
    first.sessions.create().feedback.record("slow")
    assert second.flush(10)
    assert bool(receiver.requests) == is_one_recipient
    assert first.flush(10)
    assert len(receiver.records) == 1


def test_no_credential_is_stored_or_shown(open_sayso, database, receiver):
    secret = secrets.token_hex(12)
    url = (
        receiver.url.replace("//", f"//ann:{secret}@")
        + f"?key={secret}&my_secret={secret}&code={secret}"
    )
    sayso = open_sayso(endpoint=url)
    session = sayso.sessions.create(destination=url)
    session.update(destination=session.sharing.policy().destination)
    session.feedback.record("slow")
    assert secret not in repr(session.sharing.status())
    assert sayso.flush(10)
    assert len(receiver.records) == 1
    assert secret.encode() not in sqlite_bytes(database)


def test_the_async_session_has_a_policy_too(database):
    async def main():
        async with AsyncSayso(database) as sayso:
            session = await sayso.sessions.create(max_share="turn")
            await session.update(max_share="feedback")
            return await session.sharing.policy()

    assert asyncio.run(main()) == SessionPolicy("feedback")
