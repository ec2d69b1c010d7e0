"""Commands that show and control what leaves."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from sayso import clock
from sayso.cli import reports
from sayso.cli.options import (
    AppHistory,
    Destination,
    HostDatabase,
    Mask,
    MaxShare,
    Omit,
    Rater,
    SessionId,
    ShareLevel,
    Subject,
    open_chat,
    open_host,
    share_of,
)
from sayso.cli.terminal import AsJson, count, local_time, one_line, print_json, print_table, say
from sayso.errors import SessionNotFound

if TYPE_CHECKING:
    from sayso import Receipt, Sayso, SharingStatus

commands = typer.Typer()


@commands.command()
def preview(
    session_id: SessionId,
    message_id: Annotated[
        str | None,
        typer.Option(
            "--message", metavar="ID", help="Sayso's id or the app's. Default: as for a remark."
        ),
    ] = None,
    share: ShareLevel = None,
    through_seq: Annotated[int | None, typer.Option(help="Leave out later events.")] = None,
    omit: Omit = None,
    mask: Mask = None,
    rater: Rater = None,
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Show exactly what feedback would share, after redaction. Sends nothing."""
    from sayso.cli.preview import print_records, print_summary
    from sayso.session.documents import preview_json, to_document

    with open_host(database, history) as sayso:
        session = open_chat(sayso, session_id)
        shown = session.sharing.preview(
            share=share_of(share),
            message_id=message_id,
            rater=rater,
            through_seq=through_seq,
            omit=omit,
            mask=mask,
        )
        if as_json:
            print_json(preview_json(shown))
            for record in shown.records:
                print_json(to_document(record))
            return
        print_records(shown)
        print_summary(shown)
        say("Nothing was sent by this command.")


