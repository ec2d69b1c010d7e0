"""What tells a row in an earlier export from what the inbox now holds under the same id."""

import re
import zlib
from typing import Any

JOIN = "+"  # between the two ids, and the two versions, of a pair
ID = re.compile(r"[0-9a-f]{32}(\+[0-9a-f]{32})?")
VERSION = re.compile(r"v([0-9]{1,19})(-[0-9a-f]{8})?")


def of(row: Any) -> str:
    """The feedback's seq and, once any of its session is erased, a mark that changes with that."""
    erasures = (row.erased, row.revocation_received_at, row.lost_through)
    if erasures == ("[]", None, None):
        return f"v{row.seq}"
    return f"v{row.seq}-{zlib.crc32(repr(erasures).encode()):08x}"
