"""Webhooks and Slack, which are told and cannot erase."""

import base64
import hmac
import json

import pytest

from sayso.inbox.forward.kinds.webhook import sign
from tests.forward.driving import SECRETS, SIGNING_KEY, withdraw
from tests.forward.stubs import LOSE
from tests.inbox.sending import bare, exchange, facts, ingest, put

on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def types(listener):
    return [request.json["type"].removeprefix("feedback.") for request in listener.accepted]


def headlines(listener):
    return [request.json["text"].partition(" (")[0] for request in listener.accepted]


def test_a_webhook_hears_of_each_change_and_gets_no_typed_text(inbox, driver, listener):
    ingest(inbox, *exchange("old"))
    driver.add("webhook", f"{listener.url}/hook")
    typed = {"note": "walrus", "correction": "walrus", "rater": "walrus"}
    extra = facts(model="m", metadata={"arm": "B"})
    steps = (
        exchange("s", "walrus", "walrus", extra=extra, **typed),
        [put(3, 1, "positive", **typed)],
        [withdraw(4, 1, rater="walrus")],
        [put(5, 1, **typed)],
        [bare(3, "record", {"text": "walrus"}, session="old")],
    )
    for records in steps:
        ingest(inbox, *records)
        driver.run()
    [item] = (one for one in inbox.feedback() if one.session_id == "s")
    inbox.review(item.id, comment="walrus")
    driver.run()
    inbox.erase("s")
    driver.run()
    assert types(listener) == ["arrived", "edited", "withdrawn", "arrived", "arrived", "erased"]
    assert listener.accepted[0].json == {
        "type": "feedback.arrived",
        "timestamp": "2023-11-15T12:00:00.002Z",
        "data": {"id": item.id, "kind": "rating", "rating": "negative", "messageId": "m1"}
        | {"sessionId": "s", "lifecycleId": "life-s", "model": "m", "metadata": {"arm": "B"}}
        | {"app": "app", "appVersion": "1", "url": f"https://inbox.example/feedback/{item.id}"},
    }
    assert listener.accepted[-1].json["data"] == {"id": item.id, "lifecycleId": "life-s"}
    assert len({request.headers["webhook-id"] for request in listener.requests}) == 6
    assert b"walrus" not in listener.raw


def test_the_signature_is_that_of_the_standards_own_example():
    key = base64.b64decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    signature = sign(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", b'{"test": 2432232314}')
    assert signature == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@on_sqlite
def test_a_retry_has_the_same_id_and_body_and_is_signed_anew(inbox, driver, listener, monkeypatch):
    driver.add("webhook", listener.url)
    other_key = bytes(24)
    both = f"{SECRETS['webhook']} {base64.b64encode(other_key).decode()}"
    monkeypatch.setenv("SAYSO_FORWARD_TEAM_SECRET", both)
    replies = iter([(503, b""), LOSE, (503, b""), None] * 2)
    listener.interfere = lambda request: next(replies)
    for records in (exchange("s"), [withdraw(3, 1)]):
        ingest(inbox, *records)
        driver.finish()
    assert len({(r.headers["webhook-id"], r.body) for r in listener.requests[:4]}) == 1
    assert len({r.headers["webhook-id"] for r in listener.requests[4:]}) == 1
    assert len({r.headers["webhook-timestamp"] for r in listener.requests[:4]}) == 4
    for request in listener.requests:
        signed = "{webhook-id}.{webhook-timestamp}.".format_map(request.headers).encode()
        digests = (
            hmac.digest(k, signed + request.body, "sha256") for k in (SIGNING_KEY, other_key)
        )
        expected = [f"v1,{base64.b64encode(digest).decode()}" for digest in digests]
        assert request.headers["webhook-signature"].split() == expected


@on_sqlite
def test_a_webhook_can_start_from_the_beginning_and_skip_what_it_refuses(inbox, driver, listener):
    ingest(inbox, *exchange("a"), *exchange("refused"), *exchange("z"))
    listener.interfere = lambda request: (422, b"") if b"refused" in request.body else None
    driver.add("webhook", listener.url, start="beginning")
    assert driver.run().stuck == 1
    assert [request.json["data"]["sessionId"] for request in listener.accepted] == ["a", "z"]


@on_sqlite
def test_slack_hears_of_new_changed_and_withdrawn_ratings_only(inbox, driver, listener):
    ingest(inbox, *exchange("old"))
    driver.add("slack", f"{listener.url}/services/T/B/token")
    steps = (
        exchange("s", "walrus", "walrus"),
        [put(3, 1, note="walrus")],
        [put(4, 1, "positive")],
        [withdraw(5, 1), put(3, 1, session="old", note="walrus")],
        [bare(6, "record", {"text": "walrus"}), withdraw(4, 1, session="old")],
    )
    for records in steps:
        ingest(inbox, *records)
        driver.run()
    inbox.erase("s")
    assert driver.run().waiting == 0
    assert headlines(listener) == [
        *("New negative rating", "A rating was changed to positive"),
        *("A rating was withdrawn", "New remark"),
    ]
    assert {request.path for request in listener.requests} == {"/services/T/B/token"}
    assert b"walrus" not in listener.raw


@on_sqlite
def test_what_a_sender_chose_stays_text_in_slack(inbox, driver, listener):
    driver.add("slack", listener.url)
    hostile = "<!channel> <https://evil.example|*x*> @here"
    ingest(inbox, *exchange("s", extra=facts(model=hostile, metadata={hostile[:10]: hostile})))
    driver.run()
    [message] = (request.json for request in listener.requests)
    plain = message["blocks"].pop()["text"]
    assert (plain["type"], plain["emoji"]) == ("plain_text", False)
    assert plain["text"].count("&lt;!channel&gt;") == 3
    assert "<" not in plain["text"]
    assert not any(word in json.dumps(message) for word in ("channel", "evil", "@here"))
    assert f"<https://inbox.example/feedback/{next(inbox.feedback()).id}|" in message["text"]
    assert message["unfurl_links"] is message["unfurl_media"] is False


@on_sqlite
def test_slack_gets_a_refused_message_again_and_a_doubtful_one_never(inbox, driver, listener):
    driver.add("slack", listener.url)
    replies = iter([(500, b""), (429, b""), LOSE])
    listener.interfere = lambda request: next(replies)
    ingest(inbox, *exchange("s"))
    status = driver.finish()
    assert (status.state, status.unconfirmed) == ("failing", 1)
    assert (len(listener.requests), headlines(listener)) == (3, ["New negative rating"])
    listener.interfere = lambda request: None
    ingest(inbox, *exchange("t"))
    assert driver.finish().state == "ok"
