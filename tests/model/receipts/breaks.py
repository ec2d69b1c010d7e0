"""Ways to make a receipt untrue on purpose, each with the violation that the oracle must report."""

from sayso.consent import deleted, receipts
from sayso.delivery import receipts as reading
from sayso.delivery import settling
from sayso.delivery.ledger import Ledger
from sayso.delivery.shipment import Shipment
from sayso.inbox.ingest import admission, revocations
from sayso.ranges import Ranges


def nothing(*_arguments):
    return None


def accepting(ledger, seqs, _why):
    ledger.mark_accepted(seqs)


def blaming_all(shipment, request, rejected, on_accepted=Shipment._on_accepted):
    on_accepted(shipment, request, rejected and sum(len(records) for _, records in request))


def always_sent(_seq, _missing, _reason):
    return receipts.Verdict("sent", None)


def only_after_a_loss(connection, destination, ledgers, revise=settling._revise):
    """Revises the receipts only where a grant has just ended with a loss."""
    lossy = {
        lifecycle_id: ledger
        for lifecycle_id, ledger in ledgers.items()
        if any(grant.lost or grant.is_expired for grant in ledger.closed)
    }
    revise(connection, destination, lossy)


def without_clashes(*arguments, sort=admission._without_repeats):
    row, fresh, _ = sort(*arguments)
    return row, fresh, []


BREAKS = {
    "a stub counts as the record": ("sent", Ledger, "mark_stubbed", accepting),
    "a partial success counts as a whole one": ("sent", Ledger, "mark_rejected", accepting),
    "one session's rejection fails all": ("failed|partial", Shipment, "_on_accepted", blaming_all),
    "an expired share counts as sent": ("sent", reading, "verdict", always_sent),
    "a later share makes up for nothing": (
        "failed|partial|saved",
        settling,
        "_revise",
        only_after_a_loss,
    ),
    "a cancelled share still waits": ("waiting", receipts, "end", nothing),
    "a deleted session is forgotten": ("unrevoked", deleted, "lifecycles", lambda *_: []),
}
BREAKS_OF_RESTORES = {
    "another event counts as a repeat": ("sent", admission, "_without_repeats", without_clashes),
    "a revocation spares a lost timeline": ("sent", revocations, "_lost", lambda *_: Ranges()),
}
