"""What the inbox does with a request to erase a rater."""

from itertools import permutations

from sayso.inbox import Filters, Inbox
from tests.inbox.sending import NOON, bare, facts, ingest, message, put
from tests.release.test_stored_databases import restore
from tests.subjects.people import held
from tests.support.chat import sql


def erase(seq, **options):
    return bare(seq, "erase-rater", {"rater": "ann"}, time=NOON + seq, **options)


def test_any_order_of_arrival_erases_the_same(inbox):
    def parts(name):
        hers = {"rater": "ann", "note": "quokka", "extra": facts(metadata={"pet": "quokka"})}
        return [
            [
                message(0, "user", "Why?", session=name),
                message(1, "assistant", "So.", session=name),
            ],
            [
                put(2, 1, session=name, **hers),
                put(3, 1, session=name, shares=[0, 1, 3, 3], rater="bob", note="walrus"),
                bare(4, "record", {"text": "quokka", "rater": "ann"}, session=name),
            ],
            [erase(5, session=name)],
            [bare(6, "record", {"text": "back", "rater": "ann"}, session=name, time=NOON + 6)],
        ]

    for number, order in enumerate(permutations(range(4))):
        name = f"s{number}"
        for index in (*order, 1, 2):
            ingest(inbox, *parts(name)[index])
        assert (inbox.session(name).complete, inbox.session(name).events) == (True, 7)
        assert "quokka" not in repr(list(inbox.events(name)))
    assert sorted(one.note for one in inbox.feedback()) == ["back"] * 24 + ["walrus"] * 24
    assert not list(inbox.feedback(Filters(search="quokka")))
    assert not inbox.metadata_choices()


def test_a_restored_hosts_request_reaches_what_it_had_sent_under_later_seqs(inbox):
    ingest(inbox, bare(9, "record", {"text": "quokka", "rater": "ann"}))
    ingest(inbox, erase(3))
    assert not list(inbox.feedback())


def test_a_request_that_the_first_release_only_stored_is_carried_out_on_upgrade(database):
    restore(database, "inbox_0001")
    rated = "(SELECT position FROM sessions WHERE session_id = 'rated')"
    [(rater,)] = sql(database, f"SELECT rater FROM feedback WHERE session = {rated}")
    values = f"""{rated}, 3, 'feedback/erase-rater', {NOON}, 44, '{{"rater": "{rater}"}}'"""
    sql(database, f"INSERT INTO events (session, seq, type, time, size, data) VALUES ({values})")
    assert b"Rain." in held(database)
    with Inbox(database) as inbox:
        assert "rated" not in {one.session_id for one in inbox.feedback()}
        assert "umbrella" in repr(list(inbox.events("rated")))
    assert b"Rain." not in held(database)
