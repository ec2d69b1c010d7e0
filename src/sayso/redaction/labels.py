"""The name that structured data gives a value: its key, or what stands beside it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sayso.redaction.files import are_lines_of_a_file

SSH_PROGRAM = "(?:(?:auto)?ssh|SSH|sshfs|sshuttle|scp|rsync|sftp|mosh|plink|pscp|psftp)"
NAMING_KEYS = "name|key|header|field|label|variable|(?:parameter|header|option|field)_?(?:name|key)"
VALUE_KEYS = "(?:(?:parameter|header|option|field|string|default|current)_?)?values?|val"

_NAMING_KEY = re.compile(f"(?i){NAMING_KEYS}|k")
_VALUE_KEY = re.compile(f"(?i){VALUE_KEYS}|v|old|new")
_SSH_PROGRAM = re.compile(rf"(?:\S*[/\\])?({SSH_PROGRAM})(?:-copy-id|\.exe)?")
_ANOTHER_NAME = re.compile(r"[A-Za-z_ .:-]*+\d?|(?=\w*+$)\w*?(?:Key|Secret|Token|Password)s?")
_FIELD_WORDS = """
    account address avatar code confirm confirmation database description email hash host hostname
    login mobile name nickname otp phone pin port profile remember role roles salt scope secret
    session signature ssn status title updated created url username
"""
_FIELDS = frozenset(_FIELD_WORDS.split())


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
    if are_lines_of_a_file(items):
        outer = "base64"
    before, program = None, ""
    for item in items:
        label = program or outer
        if isinstance(before, str) and (
            before.startswith("-") or is_pair(before, item, is_alone=len(items) == 2, is_row=is_row)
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


def is_pair(name: str, value: Any, *, is_alone: bool, is_row: bool) -> bool:
    """Tells ["password", "Tiger2049"] from a list of names, such as ["password", "email"].

    `is_alone` says that the list holds these two and nothing else.
    """
    if not _is_name(name) or name == value:
        return False
    is_header = "-" in name or name.lower() in ("authorization", "cookie")
    if not isinstance(value, str):
        return is_alone
    if is_alone and (is_row or is_header):
        return value.lower() not in _FIELDS
    is_word = is_alone and value.isalpha() and value[1:].islower() and value.lower() not in _FIELDS
    return is_word or not _ANOTHER_NAME.fullmatch(value)


def _is_name(text: str) -> bool:
    return len(text) <= 64 and text.count(" ") < 3


def _ssh_program(value: Any) -> str:
    program = isinstance(value, str) and len(value) < 64 and _SSH_PROGRAM.fullmatch(value)
    return program[1] if program else ""
