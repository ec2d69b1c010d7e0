"""What this process may share, and how a session narrows that."""

from dataclasses import dataclass

from sayso.consent.levels import is_narrower, narrowest, remark_level
from sayso.errors import ShareNotAllowed
from sayso.settings import Mode, Share


@dataclass(frozen=True)
class Policy:
    """The settings of one process."""

    mode: Mode
    destination: str | None  # the configured one, even when sharing is disabled
    share: Share
    rule_names: frozenset[str]
    grant_ttl_ms: int

    @property
    def live_destination(self) -> str | None:
        """Where this process delivers, if anywhere."""
        return self.destination if self.mode == "FEEDBACK_ONLY" else None


@dataclass(frozen=True)
class SessionPolicy:
    """What a session allows, in every process. Without a `destination`, it takes the process's."""

    max_share: Share = "session"
    destination: str | None = None
    subject: str | None = None  # the person whose conversation it is

    def within(self, other: "SessionPolicy") -> "SessionPolicy":
        """This policy, with whatever restriction the other adds."""
        max_share = narrowest(self.max_share, other.max_share)
        destination = self.destination or other.destination
        return SessionPolicy(max_share, destination, self.subject or other.subject)

    def recipient(self, process: Policy) -> str | None:
        """Where new feedback goes, if anywhere."""
        if process.mode == "DISABLED" or self.max_share == "none":
            return None
        return self.destination or process.destination

    def rating_level(self, asked: Share | None, usual: Share) -> Share:
        """What was asked for must be allowed. The usual level is lowered to fit."""
        if asked is not None and is_narrower(self.max_share, asked):
            raise ShareNotAllowed(f"This session may share no more than '{self.max_share}'.")
        return asked or narrowest(usual, self.max_share)

    def remark_level(self, asked: Share | None, usual: Share) -> Share:
        """`none` only where the session may share nothing at all."""
        return narrowest(remark_level(self.rating_level(asked, usual)), self.max_share)

    def withdrawal_level(self, asked: Share | None, rated_at: Share) -> Share:
        """The deletion goes alone unless more is asked for, and never wider than its rating."""
        if asked in (None, "none", "feedback"):
            return "feedback"
        return narrowest(self.rating_level(asked, rated_at), rated_at)
