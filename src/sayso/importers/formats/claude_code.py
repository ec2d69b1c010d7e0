"""Claude Code's transcripts: a line for each block of a message, linked by `parentUuid`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import read_item
from sayso.formats.citations import join_texts
from sayso.formats.parts import text_of
from sayso.formats.turn import Turn
from sayso.formats.usage import usage_in, with_usage
from sayso.importers.coercion import fields, identifier, label, text
from sayso.importers.conversation import Conversation
from sayso.importers.formats.claude_code_commands import with_commands_as_typed
from sayso.importers.injected import context_pattern, without_context
from sayso.importers.results import UNKNOWN_MESSAGE, PlacedValue, Report

NAME = "claude-code"

_OPEN_THREADS = 16
_LINES_WITHIN_A_MESSAGE = 1000
_LINES_TO_REWIND = 20_000  # far more than a context window holds
_CONTEXT = context_pattern(
    tags=r"(?:local-)?command-[\w-]+|bash-\w+|ide_\w+|system-reminder|task-notification"
    r"|teammate-message|user-memory-input|[\w-]+-hook",
    openings=r"\[Request interrupted by user|Caveat: The messages below were generated",
    summary="This session is being continued from a previous conversation",
)
_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isSynthetic", "isApiErrorMessage")
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}  # best first

_SplitPrompt = Callable[[Turn, dict[str, Any]], list[Turn]]  # a turn and its line, by who spoke


def recognises(value: Any) -> bool:
    line = fields(value)
    if line.get("type") == "file-history-snapshot" or {"type", "leafUuid"} <= line.keys():
        return True
    is_placed = any(name in line for name in ("sessionId", "session_id", "parentUuid", "uuid"))
    return (
        is_placed and _kind(line) in ("user", "assistant") and isinstance(line.get("message"), dict)
    )


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    def split_prompt(turn: Turn, _: dict[str, Any]) -> list[Turn]:
        turns = without_context(turn, _CONTEXT)
        # An editor adds its context only to a prompt, so there was one, even if it had no words.
        if turn.role == "user" and all(piece.role == "system" for piece in turns):
            turns += [Turn("user", [])] if text_of(turn.parts).lstrip().startswith("<ide_") else []
        return turns

    return read_threads(NAME, with_commands_as_typed(values), report, split_prompt)


def read_threads(
    format: str, values: Iterator[PlacedValue], report: Report, split_prompt: _SplitPrompt
) -> Iterator[Conversation]:
    """A file can hold several threads: the main one, sub-agents', and others joined to it."""
    threads: list[_Thread] = []  # the one last written to is last
    for placed in values:
        line = fields(placed.value)
        thread = next((t for t in reversed(threads) if t.owns(line)), None)
        if thread is None:
            thread = _Thread(Conversation(format, placed), report, split_prompt)
        else:
            threads.remove(thread)
        threads.append(thread)
        report.attempt(placed, thread.add, placed)
        if len(threads) > _OPEN_THREADS:
            idle = next((t for t in threads[:-1] if t.is_sidechain), threads[0])
            threads.remove(idle)
            yield idle.finish()
    yield from sorted((thread.finish() for thread in threads), key=lambda done: done.line)


def _kind(line: dict[str, Any]) -> str:
    return str(line.get("type") or "record").lower()


def _session_of(line: dict[str, Any]) -> str | None:
    return identifier(line.get("sessionId") or line.get("session_id"))


def _agent_of(line: dict[str, Any]) -> str | None:
    """Empty for a sub-agent that has no name, and None for the main thread."""
    if line.get("isSidechain") or line.get("parent_tool_use_id"):
        return identifier(line.get("agentId") or line.get("parent_tool_use_id")) or ""
    return None


