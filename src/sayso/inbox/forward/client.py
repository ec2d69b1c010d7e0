"""Requests to one target, and what each way of failing means."""

import json
import time
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

import httpx

from sayso.destinations.manners import seconds_to_wait, trust_for, unobserved
from sayso.destinations.proxies import proxy_for
from sayso.errors import InvalidSettings
from sayso.inbox.forward.addresses import Access
from sayso.version import VERSION

TIMEOUT_SECONDS = 15
_MAX_ANSWER_BYTES = 64 * 1024 * 1024
_OF_CONTENT = (400, 409, 413, 422, 500)
_ADVICE = dict.fromkeys((401, 403, 407), ": the credentials were refused") | dict.fromkeys(
    range(300, 400), ": redirects are not followed"
)


@dataclass(eq=False)
class Failure(Exception):
    """`reason` is in our own words, since a target's could echo a credential or a user's text."""

    reason: str
    may_have_arrived: bool = False
    pauses: bool = False  # the next request is likely to fare no better
    is_blameless: bool = False  # what the request held cannot be the cause
    retry_after: float | None = None
    status: int | None = None


class NotThereYet(Failure):
    """The tool has accepted a trace, and does not show it."""


class PartlyRejected(Failure):
    """OTLP's partial success, which names no span and must not be sent again."""


@dataclass(frozen=True)
class Answer:
    status: int
    media_type: str
    body: bytes

    def field(self, *path: str) -> Any:
        """A value in a JSON body, or None."""
        try:
            value = json.loads(self.body)
        except (ValueError, RecursionError):
            return None
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def listed(self, key: str, name: str, *deeper: str) -> list[str]:
        """A string from each object in one of the body's lists."""
        values = self.field(key)
        if not isinstance(values, list):
            return []
        for step in (name, *deeper):
            values = [value.get(step) for value in values if isinstance(value, dict)]
        return [value for value in values if isinstance(value, str)]


class Client:
    """Follows no redirect, and reads no `OTEL_*` variable or netrc. Proxies and CAs apply."""

    def __init__(self, access: Access) -> None:
        try:
            url = httpx.URL(access.url)
        except (httpx.InvalidURL, ValueError):
            raise InvalidSettings("the URL cannot be used") from None
        self.url = url.copy_with(userinfo=b"", fragment=None)
        proxy = proxy_for(url)
        try:
            route = httpx.HTTPTransport(verify=trust_for(url), proxy=proxy and proxy.url)
        except (ImportError, ValueError, OSError, httpx.InvalidURL):
            raise InvalidSettings("the environment's proxy or CA file cannot be used") from None
        self._http = httpx.Client(
            transport=route,
            headers={"user-agent": f"sayso/{VERSION}", **access.headers},
            auth=(url.username, url.password) if url.userinfo else None,
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
            trust_env=False,
        )

    def below(self, path: str, *, without: tuple[str, ...] = ()) -> httpx.URL:
        """A path of a tool's API. Its URL may have been given with the endings `without`."""
        base = self.url.path.rstrip("/")
        for ending in without:
            base = base.removesuffix(ending)
        return self.url.copy_with(path=base + path)

    def request(
        self,
        method: str,
        url: httpx.URL,
        *,
        query: Mapping[str, str | int] | None = None,
        document: Any = None,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        also: Container[int] = (),
        is_api: bool = True,
    ) -> Answer:
        """Raises `Failure` unless the status is 2xx or among `also`."""
        where = url.copy_merge_params(query) if query else url
        try:
            with (
                unobserved(),
                self._http.stream(
                    method, where, json=document, content=content, headers=headers
                ) as response,
            ):
                if not (response.is_success or response.status_code in also):
                    raise refusal(response.status_code, seconds_to_wait(response))
                answer = _read(response)
        except httpx.RequestError as error:
            raise _no_answer(error) from None
        if is_api and answer.status < 300 and "html" in answer.media_type:
            # Some frameworks label every answer so, and the request may have been acted on.
            raise Failure("the answer was a web page", may_have_arrived=True, pauses=True)
        return answer

    def close(self) -> None:
        self._http.close()


def refusal(status: int, retry_after: float | None = None) -> Failure:
    return Failure(
        f"HTTP {status}{_ADVICE.get(status, '')}",
        may_have_arrived=status >= 500 and status != 503,
        pauses=status not in _OF_CONTENT or retry_after is not None,
        is_blameless=status in (401, 429),
        retry_after=retry_after,
        status=status,
    )


def _read(response: httpx.Response) -> Answer:
    body, deadline = bytearray(), time.monotonic() + TIMEOUT_SECONDS
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > _MAX_ANSWER_BYTES or time.monotonic() > deadline:
            raise Failure("the answer did not end", may_have_arrived=True, pauses=True)
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Answer(response.status_code, media_type, bytes(body))


def _no_answer(error: httpx.RequestError) -> Failure:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return Failure("the TLS certificate was not trusted", pauses=True, is_blameless=True)
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return Failure("no connection could be made", pauses=True, is_blameless=True)
    timed_out = isinstance(error, httpx.TimeoutException)
    reason = "the request timed out" if timed_out else "the connection broke"
    return Failure(reason, may_have_arrived=True, pauses=True)
