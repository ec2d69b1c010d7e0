"""`sayso inbox`: receive, read and erase what was shared."""

from typing import Annotated

import typer

from sayso.cli import inbox_export, inbox_forward, inbox_keys, inbox_review, inbox_reviewers
from sayso.cli.inbox_options import InboxDatabase, InboxSession, open_inbox
from sayso.cli.options import OlderThan
from sayso.cli.terminal import AsJson, count, local_time, one_line, print_json, print_table, say

commands = typer.Typer(help="The team's server: receive, review and export.", no_args_is_help=True)


@commands.command()
def serve(
    database: InboxDatabase = None,
    host: Annotated[str, typer.Option(help="Beyond loopback, it needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 takes any free port.")] = 4318,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Processes to run.")] = 1,
) -> None:
    """Receive feedback over OTLP/HTTP, serve the review pages, and forward to the targets."""
    from sayso.inbox import serving

    def announce(url: str, link: str | None, needs_key: bool) -> None:
        senders = "with an ingest key" if needs_key else "from this machine, with no key"
        say(f"Receiving at {url}/v1/logs ({senders})")
        say(f"Review at {link}" if link else f"Review at {url}/ (log in with SAYSO_INBOX_TOKEN)")

    serving.serve(database, host=host, port=port, workers=workers, announce=announce)


@commands.command("list")
def list_sessions(
    erased: Annotated[bool, typer.Option("--erased", help="Include tombstones.")] = False,
    database: InboxDatabase = None,
    as_json: AsJson = False,
) -> None:
    """List the sessions that have arrived, oldest first."""
    from sayso.cli.inbox_transcript import condition
    from sayso.session.documents import to_document

    with open_inbox(database) as inbox:
        sessions = inbox.sessions(erased=erased)
        if as_json:
            for session in sessions:
                print_json(to_document(session))
            return
        rows = [
            (
                *(s.session_id, s.lifecycle_id, local_time(s.received_at)),
                *(s.events, s.ratings, s.remarks, condition(s)),
            )
            for s in sessions
        ]
    if rows:
        headings = ("SESSION", "LIFECYCLE", "RECEIVED", "EVENTS", "RATINGS", "REMARKS", "STATE")
        print_table(headings, rows)
    else:
        say(
            "Nothing is here yet. Run `sayso inbox serve`, set SAYSO_ENDPOINT to the URL that it "
            "prints, and rate an answer with `sayso rate`.",
            stderr=True,
        )


@commands.command()
def show(session: InboxSession, database: InboxDatabase = None, as_json: AsJson = False) -> None:
    """Show a session's conversation and feedback."""
    from sayso.cli import inbox_transcript

    with open_inbox(database) as inbox:
        windows = inbox_transcript.windows(inbox, session)
        if as_json:
            print_json(inbox_transcript.document(inbox, windows))
        else:
            inbox_transcript.print_conversation(inbox, windows)


@commands.command()
def erase(session: InboxSession, database: InboxDatabase = None, as_json: AsJson = False) -> None:
    """Erase a session's messages and feedback for good."""
    with open_inbox(database) as inbox:
        found = inbox.session(session)
        inbox.erase(found)
        inbox_forward.mention_targets(inbox)
    if as_json:
        print_json({"sessionId": found.session_id, "lifecycleId": found.lifecycle_id})
    else:
        say(f"Erased {one_line(found.session_id)}.")


@commands.command()
def prune(
    older_than: OlderThan,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them; erase nothing.")] = False,
    database: InboxDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Erase the sessions for which nothing new has arrived in that time."""
    with open_inbox(database) as inbox:
        pruned = inbox.prune(older_than=older_than, dry_run=dry_run)
        if pruned and not dry_run:
            inbox_forward.mention_targets(inbox)
    for session in pruned:
        ids = {"sessionId": session.session_id, "lifecycleId": session.lifecycle_id}
        if as_json:
            print_json(ids | {"erased": not dry_run})
        else:
            say("  ".join(map(one_line, ids.values())))
    if not as_json:
        say(f"{'Would erase' if dry_run else 'Erased'} {count(len(pruned), 'session')}.")


commands.command()(inbox_review.queue)
commands.command()(inbox_review.review)
commands.command()(inbox_export.export)
commands.command()(inbox_export.stale)
commands.add_typer(inbox_forward.commands, name="forward")
commands.add_typer(inbox_keys.commands, name="keys")
commands.add_typer(inbox_reviewers.commands, name="reviewers")
