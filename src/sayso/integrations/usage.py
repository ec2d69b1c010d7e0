"""An SDK's token counts, for the `usage` of `session.sync` and `add_message`."""

from typing import Any

from sayso.formats.usage import read_usage, usage_in
from sayso.session.history import plain

__all__ = ["usage_of"]


def usage_of(response: Any) -> dict[str, int]:
    """The counts in a response, or in its usage, under Sayso's names. Empty if it has none."""
    data = plain(response)
    return read_usage(usage_in(data) or data) if isinstance(data, dict) else {}
