"""One round of requests for some sessions, and who has to wait when one of them fails."""

import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from sayso.inbox.forward.client import Failure, NotThereYet
from sayso.inbox.forward.ledger import Job, NotOurs

_SECONDS = 3  # after which the feed is read again, in case it holds an erasure
_FAILURES_IN_A_ROW = 8

T = TypeVar("T")


class Over(Exception):
    """The round ends here. What it has not finished stays due."""


class Round:
    def __init__(self, jobs: list[Job], stopped: threading.Event) -> None:
        self.jobs = jobs
        self.failure: Failure | None = None  # the latest
        self.pause: Failure | None = None
        self.has_succeeded = False
        self._stopped = stopped
        self._deadline: float | None = None
        self._failures = 0

    def check(self) -> None:
        """Call before preparing a request. Raises `Over`."""
        self._deadline = self._deadline or time.monotonic() + _SECONDS
        if self.pause or self._stopped.is_set() or time.monotonic() > self._deadline:
            raise Over

    def attempt(self, jobs: Sequence[Job], action: Callable[[], object]) -> Failure | None:
        """A failure is laid on these jobs, so that the others get ahead of them."""
        failure = self.guard(jobs, action)
        if failure is None:
            self.has_succeeded, self._failures = True, 0
        elif not isinstance(failure, NotThereYet):
            self._failures += 1
            if failure.pauses or self._failures >= _FAILURES_IN_A_ROW:
                self.pause = failure
        return failure

    def guard(self, jobs: Sequence[Job], action: Callable[[], object]) -> Failure | None:
        """For work that makes no request."""
        try:
            action()
        except (NotOurs, Over):
            raise
        except Failure as error:
            failure = error
        except Exception as error:  # whose message could quote a user's text
            failure = Failure(f"it cannot be sent ({type(error).__name__})", may_have_arrived=True)
        else:
            return None
        if not isinstance(failure, NotThereYet):
            self.failure = failure
        for job in jobs:
            if job.failure is None or isinstance(job.failure, NotThereYet):
                job.failure = failure
        return failure


class Carrier(Protocol):
    def carry(self, round: Round) -> None:
        """Bring the target up to date on the round's jobs. Raises `Over`."""


def batches(given: Sequence[tuple[Job, T]], size: int) -> Iterator[list[tuple[Job, T]]]:
    """What a job that failed has goes alone and in any order, so none of it blocks the rest."""
    together = [pair for pair in given if pair[0].error is None]
    alone = [pair for pair in given if pair[0].error is not None]
    random.shuffle(alone)
    yield from (together[start : start + size] for start in range(0, len(together), size))
    yield from ([pair] for pair in alone)
