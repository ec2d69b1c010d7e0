"""Ids in paths. Routes match the path as it was sent, so an encoded slash stays inside its id."""

from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import Path
from pydantic import AfterValidator
from starlette.types import ASGIApp, Receive, Scope, Send


def decode_id(segment: str) -> str:
    try:
        return unquote(segment, errors="strict")
    except UnicodeDecodeError:
        raise ValueError("an id must be percent-encoded UTF-8") from None


SessionId = Annotated[
    str,
    Path(alias="sessionId", description="Percent-encoded, slashes included.", examples=["s1"]),
    AfterValidator(decode_id),
]
MessageId = Annotated[
    str,
    Path(alias="messageId", description="Sayso's id, or the app's own.", examples=["a1"]),
    AfterValidator(decode_id),
]
SubjectName = Annotated[
    str,
    Path(alias="name", description="A subject or a rater, percent-encoded.", examples=["ann"]),
    AfterValidator(decode_id),
]


class KeepIdsEncoded:
    """Middleware that puts the encoded path in place of the decoded one, for the API's routes."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if b"%" in (raw_path := scope.get("raw_path") or b""):
            prefix = scope.get("root_path", "").rstrip("/")
            segments = quote(raw_path, safe="/%").split("/")
            depth = prefix.count("/") + 1
            # A proxy may have taken the prefix off already.
            own = segments[depth if unquote("/".join(segments[:depth])) == prefix else 1 :]
            if own[:1] == ["api"]:
                scope = {**scope, "path": "/".join([prefix, *own])}
        await self._app(scope, receive, send)
