"""Checking the policy that an app gives a session."""

from sayso.consent.destination import destination_of
from sayso.consent.policy import SessionPolicy
from sayso.errors import InvalidInput
from sayso.host import Host
from sayso.log.values import check_choice, utf8_size
from sayso.settings import SHARE_LEVELS, Share, is_endpoint_url

_MAX_DESTINATION_BYTES = 2000


def changed_policy(
    host: Host, policy: SessionPolicy, max_share: Share | None, destination: str | None
) -> SessionPolicy:
    """None leaves a field as it is. An empty `destination` gives the choice back to the process."""
    return SessionPolicy(
        policy.max_share
        if max_share is None
        else check_choice(max_share, SHARE_LEVELS, "max_share"),
        policy.destination if destination is None else _destination(host, destination),
    )


def _destination(host: Host, given: str) -> str | None:
    size = utf8_size(given, "The destination")
    if given in ("", host.policy.destination):  # that may be an exporter's name
        return given or None
    if size > _MAX_DESTINATION_BYTES or not is_endpoint_url(given.strip()):
        raise InvalidInput(
            "The destination must be a full OTLP logs URL, such as http://127.0.0.1:4318/v1/logs."
        )
    return destination_of(given.strip(), host.gate.database.meta["secret"])
