"""What `Sayso(history=...)` costs on SQLite: for a chat that nobody rates, and for one rating."""

import tempfile
from itertools import count
from pathlib import Path

from benchmarks.workload import QUIET, medians, messages
from sayso import Sayso
from tests.support.receiver import Receiver

ROUNDS = 30
UNRATED = 1000
CHAT = [
    {"id": data["id"], "role": data["role"], "content": data["parts"][0]["content"]}
    for _, data in messages(200)
]


def run() -> list[tuple[str, str, str]]:
    with (
        tempfile.TemporaryDirectory() as name,
        Receiver() as receiver,
        Sayso(
            Path(name, "lent.db"), history=lambda _: CHAT, endpoint=receiver.url, **QUIET
        ) as lent,
        Sayso(Path(name, "synced.db"), endpoint=receiver.url, **QUIET) as synced,
    ):
        log = Path(name, "lent.db-wal")
        before = log.read_bytes()
        for number in range(UNRATED):
            lent.sessions.get_or_create(f"unrated-{number}").feedback.list()
        writes = "no write" if log.read_bytes() == before else "the database was written"
        ids = map(str, count())

        def rate():
            lent.sessions.get_or_create(next(ids)).feedback.put("m199", "negative")

        def sync_and_rate():
            session = synced.sessions.get_or_create(next(ids))
            session.sync(CHAT)
            session.feedback.put("m199", "negative")

        ours, base = medians(ROUNDS, rate, sync_and_rate)
    ratio = f"{ours / base:.2f}× ({ours * 1000:.1f} ms against {base * 1000:.1f} ms)"
    return [
        (f"Opening {UNRATED:,} chats that nobody rates", writes, "no write"),
        ("Rating a chat of 200 messages, against `sync` and `put`", ratio, "at most 1.5×"),
    ]
