"""Reading values whose type a file cannot be trusted to have got right."""

from datetime import UTC, datetime
from typing import Any

from sayso.errors import InvalidInput
from sayso.log.catalog import MAX_LABEL_BYTES
from sayso.log.values import check_id

_YEAR_2262 = 9.2e12  # in milliseconds: the log holds no later time


def identifier(value: Any) -> str | None:
    """`value` as an id, if it can be one."""
    try:
        return check_id(str(value) if type(value) is int else value, "An id").strip() or None
    except InvalidInput:
        return None


def label(value: Any) -> str | None:
    """`value` as a title or folder name, cut to what a session's header holds."""
    if not isinstance(value, str):
        return None
    return value.encode(errors="replace")[:MAX_LABEL_BYTES].decode(errors="ignore") or None


def milliseconds(value: Any) -> int | None:
    """Epoch milliseconds for ISO 8601 (UTC unless it says), or for a count since 1970."""
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdigit():
            moment = datetime.fromisoformat(value.strip().upper())
            time = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000
        else:
            count = float(value)
            # Seconds, milliseconds, microseconds and nanoseconds since 1973 do not overlap.
            scale = 1e3 if count < 1e11 else 1 if count < 1e14 else 1e-3 if count < 1e17 else 1e-6
            time = count * scale
    except (TypeError, ValueError, OverflowError):
        return None
    return round(time) if 0 < time < _YEAR_2262 else None


def fields(value: Any) -> dict[str, Any]:
    """`value` if it is an object, else an empty one."""
    return value if isinstance(value, dict) else {}


def elements(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None
