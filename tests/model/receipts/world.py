"""Random histories side by side, with every receipt judged by what a receiver got and answered."""

import random
from collections import Counter, defaultdict
from itertools import count
from unittest.mock import patch

from sayso import Rule, Sayso, clock
from tests.model.apps import AppendingApp, SyncingApp
from tests.model.chat import Chat
from tests.model.life import Violation
from tests.model.moves import Moves
from tests.model.receipts.life import Life
from tests.model.receipts.oracle import TTL_HOURS, marks_in, untruth
from tests.model.receipts.weather import KINDS, Weather
from tests.support.receiver import DROP, partial_success

STEPS = 20
_HOUR_MS = 3_600_000
_ACTS = {
    Life.move: 20,
    Life.log_large_event: 3,
    Life.rate: 30,
    Life.remark: 8,
    Life.withdraw: 8,
    Life.resend: 14,
    Life.limit: 4,
    Life.revoke: 4,
    Life.delete: 1.5,
}


class World:
    """The receiver keeps what it does not reject. It has two tenants, which are two endpoints."""

    tenants = "ab"
    weathers = KINDS

    def __init__(self, seed, database, receiver):
        self.chance, self.marks = random.Random(seed), count(1)
        self.database, self.receiver = database, receiver
        self.endpoints = [f"{receiver.url}?keyspace={tenant}" for tenant in self.tenants]
        self.counts, self.lives, self.weather = Counter(), {}, Weather()
        self.hour = self.timeline = 0
        self._forecast = []  # every weather comes once before any comes again
        self.sayso = self.endpoint = self.last_event = None
        self._ticks = 0  # seconds, so that no two steps happen at the same time
        self._held = defaultdict(dict)  # by (lifecycle, destination): seq -> record
        self._replies = []  # (request, its rejected records, whether the reply got through)

    def run(self, histories):
        real_now = clock.now

        def now():
            return real_now() + self.hour * _HOUR_MS + self._ticks * 1000

        self.receiver.answer = self._answer
        with patch.object(clock, "now", now):
            self.restart(self.endpoints[0])
            try:
                self._live(histories)
            finally:
                self.sayso.close()
        return self.counts

    def restart(self, endpoint):
        if self.sayso:
            self.sayso.close()
        self.endpoint = endpoint
        self.sayso = Sayso(
            self.database,
            endpoint=endpoint or "",
            redact=[Rule("fickle", self._fickle_rule)],
            grant_ttl=TTL_HOURS * 3600,
            background=False,
            shutdown_timeout=0,
        )
        self.sayso.subscribe(lambda event: setattr(self, "last_event", event))
        for life in self.lives.values():
            if not life.is_deleted:
                life.moves.app.session = self.sayso.sessions.get(life.id)

    def flush(self, kind):
        ids = [life.id for life in self.lives.values()]
        victims = set(self.chance.sample(ids, len(ids) // 2))
        weather = self.weather = Weather(kind, victims, self.chance.getrandbits(16))
        self.sayso.flush(120)
        self.weather, self.receiver.requests = Weather(), []
        replies, self._replies = self._replies, []
        for reply in replies:
            self._note(*reply)
        self.counts[kind] += 1
        for life in self.lives.values():
            life.story.append(f"({kind}{' for it' if life.id in victims else ''})")
            self.check(life, is_due=not weather.may_hold_up(life.id))
        self.hour += 1  # past any Retry-After

    def check(self, life, *, is_due=False):
        """With `is_due`, nothing that can go to this endpoint may still wait."""
        receipts = life.receipts()
        if lacking := {seq for seq, _ in life.shares} - {receipt.seq for receipt in receipts}:
            self.fail(life, f"unreceipted: the feedback at {lacking}")
        for receipt in receipts:
            share = life.share_of(receipt)
            if share is None:
                self.fail(life, f"unagreed: {receipt}")
            if problem := untruth(receipt, share, life.accounts, self.hour):
                self.fail(life, f"{receipt.state}: {problem}: {receipt}")
            if receipt.state == "waiting" and is_due and receipt.destination == self.endpoint:
                self.fail(life, f"waiting: nothing holds it up: {receipt}")
            self.counts[f"{receipt.state} receipts"] += 1
        self.check_held(life, [receipt for receipt in receipts if receipt.state == "sent"])

    def check_held(self, life, sent):
        for receipt in sent:
            share, held = life.share_of(receipt), self._held[life.lifecycle_id, receipt.destination]
            self.check_whole(life, share, {seq: record.data for seq, record in held.items()})

    def check_whole(self, life, share, held):
        """`held` is the data of the records that the destination has whole, by seq."""
        for seq in share.covers - share.excused:
            if seq not in held or life.marks.get(seq, set()) - marks_in(held[seq]):
                self.fail(life, f"sent: the receiver lacks seq {seq} of the share at {share.seq}")
        if lacking := share.must - marks_in([held.get(seq) for seq in share.covers]):
            self.fail(life, f"sent: the receiver lacks marks {lacking} of the share at {share.seq}")

    def keep(self, request):
        """Store a request's records. Returns those in doubt, and how many were rejected."""
        rejected = [record for record in request.records if self.weather.rejects(record)]
        for record in request.records:
            if record not in rejected and not _is_stub(record):
                self._held[record.lifecycle_id, self._destination(request)][record.seq] = record
        return {record.lifecycle_id for record in rejected}, len(rejected)

    def disturb(self):
        roll = self.chance.random()
        if roll < 0.12 or (self.endpoint is None and roll < 0.6):
            self.restart(self.chance.choice([*self.endpoints, self.endpoint and None]))
        elif roll < 0.26:
            self.hour += 70
            for life in self.lives.values():
                life.story.append("(70 hours)")
                self.check(life)
        elif roll < 0.85 and self.endpoint:
            self._forecast = self._forecast or self.chance.sample(self.weathers, len(self.weathers))
            self.flush(self._forecast.pop())

    def fail(self, life, problem):
        raise Violation(f"{problem}\nafter: {'; '.join(life.story)}")

    def _live(self, histories):
        for number in range(histories):
            kind = self.chance.choice([SyncingApp, AppendingApp])
            app = kind(self.sayso.sessions.create(f"chat-{number}"))
            life = Life(self, Moves(Chat(), app, self.chance, self.marks))
            life.moves.start()
            self.lives[life.lifecycle_id] = life
        for _ in range(STEPS):
            for life in self.lives.values():
                self._step(life)
            self.disturb()
        for endpoint in self.endpoints:
            self.restart(endpoint)
            self.flush("fair")

    def _step(self, life):
        if life.is_deleted and self.chance.random() < 0.7:
            return
        self._ticks += 2
        [act] = self.chance.choices(list(_ACTS), list(_ACTS.values()))
        act = Life.revoke if life.is_deleted else act
        life.story.append(act(life, self.chance) or act.__name__)
        self.counts[life.story[-1].split()[0]] += 1
        if act is not Life.move:
            self.check(life)

    def _fickle_rule(self, record):
        if not self.weather.withholds(record):
            return record
        for life in self.lives.values():
            if life.id == record.session_id:
                self._lose(life, {record.seq})
        if record.seq % 2:
            raise RuntimeError("meant to fail")
        return None

    def _answer(self, request):
        if refusal := self.weather.refusal(request):
            # A record that is too large again goes nowhere, since its stub has arrived.
            is_too_large = refusal.status == 413 and len(request.records) == 1
            lost = {request.records[0].lifecycle_id} if is_too_large else set()
            self._replies.append((request, lost, False))
            return refusal
        doubted, rejected = self.keep(request)
        is_lost = self.weather.kind == "lost reply"
        self._replies.append((request, doubted, not (is_lost or rejected)))
        return DROP if is_lost else partial_success(rejected) if rejected else None

    def _note(self, request, doubted, is_confirmed):
        destination = self._destination(request)
        lifecycles = {record.lifecycle_id for record in request.records}
        self.counts["shared requests"] += len(lifecycles) > 1
        self.counts["shared requests partly rejected"] += bool(doubted and lifecycles - doubted)
        for record in request.records:
            life = self.lives[record.lifecycle_id]
            shares = (share for share in life.shares.values() if share.destination == destination)
            if not any(record.seq in share.may_send(self.hour) for share in shares):
                self.fail(life, f"unagreed: seq {record.seq} left under no standing share")
            life.accounts[destination].offered.add(record.seq)
            if _is_stub(record) or record.lifecycle_id in doubted:
                self._lose(life, {record.seq})
            elif is_confirmed:
                life.accounts[destination].confirmed.add(record.seq)

    def _lose(self, life, seqs):
        for share in life.shares.values():
            if share.destination == self.endpoint:
                share.lost |= seqs

    def _destination(self, request):
        return self.receiver.url + request.path.removeprefix("/v1/logs")


def _is_stub(record):
    return "sayso.withheld" in record.attributes
