"""The triggers only save time: with every detector forced to run, the result is the same."""

import json
import os
import random
import re

import pytest

from benchmarks.redaction_recall import written_corpora
from sayso import DEFAULT_RULES
from sayso.redaction import Redactor
from sayso.redaction.builtin import engine, may_match, scanner

CORPUS = [case for corpus in written_corpora(seed=5, rounds=1).values() for case in corpus]
VALUES = [case.planted for case in CORPUS if case.planted]
NOISE = [
    *" \t\n\r\b\f\x00\x0b\x1f\x7f\"'`\\/:=,;.-_+@()[]{}<>|&%*aZ09é密İ\u212a\u017f\u00a0\u2028😀",
    *"\u200b\u2011\u2013\u2014\u2019\u201c\u201d\uff1a\uff08\uff15\u0663",
    *(
        "\\n",
        "\\t",
        '\\"',
        "\\'",
        "\\\\",
        "\\/",
        "\\u0041",
        "\x1b[0m",
        "\r\n",
        "  ",
        "%20",
        "%3D",
        "\\b",
    ),
]
LABELS = """password DB_PASSWORD apiKey x-api-key Authorization token secret_prod pin pwd Cookie
    Set-Cookie cookies passwords phone tel mobileNumber 密码 手机号 --password --token
    auth ak note"""


def mutated(text, chance):
    """The text with a few characters added, replaced or dropped, most often between words."""
    for _ in range(chance.choice([0, 1, 1, 2, 3])):
        edges = [match.start() for match in re.finditer(r"\W|^|$", text)]
        at = chance.choice(edges) + chance.choice([0, 0, 1])
        text = text[:at] + chance.choice([*NOISE, ""]) + text[at + chance.choice([0, 1]) :]
    return text


def labelled(chance):
    label = chance.choice([str, str, str.upper, str.title])(chance.choice(LABELS.split()))
    label = mutated(label, chance) if chance.random() < 0.3 else label
    value = chance.choice([chance.choice(VALUES), "sunflower", "sid=a1b2", 4821, 6175550123])
    return chance.choice(
        [
            {label: value},
            {label: [value]},
            {label: {"value": value}},
            {"name": label, "value": value},
            {"value": value, "name": label},
            [label, value],
        ]
    )


def serialised(value, chance):
    """As one of the many JSON writers would spell it."""
    text = json.dumps(
        value,
        ensure_ascii=chance.random() < 0.3,
        indent=chance.choice([None, None, 2, "\t"]),
        separators=chance.choice([(",", ":"), (", ", ": "), (" ,", " : ")]),
    )
    if chance.random() < 0.1:
        text = text.replace("/", "\\/")
    if chance.random() < 0.1:
        letter = chance.choice("@=k-_")
        text = text.replace(letter, f"\\u{ord(letter):04x}")
    return text[:-1] if chance.random() < 0.15 else text


def bodies(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        is_text = chance.random() < 0.8
        value = mutated(chance.choice(CORPUS).text, chance) if is_text else labelled(chance)
        for _ in range(chance.choice([0, 0, 1, 1, 2, 3])):
            value = serialised(chance.choice([value, [value], {"text": value}]), chance)
        yield json.dumps({"data": value}, ensure_ascii=False, separators=(",", ":"))


def redact_all(texts):
    redactor = Redactor(DEFAULT_RULES)
    return [redactor.redact(0, "app/trace", 0, text, "s1", None).body for text in texts]


@pytest.mark.parametrize("seed", range(3))
def test_the_fast_path_never_skips_what_the_slow_path_would_catch(seed, monkeypatch):
    stored = [*bodies(seed, 1000), json.dumps("the password for Kim\\'s laptop is Tiger2049")]
    fast = redact_all(stored)
    skipped = sum(not may_match(body) for body in stored)
    every_detector = list(range(len(scanner._triggers())))
    monkeypatch.setattr(scanner, "_triggered", lambda text: every_detector)
    slow = redact_all(stored)

    assert [(body, a, b) for body, a, b in zip(stored, fast, slow, strict=True) if a != b] == []
    assert skipped > 50
    assert sum("[REDACTED:" in body for body in slow) > 400


def test_every_detector_runs_when_re2_gives_up(monkeypatch):
    class OutOfMemory:
        def Match(self, text):
            return None

    monkeypatch.setattr(
        engine, "_compiled_set", lambda chooser: (OutOfMemory(), len(chooser.patterns()))
    )

    assert redact_all(['{"to":"kim@example.com"}']) == ['{"to":"[REDACTED:email]"}']


def test_a_forked_process_shares_no_matcher_and_so_no_lock_with_its_parent():
    inherited = engine._compiled_set(scanner._TRIGGERS)
    if (child := os.fork()) == 0:
        is_own = engine._compiled_set(scanner._TRIGGERS) is not inherited
        os._exit(0 if is_own and "kim" not in redact_all(['["kim@example.com"]'])[0] else 1)

    assert os.waitpid(child, 0)[1] == 0
