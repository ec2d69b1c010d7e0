"""An order in which `load_dataset("json", ...)` can read the rows.

It infers the columns from a file's first 10 MiB, and fails on a key or a type that first comes
later. So a larger file is read twice, and a small row of each late shape is moved forward.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import NamedTuple

from sayso.inbox.export.rows import Row, Rows
from sayso.inbox.export.shapes import Shape
from sayso.inbox.export.skips import Skip
from sayso.inbox.reading.filtering import Conditions
from sayso.inbox.schema import feedback

WINDOW_BYTES = 10 * 1024 * 1024
HEAD_BYTES = 3 * 1024 * 1024  # these go out in order, before the rest has been seen
_CANDIDATES = 200


class _Candidate(NamedTuple):
    size: int
    ids: tuple[str, ...]
    shape: Shape


def loadable(
    make: Callable[[Conditions], Rows], conditions: Conditions
) -> Iterator[Row | Skip | None]:
    """Every row and skip once. None says that rows are being looked through."""
    given: set[tuple[str, ...]] = set()
    head, natural, size = Shape(), Shape(), 0
    candidates: list[_Candidate] = []
    skips, needs_moving = 0, False
    for row in make(conditions):
        if isinstance(row, Row):
            shape = row.shape()
            needs_moving |= natural.widen(shape) and size >= WINDOW_BYTES
            size += row.size()
            if size <= HEAD_BYTES:
                head.widen(shape)
                given.add(row.ids)
            else:
                candidates.append(_Candidate(row.size(), row.ids, shape))
                if len(candidates) > _CANDIDATES:
                    candidates = _smallest_with_news(candidates, head)
        else:
            skips += size <= HEAD_BYTES
        yield row if size <= HEAD_BYTES else None
    if size <= HEAD_BYTES:
        return

    for candidate in _smallest_with_news(candidates, head) if needs_moving else ():
        for row in make(conditions.also(feedback.c.id.in_(candidate.ids))):
            if isinstance(row, Row) and row.ids == candidate.ids:
                given.add(row.ids)
                yield row
    for row in make(conditions):
        if not isinstance(row, Row) and skips:
            skips -= 1
        elif not (isinstance(row, Row) and row.ids in given):
            yield row


def _smallest_with_news(candidates: list[_Candidate], known: Shape) -> list[_Candidate]:
    known = deepcopy(known)
    return [c for c in sorted(candidates, key=lambda c: c.size) if known.widen(c.shape)]
