"""Street addresses, by pattern. A street is found first, and then the rest around it."""

import re
from collections.abc import Iterator, Set

from sayso.redaction.people import streets
from sayso.redaction.people.words import CAPITALISED
from sayso.redaction.placeholders import Finding

_START = r"(?<![\w$£€%/.:+=-])"
_END = r"(?![\w%(]|[.,:/-]\d)"
_NUMBER = rf"\d{{1,6}}+[A-Za-z]?(?:[-/]\d{{1,5}}+[A-Za-z]?| 1/2)?{_END}"
_NOT_EVERYDAY = rf"(?!(?i:{streets.EVERYDAY})\b|(?i:{streets.DATES}),? \d)"
_ORDINAL = r"\d{1,3}(?i:st|nd|rd|th)\b"
_PROPER = rf"(?:(?:St|Mt|Ft|Dr|Jr|[A-Z])\.|{_NOT_EVERYDAY}{CAPITALISED}|{_ORDINAL})"
_ANY_WORD = rf"(?:{_PROPER}|{_NOT_EVERYDAY}[^\W\d_]{{1,30}}+(?:['-][^\W\d_]++)?)"
_PARTICLES = rf"(?:(?i:{streets.PARTICLE}) |[dl]'){{0,2}}"
_NAME = rf"{_PARTICLES}{_PROPER}(?: {_PARTICLES}{_PROPER}){{0,4}}"
_ANY_NAME = rf"{_PARTICLES}{_ANY_WORD}(?: {_PARTICLES}{_ANY_WORD}){{0,3}}"
_COMPASS = r"(?:[NS]\.?[EW]|[NSEW]|(?:North|South)(?:east|west)?|East|West)\b"
_UNIT_NUMBER = r"(?:[A-Z]?-?\d{1,6}[A-Za-z]{0,2}(?:-[\dA-Z]{1,4})?|(?<= )[A-Z])"
_UNIT = rf"(?:(?i:{streets.UNIT})\.? ?#? ?|# ?){_UNIT_NUMBER}{_END}"
_FLOOR = rf"{_ORDINAL} (?i:floor|fl)\b"
_POSTCODE = (
    r"(?:(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)|\d{4} ?[A-Z]{2}\b"
    rf"|\d{{4,5}}-\d{{3,4}}|\d\d-\d{{3}}|\d{{3}} \d\d|(?:[A-Z]{{1,2}}-)?\d{{4,6}}){_END}"
)
_ZIP = rf",? \d{{5}}(?:-\d{{4}})?{_END}"
_LEAD = rf"{_START}(?:{_UNIT},? )?"
_HOUSE = rf"(?:{_NUMBER},? {{1,2}}){{1,2}}"
_NUMBER_AFTER = rf",? (?:(?i:no|nr|nº|n°)\.? ?)?{_NUMBER}"
_SIDE = rf"(?:{_HOUSE})?(?:(?i:{streets.LEADING}) )?{_NAME}(?: (?i:{streets.TRAILING}))?"
_SUFFIX = r"\.? (?i:street|st)\b"

