"""Which of a session's events the inbox holds, and which it should."""

from dataclasses import dataclass
from typing import Any, Self

from sayso.ranges import Ranges


def below(seq: int) -> Ranges:
    return Ranges([(0, seq - 1)])


def erased_seqs(row: Any) -> Ranges:
    """What was revoked, erased or pruned, and has nothing in its place."""
    return (below(row.erased_below) | Ranges.loads(row.erased)) - Ranges.loads(row.received)


@dataclass
class Holdings:
    received: Ranges  # stubs included
    stubs: Ranges
    shared: Ranges | None  # None until any feedback event comes
    erased_asides: Ranges  # what the team erased that was no message, and so is not missed

    @classmethod
    def of(cls, row: Any) -> Self:
        return cls.loads(row.received, row.stubs, row.shared, row.erased_asides)

    @classmethod
    def loads(cls, received: str, stubs: str, shared: str | None, erased_asides: str) -> Self:
        expected = None if shared is None else Ranges.loads(shared)
        return cls(
            Ranges.loads(received), Ranges.loads(stubs), expected, Ranges.loads(erased_asides)
        )

    def columns(self) -> dict[str, str | None]:
        shared = None if self.shared is None else self.shared.dumps()
        return {"received": self.received.dumps(), "stubs": self.stubs.dumps(), "shared": shared}

    @property
    def last(self) -> int:
        """The highest seq received, or -1."""
        return max((last for _, last in self.received), default=-1)

    @property
    def expected(self) -> Ranges:
        """Before the feedback has come, only a hole between two records is known to be a gap."""
        if self.shared is not None:
            return self.shared - self.erased_asides
        span = Ranges((first, self.last) for first, _ in self.received.window(0, 1))
        return span - self.erased_asides

    @property
    def missing(self) -> Ranges:
        return self.expected - self.received

    @property
    def complete(self) -> bool:
        return not self.expected - (self.received - self.stubs)
