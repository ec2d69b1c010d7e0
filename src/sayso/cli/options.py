"""Arguments that several commands take."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, cast

import typer

from sayso.errors import HistoryFailed

if TYPE_CHECKING:
    from sayso.app import Sayso
    from sayso.session.handle import Session
    from sayso.settings import Share


class Level(StrEnum):
    none = "none"
    feedback = "feedback"
    turn = "turn"
    session = "session"


def share_of(level: Level | None) -> "Share | None":
    return cast("Share | None", level and level.value)


ShareLevel = Annotated[
    Level | None,
    typer.Option(
        "--share",
        case_sensitive=False,
        help="How much to share. Default: SAYSO_SHARE, but an edited rating keeps its level.",
    ),
]
MaxShare = Annotated[
    Level | None,
    typer.Option(case_sensitive=False, help="The most that feedback on the session may share."),
]
Destination = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="The only endpoint that its feedback may go to. '' removes it."
    ),
]
Subject = Annotated[
    str | None, typer.Option(metavar="NAME", help="Whose conversation it is. '' removes it.")
]
Rater = Annotated[str | None, typer.Option(help="Who is speaking, where several people rate.")]
Omit = Annotated[
    list[str] | None,
    typer.Option("--omit", metavar="ID", help="A message to leave out. Repeat for more."),
]
Mask = Annotated[
    list[str] | None,
    typer.Option("--mask", metavar="PHRASE", help="Words to hide. Repeat for more."),
]
SessionId = Annotated[str, typer.Argument(metavar="SESSION", help="The session's id.")]
HostDatabase = Annotated[
    str | None,
    typer.Option("--database", help="A SQLite path or PostgreSQL URL. Default: SAYSO_DATABASE."),
]
AppHistory = Annotated[
    str | None,
    typer.Option(
        metavar="MODULE:ATTRIBUTE",
        envvar="SAYSO_HISTORY",
        show_envvar=False,
        help="Your function that loads a chat by its id. Default: SAYSO_HISTORY.",
    ),
]
HISTORY_HINT = "To read the conversation, give the app's function as --history module:attribute."

_AGE = re.compile(r"\s*(\d{1,6}(?:\.\d+)?)\s*([a-z]+)\s*")
_UNITS = ("seconds", "minutes", "hours", "days", "weeks")


def parse_age(text: str) -> timedelta:
    # A lone "m" could mean minutes or months, and the wrong guess deletes too much.
    if (match := _AGE.fullmatch(text.lower())) and match[2] != "m":
        for unit in _UNITS:
            if unit.startswith(match[2]):
                return timedelta(**{unit: float(match[1])})
    raise typer.BadParameter("write a number and a unit (s, min, h, d or w), such as 30d")


OlderThan = Annotated[
    timedelta,
    typer.Option(parser=parse_age, metavar="AGE", help="How long idle, such as 30d or 12h."),
]


@contextmanager
def open_host(database: str | None, history: str | None = None) -> Iterator["Sayso"]:
    """A host that sends only when a command flushes it."""
    from sayso.app import Sayso

    function = None
    if history:
        from sayso.server.running import load_history

        function = load_history(history)
    with Sayso(database, background=False, shutdown_timeout=0, history=function) as sayso:
        try:
            yield sayso
        except HistoryFailed as error:
            if function is not None:
                raise
            raise HistoryFailed(f"{error} {HISTORY_HINT}") from None


def open_chat(sayso: "Sayso", session_id: str) -> "Session":
    from sayso.session import setup

    return setup.open_chat(sayso.sessions, session_id)
