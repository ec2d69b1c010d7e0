"""Judge a finished campaign: the workers' journals, against the wire and what the inbox holds."""

from collections import Counter, defaultdict

from campaign.journal import read_calls
from campaign.proxy import timeline_of
from campaign.receipts import Arrivals, untrue_at_the_end, untrue_when_read
from campaign.replay import replay_all
from campaign.talking import TOKEN, text_of
from campaign.worker import receipts_of
from sayso import Sayso

PRIVATE = ("rate", "none")  # action and level


class Checker:
    def __init__(self, proxy, inbox, inbox_bytes):
        self._found, self._checked = defaultdict(list), Counter()
        self._proxy, self._inbox = proxy, inbox
        self._in_inbox = tokens_in(inbox_bytes)
        self._on_the_wire = tokens_in(b"".join(request.body for request in proxy.requests))
        self._arrivals = Arrivals(proxy.successes)
        self._calls = {}  # of every timeline
        self._forgotten = defaultdict(list)  # by lifecycle, the calls that a restore undid

    def check(self, timelines):
        """Returns the violations by guarantee, and how much was checked."""
        for timeline in timelines:
            calls = read_calls(timeline.journal)
            for token, call in self._calls.items():
                if token not in calls and call["timeline"] == timeline.number - 1:
                    self._forgotten[call["lifecycle"]].append(call)
            self._calls |= calls
            with Sayso(timeline.database, endpoint="") as sayso:
                replays = replay_all(sayso, calls)
                self._check_wire(timeline, replays)
                for session in sayso.sessions.list():
                    replay = replays[session.lifecycle_id]
                    self._found["lost"] += lost(session, replay)
                    self._check_looks(timeline, session.lifecycle_id, replay)
                    if timeline is timelines[-1]:
                        self._check_end(session, replay)
        private = {t for t, c in self._calls.items() if (c["action"], c.get("share")) == PRIVATE}
        self._found["private"] += sorted(private & self._on_the_wire)
        acknowledged = sum("acknowledged" in call for call in self._calls.values())
        checked = {
            "acknowledged calls": acknowledged,
            "calls cut off or refused": len(self._calls) - acknowledged,
            "distinct records sent": len(self._arrivals.events),
            "private notes": len(private),
            **self._checked,
        }
        return {name: cases for name, cases in self._found.items() if cases}, checked

    def _check_wire(self, timeline, replays):
        for request in self._proxy.requests:
            if timeline_of(request) != timeline.number:
                continue
            parcels = defaultdict(list)
            for record in request.records:
                parcels[record.lifecycle_id].append(record)
            self._checked["requests with several sessions"] += len(parcels) > 1
            for lifecycle_id, records in parcels.items():
                self._found["unauthorised"] += unauthorised(request, records, replays[lifecycle_id])

    def _check_looks(self, timeline, lifecycle_id, replay):
        for call in replay.calls.values():
            if "receipts" in call and call["timeline"] == timeline.number:
                self._checked["receipts read during the run"] += len(call["receipts"])
                is_restored = bool(self._forgotten[lifecycle_id])
                self._found["untrue receipt"] += untrue_when_read(
                    call, replay, self._arrivals, self._on_the_wire if not is_restored else set()
                )

    def _check_end(self, session, replay):
        """After a restore, the inbox may reject a session's events until it is revoked."""
        forgotten = self._forgotten[session.lifecycle_id]
        restored_in = max((call["timeline"] + 1 for call in forgotten), default=0)
        revocations = (c for c in replay.calls.values() if c["action"] == "revoke" and "seq" in c)
        is_in_step = not forgotten or any(call["timeline"] >= restored_in for call in revocations)
        held = Held(self._inbox, session.lifecycle_id, replay)
        receipts = receipts_of(session)
        self._found["untrue receipt"] += untrue_at_the_end(
            receipts, replay, held, forgotten, is_in_step=is_in_step
        )
        revoked = set(replay.revoked)
        if is_in_step:
            revoked |= {t for call in forgotten for t in (call["token"], *call.get("texts", ()))}
            self._check_inbox(replay, held, revoked)
        self._checked.update(f"receipts: {state}" for _, state, _ in receipts)
        self._checked.update(
            {
                "edits of a history": sum(move["move"] != "ask" for move in replay.moves),
                "revocations": sum(act.kind == "revoke" for act in replay.acts.values()),
                "revoked texts that had been sent": len(revoked & self._on_the_wire),
                "revoked texts that were stored again": replay.returned,
                "sessions that a restore set back": int(bool(forgotten)),
                "of those, revoked afterwards": int(bool(forgotten) and is_in_step),
            }
        )

    def _check_inbox(self, replay, held, revoked):
        name, found = replay.name, self._found
        found["revoked"] += sorted(revoked & self._in_inbox)
        found["revoked"] += [f"{name} seq {seq}" for seq in held.times if seq < replay.floor]
        standing = [act for act in replay.acts.values() if act.stands and not act.is_retraction]
        self._checked["shares still authorised"] += len(standing)
        found["missing"] += [f"{name} {part}" for act in standing for part in held.lacks(act)]
        found["missing"] += [f"{name} feedback {token}" for token in replay.notes - held.notes]
        found["withdrawn"] += [f"{name} feedback {token}" for token in held.notes - replay.notes]
        # A withdrawal that logged nothing is known only to the journal.
        possible = possible_notes(replay.calls)
        for call in filter(None, map(replay.calls.get, held.notes)):
            if "message" in call and call["token"] not in possible[call["message"], call["rater"]]:
                found["withdrawn"].append(f"{name} feedback {call['token']}")


