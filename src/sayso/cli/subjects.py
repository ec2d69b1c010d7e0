"""Commands that answer one person's request to see or to erase their data."""

import json
import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from sayso.cli.options import AppHistory, HostDatabase, open_host
from sayso.cli.terminal import AsJson, count, one_line, print_json, say

if TYPE_CHECKING:
    from sayso import Erasure

commands = typer.Typer(help="Export or erase all of one person's data.", no_args_is_help=True)

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="The `subject` of their sessions, and their `rater`.")
]
_DELIVERY_SECONDS = 10
_NOBODY = "{} is held under that name in {}. Names are compared exactly."


@commands.command()
def export(name: Name, database: HostDatabase = None) -> None:
    """Print all that this host holds of a person, unredacted, as JSON Lines. Sends nothing."""
    lines, where = 0, _existing(database)
    with open_host(database) as sayso:
        for line in sayso.subjects.export(name):
            print_json(json.loads(line))
            lines += 1
    if lines == 1:
        sys.stdout.flush()
        say(_NOBODY.format("Nothing", where), stderr=True)


@commands.command()
def erase(
    name: Name, history: AppHistory = None, database: HostDatabase = None, as_json: AsJson = False
) -> None:
    """Delete a person's sessions and feedback, and ask whoever got any to erase it.

    It cannot be undone. Repeat it to finish one that was cut short, or to see what still waits.
    """
    from sayso.session.documents import to_document
    from sayso.subjects.calls import brought_up_to_date

    where = _existing(database)
    with open_host(database, history) as sayso:
        erasure = sayso.subjects.erase(name)
        if erasure.waiting:
            sayso.flush(_DELIVERY_SECONDS)
            erasure = brought_up_to_date(sayso.subjects, name, erasure)
    if as_json:
        print_json(to_document(erasure))
    else:
        _report(erasure, where)


def _existing(database: str | None) -> str:
    """The database's name. Opening a wrong path would create it, and find nobody there."""
    from sayso.settings import Settings
    from sayso.storage.engine import check_exists, database_url, display_name

    url = database_url(Settings.load(database=database).database)
    check_exists(url)
    return one_line(display_name(url))


def _report(erasure: "Erasure", where: str) -> None:
    if erasure.sessions or erasure.feedback:
        own, feedback = count(len(erasure.sessions), "session"), count(erasure.feedback, "piece")
        say(f"Erased here: {own}, and {feedback} of feedback in other sessions.")
    elif erasure.sent or erasure.waiting:
        say("No session, rating or remark of theirs is left here.")
    else:
        say(_NOBODY.format("No session, rating or remark", where))
    for destination, number in Counter(one.destination for one in erasure.sent).items():
        say(f"Erasure requested: {destination} accepted {count(number, 'request')}.", "green")
    for one in erasure.waiting:
        verb = "Rejected by" if one.state == "failed" else "Still waiting for"
        say(f"{verb} {one.destination}: session {one_line(one.session_id)}.", "yellow")
        say(f"  Reason: {one.reason}")
    for session_id in erasure.reassigned:
        say(f"Left alone: {one_line(session_id)}, which no longer has this subject.", "yellow")
    if not erasure.scrubbed:
        say("Erased text is still in SQLite's files.", "yellow")
    if erasure.waiting or not erasure.scrubbed:
        say("The erasure is not finished. Run this command again later.", "yellow")
