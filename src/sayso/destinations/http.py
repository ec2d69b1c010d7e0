"""Send a batch over OTLP/HTTP, and say truthfully what became of it."""

import encodings.idna  # noqa: F401  # else the first connection imports it, racing with a fork
import gzip
import logging
import ssl
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from email.utils import mktime_tz, parsedate_tz

import httpx
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse

from sayso import clock
from sayso.otlp.encode import encode_request
from sayso.otlp.wire import Answer, Attributes, Origin, WireRecord
from sayso.version import VERSION

TIMEOUT_SECONDS = 10
_MAX_RESPONSE_BYTES = 4 * 1024 * 1024
_NOT_OTLP = Answer("refused", "the answer was not OTLP")

# httpx logs each request's URL, and ours may hold a key.
_sending = ContextVar("sayso_sending", default=False)
logging.getLogger("httpx").addFilter(lambda _record: not _sending.get())


class HttpTransport:
    """Reads no `OTEL_*` variable and no netrc. Proxy and CA variables apply."""

    def __init__(self, endpoint: str, headers: Mapping[str, str], resource: Attributes) -> None:
        url = httpx.URL(endpoint)
        self._url = url.copy_with(userinfo=b"")
        self._resource = resource
        all_headers = httpx.Headers({"User-Agent": f"sayso/{VERSION}"})
        all_headers.update(headers)
        all_headers.update({"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"})
        self._client = httpx.Client(
            headers=all_headers,
            auth=(url.username, url.password) if url.userinfo else None,
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
            # Plain HTTP needs no CA bundle, and loading one is slow.
            verify=True if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )

    def send(self, origin: Origin, records: Sequence[WireRecord]) -> Answer:
        body = gzip.compress(encode_request(self._resource, origin, records), 1, mtime=0)
        sending = _sending.set(True)
        try:
            with _untraced(), self._client.stream("POST", self._url, content=body) as response:
                return _answer(response, len(records))
        except httpx.DecodingError:
            return _NOT_OTLP
        except httpx.TimeoutException:
            return Answer("retry", "the request timed out")
        except httpx.TransportError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                return Answer("retry", "the TLS certificate was not trusted")
            return Answer("retry", "the connection failed")
        finally:
            _sending.reset(sending)

    def close(self) -> None:
        self._client.close()


def _untraced() -> AbstractContextManager[object]:
    """Keep an app that instruments httpx from adding its trace context to our requests."""
    instrumentation = sys.modules.get("opentelemetry.instrumentation.utils")
    return instrumentation.suppress_instrumentation() if instrumentation else nullcontext()


def _answer(response: httpx.Response, sent: int) -> Answer:
    status = response.status_code
    reason = f"HTTP {status}"
    if status in (429, 502, 503, 504):
        return Answer("retry", reason, retry_after=_seconds(response.headers.get("Retry-After")))
    if status in (400, 413):
        return Answer("too-large", reason)
    if status not in (200, 202, 204):
        return Answer("refused", reason)
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > _MAX_RESPONSE_BYTES:
            return _NOT_OTLP
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    parsed = _parse_success(media_type, bytes(body))
    if parsed is None:
        return _NOT_OTLP
    rejected = parsed.partial_success.rejected_log_records
    return Answer("accepted", rejected=min(max(rejected, 0), sent))


def _parse_success(media_type: str, body: bytes) -> ExportLogsServiceResponse | None:
    try:
        if "html" in media_type:
            return None
        if not body or media_type in ("application/x-protobuf", "application/protobuf"):
            return ExportLogsServiceResponse.FromString(body)
        if media_type == "application/json" and body.lstrip().startswith(b"{"):
            return json_format.Parse(body, ExportLogsServiceResponse())
    except (DecodeError, json_format.ParseError, UnicodeDecodeError):
        pass
    return None


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    try:
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - clock.now() / 1000)
        return max(0.0, float(retry_after))
    except (ValueError, OverflowError):
        return None
