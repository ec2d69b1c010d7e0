"""A Python program in a real pseudo-terminal, where Ctrl-C and a pager work as for a person."""

import os
import pty
import select
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

from tests.support.ports import wait_until

_TAKE_TERMINAL = (
    "import os, sys; os.login_tty(os.dup(0));"
    "os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
)
_PATIENCE_SECONDS = 60
CTRL_C, CTRL_D = "\x03", "\x04"


class Terminal:
    def __init__(self, *arguments, env=None, cwd=None, rows=200):
        self._keyboard, its = pty.openpty()
        termios.tcsetwinsize(its, (rows, 100))
        environment = {**(env or os.environ), "TERM": "xterm", "NO_COLOR": "1"}
        for name in ("LINES", "COLUMNS"):
            environment.pop(name, None)
        command = [sys.executable, "-c", _TAKE_TERMINAL, *map(str, arguments)]
        self.process = subprocess.Popen(command, stdin=its, env=environment, cwd=cwd)
        os.close(its)
        self.screen, self._seen = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)
        assert b"Traceback" not in self.screen, self.screen.decode(errors="replace")

    def expect(self, text):
        """Returns what was shown since the last call, up to the end of `text`."""
        while (at := self.screen.find(text.encode(), self._seen)) < 0:
            assert self._read(), f"No {text!r} in:\n{self.screen[self._seen :]!r}"
        start, self._seen = self._seen, at + len(text.encode())
        return self.screen[start : self._seen].decode(errors="replace")

    def press(self, keys):
        if keys == CTRL_C:  # Python and less miss a signal that comes between a prompt and its read
            wait_until(self._is_asleep)
        os.write(self._keyboard, keys if isinstance(keys, bytes) else keys.encode())

    def answer(self, *exchanges):
        """Types each line once its prompt is there."""
        for prompt, line in exchanges:
            self.expect(prompt)
            self.press(f"{line}\n")

    def status(self):
        while self._read():
            pass
        return self.process.wait(_PATIENCE_SECONDS)

    def _is_asleep(self):
        """The program and its pager, which are one process group."""
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):  # a process can end meanwhile
                state, _, group, *_ = stat.read_bytes().rpartition(b") ")[2].split()
                if int(group) == self.process.pid and state not in b"SZ":
                    return False
        return True

    def _read(self):
        if not select.select([self._keyboard], [], [], _PATIENCE_SECONDS)[0]:
            return False
        try:
            more = os.read(self._keyboard, 65536)
        except OSError:  # the program has ended
            return False
        self.screen += more
        return bool(more)
