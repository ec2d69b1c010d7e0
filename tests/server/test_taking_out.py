"""`omit` and `mask` over HTTP."""

import pytest

from tests.server.support import as_browser, problem

GONE = "[REDACTED:masked]"


def choices_from(api):
    [question] = [r for r in api.get("s1/preview").json()["records"] if r["seq"] == 6]
    return {"omit": [question["messageId"]], "mask": ["AUSTRALIA", "some-model"]}


@pytest.mark.parametrize("route", ["rating", "remark", "resend"])
def test_the_preview_is_what_arrives(api, open_sayso, sayso, session, receiver, route):
    api.headers.update(as_browser(session, full_preview=True))
    choices, note = choices_from(api), "Not Australia."
    asked = {"rating": {"messageId": "a1"}, "remark": {}, "resend": {"resend": 8}}[route]
    if route == "resend":
        open_sayso(endpoint=None).sessions.get("s1").feedback.put("a1", "negative", note=note)
    preview = api.post("s1/preview", json=asked | choices).json()
    assert (preview["keptHome"], preview["tooLate"]) == ({"omitted": 1}, False)
    assert preview["facts"].get("model", GONE) == GONE
    widest = preview["choices"][-1]
    assert (widest["leftOut"], widest["sentence"]) == (["omitted"], preview["sentence"])
    assert "And of Peru?" in api.get("s1/preview").text

    if route == "rating":
        reply = api.put("s1/feedback/a1", json={"rating": "negative", "note": note} | choices)
    elif route == "remark":
        reply = api.post("s1/remarks", json={"text": note} | choices)
    else:
        reply = api.post("s1/receipts/8/resend", json=choices)
    assert reply.is_success
    assert sayso.flush()
    assert [r.data for r in receiver.records[:-1]] == [r["data"] for r in preview["records"]]
    assert f"Not {GONE}.".encode() in receiver.raw
    assert [word for word in (b"Peru", b"Australia", b"some-model") if word in receiver.raw] == []
    assert session.sharing.receipts()[-1].sentence == preview["sentence"]


def test_later_pages_and_messages_that_a_token_may_not_read(api, session):
    api.headers.update(as_browser(session))
    unshown = api.get("s1/preview").json()["unshown"]
    assert [each["seq"] for each in unshown if "messageId" in each] == [0, 2, 3]
    asked = {"omit": [unshown[2]["messageId"]], "mask": ["lima"], "after": 2, "limit": 4}
    page = api.post("s1/preview", json=asked).json()
    assert [each["seq"] for each in page["unshown"] + page["records"]] == [4, 5, 6, 7]
    assert page["records"][-1]["data"]["parts"][0]["content"] == f"{GONE}."


def test_a_mask_does_not_uncover_the_signature_of_a_link(api, session):
    session.add_message("user", [{"type": "uri", "uri": "https://files.example/a.png?v=signed"}])
    reply = api.post("s1/preview", json={"mask": ["png?"]}, headers=as_browser(session))
    [attachment] = reply.json()["records"][-1]["attachments"]
    assert attachment["name"] == f"https://files.example/a.{GONE}"


@pytest.mark.parametrize(
    "bad", [{"mask": "Zoe"}, {"mask": [["Zoe"]]}, {"mask": {"Zoe": 1}}, {"mask": ["Zoe" * 400]}]
)
def test_bad_choices_are_refused_without_being_quoted(api, session, bad):
    for reply in (
        api.post("s1/preview", json=bad),
        api.put("s1/feedback/a1", json={"rating": "negative"} | bad),
        api.post("s1/remarks", json={"text": "Slow."} | bad),
        api.get("s1/preview", params={"mask": "Zoe"}),
        api.post("s1/preview", params={"mask": "Zoe"}, json={}),
    ):
        problem(reply, 422, "invalid-input")
        assert "Zoe" not in reply.text
    unknown = api.post("s1/remarks", json={"text": "Slow.", "omit": ["Zoe"]})
    assert "Zoe" not in str(problem(unknown, 404, "target-not-found"))
    assert session.sharing.receipts() == []
