import pytest


@pytest.fixture
def database(tmp_path):
    """The rules are the same on any database. The model runs them on PostgreSQL too."""
    return str(tmp_path / "host.db")


@pytest.fixture
def session(sayso):
    return sayso.sessions.create("s1")


@pytest.fixture
def share(sayso, receiver):
    """Rates an answer, and gives every byte that the receiver has had.

    It also checks that the preview showed just the records that the rating claims.
    """

    def rate(session, level="session", answer=None, **options):
        answer = answer or session.messages()[-1]
        shown = session.sharing.preview(share=level, message_id=answer.id, **options)
        session.feedback.put(answer.id, "negative", share=level, **options)
        assert sayso.flush(10)
        bounds = receiver.records[-1].attributes["sayso.shares"]
        claimed = [
            s for a, b in zip(bounds[::2], bounds[1::2], strict=True) for s in range(a, b + 1)
        ]
        assert [record.seq for record in shown.records] == claimed[:-1]
        return receiver.raw.decode(errors="replace")

    return rate


@pytest.fixture
def imported(sayso, tmp_path):
    """Imports JSON Lines, and gives the first session."""
    from sayso.importers import import_path
    from tests.support.transcripts import lines

    def load(content, name="log.jsonl"):
        (tmp_path / name).write_text(lines(content))
        return sayso.sessions.get(next(iter(list(import_path(sayso, tmp_path / name)))).session_id)

    return load
