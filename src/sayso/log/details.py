"""What an app says of a message besides its words: facts, sources, its own id and its time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import isfinite
from typing import Any, NamedTuple

from sayso.errors import InvalidInput
from sayso.log.values import to_json, utf8_size

MAX_KEYS = 32
MAX_KEY_BYTES = 64
MAX_VALUE_BYTES = 256
MAX_SOURCES = 200
MAX_SOURCES_BYTES = 4 * 1024 * 1024
_LARGEST_NUMBER = 2**63

Metadata = Mapping[str, str | float | bool]
Usage = Mapping[str, float]
Source = Mapping[str, Any]


class App(NamedTuple):
    name: str
    version: str


@dataclass(frozen=True)
class Details:
    """Build it with `checked`. `app_version` is for an answer that an earlier release gave."""

    metadata: Metadata = field(default_factory=dict)
    usage: Usage = field(default_factory=dict)
    sources: Sequence[Source] = ()
    time: int | None = None
    app_version: str | None = None
    tools: Sequence[Mapping[str, Any]] = ()  # logged apart from the answer; see `log.tools`

    @classmethod
    def checked(
        cls,
        *,
        metadata: Any = None,
        usage: Any = None,
        sources: Any = None,
        time: Any = None,
        service_version: Any = None,
    ) -> "Details":
        if service_version is not None:
            _check_short(service_version, "service_version", MAX_VALUE_BYTES)
        return cls(
            check_metadata(metadata),
            _check_usage(usage),
            _check_sources(sources),
            _check_time(time),
            service_version,
        )

    def over(self, other: "Details") -> "Details":
        """These, with the other's wherever these say nothing."""
        return Details(
            {**other.metadata, **self.metadata},
            self.usage or other.usage,
            self.sources or other.sources,
            other.time if self.time is None else self.time,
            self.app_version or other.app_version,
            self.tools or other.tools,
        )

    def facts(self) -> dict[str, Any]:
        """The answer's own part of its facts."""
        facts: dict[str, Any] = {"usage": dict(self.usage), "metadata": dict(self.metadata)}
        if self.app_version is not None:
            facts["app"] = {"version": self.app_version}
        return {name: value for name, value in facts.items() if value}


NO_DETAILS = Details()


def stamped(facts: Mapping[str, Any], app: App, session_metadata: Metadata) -> dict[str, Any]:
    """An answer's facts as they are now. Facts that name an app were stamped before."""
    if "name" in facts.get("app", ()):
        return dict(facts)
    now = {**facts, "app": app._asdict() | facts.get("app", {})}
    if session_metadata:
        now["metadata"] = {**session_metadata, **facts.get("metadata", {})}
    if len(now.get("metadata", ())) > MAX_KEYS:
        raise InvalidInput(f"An answer's metadata, with its session's, has over {MAX_KEYS} keys.")
    return now


def check_metadata(metadata: Any) -> dict[str, str | float | bool]:
    checked = _check_mapping(metadata, "metadata")
    for value in checked.values():
        if isinstance(value, str):
            _check_short(value, "A string in metadata", MAX_VALUE_BYTES)
        elif not (isinstance(value, bool) or _is_number(value)):
            raise InvalidInput("Each value in metadata must be a string, a number or a boolean.")
    return checked


def _check_usage(usage: Any) -> dict[str, float]:
    checked = _check_mapping(usage, "usage")
    if not all(_is_number(value) and value >= 0 for value in checked.values()):
        raise InvalidInput("Each value in usage must be a number, from zero up.")
    return checked


def _check_mapping(given: Any, what: str) -> dict[str, Any]:
    """A value of None is an absent one."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or len(given) > MAX_KEYS:
        raise InvalidInput(f"{what} must be a mapping with at most {MAX_KEYS} keys.")
    for key in given:
        _check_short(key, f"A key of {what}", MAX_KEY_BYTES)
        if not key:
            raise InvalidInput(f"A key of {what} is empty.")
    return {key: value for key, value in given.items() if value is not None}


def _check_sources(sources: Any) -> list[Source]:
    if sources is None:
        return []
    if not isinstance(sources, list | tuple) or len(sources) > MAX_SOURCES:
        raise InvalidInput(f"sources must be a list of at most {MAX_SOURCES} objects.")
    checked: list[Source] = []
    for index, source in enumerate(sources):
        if not isinstance(source, Mapping):
            raise InvalidInput(f"Source {index} must be an object, such as {{title, uri, text}}.")
        checked.append({key: value for key, value in source.items() if value is not None})
        for key in ("title", "uri", "text"):
            utf8_size(checked[-1].get(key, ""), f"The {key} of source {index}")
    if to_json(checked)[1] > MAX_SOURCES_BYTES:
        raise InvalidInput(f"An answer's sources must take at most {MAX_SOURCES_BYTES} bytes.")
    return checked


def _check_time(time: Any) -> int | None:
    if isinstance(time, datetime) and time.utcoffset() is not None:
        return round(time.timestamp() * 1000)
    if time is None or type(time) is int:
        return time
    raise InvalidInput("time must be epoch milliseconds, or a datetime with a time zone.")


def _check_short(text: Any, what: str, max_bytes: int) -> None:
    if utf8_size(text, what) > max_bytes:
        raise InvalidInput(f"{what} must take at most {max_bytes} bytes.")


def _is_number(value: Any) -> bool:
    is_numeric = isinstance(value, int | float) and not isinstance(value, bool)
    return is_numeric and abs(value) <= _LARGEST_NUMBER and isfinite(value)
