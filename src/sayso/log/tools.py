"""The event that holds the definitions of the tools that a model was offered.

It follows the first answer that had them, and each answer that had them names its seq.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, select, text

from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.storage.prepared import Prepared
from sayso.storage.schema.log import HOLDS_TOOLS, events

TOOLS = "tools/offered"  # {answerSeq, tools}, or {answerSeq, digest} where the app keeps the text

Tools = Sequence[Mapping[str, Any]]  # each {name, description?, parameters?}

_BETWEEN = Prepared(
    select(events.c.seq).where(
        events.c.lifecycle_id == bindparam("lifecycle"),
        events.c.seq.between(bindparam("first"), bindparam("last")),
        text(HOLDS_TOOLS),
    )
)


def is_for(answer_seq: int, event_type: str, data: Any) -> bool:
    """A fork can end between an answer and its tools, and then has another event at that seq."""
    first = data.get("answerSeq") if event_type == TOOLS and isinstance(data, dict) else None
    return type(first) is int and first <= answer_seq


def around(log: Log, seqs: Ranges) -> Ranges:
    """The events of this type from the first of `seqs` to the last."""
    if seqs.hull is None:
        return seqs
    first, last = seqs.hull
    span = {"lifecycle": log.lifecycle_id, "first": first, "last": last}
    return Ranges.of(row[0] for row in _BETWEEN.all(log.connection, span))
