"""Proxy variables apply off this machine, and never stand in the way of loopback."""

import sys

import httpx
import pytest

from sayso.destinations.proxies import proxy_for
from tests.support.ports import free_port, wait_until

ELSEWHERE = "http://collector.invalid/v1/logs"  # only ever named to a proxy on loopback


@pytest.fixture
def database(tmp_path):
    return tmp_path / "chats.db"


@pytest.fixture(autouse=True)
def exceptions_that_httpx_cannot_read(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "fd00::/8,[::1]")


def test_a_proxy_carries_what_leaves_this_machine(open_sayso, receiver, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"127.0.0.1:{receiver.port}")
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{free_port()}")
    sayso = open_sayso(endpoint=ELSEWHERE)
    sayso.sessions.create().feedback.record("slow")
    assert sayso.flush(10)
    assert [request.path for request in receiver.requests] == [ELSEWHERE]


@pytest.mark.parametrize(("variable", "scheme"), [("ALL_PROXY", "socks5"), ("http_proxy", "http")])
def test_loopback_never_goes_through_a_proxy(open_sayso, receiver, monkeypatch, variable, scheme):
    monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{free_port()}")
    sayso = open_sayso()
    sayso.sessions.create().feedback.record("slow")
    assert sayso.flush(10)
    assert [request.path for request in receiver.requests] == ["/v1/logs"]


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [("socks5", "socksio"), ("gopher", "a valid URL"), ("http", "gave no connection")],
)
def test_a_proxy_that_cannot_be_used_is_named(open_sayso, monkeypatch, scheme, cause):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@127.0.0.1:{free_port()}")
    sayso = open_sayso(endpoint=ELSEWHERE, background=True)
    sayso.sessions.create().feedback.record("slow")
    wait_until(lambda: sayso.status().waiting[0].state == "retrying")
    [waiting] = sayso.status().waiting
    assert "ALL_PROXY" in waiting.reason
    assert cause in waiting.reason
    assert "NO_PROXY" in waiting.remedy
    assert "hunter2" not in repr(waiting)


@pytest.mark.parametrize(
    ("exceptions", "host", "is_direct"),
    [
        ("", "localhost", True),
        ("", "[::1]:4318", True),
        ("", "127.0.0.2", True),
        ("", "localhost.example.com", False),
        ("*", "example.com", True),
        ("other.org, .Example.com", "inbox.example.com", True),
        ("*.example.com", "inbox.example.com", True),
        ("example.com", "badexample.com", False),
        ("example.com:4318", "example.com:4318", True),
        ("example.com:4318", "example.com", False),
        ("https://example.com", "example.com", True),
        ("192.0.2.0/24", "192.0.2.7", True),
        ("192.0.2.0/24", "198.51.100.7", False),
        ("2001:db8::/32,[::1]", "[2001:db8::7]", True),
        ("[2001:db8::7]:4318", "[2001:db8::7]:4318", True),
    ],
)
def test_no_proxy_is_read_as_people_write_it(monkeypatch, exceptions, host, is_direct):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:3128")
    monkeypatch.setenv("NO_PROXY", exceptions)
    assert (proxy_for(httpx.URL(f"https://{host}/v1/logs")) is None) == is_direct
