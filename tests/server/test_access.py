"""Every route against every kind of token, and what a browser's token can and cannot do."""

import json

import pytest
from fastapi.testclient import TestClient

from sayso import InvalidInput, Rule, Sayso, clock
from sayso.server import create_app, issue_token
from tests.server.support import BACKEND, SECRETS, TOKEN, as_browser, bearer, problem

BODIES = {
    "messages.add": {"role": "user", "content": "Hello"},
    "messages.sync": {"messages": [{"role": "user", "content": "Hello"}]},
    "events.append": {"type": "app/x", "data": 1},
    "messageFeedback.put": {"rating": "positive", "ifVersion": None},
    "remarks.record": {"text": "Slow."},
    "sharing.previewWith": {"mask": ["Peru"]},
    "sessions.update": {"maxShare": "session"},
}
FOR_BROWSERS = {
    "messageFeedback.list",
    "messageFeedback.put",
    "messageFeedback.delete",
    "remarks.record",
    "sharing.preview",
    "sharing.previewWith",
    "sharing.status",
    "sharing.receipts",
    "sharing.resend",
    "sharing.revoke",
}


def call_every_route(api, headers):
    """Status by operation id. The routes come from the document, so a new one cannot be missed."""
    names = {"sessionId": "s1", "messageId": "a1", "seq": 8, "name": "nobody"}
    operations = [
        (operation["operationId"], method, path.format(**names))
        for path, methods in api.app.openapi()["paths"].items()
        for method, operation in methods.items()
        if path != "/healthz"
    ]
    last = ("events.append", "messages.delete", "sessions.delete")
    operations.sort(key=lambda operation: (operation[0] in last, operation[0]))
    client = TestClient(api.app, headers=headers)
    return {
        name: client.request(method, path, json=BODIES.get(name)).status_code
        for name, method, path in operations
    }


def test_the_backends_token_opens_every_route(api, session):
    assert set(call_every_route(api, BACKEND).values()) == {200, 201, 204}


@pytest.mark.parametrize(
    ("claims", "refused"),
    [
        ({}, set()),
        ({"full_preview": True}, set()),
        ({"can_revoke": False}, {"sharing.revoke"}),
        ({"rater": "ada"}, {"sharing.revoke"}),
        ({"rater": "ada", "can_revoke": True}, set()),
        (
            {"max_share": "none"},
            {"remarks.record", "sharing.preview", "sharing.previewWith", "sharing.resend"},
        ),
    ],
    ids=lambda value: str(sorted(value) if isinstance(value, set) else value),
)
def test_a_browser_token_opens_its_own_routes_and_no_others(api, session, claims, refused):
    statuses = call_every_route(api, as_browser(session, **claims))
    assert {name for name, status in statuses.items() if status < 300} == FOR_BROWSERS - refused
    assert {statuses[name] for name in statuses.keys() - FOR_BROWSERS} == {403}


@pytest.mark.parametrize(
    "kind",
    ["none", "wrong", "not-ascii", "basic", "widened", "extended", "other-database", "cookie"],
)
def test_an_invalid_token_opens_no_route(api, sayso, session, tmp_path, kind):
    narrow = issue_token(session, max_share="none").split(".")
    wide = issue_token(session, ttl_seconds=9999).split(".")
    with Sayso(tmp_path / "other.db") as other:
        foreign = issue_token(other.sessions.create("s1"))
    pages = TestClient(create_app(sayso, token=TOKEN, pages=True))
    login = pages.get("/login", params={"token": TOKEN}, follow_redirects=False)
    headers = {
        "none": {},
        "wrong": bearer(TOKEN[:-1]),
        "not-ascii": {"Authorization": "Bearer é.é.é".encode()},
        "basic": {"Authorization": f"Basic {TOKEN}"},
        "widened": bearer(".".join([wide[0], *narrow[1:]])),
        "extended": bearer(".".join([narrow[0], wide[1], narrow[2]])),
        "other-database": bearer(foreign),
        "cookie": {"Cookie": login.headers["set-cookie"].partition(";")[0]},
    }[kind]
    assert set(call_every_route(api, headers).values()) == {401}
    assert len(session.events()) == 8


