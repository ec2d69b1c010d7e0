"""The main job, from an install outside the checkout that has none of the extras."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.ports import free_port, is_listening, wait_until
from tests.support.requirements import ROOT


def run(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@pytest.fixture(params=["wheel", "git"])
def package(request, tmp_path):
    project = tmp_path / "project"
    shutil.copytree(ROOT / "src", project / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)
    if request.param == "wheel":
        run(sys.executable, "-m", "build", project)
        return next(project.glob("dist/*.whl"))
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run("git", *author, *command, cwd=project)
    return f"git+{project.as_uri()}"


@pytest.mark.timeout(1200)
def test_the_main_job(programs, package, tmp_path):
    run(programs / "pip", "uninstall", "--yes", "sayso")
    run(programs / "pip", "install", "--constraint", ROOT / "constraints.txt", package)
    port = free_port()
    environment = os.environ | {"SAYSO_ENDPOINT": f"http://127.0.0.1:{port}/v1/logs"}
    place = {"cwd": tmp_path, "env": environment}

    def sayso(*arguments):
        return run(programs / "sayso", *arguments, stdin=subprocess.DEVNULL, **place)

    inbox = subprocess.Popen([programs / "sayso", "inbox", "serve", "--port", str(port)], **place)
    try:
        wait_until(lambda: is_listening(port), 120)
        session = json.loads(sayso("import", ROOT / "examples/weather.json", "--json"))["sessionId"]
        assert sayso("inbox", "list", "--json") == ""
        assert "Sent to" in sayso("rate", session, "down", "--note", "wrong city")
        assert json.loads(sayso("inbox", "list", "--json"))["complete"]
        shown = sayso("inbox", "show", session)
    finally:
        inbox.terminate()
        inbox.wait()
    for text in ("wrong city", "get_weather", "Portland, Oregon is clear", "[REDACTED:email]"):
        assert text in shown
    sayso("demo")
