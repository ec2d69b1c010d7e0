"""Any receiver of OTLP traces. The protocol cannot delete, so a removal is only a request."""

import json
from collections.abc import Iterator, Sequence
from typing import ClassVar

from sayso import clock
from sayso.inbox.forward import encoding
from sayso.inbox.forward.kinds.tool import Score, Tool
from sayso.inbox.forward.ledger import Item
from sayso.inbox.forward.traces import nanos, span_id
from sayso.inbox.ingest.records import digest
from sayso.log.spans import Span, SpanEvent


class Otlp(Tool):
    at_once: ClassVar = dict.fromkeys(Tool.at_once, 500)
    reuses_ids = False
    settles_in = 0

    def send_spans(self, pieces: Sequence[bytes]) -> None:
        url = self._client.url
        self._export(self._client.below("/v1/traces") if url.path == "/" else url, pieces)

    def send_scores(self, scores: Sequence[Score]) -> None:
        self.send_spans([p for s in scores for p in self.encode(s.session, [_evaluation(s)])])

    def remove_traces(self, items: Sequence[Item]) -> None:
        self.send_spans(encoding.encode({"service.name": "sayso"}, map(_retraction, items)))

    def remove_scores(self, items: Sequence[Item]) -> None:
        self.remove_traces(items)

    def find_traces(self, mark: str) -> Iterator[str]:
        return iter(())


def _evaluation(score: Score) -> Span:
    """A span cannot be added to, so the event is on a child of the rated one."""
    result = {
        "gen_ai.evaluation.name": score.name,
        "gen_ai.evaluation.score.label": score.rating or "remark",
        "gen_ai.evaluation.score.value": None if score.value is None else float(score.value),
        "gen_ai.evaluation.explanation": score.note,
    }
    time = nanos(score.time)
    return Span(
        trace_id=score.trace_id,
        span_id=span_id(score.trace_id, score.id),
        parent_span_id=score.span_id,
        name="sayso.feedback",
        start_nanos=time,
        end_nanos=time,
        attributes={
            "session.id": score.session.session_id,
            "sayso.feedback.id": score.details["id"],
            "sayso.feedback": json.dumps(score.details, ensure_ascii=False),
        },
        events=(SpanEvent("gen_ai.evaluation.result", time, result),),
    )


def _retraction(item: Item) -> Span:
    """In a trace of its own, so that it makes no deleted one appear again."""
    trace_id, time = digest("retraction", item.id), nanos(clock.now())
    attributes = {"sayso.retracts.trace_id": item.trace_id or item.id}
    if item.trace_id:
        attributes["sayso.retracts.span_id"] = span_id(item.trace_id, item.id)
        attributes["sayso.feedback.id"] = item.key
    return Span(
        trace_id=trace_id,
        span_id=span_id(trace_id, "root"),
        name="sayso.retraction",
        start_nanos=time,
        end_nanos=time,
        attributes=attributes,
    )
