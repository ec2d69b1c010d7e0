import asyncio
import sqlite3

import pytest
from fastapi.testclient import TestClient

from sayso import AsyncSayso, Sayso
from sayso.server import create_app
from tests.server.support import BACKEND, TOKEN, as_browser, bearer, problem

SESSIONS = "http://localhost/api/sessions"


def test_an_app_in_another_language_records_rates_and_revokes(new_database, receiver):
    with Sayso(new_database(), endpoint=receiver.url, background=False) as sayso:
        api = TestClient(create_app(sayso, token=TOKEN), base_url=SESSIONS, headers=BACKEND)
        assert api.post(SESSIONS, json={"id": "s", "cwd": "/app"}).json()["cwd"] == "/app"
        api.post("s/messages", json={"role": "user", "content": "Capital?"})
        parts = [{"type": "text", "content": "Sydney."}]
        reply = api.post("s/messages", json={"role": "assistant", "parts": parts}).json()
        assert (reply["seq"], reply["text"], reply["parts"]) == (1, "Sydney.", parts)
        assert sayso.flush()
        assert receiver.records == []

        body = {"rating": "negative", "note": "Canberra.", "ifVersion": None}
        item = api.put(f"s/feedback/{reply['id']}", json=body).json()
        assert item.keys() == {
            *("messageId", "rating", "note", "share", "version", "createdAt", "updatedAt")
        }
        assert api.get("s/feedback").json() == {"items": [item]}
        assert api.get("s/sharing").json()["ratings"][0]["state"] == "waiting"
        assert sayso.flush()
        assert receiver.seqs() == [0, 1, 2]
        assert api.get("s/sharing").json()["ratings"][0]["state"] == "sent"

        withdrawal = {"ifVersion": item["version"]}
        assert api.delete(f"s/feedback/{reply['id']}", params=withdrawal).json() == {"absent": True}
        assert api.post("s/revoke").json()["destinations"] == [receiver.url]
        assert api.delete("s").status_code == 204
        assert sayso.flush()
        assert receiver.records[-1].type == "feedback/revoke"
        problem(api.get("s"), 404, "session-not-found")


def every_page(api, url, key="items", **query):
    pages = [api.get(url, params=query).json()]
    while "next" in pages[-1]:
        pages.append(api.get(url, params=query | {"after": pages[-1]["next"]}).json())
    return [page[key] for page in pages]


def test_sessions_are_paged_without_gaps_or_repeats(api):
    made = [api.post(SESSIONS).json()["id"] for _ in range(4)]
    pages = every_page(api, SESSIONS, limit=2)
    assert [[session["id"] for session in page] for page in pages] == [made[:2], made[2:]]


@pytest.mark.parametrize(
    ("route", "key", "expected"),
    [
        ("events", "items", [[0, 1, 2], [3, 4, 5], [6, 7]]),
        ("messages", "items", [[0, 1, 2], [3, 5, 6], [7]]),
        ("preview", "records", [[0, 1, 2], [3, 4, 5], [6, 7]]),
        ("preview?messageId=a1&share=turn", "records", [[1, 2, 3], [4, 5]]),
    ],
)
def test_a_log_is_paged(api, session, route, key, expected):
    path, _, query = route.partition("?")
    query = dict(pair.split("=") for pair in query.split("&") if pair)
    pages = every_page(api, f"s1/{path}", key, limit=3, **query)
    assert [[entry["seq"] for entry in page] for page in pages] == expected


def test_the_models_context_is_never_cut_short_unasked(api, session):
    message = {"role": "user", "parts": [{"type": "text", "content": "more"}]}
    session.extend(("user/message", message | {"id": str(n)}) for n in range(1100))
    assert len(api.get("s1/messages").json()["items"]) == 1107


def test_a_list_of_events_is_committed_whole_or_not_at_all(api, session):
    good, forged = {"type": "app/x", "data": None}, {"type": "feedback/record", "data": {}}
    problem(api.post("s1/events", json=[good, forged]), 422, "invalid-input")
    assert [e["seq"] for e in api.post("s1/events", json=[good, good]).json()["items"]] == [8, 9]


def test_data_comes_back_as_it_was_sent(api, session):
    data = {"big": 2**80, "nul": "a\0b", "snake_case": [None, 1.5, "汉"]}
    seq = api.post("s1/events", json={"type": "app/x", "data": data}).json()["seq"]
    assert api.get("s1/events", params={"after": seq - 1}).json()["items"][0]["data"] == data


