"""The index of feedback by its metadata. Change it with the feedback's session locked."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam

from sayso.inbox import bulk
from sayso.inbox.model import Fact
from sayso.inbox.schema import metadata_values
from sayso.log.values import MAX_ID_BYTES, from_json

MAX_KEYS = 32
MAX_KEY = 128  # characters. With the longest value, it still fits an entry of PostgreSQL's index.

_FORGET = metadata_values.delete().where(
    metadata_values.c.feedback_id.in_(bindparam("ids", expanding=True))
)


def label(value: Any) -> str | None:
    """A name that every database can store and index."""
    if not isinstance(value, str) or not value:
        return None
    return value[:MAX_ID_BYTES].replace("\0", "\ufffd")


def spelled(value: Fact) -> str:
    """A value as filters and groups know it: a string as it is, and the rest as JSON."""
    return value if isinstance(value, str) else json.dumps(value)


def add(connection: Connection, rows: Iterable[Mapping[str, Any]]) -> None:
    """Index new rows of `feedback`. An empty string counts as not stated."""
    values = [
        (row["id"], key, spelled(value), row["time"])
        for row in rows
        if row["metadata"]
        for key, value in from_json(row["metadata"]).items()
        if value != ""
    ]
    bulk.insert(connection, metadata_values, metadata_values.c.keys(), values)


def forget(connection: Connection, feedback_ids: Sequence[str]) -> None:
    for ids in bulk.chunks(feedback_ids):
        connection.execute(_FORGET, {"ids": ids})
