"""Random histories side by side in one database, judged by the bytes that a receiver gets."""

import random
import re
from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import replace
from itertools import count

from sayso import Sayso
from tests.model.apps import AppendingApp, ImportedLog, LendingApp, SyncingApp, history_of
from tests.model.chat import Chat
from tests.model.life import Life, Violation
from tests.model.moves import Moves
from tests.support.receiver import Reply

STEPS = 12
_MARK = re.compile(r"\b(own|m)(\d+)x\b")


def _own_marks(text):
    return {int(mark) for kind, mark in _MARK.findall(text) if kind == "own"}


class World:
    """A history is one conversation with its forks and copies, through some random steps."""

    def __init__(self, seed, database, folder, receiver, *, lends=False):
        self.lends = lends
        self.chats = {}  # by session id, for `history`
        self.chance, self.marks = random.Random(seed), count(1)
        self.picking = random.Random(seed)  # apart, so that it leaves the histories as they are
        self.database, self.folder, self.receiver = database, folder, receiver
        self.endpoints = [f"{receiver.url}?keyspace={tenant}" for tenant in "ab"]
        self.counts = Counter()
        self.lives = {}
        self.sayso = self.last_event = None
        self._offered = defaultdict(set)  # by lifecycle: (destination, seq), accepted or not
        self._arrived = defaultdict(dict)  # by (lifecycle, destination): seq -> record

    def run(self, histories, steps=STEPS):
        self.restart(self.endpoints[0])
        try:
            families = [[self._begin()] for _ in range(histories)]
            for _ in range(steps):
                for family in families:
                    self._step(family)
                self._disturb()
            for endpoint in self.endpoints:
                self.restart(endpoint)
                self.flush()
        finally:
            self.sayso.close()
        return self.counts

    def restart(self, endpoint, *, is_enabled=True):
        if self.sayso:
            self.sayso.close()
        self.endpoint, self.is_enabled = endpoint, is_enabled
        self.sayso = Sayso(
            self.database,
            endpoint=endpoint or "",
            mode="FEEDBACK_ONLY" if is_enabled else "DISABLED",
            redact=[],
            background=False,
            shutdown_timeout=0,
            history=(lambda id: history_of(self.chats[id])) if self.lends else None,
        )
        self.sayso.subscribe(lambda event: setattr(self, "last_event", event))
        for life in self.lives.values():
            app = life.moves.app
            app.sayso, app.session = self.sayso, self.sayso.sessions.get(app.session.id)

    def flush(self, *, is_up=True):
        self.receiver.answer = lambda request: None if is_up else Reply(500)
        is_done = self.sayso.flush(120)
        requests, self.receiver.requests = self.receiver.requests, []
        for request in requests:
            destination = self.receiver.url + request.path.removeprefix("/v1/logs")
            for record in request.records:
                self._check_agreed(record, destination, request.accepted)
        if is_up and self.is_enabled and self.endpoint:
            assert is_done
            for life in self.lives.values():
                self._check_whole(life)

    def offered(self, life):
        return self._offered[life.session.lifecycle_id]

    def text_of(self, record):
        """Where to look for marks."""
        return f"{record.proto.body.string_value} {record.attributes}"

    def check_preview(self, preview):
        """What more a kind of world asks of each preview."""

    def _begin(self):
        kind = self.chance.choice([*[SyncingApp] * 6, *[AppendingApp] * 3, ImportedLog])
        chat = Chat()
        if self.lends:
            name = f"chat-{len(self.chats)}"
            app, self.chats[name] = LendingApp(self.sayso.sessions.get(name)), chat
        else:
            app = self._new_log() if kind is ImportedLog else kind(self.sayso.sessions.create())
        life = Life(self, Moves(chat, app, self.chance, self.marks), story=[type(app).__name__])
        life.moves.start()
        return self._adopt(life)

    def _new_log(self):
        name = f"log-{next(self.marks)}"
        return ImportedLog(self.sayso, self.folder / f"{name}.jsonl", name)

    def _adopt(self, life):
        self.lives[life.session.lifecycle_id] = life
        self.chats[life.session.id] = life.chat
        return life

    def _step(self, family):
        life, chance = self.chance.choice(family), self.chance
        roll = chance.random()
        if roll < 0.5:
            life.move()
        elif roll < 0.56:
            is_log = isinstance(life.moves.app, ImportedLog) and not life.is_frozen
            family.append(self._adopt(self._copy(life) if is_log else self._fork(life)))
        elif roll < 0.59:
            life.bookmark = (life.session.sharing.preview().through_seq, deepcopy(life.chat))
        else:
            acts = [life.rate, life.remark, life.withdraw, life.revoke, life.change_policy]
            chance.choices(acts, [20, 6, 4, 7, 3])[0](chance)
        self.counts[life.story[-1].split()[0]] += 1

    def _disturb(self):
        roll = self.chance.random()
        if roll < 0.15:
            self.flush(is_up=False)
        elif roll < 0.35:
            self.flush()
        elif roll < 0.5 or not (self.is_enabled and self.endpoint):
            endpoint = self.chance.choice([*self.endpoints * 3, None])
            self.restart(endpoint, is_enabled=self.chance.random() < 0.85)

    def _fork(self, parent):
        """Whole, or as the chat was at a bookmark. What the parent keeps home now stays home."""
        last, chat = parent.bookmark or (None, parent.chat)
        chat = deepcopy(chat)
        chat.revoked = set(parent.chat.revoked)
        chat.omitted, chat.masked = set(parent.chat.omitted), set(parent.chat.masked)
        for then, now in zip(chat.texts, parent.chat.texts, strict=False):
            then.is_taken_back, then.is_cleared = now.is_taken_back, now.is_cleared
            then.is_doubtful = parent.chat.is_doubtful(now) or (
                parent.chat.is_home(now) and not now.is_taken_back
            )
        app = type(parent.moves.app)(parent.session.fork(through_seq=last))
        life = Life(self, Moves(chat, app, self.chance, self.marks))
        life.max_share, life.destination = parent.max_share, parent.destination
        life.retractions = set(parent.retractions) - {said.seq for said in parent.log}
        life.log = [
            replace(said, original=said, key=said.key and (), mark=None if said.key else said.mark)
            for said in parent.log
            if last is None or said.seq <= last
        ]
        life.is_frozen = any(text.is_taken_back or text.is_cleared for text in chat.shown)
        life.story = [*parent.story, f"fork {last}"]
        parent.forks.append(life)
        return life

    def _copy(self, original):
        """The same file with another first question, under its own id or a new one."""
        chat, app = deepcopy(original.chat), self._new_log()
        app.copy_of(original.moves.app, keeps_name=self.chance.random() < 0.5)
        first, old_mark = chat.texts[0], chat.texts[0].mark
        first.mark = next(self.marks)
        app.reword(old_mark, first)
        for text in chat.texts:
            if old_mark in text.carries:
                before = text.words
                text.carries = frozenset([first.mark])
                app.requote(before, text)
        chat.is_bookkeeping_doubtful = bool(chat.revoked or chat.omitted)
        life = Life(self, Moves(chat, app, self.chance, self.marks))
        life.story = [*original.story, "copy"]
        first.id = None
        life.moves.store()
        life.kin = [original, *original.kin]
        for other in life.kin:
            other.kin.append(life)
        return life

    def _check_agreed(self, record, destination, is_accepted):
        life = self.lives[record.lifecycle_id]
        grants = [grant for grant in life.grants if grant.destination == destination]
        saids = {said.seq: said for grant in grants for said in grant.feedback}
        allowed = {said.mark for said in saids.values()}.union(*(grant.may for grant in grants))
        marks = {int(mark) for _, mark in _MARK.findall(self.text_of(record))}
        if marks - allowed:
            self._fail(life, f"unagreed: marks {marks - allowed} in seq {record.seq}")
        if unmasked := life.chat.masked & _own_marks(self.text_of(record)):
            self._fail(life, f"unagreed: the masked {unmasked} in seq {record.seq}")
        is_retraction = record.seq in life.retractions and destination in life.destinations
        if record.type.startswith("feedback/"):
            if record.seq not in saids and not is_retraction:
                self._fail(life, f"unagreed: the feedback at seq {record.seq}")
        elif not any(g.previewed is None or record.seq in g.previewed for g in grants):
            self._fail(life, f"preview: seq {record.seq} arrived, and was in none")
        self._offered[record.lifecycle_id].add((destination, record.seq))
        if is_accepted:
            arrived = self._arrived[record.lifecycle_id, destination]
            assert record.seq not in arrived, "a record was sent twice"
            arrived[record.seq] = record
            self.counts["records"] += 1

    def _check_whole(self, life):
        due = [grant for grant in life.grants if grant.destination == self.endpoint]
        arrived = self._arrived[life.session.lifecycle_id, self.endpoint]
        if owed := {seq for to, seq in life.owed if to == self.endpoint} - arrived.keys():
            self._fail(life, f"missing: the retractions {owed}")
        if not due:
            return
        bodies = " ".join(map(self.text_of, arrived.values()))
        marks = _own_marks(bodies) | life.chat.masked
        for grant in due:
            saids = grant.certain & grant.feedback
            if missing := (grant.must | {said.mark for said in saids if said.mark}) - marks:
                self._fail(life, f"missing: marks {missing} of the share at {grant.said.seq}")
            if missing := {said.seq for said in saids} - arrived.keys():
                self._fail(life, f"missing: the feedback at {missing}")
            for seq, data in grant.previewed.items() if grant.previewed and grant.is_exact else ():
                record = arrived.get(seq)
                may_differ = "item" in data or seq in life.left_unmasked
                if record is None or (record.data != data and not may_differ):
                    self._fail(life, f"preview: seq {seq} did not arrive as it was shown")
            bounds = arrived[grant.said.seq].attributes["sayso.shares"]
            pairs = zip(bounds[::2], bounds[1::2], strict=True)
            if absent := {seq for a, b in pairs for seq in range(a, b + 1)} - arrived.keys():
                self._fail(life, f"missing: seqs {absent}, which the feedback says that it shares")
            life.grants.remove(grant)
            self.counts["shares"] += 1

    def _fail(self, life, problem):
        events = "\n".join(
            f"  {event.seq} {event.type} {event.replaces or ''} {event.data}"
            for event in life.session.events()
        )
        raise Violation(f"{problem}\nafter: {'; '.join(life.story)}\n{events}")
