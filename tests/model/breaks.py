"""Each rule of consent broken on purpose, with the violation that the oracle must then report."""

from dataclasses import replace

from sayso import app
from sayso.consent import acts, fates, grants, inheritance, keeper, marks, revoked, state, terms
from sayso.consent.home import KeptHome
from sayso.consent.levels import narrowest
from sayso.consent.policy import SessionPolicy
from sayso.consent.recorder import Recorder
from sayso.consent.scope import TurnEvents
from sayso.ranges import Ranges
from sayso.session import options, sharing


def nothing(*_arguments, **_options):
    return None


def by_position(turn, answer):
    return Ranges([((turn.seqs.hull or [answer])[0], answer)])


def without_summary_marks(recorder, drafts):
    events = recorder.log.append(drafts)
    recorder.follow(events)
    return events


def without_query(endpoint, _secret):
    return endpoint.partition("?")[0]


def less_than_it_shares(gate, builder, header, seqs, *rest, build=sharing.PreviewRecords):
    return build(gate, builder, header, seqs.window(1, seqs.count), *rest)


def ignoring_the_sessions_own(policy, process, recipient=SessionPolicy.recipient):
    return recipient(replace(policy, destination=None), process)


def forgetting_home(parent, fork, inherit=inheritance.inherit):
    inherit(parent, fork)
    state.save_home(fork, KeptHome())


BREAKS = {
    "a turn is a run of seqs": ("unagreed", [(TurnEvents, "exchange", by_position)]),
    "a summary in an answer is part of it": (
        "unagreed",
        [(Recorder, "append", without_summary_marks)],
    ),
    "bookkeeping is part of a turn": ("unagreed", [(Recorder, "append_imported", Recorder.append)]),
    "revoked text is new under a new seq": (
        "unagreed",
        [(keeper.Keeper, "keep_returned", nothing)],
    ),
    "a changed copy is another conversation": ("unagreed", [(revoked, "adopt_from_kin", nothing)]),
    "a summary retells nothing": ("unagreed", [(keeper.Keeper, "retold_if", nothing)]),
    "nothing is ever taken back": ("unagreed", [(keeper.Keeper, "take_back", nothing)]),
    "a deleted front fell out of a window": (
        "unagreed",
        [(fates, "brings_new_turn", lambda _change: True)],
    ),
    "what fell out of a window was deleted": (
        "missing",
        [(fates, "brings_new_turn", lambda _change: False)],
    ),
    "a fork forgets what stays home": ("unagreed", [(inheritance, "inherit", forgetting_home)]),
    "one rater shares another's feedback": (
        "unagreed",
        [(terms.Drafter, "_other_raters", lambda *_: Ranges())],
    ),
    "a private rating stays in other shares": ("unagreed", [(acts, "keep_private", nothing)]),
    "a withdrawal shares at its rating's level": (
        "unagreed",
        [(SessionPolicy, "withdrawal_level", lambda _policy, _asked, rated_at: rated_at)],
    ),
    "a lower limit cancels nothing": ("unagreed", [(grants, "cancel_wider", nothing)]),
    "the limit is not checked": (
        "policy",
        [
            (
                SessionPolicy,
                "rating_level",
                lambda p, asked, usual: asked or narrowest(usual, p.max_share),
            )
        ],
    ),
    "a session's destination is ignored": (
        "unagreed|missing",
        [(SessionPolicy, "recipient", ignoring_the_sessions_own)],
    ),
    "two tenants are one destination": (
        "unagreed",
        [(app, "destination_of", without_query), (options, "destination_of", without_query)],
    ),
    "an omission is not saved": ("unagreed", [(keeper.Keeper, "omit", lambda *_: Ranges())]),
    "a mask is not saved": ("unagreed", [(marks, "masks", lambda *_: {})]),
    "the preview hides a record": ("preview", [(sharing, "PreviewRecords", less_than_it_shares)]),
}
