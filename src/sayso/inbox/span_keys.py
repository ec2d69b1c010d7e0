"""The numbers under which a span is filed: one for its trace, one for each message it produced.

They are checksums, so whoever looks a span up by one checks that it is the right span.
"""

import zlib
from typing import Any

MAX_OUTPUTS = 64


def of_trace(trace_id: str) -> int:
    return zlib.crc32(f"trace:{trace_id}".encode())


def of_output(message_id: str) -> int:
    return zlib.crc32(f"output:{message_id}".encode())


def of_span(data: Any) -> set[int]:
    """Reads no more of an event's data than it must, since ingest calls this for every span."""
    if not isinstance(data, dict) or not isinstance(data.get("traceId"), str):
        return set()
    outputs = data["outputs"][:MAX_OUTPUTS] if isinstance(data.get("outputs"), list) else []
    return {of_trace(data["traceId"]), *(of_output(id) for id in outputs if isinstance(id, str))}
