import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from sayso import SaysoError
from sayso.cli import app
from sayso.redaction.people import store

WEIGHTS = store.WEIGHTS.name


@pytest.fixture
def hub(model_files, monkeypatch):
    """A mirror on loopback. Like Hugging Face, it redirects to where the file is."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            place, _, name = self.path.rpartition("/")
            if place != "/files":
                server.asked.append((self.path, self.headers.get("Authorization")))
                self.send_response(302)
                self.send_header("Location", f"/files/{name}")
            else:
                self.send_response(200 if name in server.files else 404)
            self.end_headers()
            self.wfile.write(server.files.get(name, b"") if place == "/files" else b"")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = dict(model_files), []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def fetch():
    return CliRunner().invoke(app, ["people", "fetch"], catch_exceptions=False)


def test_only_the_command_downloads_and_only_once(folder, hub, open_sayso, deliver, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "not-for-sayso")
    with pytest.raises(SaysoError, match="Run: sayso people fetch") as refusal:
        open_sayso(redact=["default", "people"])
    assert refusal.value.code == "invalid-settings"
    assert hub.asked == []

    assert str(folder) in fetch().output
    assert fetch().exit_code == 0
    assert deliver({"text": "Ask Maria"}, redact=["people"]) == [{"text": "Ask [REDACTED:name]"}]
    pinned = f"/{store.REPOSITORY}/resolve/{store.REVISION}"
    assert hub.asked == [(f"{pinned}/{name}", None) for name in hub.files]


@pytest.mark.usefixtures("stand_in")
def test_a_damaged_file_is_refused_and_fetched_again(folder, hub, open_sayso):
    (folder / WEIGHTS).write_bytes(hub.files[WEIGHTS][:-1] + b"\1")

    with pytest.raises(SaysoError, match="missing or damaged"):
        open_sayso(redact=["people"])
    fetch()

    assert len(hub.asked) == 1
    assert (folder / WEIGHTS).read_bytes() == hub.files[WEIGHTS]


@pytest.mark.parametrize(
    ("served", "reason"), [(None, "answered 404"), (b"<html>", "pinned checksum")]
)
def test_a_failed_download_leaves_no_part_behind(folder, hub, served, reason):
    del hub.files[WEIGHTS]
    if served:
        hub.files[WEIGHTS] = served

    with pytest.raises(SaysoError, match=reason):
        fetch()

    assert [path.name for path in folder.iterdir()] == [store.VOCABULARY.name]


def test_a_folder_that_cannot_be_made_is_named(hub, cli, tmp_path):
    (tmp_path / "file").touch()

    result = cli("people", "fetch", status=1, env={"SAYSO_PEOPLE_MODEL": "file/model"})

    assert "cannot be written" in result.stderr


def test_naming_it_without_the_extra_says_what_to_install(open_sayso, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)

    with pytest.raises(SaysoError, match=r"\[people\].*sayso people fetch") as refusal:
        open_sayso(redact=["default", "people"])

    assert refusal.value.code == "invalid-settings"


def test_a_tokenizer_that_it_cannot_use_is_refused_at_the_start(open_sayso, monkeypatch, tmp_path):
    package = tmp_path / "site" / "tokenizers-1.0.1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: tokenizers\nVersion: 1.0.1\n")
    monkeypatch.syspath_prepend(package.parent)

    with pytest.raises(SaysoError, match="tokenizers<1") as refusal:
        open_sayso(redact=["default", "people"])

    assert refusal.value.code == "invalid-settings"


def test_other_programs_import_none_of_it():
    script = "import sys, sayso.cli; sayso.Sayso(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert "sayso.redaction" in modules
    assert not {"numpy", "tokenizers", "sayso.redaction.people"} & set(modules)