class Held:
    """What the inbox has of one session."""

    def __init__(self, inbox, lifecycle_id, replay):
        has_arrived = lifecycle_id in {one.lifecycle_id for one in inbox.sessions(erased=True)}
        events = list(inbox.events(lifecycle_id)) if has_arrived else []
        self.times = {event.seq: event.time for event in events}
        self.notes = {one.note for one in inbox.feedback() if one.lifecycle_id == lifecycle_id}
        texts = {part["content"] for event in events for part in event.data.get("parts", ())}
        self.whole = {text.split()[0] for text in texts if "In short:" in text} | {
            token
            for token, text in replay.texts.items()
            if "repeats" in text and text_of(token, text["repeats"]) in texts
        }

    def lacks(self, act):
        acts = [f"seq {one.seq}" for one in act.owed_acts if self.times.get(one.seq) != one.time]
        return [*acts, *sorted(act.must - self.whole)]


def unauthorised(request, records, replay):
    seqs, tokens = replay.allowed(request.arrived_at, max(record.seq for record in records))
    for record in records:
        if record.type.startswith("feedback/") and record.seq not in seqs:
            yield f"{replay.name} seq {record.seq}"
        for token in set(TOKEN.findall(record.proto.body.string_value)) - tokens:
            yield f"{replay.name} seq {record.seq} holds {token}"


def lost(session, replay):
    """What a call that returned should have stored, and did not."""
    if [event.seq for event in session.events()] != list(range(len(session.events()))):
        yield f"{session.id} has a gap"
    logged = {act.token for act in replay.acts.values()} | {move["token"] for move in replay.moves}
    for token, call in replay.calls.items():
        if "acknowledged" not in call or call["action"] in ("withdraw", "look"):
            continue
        if call["action"] == "revoke":
            if call["seq"] not in replay.acts or replay.acts[call["seq"]].kind != "revoke":
                yield f"the revocation {token}"
        elif token not in logged and (call["action"], call.get("share")) != PRIVATE:
            yield f"the event of {token}"
    yield from replay.texts.keys() - replay.first_seq.keys()
    notes = {(item.message_id, item.rater): item.note for item in session.feedback.list()}
    for item, possible in possible_notes(replay.calls).items():
        if notes.get(item) not in possible:
            yield f"the rating {item} in {session.id}"


def possible_notes(calls):
    """The notes that each item may have by now. A call that was cut off may have taken effect."""
    possible = defaultdict(lambda: {None})
    for token, call in calls.items():
        if "message" in call:
            item = call["message"], call["rater"]
            earlier = set() if "acknowledged" in call else possible[item]
            possible[item] = earlier | {token if call["action"] == "rate" else None}
    return possible


def tokens_in(raw):
    return set(TOKEN.findall(raw.decode("latin-1")))
