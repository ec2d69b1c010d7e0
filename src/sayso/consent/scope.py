"""Which events a share holds. Pure: it takes a description, and reads no database."""

from dataclasses import dataclass, field

from sayso.ranges import Ranges
from sayso.settings import Share


@dataclass(frozen=True)
class TurnEvents:
    """A question, and all that was logged for it: answers, tools, context and the app's events.

    No summary, system prompt or feedback belongs to a turn, wherever it was logged.
    """

    seqs: Ranges = field(default_factory=Ranges)
    inserted: Ranges = field(default_factory=Ranges)  # put in front of answers that were there
    hidden: Ranges = field(default_factory=Ranges)  # the messages that are no longer shown

    def exchange(self, answer: int) -> Ranges:
        """The answer, its question, what stands between the two, and earlier answers to it."""
        return self.seqs.between(0, answer) | self.inserted | Ranges.of([answer])


@dataclass(frozen=True)
class Conversation:
    """A session, as one rater is about to share it."""

    last_seq: int  # the last event that the person has seen
    shareable: Ranges  # all that is not kept home
    exchange: Ranges = field(default_factory=Ranges)  # the rated one, or for a remark the latest
    # Where the rated answer was itself taken back: what went with it.
    rated_though_taken_back: Ranges = field(default_factory=Ranges)
    other_raters: Ranges = field(default_factory=Ranges)  # their feedback is theirs to share


def reach(share: Share, conversation: Conversation) -> Ranges:
    """What the level asks for, before anything is kept home."""
    if share == "session":
        return Ranges([(0, conversation.last_seq)])
    if share == "turn":
        return conversation.exchange.between(0, conversation.last_seq)
    return Ranges()


def scope(share: Share, conversation: Conversation) -> Ranges:
    """The earlier events that go with a piece of feedback."""
    allowed = conversation.shareable | conversation.rated_though_taken_back
    return (reach(share, conversation) & allowed) - conversation.other_raters
