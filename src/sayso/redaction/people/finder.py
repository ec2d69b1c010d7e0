"""From a record to its names and addresses: what is read, and how the findings are combined."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from sayso.redaction import nested
from sayso.redaction.builtin import escapes, lookalikes
from sayso.redaction.people import addresses, fields, names, words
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
        self._unescaped = escapes.without_backslashes(original)
        self._ascii = lookalikes.as_ascii(self._unescaped.text)
        self.plain = self._ascii.text
        self.sentences = list(words.sentences(self.plain))

    def windows(self) -> Iterable[words.Window]:
        return (window for sentence in self.sentences for _, window in words.windows(sentence))

    def in_original(self, finding: Finding) -> Finding:
        return self._unescaped.in_original(self._ascii.in_original(finding))


class Finder:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def __call__(self, texts: Iterable[str]) -> dict[str, list[Finding]]:
        """The findings in each text. The model is much quicker with many short texts at once."""
        read = {original: _Text(original) for original in texts}
        scores = self._scorer(window for text in read.values() for window in text.windows())
        return {
            original: [
                finding
                for finding in map(text.in_original, _findings(text, scores))
                if not _HALF_A_WORD.match(original, finding.start)
            ]
            for original, text in read.items()
        }


def _findings(text: _Text, scores: dict[words.Window, list[Score]]) -> list[Finding]:
    scored = [_scored(sentence, scores) for sentence in text.sentences]
    places = {word.start for sentence in scored for word, score in sentence if score.place >= 50}
    found = [*addresses.find(text.plain, places), *fields.find(text.plain)]
    return found + names.find(text.plain, scored)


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
