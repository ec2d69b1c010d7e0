"""Phone numbers: international, US and Chinese by their form, and any other by its label."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sayso.redaction.builtin.detector import (
    BLANK,
    END,
    QUOTE,
    START,
    START_OR_SIGN,
    Detector,
    by_pattern,
    compiled,
    text_before,
    trigger_for,
)
from sayso.redaction.placeholders import Finding

_GAP = "[ .-]"
_ALONE = r"(?<!\d[.-])(?<![A-Za-z0-9][_-])"
_ENDS = rf"{END}(?![.-]\d|[_-][A-Za-z0-9]{{4}})"
_INTERNATIONAL = rf"{START_OR_SIGN}(?:\+|00)[1-9](?:\)?(?:{_GAP}| ?/ ?)?\(?\d){{6,17}}"
_US = (
    rf"{START_OR_SIGN}{_ALONE}(?:(?:00)?1{_GAP}?)?"
    rf"(?:\([2-9]\d\d\){_GAP}?|[2-9]\d\d{_GAP})\d{{3}}{_GAP}\d{{4}}"
    rf"(?:x\d{{1,5}})?{_ENDS}"
)
_CHINESE_MOBILE = rf"{START}{_ALONE}(?:86[ -]?)?1[3-9]\d(?:\d{{8}}|[ -]\d{{4}}[ -]?\d{{4}}){_ENDS}"
_CHINESE_LANDLINE = (
    rf"{START_OR_SIGN}{_ALONE}(?:\(|（)?0(?:10|2\d|[3-9]\d\d)(?:[ -]|\) ?|）)"
    rf"[2-8]\d{{2,3}}[ -]?\d{{4}}{_ENDS}"
)
LABEL = (
    rf"(?:(?i:phone|mobile|whatsapp|{START}(?:tel|cell|fax))(?i:[ _-]?(?:number|num|no))?s?"
    r"|(?:电话|電話|手机|手機|座机)(?:号码|号|號碼)?|联系方式)"
)
_NATIONAL = rf"[+(]{{0,2}}\d(?:\)?{_GAP}?\(?\d){{6,14}}"
_INTRODUCED = (
    rf"(?:{LABEL}|(?i:(?:call|text|reach|ring|phone|contact) (?:me|us|him|her) (?:at|on)"
    rf"|my number|{START}(?:call|dial) ))"
    rf"(?:{QUOTE}|{BLANK}|[:=.#>]|：|是|为|is){{0,6}}+({_NATIONAL}){END}"
)
_DATE = r"[+(]?(?:(?:19|20)\d\d[.-]\d\d[.-]\d\d|\d+\.\d+$|\d{1,3}(?:\.\d{1,3}){3}$)"
_COUNTS_SOMETHING = (
    r"(?i)(?:(?:(?<![a-z])id|(?-i:Id)|size|bytes|run|job|count|total)[\"' :=#]*|\w/)\Z"
)


def detectors() -> Iterator[Detector]:
    yield Detector(trigger_for(_INTERNATIONAL), _find_international)
    yield Detector(trigger_for(_US), _find_us_numbers)
    yield Detector(trigger_for(_CHINESE_MOBILE), _find_chinese_mobiles)
    yield by_pattern("phone", _CHINESE_LANDLINE)
    yield by_pattern("phone", _INTRODUCED, lambda number: not compiled(_DATE).match(number))


def find_under(label: str, text: str) -> Iterator[Finding]:
    """The whole text, if it is a number under a key such as "phone"."""
    if compiled(_NATIONAL).fullmatch(text) and compiled(rf"{LABEL}\Z").search(label[-32:]):
        yield Finding(0, len(text), "phone")


def _find_international(text: str) -> Iterator[Finding]:
    for match in compiled(_INTERNATIONAL + r"(?![A-WYZa-wyz0-9])").finditer(text):
        if length := _international_length(match[0]):
            yield Finding(match.start(), match.start() + length, "phone")


@lru_cache(maxsize=256)
def _international_length(written: str) -> int:
    """How much of the text is a number. It may run on into a date or a second number."""
    if compiled(_DATE).match(written) and not compiled(r"\+\d{1,3}\.\d{9,10}").fullmatch(written):
        return 0
    if written.startswith("00") and not compiled(r"00\d{1,3}[ -]|0086").match(written):
        return 0
    ends = [group.end() for group in compiled(r"\d+").finditer(written) if group.end() > 7]
    plausible = 0
    for end in reversed(ends):
        number = "+" + written[:end].lstrip("+0")
        valid, possible = _check(number)
        if valid:
            return end
        # Numbering plans change, so one of the right length will do if it is written like one.
        if possible and written[0] != "0" and (not number[1:].isdigit() or len(number) > 11):
            plausible = plausible or end
    return plausible


def _check(number: str) -> tuple[bool, bool]:
    """Whether the number is in an assigned range, and whether it has a possible length."""
    import phonenumbers

    try:
        parsed = phonenumbers.parse(number)
    except phonenumbers.NumberParseException:
        return False, False
    reason = phonenumbers.is_possible_number_with_reason(parsed)
    possible = reason == phonenumbers.ValidationResult.IS_POSSIBLE
    return possible and phonenumbers.is_valid_number(parsed), possible


def _find_us_numbers(text: str) -> Iterator[Finding]:
    for match in compiled(_US).finditer(text):
        if not compiled(r"[\d ]+").fullmatch(match[0]) or _is_more_than_figures(text, match):
            yield Finding(*match.span(), "phone")


def _is_more_than_figures(text: str, match: re.Match[str]) -> bool:
    """With spaces alone it could be part of a row, so it must stand apart and be in use."""
    if " 555 " in match[0]:
        return True
    in_row = compiled(r"(?<=\d )|.{12,14}(?<=\d{4}) \d+(?![\w:])").match(text, match.start())
    return not in_row and _check("+1" + match[0].removeprefix("1"))[0]


def _find_chinese_mobiles(text: str) -> Iterator[Finding]:
    for match in compiled(_CHINESE_MOBILE).finditer(text):
        if match[0].isdigit() and (
            int(match[0]) % 65536 == 0  # 17179869184 is 16 GiB
            or compiled(_COUNTS_SOMETHING).search(text_before(text, match.start(), 16))
            or text.startswith((" bytes", " ns"), match.end())
        ):
            continue
        yield Finding(*match.span(), "phone")
