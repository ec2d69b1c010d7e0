"""What the journal says of one erasure: seqs, times and random or hashed ids, and no text."""

import secrets
import zlib
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator
from sqlalchemy import Connection

from sayso import clock
from sayso.errors import StorageError
from sayso.inbox.schema import erasures
from sayso.ranges import Ranges

_TURN = 0x5A751  # PostgreSQL's advisory locks are numbers

Kind = Literal[
    "revoked",  # the sender took back `seqs`
    "erased",  # the team erased or pruned `seqs`
    "withdrawn",  # the event at `seq` ended the rating `feedback`
    "edited",  # the event at `seq` replaced its `fields`
    "rater",  # the event at `seq`, made at `asked_at`, erased the rater with the mark `rater`
]
Field = Literal["note", "correction", "usage", "metadata"]
_Column = Literal[
    "erased_below",
    "revoked_at",
    "revocation_time",
    "revocation_received_at",
    "lost_through",
    "restored",
    "erased",
    "erased_asides",
    "contested",
]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    id: str
    kind: Kind
    time: int
    lifecycle: str
    session: int  # see `checksum`
    seqs: str = "[]"  # ranges
    columns: dict[_Column, int | bool | str | None] = {}  # that it set in the session's row
    feedback: str = ""
    seq: int = 0
    fields: list[Field] = []
    rater: str = ""
    asked_at: int = 0

    @field_validator("seqs")
    @classmethod
    def _is_ranges(cls, text: str) -> str:
        try:
            return Ranges.loads(text).dumps()
        except StorageError:
            raise ValueError("not ranges") from None


def checksum(row: Any) -> int:
    """Tells the rows of one lifecycle apart. The session's id could be a person's address."""
    return zlib.crc32(f"{row.format_version}:{row.session_id}".encode())


def new(row: Any, kind: Kind, **details: Any) -> Entry:
    """For the session with this row."""
    where = {"lifecycle": row.lifecycle_id, "session": checksum(row)}
    return Entry(id=secrets.token_hex(12), kind=kind, time=clock.now(), **where, **details)


def parse(line: str | bytes) -> Entry | None:
    try:
        return Entry.model_validate_json(line)
    except ValidationError:
        return None


def take_turn(connection: Connection) -> None:
    """Keeps entries in the order of their commits. Lock sessions before this, never after."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_TURN})").close()


def add(connection: Connection, entries: Sequence[Entry], *, waiting: Sequence[Entry] = ()) -> None:
    """Call in the transaction that erases. Those `waiting` are for sessions that are not here."""
    if entries:
        take_turn(connection)
        later = {entry.id for entry in waiting}
        rows = [
            {
                "id": entry.id,
                "entry": entry.model_dump_json(exclude_defaults=True),
                "waits_for": entry.lifecycle if entry.id in later else None,
            }
            for entry in entries
        ]
        connection.execute(erasures.insert(), rows)
