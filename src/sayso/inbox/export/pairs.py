"""The rows of `dpo`: corrected answers, and liked and disliked answers to one prompt."""

import hashlib
import sqlite3
from contextlib import closing
from typing import Any

from sayso.inbox.export.datasets import IS_RATING, training_row
from sayso.inbox.export.examples import Example, Source, examples
from sayso.inbox.export.rows import Rows, encoded
from sayso.inbox.export.versions import JOIN
from sayso.inbox.reading import catalog, queue
from sayso.inbox.reading.filtering import Conditions

_TABLES = """
    CREATE TABLE rated (id, liked, prompt, answer, family, anchor,
        UNIQUE (prompt, family, anchor, liked, answer) ON CONFLICT IGNORE);
    CREATE TABLE corrected (prompt, chosen, rejected,
        UNIQUE (prompt, chosen, rejected) ON CONFLICT IGNORE)
"""
_PAIRS = """
    SELECT liked, disliked, min(place) FROM (
        SELECT up.id AS liked, down.id AS disliked, (up.rowid << 31) + down.rowid AS place,
            up.prompt, up.answer AS chosen, down.answer AS rejected
        FROM rated up JOIN rated down USING (prompt, family)
        WHERE up.liked AND NOT down.liked AND up.answer != down.answer
        UNION ALL
        SELECT up.id, down.id, (up.rowid << 31) + down.rowid, up.prompt, up.answer, down.answer
        FROM rated up JOIN rated down USING (prompt, anchor)
        WHERE up.liked AND NOT down.liked AND up.answer != down.answer
    ) LEFT JOIN corrected USING (prompt, chosen, rejected) WHERE corrected.rowid IS NULL
    GROUP BY prompt, chosen, rejected ORDER BY min(place)
"""


def dpo(source: Source, conditions: Conditions) -> Rows:
    ratings = queue.walk(source.database, conditions.also(IS_RATING))
    # An unnamed SQLite database is a temporary file. It holds digests and ids, and no text.
    with closing(sqlite3.connect("", check_same_thread=False)) as rated:
        rated.executescript(_TABLES)
        for example in examples(source, ratings, "training"):
            if not isinstance(example, Example):
                yield example
                continue
            prompt = _digest([example.prompt.digest().hex(), example.tools])
            answer = _digest(example.answer)
            if example.better:
                answers = {"chosen": example.better, "rejected": example.answer}
                yield training_row(source, example, "prompt", [], **answers)
                correction = prompt, _digest(example.better), answer
                rated.execute("INSERT INTO corrected VALUES (?,?,?)", correction)
            rating = example.item.id, example.is_liked, prompt, answer
            kin = _family(source, example), example.anchor
            rated.execute("INSERT INTO rated VALUES (?,?,?,?,?,?)", rating + kin)
        for liked, disliked, _ in rated.execute(_PAIRS):
            yield from _pair(source, liked, disliked)


def _digest(value: Any) -> bytes:
    return hashlib.sha256(encoded(value)).digest()


def _family(source: Source, example: Example) -> str:
    if example.lacks_context:  # "go on" may be said twice in a session, about different things
        return example.anchor
    with source.database.read() as connection:
        return catalog.root_id(connection, example.item)


def _pair(source: Source, liked: str, disliked: str) -> Rows:
    with source.database.read() as connection:
        up, down = queue.find(connection, liked), queue.find(connection, disliked)
    if not (up and down):  # these checks are for what has changed since the first pass
        return
    worse = [one for one in examples(source, [down], "training") if isinstance(one, Example)]
    for better in examples(source, [up], "training"):
        if worse and isinstance(better, Example) and better.is_liked and not worse[0].is_liked:
            answers = {"chosen": better.answer, "rejected": worse[0].answer}
            row = training_row(source, better, "prompt", [], **answers)
            row.ids = liked, disliked
            row.fields["id"] = JOIN.join(row.ids)
            row.fields["version"] = JOIN.join((better.version, worse[0].version))
            yield row
