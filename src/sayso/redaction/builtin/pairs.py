"""Names and values that text holds side by side: printed tuples, records, forms and XML."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from sayso.redaction.builtin.detector import (
    QUOTE,
    SPACE,
    Detector,
    compiled,
    text_before,
    trigger_for,
)
from sayso.redaction.labels import NAMING_KEYS, VALUE_KEYS, is_pair
from sayso.redaction.placeholders import Finding

FindUnder = Callable[[str, str], Iterable[Finding]]

_GAP = rf"{SPACE}{{0,40}}+"
_NAME = r"""[bu]?["'](?P<name>[^"'\n]{1,64}+)["']"""
_VALUE = r"""[bur]?(?P<quote>["'])(?P<value>(?:(?!(?P=quote)).){1,4096}+)(?P=quote)"""
_IS = rf"{QUOTE}?{_GAP}(?:=>|[:=]){_GAP}"
_NAME_IS = rf"(?i:{NAMING_KEYS}){_IS}"
_VALUE_IS = rf"(?i:{VALUE_KEYS}){_IS}(?:\{{{_GAP}{QUOTE}?stringValue{_IS})?"
_OTHER_FIELDS = (
    rf"""(?:,?{_GAP}["']?[\w-]{{1,24}}+{_IS}(?:["'][^"'\n]{{0,64}}+["']|\w++)){{0,4}}?"""
)

# It looks ahead, because in a flat list each item may be the name of the next.
_ITEMS = (
    rf"[\[({{,](?={_GAP}{_NAME}"
    rf"{_GAP}(?:(?P<comma>,)|=>|:){_GAP}{_VALUE}(?P<closes>,?{_GAP}[\])}}])?)"
)
_BEFORE_A_ROW = r"(?:[\[({]|[\])}],)\s*\Z"
_ENDS = rf",?{SPACE}*+(?:[}}>]|/>|{QUOTE}?[\w-]++{QUOTE}?{SPACE}*+[:=])"
_NAME_FIRST = rf"{_NAME_IS}{_NAME}{_OTHER_FIELDS},?{_GAP}{QUOTE}?{_VALUE_IS}{_VALUE}"
_VALUE_FIRST = rf"{_VALUE_IS}{_VALUE}{_OTHER_FIELDS},?{_GAP}{QUOTE}?{_NAME_IS}{_NAME}(?={_ENDS})"
_ELEMENT = rf"{_NAME_IS}{_NAME}>(?:{_GAP}<value>)?(?P<value>[^<\n]{{1,4096}}+)</"
_ELEMENTS = (
    rf"(?i:name|key)>(?P<name>[^<\n]{{1,64}}+)</[\w-]{{1,24}}+>{_GAP}"
    r"<[\w-]{0,16}(?i:value)>(?P<value>[^<\n]{1,4096}+)</"
)


_WITH_A_NUMBER = rf"[\[(]{_NAME}, ?(?P<value>\d{{3,20}}+)[\])]"
_UNQUOTED = r"\[(?P<name>[\w-]{1,64}+), (?P<value>(?=[A-Za-z]*+\d)[^\s,\]]{8,256}+)\]"
_HAS_VALUE_FIELD = r"""val(?:ues?)?["'`]?\s*+[:=]>?\s*+[bur]?["'{]"""
# What a text in lower case must hold for some patterns to be worth trying.
_SHAPES = (
    ("", [_ITEMS, _WITH_A_NUMBER, _UNQUOTED]),
    (_HAS_VALUE_FIELD, [_NAME_FIRST, _VALUE_FIRST]),
    ("</", [_ELEMENT, _ELEMENTS]),
)


def detectors(telling_name: str, find_under: FindUnder) -> Iterator[Detector]:
    """`find_under(name, value)` judges each pair, as it does those of structured data."""
    next_item = rf"{SPACE}*(?:,|=>|:){SPACE}*[bur]?{QUOTE}"
    trigger = rf"{telling_name}(?:</|, [A-Za-z]*\d|{QUOTE}(?:, ?\d|{next_item}|{_ENDS}))"
    yield Detector(trigger_for(trigger), partial(_find, rf"{telling_name}\Z", find_under))


def _find(telling_name: str, find_under: FindUnder, text: str) -> Iterator[Finding]:
    lowered = text.lower()
    for pattern in (p for mark, group in _SHAPES if compiled(mark).search(lowered) for p in group):
        for pair in compiled(pattern).finditer(text):
            is_telling = compiled(telling_name).search(pair["name"])
            if is_telling and (pattern is not _ITEMS or _is_name_and_value(pair)):
                offset = pair.start("value")
                for start, end, kind in find_under(pair["name"], pair["value"]):
                    yield Finding(offset + start, offset + end, kind)


def _is_name_and_value(items: re.Match[str]) -> bool:
    before = text_before(items.string, items.start())
    is_call = items[0] == "(" and before[-1:].isalnum() and "-" not in items["name"]
    is_alone = items[0] != "," and bool(items["closes"]) and not is_call
    is_row = bool(compiled(_BEFORE_A_ROW).search(before))
    name, value = items["name"], items["value"]
    return not items["comma"] or is_pair(name, value, is_alone=is_alone, is_row=is_row)
