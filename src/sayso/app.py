"""`Sayso`: wires the database, the rules and the courier together."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Self

from sqlalchemy import URL

from sayso import runtime
from sayso.consent import holding
from sayso.consent.destination import destination_of
from sayso.consent.digests import Digester
from sayso.consent.policy import Policy
from sayso.consent.upgrade import catch_up
from sayso.delivery.courier import Courier
from sayso.delivery.queue import Queue
from sayso.delivery.status import SharingStatus, read_status
from sayso.destinations.outcomes import Transport
from sayso.errors import InvalidInput, InvalidSettings, StorageError
from sayso.host import FeedbackEvent, Host
from sayso.log.details import App
from sayso.otlp import wire
from sayso.outbound.records import RecordBuilder
from sayso.redaction import Redactor, Rule, load_rules
from sayso.session.collection import Sessions
from sayso.session.lender import History, Lender
from sayso.settings import Mode, Settings, Share
from sayso.storage.database import Database
from sayso.storage.gate import Gate
from sayso.storage.janitor import Janitor
from sayso.storage.schema import HOST
from sayso.subjects.calls import Subjects

if TYPE_CHECKING:
    from sayso.destinations.exporter import Exporter


class Sayso:
    """Conversations, their feedback, and the delivery of what people agreed to share.

    An argument left as None comes from its `SAYSO_*` variable, then from its default. Without an
    `endpoint`, or an `exporter` with its `destination` name, nothing can leave. With `history`, a
    function from a session's id to its messages, the app keeps the conversations and Sayso asks for
    one when it is needed. Thread-safe. Raises `InvalidSettings`.
    """

    def __init__(
        self,
        database: str | os.PathLike[str] | URL | None = None,
        *,
        endpoint: str | None = None,
        headers: Mapping[str, str] | str | None = None,
        exporter: "Exporter | None" = None,
        destination: str | None = None,
        mode: Mode | None = None,
        share: Share | None = None,
        max_note_bytes: int | None = None,
        redact: Iterable[Rule | str] | None = None,
        background: bool = True,
        service_name: str | None = None,
        service_version: str | None = None,
        grant_ttl: float | None = None,
        shutdown_timeout: float | None = None,
        history: History | None = None,
        history_timeout: float | None = None,
    ) -> None:
        _check_exporter(exporter, destination, endpoint)
        if history is not None and not callable(history):
            raise InvalidSettings("history must be a function from a session's id to its messages.")
        settings = Settings.load(
            database=database.render_as_string(False) if isinstance(database, URL) else database,
            endpoint=endpoint if exporter is None else "",
            headers=headers,
            mode=mode,
            share=share,
            max_note_bytes=max_note_bytes,
            redact=redact,
            service_name=service_name,
            service_version=service_version,
            grant_ttl=grant_ttl,
            shutdown_timeout=shutdown_timeout,
            history_timeout=history_timeout,
        )
        redactor = Redactor(load_rules(settings.redact))
        self._database = Database(settings.database, HOST)
        secret = self._database.meta["secret"]
        policy = Policy(
            settings.mode,
            destination_of(settings.endpoint, secret) if settings.endpoint else destination,
            settings.share,
            redactor.names,
            grant_ttl_ms=int(settings.grant_ttl * 1000),
        )
        self._shutdown_timeout = settings.shutdown_timeout
        self._has_exporter = exporter is not None
        digester = Digester(secret)
        catch_up(self._database, digester, policy)
        builder = RecordBuilder(redactor, secret)
        courier = None
        if policy.live_destination is not None:
            courier = Courier(
                self._database,
                Queue(policy.live_destination, policy.rule_names),
                builder,
                partial(_transport, settings, exporter, self._database.meta["id"]),
                background=background,
            )
        self._host = Host(
            Gate(self._database),
            Janitor(self._database, background=background),
            policy,
            builder,
            digester,
            courier,
            settings.max_note_bytes,
            App(settings.service_name, settings.service_version),
            history and Lender(history, settings.history_timeout, digester),
        )
        self._closing = threading.RLock()
        self.sessions = Sessions(self._host)
        self.subjects = Subjects(self._host)
        if courier is not None:
            courier.resume()
        runtime.running.add(self)

    def subscribe(self, callback: Callable[[FeedbackEvent], object]) -> Callable[[], None]:
        """Call `callback` after each feedback event that this object commits.

        A callback that raises undoes nothing. Returns a function that unsubscribes.
        """
        self._host.gate.check_open()
        token = object()
        self._host.subscribers[token] = callback

        def unsubscribe() -> None:
            self._host.subscribers.pop(token, None)

        return unsubscribe

    def status(self) -> SharingStatus:
        """What waits and why, and what was lost, over all sessions."""
        with self._host.gate.read() as connection:
            return read_status(connection, self._host.policy, None)

    def flush(self, timeout: float = 30) -> bool:
        """Send what is granted now, parked grants included, for up to `timeout` seconds.

        True when nothing for this endpoint still waits. It never makes or widens a grant.
        """
        self._host.gate.check_open()
        if not isinstance(timeout, int | float) or not timeout >= 0:
            raise InvalidInput("timeout must be a number of seconds, from zero up.")
        policy = self._host.policy
        if self._host.courier is not None:
            is_done = self._host.courier.flush(timeout)
            with suppress(StorageError):
                holding.release_unneeded(self._database)  # of grants that have expired
            self._host.janitor.scrub_if_quick()
            return is_done
        if policy.destination is None:
            return True
        with self._host.gate.read() as connection:
            return not Queue(policy.destination, policy.rule_names).has_waiting(connection)

    def close(self) -> None:
        """Refuse new calls, finish accepted ones, then deliver within `shutdown_timeout`.

        What is still unsent stays in the database for the next run.
        """
        self._close(self._shutdown_timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _close(self, timeout: float) -> None:
        with self._closing:
            for feeder in list(self._host.feeders):
                feeder.finish()
            if self not in runtime.running or not self._host.gate.close():
                return
            runtime.running.discard(self)
            try:
                if self._host.courier is not None:
                    self._host.courier.close(timeout)
                with suppress(StorageError):
                    holding.release_unneeded(self._database)
                self._host.janitor.close()
            finally:
                self._database.close()

    def _deliver_at_exit(self, spent: float) -> None:
        self._host.catch_up()
        if self._host.courier is not None:
            self._host.courier.deliver_last(max(0, self._shutdown_timeout - spent))

    def _close_at_exit(self, spent: float) -> None:
        self._close(max(0, self._shutdown_timeout - spent))

    def _reset_after_fork(self) -> None:
        self._closing = threading.RLock()
        self._host.gate.reset_after_fork()
        self._host.janitor.reset_after_fork()
        for feeder in self._host.feeders:
            feeder.reset_after_fork()
        if self._host.courier is not None:
            self._host.courier.reset_after_fork()
            # An exporter may not survive a fork, so a child uses it only once it has feedback.
            if not self._has_exporter:
                self._host.courier.keep_watch()


def host_of(sayso: Sayso) -> Host:
    """For the span processor, which records beside the public calls."""
    return sayso._host


def _check_exporter(exporter: object, destination: str | None, endpoint: str | None) -> None:
    if exporter is None:
        if destination is not None:
            raise InvalidSettings("destination names an exporter. For a URL, use endpoint.")
    elif endpoint:
        raise InvalidSettings("Give an endpoint or an exporter, not both.")
    elif not (isinstance(destination, str) and destination.strip() and destination.isprintable()):
        raise InvalidSettings("An exporter needs a stable name, such as destination='acme-otel'.")


def _transport(settings: Settings, exporter: "Exporter | None", user_id: str) -> Transport:
    """Imports as it builds, so that an app that sends nothing loads no network code."""
    resource: wire.Attributes = {
        wire.SERVICE_NAME: settings.service_name,
        wire.SERVICE_VERSION: settings.service_version,
        wire.USER_ID: user_id,
    }
    if exporter is not None:
        from sayso.destinations.exporter import ExporterTransport

        return ExporterTransport(exporter, resource)
    from sayso.destinations.http import HttpTransport

    assert settings.endpoint is not None
    try:
        return HttpTransport(settings.endpoint, settings.headers, resource)
    except Exception as error:  # its message could hold a credential
        raise InvalidSettings(
            f"The endpoint, or a CA variable, is unusable ({type(error).__name__})."
        ) from None
