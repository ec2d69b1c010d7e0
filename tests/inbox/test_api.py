"""After a deliberate change to the API, run this file with UPDATE_SNAPSHOTS=1."""

import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
import schemathesis
from fastapi import FastAPI
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks
from typer.testing import CliRunner

from sayso import cli
from sayso.inbox import Change, Feedback, Filters, create_app, filters
from sayso.inbox.api import shapes
from sayso.web.serving import serve_in_thread
from tests.inbox.sending import NOON, exchange, facts, ingest, message, put
from tests.support.requirements import ROOT, missing
from tests.support.snapshots import assert_matches
from tests.test_docs import script

OWNER = {"Authorization": "Bearer reviewer-token"}
sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


@pytest.fixture
def keys(inbox):
    for number, name in enumerate("abc"):
        stated = facts(app={"name": "app", "version": str(number)}, metadata={"arm": name})
        ingest(inbox, *exchange(name, note=f"note{name}", time=NOON + number, extra=stated))
    return {item.session_id: item.id for item in inbox.feedback()}


@pytest.fixture
def ann(client, inbox):
    client.headers["Authorization"] = f"Bearer {inbox.reviewers.add('ann')}"
    return client


def listed(client, query):
    items = client.get(f"/api/feedback?{query}").raise_for_status().json()["items"]
    return "".join(item["sessionId"] for item in items)


def refusal(response):
    assert response.headers["content-type"] == "application/problem+json"
    return response.status_code, response.json()["code"]


def test_feedback_is_listed_read_reviewed_and_followed(ann, inbox, keys):
    page = ann.get("/api/feedback?limit=2").json()
    assert [item["excerpt"] for item in page["items"]] == ["Because."] * 2
    rest = ann.get("/api/feedback", params={"after": page["next"]}).json()
    assert ([item["id"] for item in rest["items"]], list(rest)) == ([keys["a"]], ["items"])
    place = ann.get("/api/changes?after=").json()["next"]

    one = f"/api/feedback/{keys['a']}"
    work = {"state": "resolved", "assignee": "ann", "labels": ["<b>"], "betterAnswer": "B\0"}
    assert ann.patch(one, json=work | {"comment": "Seen.", "ifSeq": 2}).status_code == 200
    ann.patch(one, json={"addLabels": ["x"], "comment": "Too."}, headers=OWNER)
    item = ann.get(one).json()
    assert item.items() >= (work | {"labels": ["<b>", "x"], "stateBy": "ann"}).items()
    assert [(c["by"], c["text"]) for c in item["comments"]] == [("ann", "Seen."), ("owner", "Too.")]
    assert [entry["text"] for entry in item["conversation"]["messages"]] == ["Why?", "Because."]
    window = ann.get(one, params={"limit": 1}).json()["conversation"]
    earlier = ann.get(one, params={"before": window["earlier"]}).json()["conversation"]
    assert [entry["seq"] for entry in earlier["messages"] + window["messages"]] == [0, 1]

    stale = ann.patch(one, json={"betterAnswer": "C", "ifBetterAnswerVersion": 0})
    assert refusal(stale) == (409, "version-conflict")
    assert stale.json()["current"]["betterAnswer"] == "B\0"
    cleared = ann.patch(one, json={"assignee": None, "betterAnswer": "", "labels": None}).json()
    assert cleared["labels"] == []
    assert (cleared["state"], cleared.keys() & {"assignee", "betterAnswer"}) == ("resolved", set())

    inbox.erase("a")
    feed = ann.get("/api/changes", params={"after": place}).json()
    assert [change["kind"] for change in feed["items"]] == ["reviewed"] * 3 + ["erased"] * 2
    end = {"items": [], "next": feed["next"]}
    assert ann.get("/api/changes", params={"after": feed["next"]}).json() == end
    assert refusal(ann.get(one)) == refusal(ann.patch(one, json={})) == (404, "target-not-found")


