"""What forks and imported copies take over from the session that they repeat."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import bindparam, select

from sayso.consent import outline, revoked, span_ties, state, taking_out, traces
from sayso.consent.home import KeptHome
from sayso.consent.keeper import Keeper
from sayso.consent.scope import TurnEvents
from sayso.consent.terms import unanswered_at
from sayso.errors import SessionNotFound
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.storage.schema.log import events

_DATA = select(events.c.seq, events.c.data).where(
    events.c.lifecycle_id == bindparam("lifecycle"),
    events.c.seq.between(bindparam("first"), bindparam("last")),
)


def inherit(parent: Log, fork: Log) -> None:
    """What the parent keeps home today, the fork does too, wherever it was cut."""
    last = fork.next_seq - 1
    _inherit_outline(parent, fork, last)
    span_ties.inherit(parent, fork)

    memory = state.memory(parent)
    revoked_at = memory.home.revoked_at
    home = KeptHome(
        bookkeeping=memory.home.bookkeeping.between(0, last),
        revoked_at=revoked_at if revoked_at is not None and revoked_at <= last else None,
    )
    for reason, seqs in memory.home.marked.items():
        inherited = seqs.between(0, last)
        if reason == "not-kept":  # what the fork still shows, its app still has
            inherited = outline.out_of_sight(fork, inherited)
        home.add(reason, inherited)
    home.add("unanswered", unanswered_at(parent, last))
    state.save_home(fork, home)

    latest = outline.last_spoken(fork, at=last)
    window = memory.progress.window.between(0, last)
    progress = replace(memory.progress, last_hider=None, undecided=None, window=window, origin=None)
    if memory.progress.undecided is not None and memory.progress.undecided <= last:
        progress.undecided = memory.progress.undecided
    state.save_progress(fork, replace(progress, turn=latest.turn if latest else None))
    state.save_policy(fork, state.standing(parent).policy)
    traces.inherit(parent, fork)
    if progress.has_revoked or memory.home.of("retold"):
        revoked.inherit(fork, parent.lifecycle_id)
    taking_out.pass_on(parent, fork)


def inherit_imported(parent: Log, fork: Log, seed_length: int) -> None:
    """An imported fork has a log of its own making, so all that it inherited stays home or none."""
    policy, subject = state.standing(fork).policy, state.standing(parent).policy.subject
    if policy.subject is None and subject is not None:
        state.save_policy(fork, replace(policy, subject=subject))
    if state.memory(parent).home.of("revoked", "cleared"):
        keeper = Keeper(fork)
        keeper.keep("revoked", Ranges([(0, seed_length - 1)]))
        keeper.progress.has_revoked = True
        keeper.save()
        revoked.inherit(fork, parent.lifecycle_id)
    taking_out.pass_on(parent, fork)


def tell_imported_kin(*logs: Log) -> None:
    """Copies of a conversation that were imported before its revocation keep it home too.

    This locks their sessions, so call `catalog.take_turn_with_imports` before locking any.
    """
    for lifecycle_id in revoked.imports_that_repeat(*logs):
        with suppress(SessionNotFound):  # another process has just deleted it
            keeper = Keeper(Log.lock(logs[0].connection, lifecycle_id))
            keeper.keep_what_kin_revoked()
            keeper.save()


def forewarn_imported_kin(logs: list[Log]) -> None:
    """The same, for sessions that are about to be revoked."""
    for log in logs:
        revoked.remember(log, 0, state.memory(log).progress.origin)
    if logs:
        tell_imported_kin(*logs)


def copies(elder: Log, fork: Log, seqs: Ranges) -> Ranges:
    """Those of `seqs` at which the fork holds the very same event."""

    def rows(log: Log) -> set[tuple[int, str]]:
        spans = ({"lifecycle": log.lifecycle_id, "first": a, "last": b} for a, b in seqs)
        return {(seq, data) for span in spans for seq, data in log.connection.execute(_DATA, span)}

    return Ranges.of(seq for seq, _ in rows(elder) & rows(fork))


def _inherit_outline(parent: Log, fork: Log, last: int) -> None:
    """The entries and turns as they were when the parent's log ended at `last`."""
    asked = None  # the turn of the latest question
    for page in outline.pages(parent):
        entries = [entry for entry in page if entry.seq <= last]
        returning: dict[int | None, list[int]] = defaultdict(list)
        for entry in entries:
            if entry.hidden_at is not None and entry.hidden_at > last:
                entry.hidden_at = entry.fate = None
            if entry.kind == "question" and not entry.is_inserted:
                asked = entry.turn
            if entry.turn is not None and entry.turn > last:  # its question was reworded later
                entry.turn = asked
                returning[asked] += [] if entry.kind == "summary" else [entry.seq]
        outline.save(fork, entries)
        turns = {}
        for number in {entry.turn for entry in entries if entry.turn is not None}:
            turn = _turn_as_it_was(parent, number, last)
            so_far = outline.read_turn(fork, number).seqs | Ranges.of(returning[number])
            turns[number] = replace(turn, seqs=turn.seqs | so_far)
        outline.save_turns(fork, turns)
        if len(entries) < len(page):
            break


def _turn_as_it_was(parent: Log, number: int, last: int) -> TurnEvents:
    turn = outline.read_turn(parent, number)
    hidden = turn.hidden.between(0, last)
    if hidden and last < parent.next_seq - 1:
        entries = outline.between(parent, *hidden.hull or (0, 0))
        hidden -= Ranges.of(entry.seq for entry in entries if entry.was_shown_at(last))
    return TurnEvents(turn.seqs.between(0, last), turn.inserted.between(0, last), hidden)
