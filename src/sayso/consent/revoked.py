"""The digests of revoked text, by which it is known when it returns."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam, exists, false, func, literal, select

from sayso.consent import outline
from sayso.consent.digests import is_distinctive
from sayso.log.store import Log
from sayso.storage.prepared import Prepared
from sayso.storage.schema import consent as tables
from sayso.storage.schema.consent import revoked
from sayso.storage.schema.log import imports
from sayso.storage.upsert import upsert

_DIGESTS_A_QUERY = 5000
_DORMANT = "deleted "  # before a lifecycle id: its digests count only once it is revoked
_MARKED = "marked "  # and these only show a copy of a session that has omissions or masks

_ours = revoked.c.lifecycle_id == bindparam("lifecycle")
_is_given = revoked.c.digest.in_(bindparam("digests", expanding=True))
_ANY = Prepared(select(exists().select_from(revoked)))
_ADD = upsert(revoked, "shows_kinship")
_KNOW = upsert(revoked, "digest")
_AMONG = select(revoked.c.digest).where(_ours, _is_given)
_is_marked = revoked.c.lifecycle_id.startswith(_MARKED)
_ELSEWHERE = select(revoked).where(
    ~_ours, _is_given, ~revoked.c.lifecycle_id.startswith(_DORMANT), ~_is_marked
)
_OF_MARKED = select(revoked).where(_is_given, _is_marked)
_COUNT = select(func.count()).where(_ours, revoked.c.shows_kinship)
_IMPORTED = (
    select(tables.outline.c.lifecycle_id, tables.outline.c.digests)
    .join(imports, imports.c.lifecycle_id == tables.outline.c.lifecycle_id)
    .execution_options(yield_per=5000)
)


def remember(log: Log, first: int, origin: str | None, *, into: Log | None = None) -> None:
    """Note all that the session said from a seq on. A system prompt is many conversations' own."""
    into = into or log
    for page in outline.pages(log, first):
        know(into, (d for e in page if e.kind == "context" for d in e.digests.split()))
        _add(into, _ADD, (d for e in page if e.kind != "context" for d in e.digests.split()), True)
    _add(into, _ADD, [origin] if origin else [], True)


def set_aside(log: Log, origin: str | None) -> None:
    """For a session that is about to be deleted, and may be revoked and imported again later."""
    remember(log, 0, origin, into=replace(log, lifecycle_id=_DORMANT + log.lifecycle_id))


def note_as_marked(log: Log, origin: str | None) -> None:
    """Let later copies of this conversation find the session, and with it what was taken out."""
    remember(log, 0, origin, into=_as_marked(log))


def marked_with_origin(log: Log, origin: str | None) -> list[str]:
    """The lifecycles in which something was taken out of a conversation of this id."""
    rows = _find(log, _OF_MARKED, [origin] if origin else [])
    return [row.lifecycle_id.removeprefix(_MARKED) for row in rows]


def marked_kin(log: Log, origin: str | None) -> list[str]:
    """The other copies of this imported conversation of which something was taken out."""
    kin = (other.removeprefix(_MARKED) for other in _kin(log, origin, _OF_MARKED))
    return [other for other in kin if other != log.lifecycle_id]


def imports_like_marked(log: Log) -> list[str]:
    return [other for other in imports_that_repeat(_as_marked(log)) if other != log.lifecycle_id]


def wake(log: Log) -> None:
    """The deleted session has now been revoked."""
    dormant = revoked.c.lifecycle_id == _DORMANT + log.lifecycle_id
    log.connection.execute(
        revoked.update().where(dormant).values(lifecycle_id=f"revoked {log.lifecycle_id}")
    )


def know(log: Log, digests: Iterable[str]) -> None:
    """Note text that stays home in this session, and says nothing of any other."""
    _add(log, _KNOW, digests, False)


def among(log: Log, digests: Collection[str]) -> set[str]:
    """Those of `digests` that this session knows as revoked."""
    return {row.digest for row in _find(log, _AMONG, digests)}


def inherit(log: Log, parent_lifecycle_id: str) -> None:
    theirs = select(literal(log.lifecycle_id), revoked.c.digest, false()).where(
        revoked.c.lifecycle_id == parent_lifecycle_id,
        revoked.c.digest.not_in(select(revoked.c.digest).where(_ours).correlate(None)),
    )
    copy = revoked.insert().from_select(list(revoked.c), theirs)
    log.connection.execute(copy, {"lifecycle": log.lifecycle_id})


def with_origin(log: Log, origin: str | None) -> list[str]:
    """The other lifecycles that revoked a conversation of this id."""
    return [row.lifecycle_id for row in _find(log, _ELSEWHERE, [origin] if origin else [])]


def adopt_from_kin(log: Log, origin: str | None) -> bool:
    """Take on what other copies of this imported conversation revoked. False if none did."""
    kin = _kin(log, origin, _ELSEWHERE)
    know(log, (digest for shared in kin.values() for digest in shared))
    return bool(kin)


def _kin(log: Log, origin: str | None, query: Any) -> dict[str, set[str]]:
    """The copies among those that `query` finds, each with the digests that it has in common.

    A copy has the same id in its file, or a distinctive message in common, or half of its messages.
    """
    if not (_ANY.first(log.connection, {}) or [False])[0]:
        return {}
    shared: dict[str, set[str]] = defaultdict(set)
    evidence: dict[str, set[str]] = defaultdict(set)
    spoken = 0
    for page in outline.pages(log):
        spoken += sum(entry.is_spoken for entry in page)
        digests = {digest for entry in page for digest in entry.digests.split()}
        for row in _find(log, query, digests | {origin or ""}):
            shared[row.lifecycle_id].add(row.digest)
            if row.shows_kinship:
                evidence[row.lifecycle_id].add(row.digest)
    return {
        other: shared[other]
        for other, common in evidence.items()
        if any(map(is_distinctive, common))
        or 2 * len(common) >= spoken
        or 2 * len(common) + 1 >= log.connection.execute(_COUNT, {"lifecycle": other}).scalar_one()
    }


def imports_that_repeat(*logs: Log) -> list[str]:
    """The lifecycles of the other imported sessions that say something that these revoked."""
    connection, own = logs[0].connection, {log.lifecycle_id for log in logs}
    ours = select(revoked.c.digest).where(_ours, revoked.c.shows_kinship)
    digests = {digest for one in own for digest in connection.scalars(ours, {"lifecycle": one})}
    others = connection.execute(_IMPORTED)
    return sorted({other for other, said in others if not digests.isdisjoint(said.split())} - own)


def _as_marked(log: Log) -> Log:
    return replace(log, lifecycle_id=_MARKED + log.lifecycle_id)


def _add(log: Log, statement: Prepared, digests: Iterable[str], shows_kinship: bool) -> None:
    rows = [
        {"lifecycle_id": log.lifecycle_id, "digest": digest, "shows_kinship": shows_kinship}
        for digest in set(digests)
    ]
    if rows:
        statement.run(log.connection, *rows)


def _find(log: Log, query: Any, digests: Collection[str]) -> Iterator[Any]:
    listed = list(digests)
    for start in range(0, len(listed), _DIGESTS_A_QUERY):
        some = listed[start : start + _DIGESTS_A_QUERY]
        yield from log.connection.execute(query, {"lifecycle": log.lifecycle_id, "digests": some})
