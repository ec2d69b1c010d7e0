"""A text as the model reads it: sentences of words, in windows that it can take whole."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sayso.redaction.people import code
from sayso.redaction.placeholders import PLACEHOLDER

Window = tuple[str, ...]

# A window of the longest words still fits the model's 512 pieces.
MAX_WORDS, MAX_PIECES = 72, 7
_OVERLAP = 16

# The model knows Latin letters only.
LETTER = "A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u036f\u1e00-\u1eff"
_CAPITALS = "".join(filter(str.isupper, map(chr, [*range(0x530), *range(0x1E00, 0x1F00)])))
CAPITALISED = rf"[{_CAPITALS}](?:[^\W\d_]|[\u0300-\u036f]|['-](?=[^\W\d_])){{0,40}}+"
_TOKEN = re.compile(
    rf"(?P<placeholder>{PLACEHOLDER.pattern})"
    r"|(?P<link>\b(?:https?://|www\.)[!#-&(-;=?-Z^-~]++)"
    # Underscores around a name are Markdown's emphasis, and no part of it.
    rf"|(?P<word>(?!_++[A-Z][a-z])(?:_*+[{LETTER}0-9]++)++)"
    r"|(?P<mark>[!-~])(?P=mark)*+"
)
_IS_A_WORD = re.compile(f"[{LETTER}]{{1,30}}")
_MENTION = re.compile(r"(?<![\w.])@ ?\Z")
_HANDLE = re.compile(r"[A-Za-z]\w{2,29}+(?![(/]|\.\w)", re.ASCII)
_PART_OF_A_HANDLE = re.compile(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])")
_TITLES = "mr|mrs|ms|mx|dr|prof|rev|st|sr|jr|sen|gov|gen|lt|col|capt|sgt|mt|vs"
_ABBREVIATION = re.compile(f"(?i)[a-z]|{_TITLES}")
# A line that stops within a sentence was wrapped, and a name may go on in the next.
_WRAPPED = 50


class Word(NamedTuple):
    """`text` is what the model is given. `is_prose` is false for code, marks and numbers."""

    start: int
    end: int
    text: str
    is_prose: bool


def sentences(text: str) -> Iterator[list[Word]]:
    """The sentences that could name someone."""
    for start, end in code.prose_in(text):
        sentence: list[Word] = []
        for token in _TOKEN.finditer(text, start, end):
            if sentence and _has_ended(text, sentence, token.start()):
                if any(word.is_prose for word in sentence):
                    yield sentence
                sentence = []
            if _is_a_handle(text, token):
                parts = _PART_OF_A_HANDLE.finditer(text, *token.span())
                sentence += (Word(*part.span(), part[0], True) for part in parts)
            else:
                sentence.append(_word(text, token))
        if any(word.is_prose for word in sentence):
            yield sentence


def windows(sentence: list[Word]) -> Iterator[tuple[int, Window]]:
    """Each window, after the index of its first word. They overlap, so that none cuts a name."""
    for first in range(0, max(len(sentence) - _OVERLAP, 1), MAX_WORDS - _OVERLAP):
        yield first, tuple(word.text for word in sentence[first : first + MAX_WORDS])


def _is_a_handle(text: str, token: re.Match[str]) -> bool:
    """A mention such as @MariaOkafor92, which the model can read only in its parts."""
    start = token.start()
    is_mentioned = token["word"] and _MENTION.search(text, max(start - 2, 0), start)
    return bool(is_mentioned and token[0].isascii() and _HANDLE.match(text, start))


def _word(text: str, token: re.Match[str]) -> Word:
    start, end = token.span()
    if not token["word"]:
        stand_in = token["mark"] or ("link" if token["link"] else "this")
        return Word(start, end, stand_in, False)
    word = token["word"]
    is_prose = bool(_IS_A_WORD.fullmatch(word)) and not code.is_identifier(text, start, end)
    return Word(start, end, word if len(word) <= 30 else "this", is_prose)


def _has_ended(text: str, sentence: list[Word], following: int) -> bool:
    last = sentence[-1]
    gap = text[last.end : following]
    if "\n" in gap:
        is_wrapped = last.end - sentence[0].start >= _WRAPPED and last.is_prose
        return not is_wrapped or gap.count("\n") > 1
    if not gap or last.text not in (".", "!", "?") or len(sentence) < 4:
        return False
    return not _ABBREVIATION.fullmatch(sentence[-2].text)
