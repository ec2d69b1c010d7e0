"""`AsyncSayso`: the same calls with `await`. Each runs its synchronous twin in a thread."""

import asyncio
import functools
import inspect
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future
from itertools import islice
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from sayso.app import Sayso
from sayso.feedback.calls import Feedback
from sayso.host import FeedbackEvent, report_failed_subscriber
from sayso.outbound.preview import Preview
from sayso.session.collection import Sessions
from sayso.session.handle import Session, SessionFields
from sayso.session.lender import callers_loop
from sayso.session.sharing import Sharing
from sayso.subjects.calls import Subjects

_P = ParamSpec("_P")
_R = TypeVar("_R")
_W = TypeVar("_W")
_LIST_PAGE = 500


def _converted(
    method: Callable[Concatenate[Any, _P], _R], convert: Callable[[_R], _W]
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, _W]]:
    async def delegate(self: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> _W:
        callers_loop.set(asyncio.get_running_loop())
        return await asyncio.to_thread(lambda: convert(method(self._sync, *args, **kwargs)))

    functools.update_wrapper(delegate, method)
    return delegate


def _threaded(
    method: Callable[Concatenate[Any, _P], _R],
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, _R]]:
    return _converted(method, lambda result: result)


def _constructor(
    build: Callable[_P, Sayso],
) -> Callable[Concatenate["AsyncSayso", _P], None]:
    def __init__(self: "AsyncSayso", /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        self._sync = build(*args, **kwargs)
        self.sessions = AsyncSessions(self._sync.sessions)
        self.subjects = AsyncSubjects(self._sync.subjects)

    functools.update_wrapper(__init__, Sayso.__init__)
    return __init__


def _with_totals(preview: Preview) -> Preview:
    _ = preview.size_bytes  # read now, off the event loop
    return preview


def _session(session: Session) -> "AsyncSession":
    return AsyncSession(session)


class AsyncFeedback:
    def __init__(self, feedback: Feedback) -> None:
        self._sync = feedback

    put = _threaded(Feedback.put)
    delete = _threaded(Feedback.delete)
    record = _threaded(Feedback.record)
    command = _threaded(Feedback.command)
    get = _threaded(Feedback.get)
    list = _threaded(Feedback.list)


class AsyncSharing:
    def __init__(self, sharing: Sharing) -> None:
        self._sync = sharing

    preview = _converted(Sharing.preview, _with_totals)
    describe = _threaded(Sharing.describe)
    policy = _threaded(Sharing.policy)
    status = _threaded(Sharing.status)
    receipts = _threaded(Sharing.receipts)
    resend = _threaded(Sharing.resend)
    revoke = _threaded(Sharing.revoke)


class AsyncSession(SessionFields):
    """`Session`, with `await`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session._header)
        self._sync = session
        self.feedback = AsyncFeedback(session.feedback)
        self.sharing = AsyncSharing(session.sharing)

    add_message = _threaded(Session.add_message)
    append = _threaded(Session.append)
    extend = _threaded(Session.extend)
    sync = _threaded(Session.sync)
    to_openai = _threaded(Session.to_openai)
    clear = _threaded(Session.clear)
    delete_message = _threaded(Session.delete_message)
    update = _threaded(Session.update)
    events = _threaded(Session.events)
    messages = _threaded(Session.messages)
    metadata = _threaded(Session.metadata)
    message_ids = _threaded(Session.message_ids)
    fork = _converted(Session.fork, _session)


class Listing(Generic[_R]):
    """Use `async for` to read a page at a time, or `await` for a list of all."""

    def __init__(self, items: Iterator[_R]) -> None:
        self._items = items

    async def __aiter__(self) -> AsyncIterator[_R]:
        while page := await asyncio.to_thread(lambda: list(islice(self._items, _LIST_PAGE))):
            for item in page:
                yield item

    def __await__(self) -> Generator[Any, None, list[_R]]:
        return asyncio.to_thread(lambda: list(self._items)).__await__()


class SessionListing(Listing[AsyncSession]):
    def __init__(self, sessions: Iterator[Session]) -> None:
        super().__init__(map(AsyncSession, sessions))


class AsyncSessions:
    def __init__(self, sessions: Sessions) -> None:
        self._sync = sessions

    create = _converted(Sessions.create, _session)
    get = _converted(Sessions.get, _session)
    get_or_create = _converted(Sessions.get_or_create, _session)
    delete = _threaded(Sessions.delete)
    revoke = _threaded(Sessions.revoke)
    receipts = _threaded(Sessions.receipts)
    shared_id = _threaded(Sessions.shared_id)
    prune = _threaded(Sessions.prune)

    def list(self) -> SessionListing:
        """Every session, oldest first."""
        return SessionListing(self._sync.list())


class AsyncSubjects:
    def __init__(self, subjects: Subjects) -> None:
        self._sync = subjects

    erase = _threaded(Subjects.erase)

    def export(self, name: str) -> Listing[str]:
        """All that the host holds of this person, as JSON Lines."""
        return Listing(self._sync.export(name))


class AsyncSayso:
    """`Sayso`, with `await`. The constructor takes the same arguments and opens the database."""

    _sync: Sayso
    sessions: AsyncSessions
    subjects: AsyncSubjects

    __init__ = _constructor(Sayso)
    status = _threaded(Sayso.status)
    flush = _threaded(Sayso.flush)
    close = _threaded(Sayso.close)

    def subscribe(self, callback: Callable[[FeedbackEvent], object]) -> Callable[[], None]:
        """As `Sayso.subscribe`. A coroutine function runs on the loop that subscribed it."""
        if not inspect.iscoroutinefunction(callback):
            return self._sync.subscribe(callback)
        loop = asyncio.get_running_loop()

        def report(outcome: Future[Any]) -> None:
            if not outcome.cancelled() and (error := outcome.exception()):
                report_failed_subscriber(error)

        return self._sync.subscribe(
            lambda event: asyncio.run_coroutine_threadsafe(callback(event), loop).add_done_callback(
                report
            )
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()


def sync_of(sayso: AsyncSayso) -> Sayso:
    return sayso._sync
