"""Who may use which route, and what becomes of wrong tokens."""

import re

import httpx
import pytest
from fastapi import routing
from starlette.routing import Mount

from sayso.inbox import create_app
from sayso.web import guesses
from sayso.web.login import login_link
from sayso.web.serving import serve_in_thread
from tests.inbox.sending import exchange
from tests.pages.conftest import TOKEN
from tests.pages.driving import hidden_fields, on_sqlite_only

pytestmark = on_sqlite_only
PROXIED = {"X-Forwarded-For": "192.0.2.1"}
WITHOUT_A_LOGIN = {"GET /login", "POST /login", "GET /healthz", "POST /v1/logs"}
WITHOUT_A_LOGIN |= {"GET /openapi.json", "GET /api/openapi.json"}
# Adding a route here says that it neither erases, exports nor configures.
FOR_REVIEWERS = {
    *("GET /", "POST /bulk", "GET /sessions", "GET /session", "GET /message", "GET /overview"),
    *("GET /feedback/{}", "POST /feedback/{}", "POST /logout"),
    *("GET /api/feedback", "GET /api/feedback/{}", "GET /api/changes"),
    *("PATCH /api/feedback", "PATCH /api/feedback/{}"),
}


def every_route(app):
    """As `METHOD /path/{}`. Newer FastAPIs keep included routers nested."""
    routes = getattr(routing, "iter_route_contexts", iter)(app.routes)
    return sorted(
        method + " " + re.sub(r"{[^}]*}", "{}", route.path)
        for route in routes
        if not isinstance(getattr(route, "route", route), Mount)
        for method in route.methods - {"HEAD"}
    )


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_each_route_is_for_admins_unless_it_is_listed(send, inbox, log_in, stranger, monkeypatch):
    monkeypatch.setattr(guesses, "FREE_GUESSES", 1000)
    send(*exchange("s", note="private note"))
    item, ann, admin = next(inbox.feedback()), log_in("ann"), log_in("bo", "admin")
    csrf = {"X-CSRF-Token": hidden_fields(ann.get("/"))["csrf"]}

    def ask(client, route, headers):
        method, path = route.split()
        path = path.replace("{}", "jsonl" if "export" in path else item.id)
        query = "" if path.startswith(("/api", "/export", "/bulk")) else "?id=s&seq=1"
        return client.request(method, path + query, headers=headers | PROXIED)

    routes = set(every_route(create_app(inbox)))
    assert routes >= FOR_REVIEWERS | WITHOUT_A_LOGIN
    for route in routes - WITHOUT_A_LOGIN:
        assert ask(stranger, route, {}).status_code == 401, route
    for route in FOR_REVIEWERS - {"POST /logout"}:
        assert ask(ann, route, csrf).status_code not in (401, 403), route
        if not route.startswith("GET"):
            foreign = csrf | {"Origin": "http://127.0.0.1:1"}
            assert {ask(ann, route, headers).status_code for headers in ({}, foreign)} == {403}
    closed = sorted(routes - WITHOUT_A_LOGIN - FOR_REVIEWERS)
    assert {"POST /erase", "GET /export", "GET /export/{}", "GET /metrics"} <= set(closed)
    for route in closed:
        for answer in (ask(ann, route, csrf), ask(stranger, route, bearer(ann.token))):
            assert (answer.status_code, "Only an admin" in answer.text) == (403, True), route
    assert list(inbox.feedback()) == [item]
    for route in closed:
        assert ask(stranger, route, bearer(admin.token)).status_code < 400, route
    assert list(inbox.feedback()) == []


def test_a_route_that_says_nothing_of_roles_is_for_admins(inbox):
    app = create_app(inbox, token=TOKEN)
    app.add_api_route("/new", lambda: "done", methods=["DELETE"])
    logins = ({}, bearer(inbox.reviewers.add("ann")), bearer(TOKEN))
    with serve_in_thread(app) as url, httpx.Client(base_url=url, verify=False) as client:
        assert [client.delete("/new", headers=h).status_code for h in logins] == [401, 403, 200]


def test_a_page_names_who_is_logged_in_and_offers_only_what_they_may_do(send, inbox, log_in):
    send(*exchange("s"))
    paths = ("/", f"/feedback/{next(inbox.feedback()).id}")
    for name, role, offered in (("ann", "reviewer", []), ("bo", "admin", ["export", "erase"])):
        client = log_in(name, role)
        text = "".join(client.get(path).text for path in paths)
        assert f"Logged in as {name}, with the role {role}" in text
        assert re.findall(r'href="/team/inbox/(export|erase)', text) == offered


def test_another_persons_login_ends_the_forms_of_the_one_before(send, inbox, log_in, url):
    send(*exchange("s"))
    path, browser = f"/feedback/{next(inbox.feedback()).id}", log_in("ann")
    form = hidden_fields(browser.get(path)) | {"comment": "Ann's words"}
    browser.get(login_link(url, browser.token))
    assert browser.post(path, data=form).status_code == 303
    browser.get(login_link(url, TOKEN))
    assert browser.post(path, data=form).status_code == 403


@pytest.mark.parametrize("owners", ["short", "long" * 8])
def test_wrong_tokens_are_limited_and_right_ones_still_work(inbox, monkeypatch, owners):
    monkeypatch.setattr(guesses, "SECONDS_TO_EARN_ONE", 3600)
    monkeypatch.setattr(guesses, "SECONDS_A_TURN", 0.001)
    anns = inbox.reviewers.add("ann", role="admin")
    with (
        serve_in_thread(create_app(inbox, token=owners)) as url,
        httpx.Client(base_url=url, verify=False) as client,
    ):

        def statuses(token):
            answers = [
                client.get("/", headers=bearer(token)),
                client.get("/metrics", headers=bearer(token)),
                client.post("/login", data={"token": token}),
                client.get(login_link(url, token)),
            ]
            assert all(("retry-after" in a.headers) == (a.status_code == 429) for a in answers)
            client.cookies.clear()
            return [answer.status_code for answer in answers]

        let_in = [200, 200, 303, 303]
        assert [*statuses("a"), *statuses(anns[:-1]), *statuses("c")] == [401] * 10 + [429] * 2
        assert statuses("d") == [429] * 4
        assert statuses(anns) == statuses(owners) == let_in

        # With the line full, a token that could be guessed is not even compared.
        client.get(login_link(url, owners))
        monkeypatch.setattr(guesses, "LONGEST_WAIT", -1)
        assert client.get("/", headers=bearer("a proxy's own")).status_code == 200
        client.cookies.clear()
        assert statuses(anns) == let_in
        assert statuses(owners) == ([429] * 4 if owners == "short" else let_in)