def test_a_token_stops_at_its_expiry(api, session, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: 1_000_000)
    headers = bearer(api.post("s1/tokens", json={"ttlSeconds": 60}).json()["token"])
    monkeypatch.setattr(clock, "now", lambda: 1_059_999)
    assert api.get("s1/feedback", headers=headers).status_code == 200
    monkeypatch.setattr(clock, "now", lambda: 1_060_000)
    problem(api.get("s1/feedback", headers=headers), 401, "token-expired")
    assert set(call_every_route(api, headers).values()) == {401}


def test_a_token_opens_no_other_session_and_cannot_tell_which_exist(api, session):
    headers = as_browser(session.fork("s2"))
    assert set(call_every_route(api, headers).values()) == {403}
    there, absent = (api.get(f"{name}/feedback", headers=headers) for name in ("s1", "s3"))
    assert there.json() == absent.json()


def test_a_token_ends_with_its_lifecycle_though_the_id_is_reused(api, sayso, session):
    headers = as_browser(session)
    sayso.sessions.delete("s1")
    reused = sayso.sessions.create("s1")
    reused.add_message("assistant", "Someone else's answer", id="a1")
    statuses = call_every_route(api, headers)
    assert {statuses[name] for name in FOR_BROWSERS} == {404}
    assert len(reused.events()) == 1


def test_without_a_backend_token_only_issued_tokens_get_in(sayso, session):
    client = TestClient(create_app(sayso))
    for token in ("", "None", TOKEN):
        problem(client.get("/api/sessions", headers=bearer(token)), 401, "unauthorized")
    assert client.get("/api/sessions/s1/feedback", headers=as_browser(session)).status_code == 200


def test_the_token_is_checked_before_the_body_is_read(api, session):
    headers = bearer("wrong") | {"Content-Type": "application/json"}
    response = api.post("s1/events", content="{", headers=headers)
    problem(response, 401, "unauthorized")
    assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize(
    "claims",
    [{"ttl_seconds": 0}, {"ttl_seconds": 1e9}, {"max_share": "all"}, {"can_revoke": "no"}],
    ids=str,
)
def test_no_token_is_issued_from_bad_arguments(session, claims):
    with pytest.raises(InvalidInput):
        issue_token(session, **claims)


