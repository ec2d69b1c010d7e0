"""The spans behind an answer, in the review pages."""

import json
import re

import pytest
from playwright.sync_api import expect

from sayso.inbox.api import shapes
from tests.inbox.sending import NOON, bare, message, put, span
from tests.web.browsing import assert_accessible, watch

pytestmark = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)
MARKUP = '"><img src=x onerror=alert(1)>'
EXCHANGE = [message(0, "user", "Do I need a coat?"), message(1, "assistant", "No.")]


def tokens(read, written):
    return {"gen_ai.usage.input_tokens": read, "gen_ai.usage.output_tokens": written}


def agent_run():
    failure = {"code": "error", "message": "TimeoutError: no answer from [REDACTED:ip]"}
    thrown = {"name": "exception", "timeNanos": (NOON + 1400) * 10**6, "attributes": {"a": [1]}}
    other_names = {"llm.token_count.prompt": 1200, "llm.token_count.completion": 45}
    return [
        *EXCHANGE,
        span(2, "chat small", parent=6, ms=(0, 400), attributes=tokens(800, 20), inputs=[0, 0]),
        span(3, "GET /forecast", parent=4, ms=(450, 1400), status=failure, events=[thrown]),
        span(4, "execute_tool forecast", parent=6, ms=(400, 1400), keptHome=["input.value"]),
        span(5, "chat large", parent=6, ms=(1500, 2000), attributes=other_names, outputs=["m1"]),
        span(6, "invoke_agent travel", ms=(0, 2000), attributes=tokens(2000, 65)),
        put(7, 1),
    ]


def odd_spans():
    odd = {"gen_ai.usage.input_tokens": "many", "llm.token_count.completion": True, MARKUP: MARKUP}
    said = {"status": {"code": "error", "message": MARKUP}, "scope": MARKUP, "keptHome": [MARKUP]}
    events = [{"name": MARKUP, "timeNanos": 0, "attributes": {"deep": [[{}]], "none": None}}]
    return [
        *EXCHANGE,
        span(2, MARKUP, parent=3, outputs=["m1"], attributes=odd, events=events, **said),
        span(3, "in a cycle", parent=2, ms=(1, 5)),
        span(4, "its own parent", parent=4, ms=(2, 1)),
        span(5, "w" * 5000, parent=99, ms=(5, 10), attributes={"k" * 5000: "v" * 50_000}),
        span(6, "from 1970", ms=(3, 4), startNanos=0),
        span(7, 7, ms=(4, 5), endNanos=2**63 - 1, attributes=[], events=7, status="?", kind=[]),
        put(8, 1),
    ]


def test_a_reviewer_reads_the_trace_beside_the_answer_by_keyboard(send, reviewer, inbox, url):
    send(*agent_run())
    page, seen = reviewer, watch(reviewer)
    page.goto(f"{url}/feedback/{next(inbox.feedback()).id}")
    waterfall = page.locator(".rated .waterfall")
    expect(waterfall.locator("> summary")).to_have_text(
        "Trace 5 spans 2 s Tokens: 2,000 in, 65 out 1 error"
    )
    rows = waterfall.locator("li summary")
    expect(rows).to_have_text(
        [
            "Level 1: invoke_agent travel Tokens: 2,000 in, 65 out 2 s",
            "Level 2: chat small Tokens: 800 in, 20 out 400 ms",
            "Level 2: execute_tool forecast Part kept home 1 s",
            "Level 3: GET /forecast Error 950 ms",
            "Level 2: chat large This answer Tokens: 1,200 in, 45 out 500 ms",
        ]
    )
    whole, last = (rows.nth(n).locator("rect").last.bounding_box() for n in (0, 4))
    assert (last["x"] - whole["x"]) / whole["width"] == pytest.approx(0.75, abs=0.01)
    assert last["width"] / whole["width"] == pytest.approx(0.25, abs=0.01)
    indents = [rows.nth(n).locator(".name").bounding_box()["x"] for n in range(5)]
    assert indents[0] < indents[1] == indents[2] == indents[4] < indents[3]

    rows.nth(2).focus()
    for key in ("Enter", "Tab", "Space"):
        page.keyboard.press(key)
    for words in ("Kept home by the sender: input.value", "TimeoutError: no", "at +1.4 s"):
        expect(waterfall.get_by_text(words)).to_be_visible()
    assert_accessible(page)
    assert seen == []


