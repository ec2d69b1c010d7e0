"""Keep daemon threads out of RE2 while the process exits.

Older Pythons, 3.11 among them, end a daemon thread where it next asks for the GIL. Inside RE2's C++
binding that aborts the whole process.
"""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from sayso import runtime

_Argument = TypeVar("_Argument")
_Result = TypeVar("_Result")

_inside: set[threading.Thread] = set()
_left_behind: set[threading.Thread] = set()


def unless_exiting(call: Callable[[_Argument], _Result], argument: _Argument) -> _Result:
    """Make one native call, which an exit waits for. Ends a thread that the exit left behind."""
    thread = threading.current_thread()
    try:
        # Each side writes its set before it reads the other's, so neither needs a lock.
        _inside.add(thread)
        if thread in _left_behind:
            raise SystemExit  # for anything else the record would be withheld
        return call(argument)
    finally:
        _inside.discard(thread)


def _wait_for_daemons() -> None:
    daemons = {thread for thread in threading.enumerate() if thread.daemon}
    _left_behind.update(daemons - {threading.current_thread()})
    while _inside & _left_behind:
        time.sleep(0.001)


runtime.after_last_exit_hook(_wait_for_daemons)
