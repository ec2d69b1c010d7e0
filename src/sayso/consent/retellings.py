"""A summary of anything that stays home stays home too. This judges each as it comes."""

from collections.abc import Iterable, Mapping, Sequence

from sayso.consent import outline
from sayso.consent.changes import Change, Gap, count
from sayso.consent.entries import REPLIES, SPOKEN, Entry
from sayso.consent.keeper import Keeper
from sayso.consent.summaries import may_retell
from sayso.log.store import Log
from sayso.ranges import Ranges


class Retellings:
    """Notes what each may retell, so that `Keeper.keep` finds it if that goes home later."""

    def __init__(self, log: Log, keeper: Keeper) -> None:
        self._log = log
        self._keeper = keeper
        self._home = keeper.home
        self._progress = keeper.progress

    def judge_change(self, change: Change, quotes: Mapping[int, int]) -> None:
        """Call before this change's own losses are kept home, which a new message cannot know."""
        progress = self._progress
        fallen = [entry for entry in change.gone if entry.fate == "out-of-window"]
        progress.window = _around(fallen, progress.window)
        progress.is_window_home |= self._any_home(fallen)

        # The end of a chat is redone, and what stood there is gone before anything new is written.
        earlier = (e for gap in change.gaps if gap.following or gap.is_summarised for e in gap.gone)
        retold = _around([entry for entry in earlier if entry.kind != "context"], progress.window)
        is_home = progress.is_window_home or self._any_home(
            entry for entry in change.gone if entry.kind != "context"
        )
        for entry, gap in may_retell(change):
            entry.retells = retold
            if entry.kind == "summary" and _replaces_no_turn(change, entry, gap):
                self.judge_open_summary(entry)
            elif entry.replaces and not change.gone:  # its range was hidden beforehand
                entry.retells = Ranges([entry.replaces])
                self._keeper.retold_if(entry, bool(self._home.text() & entry.retells))
            self._keeper.retold_if(entry, is_home or self._any_home(gap.gone))

        for gap in change.gaps:
            is_home = gap.is_reworded and self._any_home(gap.gone)  # it may say much the same
            for entry in gap.came:
                quoted = quotes.get(entry.seq)
                is_quote = quoted is not None and self._home.holds_text(quoted)
                self._keeper.retold_if(entry, is_home or is_quote)
        self._judge_last_words(change)

    def judge_open_summary(self, entry: Entry) -> None:
        """A summary that replaces nothing may retell all that is shown or has left the window."""
        entry.retells = Ranges([(0, entry.seq)])
        if self._progress.is_window_home or self._home.text():
            shown = [each for each in outline.shown(self._log) if each.seq < entry.seq]
            self._keeper.retold_if(entry, self._progress.is_window_home or self._any_home(shown))

    def judge_successor(self, entry: Entry, *, is_prompted: bool) -> None:
        """What is appended straight after a hiding can be a summary, or the new system prompt."""
        hidden = outline.hidden_by(self._log, entry.seq - 1)
        if entry.kind == "context" and any(e.kind == "question" or e.turn is None for e in hidden):
            entry.kind = "summary"
        if not (entry.kind in REPLIES and is_prompted):
            self._suspect(entry, hidden)

    def _judge_last_words(self, change: Change) -> None:
        """A summary can be appended just before its turns are hidden, or be all that is left."""
        front = change.gaps[0]
        if not (change.after and front.is_front and count(front.gone, "question")):
            return
        *rest, last = change.after
        if change.is_history:
            if last.kind == "question" and not count(rest, *SPOKEN):
                self._suspect(last, front.gone)
        elif not change.came and last.seq + 1 == change.gone[0].hidden_at:
            is_prompted = last.kind in REPLIES and rest and rest[-1].kind != "answer"
            if not is_prompted:
                self._suspect(last, front.gone)

    def _suspect(self, entry: Entry, hidden: Sequence[Entry]) -> None:
        """It stands where sealed text has just gone. A user message is judged by what follows."""
        sealed = self._home.of("revoked", "omitted", "retold")
        if any(each.seq in sealed for each in hidden):
            if entry.kind == "question":
                self._progress.undecided = entry.seq
            else:
                self._keeper.retold_if(entry, True)

    def _any_home(self, entries: Iterable[Entry]) -> bool:
        return any(self._home.holds_text(entry.seq) for entry in entries)


def _replaces_no_turn(change: Change, entry: Entry, gap: Gap) -> bool:
    """True of a provider's summary, and of a running one that changes while no turn goes."""
    if entry in change.marked and not (gap.is_summarised and gap.gone):
        return True
    return count(gap.gone, "summary") > 0 and not count(change.gone, *SPOKEN)


def _around(entries: Sequence[Entry], earlier: Ranges) -> Ranges:
    """`earlier`, these messages, and what the summaries among them retell.

    The seqs between messages are taken in too, so that the set stays small however long the chat.
    """
    found = Ranges.union([earlier, *(entry.retells for entry in entries if entry.retells)])
    messages = [entry for entry in entries if not entry.retells]
    if appended := [entry.seq for entry in messages if not entry.is_inserted]:
        below = found.between(0, min(appended)).hull
        found |= Ranges([(below[1] if below else min(appended), max(appended))])
    return found | Ranges.of(entry.seq for entry in messages)
