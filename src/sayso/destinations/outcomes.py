"""What can become of a request. The type says what to do next, and the cause what would help."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from sayso.otlp.wire import Parcel


class Cause(StrEnum):
    """Stored with a waiting grant."""

    CREDENTIALS = "credentials"
    ADDRESS = "address"
    CONTENT = "content"
    RATE_LIMIT = "rate-limit"
    CERTIFICATE = "certificate"
    PROXY = "proxy"
    COLLECTOR = "collector"
    EXPORTER = "exporter"
    DATABASE = "database"


@dataclass(frozen=True)
class Accepted:
    """An OTLP success. A partial one counts the records that it rejected, but names none."""

    rejected: int = 0


@dataclass(frozen=True)
class Failure:
    """`reason` is in our own words, since a collector's could echo a user's text."""

    cause: Cause
    reason: str


@dataclass(frozen=True)
class Unavailable(Failure):
    """No request would have fared better just now. Try again later."""

    retry_after: float | None = None


@dataclass(frozen=True)
class Faltered(Failure):
    """It may pass, or it may be due to one of the request's sessions. Try again later."""


@dataclass(frozen=True)
class Refused(Failure):
    """The same request will be refused again until someone changes something."""


@dataclass(frozen=True)
class Unfit(Failure):
    """Refused for its size or for one of its records, so a part of it may pass."""


@dataclass(frozen=True)
class TooLarge(Unfit):
    """Refused for its size, beyond doubt."""


@dataclass(frozen=True)
class Unexplained(Unfit):
    """It failed while an empty request passed, and nothing says why."""


Outcome = Accepted | Failure


class Transport(Protocol):
    def send(self, parcels: Sequence[Parcel]) -> Outcome: ...

    def close(self) -> None: ...
