"""Street addresses, by pattern. A street is found first, and then the town and code after it."""

import re
from collections.abc import Iterator, Set

from sayso.redaction.people import streets
from sayso.redaction.people.words import CAPITALISED
from sayso.redaction.placeholders import Finding

_START = r"(?<![\w$£€%/.:+=-])"
_END = r"(?![\w%(]|[.,:/-]\d)"
_NUMBER = rf"\d{{1,6}}+[A-Za-z]?(?:[-/]\d{{1,5}}+[A-Za-z]?| 1/2)?{_END}"
_NOT_EVERYDAY = rf"(?!(?i:{streets.EVERYDAY})\b)"
_ORDINAL = r"\d{1,3}(?i:st|nd|rd|th)\b"
_PROPER = rf"(?:(?:St|Mt|Ft|Dr|Jr|[A-Z])\.|{_NOT_EVERYDAY}{CAPITALISED}|{_ORDINAL})"
_ANY_WORD = rf"(?:{_PROPER}|{_NOT_EVERYDAY}[^\W\d_]{{1,30}}+(?:['-][^\W\d_]++)?)"
_PARTICLES = rf"(?:(?i:{streets.PARTICLE}) |[dl]'){{0,2}}"
_NAME = rf"{_PARTICLES}{_PROPER}(?: {_PARTICLES}{_PROPER}){{0,4}}"
_ANY_NAME = rf"{_PARTICLES}{_ANY_WORD}(?: {_PARTICLES}{_ANY_WORD}){{0,3}}"
_COMPASS = r"(?:[NS]\.?[EW]|[NSEW]|(?:North|South)(?:east|west)?|East|West)\b"
_UNIT = rf"(?:(?i:{streets.UNIT})\.? ?#? ?|# ?)(?:[A-Z]?-?\d{{1,5}}[A-Za-z]?|(?<= )[A-Z]){_END}"
_FLOOR = rf"{_ORDINAL} (?i:floor|fl)\b"
_POSTCODE = (
    r"(?:(?i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)|\d{4} ?[A-Z]{2}\b"
    rf"|\d{{4,5}}-\d{{3,4}}|\d\d-\d{{3}}|\d{{3}} \d\d|(?:[A-Z]{{1,2}}-)?\d{{4,6}}){_END}"
)
_LEAD = rf"{_START}(?:{_UNIT},? )?"
_HOUSE = rf"(?:{_NUMBER},? {{1,2}}){{1,2}}"
_NUMBER_AFTER = rf",? (?:(?i:no|nr|nº|n°)\.? ?)?{_NUMBER}"

