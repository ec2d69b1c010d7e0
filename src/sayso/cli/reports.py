"""Plain words for what became of feedback. All of it is read from receipts."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sayso.cli.terminal import count, message_name, one_line, print_json, say

if TYPE_CHECKING:
    from sayso import Receipt, Session, SharingStatus
    from sayso.cli.draft import Outcome
    from sayso.delivery.status import WaitingGrant

DELIVERY_SECONDS = 3.0
# The first that any receipt has names the outcome of them all.
_DELIVERIES = {
    "waiting": "waiting",
    "failed": "rejected",
    "partial": "rejected",
    "sent": "accepted",
}


def print_saved(session: "Session", outcome: "Outcome") -> None:
    from sayso.log.model import Event

    item = outcome.saved
    if isinstance(item, Event):
        say(f"Saved your remark on {one_line(session.id)}.")
        return
    is_same, is_private = item == outcome.previous, item.share == "none"
    verb, name = "Already rated" if is_same else "Rated", message_name(item.message_id, item.own_id)
    say(f"{verb} {name} {item.rating}{', privately' if is_private else ''}.")
    if is_same and not is_private:
        say("An unchanged rating shares nothing new. An edit or a remark does.")
    if is_private and outcome.seq is not None:
        say("That withdraws your earlier rating. Only the withdrawal can leave.")


def report(session: "Session", seq: int | None, result: dict[str, Any] | None) -> None:
    """Deliver the feedback at `seq`, and say how that went: with a `result`, as JSON."""

    def its_receipts() -> list["Receipt"]:
        return [receipt for receipt in session.sharing.receipts() if receipt.seq == seq]

    if any(receipt.state == "waiting" for receipt in its_receipts()):
        deliver(session)
    receipts, status = its_receipts(), session.sharing.status()
    if result is not None:
        print_json({"sessionId": session.id} | result | outcome_json(receipts, status))
        return
    for receipt in receipts:
        if receipt.state == "sent":
            say(f"Sent to {receipt.destination}.", "green")
        print_setback(session.id, receipt, status)
    if not receipts:
        say("Nothing was sent.")
    print_waiting(status.waiting)


def deliver(session: "Session") -> None:
    """Flush, for as long as this session's delivery makes progress. Ctrl-C ends only the wait."""
    from sayso.cli.prompts import Cancelled, interruptible
    from sayso.session.setup import flush

    left = math.inf
    with suppress(Cancelled), interruptible():
        while not flush(session, DELIVERY_SECONDS):
            waiting = session.sharing.status().waiting
            queued = sum(grant.records for grant in waiting if grant.state == "queued")
            if not 0 < queued < left:
                return
            left = queued


def outcome_json(receipts: Sequence["Receipt"], status: "SharingStatus") -> dict[str, Any]:
    """`delivery` is "waiting", "rejected", "accepted" or "none"."""
    from sayso.session.documents import status_json, to_document

    states = {receipt.state for receipt in receipts}
    return {
        "delivery": next((name for state, name in _DELIVERIES.items() if state in states), "none"),
        "receipts": list(map(to_document, receipts)),
        "sharing": status_json(status),
    }


def print_setback(session_id: str, receipt: "Receipt", status: "SharingStatus") -> None:
    """Say why feedback that no longer waits did not arrive whole, and how to send it again."""
    what = f"the {receipt.kind} at seq {receipt.seq} of {one_line(session_id)}"
    match receipt.state:
        case "failed":
            say(f"Not sent to {receipt.destination}: {what}, since {receipt.reason}.", "red")
        case "partial":
            say(f"Partly sent to {receipt.destination}: {what}, since {receipt.reason}.", "yellow")
        case "cancelled":
            say(f"Cancelled: {what}, since {receipt.reason}.")
        case "saved" if status.mode == "DISABLED":
            say("Nothing was sent: sharing is disabled.")
        case "saved" if status.destination is None:
            say("Nothing was sent: no endpoint is set (SAYSO_ENDPOINT).")
        case "saved":
            say("Nothing was sent: it was saved while this session could share nothing.")
    if receipt.state in ("failed", "partial"):
        say("  `sayso resend` sends it again.")


def print_waiting(grants: Iterable["WaitingGrant"]) -> None:
    for grant in grants:
        what = "retraction pending" if grant.retraction else count(grant.records, "record")
        say(
            f"Still waiting for {grant.destination}: session {one_line(grant.session_id)}, "
            f"seq {grant.seq}, {what} ({grant.state}).",
            "yellow",
        )
        say(f"  Reason: {grant.reason}\n  Remedy: {grant.remedy}")