class _Thread:
    def __init__(
        self, conversation: Conversation, report: Report, split_prompt: _SplitPrompt
    ) -> None:
        self._conversation, self._split_prompt = conversation, split_prompt
        self._conversation.in_instalments = True
        self._report = report
        self._session: str | None = None
        self._agent: str | None = None
        self._seen: set[int] = set()
        self._places: dict[str, tuple[int, int]] = {}  # uuid: (prompts through it, messages before)
        self._prompts: list[int] = []  # numbers of the messages typed on the current branch
        self._messages = 0
        self._kept_from: int | None = None  # the first message that the next summary spares
        self._titles: dict[str, str | None] = {}
        # An answer stays open for more blocks, and what comes between them waits behind it.
        self._answer: tuple[Any, Turn] | None = None
        self._usage: Any = None  # each of its lines counts the whole request so far
        self._waiting: list[Callable[[], object]] = []

    @property
    def is_sidechain(self) -> bool:
        return self._agent is not None

    def owns(self, line: dict[str, Any]) -> bool:
        session, agent = _session_of(line), _agent_of(line)
        if session is None or self._session is None:
            return True
        follows = text(line.get("parentUuid")) in self._places
        return agent == self._agent and (follows or (session == self._session and agent != ""))

    def add(self, placed: PlacedValue) -> None:
        line = fields(placed.value)
        kind, uuid, time = _kind(line), text(line.get("uuid")), line.get("timestamp")
        if uuid and self._is_repeat(uuid, line):
            return
        self._note_header(line, kind)
        depth = self._places.get(text(line.get("parentUuid")) or "", (len(self._prompts), 0))[0]
        if kind == "user" and line.get("parentUuid", "") is None:  # a rewind to the very start
            depth = 0
        before = self._messages
        try:
            turns = _read_turns(line, kind, self._split_prompt)
        except InvalidInput:
            self._report.warn(UNKNOWN_MESSAGE, placed.line, placed.item)
            self._add_other(placed, kind)
            is_prompt = kind == "user" and not (line.get("toolUseResult") or line.get("isMeta"))
            turns = [Turn("user" if is_prompt else "system", [])]
        if line.get("subtype") == "rewind":  # Qwen Code marks it at once
            depth = depth if line.get("parentUuid") else 0
            self._rewind(depth, time)
        if not turns:
            self._add_other(placed, kind)
        elif line.get("isCompactSummary"):
            self._compact(turns, uuid, time)
            depth = 0
        elif kind == "assistant" and turns[0].role == "assistant":
            self._add_answer(placed, turns[0], fields(line["message"]).get("id") or uuid)
        else:
            if kind == "user" and any(turn.role == "user" for turn in turns):
                depth = self._begin_prompt(depth, time)
            for turn in turns:
                self._messages += 1
                self._queue(
                    placed, partial(self._conversation.add_message, turn, id=uuid, time=time)
                )
        if uuid:
            self._places[uuid] = (depth, before)
            if len(self._places) > 2 * _LINES_TO_REWIND:
                self._places = dict(list(self._places.items())[_LINES_TO_REWIND:])

    def finish(self) -> Conversation:
        self._flush()
        self._seen.clear()
        conversation = self._conversation
        conversation.title = next(filter(None, map(self._titles.get, _TITLES)), None)
        if conversation.seed_length is None and not self.is_sidechain:
            conversation.seed_length = conversation.length  # a fork with nothing of its own yet
        return conversation

    def _is_repeat(self, uuid: str, line: dict[str, Any]) -> bool:
        """Compacting and branching write earlier lines again."""
        message = fields(line.get("message"))
        mark = hash((uuid, repr(message.get("content") or message.get("parts"))))
        repeated = mark in self._seen
        self._seen.add(mark)
        return repeated

    def _note_header(self, line: dict[str, Any], kind: str) -> None:
        conversation, session = self._conversation, _session_of(line)
        conversation.cwd = conversation.cwd or label(line.get("cwd"))
        if kind in _TITLES:
            self._titles[kind] = label(line.get(_TITLES[kind]))
        if session and self._session is None:
            self._session, self._agent = session, _agent_of(line)
            conversation.id = session
            if self.is_sidechain:  # it carries its parent's id
                conversation.id = identifier(f"agent-{self._agent or line.get('uuid')}")
                conversation.parent_id = session
        elif session and session != self._session and not self.is_sidechain:
            self._flush()  # a resumed session begins with a copy of the earlier one
            conversation.id, conversation.parent_id = session, self._session
            self._session, conversation.seed_length = session, conversation.length
        if origin := identifier(fields(line.get("forkedFrom")).get("sessionId")):
            conversation.parent_id, conversation.seed_length = origin, None
        elif conversation.seed_length is None and "message" in line and not self.is_sidechain:
            self._flush()
            conversation.seed_length = conversation.length

    def _add_other(self, placed: PlacedValue, kind: str) -> None:
        line = fields(placed.value)
        if line.get("subtype") == "compact_boundary":
            kept = fields(fields(line.get("compactMetadata")).get("preservedSegment"))
            place = self._places.get(text(kept.get("headUuid")) or "")
            self._kept_from = place[1] if place else None
        keep = partial(
            self._conversation.add_record, kind, placed.value, time=line.get("timestamp")
        )
        self._queue(placed, keep)

    def _add_answer(self, placed: PlacedValue, turn: Turn, message_id: Any) -> None:
        usage = usage_in(placed.value["message"]) or usage_in(placed.value)  # Qwen Code's is beside
        if message_id and self._answer and self._answer[0] == message_id:
            parts = self._answer[1].parts
            if len(parts) < _LINES_WITHIN_A_MESSAGE:
                parts[:] = join_texts(parts + [part for part in turn.parts if part not in parts])
                self._usage = usage or self._usage
                return
        self._flush()
        self._answer, self._usage = (message_id, turn), usage
        self._messages += 1
        time = placed.value.get("timestamp")
        self._queue(placed, partial(self._write_answer, turn, message_id, time))

    def _write_answer(self, turn: Turn, message_id: Any, time: Any) -> None:
        [answer] = with_usage([turn], self._usage)
        self._conversation.add_message(answer, id=message_id, time=time)

    def _begin_prompt(self, depth: int, time: Any) -> int:
        """A prompt that follows an earlier one's parent is a rewind."""
        self._rewind(depth, time)
        self._prompts.append(self._messages)
        return len(self._prompts)

    def _rewind(self, depth: int, time: Any) -> None:
        self._flush()
        if depth < len(self._prompts):
            self._conversation.hide_from(self._prompts[depth], time=time)
            del self._prompts[depth:]
        self._messages = self._conversation.message_count

    def _compact(self, turns: list[Turn], uuid: str | None, time: Any) -> None:
        self._flush()
        summary = Turn("system", [part for turn in turns for part in turn.parts])
        self._conversation.summarise(summary, before=self._kept_from, id=uuid, time=time)
        self._messages, self._prompts, self._kept_from = self._conversation.message_count, [], None

    def _queue(self, placed: PlacedValue, add: Callable[[], object]) -> None:
        self._waiting.append(partial(self._report.attempt, placed._replace(value=None), add))
        if self._answer is None or len(self._waiting) > _LINES_WITHIN_A_MESSAGE:
            self._flush()

    def _flush(self) -> None:
        for add in self._waiting:
            add()
        self._answer, self._waiting = None, []
        self._messages = self._conversation.message_count


def _read_turns(line: dict[str, Any], kind: str, split_prompt: _SplitPrompt) -> list[Turn]:
    """None at all for a line that is no message."""
    attachment, message = fields(line.get("attachment")), line.get("message")
    if attachment.get("type") == "queued_command":  # typed while a tool ran
        kind, message = "user", {"content": attachment.get("prompt")}
    if kind not in ("user", "assistant") or not isinstance(message, dict):
        return []
    turns = read_item(message | {"role": kind, "usage": None})  # read once the answer is whole
    turns = [piece for turn in turns for piece in split_prompt(turn, line)]
    if any(map(line.get, _NOT_SPOKEN)) or message.get("model") == "<synthetic>":
        return [t if t.role == "tool" else replace(t, role="system", model=None) for t in turns]
    return turns
