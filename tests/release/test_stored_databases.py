"""What each release stored opens, whole."""

import sqlite3
from contextlib import closing

import psycopg
import pytest

from sayso import clock
from sayso.importers import import_path
from sayso.inbox import Filters, Inbox
from sayso.inbox.schema import INBOX
from sayso.storage.schema import HOST
from tests.release.dump import FOLDER
from tests.support.chat import sql
from tests.support.requirements import ROOT


def restore(database, revision):
    if "://" in database:
        with psycopg.connect(database) as connection:
            connection.execute((FOLDER / f"{revision}.postgres.sql").read_text("utf-8"))
    else:
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript((FOLDER / f"{revision}.sqlite.sql").read_text("utf-8"))


def dumped(schema):
    """Releases can add several revisions at once, and each has a dump of its last."""
    return [name for name in schema.revisions if (FOLDER / f"{name}.sqlite.sql").exists()]


@pytest.mark.parametrize("revision", dumped(HOST))
def test_a_released_host_database_opens(database, open_sayso, receiver, monkeypatch, revision):
    restore(database, revision)
    for table in ("grants", "deliveries"):
        sql(database, f"UPDATE {table} SET destination = '{receiver.url}'")
    [(then,)] = sql(database, "SELECT max(time) FROM events")
    monkeypatch.setattr(clock, "now", lambda: then + 1000)
    sayso = open_sayso()
    list(import_path(sayso, ROOT / "examples" / "weather.json"))
    assert [session.id for session in sayso.sessions.list()] == ["weather", "rated", "revoked"]
    session = sayso.sessions.get("rated")
    assert (session.cwd, session.messages()[1].text) == ("/srv/shop", "answer about 天气 umbrella")
    shared, private = session.feedback.list()
    assert (shared.note, shared.correction, private.note) == ("wrong", "Rain.", "just mine")
    session.feedback.put(shared.message_id, "positive", rater="ann", if_version=shared.version)
    sayso.sessions.get("revoked").feedback.record("again")
    assert sayso.flush(10)
    arrived = [receiver.seqs(name) for name in ("rated", "revoked", "deleted")]
    assert arrived == [[3, 4], [5], [4]]


@pytest.mark.parametrize("revision", dumped(INBOX))
def test_a_released_inbox_database_opens(database, revision):
    restore(database, revision)
    with Inbox(database) as inbox:
        sessions = {session.session_id: session for session in inbox.sessions(erased=True)}
        assert (sessions["rated"].events, sessions["rated"].complete) == (3, True)
        assert sessions["revoked"].erased_below == 4
        [rating] = inbox.feedback(Filters(search="天气 umbrella", rating="negative"))
        assert (rating.note, rating.state, rating.comment) == ("wrong", "resolved", "fixed")
        assert [key.name for key in inbox.keys.list()] == ["shop"]
        if revision >= "inbox_0009":
            assert (rating.assignee, rating.labels) == ("Priya", ("weather",))
            assert rating.better_answer == "Take one."
            assert "Priya" in [reviewer.name for reviewer in inbox.reviewers.list()]
            assert [target.name for target in inbox.forwarding.list()] == ["phoenix"]
        inbox.erase("rated")
        assert inbox.get(rating.id) is None
