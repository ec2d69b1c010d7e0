"""Whether receipts were true: those that the workers read between kills, and the final ones."""

import math
from collections import defaultdict

from campaign.talking import TOKEN


class Arrivals:
    """When the inbox first accepted each event and each text, in a request that it took whole."""

    def __init__(self, successes):
        self.events = defaultdict(lambda: math.inf)  # by (lifecycle, seq, time)
        self.tokens = defaultdict(lambda: math.inf)
        for request, rejected, at in successes:
            for record in [] if rejected else request.records:
                event = record.lifecycle_id, record.seq, record.proto.time_unix_nano // 1_000_000
                self.events[event] = min(self.events[event], at)
                if own := TOKEN.search(record.proto.body.string_value):
                    self.tokens[own[0]] = min(self.tokens[own[0]], at)

    def of_share(self, lifecycle_id, act):
        """When the last of it was accepted."""
        events = [(lifecycle_id, one.seq, one.time) for one in act.owed_acts]
        times = [self.events.get(event, math.inf) for event in events]
        return max(times + [self.tokens.get(token, math.inf) for token in act.must])


def untrue_when_read(look, replay, arrivals, on_the_wire):
    for seq, state, reason in look["receipts"]:
        act, where = replay.acts.get(seq), f"{replay.name} seq {seq} was {state}"
        if act is None:
            yield f"{where}, and is not in the log"
        elif state == "sent" and arrivals.of_share(look["lifecycle"], act) > look["ended"]:
            yield f"{where} before the inbox had accepted it"
        elif state == "cancelled" and act.stands:
            yield f"{where}, and nobody cancelled it"
        elif state == "cancelled" and act.token in on_the_wire and "may have left" not in reason:
            yield f"{where}, and its note left"


def untrue_at_the_end(receipts, replay, held, forgotten, *, is_in_step):
    """Once all has settled, `sent` means that the inbox holds it, and nothing else does.

    `forgotten` are the session's calls that a restore undid.
    """
    for seq in replay.acts.keys() - {seq for seq, _, _ in receipts}:
        yield f"{replay.name} seq {seq} has no receipt"
    # The person did revoke, and the inbox remembers that though the host does not.
    is_erased = not is_in_step and any(call["action"] == "revoke" for call in forgotten)
    for seq, state, _ in receipts:
        act, where = replay.acts[seq], f"{replay.name} seq {seq} is {state}"
        if state == "waiting" or (state == "saved" and act.kind != "revoke"):
            yield where
        elif seq < replay.floor or is_erased or state == "saved":
            continue
        elif state == "sent" and (lacking := held.lacks(act)):
            yield f"{where}, and the inbox lacks {lacking[0]}"
        elif state != "sent" and act.stands and is_in_step:
            yield f"{where}, and {'it has not arrived' if held.lacks(act) else 'the inbox has it'}"
        elif state == "partial" and held.times.get(seq) != act.time:
            yield f"{where}, and the inbox lacks the feedback"