_CERTAIN = [
    rf"{_LEAD}{_HOUSE}(?:{_ANY_WORD} ){{1,4}}(?i:{streets.ENGLISH})\b(?!-)(?:\.?,? {_COMPASS})?",
    rf"{_LEAD}{_HOUSE}(?:{_PROPER} ){{1,4}}(?=[A-Z])(?i:{streets.ENGLISH_AT_TIMES})\b"
    rf"(?<!Google Drive)(?<!Hard Drive)(?<!Flash Drive)(?<!USB Drive)(?<!Supreme Court)"
    rf"(?:\.?,? {_COMPASS})?",
    rf"{_LEAD}{_HOUSE}(?:{_PROPER} ){{0,3}}(?i:highway|hwy|route|rte?|county road)\.? {_NUMBER}",
    rf"{_LEAD}{_HOUSE}(?:{_COMPASS}\.? )?(?i:broadway)\b(?! [a-z]+s\b)",
    rf"{_LEAD}{_HOUSE}(?:(?i:rue|chemin|allée|impasse|quai) {_ANY_NAME}"
    rf"|(?!via|place|route)(?i:{streets.LEADING}) {_NAME})(?:{_NUMBER_AFTER})?",
    rf"{_LEAD}(?:{_HOUSE})?(?!via|[Pp]lace|[Rr]oute)(?i:{streets.LEADING}) {_NAME}{_NUMBER_AFTER}",
    rf"{_LEAD}(?:{_HOUSE})?(?={CAPITALISED})[\w-]{{3,40}}?{streets.ENDING}"
    rf"(?<!gate)(?<!ova)(?<![^n]tie) {_NUMBER}",
    rf"{_LEAD}(?:{_HOUSE})?{_PROPER}(?: {_PROPER}){{0,2}}[ -](?!(?i:gate|ring|tee))"
    rf"(?i:{streets.TRAILING}) {_NUMBER}",
    rf"{_LEAD}(?:{_HOUSE})?{_NAME} (?:(?i:{streets.TRAILING}) )?{_NUMBER}{_SUFFIX}",
    rf"{_LEAD}(?=\d{{3}}){_HOUSE}[NSEW]\.? {_PROPER}(?: (?!{_UNIT}){_PROPER}){{0,3}}",
    # Anything from a house number to a state and ZIP code. Some states spell a word too.
    rf"{_LEAD}{_HOUSE}(?>(?:{_ANY_WORD}|#? ?{_NUMBER})\.?,? ){{2,12}}"
    rf"(?:(?<=, )|(?!(?i:in|or|me|hi|ok|id|pr) ))(?i:{streets.US_STATE}){_ZIP}",
    rf"\b(?i:(?:the )?corner of) {_SIDE}(?:{_NUMBER_AFTER})?\.? (?:and|&) {_SIDE}"
    rf"(?:{_NUMBER_AFTER})?",
    rf"{_START}(?:(?:USS|USNS|USNV|USCGC) {_NAME}\s+)?(?i:[ADF]PO,? A[AEP]) \d{{5}}",
]
# These stand inside an address, whose street may be of a kind that no pattern knows.
_UNITS = [
    rf"{_START}(?i:p\.? ?o\.? ?bo?x|post office box|lock ?box|postfach|postb(?:us|ox|oks)"
    rf"|(?:psc|unit|rr|rt|route|hc) \d+,? box) #? ?{_NUMBER}",
    rf"{_START}(?<![Tt]est )(?=(?i:apt|apartment|suite)\b){_UNIT}",
]
_INNER = [*_UNITS, rf"{_START}(?:{_PROPER},? ){{0,5}}{_PROPER} ?, {streets.US_STATE}{_ZIP}"]
# These need a reason: words before them that announce an address, or a postcode or flat after.
_POSSIBLE = [
    rf"{_LEAD}{_HOUSE}(?:{_ANY_WORD} ){{1,4}}"
    rf"(?i:{streets.ENGLISH_AT_TIMES}|{streets.LANDSCAPE}s?)\b",
    rf"{_LEAD}{_HOUSE}{_NAME}(?: {_NUMBER})?",
    rf"{_LEAD}{_NAME}{_NUMBER_AFTER}",
    rf"{_START}(?:{_PROPER} ){{1,3}}(?i:{streets.ENGLISH}|{streets.ENGLISH_AT_TIMES})\b",
]
_ANNOUNCED = re.compile(
    r"(?i)(?:(?<!ip )(?<!mac )(?<!mail )(?<!memory )\baddress(?:es)?"
    r"(?:\??,? (?:it )?(?:is|are|was|to|as|at|with|of .{1,40} is))?"
    r"|\b(?:liv(?:e[sd]?|ing)|resid(?:e[sd]?|ing)|house is|home is) (?:\w+ )?(?:at|on)"
    r")[\s:\"']*+\Z"
)
# As often, these lead to something else: "we moved to Python 3".
_HINTED = re.compile(
    r"(?i)\b(?:(?:ship|deliver|mail|mov|sen[dt]|return)(?:e|ed|ped|ing)? (?:\w+ ){0,3}to"
    r"|(?:meet|drops?|pick|located|stay(?:ing)?|is|it's) (?:\w+ ){0,2}(?:at|on|in)|side of"
    r")[\s:\"']*+\Z"
)
_CHINESE = re.compile(
    r"(?![在是到的住往址])(?:[一-鿿]{2,3}省)?(?:[一-鿿]{2,3}市)?(?:[一-鿿]{2,3}[区县镇])?"
    r"(?:(?![在是到的住往址])[一-鿿]){1,6}(?:路|街|大道|巷|胡同) ?\d{1,5} ?[号弄](?!线)"
    r"(?: ?\d{1,5} ?(?:号楼|单元|[号楼栋幢层室])){0,4}"
)
_NEXT = re.compile(
    r"(?P<gap>(?:(?<=[A-Za-z])\.)?[ \t,()]{0,8}+(?:\r?\n[ \t,>*?|]{0,12}+){0,2}"
    rf"|\. (?={_UNIT}))(?<![\w.])"
    rf"(?:(?P<unit>{_UNIT}|{_FLOOR})|(?P<code>{_POSTCODE})"
    r"|(?P<word>[^\W\d_]{1,30}+(?:['-][^\W\d_]{1,30}+){0,3}|\d\d(?= \d{4}))(?![\w@(]|: ))"
)
_STOPS = re.compile(r"[ \t]*+(?:[,.;!?)\"\r\n]|\Z)")
_ABBREVIATED = re.compile(r"(?i)\b(?:st|ave?|rd|blvd|ln|dr|ct|pl|hwy|pkwy|[nsew]{1,2})\Z")
_EVERYDAY = re.compile(f"(?i){streets.EVERYDAY}|phone|tel|fax|email|call")
_STATE = re.compile(streets.US_STATE)
_PARTICLE = re.compile(streets.PARTICLE)
_PREVIOUS = re.compile(
    rf"(?<!\S)(?:(?P<number>#?{_NUMBER}\.?)|(?P<word>[^\W\d_][\w'/-]*+|\w{{1,4}}\.)|[#&])"
    r",?(?: {1,2}| ?\r?\n[ \t,>*?|]{0,12})\Z"
)
_HAS_A_STREET = re.compile(
    rf"(?i)\d|corner of|\b(?:{streets.ENGLISH}|{streets.ENGLISH_AT_TIMES})\b"
)
_PATTERNS = {pattern: re.compile(pattern) for pattern in _CERTAIN + _INNER + _POSSIBLE}


