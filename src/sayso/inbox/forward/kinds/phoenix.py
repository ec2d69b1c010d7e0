"""Arize Phoenix: a rating is a span annotation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import httpx

from sayso.inbox.forward.client import Answer, NotThereYet, refusal
from sayso.inbox.forward.kinds.tool import MAX_PAGES, Score, Tool
from sayso.inbox.forward.ledger import Item
from sayso.inbox.forward.traces import MARK


class Phoenix(Tool):
    # Scores go one at a time, since a trace that is not there yet would fail a whole batch.
    queues = ("trace",)

    def send_spans(self, pieces: Sequence[bytes]) -> None:
        self._export(self._url("/traces"), pieces)

    def send_scores(self, scores: Sequence[Score]) -> None:
        annotations = [
            {
                "span_id": score.span_id,
                "name": score.name,
                "identifier": score.id,
                "annotator_kind": "HUMAN",
                "result": {
                    "label": score.rating or "remark",
                    "score": score.value,
                    "explanation": score.note,
                },
                "metadata": score.details,
            }
            for score in scores
        ]
        # A queued annotation could be dropped in silence, or be stored after its removal.
        if self._ask("POST", "/span_annotations", {"sync": "true"}, {"data": annotations}) is None:
            raise NotThereYet("Phoenix accepted a trace, and does not show it")

    def remove_traces(self, items: Sequence[Item]) -> None:
        for item in items:
            self._ask("DELETE", f"/traces/{item.id}")

    def remove_scores(self, items: Sequence[Item]) -> None:
        for item in items:
            query = {"identifier": item.id, "delete_all": "true"}  # all that have the identifier
            self._ask("DELETE", f"/projects/{self.project}/span_annotations", query)

    def find_traces(self, mark: str) -> Iterator[str]:
        query = {"attribute": f'{MARK}:"{mark}"', "parent_id": "null", "limit": "20"}
        for _ in range(MAX_PAGES):
            if not (answer := self._ask("GET", f"/projects/{self.project}/spans", query)):
                return
            yield from answer.listed("data", "context", "trace_id")
            if not (cursor := answer.field("next_cursor")):
                return
            query["cursor"] = cursor

    def _resource(self, session: Any) -> dict[str, Any]:
        return super()._resource(session) | {"openinference.project.name": self.project}

    def _url(self, path: str) -> httpx.URL:
        return self._client.below(f"/v1{path}", without=("/v1/traces",))

    def _ask(
        self, method: str, path: str, query: Mapping[str, str] | None = None, document: Any = None
    ) -> Answer | None:
        """None if Phoenix itself says that it has no such thing. A proxy's 404 is a failure."""
        url = self._url(path)
        answer = self._client.request(method, url, query=query, document=document, also=[404])
        if answer.status != 404:
            return answer
        if any(thing in answer.body for thing in (b"Trace with", b"Project with", b"Spans with")):
            return None
        raise refusal(404)
