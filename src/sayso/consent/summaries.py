"""Which new messages are summaries, and which others might be. Pure.

A summary is in no exchange. Where it accounts for messages that went, they still leave.

    The new message                                             Summary   Accounts for them
    is marked as one by its source                              yes       unless at the end
    says itself what it replaces, and is no plain edit          yes       yes
    is one more system message, as earlier turns go             yes       unless at the end
    stands alone in place of several turns                      yes       yes
    is put in front of others, and is no edit or return         yes       no
    is none of these, and stands where an app would put one     might be  no
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sayso.consent.changes import Change, Gap, count, system_prompts
from sayso.consent.entries import REPLIES, SPOKEN, Entry


def name_summaries(change: Change) -> None:
    """Sets the `kind` of new messages, and `is_summarised` of gaps."""
    if change.is_history:
        for entry in _surplus_context(change):
            entry.kind = "summary"
        for gap in change.gaps:
            _name_in_history(change, gap)
    elif change.came and not _is_plain_edit(change.came[0], change.gone):
        change.came[0].kind = "summary"
        for gap in change.gaps:
            gap.is_summarised = True
    for gap in change.gaps:
        # After a provider's summary of all so far, an app drops what came before it.
        if gap.is_plain_front and gap.following and gap.following.retells_all_before_it:
            gap.is_summarised = True


def name_copies_of_summaries(change: Change) -> None:
    for gap in change.gaps:
        for entry in _opening(gap):
            if count(change.earlier_copies(entry), "summary") and entry.kind != "context":
                entry.kind = "summary"


def may_retell(change: Change) -> Iterator[tuple[Entry, Gap]]:
    """The new summaries, and the messages that might be."""
    is_any_context_suspect = _are_earlier_turns_going(change) and not (
        count(change.came, "summary") or _injects_context(change)
    )
    for gap in change.gaps:
        opening = set(_opening(gap) if gap.gone or gap.is_front else ())
        for entry in gap.came:
            might_be = entry in opening or (is_any_context_suspect and entry.kind == "context")
            if entry.kind == "summary" or (might_be and not _returns(change, entry)):
                yield entry, gap


def may_be_an_edit(change: Change) -> bool:
    """Whether a user message replaced just the last turn. It was an edit if it is answered."""
    end = change.gaps[-1]
    return not change.is_history and bool(end.came) and count(end.gone, "question", "summary") == 1


def _is_plain_edit(new: Entry, gone: Sequence[Entry]) -> bool:
    """A replacement is a compaction, unless it only rewords one question or the app's context."""
    kinds = [entry.kind for entry in gone]
    if new.replaces is None:
        return new.kind == "context" or (new.kind != "summary" and not new.is_inserted)
    if new.kind == "context":
        return set(kinds) == {"context"}
    return new.kind == "question" and kinds == ["question"]


def _surplus_context(change: Change) -> list[Entry]:
    """System messages that are no other's successors."""
    if not _are_earlier_turns_going(change):
        return []
    prompts = system_prompts(change.before) | system_prompts(change.after)
    came = [entry for entry in change.came if entry.kind == "context"]
    successors = sum(entry in prompts for entry in change.gone)
    if leading := [entry for entry in came if entry in prompts][successors:]:
        return leading
    is_accounted_for = any(gap.following and count(gap.came, *SPOKEN) for gap in change.gaps)
    if is_accounted_for or _injects_context(change):
        return []
    # What comes with a new question, between it and its answer, was looked up for it.
    end = change.gaps[-1].came
    asked = next((entry.seq for entry in end if entry.kind == "question"), None)
    return [e for e in came if e not in prompts and (asked is None or e.seq < asked)]


def _name_in_history(change: Change, gap: Gap) -> None:
    came = [entry for entry in gap.came if entry.kind != "context"]
    if gap.following is None:
        # At the end, only a known summary of everything tells a compaction from a rewind.
        gap.is_summarised = gap.is_front and bool(came) and came[0] in change.marked
        return
    if gap.is_reworded and came[0].is_spoken:
        return
    unknown = [entry for entry in came if entry.is_spoken and not _returns(change, entry)]
    # Anything less could also be the person's own edit, or a note that they deleted a turn.
    is_alone = len(came) == 1 and gap.following.kind not in REPLIES
    replaces_several = count(gap.gone, "question") > 1 or count(gap.gone, "summary") > 0
    gap.is_summarised = count(came, "summary") > 0 or (
        is_alone and replaces_several and bool(unknown)
    )
    for entry in unknown:
        entry.kind = "summary"


def _are_earlier_turns_going(change: Change) -> bool:
    return any(gap.following and count(gap.gone, "question", "summary") for gap in change.gaps)


def _injects_context(change: Change) -> bool:
    """Whether this app has put context among its turns before, so that more is nothing new."""
    return count(change.before, "context") > len(system_prompts(change.before))


def _returns(change: Change, entry: Entry) -> bool:
    copies = change.earlier_copies(entry)
    return bool(copies) and not count(copies, "summary")


def _opening(gap: Gap) -> list[Entry]:
    """What came before the gap's first real question, which is the last of several in a row."""
    opening: list[Entry] = []
    for kind, group in groupby(gap.came, lambda entry: entry.kind):
        run = list(group)
        if kind == "question":
            return opening + run[:-1]
        if kind in REPLIES and not gap.is_front:
            break
        opening += run
    return opening
