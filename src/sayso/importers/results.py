"""What an import reports, and the values by which it places a problem."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sayso.errors import InvalidInput
from sayso.log.values import MAX_DEPTH

TOO_DEEP = f"The data is nested more than {MAX_DEPTH} levels deep."
UNKNOWN_MESSAGE = "A message of an unknown shape was kept only as an event."
Outcome = Literal["created", "appended", "unchanged"]


@dataclass(frozen=True)
class Imported:
    """A conversation that is now in the database. `events` counts those that this import added."""

    session_id: str
    outcome: Outcome
    events: int
    format: str
    title: str | None
    file: str
    line: int


@dataclass(frozen=True)
class Problem:
    """Something that was left out or changed. It never quotes the conversation.

    `item` is the place in a JSON array, from 1, since a whole export can stand on one line.
    """

    level: Literal["warning", "error"]
    message: str
    file: str
    line: int | None = None
    item: int | None = None

    def __str__(self) -> str:
        line = "" if self.line is None else f", line {self.line}"
        item = "" if self.item is None else f", item {self.item}"
        return f"{self.file}{line}{item}: {self.message}"


class PlacedValue(NamedTuple):
    """A top-level value or, where that is an array, its `item`-th element, counted from 1."""

    line: int
    value: Any
    item: int | None = None
    fault: str | None = None  # why there is no value
    unfinished: bool = False  # the fault is that the file ends here, as a live log can


@dataclass(frozen=True)
class Report:
    """Takes the problems of one file."""

    file: str
    on_problem: Callable[[Problem], object]

    def error(self, message: object, line: int | None = None, item: int | None = None) -> None:
        self.on_problem(Problem("error", str(message), self.file, line, item))

    def warn(self, message: object, line: int | None = None, item: int | None = None) -> None:
        self.on_problem(Problem("warning", str(message), self.file, line, item))

    def attempt(self, placed: PlacedValue, action: Callable[..., object], *arguments: Any) -> bool:
        """Whether `action` succeeded. A refusal becomes an error at the record's place."""
        try:
            action(*arguments)
        except (InvalidInput, RecursionError) as error:
            reason = error if isinstance(error, InvalidInput) else TOO_DEEP
            self.error(reason, placed.line, placed.item)
            return False
        return True
