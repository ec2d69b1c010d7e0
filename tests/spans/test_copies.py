"""Copies of the conversation in a retriever's documents and in an attribute's key."""

from tests.spans.app import SYSTEM, history, texts, tick

QUESTION, FIRST, SECOND = "Do otters swim?", "Only in the river Zambezi.", "They all do."
DOCUMENT = "Otters have webbed feet, and hold their breath for minutes."


def test_a_document_that_repeats_a_former_answer_or_the_prompt_loses_its_text(sayso, app, sent):
    first = app.turn(QUESTION, FIRST)
    with app.request():
        app.retrieve("otters", FIRST, SYSTEM, DOCUMENT)
        second = app.call(history(QUESTION, system=f"{SYSTEM} Use this: {DOCUMENT}"), SECOND)
    sayso.sessions.get("s1").feedback.put(second, "negative", share="turn", omit=[first])
    assert [word for word in ("zambezi", "zookeeper", "webbed") if word in sent()] == ["webbed"]


def test_a_short_word_of_another_turn_does_not_leave_in_a_key(sayso, app, sent):
    app.turn("I am Alice.", "Hello.")
    with app.request(attributes={"mentions.alice": 1, "mentions.total": 1}):
        answer = app.call(history("I am Alice.", "Hello.", QUESTION), SECOND)
    sayso.sessions.get("s1").feedback.put(answer, "negative", share="turn")
    assert [word for word in ("alice", "mentions.total") if word in sent()] == ["mentions.total"]


def test_a_late_span_of_a_cleared_exchange_does_not_cost_the_next_turn(sayso, app):
    with app.request():
        app.call(history(QUESTION), FIRST)
        late = app.tracer.start_span("audit")
    session = sayso.sessions.get("s1")
    session.clear()
    late.end()
    app.turn("And owls?", "No.")
    tick()
    assert texts(session) == ["And owls?", "No."]