@commands.command()
def policy(
    session_id: SessionId,
    max_share: MaxShare = None,
    destination: Destination = None,
    subject: Subject = None,
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Show or change how much a session may share, where to, and whose it is. Sends nothing.

    Lowering the limit cancels the wider shares that have not left.
    """
    from sayso.session.documents import to_document

    with open_host(database, history) as sayso:
        session = open_chat(sayso, session_id)
        if (max_share, destination, subject) != (None, None, None):
            session.update(max_share=share_of(max_share), destination=destination, subject=subject)
        own = session.sharing.policy()
    if as_json:
        print_json({"sessionId": session.id} | to_document(own))
    else:
        say(f"Max share:   {own.max_share}")
        say(f"Destination: {own.destination or 'none of its own, so SAYSO_ENDPOINT applies'}")
        say(f"Subject:     {one_line(own.subject or 'none')}")


@commands.command()
def receipts(session_id: SessionId, database: HostDatabase = None, as_json: AsJson = False) -> None:
    """Show what became of each piece of feedback, oldest first, also after a delete or a prune."""
    from sayso.session.documents import to_document

    with open_host(database) as sayso:
        found = sayso.sessions.receipts(session_id)
    if as_json:
        for receipt in found:
            print_json(to_document(receipt))
    elif found:
        headings = ("SEQ", "GIVEN", "KIND", "RATER", "SHARE", "STATE", "DESTINATION", "REASON")
        print_table(headings, map(_row, found))
    else:
        say("No receipts. A private rating has none.", stderr=True)


@commands.command("shared-id")
def shared_id(
    session_id: SessionId,
    message_id: Annotated[
        str | None, typer.Argument(metavar="[MESSAGE]", help="The id of a message or tool call.")
    ] = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Print an id as the team sees it: as it is, or hashed if it holds personal data."""
    with open_host(database) as sayso:
        shared = sayso.sessions.shared_id(session_id, message_id)
    if as_json:
        print_json({"sharedId": shared})
    else:
        say(one_line(shared))


@commands.command()
def revoke(
    session_id: SessionId,
    history: AppHistory = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Take back all that a session has shared, even a deleted one, and ask for its erasure."""
    from sayso.session.documents import to_document

    with open_host(database, history) as sayso:
        started = clock.now()
        revocation = sayso.sessions.revoke(session_id)
        if revocation.destinations:
            sayso.flush(reports.DELIVERY_SECONDS)
        owed = [
            receipt
            for receipt in sayso.sessions.receipts(session_id)
            if receipt.kind == "revocation" and _is_news(receipt, started)
            if receipt.state not in ("saved", "cancelled")  # owed to nobody, or superseded by this
        ]
        state = _status_of(sayso, session_id)
    if as_json:
        result = {"sessionId": session_id} | to_document(revocation)
        print_json(result | reports.outcome_json(owed, state))
        return
    say(f"Revoked {one_line(session_id)}. Nothing it holds so far will be sent again.")
    if not revocation.destinations:  # which also shows up a mistyped id, where any id names a chat
        say("Nothing of it had left, so no erasure was requested.")
    for destination in dict.fromkeys(receipt.destination for receipt in owed):
        theirs = [receipt for receipt in owed if receipt.destination == destination]
        if all(receipt.state == "sent" for receipt in theirs):
            say(f"Erasure requested: {destination} accepted the request.", "green")
        for reason in {receipt.reason for receipt in theirs if receipt.state == "failed"}:
            say(f"{destination} rejected the request to erase: {reason}.", "red")
    reports.print_waiting(state.waiting)
    for fork in revocation.shared_forks:
        say(f"Its fork {one_line(fork)} was shared on its own. Revoke that too.", "yellow")


@commands.command()
def status(
    session_id: Annotated[
        str | None, typer.Argument(metavar="[SESSION]", help="Default: every session.")
    ] = None,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Show the mode, the destination, and why anything is still waiting."""
    from sayso.session.documents import status_json

    with open_host(database) as sayso:
        subject = sayso if session_id is None else sayso.sessions.get(session_id).sharing
        state = subject.status()
    if as_json:
        print_json(status_json(state))
        return
    say(f"Mode:        {state.mode}")
    say(f"Destination: {state.destination or 'none, so nothing can leave (set SAYSO_ENDPOINT)'}")
    say(
        f"Records:     {state.sent:,} sent, {state.expired:,} expired, "
        f"{state.withheld:,} withheld, {state.rejected:,} rejected"
    )
    say(f"Waiting:     {count(len(state.waiting), 'grant')}")
    reports.print_waiting(state.waiting)


@commands.command()
def flush(
    timeout: Annotated[float, typer.Option(min=0, help="Seconds to keep trying.")] = 10,
    database: HostDatabase = None,
    as_json: AsJson = False,
) -> None:
    """Send what was agreed to and still waits. Fails if some of it could not leave."""
    with open_host(database) as sayso:
        started, waiting = clock.now(), sayso.status().waiting
        is_done = sayso.flush(timeout)
        found: list[tuple[str, Receipt]] = []
        for session_id in dict.fromkeys(grant.session_id for grant in waiting):
            with suppress(SessionNotFound):
                own = sayso.sessions.receipts(session_id)
                found += [(session_id, r) for r in own if _is_news(r, started)]
        state = sayso.status()
    if as_json:
        print_json({"flushed": is_done} | reports.outcome_json([r for _, r in found], state))
    else:
        if sent := sum(receipt.state == "sent" for _, receipt in found):
            say(f"Sent to {state.destination}: {count(sent, 'piece')} of feedback.", "green")
        for session_id, receipt in found:
            reports.print_setback(session_id, receipt, state)
        reports.print_waiting(state.waiting)
        if not found and not state.waiting:
            say("Nothing was waiting to be sent.")
    raise typer.Exit(0 if is_done else 1)


def _row(receipt: "Receipt") -> tuple[object, ...]:
    given = (receipt.seq, local_time(receipt.given_at), receipt.kind, receipt.rater or "-")
    return (*given, receipt.share, receipt.state, receipt.destination or "-", receipt.reason or "")


def _is_news(receipt: "Receipt", since: int) -> bool:
    return receipt.state == "waiting" or (receipt.settled_at or 0) >= since


def _status_of(sayso: "Sayso", session_id: str) -> "SharingStatus":
    """What waits includes the retractions of deleted sessions that had this id."""
    status = sayso.status()
    waiting = tuple(grant for grant in status.waiting if grant.session_id == session_id)
    with suppress(SessionNotFound):
        status = sayso.sessions.get(session_id).sharing.status()
    return replace(status, waiting=waiting)
