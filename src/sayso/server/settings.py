"""The server's own settings: arguments first, then `SAYSO_*` variables."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator
from pydantic_settings import NoDecode

from sayso.settings import EnvironmentSettings

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class ServerSettings(EnvironmentSettings):
    token: str | None = Field(None, repr=False)
    history: str | None = None  # module:attribute
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    allowed_origins: Annotated[tuple[str, ...], NoDecode] = ()

    @field_validator("token")
    @classmethod
    def _sendable(cls, token: str | None) -> str | None:
        if token is not None and not (token.isascii() and token.strip().isprintable()):
            raise ValueError("use only ASCII letters, digits and punctuation, as HTTP headers do")
        return token

    @field_validator("allowed_hosts", "allowed_origins", mode="before")
    @classmethod
    def _comma_separated(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return [entry.strip() for entry in value.split(",") if entry.strip()]

    @field_validator("allowed_hosts")
    @classmethod
    def _names(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if any("/" in host for host in hosts):
            raise ValueError("give a name alone, such as feedback.example.com")
        return hosts

    @field_validator("allowed_origins")
    @classmethod
    def _as_browsers_write_them(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(_origin, origins))


def _origin(text: str) -> str:
    parts = urlsplit(text.strip().lower())
    if not (parts.scheme and parts.hostname) or "*" in parts.netloc or parts.path.strip("/"):
        raise ValueError("name each origin, with no * and no path: https://app.example.com")
    return f"{parts.scheme}://{parts.netloc.removesuffix(_DEFAULT_PORTS.get(parts.scheme, ''))}"
