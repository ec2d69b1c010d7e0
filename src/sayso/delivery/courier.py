"""The daemon threads that work through the queue. While nothing waits, one looks now and then."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from sayso import runtime
from sayso.consent import holding
from sayso.delivery.books import Books
from sayso.delivery.leases import RENEW_SECONDS, Lease, release_dead
from sayso.delivery.loading import Load, claim, own_failure
from sayso.delivery.queue import Queue
from sayso.delivery.shipment import Shipment
from sayso.delivery.sizes import Request, SizeLimit
from sayso.destinations.outcomes import Outcome, Transport
from sayso.errors import StorageError
from sayso.outbound.records import RecordBuilder
from sayso.storage.database import Database

_USUAL_WORKERS = 2  # one builds a request while the other waits for its answer
_MAX_WORKERS = 4  # so that a request that hangs holds up only its own sessions
_SLOW_SECONDS = 0.5
_POLL_SECONDS = 1.0  # for retries, and for other processes' grants
_IDLE_POLL_SECONDS = 5.0  # in a process that has had nothing to deliver so far
_GATHER_SECONDS = 0.02  # lets a burst of feedback share one request
# Between requests that were not full. A request for each rating would slow the ratings themselves,
# and pass the inbox's default limit of 600 requests a minute.
_REST_SECONDS = 0.11
_BUSY_REST_SECONDS = 0.4
_FLUSH_POLL_SECONDS = 0.05
_CLOSE_GRACE_SECONDS = 0.25

logger = logging.getLogger("sayso")


class Courier:
    def __init__(
        self,
        database: Database,
        queue: Queue,
        builder: RecordBuilder,
        connect: Callable[[], Transport],
        *,
        background: bool,
    ) -> None:
        self._database = database
        self._queue = queue
        self._books = Books(queue.destination, queue.rule_names)
        self._builder = builder
        self._connect = connect
        self._background = background
        self._stopped = False
        self.reset_after_fork()
        # Built here, so that a bad CA setting is raised and no thread has to import.
        self._transport: Transport | None = connect()

    def reset_after_fork(self) -> None:
        """Forget the parent's threads and sockets."""
        lock = threading.Lock()
        self._work = threading.Condition(lock)
        self._progress = threading.Condition(lock)
        self._connecting = threading.Lock()
        self._transport = None
        self._workers: set[threading.Thread] = set()
        self._leases: set[Lease] = set()
        self._slow: set[Lease] = set()
        self._hinted = False
        self._flushers = 0
        self._shipments = 0
        self._poll_seconds = _IDLE_POLL_SECONDS
        self._last_warning: str | None = None
        self._rest_until = 0.0

    def resume(self) -> None:
        """Take up an earlier run's grants, and from now on those that any process leaves."""
        if self._background and self._has_waiting():
            with self._database.write() as connection:
                release_dead(connection, self._queue.destination)
            self.wake()
        else:
            self.keep_watch()

    def keep_watch(self) -> None:
        with self._work:
            if self._may_send() and not self._workers:
                self._add_worker()

    def wake(self) -> None:
        """This process has something to deliver."""
        runtime.deliver_when_worker_ends()
        self._poll_seconds = _POLL_SECONDS
        if self._background:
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
                    self._ship_next(is_likely=True)
                with self._progress:
                    if self._shipments == seen:
                        self._progress.wait(min(remaining, _FLUSH_POLL_SECONDS))
        finally:
            with self._work:
                self._flushers -= 1

    def deliver_last(self, timeout: float) -> None:
        """Deliver for up to `timeout` seconds, however the network or the database behaves."""
        _run_within(timeout, self._last_flush)

    def close(self, timeout: float) -> None:
        """The same, and then stop."""
        _run_within(timeout, self._finish)
        self._stopped = True

    def _last_flush(self, timeout: float) -> None:
        with suppress(StorageError):
            self.flush(timeout, unpark=False)

    def _finish(self, timeout: float) -> None:
        self._last_flush(timeout)
        with self._work:
            self._stopped = True
            self._work.notify_all()
            self._progress.notify_all()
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
            most = min(_USUAL_WORKERS + len(self._slow), _MAX_WORKERS)
            if all_busy and len(self._workers) < most and self._may_send():
                self._add_worker()
            return bool(self._workers)

    def _add_worker(self) -> None:
        if worker := _start_thread(self._serve):
            self._workers.add(worker)

    def _serve(self) -> None:
        shipped = False
        while self._await_turn(shipped):
            with self._work:
                rest = self._rest_until - time.monotonic()
                self._progress.wait_for(lambda: self._flushers or self._stopped, rest)
                is_likely, self._hinted = shipped or self._hinted, False
            shipped = self._may_send() and self._ship_next(is_likely=is_likely)

    def _await_turn(self, has_just_shipped: bool) -> bool:
        """Wait for a reason to look at the queue. False if this worker should end instead."""
        with self._work:
            if (has_just_shipped or self._hinted) and self._may_send():
                return True
            another_is_free = len(self._workers) - len(self._leases) > 1
            if another_is_free or self._stopped or not self._background:
                self._workers.remove(threading.current_thread())
                return False
            self._work.wait(self._poll_seconds)
        if not (self._flushers or self._stopped):
            time.sleep(_GATHER_SECONDS)
        return True

    def _ship_next(self, *, is_likely: bool = False) -> bool:
        """False if nothing was due. A look that will hardly find anything takes no lock."""
        try:
            if not is_likely:
                with self._database.read() as connection:
                    if not self._queue.has_ready(connection):
                        return False
            with self._database.write() as connection:
                if (load := claim(connection, self._queue, self._books)) is None:
                    return False
                limit = SizeLimit(self._database, connection, self._queue.destination)
            self._ship(load, Shipment(self._database, self._books, load, limit, self._send))
        except Exception as error:  # whatever happens, the thread must live
            self._warn(own_failure(error).reason)
            return False
        return True

    def _ship(self, load: Load, shipment: Shipment) -> None:
        finished = threading.Event()
        with self._work:
            self._leases.add(load.lease)
            self._poll_seconds = _POLL_SECONDS
            if not load.is_full:
                rest = _BUSY_REST_SECONDS if load.grants > 2 else _REST_SECONDS
                self._rest_until = time.monotonic() + rest
        try:
            _start_thread(lambda: self._keep(load.lease, finished))
            self._call_worker()
            shipment.run(self._builder, self._may_send)
            holding.release_unneeded(self._database, load.ledgers)
            self._last_warning = None
        except Exception as error:
            self._warn(own_failure(error).reason)
            shipment.put_off(own_failure(error))
        finally:
            finished.set()
            with self._progress:
                self._leases.discard(load.lease)
                self._shipments += 1
                self._progress.notify_all()

    def _warn(self, reason: str) -> None:
        if reason != self._last_warning and not self._stopped:
            self._last_warning = reason
            logger.warning("Delivery will be tried again: %s", reason)

    def _keep(self, lease: Lease, finished: threading.Event) -> None:
        if finished.wait(_SLOW_SECONDS):
            return
        self._slow.add(lease)
        self._call_worker()
        while not finished.wait(RENEW_SECONDS):
            with suppress(StorageError), self._database.write() as connection:
                lease.renew(connection)
        self._slow.discard(lease)

    def _send(self, request: Request) -> Outcome:
        with self._connecting:
            if self._transport is None:
                self._transport = self._connect()
            transport = self._transport
        return transport.send(request)


def _start_thread(target: Callable[[], None]) -> threading.Thread | None:
    thread = threading.Thread(target=target, name="sayso-courier", daemon=True)
    try:
        thread.start()
    except RuntimeError:  # some Python releases start no thread during exit
        return None
    return thread


def _run_within(timeout: float, work: Callable[[float], None]) -> None:
    if thread := _start_thread(lambda: work(timeout)):
        thread.join(timeout + _CLOSE_GRACE_SECONDS)
    else:
        work(timeout)
