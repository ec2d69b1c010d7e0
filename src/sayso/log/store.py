"""Reading and appending the rows of one session's log, inside the caller's transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, func, select
from sqlalchemy.exc import IntegrityError

from sayso import clock
from sayso.errors import InvalidInput, SessionNotFound, StorageError
from sayso.log.details import App, Metadata, stamped
from sayso.log.drafts import Draft
from sayso.log.model import Event, Message, message_of
from sayso.log.values import MAX_SEQ, from_json, to_json
from sayso.storage.prepared import Prepared
from sayso.storage.schema.log import events, own_ids, sessions

_this_session = sessions.c.lifecycle_id == bindparam("lifecycle")
_its_events = events.c.lifecycle_id == bindparam("lifecycle")
_head = select(*sessions.c["next_seq", "metadata", "borrows"]).where(_this_session)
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
_its_names = own_ids.c.lifecycle_id == bindparam("lifecycle")
_named = select(func.max(own_ids.c.seq)).where(_its_names, own_ids.c.own_id == bindparam("message"))
_with_id = select(events.c.seq).where(_its_events, events.c.message_id == bindparam("message"))
_its_name = select(func.max(own_ids.c.own_id)).where(_its_names, own_ids.c.seq == events.c.seq)
_MESSAGE = Prepared(
    select(*events.c["seq", "message_id", "rateable"], _its_name.scalar_subquery(), events.c.facts)
    .where(_its_events)
    .where(
        events.c.seq
        == func.coalesce(_named.scalar_subquery(), _with_id.correlate(None).scalar_subquery())
    )
)
_FACTS = Prepared(select(events.c.facts).where(_its_events, events.c.seq == bindparam("at")))
_EVENTS_AT = _EVENTS.where(events.c.seq.in_(bindparam("seqs", expanding=True)))
_SEQS_A_QUERY = 5000


class Found(NamedTuple):
    """A message, by Sayso's id or the app's."""

    seq: int
    id: str
    is_rateable: bool
    own_id: str | None
    stored_facts: str | None


@dataclass
class Log:
    """A session's log within one transaction. Writing needs `Log.lock`.

    Append through `consent.recorder`, which has to know of every event but feedback.
    """

    connection: Connection
    lifecycle_id: str
    next_seq: int
    stored_metadata: str | None = None
    borrows: bool = False  # whether the app keeps the text, and messages are stand-ins for it
    app: App | None = None  # the one whose answers these are; an import has none
    lent: dict[int, Callable[[], str]] = field(default_factory=dict)  # stand-ins' real data
    time: int | None = None  # when what is appended happened, if that was not just now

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
        now = clock.now() if self.time is None else self.time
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

    @property
    def metadata(self) -> Metadata:
        return from_json(self.stored_metadata) if self.stored_metadata else {}

    def set_metadata(self, metadata: Metadata) -> None:
        self.stored_metadata = to_json(metadata)[0] if metadata else None
        row = {"lifecycle": self.lifecycle_id, "metadata": self.stored_metadata}
        _UPDATE_SESSION.run(self.connection, row)

    def touch(self) -> None:
        """Save the head, and mark the session as in use."""
        head = {"next_seq": self.next_seq, "borrows": bool(self.borrows), "active_at": clock.now()}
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

    def find_message(self, message_id: str) -> Found | None:
        """An app's own id means the latest message that had it."""
        key = {"lifecycle": self.lifecycle_id, "message": message_id}
        row = _MESSAGE.first(self.connection, key)
        if row is None:
            return None
        found = Found(*row)
        return found if found.id == message_id else found._replace(own_id=message_id)

    def seq_of(self, message_id: str | None) -> int | None:
        found = None if message_id is None else self.find_message(message_id)
        return found.seq if found else None

    def facts_at(self, seq: int) -> dict[str, Any]:
        row = _FACTS.first(self.connection, {"lifecycle": self.lifecycle_id, "at": seq})
        return dict(from_json(row[0])) if row and row[0] else {}

    def _next_row(self, draft: Draft, now: int) -> dict[str, Any]:
        seq = self.next_seq
        first, last = draft.replaces or (None, None)
        if last is not None and last >= seq:
            raise InvalidInput("replaces must name seqs that are already in the log.")
        self.next_seq += 1
        self.borrows = self.borrows or draft.stand_in is not None
        facts = draft.facts
        if facts is not None and self.app is not None:
            facts = stamped(facts, self.app, self.metadata)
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
            "facts": to_json(facts)[0] if facts else None,
            "is_borrowed": draft.stand_in is not None or None,
            "data": draft.stand_in or draft.data,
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