def test_a_fork_has_the_history_and_no_ratings(api, session):
    session.feedback.put("a1", "positive")
    fork = api.post("s1/fork", json={"id": "s2", "throughSeq": 5}).json()
    assert (fork["parentId"], fork["seedLength"]) == ("s1", 6)
    assert api.get("s2/feedback").json() == {"items": []}


def test_a_replacement_hides_its_range_and_clearing_keeps_the_past_home(api, session):
    api.post("s1/messages", json={"role": "system", "content": "", "replaces": [0, 5]})
    assert [message["seq"] for message in api.get("s1/messages").json()["items"]] == [6, 7]
    assert api.get("s1/preview").json()["keptHome"] == {"taken-back": 5}
    assert api.post("s1/clear").status_code == 204
    assert api.get("s1/preview").json()["recordCount"] == 0


def test_the_backends_preview_is_what_arrives(api, session, sayso, receiver):
    preview = api.get("s1/preview", params={"messageId": "a1"}).json()
    assert (preview["redactions"], preview["hidden"]) == ({"email": 1}, 0)
    session.add_message("user", "said after the preview")
    api.put("s1/feedback/a1", json={"rating": "positive", "throughSeq": preview["throughSeq"]})
    assert sayso.flush()
    assert [r.data for r in receiver.records[:-1]] == [r["data"] for r in preview["records"]]


def test_a_conflict_carries_the_current_item_or_null(api, session):
    stale = {"rating": "negative", "ifVersion": "stale"}
    refused = problem(api.put("s1/feedback/a1", json=stale), 409, "version-conflict")
    assert refused["current"] is None
    item = api.put("s1/feedback/a1", json={"rating": "positive"}).json()
    for response in (api.put("s1/feedback/a1", json=stale), api.delete("s1/feedback/a1")):
        assert problem(response, 409, "version-conflict")["current"] == item


def test_blank_query_values_count_as_absent(api, session):
    assert api.delete("s1/feedback/a1?ifVersion=&share=").json() == {"absent": True}


def test_refusals_keep_the_librarys_code_and_data(api, session):
    def rate(message_id="a1", **body):
        return api.put(f"s1/feedback/{message_id}", json={"rating": "positive"} | body)

    problem(api.post(SESSIONS, json={"id": "s1"}), 409, "session-exists")
    problem(rate("missing"), 404, "target-not-found")
    problem(rate(note=" \n"), 422, "note-blank")
    too_large = problem(rate(note="汉" * 2731), 413, "note-too-large")
    assert (too_large["maxBytes"], too_large["actualBytes"]) == (8192, 8193)
    problem(api.get("s1/nothing"), 404, "not-found")
    problem(api.put("s1"), 405, "method-not-allowed")


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("remarks", b'{"text": "my words", "shar": "feedback"}'),
        ("remarks", b'{"text": ["my words"]}'),
        ("remarks", b'{"text": "my words", "share": "my words"}'),
        ("remarks", b'{"text": "my words", "throughSeq": true}'),
        ("remarks", b'{"text": "my words", "throughSeq": 99999999999999999999}'),
        ("remarks", b'{"text": "my words \\ud800"}'),
        ("remarks", b'{"text": "my words", "\\ud800": 1}'),
        ("remarks", b'{"text": "my words \xff"}'),
        ("remarks", b'{"text": "my words'),
        ("remarks", b""),
        ("messages", b'{"role": "user"}'),
        ("messages", b'{"role": "user", "content": "my words", "parts": []}'),
        ("messages", b'{"role": "user", "parts": [{"type": "text"}]}'),
        ("events", b'{"type": "x", "data": NaN}'),
        ("events", b'{"type": "x", "data": "\\ud800"}'),
        pytest.param("events", b'{"type": "x", "data": %s}' % (b"9" * 5000), id="long-number"),
        pytest.param("events", b"[" * 100_000, id="deep"),
        ("tokens", b'{"max_share": "none"}'),
        ("tokens", b'{"ttlSeconds": NaN}'),
        ("tokens", b'{"canRevoke": "false"}'),
    ],
)
def test_bad_input_is_refused_without_being_repeated_or_stored(api, session, route, body):
    response = api.post(f"s1/{route}", content=body, headers={"Content-Type": "application/json"})
    problem(response, 422, "invalid-input")
    assert "my words" not in response.text
    assert len(session.events()) == 8


