"""The stored entries and turns of a session. No query here reads more than its answer needs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, or_, select

from sayso.consent.digests import fingerprint
from sayso.consent.entries import SPOKEN, Entry
from sayso.consent.scope import TurnEvents
from sayso.log.arrangement import Arrangement
from sayso.log.store import Log
from sayso.log.values import MAX_SEQ, from_json, to_json
from sayso.ranges import Ranges
from sayso.storage.prepared import Prepared
from sayso.storage.schema.consent import outline, turns
from sayso.storage.schema.log import events
from sayso.storage.upsert import upsert

_PAGE = 2000

_ours = outline.c.lifecycle_id == bindparam("lifecycle")
_in_span = outline.c.seq.between(bindparam("first"), bindparam("last"))
_is_shown = outline.c.hidden_at.is_(None)
_ENTRIES = select(outline).where(_ours)
_between = _ENTRIES.where(_in_span).order_by(outline.c.seq)
_BETWEEN = Prepared(_between)
_A_PAGE = _between.limit(_PAGE)
_AT = _ENTRIES.where(outline.c.seq.in_(bindparam("seqs", expanding=True)))
_SHOWN = Prepared(_ENTRIES.where(_is_shown, _in_span))
_COPIES = Prepared(_ENTRIES.where(outline.c.fingerprint == bindparam("fingerprint")))
_HIDDEN_BY = Prepared(_ENTRIES.where(outline.c.hidden_at == bindparam("by")))
_SEQS = select(outline.c.seq).where(_ours)
_HIDDEN_SINCE = _SEQS.where(outline.c.hidden_at > bindparam("at"), outline.c.seq <= bindparam("at"))
_LAST_QUESTION = (
    _SEQS.where(_is_shown, _in_span, outline.c.kind == "question", outline.c.place.is_(None))
    .order_by(outline.c.seq.desc())
    .limit(1)
)
_LAST_ANSWER = (
    _SEQS.where(_in_span, outline.c.kind == "answer").order_by(outline.c.seq.desc()).limit(1)
)
_LAST_SPOKEN = (
    _ENTRIES.where(_in_span, outline.c.kind.in_(SPOKEN), outline.c.place.is_(None))
    .where(or_(_is_shown, outline.c.hidden_at > bindparam("last")))
    .order_by(outline.c.seq.desc())
    .limit(1)
)
_SHOWN_OR_HIDER = _SEQS.where(_in_span, or_(_is_shown, outline.c.kind == "hider"))
_RETELLING = Prepared(_between.where(outline.c.retells.is_not(None)))
_LET_GO = _SEQS.where(
    outline.c.hidden_at > bindparam("first"),
    outline.c.fate.in_(("earlier-answer", "summarised", "out-of-window", "replaced")),
)
_SEEN_BEFORE = [
    _SEQS.where(since, outline.c.seq < bindparam("answer"), outline.c.kind != "hider")
    for since in (_is_shown, outline.c.hidden_at > bindparam("answer"))
]
_ANSWER = select(events.c.seq).where(
    events.c.lifecycle_id == bindparam("lifecycle"), events.c.message_id == bindparam("message")
)
_ANSWERED = (
    select(outline.c.turn)
    .where(_ours, outline.c.seq > bindparam("at"), outline.c.turn <= bindparam("at"))
    .where(outline.c.kind == "answer")
    .distinct()
)
_TURN_OF = Prepared(select(outline.c.turn).where(_ours, outline.c.seq == bindparam("at")))
_SAVE = upsert(outline)
_TURN = Prepared(
    select(*turns.c["seqs", "inserted", "hidden"]).where(
        turns.c.lifecycle_id == bindparam("lifecycle"), turns.c.turn == bindparam("turn")
    )
)
_SAVE_TURN = upsert(turns)


def shown(log: Log) -> list[Entry]:
    """The conversation as it stands, from the top."""
    return _in_order(_read(log, _SHOWN, first=0, last=MAX_SEQ))


def shown_from(log: Log, seq: int) -> list[Entry]:
    """The end of the conversation, with all from `seq` on and a whole turn in front of that."""
    later = _read(log, _SHOWN, first=seq, last=MAX_SEQ)
    top = min([seq, *(entry.place[0] for entry in later)])
    above = {"lifecycle": log.lifecycle_id, "first": 0, "last": top - 1}
    question = log.connection.scalar(_LAST_QUESTION, above) or 0
    return _in_order([*_read(log, _SHOWN, first=question, last=seq - 1), *later])


def between(log: Log, first: int, last: int) -> list[Entry]:
    return _read(log, _BETWEEN, first=first, last=last)


def at(log: Log, seqs: Sequence[int]) -> dict[int, Entry]:
    """The entries among a page's seqs."""
    return {entry.seq: entry for entry in _read(log, _AT, seqs=seqs)}


def pages(log: Log, first: int = 0) -> Iterator[list[Entry]]:
    """Every entry from a seq on, a bounded number at a time."""
    while page := _read(log, _A_PAGE, first=first, last=MAX_SEQ):
        yield page
        first = page[-1].seq + 1


def hidden_by(log: Log, seq: int) -> list[Entry]:
    return [entry for entry in _read(log, _HIDDEN_BY, by=seq) if entry.seq != seq]


def hidden_since(log: Log, seq: int) -> list[int]:
    """The seqs of the messages that were shown when the log ended at `seq`, and no longer are."""
    return list(log.connection.scalars(_HIDDEN_SINCE, {"lifecycle": log.lifecycle_id, "at": seq}))


