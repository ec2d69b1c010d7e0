"""What a revocation reaches: all before its seq and, after a restore, the lost timeline too.

A host that was restored from a backup numbers its events anew from where the backup ends. What it
had sent from there on is its lost timeline, whose seqs can lie above those of a later revocation.
Such an event is older than the revocation. But so is one that was imported afterwards, or dated by
a slower clock, so an older event counts as later where feedback that is later shares it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, select

from sayso import clock
from sayso.inbox import erasure
from sayso.inbox.holdings import Holdings, below
from sayso.inbox.ingest.records import IncomingEvent
from sayso.inbox.schema import events, feedback
from sayso.log.model import DELETE, PUT, REMARK, REVOKE
from sayso.ranges import Ranges


class _Act(NamedTuple):
    """A session's own feedback event."""

    seq: int
    time: int
    shares: Ranges


@dataclass
class Revocation:
    """The one in force in a session."""

    seq: int
    time: int
    lost_through: int  # the highest seq that a lost timeline may be known to have reached
    restored: bool  # there is no doubt that a timeline was lost

    @classmethod
    def of(cls, row: Any) -> Self | None:
        if row.revoked_at is None:
            return None
        # However far ahead its clock was, it was made before it arrived.
        time = min(row.revocation_time, row.revocation_received_at)
        return cls(row.revoked_at, time, row.lost_through or 0, bool(row.restored))

    def is_doubtful(self, seq: int, time: int) -> bool:
        return seq > self.seq and time < self.time

    def precedes(self, act: _Act) -> bool:
        """Whether feedback surely came later. A whole session's share starts at its revocation."""
        starts_here = self.seq in act.shares and not act.shares & below(self.seq)
        return act.seq > self.seq and (act.time >= self.time or (starts_here and not self.restored))

    def learn(self, acts: list[_Act]) -> Ranges:
        """Take note of a lost timeline's feedback, and return what the rest vouches for."""
        doubtful = [act for act in acts if self.is_doubtful(act.seq, act.time)]
        self.restored |= any(act.shares & below(self.seq) for act in doubtful)
        lost = (act.seq for act in doubtful if not self.precedes(act))
        self.lost_through = max([self.lost_through, *lost])
        return Ranges.union(a.shares | Ranges.of([a.seq]) for a in acts if self.precedes(a))

    def columns(self) -> dict[str, Any]:
        return {"lost_through": self.lost_through, "restored": self.restored}


def apply(connection: Connection, row: Any, incoming: list[IncomingEvent]) -> Any:
    """Carry out the new revocations among a locked session's events. Returns its new row."""
    revoking = (event for event in incoming if event.revokes)
    for event in sorted(revoking, key=lambda event: (event.row.time, event.row.seq)):
        row = _apply_one(connection, row, event)
    return row


def screen(connection: Connection, row: Any, incoming: list[IncomingEvent]) -> tuple[Any, set[int]]:
    """The session's new row, and the indexes of the events that may be of a lost timeline.

    They can also show that events which were let in earlier are of one. Those are erased.
    """
    known, revocation = Revocation.of(row), Revocation.of(row)
    if revocation is None or not any(
        event.row.seq >= revocation.seq and event.row.time < revocation.time for event in incoming
    ):
        return row, set()
    if any(event.row.seq == revocation.seq and not event.revokes for event in incoming):
        revocation.restored = True
    acts = [act for event in incoming if (act := _act_of(event))]
    vouched = revocation.learn([*acts, *_held_acts(connection, row, revocation)])
    if revocation != known:
        lost = _lost(connection, row, revocation, vouched) & below(revocation.lost_through + 1)
        row = erasure.erase(connection, row, lost, **revocation.columns())

    def is_lost(event: IncomingEvent) -> bool:
        seq = event.row.seq
        if not revocation.is_doubtful(seq, event.row.time) or seq > revocation.lost_through:
            return False
        return seq not in vouched or (revocation.restored and _act_of(event) is not None)

    return row, {index for index, event in enumerate(incoming) if is_lost(event)}


def _apply_one(connection: Connection, row: Any, event: IncomingEvent) -> Any:
    seq, time = event.row.seq, event.row.time
    erased = erasure.marks(connection, row.position, seq, seq).get(seq, [])
    held = connection.execute(select(events).filter_by(session=row.position, seq=seq)).first()
    if any(map(event.was, erased)) or (held and event.is_same_as(held)):
        return row
    is_taken = bool(held or erased)
    if not _is_in_force(row, seq, time, is_taken):
        return row
    received = Holdings.of(row).received
    revocation = Revocation(
        seq, time, 0, restored=is_taken or seq < row.erased_below or seq == row.revoked_at
    )
    if held and held.time >= time:
        lost = received  # what it displaces came first, so times tell nothing here
    else:
        vouched = revocation.learn(_held_acts(connection, row, revocation))
        lost = _lost(connection, row, revocation, Ranges() if revocation.restored else vouched)
    lost |= Ranges.loads(row.erased) - received  # its ratings must outrank no later ones
    known = lost | below(row.erased_below + 1)
    revocation.lost_through = max(known.flat()[-1], revocation.lost_through, row.lost_through or 0)
    return erasure.erase(
        connection,
        row,
        below(seq + 1) | lost,
        erased_below=seq,
        revoked_at=seq,
        revocation_time=time,
        revocation_received_at=clock.now(),
        **revocation.columns(),
        **dict.fromkeys(("erased", "erased_asides", "contested"), "[]"),
    )


def _is_in_force(row: Any, seq: int, time: int, is_taken: bool) -> bool:
    """A revocation that the inbox has not seen is the latest, unless it is shown to be earlier."""
    if not (earlier := Revocation.of(row)):
        return True
    if seq > earlier.seq:
        return time >= earlier.time or not earlier.restored
    return time > row.revocation_time or (is_taken and not earlier.restored)


def _lost(connection: Connection, row: Any, revocation: Revocation, vouched: Ranges) -> Ranges:
    """The events held above the revocation that nothing shows to follow it."""
    query = select(events.c.seq, events.c.type).where(
        events.c.session == row.position,
        events.c.seq > revocation.seq,
        events.c.time < revocation.time,
    )
    doubtful: Iterable[Any] = connection.execute(query)
    return Ranges.of(
        seq
        for seq, event_type in doubtful
        if seq not in vouched
        or (revocation.restored and event_type in (PUT, DELETE, REMARK, REVOKE))
    )


def _held_acts(connection: Connection, row: Any, revocation: Revocation) -> list[_Act]:
    query = select(*feedback.c["seq", "time", "shares"]).where(
        feedback.c.session == row.position, feedback.c.seq > revocation.seq
    )
    return [
        _Act(seq, time, Ranges.loads(shares)) for seq, time, shares in connection.execute(query)
    ]


def _act_of(event: IncomingEvent) -> _Act | None:
    if not (event.change or event.revokes):
        return None
    return _Act(event.row.seq, event.row.time, event.change.shares if event.change else Ranges())
