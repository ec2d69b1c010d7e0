"""What the built-in rules cost on ordinary, secret-dense and hostile text."""

import base64
import json
import random
import time
from collections.abc import Callable, Sequence
from pydoc_data.topics import topics

from benchmarks.corpora.first import cases, library_source, stored
from sayso.redaction import DEFAULT_RULES, Redactor

# (opening, unit that repeats): each is aimed at one way in which a pattern could backtrack.
HOSTILE = [
    *(("", unit) for unit in ("a", "1", "1 ", "4111 ", "+1", "+1 2 ", "\\", "\\n", "\\u0041", '"')),
    *(("", unit) for unit in ("a@", "a.", "a@a.", "a@a.aa ", "://", "://a:", "a://a:a@", "[", "{")),
    *(("", unit) for unit in ("password", "password=", "password: '", 'password="a"a', "密码是")),
    *(("", unit) for unit in ("key ", "token=${", "api_key=a(", "pass is ", "secret for a ")),
    *(("", unit) for unit in ("sk-", "eyJ", "eyJaaaaaaaaaaaa.", "AKIA", "a_live_", "1Q~", "MII")),
    *(("", unit) for unit in ("Bearer ", "Basic ", "Cookie: a=", "cookie=a=b;", "mysql ", " -u a")),
    *(
        ("", unit)
        for unit in ("/home/", "C:\\Users\\", "DE00", "DE00 ", "phone ", "?sig=", "\x1b[")
    ),
    *(("", unit) for unit in ("BEGIN PRIVATE KEY", "END PRIVATE KEY ", "BEGIN PRIVATE KEY\nMI")),
    *(
        ("", unit)
        for unit in ("Private-Lines: 1 ", "[REDACTED:a]", "Signature=", '"blob"', "login ")
    ),
    *(("password", unit) for unit in (" ", "\n", "_a", '"')),
    *(("password=", unit) for unit in (" ", "a", "a.", "&a", "'a", "<", "\n")),
    *(("token: ", unit) for unit in (" ", "aB", "a_", "a->", "$a")),
    *(("a@a.aa Bearer ", unit) for unit in (" ", "a", "-")),
    *(("BEGIN PRIVATE KEY", unit) for unit in (" ", "\n", "\nComment:", "A" * 15 + " ", "1 ")),
    *(("x@tcp( ", unit) for unit in (":", ":a")),
    *(("sudo -S ", unit) for unit in ("echo ", "echo a")),
    ("Cookie: a=b;", " "),
    ("a_live_", "a"),
    *(
        ("", unit)
        for unit in ("%2F", "&quot;", "a is my password ", "login: a/", "密码的", "openssl ")
    ),
    *(("password", unit) for unit in (" for", " (a)", "[]", ": aaaa", "=String(")),
    *(("is my password ", unit) for unit in ("a", "a ")),
    ("mnemonic ", "aaa "),
    ("eyJ", "-AKIA" + "B7" * 8),
    ("", "sk-" + "aB3" * 8 + " "),
    ("", '{"a":'),
    ("", '["\\"'),
    ("JQQJ9 1Q~ +ASt .atlasv1. ", "a"),
    *(("", unit) for unit in ("1\u00a0", "\u200b1", "\uff11", "1\u2013", "&nbsp;", "\\ud835")),
    *(("", unit) for unit in ("1.", "81.2.69.142 ", "2001:", "2001:a::", "ssh ", "ssh a@b ")),
    *(("ssh ", unit) for unit in ("a", "a@", "a:", "a.", "-a ", "\\", "a@b:", "a's password")),
    *(("('key', 'a') ", unit) for unit in (",'", ", ", "('a','", "name='a' ", "value='a' b=c ")),
    *(("<key>key</key>", unit) for unit in ("name>", "name='a'>", "name='a' ")),
    *(("", unit) for unit in ("data:", "data:;", "data:text/a,", "(data:text/a,", "data:;base64,")),
    *(("aBcD" * 10, unit) for unit in ("aB", "\n", " ", "\\", "%25", "%", " aBcDaBcDaBcDaBcDa")),
    *(("", "iVBORw0KGgo" + "aB3" * 15 + end) for end in (" ", "= ", "\n", ".")),
    *(("iVBORw0KGgo" * 4, unit) for unit in (" a", "...", " " + "aB3" * 11, "<br>", "... a")),
]
_REDACTOR = Redactor(DEFAULT_RULES)


def _seconds(work: Callable[[str], object], bodies: Sequence[str]) -> float:
    started = time.process_time()
    for body in bodies:
        work(body)
    return time.process_time() - started


def _kilobytes(text: str) -> list[str]:
    return [stored(text[at : at + 1024]) for at in range(0, len(text), 1024)]


def _redact(body: str) -> object:
    return _REDACTOR.redact(0, "user/message", 0, body, "s1", "/srv/app")


def _cost(bodies: list[str]) -> str:
    def microseconds(work: Callable[[str], object]) -> float:
        return _seconds(work, bodies) / len(bodies) * 1e6

    first, later = microseconds(_redact), min(microseconds(_redact) for _ in range(3))
    recoding = min(microseconds(lambda body: json.dumps(json.loads(body))) for _ in range(3))
    return (
        f"{later:.0f} µs, {later / recoding:.1f} times a JSON round trip "
        f"({first:.0f} µs over the first {len(bodies):,})"
    )


def hostile_costs(size: int = 16_000) -> list[tuple[float, float, str]]:
    """For each shape: the growth in time when it is 4 times as long, seconds per MB, the shape."""
    costs = []
    for opening, unit in HOSTILE:
        short, long = (stored(opening + unit * (n // len(unit))) for n in (size, 4 * size))
        few, many = (min(_seconds(_redact, [body]) for _ in range(2)) for body in (short, long))
        # Below a millisecond, the ratio is the clock's noise.
        costs.append((many / max(few, 0.001), many / (4 * size) * 1e6, opening + unit))
    return costs


def run() -> list[tuple[str, str, str]]:
    noise = random.Random(1).randbytes(750_000)
    texts = {
        "English prose": "".join(topics.values()),
        "Python source": "".join(library_source()),
        "random base64": base64.b64encode(noise).decode(),
        "text with a secret on most lines": "\n".join(case.text for case in cases(1, rounds=10)),
    }
    rows = [(f"Redacting 1 KB of {name}", _cost(_kilobytes(t)), "") for name, t in texts.items()]
    costs = hostile_costs()
    growth, slowest = max(cost[0] for cost in costs), max(cost[1] for cost in costs)
    return [
        *rows,
        (
            f"Worst growth in time for 4 times the text, of {len(costs)} hostile shapes",
            f"{growth:.1f} times",
            "about 4; quadratic would be 16",
        ),
        ("Slowest hostile shape", f"{slowest:.1f} s per MB", ""),
    ]


if __name__ == "__main__":
    for row in run():
        print(*row, sep=" | ")
