"""What each state of a receipt claims, and whether that is true. It shares no code with Sayso."""

import re
from dataclasses import dataclass, field

TTL_HOURS = 100.5  # the clock jumps by whole hours, so no check falls on the moment of expiry
_MARK = re.compile(r"\bown(\d+)x\b")


def marks_in(data):
    return {int(mark) for mark in _MARK.findall(str(data))}


@dataclass(eq=False)
class Share:
    """What one piece of feedback agreed to send to one destination, or to none."""

    seq: int
    kind: str
    destination: str | None
    covers: set  # seqs, its own included
    level: str = "feedback"
    rater: str | None = None
    answer: object = None
    must: set = field(default_factory=set)  # marks, by the oracle's picture of the chat
    hour: int = 0
    timeline: int = 0
    time: int = 0  # of a revocation
    is_owed: bool = False  # a retraction, whose own event outlasts expiry and deletion
    may_be_owed: bool = False  # where nothing was offered yet, another share might have brought it
    is_cancelled: bool = False
    is_overtaken: bool = False  # by a revocation, which ends even what is owed
    had_left: bool = False  # when it was cancelled
    is_over_limit: bool = False  # cancelled by the session's limit, and not by its rater
    excused: set = field(default_factory=set)  # made private since, so it need not arrive
    lost: set = field(default_factory=set)  # withheld or rejected while it was open

    @property
    def key(self):
        return self.answer and (self.answer.id, self.rater)

    def is_expired(self, hour):
        return self.destination is not None and hour - self.hour > TTL_HOURS

    def may_send(self, hour):
        """The seqs that may leave under it now."""
        is_left_over = self.may_be_owed and not self.is_overtaken
        return self.must_send(hour) | ({self.seq} if is_left_over else set())

    def must_send(self, hour):
        if self.is_overtaken:
            return set()
        if self.is_cancelled or self.is_expired(hour):
            return {self.seq} if self.is_owed else set()
        return self.covers - self.excused


@dataclass
class Account:
    """What the host can know of one session at one destination, going by the replies."""

    offered: set = field(default_factory=set)  # seqs that were in any request
    confirmed: set = field(default_factory=set)  # whole, in a request that was wholly accepted


def untruth(receipt, share, accounts, hour):
    """What is wrong with a receipt, or None. `accounts` are by destination."""
    if receipt.state == "saved":
        return _of_saved(share, accounts)
    account = accounts[receipt.destination]
    missing = share.covers - account.confirmed
    if receipt.state == "sent":
        lacking = missing - share.excused
        return f"{sorted(lacking)} were never accepted" if lacking else None
    if receipt.state == "waiting":
        return None if share.may_send(hour) else "it can no longer be sent"
    if not receipt.reason:
        return "it gives no reason"
    if receipt.state == "cancelled":
        return _of_cancelled(receipt, share, missing)
    if not missing:
        return "all of it was accepted"
    if (receipt.state == "partial") != (share.seq in account.confirmed):
        return "that depends on whether the feedback itself was accepted"
    untried = (missing & share.must_send(hour)) - share.lost
    if untried and share.destination is not None:
        return f"nothing kept {sorted(untried)} from arriving"
    return None


def _of_saved(share, accounts):
    if share.destination is not None:
        return "it has a destination"
    if share.kind == "revocation":
        is_held = any(seq < share.seq for account in accounts.values() for seq in account.offered)
        return "something had left before it" if is_held else None
    if any(share.seq in account.confirmed for account in accounts.values()):
        return "it has left"
    return None


def _of_cancelled(receipt, share, missing):
    """One that was taken back before it left stays so, since no later share brings its text."""
    if not share.is_cancelled:
        return "nobody cancelled it"
    if share.had_left and "may have left" not in receipt.reason:
        return "it does not say that it may have left"
    if (share.had_left or share.is_over_limit) and share.seq not in missing:
        return "it was accepted"
    return None
