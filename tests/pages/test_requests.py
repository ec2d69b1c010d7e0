"""Access, bad addresses, paging and downloads, over plain HTTP."""

import html
import re

from sayso.errors import StorageError
from sayso.inbox import Filters
from sayso.inbox.model import FORMATS
from sayso.inbox.pages import downloads
from sayso.inbox.pages.routes import _PAGES
from tests.inbox.sending import NOON, bare, exchange, facts, message, put, span


def csrf_of(client):
    return re.search(r'name="csrf" value="([^"]+)"', client.get("/").text)[1]


def follow(client, page, pattern):
    return client.get(page.url.join(html.unescape(re.search(pattern, page.text)[1])))


def test_no_page_opens_without_the_login_and_an_ingest_key_is_none(
    send, inbox, stranger, client, monkeypatch
):
    monkeypatch.setattr("sayso.web.guesses.FREE_GUESSES", 1000)
    send(*exchange("s", answer="private answer", note="private note"))
    item, key = next(inbox.feedback()), inbox.keys.create("app")
    for method, pattern, _ in _PAGES:
        path = pattern.format(feedback_id=item.id, format="jsonl")
        path += "" if path.startswith("/export") else "?id=s&seq=1"
        for headers in ({}, {"Authorization": f"Bearer {key}"}):
            answer = stranger.request(method, path, headers=headers, data={"state": "ignored"})
            assert answer.status_code == 401
            assert "private" not in answer.text
        if method == "GET":
            assert client.get(path).status_code == 200
    assert list(inbox.feedback()) == [item]


def test_triage_and_erasure_need_the_csrf_token_and_our_origin(send, inbox, client):
    send(*exchange("s"))
    item = next(inbox.feedback())
    form = {"state": "ignored", "csrf": csrf_of(client)}
    paths = (f"/feedback/{item.id}", "/erase?id=s")
    for path in paths:
        assert client.post(path, data=form | {"csrf": "guess"}).status_code == 403
        foreign = client.post(path, data=form, headers={"Origin": "http://127.0.0.1:1"})
        assert foreign.status_code == 403
    assert list(inbox.feedback()) == [item]
    assert [client.post(path, data=form).status_code for path in paths] == [303, 303]
    assert list(inbox.feedback()) == []


def test_a_bad_address_gets_a_page_that_names_the_cause(send, client):
    send(*exchange("s"))
    for path, status, words in [
        ("/?rating=great", 400, "The rating"),
        ("/?state=done", 400, "The state"),
        ("/overview?since=03/04/2025", 400, "year-month-day"),
        ("/?after=x", 400, "not a page"),
        ("/?session=other", 404, "no session"),
        ("/session", 400, "missing or bad id"),
        ("/session?id=s&before=x", 400, "bad before"),
        (f"/session?id=s&after={10**30}", 400, "after"),
        (f"/sessions?after={10**30}", 400, "after"),
        ("/session?id=%00", 400, "id"),
        ("/feedback/%00", 404, "not here"),
        ("/message?id=s&seq=2", 404, "not here"),
        ("/export/xml", 400, "The format"),
        ("/?q=%00%22*&model=%00&until=9999-12-31&since=0001-01-01", 200, "No feedback matches"),
        ("/?lable=tone", 200, "no filter <bdi><code>lable<"),
        ("/overview?group=arm&lable=tone", 200, "no filter <bdi><code>lable<"),
        ("/?rating=+Negative&state=OPEN&since=20231115", 200, "No note"),
    ]:
        answer = client.get(path)
        assert answer.status_code == status, path
        assert words in answer.text.partition("<main")[2], path


def test_a_comment_over_the_limit_is_refused_and_not_lost(send, inbox, client):
    send(*exchange("s"))
    item = next(inbox.feedback())
    form = {"state": "resolved", "comment": "长" * 3000, "csrf": csrf_of(client)}
    answer = client.post(f"/feedback/{item.id}", data=form)
    assert answer.status_code == 422
    assert form["comment"] in answer.text
    assert list(inbox.feedback()) == [item]


def test_the_queue_and_the_sessions_are_paged_newest_first(send, inbox, client):
    send(*(r for n in range(61) for r in exchange(f"s{n:02}", note=f"n{n:02}", time=NOON + n)))
    inbox.erase("s30")
    newest_first = [f"{n:02}" for n in reversed(range(61)) if n != 30]
    for path, name in (("/sessions", r"<bdi>s(\d\d)<"), ("/?rating=negative", r">n(\d\d)<")):
        first = client.get(path)
        second = follow(client, first, 'rel="next" href="([^"]+)"')
        assert re.findall(name, first.text) == newest_first[:50]
        assert re.findall(name, second.text) == newest_first[50:]
        assert 'rel="next"' not in second.text
    back = follow(client, second, 'rel="prev" href="([^"]+)"')
    assert re.findall(name, back.text) == newest_first[:50]
    assert back.url.params["rating"] == "negative"


