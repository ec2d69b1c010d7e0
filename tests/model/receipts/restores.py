"""The same histories against a real inbox, while the host is backed up and restored."""

import shutil
from collections import defaultdict
from contextlib import suppress
from copy import deepcopy

from sayso import SessionNotFound
from sayso.inbox import Filters, Inbox
from tests.model.receipts.oracle import marks_in
from tests.model.receipts.world import World
from tests.support.local_inbox import local_inbox, rejected_in


class RestoredWorld(World):
    """The oracle is restored with the host. What the inbox got in between, it keeps apart."""

    tenants = "a"
    weathers = ("fair", "fair", "fair", "lost reply", "size limit", "failing rule")

    def __init__(self, seed, folder, receiver):
        super().__init__(seed, folder / "host.db", receiver)
        self._folder, self._backup = folder, None
        self._got = defaultdict(list)  # by lifecycle: (timeline, record), of every timeline

    def run(self, histories):
        with Inbox(self._folder / "inbox.db") as self.inbox, local_inbox(self.inbox) as self._post:
            return super().run(histories)

    def keep(self, request):
        reply = self._post(request.body)
        assert reply.status == 200
        for record in request.records:
            self._got[record.lifecycle_id].append((self.timeline, record))
        lifecycles, rejected = {r.lifecycle_id for r in request.records}, rejected_in(reply)
        self.counts["records that the inbox rejected"] += rejected
        # The inbox does not say whose they are. Only a session that was restored can have any.
        return set(filter(self._forgotten, lifecycles)) if rejected else set(), rejected

    def disturb(self):
        super().disturb()
        if self.chance.random() < 0.3:
            self.sayso.close()
            (self._restore if self._backup else self._back_up)()
            self.restart(self.endpoint)

    def check_held(self, life, sent):
        if not sent:
            return
        events, notes = {}, set()
        with suppress(SessionNotFound):
            events = {event.seq: event for event in self.inbox.events(life.lifecycle_id)}
            notes = marks_in([f.note for f in self.inbox.feedback(Filters(session=life.id))])
        held = {seq: e.data for seq, e in events.items() if life.times.get(seq) == e.time}
        forgotten = self._forgotten(life.lifecycle_id)
        for share in map(life.share_of, sent):
            if share.kind == "revocation":
                self._check_erased(life, share, events)
            elif share.seq > life.revoked_at and not self._is_undone(life, share, forgotten):
                self.check_whole(life, share, held)
                if share.seq in life.notes and life.notes[share.seq] not in notes:
                    self.fail(life, f"sent: the feedback at {share.seq} is not current")
                self.counts["shares held after a restore"] += bool(forgotten)

    def _check_erased(self, life, revocation, events):
        """Only what this timeline has logged since, or a later one, may be there."""
        later = {(seq, time) for seq, time in life.times.items() if seq > revocation.seq}
        later |= {
            (record.seq, _time(record))
            for timeline, record in self._got[life.lifecycle_id]
            if timeline >= revocation.timeline and _time(record) > revocation.time
        }
        kept = [e for e in events.values() if e.type != "feedback/revoke"]
        if left := [event.seq for event in kept if (event.seq, event.time) not in later]:
            self.fail(life, f"sent: the revocation at {revocation.seq} left {left} in the inbox")

    def _is_undone(self, life, share, forgotten):
        """Whether the person took it back or changed it, and the host has forgotten that."""
        oldest = min(life.times[seq] for seq in share.covers)
        for record in forgotten:
            if record.type == "feedback/revoke" and _time(record) > oldest:
                return True
            named = record.attributes.get("sayso.message_id") or record.data.get(
                "item", record.data
            ).get("messageId")
            if share.answer and named == share.answer.id and _time(record) > life.times[share.seq]:
                return True
        return False

    def _forgotten(self, lifecycle_id):
        """The records that the inbox got from a timeline that was lost."""
        life = self.lives[lifecycle_id]
        return [
            record
            for timeline, record in self._got[lifecycle_id]
            if timeline < self.timeline and life.times.get(record.seq) != _time(record)
        ]

    def _back_up(self):
        shutil.copy(self.database, self._folder / "backup")
        kept = (self, self.chance, self.marks, *(life.session for life in self.lives.values()))
        self._backup = deepcopy(self.lives, {id(one): one for one in kept})
        for life in self._backup.values():
            life.story.append("(restored)")

    def _restore(self):
        shutil.copy(self._folder / "backup", self.database)
        self.lives, self._backup = self._backup, None
        self.timeline += 1
        self.counts["restore"] += 1


def _time(record):
    return record.proto.time_unix_nano // 1_000_000
