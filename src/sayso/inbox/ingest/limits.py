"""What one request may cost. Each limit is checked before the memory it guards is taken."""

import json
import re
import zlib
from typing import Any

import pydantic_core

from sayso.errors import InvalidInput
from sayso.web.guards import Refusal

MAX_REQUEST_BYTES = 32 * 1024 * 1024  # twice the largest event that a host stores
MAX_RECORDS = 100_000
MAX_SESSIONS = 10_000
MAX_VALUES = 1_000_000  # fields of a request; objects and arrays of one event
MAX_ATTRIBUTES = 256
MAX_RANGES = 64  # in an attribute that is a list
MAX_PIECES = 50_000  # runs of seqs in one session
_MAX_GZIP_MEMBERS = 64

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w))", re.IGNORECASE)


def too_large(what: str) -> Refusal:
    return Refusal(413, "body-too-large", f"The request holds more than {what}.")


def malformed(why: str) -> Refusal:
    return Refusal(400, "malformed", f"The body is not {why}.")


def gunzip(body: bytes) -> bytes:
    """Not through `gzip`, which takes seconds over padding or a million empty members."""
    plain = b""
    for _ in range(_MAX_GZIP_MEMBERS):
        member = zlib.decompressobj(wbits=31)
        try:
            plain += member.decompress(body, MAX_REQUEST_BYTES + 1 - len(plain))
        except zlib.error:
            break
        if len(plain) > MAX_REQUEST_BYTES:
            raise too_large(f"{MAX_REQUEST_BYTES} bytes once decompressed")
        if not member.eof:
            break
        if not (body := member.unused_data):
            return plain
    raise malformed(f"valid gzip of at most {_MAX_GZIP_MEMBERS} members")


def has_too_many(marks: str, text: str) -> bool:
    """Whether JSON has more than `MAX_VALUES` of these characters outside its strings."""
    if len(text) <= MAX_VALUES or sum(map(text.count, marks)) <= MAX_VALUES:
        return False
    escaped = re.escape(marks)
    next_mark = rf'(?:[^"{escaped}]++|{_STRING})*+[{escaped}]'
    return bool(re.match(f"(?:{next_mark}){{{MAX_VALUES + 1}}}+", text, re.DOTALL))


def without_lone_surrogates(text: str) -> str:
    """JavaScript cuts strings inside an emoji, and no database or terminal can take the half."""
    if not _SURROGATE.search(text):
        return text
    return _ESCAPE.sub(lambda escape: "\\ufffd" if escape[1] else escape[0], text)


def parse_event(text: str) -> tuple[Any, str]:
    """An event's JSON, and the text to store for it."""
    if has_too_many("{[", text):
        raise InvalidInput(f"the body holds more than {MAX_VALUES} objects and arrays")
    try:
        return pydantic_core.from_json(text, allow_inf_nan=False), text
    except ValueError:
        if (repaired := without_lone_surrogates(text)) != text:
            return parse_event(repaired)
        raise InvalidInput("the body is not JSON, or is nested too deeply") from None


def dump_event(data: Any) -> str:
    try:
        return _ENCODER.encode(data)
    except (ValueError, RecursionError):
        raise InvalidInput("the body holds what JSON cannot") from None
