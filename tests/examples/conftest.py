"""Runs an example as its own process, against a loopback model and a loopback receiver."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.ports import is_listening, wait_until
from tests.support.requirements import ROOT


class ModelHandler(BaseHTTPRequestHandler):
    """Chat Completions. The nth request gets "Answer n.", streamed if it asks.

    While the server's `gate` is closed, a stream says "Thinking it over", and then only adds dots.
    A stream that `breaks` ends in an error, after the first word.
    """

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request["messages"])
        answer = f"Answer {len(self.server.requests)}."
        is_streamed = request.get("stream")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        if is_streamed:
            with suppress(OSError):  # the app may stop listening
                self.stream(answer, "stream_options" in request)
        else:
            message = {"role": "assistant", "content": answer}
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def stream(self, answer, has_usage):
        def send(piece):
            chunk = {"choices": [{"index": 0, "delta": {"content": piece}}]}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

        if not self.server.gate.is_set():
            send("Thinking it over")
            while not self.server.gate.wait(0.1):
                send(".")
            send(" ")
        send(answer[:7])
        if self.server.breaks:
            self.wfile.write(b'data: {"error": {"message": "Overloaded"}}\n\n')
            return
        send(answer[7:])
        if has_usage:
            usage = {"prompt_tokens": 812, "completion_tokens": 4}
            self.wfile.write(f"data: {json.dumps({'choices': [], 'usage': usage})}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), ModelHandler) as server:
        server.requests, server.gate, server.breaks = [], threading.Event(), False
        server.gate.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.gate.set()
        server.shutdown()


@pytest.fixture
def environment(model, receiver, tmp_path):
    return os.environ | {
        "OPENAI_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1",
        "OPENAI_API_KEY": "none",
        "OPENAI_MODEL": "mock",
        "SAYSO_DATABASE": str(tmp_path / "chats.db"),
        "SAYSO_ENDPOINT": receiver.url,
    }


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def serve(environment, page, tmp_path):
    """Starts an example that listens on `port`, and opens it in `page`."""
    processes = []
    log = tmp_path / "example.log"

    def start(port, *arguments, **variables):
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, *arguments],
                cwd=tmp_path,
                env=environment | variables,
                stdout=output,
                stderr=output,
            )
        processes.append(process)
        wait_until(lambda: is_listening(port) or process.poll() is not None, 120)
        assert process.poll() is None, log.read_text()
        page.set_default_timeout(60_000)
        page.goto(f"http://127.0.0.1:{port}")
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()
        assert "Traceback" not in log.read_text()


@pytest.fixture
def next_feedback(receiver):
    """Waits for the next feedback event to arrive. Gives its rating, or its type without one."""
    seen = []

    def wait():
        def unseen():
            return [r for r in receiver.records if r.type.startswith("feedback/")][len(seen) :]

        seen.append(wait_until(unseen)[0])
        return seen[-1].data.get("item", {}).get("rating", seen[-1].type)

    return wait
