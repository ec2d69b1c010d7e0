"""Why each message went: the app let go of it, or the person took it back. Pure."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from sayso.consent.changes import Change, Gap, count, system_prompts
from sayso.consent.entries import REPLIES, SPOKEN, Entry, Fate


def brings_new_turn(change: Change) -> bool:
    """Whether a front that went with this change can have fallen out of a window."""
    if not change.is_history:
        # It takes two calls: the question, then the hiding. With no answer left, it was an edit.
        is_asking = bool(change.after) and change.after[-1].kind == "question"
        return is_asking and count(change.after, *REPLIES) > 0
    end = change.gaps[-1]
    if count(end.gone, *SPOKEN):
        return False
    # A window of so many messages also moves on with the answer, by as many as came.
    moves_on = 0 < count(change.gaps[0].gone, *SPOKEN) <= count(end.came, *SPOKEN)
    return count(end.came, "question") > 0 or moves_on


def decide_fates(
    change: Change, *, is_new_turn: bool, unfinished: Collection[int]
) -> dict[int, int]:
    """Sets the `fate` of each message that went.

    Returns the turns that were only appended again, by the seq of their question's new copy.
    """
    moved = _moved_turns(change.gaps[-1])
    by_person = []
    for gap in change.gaps:
        if gap.is_summarised:
            _let_go(gap, "summarised")
        elif is_new_turn and gap.is_plain_front:
            _let_go(gap, "out-of-window")
        else:
            by_person.append(gap)
    _take_back(change, by_person, set(moved.values()))
    for entry in _replies_to_old_wordings(change):
        if entry.fate in ("earlier-answer", "summarised"):
            entry.fate = "taken-back"
    for entry in change.gone:
        if entry.seq in unfinished:
            entry.fate = "unfinished"
    return moved


def is_unanswered(turn: Sequence[Entry], at: int) -> bool:
    """Whether, at that seq, an answer had gone from a turn and none had come after it."""
    gone = [e.place[0] for e in turn if e.fate == "earlier-answer" and (e.hidden_at or 0) <= at]
    answers = [e.place[0] for e in turn if e.kind == "answer" and e.was_shown_at(at)]
    return max(gone, default=-1) > max(answers, default=-1)


def _let_go(gap: Gap, fate: Fate) -> None:
    for entry in gap.gone:
        entry.fate = "replaced" if entry.kind == "context" else fate


def _take_back(change: Change, gaps: list[Gap], moved: set[int]) -> None:
    ended = {e.turn for gap in gaps for e in gap.gone if e.kind == "question"} - moved
    standing = {entry.turn for entry in change.after if entry.is_spoken} - ended - {None}
    prompts = system_prompts(change.before)
    for gap in gaps:
        is_resummarised = gap.following and count(gap.came, "summary")
        is_before_ended = False  # what was looked up for a question can stand in front of it
        for entry in reversed(gap.gone):
            if entry.is_spoken:
                is_before_ended = entry.kind == "question" and entry.turn in ended
            if entry.kind == "context":
                goes_too = entry.turn in ended or (is_before_ended and entry not in prompts)
                entry.fate = "taken-back" if goes_too else "replaced"
            elif entry.kind == "summary":
                # A provider's summary goes with its answer, and hides nothing of its own.
                is_replaced = is_resummarised or entry.retells_all_before_it
                entry.fate = "replaced" if is_replaced else "taken-back"
            elif entry.turn in moved:
                entry.fate = "replaced"
            else:
                entry.fate = "earlier-answer" if entry.turn in standing else "taken-back"


def _replies_to_old_wordings(change: Change) -> list[Entry]:
    """They stayed on show when their question was edited, and belong to what it said before."""
    reworded = {e.turn: e.seq for e in change.after if e.kind == "question" and e.replaces}
    return [e for e in change.gone if e.kind in REPLIES and e.seq < reworded.get(e.turn, 0)]


def _moved_turns(end: Gap) -> dict[int, int]:
    """When an earlier answer changes, `sync` appends the later turns again, word for word."""
    earlier: dict[tuple[str, ...], list[int]] = {}
    for question, words in _turns(end.gone):
        if question.turn is not None:
            earlier.setdefault(words, []).append(question.turn)
    return {
        question.seq: earlier[words].pop(0)
        for question, words in _turns(end.came)
        if earlier.get(words)
    }


def _turns(entries: Sequence[Entry]) -> Iterator[tuple[Entry, tuple[str, ...]]]:
    """Each question, with the digests of it and of its replies."""
    spoken = [entry for entry in entries if entry.is_spoken]
    starts = [at for at, entry in enumerate(spoken) if entry.kind == "question"]
    for start, stop in pairwise([*starts, len(spoken)]):
        yield spoken[start], tuple(entry.digests for entry in spoken[start:stop])
