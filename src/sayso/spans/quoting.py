"""Whether a text repeats something that was said, in any letter case, spacing or escaping."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sayso.log.model import Part

_SHORTEST_QUOTE = 12  # letters; "thank you" is no sign of anything
_OPENING = 40  # letters, by which a text is known when it is cut short
_PIECE, _STRIDE = 24, 4  # letters; any run of 27 holds a piece
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|[nrt])")
_NO_LETTERS = re.compile(r"[\W_]+")
_NO_WORDS = ("type", "id", "mime_type", "modality")


def words_in(text: str) -> str:
    """In lower case, with one space between each two."""
    if "\\" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1] or match[2] or "20", 16)), text)
    return _NO_LETTERS.sub(" ", text).casefold().strip()


def letters_in(text: str) -> str:
    return words_in(text).replace(" ", "")


def text_in(parts: Sequence[Part]) -> str:
    """All that a message says, with its tool calls and their results."""
    said = (v for p in parts if p["type"] != "blob" for k, v in p.items() if k not in _NO_WORDS)
    return " ".join(strings_in(list(said)))


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def quotes(letters: str, said: Iterable[str]) -> bool:
    """Whether `letters` holds the opening or the end of any of `said`. All are `letters_in`."""
    return any(
        one[:_OPENING] in letters or one[-_OPENING:] in letters
        for one in said
        if len(one) >= _SHORTEST_QUOTE
    )


def overlaps(letters: str, said: Iterable[str]) -> bool:
    """Whether `letters` has a run of about five words from anywhere in any of `said`."""
    pieces = {letters[at : at + _PIECE] for at in range(len(letters) - _PIECE + 1)}
    return bool(pieces) and any(
        one[at : at + _PIECE] in pieces for one in said for at in range(0, len(one), _STRIDE)
    )


def is_excerpt(letters: str, said: Iterable[str]) -> bool:
    return len(letters) >= _SHORTEST_QUOTE and any(letters in one for one in said)
