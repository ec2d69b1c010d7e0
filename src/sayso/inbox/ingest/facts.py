"""Read the facts that come with feedback. What cannot be read of them is left out, and no more."""

import math
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from sayso.errors import InvalidInput
from sayso.inbox.ingest import limits
from sayso.inbox.metadata import MAX_KEY, MAX_KEYS, label

_MAX_TEXT = 256 * 1024
_MAX_NUMBER = 10**64


class Facts(NamedTuple):
    model: str | None = None
    app: tuple[str | None, str | None] | None = None  # its name and version
    usage: str | None = None  # JSON, which takes far less memory than its values
    metadata: str | None = None  # JSON
    keys: int = 0  # in the metadata


NO_FACTS = Facts()


def read_facts(text: Any) -> Facts:
    given = None
    if isinstance(text, str) and len(text) <= _MAX_TEXT:
        with suppress(InvalidInput):
            given, _ = limits.parse_event(text)
    if not isinstance(given, dict):
        return NO_FACTS
    app = given["app"] if isinstance(given.get("app"), dict) else {}
    release = label(app.get("name")), label(app.get("version"))
    usage = _entries(given.get("usage"), (int, float))
    metadata = _entries(given.get("metadata"), (int, float, bool, str))
    return Facts(
        label(given.get("model")),
        release if any(release) else None,
        limits.dump_event(usage) if usage else None,
        limits.dump_event(metadata) if metadata else None,
        len(metadata),
    )


def _entries(given: Any, types: tuple[type, ...]) -> dict[str | None, Any]:
    usable = (
        (label(key), (label(value) or "") if isinstance(value, str) else value)
        for key, value in (given.items() if isinstance(given, dict) else ())
        if 0 < len(key) <= MAX_KEY and type(value) in types and _is_in_range(value)
    )
    return dict(islice(usable, MAX_KEYS))


def _is_in_range(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str) or abs(value) < _MAX_NUMBER
