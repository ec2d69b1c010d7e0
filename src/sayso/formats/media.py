"""Attachments. Bytes always become a `blob` part, the one shape that redaction strips."""

import base64
import json
import mimetypes
import re
from typing import Any
from urllib.parse import unquote_to_bytes

from sayso.log.model import Part

_DATA_URI = re.compile(r"data:([\w.+/-]*)((?:;[^;,\s]*)*),", re.IGNORECASE)
_BARE_BASE64 = re.compile(r"[A-Za-z0-9+/\r\n]{256,}+={0,2}")
_BASE64 = re.compile(r"[A-Za-z0-9+/\r\n]+={0,2}")
_WEB_ADDRESS = re.compile(r"[a-z][a-z0-9]*://")
_SIGNATURES = {
    "iVBORw0KGg": "image/png",
    "/9j/": "image/jpeg",
    "R0lGOD": "image/gif",
    "JVBERi0": "application/pdf",
    "UEsDB": "application/zip",
    "SUQz": "audio/mpeg",
    "T2dnUw": "audio/ogg",
    "UklGR": None,  # WebP, WAV or AVI
}
_SIGNATURE = re.compile("|".join(_SIGNATURES))
_QUOTED_BYTES = re.compile(rf'"(?:data:|{_SIGNATURE.pattern})')
_BYTES_KEYS = ("data", "file_data", "base64", "bytes")
_ADDRESS_KEYS = ("url", "uri", "image_url", "file_url", "asset_pointer", "path", "file_id")
_MIME_KEYS = ("mime_type", "media_type", "mimeType", "mediaType")
_AUDIO_TYPES = {"mp3": "audio/mpeg"}


def blob(content: str, mime_type: str | None, modality: str | None = None) -> Part:
    mime_type = mime_type or "application/octet-stream"
    modality = modality or _modality_of(mime_type)
    return {"type": "blob", "modality": modality, "mime_type": mime_type, "content": content}


def _modality_of(mime_type: str | None) -> str:
    family = (mime_type or "").partition("/")[0]
    return family if family in ("image", "audio", "video") else "document"


def read_attachment(block: dict[str, Any], modality: str | None) -> Part | None:
    """The part for an image, sound, video or file, in whichever way its vendor nests it."""
    fields = dict(block)
    for key in (block["type"], "source"):
        inner = fields.pop(key, None)
        if isinstance(inner, dict):
            fields |= inner
        elif isinstance(inner, str):
            # The Vercel AI SDK gives an image's type beside its bytes, however few.
            shape = _BASE64 if "mediaType" in block else _BARE_BASE64
            fields["base64" if shape.fullmatch(inner) else "url"] = inner
        elif isinstance(inner, bytes | bytearray):
            fields["data"] = inner
    if isinstance(data := fields.get("data"), bytes | bytearray):
        fields["data"] = base64.b64encode(data).decode()
    elif isinstance(data, str) and _WEB_ADDRESS.match(data):  # as the Vercel AI SDK allows
        fields["url"] = fields.pop("data")
    name = _first_string(fields, ("filename", "title"))
    mime_type = _first_string(fields, _MIME_KEYS) or (name and mimetypes.guess_type(name)[0])
    if modality == "audio" and isinstance(encoding := fields.get("format"), str):
        mime_type = _AUDIO_TYPES.get(encoding, f"audio/{encoding}")
    if content := _first_string(fields, _BYTES_KEYS):
        part = _from_data_uri(content, modality) or blob(
            # Google's SDK writes bytes in the URL-safe alphabet.
            content.replace("-", "+").replace("_", "/"),
            mime_type,
            modality,
        )
    elif address := _first_string(fields, _ADDRESS_KEYS):
        part = (
            _from_data_uri(address, modality)
            or _as_blob(address, modality)
            or _reference(address, mime_type, modality)
        )
        if address == fields.get("file_id"):
            part["file_id"] = address
    else:
        return None
    extras = {"filename": name, "detail": _first_string(fields, ("detail",))}
    return part | {key: value for key, value in extras.items() if value}


def with_blobs(value: Any) -> Any:
    """A record of unknown shape, with the bytes that can be recognised in it made into blobs."""
    if isinstance(value, str):
        return _as_blob(value) or _with_serialised_blobs(value)
    if isinstance(value, list | tuple):
        return [with_blobs(item) for item in value]
    if not isinstance(value, dict) or (value.get("type") == "blob" and "content" in value):
        return value
    copy = {key: with_blobs(item) for key, item in value.items()}
    if value.get("type") == "base64" and isinstance(copy.get("data"), str):
        return blob(copy["data"], _first_string(copy, _MIME_KEYS))
    for key in ("data", "base64", "b64_json", "blob", "bytes", "result"):
        if isinstance(copy.get(key), str) and _BARE_BASE64.fullmatch(copy[key]):
            copy[key] = blob(copy[key], _first_string(copy, _MIME_KEYS))
    return copy


def _as_blob(text: str, modality: str | None = None) -> Part | None:
    """The blob for a base64 `data:` URI, or for bare base64 that begins as a known file does."""
    if text[:5].lower() == "data:" and ";base64," in text[:256].lower():
        return _from_data_uri(text, modality)
    signature = _SIGNATURE.match(text)
    if signature and _BARE_BASE64.fullmatch(text):
        return blob(text, _SIGNATURES[signature[0]], modality)
    return None


def _with_serialised_blobs(text: str) -> str:
    """Frameworks hand a tool's structured result to the model as JSON text."""
    if not (text.startswith(("{", "[")) and _QUOTED_BYTES.search(text)):
        return text
    try:
        before = json.loads(text)
    except (ValueError, RecursionError):
        return text
    after = with_blobs(before)
    return text if after == before else json.dumps(after)


def _reference(address: str, mime_type: str | None, modality: str | None) -> Part:
    part = {"type": "uri", "modality": modality or _modality_of(mime_type), "uri": address}
    return part | {"mime_type": mime_type} if mime_type else part


def _from_data_uri(text: str, modality: str | None) -> Part | None:
    header = _DATA_URI.match(text)
    if header is None:
        return None
    content = text[header.end() :]
    if not header[2].lower().endswith(";base64"):
        content = base64.b64encode(unquote_to_bytes(content.encode(errors="replace"))).decode()
    return blob(content, header[1].lower(), modality)


def _first_string(fields: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((v for key in keys if isinstance(v := fields.get(key), str) and v), None)
