"""An app process. Several share each session, and each gives feedback under its own name."""

import fcntl
import logging
import random
import time
from contextlib import suppress
from itertools import count

from campaign.journal import Journal
from campaign.talking import Chat, Move, own_token
from sayso import Sayso, StorageError, VersionConflict

ACTIONS = {"talk": 36, "rate": 32, "withdraw": 11, "remark": 7, "look": 10, "revoke": 4}
LEVELS = {"none": 3, "feedback": 2, "turn": 3, "session": 3}
MOVES = {
    "ask": 6,
    "regenerate": 2,
    "edit_answer": 2,
    "edit_question": 2,
    "delete_exchange": 1,
    "slide_window": 3,
    "summarise": 2,
}
OPEN_SESSIONS = 4


def pick(chance, weights):
    return chance.choices(list(weights), list(weights.values()))[0]


def work(timeline, endpoint, *, rater, seed, first_session, background):
    logging.disable()
    worker, sayso = Worker(timeline, rater, seed), None
    while True:
        with suppress(StorageError, VersionConflict):
            sayso = sayso or Sayso(
                timeline.database,
                endpoint=endpoint,
                headers=timeline.headers,
                background=background,
            )
            worker.act(sayso, first_session)
        time.sleep(worker.chance.uniform(0, 0.04))


class Worker:
    def __init__(self, timeline, rater, seed):
        self.chance = random.Random(seed)
        self._timeline, self._rater = timeline, rater
        self._journal = Journal(timeline.journal)
        self._tokens = (f"t{seed}n{number}z" for number in count())
        self._fallen = None

    def act(self, sayso, first_session):
        number = first_session + self.chance.randrange(OPEN_SESSIONS)
        session = sayso.sessions.get_or_create(f"s{number}")
        answers = [
            message.id
            for message in session.messages()
            if message.role == "assistant" and message.replaces is None and message.before is None
        ]
        action = pick(self.chance, ACTIONS) if answers else "talk"
        rated = [item.message_id for item in session.feedback.list() if item.rater == self._rater]
        message_id = self.chance.choice(rated[-2:] + answers[-1:] or [None])
        share = pick(self.chance, LEVELS)
        arguments = {"rate": (message_id, share), "withdraw": (message_id,), "remark": (share,)}
        getattr(self, action)(session, *arguments.get(action, ()))

    def talk(self, session):
        """One move at a time in a session, as one person makes them. Feedback does not wait."""
        with open(self._timeline.journal.with_name(f"{session.id}.lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # This writes nothing, but waits for a commit that a killed worker had sent off.
            session.feedback.delete("no-such-message")
            name = pick(self.chance, MOVES) if len(Chat.of(session).turns) > 1 else "ask"
            self.move(session, name)
            if name == "slide_window" and self.chance.random() < 0.6:
                self.move(session, "widen_window")

    def move(self, session, name):
        chat = Chat.of(session)
        move = Move(chat, self.chance, self._tokens, self._fallen)
        getattr(move, name)()
        self._fallen = move.fallen
        place = sum(not event.type.startswith("feedback/") for event in session.events())
        shown = [[own_token(text) for text in turn] for turn in chat.turns]
        with self._call(session, "talk", move=name, place=place, shown=shown, **move.meant):
            session.sync(chat.history())

    def rate(self, session, message_id, share):
        item = session.feedback.get(message_id, rater=self._rater)
        options = {"rater": self._rater, "share": share, "if_version": item and item.version}
        with self._call(session, "rate", message=message_id, share=share) as call:
            session.feedback.put(message_id, "negative", note=call["token"], **options)

    def withdraw(self, session, message_id):
        if item := session.feedback.get(message_id, rater=self._rater):
            with self._call(session, "withdraw", message=message_id):
                session.feedback.delete(message_id, rater=self._rater, if_version=item.version)

    def remark(self, session, share):
        with self._call(session, "remark", share=share) as call:
            session.feedback.record(call["token"], rater=self._rater, share=share)

    def revoke(self, session):
        with self._call(session, "revoke") as call:
            call["seq"] = session.sharing.revoke().seq

    def look(self, session):
        """What a person would be told at this moment."""
        with self._call(session, "look") as call:
            call["receipts"] = receipts_of(session)
            call["ended"] = time.monotonic()

    def _call(self, session, action, **intent):
        return self._journal.call(
            next(self._tokens),
            action=action,
            lifecycle=session.lifecycle_id,
            timeline=self._timeline.number,
            rater=self._rater,
            **intent,
        )


def receipts_of(session):
    return [(receipt.seq, receipt.state, receipt.reason) for receipt in session.sharing.receipts()]
