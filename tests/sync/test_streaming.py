"""An answer that has only grown is one answer. One that was written anew is another."""

import pytest

from tests.support.transcripts import text
from tests.sync.histories import assistant, user

CITED = text("green") | {"citations": [{"url": "https://a.example/grass"}]}


@pytest.fixture
def database(tmp_path):
    return str(tmp_path / "host.db")


def thought(words):
    return {"type": "thinking", "thinking": words}


def call(arguments, name="weather", id="call_0", **marks):
    return {"type": "tool_call", "id": id, "name": name, "arguments": arguments} | marks


def answers_shared(sayso, receiver, *states):
    """Syncs each state of the answer in turn, rates the last, and counts those that arrive."""
    session = sayso.sessions.create()
    for state in states:
        answer = session.sync([user("Q"), assistant(state)])[-1]
    session.feedback.put(answer.id, "negative")
    assert sayso.flush(10)
    arrived = [r.data["parts"] for r in receiver.records if r.type == "assistant/message"]
    assert arrived[-1] == answer.parts
    return len(arrived)


@pytest.mark.parametrize(
    "states",
    [
        ["▌", "It is Can▌", "It is Canb ▌", "It is Canberra.▌", "It is Canberra."],
        ["It is \n", "It is"],
        [[thought("Hm")], [thought("Hm, no")], [thought("Hm, no"), text("It")]],
        [[text("It is "), text("gre")], [text("It is "), CITED, text(".")]],
        [[text("It is "), text("green")], [text("It is "), CITED]],
        [[call("", name="")], [call('{"ci')], [call('{"city": "Os')], [call('{"city": "Oslo"}')]],
        [
            [call({})],
            [call({"at": ["Os"]})],
            [call({"at": ["Oslo", 1]})],
            [call({"at": ["Oslo", 12]})],
        ],
        [[call("print(", custom=True)], [call("print(1)", custom=True)]],
    ],
)
def test_a_grown_answer_arrives_alone(sayso, receiver, states):
    assert answers_shared(sayso, receiver, *states) == 1


@pytest.mark.parametrize(
    "states",
    [
        ["It is Sydney.", "It is Canberra."],
        ["It is Sydney. I think.", "It is Sydney."],
        ["Sydney.", "Not Sydney."],
        ["It is Sydney.", "It▌", "It is▌", "It is Canberra."],
        [[thought("Hm"), text("Sydney")], [thought("Hm, no"), text("Canberra")]],
        [[text("Let me see"), call({})], [text("Let me see. It is Canberra.")]],
        [[call({}, id="a")], [call({}, id="b"), text("Done")]],
        [[call({}, name="clock", id=None)], [call({"city": "Oslo"}, id=None)]],
        [[call({"q": "a"}, name="search")], [call({"q": "a"}, name="search_web")]],
        [[call({"city": "Oslo"})], [call({"city": "Bergen"})]],
        [[call({"city": ""})], [call({"city": ["Oslo"]})]],
        [[call("print(1)", custom=True)], [call("print(2)", custom=True)]],
    ],
)
def test_a_regenerated_answer_arrives_with_the_earlier_one(sayso, receiver, states):
    assert answers_shared(sayso, receiver, *states) == 2


def test_a_rating_of_an_answer_that_grows_afterwards_still_brings_its_text(sayso, receiver):
    session = sayso.sessions.create()
    short = session.sync([user("Q"), assistant("No")])[-1]
    session.feedback.put(short.id, "negative", share="turn")
    longer = session.sync([user("Q"), assistant("Not after 30 days.")])[-1]
    assert session.feedback.get(longer.id) is None
    assert sayso.flush(10)
    assert [record.data["parts"] for record in receiver.records[1:-1]] == [short.parts]