@pytest.mark.parametrize("media_type", ["application/json", "application/json; charset=utf-8"])
def test_a_rating_is_checked_alike_however_its_type_is_spelt(api, session, media_type):
    def rate(fields):
        body = b'{"rating": "positive", %s}' % fields
        return api.put("s1/feedback/a1", content=body, headers={"Content-Type": media_type})

    for bad in (
        b'"shar": "none"',
        b'"if_version": null',
        b'"throughSeq": "1"',
        b'"note": "\\ud800"',
    ):
        problem(rate(bad), 422, "invalid-input")
    assert rate(b'"note": "\\u6c49", "throughSeq": 5').json()["note"] == "汉"


def test_a_body_that_is_not_declared_as_json_gets_advice(api, session):
    refused = problem(api.post("s1/remarks", data={"text": "x"}), 422, "invalid-input")
    assert "Content-Type" in refused["detail"]


def test_a_storage_failure_is_a_5xx_that_hides_the_databases_name(api, session, database, caplog):
    with sqlite3.connect(database) as damaging:
        damaging.execute("DROP TABLE feedback_items")
    damaging.close()
    response = api.get("s1/feedback")
    problem(response, 503, "storage-failure")
    assert database not in response.text
    assert database in caplog.text


def test_health_needs_no_token_and_fails_once_the_host_is_closed(sayso):
    client = TestClient(create_app(sayso))
    assert client.get("/healthz").json() == {"status": "ok"}
    assert client.head("/healthz").status_code == 200
    sayso.close()
    assert client.head("/healthz").status_code == 503
    problem(client.get("/healthz"), 503, "closed")


def test_an_async_host_can_be_served_and_can_issue_tokens(database):
    async def serve():
        async with AsyncSayso(database) as sayso:
            headers = as_browser(await sayso.sessions.create("s"))
            return TestClient(create_app(sayso)).get("/api/sessions/s/feedback", headers=headers)

    assert asyncio.run(serve()).json() == {"items": []}


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [
        ("PUT", "feedback/a2?share=none", {"rating": "positive"}),
        ("POST", "remarks?share=feedback", {"text": "Slow."}),
        ("POST", "tokens?maxShare=none", None),
        ("DELETE", "feedback/a1?ifVersion={}&through_seq=1", None),
    ],
)
def test_a_limit_that_is_misspelt_or_misplaced_in_a_query_is_not_ignored(
    api, session, method, route, body
):
    item = session.feedback.put("a1", "positive")
    before = session.events()
    route = "/s1/" + route.format(item.version)
    problem(api.request(method, route, json=body), 422, "invalid-input")
    assert session.events() == before
    assert api.request(
        method, route.rpartition("&" if "&" in route else "?")[0], json=body
    ).is_success


def test_the_list_can_be_narrowed_to_one_rater(api, session):
    for rater in ("ada", "bob", None):
        session.feedback.put("a1", "positive", rater=rater)
    assert len(api.get("/s1/feedback").json()["items"]) == 3
    assert [item["rater"] for item in api.get("/s1/feedback?rater=bob").json()["items"]] == ["bob"]
    for me in ("ada", None):
        problem(
            api.get("/s1/feedback?rater=bob", headers=as_browser(session, rater=me)),
            403,
            "forbidden",
        )


def test_null_token_options_take_their_defaults(api, session):
    nulls = dict.fromkeys(("rater", "ttlSeconds", "maxShare", "canRevoke", "fullPreview"))
    token = api.post("/s1/tokens", json=nulls).json()["token"]
    preview = api.get("/s1/preview", headers=bearer(token)).json()
    assert (preview["share"], preview["hidden"]) == ("session", 4)


def test_the_status_says_whether_anything_is_left_to_revoke(new_database, receiver):
    with Sayso(new_database(), endpoint=receiver.url, background=False) as sayso:
        api = TestClient(create_app(sayso, token=TOKEN), base_url=SESSIONS, headers=BACKEND)
        session = sayso.sessions.create("s")

        def standing():
            status = api.get("s/sharing", headers=as_browser(session)).json()
            return status["revocable"], status.get("revokedSeq")

        assert standing() == (False, None)
        session.feedback.record("Slow.", rater="someone else")
        assert standing() == (True, None)
        assert sayso.flush()
        session.clear()
        assert standing() == (True, None)
        seq = session.sharing.revoke().seq
        assert standing() == (False, seq)
        assert sayso.flush()
        session.clear()
        assert standing() == (False, seq)
        session.feedback.record("Still slow.")
        assert sayso.flush()
        assert standing() == (True, seq)
