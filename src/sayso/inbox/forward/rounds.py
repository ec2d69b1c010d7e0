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
        self._is_retry = any(job.error for job in jobs)
        self._deadline: float | None = None
        self._failures = 0

    def in_order(self, given: Sequence[T]) -> Sequence[T]:
        """A retry takes any order, so that what always fails cannot always stand in the way."""
        return random.sample(given, len(given)) if self._is_retry else given

    def batches(self, given: Sequence[T], size: int) -> Iterator[list[T]]:
        """A retry sends each thing alone, to find the one that fails."""
        given, size = self.in_order(given), 1 if self._is_retry else size
        return (list(given[start : start + size]) for start in range(0, len(given), size))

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
