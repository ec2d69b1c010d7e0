"""The keyed digests of what a person took out of a session: omitted text and masked phrases."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from sqlalchemy import Connection, Text, bindparam, exists, literal_column, select

from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.storage.batched import Batched
from sayso.storage.prepared import Prepared
from sayso.storage.schema.consent import marks
from sayso.storage.upsert import upsert

Kind = Literal["omitted", "mask"]


class Mask(NamedTuple):
    digest: str
    missed: Ranges  # what may have left before the phrase was masked


_ours = marks.c.lifecycle_id == bindparam("lifecycle")
_ANY = Prepared(select(exists().select_from(marks)))
_DIGESTS = Prepared(select(marks.c.digest).where(_ours, marks.c.kind == bindparam("of")))
_MASKS = Batched(
    lambda given: select(*marks.c["lifecycle_id", "digest", "missed"]).where(
        marks.c.lifecycle_id == given.lifecycle, marks.c.kind == literal_column("'mask'")
    ),
    lifecycle=Text,
)
_ADD = upsert(marks, "digest")


def digests(connection: Connection, lifecycle_id: str, kind: Kind) -> set[str]:
    return {row[0] for row in _DIGESTS.all(connection, {"lifecycle": lifecycle_id, "of": kind})}


def masks(connection: Connection, lifecycle_ids: Iterable[str]) -> dict[str, set[Mask]]:
    """By lifecycle. Most have none, and are absent."""
    found: dict[str, set[Mask]] = {}
    if (_ANY.first(connection, {}) or [False])[0]:
        for lifecycle_id, digest, missed in _MASKS.rows(connection, [(i,) for i in lifecycle_ids]):
            found.setdefault(lifecycle_id, set()).add(Mask(digest, Ranges.loads(missed)))
    return found


def add(log: Log, kind: Kind, new: Collection[str], missed: Ranges) -> None:
    row = {"lifecycle_id": log.lifecycle_id, "kind": kind, "missed": missed.dumps()}
    if new:
        _ADD.run(log.connection, *(row | {"digest": digest} for digest in new))


def remove(log: Log) -> None:
    log.connection.execute(marks.delete().where(_ours), {"lifecycle": log.lifecycle_id})
