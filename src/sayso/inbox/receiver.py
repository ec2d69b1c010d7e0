"""`POST /v1/logs`: OTLP over HTTP. The answer is 200 only once the records are on disk."""

import logging
import threading
from typing import Any

from anyio import CapacityLimiter, to_thread
from google.protobuf import json_format
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from sayso.errors import StorageError
from sayso.inbox import keys
from sayso.inbox.ingest import limits, otlp_json, protobuf
from sayso.inbox.ingest.records import Batch, read_batch
from sayso.inbox.ingest.store import store
from sayso.inbox.journal.keeper import Journal
from sayso.inbox.metrics import Metrics
from sayso.storage.database import Database
from sayso.storage.scrubbing import Scrubber
from sayso.web.guards import Refusal, capped, is_allowed_host, is_foreign_origin, is_loopback

_JSON = "application/json"
_PROTOBUF = "application/x-protobuf"
_DECODERS = {_JSON: otlp_json.decode, _PROTOBUF: protobuf.decode}
_DECODED_AT_ONCE = 4  # bounds memory, however many senders there are
_AWAITED_SCRUB_BYTES = 64 * 1024 * 1024  # up to this size, a revocation's answer waits for it
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
# google.rpc.Code, by HTTP status.
_STATUS_CODES = {400: 3, 401: 16, 403: 7, 413: 8, 415: 3, 429: 8, 503: 14}

_log = logging.getLogger("sayso.inbox")


def is_local(request: Request) -> bool:
    """Whether a program on this machine asks for itself, and not as a proxy or for a web page."""
    headers = request.headers
    return (
        request.client is not None
        and is_loopback(request.client.host)
        and is_allowed_host(headers)
        and not is_foreign_origin(headers)
        and not any(name in headers for name in _PROXY_HEADERS)
    )


class Receiver:
    def __init__(
        self,
        database: Database,
        scrubber: Scrubber,
        journal: Journal,
        metrics: Metrics,
        *,
        require_key: bool,
    ) -> None:
        self._database = database
        self._scrubber = scrubber
        self._journal = journal
        self._metrics = metrics
        self._require_key = require_key
        self._decoding = CapacityLimiter(_DECODED_AT_ONCE)
        self.has_stored = threading.Event()

    @property
    def is_idle(self) -> bool:
        return not self._decoding.borrowed_tokens

    async def receive(self, request: Request) -> Response:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        with self._metrics.seconds.time():
            try:
                response = _success(await self._ingest(request, media_type), media_type)
            except Refusal as refusal:
                response = _failure(refusal.status_code, refusal.detail, media_type)
            except keys.UnknownKey:
                response = _turned_away(request, media_type)
            except keys.OverLimit as over:
                response = _failure(429, "This key is over its rate limit.", media_type)
                response.headers["Retry-After"] = str(over.seconds)
            except ClientDisconnect:
                response = _failure(400, "The request was cut short.", media_type)
            except StorageError as error:
                _log.error("%s", error)
                response = _failure(503, "The inbox's database is unavailable.", media_type)
        self._metrics.requests.labels(response.status_code).inc()
        return response

    async def _ingest(self, request: Request, media_type: str) -> Batch:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        sender = await run_in_threadpool(
            keys.admit,
            self._database,
            key.strip() if scheme.lower() == "bearer" else None,
            may_lack_key=not self._require_key and is_local(request),
        )
        encoding = request.headers.get("content-encoding", "").strip().lower()
        if media_type not in _DECODERS or encoding not in ("", "identity", "gzip"):
            advice = f"Send {_PROTOBUF} or {_JSON}, plain or with Content-Encoding: gzip."
            raise Refusal(415, "unsupported-media-type", advice)
        body = await capped(request, limits.MAX_REQUEST_BYTES).body()
        return await to_thread.run_sync(
            self._commit, body, encoding, media_type, sender, limiter=self._decoding
        )

    def _commit(self, body: bytes, encoding: str, media_type: str, sender: str) -> Batch:
        plain = limits.gunzip(body) if encoding == "gzip" else body
        batch = read_batch(_DECODERS[media_type](plain), sender)
        readable = sum(map(len, batch.sessions.values())) + batch.rejected.total()
        outcome = store(self._database, batch)
        rejected = batch.rejected.total()
        self._metrics.records.labels("stored").inc(outcome.stored)
        self._metrics.records.labels("rejected").inc(rejected)
        self._metrics.records.labels("dropped").inc(readable - outcome.stored - rejected)
        if outcome.stored:
            self.has_stored.set()
        if outcome.revoked or outcome.withdrew or outcome.dropped_text:
            self._journal.sync()
        if outcome.revoked and self._database.size() <= _AWAITED_SCRUB_BYTES:
            self._scrubber.scrub()
        elif outcome.dropped_text and self._is_scrub_unnoticed():
            self._scrubber.scrub_if_rested()
        return batch

    def _is_scrub_unnoticed(self) -> bool:
        """Edits are too common to make their senders wait."""
        return not self._scrubber.is_running and self._database.is_quick_to_rewrite()


def _success(batch: Batch, media_type: str) -> Response:
    answer: Any = ExportLogsServiceResponse()
    if batch.rejected:
        reasons = (f"{count} × {reason}" for reason, count in batch.rejected.most_common(5))
        answer.partial_success.rejected_log_records = batch.rejected.total()
        answer.partial_success.error_message = "; ".join(reasons)
    if media_type == _JSON:
        return JSONResponse(json_format.MessageToDict(answer))
    return Response(answer.SerializeToString(), media_type=_PROTOBUF)


def _turned_away(request: Request, media_type: str) -> Response:
    if is_foreign_origin(request.headers):
        return _failure(403, "A web page cannot send here without an ingest key.", media_type)
    advice = "Send a valid ingest key as `Authorization: Bearer KEY`."
    response = _failure(401, advice, media_type)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _failure(status: int, message: str, media_type: str) -> Response:
    """A `google.rpc.Status`, in the request's encoding."""
    code = _STATUS_CODES[status]
    if media_type == _JSON:
        return JSONResponse({"code": code, "message": message}, status)
    body = Status(code=code, message=message).SerializeToString()
    return Response(body, status, media_type=_PROTOBUF)
