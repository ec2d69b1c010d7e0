"""Which turn each event belongs to. This decides what an answer's exchange is."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from sayso.consent import outline
from sayso.consent.changes import Change, count
from sayso.consent.entries import REPLIES, Entry
from sayso.consent.scope import TurnEvents
from sayso.log.store import Log
from sayso.ranges import Ranges


class Turns:
    """A session's turns while it is being appended to. `current` is the one at its end."""

    def __init__(self, log: Log, current: int | None) -> None:
        self.current = current
        self._log = log
        self._changed: dict[int, TurnEvents] = {}
        self._joining: dict[int, list[int]] = defaultdict(list)

    def append_event(self, seq: int) -> None:
        self.join(self.current, seq)

    def join(self, turn: int | None, seq: int) -> None:
        if turn is not None:
            self._joining[turn].append(seq)

    def append_empty_prompt(self) -> None:
        """What follows it is an answer to no question."""
        self.current = None

    def append_message(self, entry: Entry) -> None:
        if entry.kind == "question":
            self._open(entry.seq)
        entry.turn = self.current
        if entry.kind != "summary":
            self.append_event(entry.seq)

    def rearrange(self, change: Change, moved: Mapping[int, int]) -> list[Entry]:
        """Give each message to the question that it now stands under. Returns those that changed.

        Where no question has come in place of one that went, its answers stay in its turn.
        """
        for entry in change.gone:
            if entry.turn is not None and entry.kind != "summary":
                self._add(entry.turn, "hidden", entry.seq)
        came, regrouped = set(change.came), []
        in_place_of_questions = {
            next((entry for entry in gap.came if entry.kind != "context"), None)
            for gap in change.gaps
            if gap.is_summarised and count(gap.gone, "question")
        }
        inserted: list[Entry] = []  # they count as "between" only once a reply follows them
        self.current, has_new_question = None, False
        for entry in change.after:
            if entry.kind == "summary":  # it stands in a turn without being part of it
                if entry in came or has_new_question:
                    entry.turn = None if entry in in_place_of_questions else self.current
                    regrouped.append(entry)
                self.current = entry.turn
                has_new_question &= entry.turn is not None
                continue
            if entry.kind == "question":
                has_new_question, inserted = entry in came, []
                if has_new_question:
                    self._open(moved.get(entry.seq, entry.seq), is_new=entry.seq not in moved)
                else:
                    self.current = entry.turn
            if entry in came or has_new_question:
                self._move(entry, self.current)
                regrouped.append(entry)
                if entry.is_inserted:
                    inserted.append(entry)
            if entry.kind in REPLIES:
                self.current = entry.turn
                for earlier in inserted:
                    if earlier.turn is not None:
                        self._add(earlier.turn, "inserted", earlier.seq)
                inserted = []
        return regrouped

    def get(self, turn: int | None) -> TurnEvents:
        if turn is None:
            return TurnEvents()
        found = self._changed.get(turn) or outline.read_turn(self._log, turn)
        if joining := self._joining.pop(turn, None):
            found = self._changed[turn] = replace(found, seqs=found.seqs | Ranges.of(joining))
        return found

    def save(self) -> None:
        for turn in list(self._joining):
            self.get(turn)
        outline.save_turns(self._log, self._changed)
        self._changed = {}

    def _open(self, turn: int, *, is_new: bool = True) -> None:
        self.current = turn
        if is_new:
            self._changed[turn] = TurnEvents()

    def _add(self, turn: int, field: str, seq: int) -> None:
        found = self.get(turn)
        self._changed[turn] = replace(found, **{field: getattr(found, field) | Ranges.of([seq])})

    def _move(self, entry: Entry, turn: int | None) -> None:
        if entry.turn is not None:
            old, this = self.get(entry.turn), Ranges.of([entry.seq])
            self._changed[entry.turn] = TurnEvents(old.seqs - this, old.inserted - this, old.hidden)
        entry.turn = turn
        if turn is not None:
            self._joining[turn].append(entry.seq)
