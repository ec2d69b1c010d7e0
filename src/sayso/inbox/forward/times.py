"""Times as JSON APIs take them."""

from datetime import UTC, datetime, timedelta


def iso(milliseconds: int) -> str:
    moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=milliseconds)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
