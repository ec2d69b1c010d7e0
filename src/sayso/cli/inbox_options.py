"""Arguments that several of the inbox's commands take."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayso.errors import InvalidInput
from sayso.inbox import filters

if TYPE_CHECKING:
    from sayso.inbox import Inbox

InboxDatabase = Annotated[
    str | None,
    typer.Option(
        "--database", help="A SQLite path or PostgreSQL URL. Default: SAYSO_INBOX_DATABASE."
    ),
]
InboxSession = Annotated[
    str, typer.Argument(metavar="SESSION", help="A session id or a lifecycle id.")
]


def open_inbox(database: str | None) -> "Inbox":
    from sayso.inbox import Inbox

    return Inbox(database)


def with_filters(command: Callable[..., None], *, takes_blanks: bool = True) -> Callable[..., None]:
    """Put an option for each filter in the place of a command's parameter `filters`."""
    options = {option.name: option for option in _filter_options()}

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in options}
        pairs = [("metadata", pair) for pair in given.pop("metadata") or ()]
        pairs += ((name, str(value)) for name, value in given.items() if value is not None)
        try:
            if not takes_blanks:
                filters.refuse_blanks(pairs)
            selection = filters.read(pairs)
        except InvalidInput as error:
            raise typer.BadParameter(str(error)) from None
        command(**arguments, filters=selection.filters)

    parameters: list[inspect.Parameter] = []
    for own in inspect.signature(command).parameters.values():
        is_place = own.name == "filters"
        parameters += options.values() if is_place else [own.replace(kind=own.KEYWORD_ONLY)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _filter_options() -> Iterator[inspect.Parameter]:
    def option(name: str, kind: Any, *flags: str, **details: Any) -> inspect.Parameter:
        annotation = Annotated[kind, typer.Option(*flags, rich_help_panel="Filters", **details)]
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )

    for one in filters.FILTERS:
        if one.name == "mine":  # nobody is logged in here
            continue
        if one.kind == "flag":
            flags = f"--{one.name}/--not-{one.name}".replace("not-un", "").replace("_", "-")
            yield option(one.name, bool | None, flags, help=one.help)
        else:
            metavar = "DAY" if one.kind == "day" else None
            yield option(one.name, str | None, help=one.help, metavar=metavar)
    advice = "Such as arm=B. Repeat it for more keys."
    yield option("metadata", list[str] | None, help=advice, metavar="KEY=VALUE")
