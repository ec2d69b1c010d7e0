"""Stands between the hosts and the inbox, sees every byte, and mistreats some of them."""

import random
import threading
import time
from collections import Counter
from typing import NamedTuple

from campaign.timelines import HEADER
from campaign.worker import pick
from tests.support.local_inbox import rejected_in
from tests.support.ports import wait_until
from tests.support.receiver import DROP, Receiver, Reply, Request

FAULTS = {
    "passed": 70,
    "request dropped": 6,
    "reply dropped": 6,
    "request delayed": 5,
    "reply delayed": 5,
    "duplicated": 8,
}


class Success(NamedTuple):
    """The inbox answered 200, whether or not the host came to hear of it."""

    request: Request
    rejected: int
    at: float


class Proxy(Receiver):
    def __init__(self, post, seed):
        """`post` gives a request's body to the inbox, and returns its `Reply`."""
        super().__init__()
        self.answer = self._relay
        self.faults, self.successes = Counter(), []
        self.is_calm = False
        self._post, self._chance = post, random.Random(seed)
        self._timeline, self._under_way, self._duplicates = 0, [], []

    def calm_down(self):
        """Stop making faults, and wait for the duplicates that are still under way."""
        self.is_calm = True
        for duplicate in self._duplicates:
            duplicate.join()

    def begin_timeline(self, number):
        """A real restore takes longer than any request does, so none outlives it here."""
        self._timeline = number
        wait_until(lambda: not self._under_way, 120)

    def _relay(self, request):
        fault = "passed" if self.is_calm else pick(self._chance, FAULTS)
        self.faults[fault] += 1
        delay = self._chance.uniform(0, 1)
        if fault == "request dropped":
            return DROP
        if fault == "request delayed":
            time.sleep(delay)
        reply = self._forward(request)
        if fault == "reply delayed":
            time.sleep(delay)
        if fault == "duplicated":
            # Late enough to land after an edit or a revocation.
            duplicate = threading.Timer(3 * delay, self._forward, [request])
            duplicate.start()
            self._duplicates.append(duplicate)
        return DROP if fault == "reply dropped" else reply

    def _forward(self, request):
        self._under_way.append(request)
        try:
            if timeline_of(request) != self._timeline:
                return Reply(502)
            reply = self._post(request.body)
            if reply.status == 200:
                self.successes.append(Success(request, rejected_in(reply), time.monotonic()))
            return reply
        finally:
            self._under_way.remove(request)


def timeline_of(request):
    return int(request.headers[HEADER])
