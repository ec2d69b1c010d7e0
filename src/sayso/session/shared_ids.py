"""Tell an app the form in which one of its ids leaves."""

from sqlalchemy import Connection

from sayso.consent import deleted, id_forms, state
from sayso.delivery.receipts import read_receipts
from sayso.errors import SessionNotFound
from sayso.host import Host
from sayso.log import catalog


def shared_id(host: Host, session_id: str, message_id: str | None) -> str:
    keyed_hash = host.builder.keyed_hash
    one: id_forms.Id = ("session", session_id) if message_id is None else ("message", message_id)
    with host.gate.read() as connection:
        if route := _route(host, connection, session_id):
            is_hashed = bool(id_forms.foresee(connection, route, [one], keyed_hash))
        else:
            is_hashed = id_forms.is_telling(one[1])
    return id_forms.hashed(one[1], keyed_hash) if is_hashed else one[1]


def _route(host: Host, connection: Connection, session_id: str) -> id_forms.Route | None:
    """To where the session's feedback goes, or else last went. None if that is nowhere."""
    to = host.policy.destination
    try:
        header = catalog.find(connection, session_id)
        lifecycle_id = header.lifecycle_id
        to = state.standing(catalog.read_log(connection, header)).policy.destination or to
    except SessionNotFound:
        if not (earlier := deleted.lifecycles(connection, session_id, host.builder.keyed_hash)):
            return None
        lifecycle_id = earlier[-1]
    if to is None:
        receipts = reversed(read_receipts(connection, host.policy, lifecycle_id))
        to = next((receipt.destination for receipt in receipts if receipt.destination), None)
    return (
        None if to is None else id_forms.read_route(connection, lifecycle_id, to, session_id, None)
    )
