"""The same histories, in which sessions have subjects, get deleted, and people are erased.

Every request goes on to a real inbox, whether or not the host hears that it arrived.
"""

import re
from collections import defaultdict
from contextlib import ExitStack

from sayso.inbox import Inbox
from tests.model.apps import ImportedLog
from tests.model.life import Said, Violation
from tests.model.world import STEPS, World
from tests.subjects.people import held
from tests.support.local_inbox import local_inbox

PEOPLE = ["ann", "bob"]
_RETRACTIONS = ("feedback/message-delete", "feedback/revoke", "feedback/erase-rater")


def marks_in(stored):
    return {int(mark) for mark in re.findall(rb"own(\d+)x", stored)}


class ErasingWorld(World):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.subjects = {}  # by life, deleted or not
        self.written = defaultdict(set)  # the marks of notes and remarks, by rater
        self.written_in = defaultdict(set)  # and by life
        self.erased = set()  # marks
        self.inboxes = {
            to: str(self.folder / f"inbox{n}.db") for n, to in enumerate(self.endpoints)
        }
        self._posts = {}

    def run(self, histories, steps=STEPS):
        with ExitStack() as stack:
            inboxes = [stack.enter_context(Inbox(path)) for path in self.inboxes.values()]
            for to, inbox in zip(self.inboxes, inboxes, strict=True):
                self._posts[to] = stack.enter_context(local_inbox(inbox))
            super().run(histories, steps)
            self._check_gone(inboxes)
            self._erase_at_rest(inboxes)
        return self.counts

    def flush(self, *, is_up=True):
        requests = self.receiver.requests
        super().flush(is_up=is_up)
        for request in requests:
            assert self._posts[self.endpoint](request.body).status == 200

    def erase(self, name):
        self._check_export(name)
        events = []
        unsubscribe = self.sayso.subscribe(events.append)
        erasure = self.sayso.subjects.erase(name)
        unsubscribe()
        theirs = [life for life in self.subjects if self.subjects[life] == name]
        if set(erasure.sessions) != {one.session.id for one in theirs if self._exists(one)}:
            raise Violation(f"erasure: it deleted {erasure.sessions}")
        asked = {(one.lifecycle_id, one.destination) for one in (*erasure.sent, *erasure.waiting)}
        reached = {(one.session.lifecycle_id, to) for one in theirs for to, _ in self.offered(one)}
        if reached - asked:
            raise Violation(f"erasure: it does not ask for {reached - asked}")
        self.erased |= self.written[name]
        for life in theirs:
            self.erased |= self.written_in[life] | {text.mark for text in life.chat.texts}
            self.lives.pop(life.session.lifecycle_id, None)
        for life in self.lives.values():
            self._take_back(life, name, events)
        if left := self.erased & marks_in(held(str(self.database))):
            raise Violation(f"erasure: the host still holds the marks {left}")
        self.counts["erasures"] += 1

    def _take_back(self, life, name, events):
        life.grants = [grant for grant in life.grants if grant.said.rater != name]
        life.items = {key: item for key, item in life.items.items() if key[1] != name}
        for said in life.log:
            if said.rater == name:
                said.rater, said.mark, said.is_home, said.is_put = "erased", None, True, False
        for event in events:
            if event.lifecycle_id == life.session.lifecycle_id:
                life.log.append(Said(event.seq, "erased", is_home=True))
                life.retractions.add(event.seq)
        if {(i.message_id, i.rater) for i in life.session.feedback.list()} != life.items.keys():
            self._fail(life, "erasure: the ratings that stay are not just the other people's")

    def _begin(self):
        self._subject = self.chance.choice([*PEOPLE, "cy", "di", None, None])
        life = super()._begin()
        life.session.update(subject=self._subject)
        return life

    def _adopt(self, life):
        self.subjects[life] = self._subject
        return super()._adopt(life)

    def _copy(self, original):
        life = super()._copy(original)
        life.session.update(subject=self._subject)
        return life

    def _step(self, family):
        family[:] = list(filter(self._exists, family)) or [self._begin()]
        self._subject = self.subjects[family[0]]
        super()._step(family)
        for life in family:
            notes = [(i.rater, marks_in(i.note.encode())) for i in life.session.feedback.list()]
            for rater, marks in [*notes, *((s.rater, {s.mark}) for s in life.log if s.mark)]:
                self.written[rater] |= marks
                self.written_in[life] |= marks
        life = self.chance.choice(family)
        if self.chance.random() < 0.08 and not isinstance(life.moves.app, ImportedLog):
            self.sayso.sessions.delete(life.session.id)
            del self.lives[life.session.lifecycle_id]
            self.counts["deletions"] += 1

    def _disturb(self):
        super()._disturb()
        if self.chance.random() < 0.4:
            self.flush(is_up=self.chance.random() < 0.7)
        if self.chance.random() < 0.25:
            self.erase(self.chance.choice(PEOPLE))

    def _exists(self, life):
        return life.session.lifecycle_id in self.lives

    def _check_agreed(self, record, destination, is_accepted):
        if record.lifecycle_id in self.lives:
            super()._check_agreed(record, destination, is_accepted)
        elif record.type not in _RETRACTIONS or marks_in(record.proto.body.string_value.encode()):
            raise Violation(f"unagreed: seq {record.seq} of a session that was deleted")

    def _check_export(self, name):
        exported = marks_in("".join(self.sayso.subjects.export(name)).encode())
        may, must = set(self.written[name]), set()
        for life in self.lives.values():
            must |= {said.mark for said in life.log if said.mark and said.rater == name}
            if self.subjects[life] == name:
                texts = {text.mark for text in life.chat.texts}
                may |= texts | self.written[None]
                must |= set() if self.lends else texts
        if not must <= exported <= may:
            raise Violation(f"export: it lacks {must - exported}, and has {exported - may}")

    def _check_gone(self, inboxes):
        for path in self.inboxes.values():
            if left := self.erased & marks_in(held(path)):
                raise Violation(f"erasure: an inbox still holds the marks {left}")

    def _erase_at_rest(self, inboxes):
        """With nothing on its way, each inbox loses just what was this person's."""

        def notes():
            return [marks_in(repr([f.note for f in box.feedback()]).encode()) for box in inboxes]

        before = notes()
        try:
            self.restart(None)
            self.erase(PEOPLE[0])
            for endpoint in self.endpoints:
                self.restart(endpoint)
                self.flush()
            assert not self.sayso.subjects.erase(PEOPLE[0]).waiting
        finally:
            self.sayso.close()
        self._check_gone(inboxes)
        if notes() != [marks - self.erased for marks in before]:
            raise Violation("erasure: an inbox has lost another person's feedback")
        self.counts["notes that stayed"] += sum(map(len, notes()))
