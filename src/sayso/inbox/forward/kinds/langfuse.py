"""Langfuse: a rating is a score. It queues every write and every deletion."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import httpx

from sayso.inbox.forward.client import refusal
from sayso.inbox.forward.kinds.tool import MAX_PAGES, Score, Tool, as_chat
from sayso.inbox.forward.ledger import Item
from sayso.inbox.forward.traces import MARK
from sayso.log.spans import Span

_MARK_KEY = "sayso_conversation"


class Langfuse(Tool):
    at_once: ClassVar = Tool.at_once | {"remove traces": 500}
    ignores_repeats = False
    reuses_ids = False
    queues = ("trace", "score")
    settles_in = 60 * 60_000
    first_repeat = 10 * 60_000  # its deletions are rate-limited

    def encode(self, session: Any, spans: list[Span]) -> list[bytes]:
        return super().encode(session, list(map(_for_langfuse, spans)))

    def send_spans(self, pieces: Sequence[bytes]) -> None:
        self._export(self._url("/otel/v1/traces"), pieces, {"x-langfuse-ingestion-version": "4"})

    def send_scores(self, scores: Sequence[Score]) -> None:
        for score in scores:
            document = {
                "id": score.id,
                "traceId": score.trace_id,
                "observationId": score.span_id,
                "name": score.name,
                "dataType": "BOOLEAN" if score.rating else "CATEGORICAL",
                "value": score.value if score.rating else "remark",
                "comment": score.note,
                "metadata": score.details,
            }
            self._client.request("POST", self._url("/scores"), document=document)

    def remove_traces(self, items: Sequence[Item]) -> None:
        ids = {"traceIds": [item.id for item in items]}
        self._client.request("DELETE", self._url("/traces"), document=ids)

    def remove_scores(self, items: Sequence[Item]) -> None:
        for item in items:
            answer = self._client.request("DELETE", self._url(f"/scores/{item.id}"), also=[404])
            if answer.status == 404 and answer.field("error") != "LangfuseNotFoundError":
                raise refusal(404)

    def find_traces(self, mark: str) -> Iterator[str]:
        """Releases before 4 may lack this search."""
        condition = {"type": "stringObject", "column": "metadata", "key": _MARK_KEY}
        condition |= {"operator": "=", "value": f"c{mark}"}
        query = {"filter": json.dumps([condition]), "fields": "core", "limit": "1000"}
        for _ in range(MAX_PAGES):
            url = self._url("/v2/observations")
            answer = self._client.request("GET", url, query=query, also=[404, 501])
            yield from answer.listed("data", "traceId")
            if not (cursor := answer.field("meta", "cursor")):
                return
            query["cursor"] = cursor

    def _url(self, path: str) -> httpx.URL:
        endings = "/v1/traces", "/otel", "/api/public"
        return self._client.below(f"/api/public{path}", without=endings)


def _for_langfuse(span: Span) -> Span:
    more = {f"langfuse.observation.metadata.{_MARK_KEY}": f"c{span.attributes[MARK]}"}
    for side in ("input", "output"):
        if chat := as_chat(span, side):
            more[f"langfuse.observation.{side}"] = json.dumps(chat, ensure_ascii=False)
    return replace(span, attributes={**span.attributes, **more})
