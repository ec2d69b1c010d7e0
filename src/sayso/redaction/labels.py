"""The name that structured data gives a value: its key, or what stands beside it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

SSH_PROGRAM = "(?:(?:auto)?ssh|SSH|sshfs|sshuttle|scp|rsync|sftp|mosh|plink|pscp|psftp)"
NAMING_KEYS = "name|key|header|field|label|variable|(?:parameter|header|option|field)_?(?:name|key)"
VALUE_KEYS = "(?:(?:parameter|header|option|field|string|default|current)_?)?values?|val"

_NAMING_KEY = re.compile(f"(?i){NAMING_KEYS}|k")
_VALUE_KEY = re.compile(f"(?i){VALUE_KEYS}|v|old|new")
_SSH_PROGRAM = re.compile(rf"(?:\S*[/\\])?({SSH_PROGRAM})(?:-copy-id|\.exe)?")
_ANOTHER_NAME = re.compile(r"[A-Za-z]?[a-z]*+(?:[A-Z_ .-][A-Za-z]?[a-z]++){0,3}+\d?|[A-Z_-]++")


def label_of(members: dict[Any, Any], key: str, outer: str) -> str:
    """A key labels its value, except in {"name": "DB_PASSWORD", "value": …} and the like."""
    if outer in ("cookies", "passwords") and not _NAMING_KEY.fullmatch(key):
        return outer
    if key in ("data", "content", "body") and "base64" in map(members.get, ("encoding", "type")):
        return "base64"
    if key == "args":
        return _ssh_program(members.get("command")) or key
    if not _VALUE_KEY.fullmatch(key):
        return key
    # Such an object is small, and a large one must not be searched once for each of its keys.
    for other, name in members.items() if len(members) <= 32 else ():
        if isinstance(name, str) and _NAMING_KEY.fullmatch(str(other)):
            return name
    return outer


def labels_in(items: Sequence[Any], outer: str, *, is_row: bool) -> Iterator[str]:
    """A label for each item. `is_row` says that the list is itself an item of a list."""
    before, program = None, ""
    for item in items:
        label = program or outer
        if isinstance(before, str) and (
            before.startswith("-") or is_pair(before, item, size=len(items), is_row=is_row)
        ):
            label = Beside(before, label)
        yield label
        before, program = item, program or _ssh_program(item)


class Beside(str):
    """The item before, as a label. The list's own, `outer`, holds too: {"keys": ["a1", "b2"]}."""

    outer: str

    def __new__(cls, name: str, outer: str) -> "Beside":
        label = super().__new__(cls, name)
        label.outer = outer.outer if isinstance(outer, Beside) else outer
        return label


def is_pair(name: str, value: Any, *, size: int, is_row: bool) -> bool:
    """Tells ["password", "Tiger2049"] from a list of names, such as ["password", "email"]."""
    if not _is_name(name):
        return False
    is_header = "-" in name or name.lower() in ("authorization", "cookie")
    if size == 2 and (is_row or is_header):
        return True
    return isinstance(value, str) and not _ANOTHER_NAME.fullmatch(value)


def _is_name(text: str) -> bool:
    return len(text) <= 64 and text.count(" ") < 3


def _ssh_program(value: Any) -> str:
    program = isinstance(value, str) and len(value) < 64 and _SSH_PROGRAM.fullmatch(value)
    return program[1] if program else ""
