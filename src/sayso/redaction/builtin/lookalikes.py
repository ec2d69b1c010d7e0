"""Reading characters that only look like ASCII as the ones that they look like.

Word processors, web pages, input methods and models all write them.
"""

import re
import unicodedata
from functools import cache

from sayso.redaction.reading import Reading

_SPACES = "\u00a0\u1680\u2000-\u200a\u202f\u205f\u2800\u3000\u3164"
_LINE_ENDS = "\u0085\u2028\u2029"
_HYPHENS = "\u02d7\u058a\u2010-\u2012\u2043\u2212\u2796\ufe63"
_INVISIBLE = (
    "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\u20e3"
    "\ufe00-\ufe0f\ufeff"
)
_QUOTES = "\u2018\u2019\u201c-\u201e"
_WIDE_LETTERS = "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
# Full-width, small and mathematical forms, bar the backslash and the punctuation below.
_FORMS = (
    "\u2024\ufe52\ufe62\ufe66\ufe6b\uff02-\uff07\uff0a\uff0b\uff0d-\uff19\uff1c-\uff1e"
    "\uff20-\uff3b\uff3d-\uff5e\U0001d400-\U0001d6a3"
)
# These are punctuation in their own right, and end a value, unless they stand within one.
_EN_DASH = "\u2013"
_LONG_DASHES = "\u00b7\u2014\u2015\u30fb\u30fc\ufe58\uff70"
_BRACKETS_AND_COLON = "\uff08\uff09\uff1a"
_CLAUSE_ENDS = "\uff01\uff0c\uff1b\uff1f"

_ANYWHERE = _SPACES + _LINE_ENDS + _HYPHENS + _FORMS
# Curly quotes are in most prose, so each detector's own trigger allows for them.
TRIGGER = (
    rf"[{_ANYWHERE}]|[^\P{{Nd}}0-9]|[ -~][{_INVISIBLE}]|[{_INVISIBLE}][ -~]"
    rf"|[^ ]{_EN_DASH}|{_EN_DASH}[^ ]|[0-9A-Z][{_LONG_DASHES}][0-9A-Z]"
    rf"|[0-9A-Za-z][{_BRACKETS_AND_COLON}]|[{_BRACKETS_AND_COLON}][0-9A-Za-z]"
)
_LOOK_ALIKE = (
    rf"[^\x00-\x7f](?:(?<=[{_ANYWHERE}{_INVISIBLE}{_QUOTES}\d])"
    rf"|(?<=[^ ]{_EN_DASH})|(?<={_EN_DASH})(?=[^ ])"
    rf"|(?<=[\dA-Z][{_LONG_DASHES}])(?=[\dA-Z])"
    rf"|(?<=[\dA-Za-z{_WIDE_LETTERS}{_INVISIBLE}][{_BRACKETS_AND_COLON}])"
    rf"|(?<=[{_BRACKETS_AND_COLON}])(?=[\dA-Za-z{_WIDE_LETTERS}{_INVISIBLE}])"
    rf"|(?<=[{_WIDE_LETTERS}][{_CLAUSE_ENDS}]))"
)
_STANDS_FOR = {
    _SPACES: " ",
    _LINE_ENDS: "\n",
    _HYPHENS + _EN_DASH + _LONG_DASHES: "-",
    _INVISIBLE: "",
    "\u2018\u2019": "'",
    _QUOTES: '"',
}


def as_ascii(text: str) -> Reading:
    """With ASCII for each look-alike, and nothing for each invisible character."""
    return Reading(text, _pattern(), lambda match: _plain(match[0]))


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(_LOOK_ALIKE)


@cache
def _plain(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    for characters, plain in _STANDS_FOR.items():
        if re.match(f"[{characters}]", character):
            return plain
    return unicodedata.normalize("NFKC", character)
