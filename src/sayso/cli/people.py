"""The command that downloads the model of the rule set `people`."""

from functools import partial
from typing import Annotated

import typer

from sayso.cli.terminal import fail, say

commands = typer.Typer(help="The model that finds names, for redaction.", no_args_is_help=True)


@commands.command()
def fetch(
    hub: Annotated[
        str | None,
        typer.Option(envvar="HF_ENDPOINT", metavar="URL", help="A mirror of Hugging Face."),
    ] = None,
) -> None:
    """Download the model, 438 MB, from Hugging Face. SAYSO_PEOPLE_MODEL chooses the folder."""
    from rich.console import Console
    from rich.progress import Progress

    from sayso.redaction.people import model_folder, store
    from sayso.settings import is_endpoint_url

    if hub and not is_endpoint_url(hub):
        fail(f"Give the mirror as a full URL, such as {store.HUB}")
    folder, console = model_folder(), Console(stderr=True)
    for file in store.lacking(folder):
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task(file.name, total=file.size)
            store.download(file, folder, hub or store.HUB, partial(progress.advance, task))
    say(f"{store.REPOSITORY} at {store.REVISION[:7]} is in {folder}")