def test_every_door_reads_the_same_filters_and_refuses_an_unknown_one(ann, inbox, keys, database):
    fields = {field.name for field in dataclasses.fields(Filters)}
    assert {one.name for one in filters.FILTERS} ^ fields == {"mine", "metadata"}
    inbox.review(keys["b"], assignee="ann", labels=["tone"], state="resolved", better_answer="B")
    stated = facts(app={"name": "app", "version": "1"}, metadata={"arm": "b"})
    ingest(inbox, put(3, 1, session="b", note="noteb, edited", time=NOON + 1, extra=stated))
    for query in (
        *("version=1", "app_version=1", "appVersion=1", "q=noteb", "search=noteb", "label=tone"),
        *("meta.arm=b", "meta=arm=b", "assignee=ann", "unassigned=false", "reviewed=1"),
        *("changedSinceState=true", "changed_since_state=1"),
        "state=Resolved&rating=down&model=&since=2023/11/15",
    ):
        assert listed(ann, query) == "b"
        assert ann.get(f"/export/jsonl?{query}", headers=OWNER).json()["sessionId"] == "b"
        assert [key in ann.get(f"/?{query}").text for key in keys.values()] == [False, True, False]
    assert (listed(ann, "mine=true"), listed(ann, "unassigned=true")) == ("b", "ca")

    for path in ("/api/feedback", "/export/jsonl", "/export"):
        response = ann.get(f"{path}?app_verison=9", headers=OWNER)
        assert response.is_client_error
        assert "app_verison" in response.text
        assert "app, appVersion, state" in response.text
    for query in ("label=a&label=b", "mine=1&assignee=bob", "reviewed=maybe", "after=1", "limit=0"):
        assert refusal(ann.get(f"/api/feedback?{query}")) == (422, "invalid-input")
    assert refusal(ann.get("/api/changes?since=1")) == (422, "invalid-input")

    def run(*arguments):
        result = CliRunner().invoke(cli.app, ["inbox", *arguments, "--database", database])
        return result.exit_code, result.stdout

    assert json.loads(run("queue", "--assigned", "--label=tone", "--json")[1])["id"] == keys["b"]
    assert json.loads(run("queue", "--changed-since-state", "--json")[1])["changedSinceState"]
    assert run("review", "--not-reviewed", "--assign=ann") == (0, "Changed 2.\n")
    assert run("review", keys["a"], "--comment=Seen.", "--by=ann") == (0, "Changed 1.\n")
    for unclear in ([], ["typo"], [keys["a"], "--all"], ["--label=", "--state=open"]):
        assert run("review", *unclear, "--set-state=ignored")[0] == 2
    assert (listed(ann, "mine=true"), listed(ann, "state=ignored")) == ("cba", "")


def test_a_retry_with_the_same_key_is_saved_once_and_undoes_nothing(ann, inbox, keys):
    one = f"/api/feedback/{keys['a']}"
    change = {"state": "resolved", "comment": "Seen.", "idempotencyKey": "k"}
    with ThreadPoolExecutor(3) as pool:
        answers = pool.map(lambda _: ann.patch(one, json=change | {"ifSeq": 2}), range(3))
        assert [answer.json()["commentCount"] for answer in answers] == [1] * 3
    inbox.review(keys["a"], by="bob", state="ignored")
    ingest(inbox, put(3, 1, session="a", note="Edited."))
    late = ann.patch(one, json=change | {"ifSeq": 2}).json()
    assert (late["state"], late["changedSinceState"], late["commentCount"]) == ("ignored", True, 1)
    assert refusal(ann.patch(one, json=change | {"comment": "Other."})) == (422, "invalid-input")

    for changed in (2, 0):
        assert ann.patch("/api/feedback", json=change | {"all": True}).json()["changed"] == changed
    assert ann.patch(one, json=change, headers=OWNER).json()["commentCount"] == 2
    assert ann.patch(one, json=change | {"idempotencyKey": "l"}).json()["commentCount"] == 3


def test_a_bulk_change_must_say_what_it_is_for(ann, keys):
    def change(query, **body):
        return ann.patch(f"/api/feedback?{query}", json={"addLabels": ["x"]} | body)

    for unclear in (
        change(""),
        change("lable=y"),
        change("label=&state=open"),
        change("state=open", ids=[keys["a"]]),
        change("state=open", betterAnswer="For all?"),
    ):
        assert refusal(unclear) == (422, "invalid-input")
    assert change("", ids=[]).json() == {"changed": 0}
    assert change("", ids=[keys["a"]]).json() == change("q=noteb").json() == {"changed": 1}
    assert listed(ann, "label=x") == "ba"
    assert change("", all=True).json() == {"changed": 1}


