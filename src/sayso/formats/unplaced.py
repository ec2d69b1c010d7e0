"""Noticing text that the reader found no place for, so that it is refused and never lost."""

import re
from typing import Any

from sayso.errors import InvalidInput

_SHAPES = (
    "Sayso reads the messages of OpenAI (Chat and Responses), Anthropic, Gemini, Bedrock Converse, "
    "the Vercel AI SDK and OpenTelemetry GenAI. Pass LangChain's through from_langchain, and "
    "Pydantic AI's through from_pydantic_ai."
)
# Fields that describe a message, and are never what it says.
_ABOUT = re.compile(
    r"(.*[_a-z])?(Ids?|IDs?|At)|(.*_)?(ids?|uuid|at|name|time|reason|metadata|signature)"
    r"|role|type|from|sender|author|user|model|provider|status|state|phase|object|timestamp|date"
    r"|created|usage|avatar|options|sayso|container|service_tier|stop_\w+|\w*[a-z]Reason"
    r"|provider[A-Z_]\w+|cache_control|additional_kwargs"
)


def refusal(reason: str) -> InvalidInput:
    return InvalidInput(f"{reason} {_SHAPES}")


def has_stray_text(item: dict[str, Any], read: tuple[str, ...] = ()) -> bool:
    """Whether words stand in a field that is neither one of those `read` nor about the message."""
    return any(
        _has_words(value)
        for name, value in item.items()
        if name not in read and not _ABOUT.fullmatch(str(name))
    )


def _has_words(value: Any) -> bool:
    if isinstance(value, dict):
        return value.get("type") != "blob" and any(map(_has_words, value.values()))
    if isinstance(value, list | tuple):
        return any(map(_has_words, value))
    return isinstance(value, str) and bool(value.strip())
