"""What Sayso does when the process forks or exits. These are its only hooks."""

import atexit
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from typing import Protocol


class Connections(Protocol):
    """No connection may cross a fork. SQLite's copy in the child would trust locks that only the
    parent holds, and could lose commits when the parent closes."""

    def close_before_fork(self) -> None: ...

    def resume_in_parent(self) -> None: ...

    def resume_in_child(self) -> None: ...


class Running(Protocol):
    """An open `Sayso`. `spent` is the part of its shutdown timeout that has already gone."""

    def _deliver_at_exit(self, spent: float) -> None: ...

    def _close_at_exit(self, spent: float) -> None: ...

    def _reset_after_fork(self) -> None: ...


# Held strongly, so that an object that was dropped without `close()` still delivers at exit.
running: set[Running] = set()

_connections: "weakref.WeakSet[Connections]" = weakref.WeakSet()
_forking = threading.Lock()
_in_child: list[Callable[[], None]] = []
_after_exit_hooks: list[Callable[[], None]] = []
_watched_worker: int | None = None  # a process id
_spent_exiting = 0.0
_has_run_exit_hooks = False


def guard_from_forks(connections: Connections) -> None:
    with _forking:
        _connections.add(connections)


def after_fork(action: Callable[[], None]) -> None:
    """Run `action` in each child, before any of Sayso's threads starts there."""
    _in_child.append(action)


def after_last_exit_hook(action: Callable[[], None]) -> None:
    """Run `action` once no exit hook can need a daemon thread, and before any thread is ended."""
    _after_exit_hooks.append(action)


def is_call_to_stop(error: BaseException) -> bool:
    """Whether what came out of an app's code is Ctrl-C or an exit, and not that code's own fault.

    Signals reach only the main thread. Elsewhere a `sys.exit()` would just end the courier.
    """
    may_be_told = _has_run_exit_hooks or threading.current_thread() is threading.main_thread()
    return may_be_told and isinstance(error, KeyboardInterrupt | SystemExit)


def deliver_when_worker_ends() -> None:
    """A forked worker of `multiprocessing` runs no exit hook of its parent, only its finalizers.

    It starts by dropping those too, so this is called when it has feedback to deliver.
    """
    global _watched_worker
    if "multiprocessing.util" not in sys.modules or _watched_worker == os.getpid():
        return
    from multiprocessing import parent_process, util

    if parent_process() is not None:
        _watched_worker = os.getpid()
        util.Finalize(None, _deliver_all, exitpriority=0)


def _deliver_all() -> None:
    """Closes nothing, because the worker's other threads may still be at work."""
    global _spent_exiting
    start = time.monotonic()
    for sayso in list(running):
        sayso._deliver_at_exit(time.monotonic() - start)
    _spent_exiting = time.monotonic() - start


class _ExitHook:
    """CPython lets go of its exit hooks once all have run, and before it ends any thread."""

    _is_exiting = False  # hooks are also dropped unrun, as in a new multiprocessing worker

    def __call__(self) -> None:
        self._is_exiting = True
        start = time.monotonic() - _spent_exiting
        for sayso in list(running):
            sayso._close_at_exit(time.monotonic() - start)

    def __del__(self) -> None:
        global _has_run_exit_hooks
        if self._is_exiting:
            _has_run_exit_hooks = True
            for action in _after_exit_hooks:
                action()


def _before_fork() -> None:
    _forking.acquire()
    for connections in _connections:
        connections.close_before_fork()


def _after_fork_in_parent() -> None:
    for connections in _connections:
        connections.resume_in_parent()
    _forking.release()


def _after_fork_in_child() -> None:
    for connections in _connections:
        connections.resume_in_child()
    _forking.release()
    for action in _in_child:
        action()
    for sayso in running:
        sayso._reset_after_fork()


atexit.register(_ExitHook())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_after_fork_in_parent,
        after_in_child=_after_fork_in_child,
    )
