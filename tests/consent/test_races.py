"""A revocation reaches into other sessions, and must not be lost to what happens there."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support import transcripts
from tests.support.chat import exchange


@pytest.fixture
def database(postgres):
    """On SQLite, writers take turns anyway."""
    url = postgres.create_database()
    yield url
    postgres.drop_database(url)


def together(*calls):
    start = Barrier(len(calls))
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: (start.wait(), call())[1], calls))


def test_while_a_fork_is_deleted(sayso):
    for _ in range(8):
        parent = sayso.sessions.create()
        parent.feedback.put(exchange(parent).id, "negative")
        fork_id = parent.fork().id
        revocation, _ = together(
            parent.sharing.revoke, lambda id=fork_id: sayso.sessions.delete(id)
        )
        assert revocation.destinations


def test_of_two_imported_copies_at_once(imported):
    for number in range(4):
        said = (f"the same long question, number {number}", "a2")
        copies = [
            imported([transcripts.chat(f"{n}{number}", "a", *said)], f"{n}.json") for n in "ab"
        ]
        assert len(together(*(copy.sharing.revoke for copy in copies))) == 2
        assert all(copy.events()[-1].type == "feedback/revoke" for copy in copies)
