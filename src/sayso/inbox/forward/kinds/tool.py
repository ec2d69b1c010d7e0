"""What the mirror asks of a tracing tool, and the OTLP that all of them take."""

import gzip
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import httpx
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from sayso.formats import to_openai
from sayso.inbox.forward import encoding
from sayso.inbox.forward.client import Answer, Client, Failure, PartlyRejected
from sayso.inbox.forward.ledger import Item
from sayso.log.model import Message
from sayso.log.spans import Span

MAX_PAGES = 1000  # of one search
_PROTOBUF = {"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}


@dataclass(frozen=True)
class Score:
    """A rating, or with none a remark."""

    id: str
    trace_id: str
    span_id: str
    session: Any
    time: int
    rating: str | None
    note: str | None
    details: dict[str, Any]

    @property
    def name(self) -> str:
        return "user_feedback" if self.rating else "user_remark"

    @property
    def value(self) -> int | None:
        return {"positive": 1, "negative": 0}.get(self.rating or "")


class Tool(ABC):
    """Each call raises `Failure`. Removing what is not there succeeds."""

    at_once: ClassVar = {"send scores": 1, "remove scores": 1, "remove traces": 1}
    ignores_repeats = True  # the same id twice makes one
    reuses_ids = True  # an id is free once it has been removed
    queues: tuple[str, ...] = ()  # what it stores only some time after it has answered
    settles_in = 15 * 60_000  # ms after which no write can still be on its way
    first_repeat = 1000  # ms

    def __init__(self, client: Client, project: str | None) -> None:
        self._client, self.project = client, project

    def encode(self, session: Any, spans: list[Span]) -> list[bytes]:
        return encoding.encode(self._resource(session), spans)

    @abstractmethod
    def send_spans(self, pieces: Sequence[bytes]) -> None: ...

    @abstractmethod
    def send_scores(self, scores: Sequence[Score]) -> None: ...

    @abstractmethod
    def remove_traces(self, items: Sequence[Item]) -> None: ...

    @abstractmethod
    def remove_scores(self, items: Sequence[Item]) -> None: ...

    @abstractmethod
    def find_traces(self, mark: str) -> Iterator[str]:
        """The ids of one session's traces, and perhaps of others."""

    def _resource(self, session: Any) -> dict[str, Any]:
        return {"service.name": session.app or "sayso", "service.version": session.app_version}

    def _export(
        self, url: httpx.URL, pieces: Sequence[bytes], headers: Mapping[str, str] | None = None
    ) -> None:
        rejected = 0
        for number, body in enumerate(encoding.requests(pieces)):
            content, all_headers = gzip.compress(body, 1), {**_PROTOBUF, **(headers or {})}
            try:
                answer = self._client.request("POST", url, content=content, headers=all_headers)
            except Failure as failure:
                failure.may_have_arrived |= number > 0
                raise
            rejected += _rejected(answer)
        if rejected:
            raise PartlyRejected("some spans were rejected", may_have_arrived=True)


def as_chat(span: Span, side: str) -> list[dict[str, Any]]:
    """A model call's messages in OpenAI's form, for a tool that would show only the plain text."""
    listed = span.attributes.get(f"gen_ai.{side}.messages")
    if span.attributes.get("openinference.span.kind") != "LLM" or not isinstance(listed, str):
        return []
    try:
        return to_openai(Message("", 0, one["role"], one["parts"]) for one in json.loads(listed))
    except (ValueError, TypeError, LookupError, AttributeError):  # a sender's own, in any shape
        return []


def _rejected(answer: Answer) -> bool:
    if "protobuf" in answer.media_type:
        with suppress(DecodeError):
            response = ExportTraceServiceResponse.FromString(answer.body)
            return response.partial_success.rejected_spans > 0
    elif not (answer.field("error") or answer.field("errors")):  # some other service's complaint
        return answer.field("partialSuccess", "rejectedSpans") not in (None, 0, "0")
    raise Failure("the answer was not OTLP", may_have_arrived=True, pauses=True)
