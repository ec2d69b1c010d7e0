"""A window on a session's messages, with what is not there marked in place."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, func

from sayso.errors import InvalidInput
from sayso.inbox.holdings import Holdings, below, erased_seqs
from sayso.inbox.model import Conversation, Gap, ReceivedMessage
from sayso.inbox.reading import catalog, placement, queue, stored
from sayso.inbox.reading.filtering import Conditions, is_current
from sayso.inbox.schema import feedback
from sayso.log.values import MAX_SEQ, check_seq
from sayso.ranges import Ranges

MAX_FEEDBACK = 10_000


def window(
    connection: Connection,
    row: Any,
    *,
    around: int | None,
    after: int | None,
    before: int | None,
    size: int,
) -> Conversation:
    if type(size) is not int or not 1 <= size <= stored.PAGE_ROWS:
        raise InvalidInput(f"A window holds 1 to {stored.PAGE_ROWS} messages.")
    if before is not None:
        pivot, rows_before = check_seq(before, "before"), size
    elif after is not None:
        pivot, rows_before = check_seq(after, "after", lowest=-1) + 1, 0
    else:
        pivot, rows_before = check_seq(around or 0, "around"), size // 2
    session = row.position
    shown = stored.message_page(connection, session, 0, pivot - 1, rows=rows_before, from_end=True)
    if before is None:
        shown += stored.message_page(connection, session, pivot, MAX_SEQ, rows=size - len(shown))
    # Each window runs up to the next one's first message, so every gap is in exactly one.
    first = shown[0].seq if shown else pivot
    last = shown[-1].seq if shown else pivot - 1
    has_earlier = stored.first_message_seq(connection, session, 0, first - 1) is not None
    following = stored.first_message_seq(connection, session, last + 1, MAX_SEQ)
    covered = (first if has_earlier else 0, MAX_SEQ if following is None else following - 1)

    placed = placement.read(connection, session, 0, MAX_SEQ)
    hidden = placement.hidden(placed, first, last)
    marked = [
        replace(
            message,
            replaces=placed[message.seq].replaces if message.seq in placed else None,
            inherited=message.seq < (row.seed_length or 0),
            hidden=message.seq in hidden,
        )
        for message in shown
    ]
    entries: list[ReceivedMessage | Gap] = [*marked, *_gaps(row, covered, shown)]
    entries.sort(key=lambda entry: entry.first if isinstance(entry, Gap) else entry.seq)
    place = func.coalesce(feedback.c.message_seq, feedback.c.seq)
    here = Conditions([is_current, feedback.c.session == session, place.between(*covered)])
    given = queue.rows_from(connection, here, None, older=False, limit=MAX_FEEDBACK)
    return Conversation(
        catalog.session_of(row),
        tuple(entries),
        tuple(sorted(map(queue.feedback_of, given), key=lambda item: item.seq)),
        earlier=first if has_earlier else None,
        later=None if following is None else last,
    )


def _gaps(row: Any, covered: tuple[int, int], shown: list[ReceivedMessage]) -> Iterator[Gap]:
    holdings = Holdings.of(row)
    erased = erased_seqs(row)
    known = Ranges([covered]) & (below(holdings.last + 1) | erased)
    missing = holdings.missing - erased
    yield from (Gap(*span, "erased") for span in known & erased)
    yield from (Gap(*span, "missing") for span in known & missing)
    yield from (Gap(*span, "not-shared") for span in known - holdings.received - missing - erased)
    other_stubs = holdings.stubs - Ranges.of(message.seq for message in shown)
    yield from (Gap(*span, "withheld") for span in known & other_stubs)
