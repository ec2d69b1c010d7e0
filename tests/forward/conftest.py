import pytest

from tests.forward.driving import Driver
from tests.forward.stubs import Stub


@pytest.fixture
def driver(inbox, monkeypatch):
    return Driver(inbox, monkeypatch)


@pytest.fixture
def listener():
    with Stub() as stub:
        yield stub
