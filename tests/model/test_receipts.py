"""Receipts against an oracle. `python -m tests.model.receipts 10000` runs many more histories."""

import pytest

from tests.model.life import Violation
from tests.model.receipts.breaks import BREAKS, BREAKS_OF_RESTORES
from tests.model.receipts.restores import RestoredWorld
from tests.model.receipts.weather import KINDS
from tests.model.receipts.world import World

SEED = 0
SEED_OF_RESTORES = 2
HISTORIES = 12
STATES = ("saved", "waiting", "sent", "partial", "failed", "cancelled")


def test_every_receipt_is_true_of_what_the_receiver_got(database, receiver):
    counts = World(SEED, database, receiver).run(HISTORIES)
    expected = [*KINDS, *(f"{state} receipts" for state in STATES), "resend", "revoke_deleted"]
    assert [
        name for name in [*expected, "shared requests partly rejected"] if not counts[name]
    ] == []


def test_every_receipt_of_a_restored_host_is_true_of_the_inbox(tmp_path, receiver):
    counts = RestoredWorld(SEED_OF_RESTORES, tmp_path, receiver).run(HISTORIES)
    assert counts["records that the inbox rejected"]
    assert counts["shares held after a restore"]


@pytest.mark.parametrize("name", BREAKS)
def test_the_same_histories_show_each_untrue_receipt(tmp_path, receiver, monkeypatch, name):
    violation, *patch = BREAKS[name]
    monkeypatch.setattr(*patch)
    with pytest.raises(Violation, match=f"^({violation}):"):
        World(SEED, tmp_path / "host.db", receiver).run(HISTORIES)


@pytest.mark.parametrize("name", BREAKS_OF_RESTORES)
def test_the_same_restores_show_each_fault_of_the_inbox(tmp_path, receiver, monkeypatch, name):
    violation, *patch = BREAKS_OF_RESTORES[name]
    monkeypatch.setattr(*patch)
    with pytest.raises(Violation, match=f"^({violation}):"):
        RestoredWorld(SEED_OF_RESTORES, tmp_path, receiver).run(HISTORIES)
