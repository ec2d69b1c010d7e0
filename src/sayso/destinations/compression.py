"""Gzip on two cores, since compressing is the largest single cost of a full request."""

import gzip
import struct
import threading
import zlib

_LEVEL = 1
_WORTH_A_THREAD_BYTES = 512 * 1024
_HEADER = gzip.compress(b"", _LEVEL, mtime=0)[:10]


def compress(body: bytes) -> bytes:
    """One ordinary gzip member: some receivers would not read past the first of several."""
    if len(body) < _WORTH_A_THREAD_BYTES:
        return gzip.compress(body, _LEVEL, mtime=0)
    view, middle = memoryview(body), len(body) // 2
    tail: list[bytes] = []
    helper = threading.Thread(
        target=lambda: tail.append(zlib.compress(view[middle:], _LEVEL, -zlib.MAX_WBITS)),
        name="sayso-courier",
        daemon=True,
    )
    try:
        helper.start()
    except RuntimeError:  # some Python releases start no thread during exit
        return gzip.compress(body, _LEVEL, mtime=0)
    # A sync flush ends on a whole byte and leaves the stream open, so the tail can follow it.
    deflate = zlib.compressobj(_LEVEL, wbits=-zlib.MAX_WBITS)
    head = deflate.compress(view[:middle]) + deflate.flush(zlib.Z_SYNC_FLUSH)
    trailer = struct.pack("<II", zlib.crc32(body), len(body))
    helper.join()
    return b"".join((_HEADER, head, tail[0], trailer))
