"""A second look at names that the model cannot place.

It learned from news, where a name that stands alone, as in a signature, is mostly a sports team.
Such a name is read again in a sentence where only the name itself can tell what it is.
"""

from collections.abc import Iterator, Mapping
from itertools import groupby

from sayso.redaction.people.names import LIKELY, Scored
from sayso.redaction.people.scores import Score
from sayso.redaction.people.words import Window, Word

_BEFORE, _AFTER = ("I", "like"), (".",)
_MAX_WORDS = 3
_DOUBTFUL, _SURE = 20, 90


def windows(sentence: Scored) -> Iterator[Window]:
    return (window for _, window in _doubted(sentence))


def settled(sentence: Scored, scores: Mapping[Window, list[Score]]) -> Scored:
    """With the second score for each name that is surely a person's."""
    result = list(sentence)
    for indexes, window in _doubted(sentence):
        again = scores[window][len(_BEFORE) : -len(_AFTER)]
        if all(score.person >= _SURE for score in again):
            for index, score in zip(indexes, again, strict=True):
                # Not so sure that the word is then taken out wherever else it stands.
                result[index] = sentence[index][0], score._replace(person=LIKELY)
    return result


def _doubted(sentence: Scored) -> Iterator[tuple[list[int], Window]]:
    opening = next(index for index, (word, _) in enumerate(sentence) if word.is_prose)
    for is_name, run in groupby(range(len(sentence)), lambda at: _is_some_name(*sentence[at])):
        indexes = list(run)
        if not is_name or len(indexes) > _MAX_WORDS:
            continue
        person = max(sentence[at][1].person for at in indexes)
        place = max(sentence[at][1].place for at in indexes)
        if person < LIKELY and place < 50 and (indexes[0] == opening or person >= _DOUBTFUL):
            yield indexes, (*_BEFORE, *(sentence[at][0].text for at in indexes), *_AFTER)


def _is_some_name(word: Word, score: Score) -> bool:
    return word.is_prose and word.text[0].isupper() and not word.text.isupper() and score.name >= 50
