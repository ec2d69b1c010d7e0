"""Ways to break a guarantee on purpose, to show that the checker notices."""

import sys
from dataclasses import replace
from itertools import count

from sayso.consent import acts, grants, keeper, terms
from sayso.consent.policy import SessionPolicy
from sayso.delivery import receipts
from sayso.destinations.http import HttpTransport
from sayso.destinations.outcomes import Accepted
from sayso.feedback.calls import Feedback
from sayso.inbox import erasure
from sayso.inbox.ingest import revocations
from sayso.outbound.records import RecordBuilder
from sayso.ranges import Ranges
from sayso.session.collection import Sessions


def nothing(*_arguments, **_options):
    return None


def every_other(function):
    calls = count()
    return lambda *arguments: next(calls) % 2 or function(*arguments)


def at_session_level(_share, conversation, scope=terms.scope):
    return scope("session", conversation)


def never_private(*arguments, put=Feedback.put, **options):
    return put(*arguments, **options | {"share": options["share"].replace("none", "feedback")})


def with_every_note(builder, event_type, body, _is_current, build=RecordBuilder._feedback_body):
    return build(builder, event_type, body, True)


def deaf_to_rejections(transport, parcels, send=HttpTransport.send):
    outcome = send(transport, parcels)
    return Accepted() if isinstance(outcome, Accepted) else outcome


def reading(state, *, as_state, read=receipts._receipt):
    def misread(*arguments):
        receipt = read(*arguments)
        return replace(receipt, state=as_state) if receipt.state == state else receipt

    return misread


# Each has the violation that the checker must report, and what to replace with what.
BREAKS = {
    "lose_writes": ("lost", Feedback, "record", nothing),
    "share_too_much": ("unauthorised", terms, "scope", at_session_level),
    "send_cancelled_grants": ("unauthorised", grants, "cancel_for_item", nothing),
    "send_what_was_taken_back": ("unauthorised", keeper.Keeper, "take_back", nothing),
    "send_revoked_text_again": ("unauthorised", keeper.Keeper, "keep_returned", nothing),
    "send_summaries_of_revoked_text": ("unauthorised", keeper.Keeper, "retold_if", nothing),
    "send_other_raters": ("unauthorised", terms.Drafter, "_other_raters", lambda *_: Ranges()),
    "send_replaced_notes": ("unauthorised", RecordBuilder, "_feedback_body", with_every_note),
    "withdraw_with_context": (
        *("unauthorised", SessionPolicy, "withdrawal_level"),
        lambda _policy, _asked, rated_at: rated_at,
    ),
    "hide_withdrawals": ("withdrawn", acts.Acts, "withdraw", nothing),
    "send_private_notes": ("private", Feedback, "put", never_private),
    "forget_grants": ("missing", grants, "grant", every_other(grants.grant)),
    "keep_revoked_text": ("revoked", erasure, "_erase", lambda _connection, row, *_: row),
    "keep_a_lost_timeline": ("revoked", revocations, "_lost", lambda *_: Ranges()),
    "ignore_rejections": ("untrue receipt", HttpTransport, "send", deaf_to_rejections),
    "say_sent_early": ("untrue receipt", receipts, "_receipt", reading("waiting", as_state="sent")),
    "never_say_sent": ("untrue receipt", receipts, "_receipt", reading("sent", as_state="partial")),
    "crash_hosts": ("crashed", Sessions, "get_or_create", lambda *_: sys.exit(1)),
}