class TestMaxShare:
    def test_asking_for_more_is_refused(self, api, session):
        item = session.feedback.put("a2", "positive", share="none")
        api.headers.update(as_browser(session, max_share="turn"))
        wider = {"share": "session"}
        for response in (
            api.put("s1/feedback/a1", json={"rating": "positive"} | wider),
            api.post("s1/remarks", json={"text": "Slow."} | wider),
            api.get("s1/preview", params=wider),
            api.delete("s1/feedback/a2", params={"ifVersion": item.version} | wider),
        ):
            problem(response, 403, "forbidden")
        assert (len(session.events()), session.feedback.list()) == (8, [item])

    def test_it_defaults_to_the_share_setting(self, api, session, open_sayso):
        api.headers.update(as_browser(open_sayso(share="turn").sessions.get("s1")))
        problem(api.get("s1/preview?share=session"), 403, "forbidden")
        assert api.get("s1/preview").json()["share"] == "turn"

    @pytest.mark.parametrize(("limit", "context"), [("feedback", []), ("turn", [6, 7])])
    def test_it_binds_new_feedback_that_omits_share(
        self, api, session, sayso, receiver, limit, context
    ):
        api.headers.update(as_browser(session, max_share=limit))
        assert api.put("s1/feedback/a2", json={"rating": "positive"}).json()["share"] == limit
        assert api.post("s1/remarks", json={"text": "Slow."}).status_code == 201
        assert sayso.flush()
        assert receiver.seqs() == [*context, 8, 9]

    @pytest.mark.parametrize("change", ["edit", "withdraw"])
    @pytest.mark.parametrize(("limit", "later_goes"), [("turn", False), ("session", True)])
    def test_it_binds_a_change_to_a_wider_rating_that_omits_share(
        self, api, session, sayso, receiver, change, limit, later_goes
    ):
        seen = {"ifVersion": session.feedback.put("a1", "positive", share="session").version}
        assert sayso.flush()
        session.add_message("user", "said later")
        api.headers.update(as_browser(session, max_share=limit))
        if change == "edit":
            api.put("s1/feedback/a1", json={"rating": "negative"} | seen)
        else:
            api.delete("s1/feedback/a1", params=seen)
        assert sayso.flush()
        assert receiver.seqs()[-1] == 10
        assert (b"said later" in receiver.raw) == (later_goes and change == "edit")

    def test_it_never_widens_a_private_rating(self, api, session):
        version = session.feedback.put("a1", "positive", share="none").version
        body = {"rating": "negative", "ifVersion": version}
        edit = api.put("s1/feedback/a1", json=body, headers=as_browser(session, max_share="turn"))
        assert edit.json()["share"] == "none"

    def test_a_token_that_may_share_nothing_rates_privately_and_can_take_back(
        self, api, session, sayso, receiver
    ):
        shared = session.feedback.put("a2", "positive", share="feedback")
        api.headers.update(as_browser(session, max_share="none"))
        assert api.put("s1/feedback/a1", json={"rating": "positive"}).json()["share"] == "none"
        problem(api.post("s1/remarks", json={"text": "x", "share": "none"}), 403, "forbidden")
        assert sayso.flush()
        api.delete("s1/feedback/a2", params={"ifVersion": shared.version})
        assert sayso.flush()
        assert receiver.seqs() == [8, 9]


class TestOtherRaters:
    @pytest.mark.parametrize("full_preview", [False, True])
    @pytest.mark.parametrize(("me", "other"), [("ada", "bob"), ("ada", None), (None, "bob")])
    def test_their_feedback_shows_nowhere(self, api, session, me, other, full_preview):
        theirs = session.feedback.put("a1", "negative", note="their note", rater=other)
        session.feedback.record("their remark", rater=other)
        gone = session.feedback.put("a2", "negative", rater=other)
        session.feedback.delete("a2", rater=other, if_version=gone.version)
        session.feedback.record("my remark", rater=me)
        assert "their note" in api.get("s1/preview", params={"rater": other}).text
        api.headers.update(as_browser(session, rater=me, full_preview=full_preview))

        conflict = api.put("s1/feedback/a1", json={"rating": "positive", "ifVersion": "stale"})
        assert conflict.json()["current"] is None
        assert api.delete("s1/feedback/a1").json() == {"absent": True}
        assert api.get("s1/feedback").json() == {"items": []}
        status = api.get("s1/sharing").json()
        assert (status["ratings"], [grant["seq"] for grant in status["waiting"]]) == ([], [12])
        for receipts in (status["receipts"], api.get("s1/receipts").json()["items"]):
            assert [receipt["seq"] for receipt in receipts] == [12]
        problem(api.post("s1/receipts/9/resend"), 404, "target-not-found")
        preview = api.get("s1/preview").json()
        shown = [r["data"]["text"] for r in preview["records"] if r["seq"] > 7]
        assert shown == (["my remark"] if full_preview else [])
        assert not preview.keys() & {"redactions", "sizeBytes", "withheld"}
        assert session.feedback.list() == [theirs]

    def test_a_rule_that_strips_the_rater_does_not_make_a_remark_mine(self, session, open_sayso):
        session.feedback.record("their remark", rater="bob")
        withholding = open_sayso(redact=[Rule("withhold", lambda record: None)])
        client = TestClient(create_app(withholding), headers=as_browser(session, full_preview=True))
        records = client.get("/api/sessions/s1/preview").json()["records"]
        assert [record["seq"] for record in records] == list(range(8))

    def test_a_fork_does_not_show_their_inherited_feedback(self, api, session):
        session.feedback.record("their remark", rater="bob")
        headers = as_browser(session.fork("s2"), rater="ada", full_preview=True)
        assert "their remark" in api.get("s2/preview?rater=bob").text
        assert "their remark" not in api.get("s2/preview", headers=headers).text

    def test_a_token_acts_only_as_its_own_rater(self, api, session):
        assert api.put("s1/feedback/a1", json={"rating": "negative", "rater": "bob"}).is_success
        api.headers.update(as_browser(session, rater="ada"))
        bob = {"rater": "bob"}
        for response in (
            api.put("s1/feedback/a1", json={"rating": "positive"} | bob),
            api.delete("s1/feedback/a1", params=bob),
            api.post("s1/remarks", json={"text": "x"} | bob),
            api.get("s1/preview", params=bob),
            api.get("s1/receipts", params=bob),
            api.post("s1/receipts/8/resend", json=bob),
        ):
            problem(response, 403, "forbidden")
        assert api.put("s1/feedback/a1", json={"rating": "positive"}).json()["rater"] == "ada"
        assert api.post("s1/remarks", json={"text": "x"}).json()["data"]["rater"] == "ada"


