"""Every append but feedback comes through here, so that consent knows the conversation as shown.

Callers only report facts: these events, this history, a clear, a deletion.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from sayso.consent import fates, outline, span_ties, summaries, taking_out
from sayso.consent.changes import Change
from sayso.consent.digests import Digester
from sayso.consent.entries import KINDS, REPLIES, Entry
from sayso.consent.keeper import Keeper
from sayso.consent.retellings import Retellings
from sayso.consent.turns import Turns
from sayso.log.arrangement import Arrangement
from sayso.log.drafts import Draft, hiding_draft
from sayso.log.model import MESSAGE_TYPES, ROLES, Event, is_empty, message_of
from sayso.log.store import Log
from sayso.ranges import Ranges


@dataclass(frozen=True)
class Edit:
    """What `sync` knows of a change beyond its events, from the text on both sides."""

    clears: bool = False  # the history is another conversation; the first event hides the old one
    unfinished: Collection[int] = ()  # seqs of answers that have grown since
    quotes: Mapping[int, int] = field(default_factory=dict)  # new seq: a seq whose text it holds


@dataclass
class _Arrival:
    """A new message: its entry, and the seq that it asks to stand in front of."""

    entry: Entry
    before: int | None

    @property
    def rearranges(self) -> bool:
        return self.entry.replaces is not None or self.before is not None


@contextmanager
def recording(log: Log, digester: Digester) -> Iterator["Recorder"]:
    """Append to a locked log."""
    recorder = Recorder(log, digester)
    yield recorder
    recorder.save()


class Recorder:
    def __init__(self, log: Log, digester: Digester) -> None:
        self.log = log
        self.keeper = Keeper(log)
        self.digester = digester
        self._retellings = Retellings(log, self.keeper)
        self._turns = Turns(log, self.keeper.progress.turn)
        self._unsaved: list[Entry] = []

    def append(self, drafts: Sequence[Draft]) -> list[Event]:
        """Each event says all that it does by itself."""
        events = self.log.append(drafts)
        self.follow(events, _marked(events, drafts))
        return events

    def append_imported(self, drafts: Sequence[Draft]) -> None:
        """Of another program's events, we can place only the messages."""
        events = self.log.append(drafts)
        self.follow(events, _marked(events, drafts), are_imported=True, brings_new_turn=False)

    def append_history(self, drafts: Sequence[Draft], edit: Edit) -> list[Event]:
        """The messages that together turn the conversation into an app's history."""
        if not any(draft.replaces or draft.before is not None for draft in drafts):
            return self.append(drafts)
        events = self.log.append(drafts)
        arrivals = list(self._arrivals(events, _marked(events, drafts)).values())
        self._rearrange(arrivals, edit)
        return events

    def append_tools(self, draft: Draft, *, answer: int) -> None:
        """An app may choose tools by the question, so they go home with that answer's turn.

        Those that follow a revocation mostly repeat the revoked ones, so they stay home.
        """
        [event] = self.log.append([draft])
        self._write()
        self._turns.join(outline.turn_of(self.log, answer), event.seq)
        if self.keeper.progress.has_revoked:
            self.keeper.home.add("revoked", Ranges.of([event.seq]))

    def append_spans(self, drafts: Sequence[Draft], trace_id: str, about: Ranges) -> None:
        """Spans of one trace, which belong to the turn of these messages however late they come."""
        if not (drafts and about.hull):
            return
        self._write()
        turn, events = outline.turn_of(self.log, about.hull[1]), self.log.append(drafts)
        for event in events:
            self._turns.join(turn, event.seq)
        first, last = events[0].seq, events[-1].seq
        span_ties.add(self.log, [span_ties.Tie(first, last, trace_id, about)])
        self.keeper.keep_with(about, Ranges([(first, last)]))
        self._write()

    def note_not_kept(self, stand_ins: Iterable[int]) -> None:
        """The app no longer gives the text of these events."""
        self.keeper.home.add("not-kept", Ranges.of(stand_ins))

    def clear(self) -> None:
        """Hide every message, and keep everything so far out of later shares."""
        if self.log.next_seq:
            self.append_history([hiding_draft(0, self.log.next_seq - 1)], Edit(clears=True))

    def delete(self, seq: int) -> None:
        """The person deleted this message, whether or not the model still sees it."""
        start = self.log.next_seq
        if any(entry.hidden_at is None for entry in outline.between(self.log, seq, seq)):
            self.follow(self.log.append([hiding_draft(seq, seq)]), brings_new_turn=False)
        gone = [e for e in outline.between(self.log, seq, seq) if e.kind != "hider"]
        gone += [copy for entry in gone for copy in self._copies_in_its_turn(entry)]
        whole = [entry for entry in gone if entry.kind in ("question", "summary")]
        self.keeper.take_back(whole, self._turns, since=start)
        self.keeper.keep("taken-back", Ranges.of([seq, *(entry.seq for entry in gone)]))

    def note_repeats(self, repeats: Iterable[tuple[int, int]]) -> None:
        """Each pair is the seq of a message, and that of an earlier state of the same message."""
        self.keeper.keep_repeats(repeats)

    def finish_import(self, conversation_id: str | None) -> None:
        """Call once a conversation's events are in. Its id is the one that its file gives it."""
        self.note_origin(conversation_id)
        self.keeper.keep_what_kin_revoked()
        taking_out.adopt_from_kin(self.log, self.keeper)

    def note_origin(self, conversation_id: str | None) -> None:
        if conversation_id is not None:
            self.keeper.progress.origin = self.digester.origin(conversation_id)

    def finish_borrowing(self, session_id: str, times: Mapping[int, int | None]) -> None:
        """Call once an app's `history` is in, with the time that it gave for each new seq."""
        self._write()
        if self.keeper.progress.origin is None:
            self.note_origin(session_id)
            self.keeper.keep_what_forerunners_revoked()
            taking_out.adopt_from_forerunners(self.log, self.keeper)
        self.keeper.keep_unseen(times)

    def distrust_window(self) -> None:
        """Count all that went off the front as deleted."""
        self.keeper.take_back(self.keeper.out_of_window(), self._turns, since=self.log.next_seq)

    def follow(
        self,
        events: Sequence[Event],
        marked: Collection[int] = (),
        *,
        are_imported: bool = False,
        brings_new_turn: bool | None = None,
    ) -> None:
        """Take in events that are already in the log, one at a time."""
        arrivals = self._arrivals(events, marked)
        others = []
        for event in events:
            arrival = arrivals.get(event.seq)
            if arrival is None and are_imported:
                others.append(event.seq)
            elif arrival is None:
                if event.type == MESSAGE_TYPES["user"]:  # an empty prompt still ends the last turn
                    self._turns.append_empty_prompt()
                self._turns.append_event(event.seq)
            elif arrival.rearranges:
                self._rearrange([arrival], None, brings_new_turn=brings_new_turn)
            else:
                self._append_plainly(arrival.entry)
        self.keeper.home.bookkeeping |= Ranges.of(others)
        self._write()

    def save(self) -> None:
        self._write()
        self.keeper.progress.turn = self._turns.current
        self.keeper.save()

    def _arrivals(self, events: Sequence[Event], marked: Collection[int]) -> dict[int, _Arrival]:
        """By seq. An empty message that hides nothing is an event like any other."""
        arrivals = {}
        for message in (message_of(event) for event in events if event.type in ROLES):
            seq, place = message.seq, (message.seq,)
            if not is_empty(message.parts):
                kind = "summary" if seq in marked else KINDS[message.role]
                digests = self.digester.digests(message.parts)
                entry = Entry(seq, kind, digests, place, replaces=message.replaces)
                arrivals[seq] = _Arrival(entry, message.before)
            elif message.replaces:
                entry = Entry(seq, "hider", "", place, replaces=message.replaces, hidden_at=seq)
                arrivals[seq] = _Arrival(entry, None)
        self.keeper.keep_returned([arrival.entry for arrival in arrivals.values()])
        return arrivals

    def _append_plainly(self, entry: Entry) -> None:
        self._decide_undecided(entry)
        if entry.kind == "summary":
            self._write()
            self._retellings.judge_open_summary(entry)
        elif self.keeper.progress.last_hider == entry.seq - 1:
            self._retellings.judge_successor(entry, is_prompted=self._turns.current is not None)
        self._turns.append_message(entry)
        self._unsaved.append(entry)
        self._release_earlier_answers([entry])

    def _rearrange(
        self, arrivals: list[_Arrival], edit: Edit | None, *, brings_new_turn: bool | None = None
    ) -> None:
        self._write()
        keeper, start = self.keeper, arrivals[0].entry.seq
        hiders = [arrival.entry for arrival in arrivals if arrival.entry.kind == "hider"]
        change = self._change(arrivals, is_history=edit is not None)
        edit = edit or Edit()

        for entry in change.gaps[-1].came[:1]:
            self._decide_undecided(entry)
        is_user_message = arrivals[0].entry.kind == "question"
        summaries.name_copies_of_summaries(change)
        moved: dict[int, int] = {}
        if edit.clears:
            for entry in change.gone:
                entry.fate = "cleared"
        else:
            summaries.name_summaries(change)
            if brings_new_turn is None:
                brings_new_turn = fates.brings_new_turn(change)
            moved = fates.decide_fates(
                change, is_new_turn=brings_new_turn, unfinished=edit.unfinished
            )
        if is_user_message and change.gaps[-1].is_summarised and summaries.may_be_an_edit(change):
            keeper.progress.undecided = start
        regrouped = self._turns.rearrange(change, moved)
        for hider in hiders:
            if (self._turns.current or 0) < hider.seq:
                self._turns.append_event(hider.seq)
        outline.save(self.log, [*change.gone, *hiders, *set(regrouped) - set(change.came)])

        self._retellings.judge_change(change, edit.quotes)
        if edit.clears:
            keeper.clear(start, change.gone)
        outline.save(self.log, change.came)
        keeper.keep_losses(change, hiders, self._turns)
        self._release_earlier_answers(change.came)
        if keeper.seal_retold():
            keeper.keep_returned(change.came)

    def _change(self, arrivals: list[_Arrival], *, is_history: bool) -> Change:
        targets = [a.entry.replaces[0] for a in arrivals if a.entry.replaces]
        targets += [a.before for a in arrivals if a.before is not None]
        before = outline.shown_from(self.log, max(0, min(*targets, arrivals[0].entry.seq)))
        arrangement = Arrangement((entry.seq, entry.place, entry.replaces) for entry in before)
        by_seq = {entry.seq: entry for entry in before}
        for arrival in arrivals:
            entry = by_seq[arrival.entry.seq] = arrival.entry
            entry.place, hidden = arrangement.add(
                entry.seq, entry.replaces, arrival.before, is_empty=entry.kind == "hider"
            )
            for seq in hidden:
                by_seq[seq].hidden_at = entry.seq
        after = [by_seq[seq] for seq in arrangement.order()]
        just_hidden = {entry.digests: entry for entry in before if entry.hidden_at is not None}

        def earlier_copies(entry: Entry) -> list[Entry]:
            copy = just_hidden.get(entry.digests)
            return [copy] if copy else outline.hidden_copies(self.log, entry)

        return Change(before, after, is_history, earlier_copies)

    def _decide_undecided(self, following: Entry) -> None:
        """A user message is a question if it is answered, and a summary if another follows it."""
        seq = self.keeper.progress.undecided
        if seq is None or not following.is_spoken:
            return
        self.keeper.progress.undecided = None
        self._write()
        [entry] = outline.between(self.log, seq, seq)
        if entry.hidden_at is not None or following.is_inserted:
            return
        if entry.kind == "question" and following.kind == "question":
            self.keeper.retold_if(entry, True)
        elif entry.kind == "summary" and following.kind in REPLIES:
            entry.kind, entry.retells = "question", None
            self._turns.append_message(entry)
            outline.save(self.log, [entry])
            self.keeper.take_back(outline.hidden_by(self.log, seq), self._turns, since=seq)

    def _release_earlier_answers(self, entries: Sequence[Entry]) -> None:
        if "unanswered" in self.keeper.home.marked:
            for turn in {e.turn for e in entries if e.kind == "answer" and not e.is_inserted}:
                self.keeper.home.release(self._turns.get(turn).seqs)

    def _copies_in_its_turn(self, entry: Entry) -> list[Entry]:
        copies = outline.hidden_copies(self.log, entry)
        return [
            copy
            for copy in copies
            if entry.is_inserted or copy.is_inserted or copy.turn == entry.turn
        ]

    def _write(self) -> None:
        outline.save(self.log, self._unsaved)
        self._unsaved = []
        self._turns.save()


def _marked(events: Sequence[Event], drafts: Sequence[Draft]) -> set[int]:
    return {event.seq for event, draft in zip(events, drafts, strict=True) if draft.summary}
