"""Commands for running Sayso on more than one machine."""

import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from sayso.cli.options import HostDatabase
from sayso.cli.terminal import AsJson, count, fail, print_json, say

commands = typer.Typer()


@commands.command()
def courier(database: HostDatabase = None) -> None:
    """Deliver what any process agrees to share, until stopped. Several may run at once."""
    from sayso.app import Sayso
    from sayso.session.setup import setup_of, start_courier

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Sayso(database) as sayso:
        setup = setup_of(sayso.sessions)
        if setup.mode == "DISABLED":
            fail("Sharing is disabled, by SAYSO_MODE or DO_NOT_TRACK.")
        if setup.destination is None:
            fail("There is nowhere to deliver to. Set SAYSO_ENDPOINT.")
        start_courier(sayso.sessions)
        say(f"Delivering to {setup.destination}. Press Ctrl+C to stop.", stderr=True)
        while True:
            time.sleep(3600)


@commands.command()
def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="A host's or inbox's SQLite file.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="An empty PostgreSQL database.")],
    as_json: AsJson = False,
) -> None:
    """Copy a database whole, with its grants and tombstones. Stop whatever uses it first."""
    from sayso.inbox.schema import INBOX
    from sayso.storage.copying import copy_database
    from sayso.storage.schema import HOST

    kind, rows = copy_database(source, target, (HOST, INBOX))
    if as_json:
        print_json({"kind": kind, "rows": rows})
        return
    sessions, events = count(rows["sessions"], "session"), count(rows["events"], "event")
    say(f"Copied the {kind} database: {sessions}, {events}.")
    say("Use only the new one from now on: the old file will not hear of revocations.")
