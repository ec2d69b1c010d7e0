"""Which messages an app's spans are about.

Spans end after their answer, so their place in the log says nothing. They go with a share that
holds the exchange of their trace, and stay home once any message of that exchange does.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, select

from sayso.log.store import Log
from sayso.log.values import MAX_SEQ
from sayso.ranges import Ranges
from sayso.storage.prepared import Prepared
from sayso.storage.schema.consent import span_ties

_PAGE = 16
_ours = span_ties.c.lifecycle_id == bindparam("lifecycle")
HAS_ANY = exists().where(_ours)
_TIES = select(*span_ties.c["first_seq", "last_seq", "trace_id", "about"]).where(_ours)
_ANCHORED = Prepared(_TIES.where(span_ties.c.anchor.between(bindparam("low"), bindparam("high"))))
_in_bounds = span_ties.c.anchor <= bindparam("high")
_latest = select(span_ties.c.anchor).where(_ours, _in_bounds).order_by(span_ties.c.anchor.desc())
_LATEST_ANCHORED = (
    select(*span_ties.c["first_seq", "last_seq", "anchor"])
    .where(_ours, span_ties.c.anchor.in_(_latest.limit(_PAGE).correlate(None)))
    .order_by(span_ties.c.anchor.desc())
)
_LATEST_OF_TRACE = (
    _TIES.where(span_ties.c.trace_id == bindparam("trace"))
    .order_by(span_ties.c.anchor.desc())
    .limit(1)
)
_ANY = Prepared(select(exists().select_from(span_ties)))
_ADD = Prepared(span_ties.insert())


class Tie(NamedTuple):
    """A run of spans in the log, and the messages of their exchange as it was by then."""

    first: int
    last: int
    trace_id: str
    about: Ranges


def add(log: Log, ties: Iterable[Tie]) -> None:
    rows = [
        {"lifecycle_id": log.lifecycle_id, "anchor": _anchor(tie), "trace_id": tie.trace_id}
        | {"first_seq": tie.first, "last_seq": tie.last, "about": tie.about.dumps()}
        for tie in ties
    ]
    if rows:
        _ADD.run(log.connection, *rows)


def of_exchange(log: Log, exchange: Ranges) -> Ranges:
    """The spans that go with an exchange. Those of a later answer to its question do not."""
    ties = _anchored(log, *exchange.hull) if exchange.hull else []
    return _seqs(tie for tie in ties if _anchor(tie) in exchange)


def only_about(log: Log, messages: Ranges) -> Ranges:
    """The spans that are about some of these messages, and about no other."""
    ties = _anchored(log, *messages.hull) if messages.hull else []
    return _seqs(tie for tie in ties if not tie.about - messages)


def about(log: Log, messages: Ranges) -> Ranges:
    """The spans that stay home with these messages, even those logged before the messages were."""
    later = _anchored(log, messages.hull[0], MAX_SEQ) if messages.hull else []
    exchanges: dict[str, Ranges] = {}
    for tie in later:
        if tie.about & messages:
            exchanges[tie.trace_id] = exchanges.get(tie.trace_id, Ranges()) | tie.about
    if not (hull := Ranges.union(exchanges.values()).hull):
        return Ranges()
    ties = _anchored(log, hull[0], MAX_SEQ)
    return _seqs(tie for tie in ties if tie.about & exchanges.get(tie.trace_id, Ranges()))


def latest_of_trace(log: Log, trace_id: str) -> Ranges:
    """The messages that a trace was last about. Empty if the log has none of its spans."""
    key = {"lifecycle": log.lifecycle_id, "trace": trace_id}
    row = log.connection.execute(_LATEST_OF_TRACE, key).first()
    return Ranges.loads(row.about) if row else Ranges()


def any_among(log: Log, seqs: Ranges) -> bool:
    """Whether a share holds a span. The latest are tried first, since those are seldom home."""
    if not seqs.hull:
        return False
    bounds = {"lifecycle": log.lifecycle_id, "high": seqs.hull[1]}
    while page := log.connection.execute(_LATEST_ANCHORED, bounds).all():
        if seqs & Ranges((first, last) for first, last, _ in page):
            return True
        bounds["high"] = page[-1][2] - 1
    return False


def are_in_use(connection: Connection) -> bool:
    """Whether any session of the database has spans."""
    return bool((_ANY.first(connection, {}) or [False])[0])


def inherit(parent: Log, fork: Log) -> None:
    last = fork.next_seq - 1
    ties = _anchored(parent, 0, last)
    add(fork, (tie._replace(last=min(tie.last, last)) for tie in ties if tie.first <= last))


def remove(log: Log) -> None:
    log.connection.execute(span_ties.delete().where(_ours), {"lifecycle": log.lifecycle_id})


def _anchored(log: Log, low: int, high: int) -> list[Tie]:
    rows = _ANCHORED.all(log.connection, {"lifecycle": log.lifecycle_id, "low": low, "high": high})
    return [Tie(first, last, trace, Ranges.loads(seqs)) for first, last, trace, seqs in rows]


def _anchor(tie: Tie) -> int:
    return tie.about.hull[1] if tie.about.hull else -1


def _seqs(ties: Iterable[Tie]) -> Ranges:
    return Ranges((tie.first, tie.last) for tie in ties)
