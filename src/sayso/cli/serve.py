"""`sayso serve`."""

import os
from typing import Annotated

import typer

from sayso.cli.options import HostDatabase, open_host
from sayso.cli.terminal import say

commands = typer.Typer()

_EVERY_ADDRESS = ("0.0.0.0", "::", "[::]", "")


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8318,
    workers: Annotated[int, typer.Option(min=1, max=256, help="How many processes.")] = 1,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN",
            help="A site whose pages may call. Repeatable. Default: SAYSO_ALLOWED_ORIGINS.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A name to answer to, beside loopback. Repeatable. Default: SAYSO_ALLOWED_HOSTS.",
        ),
    ] = None,
    history: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:ATTRIBUTE",
            help="Your function that loads a chat by its id. Default: SAYSO_HISTORY.",
        ),
    ] = None,
    database: HostDatabase = None,
) -> None:
    """Serve the HTTP API, the widget, and pages for reading and rating local sessions.

    The backend's token is SAYSO_TOKEN. Without one, a token is made and a login link is printed.
    """
    from sayso.server.running import load_history
    from sayso.server.settings import ServerSettings
    from sayso.session.setup import setup_of
    from sayso.web import serving
    from sayso.web.login import login_link, new_token

    settings = ServerSettings.load(
        allowed_origins=allow_origin, allowed_hosts=allow_host, history=history
    )
    # Both are tried here first, so that a bad setting is reported once and not by every worker.
    load_history(settings.history)
    with open_host(database) as sayso:
        destination = setup_of(sayso.sessions).destination
    token = settings.token or new_token()
    listens_everywhere = host in _EVERY_ADDRESS
    names = settings.allowed_hosts + (() if listens_everywhere else (host,))
    for_workers = {
        "SAYSO_DATABASE": database,
        "SAYSO_TOKEN": token,
        "SAYSO_HISTORY": settings.history,
        "SAYSO_ALLOWED_ORIGINS": ",".join(settings.allowed_origins),
        "SAYSO_ALLOWED_HOSTS": ",".join(names),
    }
    os.environ.update({name: value for name, value in for_workers.items() if value is not None})

    def announce(url: str) -> None:
        if settings.token:
            say(f"Sayso is serving at {url}", "bold")
            say("Log in, and call the API, with the value of SAYSO_TOKEN.")
        else:
            say(f"Sayso is serving. Log in: {login_link(url, token)}", "bold")
            say("The link's token is also the API's, until a restart. Set SAYSO_TOKEN to keep one.")
        say(f"Shared feedback goes to {destination}" if destination else "Sharing is off.")
        if listens_everywhere and not names:
            say("Only loopback names are answered. Add others with --allow-host.", "yellow")

    app = "sayso.server.running:app_from_environment"
    serving.serve(app, host=host, port=port, workers=workers, announce=announce)
