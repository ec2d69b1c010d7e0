"""Waiting for the person at the terminal: a line, a choice, some lines of text, or a pager."""

import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from io import StringIO
from typing import Any, TypeVar

from rich.console import Console

from sayso.cli.terminal import printing_to, say

_Value = TypeVar("_Value")
_LESS_OPTIONS = "-R -K -PsThis is what would be sent. Space shows more, and q goes on$"

# Runs a wait in the thread that Ctrl-C reaches, for a dialog that runs in another.
foreground: ContextVar[Callable[[Callable[[], Any]], Any]] = ContextVar(
    "sayso_foreground", default=lambda wait: wait()
)


class Cancelled(Exception):
    """The person said no, pressed Ctrl-C, or has no more input."""


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C raises `Cancelled`, whatever the program or its event loop does with it otherwise."""
    is_main = threading.current_thread() is threading.main_thread()
    theirs = signal.getsignal(signal.SIGINT) if is_main else None
    try:
        if theirs is not None:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        yield
    except (KeyboardInterrupt, EOFError):
        say(stderr=True)
        raise Cancelled from None
    finally:
        if theirs is not None:
            signal.signal(signal.SIGINT, theirs)


def choose(question: str, answers: Mapping[str, _Value]) -> _Value:
    """The value of the answer that is typed. The answer "" is a bare Enter."""
    while (typed := read_line(question).strip().lower()) not in answers:
        say("That is none of the choices.", "yellow")
    return answers[typed]


def read_line(prompt: str) -> str:
    while True:
        with suppress(UnicodeError):
            line = _wait(lambda: _input(prompt))
            line.encode()  # undecodable bytes may also come as lone surrogates
            return line
        say("That is not valid text in this terminal's encoding. Type it again.", "yellow")


def read_text() -> str:
    """Up to an empty line. One within pasted text ends nothing, or the rest would answer for it."""
    lines: list[str] = []
    while (line := read_line("> ")).strip() or _is_more_typed():
        lines.append(line)
    return "\n".join(lines).strip()


def page(print_it: Callable[[], None]) -> None:
    """Show what `print_it` says, in a pager if it is longer than the screen."""
    screen = Console(stderr=True)
    command, is_our_less = _pager()
    if command and sys.stdin.isatty() and sys.stderr.isatty():
        text = StringIO()
        with printing_to(Console(file=text, force_terminal=is_our_less, highlight=False)):
            print_it()
        lines = text.getvalue().splitlines()
        rows = sum(len(line) // max(screen.width, 1) + 1 for line in lines)
        if rows >= screen.height and _wait(lambda: _run(command, text.getvalue(), is_our_less)):
            return
    print_it()


def _wait(wait: Callable[[], _Value]) -> _Value:
    def waiting() -> _Value:
        with interruptible():
            return wait()

    result: _Value = foreground.get()(waiting)
    return result


def _input(prompt: str) -> str:
    if sys.stdout.isatty() and sys.stderr.isatty():
        return input(prompt)  # so that readline, if the program has loaded it, knows the prompt
    print(prompt, end="", file=sys.stderr, flush=True)
    return input()


def _is_more_typed() -> bool:
    try:
        return sys.stdin.isatty() and bool(select.select([sys.stdin], [], [], 0)[0])
    except OSError:  # Windows can select only sockets
        return False


def _pager() -> tuple[list[str], bool]:
    if (chosen := os.environ.get("PAGER")) is not None:
        with suppress(ValueError):
            return shlex.split(chosen), False
    if os.environ.get("TERM") != "dumb" and shutil.which("less"):
        return ["less"], True
    return [], False


def _run(command: list[str], text: str, is_our_less: bool) -> bool:
    """False if the pager failed, and so the person may have seen nothing."""
    # The user's own options could cut long lines, or keep a copy of the text.
    environment = os.environ | ({"LESS": _LESS_OPTIONS} if is_our_less else {})
    try:
        pager = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, env=environment)
    except (OSError, ValueError):
        return False
    try:
        pager.communicate(text.encode(sys.stderr.encoding, "backslashreplace"))
    except KeyboardInterrupt:
        _outlast(pager)
        raise
    return pager.returncode == 0


def _outlast(pager: "subprocess.Popen[bytes]") -> None:
    """The terminal is the pager's until it has put it back as it was."""
    while pager.returncode is None:
        with suppress(KeyboardInterrupt):
            with suppress(OSError):
                assert pager.stdin is not None
                pager.stdin.close()
            pager.wait()
