import stat
import threading

import pytest

from sayso import InvalidSettings, NoteTooLarge, Sayso
from tests.support.chat import exchange, run_script


@pytest.fixture
def database(tmp_path):
    return tmp_path / "host.db"


def rate_and_flush(sayso):
    session = sayso.sessions.create()
    item = session.feedback.put(exchange(session).id, "negative")
    assert sayso.flush(10)
    return item


def test_the_default_database_is_private_and_in_the_data_folder(tmp_path):
    with Sayso() as sayso:
        sayso.sessions.create()
        files = list((tmp_path / "data" / "sayso").iterdir())
        assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


def test_the_environment_configures_a_host(database, receiver, monkeypatch):
    for name, value in {
        "DATABASE": str(database),
        "ENDPOINT": receiver.url,
        "HEADERS": "Authorization=Bearer%20abc==, x-team = blue,",
        "SHARE": " Turn ",
        "MAX_NOTE_BYTES": "3",
        "SERVICE_NAME": "shop",
        "SERVICE_VERSION": "2.1",
    }.items():
        monkeypatch.setenv(f"SAYSO_{name}", value)
    with Sayso() as sayso:
        assert rate_and_flush(sayso).share == "turn"
        with pytest.raises(NoteTooLarge):
            sayso.sessions.create().feedback.record("four")
    headers, resource = receiver.requests[0].headers, receiver.records[0].resource
    assert (headers["authorization"], headers["x-team"]) == ("Bearer abc==", "blue")
    assert (resource["service.name"], resource["service.version"]) == ("shop", "2.1")
    assert database.exists()


def test_an_argument_beats_its_variable(open_sayso, monkeypatch):
    monkeypatch.setenv("SAYSO_SHARE", "session")
    assert rate_and_flush(open_sayso(share="feedback")).share == "feedback"


@pytest.mark.parametrize(("value", "sends"), [("1", False), ("true", False), ("0", True)])
def test_do_not_track_beats_an_explicit_mode(open_sayso, receiver, monkeypatch, value, sends):
    monkeypatch.setenv("DO_NOT_TRACK", value)
    rate_and_flush(open_sayso(mode="FEEDBACK_ONLY"))
    assert bool(receiver.requests) == sends


@pytest.mark.parametrize(
    "setting",
    [
        {"mode": "FULL"},
        {"mode": "sometimes"},
        {"share": "everything"},
        {"endpoint": "collector:4318"},
        {"endpoint": "ftp://127.0.0.1/hunter2"},
        {"endpoint": "http://127.0.0..1/hunter2"},
        {"headers": "hunter2"},
        {"headers": {"x-key": "hunter2\r\nx-other: 1"}},
        {"max_note_bytes": 0},
        {"grant_ttl": float("nan")},
        {"shutdown_timeout": -1},
        {"redact": ["no-such-set"]},
        {"database": "mysql://user:hunter2@127.0.0.1/app"},
        {"database": ":memory:"},
        {"database": "postgresql:/user:hunter2@127.0.0.1/app"},
        {"database": "postgresql+psycopg//user:hunter2@127.0.0.1/app"},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_before_anything_is_created(database, setting):
    with pytest.raises(InvalidSettings) as refusal:
        Sayso(**{"database": database} | setting)
    assert refusal.value.code == "invalid-settings"
    assert "hunter2" not in str(refusal.value)
    assert not database.exists()


@pytest.mark.parametrize("quiet", [{"endpoint": None}, {"mode": "DISABLED"}, {"background": False}])
def test_only_a_process_that_delivers_in_the_background_has_a_thread(open_sayso, quiet):
    before = set(threading.enumerate())
    session = open_sayso(**{"background": True} | quiet).sessions.create()
    session.feedback.put(exchange(session).id, "positive")
    assert set(threading.enumerate()) <= before
    open_sayso(background=True)
    assert set(threading.enumerate()) - before


@pytest.mark.parametrize(("mode", "expected"), [("DISABLED", "False"), ("FEEDBACK_ONLY", "True")])
def test_disabled_builds_no_transport_and_no_thread(database, receiver, mode, expected):
    script = """
        import sys, threading
        from sayso import Sayso
        sayso = Sayso(sys.argv[1], endpoint=sys.argv[2], mode=sys.argv[3])
        sayso.sessions.create().feedback.record("slow")
        sayso.flush()
        print("httpx" in sys.modules, threading.active_count() > 1)
    """
    assert run_script(script, database, receiver.url, mode).split() == [expected] * 2


def test_the_library_loads_no_server_cli_or_migration_code(database):
    script = """
        import sys
        from sayso import Sayso
        Sayso(sys.argv[1]).sessions.create()
        print(*sys.modules)
    """
    loaded = set(run_script(script, database).split())
    assert "sqlalchemy" in loaded
    assert not loaded & {"fastapi", "starlette", "uvicorn", "jinja2", "typer", "alembic"}
