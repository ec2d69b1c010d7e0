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
_AFTER_ERASURE = {
    "webhook": "is told of it afterwards, and must delete the ratings itself",
    "slack": "keeps its messages, which have ratings and facts but no conversation",
    "otlp": "is only asked to delete its copy, since OTLP cannot",
}
_DELETES = "keeps its copy at least until `sayso inbox forward list` shows nothing waiting"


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
    from sayso.inbox.forward.addresses import variables_of, variables_set
    from sayso.session.documents import to_document

    choices: dict[str, Any] = {"to": to, "start": start}
    with open_inbox(database) as inbox:
        target = inbox.forwarding.add(name, url=url, project=project, **choices)
        lacking = inbox.forwarding.needs(name)
    if as_json:
        print_json(to_document(target))
    else:
        backlog = count(target.waiting, "session")
        begins = f"It has {backlog} to catch up on." if target.waiting else "It starts from now."
        say(f"Added {name}. {_GETS.get(to, _MIRRORED)} {begins}")
    if target.has_secret_url:
        variable = f"{variables_of(name)}_URL"
        say(
            f"Its URL may be a secret, so only {target.url} is stored. `sayso inbox serve` reads "
            f"the whole of it from {variable}.",
            stderr=True,
        )
    if lacking:
        advice = f"Nothing is sent until you do this where the inbox runs: {lacking}."
        say(f"{advice} Then restart the inbox.", stderr=True)
    elif used := ", ".join(variables_set(variables_of(name))):
        say(f"The inbox needs {used} too. Restart it if it runs without.", stderr=True)
    if _GETS.get(to) == _TOLD and not InboxSettings.load().inbox_url:
        advice = "set SAYSO_INBOX_URL to where your team opens it"
        say(f"For links to an inbox that is not on loopback, {advice}.", stderr=True)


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
    if removed.kind in _GETS:  # which may still have what was erased, so no count would be true
        say("It keeps what it got. It will not hear of later withdrawals and erasures.")
    elif removed.traces or removed.feedback:
        left = (
            f"{count(removed.traces, 'trace')} and {count(removed.feedback, 'piece')} of feedback"
        )
        say(f"It keeps what it got, {left}. Later withdrawals and erasures will not reach it.")
    if removed.waiting:
        say(f"It was behind on {count(removed.waiting, 'session')}, perhaps on their erasure.")


def mention_targets(inbox: "Inbox") -> None:
    """After an erasure, which is not yet one at any target."""
    for target in inbox.forwarding.list():
        said = f"The target {target.name} {_AFTER_ERASURE.get(target.kind, _DELETES)}."
        if target.state != "ok" and target.kind != "slack":
            said += f" It is {target.state} now."
        say(said, stderr=True)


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
