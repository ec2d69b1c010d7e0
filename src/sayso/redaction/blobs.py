"""Attachments, which no rule can read, leave as their type and size alone."""

import json
from typing import Any
from urllib.parse import unquote_to_bytes

# Matches stored JSON text wherever it could hold a blob, or a file that is announced as one.
TRIGGER = (
    r'"blob\\*"|"(?i:data):|(?i:data(?::|%(?:25)*3a|&#\w+;)(?:[a-z]+[/\\%&]|[;%&]))'
    r'|(?i:b(?:ase)?_?64)\w*\\*"'
)


def without_blobs(value: Any) -> Any:
    """The value with each blob part and `data:` URI part emptied, however deep it lies."""
    if isinstance(value, list):
        return [without_blobs(item) for item in value]
    if isinstance(value, dict):
        return _emptied(value) or {key: without_blobs(item) for key, item in value.items()}
    if isinstance(value, str) and ('"blob' in value or '"uri' in value):
        return _without_serialised_blobs(value)
    return value


def _without_serialised_blobs(text: str) -> str:
    try:
        before = json.loads(text)
        after = without_blobs(before)
        return text if after == before else json.dumps(after)
    except (ValueError, RecursionError):
        return text


def _emptied(part: dict[str, Any]) -> dict[str, Any] | None:
    kind, content, uri = part.get("type"), part.get("content"), part.get("uri")
    if kind == "blob" and content is not None:
        described: dict[str, Any] = {"size": _decoded_size(str(content))}
    elif kind == "uri" and isinstance(uri, str) and uri[:5].lower() == "data:":
        header, comma, payload = uri[5:].partition(",")
        is_base64 = header.lower().endswith(";base64")
        described = {
            "size": _decoded_size(payload) if is_base64 else len(unquote_to_bytes(payload))
        }
        if comma and (media_type := header.partition(";")[0]):
            described["mime_type"] = media_type
    else:
        return None
    kept = {key: part[key] for key in ("type", "mime_type", "modality") if key in part}
    return kept | described | kept


def _decoded_size(base64: str) -> int:
    return (len(base64) - sum(map(base64.count, "=\r\n "))) * 3 // 4
