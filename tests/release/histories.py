"""Dump a host with edited, revoked, cleared and forked chats, as the first release stored them.

Run `python -m tests.release.histories` with that release's `src` first on PYTHONPATH.
"""

import tempfile
from pathlib import Path

from sayso import Sayso
from sayso.importers import import_path
from tests.release.dump import DESTINATION, FOLDER, TEN_YEARS, postgres_dump, sqlite_dump
from tests.support import transcripts
from tests.support.chat import sql
from tests.support.postgres import Postgres
from tests.support.receiver import Receiver
from tests.sync.histories import chat, system

NAME = "host_0001_histories"
SECRET = ("my SECRET", "your SECRET")


def use(database, folder):
    """Text with SECRET in it must never leave under today's rules. All with `kept` must."""
    settings = {"background": False, "shutdown_timeout": 0, "grant_ttl": TEN_YEARS}
    with Receiver() as receiver, Sayso(database, endpoint=receiver.url, **settings) as sayso:

        def session(name, *histories):
            made = sayso.sessions.get_or_create(name)
            for history in histories:
                made.sync(history)
            return made

        revoked = session("revoked", chat("q1", "a1", *SECRET))
        revoked.feedback.record("slow")
        assert sayso.flush(30)
        revoked.sharing.revoke()
        assert sayso.flush(30)
        revoked.fork("cut fork", through_seq=1)
        session("revoked", chat("q1", "kept edit", *SECRET, "kept q", "kept a")).fork("fork")

        cleared = session("cleared", chat(*SECRET, "asked again", "a SECRET"))
        cleared.clear()
        session("cleared", chat("kept q", "kept a"))
        session("edited", chat("kept q", "kept try", *SECRET), chat("kept q", "kept a"))
        session("front", chat(*SECRET, "kept q", "kept a"), chat("kept q", "kept a"))
        session("summarised", chat("kept old", "kept a", "q", "a")).add_message(
            "system", "kept summary", replaces=(0, 1)
        )

        for name, opening in (("copy", "kept opening"), ("imported", "q1")):
            path = folder / f"{name}.json"
            path.write_text(transcripts.lines([transcripts.chat(opening, "a1", *SECRET, id=name)]))
            list(import_path(sayso, path))
        sayso.sessions.get("imported").sharing.revoke()

        # These grants are not sent.
        plain = session("unsent", chat("kept q1", "kept a1", "kept q2", "kept a2"))
        plain.feedback.put(plain.messages()[-1].id, "negative", note="kept note", share="turn")
        window = session("window", chat("kept 1", "a", "q2", "b"), chat("q2", "b", "q3", "c"))
        window.feedback.record("kept remark")
        prompts = [[system(f"SECRET {n}"), *chat("kept q", f"kept {n}")] for n in range(2)]
        prompt = session("prompt", *prompts)
        prompt.feedback.put(prompt.messages()[-1].id, "negative", share="turn")
        raters = session("raters", chat("kept q", "kept a"))
        with Sayso(database, mode="DISABLED") as offline:
            offline.sessions.get("raters").feedback.record("SECRET", rater="ann")
        raters.feedback.record("kept remark", rater="bob")
        withdrawn = session("withdrawn", chat("q1", "a1"))
        item = withdrawn.feedback.put(withdrawn.messages()[-1].id, "negative")
        session("withdrawn", chat("q1", "a1", *SECRET))
        withdrawn.feedback.delete(item.message_id, if_version=item.version)
    for table in ("grants", "deliveries"):
        sql(database, f"UPDATE {table} SET destination = '{DESTINATION}'")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Postgres() as server:
        for engine, dump, database in (
            ("sqlite", sqlite_dump, f"{folder}/host.db"),
            ("postgres", postgres_dump, server.create_database()),
        ):
            use(database, Path(folder))
            (FOLDER / f"{NAME}.{engine}.sql").write_text(dump(database) + "\n", "utf-8")