def find(text: str, places: Set[int]) -> Iterator[Finding]:
    """`places` holds the start of each word that the model takes for a place."""
    if not _HAS_A_STREET.search(text):
        return
    for source, pattern in _PATTERNS.items():
        for street in pattern.finditer(text):
            end, has_code = _with_the_rest(text, street, places)
            if source in _INNER:
                yield Finding(_with_the_street(text, street), end, "address")
            elif source in _CERTAIN or has_code or _is_announced(text, street, places):
                yield Finding(street.start(), end, "address")
    if not text.isascii():
        yield from (Finding(*match.span(), "address") for match in _CHINESE.finditer(text))


def _is_announced(text: str, street: re.Match[str], places: Set[int]) -> bool:
    before = max(street.start() - 70, 0), street.start()
    if _ANNOUNCED.search(text, *before):
        return True
    is_place = any(at in places for at in range(*street.span()))
    is_whole = street[0][0].isdigit() and _STOPS.match(text, street.end())
    is_numbered = any(map(str.isdigit, street[0]))
    return bool(is_numbered and (is_place or is_whole) and _HINTED.search(text, *before))


def _with_the_street(text: str, inner: re.Match[str]) -> int:
    """Where the address starts: at the earliest number in the run of names before this part."""
    at = start = inner.start()
    is_beside_a_number = False
    for _ in range(10):
        part = _PREVIOUS.search(text, max(at - 60, 0), at)
        if not part or (start != inner.start() and "\n" in part[0]):
            break
        word = part["word"] or ""
        is_plain = word.islower() and not (inner[0].islower() or word.endswith("."))
        if _EVERYDAY.fullmatch(word) or (is_plain and not is_beside_a_number):
            break
        at = part.start()
        is_named = word[:1].isupper() or re.fullmatch(rf"{streets.UNIT}\.?", word)
        if part["number"] or (is_beside_a_number and is_named):
            start = at
        is_beside_a_number |= bool(part["number"])
    return start


def _with_the_rest(text: str, street: re.Match[str], places: Set[int]) -> tuple[int, bool]:
    """Where the address ends, and whether it has a town and a postcode."""
    at = end = street.end()
    has_town = has_code = False
    has_unit = street.re.pattern in _UNITS
    for _ in range(14):
        part = _NEXT.match(text, at)
        if not part or _ends_the_sentence(text, part):
            break
        if word := part["word"]:
            is_place = bool(_STATE.fullmatch(word)) or part.start("word") in places
            is_apart = "," in part["gap"] or "\n" in part["gap"]
            # As in "Toronto, ON" and "Isle Of Palms".
            if _EVERYDAY.fullmatch(word) and not re.fullmatch("[A-Z]{2}|Of", word):
                break
            may_be_lower = is_place or is_apart or street[0].islower() or _PARTICLE.fullmatch(word)
            if word.islower() and not may_be_lower:
                break
            has_town |= is_place
            is_listed = "," in part["gap"] and _STOPS.match(text, part.end())
            is_on_the_line = has_unit and not has_code and end == at and not is_apart
            if is_place or (word[0].isupper() and (is_listed or is_on_the_line)):
                end = part.end()
        else:
            end = part.end()
            has_unit |= bool(part["unit"])
            has_code |= bool(part["code"]) and not re.fullmatch(r"(?:19|20)\d\d", part["code"])
        at = part.end()
    if text.startswith(")", end) and "(" in text[street.end() : end]:
        end += 1
    return end, has_town and has_code


def _ends_the_sentence(text: str, part: re.Match[str]) -> bool:
    at = part.start()
    return text[at] == "." and not (part["unit"] or _ABBREVIATED.search(text, max(at - 5, 0), at))
