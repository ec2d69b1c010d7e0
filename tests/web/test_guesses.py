import asyncio
from types import SimpleNamespace

import pytest

from sayso.web import guesses
from sayso.web.guards import Refusal


@pytest.fixture
def time(monkeypatch):
    """A clock that only the test moves. `waits` gathers the sleeps."""
    clock = SimpleNamespace(now=1000.0, waits=[])

    async def sleep(seconds):
        clock.waits.append(seconds)

    monkeypatch.setattr(guesses, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(guesses, "asyncio", SimpleNamespace(sleep=sleep))
    return clock


def spent():
    account = guesses.Guesses()
    for _ in range(guesses.FREE_GUESSES):
        asyncio.run(account.take_turn())
        account.count_wrong()
    return account


def test_ten_guesses_are_free_and_then_one_every_six_seconds(time):
    account = spent()
    assert time.waits == []
    for _ in range(3):
        for _ in range(100):  # refused ones add no debt
            with pytest.raises(Refusal) as refused:
                account.count_wrong()
        assert (refused.value.status_code, refused.value.headers) == (429, {"Retry-After": "6"})
        time.now += 6
        account.count_wrong()


def test_past_the_limit_comparisons_are_spaced_out_and_the_line_is_bounded(time):
    account = spent()

    async def all_at_once():
        turns = (account.take_turn() for _ in range(500))
        return await asyncio.gather(*turns, return_exceptions=True)

    let_through = asyncio.run(all_at_once()).count(None)
    assert let_through in (25, 26)
    assert time.waits == pytest.approx([0.2 * n for n in range(let_through)])
