"""Spans by trace, until they can be written. Memory is bounded. Not thread-safe.

Children end before their parents, and any span of a trace may be the one that names its session.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from sayso.log.spans import Span
from sayso.spans.steps import SESSION_KEYS, TURN_MARK, Step

Loss = Literal[
    "no-session",  # nothing in its trace named one
    "no-exchange",  # its trace gave no turn of the conversation
    "deleted",  # its session was deleted while its trace was under way
    "overflow",  # there was no room to hold it
    "failed",  # it could not be stored
    "closed",  # it ended after the processor or its Sayso had closed
]

MAX_SPANS = 20_000
MAX_CHARACTERS = 64 * 1024 * 1024
REST_SECONDS = 1.0  # an open trace is written once nothing has happened in it for this long
HOLD_SECONDS = 60.0  # for a late span to name the session or give the answer
OPEN_SECONDS = 3600.0  # for a trace in which nothing happens, and some span never ends
_SETTLED_SPANS = 256  # of a trace that goes on, beyond which the written ones are forgotten
# All that is needed of a span that is written, to place one that ends inside it later.
_PLACING_KEYS = (
    *(*SESSION_KEYS, TURN_MARK, "user.id", "tool.name", "gen_ai.tool.name", "gen_ai.agent.name"),
    *("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind"),
)


@dataclass(eq=False)
class Trace:
    id: str
    began: int
    touched: float
    steps: dict[str, Step] = field(default_factory=dict)  # by span id
    unwritten: dict[str, int] = field(default_factory=dict)  # the size of each that has ended
    is_resting: bool = False  # the last thing that happened in it was an end
    has_news: bool = False  # since it was last tried
    retry_at: float | None = None
    sessions: set[str] = field(default_factory=set)  # that it is filed under

    @property
    def is_open(self) -> bool:
        return any(step.is_open for step in self.steps.values())

    def around(self, step: Step) -> list[Step]:
        """The spans that it is inside, from the nearest out."""
        found: dict[str, Step] = {}
        while (parent := step.span.parent_span_id) in self.steps and parent not in found:
            step = found[str(parent)] = self.steps[str(parent)]
        return list(found.values())

    def by_session(self) -> dict[str | None, list[Step]]:
        """The unwritten spans. Each has the nearest id around it, or else its trace's only one."""
        named = [step for step in self.steps.values() if step.session is not None]
        named = [step for step in named if not step.made_up_its_session] or named
        ids = {step.span.span_id: step.session for step in named}
        outer = {step.session for step in named if self._owner(step) is step}
        only = next(iter(outer)) if len(outer) == 1 else None
        found: dict[str | None, list[Step]] = {}
        for step in (self.steps[span_id] for span_id in self.unwritten):
            owner = self._owner(step)
            chain = (one.span.span_id for one in (owner, *self.around(owner)))
            nearest = next((ids[span_id] for span_id in chain if span_id in ids), only)
            found.setdefault(nearest, []).append(step)
        return found

    def _owner(self, step: Step) -> Step:
        """An agent that a tool runs may have a conversation id of its own."""
        helpers = [one for one in self.around(step) if one.role != "other"]
        return helpers[-1] if helpers and helpers[-1].session is not None else step


@dataclass(frozen=True)
class Batch:
    """The spans of one trace and one session that are to be written, in order of their start."""

    trace: Trace  # a copy
    session_id: str
    steps: list[Step]


