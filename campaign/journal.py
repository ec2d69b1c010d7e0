"""What the workers did, kept outside Sayso: one line before each call, and one once it returns."""

import json
import os
import time
from contextlib import contextmanager, suppress


class Journal:
    def __init__(self, path):
        # Unbuffered, so that SIGKILL loses nothing that was written.
        self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    @contextmanager
    def call(self, token, **intent):
        """Gives a dict for what the call returned. A call that raises stays unacknowledged."""
        self._write({"token": token, "began": time.monotonic(), **intent})
        result = {"token": token}
        yield result
        self._write({**result, "acknowledged": True})

    def __del__(self):
        os.close(self._file)

    def _write(self, entry):
        os.write(self._file, f"\n{json.dumps(entry)}".encode())


def read_calls(path):
    """Every call by its token, in order of starting."""
    calls = {}
    for line in path.read_text().splitlines():
        with suppress(ValueError):  # a kill can cut a line short
            entry = json.loads(line)
            calls.setdefault(entry["token"], {}).update(entry)
    return calls