def hidden_copies(log: Log, entry: Entry) -> list[Entry]:
    """The hidden messages that say just what this one does."""
    found = _read(log, _COPIES, fingerprint=fingerprint(entry.digests))
    return [copy for copy in found if copy.seq != entry.seq]


def retelling(log: Log, seqs: Ranges, *, before: int) -> list[Entry]:
    """The messages logged before a seq that may retell any of `seqs`."""
    if seqs.hull is None:
        return []
    later = _read(log, _RETELLING, first=seqs.hull[0], last=before - 1)
    return [entry for entry in later if entry.retells and seqs & entry.retells]


def out_of_sight(log: Log, seqs: Ranges) -> Ranges:
    """`seqs`, less what is still shown, and less the hiders, without which a receiver is misled."""
    key = {"lifecycle": log.lifecycle_id}
    return seqs - Ranges.of(
        seq
        for first, last in seqs
        for seq in log.connection.scalars(_SHOWN_OR_HIDER, {**key, "first": first, "last": last})
    )


def last_spoken(log: Log, *, at: int, lowest: int = 0) -> Entry | None:
    """What the conversation ended with when the log ended at that seq."""
    return next(iter(_read(log, _LAST_SPOKEN, first=lowest, last=at)), None)


def turns_answered_again(log: Log, *, after: int) -> list[int]:
    """The turns that began by that seq, and have had an answer since."""
    return list(log.connection.scalars(_ANSWERED, {"lifecycle": log.lifecycle_id, "at": after}))


def last_answer(log: Log, *, at: int) -> int | None:
    """The seq of the latest answer up to there, shown or not."""
    span = {"lifecycle": log.lifecycle_id, "first": 0, "last": at}
    seq: int | None = log.connection.scalar(_LAST_ANSWER, span)
    return seq


def turn_of(log: Log, seq: int) -> int | None:
    row = _TURN_OF.first(log.connection, {"lifecycle": log.lifecycle_id, "at": seq})
    return row[0] if row else None


def any_let_go(log: Log, among: Ranges) -> bool:
    """Whether a message that only the app let go of is among these seqs."""
    key = {"lifecycle": log.lifecycle_id, "first": among.hull[0] if among.hull else 0}
    with log.connection.execute(_LET_GO, key) as rows:
        return any(seq in among for (seq,) in rows)


def is_prompt_whole(
    connection: Connection, lifecycle_id: str, message_id: str, shares: Ranges
) -> bool:
    """Whether `shares` holds the answer, and every message that was shown when it was given."""
    answer = connection.scalar(_ANSWER, {"lifecycle": lifecycle_id, "message": message_id})
    if answer is None or answer not in shares:
        return False
    key = {"lifecycle": lifecycle_id, "answer": answer}
    seen = Ranges.of(seq for query in _SEEN_BEFORE for seq in connection.scalars(query, key))
    return not seen - shares


def save(log: Log, entries: Iterable[Entry]) -> None:
    if rows := [_row(log.lifecycle_id, entry) for entry in entries]:
        _SAVE.run(log.connection, *rows)


def read_turn(log: Log, turn: int | None) -> TurnEvents:
    key = {"lifecycle": log.lifecycle_id, "turn": turn}
    row = None if turn is None else _TURN.first(log.connection, key)
    return TurnEvents(*map(Ranges.loads, row)) if row else TurnEvents()


def save_turns(log: Log, changed: dict[int, TurnEvents]) -> None:
    rows = [
        {"lifecycle_id": log.lifecycle_id, "turn": number}
        | {name: seqs.dumps() for name, seqs in vars(turn).items()}
        for number, turn in changed.items()
    ]
    if rows:
        _SAVE_TURN.run(log.connection, *rows)


def remove(log: Log) -> None:
    for table in (outline, turns):
        log.connection.execute(table.delete().where(table.c.lifecycle_id == log.lifecycle_id))


def _read(log: Log, statement: Any, **parameters: object) -> list[Entry]:
    parameters["lifecycle"] = log.lifecycle_id
    if isinstance(statement, Prepared):
        return list(map(_entry, statement.all(log.connection, parameters)))
    return list(map(_entry, log.connection.execute(statement, parameters).all()))


def _in_order(entries: Sequence[Entry]) -> list[Entry]:
    by_seq = {entry.seq: entry for entry in entries}
    order = Arrangement((entry.seq, entry.place, None) for entry in entries).order()
    return [by_seq[seq] for seq in order]


def _entry(row: Sequence[Any]) -> Entry:
    _, seq, kind, digests, turn, place, first, last, retells, hidden_at, fate, _ = row
    return Entry(
        seq,
        kind,
        digests,
        place=(seq,) if place is None else tuple(from_json(place)),
        turn=turn,
        replaces=None if first is None else (first, last),
        retells=None if retells is None else Ranges.loads(retells),
        hidden_at=hidden_at,
        fate=fate,
    )


def _row(lifecycle_id: str, entry: Entry) -> dict[str, Any]:
    replaces = entry.replaces or (None, None)
    can_be_copied = entry.hidden_at is not None and entry.digests
    return {
        "lifecycle_id": lifecycle_id,
        "seq": entry.seq,
        "kind": entry.kind,
        "digests": entry.digests,
        "turn": entry.turn,
        "place": to_json(entry.place)[0] if entry.is_inserted else None,
        "replaces_first": replaces[0],
        "replaces_last": replaces[1],
        "retells": entry.retells.dumps() if entry.retells else None,
        "hidden_at": entry.hidden_at,
        "fate": entry.fate,
        "fingerprint": fingerprint(entry.digests) if can_be_copied else None,
    }
