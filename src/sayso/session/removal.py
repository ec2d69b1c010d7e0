"""Deleting a session, for `delete`, `prune` and the erasure of its subject."""

from sayso.consent import deleted, deletions, span_ties, state
from sayso.feedback import items
from sayso.host import Host
from sayso.log import catalog
from sayso.log.catalog import Header
from sayso.log.store import Log


def remove(host: Host, log: Log, header: Header) -> None:
    is_lent = bool(log.borrows or host.lender)
    is_traced = bool(host.feeders) or span_ties.are_in_use(log.connection)
    items.remove_all(log)
    owed = deleted.prepare(log, header, host.builder.keyed_hash, is_lent=is_lent)
    state.remove(log)
    if is_lent:
        catalog.retire(log.connection, derived_lifecycle(host, header.id))
    catalog.remove(log, keep_seqs=owed)
    if is_traced:
        deletions.note(log.connection, header.id, host.builder.keyed_hash)


def derived_lifecycle(host: Host, session_id: str) -> str:
    """The first of a chat in an app's own tables.

    Every process comes to the same one, and nobody without the database's secret can.
    """
    return host.builder.keyed_hash("lifecycle", session_id)
