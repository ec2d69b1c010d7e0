"""Phrases that a person masked. Only their keyed digests are kept, and by those they are found."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import Any

from sayso.redaction.folding import fold, readings
from sayso.redaction.placeholders import PLACEHOLDER, Finding, replace_findings
from sayso.redaction.record import Record
from sayso.redaction.rule import Rule
from sayso.redaction.strings import TextRewriter

KIND = "masked"
_CLASSES = bytes(ord("a") + byte % 8 for byte in range(256))
_FOLDED_PLACEHOLDER = re.compile(PLACEHOLDER.pattern, re.IGNORECASE)
_TEXT_KEYS = ("content", "text")


class Masker:
    def __init__(self, secret: str) -> None:
        self._key = blake2b(secret.encode(), person=b"sayso-masks").digest()

    def digest(self, phrase: str) -> str | None:
        """None if the phrase has nothing to match.

        It starts with a length and three bits of each end, so that few places need to be hashed.
        """
        folded = fold(phrase).strip()
        if not folded:
            return None
        ends = _classes(folded[0] + folded[-1]).decode()
        return f"{len(folded)} {ends} {self._hash(folded)}"

    def rule(self, digests: Collection[str], original: str) -> Rule:
        """To run last, since no rule knows a secret that has a hole in it.

        `original` is the record's JSON text before any rule.
        """

        def mask(record: Record) -> Record:
            cut = self._cut_by_rules(digests, original, record)

            def rewrite(text: str, _label: str) -> str:
                return replace_findings(text, self._findings(text, digests, cut))

            record.data = self._across_parts(record.data, digests)
            return TextRewriter(rewrite, (int, float), repeatable=True)(record)

        return Rule("mask", mask)

    def _findings(
        self, text: str, digests: Collection[str], cut: Collection[str] = ()
    ) -> Iterator[Finding]:
        for reading in readings(text):
            spans = [*self._spans(reading.folded, digests), *_remnants(reading.folded, cut)]
            yield from (Finding(*reading.span(*span), KIND) for span in spans)

    def _spans(self, folded: str, digests: Collection[str]) -> Iterator[tuple[int, int]]:
        classes = _classes(folded)
        for digest in digests:
            size, ends, wanted = digest.split()
            length, first, last = int(size), ends[0], ends[1]
            rest = f"(?=.{{{length - 2}}}{last})" if length > 1 else ""
            for match in re.finditer(f"{first}{rest}".encode(), classes, re.DOTALL):
                start = match.start()
                if self._hash(folded[start : start + length]) == wanted:
                    yield start, start + length

    def _cut_by_rules(self, digests: Collection[str], original: str, record: Record) -> set[str]:
        """The phrases, folded, of which a rule has replaced a part."""
        redacted = json.dumps(record.data, ensure_ascii=False, separators=(",", ":"))
        if not PLACEHOLDER.search(redacted):
            return set()
        return set(self._phrases(original, digests) - self._phrases(redacted, digests))

    def _phrases(self, text: str, digests: Collection[str]) -> Counter[str]:
        *_, reading = readings(text)
        return Counter(reading.folded[slice(*at)] for at in self._spans(reading.folded, digests))

    def _across_parts(self, value: Any, digests: Collection[str]) -> Any:
        """A copy without the phrases that run from one text of a list into the next."""
        if isinstance(value, dict):
            return {key: self._across_parts(member, digests) for key, member in value.items()}
        if not isinstance(value, list | tuple):
            return value
        items = [self._across_parts(item, digests) for item in value]
        kinds: dict[str, list[tuple[Any, Any]]] = {}  # a reader sees each kind of part as one text
        for index, item in enumerate(items):
            if isinstance(item, str):
                kinds.setdefault("", []).append((items, index))
            elif isinstance(item, dict):
                places = [(item, key) for key in _TEXT_KEYS if isinstance(item.get(key), str)]
                kinds.setdefault(str(item.get("type")), []).extend(places[:1])
        for places in kinds.values():
            texts = [holder[key] for holder, key in places]
            for (holder, key), text in zip(places, self._mended(texts, digests), strict=True):
                holder[key] = text
        return items

    def _mended(self, texts: list[str], digests: Collection[str]) -> list[str]:
        if len(texts) < 2:
            return texts
        found: list[list[Finding]] = [[] for _ in texts]
        for joint in ("", " "):
            starts = [0, *accumulate(len(text) + len(joint) for text in texts)]
            for start, end, _ in self._findings(joint.join(texts), digests):
                first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
                for index in range(first, last + 1) if first < last else ():
                    at = starts[index]
                    within = max(start - at, 0), min(end - at, len(texts[index]))
                    found[index].append(Finding(*within, KIND))
        return list(map(replace_findings, texts, found))

    def _hash(self, folded: str) -> str:
        text = folded.encode(errors="surrogatepass")
        return blake2b(text, key=self._key, digest_size=16).hexdigest()


def _classes(text: str) -> bytes:
    """One of eight letters for each character."""
    return text.encode("utf-32-le", "surrogatepass")[::4].translate(_CLASSES)


def _remnants(folded: str, phrases: Collection[str]) -> Iterator[tuple[int, int]]:
    """What is left of these phrases before, between and after the rules' placeholders."""
    holes = [match.span() for match in _FOLDED_PLACEHOLDER.finditer(folded)] if phrases else []
    for phrase in phrases:
        sizes = range(len(phrase) - 1, 0, -1)
        for start, end in holes:
            if size := next((n for n in sizes if folded.endswith(phrase[:n], 0, start)), 0):
                yield start - size, start
            if size := next((n for n in sizes if folded.startswith(phrase[-n:], end)), 0):
                yield end, end + size
        for (_, start), (end, _) in pairwise(holes):
            if folded[start:end].strip() and folded[start:end] in phrase:
                yield start, end
