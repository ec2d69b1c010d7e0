"""Secrets known by the name beside them, in configuration, code, commands and sentences."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from sayso.redaction.builtin.detector import (
    BLANK,
    QUOTE,
    Detector,
    compiled,
    text_before,
    trigger_for,
)
from sayso.redaction.builtin.evidence import (
    SAYS_SECRET,
    is_code,
    is_key_beside,
    is_last_word,
    is_literal_word,
    is_secret,
    repeats_name,
    stands_out,
)
from sayso.redaction.builtin.links import CHINESE_CLAUSE, LINKS, Link
from sayso.redaction.builtin.names import (
    ANY_NAME,
    CERTAIN_KEY,
    CHINESE,
    KEYS,
    NOT_A_BARE_PASS,
    PASSWORDS,
    Meaning,
    Words,
    meaning_of,
)
from sayso.redaction.builtin.values import SAMPLE, is_wordy
from sayso.redaction.placeholders import Finding

_OPTIONS = Words("--(?:[a-z]{1,12}-){0,2}(?:password|passwd|passphrase|pass|secret|token|api-?key)")
_SCHEME = r"(?i:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|ssws|splunk|oauth|jwt) +"
_OPENING = rf"(?:[bru@]?{QUOTE}|“|‘|「|『)"
_CLOSING = {"“": "”", "‘": "’", "「": "」", "『": "』"}
# Without quotes, a value ends at a space, at Chinese text, or where the next field begins.
_BARE = (
    r"""(?:[^\x00- "'`&;,<\x7f-\xbf\u0250-\U0010ffff]++|["'`](?=\w)|<(?![/a-z]{1,12}>|/)"""
    r"""|[&;,](?![\w. -]{1,40}=|[\s"'&]|$))++"""
)
# It stops at the first digit, since a pattern that lingers multiplies RE2's states.
_NOT_A_WORD = r"[^ 0-9]*(?:[0-9]|[A-Za-z][A-Z]|[a-z]-[a-z]|[a-z]{13})"
_NOT_A_STRING = r"""[ \t]|[,;:)\]}]++(?:["' ]|$)|\+.*\+$|\.\w+\("""


class _Value(NamedTuple):
    start: int
    end: int
    quoted: bool


def detectors() -> Iterator[Detector]:
    anything, odd = r"[^\x00- ]", rf"[!-~]{{0,40}}?[0-9@#$%^&*!]|{QUOTE}"
    opening = f"{_OPENING}?(?:{_SCHEME})?"
    assigned, spoken, adjacent = LINKS[Link.ASSIGNED], LINKS[Link.SPOKEN], LINKS[Link.ADJACENT]
    for link in (Link.ASSIGNED, Link.SPOKEN):
        yield _detector(PASSWORDS, link, LINKS[link], anything)
        yield _detector(CHINESE, link, LINKS[link], anything)
    # Code and prose are full of "key", so these triggers ask more of the value than the patterns.
    value = opening + "[!#-&*-~]{6}"
    trigger = f"{CERTAIN_KEY}{assigned}{value}|{KEYS.name}{assigned}{opening}{_NOT_A_WORD}"
    yield _detector(KEYS, Link.ASSIGNED, assigned, value, trigger)
    trigger = f"{KEYS.name}{spoken}(?:{_OPENING}|{opening}(?:{_NOT_A_WORD}|[^ 0-9]*[@#$%^&*!+=]))"
    yield _detector(KEYS, Link.SPOKEN, spoken, opening + "[!#-&*-~]{8}", trigger)
    yield _detector(KEYS, Link.ADJACENT, adjacent, opening + r"[\w+/~-]{10}[\w+/=~-]{2}")
    trigger = f"{NOT_A_BARE_PASS}{adjacent}(?:{odd})|(?i:pass){adjacent}{opening}[!-~]{{12}}"
    yield _detector(PASSWORDS, Link.ADJACENT, adjacent, odd, trigger)
    clause = f"{CHINESE_CLAUSE}(?:是|为|為|：|这个|那个|【){BLANK}?"
    yield _detector(CHINESE, Link.ADJACENT, f"(?:{adjacent}|{clause})?", odd)
    yield _detector(_OPTIONS, Link.ASSIGNED, f"{BLANK}++", anything)


def _detector(words: Words, link: Link, joint: str, value: str, trigger: str = "") -> Detector:
    pattern = f"(?P<name>{words.name}){joint}(?={value})"
    trigger = trigger_for(trigger or f"{words.name}{joint}(?:{value})")
    return Detector(trigger, partial(_find, words.stems, pattern, link))


def find_under(label: str, text: str) -> Iterator[Finding]:
    """The whole text, if the key that it stands under makes it a secret."""
    if meaning := _meaning_of_label(label[-64:]):
        start = _after_scheme(text, 0)
        value = text[start : start + SAMPLE].strip()
        if is_secret(value, meaning, after_scheme=start > 0, is_string=True):
            yield Finding(start, len(text), meaning.kind)


@lru_cache(maxsize=2048)
def _meaning_of_label(label: str) -> Meaning | None:
    is_name = compiled(rf"{ANY_NAME}\Z").search(label)
    return meaning_of(label) if is_name else None


def _places(stems: list[str], text: str) -> list[int]:
    # Plain searches of a lower-case copy are far faster than a pattern. Only İ would grow.
    lowered = text.replace("İ", "I").lower()
    places = []
    for stem in stems:
        place = -1
        while (place := lowered.find(stem, place + 1)) >= 0:
            places.append(place)
    return sorted(places)


def _find(stems: list[str], pattern: str, link: Link, text: str) -> Iterator[Finding]:
    position, match_at = 0, compiled(pattern).match
    for place in _places(stems, text):
        if place < position or not (match := match_at(text, place)):
            continue
        position = match.end("name")
        name = _whole_name(text, match)
        meaning = meaning_of(name)
        value = meaning and _read_value(text, match.end(), match.end() + SAMPLE)
        if meaning and value and _holds_secret(text, match, link, name, meaning, value):
            if value.end > match.end() + SAMPLE // 2:
                value = _read_value(text, match.end(), len(text)) or value
            position = value.end
            yield Finding(value.start, value.end, meaning.kind)


def _whole_name(text: str, match: re.Match[str]) -> str:
    backwards = text_before(text, match.start("name"), 48)[::-1]
    # "API key" and "public key" are names too.
    head = compiled(r" (?i:ipa|ssecca|terces|cilbup|etavirp|esnecil|gpg)\b|[\w.-]*").match(
        backwards
    )
    return (head[0][::-1] if head else "") + match["name"]


def _after_scheme(text: str, position: int) -> int:
    scheme = compiled(_SCHEME).match(text, position, position + 16)
    return scheme.end() if scheme else position


def _read_value(text: str, position: int, limit: int) -> _Value | None:
    if opening := compiled(rf'"""|{_OPENING}').match(text, position):
        position = opening.end()
        quote = _CLOSING.get(opening[0][-1], opening[0][-1])
        inside = compiled(rf"(?:[^{quote}\r\n]++|{quote}{{1,2}}(?=\w))*+(?={quote})")
        # Bounded even for a secret: an unclosed quote must not cost a scan of the rest each time.
        if closed := inside.match(text, position, min(limit, position + 16 * SAMPLE)):
            if compiled(_NOT_A_STRING).match(closed[0]) or (quote == "`" and " " in closed[0]):
                return None
            return _Value(_after_scheme(text, position), closed.end(), quoted=True)
    bare = compiled(_BARE).match(text, _after_scheme(text, position), limit)
    if not bare or (opening and compiled(_NOT_A_STRING).match(bare[0])):
        return None
    return _Value(bare.start(), bare.start() + len(bare[0].rstrip(".,;:)]}>?\\")), quoted=False)


def _holds_secret(
    text: str, match: re.Match[str], link: Link, name: str, meaning: Meaning, found: _Value
) -> bool:
    value, after = text[found.start : found.end], text[found.end : found.end + 16]
    joint = text[match.end("name") : match.end()]
    after_scheme = found.start > match.end() + 3
    if after.startswith("...") and len(value) < 12:
        return False
    # .NET and Pydantic spell nested settings as Section__Name.
    is_nested_setting = "__" in name.strip("_") and "." not in name
    is_setting = is_nested_setting or (
        joint == "=" and not name.islower() and not after.startswith((",", ")"))
    )
    is_string = link is Link.ASSIGNED and (found.quoted or is_setting)
    if not is_secret(value, meaning, after_scheme=after_scheme, is_string=is_string):
        return False
    if repeats_name(name, value) or (
        (after.startswith("`") or not found.quoted) and is_code(value)
    ):
        return link is Link.SPOKEN and not found.quoted and stands_out(value)
    if link is Link.SPOKEN:
        if found.quoted or not is_wordy(value):
            return (found.quoted and not after.startswith("`")) or stands_out(value, meaning)
        return meaning.kind == "password" and is_last_word(value, after)
    if link is Link.ADJACENT and not name.startswith("--"):
        if joint.endswith((", ", "(")) and not found.quoted:
            return False  # the next argument of a call
        if meaning.kind != "password" or name.lower() == "pass":
            return is_key_beside(value, meaning, quoted=found.quoted)
        is_argument = found.quoted and joint.strip() in ("", "(") and not after.startswith("`")
        return stands_out(value) or (is_argument and not compiled(SAYS_SECRET).search(value))
    if (joint == ">" and not after.startswith(("</", "]]"))) or (name, joint) == ("PASS", ": "):
        return False  # a tag that opens other text, or a line of a test report
    if found.quoted or after_scheme or is_nested_setting or not is_wordy(value):
        return True
    return is_literal_word(name, joint, value, after)
