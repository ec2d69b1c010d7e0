import pytest


@pytest.fixture
def database(tmp_path):
    """The model runs `history` on PostgreSQL too."""
    return str(tmp_path / "host.db")


@pytest.fixture
def chats():
    """An app's own tables."""
    return {
        "c1": [
            {"id": "m1", "role": "user", "content": "Where is my parcel?"},
            {"id": "m2", "role": "assistant", "content": "It left Leeds on Monday."},
        ]
    }
