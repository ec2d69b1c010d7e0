"""Reading and appending the rows of one session's log, inside the caller's transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select
from sqlalchemy.exc import IntegrityError

from sayso import clock
from sayso.errors import InvalidInput, SessionNotFound, StorageError
from sayso.log.drafts import Draft
from sayso.log.model import Event, Message, message_of
from sayso.log.values import MAX_SEQ, from_json
from sayso.storage.prepared import Prepared
from sayso.storage.schema.log import events, sessions

_this_session = sessions.c.lifecycle_id == bindparam("lifecycle")
_its_events = events.c.lifecycle_id == bindparam("lifecycle")
_head = select(sessions.c.next_seq).where(_this_session)
_READ_HEAD = Prepared(_head)
_LOCK_HEAD = Prepared(_head.with_for_update())
_UPDATE_SESSION = Prepared(sessions.update().where(_this_session))
_INSERT_EVENT = Prepared(events.insert())
_EVENTS = select(*events.c["seq", "type", "time", "data", "replaces_first", "replaces_last"]).where(
    _its_events
)
_PAGE_OF_EVENTS = (
    _EVENTS.where(events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
    .limit(bindparam("limit"))
)
_SEQ_OF_MESSAGE = Prepared(
    select(events.c.seq, events.c.rateable).where(
        _its_events, events.c.message_id == bindparam("message")
    )
)
_EVENTS_AT = _EVENTS.where(events.c.seq.in_(bindparam("seqs", expanding=True)))
_SEQS_A_QUERY = 5000


@dataclass
class Log:
    """A session's log within one transaction. Writing needs `Log.lock`.

    Append through `consent.recorder`, which has to know of every event but feedback.
    """

    connection: Connection
    lifecycle_id: str
    next_seq: int

    @classmethod
    def read(cls, connection: Connection, lifecycle_id: str) -> "Log":
        return cls._open(connection, lifecycle_id, _READ_HEAD)

    @classmethod
    def lock(cls, connection: Connection, lifecycle_id: str) -> "Log":
        """Make every other writer of this session wait until the transaction ends."""
        return cls._open(connection, lifecycle_id, _LOCK_HEAD)

    @classmethod
    def _open(cls, connection: Connection, lifecycle_id: str, statement: Prepared) -> "Log":
        head = statement.first(connection, {"lifecycle": lifecycle_id})
        if head is None:
            raise SessionNotFound("This session was deleted.")
        return cls(connection, lifecycle_id, *head)

    def append(self, drafts: Sequence[Draft]) -> list[Event]:
        """Append all of `drafts`, in order."""
        now = clock.now()
        rows = [self._next_row(draft, now) for draft in drafts]
        if rows:
            try:
                _INSERT_EVENT.run(self.connection, *rows)
            except IntegrityError as error:
                if "message_id" not in str(error.orig):
                    raise
                raise InvalidInput("The session already has a message with that id.") from None
            self.touch()
        return [
            Event(row["seq"], draft.type, row["time"], from_json(draft.data), draft.replaces)
            for row, draft in zip(rows, drafts, strict=True)
        ]

    def touch(self) -> None:
        """Save the head, and mark the session as in use."""
        head = {"next_seq": self.next_seq, "active_at": clock.now()}
        _UPDATE_SESSION.run(self.connection, {"lifecycle": self.lifecycle_id, **head})

    def events(self, after: int = -1, limit: int = MAX_SEQ) -> list[Event]:
        page = {"lifecycle": self.lifecycle_id, "after": after, "limit": limit}
        return [_event(row) for row in self.connection.execute(_PAGE_OF_EVENTS, page)]

    def messages_at(self, seqs: Sequence[int]) -> list[Message]:
        """The messages with these seqs, in the order given."""
        found: dict[int, Message] = {}
        for start in range(0, len(seqs), _SEQS_A_QUERY):
            some = {"lifecycle": self.lifecycle_id, "seqs": seqs[start : start + _SEQS_A_QUERY]}
            rows = self.connection.execute(_EVENTS_AT, some).all()
            found |= {row.seq: _message(row) for row in rows}
        if len(found) != len(seqs):
            raise StorageError("The database has lost events from a session's log.")
        return [found[seq] for seq in seqs]

    def find_message(self, message_id: str, *, rateable: bool = False) -> int | None:
        """The seq of the message with this id."""
        key = {"lifecycle": self.lifecycle_id, "message": message_id}
        row = _SEQ_OF_MESSAGE.first(self.connection, key)
        return row[0] if row and (row[1] or not rateable) else None

    def _next_row(self, draft: Draft, now: int) -> dict[str, Any]:
        seq = self.next_seq
        first, last = draft.replaces or (None, None)
        if last is not None and last >= seq:
            raise InvalidInput("replaces must name seqs that are already in the log.")
        self.next_seq += 1
        return {
            "lifecycle_id": self.lifecycle_id,
            "seq": seq,
            "type": draft.type,
            "time": now if draft.time is None else draft.time,
            "size": draft.size,
            "message_id": draft.message_id,
            "rateable": draft.rateable,
            "replaces_first": first,
            "replaces_last": last,
            "item_key": draft.item_key,
            "rater": draft.rater,
            "share": draft.share,
            "shares": draft.shares,
            "data": draft.data,
        }


def replaced_span(row: Row[Any]) -> tuple[int, int] | None:
    return None if row.replaces_first is None else (row.replaces_first, row.replaces_last)


def _event(row: Row[Any]) -> Event:
    return Event(row.seq, row.type, row.time, from_json(row.data), replaced_span(row))


def _message(row: Row[Any]) -> Message:
    try:
        return message_of(_event(row))
    except (AttributeError, KeyError, TypeError):
        raise StorageError("The database holds a corrupt message.") from None
