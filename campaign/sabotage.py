"""Ways to break a guarantee on purpose, to show that the checker notices."""

import random
import sys

from sqlalchemy import Connection

from sayso.consent import grants, terms
from sayso.consent.acts import Acts
from sayso.feedback.calls import Feedback
from sayso.inbox import erasure
from sayso.session.collection import Sessions


def lose_writes():
    commit = Connection.commit
    Connection.commit = lambda self: self.rollback() if random.random() < 0.1 else commit(self)


def share_too_much():
    scope = terms.scope
    terms.scope = lambda _share, conversation: scope("session", conversation)


def send_cancelled_grants():
    grants.cancel_for_item = lambda *args: None


def hide_withdrawals():
    Acts.withdraw = lambda *args: None


def send_private_notes():
    put = Feedback.put
    Feedback.put = lambda *args, **options: put(*args, **options | {"share": "feedback"})


def forget_grants():
    grant = grants.grant
    grants.grant = lambda *args: random.random() < 0.5 or grant(*args)


def keep_revoked_text():
    erasure._delete = lambda *args: None


def crash_hosts():
    Sessions.get_or_create = lambda *args, **options: sys.exit(1)


# Each with the violation that the checker must report.
BREAKS = {
    lose_writes: "lost",
    share_too_much: "unauthorised",
    send_cancelled_grants: "unauthorised",
    hide_withdrawals: "withdrawn",
    send_private_notes: "private",
    forget_grants: "missing",
    keep_revoked_text: "revoked",
    crash_hosts: "crashed",
}
SABOTAGE = {sabotage.__name__: sabotage for sabotage in BREAKS}
