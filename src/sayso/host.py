"""What the calls of one open `Sayso` have in common."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol

from sayso.consent import holding
from sayso.consent.digests import Digester
from sayso.consent.policy import Policy
from sayso.delivery.courier import Courier
from sayso.errors import HistoryChanged
from sayso.log import catalog
from sayso.log.catalog import Header
from sayso.log.details import App
from sayso.log.model import Event
from sayso.log.store import Log
from sayso.outbound.records import RecordBuilder
from sayso.storage.gate import Gate
from sayso.storage.janitor import Janitor

logger = logging.getLogger("sayso")

_LOOKS = 4


class _Overtaken(Exception):
    """Rolls back what a stale answer of `history` wrote."""


@dataclass(frozen=True, kw_only=True)
class FeedbackEvent(Event):
    """A committed feedback event, as subscribers get it: unredacted, with its session."""

    session_id: str
    lifecycle_id: str


class Lender(Protocol):
    """Asks an app for a conversation that it keeps in its own tables."""

    def ask(self, session_id: str) -> Callable[[Log], None]:
        """Call outside any transaction. Returns what brings the locked log up to date."""


class Feeder(Protocol):
    """Records in the background, as the span processor does, and so may be behind."""

    def catch_up(self, session_id: str | None) -> None:
        """Record what it holds of one session, or of all. Call outside any transaction."""

    def finish(self) -> None:
        """Record all that it holds, and take no more."""

    def reset_after_fork(self) -> None: ...


@dataclass
class Host:
    gate: Gate
    janitor: Janitor
    policy: Policy
    builder: RecordBuilder
    digester: Digester
    courier: Courier | None
    max_note_bytes: int
    app: App
    lender: Lender | None
    subscribers: dict[object, Callable[[FeedbackEvent], object]] = field(default_factory=dict)
    feeders: list[Feeder] = field(default_factory=list)

    def catch_up(self, session_id: str | None = None) -> None:
        """So that a call sees, and a deletion or a revocation takes, all that came before it."""
        for feeder in self.feeders:
            feeder.catch_up(session_id)

    @contextmanager
    def reading(self, header: Header) -> Iterator[Log]:
        self.catch_up(header.id)
        with self.gate.read() as connection:
            log = catalog.read_log(connection, header)
            log.app = self.app
            yield log

    @contextmanager
    def writing(
        self, header: Header, *, asks_app: bool = False, reaches_imports: bool = False
    ) -> Iterator[Log]:
        """With `asks_app`, the log first catches up with the app's `history`, if there is one.

        With `reaches_imports`, an imported session may go on to lock its copies.
        """
        self.catch_up(header.id)
        for _ in range(_LOOKS):
            look = self._look(header) if asks_app else None
            with suppress(_Overtaken), self.gate.write() as connection:
                if reaches_imports and catalog.is_imported(connection, header.lifecycle_id):
                    catalog.take_turn_with_imports(connection)
                log = catalog.lock_log(connection, header)
                log.app = self.app
                if look is not None:
                    look(log)
                yield log
                if log.borrows:
                    holding.settle(log)
                self.note_lender(log)
                return
        raise HistoryChanged("The conversation keeps changing. Try again.")

    def note_lender(self, log: Log) -> None:
        """So that a process without `history` knows of a chat behind a log that is still empty."""
        if self.lender is not None and not (log.next_seq or log.borrows):
            log.borrows = True
            log.touch()

    def _look(self, header: Header) -> Callable[[Log], None] | None:
        """Asks the app. What it gave counts only if nobody has recorded a newer state meanwhile."""
        if self.lender is None:
            return None
        with self.reading(header) as log:
            asked_at = log.next_seq
        catch_up = self.lender.ask(header.id)

        def look(log: Log) -> None:
            locked_at = log.next_seq
            catch_up(log)
            if asked_at != locked_at != log.next_seq:
                raise _Overtaken

        return look

    def looking(self, header: Header) -> AbstractContextManager[Log]:
        """The conversation as it is now, to read. With `history`, this stores its digests."""
        return self.writing(header, asks_app=True) if self.lender else self.reading(header)

    def announce(self, header: Header, event: Event) -> None:
        """Call once the event's transaction has committed."""
        self.wake_courier()
        for callback in list(self.subscribers.values()):
            try:
                callback(
                    FeedbackEvent(
                        **vars(event), session_id=header.id, lifecycle_id=header.lifecycle_id
                    )
                )
            except Exception as error:
                report_failed_subscriber(error)

    def wake_courier(self) -> None:
        if self.courier is not None:
            self.courier.wake()


def report_failed_subscriber(error: BaseException) -> None:
    # The exception's message could quote the feedback.
    logger.warning("A feedback subscriber raised %s.", type(error).__name__)
