"""The only writer of what stays home. Whatever joins it takes its summaries along."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from sayso.consent import marks, outline, revoked, span_ties, state
from sayso.consent.changes import Change
from sayso.consent.entries import Entry
from sayso.consent.fates import is_unanswered
from sayso.consent.home import Reason
from sayso.consent.turns import Turns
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
        self._sealed = self.home.of("retold")

    def save(self) -> None:
        self.seal_retold()
        if self.progress != self._stored.progress:
            state.save_progress(self._log, self.progress)
        if self.home != self._stored.home or (self._has_hidden and not self._stored.shares_hidden):
            state.save_home(self._log, self.home)

    def keep(self, reason: Reason, seqs: Ranges, *, spare_from: int | None = None) -> None:
        """Keep text home, with its spans and whatever may retell it.

        A change gives `spare_from`, its first seq: its own messages are judged apart, and what was
        home before it has had its summaries judged.
        """
        new = seqs if spare_from is None else seqs - self.home.text()
        self.home.add(reason, seqs | span_ties.about(self._log, seqs))
        before = self._log.next_seq if spare_from is None else spare_from
        retelling = outline.retelling(self._log, new, before=before)
        self.home.add("retold", Ranges.of(entry.seq for entry in retelling))
        if new & self.progress.window:
            self.progress.is_window_home = True

    def keep_with(self, messages: Ranges, spans: Ranges) -> None:
        """New spans stay home if their messages do. They hold no text, so they retell nothing."""
        for reason, seqs in list(self.home.marked.items()):
            if reason != "retold" and messages & seqs:
                self.home.add(reason, spans)

    def revoke_late(self, entries: Sequence[Entry]) -> None:
        """These were said before the revocation, and only logged after it."""
        revoked.know(self._log, (d for entry in entries for d in entry.digests.split()))
        self.keep("revoked", Ranges.of(entry.seq for entry in entries))

    # Revoking and clearing

    def revoke(self, seq: int) -> None:
        """Nothing before `seq` leaves again, and neither does its text under a later seq."""
        revoked.remember(self._log, self.home.revoked_at or 0, self.progress.origin)
        self.home.add("revoked", Ranges([(0, seq - 1)]))
        self.home.revoked_at = seq
        self.progress.has_revoked = True
        self.progress.is_window_home = bool(self.progress.window)

    def keep_returned(self, entries: Sequence[Entry]) -> None:
        """Those of `entries` that repeat revoked, omitted or retold text stay home too."""
        if self.progress.has_omitted:
            omitted = marks.digests(self._log.connection, self._log.lifecycle_id, "omitted")
            self.home.add("omitted", _saying(entries, omitted))
        if not (self.progress.has_revoked or self._sealed):
            return
        known = revoked.among(self._log, {d for entry in entries for d in entry.digests.split()})
        self.home.add("revoked" if self.progress.has_revoked else "retold", _saying(entries, known))

    def keep_repeats(self, repeats: Iterable[tuple[int, int]]) -> None:
        """A message that a file gives again, or completes, stays home as it did."""
        if self.home.of("revoked", "cleared", "omitted"):
            for new, old in list(repeats):
                for reason in ("revoked", "cleared", "omitted"):
                    if old in self.home.of(reason):
                        self.keep(reason, Ranges.of([new]))

    def keep_what_forerunners_revoked(self) -> None:
        """For a chat in an app's own tables, which outlives the session that Sayso had for it."""
        forerunners = revoked.with_origin(self._log, self.progress.origin)
        for lifecycle_id in forerunners:
            revoked.inherit(self._log, lifecycle_id)
        if forerunners:
            self.progress.has_revoked = True
            for page in outline.pages(self._log):
                self.keep_returned(page)
                self.home.add(
                    "retold", Ranges.of(e.seq for e in page if e.kind in ("summary", "context"))
                )

    def keep_unseen(self, times: Mapping[int, int | None]) -> None:
        """Of these new seqs, all that the app does not date after the revocation are revoked."""
        revoked_at, self.progress.revoked_unseen_at = self.progress.revoked_unseen_at, None
        if revoked_at is not None:
            seqs = [seq for seq, time in times.items() if time is None or time <= revoked_at]
            entries = outline.at(self._log, seqs).values()
            revoked.know(self._log, (d for entry in entries for d in entry.digests.split()))
            self.keep("revoked", Ranges.of(seqs))

    def keep_what_kin_revoked(self) -> None:
        """For an imported session, which may be a changed copy of one that was revoked."""
        if not revoked.adopt_from_kin(self._log, self.progress.origin):
            return
        self.progress.has_revoked = True
        for page in outline.pages(self._log):
            self.keep_returned(page)
        self.doubt_summaries()
        self.progress.is_window_home = bool(self.progress.window)

    def clear(self, through: int, shown: Sequence[Entry] = ()) -> None:
        """A question that is asked again is new. A summary that returns is not."""
        self.home.add(
            "retold", Ranges.of(e.seq for e in shown if e.kind == "summary" and e.retells)
        )
        self.home.add("cleared", Ranges([(0, through)]))
        self.progress.window, self.progress.is_window_home = Ranges(), False

    # What the person left out

    def omit(self, digests: Set[str]) -> Ranges:
        """Keep home each message that says any of this. Writes nothing.

        Returns them, their spans and all that may retell them, even what was home already.
        """
        if not digests:
            return Ranges()
        self.progress.has_omitted = True
        seqs = Ranges.union(_saying(page, digests) for page in outline.pages(self._log))
        self.keep("omitted", seqs)
        retelling = outline.retelling(self._log, seqs, before=self._log.next_seq)
        heirs = Ranges.of(self._heirs_of_summaries(seqs))
        self.home.add("retold", heirs)
        along = Ranges.of(entry.seq for entry in retelling) | span_ties.about(self._log, seqs)
        return seqs and seqs | along | heirs | self.home.bookkeeping

    def _heirs_of_summaries(self, seqs: Ranges) -> Iterator[int]:
        """A summary of a summary is noted as retelling what the first did, and not the first."""
        for entry in (entry for span in seqs for entry in outline.between(self._log, *span)):
            if entry.fate and entry.retells:
                for later in outline.retelling(self._log, entry.retells, before=self._log.next_seq):
                    if later.seq > entry.seq and not entry.retells - (later.retells or Ranges()):
                        yield later.seq

    def doubt_summaries(self) -> None:
        """A copy of a conversation can hold a summary of turns that it lacks."""
        for page in outline.pages(self._log):
            self.home.add("retold", Ranges.of(e.seq for e in page if e.kind == "summary"))
        self.home.add("retold", self.home.bookkeeping)

    # What the person took back

    def keep_losses(self, change: Change, hiders: Sequence[Entry], turns: Turns) -> None:
        """Act on the fates of the messages that a change hid."""
        since = min(entry.seq for entry in (*change.came, *hiders))
        self._has_hidden |= bool(change.gone)
        if self._log.borrows:
            self.home.add("not-kept", Ranges.of(entry.seq for entry in change.gone))
        if hiders and change.gone and change.gone[0].fate != "cleared":
            self.progress.last_hider = hiders[-1].seq
        taken_back = [entry for entry in change.gone if entry.fate == "taken-back"]
        is_nothing_left = change.gaps[-1].is_front and not any(
            entry.kind != "context" and entry.seq < since for entry in change.after
        )
        if taken_back and is_nothing_left:
            taken_back += self.out_of_window()
        self.take_back(taken_back, turns, since=since)
        self._hold_unanswered([e for e in change.gone if e.fate == "earlier-answer"], turns, since)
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

    def _hold_unanswered(self, gone: Sequence[Entry], turns: Turns, since: int) -> None:
        """An answer is an earlier one once another has come. Until then it counts as deleted."""
        for turn in {entry.turn for entry in gone}:
            seqs = turns.get(turn).seqs
            entries = outline.between(self._log, *seqs.hull or (0, 0))
            if is_unanswered([e for e in entries if e.turn == turn], self._log.next_seq):
                self.keep("unanswered", Ranges.of(e.seq for e in gone) & seqs, spare_from=since)
                self.home.add("unanswered", outline.out_of_sight(self._log, seqs))

    def out_of_window(self) -> list[Entry]:
        hidden = self._hidden_within(self.progress.window)
        return [entry for entry in hidden if entry.fate == "out-of-window"]

    def _hidden_within(self, seqs: Ranges) -> list[Entry]:
        entries = (entry for span in seqs for entry in outline.between(self._log, *span))
        return [entry for entry in entries if entry.fate and entry.kind != "context"]

    # Summaries

    def retold_if(self, entry: Entry, is_home: bool) -> None:
        if is_home:
            self.home.add("retold", Ranges.of([entry.seq]))

    def seal_retold(self) -> bool:
        """Note the text of what has just become retold, so that it is known if it returns."""
        new, self._sealed = self.home.of("retold") - self._sealed, self.home.of("retold")
        if hull := new.hull:
            entries = [entry for entry in outline.between(self._log, *hull) if entry.seq in new]
            revoked.know(self._log, (d for entry in entries for d in entry.digests.split()))
        return bool(new)


def _saying(entries: Iterable[Entry], digests: Set[str]) -> Ranges:
    return Ranges.of(e.seq for e in entries if not digests.isdisjoint(e.digests.split()))
