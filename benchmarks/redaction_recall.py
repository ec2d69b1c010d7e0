"""How much the built-in rules catch, and how much they alter by mistake."""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator

from benchmarks.corpora import awkward, second
from benchmarks.corpora.first import (
    Case,
    cases,
    library_source,
    marked_cases,
    packagings,
    stored,
    survives,
)
from sayso.redaction import DEFAULT_RULES, Redactor

_REDACTOR = Redactor(DEFAULT_RULES)


def redact(text: str) -> str:
    body = _REDACTOR.redact(0, "user/message", 0, stored(text), "s1", None).body
    return json.loads(body)["parts"][0]["content"]


def written_corpora(seed: int, rounds: int) -> dict[str, Iterator[Case]]:
    def marked(corpus):
        return marked_cases(corpus.PLANTED, corpus.LOOK_ALIKES, seed, rounds)

    return {
        "first corpus": cases(seed, rounds),
        "second corpus": marked(second),
        "awkward corpus": marked(awkward),
    }


def trials(corpus: Iterable[Case]) -> Iterator[tuple[Case, str, bool]]:
    """Each case in each packaging: what came out, and whether that is a mistake."""
    for case in corpus:
        for text in packagings(case.text).values():
            result = redact(text)
            yield case, result, survives(case.planted, result) if case.planted else result != text


def _score(title: str, corpus: Iterable[Case], show: bool) -> Iterator[tuple[str, str, str]]:
    total: Counter[bool] = Counter()
    wrong: Counter[bool] = Counter()
    for case, result, is_mistake in trials(corpus):
        total[bool(case.planted)] += 1
        wrong[bool(case.planted)] += is_mistake
        if is_mistake and show:
            print(f"{title}, {case.group}: {result!r}")
    gone = f"{1 - wrong[True] / total[True]:.1%} of {total[True]:,}"
    yield f"Planted values gone: {title}", gone, "at least 95%"
    if total[False]:
        altered = f"{wrong[False] / total[False]:.1%} of {total[False]:,}"
        yield f"Look-alikes altered: {title}", altered, "at most 2%"


def _real_text(show: bool) -> tuple[str, str, str]:
    lines = [line for source in library_source() for line in source.splitlines() if line.strip()]
    altered = [result for line in lines if (result := redact(line)) != line]
    not_email = [line for line in altered if "[REDACTED:email]" not in line]
    if show:
        print(*not_email, sep="\n")
    return (
        "Lines of Python's standard library altered",
        f"{len(altered)} of {len(lines):,}; {len(not_email)} for other than an email address",
        "",
    )


def run(seed: int = 1, show: bool = False) -> list[tuple[str, str, str]]:
    from benchmarks.corpora.outside import addresses, people, vendor_keys

    keys = list(vendor_keys(seed))
    corpora = {
        **written_corpora(seed, rounds=10),
        "Faker's people": people(seed),
        "Faker's IP addresses and logins": addresses(seed),
        "Kingfisher's key patterns, named": [key for key in keys if key.group == "keys, named"],
        "Kingfisher's key patterns, bare": [key for key in keys if key.group == "keys, bare"],
    }
    rows = [row for title, corpus in corpora.items() for row in _score(title, corpus, show)]
    return [*rows, _real_text(show)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each mistake")
    for row in run(**vars(parser.parse_args())):
        print(*row, sep=" | ")
