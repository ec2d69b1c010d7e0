"""What the model saw before a message, read in pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, bindparam, select

from sayso.inbox.export import tools
from sayso.inbox.model import ReceivedMessage, Span
from sayso.inbox.reading import placement, stored
from sayso.inbox.schema import events, feedback, sessions
from sayso.log.model import REVOKE, is_empty
from sayso.ranges import Ranges
from sayso.storage.database import Database

_TYPE = select(events.c.type).where(
    events.c.session == bindparam("session"), events.c.seq == bindparam("seq")
)
_STILL_THERE = (
    select(*sessions.c["revocation_received_at", "lost_through"])
    .join_from(feedback, sessions, feedback.c.session == sessions.c.position)
    .where(feedback.c.id == bindparam("id"), feedback.c.seq == bindparam("seq"))
    .where(feedback.c.kind.is_not(None))
)


@dataclass
class Context:
    """The messages before a rated answer or a remark. Trust `whole` only after `messages()`."""

    session: int
    spans: list[Span]  # in the order in which the model saw them
    answer: ReceivedMessage | None
    whole: bool
    tools: list[dict[str, Any]] | None = None

    def messages(self, database: Database) -> Iterator[ReceivedMessage]:
        for first, last in self.spans:
            for message in stored.walk_messages(database, self.session, first, last):
                if message.withheld:
                    self.whole = False
                elif not is_empty(message.parts):
                    yield self._with_summary_as_text(message) if message.replaces else message

    def _with_summary_as_text(self, message: ReceivedMessage) -> ReceivedMessage:
        """The chat form has no part for a provider's summary, which stands for what it replaced."""
        parts = []
        for part in message.parts:
            if part["type"] != "compaction":
                parts.append(part)
            elif part.get("content") and isinstance(part["content"], str):
                parts.append({"type": "text", "content": part["content"]})
            else:
                self.whole = False  # only its provider can read it
        return replace(message, parts=parts)


def context_of(connection: Connection, row: Any) -> Context:
    """`row` is a row of the queue."""
    context = _messages_before(connection, row)
    if context.answer:
        context.tools, are_known = tools.offered_for(connection, row, context.answer)
        context.whole &= are_known
    return context


def exchange_of(connection: Connection, row: Any, context: Context) -> Context:
    """For a `turn` share: what it holds itself, which is `whole` if all of that is here."""
    shares = Ranges.loads(row.shares)
    if context.answer is None or context.answer.seq not in shares:
        return replace(context, whole=False)
    spans = _within(_seen(connection, row.session, shares.flat()[0], context.answer.seq), shares)
    is_here = not shares - Ranges.loads(row.received) - Ranges.loads(row.erased_asides)
    return replace(context, spans=spans, whole=is_here and row.prompt != "mixed")


def is_unbroken(exchange: Iterable[ReceivedMessage]) -> bool:
    """Whether it has its question, and a result for each call and a call for each result.

    A share has gaps for many reasons, so only this shows that the person left one of those out.
    """
    unanswered = 0
    for at, message in enumerate(exchange):
        if at == 0 and message.role != "user":
            return False
        calls = [p for p in message.parts if p["type"] == "tool_call" and not p.get("server")]
        results = [p for p in message.parts if p["type"] == "tool_call_response"]
        if message.role == "tool":
            unanswered -= len(results) or 1
        else:  # a message can hold the results of its own calls
            answered = [result.get("id") for result in results]
            unanswered += sum(call.get("id") not in answered for call in calls)
    return unanswered == 0


def _messages_before(connection: Connection, row: Any) -> Context:
    session, seq = row.session, row.message_seq
    shares = Ranges.loads(row.shares)
    shared_from = min((first for first, _ in shares), default=row.seq)
    if row.kind == "remark":
        return Context(session, _seen(connection, session, shared_from, row.seq), None, False)
    if not (answer := stored.message_at(connection, session, seq)):
        return Context(session, [], None, False)
    received, asides = Ranges.loads(row.received), Ranges.loads(row.erased_asides)
    if row.prompt == "whole" and seq in shares:
        # What lies in its gaps was not in the prompt, even where another share has brought it.
        spans = _within(_seen(connection, session, shared_from, seq), shares)
    else:
        spans = _seen(connection, session, _start_of_chat(connection, row, shared_from), seq)
    if not (absent := Ranges(spans) - received - asides):
        return Context(session, spans, answer, row.prompt != "mixed")
    # Across a gap, earlier messages may belong to a chat that was cleared since.
    start = shared_from if shared_from <= seq else absent.flat()[-1] + 1
    return Context(session, _seen(connection, session, start, seq), answer, False)


def is_unchanged(connection: Connection, row: Any) -> bool:
    """False if it was edited, withdrawn or erased while its context was being read."""
    erasures = connection.execute(_STILL_THERE, {"id": row.id, "seq": row.seq}).first()
    return bool(erasures == (row.revocation_received_at, row.lost_through))


def _start_of_chat(connection: Connection, row: Any, shared_from: int) -> int:
    """Where the prompt starts if the sender has not said that its share holds all of it.

    A sender that says nothing either way, as the first release did, begins a whole session's share
    above 0 only after a clear, when the model saw nothing earlier, or at a revocation, when it did.
    """
    was_cleared = (
        row.prompt is None
        and row.share == "session"
        and 0 < shared_from <= row.message_seq
        and connection.scalar(_TYPE, {"session": row.session, "seq": shared_from}) != REVOKE
    )
    return shared_from if was_cleared else 0


def _within(spans: list[Span], seqs: Ranges) -> list[Span]:
    """The parts of `spans` that are among `seqs`, in the same order."""
    outside = Ranges(spans) - seqs
    return [part for span in spans for part in Ranges([span]) - outside]


def _seen(connection: Connection, session: int, start: int, end: int) -> list[Span]:
    return placement.seen(placement.read(connection, session, start, end - 1), start, end)
