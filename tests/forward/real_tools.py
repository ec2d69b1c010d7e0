"""Forwarding to a real Phoenix and a real MLflow, read back through their own APIs.

`make interop-tracing` runs this in a network namespace that has only loopback. With `SCREENSHOTS`
set to a folder, it saves what each tool shows in Chromium.
"""

import base64
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from sayso import Sayso, clock
from sayso.inbox import Inbox
from tests.forward.driving import ratings, traced_turn, turns
from tests.forward.stubs import Score, Span
from tests.inbox.sending import exchange, ingest, put
from tests.support.ports import free_port, is_listening, wait_until

pytestmark = pytest.mark.timeout(1200)

_SILENT = {
    "DO_NOT_TRACK": "true",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


@contextmanager
def running(command, folder, environment):
    with open(folder / "output.log", "ab") as log:
        options = {"cwd": folder, "env": environment, "stdout": log, "stderr": log}
        process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Tool:
    def __init__(self):
        self.port, self.project = free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def is_up(self):
        with suppress(httpx.TransportError):
            return self.http.get(self.health).is_success
        return False

    def get(self, path, **query):
        response = self.http.get(path, params=query)
        return {} if response.status_code == 404 else response.raise_for_status().json()


class Phoenix(Tool):
    kind, health = "phoenix", "/healthz"

    def command(self, folder):
        places = {"HOST": "127.0.0.1", "PORT": self.port, "GRPC_PORT": free_port()}
        settings = {f"PHOENIX_{k}": str(v) for k, v in (places | {"WORKING_DIR": folder}).items()}
        return [Path(os.environ["PHOENIX_VENV"]).absolute() / "bin/phoenix", "serve"], settings

    def spans(self):
        found = self.get(f"/v1/projects/{self.project}/spans", limit=1000).get("data", [])
        return [
            Span(
                *map(s["context"].get, ("trace_id", "span_id")),
                s["parent_id"],
                s["name"],
                s["attributes"],
            )
            for s in found
        ]

    def scores(self):
        if not (traces := {span.span_id: span.trace_id for span in self.spans()}):
            return []
        found = self.get(f"/v1/projects/{self.project}/span_annotations", span_ids=list(traces))
        return [
            Score(
                traces[one["span_id"]],
                one["span_id"],
                *map(one["result"].get, ("label", "explanation")),
                one["metadata"],
            )
            for one in found.get("data", [])
        ]

    def pages(self, score):
        project = self.get(f"/v1/projects/{self.project}")["data"]["id"]
        return f"/projects/{project}/spans", f"/redirects/spans/{score.span_id}"


class Mlflow(Tool):
    kind, health = "mlflow", "/health"

    def command(self, folder):
        program = Path(os.environ["MLFLOW_VENV"]).absolute() / "bin/mlflow"
        store = f"--backend-store-uri=sqlite:///{folder}/mlflow.db"
        return [
            program,
            "server",
            "--host=127.0.0.1",
            f"--port={self.port}",
            "--workers=1",
            store,
        ], {}

    def spans(self):
        spans = []
        for info in self._traces():
            trace = self.get(
                "/api/3.0/mlflow/traces/get", trace_id=info["trace_id"], allow_partial="true"
            )
            for one in trace.get("trace", {}).get("spans", []):
                texts = {a["key"]: a["value"].get("string_value") for a in one["attributes"]}
                ids = (_hex(one.get(key, "")) for key in ("trace_id", "span_id", "parent_span_id"))
                spans.append(Span(*ids, one["name"], texts))
        return spans

    def scores(self):
        labels = {True: "positive", False: "negative", "remark": "remark"}
        return [
            Score(
                info["trace_id"][3:],
                one["span_id"],
                labels[one["feedback"]["value"]],
                one.get("rationale"),
                one["metadata"],
            )
            for info in self._traces()
            for one in info.get("assessments", [])
        ]

    def pages(self, score):
        traces = f"/#/experiments/{self._experiment()}/traces"
        return traces, f"{traces}?selectedEvaluationId=tr-{score.trace_id}"

    def _experiment(self):
        found = self.get("/api/2.0/mlflow/experiments/get-by-name", experiment_name=self.project)
        return found.get("experiment", {}).get("experiment_id")

    def _traces(self):
        if not (experiment := self._experiment()):
            return []
        place = {"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": experiment}}
        found = self.http.post("/api/3.0/mlflow/traces/search", json={"locations": [place]})
        return found.raise_for_status().json().get("traces", [])


def _hex(written):
    return base64.b64decode(written).hex()


@pytest.fixture(scope="module", params=[Phoenix, Mlflow], ids=["phoenix", "mlflow"])
def server(request, tmp_path_factory):
    # Phoenix's gRPC port listens on every interface.
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run `make interop-tracing`."
    tool, folder = request.param(), tmp_path_factory.mktemp("tool")
    command, settings = tool.command(folder)
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)} | _SILENT | settings
    with running(command, folder, environment) as process:
        wait_until(lambda: process.poll() is not None or tool.is_up(), 900)
        assert process.poll() is None, (folder / "output.log").read_text()
        yield tool


@pytest.fixture
def tool(server):
    server.project = f"project {clock.now()}"
    return server


@pytest.fixture
def inbox(tmp_path, tool):
    with Inbox(tmp_path / "inbox.db") as opened:
        opened.forwarding.add("team", to=tool.kind, url=tool.url, project=tool.project)
        yield opened


@contextmanager
def serving(folder):
    port = free_port()
    command = [sys.executable, "-m", "sayso", "inbox", "serve", "--database=inbox.db"]
    with running([*command, f"--port={port}"], folder, os.environ):
        wait_until(lambda: is_listening(port), 120)
        yield f"http://127.0.0.1:{port}/v1/logs"


