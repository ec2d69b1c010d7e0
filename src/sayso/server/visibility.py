"""What a browser token is shown. The backend is shown all.

System prompts and tool traffic can be the app's secrets, so a default token's preview has the text
of what the person and the assistant said, and names everything else that goes. Sources are like
tool results, so it has only their titles, and spans name the app's tools, so it has none of them.
Facts go with the feedback itself, and are shown.
"""

import re
from collections.abc import Sequence
from typing import Any, Literal

from sayso.log.model import ROLES
from sayso.log.spans import SPAN
from sayso.log.tools import TOOLS
from sayso.outbound.preview import PreviewRecord
from sayso.redaction import masks
from sayso.redaction.placeholders import placeholder
from sayso.session.documents import to_document

Unshown = Literal[
    "instructions",
    "summary",
    "tool",
    "reasoning",
    "feedback",
    "marker",
    "withheld",
    "span",
    "other",
]

_UNSHOWN_ROLES: dict[str, Unshown] = {"system": "instructions", "tool": "tool"}
_UNSHOWN_PARTS: dict[str, Unshown] = {
    "reasoning": "reasoning",
    "tool_call": "tool",
    "tool_call_response": "tool",
}
_ATTACHMENTS = ("blob", "uri", "file", "document")
_RECORD_KEYS = ("seq", "messageId", "sent", "hidden", "facts")
_MESSAGE_KEYS = {"id", "ownId", "role", "parts", "before", "toolsSeq"}
_TEXT_KEYS = {"type", "content"}
# A mask may have taken the question mark with it.
_QUERY = re.compile(rf"\?|(?<={re.escape(placeholder(masks.KIND))})")


def spoken_page(page: Sequence[PreviewRecord]) -> dict[str, Any]:
    """Each record is in `records` or in `unshown`."""
    records, unshown = [], []
    for record in page:
        whole = to_document(record)
        shown = {key: whole[key] for key in _RECORD_KEYS if key in whole}
        if kind := _unshown_as(record):
            unshown.append(shown | {"kind": kind})
        else:
            records.append(shown | _spoken(record))
    document = {"records": records, "unshown": unshown, "hidden": len(unshown)}
    return document | ({"hiddenCwd": True} if any(record.cwd for record in page) else {})


def _unshown_as(record: PreviewRecord) -> Unshown | None:
    if record.withheld:
        return "withheld"
    if record.type == TOOLS:
        return "instructions"
    if record.type == SPAN:
        return "span"
    if record.type not in ROLES:
        return "feedback" if record.type.startswith("feedback/") else "other"
    # A summary is written from the whole context, system prompt and tools included.
    if record.summary:
        return "summary"
    parts = _parts(record)
    if record.replaces and not parts:
        return "marker"
    if ROLES[record.type] in _UNSHOWN_ROLES:
        return _UNSHOWN_ROLES[ROLES[record.type]]
    if any(_is_text(part) or _is_attachment(part) for part in parts):
        return None
    kinds = set(map(_part_kind, parts))
    return next((kind for kind in ("tool", "reasoning") if kind in kinds), "other")


def _spoken(record: PreviewRecord) -> dict[str, Any]:
    """Built up from what is allowed, since a message can carry any other key."""
    parts = _parts(record)
    texts = [part for part in parts if _is_text(part)]
    kinds = [_part_kind(part) for part in parts if not (_is_text(part) or _is_attachment(part))]
    sources = record.data.get("sources")
    named = list(map(_source, sources)) if isinstance(sources, list) else []
    known = _MESSAGE_KEYS | {"sources"} if named else _MESSAGE_KEYS
    if record.data.keys() - known or any(part.keys() - _TEXT_KEYS for part in texts):
        kinds.append("other")
    data = {
        "id": record.data.get("id"),
        "role": ROLES[record.type],
        "parts": [{"type": "text", "content": part["content"]} for part in texts],
    }
    return {
        "type": record.type,
        "time": record.time,
        "data": data,
        "summary": False,
        "hiddenParts": len(parts) - len(texts),
        "attachments": [_attachment(part) for part in parts if _is_attachment(part)],
        "unshown": list(dict.fromkeys(kinds)),
    } | ({"namedSources": named} if named else {})


def _source(source: Any) -> dict[str, str]:
    title = source.get("title") if isinstance(source, dict) else None
    return {"title": title[:200]} if title and isinstance(title, str) else {}


def _attachment(part: dict[str, Any]) -> dict[str, Any]:
    """The query of a link can be the app's signature, so it is no part of the name."""
    names = (part.get(key) for key in ("filename", "title", "uri", "mime_type", "modality"))
    name = next((name for name in names if name and isinstance(name, str)), part["type"])
    if name == part.get("uri"):
        name = _QUERY.split(name, maxsplit=1)[0]
    return {"name": name[:200], "emptied": "size" in part and not part.keys() & {"content", "uri"}}


def _parts(record: PreviewRecord) -> list[Any]:
    """Less the empty texts. A redaction rule may have given the data any shape."""
    parts = record.data.get("parts") if isinstance(record.data, dict) else None
    if not isinstance(parts, list):
        return []
    return [part for part in parts if part != {"type": "text", "content": ""}]


def _type(part: Any) -> str:
    return str(part.get("type")) if isinstance(part, dict) else ""


def _part_kind(part: Any) -> Unshown:
    return _UNSHOWN_PARTS.get(_type(part), "other")


def _is_text(part: Any) -> bool:
    return _type(part) == "text" and isinstance(part.get("content"), str)


def _is_attachment(part: Any) -> bool:
    return _type(part) in _ATTACHMENTS
