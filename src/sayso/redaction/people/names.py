"""From the model's scores to whole names, less those of products."""

import re
from collections.abc import Iterator

from sayso.redaction.people.scores import Score
from sayso.redaction.people.words import CAPITALISED, Word
from sayso.redaction.placeholders import Finding

Scored = list[tuple[Word, Score]]

# The model is blind to letter case, so a capital first letter is evidence that it has not counted.
LIKELY, _LIKELY_IN_ONE_CASE = 40, 60


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Alone, these are taken for the product. In a full name, or after a title, they go.
_PRODUCTS = _set("""
    alexa alembic angular ansible anthropic apache bard bert bing celery chatgpt claude codex
    copilot cortana debian deno django docker emacs fedora figma flask gemini gemma git github
    gitlab gradio grafana grok hadoop haskell heroku java jekyll jenkins jinja jira jupyter kafka
    keras kotlin kubernetes kubectl laravel linux llama lua maven mistral mongo nginx node npm numpy
    ollama openai pandas perl postgres prisma pydantic pytest python qwen redis sayso scala selenium
    siri sonnet tesla trello ubuntu vercel vim vite vue yaml
""")
# These are as often people, so they stay only in a sentence about software.
_EITHER = _set("ada cassandra crystal dart elixir hugo julia lambda pascal ruby rust swift watson")
_SOFTWARE = _PRODUCTS | _set("""
    api cluster code compiler database deploy framework function install language library package
    program programming query rails script server sql syntax version written
""")
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Mx|Miss|Dr|Prof|Professor|Sir|Madam)\.? \Z")
# A title tells someone's sex or rank, so it goes with the name.
_ANY_TITLE = re.compile(
    r"\b(?i:(?:mrs?|ms|mx|dr|prof|rev|sen|gov|gen|lt|sgt|capt)(?: ?\.)?"
    r"|professor|sir|president|senator|governor|judge|coach|officer|king|queen|prince|princess|pope"
    r") \Z"
)
_REST_OF_THE_WORD = re.compile(r"(?:_*+[A-Za-z0-9]++)*+")
# What is named after someone, as in "Bishop Garrigan High School".
_NAMESAKE = re.compile(
    r"(?: [A-Z][a-z]++){0,2}? (?:Academy|Airport|Awards?|Beach|Bridge|Center|Centre|College|County"
    r"|Cup|Foundation|Hospital|Institute|Library|Museum|Prize|River|School|Stadium|University)\b"
)
_INTRODUCTION = re.compile(
    r"(?i)(?:\b(?:my|his|her|your|whose|first|last|given|family|maiden|full|'s)"
    r" name(?: is| was|'s|[:?])|\b(?:call me|surname is)) +[\"']?\Z"
)
_NOT_A_NAME = _set("""
    a about actually after again also an and are as at back be before but by dear dr for from he
    hello her hey hi his how i if in is it later me miss mr mrs ms my no not now of on or please
    prof really she sir so spelled still thanks that the they this to tomorrow was we what when who
    with wrong yes you your
""")
_NOT_A_NAME |= _set("bot brah bro bruh dude haha hahaha hmm lmao lol ok okay omg ugh wow yeah yo")
_PARTICLES = _set("al bin da de del della der di do dos du el ibn la le ten ter van von")
_WITHIN_A_NAME = re.compile(r"[ \t]{1,2}|\r?\n|['_-]?")
_AFTER_AN_INITIAL = re.compile(r" ?\. ?")
_CAPITALISED = re.compile(CAPITALISED)


def find(text: str, sentences: list[Scored]) -> list[Finding]:
    prose = [[pair for pair in sentence if pair[0].is_prose] for sentence in sentences]
    named = [_named(text, sentence) for sentence in prose]
    # The model may know a name in one sentence and miss it in the next.
    known = {
        word.text
        for sentence, indexes in zip(prose, named, strict=True)
        for word, score in map(sentence.__getitem__, indexes)
        if score.person >= 90 and len(word.text) > 2 and word.text.istitle()
    }
    found: list[Finding] = []
    for sentence, indexes in zip(prose, named, strict=True):
        indexes |= {index for index, (word, _) in enumerate(sentence) if word.text in known}
        found += _whole_names(text, sentence, indexes)
    return found


