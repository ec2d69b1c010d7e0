"""`sayso inbox reviewers`."""

from enum import StrEnum
from typing import Annotated

import typer

from sayso.cli.inbox_options import InboxDatabase, open_inbox
from sayso.cli.terminal import AsJson, local_time, one_line, print_json, print_table, say

commands = typer.Typer(help="Manage who can log in, and with what role.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The name that the team sees beside their work.")]


class Role(StrEnum):
    reviewer = "reviewer"
    admin = "admin"


@commands.command()
def add(
    name: Name,
    role: Annotated[
        Role, typer.Option(help="An admin may also erase, export and configure.")
    ] = Role.reviewer,
    database: InboxDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Add a reviewer and print their token, once."""
    with open_inbox(database) as inbox:
        token = inbox.reviewers.add(name, role=role.value)
    if as_json:
        print_json({"name": name.strip(), "role": role.value, "token": token})
    else:
        print(token)
        say("It is not shown again. It works on the login page, and for the API.", stderr=True)


@commands.command("list")
def list_reviewers(database: InboxDatabase = None, as_json: AsJson = False) -> None:
    """List the reviewers and their roles."""
    from sayso.session.documents import to_document

    with open_inbox(database) as inbox:
        reviewers = inbox.reviewers.list()
    if as_json:
        for reviewer in reviewers:
            print_json(to_document(reviewer))
    elif reviewers:
        rows = ((one.name, one.role, local_time(one.created_at or 0)) for one in reviewers)
        print_table(("NAME", "ROLE", "ADDED"), rows)
    else:
        say("No reviewers yet. Add one with `sayso inbox reviewers add NAME`.", stderr=True)


@commands.command()
def remove(name: Name, database: InboxDatabase = None, as_json: AsJson = False) -> None:
    """End a reviewer's token and logins at once. Their work stays."""
    with open_inbox(database) as inbox:
        inbox.reviewers.remove(name)
    if as_json:
        print_json({"name": name, "removed": True})
    else:
        say(f"Removed {one_line(name)}.")
