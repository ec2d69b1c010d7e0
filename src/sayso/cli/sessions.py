"""Commands that read, fork and delete local sessions. None of them sends anything."""

from typing import Annotated

import typer

from sayso.cli.options import (
    HISTORY_HINT,
    AppHistory,
    Destination,
    HostDatabase,
    MaxShare,
    OlderThan,
    SessionId,
    Subject,
    open_chat,
    open_host,
    share_of,
)
from sayso.cli.terminal import (
    AsJson,
    count,
    local_time,
    message_name,
    one_line,
    print_json,
    print_table,
    say,
)
from sayso.errors import InvalidInput

commands = typer.Typer()


@commands.command()
def sessions(database: HostDatabase = None, as_json: AsJson = False) -> None:
    """List the sessions on this machine, oldest first."""
    from sayso.session import documents

    with open_host(database) as sayso:
        if as_json:
            for document in documents.sessions_json(sayso.sessions.list()):
                print_json(document)
            return
        rows = [
            (session.id, local_time(session.created_at), one_line(session.title or "", 60))
            for session in sayso.sessions.list()
        ]
    if rows:
        print_table(("SESSION", "CREATED", "TITLE"), rows)
    else:
        say("No sessions yet. Add some with `sayso import FILE`.", stderr=True)


@commands.command()
def show(
    session_id: SessionId,
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Show a session's conversation and feedback."""
    from sayso.cli.transcript import (
        print_indented,
        print_message,
        print_rating,
        print_remark,
        print_sources,
    )
    from sayso.log.model import REMARK
    from sayso.session import documents
    from sayso.session.setup import lacks_history

    with open_host(database, history) as sayso:
        session = open_chat(sayso, session_id)
        messages, lacks_text = session.messages(), lacks_history(session)
        ratings = [documents.to_document(item) for item in session.feedback.list()]
        own_events = session.events(after_seq=(session.seed_length or 0) - 1)
        remarks = [event.data for event in own_events if event.type == REMARK]
        states = session.sharing.status().ratings
        header = documents.session_json(session)
    if as_json:
        content = {"messages": [documents.message_json(message) for message in messages]}
        header |= {"keptByApp": True} if lacks_text else {}
        print_json(header | content | {"feedback": ratings, "remarks": remarks})
        return
    by_message: dict[str, list[dict[str, str]]] = {}
    for rating in ratings:
        by_message.setdefault(rating["messageId"], []).append(rating)

    def print_ratings(message_id: str) -> None:
        for rating in by_message.pop(message_id, []):
            print_rating(rating, states.get((message_id, rating.get("rater")), ""))

    say(f"Session {one_line(session.id)}", "bold")
    if lacks_text:
        say(f"The app keeps this chat, and may have changed it since. {HISTORY_HINT}", "yellow")
    for message in messages:
        say()
        name = message_name(message.id, message.own_id)
        print_message(message.role, f"{name}  {message.model or ''}", message.parts)
        if lacks_text and not message.parts:
            print_indented("(the app keeps this text)", "dim")
        print_sources(message.sources)
        print_ratings(message.id)
    for message_id, [first, *_] in list(by_message.items()):
        say(f"\nReplaced message {message_name(message_id, first.get('ownId'))}", "dim")
        print_ratings(message_id)
    for remark in remarks:
        say()
        print_remark(remark)


@commands.command()
def fork(
    session_id: SessionId,
    new_id: Annotated[str | None, typer.Argument(help="The fork's id. Default: random.")] = None,
    through_seq: Annotated[int | None, typer.Option(help="The last event to copy.")] = None,
    max_share: MaxShare = None,
    destination: Destination = None,
    subject: Subject = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Copy a session into a new one, without its ratings, and print the new id.

    It inherits the limit, the destination and the subject, unless you give others.
    """
    from sayso.session import documents

    with open_host(database) as sayso:
        child = sayso.sessions.get(session_id).fork(new_id, through_seq)
        try:
            child.update(max_share=share_of(max_share), destination=destination, subject=subject)
        except InvalidInput:
            sayso.sessions.delete(child.id)
            raise
        document = documents.session_json(child)
    if as_json:
        print_json(document)
    else:
        say(child.id)


@commands.command()
def delete(session_id: SessionId, database: HostDatabase = None, as_json: AsJson = False) -> None:
    """Delete a session from this machine. What has left can still be revoked."""
    from sayso.session.asking import standing

    with open_host(database) as sayso:
        had_left = standing(sayso.sessions.get(session_id)).revocable
        sayso.sessions.delete(session_id)
    if as_json:
        print_json({"sessionId": session_id, "deleted": True})
    else:
        remains = (
            " What was shared stays with its receiver until `sayso revoke`." if had_left else ""
        )
        say(f"Deleted {one_line(session_id)}.{remains}")


@commands.command("delete-message")
def delete_message(
    session_id: SessionId,
    message_id: Annotated[
        str, typer.Argument(metavar="MESSAGE", help="Sayso's id or the app's, from `sayso show`.")
    ],
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Hide a message, and keep it out of every later share. It stays in the local log."""
    with open_host(database, history) as sayso:
        sayso.sessions.get(session_id).delete_message(message_id)
    if as_json:
        print_json({"sessionId": session_id, "messageId": message_id, "deleted": True})
    else:
        say(f"Deleted {one_line(message_id)}. No later share will hold it.")
        say("What was shared before stays with its receiver until `sayso revoke`.")


@commands.command()
def prune(
    older_than: OlderThan,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them; delete nothing.")] = False,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Delete idle sessions, sparing those with feedback that waits to be sent."""
    with open_host(database) as sayso:
        pruned = sayso.sessions.prune(older_than=older_than, dry_run=dry_run)
    for session_id in pruned:
        if as_json:
            print_json({"sessionId": session_id, "deleted": not dry_run})
        else:
            say(one_line(session_id))
    if not as_json:
        say(f"{'Would delete' if dry_run else 'Deleted'} {count(len(pruned), 'session')}.")
