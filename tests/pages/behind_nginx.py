"""The manual's nginx configuration, on loopback. Run it with `make interop-nginx`."""

import os
import re
import secrets
import shutil
import ssl
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from sayso import Sayso
from tests.inbox.sending import exchange, post
from tests.inbox.test_commands import serving
from tests.pages.driving import click, on_sqlite_only
from tests.support.ports import free_port, is_listening, wait_until
from tests.support.requirements import ROOT, missing

pytestmark = on_sqlite_only
OWNERS = secrets.token_hex(24)


def configuration(folder, port, upstream):
    """The manual's block, with nothing changed but its ports and the certificate's folder."""
    manual = (ROOT / "docs" / "deployment.md").read_text("utf-8")
    [server] = re.findall(r"^```nginx\n(.*?)^```$", manual, re.DOTALL | re.MULTILINE)
    changes = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl": folder,
        ":4318": f":{upstream}",
    }
    for theirs, ours in changes.items():
        assert theirs in server
        server = server.replace(theirs, str(ours))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};\n" for kind in kinds)
    # Started by root, nginx looks for a group "nobody", which Debian lacks.
    user = "user root;" if os.geteuid() == 0 else ""
    return (
        f"{user} daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log {folder}/access.log;\n{temporary}{server}}}"
    )


@pytest.fixture
def url(inbox, database, tmp_path, monkeypatch):
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not (nginx and shutil.which("openssl")):
        missing("nginx or openssl is not installed")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout feedback.key -out feedback.pem"
    certify += " -days 1 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "feedback.pem"))
    monkeypatch.setenv("SAYSO_INBOX_TOKEN", OWNERS)
    with serving("--database", database, "--workers", "2") as (direct, _, _):
        assert direct.get("/healthz").is_success
        port, file = free_port(), tmp_path / "nginx.conf"
        file.write_text(configuration(tmp_path, port, direct.base_url.port))
        with subprocess.Popen([nginx, "-e", tmp_path / "error.log", "-c", file]) as proxy:
            try:
                wait_until(lambda: proxy.poll() is not None or is_listening(port))
                assert proxy.poll() is None, (tmp_path / "error.log").read_text()
                yield f"https://127.0.0.1:{port}"
            finally:
                proxy.terminate()


@pytest.fixture
def stranger(url, tmp_path):
    trust = ssl.create_default_context(cafile=tmp_path / "feedback.pem")
    with httpx.Client(base_url=url, verify=trust, timeout=60) as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_rating_is_sent_reviewed_exported_and_revoked(url, inbox, stranger, browser, tmp_path):
    assert post(stranger, exchange("keyless")).status_code == 401  # it does not pass for local
    key, anns = inbox.keys.create("shop"), inbox.reviewers.add("Ann")
    with Sayso(tmp_path / "host.db", endpoint=f"{url}/v1/logs", headers=bearer(key)) as host:
        session = host.sessions.create("s")
        session.add_message("user", "Capital of Australia?")
        large = " ".join(str(secrets.randbelow(10**6)) + "w" for _ in range(500_000))
        session.append("app/context", {"text": large})  # over nginx's default limit, even zipped
        answer = session.add_message("assistant", "Sydney.")
        session.feedback.put(answer.id, "negative", note="Wrong city")
        assert host.flush(120)

        with browser.new_context(ignore_https_errors=True) as context:
            page = context.new_page()
            page.goto(f"{url}/?state=open")
            page.get_by_label("Token").fill(anns)
            click(page, "button", "Log in")
            [cookie] = context.cookies()
            assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
            click(page, "link", "Wrong city")
            page.get_by_label("Comment for your team").fill("Fixed")
            click(page, "button", "Resolve")
            expect(page.get_by_role("status")).to_have_text("Saved")

            [item] = stranger.get("/api/feedback", headers=bearer(anns)).json()["items"]
            assert (item["state"], item["stateBy"], item["complete"]) == ("resolved", "Ann", True)
            path, change = f"/api/feedback/{item['id']}", {"betterAnswer": "Canberra."}
            assert stranger.patch(path, json=change, headers=bearer(anns)).is_success
            assert stranger.get("/export/jsonl", headers=bearer(anns)).status_code == 403
            assert "Wrong city" in stranger.get("/export/jsonl", headers=bearer(OWNERS)).text

            inbox.reviewers.remove("Ann")
            assert {page.reload().status for _ in range(6)} == {401}

        session.sharing.revoke()
        assert host.flush(120)
    changes = stranger.get("/api/changes", headers=bearer(OWNERS)).json()["items"]
    assert (changes[0]["kind"], changes[-1]["kind"]) == ("arrived", "erased")
    assert (tmp_path / "access.log").read_text() == ""


def test_a_guesser_who_shares_the_proxys_address_locks_nobody_out(inbox, stranger):
    anns = inbox.reviewers.add("Ann")
    assert stranger.get("/metrics").status_code == 401
    guessed = [stranger.get("/api/feedback", headers=bearer(n)).status_code for n in range(60)]
    assert set(guessed) == {401, 429}
    for token in (anns, OWNERS):
        assert stranger.get("/api/feedback", headers=bearer(token)).status_code == 200
        assert stranger.post("/login", data={"token": token}).status_code == 303
        stranger.cookies.clear()
