"""Recording which tools each answer had, with each set stored once and not on every turn."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from sayso.consent import outline
from sayso.consent.recorder import Recorder
from sayso.log.drafts import Draft, event_draft
from sayso.log.model import MESSAGE_TYPES, Event, Message
from sayso.log.tools import TOOLS, Tools, is_for
from sayso.log.values import from_json, to_json


def append_with_tools(recorder: Recorder, drafts: Sequence[Draft], tools: Tools) -> list[Event]:
    """Append `drafts`, and note that the answers among them had these tools."""
    if not tools:
        return recorder.append(drafts)
    log = recorder.log
    last = None if any(d.replaces for d in drafts) else outline.last_answer(log, at=log.next_seq)
    offered = Offered(recorder, [] if last is None else log.messages_at([last]))
    events = recorder.append(offered.refer(drafts, [tools] * len(drafts)))
    offered.write()
    return events


class Offered:
    """The sets of tools that `earlier` answers had, and those that one change adds.

    `stays` says whether the turn of the answer at a seq outlasts the change. A set goes home with
    the turn that first had it, so only then can a new answer rely on it.
    """

    def __init__(
        self,
        recorder: Recorder,
        earlier: Iterable[Message],
        stays: Callable[[int], bool] = lambda seq: True,
    ) -> None:
        self._recorder = recorder
        self._answers = {m.tools_seq: m.seq for m in earlier if m.tools_seq is not None}
        self._stays = stays
        self._read: dict[int, dict[str, Any]] = {}
        self._new: dict[int, dict[str, Any]] = {}

    def refer(self, drafts: Sequence[Draft], tools: Sequence[Tools]) -> list[Draft]:
        """The drafts that are about to be appended, with each answer naming its tools."""
        start = self._recorder.log.next_seq
        referring, last, seq = list(drafts), None, None
        for at, (draft, offered) in enumerate(zip(drafts, tools, strict=True)):
            if offered and draft.type == MESSAGE_TYPES["assistant"] and not draft.summary:
                if seq is None or offered != last:
                    last, seq = offered, self._find(offered)
                if seq is None:
                    seq = start + len(drafts) + len(self._new)
                    self._new[seq] = {"answerSeq": start + at, "tools": offered}
                referring[at] = naming(draft, seq)
        return referring

    def write(self, *, is_borrowed: bool = False) -> None:
        """Call once those drafts are appended, and before anything else is."""
        for data in self._new.values():
            draft = event_draft(TOOLS, data)
            if is_borrowed:
                digest = self._recorder.digester.exactly(data["tools"])
                stand_in = {"answerSeq": data["answerSeq"], "digest": digest}
                draft = draft._replace(stand_in=to_json(stand_in)[0])
            self._recorder.append_tools(draft, answer=data["answerSeq"])

    def lend(self, shown: Iterable[tuple[Message, Tools]]) -> dict[int, Callable[[], str]]:
        """The text of the stand-ins, from an app's history. What it no longer gives stays home."""
        lent: dict[int, Callable[[], str]] = {}
        for message, tools in shown:
            seq = message.tools_seq
            if seq is not None and seq not in lent and self._holds(seq, tools):
                lent[seq] = partial(_text_of, self._data(seq)["answerSeq"], tools)
        lost = [seq for seq in self._answers if seq not in lent and "digest" in self._data(seq)]
        self._recorder.note_not_kept(lost)
        return lent

    def _find(self, tools: Tools) -> int | None:
        for seq in (*self._new, *reversed(self._answers)):
            if self._holds(seq, tools) and (seq in self._new or self._is_reusable(seq)):
                return seq
        return None

    def _is_reusable(self, seq: int) -> bool:
        keeper = self._recorder.keeper
        if keeper.progress.has_revoked:
            return True  # another copy would stay home too
        return seq in keeper.home.shareable() and self._stays(self._data(seq)["answerSeq"])

    def _holds(self, seq: int, tools: Tools) -> bool:
        data = self._data(seq)
        if "digest" in data:
            return bool(data["digest"] == self._recorder.digester.exactly(tools))
        return bool(data.get("tools") == tools)

    def _data(self, seq: int) -> dict[str, Any]:
        if seq in self._new:
            return self._new[seq]
        if seq not in self._read:
            self._read[seq] = {}
            for event in self._recorder.log.events(seq - 1, 1):
                if is_for(self._answers.get(seq, seq), event.type, event.data):
                    self._read[seq] = event.data
        return self._read[seq]


def naming(answer: Draft, tools_seq: int) -> Draft:
    data, size = to_json(from_json(answer.data) | {"toolsSeq": tools_seq})
    return answer._replace(data=data, size=size)


def _text_of(answer_seq: int, tools: Tools) -> str:
    return to_json({"answerSeq": answer_seq, "tools": tools})[0]
