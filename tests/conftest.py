import gc
import os
import shutil
import uuid

import pytest
from hypothesis import HealthCheck, settings

from tests.support import postgres as postgres_support
from tests.support.launcher import Launcher
from tests.support.receiver import Receiver
from tests.support.requirements import missing

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

# The frameworks under test must not phone home.
os.environ.update(
    GRADIO_ANALYTICS_ENABLED="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    STREAMLIT_BROWSER_GATHER_USAGE_STATS="false",
)
for name in list(os.environ):
    if name.startswith(("SAYSO_", "OTEL_", "DO_NOT_TRACK")) or name.upper().endswith("_PROXY"):
        del os.environ[name]


def pytest_collection_finish():
    """The frameworks that the tests import are millions of objects, which need no collecting."""
    gc.freeze()


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def postgres():
    if not postgres_support.find_programs():
        missing("PostgreSQL is not installed")
    with postgres_support.Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def new_database(request, tmp_path):
    """Makes empty databases. A test that uses it runs on SQLite and on PostgreSQL."""
    if request.param == "sqlite":
        yield lambda: str(tmp_path / f"{uuid.uuid4().hex}.db")
        return
    server = request.getfixturevalue("postgres")
    urls = []

    def create():
        urls.append(server.create_database())
        return urls[-1]

    yield create
    for url in urls:
        server.drop_database(url)


@pytest.fixture
def database(new_database):
    return new_database()


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def open_sayso(database, receiver):
    """Opens `database` with `receiver` as its endpoint. By default only `flush` sends."""
    from sayso import Sayso

    opened = []

    def open_one(**settings):
        defaults = {"endpoint": receiver.url, "background": False, "shutdown_timeout": 0}
        opened.append(Sayso(database, **defaults | settings))
        return opened[-1]

    yield open_one
    for sayso in opened:
        sayso.close()


@pytest.fixture
def sayso(open_sayso):
    return open_sayso()


@pytest.fixture
def inbox(database):
    from sayso.inbox import Inbox

    with Inbox(database) as opened:
        yield opened


@pytest.fixture(scope="session")
def launcher():
    warm = Launcher()
    yield warm
    warm.close()


@pytest.fixture
def cli(tmp_path, launcher):
    """Runs the real command in `tmp_path`, and checks its exit status unless `status` is None."""

    def run(*arguments, status=0, input="", env=None):
        environment = os.environ | (env or {})
        result = launcher.run([*map(str, arguments)], input=input, env=environment, cwd=tmp_path)
        assert "Traceback" not in result.stderr, result.stderr
        assert status in (None, result.returncode), result.stdout + result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    """Module-scoped, because Playwright's event loop is in the way of `asyncio.run`."""
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        missing("Chromium is not installed")
    with sync_playwright() as playwright:
        # No name resolves but loopback's, so neither Chromium nor a page can reach anything else.
        only_loopback = (
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        )
        chromium = playwright.chromium.launch(executable_path=program, args=[only_loopback])
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context()
    yield context.new_page()
    context.close()
