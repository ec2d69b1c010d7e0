"""Fuzzes the importers with atheris.

    pip install atheris
    python -m fuzz.importers -max_total_time=60

An input may be refused, but only by a reported problem. Whatever is imported must be readable and
fit a next request, and importing it again must change nothing.
"""

import json
import random
import sys
import tempfile
import zlib
from pathlib import Path

SEEDS = Path(__file__).with_name("seeds") / "importers"

_STORE_ONE_IN = 40  # storing takes far longer than reading
_ODD_VALUES = (None, True, -1, 0, 2**70, 1e308, "", "\ud83d", "\0", "x" * 600, [], {}, [[]], [{}])


def read(path: Path, data: bytes) -> None:
    from sayso.importers.reading.files import Finder
    from sayso.importers.recognition import read_conversations

    path.write_bytes(data)
    for file in Finder(str, int, 2**22).files(str(path)):
        list(read_conversations(file, None))


def check(sayso, path: Path, data: bytes) -> None:
    from sayso.importers import import_path

    def run(content: bytes) -> list:
        path.write_bytes(content)
        problems = []
        results = list(import_path(sayso, path, on_problem=problems.append, max_expanded=2**22))
        assert results or any(problem.level == "error" for problem in problems)
        return results

    # The first half stands for the file before it grew.
    imported = run(data[: len(data) // 2]) + run(data)
    assert all(result.outcome == "unchanged" for result in run(data))
    for session_id in {result.session_id for result in imported}:
        session = sayso.sessions.get(session_id)
        json.dumps(session.to_openai())
        assert not any(event.type.startswith("feedback/") for event in session.events())
        sayso.sessions.delete(session_id)


def _slots(value):
    """Each (container, key) within a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])


def _mutate_structure(data: bytes, chance: random.Random) -> bytes:
    """Most changes to bytes only break the JSON, and never reach a format's reader."""
    records = [json.loads(line) for line in data.splitlines()]
    for _ in range(chance.randint(1, 4)):
        slots = list(_slots(records))
        (holder, key), (donor, donated) = chance.choice(slots), chance.choice(slots)
        value = json.loads(json.dumps(chance.choice((donor[donated], chance.choice(_ODD_VALUES)))))
        action = chance.randrange(4)
        if action == 0:
            del holder[key]
        elif action == 1 and type(holder) is type(donor) is dict:
            holder[donated] = value
        elif action == 1 and type(holder) is list:
            holder.insert(key, value)
        else:
            holder[key] = value
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def main() -> None:
    import atheris

    with atheris.instrument_imports(include=["sayso.importers", "sayso.formats"]):
        import sayso.importers

    def mutate(data: bytes, max_size: int, seed: int) -> bytes:
        chance = random.Random(seed)
        if chance.random() < 0.8:
            try:
                return _mutate_structure(data, chance)[:max_size]
            except (ValueError, IndexError, RecursionError):
                pass
        return atheris.Mutate(data, max_size)

    with tempfile.TemporaryDirectory() as scratch:
        corpus, path = Path(scratch, "corpus"), Path(scratch, "input")
        corpus.mkdir()
        host = sayso.Sayso(Path(scratch, "host.db"), mode="DISABLED")
        arguments = [sys.argv[0], "-max_len=8192", *sys.argv[1:], str(corpus), str(SEEDS)]

        def try_one(data: bytes) -> None:
            read(path, data)
            if zlib.crc32(data) % _STORE_ONE_IN == 0:
                check(host, path, data)

        atheris.Setup(arguments, try_one, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
