"""Public corpora of names and addresses, read from a folder. docs/people.md lists the files."""

import json
import random
import sysconfig
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

_KINDS = {"PER": "name", "person": "name", "PERSON": "name", "STREET_ADDRESS": "address"}
# These were looked at to learn the file's format, so they cannot count as held out.
_PRESIDIO_SEEN = 25


class Case(NamedTuple):
    text: str
    spans: list[tuple[int, int, str]]


def load(folder: Path, *, held_out: bool, size: int) -> dict[str, list[Case]]:
    """Of each corpus, up to `size` texts with names, with addresses, and with neither."""
    wiki = list(_conll(folder / "wikigold.conll.txt"))
    corpora = {
        "Wikipedia": wiki[len(wiki) // 2 :] if held_out else wiki[: len(wiki) // 2],
        "Web text": _conll(folder / f"en_ewt-ud-{'test' if held_out else 'dev'}.iob2", 1, 2),
        "Social posts": _conll(
            folder / ("emerging.test.annotated" if held_out else "emerging.dev.conll")
        ),
        "Presidio": _presidio(folder / "synth_dataset_v2.json", held_out),
        "US addresses": _addresses(folder / "us50_test_tagged.xml", slice(held_out, None, 2)),
        "Python": _code(held_out),
    }
    if held_out:  # no part of these was used in tuning
        corpora["Tweets"] = filter(_names_no_handle, _conll(folder / "h.conll"))
        corpora["Awkward US addresses"] = _addresses(folder / "labeled.xml", slice(None))
    return {name: _sample(list(cases), size) for name, cases in corpora.items()}


def _sample(cases: list[Case], size: int) -> list[Case]:
    random.Random(1).shuffle(cases)
    groups: dict[str, dict[str, Case]] = {}
    for case in cases:
        group = groups.setdefault(min((kind for *_, kind in case.spans), default=""), {})
        if len(group) < size:
            group[case.text] = case
    return [case for group in groups.values() for case in group.values()]


def _conll(path: Path, word_column: int = 0, tag_column: int = -1) -> Iterator[Case]:
    lines = path.read_text("utf-8").split("\n")
    for is_sentence, group in groupby(lines, lambda line: bool(line.strip())):
        rows = [line.split() for line in group if not line.startswith(("# ", "-DOCSTART-"))]
        text, spans = "", []
        for row in rows if is_sentence else ():
            word, (edge, _, label) = row[word_column], row[tag_column].partition("-")
            if label in _KINDS:
                goes_on = edge == "I" and spans and spans[-1][1] == len(text) - 1
                spans.append((spans.pop()[0] if goes_on else len(text), len(text + word), "name"))
            text += f"{word} "
        if text:
            yield Case(text.rstrip(), spans)


def _presidio(path: Path, held_out: bool) -> Iterator[Case]:
    """Split by template, so that no held-out sentence has the wording of one used in tuning."""
    for sample in json.loads(path.read_text("utf-8"))[_PRESIDIO_SEEN:]:
        if sample["template_id"] % 2 == held_out:
            spans = [
                (span["start_position"], span["end_position"], _KINDS[span["entity_type"]])
                for span in sample["spans"]
                if span["entity_type"] in _KINDS
            ]
            yield Case(sample["full_text"], spans)


def _names_no_handle(case: Case) -> bool:
    """That corpus labels a person's @handle as a name, whatever it spells."""
    return not any("@" in case.text[max(start - 2, 0) : end] for start, end, _ in case.spans)


def _code(held_out: bool) -> Iterator[Case]:
    """Lines of the standard library. A few do name an author, and count against Sayso."""
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))[held_out::2]:
        yield from (Case(line, []) for line in path.read_text("utf-8").split("\n") if line.strip())


def _addresses(path: Path, part: slice) -> Iterator[Case]:
    """Each in a sentence that gives no hint of an address."""
    for address in list(ElementTree.parse(path).getroot())[part]:
        text = " ".join("".join(address.itertext()).split())
        yield Case(f"I wrote down {text} yesterday.", [(13, 13 + len(text), "address")])
