"""Split text into the words that are indexed and searched for, alike on both databases.

Neither database can split Chinese, so scripts without spaces are indexed as single characters and
overlapping pairs. Indexing only the distinct words of a run of messages keeps ingest fast.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from operator import add

from sayso.errors import InvalidInput

MAX_QUERY_WORDS = 64
_MAX_WORD = 64
_SLICE = 256 * 1024
_HELD = 2_000_000  # characters

# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
_RUN = re.compile(f"[{_UNSPACED}]+")
_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")  # and emoji's variation selectors
_ASCII_WORDS = bytes(
    byte if byte > 127 else ord(chr(byte).lower() if chr(byte).isalnum() else " ")
    for byte in range(256)
)
_SHAPE = bytes(byte if byte == ord(" ") else ord("x") for byte in range(256))
_LONG_WORD = b"x" * (_MAX_WORD + 1)


class _Folded(dict[int, str]):
    """Each character without case, accent or full width, or a space if it is no part of a word.

    One at a time, because normalising a whole text is quadratic in a run of combining marks.
    """

    def __missing__(self, code: int) -> str:
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", chr(code)))
        letters = unicodedata.normalize("NFC", bare).casefold()[:4]
        folded = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters)
        if len(self) < 50_000:
            self[code] = folded
        return folded


_FOLDED = _Folded()


def word_sets(texts: Iterable[str]) -> Iterator[set[str]]:
    """The distinct words of `texts`, in sets of bounded size."""
    plain: set[str] = set()
    pieces: set[bytes] = set()
    size = 0
    for text in _slices(texts):
        if text.isascii() and not _has_long_word(cut := text.encode().translate(_ASCII_WORDS)):
            plain.update(cut.decode().split())
        else:
            pieces.update(_pieces(text))
        size += len(text)
        if size > _HELD:
            yield plain | _indexed(pieces)
            plain, pieces, size = set(), set(), 0
    yield plain | _indexed(pieces) if pieces else plain


def spaced_words(texts: Iterable[str]) -> str:
    """The same words between spaces, perhaps with repeats, which is far quicker for plain text."""
    text = " ".join(texts)
    if text.isascii() and not _has_long_word(cut := text.encode().translate(_ASCII_WORDS)):
        return cut.decode()
    return " ".join(_indexed(set(_pieces(text))))


def query_words(query: str) -> list[tuple[str, bool]]:
    """Each word that a match must have, and whether `*` made it a prefix."""
    wanted: set[tuple[str, bool]] = set()
    for term in query.encode(errors="replace").decode().split():
        spaced, runs = _split(_pieces(term))
        ending = term.translate(_FOLDED).rstrip() if term.endswith("*") else ""
        wanted.update((word, ending.endswith(word)) for word in spaced)
        for run in runs:
            wanted.update((pair, False) for pair in list(map(add, run, run[1:])) or run)
        if len(wanted) > MAX_QUERY_WORDS:
            raise InvalidInput(f"A search takes at most {MAX_QUERY_WORDS} words.")
    return sorted(wanted)


def _pieces(text: str) -> list[bytes]:
    """A first, fast cut at ASCII's spaces and punctuation. Only distinct pieces go further."""
    return text.encode().translate(_ASCII_WORDS).split()


def _has_long_word(cut: bytes) -> bool:
    return _LONG_WORD in cut.translate(_SHAPE)


def _indexed(pieces: set[bytes]) -> set[str]:
    spaced, runs = _split(pieces)
    words = set(spaced)
    for run in runs:
        words.update(run, map(add, run, run[1:]))
    return words


def _split(pieces: Iterable[bytes]) -> tuple[list[str], list[str]]:
    """The words, and the runs of characters in scripts that have no spaces."""
    text = b" ".join(pieces).decode()
    runs = []
    if text.isascii():
        words = text.split()
    else:
        text = text.translate(_FOLDED)
        runs = _RUN.findall(text)
        words = _RUN.sub(" ", text).split()
    if max(map(len, words), default=0) > _MAX_WORD:
        words = [word[:_MAX_WORD] for word in words]
    return words, runs


def _slices(texts: Iterable[str]) -> Iterator[str]:
    """Slices overlap, so a word that one of them cuts is whole in the other."""
    for text in texts:
        for start in range(0, len(text), _SLICE):
            yield text[start : start + _SLICE + _MAX_WORD + 1]
