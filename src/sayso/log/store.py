"""Reading and appending the rows of one session's log, inside the caller's transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select
from sqlalchemy.exc import IntegrityError

from sayso import clock
from sayso.errors import InvalidInput, SessionNotFound, StorageError
from sayso.log.drafts import Draft, hiding_draft
from sayso.log.model import Event, Message, message_of, visible
from sayso.log.values import MAX_SEQ, from_json
from sayso.storage.prepared import Prepared
from sayso.storage.schema.log import events, sessions

_this_session = sessions.c.lifecycle_id == bindparam("lifecycle")
_its_events = events.c.lifecycle_id == bindparam("lifecycle")
_head = select(*sessions.c["next_seq", "turn_seq", "resumed_at", "share_from"]).where(_this_session)
_READ_HEAD = Prepared(_head)
_LOCK_HEAD = Prepared(_head.with_for_update())
_UPDATE_SESSION = Prepared(sessions.update().where(_this_session))
_INSERT_EVENT = Prepared(events.insert())
_EVENTS = (
    select(*events.c["seq", "type", "time", "data", "replaces_first", "replaces_last"])
    .where(_its_events, events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
)
_PAGE_OF_EVENTS = _EVENTS.limit(bindparam("limit"))
_MESSAGE_EVENTS = _EVENTS.where(events.c.message_id.is_not(None))
_RATEABLE = Prepared(
    select(events.c.seq, events.c.turn_seq).where(
        _its_events, events.c.message_id == bindparam("message"), events.c.rateable
    )
)
_OTHER_TURNS = select(events.c.seq).where(
    _its_events,
    events.c.seq > bindparam("first"),
    events.c.seq <= bindparam("last"),
    events.c.turn_seq != bindparam("first"),
)
_TURN_AT = select(events.c.turn_seq).where(_its_events, events.c.seq == bindparam("at"))


@dataclass
class Log:
    """A session's log within one transaction. Writing needs `Log.lock`."""

    connection: Connection
    lifecycle_id: str
    next_seq: int
    turn_seq: int | None
    resumed_at: int | None
    share_from: int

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

    def clear(self) -> None:
        """Hide every message, and keep everything so far out of later shares."""
        if self.next_seq:
            hide_all = hiding_draft(0, self.next_seq - 1)
            self.share_from = self.next_seq + 1
            self.append([hide_all])

    def resume_turn(self, question_seq: int | None) -> None:
        """Let what follows answer an earlier question, the later ones having been taken back."""
        if question_seq != self.turn_seq:
            self.turn_seq, self.resumed_at = question_seq, self.next_seq
            self.touch()

    def touch(self) -> None:
        """Save the head, and mark the session as in use."""
        _UPDATE_SESSION.run(
            self.connection,
            {
                "lifecycle": self.lifecycle_id,
                "next_seq": self.next_seq,
                "turn_seq": self.turn_seq,
                "resumed_at": self.resumed_at,
                "share_from": self.share_from,
                "active_at": clock.now(),
            },
        )

    def events(self, after: int = -1, limit: int = MAX_SEQ) -> list[Event]:
        page = {"lifecycle": self.lifecycle_id, "after": after, "limit": limit}
        return [_event(row) for row in self.connection.execute(_PAGE_OF_EVENTS, page)]

    def all_messages(self, after: int = -1) -> list[Message]:
        """Every message event, hidden and empty ones too."""
        start = {"lifecycle": self.lifecycle_id, "after": after}
        try:
            return [message_of(_event(r)) for r in self.connection.execute(_MESSAGE_EVENTS, start)]
        except (AttributeError, KeyError, TypeError):
            raise StorageError("The database holds a corrupt message.") from None

    def messages(self) -> list[Message]:
        return visible(self.all_messages())

    def find_rateable(self, message_id: str) -> tuple[int, int] | None:
        """The seqs from the user message before a rateable message through the message itself."""
        key = {"lifecycle": self.lifecycle_id, "message": message_id}
        row = _RATEABLE.first(self.connection, key)
        if row is None:
            return None
        seq, turn_seq = row
        return seq if turn_seq is None else turn_seq, seq

    def turn_at(self, seq: int) -> int | None:
        """The seq of the latest user message up to `seq`."""
        turn: int | None = self.connection.scalar(
            _TURN_AT, {"lifecycle": self.lifecycle_id, "at": seq}
        )
        return turn

    def other_turns(self, first: int, last: int) -> Sequence[int]:
        """The seqs up to `last` of turns that were taken back, to answer `first` again."""
        if self.resumed_at is None or self.resumed_at <= first:
            return []
        span = {"lifecycle": self.lifecycle_id, "first": first, "last": min(last, self.resumed_at)}
        return self.connection.scalars(_OTHER_TURNS, span).all()

    def _next_row(self, draft: Draft, now: int) -> dict[str, Any]:
        seq = self.next_seq
        first, last = draft.replaces or (None, None)
        if last is not None and last >= seq:
            raise InvalidInput("replaces must name seqs that are already in the log.")
        self.next_seq += 1
        if draft.opens_turn:
            self.turn_seq = seq
        return {
            "lifecycle_id": self.lifecycle_id,
            "seq": seq,
            "type": draft.type,
            "time": now if draft.time is None else draft.time,
            "size": draft.size,
            "turn_seq": self.turn_seq,
            "message_id": draft.message_id,
            "rateable": draft.rateable,
            "replaces_first": first,
            "replaces_last": last,
            "item_key": draft.item_key,
            "shares": draft.shares,
            "data": draft.data,
        }


def replaced_span(row: Row[Any]) -> tuple[int, int] | None:
    return None if row.replaces_first is None else (row.replaces_first, row.replaces_last)


def _event(row: Row[Any]) -> Event:
    return Event(row.seq, row.type, row.time, from_json(row.data), replaced_span(row))
