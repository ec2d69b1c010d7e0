"""Settings: arguments first, then the environment, checked once and then immutable."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import unquote, urlsplit

import platformdirs
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from sayso.errors import InvalidSettings
from sayso.version import VERSION

Mode = Literal["FEEDBACK_ONLY", "DISABLED"]
Share = Literal["none", "feedback", "turn", "session"]
SHARE_LEVELS: tuple[Share, ...] = get_args(Share)  # narrowest first

_TEN_YEARS = 10 * 365 * 86400
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"([!-~]+([ \t]+[!-~]+)*)?")


def data_folder() -> Path:
    return platformdirs.user_data_path("sayso", appauthor=False)


def is_endpoint_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")  # as a connection does: no label is empty or too long
    except ValueError:
        return False
    return bool(is_usable) and url.isprintable() and " " not in url


def read_headers(written: str) -> dict[str, str]:
    """OpenTelemetry's form. Raises `ValueError`, as the next function does."""
    pairs = [entry.partition("=") for entry in written.split(",") if entry.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("write headers as name=value,name=value")
    return {unquote(name).strip(): unquote(text).strip() for name, _, text in pairs}


def check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise ValueError("a name or value holds a character that HTTP does not allow")
    return headers


class EnvironmentSettings(BaseSettings):
    """A group of `SAYSO_*` settings."""

    model_config = SettingsConfigDict(
        env_prefix="SAYSO_",
        env_ignore_empty=True,
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
    )

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Build from the arguments that are not None, then the environment, then defaults."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            # Values are left out: they may be credentials.
            problems = (
                f"{problem['loc'][0]}: {problem['msg'].removeprefix('Value error, ')}"
                for problem in error.errors()
            )
            raise InvalidSettings(f"Invalid setting. {'; '.join(problems)}.") from None


class PeopleSettings(EnvironmentSettings):
    """The folder that holds the model of the rule set `people`."""

    people_model: Path = Field(default_factory=lambda: data_folder() / "people")


class Settings(EnvironmentSettings):
    """The settings of a host. See `Sayso` for what each means."""

    database: str = Field(default_factory=lambda: str(data_folder() / "sayso.db"), repr=False)
    endpoint: str | None = Field(None, repr=False)
    headers: Annotated[dict[str, str], NoDecode] = Field({}, repr=False)
    mode: Mode = "FEEDBACK_ONLY"
    share: Share = "session"
    max_note_bytes: int = Field(8192, ge=1, le=1024 * 1024)
    redact: Annotated[tuple[Any, ...], NoDecode] = ("default",)
    service_name: str = Field("sayso", min_length=1, max_length=512)
    service_version: str = Field(VERSION, max_length=512)
    grant_ttl: float = Field(7 * 86400, gt=0, le=_TEN_YEARS)
    history_timeout: float = Field(10, gt=0, le=3600)
    shutdown_timeout: float = Field(3, ge=0, le=86400)

    @field_validator("database", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    @field_validator("endpoint")
    @classmethod
    def _full_url(cls, value: str | None) -> str | None:
        if value is None or not (url := value.strip()):
            return None
        if not is_endpoint_url(url):
            raise ValueError("give the full OTLP logs URL, such as http://127.0.0.1:4318/v1/logs")
        return url

    @field_validator("headers", mode="before")
    @classmethod
    def _header_list(cls, value: Any) -> Any:
        return read_headers(value) if isinstance(value, str) else value

    @field_validator("headers")
    @classmethod
    def _sendable_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        return check_headers(headers)

    @field_validator("mode", mode="before")
    @classmethod
    def _upper_case(cls, value: Any) -> Any:
        return value.strip().upper() if isinstance(value, str) else value

    @field_validator("mode")
    @classmethod
    def _do_not_track(cls, mode: Mode) -> Mode:
        asked = os.environ.get("DO_NOT_TRACK", "").strip().lower()
        return mode if asked in ("", "0", "false", "no", "off") else "DISABLED"

    @field_validator("share", mode="before")
    @classmethod
    def _lower_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("redact", mode="before")
    @classmethod
    def _rule_set_names(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if names := [name.strip() for name in value.split(",") if name.strip()]:
            return names
        raise ValueError("name at least one rule set, or 'none' to send text as it is")
