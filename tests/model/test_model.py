"""Random histories against an oracle. `python -m tests.model 100000` runs many more."""

import pytest

from tests.model.breaks import BREAKS
from tests.model.life import Violation
from tests.model.world import World
from tests.support.chat import sql, sqlite_bytes

SEED = 0
HISTORIES = 100


def test_only_what_was_agreed_arrives_and_all_of_it_does(database, tmp_path, receiver):
    histories = 30 if "://" in database else HISTORIES
    counts = World(SEED, database, tmp_path, receiver).run(histories)
    assert counts["shares"] > histories
    assert all(counts[move] for move in ("summarise", "flip_back", "revoke", "fork", "policy"))
    assert min(counts["omit"], counts["mask"]) > 0


def test_the_same_holds_where_the_app_keeps_the_chats(database, tmp_path, receiver):
    histories = 15 if "://" in database else 50
    counts = World(SEED, database, tmp_path, receiver, lends=True).run(histories)
    assert counts["shares"] > histories
    assert counts["records"] > 2 * counts["shares"]
    assert sql(database, "SELECT count(*) FROM held_texts") == [(0,)]
    if "://" not in database:
        assert b"These are the words" not in sqlite_bytes(database)


@pytest.mark.parametrize("name", BREAKS)
def test_the_same_histories_show_each_broken_rule(tmp_path, receiver, monkeypatch, name):
    violation, patches = BREAKS[name]
    for patch in patches:
        monkeypatch.setattr(*patch)
    with pytest.raises(Violation, match=f"^({violation})"):
        World(SEED, tmp_path / "host.db", tmp_path, receiver).run(HISTORIES)
