"""A limit on wrong tokens that shuts nobody out.

There is one account for the whole process, and none for each address. Behind a proxy the team and
a guesser share an address, and a guesser can have many.
"""

import asyncio
import math
import time

from sayso.web.guards import Refusal

FREE_GUESSES = 10
SECONDS_TO_EARN_ONE = 6.0
SECONDS_A_TURN = 0.2
LONGEST_WAIT = 5.0


class Guesses:
    """Counts wrong tokens. Use it from one event loop.

    To answer 429 to wrong tokens and still let the right one in would slow no guesser. That does
    no harm where the token is too long to guess. Before comparing with any other, `take_turn`.
    """

    def __init__(self) -> None:
        self._paid_until = 0.0
        self._next_turn = 0.0

    async def take_turn(self) -> None:
        """Past the limit, callers go on one at a time. Raises a 429 if the line is too long."""
        if not self._seconds_over():
            return
        now = time.monotonic()
        wait = max(self._next_turn - now, 0)
        if wait > LONGEST_WAIT:
            raise _too_many("Too many wrong tokens were tried here. Try again shortly.", wait)
        self._next_turn = now + wait + SECONDS_A_TURN
        await asyncio.sleep(wait)

    def count_wrong(self) -> None:
        """Raises a 429 past the limit."""
        if over := self._seconds_over():
            raise _too_many("That token is not right, and too many wrong ones were tried.", over)
        self._paid_until = max(self._paid_until, time.monotonic()) + SECONDS_TO_EARN_ONE

    def _seconds_over(self) -> float:
        owed = self._paid_until - time.monotonic()
        return max(owed - (FREE_GUESSES - 1) * SECONDS_TO_EARN_ONE, 0)


def _too_many(detail: str, seconds: float) -> Refusal:
    return Refusal(429, "too-many-guesses", detail, {"Retry-After": str(math.ceil(seconds))})
