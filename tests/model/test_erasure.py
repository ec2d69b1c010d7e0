"""Random histories with erasures. `python -m tests.model 10000 --erasing` runs many more."""

import pytest

from sayso.consent import traces
from sayso.inbox.ingest import raters
from sayso.log import raters as logged_raters
from tests.model.breaks import nothing
from tests.model.erasure import ErasingWorld
from tests.model.life import Violation

SEED = 0
HISTORIES = 8
BREAKS = {
    "a deleted session is nobody's": (traces, "note_subject", nothing),
    "the log keeps a rater's words": (logged_raters, "erase", nothing),
    "the inbox erases no rater": (raters, "erase_rater", lambda _connection, row, _request: row),
}


@pytest.mark.parametrize("lends", [False, True])
def test_an_erased_person_is_gone_and_the_others_are_not(tmp_path, receiver, lends):
    counts = ErasingWorld(SEED, tmp_path / "host.db", tmp_path, receiver, lends=lends).run(
        HISTORIES
    )
    assert counts["erasures"] > 1
    assert counts["deletions"]
    assert counts["notes that stayed"]


@pytest.mark.parametrize("name", BREAKS)
def test_the_same_histories_show_a_broken_erasure(tmp_path, receiver, monkeypatch, name):
    monkeypatch.setattr(*BREAKS[name])
    with pytest.raises(Violation, match=r"^erasure"):
        ErasingWorld(SEED, tmp_path / "host.db", tmp_path, receiver).run(HISTORIES)
