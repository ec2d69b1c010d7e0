"""Dump a host and an inbox in today's schemas: `python -m tests.release.dump`."""

import os
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from sayso import Sayso
from sayso.importers import import_path
from sayso.inbox import Filters, Inbox, create_app
from sayso.inbox.schema import INBOX
from sayso.storage.schema import HOST
from sayso.web.serving import serve_in_thread
from tests.support.chat import exchange, sql
from tests.support.postgres import Postgres, find_programs
from tests.support.requirements import ROOT

FOLDER = Path(__file__).with_name("databases")
DESTINATION = "http://127.0.0.1:4318/v1/logs"
TEN_YEARS = 10 * 365 * 86400


def use(host_database, inbox_database):
    """Leaves something in the tables that matter most."""
    with (
        Inbox(inbox_database) as inbox,
        serve_in_thread(create_app(inbox)) as url,
        Sayso(
            host_database,
            endpoint=f"{url}/v1/logs",
            background=False,
            shutdown_timeout=0,
            grant_ttl=TEN_YEARS,
        ) as sayso,
    ):
        list(import_path(sayso, ROOT / "examples" / "weather.json"))
        session = sayso.sessions.create("rated", cwd="/srv/shop")
        reply = exchange(session, "天气 umbrella")
        session.feedback.put(reply.id, "negative", note="wrong", correction="Rain.", rater="ann")
        session.feedback.put(reply.id, "positive", note="just mine", share="none")
        revoked, deleted = session.fork("revoked"), session.fork("deleted")
        revoked.feedback.record("slow")
        deleted.feedback.record("slow")
        assert sayso.flush(30)
        revoked.sharing.revoke()
        assert sayso.flush(30)
        rating = next(inbox.feedback(Filters(session="rated")))
        inbox.triage(rating.id, "resolved", comment="fixed")
        inbox.keys.create("shop")
        inbox.reviewers.add("Priya", role="admin")
        work = {"assignee": "Priya", "labels": ["weather"], "better_answer": "Take one."}
        inbox.review(rating.id, by="Priya", **work)
        session.feedback.record("still waiting")
        deleted.sharing.revoke()
        sayso.sessions.delete("deleted")
    with Inbox(inbox_database) as inbox:  # only now, so that no server forwards to it
        inbox.forwarding.add("phoenix", to="phoenix", url="http://127.0.0.1:6006")
    for table in ("grants", "deliveries", "receipts", "id_forms"):
        sql(host_database, f"UPDATE {table} SET destination = '{DESTINATION}'")
    sql(inbox_database, "UPDATE sayso_meta SET value = '/srv/e.jsonl' WHERE name = 'erasures'")


def sqlite_dump(path):
    """The full-text index is left to its triggers: Python cannot dump a virtual table."""
    with closing(sqlite3.connect(path)) as connection:
        query = "SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid"
        objects = [row for row in connection.execute(query) if not INTERNAL.match(row[1])]
        lines = [f"{statement};" for _, _, statement in objects]
        for kind, name, _ in objects:
            if kind == "table" and name != "search_index":
                columns = connection.execute("SELECT name FROM pragma_table_info(?)", [name])
                values = " || ', ' || ".join(f'quote("{column}")' for (column,) in columns)
                rows = connection.execute(f"SELECT {values} FROM {name}")
                lines += (f"INSERT INTO {name} VALUES ({row});" for (row,) in rows)
    return "\n".join(lines)


INTERNAL = re.compile("sqlite_|search_index_")


def postgres_dump(url):
    command = [find_programs() / "pg_dump", "--inserts", "--no-owner", url]
    lines = subprocess.run(command, capture_output=True, check=True, text=True).stdout.splitlines()
    return "\n".join(line for line in lines if line and not line.startswith(("--", "\\")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Postgres() as server:
        os.environ["SAYSO_INBOX_ERASURES"] = folder
        for engine, dump, databases in (
            ("sqlite", sqlite_dump, [f"{folder}/host.db", f"{folder}/inbox.db"]),
            ("postgres", postgres_dump, [server.create_database(), server.create_database()]),
        ):
            use(*databases)
            for schema, database in zip((HOST, INBOX), databases, strict=True):
                path = FOLDER / f"{schema.revisions[-1]}.{engine}.sql"
                if not path.exists():
                    path.write_text(dump(database) + "\n", "utf-8")
