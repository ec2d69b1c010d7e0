"""A session's policy, deleted messages and receipts, over HTTP."""

import pytest

from tests.server.support import as_browser, problem
from tests.support.receiver import Receiver, partial_success

SESSIONS = "http://localhost/api/sessions"
TENANT = "https://tenant.example/v1/logs"


def test_the_backend_sets_shows_and_changes_a_policy(api):
    made = api.post(SESSIONS, json={"id": "s", "maxShare": "turn", "destination": TENANT}).json()
    assert (made["maxShare"], made["destination"]) == ("turn", TENANT)
    assert api.get(SESSIONS).json()["items"] == [made]
    assert api.post("s/fork").json()["destination"] == TENANT
    assert api.patch("s", json={"maxShare": "none"}).json() == made | {"maxShare": "none"}
    assert "destination" not in api.patch("s", json={"destination": ""}).json()
    for bad in ({"max_share": "turn"}, {"maxShare": "all"}, {"destination": "tenant"}):
        problem(api.patch("s", json=bad), 422, "invalid-input")


@pytest.mark.parametrize("token", ["session", "turn", "feedback"])
@pytest.mark.parametrize("limit", ["turn", "feedback", "none"])
def test_an_omitted_share_is_lowered_to_fit_the_token_and_the_session(api, session, token, limit):
    fitting = min(token, limit, key=["none", "feedback", "turn", "session"].index)
    version = session.feedback.put("a1", "positive", share="session").version
    session.update(max_share=limit)
    api.headers.update(as_browser(session, max_share=token))
    access, preview = api.get("s1/sharing").json()["access"], api.get("s1/preview").json()
    assert {access["maxShare"], access["defaultShare"], preview["share"]} == {fitting}
    assert preview["choices"][-1]["share"] == fitting
    edit = api.put("s1/feedback/a1", json={"rating": "negative", "ifVersion": version})
    new = api.put("s1/feedback/a2", json={"rating": "negative"})
    assert api.post("s1/remarks", json={"text": "Slow."}).status_code == 201
    remark = api.get("s1/receipts").json()["items"][-1]
    assert {edit.json()["share"], new.json()["share"], remark["share"]} == {fitting}


def test_more_than_the_session_allows_is_a_problem(api, session):
    session.update(max_share="turn")
    wider = {"share": "session"}
    for response in (
        api.put("s1/feedback/a1", json={"rating": "positive"} | wider),
        api.post("s1/remarks", json={"text": "Slow."} | wider, headers=as_browser(session)),
        api.get("s1/preview", params=wider),
    ):
        problem(response, 403, "share-not-allowed")


def test_feedback_goes_to_the_destination_that_was_agreed_or_is_refused(
    api, sayso, open_sayso, session, receiver
):
    told = api.get("s1/preview").json()["destination"]
    with Receiver() as tenant:
        session.update(destination=tenant.url)
        for stale in ({"destination": told}, {"destination": ""}):
            for response in (
                api.put("s1/feedback/a1", json={"rating": "positive"} | stale),
                api.post("s1/remarks", json={"text": "Slow."} | stale),
            ):
                problem(response, 403, "share-not-allowed")
        assert len(session.events()) == 8
        assert api.post("s1/remarks", json={"text": "Slow.", "destination": tenant.url}).is_success
        assert sayso.flush()
        assert open_sayso(endpoint=tenant.url).flush()
        assert (receiver.requests, tenant.seqs()) == ([], list(range(9)))


def test_a_deleted_message_stays_home(api, sayso, session, receiver):
    assert api.delete("s1/messages/a2").status_code == 204
    problem(api.delete("s1/messages/missing"), 404, "target-not-found")
    api.put("s1/feedback/a1", json={"rating": "positive"})
    assert sayso.flush()
    assert (b"Sydney." in receiver.raw, b"Lima." in receiver.raw) == (True, False)


def test_a_remark_that_is_retried_with_its_key_is_saved_once(api, session):
    body = {"text": "Slow.", "idempotencyKey": "k"}
    assert api.post("s1/remarks", json=body).json() == api.post("s1/remarks", json=body).json()
    assert len(session.events()) == 9


class TestSendingAgain:
    @pytest.fixture(autouse=True)
    def failed(self, sayso, session, receiver):
        session.feedback.put("a1", "negative", rater="ada", through_seq=5)
        receiver.answer = lambda request: partial_success(len(request.records))
        assert sayso.flush()
        receiver.answer = lambda request: None

    def test_what_arrives_is_what_its_preview_showed(self, api, sayso, session, receiver):
        api.headers.update(as_browser(session, rater="ada", full_preview=True))
        [receipt] = api.get("s1/sharing").json()["receipts"]
        assert (receipt["state"], receipt["canResend"]) == ("failed", True)
        preview = api.get("s1/preview", params={"resend": 8}).json()
        agreed = {name: preview[name] for name in ("share", "destination", "throughSeq")}
        assert api.post("s1/receipts/8/resend", json=agreed).json()["state"] == "waiting"
        assert sayso.flush()
        assert receiver.seqs() == [*(record["seq"] for record in preview["records"]), 8]
        assert api.get("s1/receipts").json()["items"][0]["state"] == "sent"

    def test_it_is_held_to_the_token_and_to_what_was_agreed(self, api, sayso, session, receiver):
        narrow = as_browser(session, rater="ada", max_share="turn")
        assert not api.get("s1/sharing", headers=narrow).json()["receipts"][0]["canResend"]
        problem(api.post("s1/receipts/8/resend", headers=narrow), 403, "forbidden")
        for told in ({"share": "turn"}, {"destination": TENANT}):
            refused = api.post("s1/receipts/8/resend", json={"rater": "ada"} | told)
            problem(refused, 403, "share-not-allowed")
        assert sayso.flush()
        assert receiver.records == []
        session.update(max_share="turn")
        assert api.post("s1/receipts/8/resend", headers=narrow).json()["share"] == "turn"
        assert sayso.flush()
        assert receiver.seqs() == [1, 2, 3, 4, 5, 8]


def test_the_backend_revokes_and_reads_receipts_after_a_delete(api, sayso, session, receiver):
    session.feedback.put("a1", "positive")
    assert sayso.flush()
    api.delete("s1")
    assert api.post("s1/revoke").json()["destinations"] == [receiver.url]
    assert sayso.flush()
    assert receiver.records[-1].type == "feedback/revoke"
    assert [item["state"] for item in api.get("s1/receipts").json()["items"]] == ["sent", "sent"]
    problem(api.post("never/revoke"), 404, "session-not-found")
