"""MLflow: a rating is an assessment, and the project is an experiment."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import httpx

from sayso.inbox.forward.client import Answer, Failure, NotThereYet, refusal
from sayso.inbox.forward.kinds.tool import MAX_PAGES, Score, Tool, as_chat
from sayso.inbox.forward.ledger import Item
from sayso.inbox.forward.times import iso
from sayso.inbox.forward.traces import MARK
from sayso.log.spans import Span

_TRACES = "/api/3.0/mlflow/traces"


class Mlflow(Tool):
    at_once: ClassVar = Tool.at_once | {"remove traces": 100}
    _known: str | None = None  # the experiment's id

    def encode(self, session: Any, spans: list[Span]) -> list[bytes]:
        return super().encode(session, list(map(_for_mlflow, spans)))

    def send_spans(self, pieces: Sequence[bytes]) -> None:
        experiment = self._experiment() or self._create_experiment()
        self._export(self._url("/v1/traces"), pieces, {"x-mlflow-experiment-id": experiment})

    def send_scores(self, scores: Sequence[Score]) -> None:
        for score in scores:
            path, time = f"{_TRACES}/tr-{score.trace_id}/assessments", iso(score.time)
            assessment = {
                "assessment_id": f"a-{score.id}",
                "assessment_name": score.name,
                "trace_id": f"tr-{score.trace_id}",
                "span_id": score.span_id,
                "source": {"source_type": "HUMAN", "source_id": score.details.get("rater", "user")},
                "create_time": time,
                "last_update_time": time,
                "feedback": {"value": bool(score.value) if score.rating else "remark"},
                "rationale": score.note,
                "metadata": {
                    key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                    for key, value in score.details.items()
                },
            }
            self._ask("DELETE", f"{path}/a-{score.id}")  # MLflow refuses an id that it has
            if self._ask("POST", path, document={"assessment": assessment}) is None:
                raise NotThereYet("MLflow accepted a trace, and does not show it")

    def remove_traces(self, items: Sequence[Item]) -> None:
        ids, experiment = [f"tr-{item.id}" for item in items], self._experiment()
        if experiment and self._delete(experiment, ids) == len(ids):
            return
        # MLflow passes over a trace of another experiment, as of one that the team has renamed.
        for id in ids:
            if answer := self._ask("GET", f"{_TRACES}/{id}"):
                place = "trace", "trace_info", "trace_location", "mlflow_experiment"
                self._delete(_id(answer.field(*place, "experiment_id")), [id])

    def remove_scores(self, items: Sequence[Item]) -> None:
        for item in items:
            self._ask("DELETE", f"{_TRACES}/tr-{item.trace_id}/assessments/a-{item.id}")

    def find_traces(self, mark: str) -> Iterator[str]:
        if not (experiment := self._experiment()):
            return
        place = {"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": experiment}}
        search = {"locations": [place], "filter": f"tags.`{MARK}` = 'c{mark}'", "max_results": 500}
        for _ in range(MAX_PAGES):
            if not (answer := self._ask("POST", f"{_TRACES}/search", document=search)):
                return
            yield from (id.removeprefix("tr-") for id in answer.listed("traces", "trace_id"))
            if not (token := answer.field("next_page_token")):
                return
            search["page_token"] = token

    def _delete(self, experiment: str, ids: list[str]) -> object:
        """Returns how many traces MLflow says that it deleted."""
        document = {"experiment_id": experiment, "request_ids": ids}
        answer = self._ask("POST", "/api/2.0/mlflow/traces/delete-traces", document=document)
        return answer and answer.field("traces_deleted")

    def _experiment(self) -> str | None:
        """Its id. One that is known stays so, since the team may rename the experiment."""
        if self._known is None and str(self.project).isdecimal():
            self._known = self.project
        if self._known is None:
            query = {"experiment_name": str(self.project)}
            if answer := self._ask("GET", "/api/2.0/mlflow/experiments/get-by-name", query):
                self._known = _id(answer.field("experiment", "experiment_id"))
        return self._known

    def _create_experiment(self) -> str:
        url = self._url("/api/2.0/mlflow/experiments/create")
        kind = {"key": "mlflow.experimentKind", "value": "genai_development"}
        answer = self._client.request("POST", url, document={"name": self.project, "tags": [kind]})
        self._known = _id(answer.field("experiment_id"))
        return self._known

    def _url(self, path: str) -> httpx.URL:
        return self._client.below(path, without=("/v1/traces",))

    def _ask(
        self, method: str, path: str, query: Mapping[str, str] | None = None, document: Any = None
    ) -> Answer | None:
        """None if MLflow itself says that it has no such thing. A proxy's 404 is a failure."""
        url = self._url(path)
        answer = self._client.request(method, url, query=query, document=document, also=[404])
        if answer.status != 404:
            return answer
        if answer.field("error_code") == "RESOURCE_DOES_NOT_EXIST":
            return None
        raise refusal(404)


def _for_mlflow(span: Span) -> Span:
    more: dict[str, Any] = {}
    if span.parent_span_id is None:
        more[f"mlflow.traceTag.{MARK}"] = f"c{span.attributes[MARK]}"  # which is never a number
    if inputs := as_chat(span, "input"):
        more["mlflow.spanInputs"] = {"messages": inputs}
    if outputs := as_chat(span, "output"):
        more["mlflow.spanOutputs"] = {"choices": [{"message": message} for message in outputs]}
    return replace(span, attributes={**span.attributes, **more})


def _id(given: Any) -> str:
    if not (isinstance(given, str) and given.isascii() and given.isalnum()):
        raise Failure("the answer was not MLflow's", pauses=True, is_blameless=True)
    return given