def test_odd_spans_are_each_drawn_once_and_stay_text(send, reviewer, inbox, url):
    send(*odd_spans())
    page, seen = reviewer, watch(reviewer)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{url}/feedback/{next(inbox.feedback()).id}")
    waterfall = page.locator(".waterfall")
    expect(waterfall.locator("> summary")).to_have_text("Trace 6 spans 10 ms 1 error")
    expect(waterfall.locator(".name")).to_have_text(
        ["from 1970", "(no name)", "w" * 200 + "…", MARKUP, "in a cycle", "its own parent"]
    )
    expect(waterfall.get_by_text("Its times are far from the rest")).to_have_count(2)
    expect(waterfall.get_by_text("Parent not here")).to_have_count(3)
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    expect(waterfall.get_by_text("46,000 more characters, not shown")).to_be_visible()
    expect(waterfall.locator("img")).to_have_count(0)
    assert page.locator(".conversation").evaluate("(pane) => pane.scrollWidth <= pane.clientWidth")
    assert seen == []


def test_thousands_of_spans_make_a_bounded_page_that_keeps_the_errors(send, client, inbox):
    wide = {f"key {n}": "value " * 10 for n in range(30)}
    chain = [span(n, "step", parent=n - 1, attributes=wide) for n in range(4, 2500)]
    failed = span(3, "failed", parent=2, ms=(9, 10), status={"code": "error"})
    send(*EXCHANGE, span(2, "chat", outputs=["m1"]), failed, *chain, put(2500, 1))
    html = client.get(f"/feedback/{next(inbox.feedback()).id}").text
    assert len(html) < 1_500_000
    assert len(re.findall('<li class="depth', html)) == 300
    for words in ("2,498 spans", "This answer", ">failed<", "2,198 more spans not drawn"):
        assert words in html


def test_other_answers_traces_and_one_that_gave_no_answer_are_folded_in_place(send, client, inbox):
    failed = span(9, "chat that failed", trace=2, status={"code": "error"})
    send(*agent_run(), message(8, "user", "And tomorrow?"), failed, bare(10, "record", {}))
    rating, remark = sorted(inbox.feedback(), key=lambda item: item.seq)
    for path, opened in ((f"/feedback/{rating.id}", 1), (f"/feedback/{remark.id}", 0)):
        html = client.get(path).text
        assert (html.count('class="waterfall"'), html.count('"waterfall" open')) == (2, opened)
        places = [html.index(words) for words in ("chat large", "And tomorrow?", "that failed")]
        assert places == sorted(places)


def test_the_api_gives_them_in_the_shape_that_its_document_says(send, client, inbox):
    send(*agent_run())
    answer = client.get(f"/api/feedback/{next(inbox.feedback()).id}").json()
    assert [one["name"] for one in answer["spans"]][-2:] == ["GET /forecast", "chat large"]
    for one in answer["spans"]:
        assert shapes.Span.model_validate(one).model_dump(by_alias=True, exclude_none=True) == one


def test_the_command_draws_it_too(send, cli, database):
    send(*agent_run(), span(8, "\x1b[2Jwiped\nrated positive", parent=6, ms=(0, 1)))
    shown = cli("inbox", "show", "s", "--database", database).stdout.splitlines()
    assert shown[-7:] == [
        "trace  6 spans; 2 s; tokens 2,000 in, 65 out; 1 error",
        "  invoke_agent travel            ████████████████████      2 s  2,000 in, 65 out",
        "    chat small                   ████················   400 ms  800 in, 20 out",
        "    \\x1b[2Jwiped rated positive  █···················     1 ms",
        "    execute_tool forecast        ····██████████······      1 s  part kept home",
        "      GET /forecast              ····██████████······   950 ms  "
        "error: TimeoutError: no answer from [REDACTED:ip]",
        "    chat large                   ···············█████   500 ms  1,200 in, 45 out",
    ]
    whole = json.loads(cli("inbox", "show", "s", "--database", database, "--json").stdout)
    assert [one["name"] for one in whole["spans"]][:2] == ["invoke_agent travel", "chat small"]
