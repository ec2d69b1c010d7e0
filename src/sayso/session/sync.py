"""`session.sync`: make a log show an app's history, by appending alone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby

from sayso.consent import outline
from sayso.consent.digests import Digester
from sayso.consent.recorder import Edit, Recorder
from sayso.feedback.items import is_rated
from sayso.formats.parts import text_part
from sayso.formats.turn import Turn
from sayso.log import borrowed, own_ids
from sayso.log.details import NO_DETAILS, Details
from sayso.log.drafts import Draft, hiding_draft, message_draft
from sayso.log.model import Message, is_empty, message_of
from sayso.log.tools import Tools
from sayso.log.values import from_json, to_json
from sayso.session.offered import Offered, naming
from sayso.session.plan import Plan, plan

Items = Sequence[Sequence[Turn]]
_UNSAVED = Message("unsaved", -1, "assistant", [])


def sync(recorder: Recorder, items: Items, model: str | None, details: Details) -> list[Message]:
    """Bring a session in line with `items`. Returns one message for each item."""
    writer = _Writer(recorder, items, model, details)
    old = [Turn(m.role, m.parts, summary=m.seq in writer.summaries) for m in writer.stored]
    shown = writer.write(plan(old, writer.history))
    writer.offered.write()
    counts = [sum(not is_empty(turn.parts) for turn in turns) for turns in items]
    ends = zip(counts, accumulate(counts), strict=True)
    return [shown[end - 1] if count else _UNSAVED for count, end in ends]


def borrow(recorder: Recorder, digester: Digester, session_id: str, items: Items) -> None:
    """As `sync`, but the log gets a digest in place of each text, and is lent the texts."""
    log, start = recorder.log, recorder.log.next_seq
    writer = _Writer(recorder, items, None, NO_DETAILS)
    history = writer.history
    digests = [digester.exactly([t.parts, list(t.details.sources), t.own_id]) for t in history]
    new = [
        replace(turn, parts=[text_part(digest)])
        for turn, digest in zip(history, digests, strict=True)
    ]
    old = [
        Turn(
            m.role, [text_part(_digest_of(m, digester))], None, m.seq in writer.summaries, m.own_id
        )
        for m in writer.stored
    ]
    shown = list(zip(writer.write(plan(old, new), digests), history, strict=True))
    recorder.finish_borrowing(
        session_id, {m.seq: t.details.time for m, t in shown if m.seq >= start}
    )
    writer.offered.write(is_borrowed=True)
    log.lent = {message.seq: partial(_data_of, message, turn) for message, turn in shown}
    log.lent |= writer.offered.lend((message, turn.details.tools) for message, turn in shown)


class _Writer:
    """Turns a plan into events. `model` and `details` are for the new answers."""

    def __init__(
        self, recorder: Recorder, items: Items, model: str | None, details: Details
    ) -> None:
        self._recorder = recorder
        self._log = recorder.log
        self._model = model
        self._details = details
        entries = outline.shown(self._log)
        self.stored = self._log.messages_at([entry.seq for entry in entries])
        self.summaries = {entry.seq for entry in entries if entry.kind == "summary"}
        self.offered = Offered(recorder, self.stored, self._turn_stays)
        self._entries = entries
        self._kept: Collection[int] = ()
        turns = [turn for turns in items for turn in turns]
        self.history = [turn for turn in turns if not is_empty(turn.parts)]
        self._awaited = [turn.own_id for turn in turns if turn.own_id and is_empty(turn.parts)]

    def write(self, steps: Plan, digests: Sequence[str] | None = None) -> list[Message]:
        """Returns the message that stands for each turn of the history."""
        log, stored = self._log, self.stored
        # Messages that go in front of others come first, then what hides, then what is appended.
        inserted = sorted([*steps.replacing, *steps.in_front_of])
        hidden = [(0, log.next_seq - 1)] if steps.clears else list(_spans(stored, steps.dropped))
        written = [*inserted, *steps.appended]
        drafts = [self._draft(index, steps) for index in written]
        tools = [self._tools(index, steps) for index in written]
        hiders = slice(len(inserted), len(inserted))
        drafts[hiders], tools[hiders] = [hiding_draft(*span) for span in hidden], [()] * len(hidden)
        self._kept = steps.kept.values()
        drafts = self.offered.refer(drafts, tools)
        if digests is not None:
            for place, at in enumerate(written):
                place += len(hidden) if place >= len(inserted) else 0
                drafts[place] = _borrowed(drafts[place], digests[at])
        edit = _edit(steps, stored, first_appended=log.next_seq + len(inserted) + len(hidden))
        events = self._recorder.append_history(drafts, edit)
        del events[len(inserted) : len(inserted) + len(hidden)]

        by_index = {index: stored[source] for index, source in steps.kept.items()}
        by_index.update(zip(written, map(message_of, events), strict=True))
        shown = [by_index[index] for index in range(len(self.history))]
        named = zip(self.history, shown, strict=True)
        seqs = {turn.own_id: message.seq for turn, message in named if turn.own_id}
        own_ids.assign(log, dict.fromkeys(self._awaited, -1) | seqs, self._is_rated_copy)
        return shown

    def _tools(self, index: int, steps: Plan) -> Tools:
        is_new = index in steps.appended and index not in steps.repeating
        return self.history[index].details.tools or (self._details.tools if is_new else ())

    def _turn_stays(self, answer: int) -> bool:
        turn = outline.turn_of(self._log, answer)
        kept = (self._entries[at] for at in self._kept)
        return any(
            entry.seq == answer if turn is None else (entry.kind, entry.turn) == ("question", turn)
            for entry in kept
        )

    def _is_rated_copy(self, earlier: int, later: int) -> bool:
        """An answer that is only appended again is the same to its app, so its ratings hold."""
        entries = outline.at(self._log, [earlier, later])
        if len(entries) < 2 or entries[earlier].digests != entries[later].digests:
            return False
        return is_rated(self._log, self._log.messages_at([earlier])[0].id)

    def _draft(self, index: int, steps: Plan) -> Draft:
        """An answer that is only appended again keeps the facts and sources of its first copy."""
        turn, replaces, before = self.history[index], None, None
        if index in steps.replacing:
            replaces = (self.stored[steps.replacing[index]].seq,) * 2
        elif index in steps.in_front_of:
            before = self.stored[steps.in_front_of[index]].seq
        model, details = turn.model, turn.details
        first = self.stored[steps.repeating[index]] if index in steps.repeating else None
        if first is not None:
            model, details = first.model, details.over(Details(sources=first.sources or ()))
        elif turn.role == "assistant":
            model = model or self._model
            details = details.over(self._details) if index in steps.appended else details
        draft = message_draft(
            turn.role,
            turn.parts,
            model=model,
            replaces=replaces,
            before=before,
            summary=turn.summary,
            own_id=turn.own_id,
            details=details,
        )
        if first is not None:
            draft = draft._replace(facts=self._log.facts_at(first.seq))
            draft = draft if first.tools_seq is None else naming(draft, first.tools_seq)
        return draft if before is None else draft._replace(rateable=False)


def _digest_of(message: Message, digester: Digester) -> str:
    if message.parts[0]["type"] == borrowed.STAND_IN:
        return str(message.parts[0].get("digest"))
    return digester.exactly([message.parts, message.sources or [], message.own_id])


def _borrowed(draft: Draft, digest: str) -> Draft:
    data = from_json(draft.data) | {"parts": borrowed.stand_in(digest)}
    data.pop("sources", None)
    return draft._replace(stand_in=to_json(data)[0])


def _data_of(message: Message, turn: Turn) -> str:
    draft = message_draft(
        message.role,
        turn.parts,
        id=message.id,
        model=message.model,
        before=message.before,
        own_id=message.own_id,
        details=Details(sources=turn.details.sources),
    )
    return (draft if message.tools_seq is None else naming(draft, message.tools_seq)).data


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
