"""Named reviewers: their names, their tokens and their removal."""

import json

import httpx
import pytest

from sayso import InvalidInput
from sayso.inbox import Inbox, create_app
from sayso.web.login import login_link
from sayso.web.serving import serve_in_thread
from tests.support.chat import sql

on_sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def test_a_name_is_one_persons_and_only_the_tokens_hash_is_stored(inbox, database):
    token = inbox.reviewers.add(" Zoë ", role="admin")
    inbox.reviewers.add("ann")
    for name in (
        "ZOË",
        "Zoe\u0308",
        "Owner",
        "",
        " ",
        "a\x1bb",
        "a\0",
        "\u202eann",
        "x" * 65,
        None,
    ):
        with pytest.raises(InvalidInput):
            inbox.reviewers.add(name)
    with pytest.raises(InvalidInput, match="reviewer, admin"):
        inbox.reviewers.add("bob", role="boss")
    assert [(one.name, one.may_manage) for one in inbox.reviewers.list()] == [
        ("ann", False),
        ("Zoë", True),
    ]
    stored = str(sql(database, "SELECT * FROM reviewers"))
    assert "Zoë" in stored
    assert token[-48:] not in stored
    inbox.reviewers.remove("zoë")
    with pytest.raises(InvalidInput, match="No reviewer"):
        inbox.reviewers.remove("zoë")


def test_removal_ends_logins_on_every_server_and_the_same_name_revives_none(inbox, database):
    token = inbox.reviewers.add("ann")
    with (
        Inbox(database) as other,
        serve_in_thread(create_app(inbox, token="the owner's")) as first,
        serve_in_thread(create_app(other, token="the owner's")) as second,
        httpx.Client(headers={"Host": "localhost"}, verify=False) as client,
    ):
        cookie = client.get(login_link(first, token)).headers["set-cookie"].partition(";")[0]
        client.cookies.clear()

        def statuses():
            logins = ({"Cookie": cookie}, {"Authorization": f"Bearer {token}"})
            return {
                client.get(url, headers=h).status_code for url in (first, second) for h in logins
            }

        assert statuses() == {200}
        inbox.reviewers.remove("ann")
        assert statuses() == {401}
        new = inbox.reviewers.add("ann")
        assert statuses() == {401}
        assert client.get(login_link(second, new)).status_code == 303


@on_sqlite_only
def test_the_commands_add_list_and_remove(cli, database, client):
    def reviewers(*arguments, **options):
        return cli("inbox", "reviewers", *arguments, "--database", database, **options).stdout

    token = reviewers("add", "Ann", "--role", "admin").strip()
    bearer = {"Authorization": f"Bearer {token}"}
    assert client.get("/export/csv", headers=bearer).status_code == 200
    listed = json.loads(reviewers("list", "--json"))
    assert listed == {"name": "Ann", "role": "admin", "createdAt": listed["createdAt"]}
    assert reviewers("remove", "Ann") == "Removed Ann.\n"
    assert client.get("/export/csv", headers=bearer).status_code == 401
