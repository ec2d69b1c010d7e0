"""`session.sync`: make a log show an app's history, by appending alone."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from sayso.consent import outline
from sayso.consent.recorder import Edit, Recorder
from sayso.formats.turn import Turn
from sayso.log.drafts import Draft, hiding_draft, message_draft
from sayso.log.model import Message, message_of
from sayso.session.plan import Plan, plan

_UNSAVED = Message("unsaved", -1, "assistant", [])


def sync(recorder: Recorder, items: Sequence[Sequence[Turn]], model: str | None) -> list[Message]:
    """Bring a session in line with `items`. Returns one message for each item."""
    log = recorder.log
    entries = outline.shown(log)
    stored = log.messages_at([entry.seq for entry in entries])
    old = [
        Turn(message.role, message.parts, summary=entry.kind == "summary")
        for message, entry in zip(stored, entries, strict=True)
    ]
    history = [turn for turns in items for turn in turns]
    steps = plan(old, history)

    # Messages that go in front of others come first, then what hides, then what is appended.
    inserted = sorted([*steps.replacing, *steps.in_front_of])
    hidden = [(0, log.next_seq - 1)] if steps.clears else list(_spans(stored, steps.dropped))
    drafts = [
        *(_inserted_draft(history[index], index, steps, stored, model) for index in inserted),
        *(hiding_draft(*span) for span in hidden),
        *(_draft(history[index], model) for index in steps.appended),
    ]
    first_appended = log.next_seq + len(inserted) + len(hidden)
    events = recorder.append_history(drafts, _edit(steps, stored, first_appended))

    written = [*events[: len(inserted)], *events[len(inserted) + len(hidden) :]]
    shown = {index: stored[source] for index, source in steps.kept.items()}
    shown.update(zip([*inserted, *steps.appended], map(message_of, written), strict=True))
    ends = accumulate(map(len, items))
    return [shown[end - 1] if turns else _UNSAVED for turns, end in zip(items, ends, strict=True)]


def _draft(
    turn: Turn,
    model: str | None,
    *,
    replaces: tuple[int, int] | None = None,
    before: int | None = None,
) -> Draft:
    model = turn.model or (model if turn.role == "assistant" else None)
    return message_draft(
        turn.role, turn.parts, model=model, replaces=replaces, before=before, summary=turn.summary
    )


def _inserted_draft(
    turn: Turn, index: int, steps: Plan, stored: list[Message], model: str | None
) -> Draft:
    if index in steps.replacing:
        seq = stored[steps.replacing[index]].seq
        return _draft(turn, model, replaces=(seq, seq))
    draft = _draft(turn, model, before=stored[steps.in_front_of[index]].seq)
    return draft._replace(rateable=False)


def _edit(steps: Plan, stored: list[Message], first_appended: int) -> Edit:
    """What consent cannot see without the text."""
    return Edit(
        clears=steps.clears,
        unfinished=[] if steps.unfinished is None else [stored[steps.unfinished].seq],
        quotes={
            first_appended + steps.appended.index(index): stored[source].seq
            for index, source in steps.quoting.items()
        },
    )


def _spans(stored: list[Message], dropped: set[int]) -> Iterator[tuple[int, int]]:
    """Few ranges of seqs that hide the dropped messages and nothing else."""
    marks = []  # (a seq, whether it is to be hidden)
    for index, message in enumerate(stored if dropped else []):
        marks.append((message.seq, index in dropped))
        if message.replaces and index not in dropped:
            marks.append((message.replaces[0], False))  # a range around it would hide it
    for is_dropped, run in groupby(sorted(marks), key=lambda mark: mark[1]):
        if is_dropped:
            seqs = [seq for seq, _ in run]
            yield seqs[0], seqs[-1]
