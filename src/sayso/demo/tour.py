"""The demo with nobody at the keys. Each step checks the inbox, and raises if it is not as told."""

import json

from sayso.demo import samples
from sayso.demo.stage import SHARING_IS_OFF, TO_TURN_IT_ON, Stage
from sayso.inbox import Feedback
from sayso.log.model import Message
from sayso.session.handle import Session

_DELIVERY_SECONDS = 120


class TourFailed(Exception):
    """The demo could not show what it is there to show."""


class Tour:
    """Rates the last answer of the first conversation that has one, then revokes it."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.session, self._answer = _first_answered(stage)
        self.note = samples.NOTE if stage.has_samples else "Rated by the demo."

    def check_nothing_left(self) -> None:
        self._deliver()
        _expect(not any(self._stage.inbox.sessions()), "Something was sent without any feedback.")

    def rate(self) -> Feedback:
        """The rating, as the inbox has it."""
        self.session.feedback.put(self._answer.id, "negative", note=self.note)
        self._deliver()
        inbox = self._stage.inbox
        arrived = list(inbox.sessions())
        if not arrived and not self._stage.is_sharing:
            raise TourFailed(f"{SHARING_IS_OFF} To see a rating arrive, run: {TO_TURN_IT_ON}")
        expected = [(self.session.lifecycle_id, True)]
        _expect(
            [(session.lifecycle_id, session.complete) for session in arrived] == expected,
            "The inbox should hold the whole of the rated conversation, and no other.",
        )
        ratings = list(inbox.feedback())
        _expect([item.note for item in ratings] == [self.note], "The rating did not arrive.")
        if self._stage.has_samples:
            received = json.dumps([event.data for event in inbox.events(arrived[0])])
            for secret in (samples.FAKE_KEY, samples.FAKE_EMAIL):
                _expect(secret not in received, "A sample's secret arrived without redaction.")
        if self._stage.is_traced:
            made = {span.span_id for span in self._stage.spans_at_home(self.session).values()}
            got = {span.span_id for span in inbox.spans(ratings[0])}
            _expect(bool(made) and got == made, "The answer's trace did not arrive whole.")
        return ratings[0]

    def revoke(self) -> None:
        self.session.sharing.revoke()
        self._deliver()
        inbox = self._stage.inbox
        is_gone = inbox.session(self.session.lifecycle_id).erased and not any(inbox.feedback())
        _expect(is_gone, "The inbox still holds the conversation after it was revoked.")

    def _deliver(self) -> None:
        _expect(self._stage.host.flush(_DELIVERY_SECONDS), "The inbox did not take the delivery.")


def _first_answered(stage: Stage) -> tuple[Session, Message]:
    for session in map(stage.host.sessions.get, stage.titles):
        if answers := list(filter(is_answer, session.messages())):
            return session, answers[-1]
    raise TourFailed("None of those conversations has an answer to rate.")


def is_answer(message: Message) -> bool:
    return message.role == "assistant" and not message.replaces and bool(message.text.strip())


def _expect(is_so: bool, otherwise: str) -> None:
    if not is_so:
        raise TourFailed(otherwise)
