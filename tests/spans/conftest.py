import pytest
from opentelemetry.sdk.trace import TracerProvider

from sayso.integrations.otel import SaysoSpanProcessor
from tests.spans.app import App


@pytest.fixture
def database(tmp_path):
    """SQLite alone. A test that is about the database asks for `new_database`."""
    return str(tmp_path / "chats.db")


@pytest.fixture
def processor(sayso):
    return SaysoSpanProcessor(sayso)


@pytest.fixture
def provider(processor):
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(processor)
    return provider


@pytest.fixture
def app(provider):
    return App(provider)


@pytest.fixture
def sent(sayso, receiver):
    """Sends what was granted, and returns every byte that has arrived, as text in lower case."""

    def flush():
        assert sayso.flush()
        return receiver.raw.decode(errors="replace").lower()

    return flush


@pytest.fixture
def spans(sayso, receiver):
    """Sends what was granted, and returns the data of the spans that have arrived."""

    def flush():
        assert sayso.flush()
        return [record.data for record in receiver.records if record.type == "otel/span"]

    return flush


@pytest.fixture(autouse=True)
def nothing_is_swallowed(caplog, request):
    yield
    if "caplog" not in request.node.function.__code__.co_varnames:
        assert not [r.message for r in caplog.get_records("call") if r.name == "sayso"]