_CERTAIN = [
    rf"{_LEAD}{_HOUSE}(?:{_ANY_WORD} ){{1,4}}(?i:{streets.ENGLISH})\b(?!-)(?:\.? {_COMPASS})?",
    rf"{_LEAD}{_HOUSE}(?:{_PROPER} ){{1,4}}(?=[A-Z])(?i:{streets.ENGLISH_AT_TIMES})\b"
    rf"(?<!Google Drive)(?<!Supreme Court)(?:\.? {_COMPASS})?",
    rf"{_LEAD}{_HOUSE}(?:{_PROPER} ){{0,3}}(?i:highway|hwy|route|rte|county road)\.? {_NUMBER}",
    rf"{_LEAD}{_HOUSE}(?:{_COMPASS}\.? )?(?i:broadway)\b(?! [a-z]+s\b)",
    rf"{_LEAD}{_HOUSE}(?:(?i:rue|chemin|allée|impasse|quai) {_ANY_NAME}"
    rf"|(?!via|place|route)(?i:{streets.LEADING}) {_NAME})(?:{_NUMBER_AFTER})?",
    rf"{_LEAD}(?:{_HOUSE})?(?!via|[Pp]lace|[Rr]oute)(?i:{streets.LEADING}) {_NAME}{_NUMBER_AFTER}",
    rf"{_LEAD}(?:{_HOUSE})?(?={CAPITALISED})[\w-]{{3,40}}?{streets.ENDING}"
    rf"(?<!gate)(?<!ova)(?<![^n]tie) {_NUMBER}",
    rf"{_LEAD}(?:{_HOUSE})?{_PROPER}(?: {_PROPER}){{0,2}}[ -](?!(?i:gate|ring|tee))"
    rf"(?i:{streets.TRAILING}) {_NUMBER}",
    rf"{_START}(?:(?i:p\.? ?o\.? ?box|post office box|postfach|postbus)|(?:PSC|Unit|RR|HC) \d+,? Box)"
    rf" #?{_NUMBER}",
    rf"{_START}(?:(?:USS|USNS|USNV|USCGC) {_NAME}\s+)?(?i:[ADF]PO,? A[AEP]) \d{{5}}",
    rf"{_START}(?:{_HOUSE})?(?:{_NAME} (?:{_NUMBER},? )?)?(?=(?i:apt|apartment|suite)\b){_UNIT}",
]
# These need a reason: words before them that announce an address, or a postcode or flat after.
_POSSIBLE = [
    rf"{_LEAD}{_HOUSE}(?:{_ANY_WORD} ){{1,4}}"
    rf"(?i:{streets.ENGLISH_AT_TIMES}|{streets.LANDSCAPE}s?)\b",
    rf"{_LEAD}{_HOUSE}{_NAME}(?: {_NUMBER})?",
    rf"{_LEAD}{_NAME}{_NUMBER_AFTER}",
    rf"{_START}(?:{_PROPER} ){{1,3}}(?i:{streets.ENGLISH}|{streets.ENGLISH_AT_TIMES})\b",
]
_ANNOUNCED = re.compile(
    r"(?i)(?:(?<!ip )(?<!mac )(?<!mail )(?<!memory )\baddress(?: (?:is|was|to|as|at|of .{1,40} is))?"
    r"|\b(?:liv(?:e[sd]?|ing)|resid(?:e[sd]?|ing)|located|house is|home is) (?:\w+ )?(?:at|on)"
    r"|\b(?:ship|deliver|mail|mov)(?:e|ed|ped|ing)? (?:\w+ ){0,2}to"
    r")[\s:\"']*+\Z"
)
_CHINESE = re.compile(
    r"(?:[一-鿿]{2,3}省)?(?:[一-鿿]{2,3}市)?(?:[一-鿿]{2,3}[区县镇])?"
    r"(?:(?![在是到的住往址])[一-鿿]){1,6}(?:路|街|大道|巷|胡同) ?\d{1,5} ?[号弄](?!线)"
    r"(?: ?\d{1,5} ?(?:号楼|单元|[号楼栋幢层室])){0,4}"
)
_NEXT = re.compile(
    r"(?P<gap>(?:(?<=[A-Za-z])\.)?[ \t,]{0,8}+(?:\r?\n[ \t,>]{0,12}+){0,2})(?<![\w.])"
    rf"(?:(?P<unit>{_UNIT}|{_FLOOR})|(?P<code>{_POSTCODE})"
    r"|(?P<word>[^\W\d_]{1,30}+(?:['-][^\W\d_]{1,30}+){0,3})(?![\w@(]|: ))"
)
_STOPS = re.compile(r"[ \t]*+(?:[,.;!?)\"\r\n]|\Z)")
_ABBREVIATED = re.compile(r"(?i)\b(?:st|ave?|rd|blvd|ln|dr|ct|pl|hwy|pkwy|[nsew]{1,2})\Z")
_EVERYDAY = re.compile(f"(?i){streets.EVERYDAY}|phone|tel|fax|mobile|email|call")
_STATE = re.compile(streets.US_STATE)
_PARTICLE = re.compile(streets.PARTICLE)
_PATTERNS = [(re.compile(pattern), pattern in _CERTAIN) for pattern in _CERTAIN + _POSSIBLE]


def find(text: str, places: Set[int]) -> Iterator[Finding]:
    """`places` holds the start of each word that the model takes for a place."""
    for pattern, is_certain in _PATTERNS:
        for street in pattern.finditer(text):
            start = street.start()
            end, has_code = _with_the_rest(text, street, places)
            if is_certain or has_code or _ANNOUNCED.search(text, max(start - 70, 0), start):
                yield Finding(start, end, "address")
    if not text.isascii():
        yield from (Finding(*match.span(), "address") for match in _CHINESE.finditer(text))


def _with_the_rest(text: str, street: re.Match[str], places: Set[int]) -> tuple[int, bool]:
    """Where the address ends, and whether it has a town and a postcode."""
    at = end = street.end()
    has_town = has_code = False
    for _ in range(14):
        part = _NEXT.match(text, at)
        if not part or (part["gap"][:1] == "." and not _ABBREVIATED.search(text, max(at - 5, 0), at)):
            break
        if word := part["word"]:
            is_state = bool(_STATE.fullmatch(word))
            is_place = is_state or part.start("word") in places
            if _EVERYDAY.fullmatch(word) and not is_state:
                break
            if word.islower() and not (is_place or street[0].islower() or _PARTICLE.fullmatch(word)):
                break
            has_town |= is_place
            is_listed = "," in part["gap"] and word[0].isupper() and _STOPS.match(text, part.end())
            if is_place or is_listed:
                end = part.end()
        else:
            end = part.end()
            has_code |= bool(part["code"]) and not re.fullmatch(r"(?:19|20)\d\d", part["code"])
        at = part.end()
    return end, has_town and has_code