def test_each_page_shows_a_rating_that_has_everything_under_all_filters(send, inbox, client):
    """The tests in a browser use SQLite alone, so this takes their queries to PostgreSQL."""
    said = {"note": "walrus", "category": "other", "rater": "eve", "ownId": "m42"}
    said |= {"extra": facts(model="big", metadata={"arm": "B"})}
    send(message(0, "user", "Why?"), message(1, "assistant", "Because."))
    send(span(2, "the-call", outputs=["m1"]), put(3, 1, **said))
    key = next(inbox.feedback()).id
    inbox.review(key, better_answer="First try", labels=["tone"], assignee="owner")
    inbox.review(key, better_answer="Second try", comment="Seen it", state="resolved")
    send(put(4, 1, **said))
    query = (
        "q=walrus&rating=negative&category=other&model=big&app=app&version=1&state=resolved"
        "&since=2023-11-15&until=2023-11-15&session=s&own_id=m42&rater=eve&meta.arm=B"
        "&label=tone&mine=true&reviewed=true&changed_since_state=true"
    )
    for path, *shown in [
        (f"/?{query}", key, "Changed since it was resolved"),
        ("/", key, "Show what changed"),
        (f"/overview?group=arm&{query}", "Feedback by label", "changed 1 piece of feedback"),
        (f"/feedback/{key}?{query}", "First try", "Seen it", "the-call", "Keep resolved"),
        (f"/export?{query}", "1 row", "Changed since state"),
        ("/sessions", "life-s"),
        ("/session?id=s&after=0", "Because.", "walrus", "the-call"),
        ("/session?id=s&before=1", "Why?"),
        ("/erase?id=s", "Erase for good"),
    ]:
        page = client.get(path).text
        assert [words for words in (*shown, "no filter") if words in page] == shown, path


def test_a_session_whose_rating_was_withdrawn_can_still_be_read(send, client):
    send(*exchange("s", answer="An answer"), bare(3, "message-delete", {"messageId": "m1"}))
    assert "No feedback yet" in client.get("/").text
    page = follow(client, client.get("/sessions"), r'href="([^"]+/session\?[^"]+)"')
    assert "An answer" in page.text
    assert "Erase this session" in page.text


def test_a_revoked_session_shows_nothing(send, client):
    send(*exchange("s", answer="An answer"), bare(3, "revoke", {}))
    assert "revoked or erased" in client.get("/session?id=s").text
    assert client.get("/message?id=s&seq=1").status_code == 404


def test_a_rating_shared_alone_says_that_its_answer_is_not_here(send, inbox, client):
    send(put(2, 1, shares=[2, 2], note="Alone"))
    page = client.get(f"/feedback/{next(inbox.feedback()).id}").text
    assert "The rated answer was not shared." in page
    assert "Not shared: events 0–1" in page


def test_a_download_is_the_export_with_the_same_filters(send, inbox, client):
    send(*exchange("a", correction="Better"), *exchange("b", rating="positive"))
    for format in FORMATS:
        export = inbox.export(format, Filters(rating="negative"))
        answer = client.get(f"/export/{format}?rating=negative")
        assert answer.content == b"".join(export)
        assert export.rows == 1
        assert answer.headers["content-disposition"] == f'attachment; filename="{export.filename}"'


def test_the_export_page_says_how_many_ratings_are_skipped(send, client, monkeypatch):
    send(*exchange("a"), put(2, 1, shares=[2, 2]))
    assert "1 rating skipped" in client.get("/export").text
    assert client.get("/export/kto").headers["sayso-skipped"] == "incomplete=1"
    assert client.get("/export/csv").headers["sayso-skipped"] == "none"
    monkeypatch.setattr(downloads, "COUNTED_UNASKED", 1)
    page = client.get("/export")
    assert "rating skipped" not in page.text
    assert "1 rating skipped" in follow(client, page, 'href="([^"]+)">Count the KTO').text


def test_a_message_too_long_for_the_page_can_be_downloaded_whole(send, inbox, client):
    text = "word " * 30_000 + "the end"
    send(*exchange("s", answer=text))
    page = client.get(f"/feedback/{next(inbox.feedback()).id}")
    assert "the end" not in page.text
    whole = follow(client, page, 'href="([^"]+)">Download the whole message')
    assert whole.json()["parts"] == [{"type": "text", "content": text}]


def test_a_database_failure_is_an_error_and_never_an_empty_page_or_file(inbox, client, monkeypatch):
    def fail():
        raise StorageError("The database failed.")

    monkeypatch.setattr(inbox._database, "read", fail)
    assert {client.get(path).status_code for path in ("/", "/export/csv")} == {503}


def test_the_empty_queue_mentions_the_key_once_one_is_needed(inbox, client):
    assert "SAYSO_HEADERS" not in client.get("/").text
    inbox.keys.create("app")
    assert "SAYSO_HEADERS" in client.get("/").text