@pytest.fixture
def host(inbox, tmp_path):
    with serving(tmp_path) as endpoint, Sayso(tmp_path / "host.db", endpoint=endpoint) as sayso:
        yield sayso


def catch_up(inbox, host=None):
    assert host is None or host.flush(timeout=60)
    wait_until(lambda: not inbox.forwarding.list()[0].waiting, 120)
    assert inbox.forwarding.list()[0].last_error is None


def shows(read, tool, expected):
    """Phoenix stores a trace some time after it has answered."""
    with suppress(AssertionError):
        wait_until(lambda: read(tool) == expected, 60)
    assert read(tool) == expected


def test_arrival_edit_withdrawal_and_erasure(inbox, host, tool):
    session = host.sessions.create("chat 1/a")
    session.add_message("user", "Hello")
    session.add_message("assistant", "Hi.", model="some-model")
    session.add_message("user", "Capital of Australia?")
    answer = session.add_message("assistant", "Sydney.", model="some-model")
    item = session.feedback.put(answer.id, "negative", note="Wrong.", correction="Canberra.")
    other = host.sessions.create("other")
    other.feedback.put(other.add_message("assistant", "Private.").id, "positive", share="feedback")
    catch_up(inbox, host)
    conversation, alone = (
        [("Capital of Australia?", "Sydney."), ("Hello", "Hi.")],
        ("", "positive", ""),
    )
    shows(turns, tool, [("", ""), *conversation])
    assert ratings(tool) == [alone, ("Sydney.", "negative", "Wrong.")]
    assert "Canberra." in [score.details.get("correction") for score in tool.scores()]

    item = session.feedback.put(answer.id, "positive", if_version=item.version)
    second = session.feedback.put(answer.id, "negative", rater="bo")
    catch_up(inbox, host)
    assert ratings(tool) == [alone, ("Sydney.", "negative", ""), ("Sydney.", "positive", "")]

    session.feedback.delete(answer.id, if_version=item.version)
    session.feedback.delete(answer.id, if_version=second.version, rater="bo")
    session.feedback.record("Slow today.")
    catch_up(inbox, host)
    assert ratings(tool) == [alone, ("Sydney.", "remark", "Slow today.")]
    assert turns(tool) == [("", ""), *conversation]

    session.sharing.revoke()
    session.add_message("user", "Again")
    session.feedback.put(session.add_message("assistant", "Anew.").id, "negative")
    catch_up(inbox, host)
    assert turns(tool) == [("", ""), ("Again", "Anew.")]
    assert ratings(tool) == [alone, ("Anew.", "negative", "")]

    inbox.erase("chat 1/a")
    inbox.erase("other")
    catch_up(inbox)
    assert tool.spans() == []


def test_a_lost_ledger_repeats_nothing_and_still_erases(inbox, host, tool):
    ingest(inbox, *exchange("kept"), *exchange("erased", "walrus"))
    catch_up(inbox)
    assert len(tool.scores()) == 2
    inbox.forwarding.remove("team")
    inbox.erase("erased")
    inbox.forwarding.add("team", to=tool.kind, url=tool.url, project=tool.project)
    catch_up(inbox)
    assert (turns(tool), ratings(tool)) == ([("Why?", "Because.")], [("Because.", "negative", "")])


def test_an_erasure_reaches_a_renamed_experiment(inbox, tool, tmp_path):
    if tool.kind != "mlflow":
        pytest.skip("Phoenix deletes a trace by its id alone.")
    with serving(tmp_path):
        ingest(inbox, *exchange("kept"), *exchange("erased", "walrus"))
        catch_up(inbox)
    renamed = {"experiment_id": tool._experiment(), "new_name": f"{tool.project} renamed"}
    tool.http.post("/api/2.0/mlflow/experiments/update", json=renamed).raise_for_status()
    tool.project = renamed["new_name"]
    assert len(turns(tool)) == 2
    inbox.erase("erased")
    with serving(tmp_path):
        catch_up(inbox)
    assert turns(tool) == [("Why?", "Because.")]


def test_an_apps_own_spans_are_shown(inbox, host, tool, page):
    now = clock.now() - 60_000
    rating = put(8, 3, note="Three degrees is cold.", time=now)
    ingest(inbox, *traced_turn(start=now // 1000), rating)
    session = host.sessions.create("chat-7")
    session.add_message("system", "Be brief.")
    session.add_message("user", "Capital of Australia?")
    answer = session.add_message("assistant", "Sydney.", model="some-model")
    session.feedback.put(answer.id, "negative", note="It is Canberra.")
    catch_up(inbox, host)
    shows(lambda tool: len(tool.spans()), tool, 5)
    names = {span.span_id: span.name for span in tool.spans()}
    scores = {names[score.span_id]: score for score in tool.scores()}
    assert set(scores) == {"chat 2", "turn"}

    page.set_viewport_size({"width": 1600, "height": 900})
    listing, own = tool.pages(scores["chat 2"])
    for name, path, text in (
        ("list", listing, "Capital of Australia?"),
        ("spans", own, "chat 2"),
        ("turn", tool.pages(scores["turn"])[1], "Be brief."),
    ):
        page.goto("about:blank")
        page.goto(tool.url + path, timeout=180_000)
        try:
            page.get_by_text(text).first.wait_for(state="attached", timeout=90_000)
        finally:
            if folder := os.environ.get("SCREENSHOTS"):
                page.wait_for_timeout(5000)
                page.screenshot(path=f"{folder}/{tool.kind}-{name}.png")
