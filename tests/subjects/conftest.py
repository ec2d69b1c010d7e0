import pytest

from sayso.inbox import Inbox
from tests.support.local_inbox import local_inbox


@pytest.fixture
def inbox_database(new_database):
    return new_database()


@pytest.fixture
def inbox(inbox_database, receiver):
    """A real inbox, to which `receiver` passes what it gets."""
    with Inbox(inbox_database) as opened, local_inbox(opened) as post:
        receiver.answer = lambda request: post(request.body)
        yield opened