def _named(text: str, sentence: Scored) -> set[int]:
    return {index for index, pair in enumerate(sentence) if _is_a_name(text, *pair)}


def _is_a_name(text: str, word: Word, score: Score) -> bool:
    if word.text.lower() in _NOT_A_NAME or len(word.text) < 2:
        return False
    is_in_one_case = word.text.islower() or word.text.isupper()
    if score.person >= (_LIKELY_IN_ONE_CASE if is_in_one_case else LIKELY):
        return True
    return (word.text[0].isupper() or score.name >= 50) and _is_introduced(text, word)


def _is_introduced(text: str, word: Word) -> bool:
    before = text[max(word.start - 30, 0) : word.start]
    return bool(_TITLE.search(before) or _INTRODUCTION.search(before))


def _whole_names(text: str, sentence: Scored, named: set[int]) -> Iterator[Finding]:
    lowered = {word.text.lower() for word, _ in sentence}
    products = _PRODUCTS | _EITHER if lowered & _SOFTWARE else _PRODUCTS
    last = -1
    for index in sorted(named):
        if index <= last:
            continue
        first = _reach(text, sentence, named, index, -1)
        last = _reach(text, sentence, named, index, +1)
        own = [sentence[at][0] for at in range(first, last + 1) if at in named]
        if all(word.text.lower() in products and not _is_introduced(text, word) for word in own):
            continue
        if not _is_a_namesake(text, sentence[first : last + 1]):
            yield _widened(text, sentence[first][0].start, sentence[last][0].end)


def _is_a_namesake(text: str, name: Scored) -> bool:
    """Only if the model doubts it: in "Ann Lee University of Leeds", Ann Lee is a person."""
    is_sure = any(score.person >= 90 for _, score in name)
    return not is_sure and any(_NAMESAKE.match(text, word.end) for word, _ in name)


def _widened(text: str, start: int, end: int) -> Finding:
    title = _ANY_TITLE.search(text, max(start - 12, 0), start)
    rest = _REST_OF_THE_WORD.match(text, end)
    return Finding(title.start() if title else start, rest.end() if rest else end, "name")


def _reach(text: str, sentence: Scored, named: set[int], index: int, step: int) -> int:
    """The furthest word of the same name, in one direction."""
    furthest = index
    while 0 <= (beside := index + step) < len(sentence):
        left, right = (sentence[at][0] for at in sorted((index, beside)))
        gap = text[left.end : right.start]
        is_initial = len(left.text) == 1 and _AFTER_AN_INITIAL.fullmatch(gap)
        if not (is_initial or _WITHIN_A_NAME.fullmatch(gap)):
            break
        word, score = sentence[beside]
        if beside in named or _belongs(word, score, gap):
            furthest = beside
        elif word.text.lower() not in _PARTICLES and not _is_middle_initial(word):
            break
        index = beside
    return furthest


def _is_middle_initial(word: Word) -> bool:
    """Like a particle, it is part of the name only if more of the name follows."""
    return len(word.text) == 1 and word.text.isupper() and word.text != "I"


def _belongs(word: Word, score: Score, gap: str) -> bool:
    if len(word.text) == 1:
        is_possessive = gap == "'" and word.text in "sSdm"
        return not is_possessive and (
            score.person >= 50 or word.text not in "IA" + word.text.lower()
        )
    if word.text.lower() in _NOT_A_NAME:
        return False
    if _CAPITALISED.fullmatch(word.text):
        return score.name >= 30 or score.person >= 5
    return score.person >= LIKELY
