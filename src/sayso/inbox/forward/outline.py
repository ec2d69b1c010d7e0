"""Which traces and scores a session comes to, found without reading its messages.

A trace's key changes with what it holds, and a score's version too. So nothing is ever changed at
a target, which few tools allow: it is removed, and its successor is sent.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from sayso.formats import dsh
from sayso.inbox.ingest.records import digest
from sayso.inbox.reading import stored
from sayso.inbox.schema import events
from sayso.log.spans import SPAN, read_span
from sayso.ranges import Ranges

ROOT = "root"  # names the top span of a trace that has no rated one

_SKELETONS = (
    select(*events.c["session", "seq", "type", "time", "withheld"])
    .add_columns(*events.c["answer_id", "only_hides", "before_seq"])
    .where(events.c.session.in_(bindparam("sessions", expanding=True)))
    .where(events.c.type.in_([*dsh.EVENT_ROLES, SPAN]))
    .order_by(*events.c["session", "seq"])
)
_SPANS = (
    select(*events.c["seq", "time", "data"])
    .where(events.c.session == bindparam("session"))
    .where(events.c.type == SPAN, events.c.withheld.is_(None))
    .order_by(events.c.seq)
    .execution_options(yield_per=100)
)


@dataclass(eq=False)
class Turn:
    """A question and what followed it, as rows without their data."""

    messages: list[Any]
    question: Any = None  # that of an earlier turn, if this one answers it again

    @property
    def answers(self) -> list[Any]:
        return [row for row in self.messages if _role(row) == "assistant"]

    @property
    def rows(self) -> list[Any]:
        return [self.question, *self.messages] if self.question else self.messages


@dataclass(eq=False)
class PlannedTrace:
    """The app's own spans, or else one turn, or else a place for feedback that has neither."""

    key: str
    session: Any
    turns: list[Turn] = field(default_factory=list)
    span_seqs: list[int] = field(default_factory=list)
    feedback: Any = None


class PlannedScore(NamedTuple):
    feedback: Any
    version: str
    trace: PlannedTrace
    span: str


class _Step(NamedTuple):
    """What matters here of a span."""

    seq: int
    time: int
    span_id: str
    length: int
    outputs: tuple[str, ...]
    inputs: tuple[tuple[int, int], ...]


def skeletons(connection: Connection, sessions: Sequence[int]) -> dict[int, list[Any]]:
    """Each session's messages and spans, as rows without their data."""
    found = defaultdict(list)
    for row in connection.execute(_SKELETONS, {"sessions": sessions}):
        found[row.session].append(row)
    return found


