"""Runs `python -m sayso` in a fork of a process that has already imported the large libraries.

Importing them is most of a short command's time. Each command is still a process of its own, which
imports Sayso afresh and exits as usual.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

_LIBRARIES = (
    "httpx",
    "opentelemetry.proto.collector.logs.v1.logs_service_pb2",
    "pydantic_settings",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "typer",
)
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")
_STREAMS = ("stdin", "stdout", "stderr")


def _start_up_settings(environment):
    names = (name for name in environment if name.startswith(_READ_AT_START))
    return {name: environment[name] for name in names}


class Launcher:
    def __init__(self):
        self._settings = _start_up_settings(os.environ)
        self._process = None

    def run(self, arguments, *, input, env, cwd):
        """As `subprocess.run` does with captured UTF-8 output."""
        command = [sys.executable, "-m", "sayso", *arguments]
        if _start_up_settings(env) != self._settings:
            options = {"capture_output": True, "encoding": "utf-8"}
            return subprocess.run(command, input=input, env=env, cwd=cwd, **options)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "stdin").write_text(input, "utf-8")
            job = {"arguments": arguments, "env": env, "cwd": str(cwd), "streams": folder}
            status = self._run(job)
            output, errors = (Path(folder, name).read_text("utf-8") for name in _STREAMS[1:])
        return subprocess.CompletedProcess(command, status, output, errors)

    def close(self):
        if self._process:
            with self._process as process:
                os.killpg(process.pid, signal.SIGKILL)
            self._process = None

    def _run(self, job):
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        try:
            print(json.dumps(job), file=self._process.stdin, flush=True)
            return int(self._process.stdout.readline())
        except BaseException:  # such as a test's timeout: the next must not get this one's status
            self.close()
            raise


def _fork_for_each_job():
    """Returns only in a child, with its job."""
    with open(os.dup(0), encoding="utf-8") as jobs:
        for line in jobs:
            if not (child := os.fork()):
                return json.loads(line)
            os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


def _become(job):
    for number, name in enumerate(_STREAMS):
        with Path(job["streams"], name).open("wb" if number else "rb") as file:
            os.dup2(file.fileno(), number)
    os.environ.clear()
    os.environ.update(job["env"])
    os.chdir(job["cwd"])
    sys.path.insert(0, job["cwd"])
    sys.argv[1:] = job["arguments"]
    runpy.run_module("sayso", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    for library in _LIBRARIES:
        importlib.import_module(library)
    gc.freeze()
    _become(_fork_for_each_job())
