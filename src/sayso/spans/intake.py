"""Takes the spans that a processor has queued, and writes them: in a thread, or before a call."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sayso import runtime
from sayso.errors import Closed, StorageError
from sayso.host import Host
from sayso.spans.steps import Step
from sayso.spans.waiting import Batch, Loss, Waiting
from sayso.spans.writing import Options, write

logger = logging.getLogger("sayso")

_PAUSE_SECONDS = 0.05  # between rounds, so that a trace is mostly written in one piece
_YIELD_SECONDS = 0.001  # between sessions, so that a backlog does not starve the app's own writes
_TICK_SECONDS = 0.5  # while anything is held
_RETRY_SECONDS = 2.0


class Intake:
    """`queued` takes the steps that have come since it was last called. Never raises."""

    def __init__(
        self,
        host: Host,
        queued: Callable[[], Iterator[Step]],
        options: Options,
        empty_queue: Callable[[], None],
    ) -> None:
        self._empty_queue = empty_queue
        self._host = host
        self._queued = queued
        self._options = options
        self.is_finished = False
        self.reset_after_fork()

    def reset_after_fork(self) -> None:
        """What the parent holds is the parent's to write."""
        self._empty_queue()
        self.is_awake = False  # whether the thread will look at the queue without being told
        self.busy: set[int] = set()  # the threads in here, whose own spans would make more work
        self.unreadable = 0
        self._waiting = Waiting()
        self._state = threading.Condition()
        self._writing: set[str] = set()  # sessions
        self._bell = threading.Event()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_failing = False

    @property
    def dropped(self) -> Counter[Loss]:
        with self._state:
            return self._waiting.dropped.copy()

    def wake(self) -> None:
        self.is_awake = True
        self._bell.set()
        # Never released, so that only one caller starts the thread, and no other waits.
        if self._thread is None and self._starting.acquire(blocking=False):
            self._thread = threading.Thread(target=self._run, name="sayso-spans", daemon=True)
            with suppress(RuntimeError):  # some Python releases start no thread during exit
                self._thread.start()
            runtime.deliver_when_worker_ends()

    def catch_up(self, session_id: str | None) -> None:
        self._write(session_id)

    def flush(self, timeout: float | None = None) -> bool:
        """Write all that has ended, and give up on finished traces that have no place."""
        deadline = None if timeout is None else time.monotonic() + timeout
        is_done = self._write(None, deadline=deadline)
        if is_done:
            with self._state:
                self._waiting.drop_unplaced()
        return is_done

    def finish(self) -> None:
        if self.is_finished or self._is_interrupted():
            return
        self.is_finished = True
        self._write(None)
        with self._state:
            self._waiting.clear("failed")
        self._bell.set()

    def _run(self) -> None:
        while not self.is_finished:
            self._bell.wait(_TICK_SECONDS if self._waiting else None)
            time.sleep(_RETRY_SECONDS if self._is_failing else _PAUSE_SECONDS)
            self._bell.clear()
            self.is_awake = False
            if not self.is_finished:
                self._write(None, due_at=time.monotonic())

    def _write(
        self, session_id: str | None, *, due_at: float | None = None, deadline: float | None = None
    ) -> bool:
        """True if nothing that could be written is left."""
        if self._is_interrupted():
            return False
        self.busy.add(thread := threading.get_ident())
        try:
            with self._state:
                self._sort()
                self._waiting.look_for_names()
                sessions = [session_id] if session_id else self._waiting.sessions(due_at)
            is_done = all(self._write_session(name, due_at, deadline) for name in sessions)
            if due_at is not None:
                with self._state:
                    self._waiting.expire(due_at)
            return is_done
        except Exception as error:
            _report(error)
            return False
        finally:
            self.busy.discard(thread)

    def _is_interrupted(self) -> bool:
        """A signal handler must not wait for a lock that its own thread holds."""
        return threading.get_ident() in self.busy or self._host.gate.has_this_thread()

    def _sort(self) -> None:
        now = time.monotonic()
        for step in self._queued():
            self._waiting.add(step, now)
        self._waiting.make_room()

    def _write_session(self, name: str, due_at: float | None, deadline: float | None) -> bool:
        with self._turn_of(name, deadline) as has_turn:
            if not has_turn:
                return False
            with self._state:
                self._sort()  # so that the queue is emptied however many sessions wait
                batches = self._waiting.take(name, due_at)
            for batch in batches:
                if (deadline is not None and time.monotonic() > deadline) or not self._try(batch):
                    return False
        if due_at is not None:
            time.sleep(_YIELD_SECONDS)
        return True

    @contextmanager
    def _turn_of(self, name: str, deadline: float | None) -> Iterator[bool]:
        """One thread writes a session at a time. A rating waits for no other session."""
        timeout = None if deadline is None else deadline - time.monotonic()
        with self._state:
            if has_turn := self._state.wait_for(lambda: name not in self._writing, timeout):
                self._writing.add(name)
        try:
            yield has_turn
        finally:
            if has_turn:
                with self._state:
                    self._writing.discard(name)
                    self._state.notify_all()

    def _try(self, batch: Batch) -> bool:
        """False if the database fails. The batch then stays where it is, for another try."""
        loss: Loss | None = None
        try:
            outcome, unreadable = write(self._host, batch, self._options)
        except StorageError as error:
            if not self._is_failing:
                _report(error)
            self._is_failing = True
            return False
        except Exception as error:
            outcome, unreadable = "written", 0
            loss = "closed" if isinstance(error, Closed) else "failed"
            _report(error)
        self._is_failing = False
        with self._state:
            if batch.trace.has_news:
                self.unreadable += unreadable
            if outcome in ("written", "deleted"):
                self._waiting.settle(batch, "deleted" if outcome == "deleted" else loss)
            else:
                now = time.monotonic()
                again = now + max(_RETRY_SECONDS, now - batch.trace.touched)
                self._waiting.put_back(batch, again if outcome == "awaited" else None)
        return True


def _report(error: BaseException) -> None:
    # Its message and traceback could quote the conversation.
    logger.warning("Sayso could not store some spans (%s).", type(error).__name__)
