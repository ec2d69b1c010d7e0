"""A span as it arrives, and what the GenAI conventions or OpenInference say that it is."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sayso.log.spans import Span
from sayso.session.history import own_id

Role = Literal["model", "retriever", "helper", "other"]

SESSION_KEYS = ("gen_ai.conversation.id", "session.id")
TURN_MARK = "sayso.turn"  # the app's own word on whether the model calls in a span are turns

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("llm", "chat", "text_completion", "generate_content"), "model"),
    **dict.fromkeys(("retriever", "retrieval"), "retriever"),
    **dict.fromkeys(("tool", "execute_tool", "embedding", "embeddings", "reranker"), "helper"),
    **dict.fromkeys(("guardrail", "evaluator"), "helper"),
}
_KIND_KEYS = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind")
_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Step:
    """`span` still has all that the app gave it. While it is open, its attributes can change."""

    span: Span
    began: int  # by Sayso's clock, which also times clears, revocations and deletions
    is_open: bool = False
    given_session: str | None = None  # by the app's function
    lost_attributes: bool = False  # to the SDK's limit on their number
    length_limit: int | None = None  # at which the SDK cuts a value
    has_links: bool = False
    lost_events: bool = False

    @property
    def ended(self) -> int:
        return self.began + (self.span.end_nanos - self.span.start_nanos) // 1_000_000

    @property
    def role(self) -> Role:
        """A model call inside anything but "other" is that step's own business."""
        attributes = self.span.attributes
        for key in _KIND_KEYS:
            if role := _ROLES.get(str(attributes.get(key)).lower()):
                return role
        # OpenInference calls any step of LangChain an agent if its name has that word.
        if attributes.get("tool.name") or attributes.get("gen_ai.tool.name"):
            return "helper"
        if attributes.get("retrieval.documents.0.document.content"):
            return "retriever"
        is_agent = attributes.get("openinference.span.kind") == "AGENT"
        if is_agent and attributes.get("llm.output_messages.0.message.role"):
            return "model" if attributes.get("llm.invocation_parameters") else "other"
        names_no_kind = not any(map(attributes.get, _KIND_KEYS))
        has_prompt = any(map(attributes.get, ("gen_ai.input.messages", "gen_ai.prompt.0.role")))
        return "model" if names_no_kind and has_prompt else "other"

    @property
    def session(self) -> str | None:
        if self.given_session is not None:
            return self.given_session
        ids = (self.span.attributes.get(key) for key in SESSION_KEYS)
        return next(filter(None, (own_id(one) for one in ids if one is not None)), None)

    @property
    def made_up_its_session(self) -> bool:
        """Pydantic AI gives a run a conversation id of its own where the app gives none."""
        is_theirs = self.span.scope == "pydantic-ai" and self.given_session is None
        return is_theirs and bool(_UUID_7.fullmatch(self.session or ""))

    @property
    def may_become_a_tool(self) -> bool:
        """OpenInference says what a step of LangChain is only as it ends."""
        return self.is_open and self.span.scope == "openinference.instrumentation.langchain"


def decoded(value: Any) -> Any:
    """An attribute that holds JSON, as data. None where it is cut short, or is no JSON."""
    if isinstance(value, Mapping):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return _plain(value)
    try:
        return json.loads(value) if isinstance(value, str) else None
    except (ValueError, RecursionError):
        return None


def unflattened(attributes: Mapping[str, Any], prefix: str) -> dict[int, dict[str, Any]]:
    """The items of a list that is spread over keys such as `prefix.3.rest`, in order."""
    items: dict[int, dict[str, Any]] = {}
    prefix += "."
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key[len(prefix) :].partition(".")
            if index.isdecimal() and len(index) < 10:
                items.setdefault(int(index), {})[rest] = value
    return dict(sorted(items.items()))


def dig(data: Any, *path: str | int) -> Any:
    for key in path:
        try:
            data = data[key]
        except (LookupError, TypeError):
            return None
    return data


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return decoded(value) if isinstance(value, Mapping) else value
