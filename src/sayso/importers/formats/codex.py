"""Codex CLI's rollouts: lines of `{timestamp, type, payload}` that hold most messages twice."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sayso.errors import InvalidInput
from sayso.formats import read_item
from sayso.formats.parts import read_content, text_of
from sayso.formats.turn import Turn
from sayso.importers.coercion import elements, fields, identifier, label, milliseconds, text
from sayso.importers.conversation import Conversation
from sayso.importers.formats.codex_events import read_event, with_typed_texts
from sayso.importers.injected import context_pattern, without_context
from sayso.importers.results import UNKNOWN_MESSAGE, PlacedValue, Report

NAME = "codex"

_KINDS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_SUMMARY = "Another language model started to solve this problem"
_CONTEXT = context_pattern(
    tags=r"[a-z]++(?:[_ ][a-z]++){1,5}|skill|permissions|INSTRUCTIONS",
    openings=r"# AGENTS\.md instructions|Warning: apply_patch was requested"
    r"|Warning: The maximum number of unified exec",
    summary=_SUMMARY,
)
# Codex's own screen shows what follows the last of these headings.
_EDITOR_CONTEXT = re.compile(
    r"\s*(?:#|<).*\n## My request for Codex:"
    r"|\s*# (?:Context from my IDE|Files mentioned by|In app browser|Selected text|\w+ comments)"
    r".*\n## My request:",
    re.DOTALL,
)
_UUID7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[0-9a-f-]{17}")
_REPLAY_MILLISECONDS = 1000


def recognises(value: Any) -> bool:
    line = fields(value)
    return (line.get("type") in _KINDS and "payload" in line) or _is_early_header(line)


def read(values: Iterator[PlacedValue], report: Report) -> Iterator[Conversation]:
    rollout: _Rollout | None = None
    for placed, typed in with_typed_texts(values):
        line = fields(placed.value)
        if _is_early_header(line):
            line = {"type": "session_meta", "payload": line}
        elif "payload" not in line:  # the first releases wrote the model's items bare
            line = {"type": "response_item", "payload": placed.value}
        if rollout and line.get("type") == "session_meta" and not rollout.includes(line):
            yield rollout.finish()
            rollout = None
        rollout = rollout or _Rollout(placed, report)
        report.attempt(placed, rollout.add, line, typed, placed)
    if rollout:
        yield rollout.finish()


def _is_early_header(line: dict[str, Any]) -> bool:
    return line.keys() - {"git"} == {"id", "timestamp", "instructions"}


def _without_editor_context(turn: Turn) -> list[Turn]:
    """An editor puts its open files and selection in front of the prompt, on both channels."""
    for number, part in enumerate(turn.parts if turn.role == "user" else ()):
        if context := _EDITOR_CONTEXT.match(text_of([part])):
            request = read_content(part["content"][context.end() :].strip())
            typed = [*turn.parts[:number], *request, *turn.parts[number + 1 :]]
            return [Turn("system", read_content(context[0])), Turn("user", typed)]
    return [turn]


class _Rollout:
    def __init__(self, start: PlacedValue, report: Report) -> None:
        self._report = report
        self._conversation = Conversation(NAME, start)
        self._replay: _Replay | None = None
        self._model: str | None = None
        self._has_model_items = False
        self._tokens_so_far: Any = None
        self._prompts: list[int] = []  # numbers of the user's messages, for a rollback
        # What one channel has said in this turn, and the other may say again.
        self._unpaired: deque[tuple[str, str, str]] = deque(maxlen=100)

    def includes(self, header: dict[str, Any]) -> bool:
        """A fork replays its ancestors' headers. Any other begins the next rollout."""
        own = identifier(fields(header.get("payload")).get("id")) == self._conversation.id
        return own or self._replay is not None or not self._conversation.message_count

    def add(self, line: dict[str, Any], typed: list[str], placed: PlacedValue) -> None:
        conversation, payload = self._conversation, fields(line.get("payload"))
        channel, time = str(line.get("type")), line.get("timestamp")
        if self._replay and channel != "session_meta" and self._replay.is_over(line):
            conversation.seed_length, self._replay = conversation.length, None
        try:
            turns = self._read_turns(channel, payload, typed)
        except InvalidInput:
            turns = None
            if "role" in payload or channel == "event_msg":
                self._report.warn(UNKNOWN_MESSAGE, placed.line, placed.item)
        for turn in turns or []:
            self._add_turn(turn, channel, payload.get("id"), time)
        if turns is not None:
            return
        kind = text(payload.get("type")) or channel
        # What replaces the history is mostly a copy of it.
        data = {name: value for name, value in payload.items() if name != "replacement_history"}
        conversation.add_record(kind, data or line.get("payload"), time=time)
        if channel == "session_meta":
            self._read_header(payload)
        elif channel == "turn_context":
            self._model = text(payload.get("model")) or self._model
        elif channel == "compacted":
            self._compact(payload, time)
        elif kind == "token_count":
            self._count(fields(payload.get("info")))
        elif kind == "thread_rolled_back":
            self._roll_back(payload.get("num_turns"), time)
        elif kind == "thread_name_updated":
            conversation.title = label(payload.get("thread_name"))

    def finish(self) -> Conversation:
        if self._replay:
            self._conversation.seed_length = self._conversation.length
        return self._conversation

    def _read_turns(
        self, channel: str, payload: dict[str, Any], typed: list[str]
    ) -> list[Turn] | None:
        if channel == "event_msg":
            return read_event(payload, tools=not self._has_model_items)
        if channel != "response_item" or not (turns := read_item(payload)):
            return None
        self._has_model_items = True
        return [piece for turn in turns for piece in without_context(turn, _CONTEXT, typed)]

    def _add_turn(self, turn: Turn, channel: str, message_id: Any, time: Any) -> None:
        parts = turn.parts
        is_spoken = turn.role == "user" or (turn.role == "assistant" and text_of(parts))
        if parts and all(part["type"] == "reasoning" for part in parts):
            parts = [p for p in parts if not self._is_echo(channel, "reasoning", p["content"])]
        elif is_spoken and self._is_echo(channel, turn.role, text_of(parts)):
            return
        if not parts and turn.role != "user":
            return
        if turn.role == "user":
            self._prompts.append(self._conversation.message_count)
        model = self._model if turn.role == "assistant" else None
        for piece in _without_editor_context(replace(turn, parts=parts, model=model)):
            self._conversation.add_message(piece, id=message_id, time=time)

    def _is_echo(self, channel: str, speaker: str, words: str) -> bool:
        """The screen's copy can lack markup that the model's has, so openings are compared."""
        words = words.strip()
        for earlier in self._unpaired:
            alike = words[:64] in earlier[2] or earlier[2][:64] in words
            if alike and earlier[0] != channel and earlier[1] == speaker:
                self._unpaired.remove(earlier)
                return True
        if speaker != "reasoning":  # an answer ends the wait for a prompt's copy, and the reverse
            stale = "assistant" if speaker == "user" else "user"
            self._unpaired = deque((e for e in self._unpaired if e[1] != stale), maxlen=100)
        self._unpaired.append((channel, speaker, words))
        return False

    def _read_header(self, header: dict[str, Any]) -> None:
        conversation, thread = self._conversation, identifier(header.get("id"))
        if conversation.id is None:
            conversation.id, conversation.cwd = thread, label(header.get("cwd"))
            conversation.created_at = (
                milliseconds(header.get("timestamp")) or conversation.created_at
            )
            spawn = fields(fields(fields(header.get("source")).get("subagent")).get("thread_spawn"))
            origin = identifier(header.get("forked_from_id"))
            starter = header.get("parent_thread_id") or spawn.get("parent_thread_id")
            conversation.parent_id = origin or identifier(starter)
            ordinal = header.get("subagent_history_start_ordinal")
            if ordinal or (origin and not header.get("history_base")):
                self._replay = _Replay(conversation, ordinal)
        elif thread != conversation.id and self._replay is None:
            conversation.parent_id = conversation.parent_id or thread
            self._replay = _Replay(conversation, None)

    def _count(self, info: dict[str, Any]) -> None:
        """Codex says its last count again whenever it learns of its rate limits."""
        so_far = info.get("total_token_usage") or info.get("last_token_usage")
        if so_far and so_far != self._tokens_so_far:
            self._tokens_so_far = so_far
            self._conversation.add_to_answer(info.get("last_token_usage"))

    def _compact(self, payload: dict[str, Any], time: Any) -> None:
        """A summary that only the provider can read replaces nothing, or nothing would be left."""
        contents = (
            fields(item).get("content") for item in elements(payload.get("replacement_history"))
        )
        texts = (text(fields(block).get("text")) for c in contents for block in elements(c))
        in_history = next((words for words in texts if words and words.startswith(_SUMMARY)), None)
        if summary := text(payload.get("message")) or in_history:
            self._conversation.summarise(Turn("system", read_content(summary)), time=time)
            self._prompts = []

    def _roll_back(self, turns: Any, time: Any) -> None:
        if type(turns) is int and turns > 0 and self._prompts:
            self._conversation.hide_from(self._prompts[-turns:][0], time=time)
            del self._prompts[-turns:]
            self._unpaired.clear()


class _Replay:
    """The start of a fork, where its parent's lines stand again under new timestamps."""

    def __init__(self, fork: Conversation, own_from_ordinal: Any) -> None:
        self._own_from_ordinal = own_from_ordinal
        self._began = fork.created_at or 0
        self._minted = _minted_at(fork.id)
        self._has_turn_ids = False

    def is_over(self, line: dict[str, Any]) -> bool:
        if type(self._own_from_ordinal) is int and type(line.get("ordinal")) is int:
            return bool(line["ordinal"] >= self._own_from_ordinal)
        # A turn's id says when it first ran.
        if self._minted and (turn := _minted_at(fields(line.get("payload")).get("turn_id"))):
            self._has_turn_ids = True
            return turn >= self._minted
        time = milliseconds(line.get("timestamp")) or 0
        return not self._has_turn_ids and time > self._began + _REPLAY_MILLISECONDS


def _minted_at(uuid: Any) -> int | None:
    match = _UUID7.fullmatch(text(uuid) or "")
    return int(match[1] + match[2], 16) if match else None
