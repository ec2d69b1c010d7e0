"""A message on its way into the log."""

from dataclasses import dataclass

from sayso.log.details import NO_DETAILS, Details
from sayso.log.model import Part, Role


@dataclass(frozen=True)
class Turn:
    """A message that has no id or seq yet."""

    role: Role
    parts: list[Part]
    model: str | None = None
    summary: bool = False  # its source marks it as a retelling of earlier messages
    own_id: str | None = None  # the id that the app has for it
    details: Details = NO_DETAILS
