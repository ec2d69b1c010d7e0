"""Find the spans behind an answer, by index, however long its session is."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from sqlalchemy import Connection, bindparam, func, select

from sayso.inbox import bulk, span_keys
from sayso.inbox.reading import stored
from sayso.inbox.schema import events
from sayso.inbox.schema import span_keys as filed
from sayso.log.model import Message
from sayso.log.spans import Span, read_span

MAX_SPANS = 2000
MAX_BYTES = 16 * 1024 * 1024
_MAX_STEPS = 200  # tool calls and results before an answer

_its_keys = filed.c.session == bindparam("session")
_its_events = events.c.session == bindparam("session")
_HAS_SPANS = select(filed.c.seq).where(_its_keys).limit(1)
_is_filed = _its_keys & filed.c.key.in_(bindparam("keys", expanding=True))
_COUNT = select(func.count(filed.c.seq.distinct())).where(_is_filed)
_size = select(events.c.size).where(_its_events, events.c.seq == filed.c.seq).scalar_subquery()
_NEAREST = (
    select(filed.c.seq, _size)
    .where(_is_filed)
    .order_by(func.abs(filed.c.seq - bindparam("near")), filed.c.seq)
    .limit(MAX_SPANS + 1)
)
_DATA = select(*events.c["seq", "data"]).where(
    _its_events, events.c.seq.in_(bindparam("seqs", expanding=True))
)


class Spans(tuple[Span, ...]):
    """The spans behind an answer, in order of their start. `more` were too many to read."""

    more = 0


def spans_of(connection: Connection, session: int, answer: Message | None) -> Spans:
    """Every span of the traces that produced the answer, or the tool calls that led to it.

    Of a trace that is too large, those that were logged nearest to the answer.
    """
    if answer is None or connection.scalar(_HAS_SPANS, {"session": session}) is None:
        return Spans()
    steps = [answer, *_steps_before(connection, session, answer)]
    ids = {step.id for step in steps}
    found, _ = _filed_under(connection, session, map(span_keys.of_output, ids), answer.seq)
    producers = [span for span in found if not ids.isdisjoint(span.outputs)]
    if not (traces := {span.trace_id for span in producers}):
        return Spans()
    found, more = _filed_under(connection, session, map(span_keys.of_trace, traces), answer.seq)
    # A sender may repeat a span. The first copy wins, as with any other record.
    by_id: dict[tuple[str, str], Span] = {}
    for span in (*found, *producers):
        if span.trace_id in traces:
            by_id.setdefault((span.trace_id, span.span_id), span)
    spans = Spans(sorted(by_id.values(), key=lambda span: (span.start_nanos, -span.end_nanos)))
    spans.more = more
    return spans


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


def _filed_under(
    connection: Connection, session: int, keys: Iterable[int], near: int
) -> tuple[list[Span], int]:
    """The spans in the log's order, and how many more there are than can be read at once."""
    given = {"session": session, "keys": list(keys)}
    sizes = connection.execute(_NEAREST, given | {"near": near}).all()
    seqs: list[int] = []
    room = MAX_BYTES
    for seq, size in sizes:
        if len(seqs) < MAX_SPANS and size <= room:
            seqs.append(seq)
            room -= size
    total = (
        len(sizes) if len(sizes) <= MAX_SPANS else connection.execute(_COUNT, given).scalar_one()
    )
    rows = [
        row
        for chunk in bulk.chunks(seqs)
        for row in connection.execute(_DATA, {"session": session, "seqs": chunk})
    ]
    spans = (read_span(stored.data_of(text)) for _, text in sorted(rows))
    return [span for span in spans if span], total - len(seqs)
