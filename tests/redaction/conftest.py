import pytest

from benchmarks.corpora.first import Maker


@pytest.fixture
def new_database(tmp_path):
    """Redaction never touches the database, so SQLite alone will do."""
    return lambda: str(tmp_path / "sayso.db")


@pytest.fixture
def fake():
    """Fills in a template such as "ghp_«a36»", so that no key stands in the source."""
    return Maker(seed=3).fill


@pytest.fixture
def deliver(open_sayso, receiver):
    """Shares one `app/trace` event for each value, and returns the data that arrived."""

    def share(*values, **settings):
        sayso = open_sayso(**settings)
        session = sayso.sessions.create(f"s{len(receiver.requests)}")
        session.extend([("app/trace", value) for value in values])
        session.feedback.record("See above.")
        assert sayso.flush(timeout=240)
        mine = [record for record in receiver.records if record.session_id == session.id]
        return [record.data for record in mine if record.type == "app/trace"]

    return share
