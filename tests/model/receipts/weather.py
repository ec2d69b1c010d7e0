"""What goes wrong during one flush, at the receiver or in the host's redaction rules."""

from dataclasses import dataclass, field
from zlib import crc32

from tests.support.receiver import Reply

KINDS = [
    *["fair", "partial success"] * 2,
    *["outage", "lost reply", "refusal", "size limit", "failing rule"],
]
COME_BACK_LATER = Reply(503, headers={"Retry-After": 1800})
_SIZE_LIMIT = 48 * 1024


@dataclass
class Weather:
    kind: str = "fair"
    victims: set = field(default_factory=set)  # session ids
    salt: int = 0
    requests: int = 0

    def strikes(self, session_id, seq):
        """Whether it picks on this record. A repeat fares as the first try did."""
        return session_id in self.victims and crc32(f"{self.salt} {seq}".encode()) % 3 == 0

    def refusal(self, request):
        """The answer to a request of which nothing is kept, or None."""
        self.requests += 1
        if self.kind == "outage" or (self.kind == "lost reply" and self.requests > 1):
            return COME_BACK_LATER
        if self.kind == "size limit" and len(request.body) > _SIZE_LIMIT:
            return Reply(413)
        if self.kind == "refusal" and any(r.session_id in self.victims for r in request.records):
            return Reply(403 if self.salt % 2 else 400)
        return None

    def rejects(self, record):
        return self.kind == "partial success" and self.strikes(record.session_id, record.seq)

    def withholds(self, record):
        return self.kind == "failing rule" and self.strikes(record.session_id, record.seq)

    def may_hold_up(self, session_id):
        is_refused = self.kind == "refusal" and session_id in self.victims
        return is_refused or self.kind in ("outage", "lost reply")
