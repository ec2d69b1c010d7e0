"""Send a batch over OTLP/HTTP, and say truthfully what became of it."""

import encodings.idna  # noqa: F401  # else the first connection imports it, racing with a fork
import json
from collections.abc import Mapping, Sequence

import httpx
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse

from sayso.destinations.compression import compress
from sayso.destinations.manners import seconds_to_wait, trust_for, unobserved
from sayso.destinations.outcomes import (
    Accepted,
    Cause,
    Faltered,
    Outcome,
    Refused,
    TooLarge,
    Unavailable,
    Unfit,
)
from sayso.destinations.proxies import proxy_for
from sayso.otlp.encode import encode_request
from sayso.otlp.wire import Attributes, Parcel
from sayso.version import VERSION

TIMEOUT_SECONDS = 10
_MAX_RESPONSE_BYTES = 4 * 1024 * 1024
_NOT_OTLP = Refused(Cause.ADDRESS, "the answer was not OTLP")
_REFUSALS = {401: Cause.CREDENTIALS, 403: Cause.CREDENTIALS, 407: Cause.PROXY} | dict.fromkeys(
    (*range(300, 400), 404, 405), Cause.ADDRESS
)


class HttpTransport:
    """Reads no `OTEL_*` variable and no netrc. CA variables apply, and off this machine
    so do proxy variables."""

    def __init__(self, endpoint: str, headers: Mapping[str, str], resource: Attributes) -> None:
        url = httpx.URL(endpoint)
        self._url = url.copy_with(userinfo=b"")
        self._resource = resource
        all_headers = httpx.Headers({"User-Agent": f"sayso/{VERSION}"})
        all_headers.update(headers)
        all_headers.update({"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"})
        verify = trust_for(url)
        self._proxy = proxy_for(url)
        self._client: httpx.Client | None = None
        try:
            route = httpx.HTTPTransport(verify=verify, proxy=self._proxy and self._proxy.url)
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            # Feedback is still saved, and waits. It must not go around a proxy that was asked for.
            needs = "the package 'socksio'" if isinstance(error, ImportError) else "a valid URL"
            self._unusable = self._proxy_failure(f"cannot be used: it needs {needs}")
            return
        self._client = httpx.Client(
            transport=route,
            headers=all_headers,
            auth=(url.username, url.password) if url.userinfo else None,
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
        )

    def send(self, parcels: Sequence[Parcel]) -> Outcome:
        if self._client is None:
            return self._unusable
        body = compress(encode_request(self._resource, parcels))
        try:
            with unobserved(), self._client.stream("POST", self._url, content=body) as response:
                return _outcome(response, sum(len(parcel.records) for parcel in parcels))
        except httpx.DecodingError:
            return _NOT_OTLP
        except httpx.TransportError as error:
            return self._no_answer(error)

    def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def _no_answer(self, error: httpx.TransportError) -> Outcome:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return Unavailable(Cause.CERTIFICATE, "the TLS certificate was not trusted")
        never_connected = isinstance(
            error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError
        )
        if never_connected and self._proxy:
            return self._proxy_failure("gave no connection")
        timed_out = isinstance(error, httpx.TimeoutException)
        reason = "the request timed out" if timed_out else "the connection failed"
        return (Unavailable if never_connected else Faltered)(Cause.COLLECTOR, reason)

    def _proxy_failure(self, what: str) -> Unavailable:
        assert self._proxy is not None
        return Unavailable(Cause.PROXY, f"the proxy in {self._proxy.variable} {what}")


def _outcome(response: httpx.Response, sent: int) -> Outcome:
    status = response.status_code
    reason = f"HTTP {status}"
    retry_after = seconds_to_wait(response)
    if status == 429:
        return Unavailable(Cause.RATE_LIMIT, reason, retry_after)
    if status in (502, 503, 504) and retry_after:
        return Unavailable(Cause.COLLECTOR, reason, retry_after)
    if status in (502, 503, 504):
        return Faltered(Cause.COLLECTOR, reason)
    if status == 413:
        return TooLarge(Cause.CONTENT, reason)
    if status == 400:  # which is also what the OpenTelemetry Collector says about size
        return Unfit(Cause.CONTENT, reason)
    if status not in (200, 202, 204):
        return Refused(_REFUSALS.get(status, Cause.COLLECTOR), reason)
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
    return Accepted(min(max(rejected, 0), sent))


def _parse_success(media_type: str, body: bytes) -> ExportLogsServiceResponse | None:
    try:
        if "html" in media_type:
            return None
        if not body or media_type in ("application/x-protobuf", "application/protobuf"):
            return ExportLogsServiceResponse.FromString(body)
        if media_type == "application/json" and body.lstrip().startswith(b"{"):
            fields = json.loads(body)
            # OTLP may gain fields, but one of this name is some other service's complaint.
            if not (fields.get("error") or fields.get("errors")):
                response = ExportLogsServiceResponse()
                return json_format.ParseDict(fields, response, ignore_unknown_fields=True)
    except (DecodeError, json_format.ParseError, ValueError, RecursionError):
        pass
    return None
