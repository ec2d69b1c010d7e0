"""What the calls of one open `Sayso` have in common."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from sayso.consent.digests import Digester
from sayso.consent.policy import Policy
from sayso.delivery.courier import Courier
from sayso.log.catalog import Header
from sayso.log.model import Event
from sayso.outbound.records import RecordBuilder
from sayso.storage.gate import Gate

logger = logging.getLogger("sayso")


@dataclass(frozen=True, kw_only=True)
class FeedbackEvent(Event):
    """A committed feedback event, as subscribers get it: unredacted, with its session."""

    session_id: str
    lifecycle_id: str


@dataclass
class Host:
    gate: Gate
    policy: Policy
    builder: RecordBuilder
    digester: Digester
    courier: Courier | None
    max_note_bytes: int
    subscribers: dict[object, Callable[[FeedbackEvent], object]] = field(default_factory=dict)

    def announce(self, header: Header, event: Event) -> None:
        """Call once the event's transaction has committed."""
        self.wake_courier()
        for callback in list(self.subscribers.values()):
            try:
                callback(
                    FeedbackEvent(
                        **vars(event), session_id=header.id, lifecycle_id=header.lifecycle_id
                    )
                )
            except Exception as error:
                report_failed_subscriber(error)

    def wake_courier(self) -> None:
        if self.courier is not None:
            self.courier.wake()


def report_failed_subscriber(error: BaseException) -> None:
    # The exception's message could quote the feedback.
    logger.warning("A feedback subscriber raised %s.", type(error).__name__)
