"""What this process may share, and the plain words for it."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from sayso.settings import Mode, Share

_WHAT_GOES: dict[Share, str] = {
    "feedback": "Only this feedback will be sent to {}, without the conversation.",
    "turn": "This feedback and this exchange will be sent to {}.",
    "session": "This feedback and the whole conversation so far will be sent to {}.",
}


@dataclass(frozen=True)
class Policy:
    mode: Mode
    destination: str | None  # the configured one, even when sharing is disabled
    share: Share
    rule_names: frozenset[str]
    grant_ttl_ms: int

    @property
    def live_destination(self) -> str | None:
        """Where new feedback goes, if anywhere."""
        return self.destination if self.mode == "FEEDBACK_ONLY" else None

    def describe(self, share: Share, share_from: int = 0) -> str:
        if share == "none":
            return "This rating stays private. Nothing will be sent."
        destination = self.live_destination
        if destination is None:
            return "Sharing is off, so this feedback is saved here and not sent."
        host = urlsplit(destination).netloc if "://" in destination else destination
        sentence = _WHAT_GOES[share].format(host)
        if share_from and share != "feedback":
            return f"{sentence} What was revoked or cleared is left out."
        return sentence