class TestPreview:
    def test_it_shows_user_and_assistant_text_and_names_the_rest(self, api, session):
        session.add_message("user", "A summary of the private result", replaces=(0, 5))
        preview = api.get("s1/preview", headers=as_browser(session)).json()
        assert [record["data"]["parts"][0]["content"] for record in preview["records"]] == [
            "Capital of Australia? Reply to [REDACTED:email]",
            "Sydney.",
            "And of Peru?",
            "Lima.",
        ]
        assert (preview["recordCount"], preview["hidden"]) == (9, 5)
        assert [record["hiddenParts"] for record in preview["records"]] == [0, 1, 0, 0]
        assert [(each["seq"], each["kind"]) for each in preview["unshown"]] == [
            *((0, "instructions"), (2, "tool"), (3, "tool"), (4, "other"), (8, "summary"))
        ]
        assert preview["records"][1]["unshown"] == ["reasoning", "other"]
        assert [record.get("hidden") for record in preview["records"]] == [
            *("summarised", "summarised", None, None)
        ]
        assert "private" not in json.dumps(preview)

    def test_it_shows_a_reworded_question_a_returned_turn_and_names_attachments(self, api, sayso):
        session = sayso.sessions.create("s2")
        chat = [{"role": ("user", "assistant")[n % 2], "content": f"said {n}"} for n in range(8)]
        for window in (chat[:4], chat[2:6], chat):
            session.sync(window)
        last = session.messages()[-2].seq
        session.add_message("user", "reworded", replaces=(last, last))
        link = {"type": "uri", "uri": "https://example.org/a.pdf?private=1"}
        session.add_message(
            "user", [{"type": "blob", "mime_type": "image/png", "content": "AA=="}, link]
        )
        preview = api.get("s2/preview", headers=as_browser(session)).json()
        texts = [part["content"] for r in preview["records"] for part in r["data"]["parts"]]
        going = [
            p.get("content") for r in session.sharing.preview().records for p in r.data["parts"]
        ]
        assert texts == list(filter(None, going))
        assert (texts.count("said 0"), texts[-1]) == (2, "reworded")
        assert {each["kind"] for each in preview["unshown"]} == {"marker"}
        assert preview["records"][-1]["attachments"] == [
            {"name": "image/png", "emptied": True},
            {"name": "https://example.org/a.pdf", "emptied": False},
        ]

    def test_full_preview_lifts_that(self, api, session):
        token = api.post("s1/tokens", json={"fullPreview": True}).json()["token"]
        text = api.get("s1/preview", headers=bearer(token)).text
        assert [secret for secret in SECRETS.values() if secret not in text] == []
