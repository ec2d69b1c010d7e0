"""The pinned model itself. `make interop-people` fetches it and runs this file."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sayso.redaction.people.bert import Tagger
from sayso.redaction.people.words import MAX_WORDS
from tests.redaction.people.cases import GOES, STAYS, redacted, written
from tests.support.requirements import ROOT

MODEL = Path(os.environ["PEOPLE_MODEL"]).absolute()
RULES = ["default", "people"]

# These take a model that reads the sentence, which the stand-in does not.
BY_CONTEXT = [
    "«Priya»",
    "Best regards,\n«Traci Warner»\nAcme Corp",
    "can you write an email to my boss «dave» saying im sick",
    "«Mary-Kate O'Brien-Smith» and «Jean-Luc van der Berg» came",
    "| Name | Role |\n|---|---|\n| «Fatima Al-Sayed» | CTO |",
    "SELECT age FROM users WHERE name = '«John Smith»' AND id = 4;",
    "Sydney.",
    "We drove from Austin to Charlotte via Lincoln and Washington.",
    "Stripe failed again and Zendesk shows nothing. Slack is down.",
    "I use Jenkins, Kafka, Cassandra and Hugo with Tailwind on my MacBook.",
]


@pytest.fixture(autouse=True)
def real_model(monkeypatch):
    monkeypatch.setenv("SAYSO_PEOPLE_MODEL", str(MODEL))


def test_it_scores_as_transformers_does():
    sentence = (
        "Tomorrow Jordan Łukasiewicz flies from Chelsea to see Morgan , at Wendy ' s in Victoria ."
    )
    # From `candidate` in benchmarks/redaction_people.py, with Transformers 5.27 and PyTorch 2.13.
    expected = np.zeros((17, 3))
    expected[[1, 2, 8]] = 100, 0, 100
    places = (0, 86, 100), (1, 54, 100), (0, 95, 100), (0, 97, 100), (0, 99, 100)
    expected[[5, 11, 12, 13, 15]] = places

    longest = ("qxzjqxzjqxzjqxzjqxzjqxzj",) * MAX_WORDS
    _, scores = Tagger(MODEL)([longest, tuple(sentence.split())])

    assert np.abs(scores - expected).max() <= 2


def test_what_arrives(deliver):
    cases = GOES + STAYS + BY_CONTEXT

    arrived = deliver(*({"text": written(case)} for case in cases), redact=RULES)

    assert [data["text"] for data in arrived] == list(map(redacted, cases))


def test_a_sentence_far_longer_than_the_models_window_is_read_whole(deliver, receiver):
    text = ", and ".join(
        f"on day {day} we {'waited and ' * (day % 5)}talked to Maria Kowalski" for day in range(60)
    )

    [arrived] = deliver({"text": text}, redact=RULES)

    assert arrived["text"] == text.replace("Maria Kowalski", "[REDACTED:name]")
    assert not any(b"Kowalski" in request.body for request in receiver.requests)


def test_the_manuals_example_runs_and_contacts_nobody(tmp_path):
    page = (ROOT / "docs/people.md").read_text("utf-8")
    [example] = re.findall(r"^```py\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)
    watch = "import sys; sys.addaudithook(lambda name, _: 'socket.' in name and print(name))"

    output = subprocess.check_output([sys.executable, "-c", f"{watch}\n{example}"], cwd=tmp_path)

    assert not set(output.split()) & {b"socket.connect", b"socket.getaddrinfo", b"socket.sendto"}
