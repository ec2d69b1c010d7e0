"""`Sayso(history=...)`: asking the app for a conversation when it is needed."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any

from sayso.consent.digests import Digester
from sayso.consent.recorder import recording
from sayso.errors import HistoryFailed, InvalidInput
from sayso.formats.turn import Turn
from sayso.log.store import Log
from sayso.session.history import read_history
from sayso.session.sync import borrow

History = Callable[[str], Iterable[Any] | Awaitable[Iterable[Any]]]

# An async function may use connections that belong to its app's loop, so it has to run there.
callers_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("sayso_loop", default=None)


@dataclass(frozen=True)
class Lender:
    history: History
    timeout: float
    digester: Digester

    def ask(self, session_id: str) -> Callable[[Log], None]:
        """Call outside any transaction. Returns what brings the locked log up to date."""
        items = self._fetch(session_id)

        def catch_up(log: Log) -> None:
            try:
                with recording(log, self.digester) as recorder:
                    borrow(recorder, self.digester, session_id, items)
            except InvalidInput as error:
                raise _unreadable(error) from None

        return catch_up

    def _fetch(self, session_id: str) -> list[list[Turn]]:
        """In a thread of its own, which is the only way to stop waiting for a call that hangs."""
        result: Future[list[list[Turn]]] = Future()

        def call() -> None:
            try:
                result.set_result(self._read(session_id))
            except BaseException as error:
                result.set_exception(error)

        context = copy_context()
        threading.Thread(target=context.run, args=[call], name="sayso-history", daemon=True).start()
        try:
            error = result.exception(self.timeout)
        except TimeoutError:
            raise HistoryFailed(f"`history` gave no answer in {self.timeout:g} seconds.") from None
        if isinstance(error, InvalidInput):
            raise _unreadable(error) from None
        if error is not None:  # its message could quote the conversation
            raise HistoryFailed(f"`history` raised {type(error).__name__}.") from error
        return result.result()

    def _read(self, session_id: str) -> list[list[Turn]]:
        given = self.history(session_id)
        if inspect.isawaitable(given):
            waiting, loop = _within(given, self.timeout), callers_loop.get()
            if loop is None or loop.is_closed():
                return read_history(asyncio.run(waiting))
            return read_history(asyncio.run_coroutine_threadsafe(waiting, loop).result())
        return read_history(given)


def _unreadable(error: InvalidInput) -> HistoryFailed:
    return HistoryFailed(f"`history` gave what Sayso cannot read. {error}")


async def _within(messages: Awaitable[Iterable[Any]], seconds: float) -> Iterable[Any]:
    """The caller has given up a moment earlier. This only keeps the task from staying."""
    return await asyncio.wait_for(messages, seconds + 1)
