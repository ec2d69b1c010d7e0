"""Find the spans behind an answer, by index, however long its session is."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from sayso.inbox import bulk, span_keys
from sayso.inbox.model import Conversation, ReceivedMessage
from sayso.inbox.reading import stored
from sayso.inbox.schema import events
from sayso.inbox.schema import span_keys as filed
from sayso.log.model import Message
from sayso.log.spans import Span, read_span
from sayso.log.values import MAX_SEQ

MAX_SPANS = 2000
MAX_BYTES = 16 * 1024 * 1024
_MAX_STEPS = 200  # tool calls and results before an answer

_its_keys = filed.c.session == bindparam("session")
_its_events = events.c.session == bindparam("session")
_HAS_SPANS = select(filed.c.seq).where(_its_keys).limit(1)
_DATA = select(*events.c["seq", "data"]).where(
    _its_events, events.c.seq.in_(bindparam("seqs", expanding=True))
)


class Spans(tuple[Span, ...]):
    """Spans in order of their start. `more` were too many to read."""

    more = 0

    def without(self, trace_ids: Container[str]) -> "Spans":
        return _in_order((span for span in self if span.trace_id not in trace_ids), self.more)


class _Search:
    """Reads the spans that meet a condition. Of too many, those logged nearest to a seq."""

    def __init__(self, condition: ColumnElement[bool]) -> None:
        # Without the sum, SQLite reads all of the session's keys, to get them in order of seq.
        seqs = (
            select((filed.c.seq + 0).label("seq")).where(_its_keys, condition).distinct().subquery()
        )
        size = select(events.c.size).where(_its_events, events.c.seq == seqs.c.seq)
        self._count = select(func.count()).select_from(seqs)
        self._nearest = (
            select(seqs.c.seq, size.scalar_subquery())
            .order_by(func.abs(seqs.c.seq - bindparam("near")), seqs.c.seq)
            .limit(MAX_SPANS + 1)
        )

    def run(self, connection: Connection, near: int, **given: Any) -> tuple[dict[int, Span], int]:
        """By seq, in the log's order, and how many more there are."""
        sizes = connection.execute(self._nearest, given | {"near": near}).all()
        seqs: list[int] = []
        room = MAX_BYTES
        for seq, size in sizes:
            if len(seqs) < MAX_SPANS and size <= room:
                seqs.append(seq)
                room -= size
        is_all = len(sizes) <= MAX_SPANS
        total = len(sizes) if is_all else connection.execute(self._count, given).scalar_one()
        rows = [
            row
            for chunk in bulk.chunks(seqs)
            for row in connection.execute(_DATA, {"session": given["session"], "seqs": chunk})
        ]
        spans = {seq: read_span(stored.data_of(text)) for seq, text in sorted(rows)}
        return {seq: span for seq, span in spans.items() if span}, total - len(seqs)


_BY_KEY = _Search(filed.c.key.in_(bindparam("keys", expanding=True)))
_BY_SEQ = _Search(filed.c.seq.between(bindparam("first"), bindparam("last")))


def spans_of(connection: Connection, session: int, answer: Message | None) -> Spans:
    """Every span of the traces that produced the answer, or the tool calls that led to it."""
    if answer is None or connection.scalar(_HAS_SPANS, {"session": session}) is None:
        return Spans()

    def filed_under(keys: Iterable[int]) -> tuple[dict[int, Span], int]:
        return _BY_KEY.run(connection, answer.seq, session=session, keys=list(keys))

    ids = {step.id for step in (answer, *_steps_before(connection, session, answer))}
    found, _ = filed_under(map(span_keys.of_output, ids))
    producers = [span for span in found.values() if not ids.isdisjoint(span.outputs)]
    # An app whose spans hold no messages can record an answer under its trace's id.
    traces = {span.trace_id for span in producers} | {answer.own_id or ""}
    found, more = filed_under(map(span_keys.of_trace, traces))
    return _in_order((s for s in (*found.values(), *producers) if s.trace_id in traces), more)


def traces_in(connection: Connection, session: int, window: Conversation) -> dict[int, Spans]:
    """The spans logged within a window, as `under_messages` places them."""
    shown = [entry for entry in window.entries if isinstance(entry, ReceivedMessage)]
    first = shown[0].seq if shown and window.earlier is not None else 0
    following = None
    if window.later is not None:
        following = stored.first_message_seq(connection, session, window.later + 1, MAX_SEQ)
    last = MAX_SEQ if following is None else following
    found, more = _BY_SEQ.run(connection, first, session=session, first=first, last=last)
    return under_messages(found, shown, more)


def under_messages(
    found: Mapping[int, Span], shown: Sequence[Message], more: int = 0
) -> dict[int, Spans]:
    """By the seq of the last message that their trace produced. Both are in the log's order.

    A trace that produced none, as when a call failed, stands under the message before it, or under
    -1. The last entry has the count of `more`.
    """
    places, seq_of = [-1, *(m.seq for m in shown)], {m.id: m.seq for m in reversed(shown)}
    named = {m.own_id: m.seq for m in shown}
    traces = defaultdict(list)
    for seq, span in found.items():
        traces[span.trace_id].append((seq, span))
    placed: dict[int, list[Span]] = defaultdict(list)
    for trace_id, logged in traces.items():
        produced = [seq_of[id] for _, span in logged for id in span.outputs if id in seq_of]
        otherwise = named.get(trace_id, places[bisect(places, logged[0][0]) - 1])
        placed[max(produced, default=otherwise)] += (span for _, span in logged)
    return {at: _in_order(placed[at], more * (at == max(placed))) for at in sorted(placed)}


def _in_order(spans: Iterable[Span], more: int) -> Spans:
    """A sender may repeat a span. The first copy wins, as with any other record."""
    by_id: dict[tuple[str, str], Span] = {}
    for span in spans:
        by_id.setdefault((span.trace_id, span.span_id), span)
    ordered = Spans(sorted(by_id.values(), key=lambda span: (span.start_nanos, -span.end_nanos)))
    ordered.more = more
    return ordered


def _steps_before(connection: Connection, session: int, answer: Message) -> Iterator[Message]:
    """Back to the question or the previous answer. Each call of a model may be a trace."""

    def is_step(message: Message) -> bool:
        calls_tool = any(part["type"] == "tool_call" for part in message.parts)
        return calls_tool or message.role in ("tool", "system")

    # Most answers follow their question, so one message is read first.
    last, rows = answer.seq - 1, 1
    while rows <= _MAX_STEPS:
        page = stored.message_page(connection, session, 0, last, rows=rows, from_end=True)
        steps = list(takewhile(is_step, reversed(page)))
        yield from steps
        if not page or len(steps) < len(page):
            return
        last, rows = page[0].seq - 1, rows * 2
