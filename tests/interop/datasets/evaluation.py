"""The `eval` format in Pydantic Evals, against a stub model on loopback."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from fastapi import FastAPI, Request

from sayso.web.serving import serve_in_thread
from tests.interop.datasets.chats import CHATS, OSLO, WITH_TOOLS, calls, exported, filled_inbox

EXAMPLE = Path(__file__).parents[3] / "examples" / "run_evals.py"


def evaluate(cases, reply_to):
    """The exit status, the ids that failed, and the requests that the model got."""
    model, requests = FastAPI(), []

    @model.post("/v1/chat/completions")
    async def complete(request: Request):
        requests.append(body := await request.json())
        choice = {"index": 0, "finish_reason": "stop", "message": reply_to(body)}
        return {"id": "c", "object": "chat.completion", "created": 0, "choices": [choice]}

    # Pydantic Evals sends nothing anywhere unless Logfire is installed and configured.
    environment = {k: v for k, v in os.environ.items() if not k.upper().endswith("_PROXY")}
    environment |= {"LOGFIRE_SEND_TO_LOGFIRE": "false", "OTEL_SDK_DISABLED": "true"}
    with serve_in_thread(model) as url:
        environment |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "-", "OPENAI_MODEL": "m"}
        command = [sys.executable, EXAMPLE, cases]
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, set(re.findall(r"FAILED (\w+)", done.stdout)), requests


def test_a_fixed_model_passes_and_one_that_falls_back_fails_by_id(tmp_path):
    fixed = {"role": "assistant", "content": "That is BETTER."}
    with filled_inbox(tmp_path) as (inbox, names):
        cases = exported(inbox, "eval", tmp_path)

    status, failed, requests = evaluate(cases, lambda body: fixed)
    assert (status, failed, len(requests)) == (0, set(), len(CHATS))
    assert sum("tools" in body for body in requests) == len(WITH_TOOLS)

    def falls_back(body):
        if "tools" in body and len(body["messages"]) == 1:
            return calls(OSLO)
        return fixed | {"content": "ANSWER"} if "WELCOME" in json.dumps(body) else fixed

    status, failed, _ = evaluate(cases, falls_back)
    assert (status, {names[name] for name in failed}) == (1, {"a rated call", "a greeting"})
