"""Words that wait to be indexed are found and erased like those that are."""

import threading

import pytest
from sqlalchemy import func, select

from sayso.inbox import Filters, schema, search
from tests.inbox.sending import bare, exchange, ingest, put

WORDS = {"walrus": "a", "WAL*": "ab", "wal": "", "rus": "", "北京 cafe": "b", "tusk walrus": "a"}


def found(inbox, words):
    return "".join(sorted(item.session_id for item in inbox.feedback(Filters(search=words))))


def rows(inbox, table):
    with inbox._database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def index(inbox):
    with inbox._database.write() as connection:
        assert search.index_some_backlog(connection)


def fill(inbox):
    ingest(inbox, *exchange("a", "Walrus!", note="tusk"), *exchange("b", "Café wall 北京"))


def test_search_gives_the_same_before_and_after_indexing(inbox):
    fill(inbox)
    assert rows(inbox, schema.search_words) == 0
    assert {words: found(inbox, words) for words in WORDS} == WORDS
    index(inbox)
    assert not search.has_backlog(inbox._database)
    assert {words: found(inbox, words) for words in WORDS} == WORDS


@pytest.mark.parametrize("is_indexed", [False, True])
def test_edits_and_erasure_reach_words_wherever_they_are(inbox, is_indexed):
    fill(inbox)
    if is_indexed:
        index(inbox)
    ingest(inbox, put(3, 1, session="a", note="whisker"))
    assert (found(inbox, "tusk"), found(inbox, "whisker")) == ("", "a")
    ingest(inbox, bare(4, "revoke", {}, session="a"))
    inbox.erase("b")
    assert rows(inbox, schema.search_words) == rows(inbox, schema.search_backlog) == 0


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
def test_a_full_backlog_takes_no_more(inbox, monkeypatch):
    monkeypatch.setattr(search, "BACKLOG_CHARACTERS", 1)
    fill(inbox)
    ingest(inbox, *exchange("c", "Seal"))
    assert rows(inbox, schema.search_backlog) == 1
    assert (found(inbox, "wal*"), found(inbox, "seal")) == ("ab", "c")


def test_an_erasure_reaches_words_on_their_way_into_the_index(inbox):
    ingest(inbox, *exchange("a", "Walrus!", note="tusk"))
    erasing = threading.Thread(target=inbox.erase, args=["a"])
    with inbox._database.write() as connection:
        search.index_some_backlog(connection)
        erasing.start()
        erasing.join(0.2)
        assert erasing.is_alive()
    erasing.join()
    assert rows(inbox, schema.search_words) == rows(inbox, schema.search_backlog) == 0


@pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
def test_a_server_indexes_the_backlog_that_it_finds(inbox, request, monkeypatch):
    fill(inbox)
    moved, index_some = threading.Event(), search.index_some_backlog
    monkeypatch.setattr(search, "index_some_backlog", lambda c: (index_some(c), moved.set())[0])
    request.getfixturevalue("client")
    assert moved.wait(30)
    with inbox._database.write():  # which waits for the server's transaction
        assert not search.has_backlog(inbox._database)