def outline(
    connection: Connection,
    session: Any,
    skeleton: Sequence[Any],
    covered: Ranges,
    given: Sequence[Any],
) -> tuple[list[PlannedTrace], list[PlannedScore]]:
    """Of the events among `covered`, and of the rows of feedback that are `given`."""
    rows = [row for row in skeleton if row.type != SPAN]
    turns = list(_turns([row for row in rows if row.seq in covered], covered))
    turn_of = {row.seq: turn for turn in turns for row in turn.messages}
    seqs = sorted(turn_of)
    answers: dict[str, int] = {}
    for row in rows:
        if row.answer_id and row.seq in turn_of:
            answers.setdefault(row.answer_id, row.seq)

    def key(*parts: Any, of: Sequence[Turn] = ()) -> str:
        held = [(row.seq, row.time, row.withheld is None) for turn in of for row in turn.rows]
        return digest(session.session_id, session.format_version, held, parts)

    traces = []
    places: dict[int, tuple[PlannedTrace, str]] = {}  # by an answer's seq
    was_read: set[Turn] = set()
    for steps in _steps(connection, session, covered) if len(rows) < len(skeleton) else ():
        its_seqs = {answers[id] for step in steps for id in step.outputs if id in answers}
        its_seqs.update(seq for step in steps if (seq := _last_read(step, seqs)) is not None)
        its = list(dict.fromkeys(turn_of[seq] for seq in sorted(its_seqs)))
        was_read.update(its)
        trace = PlannedTrace(key([step[:2] for step in steps], of=its), session, its)
        trace.span_seqs = [step.seq for step in steps]
        traces.append(trace)
        # An agent's span may name the answer too. The model's own is the shorter.
        for step in sorted(steps, key=lambda step: step.length):
            for id in filter(answers.__contains__, step.outputs):
                places.setdefault(answers[id], (trace, step.span_id))
    for turn in turns:
        untold = [row for row in turn.answers if row.seq not in places]
        if untold or not (turn.answers or turn in was_read):
            trace = PlannedTrace(key(of=[turn]), session, [turn])
            traces.append(trace)
            last = turn.answers[-1].seq if turn.answers else None
            places |= {r.seq: (trace, ROOT if r.seq == last else str(r.seq)) for r in untold}

    scores = []
    answered = sorted(places)
    for row in given:
        place = places.get(row.message_seq) if row.kind == "rating" else None
        if row.kind == "remark" and (before := bisect_left(answered, row.seq)):
            latest = answered[before - 1]
            place = (places[latest][0], ROOT) if latest in Ranges.loads(row.shares) else None
        if place is None:
            place = PlannedTrace(key(row.id), session, feedback=row), ROOT
            traces.append(place[0])
        # After a restore, the journal empties fields of a version that keeps its seq.
        filled = [getattr(row, name) is None for name in ("note", "correction", "metadata")]
        version = digest(row.seq, row.time, filled, place[0].key, place[1])
        scores.append(PlannedScore(row, version, *place))
    return traces, scores


def _role(row: Any) -> str:
    return dsh.EVENT_ROLES[row.type]


def _place(row: Any) -> float:
    """A new system prompt is put in front of everything, but belongs to the turn that had it."""
    is_moved = row.before_seq is not None and _role(row) != "system"
    return float(row.before_seq - 0.5 if is_moved else row.seq)


def _turns(rows: list[Any], covered: Ranges) -> Iterator[Turn]:
    turn: Turn | None = None
    question = previous = None
    has_answer = was_hidden = False
    for row in sorted(rows, key=_place):
        if row.only_hides:
            was_hidden = True
            continue
        role = _role(row)
        after_answer = previous is not None and _role(previous) == "assistant"
        # Across a gap, an answer may be to a question that is not here.
        is_apart = previous is not None and bool(Ranges([(previous.seq, row.seq)]) - covered)
        is_again = has_answer and role == "assistant" and was_hidden
        if (
            turn is None
            or (role == "user" and (has_answer or (was_hidden and previous is question)))
            or (after_answer and (role == "system" or (role == "assistant" and is_apart)))
            or is_again
        ):
            if turn:
                yield turn
            turn, has_answer = Turn([], question if is_again else None), False
            question = turn.question
        turn.messages.append(row)
        question = row if role == "user" else question
        has_answer |= role == "assistant"
        previous, was_hidden = row, False
    if turn:
        yield turn


def _steps(connection: Connection, session: Any, covered: Ranges) -> Iterator[list[_Step]]:
    """The spans of each trace. If a sender repeats one, the first copy wins."""
    by_trace: dict[str, dict[str, _Step]] = defaultdict(dict)
    for seq, time, data in connection.execute(_SPANS, {"session": session.position}):
        if seq in covered and (span := read_span(stored.data_of(data))):
            length = span.end_nanos - span.start_nanos
            step = _Step(seq, time, span.span_id, length, span.outputs, span.inputs)
            by_trace[span.trace_id].setdefault(span.span_id, step)
    return (list(steps.values()) for steps in by_trace.values())


def _last_read(step: _Step, seqs: list[int]) -> int | None:
    """The latest message that a span read, which is in the turn that it worked on."""
    if not step.inputs:
        return None
    first, last = max(step.inputs, key=lambda pair: pair[1])
    place = bisect_right(seqs, last)
    return seqs[place - 1] if place and seqs[place - 1] >= first else None
