"""From a record to its names and addresses: what is read, and how the findings are combined."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

from sayso.redaction import nested
from sayso.redaction.builtin import escapes, lookalikes
from sayso.redaction.people import addresses, doubts, fields, names, words
from sayso.redaction.people.scores import Score, Scorer
from sayso.redaction.placeholders import Finding, replace_findings
from sayso.redaction.record import Record
from sayso.redaction.strings import Rewriter

# A key such as "max" or "ann" is a field's name far more often than a person's.
_FIELD_NAME = re.compile(r"[a-z_]\S*")
# In \rho or C:\temp, what follows the supposed escape is no word.
_HALF_A_WORD = re.compile(r"(?<=\\[nrt])[a-z]")


class _Text:
    """A string with its escapes and look-alike characters made plain, in sentences."""

    def __init__(self, original: str) -> None:
        self._original = original
        self._unescaped = escapes.without_backslashes(original)
        self._ascii = lookalikes.as_ascii(self._unescaped.text)
        self.sentences = list(words.sentences(self._ascii.text))

    def windows(self) -> Iterable[words.Window]:
        return (window for sentence in self.sentences for _, window in words.windows(sentence))

    def findings(self, scored: list[names.Scored]) -> list[Finding]:
        plain = self._ascii.text
        places = {word.start for word, score in chain.from_iterable(scored) if score.place >= 50}
        found = [*addresses.find(plain, places), *fields.find(plain), *names.find(plain, scored)]
        placed = (self._unescaped.in_original(self._ascii.in_original(one)) for one in found)
        return [one for one in placed if not _HALF_A_WORD.match(self._original, one.start)]


class Finder:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def __call__(self, texts: Iterable[str]) -> dict[str, list[Finding]]:
        """The findings in each text. The model is much quicker with many short texts at once."""
        read = {original: _Text(original) for original in texts}
        scores = self._scorer(window for text in read.values() for window in text.windows())
        scored = {
            original: [_scored(sentence, scores) for sentence in text.sentences]
            for original, text in read.items()
        }
        every_sentence = chain.from_iterable(scored.values())
        again = self._scorer(chain.from_iterable(map(doubts.windows, every_sentence)))
        return {
            original: text.findings([doubts.settled(one, again) for one in scored[original]])
            for original, text in read.items()
        }


def _scored(sentence: list[words.Word], scores: dict[words.Window, list[Score]]) -> names.Scored:
    best: dict[int, Score] = {}
    for first, window in words.windows(sentence):
        for index, score in enumerate(scores[window], first):
            best[index] = max(score, best.get(index, score))
    return [(word, best[index]) for index, word in enumerate(sentence)]


@dataclass(frozen=True)
class _Values(Rewriter):
    def rewrite_key(self, key: str, layer: int) -> str:
        return key if _FIELD_NAME.fullmatch(key) else super().rewrite_key(key, layer)


@dataclass(frozen=True)
class PeopleRewriter:
    """A rule's function. It walks a record twice: to gather the strings, and to rewrite them."""

    find: Finder

    def __call__(self, record: Record) -> Record:
        texts: list[str] = []

        def gather(text: str, label: str) -> str:
            if not (isinstance(text, nested.Number) or fields.holds_no_person(label, text)):
                texts.append(text)
            return text

        def rewrite(text: str, label: str) -> str:
            if text not in found or fields.holds_no_person(label, text):
                return text
            return replace_findings(text, [*fields.find_under(label, text), *found[text]])

        _Values(gather)(replace(record))
        found = self.find(texts)
        return _Values(rewrite)(record)
