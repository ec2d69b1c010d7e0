"""`sayso inbox forward`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayso.cli.inbox_options import InboxDatabase, open_inbox
from sayso.cli.terminal import AsJson, count, local_time, one_line, print_json, print_table, say

if TYPE_CHECKING:
    from sayso.inbox import ForwardTarget, Inbox

commands = typer.Typer(
    help="Forward feedback to tracing tools, webhooks and Slack.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(help="What you call the target.")]

_TOLD = "It gets ratings, their facts and a link, and no conversation or note."
_GETS = {
    "webhook": _TOLD,
    "slack": _TOLD,
    "otlp": "It gets conversations and notes. OTLP cannot delete, so an erasure only asks it to.",
}
_MIRRORED = "It gets conversations and notes. An erasure deletes them there too."


@commands.command()
def add(
    name: Name,
    to: Annotated[
        str,
        typer.Option(metavar="KIND", help="phoenix, mlflow, langfuse, otlp, webhook or slack."),
    ],
    url: Annotated[
        str | None,
        typer.Option(help="A secret one is not stored. Default: SAYSO_FORWARD_NAME_URL."),
    ] = None,
    project: Annotated[
        str | None,
        typer.Option(help="Phoenix's project, or MLflow's experiment. Default: sayso."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", help="beginning or now. Default: now for webhook and slack, else beginning."
        ),
    ] = None,
    database: InboxDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Add a target, which `sayso inbox serve` then keeps up to date."""
    from sayso.inbox.facade import InboxSettings
    from sayso.inbox.forward.addresses import variables_of
    from sayso.session.documents import to_document

    choices: dict[str, Any] = {"to": to, "start": start}
    with open_inbox(database) as inbox:
        target = inbox.forwarding.add(name, url=url, project=project, **choices)
        lacking = inbox.forwarding.needs(name)
    if as_json:
        print_json(to_document(target))
    else:
        backlog = count(target.waiting, "session")
        begins = f"It starts with the {backlog} here." if target.waiting else "It starts from now."
        say(f"Added {name}. {_GETS.get(to, _MIRRORED)} {begins}")
    if target.has_secret_url:
        variable = f"{variables_of(name)}_URL"
        say(
            f"Its URL may be a secret, so only {target.url} is stored. `sayso inbox serve` reads "
            f"the whole of it from {variable}.",
            stderr=True,
        )
    if lacking:
        say(f"Nothing is sent until you do this where the inbox runs: {lacking}.", stderr=True)
    if _GETS.get(to) == _TOLD and not InboxSettings.load().inbox_url:
        say("For the links, set SAYSO_INBOX_URL to where your team opens the inbox.", stderr=True)


@commands.command("list")
def list_targets(database: InboxDatabase = None, as_json: AsJson = False) -> None:
    """List the targets, with each one's lag and last error."""
    from sayso.session.documents import to_document

    with open_inbox(database) as inbox:
        targets = inbox.forwarding.list()
    if as_json:
        for target in targets:
            print_json(to_document(target))
    elif targets:
        headings = ("NAME", "KIND", "URL", "STATE", "WAITING", "LAG", "LAST ERROR")
        print_table(headings, map(_row, targets))
        for target in targets:
            _explain(target)
    else:
        say("No targets yet. Add one with `sayso inbox forward add`.", stderr=True)


@commands.command()
def remove(name: Name, database: InboxDatabase = None, as_json: AsJson = False) -> None:
    """Stop forwarding to a target. What it has got stays there."""
    from sayso.session.documents import to_document

    with open_inbox(database) as inbox:
        removed = inbox.forwarding.remove(name)
    if as_json:
        print_json(to_document(removed))
        return
    say(f"Removed {removed.name}.")
    if removed.traces or removed.feedback:
        left = f"{count(removed.feedback, 'piece')} of feedback"
        left = f"{count(removed.traces, 'trace')} and {left}" if removed.traces else left
        say(f"It keeps what it got, {left}. Later withdrawals and erasures will not reach it.")
    if removed.waiting:
        say(f"It was behind on {count(removed.waiting, 'session')}, perhaps on their erasure.")


def mention_targets(inbox: "Inbox") -> None:
    """After an erasure, which is not yet one at any target."""
    if inbox.forwarding.list():
        advice = "The running inbox passes this on to its targets. See `sayso inbox forward list`."
        say(advice, stderr=True)


def _row(target: "ForwardTarget") -> tuple[object, ...]:
    when = target.last_error_at
    return (
        *(target.name, target.kind, f"{target.url}/…" if target.has_secret_url else target.url),
        *(target.state, target.waiting, _duration(target.lag_seconds)),
        f"{local_time(when)} {target.last_error}" if when else "none",
    )


def _duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{seconds:.0f} s"


def _explain(target: "ForwardTarget") -> None:
    if target.state == "unserved":
        say(f"{target.name}: no running `sayso inbox serve` can serve it.", stderr=True)
    if target.stuck:
        say(f"{target.name}: {count(target.stuck, 'session')} will be tried again.", stderr=True)
    for stuck in target.stuck_sessions:
        say(f"  {one_line(stuck.lifecycle_id)}  {stuck.error}", stderr=True)
    if target.unconfirmed:
        doubt = f"{count(target.unconfirmed, 'item')} may be lost, and cannot be sent twice."
        say(f"{target.name}: {doubt}", stderr=True)
