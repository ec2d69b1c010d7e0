"""How many names and addresses the rule set `people` takes out, and what it costs."""

import argparse
import resource
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora.people import Case, load
from sayso.redaction import people
from sayso.redaction.people.finder import Finder
from sayso.redaction.people.scores import Score, Scorer, Tag


def candidate(name: str) -> Tag:
    """Another model under the same rules. Needs PyTorch and Transformers."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForTokenClassification.from_pretrained(name)
    columns = [
        [index for index, label in model.config.id2label.items() if ending in label]
        for ending in ("-PER", "-LOC", "-")
    ]

    def tag(window):
        pieces = tokenizer(list(window), is_split_into_words=True, return_tensors="pt")
        with torch.inference_mode():
            chances = model(**pieces).logits[0].softmax(-1) * 100
        spans = map(pieces.word_to_tokens, range(len(window)))
        rows = (chances[span.start if span else 0] for span in spans)
        return [Score(*(round(row[labels].sum().item()) for labels in columns)) for row in rows]

    return lambda windows: list(map(tag, windows))


def recall(find: Finder, corpora: dict[str, list[Case]], show: bool) -> Iterator[list[str]]:
    """A name or an address is gone only if none of its letters and digits is left."""
    for corpus, cases in corpora.items():
        found = find(case.text for case in cases)
        hits, totals = Counter(), Counter()
        for text, spans in cases:
            covered = {at for start, end, _ in found[text] for at in range(start, end)}
            results = [
                (kind, all(at in covered or not text[at].isalnum() for at in range(start, end)))
                for start, end, kind in spans
            ]
            for kind, is_hit in results or [("altered", bool(covered))]:
                totals[kind] += 1
                hits[kind] += is_hit
            if show and (not all(is_gone for _, is_gone in results) or (covered and not spans)):
                wanted, got = ([text[a:b] for a, b, _ in some] for some in (spans, found[text]))
                print(f"{text!r}: wanted {wanted}, found {got}")
        yield [corpus] + [
            f"{hits[kind] / totals[kind]:.1%} of {totals[kind]}" if totals[kind] else ""
            for kind in ("name", "address", "altered")
        ]


def cost(find: Finder, cases: list[Case]) -> Iterator[str]:
    text = " ".join(case.text for case in cases)[:10_000]
    before = _peak_megabytes()
    yield f"Loading the model and reading a sentence: {_seconds(find, 'Hello there.'):.2f} s"
    yield f"Another sentence: {_seconds(find, 'Please ask Maria whether it has come.'):.3f} s"
    yield f"10 KB of prose: {_seconds(find, text):.2f} s, and again: {_seconds(find, text):.3f} s"
    yield f"Peak memory added: {_peak_megabytes() - before} MB"


def _seconds(find: Finder, text: str) -> float:
    start = time.process_time()
    find([text])
    return time.process_time() - start


def _peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 10**6


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.redaction_people", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the corpora")
    parser.add_argument("--tuning", action="store_true", help="use the tuning half")
    parser.add_argument("--size", type=int, default=200, help="texts of each kind from a corpus")
    parser.add_argument("--show", action="store_true", help="print each mistake")
    parser.add_argument("--cost", action="store_true", help="measure CPU time and memory instead")
    parser.add_argument("--candidate", metavar="MODEL", help="a model to try, by name or folder")
    options = parser.parse_args()
    corpora = load(options.folder, held_out=not options.tuning, size=options.size)
    if options.candidate:
        finder = Finder(Scorer(lambda: candidate(options.candidate)))
    else:
        finder = people.load_rule().function.find
    if options.cost:
        print(*cost(finder, corpora["Wikipedia"]), sep="\n")
    else:
        print("| Corpus | Names gone | Addresses gone | Other texts altered |\n|---|---|---|---|")
        for row in recall(finder, corpora, options.show):
            print(f"| {' | '.join(row)} |", flush=True)
