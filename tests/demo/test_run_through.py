"""`sayso demo` with no terminal."""

import json
import sys

import pytest

from sayso.demo import samples
from sayso.demo.stage import open_stage
from sayso.demo.tour import Tour, TourFailed
from sayso.redaction import Redactor


def write_chat(path, *messages):
    chat = {"id": "mine", "messages": [{"role": r, "content": text} for r, text in messages]}
    path.write_text(json.dumps(chat))
    return path


def test_it_shows_the_inbox_before_and_after_and_ignores_the_users_settings(
    cli, receiver, tmp_path
):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    settings = {
        "SAYSO_ENDPOINT": receiver.url,
        "SAYSO_HEADERS": "Authorization=Bearer%20not-for-the-demo",
        "SAYSO_DATABASE": str(tmp_path / "host.db"),
        "SAYSO_INBOX_DATABASE": str(tmp_path / "inbox.db"),
        "SAYSO_REDACT": "none",
        "sayso_share": "none",
        "SAYSO_MODE": "FULL",
        "OTEL_SDK_DISABLED": "true",
        "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "10",
        "http_proxy": receiver.url,
        "TMPDIR": str(scratch),
    }
    shown = cli("demo", env=settings).stdout
    before, rated, revoked = shown.split("The inbox holds ")[1:]
    assert before.startswith("0 conversations")
    assert rated.startswith("1 conversation and 1 rating")
    assert samples.NOTE in rated
    assert "[REDACTED:github-token]" in rated
    assert samples.FAKE_KEY not in shown
    assert "trace  6 spans" in rated
    assert "The 10 spans of the chats that nobody rated stayed home." in rated
    assert revoked.startswith("0 conversations")
    assert receiver.requests == []
    assert list(tmp_path.rglob("*")) == [scratch]


def test_do_not_track_is_obeyed_and_named(cli):
    result = cli("demo", "--non-interactive", env={"DO_NOT_TRACK": "1"}, status=1)
    assert "DO_NOT_TRACK is set" in result.stderr
    assert "1 rating" not in result.stdout


def test_it_runs_on_the_users_own_file(cli, tmp_path):
    chat = write_chat(tmp_path / "a.json", ("user", "Hi \x1b[2J"), ("assistant", "My own answer"))
    shown = cli("demo", chat).stdout
    assert "My own answer" in shown
    assert "\x1b" not in shown


def test_a_missing_file_is_named(cli):
    assert "absent.json" in cli("demo", "absent.json", status=1).stderr


def test_a_conversation_with_no_answer_cannot_be_rated(tmp_path):
    chat = write_chat(tmp_path / "a.json", ("user", "Hello?"))
    with open_stage([str(chat)], print) as stage, pytest.raises(TourFailed, match="answer to rate"):
        Tour(stage)


@pytest.fixture
def tour():
    with open_stage([], print) as stage:
        yield Tour(stage)


def test_it_fails_if_something_is_there_before_the_rating(tour):
    tour.session.feedback.record("Too early.")
    with pytest.raises(TourFailed, match="without any feedback"):
        tour.check_nothing_left()


def test_it_fails_if_the_rating_does_not_arrive(tour, monkeypatch):
    monkeypatch.setattr("sayso.feedback.calls.Feedback.put", lambda *_, **__: None)
    with pytest.raises(TourFailed, match="should hold"):
        tour.rate()


def test_it_fails_if_the_key_arrives_unredacted(monkeypatch):
    monkeypatch.setattr("sayso.app.Redactor", lambda rules: Redactor([]))
    with open_stage([], print) as stage, pytest.raises(TourFailed, match="without redaction"):
        Tour(stage).rate()


def test_it_fails_if_the_trace_does_not_arrive(tour, monkeypatch):
    monkeypatch.setattr("sayso.inbox.span_keys.of_span", lambda _: ())
    with pytest.raises(TourFailed, match="trace did not arrive"):
        tour.rate()


def test_without_the_extra_the_samples_are_imported_and_arrive_with_no_trace(monkeypatch):
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)
    with open_stage([], print) as stage:
        assert (stage.is_traced, len(stage.titles)) == (False, 3)
        assert stage.inbox.spans(Tour(stage).rate()) == ()


def test_it_fails_if_revoking_erases_nothing(tour, monkeypatch):
    tour.rate()
    monkeypatch.setattr("sayso.session.sharing.Sharing.revoke", lambda _: None)
    with pytest.raises(TourFailed, match="still holds"):
        tour.revoke()
