"""A reviewer's change, checked. What is None is not named, and so stays as it is."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from sayso.errors import InvalidInput
from sayso.inbox.model import STATES
from sayso.log.values import check_choice, check_id, to_json, utf8_size

MAX_COMMENT_BYTES = 8192
MAX_ANSWER_BYTES = 64 * 1024
MAX_LABELS = 32
MAX_NAME = 64  # characters, of a label or a person's name


@dataclass(frozen=True)
class Request:
    by: str | None = None
    state: str | None = None
    assignee: str | None = None  # "" is nobody
    labels: tuple[str, ...] | None = None
    add_labels: tuple[str, ...] = ()
    remove_labels: tuple[str, ...] = ()
    comment: str | None = None
    better_answer: str | None = None  # "" is none
    idempotency_key: str | None = None  # a hash, and only beside a comment


def checked(
    *,
    by: Any = None,
    state: Any = None,
    assignee: Any = None,
    labels: Any = None,
    add_labels: Any = None,
    remove_labels: Any = None,
    comment: Any = None,
    better_answer: Any = None,
    idempotency_key: Any = None,
) -> Request:
    request = Request(
        by=None if by is None else _name(by, "A reviewer's name") or None,
        state=None if state is None else check_choice(state, STATES, "The state"),
        assignee=None if assignee is None else _name(assignee, "An assignee"),
        labels=None if labels is None else _labels(labels),
        add_labels=() if add_labels is None else _labels(add_labels),
        remove_labels=() if remove_labels is None else _labels(remove_labels),
        comment=comment
        if comment is None
        else _text(comment, "comment", MAX_COMMENT_BYTES).strip(),
        better_answer=None if better_answer is None else _answer(better_answer),
    )
    if set(request.add_labels) & set(request.remove_labels):
        raise InvalidInput("A label cannot be both added and removed.")
    if idempotency_key is not None:
        # Each reviewer has keys of their own.
        theirs = to_json([request.by, check_id(idempotency_key, "The idempotency key")])[0]
        if request.comment:
            return replace(request, idempotency_key=hashlib.sha256(theirs.encode()).hexdigest())
    return request


def tidy(name: str) -> str:
    """So that two spellings which look the same are one label, in a change and in a filter."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _name(given: Any, what: str) -> str:
    utf8_size(given, what)
    name = tidy(given)
    if len(name) > MAX_NAME or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise InvalidInput(f"{what} takes at most {MAX_NAME} characters, and no control character.")
    return name


def _labels(given: Any) -> tuple[str, ...]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InvalidInput("Give labels as a list of strings.")
    names = tuple(dict.fromkeys(_name(label, "A label") for label in given))
    if not all(map(_is_visible, names)):
        raise InvalidInput("A label cannot be blank.")
    if len(names) > MAX_LABELS:
        raise InvalidInput(f"A piece of feedback takes at most {MAX_LABELS} labels.")
    return names


def _is_visible(name: str) -> bool:
    return any(unicodedata.category(letter) not in ("Cf", "Zs") for letter in name)


def _answer(given: Any) -> str:
    """Kept verbatim, since white space can matter in an answer."""
    text = _text(given, "better answer", MAX_ANSWER_BYTES)
    return text if text.strip() else ""


def _text(given: Any, what: str, max_bytes: int) -> str:
    if utf8_size(given, f"The {what}") > max_bytes:
        raise InvalidInput(f"A {what} takes at most {max_bytes} bytes.")
    return str(given)
