"""How large a request is, how to make it smaller, and what size a destination is known to take."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select

from sayso import clock
from sayso.destinations.outcomes import TooLarge, Unfit
from sayso.otlp import wire
from sayso.outbound.records import utf8_length
from sayso.storage.database import Database
from sayso.storage.schema.delivery import size_limits

MAX_REQUEST_BYTES = 4 * 1024 * 1024 - 16 * 1024  # less the resource
STUB_ABOVE_BYTES = 64 * 1024  # a smaller record is never taken to be refused for its size
_ENVELOPE_BYTES = 400  # a record's attribute names, numbers and framing
_SMALLEST_GUESS_BYTES = 32 * 1024
_REMEMBERED_MS = 10 * 60 * 1000  # and then a limit that was raised is noticed

_this_limit = size_limits.c.destination == bindparam("to")
_READ = select(*size_limits.c["max_bytes", "learned_at"]).where(_this_limit)
_FORGET = size_limits.delete().where(_this_limit)

Request = list[wire.Parcel]


def size_of(request: Sequence[wire.Parcel]) -> int:
    """Never less than the bytes that the records take before compression."""
    size = 0
    for origin, records in request:
        ids = origin.session_id + (origin.parent_id or "")
        size += len(records) * (_ENVELOPE_BYTES + utf8_length(ids))
        for _, event_type, _, body, _, extra in records:
            size += utf8_length(body) + 4 * len(event_type)
            if extra:
                size += 2 * utf8_length(str(extra))
    return size


def halves(request: Request) -> list[Request]:
    """Sessions are parted before the records of one are. A lone record has no halves."""
    if half := len(request) // 2:
        return [request[:half], request[half:]]
    [(origin, records)] = request
    if half := len(records) // 2:
        return [[wire.Parcel(origin, part)] for part in (records[:half], records[half:])]
    return []


class SizeLimit:
    """Kept in the database, so that neither a retry nor another process has to learn it again."""

    def __init__(self, database: Database, connection: Connection, destination: str) -> None:
        self._database = database
        self._destination = destination
        known = connection.execute(_READ, {"to": destination}).first()
        is_fresh = known is not None and 0 <= clock.now() - known.learned_at < _REMEMBERED_MS
        self.max_bytes: int = known.max_bytes if known and is_fresh else MAX_REQUEST_BYTES

    def learn(self, refused_bytes: int, refusal: Unfit) -> None:
        if refused_bytes < _SMALLEST_GUESS_BYTES and not isinstance(refusal, TooLarge):
            return
        self.max_bytes = refused_bytes * 3 // 5  # its halves are seldom quite even
        values = {"max_bytes": self.max_bytes, "learned_at": clock.now()}
        insert = self._database.insert(size_limits).values(destination=self._destination, **values)
        with self._database.write() as connection:
            connection.execute(
                insert.on_conflict_do_update(index_elements=["destination"], set_=values)
            )

    def forget(self) -> None:
        """One record was at fault, so the refusals that led to it say nothing about size."""
        if self.max_bytes < MAX_REQUEST_BYTES:
            self.max_bytes = MAX_REQUEST_BYTES
            with self._database.write() as connection:
                connection.execute(_FORGET, {"to": self._destination})
