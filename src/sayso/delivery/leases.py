"""Expiring leases, so that one courier at a time serves a session and a dead one is replaced."""

import os
import platform
import re
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Connection, Text, and_, bindparam, or_, select

from sayso import clock
from sayso.storage.batched import Batched
from sayso.storage.schema.delivery import deliveries, grants

LEASE_MS = 10_000
RENEW_SECONDS = 2.5

_OWNER = re.compile(r"\w+ (?P<pid>\d{1,9}) (?P<machine>.*)")
_now = bindparam("now", type_=deliveries.c.lease_until.type)
# A lease that ends too far ahead was taken before the clock jumped back.
is_free: ColumnElement[bool] = or_(
    deliveries.c.lease_until <= _now, deliveries.c.lease_until > _now + 3 * LEASE_MS
)
grants_delivery = and_(
    deliveries.c.lifecycle_id == grants.c.lifecycle_id,
    deliveries.c.destination == grants.c.destination,
)


def this_delivery(given: Any) -> ColumnElement[bool]:
    return and_(deliveries.c.lifecycle_id == given.lifecycle, deliveries.c.destination == given.to)


_LOCK_IF_HELD = Batched(
    lambda given: (
        select(deliveries.c.lifecycle_id)
        .where(this_delivery(given), deliveries.c.lease_owner == given.owner)
        .with_for_update()
    ),
    lifecycle=Text,
    to=Text,
    owner=Text,
)
_SET = Batched(
    lambda given: (
        deliveries.update()
        .where(this_delivery(given))
        .values(lease_owner=given.owner, lease_until=given.until)
    ),
    lifecycle=Text,
    to=Text,
    owner=Text,
    until=BigInteger,
)
_HELD = (
    select(deliveries.c.lifecycle_id, deliveries.c.lease_owner)
    .join(grants, grants_delivery)
    .where(grants.c.destination == bindparam("to"), deliveries.c.lease_owner.is_not(None))
    .distinct()
    .order_by(deliveries.c.lifecycle_id)
)


def _new_owner() -> str:
    return f"{uuid.uuid4().hex} {os.getpid()} {_machine()}"


@dataclass(eq=False)
class Lease:
    """One courier's hold on the sessions of one shipment."""

    destination: str
    owner: str = field(default_factory=_new_owner)
    sessions: frozenset[str] = frozenset()  # lifecycle ids

    def take(self, connection: Connection, lifecycle_ids: Iterable[str]) -> None:
        """Call with the deliveries' rows locked."""
        self.sessions = frozenset(lifecycle_ids)
        self._set(connection, self.sessions, self.owner, clock.now() + LEASE_MS)

    def renew(self, connection: Connection) -> None:
        self._set(connection, self._still_held(connection), self.owner, clock.now() + LEASE_MS)

    def release(self, connection: Connection) -> None:
        self._set(connection, self._still_held(connection), None, 0)

    def _still_held(self, connection: Connection) -> list[str]:
        keys = [(one, self.destination, self.owner) for one in sorted(self.sessions)]
        return [row[0] for row in _LOCK_IF_HELD.rows(connection, keys)]

    def _set(
        self, connection: Connection, lifecycle_ids: Iterable[str], owner: str | None, until: int
    ) -> None:
        _SET.run(connection, [(one, self.destination, owner, until) for one in lifecycle_ids])


def release_dead(connection: Connection, destination: str) -> None:
    """Free the leases of this machine's dead processes, so that a restart need not wait."""
    for lifecycle_id, owner in connection.execute(_HELD, {"to": destination}).all():
        holder = _OWNER.fullmatch(owner)
        if holder and holder["machine"] == _machine() and not _is_running(int(holder["pid"])):
            Lease(destination, owner, frozenset([lifecycle_id])).release(connection)


@cache
def _machine() -> str:
    """Names the set of processes whose ids mean the same as ours."""
    namespace = ""
    with suppress(OSError):
        namespace = os.readlink("/proc/self/ns/pid")
    return f"{platform.node()}{namespace}"


def _is_running(pid: int) -> bool:
    if os.name != "posix":  # elsewhere, signal 0 is not a harmless probe
        return True
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
