"""A Sayso session as the memory of an OpenAI Agents SDK run."""

import asyncio
import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agents import FunctionTool, RunContextWrapper, SessionSettings, TResponseInputItem

from sayso.aio import AsyncSession
from sayso.errors import InvalidInput, TargetNotFound
from sayso.formats import to_openai
from sayso.formats.media import blob, with_blobs
from sayso.formats.replies import id_of
from sayso.formats.turn import Turn
from sayso.formats.usage import read_usage
from sayso.log import own_ids
from sayso.log.details import Details, Metadata, Source, Usage
from sayso.log.drafts import Draft, event_draft, hiding_draft, message_draft
from sayso.log.model import ROLES, Event, Message, Part, message_of, visible
from sayso.log.values import from_json, to_json
from sayso.session.handle import Session
from sayso.session.history import checked_tools, own_id, plain, read_turns
from sayso.session.offered import append_with_tools

__all__ = ["SaysoSession"]

# A run needs each item back exactly, with ids and encrypted reasoning that no part holds. So a
# message carries its item too, as a blob: the one shape whose content redaction always removes.
_ITEM = "agentsItem"
_PRESENT: list[Part] = [{"type": "item"}]
# The SDK hands a run's usage only to a session whose four methods all take a `wrapper`.
_Run = RunContextWrapper[Any] | None


class SaysoSession:
    """The Agents SDK's `Session` protocol. An item's `id` is its own id.

    `model` and `metadata` are for every answer. `sources` are for the answer that ends a run, and
    are read only then, so the run's tools can add to the list. `tools` are the agent's.
    """

    def __init__(
        self,
        session: Session | AsyncSession,
        *,
        model: str | None = None,
        metadata: Metadata | None = None,
        sources: Sequence[Source] | None = None,
        tools: Sequence[Any] = (),
        session_settings: SessionSettings | None = None,
    ) -> None:
        self._session = session._sync if isinstance(session, AsyncSession) else session
        self._model = model
        self._metadata = Details.checked(metadata=metadata, sources=sources).metadata
        self._sources = sources
        self._tools = checked_tools(
            [
                {"name": t.name, "description": t.description, "parameters": t.params_json_schema}
                for t in tools
                if isinstance(t, FunctionTool)
            ]
        )
        self.session_id = session.id
        self.session_settings = session_settings

    async def get_items(
        self, limit: int | None = None, *, wrapper: _Run = None
    ) -> list[TResponseInputItem]:
        """The history, or its last `limit` items. Holds no feedback."""
        if limit is None and self.session_settings is not None:
            limit = self.session_settings.limit
        items = await asyncio.to_thread(self._items)
        return items if limit is None else items[max(len(items) - limit, 0) :]

    async def add_items(self, items: list[TResponseInputItem], *, wrapper: _Run = None) -> None:
        """Append all of `items` or none."""
        await asyncio.to_thread(self._add, items, _latest_usage(wrapper))

    async def pop_item(self, *, wrapper: _Run = None) -> TResponseInputItem | None:
        """Hide the last item. It keeps its rating. An answer is shared again once another comes."""
        return await asyncio.to_thread(self._pop)

    async def clear_session(self, *, wrapper: _Run = None) -> None:
        """Start afresh. What came before is never part of a later share."""
        await asyncio.to_thread(self._session.clear)

    async def last_answer(self) -> Message:
        """The assistant's latest message, to rate. Raises `TargetNotFound` if there is none."""
        for message in reversed(await asyncio.to_thread(self._session.messages)):
            if message.role == "assistant":
                return message
        raise TargetNotFound("The session has no answer yet.")

    def _add(self, items: list[TResponseInputItem], usage: Usage) -> None:
        drafts = []
        for number, item in enumerate(map(plain, items), 1):
            details = Details(self._metadata)
            # After a tool, the latest request may be that of an agent which the tool ran.
            if number == len(items) and item.get("role") == "assistant":
                details = Details.checked(usage=usage, sources=self._sources).over(details)
            drafts += self._drafts(item, details)
        with self._session._recording() as recorder:
            messages = map(message_of, append_with_tools(recorder, drafts, self._tools))
            own_ids.add(recorder.log, {m.own_id: m.seq for m in messages if m.own_id})

    def _drafts(self, item: Any, details: Details) -> list[Draft]:
        """The message that holds `item`, after any summaries that stood inside it."""
        packed = base64.b64encode(zlib.compress(to_json(item)[0].encode(), 1)).decode()
        try:
            turns = read_turns(item) or [Turn("system", [])]
        except InvalidInput:  # a kind of item that is new to us must not end the run
            turns = [Turn("system", [{"type": "item", "item": with_blobs(item)}])]
        role = turns[-1].role
        summaries = [turn for turn in turns[:-1] if turn.summary]
        message = message_draft(
            role,
            [part for turn in turns if turn not in summaries for part in turn.parts],
            model=self._model if role == "assistant" else None,
            own_id=own_id(id_of(item)),
            details=details,
        )
        data = from_json(message.data) | {_ITEM: blob(packed, "application/zlib")}
        draft = event_draft(message.type, data)._replace(facts=message.facts)
        return [
            *(message_draft(turn.role, turn.parts, summary=True) for turn in summaries),
            draft._replace(summary=True, rateable=False) if turns[-1].summary else draft,
        ]

    def _items(self) -> list[TResponseInputItem]:
        return [item for event in _history(self._session.events()) for item in _items_of(event)]

    def _pop(self) -> TResponseInputItem | None:
        with self._session._recording() as recorder:
            history = _history(recorder.log.events())
            while history:
                last = history.pop()
                recorder.append([hiding_draft(last.seq, last.seq)])
                if items := _items_of(last):
                    return items[-1]
        return None


def _latest_usage(run: _Run) -> Usage:
    """A request that reported nothing has no entry, and then the last entry may be another's."""
    if run is None or not 0 < run.usage.requests <= len(run.usage.request_usage_entries):
        return {}
    return read_usage(plain(run.usage.request_usage_entries[-1]))


def _history(events: list[Event]) -> list[Event]:
    """The message events that a model should see, with those that hold only an item."""
    by_seq = {event.seq: event for event in events if event.type in ROLES}
    messages = (
        replace(message_of(event), parts=_PRESENT) if _ITEM in event.data else message_of(event)
        for event in by_seq.values()
    )
    return [by_seq[message.seq] for message in visible(messages)]


def _items_of(event: Event) -> list[TResponseInputItem]:
    if packed := event.data.get(_ITEM, {}).get("content"):
        return [json.loads(zlib.decompress(base64.b64decode(packed)))]
    # Written by `add_message`, `sync` or an import.
    return [item for message in to_openai([message_of(event)]) for item in _as_responses(message)]


def _as_responses(message: dict[str, Any]) -> list[Any]:
    content = message["content"]
    if message["role"] == "tool":
        call_id = message["tool_call_id"]
        return [{"type": "function_call_output", "call_id": call_id, "output": content}]
    if isinstance(content, list):
        content = [_as_input(block) for block in content]
    items = [{"role": message["role"], "content": content}] if content else []
    for call in message.get("tool_calls", []):
        kind = "function_call" if call["type"] == "function" else "custom_tool_call"
        items.append({"type": kind, "call_id": call["id"], **call[call["type"]]})
    return items


def _as_input(block: dict[str, Any]) -> dict[str, Any]:
    if block["type"] == "text":
        return block | {"type": "input_text"}
    if block["type"] == "image_url":
        return {"type": "input_image", "image_url": block["image_url"]["url"], "detail": "auto"}
    return {"type": "input_file", **block["file"]} if block["type"] == "file" else block
