import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.redaction import Record, load_rules
from sayso.redaction.people import bert
from sayso.redaction.people.scores import Score, Scorer
from tests.redaction.people.cases import GOES, STAYS, redacted, written

pytestmark = pytest.mark.usefixtures("stand_in")

RULES = ["default", "people"]
NAME, ADDRESS = "[REDACTED:name]", "[REDACTED:address]"


def rewrite(data):
    [rule] = load_rules(["people"])
    return rule.function(Record(0, "app/trace", 0, data, "s1", None)).data


@pytest.mark.parametrize("case", GOES + STAYS)
def test_names_and_addresses_go_and_the_rest_stays(case):
    assert rewrite({"text": written(case)}) == {"text": redacted(case)}


def test_they_leave_only_without_the_rule_set(deliver, receiver):
    data = {"text": "Maria Kowalski, of 12 Elm Street, is maria@example.org."}

    assert deliver(data, redact=RULES) == [{"text": f"{NAME}, of {ADDRESS}, is [REDACTED:email]."}]
    assert b"Kowalski" not in receiver.raw
    assert b"Elm Street" not in receiver.raw
    deliver(data)
    assert b"Maria Kowalski, of 12 Elm Street" in receiver.requests[-1].body


def test_keys_say_what_a_value_is():
    stays = {"max": 3, "city": "Charlotte", "model": "ada", "ip_address": "10.0.0.7"}
    data = {"billingFirstName": "Zed", "street": "Larkfield", "Ann Lee": 1, **stays}
    expected = {"billingFirstName": NAME, "street": ADDRESS, NAME: 1, **stays}

    assert rewrite(data) == expected
    assert json.loads(rewrite({"arguments": json.dumps(data)})["arguments"]) == expected


@pytest.mark.parametrize("filler", ["and ", "word, ", "It is so. ", "line\n"])
def test_a_name_is_found_at_every_place_in_a_long_text(filler):
    text = "".join(f"{filler * gap}Maria Kowalski, " for gap in range(1, 80))

    assert rewrite({"text": text}) == {"text": text.replace("Maria Kowalski", NAME)}


def test_any_text_is_read_without_an_error():
    pieces = st.sampled_from([*" ".join(GOES + STAYS).split(), *" \n\\.,'(#\0"])

    @settings(max_examples=60)
    @given(st.lists(pieces | st.text(max_size=3), max_size=30), st.sampled_from(["", " "]))
    def check(words, space):
        text = f"- {space.join(words)}\n\nAsk Maria Kowalski"
        assert rewrite({"text": text})["text"].endswith(NAME)

    check()


def test_delivery_does_not_read_what_the_preview_read(open_sayso, receiver, windows_read):
    sayso = open_sayso(redact=RULES)
    session = sayso.sessions.create("s1")
    session.add_message("user", "Is Maria Kowalski in?")
    answer = session.add_message("assistant", "No, but Ann Lee is.")

    preview = session.sharing.preview()
    shown = [record.data for record in preview.records]
    assert preview.redactions == {"name": 2}
    assert any("Kowalski" in window for window in windows_read)
    windows_read.clear()
    session.feedback.put(answer.id, "negative", note="Okafor said so")
    assert sayso.flush(timeout=30)

    assert [record.data for record in receiver.records][: len(shown)] == shown
    assert receiver.records[-1].data["item"]["note"] == f"{NAME} said so"
    assert windows_read == [("Okafor", "said", "so")]


def test_a_failing_model_keeps_the_record_home(deliver, receiver, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(bert.Tagger, "__call__", fail)

    assert deliver({"text": "Ask Maria Kowalski."}, redact=RULES) == [{}]
    assert not any(b"Kowalski" in request.body for request in receiver.requests)


def test_threads_share_one_reading(windows_read):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(rewrite, [{"text": "Ask Ann Lee"}] * 8))

    assert results == [{"text": f"Ask {NAME}"}] * 8
    assert windows_read == [("Ask", "Ann", "Lee")]


def test_a_forked_child_can_use_the_model():
    def in_child():
        assert rewrite({"text": "Ask Maria"}) == {"text": f"Ask {NAME}"}

    rewrite({"text": "Ask Ann"})
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(60)

    assert child.exitcode == 0


def test_the_least_recently_used_sentence_is_forgotten_and_no_word_is_kept():
    read = []

    def tag(windows):
        read.extend(word for (word,) in windows)
        return [[Score(99, 0, 99)] for _ in windows]

    scorer = Scorer(lambda: tag, max_windows=2)
    for word in ["Maria", "Okafor", "Maria", "Kowalski", "Maria", "Okafor"]:
        assert scorer([(word,)]) == {(word,): [Score(99, 0, 99)]}

    assert read == ["Maria", "Okafor", "Kowalski", "Okafor"]
    assert not any(word in repr(vars(scorer)) for word in read)


def test_saving_runs_no_model_and_a_mask_covers_what_it_misses(open_sayso, receiver, windows_read):
    sayso = open_sayso(redact=RULES)
    session = sayso.sessions.create("s1")
    answer = session.add_message("assistant", "Ask Maria Quillon today.")
    session.feedback.put(answer.id, "negative", note="Not her.", mask=["Maria Quillon"])
    assert windows_read == []

    assert sayso.flush(timeout=30)

    assert receiver.records[0].data["parts"][0]["content"].startswith(f"Ask {NAME}")
    assert not any(b"Quillon" in request.body for request in receiver.requests)
