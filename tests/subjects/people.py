"""Ann's data in every place that it can be, beside Bob's. All of Ann's words hold `quokka`."""

from sqlalchemy import inspect

from tests.support.chat import connect, exchange, sql, sqlite_bytes

ANN, BOB = "ann@example.org", "bob"
OWN = {"rated", "unrated", "fork", "fork-of-fork"}
LEFT = {"pruned", "rated", "deleted", "fork-of-fork", "bobs", "bobs-deleted", "bobs-fork"}


def populate(sayso):
    def start(name, subject):
        session = sayso.sessions.create(name, subject=subject)
        return session, exchange(session, f"{'quokka' if subject == ANN else 'walrus'} {name}")

    pruned, answer = start("pruned", ANN)
    pruned.feedback.put(answer.id, "negative", note="quokka note")
    assert sayso.flush(10)
    assert sayso.sessions.prune(older_than=0) == ["pruned"]

    start("unrated", ANN)
    for name in ("rated", "deleted"):
        session, answer = start(name, ANN)
        session.feedback.put(answer.id, "negative", note="quokka note", rater=ANN)
    sayso.sessions.get("rated").fork("fork").fork("fork-of-fork").feedback.record("quokka remark")

    for name in ("bobs", "bobs-deleted"):
        session, answer = start(name, BOB)
        first = session.feedback.put(answer.id, "negative", note="quokka first", rater=ANN)
        session.feedback.record("quokka remark", rater=ANN)
        session.feedback.put(answer.id, "positive", note=f"walrus note in {name}", rater=BOB)
        assert sayso.flush(10)
        edit = {"correction": "quokka edit", "if_version": first.version}
        session.feedback.put(answer.id, "negative", rater=ANN, **edit)
        session.feedback.record(f"walrus remark in {name}", rater=BOB)
    fork = sayso.sessions.get("bobs").fork("bobs-fork")
    fork.feedback.record("quokka again, with the inherited remark", rater=ANN)
    session, answer = start("nobodys", None)
    session.feedback.put(answer.id, "negative", note="quokka private", rater=ANN, share="none")
    assert sayso.flush(10)
    for name in ("deleted", "bobs-deleted"):
        sayso.sessions.delete(name)


def held(database):
    """The bytes of SQLite's files, or every row of PostgreSQL's tables."""
    if "://" not in database:
        return sqlite_bytes(database)
    with connect(database) as connection:
        tables = inspect(connection).get_table_names()
    return repr([sql(database, f"SELECT * FROM {table}") for table in tables]).encode()


def assert_only_ann_is_gone(sayso, database, inbox, inbox_database):
    for stored in (held(database), held(inbox_database)):
        assert b"quokka" not in stored
        assert ANN.encode() not in stored
        assert b"answer about walrus bobs" in stored
    assert {session.id for session in sayso.sessions.list()} == {"bobs", "bobs-fork", "nobodys"}
    assert [item.rater for item in sayso.sessions.get("bobs").feedback.list()] == [BOB]
    assert sorted(one.note for one in inbox.feedback() if one.complete) == [
        f"walrus {kind} in {name}"
        for kind in ("note", "remark")
        for name in ("bobs", "bobs-deleted")
    ]
    assert len(list(inbox.feedback())) == 4
    assert all(session.complete for session in inbox.sessions())
