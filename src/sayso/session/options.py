"""Checking and applying the policy that an app gives a session."""

from sayso.consent import ownership
from sayso.consent.acts import Acts
from sayso.consent.destination import destination_of
from sayso.consent.policy import SessionPolicy
from sayso.errors import InvalidInput
from sayso.host import Host
from sayso.log.catalog import Header
from sayso.log.raters import check_name
from sayso.log.store import Log
from sayso.log.values import check_choice, utf8_size
from sayso.settings import SHARE_LEVELS, Share, is_endpoint_url

_MAX_DESTINATION_BYTES = 2000


def changed_policy(
    host: Host,
    policy: SessionPolicy,
    max_share: Share | None,
    destination: str | None,
    subject: str | None,
) -> SessionPolicy:
    """None leaves a field as it is. An empty `destination` or `subject` removes it."""
    return SessionPolicy(
        policy.max_share
        if max_share is None
        else check_choice(max_share, SHARE_LEVELS, "max_share"),
        policy.destination if destination is None else _destination(host, destination),
        policy.subject if subject is None else _subject(subject),
    )


def apply_policy(host: Host, log: Log, header: Header, policy: SessionPolicy) -> None:
    before = ownership.subject_of(log)
    Acts(log, header, host.policy).change_policy(policy)
    ownership.follow_change(log, before, host.builder.keyed_hash)


def _subject(given: str) -> str | None:
    return None if given == "" else check_name(given, "The subject")


def _destination(host: Host, given: str) -> str | None:
    size = utf8_size(given, "The destination")
    if given in ("", host.policy.destination):  # that may be an exporter's name
        return given or None
    if size > _MAX_DESTINATION_BYTES or not is_endpoint_url(given.strip()):
        raise InvalidInput(
            "The destination must be a full OTLP logs URL, such as http://127.0.0.1:4318/v1/logs."
        )
    return destination_of(given.strip(), host.gate.database.meta["secret"])