class Waiting:
    def __init__(self) -> None:
        self.dropped: Counter[Loss] = Counter()
        self._traces: dict[str, Trace] = {}  # the one touched longest ago is first
        self._changed: dict[str, Trace] = {}  # their sessions have to be worked out again
        self._of_session: dict[str, dict[str, Trace]] = {}  # those with unwritten spans
        self._nameless: dict[str, Trace] = {}  # open, with a model call of no session
        self._spans = self._characters = 0

    def __bool__(self) -> bool:
        return bool(self._traces)

    def add(self, step: Step, now: float) -> None:
        span = step.span
        trace = self._traces.pop(span.trace_id, None) or Trace(span.trace_id, step.began, now)
        self._traces[trace.id] = self._changed[trace.id] = trace
        self._spans += span.span_id not in trace.steps
        trace.began = min(trace.began, step.began)
        trace.steps[span.span_id] = step
        trace.touched, trace.is_resting = now, not step.is_open
        if not step.is_open:
            size = _size(span)
            self._characters += size - trace.unwritten.get(span.span_id, 0)
            trace.unwritten[span.span_id], trace.has_news = size, True

    def look_for_names(self) -> None:
        """An app can name the session on a span that is still open, and nothing tells us."""
        for trace in self._nameless.values():
            if any(step.is_open and step.session for step in trace.steps.values()):
                self._changed[trace.id] = trace

    def make_room(self) -> None:
        """Most of an app's traces have nothing to do with a chat, so those go first."""
        if self._fullness() <= 1:
            return
        self._file()
        for trace in sorted(self._traces.values(), key=_worth):
            if self._fullness() <= 0.9:
                return
            self._drop(trace, "overflow" if any(_worth(trace)) else None)

    def sessions(self, due_at: float | None = None) -> list[str]:
        """Those with something to write. With `due_at`, only where waiting would add nothing."""
        self._file()
        return [
            session
            for session, traces in self._of_session.items()
            if due_at is None or any(_is_due(trace, due_at) for trace in traces.values())
        ]

    def take(self, session_id: str, due_at: float | None = None) -> list[Batch]:
        """In order. A trace goes early if a later one is due, or it would read as a rewind."""
        self._file()
        batches, last_due = [], -1
        for trace in self._of_session.get(session_id, {}).values():
            steps = trace.by_session().get(session_id)
            if steps and (trace.has_news or trace.retry_at is not None):
                steps.sort(key=lambda step: step.span.start_nanos)
                batches.append(Batch(replace(trace, steps=dict(trace.steps)), session_id, steps))
                if due_at is None or _is_due(trace, due_at):
                    last_due = max(last_due, _order(batches[-1]))
        return sorted((batch for batch in batches if _order(batch) <= last_due), key=_order)

    def settle(self, batch: Batch, loss: Loss | None = None) -> None:
        """Its spans are written, or lost."""
        if (trace := self._traces.get(batch.trace.id)) is None:
            return
        for span_id in (step.span.span_id for step in batch.steps):
            if span_id in trace.unwritten:
                self._release(trace, span_id, loss)
        if len(trace.steps) - len(trace.unwritten) > _SETTLED_SPANS:
            self._forget_written(trace)
        self._changed[trace.id] = trace

    def put_back(self, batch: Batch, retry_at: float | None) -> None:
        """Without `retry_at`, it is tried again only when another of its spans has ended."""
        trace = self._traces.get(batch.trace.id)
        if trace is not None and trace.touched == batch.trace.touched:
            is_shared = len(trace.sessions) > 1  # another session may not have had its turn
            trace.has_news &= is_shared and trace.retry_at is None
            trace.retry_at = retry_at if retry_at is not None or not is_shared else float("inf")

    def expire(self, now: float) -> None:
        self._file()
        for trace in list(self._stale(now - HOLD_SECONDS)):
            is_young = now - trace.touched < OPEN_SECONDS
            if not (is_young and trace.is_open) and not (trace.sessions and trace.has_news):
                self._drop(trace)

    def drop_unplaced(self) -> None:
        """Give up on the spans of finished traces. A late span still finds what is written."""
        self._file()
        for trace in self._traces.values():
            if trace.unwritten and not trace.is_open and trace.retry_at is None:
                self._give_up(trace)
                self._changed[trace.id] = trace

    def clear(self, loss: Loss | None = None) -> None:
        for trace in list(self._traces.values()):
            self._drop(trace, loss if trace.has_news and trace.sessions else None)

    def _fullness(self) -> float:
        return max(self._spans / MAX_SPANS, self._characters / MAX_CHARACTERS)

    def _stale(self, before: float) -> Iterator[Trace]:
        for trace in self._traces.values():
            if trace.touched > before:
                return
            yield trace

    def _file(self) -> None:
        for trace in self._changed.values():
            steps = trace.by_session()
            self._refile(trace, {name for name in steps if name is not None})
            if trace.is_open and any(step.role == "model" for step in steps.get(None, ())):
                self._nameless[trace.id] = trace
        self._changed = {}

    def _refile(self, trace: Trace, sessions: set[str]) -> None:
        self._nameless.pop(trace.id, None)
        for name in trace.sessions - sessions:
            del self._of_session[name][trace.id]
            if not self._of_session[name]:
                del self._of_session[name]
        for name in sessions:
            self._of_session.setdefault(name, {})[trace.id] = trace
        trace.sessions = sessions

    def _drop(self, trace: Trace, loss: Loss | None = None) -> None:
        self._give_up(trace, loss)
        self._refile(trace, set())
        self._spans -= len(trace.steps)
        del self._traces[trace.id]
        self._changed.pop(trace.id, None)

    def _give_up(self, trace: Trace, loss: Loss | None = None) -> None:
        for session, steps in trace.by_session().items():
            for step in steps:
                reason: Loss = "no-session" if session is None else loss or "no-exchange"
                self._release(trace, step.span.span_id, loss if loss == "overflow" else reason)

    def _release(self, trace: Trace, span_id: str, loss: Loss | None) -> None:
        self._characters -= trace.unwritten.pop(span_id)
        step = trace.steps[span_id]
        needed = {k: step.span.attributes[k] for k in _PLACING_KEYS if k in step.span.attributes}
        bare = replace(step.span, attributes=needed, events=(), status_message=None)
        trace.steps[span_id] = replace(step, span=bare)
        if loss is not None:
            self.dropped[loss] += 1

    def _forget_written(self, trace: Trace) -> None:
        going_on = [
            s for s in trace.steps.values() if s.is_open or s.span.span_id in trace.unwritten
        ]
        named = [step for step in trace.steps.values() if step.session is not None][-1:]
        kept = {one.span.span_id: one for s in going_on + named for one in (s, *trace.around(s))}
        self._spans -= len(trace.steps) - len(kept)
        trace.steps = kept


def _size(span: Span) -> int:
    holders = (span.attributes, *(event.attributes for event in span.events))
    values = (v for holder in holders for v in holder.values() if not isinstance(v, int | float))
    return sum(len(str(value)) for value in values) + len(span.status_message or "")


def _is_due(trace: Trace, now: float) -> bool:
    if not trace.has_news:
        return trace.retry_at is not None and now >= trace.retry_at
    if not trace.is_open:
        return True
    is_unclear = any(step.may_become_a_tool for step in trace.steps.values())
    rest = REST_SECONDS if trace.is_resting and not is_unclear else HOLD_SECONDS * 5
    return now - trace.touched >= rest


def _order(batch: Batch) -> int:
    """When its first model call began, or without one, when it last had an end."""
    calls = (step.span.start_nanos for step in batch.steps if step.role == "model")
    return next(calls, None) or max(step.span.end_nanos for step in batch.steps)


def _worth(trace: Trace) -> tuple[bool, bool]:
    return bool(trace.sessions and trace.has_news), trace.is_open
