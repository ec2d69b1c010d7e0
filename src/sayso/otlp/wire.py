"""The names on the wire, and records as a transport takes it."""

from typing import NamedTuple

EVENT_NAME = "sayso.session.event"
SCOPE_NAME = "sayso"

SESSION_ID = "session.id"
FORMAT_VERSION = "session.format_version"
LIFECYCLE_ID = "session.lifecycle_id"
CWD = "session.cwd"
PARENT_ID = "session.parent_id"
SEED_LENGTH = "session.seed_length"
SEQ = "event.seq"
TYPE = "event.type"
UID = "log.record.uid"
REPLACES = "sayso.replaces"
SHARES = "sayso.shares"
ALL_SHARES = "sayso.all_shares"
WHOLE_PROMPT = "sayso.whole_prompt"
MESSAGE_ID = "sayso.message_id"
RATER = "sayso.rater"
FACTS = "sayso.facts"
WITHHELD = "sayso.withheld"
SUPERSEDED = "sayso.superseded"

SERVICE_NAME = "service.name"
SERVICE_VERSION = "service.version"
USER_ID = "user.id"

MAX_SHARE_PAIRS = 64  # in SHARES, of which the first inbox refuses more

Attributes = dict[str, str | int | bool | list[int]]


class Origin(NamedTuple):
    """The session that a record comes from."""

    lifecycle_id: str
    session_id: str
    format_version: int
    parent_id: str | None
    seed_length: int | None

    def attributes(self) -> Attributes:
        return {
            SESSION_ID: self.session_id,
            FORMAT_VERSION: self.format_version,
            LIFECYCLE_ID: self.lifecycle_id,
            **self.lineage(),
        }

    def lineage(self) -> Attributes:
        attributes: Attributes = {}
        if self.parent_id is not None:
            attributes[PARENT_ID] = self.parent_id
        if self.seed_length is not None:
            attributes[SEED_LENGTH] = self.seed_length
        return attributes

    def uid(self, seq: int) -> str:
        return f"{self.lifecycle_id}-{seq}"


class WireRecord(NamedTuple):
    """One event as it leaves."""

    seq: int
    type: str
    time: int
    body: str  # JSON
    failed: bool
    extra: Attributes  # those that only some records have


class Parcel(NamedTuple):
    """One session's part of a request, in seq order."""

    origin: Origin
    records: list[WireRecord]
