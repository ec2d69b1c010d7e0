"""Expiring leases, so that one courier at a time serves a session and a dead one is replaced."""

import os
import platform
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from sqlalchemy import ColumnElement, Connection, and_, bindparam, or_, select

from sayso import clock
from sayso.storage.schema.delivery import deliveries, grants

LEASE_MS = 10_000
RENEW_SECONDS = 2.5

_OWNER = re.compile(r"\w+ (?P<pid>\d{1,9}) (?P<machine>.*)")
_now = bindparam("now", type_=deliveries.c.lease_until.type)
# A lease that ends too far ahead was taken before the clock jumped back.
is_free: ColumnElement[bool] = or_(
    deliveries.c.lease_until <= _now, deliveries.c.lease_until > _now + 3 * LEASE_MS
)
this_delivery = and_(
    deliveries.c.lifecycle_id == bindparam("lifecycle"), deliveries.c.destination == bindparam("to")
)
grants_delivery = and_(
    deliveries.c.lifecycle_id == grants.c.lifecycle_id,
    deliveries.c.destination == grants.c.destination,
)
_TAKE = deliveries.update().where(this_delivery)
_IF_HELD = _TAKE.where(deliveries.c.lease_owner == bindparam("owner"))
_HELD = (
    select(deliveries.c.lifecycle_id, deliveries.c.lease_owner)
    .join(grants, grants_delivery)
    .where(grants.c.destination == bindparam("to"), deliveries.c.lease_owner.is_not(None))
    .distinct()
    .order_by(deliveries.c.lifecycle_id)
)


@dataclass(frozen=True)
class Lease:
    lifecycle_id: str
    destination: str
    owner: str

    @classmethod
    def take(cls, connection: Connection, lifecycle_id: str, destination: str) -> "Lease":
        """Call with the delivery's row locked."""
        lease = cls(lifecycle_id, destination, f"{uuid.uuid4().hex} {os.getpid()} {_machine()}")
        until = clock.now() + LEASE_MS
        connection.execute(_TAKE, {**lease.key, "lease_owner": lease.owner, "lease_until": until})
        return lease

    @property
    def key(self) -> dict[str, str]:
        return {"lifecycle": self.lifecycle_id, "to": self.destination}

    def renew(self, connection: Connection) -> None:
        until = clock.now() + LEASE_MS
        connection.execute(_IF_HELD, {**self.key, "owner": self.owner, "lease_until": until})

    def release(self, connection: Connection) -> None:
        free = {"lease_owner": None, "lease_until": 0}
        connection.execute(_IF_HELD, {**self.key, "owner": self.owner, **free})


def release_dead(connection: Connection, destination: str) -> None:
    """Free the leases of this machine's dead processes, so that a restart need not wait."""
    for lifecycle_id, owner in connection.execute(_HELD, {"to": destination}).all():
        holder = _OWNER.fullmatch(owner)
        if holder and holder["machine"] == _machine() and not _is_running(int(holder["pid"])):
            Lease(lifecycle_id, destination, owner).release(connection)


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
