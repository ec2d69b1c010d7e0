"""The account of one session at one destination: what is granted, tried, accepted and lost.

Nothing here touches the database. `books` reads and writes ledgers, many at a time.
"""

import random
from dataclasses import dataclass, field
from typing import NamedTuple

from sayso.destinations.outcomes import Failure
from sayso.otlp import wire
from sayso.ranges import Ranges

PARKED_MS = 3600 * 1000
MAX_RETRY_AFTER_MS = 24 * 3600 * 1000
NOTHING = Ranges()
_FIRST_BACKOFF_MS = 200
_LONGEST_BACKOFF_MS = 5 * 60 * 1000


class Schedule(NamedTuple):
    due_at: int
    attempts: int = 0
    parked: bool = False
    failure: Failure | None = None


@dataclass(slots=True)
class Grant:
    id: int
    event_seq: int
    ranges: Ranges
    lost: Ranges  # withheld or rejected under this grant, which does not try them again
    loss: str | None  # why
    attempts: int
    reason: str | None  # why it waits
    is_retraction: bool
    is_expired: bool
    is_live: bool  # this courier may send it now
    has_new_loss: bool = False
    schedule: Schedule | None = None  # set when it changes

    @property
    def to_try(self) -> Ranges:
        return self.ranges - self.lost if self.lost else self.ranges


@dataclass(slots=True)
class Ledger:
    """Lives for one transaction, with the delivery's row locked."""

    origin: wire.Origin
    now: int
    attempted: Ranges
    accepted: Ranges
    stubbed: Ranges
    doubted: Ranges
    lapsed: Ranges
    withheld: int
    rejected: int
    not_before: int
    lease_owner: str | None
    lease_until: int
    grants: list[Grant] = field(default_factory=list)
    closed: list[Grant] = field(default_factory=list)

    @property
    def live(self) -> list[Grant]:
        return [grant for grant in self.grants if grant.is_live]

    @property
    def unsent(self) -> Ranges:
        """What this courier is authorised to send now."""
        granted = _union([grant.to_try for grant in self.grants if grant.is_live])
        return granted - self.accepted if self.accepted else granted

    @property
    def next_to_send(self) -> Ranges:
        """Retractions go alone in every other retry, since an earlier record may be at fault."""
        unsent = self.unsent
        return (unsent & self.retractions or unsent) if self.attempts % 2 else unsent

    @property
    def answered(self) -> Ranges:
        """What the destination has answered for, in one way or another."""
        return _union([self.accepted, self.stubbed, self.doubted])

    @property
    def going(self) -> Ranges:
        """What the destination has, or has a grant for."""
        granted = [grant.ranges for grant in self.grants if not grant.is_expired]
        return _union([*granted, self.accepted, self.stubbed])

    @property
    def with_context(self) -> Ranges:
        """The part that grants wider than a lone feedback event cover."""
        return _union([grant.ranges for grant in self.live if grant.ranges.count > 1])

    @property
    def retractions(self) -> Ranges:
        return _union([grant.ranges for grant in self.live if grant.is_retraction])

    @property
    def attempts(self) -> int:
        return min((grant.attempts for grant in self.live), default=0)

    @property
    def has_failed_before(self) -> bool:
        return any(grant.reason is not None for grant in self.live)

    def mark_attempted(self, seqs: Ranges) -> None:
        """Written before the request, so that a withdrawal knows what may have left."""
        self.attempted = _union([self.attempted, seqs])

    def mark_accepted(self, seqs: Ranges) -> None:
        self.accepted = _union([self.accepted, seqs])
        if self.stubbed or self.doubted:
            self.withheld -= (self.stubbed & seqs).count
            self.stubbed -= seqs
            self.doubted -= seqs
            self._cap_counts()

    def mark_stubbed(self, seqs: Ranges, reason: str) -> None:
        """A stub is not the record, so the next grant that covers it tries again."""
        self.withheld += (seqs - self.stubbed).count
        self.stubbed |= seqs
        self.doubted -= seqs
        self._cap_counts()
        self._lose(seqs, reason)

    def mark_rejected(self, seqs: Ranges, count: int) -> None:
        """The destination rejected `count` of `seqs` and did not say which, so none is accepted."""
        is_repeat = bool(seqs & self.doubted)
        self.rejected = max(self.rejected, count) if is_repeat else self.rejected + count
        self.doubted |= seqs
        if count == seqs.count:
            self._lose(seqs, "the collector rejected " + ("a record" if count == 1 else "records"))
        else:
            which = f"{count} of {seqs.count} records, and did not say which"
            # A retraction is owed whatever became of the rest, so it is tried by itself.
            self._lose(seqs - self.retractions, f"the collector rejected {which}")

    def take_turns(self) -> None:
        """What remains goes to the back of the queue, so that a long session holds up no other."""
        for grant in self.live:
            grant.schedule = Schedule(self.now)

    def back_off(self, failure: Failure, retry_after: float | None = None) -> None:
        attempts = self.attempts
        ceiling = min(_FIRST_BACKOFF_MS * 2 ** min(attempts, 20), _LONGEST_BACKOFF_MS)
        due_at = self.now + int(random.uniform(ceiling / 2, ceiling))
        for grant in self.live:
            grant.schedule = Schedule(due_at, attempts + 1, failure=failure)
        if retry_after:
            self.not_before = self.now + int(min(retry_after * 1000, MAX_RETRY_AFTER_MS))

    def park(self, seqs: Ranges, failure: Failure) -> None:
        """Set aside the grants that need `seqs`. The session's other grants carry on.

        A retraction that shared its request with content first gets a request of its own.
        """
        blocked = (seqs - self.retractions) or seqs
        for grant in self.live:
            if grant.to_try & blocked:
                grant.schedule = Schedule(self.now + PARKED_MS, parked=True, failure=failure)

    def close_finished(self) -> None:
        """Take out the grants that have nothing left to try, or have expired."""
        still_open = []
        for grant in self.grants:
            untried = grant.to_try - self.accepted
            if untried and not grant.is_expired:
                still_open.append(grant)
                continue
            self.closed.append(grant)
            if untried:
                self.lapsed |= untried
        self.grants = still_open

    def release(self) -> None:
        self.lease_owner, self.lease_until = None, 0

    def _lose(self, seqs: Ranges, reason: str) -> None:
        for grant in self.live:
            if lost := grant.to_try & seqs:
                grant.lost |= lost
                grant.has_new_loss = True
                if grant.loss is None or grant.event_seq in lost:
                    grant.loss = reason

    def _cap_counts(self) -> None:
        self.rejected = min(self.rejected, self.doubted.count)
        self.withheld = min(self.withheld, self.stubbed.count + self.doubted.count)


def _union(many: list[Ranges]) -> Ranges:
    """Most sessions have one grant and no history, and then there is nothing to work out."""
    some = [ranges for ranges in many if ranges is not NOTHING]
    return some[0] if len(some) == 1 else Ranges.union(some)
