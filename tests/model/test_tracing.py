"""Random histories through spans. `python -m tests.model 1000 --tracing` runs many more."""

from dataclasses import replace

import pytest

from sayso.consent import span_ties
from sayso.ranges import Ranges
from sayso.spans.labels import Sieve
from tests.model.life import Violation
from tests.model.tracing import TracingWorld

SEED = 0
HISTORIES = 20
STEPS = 12


def with_status_text(sieve, step, sift=Sieve.sift, **options):
    return replace(sift(sieve, step, **options), status_message=step.span.status_message)


BREAKS = {
    "a span keeps its status text": ("unagreed", Sieve, "sift", with_status_text),
    "spans go without their messages": ("unagreed", span_ties, "about", lambda *_: Ranges()),
    "an exchange ends at its answer": ("missing", span_ties, "of_exchange", lambda *_: Ranges()),
    "the sentence names no span": ("preview", span_ties, "any_among", lambda *_: False),
}


def test_the_agreed_exchanges_spans_arrive_and_no_other_text_does(database, tmp_path, receiver):
    histories = 4 if "://" in database else HISTORIES
    counts = TracingWorld(SEED, database, tmp_path, receiver).run(histories, STEPS)
    assert min(counts["GenAI"], counts["OpenInference"], counts["shares"]) > histories / 2
    assert counts["spans"] > counts["spans arrived"] > histories


@pytest.mark.parametrize("name", BREAKS)
def test_the_same_histories_show_each_broken_rule(tmp_path, receiver, monkeypatch, name):
    violation, *patch = BREAKS[name]
    monkeypatch.setattr(*patch)
    with pytest.raises(Violation, match=f"^{violation}"):
        TracingWorld(SEED, tmp_path / "host.db", tmp_path, receiver).run(HISTORIES, STEPS)
