"""Facts leave with a rating, and sources with their answer."""

import json

import pytest

from sayso import InvalidInput

HISTORY = [
    {"role": "user", "content": "Can I get a refund?"},
    {"id": "m2", "role": "assistant", "content": "Within 30 days."},
]
SOURCES = [{"title": "Refunds", "uri": "kb://7", "text": "Ask bob@example.com in 14 days."}]


def facts_sent(receiver):
    return json.loads(receiver.records[-1].attributes["sayso.facts"])


@pytest.fixture
def session(open_sayso):
    sayso = open_sayso(service_name="shop", service_version="1.4")
    session = sayso.sessions.create("c1", metadata={"arm": "A", "plan": "free"})
    session.sync(
        HISTORY,
        model="m",
        metadata={"arm": "B", "owner": "ann@example.com"},
        usage={"input_tokens": 812},
        sources=SOURCES,
    )
    return session


@pytest.mark.parametrize("level", ["feedback", "turn", "session"])
def test_the_facts_that_leave_are_the_previewed_ones(sayso, session, receiver, level):
    shown = session.sharing.preview(message_id="m2", share=level).facts
    session.feedback.put("m2", "negative", share=level)
    assert sayso.flush(10)
    assert facts_sent(receiver) == shown
    assert shown["app"] == {"name": "shop", "version": "1.4"}
    assert (shown["model"], shown["usage"]) == ("m", {"input_tokens": 812})
    assert (shown["metadata"]["arm"], shown["metadata"]["plan"]) == ("B", "free")
    assert b"@example.com" not in receiver.raw
    assert (b"kb://7" in receiver.raw) == (level != "feedback")


def test_a_private_rating_shows_and_sends_no_facts(sayso, session, receiver):
    assert session.sharing.preview(message_id="m2", share="none").facts == {}
    session.feedback.put("m2", "negative", share="none")
    assert sayso.flush(10)
    assert receiver.requests == []


def test_only_the_rated_answers_facts_leave(sayso, session, receiver):
    more = [{"role": "user", "content": "Sure?"}, {"id": 4, "role": "assistant", "content": "Yes."}]
    session.sync([*HISTORY, *more], metadata={"arm": "C"})
    session.feedback.put("4", "negative", share="turn")
    assert sayso.flush(10)
    assert facts_sent(receiver)["metadata"] == {"arm": "C", "plan": "free"}
    assert b"kb://7" not in receiver.raw
    assert b"input_tokens" not in receiver.raw


def test_an_answer_is_blamed_on_the_release_that_gave_it(open_sayso, session, receiver):
    later = open_sayso(service_name="shop", service_version="1.5")
    later.sessions.get("c1").update(metadata={"plan": "paid"})
    later.sessions.get("c1").feedback.put("m2", "negative", share="feedback")
    assert open_sayso().flush(10)
    assert facts_sent(receiver)["app"] == {"name": "shop", "version": "1.4"}
    assert facts_sent(receiver)["metadata"]["plan"] == "free"


def test_an_item_carries_details_only_under_the_key_sayso(sayso, receiver):
    own = {"sayso": {"metadata": {"arm": "B"}, "sources": SOURCES}, "user_email": "kept-home"}
    session = sayso.sessions.create()
    session.sync([HISTORY[0], HISTORY[1] | own])
    session.feedback.put("m2", "negative")
    assert sayso.flush(10)
    assert facts_sent(receiver)["metadata"] == {"arm": "B"}
    assert receiver.records[1].data["sources"][0]["uri"] == "kb://7"
    assert b"kept-home" not in receiver.raw


def test_add_message_takes_them_all(sayso, receiver):
    session = sayso.sessions.create()
    details = {"metadata": {"k": 3}, "usage": {"cost": 0.5}, "sources": SOURCES, "time": 1_000}
    message = session.add_message("assistant", "Within 30 days.", **details)
    assert (message.sources, session.events()[0].time) == (SOURCES, 1_000)
    session.feedback.put(message.id, "negative")
    assert sayso.flush(10)
    assert (facts_sent(receiver)["metadata"], facts_sent(receiver)["usage"]) == (
        {"k": 3},
        {"cost": 0.5},
    )


@pytest.mark.parametrize(
    "details",
    [
        {"metadata": {str(key): 1 for key in range(33)}},
        {"metadata": {str(key): 1 for key in range(31)}},  # with the session's two
        {"metadata": {"k" * 65: 1}},
        {"metadata": {"k": "secret" * 50}},
        {"metadata": {"k": ["secret"]}},
        {"metadata": {"k": float("nan")}},
        {"usage": {"tokens": -1}},
        {"usage": {"tokens": "secret"}},
        {"sources": ["secret"]},
        {"sources": [{"text": 7}]},
        {"sources": [{}] * 201},
        {"sources": [{"text": "secret" * 2**20}]},
    ],
)
def test_a_value_past_a_limit_is_refused_and_nothing_is_stored(session, details):
    before = session.events()
    with pytest.raises(InvalidInput) as refusal:
        session.add_message("assistant", "More.", **details)
    assert "secret" not in str(refusal.value)
    assert session.events() == before


def test_a_remark_takes_only_the_facts_that_were_previewed(sayso, session, receiver):
    shown = session.sharing.preview()
    session.update(metadata={"plan": "set later"})
    session.feedback.record("Slow.", through_seq=shown.through_seq)
    assert sayso.flush(10)
    assert facts_sent(receiver) == shown.facts
    assert shown.facts["metadata"]["plan"] == "free"


def test_the_preview_has_the_facts_of_earlier_feedback_that_goes_along(
    open_sayso, sayso, session, receiver
):
    open_sayso(endpoint="").sessions.get("c1").feedback.put("m2", "negative")
    shown = session.sharing.preview().records[-1]
    session.feedback.record("Slow.")
    assert sayso.flush(10)
    assert json.loads(receiver.records[-2].attributes["sayso.facts"]) == shown.facts
