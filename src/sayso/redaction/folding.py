"""One spelling for all the ways in which the same words can be written."""

import html
import re
import unicodedata
from array import array
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

_SPACES = re.compile("  +")
_ESCAPE = re.compile(
    r"""(?<!\\)\\++(?:u[dD][89abAB][0-9a-fA-F]{2}\\++u[dD][c-fC-F][0-9a-fA-F]{2}
        |u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[nrt"'/])
    |%[0-7][0-9a-fA-F]|%[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3}
    |&(?:\#[0-9]{1,7}|\#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});
    |(?<=\w)\+(?=[\w%])""",
    re.VERBOSE,
)
_QUOTES = dict.fromkeys("\u2018\u2019\u02bc", "'") | dict.fromkeys("\u201c\u201d\u201e", '"')
_EMPHASIS = "*`"


class _Table(dict[int, str]):
    """For `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).upper().casefold()
        self[code] = folded = "".join(map(_simplest, unicodedata.normalize("NFKD", plain)))
        return folded


def _simplest(character: str) -> str:
    category = unicodedata.category(character)
    is_accent = "\u0300" <= character <= "\u036f"  # in other scripts a mark is a letter's equal
    is_invisible = category == "Cf" or "\ufe00" <= character <= "\ufe0f"
    if is_accent or is_invisible or character in _EMPHASIS:
        return ""
    if character.isspace() or category == "Pd" or character == "_":
        return " "
    return _QUOTES.get(character, character)


_TABLE = _Table()


def fold(text: str) -> str:
    """Without case, accents or emphasis, and with one space wherever words are parted."""
    return _SPACES.sub(" ", text.translate(_TABLE))


class Reading:
    """A text as it folds, with or without its escapes undone, and the way back to its places."""

    def __init__(self, text: str, *, unescapes: bool) -> None:
        self._text = text
        self._unescapes = unescapes
        self.folded = fold(_ESCAPE.sub(_unescaped, text) if unescapes else text)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the folded text stands in the text itself."""
        starts, ends = self._places
        return starts[start], ends[end - 1]

    @cached_property
    def _places(self) -> tuple["array[int]", "array[int]"]:
        starts, ends = array("I"), array("I")
        previous = ""
        for start, end, piece in self._pieces():
            folded = piece.translate(_TABLE)
            if not folded and ends and piece not in _EMPHASIS:
                ends[-1] = end  # an accent goes with its letter
            for character in folded:
                if not character == previous == " ":
                    starts.append(start)
                    ends.append(end)
                previous = character
        return starts, ends

    def _pieces(self) -> Iterator[tuple[int, int, str]]:
        text, done = self._text, 0
        for escape in _ESCAPE.finditer(text) if self._unescapes else ():
            yield from ((at, at + 1, text[at]) for at in range(done, escape.start()))
            yield *escape.span(), _unescaped(escape)
            done = escape.end()
        yield from ((at, at + 1, text[at]) for at in range(done, len(text)))


def readings(text: str) -> Iterator[Reading]:
    """Both, since what looks like an escape may be meant as it stands."""
    yield Reading(text, unescapes=False)
    if _ESCAPE.search(text):
        yield Reading(text, unescapes=True)


def _unescaped(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[0] == "%":
        return unquote(escape)
    if escape[0] == "&":
        return html.unescape(escape)
    escape = escape.replace("\\", "")
    if escape[0] in "uU":
        codec = "utf-16-be" if escape[0] == "u" else "utf-32-be"
        return bytes.fromhex(escape.replace(escape[0], "")).decode(codec, "replace")
    return " " if escape in "nrt+" else escape
