"""The `sayso` command. Modules here import the library inside commands, to keep `--help` quick."""

import sys

import typer

from sayso.cli import (
    demo,
    feedback,
    importing,
    inbox,
    operations,
    people,
    serve,
    sessions,
    sharing,
    subjects,
)
from sayso.cli.terminal import fail
from sayso.errors import SaysoError, StorageError
from sayso.version import VERSION

app = typer.Typer(
    name="sayso",
    help="Feedback for LLM apps. A conversation stays here until someone agrees to share it.",
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback would print local variables, and so conversation text.
    pretty_exceptions_enable=False,
)
for module in (importing, sessions, feedback, sharing, serve, demo, operations):
    app.add_typer(module.commands)
app.add_typer(subjects.commands, name="subject")
app.add_typer(inbox.commands, name="inbox")
app.add_typer(people.commands, name="people")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"sayso {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except SaysoError as error:
        fail(f"{error} ({error.code})")
    except StorageError as error:
        fail(str(error))
