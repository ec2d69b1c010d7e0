"""Read the stored events that are about to leave, a bounded number and size at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, Select, Text, func, select

from sayso.consent import marks
from sayso.consent.outline import is_prompt_whole
from sayso.errors import StorageError
from sayso.log import borrowed
from sayso.log.values import from_json
from sayso.ranges import Ranges
from sayso.storage.batched import Batched
from sayso.storage.schema.log import events, feedback_items

PAGE_RECORDS = 2048
PAGE_BYTES = 2 * 1024 * 1024
LOST_EVENTS = "The database has lost events from a session's log."


Lent = Mapping[int, Callable[[], str]]


class StoredEvent(NamedTuple):
    lifecycle_id: str
    seq: int
    type: str
    time: int
    data: str
    replaces_first: int | None
    replaces_last: int | None
    share: str | None
    shares: str | None
    item_key: str | None
    facts: str | None
    is_borrowed: bool | None
    message_id: str | None


@dataclass(slots=True)
class Page:
    """Stored events of one session, and what is true of their ratings right now."""

    rows: list[StoredEvent] = field(default_factory=list)
    current_puts: dict[str, int | None] = field(default_factory=dict)  # by item key
    latest_events: dict[str, int] = field(default_factory=dict)  # by item key
    whole_prompts: dict[int, bool] = field(default_factory=dict)  # by the seq of a put
    masks: set[marks.Mask] = field(default_factory=set)
    has_lost_events: bool = False


def _in_span(*names: str) -> Batched:
    def build(given: Any) -> Select[Any]:
        its_events = events.c.lifecycle_id == given.lifecycle
        in_span = events.c.seq.between(given.first, given.last)
        return select(*events.c[names]).where(its_events, in_span).order_by(events.c.seq)

    return Batched(build, lifecycle=Text, first=BigInteger, last=BigInteger)


def _item_state(given: Any) -> Select[Any]:
    current = select(feedback_items.c.event_seq).where(
        feedback_items.c.lifecycle_id == given.lifecycle, feedback_items.c.item_key == given.item
    )
    return select(
        current.correlate_except(feedback_items).scalar_subquery(), func.max(events.c.seq)
    ).where(events.c.lifecycle_id == given.lifecycle, events.c.item_key == given.item)


_SIZES = _in_span("lifecycle_id", "size")
_ROWS = _in_span(*StoredEvent._fields)
_ITEM_STATES = Batched(_item_state, lifecycle=Text, item=Text)
_lifecycle = itemgetter(0)
_is_borrowed = attrgetter("is_borrowed")


def read_page(connection: Connection, lifecycle_id: str, seqs: Ranges, lent: Lent) -> Page:
    """The lowest of `seqs`: at least one, and otherwise a bounded number and size."""
    page = read_pages(connection, {lifecycle_id: seqs}, lent).get(lifecycle_id, Page())
    if page.has_lost_events:
        raise StorageError(LOST_EVENTS)
    return page


def read_pages(
    connection: Connection, wanted: Mapping[str, Ranges], lent: Lent | None = None
) -> dict[str, Page]:
    """The same for many lifecycles, which share the bounds. Those that find no room are absent.

    Borrowed messages get their text from `lent`, or without that from what is held for grants.
    """
    fitting, pages = _fitting(connection, _within_count(wanted))
    for lifecycle_id, rows in groupby(_ROWS.rows(connection, _spans(fitting)), _lifecycle):
        page = pages[lifecycle_id]
        page.rows += map(StoredEvent._make, rows)
        if any(map(_is_borrowed, page.rows)):
            _fill_in(connection, page, lent)
    items = list(
        {
            (lifecycle_id, row.item_key)
            for lifecycle_id, page in pages.items()
            for row in page.rows
            if row.item_key is not None
        }
    )
    states = _ITEM_STATES.rows(connection, items)
    for (lifecycle_id, item_key), (current, latest) in zip(items, states, strict=True):
        pages[lifecycle_id].current_puts[item_key] = current
        pages[lifecycle_id].latest_events[item_key] = latest
    for lifecycle_id, masks in marks.masks(connection, pages).items():
        pages[lifecycle_id].masks = masks
    for page in pages.values():
        if page.current_puts:
            page.whole_prompts.update(_whole_prompts(connection, page))
    return pages


def current_puts(connection: Connection, items: list[tuple[str, str]]) -> Iterable[int | None]:
    """For each lifecycle and item key, the seq that logged the item's current version.

    None once it is private or withdrawn.
    """
    return (current for current, _ in _ITEM_STATES.rows(connection, items))


def _fill_in(connection: Connection, page: Page, lent: Lent | None) -> None:
    """A stand-in must never leave in place of its message."""
    first, last = page.rows[0], page.rows[-1]
    if lent is None:
        texts = borrowed.read(connection, first.lifecycle_id, first.seq, last.seq)
    else:
        texts = {row.seq: lent[row.seq]() for row in page.rows if row.seq in lent}
    if any(row.is_borrowed and row.seq not in texts for row in page.rows):
        page.rows, page.has_lost_events = [], True
    page.rows = [row._replace(data=texts[row.seq]) if row.is_borrowed else row for row in page.rows]


def _whole_prompts(connection: Connection, page: Page) -> Iterator[tuple[int, bool]]:
    """For each current rating whose `session` share has gaps: is what the model saw all there?"""
    for row in page.rows:
        if row.share != "session" or row.item_key is None or row.shares is None:
            continue
        if page.current_puts[row.item_key] != row.seq:
            continue
        with suppress(StorageError):  # building a corrupt row fails its own session alone
            shares = Ranges.loads(row.shares)
            if shares.count <= row.seq:
                message_id, _ = from_json(row.item_key)
                yield row.seq, is_prompt_whole(connection, row.lifecycle_id, message_id, shares)


def _within_count(wanted: Mapping[str, Ranges]) -> dict[str, Ranges]:
    taken, room = {}, PAGE_RECORDS
    for lifecycle_id, seqs in wanted.items():
        count = seqs.count
        if count <= room:
            taken[lifecycle_id] = seqs
            room -= count
        else:
            if not taken or count > PAGE_RECORDS:  # a short session is not cut to fill a request
                taken[lifecycle_id] = seqs.window(0, room)
            break
    return {lifecycle_id: seqs for lifecycle_id, seqs in taken.items() if seqs}


def _fitting(
    connection: Connection, wanted: dict[str, Ranges]
) -> tuple[dict[str, Ranges], dict[str, Page]]:
    """The seqs that fit in `PAGE_BYTES`, and an empty page for each session that has a turn."""
    sizes = {
        lifecycle_id: [row[1] for row in rows]
        for lifecycle_id, rows in groupby(_SIZES.rows(connection, _spans(wanted)), _lifecycle)
    }
    fitting: dict[str, Ranges] = {}
    pages: dict[str, Page] = {}
    room = PAGE_BYTES
    for lifecycle_id, seqs in wanted.items():
        its_sizes = sizes.get(lifecycle_id, [])
        if len(its_sizes) != seqs.count:
            pages[lifecycle_id] = Page(has_lost_events=True)
        elif (size := sum(its_sizes)) <= room:
            fitting[lifecycle_id], pages[lifecycle_id] = seqs, Page()
            room -= size
        else:
            if not fitting:
                count = sum((room := room - one) >= 0 for one in its_sizes)
                fitting[lifecycle_id], pages[lifecycle_id] = seqs.window(0, count or 1), Page()
            break
    return fitting, pages


def _spans(wanted: Mapping[str, Ranges]) -> list[tuple[str, int, int]]:
    return [(lifecycle_id, *span) for lifecycle_id, seqs in wanted.items() for span in seqs]