@sqlite_only
def test_a_refusal_is_a_problem_document_also_under_a_prefix(inbox, keys):
    outer, one = FastAPI(), f"api/feedback/{keys['a']}"
    outer.mount("/inbox", create_app(inbox, token="reviewer-token"))
    with serve_in_thread(outer) as url, httpx.Client(base_url=f"{url}/inbox/") as client:
        document = client.get("openapi.json").json()
        assert document["servers"] == [{"url": "/inbox"}]
        ingest_key = {"Authorization": f"Bearer {inbox.keys.create('app')}"}
        for path, operations in document["paths"].items():
            for method in operations:
                response = client.request(method, path[1:], content=b"{", headers=ingest_key)
                assert refusal(response) == (401, "unauthorized")
        client.headers.update(OWNER)
        assert refusal(client.get("api/nothing")) == (404, "not-found")
        assert refusal(client.delete(one)) == (405, "method-not-allowed")
        assert refusal(client.patch(one, json={"comment": "x" * 2**20})) == (413, "body-too-large")
        for body in ('{"coment": "a"}', '{"comment": "\\ud800"}', '{"assignee": 1}', "[" * 9999):
            response = client.patch(one, content=body, headers={"Content-Type": "application/json"})
            assert refusal(response) == (422, "invalid-input")
    assert inbox.get(keys["a"]).comment_count == 0


@sqlite_only
def test_the_document_is_as_it_was_released_and_has_every_field(inbox):
    document = create_app(inbox).openapi()
    del document["info"]["version"]
    text = json.dumps(document, indent=1, sort_keys=True) + "\n"
    assert_matches(Path(__file__).with_name("openapi.json"), text)
    for shape, value in ((shapes.Feedback, Feedback), (shapes.Change, Change)):
        assert set(shape.model_fields) == {field.name for field in dataclasses.fields(value)}


def test_generated_requests_get_no_5xx_and_answers_that_fit_the_document(client, inbox, keys):
    ingest(inbox, message(4, "assistant", "After a gap.", session="a"), put(5, 4, session="a"))
    inbox.review(keys["a"], by="ann", labels=["x"], comment="Seen.", better_answer="Better.")
    schema = schemathesis.openapi.from_url(str(client.base_url.join("/openapi.json")), timeout=120)
    checks.load_all_checks()
    conformance = ("status_code", "content_type", "response_schema")
    wanted = checks.CHECKS.get_by_names(
        ["not_a_server_error", *(f"{name}_conformance" for name in conformance)]
    )
    succeeded = set()

    def try_out(operation):
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

        @settings(max_examples=int(os.environ.get("API_EXAMPLES", 15)))
        @given(cases, st.sampled_from([True, True, False]))
        def check(case, is_aimed):
            if is_aimed and case.path_parameters:
                case.path_parameters = {"id": keys["a"]}
            elif is_aimed and operation.method.upper() == "PATCH":
                case.query = {"label": "x"}
            if case.call_and_validate(headers=OWNER, checks=wanted).status_code < 300:
                succeeded.add(operation.label)

        check()

    for result in schema.get_all_operations():
        try_out(result.ok())
    assert len(succeeded) == 5


@sqlite_only
def test_the_manuals_examples_run(client, inbox, database):
    if not shutil.which("curl"):
        missing("curl is not installed")
    ingest(inbox, *exchange("weather", note="wrong city"))
    [item] = inbox.feedback()
    manual = ROOT / "docs" / "inbox-api.md"
    text = manual.read_text("utf-8").replace("http://127.0.0.1:4318", str(client.base_url))
    commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", text, re.MULTILINE)
    given = {"ID": item.id, "SAYSO_INBOX_TOKEN": "reviewer-token", "SAYSO_INBOX_DATABASE": database}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    lines = "\n".join(commands).replace("curl ", "curl --fail --noproxy '*' ")
    subprocess.run(["bash", "-ec", lines], env=os.environ | given | {"PATH": path}, check=True)
    exec(script(manual, "python").replace('"inbox.db"', repr(database)), {})
    item = inbox.get(item.id)
    assert (item.assignee, item.better_answer) == ("owner", "Canberra.")
    assert [comment.by for comment in inbox.comments(item.id)] == ["owner", "triage-bot"]
