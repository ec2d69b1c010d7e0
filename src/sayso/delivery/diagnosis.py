"""Why a grant waits, and what would help."""

from typing import Any, Literal, NamedTuple

from sayso.consent.grants import missing_rules
from sayso.consent.policy import Policy
from sayso.destinations.outcomes import Cause

GrantState = Literal["queued", "retrying", "parked", "disabled", "other-destination", "needs-rules"]

_THEN_FLUSH = "then run `sayso flush`."
_REMEDIES = {
    Cause.CREDENTIALS: f"Correct the key in SAYSO_HEADERS, {_THEN_FLUSH}",
    Cause.ADDRESS: (
        "Make this URL reach an OTLP logs receiver. If the URL itself is wrong, correct "
        "SAYSO_ENDPOINT and edit the rating or leave a remark: consent does not move to another "
        "address."
    ),
    Cause.CONTENT: f"See the collector's log and its size limit, {_THEN_FLUSH}",
    Cause.RATE_LIMIT: "The collector asked for a pause. Delivery resumes by itself.",
    Cause.CERTIFICATE: f"Point SSL_CERT_FILE at the collector's CA, {_THEN_FLUSH}",
    Cause.PROXY: f"Correct the proxy variable, or name the collector in NO_PROXY, {_THEN_FLUSH}",
    Cause.COLLECTOR: f"Check that the collector is up and healthy, {_THEN_FLUSH}",
    Cause.EXPORTER: "See the exporter's own log. Delivery resumes by itself.",
    Cause.DATABASE: f"Repair the database, {_THEN_FLUSH}",
}


class Diagnosis(NamedTuple):
    state: GrantState
    reason: str
    remedy: str


def diagnose(grant: Any, policy: Policy, now: int) -> Diagnosis:
    """`grant` is its row, with its delivery's `not_before`."""
    if policy.mode == "DISABLED":
        return Diagnosis(
            "disabled",
            "sharing is disabled",
            f"Unset SAYSO_MODE and DO_NOT_TRACK, {_THEN_FLUSH}",
        )
    if grant.destination != policy.destination:
        return Diagnosis(
            "other-destination",
            "it is for another destination",
            f"Set SAYSO_ENDPOINT to {grant.destination}, {_THEN_FLUSH}",
        )
    if missing := missing_rules(grant.rules, policy.rule_names):
        return Diagnosis(
            "needs-rules",
            f"it was agreed to under redaction rules that are not loaded: {', '.join(missing)}",
            f"Add those rules to SAYSO_REDACT, {_THEN_FLUSH}",
        )
    if grant.reason is None and grant.not_before > now:
        return Diagnosis("retrying", "the collector sent Retry-After", _REMEDIES[Cause.RATE_LIMIT])
    if grant.reason is None:
        return Diagnosis(
            "queued", "it is in the queue", "Keep the app running, or run `sayso flush`."
        )
    remedy = _REMEDIES.get(grant.cause, _REMEDIES[Cause.COLLECTOR])
    return Diagnosis("parked" if grant.parked else "retrying", grant.reason, remedy)
