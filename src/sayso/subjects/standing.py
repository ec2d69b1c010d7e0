"""How far an erasure has got. All of it is read from receipts."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection

from sayso.consent.erasing import Rater
from sayso.consent.policy import Policy
from sayso.consent.receipts import ReceiptState
from sayso.delivery.receipts import Receipt, at_seq, read_receipts
from sayso.host import Host
from sayso.subjects.finding import Found, find


@dataclass(frozen=True)
class ErasureRequest:
    """One destination was asked to erase what it got of this person in one session."""

    session_id: str
    lifecycle_id: str
    destination: str
    state: ReceiptState  # `sent`, `waiting`, or `failed` if the destination rejected it
    reason: str | None


@dataclass(frozen=True)
class Erasure:
    """What this call removed from the host, and how every request for this person stands.

    The erasure is finished when nothing is `waiting` and the files are `scrubbed`.
    """

    sessions: tuple[str, ...]  # the ids of those that this call deleted
    feedback: int  # the ratings and remarks that it erased in other people's sessions
    sent: tuple[ErasureRequest, ...]
    waiting: tuple[ErasureRequest, ...]  # not accepted yet; the next call repeats a failed one
    reassigned: tuple[str, ...]  # sessions left alone: once given this subject, they have lost it
    scrubbed: bool  # whether the erased text has left SQLite's files too


def standing(host: Host, name: str, sessions: tuple[str, ...], feedback: int) -> Erasure:
    """Of an erasure that has removed these `sessions` and this much `feedback`. Writes nothing."""
    found, rater = find(host, name), Rater(name, host.builder.keyed_hash)
    with host.gate.read() as connection:
        requests = list(_requests(connection, host.policy, rater, found))
    return Erasure(
        sessions,
        feedback,
        sent=tuple(request for request in requests if request.state == "sent"),
        waiting=tuple(request for request in requests if request.state != "sent"),
        reassigned=tuple(header.id for header in found.reassigned),
        scrubbed=host.janitor.is_done(),
    )


def _requests(
    connection: Connection, policy: Policy, rater: Rater, found: Found
) -> Iterator[ErasureRequest]:
    for lifecycle_id, session_id in found.own_deleted.items():
        receipts = read_receipts(connection, policy, lifecycle_id)
        latest = {r.destination: r for r in receipts if r.kind == "revocation"}
        yield from (_request(session_id, lifecycle_id, r) for to, r in latest.items() if to)
    for lifecycle_id, trace in found.traced.items():
        if lifecycle_id in found.own_deleted:
            continue
        for to, row in rater.requests(connection, lifecycle_id, trace).items():
            for receipt in read_receipts(connection, policy, lifecycle_id, at_seq(row.seq)):
                if receipt.destination == to:
                    yield _request(trace.session_id, lifecycle_id, receipt)


def _request(session_id: str, lifecycle_id: str, receipt: Receipt) -> ErasureRequest:
    destination = str(receipt.destination)
    return ErasureRequest(session_id, lifecycle_id, destination, receipt.state, receipt.reason)
