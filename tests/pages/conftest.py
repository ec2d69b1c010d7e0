from contextlib import ExitStack

import httpx
import pytest

from sayso import Sayso
from sayso.inbox import create_app
from sayso.web.login import login_link
from sayso.web.serving import new_app, serve_in_thread
from tests.inbox.sending import post

TOKEN = "reviewer-token"


@pytest.fixture
def url(inbox):
    """Mounted under a prefix, so that every test also shows that links keep to it."""
    outer = new_app()
    outer.mount("/team/inbox", create_app(inbox, token=TOKEN))
    with serve_in_thread(outer) as base:
        yield f"{base}/team/inbox"


@pytest.fixture
def stranger(url):
    with httpx.Client(base_url=url, timeout=60, verify=False) as client:
        yield client


@pytest.fixture
def client(url):
    """Logged in, as a browser would be."""
    with httpx.Client(base_url=url, timeout=60, verify=False) as client:
        client.get(login_link(url, TOKEN))
        yield client


@pytest.fixture
def reviewer(page, url):
    page.goto(login_link(url, TOKEN))
    return page


@pytest.fixture
def log_in(inbox, url):
    """Adds a reviewer, and returns a client that has their cookie, and their token as `token`."""
    with ExitStack() as stack:

        def add(name, role="reviewer"):
            client = stack.enter_context(httpx.Client(base_url=url, timeout=60, verify=False))
            client.token = inbox.reviewers.add(name, role=role)
            assert client.get(login_link(url, client.token)).status_code == 303
            return client

        yield add


@pytest.fixture
def send(stranger):
    def send_records(*records, **options):
        answer = post(stranger, records, **options)
        assert (answer.status_code, answer.content) == (200, b"{}"), answer.text

    return send_records


@pytest.fixture
def host(url, tmp_path):
    with Sayso(tmp_path / "host.db", endpoint=f"{url}/v1/logs", background=False) as opened:
        yield opened
