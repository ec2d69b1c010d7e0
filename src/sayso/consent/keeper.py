"""The only writer of what stays home. Whatever joins it takes its summaries along."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sayso.consent import outline, revoked, state
from sayso.consent.changes import Change, is_unanswered
from sayso.consent.entries import Entry
from sayso.consent.home import Reason
from sayso.consent.turns import Turns
from sayso.log.arrangement import Span
from sayso.log.store import Log
from sayso.ranges import Ranges


class Keeper:
    """Works on a locked log. Its methods read the outline, so save that first. End with `save`."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._stored = state.memory(log)
        self.progress = replace(self._stored.progress)
        self.home = replace(self._stored.home, marked=dict(self._stored.home.marked))
        self._has_hidden = False

    def save(self) -> None:
        if self.progress != self._stored.progress:
            state.save_progress(self._log, self.progress)
        if self.home != self._stored.home or (self._has_hidden and not self._stored.shares_hidden):
            state.save_home(self._log, self.home)

    def keep(self, reason: Reason, seqs: Ranges, *, spare_from: int | None = None) -> None:
        """Keep text home, with whatever may retell it and was logged before `spare_from`."""
        new = seqs - self.home.text()
        self.home.add(reason, seqs)
        before = self._log.next_seq if spare_from is None else spare_from
        retelling = outline.retelling(self._log, new, before=before)
        self.home.add("retold", Ranges.of(entry.seq for entry in retelling) - seqs)
        if self.progress.window and new.between(*self.progress.window):
            self.progress.is_window_home = True

    # Revoking and clearing

    def revoke(self, seq: int) -> None:
        """Nothing before `seq` leaves again, and neither does its text under a later seq."""
        revoked.remember(self._log, self.home.revoked_at or 0, self.progress.origin)
        self.home.add("revoked", Ranges([(0, seq - 1)]))
        self.home.revoked_at = seq
        self.progress.has_revoked = True
        self.progress.is_window_home = self.progress.window is not None

    def keep_returned(self, entries: Sequence[Entry]) -> None:
        """Those of `entries` that repeat revoked text stay home."""
        if not self.progress.has_revoked:
            return
        known = revoked.among(self._log, {d for entry in entries for d in entry.digests.split()})
        seqs = Ranges.of(e.seq for e in entries if not known.isdisjoint(e.digests.split()))
        self.home.add("revoked", seqs)

    def keep_repeats(self, repeats: Iterable[tuple[int, int]]) -> None:
        """A message that a file gives again, or completes, is as revoked or cleared as it was."""
        if self.home.of("revoked", "cleared"):
            for new, old in list(repeats):
                for reason in ("revoked", "cleared"):
                    if old in self.home.of(reason):
                        self.keep(reason, Ranges.of([new]))

    def keep_what_kin_revoked(self) -> None:
        """For an imported session, which may be a changed copy of one that was revoked."""
        if not revoked.adopt_from_kin(self._log, self.progress.origin):
            return
        self.progress.has_revoked = True
        for page in outline.pages(self._log):
            self.keep_returned(page)
            # A copy can hold a summary of turns that it lacks.
            self.home.add("retold", Ranges.of(e.seq for e in page if e.kind == "summary"))
        self.home.add("retold", self.home.bookkeeping)
        self.progress.is_window_home = self.progress.window is not None

    def clear(self, through: int) -> None:
        self.home.add("cleared", Ranges([(0, through)]))
        self.progress.window, self.progress.is_window_home = None, False

    # What the person took back

    def keep_losses(self, change: Change, hiders: Sequence[Entry], turns: Turns) -> None:
        """Act on the fates of the messages that a change hid."""
        since = min(entry.seq for entry in (*change.came, *hiders))
        self._has_hidden |= bool(change.gone)
        if hiders and change.gone:
            self.progress.last_hider = hiders[-1].seq
        taken_back = [entry for entry in change.gone if entry.fate == "taken-back"]
        is_nothing_left = change.gaps[-1].is_front and not any(
            entry.kind != "context" and entry.seq < since for entry in change.after
        )
        if taken_back and is_nothing_left:
            taken_back += self.out_of_window()
        self.take_back(taken_back, turns, since=since)
        for turn in {entry.turn for entry in change.gone if entry.fate == "earlier-answer"}:
            self._hold_unanswered(turn, turns, since=since)
        if unfinished := [entry.seq for entry in change.gone if entry.fate == "unfinished"]:
            # With no feedback since, nobody has the text, so nobody needs to hear that it went.
            is_unheard_of = len(change.gone) == 1 and unfinished == [since - 1]
            unfinished += [hider.seq for hider in hiders if is_unheard_of]
            self.home.add("unfinished", Ranges.of(unfinished))

    def take_back(self, entries: Iterable[Entry], turns: Turns, *, since: int) -> None:
        """Each with its turn. A summary takes along what it stood for."""
        waiting = list(entries)
        seen = {entry.seq for entry in waiting}
        ended: dict[int | None, Ranges] = {}
        while waiting:
            entry = waiting.pop()
            turn = turns.get(entry.turn)
            if entry.is_spoken:
                ended[entry.turn] = turn.seqs
            more = []
            if entry.kind == "summary" and entry.retells and not entry.retells_all_before_it:
                more += self._hidden_within(entry.retells)
            if entry.kind != "context" and (entry.is_inserted or turn.inserted):
                # A window that widened again has stored it twice.
                more += outline.hidden_copies(self._log, entry)
            waiting += (other for other in more if other.seq not in seen)
            seen.update(other.seq for other in more)
        seqs = outline.out_of_sight(self._log, Ranges.union([Ranges.of(seen), *ended.values()]))
        self.keep("taken-back", seqs, spare_from=since)

    def _hold_unanswered(self, turn: int | None, turns: Turns, *, since: int) -> None:
        """An answer is an earlier one once another has come. Until then it counts as deleted."""
        seqs = turns.get(turn).seqs
        entries = [e for e in outline.between(self._log, *seqs.hull or (0, 0)) if e.turn == turn]
        if is_unanswered(entries, self._log.next_seq):
            self.keep("unanswered", outline.out_of_sight(self._log, seqs), spare_from=since)

    def out_of_window(self) -> list[Entry]:
        hidden = self._hidden_within(self.progress.window) if self.progress.window else []
        return [entry for entry in hidden if entry.fate == "out-of-window"]

    def _hidden_within(self, span: Span) -> list[Entry]:
        hidden = (entry for entry in outline.between(self._log, *span) if entry.fate)
        return [entry for entry in hidden if entry.kind != "context"]

    # Summaries

    def note_window(self, change: Change) -> None:
        fallen = [entry for entry in change.gone if entry.fate == "out-of-window"]
        self.progress.window = _around(fallen, self.progress.window)
        self.progress.is_window_home |= self._any_home(fallen)

    def judge_retellings(self, change: Change, quotes: Mapping[int, int]) -> None:
        """Call before this change's own losses are kept home, which a new message cannot know."""
        told = [entry for entry in change.gone if entry.kind != "context"]
        let_go = (e for e in told if e.fate == "summarised" or e.kind == "summary")
        span = _around([e for e in let_go if e.fate != "taken-back"], self.progress.window)
        is_home = self.progress.is_window_home or self._any_home(told)
        replaced = {e for gap in change.gaps if gap.is_summarised and gap.gone for e in gap.came}
        for entry in change.may_retell():
            entry.retells = span
            if entry in change.marked and entry not in replaced:
                self.judge_open_summary(entry)
            elif entry.replaces and not change.gone:  # its range was hidden beforehand
                entry.retells = entry.replaces
                self._retold_if(entry, bool(self.home.text().between(*entry.replaces)))
            self._retold_if(entry, is_home)
        for gap in change.gaps:
            # A reworded message, or a system prompt with a new date in it, says much the same.
            successors = [e for e in gap.came if gap.is_reworded or e.kind == "context"]
            if successors and self._any_home(gap.gone):
                self.home.add("retold", Ranges.of(entry.seq for entry in successors))
        quoting = (new for new, old in quotes.items() if self.home.holds_text(old))
        self.home.add("retold", Ranges.of(quoting))

    def judge_successor(self, entry: Entry, hidden: Sequence[Entry]) -> None:
        """A system message straight after a hiding can be a summary, or the new system prompt."""
        if any(each.kind == "question" or each.turn is None for each in hidden):
            entry.kind = "summary"
        sealed = self.home.of("revoked", "retold")
        self._retold_if(entry, any(each.seq in sealed for each in hidden))

    def judge_open_summary(self, entry: Entry) -> None:
        """A summary that replaces nothing may retell all that is shown or has left the window."""
        entry.retells = (0, entry.seq)
        if self.progress.is_window_home or self.home.text():
            shown = [each for each in outline.shown(self._log) if each.seq < entry.seq]
            self._retold_if(entry, self.progress.is_window_home or self._any_home(shown))

    def judge_copy_of_summary(self, entry: Entry) -> None:
        """A summary that is appended again retells what it did before."""
        copies = [copy for copy in outline.hidden_copies(self._log, entry) if copy.retells]
        sealed = self.home.of("retold", "cleared")
        self._retold_if(entry, any(copy.seq in sealed for copy in copies))
        if copies and not entry.retells_all_before_it:
            entry.retells = _around(copies, entry.retells)

    def _retold_if(self, entry: Entry, is_home: bool) -> None:
        if is_home:
            self.home.add("retold", Ranges.of([entry.seq]))

    def _any_home(self, entries: Iterable[Entry]) -> bool:
        return any(self.home.holds_text(entry.seq) for entry in entries)


def _around(entries: Iterable[Entry], span: Span | None) -> Span | None:
    """The least span that holds `span`, the messages, and what the summaries among them retell."""
    spans = [entry.retells or (entry.seq, entry.seq) for entry in entries]
    return Ranges([*spans, span] if span else spans).hull
