"""Write the spans of one trace, and the messages in them, in one transaction."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from sayso.consent import deletions, id_forms, outline, span_ties, state
from sayso.consent.entries import REPLIES, Entry
from sayso.consent.recorder import Edit, Recorder, recording
from sayso.errors import SessionExists, SessionNotFound
from sayso.formats.turn import Turn
from sayso.host import Host
from sayso.log import catalog, own_ids
from sayso.log.details import NO_DETAILS
from sayso.log.drafts import event_draft, hiding_draft, message_draft
from sayso.log.model import Message
from sayso.log.spans import SPAN, Span
from sayso.log.store import Log
from sayso.ranges import Ranges
from sayso.session.sync import sync
from sayso.spans import turns
from sayso.spans.calls import MESSAGE_KEYS, Call, read_call
from sayso.spans.labels import Sieve, names_in
from sayso.spans.quoting import letters_in, overlaps, quotes, text_in
from sayso.spans.sources import DOCUMENT_KEYS, sources_of
from sayso.spans.steps import TURN_MARK, Step, decoded, dig
from sayso.spans.turns import Candidate, Transcript
from sayso.spans.waiting import Batch

Outcome = Literal[
    "written",
    "deleted",
    "unplaced",
    "awaited",  # it has no messages, but the app may yet record an answer under one of its ids
]

_OPENING = 40  # letters
_RESULT_KEYS = ("output.value", "final_result")
_QUERY_KEYS = ("input.value", "gen_ai.retrieval.query.text")
_TOOL_KEYS = ("gen_ai.tool.call.arguments", "gen_ai.tool.call.result")
_VALUE_KEYS = ("input.value", "output.value")


@dataclass(frozen=True)
class Options:
    sends_history: bool = True
    attributes: Collection[str] = ()


def write(host: Host, batch: Batch, options: Options) -> tuple[Outcome, int]:
    """Also returns how many of its model calls could not be read."""
    calls = {step.span.span_id: read_call(step) for step in batch.steps if step.role == "model"}
    unreadable = sum(call.is_unreadable for call in calls.values())
    while True:
        with suppress(SessionExists, SessionNotFound):  # another process was as quick
            return _attempt(host, batch, calls, options), unreadable


def _attempt(host: Host, batch: Batch, calls: dict[str, Call], options: Options) -> Outcome:
    name, candidates = batch.session_id, list(_candidates(batch, calls))
    is_awaited = any(one.call.ids and not one.call.answer for one in candidates)
    unplaced: Outcome = "awaited" if is_awaited else "unplaced"
    with host.gate.write() as connection:
        log = None
        with suppress(SessionNotFound):
            log = Log.lock(connection, catalog.find(connection, name).lifecycle_id)
        if deletions.is_deleted_since(connection, name, batch.trace.began, host.builder.keyed_hash):
            return "deleted"
        if log is None:
            if not turns.main_line(candidates, Transcript([])):
                return unplaced
            log = Log.lock(connection, catalog.create(connection, name).lifecycle_id)
        if log.borrows:  # its text is not Sayso's to keep
            return "unplaced"
        log.app = host.app
        with recording(log, host.digester) as recorder:
            is_placed = _Writer(recorder, batch, calls, options).write(candidates)
    return "written" if is_placed else unplaced


def _candidates(batch: Batch, calls: dict[str, Call]) -> Iterator[Candidate]:
    for call in calls.values():
        around = batch.trace.around(call.step)
        spans = [step.span for step in (call.step, *around)]
        marks = (span.attributes.get(TURN_MARK) for span in spans)
        mark = next((mark for mark in marks if isinstance(mark, bool)), None)
        if mark or all(step.role == "other" for step in around):
            names = [span.name for span in spans]
            names.append(str(spans[0].attributes.get("gen_ai.agent.name")))
            results = [spans[-1].attributes.get(key) for key in _RESULT_KEYS] if around else []
            yield Candidate(call, mark, names, [r for r in results if isinstance(r, str)])


class _Writer:
    def __init__(
        self, recorder: Recorder, batch: Batch, calls: dict[str, Call], options: Options
    ) -> None:
        self._recorder = recorder
        self._log = recorder.log
        self._batch = batch
        self._calls = calls
        self._options = options
        self._left = list(batch.steps)
        self._read: dict[str, list[Message]] = {}  # by span id: what a call was given
        self._wrote: dict[str, list[Message]] = {}
        self._messages: dict[int, Message] = {}  # by seq, hidden ones too
        self._entries: dict[int, Entry] = {}
        self._shown: list[Message] = []
        self._chat = Transcript([])

    def write(self, candidates: Sequence[Candidate]) -> bool:
        """False if the trace belongs to no exchange."""
        log, trace_id = self._log, self._batch.trace.id
        about = span_ties.latest_of_trace(log, trace_id)
        is_answered = log.seq_of(trace_id) is not None
        if candidates:
            self._look()
        last: Call | None = None
        for one in turns.main_line(candidates, self._chat):
            if last is not None and last.is_final:
                # Each answer takes the spans that began before the next call did.
                waiting, self._left = self._split(one.call.step.span.start_nanos, last)
                self._append(waiting, about)
            if (seq := self._record(one, is_answered)) is not None:
                last, about = one.call, self._exchange_of(seq)
                is_answered = is_answered or last.is_final
        about = about or self._find_recorded(candidates)
        if about:
            self._append(self._left, about)
        return bool(about)

    # Messages

    def _record(self, one: Candidate, is_answered: bool) -> int | None:
        """Returns the seq of the call's last message, or None if it is no turn."""
        call, chat, log = one.call, self._chat, self._log
        if self._happened_since("cleared", call):
            return None
        sends_history = self._options.sends_history
        reading = turns.read(one, chat, sends_history=sends_history, is_answered=is_answered)
        if reading == "aside":
            return None
        log.time, start = call.step.began, log.next_seq
        is_pasted = turns.retells(one.prompt, chat)
        answer = self._with_sources(one)
        asked_at = self._shown[chat.asked].time if chat.questions else 0
        if reading != "next" and asked_at > call.step.began:
            shown = self._record_overtaken(one, answer)
        else:
            shown = self._sync([*self._history(one, reading), *answer])
        log.time = None
        self._look()
        if not shown:
            return None
        self._judge_new(start, call, is_pasted)
        cut = len(shown) - len(answer)
        span_id = call.step.span.span_id
        self._read[span_id], self._wrote[span_id] = shown[:cut], shown[cut:]
        self._name_answer(call, shown[cut:])
        return shown[-1].seq

    def _history(self, one: Candidate, reading: turns.Reading) -> list[Turn]:
        """The conversation as the call was made. Hides what the call shows to be gone."""
        chat, recorder = self._chat, self._recorder
        if reading == "next":
            if not one.prompt.turns:  # its question is lost, and it answers no earlier one
                recorder.append([message_draft("user", "")])
                return chat.turns
            followed = self._log.seq_of(one.call.follows)
            cut = next((at + 1 for at, m in enumerate(self._shown) if m.seq == followed), None)
            return turns.extended(chat, one.prompt, cut=cut)
        if reading == "restart":
            hider = hiding_draft(self._shown[chat.asked].seq, self._log.next_seq - 1)
            recorder.append_history([hider], Edit())
        elif reading == "correction":
            for message in self._shown[chat.asked :]:
                if self._entries[message.seq].kind in REPLIES:
                    recorder.delete(message.seq)
        return self._without_deleted(one)

    def _without_deleted(self, one: Candidate) -> list[Turn]:
        """A message that was deleted while the model worked must not return with its prompt."""
        hider = self._recorder.keeper.progress.last_hider
        if hider is None or self._time_of(hider) <= one.call.step.began:
            return one.prompt.turns
        gone = [self._messages[e.seq] for e in self._entries.values() if e.hidden_at == hider]
        said = {(message.role, letters_in(text_in(message.parts))) for message in gone}
        pairs = enumerate(zip(one.prompt.turns, one.prompt.said, strict=True))
        return [t for at, (t, s) in pairs if at >= one.prompt.asked or (t.role, s) not in said]

    def _record_overtaken(self, one: Candidate, answer: list[Turn]) -> list[Message]:
        """A later call is in the log already, and this one must not read as a rewind of it."""
        chat = self._chat
        if not (answer and one.prompt.questions):
            return []
        if one.prompt.question in chat.said_by("user"):
            start = chat.said.index(str(one.prompt.question))
            for at in range(start, len(chat.turns)):
                if chat.said[at] == one.answers[-1] and at + 1 >= len(answer):
                    return self._shown[: at + 1]
            return []
        # The conversation went on without it. It can be rated, and is in no other share.
        shown = self._sync([*chat.turns, *one.prompt.turns[one.prompt.asked :], *answer])
        self._sync(chat.turns)
        return shown[len(chat.turns) :]

    def _sync(self, history: Sequence[Turn]) -> list[Message]:
        return sync(self._recorder, [[turn] for turn in history], None, NO_DETAILS)

    def _judge_new(self, start: int, call: Call, is_pasted: bool) -> None:
        """A prompt is the app's work, and it may have pasted other turns into any part of it."""
        keeper = self._recorder.keeper
        new = [entry for entry in self._entries.values() if entry.seq >= start]
        if self._happened_since("revoked", call):
            keeper.revoke_late(new)
        for entry in new:
            if entry.kind == "context":
                keeper.retold_if(entry, self._has_pasted_turn(entry, start))
        if questions := [entry for entry in new if entry.kind == "question"]:
            keeper.retold_if(questions[-1], is_pasted)

    def _has_pasted_turn(self, context: Entry, start: int) -> bool:
        """Answers quote the documents in a prompt, so a piece of one counts only if it is home."""
        home, letters = self._recorder.keeper.home, self._letters(context)
        # A prompt can hold nothing that was said after it first came.
        same = (e for e in self._entries.values() if e.kind == "context" and e.seq < start)
        came = min((e.seq for e in same if e.digests == context.digests), default=start)
        earlier = [e for e in self._entries.values() if e.seq < came and e.is_spoken]
        telling = (e for e in earlier if e.kind == "question" or home.holds_text(e.seq))
        return quotes(letters, self._spoken()) or overlaps(letters, map(self._letters, telling))

    def _happened_since(self, what: Literal["cleared", "revoked"], call: Call) -> bool:
        """Whether the chat was cleared or revoked while the call was under way."""
        home = self._recorder.keeper.home
        if what == "revoked":
            return home.revoked_at is not None and self._time_of(home.revoked_at) > call.step.began
        # A late span of a cleared exchange is cleared too, but is logged after the clear.
        cleared = (range(last, first - 1, -1) for first, last in list(home.of("cleared"))[::-1])
        events = (
            event for seqs in cleared for seq in seqs for event in self._log.events(seq - 1, 1)
        )
        return next((event.time > call.step.began for event in events if event.type != SPAN), False)

    def _time_of(self, seq: int) -> int:
        return max((event.time for event in self._log.events(seq - 1, 1)), default=0)

    def _with_sources(self, one: Candidate) -> list[Turn]:
        answer, start = one.call.answer, one.call.step.span.start_nanos
        found = [s for s in self._left if s.role == "retriever" and s.span.end_nanos <= start]
        if not (found and one.call.is_final):
            return answer
        prompt = one.prompt
        exchange = prompt.said[prompt.asked :]
        earlier = [said for said in self._spoken() if said not in exchange]
        for role in ("user", "assistant"):
            earlier += prompt.said_by(role, 0, prompt.asked)
        # Any other message may come to stay home apart from this answer, as a former answer does.
        # Apps paste documents into the system prompt, so only its opening counts.
        exchange += prompt.said[prompt.top : prompt.asked]
        exchange += (said[:_OPENING] for said in prompt.said[: prompt.top])
        for entry in self._entries.values():
            is_prompt = entry.kind == "context" and entry.turn is None
            exchange.append(self._letters(entry)[: _OPENING if is_prompt else None])
        had = (source for message in self._messages.values() for source in message.sources or ())
        known = {source.get("text") for source in had}
        sources = sources_of(found, earlier=earlier, exchange=exchange, known=known)
        last = replace(answer[-1], details=replace(answer[-1].details, sources=sources))
        return [*answer[:-1], last]

    def _name_answer(self, call: Call, wrote: Sequence[Message]) -> None:
        if answers := [message.seq for message in wrote if message.role == "assistant"]:
            names = dict.fromkeys([*call.ids, self._batch.trace.id], answers[-1])
            own_ids.assign(self._log, names, lambda earlier, later: False)

    def _find_recorded(self, candidates: Sequence[Candidate]) -> Ranges:
        """Where the spans have no messages, the app may have recorded the answer itself."""
        log, trace_id = self._log, self._batch.trace.id
        silent = [one.call for one in candidates if not one.call.answer]
        found = [(call, seq) for call in silent for seq in map(log.seq_of, call.ids) if seq]
        seq = found[-1][1] if found else log.seq_of(trace_id)
        if seq is None:
            return Ranges()
        self._look()
        for call, at in found:
            if at in self._messages:
                self._wrote[call.step.span.span_id] = [self._messages[at]]
                self._name_answer(call, [self._messages[at]])
        return self._exchange_of(seq) if seq in self._entries else Ranges()

    # The log as it stands

    def _look(self) -> None:
        entries = (entry for page in outline.pages(self._log) for entry in page)
        self._entries = {entry.seq: entry for entry in entries if entry.kind != "hider"}
        unread = [seq for seq in self._entries if seq not in self._messages]
        self._messages |= {message.seq: message for message in self._log.messages_at(unread)}
        shown = outline.shown(self._log)
        self._shown = [self._messages[entry.seq] for entry in shown]
        pairs = zip(self._shown, shown, strict=True)
        self._chat = Transcript(
            [Turn(m.role, m.parts, summary=e.kind == "summary") for m, e in pairs]
        )

    def _letters(self, entry: Entry) -> str:
        return letters_in(text_in(self._messages[entry.seq].parts))

    def _spoken(self) -> list[str]:
        """The questions, answers and summaries of the whole log."""
        entries = self._entries.values()
        return [self._letters(e) for e in entries if e.kind in ("question", "answer", "summary")]

    def _exchange_of(self, seq: int) -> Ranges:
        """The messages of its turn that stood when it was given."""
        last = self._entries[seq]
        same = (e for e in self._entries.values() if e.turn == last.turn and e.turn is not None)
        stood = [e.seq for e in same if e.kind != "summary" and e.was_shown_at(seq)]
        return Ranges.of([seq, *stood])

    # Spans

    def _split(self, next_start: int, last: Call) -> tuple[list[Step], list[Step]]:
        end = min(next_start - 1, last.step.span.end_nanos)
        is_early = [step.span.start_nanos <= end or step is last.step for step in self._left]
        pairs = list(zip(self._left, is_early, strict=True))
        return [s for s, early in pairs if early], [s for s, early in pairs if not early]

    def _append(self, steps: Sequence[Step], about: Ranges) -> None:
        if not self._entries:
            self._look()
        sieve = Sieve(self._said(), self._names, self._options.attributes)
        exchange = [self._messages[s] for a, b in about for s in range(a, b + 1)]
        drafts = [event_draft(SPAN, self._span(s, sieve, exchange).to_data()) for s in steps]
        self._recorder.append_spans(drafts, self._batch.trace.id, about)

    def _span(self, step: Step, sieve: Sieve, exchange: Sequence[Message]) -> Span:
        span_id = step.span.span_id
        read, wrote = self._read.get(span_id, []), self._wrote.get(span_id, [])
        stored: tuple[str, ...] = (*MESSAGE_KEYS, *_VALUE_KEYS) if read else ()
        if step.role == "helper":
            read, wrote = _of_tool(step, exchange)
            stored = (*_TOOL_KEYS, *_VALUE_KEYS) if wrote else ()
        elif step.role == "retriever" and any(message.sources for message in exchange):
            stored = DOCUMENT_KEYS
        return replace(
            sieve.sift(step, stored_elsewhere=stored),
            inputs=self._runs(read),
            outputs=tuple(dict.fromkeys(m.id for m in wrote if not id_forms.is_telling(m.id))),
        )

    def _runs(self, messages: Sequence[Message]) -> tuple[tuple[int, int], ...]:
        """As few ranges as hold these messages and no other."""
        seqs = list(self._entries)
        places = {seq: at for at, seq in enumerate(seqs)}
        runs = Ranges.of(places[message.seq] for message in messages)
        return tuple((seqs[first], seqs[last]) for first, last in runs)

    def _said(self) -> Iterator[str]:
        """The conversation, and what side calls and retrievers may have made of it."""
        yield from (text_in(message.parts) for message in self._messages.values())
        for span_id, call in self._calls.items():
            if span_id not in self._read:
                yield from (text_in(turn.parts) for turn in (*call.prompt, *call.answer))
        for step in self._batch.steps:
            if step.role == "retriever":
                yield from (str(step.span.attributes.get(key, "")) for key in _QUERY_KEYS)

    @cached_property
    def _names(self) -> set[str]:
        names = {self._batch.session_id, state.standing(self._log).policy.subject or ""}
        steps = self._batch.trace.steps.values()
        return names | {name for step in steps for name in names_in(dict(step.span.attributes))}


def _of_tool(step: Step, exchange: Sequence[Message]) -> tuple[list[Message], list[Message]]:
    """The message with the call that a tool's span ran, and the one with its result."""
    attributes = step.span.attributes
    call_id = attributes.get("gen_ai.tool.call.id") or attributes.get("tool.id")
    call_id = call_id or dig(decoded(attributes.get("output.value")), "data", "tool_call_id")
    name = attributes.get("gen_ai.tool.name") or attributes.get("tool.name")
    parts = [(message, part) for message in exchange for part in message.parts]
    calls = [
        (message, part.get("id"))
        for message, part in parts
        if part["type"] == "tool_call"
        if (part.get("id") == call_id if call_id else part["name"] == name)
    ]
    if len(calls) != 1:
        return [], []
    results = [m for m, p in parts if p["type"] == "tool_call_response" and p["id"] == calls[0][1]]
    return [calls[0][0]], results[:1]
