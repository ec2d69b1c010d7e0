"""One RE2 pass chooses the detectors that could match; only those run."""

from collections.abc import Iterator
from functools import cache

from sayso.redaction import blobs, files
from sayso.redaction.builtin import (
    escapes,
    idioms,
    lookalikes,
    named,
    network,
    pairs,
    pem,
    personal,
    phones,
    sentences,
    shapes,
)
from sayso.redaction.builtin.detector import Detector, label_trigger_for
from sayso.redaction.builtin.engine import Chooser
from sayso.redaction.builtin.names import ANY_NAME
from sayso.redaction.labels import Beside
from sayso.redaction.nested import Number
from sayso.redaction.placeholders import Finding, replace_findings

_SHORTEST_MATCH = 6
_LARGE = 8192
_TELLING_NAME = f"(?:{ANY_NAME}|{idioms.COOKIE_LABEL}|{phones.LABEL})"
# These two triggers are common in harmless text, and a second look costs far less than parsing.
_LOOK_ALIKES, _CAPITALS = 0, 1
_WEB_ESCAPES, _FIRST_DETECTOR = 2, 3


def may_match(body: str) -> bool:
    """False only if the built-in rules would leave this stored JSON text as it is."""
    if len(body) > _LARGE and files.has_long_run(body):
        return True  # RE2 is at its slowest in random characters
    triggered = _triggered(body)
    if not triggered:
        return False
    if triggered[-1] > _CAPITALS or (_CAPITALS in triggered and files.has_long_run(body)):
        return True
    if _LOOK_ALIKES not in triggered:
        return False
    return max(_triggered(lookalikes.as_ascii(body).text), default=0) > _CAPITALS


def redact_text(text: str, label: str = "") -> str:
    """The text with placeholders in it. `label` is the key that it was found under."""
    return replace_findings(text, findings(text, label))


def findings(text: str, label: str) -> list[Finding]:
    found: list[Finding] = []
    if isinstance(text, Number):
        found += personal.find_cards(text)
    elif len(text) >= _SHORTEST_MATCH and (triggered := _triggered(text)) not in ([], [_CAPITALS]):
        found += _scan(text, triggered)
    if found and label and network.names_a_version(label):
        found = [finding for finding in found if finding.kind != "ip-address"]
    while label:
        found += _find_under(label, text)
        if not (label.isascii() and text.isascii()):
            plain = lookalikes.as_ascii(text)
            found += map(
                plain.in_original, _find_under(lookalikes.as_ascii(label).text, plain.text)
            )
        label = label.outer if isinstance(label, Beside) else ""
    return found


def _find_under(label: str, text: str) -> Iterator[Finding]:
    for room in (named, idioms, phones, network):
        yield from room.find_under(label, text)


def _scan(text: str, triggered: list[int]) -> Iterator[Finding]:
    has_escapes = "\\" in text or "\x1b" in text
    if has_escapes and (plain := escapes.without_backslashes(text)).text != text:
        yield from map(plain.in_original, _scan_plain(plain.text, _triggered(plain.text)))
        for detector in _chosen(triggered):
            if detector.reads_backslashes:
                yield from detector.find(text)
    else:
        yield from _scan_plain(text, triggered)


def _scan_plain(text: str, triggered: list[int]) -> Iterator[Finding]:
    yield from _detect(text, triggered)
    # As well as the text itself, where %2F may be a character of a password and not a slash.
    if _WEB_ESCAPES in triggered:
        decoded = escapes.without_web_escapes(text)
        yield from map(decoded.in_original, _detect(decoded.text, _triggered(decoded.text)))


def _detect(text: str, triggered: list[int]) -> Iterator[Finding]:
    for detector in _chosen(triggered):
        yield from detector.find(text)
    # As well as the text itself, where a dash or an invisible mark may be what ends a value.
    if triggered and not text.isascii() and (plain := lookalikes.as_ascii(text)).text != text:
        for detector in _chosen(_triggered(plain.text)):
            yield from map(plain.in_original, detector.find(plain.text))


def _chosen(triggered: list[int]) -> list[Detector]:
    detectors = _detectors()
    places = (index - _FIRST_DETECTOR for index in triggered)
    return [detectors[place] for place in places if 0 <= place < len(detectors)]


def _triggered(text: str) -> list[int]:
    return _TRIGGERS.matching(text.encode("utf-8", "replace"))


@cache
def _detectors() -> tuple[Detector, ...]:
    """Most specific first: where two find the same text, the earlier one names it."""
    rooms = (pem, shapes, idioms, named, sentences, network, personal, phones)
    return (
        *(detector for room in rooms for detector in room.detectors()),
        *pairs.detectors(_TELLING_NAME, _find_under),
    )


def _triggers() -> list[str]:
    """The three above, one for each detector, then those that only say that it must be read."""
    return [
        lookalikes.TRIGGER,
        files.TRIGGER,
        escapes.WEB_TRIGGER,
        *(detector.trigger for detector in _detectors()),
        label_trigger_for(_TELLING_NAME),
        escapes.TRIGGER,
        blobs.TRIGGER,
    ]


_TRIGGERS = Chooser(_triggers)
