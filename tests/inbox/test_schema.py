import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sayso import InvalidSettings, Sayso
from sayso.inbox import Filters, Inbox
from sayso.inbox.ingest.records import DecodedLog, read_batch
from sayso.inbox.ingest.store import store
from sayso.inbox.schema import INBOX
from sayso.storage import versions
from sayso.storage.copying import copy_database
from tests.inbox.sending import exchange
from tests.release.test_stored_databases import restore
from tests.support.chat import connect, sql


def indexes_and_triggers(database):
    if "://" in database:
        query = "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'"
    else:
        query = "SELECT name, sql FROM sqlite_master WHERE type != 'table' OR sql LIKE '%VIRTUAL%'"
    rows = sql(database, query)
    return {name: text for name, text in rows if "alembic" not in name and "sayso_" not in name}


def test_the_migrations_build_the_schema_of_a_new_database(new_database):
    fresh, migrated = new_database(), new_database()
    Inbox(fresh).close()
    with connect(migrated) as connection:
        versions.migrate(connection, INBOX)
        ours = {"include_name": lambda name, *_: not str(name).startswith("search_index")}
        context = MigrationContext.configure(connection, opts=ours)
        assert compare_metadata(context, INBOX.tables) == []
        assert context.get_current_revision() == INBOX.revisions[-1]
    assert "search_index" in indexes_and_triggers(fresh)
    assert indexes_and_triggers(migrated) == indexes_and_triggers(fresh)


def test_a_hosts_database_is_not_taken_for_an_inbox(database):
    Sayso(database).close()
    with pytest.raises(InvalidSettings, match="host database"):
        Inbox(database)


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
def test_a_copy_keeps_search_keys_and_tombstones(send, inbox, database, postgres):
    send(*exchange("kept", "walrus"), *exchange("erased", "walrus"))
    inbox.erase("erased")
    inbox.keys.create("app")
    target = postgres.create_database()
    copy_database(database, target, [INBOX])
    with Inbox(target) as copy:
        found = Filters(search="walrus")
        assert [item.session_id for item in copy.feedback(found)] == ["kept"]
        assert list(copy.sessions(erased=True)) == list(inbox.sessions(erased=True))
        assert copy.keys.list() == inbox.keys.list()
    postgres.drop_database(target)


def test_the_first_releases_events_and_tombstones_still_know_their_retries(database):
    restore(database, "inbox_0001")
    [(seq, kind, time, data)] = sql(
        database, "SELECT seq, type, time, data FROM events WHERE session = 3 AND seq = 0"
    )
    with Inbox(database) as inbox:

        def outcome(name, seq, kind, time):
            ids = {"session.id": name, "session.lifecycle_id": inbox.session(name).lifecycle_id}
            attributes = ids | {"session.format_version": 1, "event.seq": seq, "event.type": kind}
            batch = read_batch([DecodedLog({}, attributes, data, time * 1_000_000)], "")
            return store(inbox._database, batch).stored, batch.rejected.total()

        assert outcome("rated", seq, kind, time) == (0, 0)
        assert outcome("rated", seq, "app/other", time) == (0, 1)
        assert outcome("revoked", 3, kind, time) == (0, 0)
        assert outcome("revoked", 5, kind, time + 60_000) == (1, 0)
        assert outcome("revoked", 3, "feedback/revoke", time + 120_000) == (1, 0)
        assert (inbox.session("revoked").erased, inbox.session("revoked").erased_below) == (True, 3)
