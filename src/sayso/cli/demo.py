"""`sayso demo`."""

import os
import signal
import subprocess
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from sayso.cli.terminal import count, fail, one_line, say

if TYPE_CHECKING:
    from sayso.demo.stage import Stage
    from sayso.importers import Problem

commands = typer.Typer()

_MESSAGES_SHOWN = 12
_FILES_HELP = "Your own conversations, in any format that `sayso import` reads. Default: samples."
_INTERACTIVE_HELP = (
    "Serve the demo's page, or run through it in text and exit. Default: serve it in a terminal."
)


@commands.command()
def demo(
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE", help=_FILES_HELP)] = None,
    interactive: Annotated[
        bool | None, typer.Option("--interactive/--non-interactive", help=_INTERACTIVE_HELP)
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    port: Annotated[int, typer.Option(help="The page's port; 0 is any free one.")] = 0,
) -> None:
    """Rate a conversation, see it arrive redacted, revoke it, and see it go.

    It all happens on this machine, in a scratch folder. Your SAYSO_* settings are ignored.
    """
    from sayso.demo.stage import open_stage

    if interactive is None:
        interactive = sys.stdin.isatty() and sys.stdout.isatty()
    users_environment = dict(os.environ)
    errors = []

    def tell(problem: "Problem") -> None:
        say(f"{problem.level.capitalize()}: {one_line(str(problem))}", "yellow", stderr=True)
        if problem.level == "error":
            errors.append(problem)

    # However the demo is stopped, its copies of the conversations are deleted.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with open_stage(files or [], tell) as stage:
        if interactive:
            _serve(stage, port, users_environment if browser else None)
        else:
            _run_through(stage)
    if errors and not interactive:
        fail(f"Not everything could be imported: see the {count(len(errors), 'error')} above.")


def _serve(stage: "Stage", port: int, browser_environment: dict[str, str] | None) -> None:
    from sayso.demo.screen import create_app
    from sayso.demo.stage import SHARING_IS_OFF, TO_TURN_IT_ON
    from sayso.web.login import login_link
    from sayso.web.serving import serve

    def announce(url: str) -> None:
        link = login_link(url, stage.token)
        say(f"The demo is running with {count(len(stage.titles), 'conversation')}. Open:\n")
        say(f"  {link}\n", "bold")
        if not stage.is_sharing:
            say(f"{SHARING_IS_OFF} To see a rating arrive, run: {TO_TURN_IT_ON}", "yellow")
        say("Nothing leaves this machine. Ctrl+C stops the demo and deletes its data.", "dim")
        if browser_environment is not None:
            _open_browser(link, browser_environment)

    serve(create_app(stage), port=port, announce=announce)


def _open_browser(link: str, environment: dict[str, str]) -> None:
    """In a process of its own, so that the browser keeps the user's proxy settings."""
    # Without a desktop, Python would start a text browser.
    if sys.platform != "linux" or environment.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        silent = subprocess.DEVNULL
        subprocess.Popen(
            [sys.executable, "-I", "-m", "webbrowser", link],
            env=environment,
            stdin=silent,
            stdout=silent,
            stderr=silent,
            start_new_session=True,
        )


def _run_through(stage: "Stage") -> None:
    from sayso.cli.inbox_transcript import print_conversation
    from sayso.demo.samples import FAKE_KEY
    from sayso.demo.stage import TO_SEE_A_TRACE
    from sayso.demo.tour import Tour, TourFailed

    def show_inbox() -> None:
        held = count(sum(1 for _ in stage.inbox.sessions()), "conversation")
        ratings = count(sum(1 for _ in stage.inbox.feedback()), "rating")
        say(f"   The inbox holds {held} and {ratings}.\n")

    def spans_at_home(session_id: str) -> int:
        return len(stage.spans_at_home(stage.host.sessions.get(session_id)))

    try:
        tour = Tour(stage)
        say(f"A host and an inbox are running on this machine ({stage.inbox_url}).\n", "dim")
        held = count(len(stage.titles), "conversation")
        if stage.is_traced:
            spans = count(sum(map(spans_at_home, stage.titles)), "OpenTelemetry span")
            say(f"1. An app has {held}, and the host keeps its {spans}.", "bold")
        else:
            say(f"1. Import {held} on the host.", "bold")
        if stage.has_samples:
            say(f"   One of them holds a made-up key, {FAKE_KEY[:14]}…")
        tour.check_nothing_left()
        show_inbox()
        say(f"2. Rate an answer in {one_line(tour.session.id)}: thumbs down, with a note.", "bold")
        rating = tour.rate()
        show_inbox()
        received = stage.inbox.conversation(rating, size=_MESSAGES_SHOWN)
        print_conversation(stage.inbox, [received])
        if received.earlier is not None or received.later is not None:
            say("\nThe inbox also holds the other messages, which are left out here.", "dim")
        if stage.is_traced:
            unrated = count(
                sum(map(spans_at_home, stage.titles.keys() - {tour.session.id})), "span"
            )
            say(f"\n   The {unrated} of the chats that nobody rated stayed home.")
        say("\n3. Revoke it.", "bold")
        tour.revoke()
        show_inbox()
    except TourFailed as failure:
        fail(str(failure))
    say("Nothing left before the rating, all of it arrived, and revoking erased it.", "green")
    if stage.has_samples and not stage.is_traced:
        say(TO_SEE_A_TRACE, "dim")
    say("To do this yourself in a browser: sayso demo --interactive", "dim")
