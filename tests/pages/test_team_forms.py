"""The review form and the queue's bar as they work without JavaScript."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso.inbox import Filters
from tests.inbox.sending import NOON, bare, exchange, put
from tests.pages.driving import hidden_fields, on_sqlite_only


@pytest.fixture
def item(send, inbox):
    send(*exchange("s"))
    return next(inbox.feedback())


def opened(client, item):
    """Opens the rating, and returns a function that posts its form as it was then."""
    return form_of(client, client.get(f"/feedback/{item.id}"))


def form_of(client, page):
    typed = re.findall(r'<textarea[^>]* name="(\w+)"[^>]*>\n(.*?)</textarea>', page.text, re.DOTALL)
    form = hidden_fields(page) | {name: html.unescape(text) for name, text in typed}
    form = {name: re.sub(r"\r\n?|\n", "\r\n", text) for name, text in form.items()}
    form["assignee"] = form["assignee_was"]
    return lambda **changed: client.post(page.url, data=form | changed)


def test_a_form_that_is_posted_many_times_at_once_adds_its_comment_once(item, inbox, log_in):
    ann, bo = (opened(log_in(name), item) for name in ("ann", "bo"))
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda post: post(comment="Done."), [ann, bo] * 4))
    assert {answer.status_code for answer in answers} == {303}
    assert sorted(said.by for said in inbox.comments(item.id)) == ["ann", "bo"]


@on_sqlite_only
def test_the_same_words_later_in_the_thread_are_a_new_comment(item, inbox, log_in):
    ann, bo = log_in("ann"), log_in("bo")
    for client, text in ((ann, "Done."), (ann, "Done."), (bo, "It is not."), (ann, "Done.")):
        opened(client, item)(comment=text)
    assert [said.text for said in inbox.comments(item.id)] == ["Done.", "It is not.", "Done."]


@on_sqlite_only
def test_an_old_form_undoes_nothing_that_it_did_not_touch(item, inbox, log_in):
    ann = log_in("ann")
    inbox.review(item.id, labels=["old", "a, b"], better_answer="\nOne\rtwo\r\n")
    post = opened(ann, item)
    theirs = {"state": "resolved", "assignee": "owner", "better_answer": "Theirs"}
    inbox.review(item.id, by="owner", add_labels=["new"], **theirs)
    assert post(add_labels=" x,y, ", remove_label="old").status_code == 303
    assert post(add_labels="a, b").status_code == 303
    now = inbox.get(item.id)
    assert {name: getattr(now, name) for name in theirs} == theirs
    assert now.labels == ("a, b", "new", "x", "y")
    assert opened(ann, item)(assignee="", better_answer=" ").status_code == 303
    assert (inbox.get(item.id).assignee, inbox.get(item.id).better_answer) == (None, None)


@on_sqlite_only
def test_whatever_is_refused_comes_back_with_the_draft(item, inbox, send, log_in):
    ann = log_in("ann")
    draft = {"comment": "My <words>", "better_answer": "\r\n长" * 13000}
    refused = opened(ann, item)(**draft, add_labels="x" * 65)
    assert (refused.status_code, inbox.get(item.id)) == (422, item)
    post = form_of(ann, refused)
    assert post().status_code == 303
    saved = inbox.get(item.id)
    assert (saved.comment, saved.better_answer) == ("My <words>", "\n长" * 13000)
    assert post(seq="two").status_code == 422
    send(bare(3, "message-delete", {"messageId": "m1"}))
    gone = post(comment="Too <late>", add_labels="typed label")
    assert "typed label" in gone.text
    assert (gone.status_code, "Too &lt;late&gt;" in gone.text) == (404, True)


@on_sqlite_only
def test_a_selection_passes_over_what_was_edited_since(send, inbox, log_in):
    ann = log_in("ann")
    send(*exchange("a"), *exchange("b"), *exchange("c", time=NOON))
    queue = ann.get("/?rating=negative")
    ticked = re.findall(r'name="item" value="([^"]+)"', queue.text)[:2]
    send(put(3, 1, session="b", note="Edited"))

    def post(**form):
        form = hidden_fields(queue) | {"item": ticked} | form
        return ann.post("/bulk?rating=negative", data=form, follow_redirects=True)

    for wrong in ({"do": "add_labels"}, {"do": "erase"}, {"do": "open", "item": []}):
        assert post(**wrong).status_code == 400
    done = post(do="resolved")
    assert re.search(r"1 piece of feedback changed\.\s+Left alone: 1 ", done.text)
    assert done.url.params["rating"] == "negative"
    [resolved] = inbox.feedback(Filters(state="resolved"))
    assert (resolved.session_id, resolved.state_by) == ("a", "ann")


def test_all_that_match_is_counted_first_and_takes_nothing_newer(send, inbox, log_in, monkeypatch):
    monkeypatch.setattr("sayso.inbox.pages.bulk.MAX_PAGE", 2)
    ann = log_in("ann")
    send(*(r for n in range(60) for r in exchange(f"s{n}")), *exchange("liked", rating="positive"))
    form = hidden_fields(ann.get("/?rating=negative")) | {"all": "1", "do": "take"}
    send(*exchange("dated long ago", time=NOON - 10**9), put(3, 1, session="s7", note="Edited"))
    asked = ann.post("/bulk?rating=negative", data=form)
    assert "Assign 59 pieces of feedback?" in asked.text
    assert not list(inbox.feedback(Filters(assignee="ann")))

    send(*exchange("later still"), put(3, 1, session="liked"))
    form = hidden_fields(asked)
    assert ann.post("/bulk?ratnig=negative", data=form).status_code == 400
    assert ann.post("/bulk", data=form | {"shown_at": ""}).status_code == 400
    done = ann.post("/bulk?rating=negative", data=form, follow_redirects=True)
    assert re.search(r"59 pieces of feedback changed\.\s+Left alone: 4 ", done.text)
    left = {one.session_id for one in inbox.feedback(Filters(unassigned=True))}
    assert left == {"dated long ago", "s7", "later still", "liked"}
