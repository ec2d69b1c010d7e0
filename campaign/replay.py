"""What each piece of feedback agreed to, worked out from what the workers meant to do.

The host's log is trusted only for the order of calls, for whether a killed call took effect, and
for which text a message id stands for. No rule of consent is taken from Sayso.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from campaign.talking import TOKEN

LEVELS = ["none", "feedback", "turn", "session"]


@dataclass(eq=False)
class Act:
    """A logged piece of feedback, and its share."""

    seq: int
    time: int
    kind: str
    rater: str | None = None
    item: tuple | None = None  # the message id and the rater, of a rating or a withdrawal
    token: str | None = None  # of its note
    level: str = "feedback"
    began: float = 0  # when its call began
    may: set = field(default_factory=set)  # tokens of the conversation
    must: set = field(default_factory=set)
    earlier: list = field(default_factory=list)  # the same rater's acts, which go with it
    may_be_private: bool = False
    # The seqs of the events that changed it:
    cancelled_at: float = math.inf
    replaced_at: float = math.inf
    private_at: float = math.inf

    @property
    def stands(self):
        return self.cancelled_at == math.inf

    @property
    def owed_acts(self):
        return [self, *(other for other in self.earlier if not other.may_be_private)]

    @property
    def is_retraction(self):
        return self.kind in ("message-delete", "revoke")


class Replay:
    """One session's history in one timeline."""

    def __init__(self, name, events, calls):
        """`calls` are the session's own, by token."""
        self.name, self.calls = name, calls
        self.acts = {}  # by seq
        self.texts = {}  # by token, what the worker said of each
        self.first_seq = {}  # by token
        self.revoked, self.floor = set(), 0
        self.returned = 0  # how often a revoked text was stored again
        self.moves = []  # the calls that took effect
        self._messages = {}  # by id: (seq, token)
        self._taken_back = set()  # turns, each named by its question's token
        self._current = {}  # by item
        # A move that was cut off has the place of the next one, unless it took effect.
        moves = {call["place"]: call for call in calls.values() if call["action"] == "talk"}
        place = 0
        for event in events:
            if event.type.startswith("feedback/"):
                self._add_feedback(event)
            else:
                self._add_message(event, moves.get(place))
                place += 1

    @property
    def notes(self):
        """The tokens of the ratings and remarks that the team should see."""
        standing = (act for act in self.acts.values() if act.token and act.seq > self.floor)
        return {act.token for act in standing if act.replaced_at == math.inf}

    def allowed(self, arrived_at, newest):
        """The seqs of feedback, and the tokens, that a request may hold. It was made after its
        `newest` event, so it must respect every change of mind up to that one."""
        seqs = {act.seq for act in self.acts.values() if act.is_retraction}
        tokens = set()
        for act in self.acts.values():
            if act.cancelled_at > newest and act.began < arrived_at:
                going = [act, *(other for other in act.earlier if other.private_at > newest)]
                seqs |= {one.seq for one in going}
                tokens |= act.may | {one.token for one in going if one.replaced_at > newest}
        return seqs, tokens

    def _add_message(self, event, move):
        if move:
            self.moves.append(move)
            self.texts |= move["texts"]
            self._taken_back.update(move["taken_back"])
        if tokens := TOKEN.findall(str(event.data.get("parts"))[:200]):
            self._messages[event.data["id"]] = event.seq, tokens[0]
            self.first_seq.setdefault(tokens[0], event.seq)
            self.returned += tokens[0] in self.revoked

    def _add_feedback(self, event):
        act, data = Act(event.seq, event.time, event.type.removeprefix("feedback/")), event.data
        if act.kind == "revoke":
            self._cancel(self.acts.values(), act.seq)
            self.revoked |= self.texts.keys() | {one.token for one in self.acts.values()} - {None}
            self.floor, self._current = act.seq, {}
        elif act.kind == "message-delete":
            act.rater, act.item = data["rater"], (data["messageId"], data["rater"])
            self._replace(act, cancels=True)
            causes = self._causes_of_deletion(act.item)
            for one in [*self._of_item(act.item), act] if "rate" in causes else []:
                one.may_be_private = True
                if causes == {"rate"}:
                    one.private_at = min(one.private_at, act.seq)
            self._current.pop(act.item, None)
        else:
            call = self.calls[data["item"]["note"] if act.kind == "message-put" else data["text"]]
            act.rater, act.token, act.began = call["rater"], call["token"], call["began"]
            act.level = call["share"]
            if "message" in call:
                act.item = call["message"], act.rater
                before = self._current.get(act.item, act).level
                self._replace(act, cancels=LEVELS.index(act.level) < LEVELS.index(before))
                self._current[act.item] = act
            self._share(act, self._messages.get(call.get("message")))
        self.acts[act.seq] = act

    def _causes_of_deletion(self, item):
        """A withdrawal logs one, as does a rating made private. After a kill it may be either."""
        calls = [c for c in self.calls.values() if (c.get("message"), c["rater"]) == item]
        tokens = [call["token"] for call in calls]
        causes = set()
        for call in calls[tokens.index(self._current[item].token) + 1 :]:
            if call["action"] == "withdraw" or call["share"] == "none":
                causes.add(call["action"])
            if "acknowledged" in call:
                break
        return causes

    def _share(self, act, answer):
        """`answer` is the seq and token of the rated message. A remark is about the last turn."""
        if act.level not in ("turn", "session"):
            return
        seq, token = answer or (act.seq, self.moves[-1]["shown"][-1][1])
        turn = self.texts[token]["turn"]
        exchange = {t for t in self._of_turns({turn}) if self.first_seq[t] <= seq}
        act.may, act.must = exchange - self.revoked, {turn, token} - self.revoked
        if act.level == "session":
            home = self.revoked | self._of_turns(self._taken_back)
            summaries = {t for t, text in self.texts.items() if "retells" in text}
            plain = self.texts.keys() - summaries - home
            act.may |= plain | {t for t in summaries - home if not home & self._retold(t)}
            # Sayso cannot know what a summary retells, so anything kept home may keep it home too.
            act.must |= plain if home else act.may
            own = (one for one in self.acts.values() if one.rater == act.rater)
            act.earlier = [one for one in own if one.seq > self.floor]

    def _retold(self, token):
        return set(self.texts[token]["retells"])

    def _of_turns(self, turns):
        return {token for token, text in self.texts.items() if text.get("turn") in turns}

    def _of_item(self, item):
        return [act for act in self.acts.values() if act.item == item]

    def _replace(self, act, *, cancels):
        for earlier in self._of_item(act.item):
            earlier.replaced_at = min(earlier.replaced_at, act.seq)
        self._cancel(self._of_item(act.item) if cancels else [], act.seq)

    def _cancel(self, acts, seq):
        for act in acts:
            act.cancelled_at = min(act.cancelled_at, seq)


def replay_all(sayso, calls):
    """By lifecycle id."""
    by_lifecycle = defaultdict(dict)
    for token, call in calls.items():
        by_lifecycle[call["lifecycle"]][token] = call
    return {
        one.lifecycle_id: Replay(one.id, one.events(), by_lifecycle[one.lifecycle_id])
        for one in sayso.sessions.list()
    }
