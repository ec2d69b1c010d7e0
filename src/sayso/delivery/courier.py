"""The threads that work through the queue. They are daemons, started only when there is work."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from sayso.delivery.leases import RENEW_SECONDS, Lease, release_dead
from sayso.delivery.queue import Queue
from sayso.delivery.shipment import Shipment
from sayso.errors import StorageError
from sayso.otlp import wire
from sayso.outbound.records import RecordBuilder
from sayso.storage.database import Database

_MAX_WORKERS = 4  # so that a request that hangs holds up only its own session
_POLL_SECONDS = 1.0  # for retries, and for other processes' grants
_GATHER_SECONDS = 0.02  # lets a burst of feedback share one request
_BURST_REST_SECONDS = 0.1
_FLUSH_POLL_SECONDS = 0.05
_CLOSE_GRACE_SECONDS = 0.25

logger = logging.getLogger("sayso")


class Courier:
    def __init__(
        self,
        database: Database,
        queue: Queue,
        builder: RecordBuilder,
        connect: Callable[[], wire.Transport],
        *,
        background: bool,
    ) -> None:
        self._database = database
        self._queue = queue
        self._builder = builder
        self._connect = connect
        self._background = background
        self._stopped = False
        self.reset_after_fork()
        # Built here, so that a bad proxy or CA setting is raised and no thread has to import.
        self._transport: wire.Transport | None = connect()

    def reset_after_fork(self) -> None:
        """Forget the parent's threads and sockets. The next feedback or flush starts new ones."""
        lock = threading.Lock()
        self._work = threading.Condition(lock)
        self._progress = threading.Condition(lock)
        self._connecting = threading.Lock()
        self._transport = None
        self._workers: set[threading.Thread] = set()
        self._leases: set[Lease] = set()
        self._hinted = False
        self._flushers = 0
        self._shipments = 0
        self._last_session: str | None = None
        self._has_new_feedback = False
        self._rest_until = 0.0

    def resume(self) -> None:
        """Take up an earlier run's grants, if it left any."""
        if self._background and self._has_waiting():
            with self._database.write() as connection:
                release_dead(connection, self._queue.destination)
            self.wake()

    def wake(self) -> None:
        if self._background:
            self._has_new_feedback = True
            self._call_worker()

    def flush(self, timeout: float, *, unpark: bool = True) -> bool:
        """Deliver now. Returns early when what still waits cannot leave in time."""
        deadline = time.monotonic() + timeout
        if not self._has_waiting():
            return True
        if timeout <= 0:
            return False
        with self._database.write() as connection:
            self._queue.hurry(connection, unpark=unpark)
        with self._work:
            self._flushers += 1
            self._progress.notify_all()
        try:
            while True:
                seen = self._shipments
                remaining = deadline - time.monotonic()
                with self._database.read() as connection:
                    outlook = self._queue.outlook(connection, remaining)
                if outlook != "open" or remaining <= 0 or self._stopped:
                    return outlook == "done"
                if not self._call_worker():
                    self._ship_next()
                with self._progress:
                    if self._shipments == seen:
                        self._progress.wait(min(remaining, _FLUSH_POLL_SECONDS))
        finally:
            with self._work:
                self._flushers -= 1

    def close(self, timeout: float) -> None:
        """Deliver for up to `timeout` seconds, however the network or the database behaves."""
        if closer := _start_thread(lambda: self._finish(timeout)):
            closer.join(timeout + _CLOSE_GRACE_SECONDS)
        else:
            self._finish(timeout)
        self._stopped = True

    def _finish(self, timeout: float) -> None:
        with suppress(StorageError):
            self.flush(timeout, unpark=False)
        with self._work:
            self._stopped = True
            self._work.notify_all()
            in_flight, workers = list(self._leases), list(self._workers)
        for lease in in_flight:
            with suppress(StorageError), self._database.write() as connection:
                lease.release(connection)
        with self._connecting:
            if self._transport is not None:
                self._transport.close()
        if not in_flight:
            for worker in workers:
                worker.join(_CLOSE_GRACE_SECONDS)

    def _has_waiting(self) -> bool:
        with self._database.read() as connection:
            return self._queue.has_waiting(connection)

    def _may_send(self) -> bool:
        return not self._stopped and (self._background or self._flushers > 0)

    def _call_worker(self) -> bool:
        """Have a free worker look at the queue. False if there is no worker at all."""
        with self._work:
            self._hinted = True
            self._work.notify()
            all_busy = len(self._workers) <= len(self._leases)
            wanted = all_busy and len(self._workers) < _MAX_WORKERS and self._may_send()
            if wanted and (worker := _start_thread(self._serve)):
                self._workers.add(worker)
            return bool(self._workers)

    def _serve(self) -> None:
        while True:
            with self._work:
                rest = self._rest_until - time.monotonic()
                self._progress.wait_for(lambda: self._flushers or self._stopped, rest)
                self._hinted = False
            shipped = self._may_send() and self._ship_next()
            with self._work:
                if not (shipped or self._hinted) or not self._may_send():
                    another_is_free = len(self._workers) - len(self._leases) > 1
                    if another_is_free or self._stopped or not self._background:
                        self._workers.remove(threading.current_thread())
                        return
                    self._work.wait(_POLL_SECONDS)
            if not (shipped or self._flushers or self._stopped):
                time.sleep(_GATHER_SECONDS)

    def _ship_next(self) -> bool:
        try:
            with self._database.write() as connection:
                lease = self._queue.claim(connection)
            if lease is not None:
                self._ship(lease)
        except Exception as error:  # whatever happens, the thread must live
            logger.warning("Delivery will be tried again: %s", _reason(error))
            return False
        return lease is not None

    def _ship(self, lease: Lease) -> None:
        shipment = Shipment(
            self._database, lease, self._builder, self._queue.rule_names, self._send, self._may_send
        )
        finished = threading.Event()
        with self._work:
            self._leases.add(lease)
        try:
            _start_thread(lambda: self._keep(lease, finished))
            self._call_worker()
            shipment.run()
        except Exception as error:
            if not self._stopped:
                logger.warning("Delivery will be tried again: %s", _reason(error))
            shipment.fail(_reason(error))
        finally:
            finished.set()
            with self._progress:
                self._leases.discard(lease)
                self._shipments += 1
                self._rest_in_a_burst(lease.lifecycle_id)
                self._progress.notify_all()

    def _rest_in_a_burst(self, lifecycle_id: str) -> None:
        """A request for each rating of one busy session would slow the ratings themselves.

        The queue is first come, first served, so a session that comes twice has no other behind it.
        """
        if self._has_new_feedback and lifecycle_id == self._last_session:
            self._rest_until = time.monotonic() + _BURST_REST_SECONDS
        self._last_session, self._has_new_feedback = lifecycle_id, False

    def _keep(self, lease: Lease, finished: threading.Event) -> None:
        while not finished.wait(RENEW_SECONDS):
            with suppress(StorageError), self._database.write() as connection:
                lease.renew(connection)

    def _send(self, origin: wire.Origin, records: list[wire.WireRecord]) -> wire.Answer:
        with self._connecting:
            if self._transport is None:
                self._transport = self._connect()
            transport = self._transport
        return transport.send(origin, records)


def _start_thread(target: Callable[[], None]) -> threading.Thread | None:
    thread = threading.Thread(target=target, name="sayso-courier", daemon=True)
    try:
        thread.start()
    except RuntimeError:  # some Python releases start no thread during exit
        return None
    return thread


def _reason(error: Exception) -> str:
    """Other exceptions' messages could quote a conversation, so only their class is named."""
    return (
        str(error) if isinstance(error, StorageError) else f"sending raised {type(error).__name__}"
    )
