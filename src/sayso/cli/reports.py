"""Plain words for what will leave, what left, and what waits."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rich.filesize import decimal

from sayso.cli.terminal import count, one_line, say

if TYPE_CHECKING:
    from sayso import Preview, Sayso, Session, SharingStatus
    from sayso.delivery.status import WaitingGrant

DELIVERY_SECONDS = 3.0


def summary(preview: "Preview") -> str:
    kinds = ", ".join(f"{number} {kind}" for kind, number in sorted(preview.redactions.items()))
    facts = [
        f"{count(len(preview.records), 'record')}, {decimal(preview.size_bytes)}",
        f"redacted: {kinds}" if kinds else "nothing redacted",
        preview.withheld and f"{preview.withheld:,} withheld by a rule",
        preview.already_sent and f"{preview.already_sent:,} already sent",
    ]
    return "; ".join(str(fact) for fact in facts if fact) + "."


def deliver(sayso: "Sayso", session: "Session", before: "SharingStatus") -> "SharingStatus":
    """Flush, for as long as this session's delivery makes progress."""
    while True:
        sayso.flush(DELIVERY_SECONDS)
        after = session.sharing.status()
        is_stuck = all(grant.state != "queued" for grant in after.waiting)
        if is_stuck or after.sent == before.sent:
            return after
        before = after


def outcome_json(before: "SharingStatus", after: "SharingStatus") -> dict[str, Any]:
    """`delivery` is "waiting", "rejected", "accepted" or "none"."""
    from sayso.session.documents import status_json

    if after.waiting:
        delivery = "waiting"
    elif after.rejected > before.rejected:
        delivery = "rejected"
    else:
        delivery = "accepted" if _answered(before, after) else "none"
    return {"delivery": delivery, "sharing": status_json(after)}


def print_outcome(before: "SharingStatus", after: "SharingStatus") -> None:
    """Say what became of the session's records between two statuses."""
    answered, rejected = _answered(before, after), max(0, after.rejected - before.rejected)
    if accepted := answered - rejected:
        say(f"Sent to {after.destination}: {count(accepted, 'record')} accepted.", "green")
    if rejected:
        say(f"{after.destination} rejected {count(rejected, 'record')}.", "red")
    if (withheld := after.withheld - before.withheld) > 0:
        say(f"{count(withheld, 'record')} withheld: an empty stub went instead.", "yellow")
    print_waiting(after.waiting)
    if not answered and not after.waiting:
        if after.mode == "DISABLED":
            say("Nothing was sent: sharing is disabled.")
        elif after.destination is None:
            say("Nothing was sent: no endpoint is set (SAYSO_ENDPOINT).")
        else:
            say("Nothing was sent.")


def _answered(before: "SharingStatus", after: "SharingStatus") -> int:
    """A deleted session's counts vanish with its last retraction, so that is counted apart."""
    owed, still_owed = (sum(grant.retraction for grant in s.waiting) for s in (before, after))
    return max(after.sent - before.sent, owed - still_owed, 0)


def print_waiting(grants: Iterable["WaitingGrant"]) -> None:
    for grant in grants:
        what = "retraction pending" if grant.retraction else count(grant.records, "record")
        say(
            f"Still waiting for {grant.destination}: session {one_line(grant.session_id)}, "
            f"seq {grant.seq}, {what} ({grant.state}).",
            "yellow",
        )
        say(f"  Reason: {grant.reason}\n  Remedy: {grant.remedy}")
